"""Remembers the last few results, so that views and figures share the very same traces."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

from bamstudio.project.records import same

_Function = TypeVar("_Function", bound=Callable[..., Any])
_memos: dict[object, list[Any]] = {}


def memo(size: int = 2) -> Callable[[_Function], _Function]:
    """Cache by every argument but `progress`. Arguments may hold arrays."""

    def decorate(function: _Function) -> _Function:
        entries: list[tuple[tuple[Any, ...], Any]] = []
        lock = threading.Lock()

        @functools.wraps(function)
        def remembering(*given: Any, **named: Any) -> Any:
            keyed = sorted(named.keys() - {"progress"})
            key = (*given, *keyed, *(named[name] for name in keyed))
            with lock:
                for index, (known, result) in enumerate(entries):
                    if len(key) == len(known) and all(map(same, key, known)):
                        del entries[index]
                        entries.insert(0, (key, result))
                        return result
            result = function(*given, **named)
            with lock:
                entries[:] = [(key, result), *entries[: size - 1]]
            return result

        _memos[remembering] = entries
        return cast(_Function, remembering)

    return decorate


def forget(function: object) -> None:
    _memos[function].clear()


def forget_all() -> None:
    for entries in _memos.values():
        entries.clear()
