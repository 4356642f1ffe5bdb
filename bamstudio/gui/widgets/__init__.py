"""Widgets that the workspaces share."""
