"""The light, dark and greyscale colour palettes. The hues are Okabe and Ito's."""

from functools import cache
from typing import Literal

import numpy as np

from bamstudio.core.arrays import Array

ColourScale = Literal["sequential", "diverging", "terrain"]
HUES = ("blue", "orange", "green", "purple", "sky", "red", "yellow")
# Each colour, and the stops of each scale, in the light, dark and grey palettes.
_COLOURS = {
    "window": ("#eef1f5", "#12161c", "#ffffff"),
    "panel": ("#ffffff", "#1c222b", "#ffffff"),
    "field": ("#f5f7fa", "#262e39", "#f5f5f5"),
    "border": ("#d3d9e2", "#38424f", "#cccccc"),
    "grid": ("#e8ecf1", "#2a323d", "#ebebeb"),
    "text": ("#1b2430", "#e6ebf2", "#000000"),
    "muted": ("#5d6878", "#9aa6b6", "#666666"),
    "ink": ("#1f2a3a", "#e9eef5", "#000000"),
    "paper": ("#f7f8fa", "#11151b", "#f8f8f8"),
    "unknown": ("#c3c8d6", "#4b5366", "#c8c8c8"),
    "blue": ("#0072b2", "#3d9fdd", "#222222"),
    "orange": ("#e69f00", "#f0ad1d", "#999999"),
    "green": ("#009e73", "#22b88c", "#555555"),
    "purple": ("#cc79a7", "#dc8dba", "#777777"),
    "sky": ("#56b4e9", "#92d3f7", "#bbbbbb"),
    "red": ("#d55e00", "#f2762b", "#000000"),
    "yellow": ("#c9bb1c", "#f0e442", "#aaaaaa"),
}
_SCALES = {
    "sequential": (
        ("#f7fafc", "#bcdcee", "#56b4e9", "#0072b2", "#0b2c4d"),
        ("#141a22", "#123c5e", "#0072b2", "#56b4e9", "#e2f3fc"),
        ("#fafafa", "#111111"),
    ),
    "diverging": (
        ("#a84400", "#f0a868", "#f8f8f8", "#79bde6", "#04568a"),
        ("#ffb070", "#b5540f", "#171b21", "#11679e", "#8fd2fa"),
        ("#ffffff", "#b0b0b0", "#000000"),
    ),
    "terrain": (
        ("#fbfaf3", "#e6ecdc", "#c6d8cd", "#a3bdc2", "#869db3"),
        ("#0f141b", "#182631", "#233a45", "#35515a", "#506a70"),
        ("#fcfcfc", "#a8a8a8"),
    ),
}


class Palette:
    """A theme's colours and colour scales, looked up by the names that charts use."""

    def __init__(self, name: str, column: int) -> None:
        self.name = name
        self.colours = {colour: row[column] for colour, row in _COLOURS.items()}
        self.scales = {scale: row[column] for scale, row in _SCALES.items()}

    @cache  # noqa: B019 (the palettes live as long as the program)
    def __getitem__(self, name: str) -> str:
        """Return a named colour as #rrggbb. "blue/30" is 30% blue over the background."""
        name, _, strength = name.partition("/")
        if not strength:
            return self.colours[name]
        share = int(strength) / 100
        mixed = share * self.rgb(name) + (1 - share) * self.rgb("panel")
        return "#" + mixed.round().astype(np.uint8).tobytes().hex()

    def rgb(self, name: str) -> Array:
        return _channels(self[name])

    @cache  # noqa: B019
    def ramp(self, scale: ColourScale) -> Array:
        """Return 256 RGB colours evenly spaced along a colour scale."""
        stops = np.array([_channels(colour) for colour in self.scales[scale]])
        places = np.linspace(0, len(stops) - 1, 256)
        channels = [np.interp(places, np.arange(len(stops)), channel) for channel in stops.T]
        return np.stack(channels, axis=1).round().astype(np.uint8)


def _channels(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])), float)


LIGHT, DARK, GREY = (Palette(name, at) for at, name in enumerate(("light", "dark", "grey")))
