"""Code that paints the text, lines and shapes of a `Drawing` with Qt."""

from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen, QPolygonF

from bamstudio.charts.drawing import Face, Mark, Patch, Polylines, TextMark
from bamstudio.gui.theme import theme
from bamstudio.gui.widgets.painting import as_image

_REFERENCE = 100  # pixels: text is measured at this size
_DROP = 0.35  # from the middle of a line to its baseline, in ems


class Brush:
    """A helper that measures text and paints a drawing's text and shapes in one font family."""

    def __init__(self, font: QFont) -> None:
        self._base = QFont(font)
        self._base.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._font = lru_cache(64)(self._make_font)
        self.ruler = lru_cache(8192)(self._width)

    def _make_font(self, face: Face, pixels: int) -> QFont:
        font = QFont(self._base)
        font.setPixelSize(max(pixels, 1))
        font.setItalic(face == "italic")
        font.setBold(face == "bold")
        return font

    def _width(self, text: str, face: Face) -> float:
        return QFontMetricsF(self._font(face, _REFERENCE)).horizontalAdvance(text) / _REFERENCE

    def paint(self, painter: QPainter, marks: Iterable[Mark], em: float) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        style = None
        for mark in marks:
            if isinstance(mark, TextMark):
                pixels = int(em * mark.scale + 0.25)
                if style != (style := (mark.face, pixels, mark.colour)):
                    painter.setFont(self._font(mark.face, pixels))
                    painter.setPen(theme.colour(mark.colour))
                back = mark.anchor and mark.anchor * pixels * self.ruler(mark.text, mark.face)
                painter.drawText(
                    QPointF(em * mark.x - back, em * mark.y + _DROP * pixels), mark.text
                )
                continue
            style = None
            if isinstance(mark, Polylines):
                _paint_strokes(painter, mark, em)
                continue
            box = QRectF(*(em * length for length in mark.box))
            if isinstance(mark, Patch):
                edge = QPen(theme.colour(mark.edge), em * mark.width) if mark.edge else None
                painter.setPen(edge or Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(mark.fill) if mark.fill else Qt.BrushStyle.NoBrush)
                (painter.drawEllipse if mark.is_round else painter.drawRect)(box)
            else:
                is_fine = mark.values.shape[1] > box.width()
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_fine)
                painter.drawImage(box, as_image(mark.rgb(theme.palette)))


def _paint_strokes(painter: QPainter, strokes: Polylines, em: float) -> None:
    # Qt draws lines of up to one pixel many times faster than wider ones.
    width = 1 if len(strokes.paths) > 60 else max(em * strokes.width, 1)
    dash = Qt.PenStyle.DashLine if strokes.dashed else Qt.PenStyle.SolidLine
    painter.setPen(QPen(theme.colour(strokes.colour), width, dash, Qt.PenCapStyle.FlatCap))
    paths = em * strokes.paths
    if paths.shape[1] == 2:
        painter.drawLines([QLineF(*ends) for ends in paths.reshape(-1, 4).tolist()])
        return
    if paths.shape[1] == 4:  # a bracket is crisp on whole pixels
        paths = paths.round() + 0.5 * (round(width) % 2)
    for path in paths.tolist():
        painter.drawPolyline(QPolygonF([QPointF(*point) for point in path]))
