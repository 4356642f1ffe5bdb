"""The charts of the MAL workspace."""
