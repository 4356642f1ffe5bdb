"""The document that the workspaces share, and its file."""
