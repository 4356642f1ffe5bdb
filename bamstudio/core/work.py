"""Long work: progress, cancelling, and spreading it over the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import Any, Protocol, TypeVar

from bamstudio.core.errors import InputError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_thread = threading.local()
_AHEAD = 8  # items for each thread


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


class Progress(Protocol):
    """Long work calls this every tenth of a second or so, and lets `Cancelled` pass through."""

    def __call__(self, done: float, partial: Any = None, /) -> None:
        """`done` runs from 0 to 1; `partial`, if given, is an immutable result so far."""


def silent(done: float, partial: Any = None, /) -> None:
    """The progress callback of a caller who is not watching."""


_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)


@contextmanager
def cancellable(check: Callable[[], None]) -> Iterator[None]:
    """Within this, `chance_to_cancel` calls `check`, which may raise `Cancelled`."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def chance_to_cancel() -> None:
    """For array arithmetic that lies too deep to be handed a progress callback."""
    _check.get()()


def portion(progress: Progress, index: int, count: int) -> Progress:
    """Progress for part `index` of `count` equal parts. The part's partial results stay its own."""
    return lambda done, partial=None: progress((index + done) / count)


def thread_count() -> int:
    """The number of cores that this process may use, unless BAMSTUDIO_THREADS says otherwise."""
    given = os.environ.get("BAMSTUDIO_THREADS", "").strip()
    if given and not given.isdecimal():
        raise InputError(f"BAMSTUDIO_THREADS must be a whole number, not “{given}”")
    return max(1, int(given or _usable_cores()))


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return getattr(os, "process_cpu_count", os.cpu_count)() or 1  # new in Python 3.13


def mark_pooled() -> None:
    _thread.pooled = True


def parallel_map(
    function: Callable[[_Item], _Result], items: Sequence[_Item], executor: Executor | None = None
) -> Iterator[_Result]:
    """Yield `function(item)` in order, computed on all cores or on the given executor.

    Leaving the loop early drops the items that have not started. A call from inside another one
    runs serially, since the cores are already busy.
    """
    if executor is not None:
        yield from executor.map(function, items)
    elif len(items) < 2 or thread_count() == 1 or getattr(_thread, "pooled", False):
        yield from map(function, items)
    else:
        pool = ThreadPoolExecutor(thread_count(), "bamstudio", mark_pooled)
        # Only a few run ahead, so a loop that is left but not yet collected soon does no work.
        futures = (pool.submit(copy_context().run, function, item) for item in items)
        try:
            ahead = deque(islice(futures, _AHEAD * thread_count()))
            while ahead:
                yield ahead.popleft().result()
                ahead.extend(islice(futures, 1))
        finally:
            # The collector may close this loop on one of the pool's threads, which cannot wait.
            pool.shutdown(wait=not getattr(_thread, "pooled", False), cancel_futures=True)


def chunks(count: int, size: int) -> list[slice]:
    """Slices of at most `size` that cover `count` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
