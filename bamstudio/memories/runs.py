"""Runs recall in NumPy, updating the layers in turn until nothing changes or a state repeats."""

from collections.abc import Mapping
from numbers import Integral
from typing import Protocol

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress, chance_to_cancel, silent
from bamstudio.memories.dynamics.base import Dynamics, LayerUpdate
from bamstudio.memories.layers import Layer
from bamstudio.memories.recorder import Recorder
from bamstudio.memories.streams import Streams
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import Side, other

MAX_STEPS = 100_000
STEP_LIMIT, CONVERGED, CYCLE, NO_ANSWER = range(4)  # in the order of `Outcome`
EndStates = tuple[dict[Side, Array], Array]  # each layer's last states, and the outcomes


def check_run(max_steps: int, seed: int) -> None:
    if not isinstance(max_steps, Integral) or not 1 <= max_steps <= MAX_STEPS:
        raise InputError(f"max_steps must be a whole number from 1 to {MAX_STEPS:,}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError("seed must be a whole number, 0 or more")


class Runnable(Protocol):
    @property
    def layers(self) -> Mapping[Side, Layer]: ...

    def surface(self, side: Side, givens: Array | None) -> Surface: ...


def run_steps(
    memory: Runnable,
    side: Side,
    cues: Array,
    dynamics: Dynamics,
    max_steps: int,
    seed: int,
    recorder: Recorder | None = None,
    progress: Progress = silent,
) -> EndStates:
    """Recall from a batch of cues in NumPy, and return the final states and the outcomes."""
    layers = memory.layers
    count, one_layer, may_rest = len(cues), len(layers) == 1, dynamics.comes_to_rest()
    states = {name: cues if name == side else it.blank(count) for name, it in layers.items()}
    ends, outcomes = {name: it.copy() for name, it in states.items()}, np.zeros(count, np.int64)
    streams, runs = Streams.of(cues, seed), np.arange(count)
    unchanged, seen = np.zeros(count, np.int64), set[tuple[object, ...]]()
    target = side
    for step in range(1, max_steps + 1):
        chance_to_cancel()
        progress((step - 1) / max_steps)
        target = side if one_layer else other(target)
        if recorder:
            recorder.step, recorder.side = step, target
        surface = memory.surface(target, None if one_layer else states[other(target)])
        last, drawn = states[target], streams.counters.copy()
        states[target] = dynamics.advance(LayerUpdate(surface, streams, one_layer, recorder), last)
        if recorder and not recorder.has_frames:
            recorder.repeat()
        unchanged = np.where(layers[target].moved(last, states[target]), 0, unchanged + 1)
        outcome = np.where(may_rest & (unchanged == len(layers)), CONVERGED, STEP_LIMIT)
        if may_rest and (streams.counters == drawn).any():  # only a non-random step can cycle
            keys = (layer.keys_of(states[name]) for name, layer in layers.items())
            for at, key in enumerate(
                zip(runs.tolist(), streams.counters.tolist(), *keys, strict=True)
            ):
                if (target, key) in seen and not outcome[at]:
                    outcome[at] = CYCLE
                seen.add((target, key))
        outcome[layers[target].has_no_value(states[target])] = NO_ANSWER
        if outcome.any() or step == max_steps:
            outcomes[runs], going = outcome, outcome == STEP_LIMIT
            for name in layers:
                ends[name][runs], states[name] = states[name], states[name][going]
            runs, unchanged, streams = runs[going], unchanged[going], streams[going]
            if not len(runs):
                break
    return ends, outcomes
