"""Finds whether a two-layer memory of bits loses stored pairs under hill-climbing.

Each half-step of hill-climbing starts afresh from a vote of all the pairs. So pairs with the same
or close answers can lead a run away from an exact cue.
"""

import math

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress, chunks
from bamstudio.memories.layers import KernelLayer
from bamstudio.memories.networks.base import Memory
from bamstudio.memories.stored import FEW_STATES
from bamstudio.memories.trace import Side, other

_SCREEN_WORK = 2**28  # unit comparisons; a larger memory is judged on a sample of its pairs
_MOST_TRIED, _AT_ONCE = 128, 16


def _crowded_pairs(layers: dict[Side, KernelLayer]) -> Array:
    """Return pairs that the others can outvote: on one side, their kernel values add up to more.

    Any other pair is its own first guess in both directions, and so cannot be lost.
    """
    count, cells = layers["x"].count, sum(layer.values.size for layer in layers.values())
    rows = _spread(np.arange(count), max(FEW_STATES, _SCREEN_WORK // cells))
    crowding = np.zeros(len(rows))
    for layer in layers.values():
        for part in chunks(len(rows), FEW_STATES):
            totals = np.exp(layer.kernels(layer.batch(layer.values[rows[part]]))[1]).sum(axis=1)
            crowding[part] = np.maximum(crowding[part], totals - 1)
    return _spread(rows[crowding >= 1 - 1e-9], _MOST_TRIED)


def _spread(rows: Array, most: int) -> Array:
    return rows[:: max(1, math.ceil(len(rows) / most))]


def loses_pairs(memory: Memory, progress: Progress) -> bool:
    """Whether hill-climbing from a stored pattern, on either side, ends at a wrong answer.

    A pattern that several pairs share has no one answer, and need only stay as it is.
    """
    layers = memory.layers
    pairs = _crowded_pairs(layers)
    for part in chunks(len(pairs), _AT_ONCE):
        for side, layer in layers.items():
            rows, keys = pairs[part], np.array(layer.keys)
            ends = memory.run_many(side, layer.values[rows], "hill_climb", 100, 0, progress)
            for place, row in enumerate(rows):
                judged = side if (keys == keys[row]).sum() > 1 else other(side)
                if (getattr(ends, judged)[place].ravel() != layers[judged].values[row]).any():
                    return True
    return False
