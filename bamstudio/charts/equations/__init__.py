"""Typesets the matrix arithmetic of a recall step, and converts it to LaTeX and tables."""
