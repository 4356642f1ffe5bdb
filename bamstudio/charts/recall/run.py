"""The charts of the Recall workspace."""

from dataclasses import replace

import numpy as np

from bamstudio.charts.data import (
    Bars,
    ChartGrid,
    Film,
    Plot,
    Series,
    Ticks,
    named_ticks,
    shortened,
    whole_ticks,
)
from bamstudio.charts.recall.energy import energy_plot, overlaid_energies
from bamstudio.charts.recall.pictures import (
    difference_tile,
    layer_tile,
    noun,
    pattern_tile,
    run_keys,
    shows_difference,
    state_tile,
)
from bamstudio.charts.tiles import Sheet, Tile
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.memories.trace import Event, Frames, Side, Trace, energy_text
from bamstudio.project.pairs import Pairs
from bamstudio.results.recall import RecallRun

MOST_PAIRS_SHOWN = 60
MOST_BARS = 12
MOST_VECTORS_SHOWN = 60
_STRIP_FRAMES = 8


def as_grid(state: Array) -> Array:
    is_colour = state.ndim == 3 and state.shape[-1] == 3
    return state if is_colour else state.reshape(-1, state.shape[-1])


def layer_name(run: RecallRun, side: Side) -> str:
    return f"{side} layer" if len(run.memory.layers) == 2 else "State"


def frame_text(run: RecallRun, frame: int) -> str:
    """What happens at a frame, in a few words."""
    frames = run.trace.frames
    event, step, side = Event(frames.events[frame]), int(frames.steps[frame]), frames.side(frame)
    if event == Event.CUE:
        return "The cue is in place"
    changed = int(frames.ends[frame] - frames.ends[frame - 1])
    units = f"{changed:,} unit{'s' * (changed != 1)}"
    if event == Event.FLIP:
        number = frame - int(frames.step_ends[step - 1])
        what = f"flip {number - (frames.events[frame - number + 1] == Event.START)}"
    elif event == Event.WINNER:
        winner = frames.candidates[step].winner
        what = f"random start {winner} wins" if winner else "the first guess wins"
    elif not changed:
        what = "no unit changes"
    elif (
        frame == 1
        and not np.isin(
            frames.units[frames.ends[0] : frames.ends[1]], frames.units[: frames.ends[0]]
        ).any()
    ):
        what = f"{units} filled in"
    else:
        what = f"{units} changed"
    if len(run.memory.layers) == 2:
        when = f"Half-step {step}, to {side}"
    else:
        when = f"{'Sweep' if Event.FLIP in frames.events else 'Step'} {step}"
    return f"{when}: {what}. E = {energy_text(frames.signs[frame], frames.logs[frame])}"


def run_energy_plot(run: RecallRun) -> Plot:
    two = run.model.learning.two_energies and len(run.memory.layers) == 2
    return energy_plot(run.trace, two_energies=two)


def _bar_ticks(run: RecallRun, shown: Array, heights: Array, longest: int) -> Ticks:
    names = [f"v{index + 1}" if run.fitted.learned else run.memory.names[index] for index in shown]
    return named_ticks(names, longest, int(np.abs(heights).argmax()))


def _largest(values: Array, count: int) -> Array:
    return np.sort(np.argsort(-np.abs(values), kind="stable")[:count])


def weight_plot(run: RecallRun, frame: int) -> Plot:
    """Each pair's share of the weight that the fixed layer gives out."""
    weights = 100 * run.weights_at(frame)
    shown = _largest(weights, MOST_BARS)
    places, heights = np.arange(len(shown)), weights[shown]
    is_target = (shown == run.target) & (run.fitted.learned is None)
    what = "vector" if run.fitted.learned else noun(run.model)
    title = f"Pull of each {what}" if len(shown) == len(weights) else f"Strongest {what}s"
    low, high = 100 * min(run.weights.min(), 0), 100 * max(run.weights.max(), 0.01)
    return Plot(
        title,
        what.capitalize(),
        "Share, %",
        bars=(
            Bars("Target" * bool(is_target.any()), places[is_target], heights[is_target], "blue"),
            Bars("", places[~is_target], heights[~is_target], "muted/55"),
        ),
        x_ticks=_bar_ticks(run, shown, heights, 8),
        x_range=(-0.6, len(shown) - 0.4),
        y_range=(1.05 * low, 1.05 * high),
    )


def push_plot(run: RecallRun, pushes: Array) -> Plot:
    """How hard each pair pushes one unit towards on or off."""
    shown = _largest(pushes, 6)
    places, heights = np.arange(len(shown)), 100 * pushes[shown]
    on = heights >= 0
    return Plot(
        y_label="Push, %",
        bars=(
            Bars("On", places[on], heights[on], "orange"),
            Bars("Off", places[~on], heights[~on], "sky"),
        ),
        x_ticks=_bar_ticks(run, shown, heights, 6),
    )


def candidate_sheet(frames: Frames, step: int, shape: tuple[int, ...], decided: bool) -> Sheet:
    offered = frames.candidates[step]
    tiles = (
        Tile(
            state.reshape(shape),
            "",
            "chosen" if decided and index == offered.winner else "",
        )
        for index, state in enumerate(offered.states)
    )
    return Sheet("", (("Tried", tuple(tiles)),))


def pairs_charts(pairs: Pairs, sides: tuple[Side, ...]) -> ChartGrid:
    rows = pairs.active()
    if not rows:
        raise InputError("There are no pairs to draw")

    def tile(side: Side, row: int) -> Tile:
        grid = pairs.side(side)[row]
        caption = pairs.reading(side, grid) or pairs.names[row] * (side == sides[-1])
        return pattern_tile(pairs, side, grid, caption=caption)

    shown = rows[:MOST_PAIRS_SHOWN]
    tiles = [(side * (len(sides) - 1), tuple(tile(side, row) for row in shown)) for side in sides]
    note = f"The first {len(shown)} of {len(rows):,} {'pairs' if len(sides) == 2 else 'patterns'}."
    return ChartGrid(((Sheet("", tuple(tiles)),),), note * (shown != rows))


