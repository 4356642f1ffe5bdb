"""The MAL workspace."""
