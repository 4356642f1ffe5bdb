"""A square map with charts beside it and a caption beneath, as settling and learning both have."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from bamstudio.gui.widgets.basics import Line, column, holder, row
from bamstudio.gui.widgets.plot_view import PlotView

_MOST_WIDTH = 0.62  # the map's share


class MapStage(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.map, self.caption = PlotView(name), Line(lines=2, alignment=Qt.AlignmentFlag.AlignLeft)
        self.map.canvas.installEventFilter(self)
        self.beside: QVBoxLayout = column(spacing=8)
        side = holder(self.beside)
        for part in (self.map, side):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._across = row(self.map, side, spacing=12)
        self.body = column(self._across, self.caption)
        self.body.setStretch(0, 1)
        self.setLayout(self.body)

    def redraw(self) -> None:
        """Draw the same moment again, for a new size."""
        raise NotImplementedError

    def cell_pixels(self, size: int) -> float:
        return min(self.map.canvas.width(), self.map.canvas.height()) / size

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The map is as wide as it can be tall, and the charts get the rest."""
        tall = self._across.geometry().height() - 2 * self.fontMetrics().height()
        wide = max(1, min(tall, round(_MOST_WIDTH * self.width())))
        self._across.setStretch(0, wide)
        self._across.setStretch(1, max(1, self.width() - wide - self._across.spacing()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.redraw()
        return False
