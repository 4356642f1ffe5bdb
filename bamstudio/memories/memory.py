from bamstudio.memories.networks import BAM, Hopfield, Memory  # noqa: F401
