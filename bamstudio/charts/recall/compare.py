"""Charts that compare several recall runs from the same cue."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from bamstudio.charts.data import (
    MARKERS,
    METHOD_STYLES,
    ChartGrid,
    Marker,
    Plot,
    Series,
    shortened,
    whole_ticks,
)
from bamstudio.charts.palette import HUES
from bamstudio.charts.recall.energy import EnergyAxis, energy_columns
from bamstudio.charts.recall.run import state_rows
from bamstudio.charts.tiles import Sheet
from bamstudio.core.arrays import Array
from bamstudio.memories.trace import Outcome, Side, energy_text
from bamstudio.results.recall import RecallRun

_LEAST_STEPS_SHOWN = 6
_Styles = list[tuple[str, Marker]]


def _steps_shown(runs: dict[str, RecallRun]) -> int:
    """Return how many steps to plot, ignoring runs that never converge if any other does."""
    steps = [int(run.trace.frames.steps[-1]) for run in runs.values()]
    rests = [run.trace.outcome != Outcome.STEP_LIMIT for run in runs.values()]
    resting = [count for count, does in zip(steps, rests, strict=True) if does]
    return min(max(steps), max(_LEAST_STEPS_SHOWN, *(resting or steps)))


def _step_label(runs: dict[str, RecallRun]) -> str:
    nouns = {run.memory.step_noun for run in runs.values()}
    return nouns.pop().capitalize() if len(nouns) == 1 else "Step"


def _line_sizes(order: int) -> tuple[float, float]:
    """Return a run's line width and marker size. Later runs are thinner, so overlaps show."""
    return max(1.2, 4 - 0.9 * order), max(6, 14 - 2.5 * order)


def _energies(runs: dict[str, RecallRun], styles: _Styles) -> Plot:
    """Return a plot of each run's energy by step, with a step's flips spread evenly across it."""
    every, last = [run.trace.frames for run in runs.values()], _steps_shown(runs)
    signs, logs = (np.concatenate([getattr(f, name) for f in every]) for name in ("signs", "logs"))
    axis = EnergyAxis.suiting(signs, logs)
    series = []
    for order, (label, frames, (colour, marker)) in enumerate(
        zip(runs, every, styles, strict=True)
    ):
        ends = frames.step_ends[: last + 1]
        shown = np.arange(ends[-1] + 1)
        places = np.interp(shown, ends, np.arange(len(ends)))
        heights = axis.heights(frames.signs[shown], frames.logs[shown])
        (width, size), data = _line_sizes(order), energy_columns(frames, shown)
        series += [
            Series("", places, heights, colour, width=width, data={}),
            Series(label, places[:0], heights[:0], colour, marker=marker, data=data),
            Series("", places[ends], heights[ends], colour, "none", marker, size=size, data={}),
        ]
    ticks = axis.ticks(np.concatenate([it.y for it in series]))
    return Plot(
        "Energy",
        _step_label(runs),
        axis.label,
        tuple(series),
        x_ticks=whole_ticks(last),
        y_ticks=ticks,
    )


def _overlaps(runs: dict[str, RecallRun], styles: _Styles) -> Plot:
    last, series = _steps_shown(runs), []
    for order, ((label, run), (colour, marker)) in enumerate(
        zip(runs.items(), styles, strict=True)
    ):
        states = run.trace.frames.states(run.trace.frames.step_ends[: last + 1])
        targets = {side: run.targets[side] for side in run.model.sides}
        dots = [sum(np.vdot(it[side], target) for side, target in targets.items()) for it in states]
        whole = sum(np.vdot(target, target) for target in targets.values()) or 1
        (width, size), places = _line_sizes(order), np.arange(len(dots))
        series.append(
            Series(label, places, np.array(dots) / whole, colour, "solid", marker, width, size)
        )
    return Plot(
        "Overlap with the target",
        _step_label(runs),
        "Overlap m",
        tuple(series),
        x_ticks=whole_ticks(last),
    )


def comparison_charts(runs: dict[str, RecallRun], what: str = "method") -> ChartGrid:
    """Return a figure of each run's final state, above a plot of their energies or overlaps."""
    is_one_memory = what == "method"  # energies of different memories cannot be compared
    has_energy = is_one_memory and all(run.memory.has_energy for run in runs.values())
    sides = [side for side in "xy" if all(side in run.memory.layers for run in runs.values())]

    def column(label: str, run: RecallRun) -> tuple[RecallRun, dict[Side, Array], str]:
        result = run.verdict.text.replace("Reached the i", "I").partition(",")[0]
        frames = run.trace.frames
        energy = f"\nE = {energy_text(frames.signs[-1], frames.logs[-1])}" if has_energy else ""
        states = {side: getattr(run.trace, side) for side in run.memory.layers if side in sides}
        return run, states, f"{label}\n{shortened(result, 24)}{energy}"

    *above, (name, last) = state_rows([column(*named) for named in runs.items()])
    marked = tuple(
        replace(tile, mark="right" if run.success else "wrong")
        for tile, run in zip(last, runs.values(), strict=True)
    )
    styles = [
        METHOD_STYLES[run.trace.method] if is_one_memory else (hue, marker)
        for run, hue, marker in zip(runs.values(), cycle(HUES), cycle(MARKERS), strict=False)
    ]
    title = f"Where each {'learning rule' if what == 'learning' else what} ends"
    plot = (_energies if has_energy else _overlaps)(runs, styles)
    return ChartGrid(((Sheet(title, (*above, (name, marked))),), (plot,)), heights=(3, 2))
