"""What to draw, as plain data. The window draws it with pyqtgraph, and export with matplotlib.

Colours are names in the palette. All text is plain, whoever wrote it.
"""

import itertools
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from bamstudio.charts.drawing import Drawn
from bamstudio.charts.palette import HUES, ColourScale, Palette
from bamstudio.charts.tiles import HEAT, Sheet
from bamstudio.core.arrays import Array

Dash = Literal["solid", "dashed", "dotted", "dashdot", "none"]
Marker = Literal["", "circle", "square", "triangle", "diamond", "cross", "plus"]
Ticks = tuple[tuple[float, str], ...]
Range = tuple[float, float]
NO_SAMPLE = "panel"  # a legend entry of this colour is only words
MARKERS: tuple[Marker, ...] = ("circle", "square", "triangle", "diamond", "plus", "cross")


class _MethodStyles(dict[str, tuple[str, Marker]]):
    def __missing__(self, name: str) -> tuple[str, Marker]:
        """Return a colour and marker for an unlisted method, chosen by a hash of its name."""
        free = [style for style in itertools.product(HUES, MARKERS) if style not in self.values()]
        return free[zlib.crc32(name.encode(errors="replace")) % len(free)]


# Each method keeps its colour and its marker everywhere.
METHOD_STYLES = _MethodStyles(
    gradient=("blue", "circle"),
    stochastic=("orange", "square"),
    hill_climb=("green", "triangle"),
    steepest=("purple", "diamond"),
    continuous=("sky", "plus"),
    lowest=("red", "cross"),
    in_order=("blue", "square"),
    synchronous=("orange", "circle"),
    glauber=("red", "plus"),
    attention=("sky", "cross"),
)


@dataclass(frozen=True, eq=False)
class Series:
    """A line or a set of points in a plot. NaN breaks the line into separate pieces."""

    name: str  # for the legend; an unnamed series has no entry
    x: Array
    y: Array
    colour: str = "blue"
    dash: Dash = "solid"
    marker: Marker = ""
    width: float = 2.0  # in screen pixels, as is size
    size: float | Array = 7.0
    band: tuple[Array, Array] | None = None
    data: dict[str, Any] | None = None  # the CSV's columns, if not x and y; {} keeps it out
    keyed: bool = True  # whether the legend lists it


def dots(name: str, x: Array, y: Array, colour: str, marker: Marker, size: float) -> Series:
    """Return markers with no line between them, which the CSV leaves out."""
    return Series(name, x, y, colour, "none", marker, size=size, data={})


@dataclass(frozen=True, eq=False)
class Bars:
    name: str
    x: Array
    heights: Array
    colour: str = "blue"
    width: float = 0.7
    errors: tuple[Array, Array] | None = None  # the low and high ends


@dataclass(frozen=True)
class Label:
    """Text centred on a point of a plot. If `boxed`, it has a background to keep it legible."""

    x: float
    y: float
    text: str
    colour: str = "text"
    boxed: bool = False
    largest: float = np.inf  # its font size at most, in x units; export omits it if that is tiny


@dataclass(frozen=True)
class ShadedRange:
    """A shaded interval of a plot's x axis."""

    start: float
    end: float
    colour: str


@dataclass(frozen=True, eq=False)
class Backdrop:
    """An image drawn behind a plot. Row 0 lies at the lowest y, and NaN is left blank.

    Values are coloured on `scale` between `limits`, or else index `classes` of (name, colour).
    """

    values: Array
    extent: tuple[float, float, float, float]  # lowest and highest x, then y
    label: str = ""  # for the colour key; an unlabelled scale has none
    scale: ColourScale = "sequential"
    limits: Range = (0, 1)
    classes: tuple[tuple[str, str], ...] = ()
    smooth: bool = False
    shade: Array | None = None  # multiplies the brightness, for relief

    def rgb(self, palette: Palette) -> Array:
        if self.classes:
            colours = np.array([palette.rgb(colour) for _, colour in self.classes], np.uint8)
            return colours[self.values]
        low, high = self.limits
        levels = np.clip((np.nan_to_num(self.values) - low) / (high - low or 1), 0, 1)
        image = palette.ramp(self.scale)[(levels * 255).round().astype(np.uint8)]
        if self.shade is not None:
            image = np.clip(image * self.shade[..., None], 0, 255).astype(np.uint8)
        image[np.isnan(self.values)] = palette.rgb("grid")
        return image


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    name: str
    colour: str
    dash: Dash = "none"
    marker: Marker = ""  # with no dash and no marker it is a swatch

    @property
    def is_colour_bar(self) -> bool:
        return self.colour == HEAT

    @property
    def sample_width(self) -> float:
        """The width of the entry's sample, in lines."""
        return 4.0 if self.is_colour_bar else 0 if self.colour == NO_SAMPLE else 1.5


