"""Drives the compiled loops: one run with its trace, or a batch on all cores."""

import math

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress, chunks, parallel_map, thread_count
from bamstudio.memories import loops
from bamstudio.memories.layers import VectorLayer, journal, scratch
from bamstudio.memories.methods import METHODS
from bamstudio.memories.trace import Event, Outcome, Recorder, Side, Trace, other

_OUTCOMES = np.array(list(Outcome), dtype="U10")
_CHUNK_WORK = 2**23  # cues × pairs × units: long enough to hide Python, short enough to cancel


def _code(method: str) -> int:
    code = METHODS[method].code
    assert code is not None
    return code


def trace_run(
    layers: dict[Side, VectorLayer],
    side: Side,
    cue: Array,
    method: str,
    max_steps: int,
    seed: int,
    progress: Progress,
    room: int = 0,
) -> Trace:
    """Run one cue and record every change. A memory with one layer has only "x"."""
    one_layer = len(layers) == 1
    units = max(layer.units for layer in layers.values())
    work = scratch(len(layers["x"].stored.values), units, max_steps)
    notes = journal(units, room or 2 * units)
    recorder = Recorder(layers["x"].shape, (0,) if one_layer else layers["y"].shape)
    states = {name: np.zeros(layer.units, np.float32) for name, layer in layers.items()}
    states[side][:] = cue
    first_score = (math.nan, math.nan)
    if one_layer:
        first_score = tuple(score_states(layers, np.empty((1, 0)), cue[None], "x")[0])
    recorder.set_layer(Event.CUE, 0, side, cue, first_score)
    loops.begin(states[side], seed, work)

    code, source, outcome = _code(method), side, loops.RUNNING
    for step in range(1, max_steps + 1):
        progress(step / max_steps)
        target = source if one_layer else other(source)
        state = states[target]
        outcome = loops.advance(
            layers[source].stored,
            layers[target].stored,
            states[source],
            state,
            code,
            one_layer,
            step - 1,
            work,
            notes,
        )
        flips, winner = notes.counts
        if flips > len(notes.flips):
            return trace_run(layers, side, cue, method, max_steps, seed, progress, 2 * flips)
        starts = notes.starts[:, : len(state)]
        # One layer goes on from where it was, so its start is a frame only if it shows something.
        if not one_layer or not flips or (step == 1 and (starts[0] != cue).any()):
            recorder.set_layer(Event.START, step, target, starts[0], notes.start_scores[0])
        if code == loops.STOCHASTIC:
            recorder.offer(step, starts, notes.start_scores, int(winner))
            recorder.set_layer(Event.WINNER, step, target, state, notes.start_scores[winner])
        if flips:
            recorder.flip(step, target, notes.flips[:flips], notes.flip_scores[:flips])
        if outcome != loops.RUNNING:
            break
        source = target

    x = layers["x"].shown(states["x"])
    y = None if one_layer else layers["y"].shown(states["y"])
    return Trace(x, y, Outcome(_OUTCOMES[outcome]), side, method, recorder.finish())


def run_batch(
    layers: dict[Side, VectorLayer],
    side: Side,
    cues: Array,
    method: str,
    max_steps: int,
    seed: int,
    progress: Progress,
) -> tuple[Array, Array, Array]:
    """The final states of the cues' own layer and of the other one, and the outcomes."""
    near, far = layers[side], layers.get(other(side))
    pairs = len(near.stored.values)
    units = max(layer.units for layer in layers.values())
    states = np.array(cues, np.float32, order="C")
    answers = np.zeros((len(cues), far.units if far else 0), np.float32)
    outcomes = np.zeros(len(cues), np.int64)

    def run(part: slice) -> int:
        loops.run_all(
            near.stored,
            (far or near).stored,
            states[part],
            answers[part],
            outcomes[part],
            _code(method),
            far is None,
            max_steps,
            seed,
            scratch(pairs, units, max_steps),
            journal(),
        )
        return part.stop

    fitting = _CHUNK_WORK // (pairs * units)
    if method == "steepest":  # it prices every unit at every flip
        fitting //= math.ceil(units / 64)
    shared_out = max(math.ceil(len(cues) / thread_count()), fitting // 8)
    for done in parallel_map(run, chunks(len(cues), max(1, min(fitting, shared_out)))):
        progress(done / len(cues))
    return states, answers, _OUTCOMES[outcomes]


def score_states(layers: dict[Side, VectorLayer], givens: Array, states: Array, to: Side) -> Array:
    """Rows of (sign, log) of the score of each state of layer `to`, given the other layer's."""
    target = layers[to]
    source = layers.get(other(to), target)
    scores = np.empty((len(states), 2))
    work = scratch(len(target.stored.values), max(source.units, target.units), 0)
    givens, states = (np.array(part, np.float32, order="C") for part in (givens, states))
    loops.score_all(source.stored, target.stored, givens, states, work, scores)
    return scores
