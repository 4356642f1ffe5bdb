"""Accuracy against the number of letters under each variation, and across the variations."""

from functools import partial

import numpy as np

from bamstudio.charts.data import (
    ChartGrid,
    Dash,
    Marker,
    Plot,
    Series,
    named_ticks,
    padded,
    whole_ticks,
)
from bamstudio.charts.studies.clickable import (
    ACCURACY,
    PERCENT_RANGE,
    PERCENT_TICKS,
    ClickableChart,
    ClickableGrid,
    PointInfo,
    in_rows,
    lowest,
    percents,
)
from bamstudio.core.confidence import wilson
from bamstudio.project.experiments import Focus
from bamstudio.studies.recognition import METHODS, VARIATIONS, RecognitionResult
from bamstudio.studies.study import counted

_STYLES: dict[str, tuple[str, Dash, Marker]] = {
    "hamming": ("muted", "dotted", "cross"),
    "blur": ("orange", "dashed", "square"),
    "paper": ("blue", "solid", "circle"),
    "elastic": ("green", "solid", "triangle"),
}


def _point_info(
    result: RecognitionResult, method: int, variation: int, count: int
) -> PointInfo | None:
    share, done = (it[method, variation, count] for it in (result.accuracy, result.trials_done))
    if not done:
        return None
    name, kind = list(METHODS)[method], result.study.variations[variation]
    letters = result.study.letter_counts[count]
    return PointInfo(
        f"{METHODS[name]}, with {counted(letters, 'letter')} and variation “{VARIATIONS[kind]}”: "
        f"{share:.1%} of {done:,} inputs. Click to open "
        f"{'its first mistake' if share < 1 else 'one'} in MAL.",
        partial(result.case, name, kind, letters),
    )


def _by_letters(result: RecognitionResult, variation: int) -> ClickableChart:
    order = np.argsort(result.study.letter_counts)
    x = np.array(result.study.letter_counts)[order]
    shares, trials = (it[:, variation, order] for it in (result.accuracy, result.trials_done))
    y, low, high = map(percents, (shares, *wilson(shares, np.maximum(trials, 1))))
    series = tuple(
        Series(METHODS[name], x, y[row], *style, width=1.4, band=(low[row], high[row]))
        for row, (name, style) in enumerate(_STYLES.items())
    )
    title = VARIATIONS[result.study.variations[variation]]
    plot = Plot(
        title,
        "Letters stored",
        ACCURACY,
        series,
        x_range=padded([x], 0.05),
        y_range=PERCENT_RANGE,
        x_ticks=whole_ticks(int(x[-1]), int(x[0])),
        y_ticks=PERCENT_TICKS,
    )
    return ClickableChart(
        plot, lambda method, at: _point_info(result, method, variation, int(order[at]))
    )


def _by_variation(result: RecognitionResult) -> ClickableChart:
    """The other panels' last points side by side. The CSV has them once already."""
    study = result.study
    most, rows = int(np.argmax(study.letter_counts)), np.arange(len(study.variations))
    x = percents(result.accuracy[..., most])
    series = tuple(
        Series("", x[method], rows + 0.16 * (method - 1.5), colour, "none", marker, size=8, data={})
        for method, (colour, _, marker) in enumerate(_STYLES.values())
    )
    plot = Plot(
        f"With {counted(study.letter_counts[most], 'letter')}",
        ACCURACY,
        series=series,
        x_range=PERCENT_RANGE,
        y_range=(-0.5, len(rows) - 0.5),
        y_ticks=named_ticks([VARIATIONS[name] for name in study.variations]),
        y_down=True,
    )
    return ClickableChart(
        plot, lambda method, variation: _point_info(result, method, variation, most)
    )


def recognition_clickable(result: RecognitionResult, focus: Focus) -> ClickableGrid:
    study = result.study
    panels = [_by_letters(result, index) for index in range(len(study.variations))]
    note = (
        f"One template a letter on a {study.size}×{study.size} grid, and {study.trials:,} inputs "
        "a point; bands are 95% confidence. The elastic preset is our extension, not the paper's. "
        "The baseline deslants, centres, scales and blurs."
    )
    paper = list(METHODS).index("paper")
    worst = lowest(result.accuracy[paper])
    mistake = _point_info(result, paper, *worst) if worst else None
    return ClickableGrid(in_rows([*panels, _by_variation(result)]), note, mistake)


def recognition_charts(result: RecognitionResult, focus: Focus) -> ChartGrid:
    return recognition_clickable(result, focus).chart_grid
