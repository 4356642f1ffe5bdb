"""The figures that the MAL workspace exports."""

from bamstudio.figures.exhibit import Exhibit

EXHIBITS: dict[str, Exhibit] = {}
