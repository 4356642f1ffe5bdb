"""A queue that runs jobs off the GUI thread. Each new job cancels the one before."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bamstudio.core.errors import InputError
from bamstudio.core.work import Cancelled, Progress, cancellable, chance_to_cancel
from bamstudio.gui.widgets.gesture import gesture

Job = Callable[[Progress], object]
_REPORT_SECONDS = 0.05
_LONGEST_HOLD_SECONDS = 0.5
_GRACE_SECONDS = 0.15  # for a cancelled job to stop, before the next starts beside it
_DRAG_WAIT_MILLISECONDS = 300  # for a job to show something, before a drag's next move cancels it
_MOST_THREADS = 6


class JobQueue(QObject):
    """A runner of background jobs, in which a new job cancels the last and discards its result.

    A job must use only immutable data, and touch no widget. With `overtakes`, a new job does not
    wait for a cancelled one that is slow to stop. Otherwise jobs run strictly in turn, as those
    that write a file or use matplotlib must.
    """

    finished = Signal(object)
    partial = Signal(object)
    failed = Signal(str)  # the input was at fault; any other error is raised on the GUI thread
    stopped = Signal()  # by the user
    changed = Signal()  # of `busy` or `done`
    still_busy = Signal()  # four times a second, while a job runs
    _message = Signal(int, str, object)

    def __init__(self, parent: QObject, activity: str = "Working", overtakes: bool = False) -> None:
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
        self._pool = ThreadPoolExecutor(_MOST_THREADS if overtakes else 1, "bamstudio-job")
        self._unfinished: list[Future[None]] = []
        self._busy_timer = QTimer(self, interval=250)
        self._busy_timer.timeout.connect(self.still_busy)
        self._has_shown = False  # whether the running job has given a partial result
        self._next: Callable[[], None] | None = None
        self._next_timer = QTimer(self, interval=_DRAG_WAIT_MILLISECONDS, singleShot=True)
        self._next_timer.timeout.connect(self._start_next)
        self._message.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job) -> None:
        if self._closed:
            return
        self._generation += 1
        self.done, self.started, self._has_shown = 0.0, time.monotonic(), False
        earlier = [future for future in self._unfinished if not (future.cancel() or future.done())]
        self._unfinished = [*earlier, self._pool.submit(self._run, job, self._generation, earlier)]
        self._set_busy(True)

    def update(self, inputs: object, job: Job) -> None:
        """Submit the job, unless the last one had these inputs and was not cancelled."""
        if inputs != self.inputs:
            self.submit(job)
            self.inputs = inputs

    def when_free(self, start: Callable[[], None]) -> None:
        """Call `start`, which submits a job. In a drag, first let the running job show something.

        If each move of a drag cancelled the last, nothing would show until the drag stopped.
        """
        self._next = start
        if not (gesture.current and self.busy) or self._has_shown:
            self._start_next()
        elif not self._next_timer.isActive():
            self._next_timer.start()

    def _start_next(self) -> None:
        self._next_timer.stop()
        start, self._next = self._next, None
        if start:
            start()

    def cancel(self) -> None:
        self._generation += 1
        self.inputs = self._next = None
        self._set_busy(False)

    def stop(self) -> None:
        """Cancel the running job at the user's request, and emit `stopped`."""
        if self.busy:
            self.cancel()
            self.stopped.emit()

    def close(self) -> None:
        """Cancel the running job and refuse new ones, without waiting for the threads to end."""
        self._closed = True
        self.cancel()
        self.may_start.set()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def join(self, seconds: float | None = None) -> None:
        """Wait up to `seconds` for the threads of a closed queue to end."""
        running = [future for future in self._unfinished if not future.done()]
        if not wait(running, seconds).not_done:
            self._pool.shutdown()

    def _set_busy(self, busy: bool) -> None:
        if busy != self.busy:
            (self._busy_timer.start if busy else self._busy_timer.stop)()
        self.busy = busy
        self.changed.emit()

    def _run(self, job: Job, generation: int, earlier: list[Future[None]]) -> None:
        wait(earlier, _GRACE_SECONDS)
        self.may_start.wait(_LONGEST_HOLD_SECONDS)
        reported = time.monotonic()

        def progress(done: float, partial: object = None) -> None:
            nonlocal reported
            chance_to_cancel()
            if partial is not None or time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                self._latest = done, partial
                if partial is not None and gesture.current:  # a drag's preview is painted first
                    self.may_start.clear()
                self._message.emit(generation, "progress", self._latest)
                self.may_start.wait(_LONGEST_HOLD_SECONDS)

        try:
            with cancellable(lambda: generation != self._generation):
                progress(0)
                outcome = "finished", job(progress)
        except Cancelled:
            return
        except (Exception, SystemExit) as error:
            outcome = "error", error if isinstance(error, Exception) else RuntimeError(repr(error))
        if generation == self._generation:  # or else the queue may be gone
            self._message.emit(generation, *outcome)

    def _deliver(self, generation: int, kind: str, payload: Any) -> None:
        if kind == "progress" and not self.may_start.is_set():
            QTimer.singleShot(0, self, self.may_start.set)
        if generation != self._generation:
            return
        if kind == "progress":
            self.done, partial = payload
            self.changed.emit()
            # If the window lags, it skips a partial result that a newer one has replaced.
            newest = self._latest[1]
            if partial is not None and (newest is None or newest is partial):
                self._has_shown = True
                self.partial.emit(partial)
                self._start_next()
            return
        self._set_busy(False)
        if kind == "finished":
            self.finished.emit(payload)
        elif isinstance(payload, InputError):
            self.failed.emit(str(payload))
        else:
            self.failed.emit("Something went wrong, but your work is unharmed")
            raise payload  # the timer starts any job that waits
        self._start_next()
