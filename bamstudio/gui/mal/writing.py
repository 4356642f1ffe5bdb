"""The pad for handwriting."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QTabletEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bamstudio.core.arrays import Array
from bamstudio.gui.theme import theme

_USUAL_WIDTH = 0.025  # of the pen, as a share of the pad


class WritingPad(QWidget):
    """A pad for handwriting. `written` emits each stroke as rows of x, y and width in 0 to 1."""

    written = Signal(object)
    wiped = Signal()

    def __init__(self) -> None:
        super().__init__(accessibleName="Writing pad")
        self.pen_width = _USUAL_WIDTH
        self._pressure = 1.0
        self._shown: Array = np.zeros((0, 4))
        self._stroke: list[tuple[float, float, float]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(80, 80)

    def show_pen(self, pen: Array | None) -> None:
        self._shown = np.zeros((0, 4)) if pen is None else pen
        self.update()

    def page(self) -> QRectF:
        side = min(self.width(), self.height()) - 2
        return QRectF((self.width() - side) / 2, 1, side, side)

    def tabletEvent(self, event: QTabletEvent) -> None:
        self._pressure = 0.5 + event.pressure()
        event.ignore()  # Qt then sends it on as a mouse event

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self._stroke = []
            self.wiped.emit()
        elif self.page().contains(event.position()):
            self._stroke = []
            self._extend(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            self._extend(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            self._extend(event.position())
            self._shown, stroke = self._points(), np.array(self._stroke)
            self._stroke, self._pressure = [], 1.0
            self.written.emit(stroke)

    def _extend(self, place: QPointF) -> None:
        page = self.page()
        offset = (place - page.topLeft()) / page.width()
        x, y = np.clip([offset.x(), offset.y()], 0, 1)
        self._stroke.append((x, y, self.pen_width * self._pressure))
        self.update()

    def _points(self) -> Array:
        stroke = np.reshape(self._stroke, (-1, 3))
        return np.r_[self._shown, np.c_[stroke, np.arange(len(stroke)) == 0]]

    def paintEvent(self, event: QPaintEvent) -> None:
        page, points = self.page(), self._points()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("border"))
            painter.setBrush(theme.colour("paper"))
            painter.drawRoundedRect(page, 8, 8)
            if not len(points):
                painter.setPen(theme.colour("muted"))
                painter.drawText(
                    page, Qt.AlignmentFlag.AlignCenter, "Write a letter here,\nat any size"
                )
            last = QPointF()
            for x, y, width, starts in points.tolist():
                here = page.topLeft() + QPointF(x, y) * page.width()
                pen = QPen(theme.colour("ink"), width * page.width())
                pen.setCapStyle(Qt.PenCapStyle.RoundCap)
                painter.setPen(pen)
                painter.drawLine(here + QPointF(0.01, 0) if starts else last, here)
                last = here