@dataclass(frozen=True, eq=False)
class Plot:
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    series: tuple[Series, ...] = ()
    bars: tuple[Bars, ...] = ()
    backdrop: Backdrop | None = None
    spans: tuple[ShadedRange, ...] = ()
    labels: tuple[Label, ...] = ()
    playhead: float | None = None
    x_range: Range | None = None
    y_range: Range | None = None
    x_ticks: Ticks | None = None  # crowded ones are thinned
    y_ticks: Ticks | None = None
    axes: bool = True
    square: bool = False  # a unit is as long on both axes
    y_down: bool = False
    weight: float = 1.0  # its share of a row's width
    unit: float = 0  # the pixels to an x unit, if its markers are to scale with the plot
    x_log: bool = False  # for export only, as is y_log
    y_log: bool = False

    def legend(self) -> tuple[Key, ...]:
        classes = self.backdrop.classes if self.backdrop else ()
        keys = [Key(name, colour) for name, colour in classes]
        keys += [Key(bars.name, bars.colour) for bars in self.bars]
        keys += [Key(s.name, s.colour, s.dash, s.marker) for s in self.series if s.keyed]
        return tuple(dict.fromkeys(key for key in keys if key.name))

    def ranges(self) -> tuple[Range, Range]:
        """Return the x and y ranges of the axes: those given, or ones that fit the data."""
        if self.backdrop:
            extent = self.backdrop.extent
            return self.x_range or extent[:2], self.y_range or extent[2:]
        xs, ys = self.extents()
        return self.x_range or padded(xs, 0.02), self.y_range or padded(ys, 0.07)

    def extents(self) -> tuple[list[Array], list[Array]]:
        """Return all x values and all y values that the series and bars cover."""
        xs, ys = [s.x for s in self.series], [s.y for s in self.series]
        ys += [edge for s in self.series for edge in s.band or ()]
        for bars in self.bars:
            xs += [bars.x - bars.width * 0.6, bars.x + bars.width * 0.6]
            ys += [bars.heights, np.zeros(1), *(bars.errors or ())]
        return xs, ys


def padded(arrays: Sequence[Array], margin: float) -> Range:
    """Return a range that holds every finite value, widened at each end by the share `margin`."""
    values = np.concatenate([np.zeros(0), *map(np.ravel, arrays)])
    values = values[np.isfinite(values)]
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    spare = (high - low) * margin if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 1
    return low - spare, high + spare


class TickName(str):
    """A tick label that is a name shortened to fit. `whole` is the full name, for CSV export."""

    whole: str


class Wording(TickName):
    """A tick label that is never shortened. In print it is broken over lines, or turned."""

    def __init__(self, text: str) -> None:
        self.whole = text


class Ordinal(str):
    """A tick label that numbers a row or column from 1, although positions count from 0."""


def ordinal_ticks(count: int) -> Ticks:
    """Return axis ticks for cells at positions 0, 1, 2…, labelled counting from 1."""
    return tuple((number - 1, Ordinal(text)) for number, text in whole_ticks(count, 1))


def named_ticks(names: Sequence[str], longest: int = 14, key: int = 0) -> Ticks:
    """Return axis ticks at 0, 1, 2… with shortened names. Thinning keeps the tick at `key`."""
    firsts = [name.partition(" → ")[0] for name in names]
    if len({it.rpartition(" ")[0] for it in firsts}) == 1 and max(map(len, firsts)) > longest:
        firsts = [name.rpartition(" ")[2] for name in firsts]  # only the last words differ
    heads = [shortened(name, longest) for name in firsts]
    tails = [shortened(name[::-1], longest)[::-1] for name in firsts]
    labels = [TickName(text) for text in max(heads, tails, key=lambda texts: len(set(texts)))]
    for label, name in zip(labels, names, strict=True):
        label.whole = name
    ticks = tuple(enumerate(labels))
    return ticks[key:] + ticks[:key]


