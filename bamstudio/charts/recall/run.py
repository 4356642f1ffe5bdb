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
from bamstudio.charts.tiles import Sheet, Tile
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.memories.learning import Pseudoinverse
from bamstudio.memories.methods import METHODS
from bamstudio.memories.trace import Event, Frames, Side, Trace, energy_text
from bamstudio.project.pairs import Pairs
from bamstudio.results.recall import RecallRun

MOST_PAIRS_SHOWN = 60
MOST_BARS = 12
MOST_VECTORS_SHOWN = 60
_STRIP_FRAMES = 8
_AFTERGLOW = 4  # frames for which a flip stays lit


def as_grid(state: Array) -> Array:
    return state.reshape(-1, state.shape[-1])


def layer_tile(run: RecallRun, frame: int, side: Side, state: Array) -> Tile:
    """A layer at a frame, with its latest changes lit and its wrong cells marked."""
    frames = run.trace.frames
    lit = np.zeros(state.size)
    first_unit = 0 if side == "x" else int(np.prod(frames.shape_x))
    # A half-step that leaves nothing changed has nothing to light; nor has grey recall.
    for earlier in range(max(1, frame - _AFTERGLOW + 1), frame + 1):
        same_step = frames.steps[earlier] == frames.steps[frame] and frames.side(earlier) == side
        first_fill = earlier == 1 and frames.events[1] == Event.START and frames.shape_y != (0,)
        if same_step and not first_fill and run.model.method != "continuous":
            units = frames.units[frames.ends[earlier - 1] : frames.ends[earlier]] - first_unit
            lit[units] = 1 - (frame - earlier) / _AFTERGLOW
    if frame == len(frames) - 1:
        lit[:] = 0
    return Tile(
        state, run.reading(side, state) or "", "", lit.reshape(state.shape), run.wrong(side, state)
    )


def frame_text(run: RecallRun, frame: int) -> str:
    """What happens at a frame, in a few words."""
    frames = run.trace.frames
    event, step, side = Event(frames.events[frame]), int(frames.steps[frame]), frames.side(frame)
    if event == Event.CUE:
        return "The cue is in place"
    changed = int(frames.ends[frame] - frames.ends[frame - 1])
    cells = f"{changed:,} cell{'s' * (changed != 1)}"
    if event == Event.FLIP:
        number = frame - int(frames.step_ends[step - 1])
        what = f"flip {number - (frames.events[frame - number + 1] == Event.START)}"
    elif event == Event.WINNER:
        winner = frames.candidates[step].winner
        what = f"random start {winner} wins" if winner else "g(0) wins"
    elif run.memory.one_layer:
        what = f"{cells} filled in" if changed else "no unit flips"
    else:
        how = {"continuous": "the weighted mean", "lowest": "the best stored answer"}
        what = f"{how.get(run.model.method, 'g(0)')} changes {cells}"
    when = f"Sweep {step}" if run.memory.one_layer else f"Half-step {step}, to {side}"
    return f"{when}: {what}. E = {energy_text(frames.signs[frame], frames.logs[frame])}"


def run_energy_plot(run: RecallRun) -> Plot:
    two = isinstance(run.model.learning, Pseudoinverse) and not run.memory.one_layer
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
    what = "vector" if run.fitted.learned else "pair"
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
        return Tile(grid, pairs.reading(side, grid) or pairs.names[row] * (side == sides[-1]))

    shown = rows[:MOST_PAIRS_SHOWN]
    sheet = Sheet("", tuple((side, tuple(tile(side, row) for row in shown)) for side in sides))
    return ChartGrid(
        ((sheet,),), f"The first {len(shown)} of {len(rows):,} pairs." * (shown != rows)
    )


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
    sides = [side for side, state in frames.state(0).items() if state.size]

    def tile(frame: int, side: Side) -> Tile:
        state = frames.state(frame)[side]
        reading = run.reading(side, state) if run else None
        number = str(frame) if frame else "cue"
        lines = [reading] * (reading is not None) + [number] * (side == sides[-1])
        wrong = as_grid(run.wrong(side, state)) if run else None
        return Tile(as_grid(state), "\n".join(filter(None, lines)), wrong=wrong)

    strip = Sheet("", tuple((side, tuple(tile(f, side) for f in chosen)) for side in sides))
    rows = ((strip,), (replace(energy, title=energy.title * (energy.title != "Energy")),))
    return ChartGrid(rows if sides else rows[1:], note)


def recall_charts(run: RecallRun) -> ChartGrid:
    note = (
        f"{run.verdict.text}. Numbers are frames; crosses mark cells that differ from the target."
    )
    return filmstrip(run.trace, run_energy_plot(run), note, run)


def recall_film(run: RecallRun) -> Film:
    frames, energy = run.trace.frames, run_energy_plot(run)

    def chart_grid(frame: int) -> ChartGrid:
        states = frames.state(frame)
        tiles = [layer_tile(run, frame, side, states[side]) for side in run.memory.layers]
        named = (
            replace(tile, caption=f"{side}: {tile.caption}" if tile.caption else f"{side} layer")
            for side, tile in zip(run.memory.layers, tiles, strict=True)
        )
        stage = Sheet("", (("", tuple(named)),), weight=0.6 * len(tiles))
        note = run.verdict.text if frame == len(frames) - 1 else frame_text(run, frame)
        return ChartGrid(((stage, replace(energy, playhead=frame)),), note)

    return Film(len(frames), chart_grid)


def comparison_charts(runs: dict[str, RecallRun]) -> ChartGrid:
    def tile(run: RecallRun, side: Side) -> Tile:
        state = getattr(run.trace, side)
        lines = [run.reading(side, state) or ""]
        is_last = side == list(run.memory.layers)[-1]
        if is_last:
            result = run.verdict.text.replace("Reached the i", "I").partition(",")[0]
            frames = run.trace.frames
            energy = f"E = {energy_text(frames.signs[-1], frames.logs[-1])}"
            lines = [METHODS[run.model.method].label, *lines, shortened(result, 24), energy]
        mark = "right" if run.success else "wrong"
        caption = "\n".join(filter(None, lines))
        return Tile(state, caption, mark if is_last else "", wrong=run.wrong(side, state))  # type: ignore[arg-type]

    sides = next(iter(runs.values())).memory.layers
    ends = tuple((side, tuple(tile(run, side) for run in runs.values())) for side in sides)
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
