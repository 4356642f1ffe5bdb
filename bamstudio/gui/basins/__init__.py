"""The Basins workspace."""
