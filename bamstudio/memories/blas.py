"""Keeps matrix products on one thread, so that their rounding never depends on the cores."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import LibController

_lock = threading.RLock()
_holders: list[None] = []
_counts: dict["LibController", int] = {}  # each library's thread count before our limit


@cache
def _libraries() -> list["LibController"]:
    from threadpoolctl import ThreadpoolController

    # A caller's own limit notes the count when it starts, and puts that back when it ends. If it
    # overlapped ours, one of the two would note the other's count, and leave it in force for good.
    controller = ThreadpoolController()
    limiter = type(controller.limit())
    for name in ("__init__", "restore_original_limits", "unregister"):
        setattr(limiter, name, _with_limit_lifted(getattr(limiter, name)))
    return controller.select(user_api="blas").lib_controllers


def _with_limit_lifted(method: Callable[..., None]) -> Callable[..., None]:
    """Wrap a threadpoolctl method so that our one-thread limit is lifted while it runs."""

    @wraps(method)
    def lifted(*arguments: object, **options: object) -> None:
        with _lock:
            _lift_limit()
            try:
                method(*arguments, **options)
            finally:
                if _holders:
                    _set_limit()

    return lifted


def _set_threads(library: "LibController", count: int) -> None:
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
    """Limit BLAS to one thread in the whole process, until the last such block has ended."""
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
