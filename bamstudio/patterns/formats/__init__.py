"""One reader for each format. A reader returns a file's numbers as they lie in it.

`reading` then scales them with `scale` and shapes them with `sizing`, once for a whole import.
"""
