"""What the views of the step at the playhead share: they work it out off the GUI thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.gui.jobs import JobQueue
from bamstudio.results.recall import RecallRun


class StepView(QWidget):
    """A subclass owes `job` and `present`.

    A step that is being worked out is left to finish, and then the newest is started. So a slow
    one skips frames, and playback neither waits for it nor starves it.
    """

    def __init__(self) -> None:
        super().__init__()
        self.commands: list[QAction] = []
        self.run: RecallRun | None = None
        self.frame = 0
        self._is_stale = False
        self._sizes: list[int] = []
        self.queue = JobQueue(self, "", overtakes=True)
        self.queue.finished.connect(self._finish)
        self.queue.failed.connect(lambda _: self._finish(None))

    def job(self, run: RecallRun, frame: int) -> Callable[[], Any]:
        """The work for a frame. It must touch no widget."""
        raise NotImplementedError

    def present(self, result: Any) -> None:
        """Show what the job gave, or nothing."""
        raise NotImplementedError

    def forget(self) -> None:
        """Drop what the user chose, since the layers are no longer the same."""

    @property
    def settled(self) -> bool:
        return not self.queue.busy and not (self._is_stale and self.isVisible())

    def show_run(self, run: RecallRun | None) -> None:
        if run is not self.run:
            self.run = run
            self.frame = min(self.frame, len(run.trace.frames) - 1) if run else 0
            if run is None:
                self.queue.cancel()
                self.present(None)
            else:
                known, self._sizes = self._sizes, [it.units for it in run.memory.layers.values()]
                if known and known != self._sizes:
                    self.queue.cancel()  # it may be a long one
                    self.forget()
            self.renew()

    def show_frame(self, frame: int) -> None:
        if frame != self.frame:
            self.frame = frame
            self.renew()

    def renew(self) -> None:
        self._is_stale = self.run is not None
        if self.run and self.isVisible() and not self.queue.busy:
            self._is_stale = False
            job = self.job(self.run, min(self.frame, len(self.run.trace.frames) - 1))
            self.queue.submit(lambda progress: job())

    def _finish(self, result: Any) -> None:
        self.present(result)
        if self._is_stale:
            self.renew()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.renew()
