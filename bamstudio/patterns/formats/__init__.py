"""One reader for each format. A reader returns a file's numbers as they lie in it.

`reading` then scales them with `levels` and shapes them with `sizing`, once for a whole import.
"""
