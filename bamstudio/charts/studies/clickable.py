"""A chart grid that knows what lies behind each of its points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bamstudio.charts.data import Chart, ChartGrid
from bamstudio.charts.tiles import Sheet
from bamstudio.core.arrays import Array
from bamstudio.studies.recognition import RecognitionCase
from bamstudio.studies.study import Case

ACCURACY = "Accuracy, %"
PERCENT_RANGE = (-3.0, 103.0)
PERCENT_TICKS = tuple((level, str(level)) for level in range(0, 101, 25))


@dataclass(frozen=True)
class PointInfo:
    """What a point says of itself. A click opens its case, or else changes what is on show."""

    text: str
    case: Callable[[], Case | RecognitionCase] | None = None
    focus: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ClickableChart:
    """`point_info` takes a row and a column, or in a plot of lines a series and a point."""

    chart: Chart
    point_info: Callable[[int, int], PointInfo | None] = lambda first, second: None


@dataclass(frozen=True)
class ClickableGrid:
    rows: tuple[tuple[ClickableChart, ...], ...]
    note: str
    mistake: PointInfo | None  # the one most worth a look
    heights: tuple[float, ...] = ()

    @property
    def parts(self) -> list[ClickableChart]:
        return [part for row in self.rows for part in row]

    @property
    def chart_grid(self) -> ChartGrid:
        return chart_grid_of(self.rows, self.note, self.heights)


def chart_grid_of(
    rows: Sequence[Sequence[ClickableChart]], note: str, heights: tuple[float, ...] = ()
) -> ChartGrid:
    return ChartGrid(tuple(tuple(part.chart for part in row) for row in rows), note, heights)


def in_rows(parts: Sequence[ClickableChart]) -> tuple[tuple[ClickableChart, ...], ...]:
    """Equal panels, at most three abreast, with blanks to fill the last row."""
    across = 2 if len(parts) == 4 else min(3, len(parts))
    filled = [*parts, *[ClickableChart(Sheet("", ()))] * (-len(parts) % across)]
    return tuple(tuple(filled[first : first + across]) for first in range(0, len(filled), across))


def percent(share: float, digits: int = 1) -> str:
    """For a table, where what is still to come is an ellipsis."""
    return "…" if math.isnan(share) else f"{100 * share:.{digits}f}"


def percents(shares: Array) -> Array:
    """Rounded well past any meaning, so that a CSV has 70.0 and not 69.99999999999999."""
    return np.round(100 * shares, 6)


def lowest(shares: Array) -> tuple[int, ...] | None:
    """Where the lowest accuracy measured so far lies, unless all is perfect."""
    if not (shares < 1).any():
        return None
    return tuple(map(int, np.unravel_index(np.nanargmin(shares), shares.shape)))
