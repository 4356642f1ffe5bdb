"""The layout that MAL's settling and learning views share: a map, charts and a caption."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from bamstudio.gui.widgets.basics import ElidedLabel, column, holder, row
from bamstudio.gui.widgets.plot_view import PlotView

_MAX_MAP_SHARE = 0.62  # of the view's width
_ROOMY_LINES = 28  # charts this many lines of text wide also hold the header and caption


class MapStage(QWidget):
    """Base class for views with a square map and charts beside it.

    Subclasses must implement `redraw`, and add their widgets to `head` and `beside`.
    """

    def __init__(self, name: str) -> None:
        super().__init__()
        self.head, self.beside = row(), column(spacing=8)
        self._top, self.map, self.side = holder(self.head), PlotView(name), holder(self.beside)
        self.caption = ElidedLabel(lines=2, alignment=Qt.AlignmentFlag.AlignLeft)
        for watched in (self.map.canvas, self.side):
            watched.installEventFilter(self)
        for part in (self.map, self.side):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(4)
        self._grid.setRowStretch(1, 1)
        self._place(roomy=False)
        self._grid.addWidget(self.side, 1, 1)

    def redraw(self) -> None:
        """Draw the current frame again, after the view has been resized."""
        raise NotImplementedError

    def cell_pixels(self, size: int) -> float:
        return min(self.map.canvas.width(), self.map.canvas.height()) / size

    def _place(self, roomy: bool) -> None:
        """Put the header and caption in the charts' column if `roomy`, else across the view."""
        self._roomy, first = roomy, int(roomy)
        for part, place in (
            (self._top, (0, first, 1, 2 - first)),
            (self.map, (1 - first, 0, 1 + 2 * first, 1)),
            (self.caption, (2, first, 1, 2 - first)),
        ):
            self._grid.removeWidget(part)
            self._grid.addWidget(part, *place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Make the map about as wide as it is tall, and give the charts the remaining width."""
        line = self.fontMetrics().height()
        tall = self.height() - 2 * line  # less the legend
        roomy = self.width() - tall > _ROOMY_LINES * line
        if roomy != self._roomy:
            self._place(roomy)
        if not roomy:
            tall -= self._top.sizeHint().height() + self.caption.sizeHint().height()
        wide = max(1, min(tall, round(_MAX_MAP_SHARE * self.width())))
        self._grid.setColumnStretch(0, wide)
        self._grid.setColumnStretch(1, max(1, self.width() - wide - 12))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.redraw()
        return False
