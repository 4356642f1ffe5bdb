"""Keeps matrix products on one thread, so that their rounding never depends on the cores."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any

_lock = threading.RLock()
_holders: list[None] = []
_counts: dict[Any, int] = {}  # while the limit is set, the threads that each library gets back


@cache
def _libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    # A caller's own limit notes the count when it starts, and puts that back when it ends. If it
    # overlapped ours, one of the two would note the other's count, and leave it in force for good.
    controller = ThreadpoolController()
    limiter = type(controller.limit())
    for name in ("__init__", "restore_original_limits", "unregister"):
        setattr(limiter, name, _with_limit_lifted(getattr(limiter, name)))
    return controller.select(user_api="blas").lib_controllers


def _with_limit_lifted(method: Callable[..., None]) -> Callable[..., None]:
    """The method sees the caller's own counts, and any that it sets apply once our limit ends."""

    @wraps(method)
    def lifted(*arguments: Any, **options: Any) -> None:
        with _lock:
            _lift_limit()
            try:
                method(*arguments, **options)
            finally:
                if _holders:
                    _set_limit()

    return lifted


def _set_threads(library: Any, count: int) -> None:
    # From version 3.8, threadpoolctl lets only the first thread that set OpenBLAS's count change
    # it again. Our limit may be set by one worker and lifted by another.
    release = getattr(library, "clear_controlling_thread", lambda force: None)
    release(force=True)
    library.set_num_threads(count)
    release(force=True)


def _set_limit() -> None:
    for library in _libraries():
        _counts[library] = library.num_threads
        _set_threads(library, 1)


def _lift_limit() -> None:
    while _counts:
        _set_threads(*_counts.popitem())


@contextmanager
def serial_blas() -> Iterator[None]:
    """The limit is the whole process's, so the first thread in sets it and the last lifts it."""
    with _lock:
        if not _holders:
            _set_limit()
        _holders.append(None)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                _lift_limit()
