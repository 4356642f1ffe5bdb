"""A matplotlib page to draw on, measured in inches from its top left corner."""

import io
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from PIL import Image

from bamstudio.charts.drawing import Box
from bamstudio.charts.palette import GREY, LIGHT
from bamstudio.charts.text import one_line
from bamstudio.core.arrays import Array
from bamstudio.core.work import chance_to_cancel
from bamstudio.project.export import ExportSettings
from bamstudio.render.fonts import FALLBACKS, family, text_width

_RC: Any = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "bamstudio",
    "font.sans-serif": FALLBACKS,
}
_NOTEBOOK_DPI = 120
_Made = TypeVar("_Made", bound=Artist)
_drawing = threading.RLock()  # matplotlib's settings and caches belong to the whole process


@cache
def _fixed_settings() -> dict[Any, Any]:
    with matplotlib.style.context(["default", _RC]):
        return {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}


@contextmanager
def fixed_style() -> Iterator[None]:
    """Use fixed matplotlib settings within the block, ignoring the user's matplotlibrc."""
    with _drawing:
        # Setting only those that differ saves a fifth of a film's time.
        now, fixed = matplotlib.rcParams, _fixed_settings()
        with matplotlib.rc_context({key: it for key, it in fixed.items() if now[key] != it}):
            yield


class FixedStyleFigure(Figure):
    """A matplotlib figure that ignores the user's matplotlibrc and saves text as editable text."""

    saving_dpi = 300

    def draw(self, renderer: RendererBase) -> None:
        with fixed_style():
            super().draw(renderer)

    def savefig(self, *given: Any, **options: Any) -> None:
        with fixed_style():
            super().savefig(*given, **{"dpi": self.saving_dpi, **options})

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=_NOTEBOOK_DPI)
        return buffer.getvalue()


class _CancellableAxes(Axes):
    def draw(self, renderer: RendererBase) -> None:
        chance_to_cancel()
        super().draw(renderer)
        chance_to_cancel()


class Pen:
    """The colours, font and line width of a figure. `font` and `size` replace the style's."""

    def __init__(self, style: ExportSettings, font: tuple[str, ...] = (), size: float = 0) -> None:
        self.family = font or family(style.typeface)
        self.points = points = size or style.font * (1.5 if style.size == "slide" else 1)
        self.palette = GREY if style.greyscale else LIGHT
        self.line = 1.3 * points / 72
        self.pixel = points / 13  # in points: the size that a screen pixel has beside this text
        self.font: dict[str, Any] = {"family": [*self.family], "size": points, "parse_math": False}

    def measure(self, text: str) -> float:
        return text_width(text, self.family, self.points)

    def reuse(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        """Return the artist that `make` adds. An animation reuses it while `key` stays the same."""
        return make()


class Page(Pen):
    def __init__(self, width: float, height: float, style: ExportSettings) -> None:
        super().__init__(style)
        self.figure = FixedStyleFigure((width, height), dpi=100, facecolor=self.palette["panel"])
        self.canvas = FigureCanvasAgg(self.figure)
        self.width, self.height = width, height
        self.inches = Affine2D().scale(1 / width, -1 / height).translate(0, 1)

    def text(
        self, left: float, middle: float, text: str, colour: str = "text", **style: Any
    ) -> None:
        x, y = self.inches.transform((left, middle))
        options = {**self.font, "va": "center_baseline", "color": self.palette[colour], **style}
        key = x, y, text, colour, *style.items()
        self.reuse(key, lambda: self.figure.text(x, y, one_line(text), **options))

    def add(self, artist: Artist) -> None:
        """Add a matplotlib artist whose coordinates are inches from the page's top left."""
        artist.set_transform(self.inches + self.figure.transFigure)
        self.figure.add_artist(artist)

    def axes(self, box: Box) -> Axes:
        chance_to_cancel()
        left, top, width, height = box
        x, y = self.inches.transform((left, top + height))
        shares = x, y, width / self.width, height / self.height
        return self.figure.add_axes(shares, axes_class=_CancellableAxes, facecolor="none")

    def overlay(self, left: float, top: float, unit: float = 1) -> Axes:
        """Return invisible axes over the whole page, with this origin and unit in inches."""

        def make() -> Axes:
            axes = self.axes((0, 0, self.width, self.height))
            axes.set_xlim(-left / unit, (self.width - left) / unit)
            axes.set_ylim((self.height - top) / unit, -top / unit)
            axes.set_axis_off()
            return axes

        return self.reuse((left, top, unit), make)


class FilmPage(Page):
    """A page for one frame after another, which keeps the pixels of the parts that stay."""

    def __init__(self, width: float, height: float, style: ExportSettings, dpi: float) -> None:
        super().__init__(width, height, style)
        self.figure.set_dpi(dpi)
        self._parts: dict[Hashable, Any] = {}
        self._earlier: dict[Hashable, Any] = {}  # the parts of the frame before
        # Artists hold on to their renderer, so one for each would fill the memory.
        self._scratch = RendererAgg(*self.canvas.get_width_height(physical=True), dpi)

    def reuse(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        if key in self._earlier:
            self._parts[key] = part = self._earlier.pop(key)
            for artist in (part.xaxis, part.yaxis) if isinstance(part, Axes) else (part,):
                if "draw" not in vars(artist):
                    pasting = _from_pixels(artist.draw, self._scratch)
                    artist.draw = pasting  # type: ignore[method-assign]
        elif key not in self._parts:
            self._parts[key] = make()
        return self._parts[key]

    def finish_frame(self) -> Image.Image:
        """Return the picture of what has been drawn, and clear the page for the next frame."""
        for unused in self._earlier.values():
            unused.remove()
        self.canvas.draw()
        self._earlier, self._parts = self._parts, {}
        kept, figure = set(self._earlier.values()), self.figure
        drawn = [*figure.artists, *figure.axes]
        for axes in figure.axes:
            drawn += [*axes.images, *axes.lines, *axes.patches, *axes.collections, *axes.texts]
            axes.containers.clear()
        for artist in set(drawn) - kept:
            artist.remove()
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")


def _from_pixels(
    draw: Callable[[RendererBase], None], scratch: RendererAgg
) -> Callable[[RendererAgg], None]:
    """Return a version of an artist's `draw` that renders once, and then pastes those pixels."""

    @cache
    def rendered() -> tuple[int, int, Array]:
        scratch.clear()
        draw(scratch)
        pixels = np.asarray(scratch.buffer_rgba())[::-1]
        left, low, right, high = Image.fromarray(pixels[..., 3]).getbbox() or (0, 0, 1, 1)
        return left, low, pixels[low:high, left:right].copy()

    return lambda renderer: renderer.draw_image(renderer.new_gc(), *rendered())
