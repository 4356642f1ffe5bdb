"""Accuracy against load or noise, as curves or as heat maps."""

from dataclasses import replace
from functools import partial

import numpy as np

from bamstudio.charts.data import (
    MARKERS,
    METHOD_STYLES,
    ChartGrid,
    Marker,
    Plot,
    Series,
    Table,
    heat_map,
    named_ticks,
    padded,
    whole_ticks,
)
from bamstudio.charts.palette import HUES
from bamstudio.charts.studies.clickable import (
    ACCURACY,
    PERCENT_RANGE,
    PERCENT_TICKS,
    ClickableChart,
    ClickableGrid,
    PointInfo,
    chart_grid_of,
    in_rows,
    lowest,
    percent,
    percents,
)
from bamstudio.core.arrays import Array
from bamstudio.project.experiments import Focus
from bamstudio.studies.capacity import CapacityResult
from bamstudio.studies.study import METHOD_LABELS, counted

CEILING = "Nearest-neighbour ceiling"
_SIZES = {"square": 7.5, "triangle": 8.0, "diamond": 5.5}  # so that equal curves all show
_Curve = tuple[int, str, str, Marker]  # an index into the result's series, a name and a style


def _point_info(
    result: CapacityResult, line: int | None, load: int, noise: int
) -> PointInfo | None:
    """With no line, it is the ceiling's."""
    share = (result.ceiling if line is None else result.accuracy[line])[load, noise]
    if np.isnan(share):
        return None
    where = f"{counted(result.pairs[load], 'pair')} and {counted(result.flips[noise], 'flip')}"
    if line is None:
        return PointInfo(
            f"With {where}, the nearest stored x is right for {share:.1%} of the cues."
        )
    cues = result.pairs[load] * result.study.probes * result.study.data_sets
    return PointInfo(
        f"{result.series[line].label}, with {where}: {share:.1%} of {cues:,} cues. "
        f"Click to open {'its first mistake' if share < 1 else 'one'} in Recall.",
        partial(result.case, line, load, noise),
    )


def _load_axis(result: CapacityResult) -> tuple[str, Array]:
    is_given = result.study.patterns == "given"
    return ("Pairs stored", result.pairs) if is_given else ("Load ψ", result.loads)


def _curves(result: CapacityResult, title: str, curves: list[_Curve]) -> ClickableChart:
    by_load = result.study.along == "load"
    label, x = _load_axis(result) if by_load else ("Noise η", result.noises)
    where = {"load": result.loads, "pairs": result.pairs, "noise": result.noises}
    place = {k: np.broadcast_to(v, x.shape) for k, v in {**where, "flips": result.flips}.items()}
    if result.study.kosko:
        curves = [*curves, (len(result.series) - 1, result.series[-1].label, "muted", "cross")]
    ceiling = percents(result.ceiling.ravel())
    series = []
    for line, name, colour, marker in curves:
        y, low, high = (percents(part[line].ravel()) for part in (result.accuracy, *result.band))
        data = {**place, ACCURACY: y, "low": low, "high": high}
        size = _SIZES.get(marker, 7.0) * (1 if len(x) <= 21 else 0.7)
        series.append(Series(name, x, y, colour, "solid", marker, 1.4, size, (low, high), data))
    data = {**place, ACCURACY: ceiling}
    series.append(Series(CEILING, x, ceiling, "text", "dashed", width=1.2, data=data))
    is_counted = by_load and result.study.patterns == "given"
    plot = Plot(
        title,
        label,
        ACCURACY,
        tuple(series),
        x_range=padded([x], 0.035),
        y_range=PERCENT_RANGE,
        y_ticks=PERCENT_TICKS,
        x_ticks=whole_ticks(int(x[-1]), int(x[0])) if is_counted else None,
    )
    return ClickableChart(
        plot,
        lambda curve, at: _point_info(result, curves[curve][0], *((at, 0) if by_load else (0, at))),
    )


def _curve_panels(result: CapacityResult, focus: Focus) -> list[ClickableChart]:
    panels: dict[str, list[_Curve]] = {}
    by_method = focus.panels == "method" or len(result.study.methods) == 1
    for index, line in enumerate(result.series[: -1 if result.study.kosko else None]):
        kernel, method = line.kernel.title(), METHOD_LABELS[line.method]
        curves = panels.setdefault(method if by_method else kernel, [])
        if by_method:
            curves.append((index, kernel, HUES[len(curves)], MARKERS[len(curves)]))
        else:
            curves.append((index, method, *METHOD_STYLES[line.method]))
    return [_curves(result, title, curves) for title, curves in panels.items()]


