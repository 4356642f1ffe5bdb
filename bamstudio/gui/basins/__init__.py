"""The Basins workspace, which shows the basins of attraction of a memory."""
