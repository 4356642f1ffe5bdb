"""Random patterns, noise and masks."""

import math

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError


def share_of(fraction: float, units: int) -> int:
    """⌊fraction × units⌋, guarded so that 0.29 × 100 is 29."""
    return math.floor(fraction * units + 1e-9)


def flip_bits(patterns: Array, flips: int, rng: np.random.Generator) -> Array:
    """Flip exactly `flips` units of each pattern. For one seed, more flips only add to fewer."""
    flat = patterns.reshape(len(patterns), -1).copy()
    chosen = np.argsort(rng.random(flat.shape), axis=1)[:, :flips]
    flat[np.arange(len(flat))[:, None], chosen] *= -1
    return flat.reshape(patterns.shape)


def add_gaussian(patterns: Array, sigma: float, rng: np.random.Generator) -> Array:
    """Add Gaussian noise, clipped to [−1, 1]."""
    return np.clip(patterns + rng.normal(0, sigma, patterns.shape), -1, 1).astype(np.float32)


def random_patterns(count: int, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """`count` distinct bipolar patterns."""
    units = math.prod(shape)
    if count > 2**units:
        raise InputError(f"{units} units allow only {2**units} distinct patterns, not {count}")
    found: dict[bytes, Array] = {}
    while len(found) < count:
        found.update((row.tobytes(), row) for row in rng.random((count, units)) < 0.5)
    bits = np.array(list(found.values())[:count]).reshape(count, *shape)
    return np.where(bits, np.float32(1), np.float32(-1))


def resample(pattern: Array, shape: tuple[int, int]) -> Array:
    """Stretch a grid to another shape, taking the nearest cell so that nothing dithers."""
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(pattern.shape, shape, strict=True)
    )
    return pattern[np.ix_(rows, columns)]
