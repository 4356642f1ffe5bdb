"""Array helpers that the engines share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile a scalar loop over arrays that its caller allocates.

    It cannot allocate: reference counting is off, since that costs more than a small loop does.
    Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
    Functions that call each other must share a module, or numba's cache goes stale.
    """
    options = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}, "_nrt": False}
    return cast(_Function, numba.njit(nogil=True, cache=True, **options)(function))


def frozen(array: Array) -> Array:
    """Mark an array read-only, so that threads and undo steps can share it."""
    array.flags.writeable = False
    return array
