"""Cached functions that compute a project's recalls, basin maps and study results."""
