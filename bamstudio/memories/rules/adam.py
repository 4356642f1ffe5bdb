"""The optimiser that trains a learned memory's vectors."""

import numpy as np

from bamstudio.core.arrays import Array

MOMENTUM, MEMORY = 0.9, 0.99


def adam_step(
    vectors: Array,
    gradient: Array,
    velocity: Array,
    power: Array,
    step: int,
    rate: float,
    length: float,
) -> None:
    """Update `vectors` in place by one step of Adam, with a single step size for each vector.

    Each vector is then rescaled to `length`, or clipped to [−1, 1] if that is 0.
    """
    velocity += np.float32(1 - MOMENTUM) * (gradient - velocity)
    power += (1 - MEMORY) * (np.square(gradient).mean(axis=1) - power)
    sizes = np.sqrt(power / (1 - MEMORY**step)) + 1e-6
    vectors -= (rate / (1 - MOMENTUM**step) / sizes).astype(np.float32)[:, None] * velocity
    if length == 0:
        np.clip(vectors, -1, 1, out=vectors)
    else:
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors *= length / np.where(lengths > 0, lengths, length)
