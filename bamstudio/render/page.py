"""A matplotlib figure measured in inches from its top left corner, with plain text throughout."""

from functools import lru_cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from bamstudio.charts.data import Dash, Marker
from bamstudio.charts.palette import Palette

FAMILY = "DejaVu Sans"  # ships with matplotlib, so every machine gives the same bytes
DASHES: dict[Dash, str] = {
    "solid": "-",
    "dashed": "--",
    "dotted": ":",
    "dashdot": "-.",
    "none": "none",
}
MARKER_CODES: dict[Marker, str] = {
    "": "",
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "cross": "X",
    "plus": "P",
}
Box = tuple[float, float, float, float]  # left, top, width, height


@lru_cache(maxsize=4096)
def text_width(text: str, points: float, bold: bool = False) -> float:
    font = FontProperties(family=FAMILY, size=points, weight="bold" if bold else "normal")
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
    return 1.04 * width / 72  # hinted text runs a little wider


class Page:
    def __init__(self, width: float, height: float, points: float, palette: Palette) -> None:
        self.figure = Figure((width, height), dpi=100, facecolor=palette["panel"])
        FigureCanvasAgg(self.figure)
        self.width, self.height, self.points, self.palette = width, height, points, palette
        self.line = 1.3 * points / 72
        self.pixel = points / 13  # in points: the size that a screen pixel has beside this text
        self.inches = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self.font: dict[str, Any] = {"family": FAMILY, "size": points, "parse_math": False}

    def measure(self, text: str) -> float:
        return text_width(text, self.points)

    def text(
        self, left: float, middle: float, text: str, colour: str = "text", **style: Any
    ) -> None:
        x, y = self.inches.transform((left, middle))
        options = {**self.font, "va": "center_baseline", **style}
        self.figure.text(x, y, text, color=self.palette[colour], **options)

    def add(self, artist: Any) -> None:
        """Add an artist whose coordinates are inches."""
        artist.set_transform(self.inches + self.figure.transFigure)
        self.figure.add_artist(artist)

    def fractions(self, box: Box) -> Box:
        left, top, width, height = box
        x, y = self.inches.transform((left, top + height))
        return x, y, width / self.width, height / self.height

    def axes(self, box: Box, **options: Any) -> Axes:
        return self.figure.add_axes(self.fractions(box), facecolor="none", **options)
