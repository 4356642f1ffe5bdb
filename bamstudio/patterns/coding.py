"""The coding of arrays, decided once at the public boundary."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, PatternWarning


def as_bipolar(values: ArrayLike, what: str, *, allow_unknown: bool = False) -> Array:
    """A float32 array in [−1, 1], which may be the one passed in. An unknown unit (NaN) becomes 0.

    Bools, or only 0 and 1, are off and on; any other array must already lie in [−1, 1].
    """
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{what}: the patterns differ in shape") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what}: expected numbers or bools, not {array.dtype.name} values")
    if array.size == 0:
        return array.astype(np.float32)
    low, high = float(array.min()), float(array.max())
    if np.isnan(low):
        if not allow_unknown:
            raise InputError(f"{what}: NaN marks an unknown unit, which only a cue may have")
        known = ~np.isnan(array)
        coded = np.zeros(array.shape, np.float32)
        coded[known] = as_bipolar(array[known], what)
        return coded
    if low < -1 or high > 1:
        raise InputError(
            f"{what}: values run from {low:g} to {high:g}, but must be 0 and 1, or lie in [−1, 1]"
        )
    if low >= 0:
        if ((array == 0) | (array == 1)).all():
            return np.where(array, np.float32(1), np.float32(-1))
        warnings.warn(
            f"{what}: greys with no negative value look like image / 255, which ruins recall; "
            "pass 2 * a - 1",
            PatternWarning,
            stacklevel=3,
        )
    return np.ascontiguousarray(array, np.float32)


def binarise(values: Array, threshold: float = 0.0) -> Array:
    """+1 above the threshold and −1 elsewhere. At −1, any ink is +1."""
    return np.where(np.asarray(values) > threshold, np.float32(1), np.float32(-1))


def is_bipolar(values: Array) -> bool:
    return bool(((values == 1) | (values == -1)).all())
