"""The figures that the Experiments workspace exports."""

from bamstudio.figures.exhibit import Exhibit

EXHIBITS: dict[str, Exhibit] = {}
