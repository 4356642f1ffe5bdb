"""The coding of arrays, decided once at the public boundary."""

import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError, PatternWarning
from bamstudio.core.work import chance_to_cancel, chunks

_STRETCH = 2**20


class _Coded(np.ndarray):
    """An array whose values are meant as they stand."""


def as_given(values: ArrayLike) -> Array:
    """Mark greys as already lying in [−1, 1], so that ones of just 0 and 1 are not read as bits."""
    return np.asarray(values).view(_Coded)


def _numbers(values: ArrayLike, what: str) -> Array:
    try:
        array = np.asanyarray(values) if isinstance(values, _Coded) else np.asarray(values)
    except ValueError:
        raise InputError(f"{what}: the patterns differ in shape") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what}: expected numbers or bools, not {array.dtype.name} values")
    return array


def _stretches(array: Array) -> Iterator[Array]:
    """A large array in views along its first axis, so that no test of it needs much memory."""
    if array.size <= _STRETCH:
        yield array
        return
    for part in chunks(len(array), max(1, _STRETCH * len(array) // array.size)):
        chance_to_cancel()
        yield array[part]


def _holds_bits(array: Array, what: str) -> bool:
    """Whether an array is of 0 and 1. Any other must lie in [−1, 1]."""
    low, high = (float(array.min()), float(array.max())) if array.size else (-1, 1)
    if np.isnan(low):
        raise InputError(f"{what}: NaN marks an unknown unit, which only a cue may have")
    if low < -1 or high > 1:
        raise InputError(
            f"{what}: values run from {low:g} to {high:g}, but must be 0 and 1, or lie in [−1, 1]"
        )
    if low < 0 or isinstance(array, _Coded):
        return False
    if all(((part == 0) | (part == 1)).all() for part in _stretches(array)):
        return True
    warnings.warn(
        f"{what}: greys with no negative value look like image / 255, which ruins recall; "
        "pass 2 * a - 1",
        PatternWarning,
        stacklevel=4,
    )
    return False


def as_bipolar(values: ArrayLike, what: str, *, allow_unknown: bool = False) -> Array:
    """A float32 array in [−1, 1], which may be the one passed in. An unknown unit (NaN) becomes 0.

    Bools, or only 0 and 1, are off and on; any other array must already lie in [−1, 1].
    """
    if allow_unknown:
        return np.nan_to_num(as_cues(values, what))
    array = _numbers(values, what)
    if _holds_bits(array, what):
        return np.where(array, np.float32(1), np.float32(-1))
    return np.ascontiguousarray(array, np.float32)


def as_cues(values: ArrayLike, what: str) -> Array:
    """`as_bipolar`, where NaN marks an unknown unit, and stays."""
    array = _numbers(values, what)
    if not array.size or not np.isnan(array.max()):
        return as_bipolar(array, what)
    known, coded = ~np.isnan(array), np.full(array.shape, np.nan, np.float32)
    coded[known] = as_bipolar(array[known], what)
    return coded


def as_patterns(values: ArrayLike, what: str) -> Array:
    """`as_bipolar`, but a copy that nothing can change, and `compacted`."""
    array = _numbers(values, what)
    if not _holds_bits(array, what):
        return compacted(np.asarray(array), copy=True)
    bits = array.astype(np.int8, order="C")
    bits *= 2
    bits -= 1
    return frozen(bits)


def compacted(values: Array, copy: bool = False) -> Array:
    """A read-only array in [−1, 1]: int8 if it is bipolar, and otherwise float32."""
    is_small = all(map(is_bipolar, _stretches(values)))
    kind = np.int8 if is_small else np.float32
    return frozen(np.array(values, kind, order="C", copy=copy or None).view())


def binarise(values: Array, threshold: float = 0.0) -> Array:
    """+1 above the threshold and −1 elsewhere. At −1, any ink is +1."""
    return np.where(np.asarray(values) > threshold, np.float32(1), np.float32(-1))


def is_bipolar(values: Array) -> bool:
    return bool((np.abs(values) == 1).all())
