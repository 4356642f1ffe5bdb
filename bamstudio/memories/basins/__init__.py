"""Measures a memory's basins of attraction, recall radii, attractors and crosstalk."""
