"""The charts of a MAL network as it learns its slopes. A frame is one of its snapshots."""

import numpy as np

from bamstudio.charts.data import ChartGrid, Plot, Series, shortened
from bamstudio.charts.mal.ground import FORCES, arrow_paths, slope_arrows, strokes, terrain
from bamstudio.charts.mal.settling import MOST_LETTERS_SHOWN
from bamstudio.charts.tiles import Sheet, Tile
from bamstudio.core.arrays import Array
from bamstudio.core.errors import plural
from bamstudio.mal.learning import SlopeLearning
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.strokes import ink_cells

_DECADES = 6  # E may reach 0, which a log scale cannot show
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def _power(exponent: int) -> str:
    return (
        f"{10.0**exponent:,g}"
        if -3 < exponent < 4
        else "10" + str(exponent).translate(_SUPERSCRIPTS)
    )


def slopes_plot(learning: SlopeLearning, stored: PatternSet, frame: int, cell: float) -> Plot:
    """Return a map of the learned slopes at a frame, with arrows for gravity on the stored ink."""
    landscape, cells = learning.landscapes[frame], ink_cells(stored.values.max(axis=0) > 0)
    x, y = cells.T
    strongest = np.hypot(*learning.landscapes[0].downhill[y, x].T).max()
    gravity = landscape.downhill[y, x]
    vectors = gravity * 2 / max(strongest, 1e-9)
    data = {"Column": x, "Row": y, "x part": gravity[:, 0], "y part": gravity[:, 1]}
    pen = float(np.clip(cell / 13, 0.6, 2))
    series = [
        slope_arrows(landscape),
        strokes(
            "Gravity on stored ink",
            arrow_paths(cells, vectors, 0.36),
            FORCES["gf"][1],
            1.7 * pen,
            data=data,
        ),
        Series("Stored ink", x, y, "ink", "none", "circle", size=max(0.36 * cell, 2), data={}),
    ]
    return terrain(landscape).plot("", series)


def step_places(steps: Array) -> Array:
    """Return the positions of learning steps on a log axis, with step 0 just before step 1."""
    return np.log10(np.maximum(steps, 0.5))


def error_plot(learning: SlopeLearning, frame: int | None = None) -> Plot:
    """Return a log-log plot of the learning error E against the step."""
    steps = np.arange(len(learning.errors))
    places = step_places(steps)
    top = int(np.ceil(np.log10(max(learning.errors.max(), 1e-3))))
    levels = np.log10(np.maximum(learning.errors, 10.0 ** (top - _DECADES)))
    bottom = min(int(np.floor(levels.min())), top - 1)
    curve = Series("", places, levels, "red", data={"Step": steps, "E": learning.errors})
    series = [curve]
    all_stable = np.flatnonzero(learning.stable.all(axis=1))
    if len(all_stable):
        at = learning.steps[all_stable[:1]]
        name = f"All stable by step {at[0]:,}"
        series.append(
            Series(name, places[at], levels[at], "green", "none", "diamond", size=10, data={})
        )
    floor = "≤ " if learning.errors.min() < 10.0**bottom else ""
    return Plot(
        "Error on the stored letters",
        "Step",
        "E = ½ Σ |F|²",
        tuple(series),
        playhead=None if frame is None else float(places[learning.steps[frame]]),
        x_range=(places[0] - 0.05, max(places[-1], 0) + 0.05),
        y_range=(bottom - 0.2, top + 0.1),
        x_ticks=((places[0], "0"), *((n, f"{10**n:,}") for n in range(1, int(places[-1]) + 1))),
        y_ticks=tuple(
            (n, (floor if n == bottom else "") + _power(n)) for n in range(bottom, top + 1)
        ),
    )


def stable_sheet(learning: SlopeLearning, stored: PatternSet, frame: int) -> Sheet:
    stable = learning.stable[frame]
    tiles = tuple(
        Tile(values, shortened(name, 8), "right" if still else "wrong")
        for values, name, still in zip(
            stored.values[:MOST_LETTERS_SHOWN], stored.names, stable, strict=False
        )
    )
    return Sheet(f"Stable letters: {stable.sum()} of {len(stable)}", (("", tiles),))


def learning_text(learning: SlopeLearning, frame: int) -> str:
    step, stable = int(learning.steps[frame]), learning.stable[frame]
    when = f"After {plural(step, 'step')}" if step else "Before learning"
    return (
        f"{when}, E = {learning.errors[step]:.3g} and {stable.sum()} of {len(stable)} letters "
        f"{'is' if stable.sum() == 1 else 'are'} stable, with no force above φ on any particle."
    )


def learning_charts(
    learning: SlopeLearning, stored: PatternSet, frame: int, cell: float
) -> ChartGrid:
    charts = slopes_plot(learning, stored, frame, cell), error_plot(learning, frame)
    return ChartGrid((charts,), learning_text(learning, frame))
