"""Charts whose points have hover text and can be clicked, with helpers for percentages."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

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
    """A chart point's hover text, and the trial that a click opens or the view that it selects."""

    text: str
    case: Callable[[], Case | RecognitionCase] | None = None
    focus: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ClickableChart:
    """A chart with a function that describes the point at (row, column) or (series, index)."""

    chart: Chart
    point_info: Callable[[int, int], PointInfo | None] = lambda first, second: None


@dataclass(frozen=True)
class ClickableGrid:
    rows: tuple[tuple[ClickableChart, ...], ...]
    note: str
    mistake: PointInfo | None  # the most notable one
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
    """Return the charts in rows of at most three, padding the last row with blanks."""
    across = 2 if len(parts) == 4 else min(3, len(parts))
    filled = [*parts, *[ClickableChart(Sheet("", ()))] * (-len(parts) % across)]
    return tuple(tuple(filled[first : first + across]) for first in range(0, len(filled), across))


def percent(share: float, digits: int = 1) -> str:
    """Format a fraction as a percentage without the % sign, or as "…" if it is NaN."""
    return "…" if math.isnan(share) else f"{100 * share:.{digits}f}"


def percents(shares: Array) -> Array:
    """Return fractions as percentages, rounded so that 70.0 is not 69.99999999999999."""
    return np.round(100 * shares, 6)


def lowest(shares: Array) -> tuple[int, ...] | None:
    """Return the index of the lowest accuracy measured so far, or None if none is below 1."""
    if not (shares < 1).any():
        return None
    return tuple(map(int, np.unravel_index(np.nanargmin(shares), shares.shape)))
