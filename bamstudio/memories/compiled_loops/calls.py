"""Python wrappers that allocate the arrays for the compiled loops, and call them."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories.compiled_loops import flips as loops
from bamstudio.memories.compiled_loops.bits import fill_order as fill_order
from bamstudio.memories.compiled_loops.runs import NOT_BIPOLAR, BitLayer, WorkArrays, run_bits
from bamstudio.memories.kernels.profiles import POWER, KernelForm, relative
from bamstudio.memories.packing import packed
from bamstudio.memories.stored import LOG_REACH, RELATIVE, StoredVectors
from bamstudio.memories.surfaces.base import Flips
from bamstudio.memories.surfaces.kernel import KernelSurface
from bamstudio.memories.surfaces.weights import WeightSurface

_packed_layers: WeakKeyDictionary[StoredVectors, BitLayer] = WeakKeyDictionary()


def _packed_layer(stored: StoredVectors) -> BitLayer:
    if (layer := _packed_layers.get(stored)) is None:
        profile, table, packing = stored.profile, stored.table, stored.packing
        slope = profile.slope_logs(np.array([float(stored.units * profile.on_distance)]))[0][0]
        layer = _packed_layers[stored] = BitLayer(
            packing.words,
            packing.columns,
            table,
            stored.span,
            top=float(table[LOG_REACH].max()),
            peak_gap=float(table[RELATIVE, 0] - table[RELATIVE, 1:].max()),
            direction=float(-slope if profile.on_distance else slope),
            form=profile.closed_form() or KernelForm(POWER, 1.0, 0.0),
            mixing=stored.mixing,
            log_mixing=stored.log_mixing,
            column_words=packing.column_words,
        )
    return layer


def _padded(count: int) -> int:
    return -(-count // 32) * 32


def _flip_buffers(room: int) -> Flips:
    return np.empty(room, np.int64), np.empty((room, 2))


def flip_under_kernel(
    surface: KernelSurface, state: Array, order: Array, thresholds: Array
) -> Flips:
    """Return the flips of a sweep, or if `order` is empty, of a steepest descent."""
    stored, (flips, scores) = surface.stored, _flip_buffers(len(thresholds))
    pairs = np.zeros((6, _padded(stored.count)))
    own = pairs[:, : stored.count]
    signs, logs = own[loops.WEIGHT_SIGN], own[loops.LOG_WEIGHT]
    signs[:], logs[:] = surface.weights[0][0], surface.weights[1][0]
    if stored.is_bipolar:
        own[loops.WEIGHT], scale = relative(signs, logs)
        layout, bits = _packed_layer(stored), packed(state[None])[0]
        room = np.empty(stored.count, np.int64), np.empty(_padded(stored.units)), flips, scores
        weights = pairs, float(scale) + layout.top, surface.log_field
        count = loops.flip_by_table(
            *layout[:4], *weights, bits, order, thresholds, len(thresholds), *room
        )
        np.negative.at(state, flips[:count])
    else:
        before, dots = surface.latest_dots
        own[loops.DOT] = dots if np.array_equal(before, state) else stored.dots(state[None])[0]
        form = stored.profile.closed_form()
        assert form is not None  # other kernels never reach the compiled loops
        kernel = stored.values, stored.norms, form, stored.span, pairs, surface.log_field
        count = loops.flip_real_valued(*kernel, state, order, thresholds, flips, scores)
        surface.latest_dots = state.copy(), own[loops.DOT]
    return flips[:count], scores[:count]


def flip_under_weights(
    surface: WeightSurface, state: Array, order: Array, thresholds: Array
) -> Flips:
    weights, (flips, scores) = surface.connections, _flip_buffers(len(thresholds))
    fields = weights.fields(state[None])[0]
    total = float(weights.activity(state) @ (fields - weights.thresholds))
    thresholds = thresholds + state[order] * weights.tie_field
    network = weights.columns, weights.least, weights.size, surface.flip_size
    count = loops.flip_by_weights(*network, total, fields, state, order, thresholds, flips, scores)
    return flips[:count], scores[:count] if surface.has_energy else scores[:count] * np.nan


def run_cues(
    layers: list[StoredVectors],
    cues: Array,
    ends: list[Array],
    method: int,
    max_steps: int,
    seed: int,
    buffers: Flips | None = None,
) -> tuple[Array, Array]:
    """Recall from each cue, writing final states to `ends`. `layers[0]` is the cues' layer.

    Return the outcomes and, with one layer, the number of flips in each sweep of the last cue.
    """
    near, far = layers[0], layers[-1]
    pairs, units = near.count, _padded(max(near.units, far.units))
    sizes = [math.ceil(it.units / 64) for it in (near, far)]
    work = WorkArrays(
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
        *(buffers or _flip_buffers(0)),
    )
    outcomes, history = np.empty(len(cues), np.int64), np.zeros(max_steps + 1, np.uint64)
    has_far = len(layers) > 1
    far_words, cached_rows = (sizes[1], pairs) if has_far else (0, 0)
    both = _packed_layer(near), _packed_layer(far)
    cues = cues if cues.flags.writeable else cues.copy()  # one type, so that it compiles once
    out = ends[0], ends[1] if has_far else np.empty((len(cues), 0), np.float32)
    states = np.zeros(sizes[0], np.uint64), np.zeros(far_words, np.uint64)
    from_near, from_far = (np.zeros((cached_rows, size + 1), np.uint64) for size in sizes[::-1])
    known = from_near, from_far
    run_bits(*both, cues, out, outcomes, method, max_steps, seed, states, known, history, work)
    return outcomes, history


def run_recorded(
    stored: StoredVectors, cue: Array, method: int, max_steps: int, seed: int
) -> tuple[Array, int, Array, Array, Array] | None:
    """Return a one-layer run's end, outcome and flips, or None if the loop cannot record it."""
    end, buffers = np.empty_like(cue), _flip_buffers(2 * stored.units)
    outcomes, counts = run_cues([stored], cue, [end], method, max_steps, seed, buffers)
    counts = counts[:max_steps].view(np.int64)
    if outcomes[0] == NOT_BIPOLAR or counts.sum() > len(buffers[0]):
        return None
    return end, int(outcomes[0]), counts, *buffers