def _state_rows(
    columns: list[tuple[RecallRun | None, dict[Side, Array], str]],
) -> list[tuple[str, tuple[Tile, ...]]]:
    """A row for each layer and for each difference image. Captions go under the last row."""
    sides = [side for side, state in columns[0][1].items() if state.size]
    rows: list[tuple[str, list[Tile]]] = []
    for side in sides:
        tiles = [
            state_tile(run, side, states[side], caption=run.reading(side, states[side]) or "")
            if run
            else Tile(as_grid(states[side]))
            for run, states, _ in columns
        ]
        rows.append((side if len(sides) == 2 else "", tiles))
        if any(run and shows_difference(run, side) for run, _, _ in columns):
            tiles = [difference_tile(run, side, states[side]) for run, states, _ in columns if run]
            rows.append(("error", tiles))
    for _, tiles in rows[-1:]:
        for index, (tile, (_, _, caption)) in enumerate(zip(tiles, columns, strict=True)):
            tiles[index] = replace(tile, caption=f"{tile.caption}\n{caption}".strip("\n"))
    return [(name, tuple(tiles)) for name, tiles in rows]


def filmstrip(
    trace: Trace, energy: Plot, note: str = "", run: RecallRun | None = None
) -> ChartGrid:
    """Chosen frames of both layers, over the energy trace on which they are numbered."""
    frames = trace.frames
    changing = np.flatnonzero(np.diff(frames.ends, prepend=0))
    last = changing[-1] if len(changing) else 0
    milestones = np.r_[0, 1, frames.step_ends]
    chosen = np.unique(np.r_[milestones[milestones <= last][: _STRIP_FRAMES - 2], last])
    while len(chosen) < min(_STRIP_FRAMES, last + 1):
        widest = np.argmax(np.diff(chosen))
        chosen = np.insert(chosen, widest + 1, (chosen[widest] + chosen[widest + 1]) // 2)
    columns = [(run, frames.state(frame), str(frame) if frame else "cue") for frame in chosen]
    strip = Sheet("", tuple(_state_rows(columns)))
    rows = ((strip,), (replace(energy, title=energy.title * (energy.title != "Energy")),))
    return ChartGrid(rows if strip.rows else rows[1:], note)


def recall_charts(run: RecallRun) -> ChartGrid:
    note = f"{run.verdict.text}. Numbers are frames."
    return filmstrip(run.trace, run_energy_plot(run), note, run)


def recall_film(run: RecallRun) -> Film:
    frames, energy = run.trace.frames, run_energy_plot(run)
    keys = run_keys(run)

    def chart_grid(frame: int) -> ChartGrid:
        states = frames.state(frame)
        tiles, errors = [], []
        for side in run.memory.layers:
            tile = layer_tile(run, frame, side, states[side])
            caption = f"{side}: {tile.caption}" if tile.caption else layer_name(run, side)
            tiles.append(replace(tile, caption=caption))
            if shows_difference(run, side):
                name = f"Error in {side}" if len(run.memory.layers) == 2 else "Error"
                errors.append(difference_tile(run, side, states[side], name))
        rows = [tiles, errors] if len(tiles) == len(errors) == 2 else [tiles + errors]
        weight = 0.6 * min(len(rows[0]), 2)
        stage = Sheet("", tuple(("", tuple(row)) for row in rows), weight, fixed_keys=keys)
        note = run.verdict.text if frame == len(frames) - 1 else frame_text(run, frame)
        return ChartGrid(((stage, replace(energy, playhead=frame)),), note)

    return Film(len(frames), chart_grid)


def comparison_charts(runs: dict[str, RecallRun]) -> ChartGrid:
    def caption(run: RecallRun) -> str:
        result = run.verdict.text.replace("Reached the i", "I").partition(",")[0]
        frames = run.trace.frames
        energy = f"E = {energy_text(frames.signs[-1], frames.logs[-1])}"
        return "\n".join([run.model.dynamics.title(), shortened(result, 24), energy])

    *above, (name, last) = _state_rows(
        [
            (run, {side: getattr(run.trace, side) for side in run.memory.layers}, caption(run))
            for run in runs.values()
        ]
    )
    marked = tuple(
        replace(tile, mark="right" if run.success else "wrong")
        for tile, run in zip(last, runs.values(), strict=True)
    )
    ends = (*above, (name, marked))
    energies = overlaid_energies({method: run.trace for method, run in runs.items()})
    return ChartGrid(((Sheet("Where each method ends", ends),), (energies,)), heights=(3, 2))


def training_charts(
    losses: Array, epochs: int, v: Array, u: Array, shapes: list[tuple[int, ...]]
) -> ChartGrid:
    """The learned vectors as pictures, over the loss curve."""
    count = min(len(v), MOST_VECTORS_SHOWN)
    rows = tuple(
        (name, tuple(Tile(vector.reshape(shape)) for vector in vectors[:count]))
        for name, vectors, shape in zip("vu", (v, u), shapes, strict=True)
    )
    title = f"The first {count} of {len(v)} vectors" if count < len(v) else "Learned vectors"
    curve = Series("", np.arange(1, len(losses) + 1), np.asarray(losses))
    loss = Plot(
        "Loss", "Epoch", "Mean loss", (curve,), x_range=(0, epochs), x_ticks=whole_ticks(epochs)
    )
    return ChartGrid(((Sheet(title, rows),), (loss,)), heights=(3, 2))
