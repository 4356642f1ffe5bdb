"""Cached functions from a project to its traces, maps and studies."""
