"""Array helpers that the engines share."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
compiles: list[None] = []  # an entry for each that is under way
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def can_compile() -> bool:
    """False under NUMBA_DISABLE_JIT=1, where a compiled loop is slow, plain Python."""
    import numba

    return not numba.config.DISABLE_JIT


def _jit(function: _Function, **options: Any) -> _Function:
    import numba

    from bamstudio.core.loop_cache import LoopCache

    if not can_compile():
        return function
    _watch_compiles()
    made = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # with no folder to write to, each run compiles afresh
        made._cache = LoopCache(function)
    return cast(_Function, made)


@cache
def _watch_compiles() -> None:
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, _: Any) -> None:
            compiles.append(None)

        def on_end(self, _: Any) -> None:
            del compiles[-1:]

    event.register("numba:compile", Watcher())


def compiled(function: _Function) -> _Function:
    """Compile a scalar loop over arrays that its caller allocates.

    It cannot allocate: reference counting is off, since that costs more than a small loop does.
    Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
    Functions that call each other must share a folder, or numba's cache goes stale.
    """
    return _jit(function)


def nested(function: _Function) -> _Function:
    """`compiled` for a loop that only other loops call. With no Python entry it compiles sooner."""
    return _jit(function, no_cpython_wrapper=True)


def inlined(function: _Function) -> _Function:
    """`nested` for a loop so small that the call would cost as much as the work."""
    return _jit(function, no_cpython_wrapper=True, forceinline=True)


def is_cached(function: Any) -> bool:
    """Whether a compiled function would load from disk, rather than compile."""
    from bamstudio.core.loop_cache import LoopCache

    kept = getattr(function, "_cache", None)
    return isinstance(kept, LoopCache) and kept.has_entries()


def frozen(array: Array) -> Array:
    """Mark an array read-only, so that threads and undo steps can share it."""
    array.flags.writeable = False
    return array


def label_array(labels: Sequence[Any]) -> Array:
    """One entry for each label. Mixed kinds and tuples stay the objects that they are."""
    if len({type(label) for label in labels}) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))
