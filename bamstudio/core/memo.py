"""Remembers the last few results, so that views and figures share the very same traces."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

_Function = TypeVar("_Function", bound=Callable[..., Any])
_memos: dict[object, list[Any]] = {}


def same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


def memo(size: int = 2) -> Callable[[_Function], _Function]:
    """Cache by the positional arguments, which may hold arrays. Keywords must change no result."""

    def decorate(function: _Function) -> _Function:
        entries: list[tuple[tuple[Any, ...], Any]] = []
        lock = threading.Lock()

        @functools.wraps(function)
        def remembering(*key: Any, **named: Any) -> Any:
            with lock:
                for index, (known, result) in enumerate(entries):
                    if len(key) == len(known) and all(map(same, key, known)):
                        del entries[index]
                        entries.insert(0, (key, result))
                        return result
            result = function(*key, **named)
            with lock:
                entries[:] = [(key, result), *entries[: size - 1]]
            return result

        _memos[remembering] = entries
        return cast(_Function, remembering)

    return decorate


def remembered(function: object) -> list[tuple[tuple[Any, ...], Any]]:
    """Return the arguments and the result of each call that a cached function remembers."""
    return list(_memos[function])


def forget(function: object) -> None:
    _memos[function].clear()


def forget_all() -> None:
    for entries in _memos.values():
        entries.clear()
