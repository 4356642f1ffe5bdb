"""The light, dark and greyscale colour palettes. The hues are Okabe and Ito's."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from bamstudio.core.arrays import Array

ColourScale = Literal["sequential", "diverging", "terrain"]
HUES = ("blue", "orange", "green", "purple", "sky", "red", "yellow")


@dataclass(frozen=True, eq=False)
class Palette:
    """A theme's colours and colour scales, looked up by the names that charts use."""

    name: str
    colours: dict[str, str]
    scales: dict[ColourScale, tuple[str, ...]]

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

    @cache  # noqa: B019 (the palettes live as long as the program)
    def ramp(self, scale: ColourScale) -> Array:
        """Return 256 RGB colours evenly spaced along a colour scale."""
        stops = np.array([_channels(colour) for colour in self.scales[scale]])
        places = np.linspace(0, len(stops) - 1, 256)
        channels = [np.interp(places, np.arange(len(stops)), channel) for channel in stops.T]
        return np.stack(channels, axis=1).round().astype(np.uint8)


def _channels(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])), float)


LIGHT = Palette(
    "light",
    {
        "window": "#eef1f5",
        "panel": "#ffffff",
        "field": "#f5f7fa",
        "border": "#d3d9e2",
        "grid": "#e8ecf1",
        "text": "#1b2430",
        "muted": "#5d6878",
        "ink": "#1f2a3a",
        "paper": "#f7f8fa",
        "unknown": "#c3c8d6",
        "blue": "#0072b2",
        "orange": "#e69f00",
        "green": "#009e73",
        "purple": "#cc79a7",
        "sky": "#56b4e9",
        "red": "#d55e00",
        "yellow": "#c9bb1c",
    },
    {
        "sequential": ("#f7fafc", "#bcdcee", "#56b4e9", "#0072b2", "#0b2c4d"),
        "diverging": ("#a84400", "#f0a868", "#f8f8f8", "#79bde6", "#04568a"),
        "terrain": ("#fbfaf3", "#e6ecdc", "#c6d8cd", "#a3bdc2", "#869db3"),
    },
)
DARK = Palette(
    "dark",
    {
        "window": "#12161c",
        "panel": "#1c222b",
        "field": "#262e39",
        "border": "#38424f",
        "grid": "#2a323d",
        "text": "#e6ebf2",
        "muted": "#9aa6b6",
        "ink": "#e9eef5",
        "paper": "#11151b",
        "unknown": "#4b5366",
        "blue": "#3d9fdd",
        "orange": "#f0ad1d",
        "green": "#22b88c",
        "purple": "#dc8dba",
        "sky": "#92d3f7",
        "red": "#f2762b",
        "yellow": "#f0e442",
    },
    {
        "sequential": ("#141a22", "#123c5e", "#0072b2", "#56b4e9", "#e2f3fc"),
        "diverging": ("#ffb070", "#b5540f", "#171b21", "#11679e", "#8fd2fa"),
        "terrain": ("#0f141b", "#182631", "#233a45", "#35515a", "#506a70"),
    },
)
GREY = Palette(
    "grey",
    {
        **dict.fromkeys(("window", "panel"), "#ffffff"),
        **dict.fromkeys(("text", "ink", "red"), "#000000"),
        "field": "#f5f5f5",
        "border": "#cccccc",
        "grid": "#ebebeb",
        "muted": "#666666",
        "paper": "#f8f8f8",
        "unknown": "#c8c8c8",
        "blue": "#222222",
        "orange": "#999999",
        "green": "#555555",
        "purple": "#777777",
        "sky": "#bbbbbb",
        "yellow": "#aaaaaa",
    },
    {
        "sequential": ("#fafafa", "#111111"),
        "diverging": ("#ffffff", "#b0b0b0", "#000000"),
        "terrain": ("#fcfcfc", "#a8a8a8"),
    },
)
