"""Names where a recall ended: a stored pair, its inverse, a spurious state or a cycle."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress, chunks, silent
from bamstudio.memories.kernels import RBF, Exponential, Linear, Polynomial
from bamstudio.memories.memory import Memory
from bamstudio.memories.model import Model
from bamstudio.memories.trace import Outcome, Recalls, Side, Trace, other

GREY_TOLERANCE = 0.05  # the root-mean-square error within which a grey state counts as a pair


class Ending(IntEnum):
    STORED = 0
    INVERSE = 1
    SPURIOUS = 2
    CYCLE = 3
    UNSETTLED = 4


@dataclass(frozen=True)
class Verdict:
    ending: Ending
    pair: int  # the pair that was reached, or else the nearest
    text: str
    hint: str


def reachable(memory: Memory, model: Model, side: Side) -> Array:
    """One layer's stored patterns, as this model's method can return them."""
    layer = memory.layers[side]
    return layer.states if model.method in {"continuous", "lowest"} else layer.signs


def judged_sides(memory: Memory, model: Model, cue_side: Side) -> list[Side]:
    """The layers that must match a pair.

    One shot leaves the cue as it was, and learned vectors turn it into a prototype.
    """
    if not memory.one_layer and (model.one_shot or model.trains):
        return [other(cue_side)]
    return list(memory.layers)


def _tolerance(memory: Memory, model: Model, sides: list[Side]) -> float:
    units = sum(memory.layers[side].units for side in sides)
    return GREY_TOLERANCE**2 * units if model.method == "continuous" else 0.25


def _flat(ends: Recalls, side: Side) -> Array:
    return getattr(ends, side).reshape(len(ends.outcomes), -1)


def judge(memory: Memory, model: Model, side: Side, ends: Recalls) -> tuple[Array, Array, Array]:
    """For each end state: its `Ending`, the pair reached or nearest, and the squared distance."""
    sides = judged_sides(memory, model, side)
    tolerance = _tolerance(memory, model, sides)
    stored = {name: reachable(memory, model, name) for name in memory.layers}
    norms = {name: np.einsum("ij,ij->i", values, values) for name, values in stored.items()}
    count = len(ends.outcomes)
    endings, pairs, gaps = np.empty(count, np.int8), np.empty(count, int), np.empty(count)
    for part in chunks(count, max(1, 2**20 // len(memory.names))):
        lengths, dots, tie_break = np.zeros((3, part.stop - part.start, len(memory.names)))
        for name, values in stored.items():
            states = _flat(ends, name)[part]
            if name in sides:
                lengths += (states**2).sum(axis=1)[:, None] + norms[name]
                dots += states @ values.T
            else:  # among pairs that share an answer, name the one most like the cue
                tie_break -= 0.01 * (states @ values.T) / values.shape[1]
        apart, opposite = lengths - 2 * dots, lengths + 2 * dots
        is_stored = apart.min(axis=1) <= tolerance
        is_inverse = ~is_stored & (opposite.min(axis=1) <= tolerance)
        endings[part] = np.select(
            [is_stored, is_inverse], [Ending.STORED, Ending.INVERSE], Ending.SPURIOUS
        )
        pairs[part] = np.where(is_inverse, opposite.argmin(1), (apart + tie_break).argmin(1))
        gaps[part] = apart.min(axis=1)
    if not model.one_shot:
        cut_short = (ends.outcomes == Outcome.STEP_LIMIT) & (endings == Ending.SPURIOUS)
        endings[cut_short] = Ending.UNSETTLED
    endings[ends.outcomes == Outcome.CYCLE] = Ending.CYCLE
    return endings, pairs, gaps


def reached(memory: Memory, model: Model, side: Side, ends: Recalls, pairs: Array) -> Array:
    """Whether each end state is the pair that it should be."""
    sides = judged_sides(memory, model, side)
    gaps = sum(
        ((_flat(ends, name) - reachable(memory, model, name)[pairs]) ** 2).sum(axis=1)
        for name in sides
    )
    return (ends.outcomes != Outcome.CYCLE) & (gaps <= _tolerance(memory, model, sides))


def stable(memory: Memory, model: Model, pairs: Array, progress: Progress = silent) -> Array:
    """Whether one round from each pair's own x gives that pair back."""
    cues = memory.layers["x"].states[pairs]
    ends = memory.run_many("x", cues, model.method, min(2, model.max_steps), model.seed, progress)
    return reached(memory, model, "x", ends, pairs)


def _as_batch(trace: Trace) -> Recalls:
    y = None if trace.y is None else trace.y[None]
    return Recalls(trace.x[None], y, np.array([trace.outcome.value]))


def reached_by(memory: Memory, model: Model, trace: Trace, pair: int) -> bool:
    return bool(reached(memory, model, trace.cue_side, _as_batch(trace), np.array([pair]))[0])


def verdict(memory: Memory, model: Model, trace: Trace) -> Verdict:
    """The end of a run in words."""
    endings, pairs, gaps = judge(memory, model, trace.cue_side, _as_batch(trace))
    ending, pair = Ending(endings[0]), int(pairs[0])
    name = f"“{memory.names[pair]}”"
    hint = ""
    if ending == Ending.STORED:
        answer_only = model.trains and not model.one_shot
        text = f"Recalled the answer of {name}" if answer_only else f"Recalled {name}"
    elif ending == Ending.INVERSE:
        text = f"Reached the inverse of {name}"
        hint = "This kernel gives a pattern and its negative the same energy. RBF does not."
    elif ending == Ending.CYCLE:
        text = "Caught in a cycle"
        hint = "An earlier state came back. Each half-step starts afresh, so energy need not fall."
    elif ending == Ending.UNSETTLED:
        text = f"Still moving at the step limit, nearest to {name}"
    elif model.method == "continuous":
        text = f"Settled on a blend, nearest to {name}"
        hint = "The wells have merged into a prototype. Raise γ to part them."
    else:
        cells = round(gaps[0] / 4)
        text = f"Spurious state, {cells:,} cell{'s' * (cells != 1)} from {name}"
        hint = _why_spurious(memory, model)
    return Verdict(ending, pair, text, hint)


def remedy(model: Model) -> str:
    """What to try when a recall fails."""
    if isinstance(model.kernel, RBF | Exponential):
        return f"Raise {'γ' if isinstance(model.kernel, RBF) else 'α'}, or use less noise."
    return "Try the RBF kernel." if isinstance(model.kernel, Linear | Polynomial) else ""


def _why_spurious(memory: Memory, model: Model) -> str:
    if model.trains:
        return f"The learned vectors miss this answer. {remedy(model)} More epochs may help too."
    cure = remedy(model)
    sample = memory.layers["x"].signs[:200]
    agreement = (sample @ sample.T / sample.shape[1] + 1) / 2
    between = agreement[np.triu_indices(len(sample), 1)]
    if len(between) and between.mean() > 0.65:
        return f"The stored patterns overlap: they agree on {between.mean():.0%} of cells. {cure}"
    return f"Several pairs pull at once, and their mixture wins. {cure}"
