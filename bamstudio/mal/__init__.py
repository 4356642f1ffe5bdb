"""The Moving Around Landscape network: landscapes, presets, runs and relevance."""
