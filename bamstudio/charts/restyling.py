"""The user's own panel, names, ranges and scales, applied to a chart grid before it is drawn."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bamstudio.charts.data import Chart, ChartGrid, Plot, Series, TickName, padded
from bamstudio.charts.tiles import Sheet
from bamstudio.core.errors import InputError
from bamstudio.project.export import ExportSettings


def _panels(chart_grid: ChartGrid) -> list[Chart]:
    """The charts, less the blanks that fill out a row."""
    return [it for it in chart_grid.charts if not isinstance(it, Sheet) or it.title or it.rows]


def _cut_to_panel(chart_grid: ChartGrid, panel: int) -> ChartGrid:
    chosen = _panels(chart_grid)[panel - 1 : panel]
    return replace(chart_grid, rows=(tuple(chosen),)) if panel and chosen else chart_grid


def _is_plain(plot: Plot, axis: str) -> bool:
    """Whether an axis reads as the numbers that are drawn, so that a range means what it says."""

    def reads_true(place: float, text: str) -> bool:
        label = text.replace(",", "").replace("−", "-")
        return not isinstance(text, TickName) and label in {f"{place:g}", f"{place:.0f}"}

    ticks = getattr(plot, f"{axis}_ticks") or ()
    return plot.axes and not plot.backdrop and all(reads_true(*tick) for tick in ticks)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))


@dataclass(frozen=True)
class Adjustable:
    """What one figure offers to change."""

    panels: tuple[str, ...] = ()  # their titles
    series: tuple[str, ...] = ()  # these can be hidden or renamed
    words: tuple[str, ...] = ()  # titles, axis labels and other keys, which can be renamed
    axes: tuple[str, ...] = ()  # of "x" and "y", those that take a range and a log scale

    @classmethod
    def of(cls, frames: list[ChartGrid], panel: int) -> "Adjustable":
        """`frames` holds a still, or some frames of a film."""
        shown = [_cut_to_panel(frame, panel) for frame in frames]
        charts = [chart for frame in shown for chart in frame.charts]
        plots = [chart for chart in charts if isinstance(chart, Plot)]
        drawn: list[Any] = [it for plot in plots for it in (*plot.bars, *plot.series)]
        series = _distinct(it.name for it in drawn)
        words = [key.name for plot in plots for key in plot.legend()]
        words += [key.name for frame in shown for key in frame.extra_legend()]
        words += [chart.title for chart in charts]
        words += [label for plot in plots if plot.axes for label in (plot.x_label, plot.y_label)]
        return cls(
            tuple(chart.title for chart in _panels(frames[-1])),
            series,
            _distinct(word for word in words if word not in series),
            tuple(axis for axis in "xy" if any(_is_plain(plot, axis) for plot in plots)),
        )

    def fitted(self, style: ExportSettings) -> ExportSettings:
        """The style, less whatever has no effect on this figure."""
        names = self.series + self.words
        idle = [axis for axis in "xy" if axis not in self.axes]
        return style.replace(
            panel=style.panel * (style.panel <= len(self.panels)),
            hide=tuple(name for name in style.hide if name in self.series),
            rename=tuple((old, new) for old, new in style.rename if old in names),
            **{f"{axis}_range": () for axis in idle},
            **{f"{axis}_log": False for axis in idle},
        )

    def check(self, style: ExportSettings) -> None:
        """Refuse a choice that would have no effect."""
        expected = {
            "panel": f"a number up to {len(self.panels)}",
            "hide": _among(self.series),
            "rename": _among(self.series + self.words),
        }
        for name, value in self.fitted(style):
            if value != getattr(style, name):
                plain = f"a plot whose {name[0]} axis holds plain numbers, and this figure has none"
                raise InputError(f"{name}: expected {expected.get(name, plain)}")


def _among(names: tuple[str, ...]) -> str:
    listed = ", ".join(f"“{name}”" for name in names)
    return f"names from among {listed}" if names else "nothing, since this figure names none"


def renamed(chart_grid: ChartGrid, style: ExportSettings) -> ChartGrid:
    """The chosen panel, with the chosen series under their new names."""
    chart_grid, names = _cut_to_panel(chart_grid, style.panel), dict(style.rename)

    def called(item: Any, *fields: str) -> Any:
        return replace(item, **{it: names.get(old := getattr(item, it), old) for it in fields})

    def change(chart: Chart) -> Chart:
        if isinstance(chart, Sheet):
            return replace(called(chart, "title"), fixed_keys=())  # the grid takes over its keys
        if not isinstance(chart, Plot):
            return called(chart, "title")
        if backdrop := chart.backdrop:
            classes = tuple((names.get(name, name), hue) for name, hue in backdrop.classes)
            backdrop = replace(backdrop, classes=classes)
        return replace(
            called(chart, "title", "x_label", "y_label"),
            series=tuple(called(it, "name") for it in _kept(chart.series, style.hide)),
            bars=tuple(called(it, "name") for it in chart.bars if it.name not in style.hide),
            backdrop=backdrop,
        )

    rows = tuple(tuple(map(change, row)) for row in chart_grid.rows)
    keys = tuple(called(key, "name") for key in chart_grid.extra_legend())
    return replace(chart_grid, rows=rows, keys=tuple(key for key in keys if key.name))


def _kept(series: tuple[Series, ...], hidden: tuple[str, ...]) -> list[Series]:
    """A named series with no points stands in the legend for the unnamed ones of its colour."""
    colours = {it.colour for it in series if it.name in hidden and not len(it.x)}
    return [it for it in series if it.name not in hidden and (it.name or it.colour not in colours)]


def restyled(chart_grid: ChartGrid, style: ExportSettings) -> ChartGrid:
    """`renamed`, and with the chosen ranges and scales."""

    def change(chart: Chart) -> Chart:
        for axis in "xy":
            ends, is_log = getattr(style, f"{axis}_range"), getattr(style, f"{axis}_log")
            if isinstance(chart, Plot) and (ends or is_log) and _is_plain(chart, axis):
                chart = _rescaled(chart, axis, ends or (None, None), is_log)
        return chart

    chart_grid = renamed(chart_grid, style)
    return replace(chart_grid, rows=tuple(tuple(map(change, row)) for row in chart_grid.rows))


def _rescaled(plot: Plot, axis: str, ends: tuple[Any, ...], is_log: bool) -> Plot:
    fitting = plot.ranges()[axis == "y"]
    if is_log:
        logs = [np.log10(values[values > 0]) for values in plot.extents()[axis == "y"]]
        if not any(map(len, logs)) or any(end is not None and end <= 0 for end in ends):
            raise InputError(f"{axis}_log: expected values, and a range, above 0")
        low, high = padded(logs, 0.05)
        fitting = 10**low, 10**high
    low, high = (own if end is None else end for end, own in zip(ends, fitting, strict=True))
    if low >= high:
        raise InputError(f"{axis}_range: expected ends that meet {fitting[0]:g} to {fitting[1]:g}")
    changes: Any = {f"{axis}_range": (low, high), f"{axis}_ticks": None, f"{axis}_log": is_log}
    labels = tuple(label for label in plot.labels if low <= getattr(label, axis) <= high)
    return replace(plot, labels=labels, square=False, **changes)
