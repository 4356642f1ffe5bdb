"""Names where a recall ended: a stored pair, its inverse, a spurious state or a cycle."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress, chunks, silent
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Memory
from bamstudio.memories.stored import Vectors
from bamstudio.memories.trace import Outcome, Recalls, Side, Trace, other

GREY_TOLERANCE = 0.05  # the root-mean-square error within which a grey state counts as a pair
MOST_MIXED = 5
HELD = 0.5  # the overlap above which a state that never rests counts as its pattern


class Ending(IntEnum):
    STORED = 0
    INVERSE = 1
    SPURIOUS = 2
    CYCLE = 3
    UNSETTLED = 4
    TIE = 5


@dataclass(frozen=True)
class Verdict:
    ending: Ending
    pair: int  # the pair that was reached, or else the nearest
    text: str
    hint: str


def reachable(memory: Memory, model: Model, side: Side) -> Vectors:
    """One layer's stored patterns, as this model's method can return them."""
    layer = memory.layers[side]
    return layer.vectors if model.dynamics.keeps_greys else layer.sign_vectors


def judged_sides(memory: Memory, model: Model, cue_side: Side) -> list[Side]:
    """The layers that must match a pair.

    One shot leaves the cue as it was, and learned vectors turn it into a prototype.
    """
    if not memory.one_layer and (model.one_shot or model.trains):
        return [other(cue_side)]
    return list(memory.layers)


def _tolerance(memory: Memory, model: Model, sides: list[Side]) -> float:
    units = sum(memory.layers[side].units for side in sides)
    dynamics = model.dynamics
    if not dynamics.comes_to_rest():
        return 2 * (1 - HELD) * units
    return GREY_TOLERANCE**2 * units if dynamics.keeps_greys and not dynamics.picks_stored else 0.25


def _flat(ends: Recalls, side: Side) -> Array:
    return getattr(ends, side).reshape(len(ends.outcomes), -1)


def judge(memory: Memory, model: Model, side: Side, ends: Recalls) -> tuple[Array, Array, Array]:
    """For each end state: its `Ending`, the pair reached or nearest, and the squared distance."""
    sides = judged_sides(memory, model, side)
    tolerance = _tolerance(memory, model, sides)
    stored = {name: reachable(memory, model, name) for name in memory.layers}
    count = len(ends.outcomes)
    endings, pairs, gaps = np.empty(count, np.int8), np.empty(count, int), np.empty(count)
    for part in chunks(count, max(1, 2**20 // len(memory.names))):
        lengths, dots, tie_break = np.zeros((3, part.stop - part.start, len(memory.names)))
        for name, vectors in stored.items():
            states = _flat(ends, name)[part]
            if name in sides:
                lengths += np.square(states, dtype=float).sum(axis=1)[:, None] + vectors.norms
                dots += vectors.dots(states)
            else:  # among pairs that share an answer, name the one most like the cue
                tie_break -= 0.01 * vectors.dots(states) / vectors.units
        apart, opposite = lengths - 2 * dots, lengths + 2 * dots
        is_stored = apart.min(axis=1) <= tolerance
        is_inverse = ~is_stored & (opposite.min(axis=1) <= tolerance)
        endings[part] = np.select(
            [is_stored, is_inverse], [Ending.STORED, Ending.INVERSE], Ending.SPURIOUS
        )
        pairs[part] = np.where(is_inverse, opposite.argmin(1), (apart + tie_break).argmin(1))
        gaps[part] = apart.min(axis=1)
    if not model.one_shot and model.dynamics.comes_to_rest():
        cut_short = (ends.outcomes == Outcome.STEP_LIMIT) & (endings == Ending.SPURIOUS)
        endings[cut_short] = Ending.UNSETTLED
    endings[ends.outcomes == Outcome.CYCLE] = Ending.CYCLE
    return endings, pairs, gaps


def reached(memory: Memory, model: Model, side: Side, ends: Recalls, pairs: Array) -> Array:
    """Whether each end state is the pair that it should be."""
    sides = judged_sides(memory, model, side)
    gaps = sum(
        ((_flat(ends, name) - reachable(memory, model, name).values[pairs]) ** 2).sum(axis=1)
        for name in sides
    )
    return (ends.outcomes != Outcome.CYCLE) & (gaps <= _tolerance(memory, model, sides))


def stable(memory: Memory, model: Model, pairs: Array, progress: Progress = silent) -> Array:
    """Whether one round from each pair's own x gives that pair back."""
    cues = memory.layers["x"].values[pairs]
    if not memory.learning.is_symmetric or not model.dynamics.comes_to_rest():
        return np.ones(len(pairs), bool)  # it is not meant to stay still
    ends = memory.run_many("x", cues, model.method, min(2, model.max_steps), model.seed, progress)
    return reached(memory, model, "x", ends, pairs)


def _as_batch(trace: Trace) -> Recalls:
    y = None if trace.y is None else trace.y[None]
    return Recalls(trace.x[None], y, np.array([trace.outcome.value]))


def reached_by(memory: Memory, model: Model, trace: Trace, pair: int) -> bool:
    if not model.dynamics.comes_to_rest():
        return _held(memory, trace) == (pair,) and bool(trace.overlaps[-1, pair] > 0)
    is_right = bool(reached(memory, model, trace.cue_side, _as_batch(trace), np.array([pair]))[0])
    return bool(_played(memory, trace)) or is_right


