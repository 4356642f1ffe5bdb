"""The terrain of a memory: its basins, their reach, its attractors and its crosstalk."""
