"""The studies. Each turns settings into a plain result."""