def _played(memory: Memory, trace: Trace) -> list[int]:
    """The stored patterns that a run goes round, if it goes round them all in their order."""
    count = len(memory.names)
    if memory.has_energy or trace.outcome != Outcome.CYCLE or trace.frames.steps[-1] < count:
        return []
    overlaps = trace.overlaps[-count:]
    order = overlaps.argmax(axis=1)
    in_order = (np.diff(order) % count == 1).all() and (overlaps.max(axis=1) > 0.9).all()
    return order.tolist() if in_order else []


def _held(memory: Memory, trace: Trace) -> tuple[int, ...]:
    """The patterns that stand out in a state which never rests, over its last few sweeps."""
    overlaps = np.abs(trace.overlaps_at(trace.frames.step_ends[1:][-5:]).mean(axis=0))
    chance = min(4 / np.sqrt(memory.layers["x"].units), HELD)
    if overlaps.max() > 0.9:  # others stand out only by being like it
        return (int(overlaps.argmax()),)
    return tuple(np.flatnonzero(overlaps > max(chance, 0.2, 0.6 * overlaps.max())).tolist())


def _listed(memory: Memory, members: Sequence[int]) -> str:
    *firsts, last = (f"“{memory.names[member]}”" for member in members)
    return f"{', '.join(firsts)} and {last}" if firsts else last


def _restless_verdict(memory: Memory, trace: Trace, nearest: int) -> Verdict:
    held, overlaps = _held(memory, trace), trace.overlaps[-1]
    if len(held) == 1:
        ending = Ending.STORED if overlaps[held[0]] > 0 else Ending.INVERSE
        what = "the inverse of " * (ending == Ending.INVERSE) + _listed(memory, held)
        return Verdict(ending, held[0], f"Holds {what}, at overlap {overlaps[held[0]]:.2f}", "")
    if 1 < len(held) <= MOST_MIXED:
        return Verdict(Ending.SPURIOUS, nearest, f"Holds a mixture of {_listed(memory, held)}", "")
    hint = f"The largest overlap is {np.abs(overlaps).max():.2f}."
    return Verdict(Ending.UNSETTLED, nearest, "Melted: no pattern stands out", hint)


def verdict(memory: Memory, model: Model, trace: Trace) -> Verdict:
    """The end of a run in words. A hint names a cause; `results.cures` tries the cures."""
    endings, pairs, gaps = judge(memory, model, trace.cue_side, _as_batch(trace))
    ending, pair = Ending(endings[0]), int(pairs[0])
    name, hint = f"“{memory.names[pair]}”", ""
    cue = next(trace.frames.states([0], unknown=np.nan))[trace.cue_side].reshape(1, -1)
    if memory.ties(trace.cue_side, cue, model.method)[0]:
        hint = f"The cue says nothing for one {memory.noun} over another, so this end is arbitrary."
        return Verdict(Ending.TIE, pair, "No evidence: the answers tie", hint)
    if not model.dynamics.comes_to_rest():
        return _restless_verdict(memory, trace, pair)
    if ending == Ending.STORED:
        answer_only = model.trains and not model.one_shot
        text = f"Recalled the answer of {name}" if answer_only else f"Recalled {name}"
    elif ending == Ending.INVERSE:
        text, hint = f"Reached the inverse of {name}", "Here a negative can be a memory too."
    elif played := _played(memory, trace):
        text = "Plays the stored sequence"
        hint = " → ".join(memory.names[member] for member in played[:12]) + " → …"
    elif ending == Ending.CYCLE:
        text, hint = "Caught in a cycle", "An earlier state came back, so it would go on for ever."
    elif ending == Ending.UNSETTLED:
        text = f"Still moving at the step limit, nearest to {name}"
    elif model.dynamics.keeps_greys:
        text, hint = f"Settled on a blend, nearest to {name}", "The wells have merged."
    else:
        cells = round(gaps[0] / 4)
        text = f"Spurious state, {cells:,} cell{'s' * (cells != 1)} from {name}"
        hint = _why_spurious(memory, model, trace)
    return Verdict(ending, pair, text, hint)


def _why_spurious(memory: Memory, model: Model, trace: Trace) -> str:
    if model.trains:
        return "The learned vectors miss this answer."
    side = judged_sides(memory, model, trace.cue_side)[0]
    patterns, causes = memory.layers[side].sign_vectors.values, []
    if members := mixed_from(getattr(trace, side).ravel(), patterns):
        causes.append(f"It is a mixture of {_listed(memory, members)}.")
    sample = patterns[:200].astype(np.float32)
    between = ((sample @ sample.T / sample.shape[1] + 1) / 2)[np.triu_indices(len(sample), 1)]
    if len(between) and between.mean() > 0.65:
        causes.append(f"The stored patterns overlap: they agree on {between.mean():.0%} of cells.")
    return " ".join(causes) or f"No stored {memory.noun} is where this run came to rest."


def mixed_from(state: Array, patterns: Array) -> tuple[int, ...]:
    """The two to five patterns, each taken as it is or inverted, whose majority vote `state` is.

    They are the patterns that overlap it most, and a tied vote may go either way.
    """
    overlaps = patterns @ state
    nearest = np.argsort(-np.abs(overlaps), kind="stable")[:MOST_MIXED]
    votes = np.cumsum(np.sign(overlaps[nearest])[:, None] * patterns[nearest], axis=0)
    # Odd counts first: a vote of three also passes as a vote of two, with its ties settled.
    for count in sorted(range(2, len(nearest) + 1), key=lambda count: count % 2 == 0):
        if (votes[count - 1] * state >= 0).all() and votes[count - 1].any():
            return tuple(sorted(nearest[:count].tolist()))
    return ()
