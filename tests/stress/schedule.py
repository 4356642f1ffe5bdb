"""Takes real time out of the window: its timers and its workers move only when they are told to.

Jobs run on real threads, but one thread runs at a time. A job hands back control at one of its
chances to cancel, so it can be overtaken, be cancelled half way, or deliver a stale answer.
"""

import pkgutil
import sys
import threading
import time
from concurrent import futures
from functools import partial
from importlib import import_module
from types import SimpleNamespace

from PySide6 import QtCore
from PySide6.QtCore import QCoreApplication, QEventLoop
from shiboken6 import isValid

import bamstudio
from bamstudio.core.work import cancellable

_STEP_SECONDS = 0.002  # on the clock, between two of a job's chances to cancel
clock = SimpleNamespace(now=1000.0)
timers = {}  # each active timer, and when it is due
tasks = []  # the jobs that have not ended
_current = threading.local()


class Timer(QtCore.QTimer):
    def start(self, milliseconds=None):
        if milliseconds is not None:
            self.setInterval(milliseconds)
        timers[self] = clock.now + self.interval() / 1000

    def stop(self):
        timers.pop(self, None)

    def isActive(self):
        return self in timers

    @staticmethod
    def singleShot(milliseconds, *owner_and_slot):
        *owner, slot = owner_and_slot
        timer = Timer(*owner)
        timer.setSingleShot(True)
        timer.timeout.connect(slot)
        timer.timeout.connect(timer.deleteLater)
        timer.start(milliseconds)


class Stopwatch:
    def start(self):
        self._started = clock.now

    def restart(self):
        before, self._started = self._started, clock.now
        return round(1000 * (clock.now - before))


def deliver():
    """Handle the events that wait. Qt's own timers, as for tooltips, never fire."""
    QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.X11ExcludeTimers)


def pass_time(seconds):
    """Move the clock on, and fire each timer that is due once, as Qt does after a stall."""
    clock.now += seconds
    for timer in sorted(timers, key=timers.get):
        if not isValid(timer):
            timers.pop(timer, None)
        elif timer in timers and timers[timer] <= clock.now:
            (timer.stop if timer.isSingleShot() else timer.start)()
            timer.timeout.emit()


class Task:
    def __init__(self, pool, work):
        self.pool, self.future, self._work = pool, futures.Future(), work
        self._resumed, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        self._steps = self.age = 0

    def advance(self, steps):
        """Let the job take this many steps, if its pool has a thread for it."""
        self._steps = steps
        if self.future.cancelled():
            tasks.remove(self)
        elif not steps:
            return
        elif self.future.running():
            self._resumed.release()
            self._paused.acquire()
        elif self in [it for it in tasks if it.pool is self.pool][: self.pool.threads]:
            self.future.set_running_or_notify_cancel()
            self._thread = threading.Thread(target=self._run, name=self.pool.name, daemon=True)
            self._thread.start()
            self._paused.acquire()
        if self.future.done() and not self.future.cancelled():
            self._thread.join()  # or what it still holds would be freed at a time of its own

    def pause(self):
        self._paused.release()
        self._resumed.acquire()

    def _step(self):
        clock.now += _STEP_SECONDS
        self._steps, self.age = self._steps - 1, self.age + 1
        if not self._steps:
            self.pause()

    def _run(self):
        _current.task = self
        try:
            with cancellable(self._step):
                self.future.set_result(self._work())
        except BaseException as error:
            self.future.set_exception(error)
        self._work = None
        tasks.remove(self)
        self._paused.release()


class Pool:
    def __init__(self, threads, name):
        self.threads, self.name = threads, name

    def submit(self, work, *arguments):
        tasks.append(task := Task(self, partial(work, *arguments)))
        return task.future

    def shutdown(self, wait=True, cancel_futures=False):
        own = [task.future for task in tasks if task.pool is self]
        if cancel_futures:
            for future in own:
                future.cancel()
        while wait and not all(future.done() for future in own):
            work(100)


def work(steps):
    for task in list(tasks):
        task.advance(steps)


def _wait(random, awaited, seconds=None):
    """A job never waits for another. The window's thread waits a while, or for as long as asked."""
    if not hasattr(_current, "task"):
        for task in [task for task in tasks if task.future in awaited]:
            task.advance(random.choice([0, 1000, 1000, 1000]))
        while seconds is None and not all(future.done() for future in awaited):
            work(100)
    return SimpleNamespace(not_done=[future for future in awaited if not future.done()])


class _SharedLock:
    """A lock whose holder may be paused, so whoever wants it must let the others run."""

    def __init__(self):
        self._lock = threading.RLock()

    def __enter__(self):
        while not self._lock.acquire(blocking=False):
            _current.task.pause() if hasattr(_current, "task") else work(1)

    def __exit__(self, *_):
        self._lock.release()


def install():
    """Import the whole program, with the clock, timers and pools of this module."""
    assert "pyqtgraph" not in sys.modules, "the window's modules already hold the real timers"
    QtCore.QTimer, QtCore.QElapsedTimer = Timer, Stopwatch
    virtual = SimpleNamespace(**vars(time) | {"monotonic": lambda: clock.now})
    for found in pkgutil.walk_packages(bamstudio.__path__, "bamstudio."):
        if not found.name.startswith(("bamstudio.cli", "bamstudio.report", "bamstudio.__main__")):
            module = import_module(found.name)
            if vars(module).get("time") is time:
                module.time = virtual
    from bamstudio.gui import jobs
    from bamstudio.gui.dialogs import asking
    from bamstudio.memories.rules import pseudoinverse
    from bamstudio.render import page

    jobs.ThreadPoolExecutor = asking.ThreadPoolExecutor = Pool
    jobs._LONGEST_HOLD_SECONDS = asking._SHOW_AFTER_SECONDS = 0
    pseudoinverse._QUICK_ROWS = sys.maxsize  # another process would take its own time
    page._drawing = _SharedLock()


def follow(random):
    """Let this generator decide whether a wait ends before its work does."""
    from bamstudio.gui import jobs
    from bamstudio.gui.dialogs import asking

    jobs.wait = asking.wait = partial(_wait, random)
