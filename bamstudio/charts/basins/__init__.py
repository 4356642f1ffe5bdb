"""The charts of the Basins workspace."""
