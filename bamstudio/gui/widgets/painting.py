"""Paints a tile: square, crisp cells."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPen

from bamstudio.charts.tiles import Tile
from bamstudio.core.arrays import Array
from bamstudio.gui.theme import theme


def as_image(rgb: Array) -> QImage:
    rows, columns, _ = rgb.shape
    pixels = np.ascontiguousarray(rgb)
    return QImage(pixels.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()


def fitted(shape: tuple[int, ...], room: QRectF, ratio: float, largest: float = 1e9) -> QRectF:
    """Where a grid goes in the middle of `room`. Cells take whole pixels unless they are tiny."""
    rows, columns = shape[:2]
    cell = min(room.width() / columns, room.height() / rows, largest)
    if cell * ratio >= 3:
        cell = int(cell * ratio) / ratio
    left, top = room.center().x() - cell * columns / 2, room.center().y() - cell * rows / 2
    return QRectF(
        round(left * ratio) / ratio, round(top * ratio) / ratio, cell * columns, cell * rows
    )


def paint_tile(painter: QPainter, tile: Tile, box: QRectF) -> None:
    rows, columns = tile.values.shape[:2]
    cell = box.width() / columns
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell < 1.5)
    painter.drawImage(box, as_image(tile.rgb(theme.palette)))
    left, top = box.left(), box.top()
    if cell >= 11:
        faint = theme.colour("muted")
        faint.setAlpha(55)
        painter.setPen(QPen(faint, 0))
        painter.drawLines(
            [QLineF(left + n * cell, top, left + n * cell, box.bottom()) for n in range(1, columns)]
            + [QLineF(left, top + n * cell, box.right(), top + n * cell) for n in range(1, rows)]
        )
    painter.setPen(QPen(theme.colour(tile.colour), 2 if tile.mark else 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(box.adjusted(-1, -1, bool(tile.mark), bool(tile.mark)))
    if (crosses := tile.crosses) is not None and cell >= 2:
        arm = cell * (0.3 if cell < 14 else 0.22)
        centres = (np.argwhere(crosses) + 0.5) * cell + (top, left)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(theme.colour("red"), max(1, cell / 9)))
        painter.drawLines(
            [
                QLineF(x - arm, y - way * arm, x + arm, y + way * arm)
                for y, x in centres.tolist()
                for way in (1, -1)
            ]
        )
    painter.restore()
