"""Utilities that every package uses: errors, limits, settings, threads and file writing."""
