"""Exports charts as matplotlib figures, animations and CSV files."""
