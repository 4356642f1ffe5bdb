"""Each study's result as charts, and the case behind every point of them."""
