"""The compiled version of the Adam optimiser's step in `rules/adam.py`."""

import math

import numpy as np

from bamstudio.core.arrays import Array, can_compile, compiled
from bamstudio.memories.rules import adam
from bamstudio.memories.rules.adam import MEMORY, MOMENTUM


@compiled
def _adam_step(
    vectors: Array,
    gradient: Array,
    velocity: Array,
    power: Array,
    step: int,
    rate: float,
    length: float,
) -> None:
    units = vectors.shape[1]
    for row in range(len(vectors)):
        vector, slope, speed = vectors[row], gradient[row], velocity[row]
        square = np.float32(0)
        for unit in range(units):
            square += slope[unit] * slope[unit]
            speed[unit] += np.float32(1 - MOMENTUM) * (slope[unit] - speed[unit])
        power[row] += (1 - MEMORY) * (square / units - power[row])
        size = math.sqrt(power[row] / (1 - MEMORY**step)) + 1e-6
        stride = np.float32(rate / (1 - MOMENTUM**step) / size)
        square = np.float32(0)
        for unit in range(units):
            vector[unit] -= stride * speed[unit]
            square += vector[unit] * vector[unit]
        if length == 0:
            for unit in range(units):
                vector[unit] = min(max(vector[unit], np.float32(-1)), np.float32(1))
        elif square > 0:
            stretch = np.float32(length / math.sqrt(square))
            for unit in range(units):
                vector[unit] *= stretch


adam_step = _adam_step if can_compile() else adam.adam_step
