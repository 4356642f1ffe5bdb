"""The widget that shows the arithmetic of one particle's turn."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bamstudio.charts.mal.arithmetic import Line, typeset
from bamstudio.gui.widgets.brush import Brush

_USUAL_SIZE = 46, 39  # in ems; room for this is kept, so that the text keeps its size


class ArithmeticPage(QWidget):
    """A page of lines, in the largest text at which they all fit."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Arithmetic")
        self.lines: list[Line] = []
        self._brush = Brush(self.font())

    def show_lines(self, lines: list[Line]) -> None:
        self.lines = lines
        self.setAccessibleDescription("\n".join(" ".join((it.text, *it.numbers)) for it in lines))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.lines:
            wide, tall = _USUAL_SIZE
            page = typeset(self.lines, wide, self._brush.ruler)
            em = max(int(min(self.width() / page.width, self.height() / max(page.height, tall))), 1)
            with QPainter(self) as painter:
                page = typeset(self.lines, min(self.width() / em, 1.2 * wide), self._brush.ruler)
                self._brush.paint(painter, page.marks, em)
