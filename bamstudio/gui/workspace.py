"""The base class for workspaces, which are the tabs of the main window."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from bamstudio.gui.document import Document
from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.widgets.basics import GAP, column, configured
from bamstudio.gui.widgets.transport import Transport
from bamstudio.project.document import Project


def splitter(
    name: str, parts: list[QWidget], sizes: Sequence[int], down: bool = False
) -> QSplitter:
    """Return a splitter of the widgets, with default `sizes`. Its layout is saved under `name`."""
    way = Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal
    made = QSplitter(way, handleWidth=GAP, childrenCollapsible=False)
    for part in parts:
        made.addWidget(part)
    made.setSizes(sizes)
    return configured(made, objectName=name, first_sizes=sizes)


class Workspace(QWidget):
    """Base class for the window's tabs. Subclasses must implement `refresh` to show the project.

    Several changes in a row cause one refresh, and a hidden workspace waits until it is shown.
    """

    activity_changed = Signal()
    import_requested = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.transport: Transport | None = None
        self.commands: list[QAction | QMenu | None] = []  # its menu; None is a separator
        self.queues: list[JobQueue] = []
        self.just_opened = True  # the project is new to this workspace, which may then play it
        self.has_side_panels = True  # false while presenting hides them
        self._stale = True
        self.timers: list[QTimer] = []  # of work that is put off
        self._refresh_timer = self.timer(self.refresh_if_stale)
        document.changed.connect(self.refresh_soon)
        document.opened.connect(self._mark_opened)

    def refresh(self, project: Project) -> None:
        raise NotImplementedError

    def export_choice(self) -> dict[str, object]:
        """Return export settings that match the view. An empty figure means the visible one."""
        return {"figure": "", "step": None, "moment": None}

    def follow_playhead(self) -> None:
        """Show the moment that the project now holds, as when a saved figure is brought back."""
        self.just_opened = True
        self.refresh_soon()

    def queue(self, activity: str, finished: Callable[[Any], object] | None = None) -> JobQueue:
        queue = JobQueue(self, activity, overtakes=True)
        queue.may_start.clear()  # a worker would hold up the first picture
        queue.changed.connect(self.activity_changed)
        if finished:
            queue.finished.connect(finished)
        self.queues.append(queue)
        return queue

    def timer(self, run: Callable[[], None]) -> QTimer:
        self.timers.append(timer := QTimer(self, singleShot=True))
        timer.timeout.connect(run)
        return timer

    @property
    def settled(self) -> bool:
        """Whether the workspace shows the current project, with no refresh or job pending."""
        is_due = self._stale or any(timer.isActive() for timer in self.timers)
        return not is_due and not any(queue.busy for queue in self.queues)

    def arrange(self, side: QWidget, centre: QWidget, widths: Sequence[int]) -> None:
        """Lay out the side panels and the main view, with any playback bar beneath."""
        self.side, self.centre = side, centre
        across = splitter("columns", [side, centre], list(widths))
        across.setStretchFactor(0, 1)
        across.setStretchFactor(1, 3)
        self.setLayout(column((across, 1), *filter(None, [self.transport])))

    def show_side_panels(self, visible: bool) -> None:
        if visible != self.has_side_panels:
            self.has_side_panels = visible
            self.side.setVisible(visible)

    def splitters(self) -> dict[str, QSplitter]:
        return {found.objectName(): found for found in self.findChildren(QSplitter)}

    def shut_down(self) -> None:
        for timer in self.timers:
            timer.stop()
        if self.transport:
            self.transport.pause()
        for queue in self.queues:
            queue.close()

    def refresh_soon(self) -> None:
        self._stale = True
        self._refresh_timer.start()

    def _mark_opened(self) -> None:
        self.just_opened = True

    def refresh_if_stale(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh(self.document.project)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh_if_stale()  # at once, so that no click meets a stale control

    def paintEvent(self, event: QPaintEvent) -> None:
        for queue in self.queues:
            if not queue.may_start.is_set():
                QTimer.singleShot(0, self, queue.may_start.set)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.transport:
            self.transport.pause()
