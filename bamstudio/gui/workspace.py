"""What the window asks of each workspace."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QVBoxLayout, QWidget

from bamstudio.gui.document import Document
from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.widgets.basics import GAP, splitter
from bamstudio.gui.widgets.transport import Transport
from bamstudio.project.document import Project


def _is_closed(panel: QWidget) -> bool:
    """Hidden on purpose, and not merely yet to be shown."""
    return panel.isHidden() and panel.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)


class Workspace(QWidget):
    """Widgets send edits to the document; `refresh` then brings them in line with it.

    Many changes cause one refresh, and a hidden workspace none until it shows.
    """

    activity_changed = Signal()
    import_requested = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.transport: Transport | None = None
        self.commands: list[QAction | QMenu | None] = []  # its menu; None is a separator
        self.side_panels: list[QWidget] = []  # hidden for a lecture
        self.queues: list[JobQueue] = []
        self.just_opened = True  # the project is new to this workspace, which may then play it
        self.has_side_panels = True  # false while they are hidden for a lecture
        self._put_away: list[QWidget] = []
        self._stale = True
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._refresh_if_shown)
        document.changed.connect(self.refresh_soon)
        document.opened.connect(self._mark_opened)

    def refresh(self, project: Project) -> None:
        raise NotImplementedError

    def export_choice(self) -> dict[str, Any]:
        """The export settings that match what is on show. No figure means the first in view."""
        return {"figure": "", "moment": self.transport.moment if self.transport else 1.0}

    def queue(self, activity: str) -> JobQueue:
        queue = JobQueue(self, activity, overtakes=True)
        queue.may_start.clear()  # a worker would hold up the first picture
        queue.changed.connect(self.activity_changed)
        self.queues.append(queue)
        return queue

    @property
    def settled(self) -> bool:
        """Whether what is on show is the project as it stands."""
        return not self._stale and not any(queue.busy for queue in self.queues)

    def arrange(
        self, left: QWidget | None, centre: QWidget, right: QWidget | None, widths: Sequence[int]
    ) -> None:
        """Side panels around a stage that takes the spare room, over the transport bar."""
        columns = [column for column in (left, centre, right) if column is not None]
        self.centre = centre
        self.side_panels = [column for column in columns if column is not centre]
        across = splitter("columns", Qt.Orientation.Horizontal, columns, widths)
        for index, column in enumerate(columns):
            across.setStretchFactor(index, 3 if column is centre else 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(GAP)
        layout.addWidget(across, 1)
        if self.transport:
            layout.addWidget(self.transport)

    def show_side_panels(self, visible: bool) -> None:
        """Hide them all, or bring back those that were open."""
        if visible != self.has_side_panels:
            self.has_side_panels = visible
            if not visible:
                self._put_away = [panel for panel in self.side_panels if not _is_closed(panel)]
            for panel in self._put_away:
                panel.setVisible(visible)

    def splitters(self) -> dict[str, QSplitter]:
        return {found.objectName(): found for found in self.findChildren(QSplitter)}

    def shut_down(self) -> None:
        self._soon.stop()
        if self.transport:
            self.transport.pause()
        for queue in self.queues:
            queue.close()

    def refresh_soon(self) -> None:
        self._stale = True
        self._soon.start()

    def _mark_opened(self) -> None:
        self.just_opened = True

    def _refresh_if_shown(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self.refresh(self.document.project)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_shown()  # at once, so that no click meets a stale control

    def paintEvent(self, event: QPaintEvent) -> None:
        for queue in self.queues:
            if not queue.may_start.is_set():
                QTimer.singleShot(0, self, queue.may_start.set)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.transport:
            self.transport.pause()
