"""The experiments on memories. Each is a class of settings whose `run` returns a result."""
