"""Array helpers that the engines share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def compiled(function: _Function) -> _Function:
    """Compile a scalar loop over arrays that its caller allocates.

    It cannot allocate: reference counting is off, since that costs more than a small loop does.
    Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
    Functions that call each other must share a module, or numba's cache goes stale.
    """
    return cast(_Function, numba.njit(**_OPTIONS)(function))


def nested(function: _Function) -> _Function:
    """`compiled` for a loop that only other loops call. With no Python entry it compiles sooner."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """`nested` for a loop so small that the call would cost as much as the work."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(_Function, numba.njit(**options)(function))


def frozen(array: Array) -> Array:
    """Mark an array read-only, so that threads and undo steps can share it."""
    array.flags.writeable = False
    return array


def label_array(labels: Sequence[Any]) -> Array:
    """One entry for each label. Mixed kinds and tuples stay the objects that they are."""
    if len({type(label) for label in labels}) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))
