"""Work off the GUI thread, where the newest request wins."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from bamstudio.core.errors import InputError
from bamstudio.core.work import Cancelled, Progress

Job = Callable[[Progress], Any]
_REPORT_SECONDS = 0.05
_LONGEST_HOLD_SECONDS = 0.5


class JobQueue(QObject):
    """Runs one job at a time. A new job cancels the last, whose answers are then dropped.

    A job gets a frozen snapshot by closure, and must touch no widget.
    """

    finished = Signal(object)
    partial = Signal(object)
    failed = Signal(str)  # the input was at fault; any other error is raised on the GUI thread
    stopped = Signal()  # by the user
    changed = Signal()  # of `busy` or `done`
    _message = Signal(int, str, object)

    def __init__(self, parent: QObject, activity: str = "Working") -> None:
        super().__init__(parent)
        self.activity = activity  # what the window says while it runs; "" keeps it quiet
        self.inputs: Any = None
        self.busy = False
        self.done = 0.0
        self.started = 0.0
        self.may_start = threading.Event()
        self.may_start.set()
        self._generation = 0
        self._closed = False
        self._pool = ThreadPoolExecutor(1, "bamstudio-lane")
        self._message.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job) -> None:
        if self._closed:
            return
        self._generation += 1
        self.done, self.started = 0.0, time.monotonic()
        self._pool.submit(self._run, job, self._generation)
        self._set_busy(True)

    def update(self, inputs: object, job: Job) -> None:
        """Submit the job, unless the last one had these inputs and was not cancelled."""
        if inputs != self.inputs:
            self.submit(job)
            self.inputs = inputs

    def cancel(self) -> None:
        self._generation += 1
        self.inputs = None
        self._set_busy(False)

    def stop(self) -> None:
        """Cancel at the user's wish."""
        if self.busy:
            self.cancel()
            self.stopped.emit()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        self._pool.shutdown(wait=True, cancel_futures=True)

    def _set_busy(self, busy: bool) -> None:
        self.busy = busy
        self.changed.emit()

    def _run(self, job: Job, generation: int) -> None:
        self.may_start.wait(_LONGEST_HOLD_SECONDS)
        reported = time.monotonic()

        def progress(done: float, partial: Any = None) -> None:
            nonlocal reported
            if generation != self._generation:
                raise Cancelled
            if partial is not None or time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                self._latest = done, partial
                self._message.emit(generation, "progress", self._latest)

        try:
            progress(0)
            self._message.emit(generation, "finished", job(progress))
        except Cancelled:
            pass
        except Exception as error:
            self._message.emit(generation, "error", error)

    def _deliver(self, generation: int, kind: str, payload: Any) -> None:
        if generation != self._generation:
            return
        if kind == "progress":
            self.done, partial = payload
            self.changed.emit()
            # If the window lags, it skips a partial result that a newer one has replaced.
            newest = self._latest[1]
            if partial is not None and (newest is None or newest is partial):
                self.partial.emit(partial)
            return
        self._set_busy(False)
        if kind == "finished":
            self.finished.emit(payload)
        elif isinstance(payload, InputError):
            self.failed.emit(str(payload))
        else:
            self.failed.emit("Something went wrong, but your work is unharmed")
            raise payload
