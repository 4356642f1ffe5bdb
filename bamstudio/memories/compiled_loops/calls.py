"""Calls the compiled loops: each function here lays out the arrays that one of them needs."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import chance_to_cancel
from bamstudio.memories.compiled_loops import flips as loops
from bamstudio.memories.compiled_loops.bits import fill_order
from bamstudio.memories.compiled_loops.half_steps import HalfStepBuffers, Packed
from bamstudio.memories.compiled_loops.runs import NOT_BIPOLAR, run_bits
from bamstudio.memories.kernels.profiles import POWER, KernelForm, relative
from bamstudio.memories.recorder import RecordedRun
from bamstudio.memories.stored import LOG_REACH, RELATIVE, StoredVectors, packed
from bamstudio.memories.surfaces.base import Flips
from bamstudio.memories.surfaces.kernel import KernelSurface
from bamstudio.memories.surfaces.weights import WeightSurface

__all__ = [
    "NOT_BIPOLAR",
    "fill_order",
    "flip_under_kernel",
    "flip_under_weights",
    "run_cues",
    "run_recorded",
]
_packings: WeakKeyDictionary[StoredVectors, Packed] = WeakKeyDictionary()


def _packing(stored: StoredVectors) -> Packed:
    if (made := _packings.get(stored)) is None:
        profile, table = stored.profile, stored.table
        octets = np.zeros((stored.units, 8 * math.ceil(stored.count / 64)), np.uint8)
        rows = np.zeros((math.ceil(stored.count / 8), stored.units), np.uint8)
        for bit in range(8):
            chance_to_cancel()
            on = (stored.values[bit::8] > 0).view(np.uint8)
            rows[: len(on)] |= on * np.uint8(1 << bit)
        octets[:, : len(rows)] = rows.T
        columns = octets[:, : math.ceil(stored.count / 8)].copy()
        slope = profile.slope_logs(np.array([float(stored.units * profile.on_distance)]))[0][0]
        made = _packings[stored] = Packed(
            stored.words,
            columns,
            table,
            stored.span,
            top=float(table[LOG_REACH].max()),
            lead=float(table[RELATIVE, 0] - table[RELATIVE, 1:].max()),
            way=float(-slope if profile.on_distance else slope),
            form=profile.closed_form() or KernelForm(POWER, 1.0, 0.0),
            mixing=stored.mixing,
            log_mixing=stored.log_mixing,
            column_words=octets.view("<u8").T.copy(),
        )
    return made


def _padded(count: int) -> int:
    return -(-count // 32) * 32


def _journal(room: int) -> Flips:
    return np.empty(room, np.int64), np.empty((room, 2))


def flip_under_kernel(surface: KernelSurface, state: Array, order: Array, bars: Array) -> Flips:
    """A sweep; or with no `order`, as many steepest flips as there are `bars`."""
    stored, (flips, scores) = surface.stored, _journal(len(bars))
    pairs = np.zeros((6, _padded(stored.count)))
    own = pairs[:, : stored.count]
    signs, logs = own[loops.WEIGHT_SIGN], own[loops.LOG_WEIGHT]
    signs[:], logs[:] = surface.weights[0][0], surface.weights[1][0]
    if stored.is_bipolar:
        own[loops.WEIGHT], scale = relative(signs, logs)
        layout, bits = _packing(stored), packed(state[None])[0]
        room = np.empty(stored.count, np.int64), np.empty(_padded(stored.units)), flips, scores
        weights = pairs, float(scale) + layout.top, surface.log_field
        count = loops.flip_by_table(*layout[:4], *weights, bits, order, bars, len(bars), *room)
        np.negative.at(state, flips[:count])
    else:
        before, dots = surface.latest_dots
        own[loops.DOT] = dots if np.array_equal(before, state) else stored.dots(state[None])[0]
        form = stored.profile.closed_form()
        assert form is not None  # or there would be no twin
        kernel = stored.values, stored.norms, form, stored.span, pairs, surface.log_field
        count = loops.flip_among_greys(*kernel, state, order, bars, flips, scores)
        surface.latest_dots = state.copy(), own[loops.DOT]
    return flips[:count], scores[:count]


def flip_under_weights(surface: WeightSurface, state: Array, order: Array, bars: Array) -> Flips:
    weights, (flips, scores) = surface.connections, _journal(len(bars))
    fields, stride = weights.fields(state[None])[0], surface.flip_size
    total = float(weights.activity(state) @ fields)
    count = loops.flip_by_weights(
        weights.columns,
        weights.least,
        weights.size,
        stride,
        total,
        fields,
        state,
        order,
        bars,
        flips,
        scores,
    )
    return flips[:count], scores[:count] if surface.has_energy else scores[:count] * np.nan


def run_cues(
    layers: list[StoredVectors],
    cues: Array,
    ends: list[Array],
    method: int,
    max_steps: int,
    seed: int,
    journal: Flips | None = None,
) -> tuple[Array, Array]:
    """Write the end states of the cues' own layer, then of any other.

    Returns the outcomes and, for one layer, how many flips each sweep of the last cue noted.
    """
    near, far = layers[0], layers[-1]
    pairs, units = near.count, _padded(max(near.units, far.units))
    sizes = [math.ceil(it.units / 64) for it in (near, far)]
    work = HalfStepBuffers(
        np.zeros((6, _padded(pairs))),
        np.zeros(pairs, np.int64),
        np.zeros(units),
        np.zeros(_padded(pairs), np.float32),
        np.zeros(units),
        np.zeros(units, np.int64),
        np.zeros(units),
        np.zeros(max(sizes), np.uint64),
        np.zeros(max(sizes), np.uint64),
        np.zeros(1, np.uint64),
        *(journal or _journal(0)),
    )
    outcomes, history = np.empty(len(cues), np.int64), np.zeros(max_steps + 1, np.uint64)
    has_far = len(layers) - 1
    run_bits(
        _packing(near),
        _packing(far),
        cues if cues.flags.writeable else cues.copy(),  # one type, so that it compiles once
        (ends[0], ends[1] if has_far else np.empty((len(cues), 0), np.float32)),
        outcomes,
        method,
        max_steps,
        seed,
        (np.zeros(sizes[0], np.uint64), np.zeros(sizes[1] * has_far, np.uint64)),
        tuple(np.zeros((pairs * has_far, size + 1), np.uint64) for size in sizes[::-1]),  # type: ignore[arg-type]
        history,
        work,
    )
    return outcomes, history


def run_recorded(
    stored: StoredVectors, cue: Array, method: int, max_steps: int, seed: int
) -> RecordedRun | None:
    """One layer's run, with its flips; or None if the cue is not bipolar, or they are too many."""
    end, journal = np.empty_like(cue), _journal(2 * stored.units)
    outcomes, counts = run_cues([stored], cue, [end], method, max_steps, seed, journal)
    counts = counts[:max_steps].view(np.int64)
    if outcomes[0] == NOT_BIPOLAR or counts.sum() > len(journal[0]):
        return None
    return RecordedRun(end[0], int(outcomes[0]), counts, *journal)
