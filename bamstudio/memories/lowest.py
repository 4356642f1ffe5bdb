"""Lowest-energy recall over the stored answers, which needs only kernel values."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress
from bamstudio.memories.layers import Layer, relative
from bamstudio.memories.trace import Event, Outcome, Recorder, Side, Trace, other

MAX_COMPARISONS = 25_000_000  # distinct answers × pairs


def sum_terms(weights: tuple[Array, Array], kernels: tuple[Array, Array]) -> Array:
    """Rows of the (sign, log) of Σ wᵢ kᵢ, for each row of kernel values."""
    terms, top = relative(weights[0] * kernels[0], weights[1] + kernels[1])
    totals = terms.sum(axis=-1)
    with np.errstate(divide="ignore"):
        return np.stack([np.sign(totals), top + np.log(np.abs(totals))], axis=-1)


def _best_answer(source: Layer, target: Layer, given: Any) -> tuple[int, Array]:
    weights = source.weights(given)
    if len(target.distinct) * len(weights[0]) > MAX_COMPARISONS:
        raise InputError(
            f"The lowest-energy method would compare {len(target.distinct):,} answers with "
            f"{len(weights[0]):,} pairs, past its limit of {MAX_COMPARISONS:,} comparisons"
        )
    scores = sum_terms(weights, target.answer_rows)
    signs, logs = scores.T
    best = np.lexsort((-signs * np.where(signs == 0, 0, logs), -signs))[0]
    return target.distinct[best], scores[best]


def trace_lowest(
    layers: Mapping[Side, Layer], side: Side, cue: Any, max_steps: int, progress: Progress
) -> Trace:
    recorder = Recorder(layers["x"].shape, layers["y"].shape)
    recorder.set_layer(Event.CUE, 0, side, cue, (math.nan, math.nan))
    states: dict[Side, Any] = {side: cue}
    near = layers[side]
    # The stored pattern that each half-step chose, after the one that the cue equals, if any.
    chosen = [next((i for i in near.distinct if np.array_equal(near.states[i], cue)), -1)]
    outcome, source = Outcome.STEP_LIMIT, side
    for step in range(1, max_steps + 1):
        progress(step / max_steps)
        target = other(source)
        answer, score = _best_answer(layers[source], layers[target], states[source])
        states[target] = layers[target].states[answer]
        recorder.set_layer(Event.START, step, target, states[target], score)
        chosen.append(answer)
        returns = [i for i in range(step - 2, 0, -2) if chosen[i - 1 : i + 1] == chosen[-2:]]
        if returns:
            outcome = Outcome.CONVERGED if returns[0] == step - 2 else Outcome.CYCLE
            break
        source = target
    x, y = layers["x"].shown(states["x"]), layers["y"].shown(states["y"])
    return Trace(x, y, outcome, side, "lowest", recorder.finish())