def whole_ticks(last: int, first: int = 0, most: int = 8) -> Ticks:
    """Return evenly spaced axis ticks at round integers from `first` to `last`."""
    steps = (step * 10**power for power in itertools.count() for step in (1, 2, 5))
    step = next(step for step in steps if (last - first) / step <= most)
    return tuple((n, f"{n:,}") for n in range(-(-first // step) * step, last + 1, step))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def heat_map(
    values: Array, label: str, limits: Range, scale: ColourScale = "sequential", **plot: Any
) -> Plot:
    """Return a plot of a matrix as coloured cells, with row 0 on top and labels counting from 1.

    Cell (row, column) is centred on y = row, x = column.
    """
    rows, columns = values.shape
    extent = (-0.5, columns - 0.5, -0.5, rows - 0.5)
    defaults = {"x_ticks": ordinal_ticks(columns), "y_ticks": ordinal_ticks(rows)}
    backdrop = Backdrop(values, extent, label, scale, limits)
    return Plot(backdrop=backdrop, **{"y_down": True, **defaults, **plot})


@dataclass(frozen=True, eq=False)
class Table:
    """A table of text. The first column is aligned left, and the others right."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    weight: float = 1.0


Chart = Plot | Sheet | Table | Drawn


@dataclass(frozen=True, eq=False)
class ChartGrid:
    """A whole figure: rows of charts, with an explanatory note below them."""

    rows: tuple[tuple[Chart, ...], ...]
    note: str = ""
    heights: tuple[float, ...] = ()  # each row's share in the window, if not equal
    keys: tuple[Key, ...] = ()  # legend entries that no plot has; stills and films both draw them
    numbers: Callable[[], Table] | None = None  # what a CSV holds, if not the charts' own numbers

    @property
    def charts(self) -> list[Chart]:
        return [chart for row in self.rows for chart in row]

    def extra_legend(self) -> tuple[Key, ...]:
        """Return the figure's own legend entries, and those that its pattern pictures need."""
        of_sheets = (key for chart in self.charts if isinstance(chart, Sheet) for key in chart.keys)
        keys = (Key(name, colour, "none", marker) for name, colour, marker in of_sheets)
        return tuple(dict.fromkeys((*self.keys, *keys)))

    def shared_legend(self) -> tuple[Key, ...]:
        """Return one legend that covers all of several plots, or () if there is none."""
        legends = [keys for c in self.charts if isinstance(c, Plot) and (keys := c.legend())]
        fullest = max(legends, key=len, default=())
        serves = len(legends) > 1 and all(set(keys) <= set(fullest) for keys in legends)
        return fullest if serves else ()


@dataclass(frozen=True, eq=False)
class Film:
    """An animation, with a chart grid for each frame. Its plots should have fixed axis ranges."""

    frames: int
    chart_grid: Callable[[int], ChartGrid]
    playhead: int | None = None  # the frame that the window shows, if not the last


def contour_lines(heights: Array, levels: int | Array, xs: Array, ys: Array) -> tuple[Array, Array]:
    """Return the x and y of contour lines, split by NaN. `levels` is their heights or number."""
    from contourpy import LineType, contour_generator

    known = heights[np.isfinite(heights)]
    if not len(known) or np.ptp(known) <= 1e-9 * np.abs(known).max():
        return np.zeros(0), np.zeros(0)
    if isinstance(levels, int):
        levels = np.linspace(known.min(), known.max(), levels + 2)[1:-1]
    tracer = contour_generator(xs, ys, heights, line_type=LineType.Separate)
    gap = np.full((1, 2), np.nan)
    pieces = [np.r_[line, gap] for level in levels for line in tracer.lines(level)]
    x, y = np.concatenate([np.zeros((0, 2)), *pieces]).T
    return x, y