def _heat_maps(result: CapacityResult, focus: Focus) -> list[ClickableChart]:
    label, loads = _load_axis(result)
    methods = result.study.methods
    method = focus.method if focus.method in methods else methods[0]

    def part(line: int | None, title: str, shares: Array) -> ClickableChart:
        plot = heat_map(percents(shares.T), ACCURACY, (0, 100), title=title, y_down=False)
        x_ticks, y_ticks = (named_ticks([f"{v:g}" for v in it]) for it in (loads, result.noises))
        plot = replace(plot, x_label=label, y_label="Noise η", x_ticks=x_ticks, y_ticks=y_ticks)
        return ClickableChart(plot, lambda noise, load: _point_info(result, line, load, noise))

    return [
        part(index, line.label, result.accuracy[index])
        for index, line in enumerate(result.series)
        if line.is_kosko or line.method == method
    ] + [part(None, "Ceiling", result.ceiling)]


def _panels(result: CapacityResult, focus: Focus) -> tuple[tuple[ClickableChart, ...], ...]:
    return in_rows((_heat_maps if result.study.along == "grid" else _curve_panels)(result, focus))


def _worst(result: CapacityResult, line: int) -> PointInfo | None:
    """Where a series falls furthest below the ceiling, or else its lowest point."""
    shortfall = np.where(result.accuracy[line] < 1, result.accuracy[line] - result.ceiling, 1)
    return _point_info(result, line, *(lowest(shortfall) or (0, 0)))


def _firsts(result: CapacityResult) -> range:
    """Where each kernel's series start."""
    return range(0, len(result.series) - result.study.kosko, len(result.study.methods))


def means_table(result: CapacityResult) -> ClickableChart:
    methods, means = result.study.methods, result.accuracy.mean(axis=(1, 2))
    firsts = _firsts(result)
    rows = tuple(
        (result.series[first].kernel.title(), *map(percent, means[first : first + len(methods)]))
        for first in firsts
    )
    title = "Mean accuracy over all points, %"
    if np.isfinite(means).all():
        kosko = f"Kosko's BAM {percent(means[-1])}, " * result.study.kosko
        title += f" ({kosko}ceiling {percent(result.ceiling.mean())})"
    table = Table(title, ("Kernel", *(METHOD_LABELS[name] for name in methods)), rows)
    return ClickableChart(
        table, lambda row, at: _worst(result, firsts[row] + at - 1) if at else None
    )


def protocol(result: CapacityResult) -> str:
    study, source = result.study, result.trials.source
    kind = {
        "random": "random pairs",
        "correlated": f"pairs with overlap ρ = {study.correlation:g}",
        "given": "the given pairs, binarised",
    }[study.patterns]
    fixed = {
        "load": f", with {result.flips[0]:,} bits flipped (η = {study.noise:g})",
        "noise": f", with {counted(result.pairs[0], 'pair')} stored (ψ = {result.loads[0]:.3g})",
        "grid": "",
    }[study.along]
    return (
        f"Cues that recall the exact y {'in one shot' if study.one_shot else 'when run to the end'}"
        f"{fixed}. {counted(study.data_sets, 'data set')} of {kind}, {source.units_x:,} → "
        f"{source.units_y:,} units; {counted(study.probes, 'cue')} a pair."
    )


def _caption(result: CapacityResult) -> str:
    at_zero = result.study.along == "noise" and result.noises[0] == 0
    bands = " Bands are 95% confidence" + ", wider at η = 0, where a pair has just one cue" * bool(
        at_zero
    )
    return protocol(result) + f"{bands}." * (result.study.along != "grid")


def capacity_charts(result: CapacityResult, focus: Focus) -> ChartGrid:
    return chart_grid_of(_panels(result, focus), _caption(result))


def points_charts(result: CapacityResult) -> ChartGrid:
    """Every point as text, in a table for each kernel."""
    study, tables = result.study, []
    others = [len(result.series) - 1] * study.kosko
    names = [*(METHOD_LABELS[m] for m in study.methods), *(result.series[i].label for i in others)]
    for first in _firsts(result):
        lines = [*range(first, first + len(study.methods)), *others]
        rows = tuple(
            (
                f"{result.loads[load]:.3g}",
                f"{result.pairs[load]:,}",
                f"{result.noises[noise]:g}",
                f"{result.flips[noise]:,}",
                *map(percent, (*result.accuracy[lines, load, noise], ceiling)),
            )
            for (load, noise), ceiling in np.ndenumerate(result.ceiling)
        )
        title = f"{result.series[first].kernel.title()}: accuracy, %"
        tables.append((Table(title, ("Load", "Pairs", "Noise", "Flips", *names, "Ceiling"), rows),))
    return ChartGrid(tuple(tables), protocol(result))


def means_charts(result: CapacityResult, focus: Focus) -> ChartGrid:
    return chart_grid_of([[means_table(result)]], protocol(result))


def capacity_clickable(result: CapacityResult, focus: Focus) -> ClickableGrid:
    rows = _panels(result, focus)
    kernels = result.accuracy[: len(result.series) - result.study.kosko]
    worst = lowest(kernels)
    mistake = _worst(result, worst[0]) if worst else None
    if len(rows) > 1:
        return ClickableGrid(rows, _caption(result), mistake)
    table = means_table(result)
    return ClickableGrid((*rows, (table,)), _caption(result), mistake, (1, 0))
