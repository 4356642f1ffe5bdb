"""Lines of matrix arithmetic: their numbers, how they are set, and how they are copied."""
