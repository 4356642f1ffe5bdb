"""Runs a study's tasks on threads, or on any executor, while staying quick to cancel."""

import pickle
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from bamstudio.core.parts import Part
from bamstudio.core.settings import Settings
from bamstudio.core.work import Cancelled, Progress, mark_pooled, silent, thread_count

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_AHEAD = 4  # tasks for each of our own threads
_AHEAD_ELSEWHERE = 512
_POLL_SECONDS = 0.05
_unpacking = threading.Lock()


def carry_out(
    function: Callable[[_Task, Progress], _Result],
    tasks: Iterable[_Task],
    executor: Executor | None,
    waiting: Callable[[], None],
    parts: list[type[Part]],
) -> Generator[tuple[_Task, _Result], None, None]:
    """Yield each task with `function(task, check)`, as it finishes.

    `waiting` is called while nothing finishes. Once it raises, or the loop is closed, `check`
    raises on every thread of this process. `parts` are the user's own classes that the tasks hold.
    """
    stop, left, running = threading.Event(), iter(tasks), dict[Future[_Result], _Task]()

    def check(done: float, partial: Any = None, /) -> None:
        if stop.is_set():
            raise Cancelled

    pool = executor or ThreadPoolExecutor(thread_count(), "bamstudio", mark_pooled)
    is_local = isinstance(pool, ThreadPoolExecutor)
    ahead = _AHEAD_ELSEWHERE if executor else _AHEAD * thread_count()
    try:
        while True:
            for task in islice(left, min(ahead - len(running), 64)):
                call = partial(function, task, check if is_local else silent)
                sent = call if is_local or not parts else partial(_unpacked, _packed(call, parts))
                running[pool.submit(_called, sent)] = task
            if not running:
                return
            finished = wait(running, _POLL_SECONDS, FIRST_COMPLETED).done
            if not finished:
                waiting()
            for future in finished:
                yield running.pop(future), future.result()
    finally:
        stop.set()
        for future in running:
            future.cancel()
        if executor is None:
            pool.shutdown(wait=False)


def _called(call: Callable[[], _Result]) -> _Result:
    return call()


def own_parts(value: Any) -> list[type[Part]]:
    """The classes of the user's own parts within some settings."""
    inner = dict(value).values() if isinstance(value, Settings) else value
    found = [type(value)] if isinstance(value, Part) and not value.is_built_in() else []
    if isinstance(value, Settings | tuple):
        found += [kind for item in inner for kind in own_parts(item)]
    return list(dict.fromkeys(found))


def _packed(call: Callable[[], Any], parts: list[type[Part]]) -> bytes:
    """Another machine has not read the user's files, so their classes travel whole.

    That takes cloudpickle, which comes with Dask. Without it they go by name, as pickle sends them.
    """
    try:
        cloudpickle = import_module("cloudpickle")
    except ImportError:
        return pickle.dumps(call)
    bases = (base for part in parts for base in part.__mro__ if issubclass(base, Part))
    names = {base.__module__ for base in bases if not base.is_built_in()} & set(sys.modules)
    with ExitStack() as stack:
        for name in names - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        return cloudpickle.dumps(call)


def _unpacked(packed: bytes) -> Any:
    with _unpacking:  # a class is rebuilt in place, so two threads must not do it at once
        call = pickle.loads(packed)
    return call()
