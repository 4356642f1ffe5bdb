"""Array helpers, and the decorators that compile loops with numba."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
compiles: list[None] = []  # one entry for each compilation in progress
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def can_compile() -> bool:
    """Return whether numba is enabled. It is not under NUMBA_DISABLE_JIT=1."""
    import numba

    return not numba.config.DISABLE_JIT


def _jit(function: _Function, **options: Any) -> _Function:
    import numba

    from bamstudio.core.loop_cache import LoopCache

    if not can_compile():
        return function
    _watch_compiles()
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # without a writable cache folder, each run recompiles
        dispatcher._cache = LoopCache(function)
    return cast(_Function, dispatcher)


@cache
def _watch_compiles() -> None:
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, _: event.Event) -> None:
            compiles.append(None)

        def on_end(self, _: event.Event) -> None:
            del compiles[-1:]

    event.register("numba:compile", Watcher())


def compiled(function: _Function) -> _Function:
    """Return the function compiled with numba. Its caller must allocate every array that it uses.

    Reference counting is turned off for speed, which is why the function cannot allocate.
    Sums may be reordered, so that they vectorise; infinities and NaN keep their meaning.
    Compiled functions that call each other must share a folder, or the cache misses edits.
    """
    return _jit(function)


def nested(function: _Function) -> _Function:
    """Return the function compiled for calls from compiled code only, which compiles faster."""
    return _jit(function, no_cpython_wrapper=True)


def inlined(function: _Function) -> _Function:
    """Return the function compiled as `nested` does, and inlined into each of its callers."""
    return _jit(function, no_cpython_wrapper=True, forceinline=True)


def is_cached(function: object) -> bool:
    """Return whether a compiled function has machine code in the cache on disk."""
    from bamstudio.core.loop_cache import LoopCache

    disk_cache = getattr(function, "_cache", None)
    return isinstance(disk_cache, LoopCache) and disk_cache.has_entries()


def frozen(array: Array) -> Array:
    """Mark an array read-only, so that threads and undo steps can share it, and return it."""
    array.flags.writeable = False
    return array


def label_array(labels: Sequence[object]) -> Array:
    """Return the labels as a 1-D array, of dtype object if they are tuples or of mixed types."""
    if len({type(label) for label in labels}) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, object, len(labels))
