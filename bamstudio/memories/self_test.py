"""Tries update rules on a two-layer memory's own pairs, to see which of them keeps the pairs."""

from collections.abc import Callable

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import chunks
from bamstudio.memories.layers import KernelLayer
from bamstudio.memories.stored import FEW_STATES
from bamstudio.memories.trace import Side, other

_SCREEN_WORK = 2**28  # unit comparisons; a larger memory is judged on a sample of its pairs
_MOST_TRIED = 128


def crowded_pairs(layers: dict[Side, KernelLayer]) -> Array:
    """Return pairs that the others can outvote: on one side, their kernel values add up to more.

    Any other pair is its own first guess in both directions, and so cannot be lost.
    """
    count, cells = layers["x"].count, sum(layer.values.size for layer in layers.values())
    rows = np.unique(np.linspace(0, count - 1, min(count, max(14, _SCREEN_WORK // cells))).round())
    rows = rows.astype(int)
    crowding = np.zeros(len(rows))
    for layer in layers.values():
        for part in chunks(len(rows), FEW_STATES):
            totals = np.exp(layer.kernels(layer.batch(layer.values[rows[part]]))[1]).sum(axis=1)
            crowding[part] = np.maximum(crowding[part], totals - 1)
    crowded = rows[crowding >= 1 - 1e-9]
    return crowded[:: max(1, -(-len(crowded) // _MOST_TRIED))]


def wrong_answers(
    layers: dict[Side, KernelLayer], pairs: Array, recall: Callable[[Side, Array], Array]
) -> int:
    """Count the patterns of these pairs, on either side, whose answer is not one of their own.

    `recall` gives the flat answers to a batch of cues on one side.
    """
    wrong = 0
    for side, layer in layers.items():
        answers, keys = layers[other(side)].values, np.array(layer.keys)
        found = recall(side, layer.batch(layer.values[pairs]))
        for pair, answer in zip(pairs, np.sign(found), strict=True):
            partners = answers[keys == keys[pair]]
            # A pattern that several pairs share has no one right answer.
            wrong += len(partners) == 1 and not (partners[0] == answer).all()
    return wrong
