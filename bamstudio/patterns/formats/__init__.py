"""One reader for each format. A reader returns a file's numbers unscaled, in the file's shape.

`reading` then scales them with `scale` and shapes them with `sizing`, once for a whole import.
Text loses its `markup`, and is split into rows of cells by `cells`, `listed`, `typed` or `drawn`.
Sheets and JSON tables become such rows too. Then `blocks` and `columns` take out what holds no
units. Other readings are offered by `patterns.guessing`.
"""
