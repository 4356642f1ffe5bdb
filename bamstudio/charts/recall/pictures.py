"""Builds the pictures (tiles) of stored patterns, cues and network states."""

from dataclasses import replace
from typing import Any

import numpy as np

from bamstudio.charts import tiles
from bamstudio.charts.tiles import LegendKey, Tile, mostly_mid_tones, ordered_keys
from bamstudio.core.arrays import Array
from bamstudio.memories.model import Model
from bamstudio.memories.trace import Event, Side
from bamstudio.patterns.noise import by_pixel
from bamstudio.project.pairs import Pairs
from bamstudio.results.recall import RecallRun

MOST_TYPED_UNITS = 64
_HIGHLIGHT_FRAMES = 4  # for which a flip stays highlighted
_SAMPLE = 8  # patterns that decide how a whole side looks


def noun(model: Model) -> str:
    """Return the word for what the model stores: "pair" or "pattern"."""
    return "pair" if len(model.sides) == 2 else "pattern"


def is_binary(model: Model) -> bool:
    return model.known_network.is_binary


def is_graded(values: Array) -> bool:
    """Return whether any value is other than +1, −1 or 0 (unknown)."""
    return bool(((values != 0) & (np.abs(values) != 1)).any())


def is_vector(pairs: Pairs, side: Side) -> bool:
    """Return whether a layer's patterns are small enough to be typed as numbers."""
    shape = pairs.side(side).shape
    is_plain = side not in pairs.text and not pairs.is_photo(side)
    return is_plain and shape[0] * shape[1] <= MOST_TYPED_UNITS


def pattern_tile(
    pairs: Pairs,
    side: Side,
    values: Array,
    model: Model | None = None,
    numbered: bool = False,
    **fields: Any,
) -> Tile:
    """Return a picture of values from one layer.

    With a `model`, a short vector shows its numbers, and so does a picture if `numbered`.
    """
    patterns = pairs.side(side)
    photo = pairs.is_photo(side)
    # The whole side decides, so that a noisy or blurred state does not change its look.
    sample = patterns.take(range(min(len(pairs), _SAMPLE)))
    toned = photo or (sample.has_greys and mostly_mid_tones(sample.stack()))
    is_short = is_vector(pairs, side) and 1 in patterns.shape[:2]
    if (
        model
        and (pairs or not model.needs_patterns)
        and values.ndim == 2
        and (is_short or numbered)
    ):
        fields["numbers"] = "binary" if is_binary(model) else "bipolar"
    if side in pairs.real:
        return Tile(values, limit=pairs.full_scale(side), name=side, **fields)
    return Tile(values, photo=photo, toned=toned, is_grey=pairs.has_greys(side), **fields)


def shows_difference(run: RecallRun, side: Side) -> bool:
    """Return whether to show a layer's errors as a difference image, as grey targets need."""
    return run.has_target(side) and is_graded(run.targets[side])


def state_tile(run: RecallRun, side: Side, state: Array, **fields: Any) -> Tile:
    """Return a picture of a layer's state, with any wrong cells marked."""
    wrong = None if shows_difference(run, side) else run.wrong(side, state)
    stored = side if side in run.model.sides else "x"
    if run.pairs.has_greys(stored):
        state = np.where(by_pixel(_unknown_cells(run, side, state), state), np.nan, state)
    fields |= {"wrong": wrong, "held": run.trace.clamped if side == run.cue.side else None}
    return pattern_tile(run.pairs, stored, state, run.model, run.numbered, **fields)


def _unknown_cells(run: RecallRun, side: Side, state: Array) -> Array:
    """Return a mask of a state's unknown cells. Among greys, 0 alone does not show that."""
    if not run.pairs.has_greys(side if side in run.model.sides else "x"):
        return np.asarray((np.atleast_3d(state) == 0).all(axis=2))
    cue = next(run.trace.frames.states([0], unknown=np.nan))[side]
    is_cue = np.array_equal(state, np.nan_to_num(cue))
    return np.asarray(np.isnan(np.atleast_3d(cue)).all(axis=2) & is_cue)


def value_tile(run: RecallRun, frame: int, caption: str = "") -> Tile:
    """Return a picture of the weighted mean of the stored values after a frame."""
    value = run.memory.value_at(run.trace, frame)
    if value is None:
        value = np.full(run.pairs.y.shape, np.nan if run.pairs.has_greys("y") else 0)
    caption = run.reading("y", value) or caption
    return pattern_tile(run.pairs, "y", value, run.model, run.numbered, caption=caption)


def difference_tile(run: RecallRun, side: Side, state: Array, caption: str = "") -> Tile:
    """Return a picture of each pixel's distance from the target, as an RMS over its colours."""
    errors = np.atleast_3d(state - run.targets[side]) / run.pairs.full_scale(side)
    distance = np.sqrt(np.einsum("rcu,rcu->rc", errors, errors) / errors.shape[2])
    distance = np.where(_unknown_cells(run, side, state), np.nan, distance)
    return Tile(distance, caption, difference=True)


def layer_tile(run: RecallRun, frame: int, side: Side, state: Array) -> Tile:
    """Return a picture of a layer at a frame, with the units that just flipped highlighted."""
    frames = run.trace.frames
    tile = state_tile(run, side, state, caption=run.reading(side, state) or "")
    lit = np.zeros(state.size, np.float32)
    if frame < len(frames) - 1 and _highlights_flips(run, side):
        first_unit = 0 if side == "x" else int(np.prod(frames.shape_x))
        for earlier in range(max(1, frame - _HIGHLIGHT_FRAMES + 1), frame + 1):
            same_step = frames.steps[earlier] == frames.steps[frame]
            first_fill = earlier == 1 and frames.events[1] == Event.START and side != run.cue.side
            if same_step and frames.side(earlier) == side and not first_fill:
                units = frames.units[frames.ends[earlier - 1] : frames.ends[earlier]] - first_unit
                lit[units] = 1 - (frame - earlier) / _HIGHLIGHT_FRAMES
    return replace(tile, lit=lit.reshape(state.shape))


def _highlights_flips(run: RecallRun, side: Side) -> bool:
    """Return whether to highlight a layer's flips, which is done only if its states are binary."""
    frames = run.trace.frames
    return not (is_graded(run.targets[side]) or is_graded(frames.values[frames.ends[0] :][:4096]))


def run_keys(run: RecallRun) -> tuple[LegendKey, ...]:
    """Return the legend entries that cover the pictures in every frame of a run."""
    needed: set[LegendKey] = set()
    states = run.trace.frames.state(0)
    for side in run.memory.layers:
        tile = state_tile(run, side, states[side])
        needed |= tile.keys
        needed |= {tiles.JUST_ON, tiles.JUST_OFF} if _highlights_flips(run, side) else set()
        wrong = tiles.TINTED if tile.crosses is None else tiles.CROSSED
        if run.model.needs_patterns:
            needed.add(tiles.DIFFERENCE if tile.wrong is None else wrong)
    if run.memory.value_layer:
        needed |= value_tile(run, len(run.trace.frames) - 1).keys
    return ordered_keys(needed)
