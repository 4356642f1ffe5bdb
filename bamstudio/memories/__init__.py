"""Kernel associative memories: kernels, learning, inference, traces, classifiers and basins."""
