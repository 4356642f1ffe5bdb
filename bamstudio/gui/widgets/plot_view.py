"""The widget that draws a `Plot` with pyqtgraph and reports mouse actions on it."""

import html
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, repeat

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal, SignalInstance
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPen, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QGraphicsPathItem, QSizePolicy, QWidget

from bamstudio.charts.data import Backdrop, Bars, Label, Plot, Series, ShadedRange, Ticks
from bamstudio.charts.layout import elided, round_ticks, thinned
from bamstudio.gui.theme import theme
from bamstudio.gui.widgets.basics import column
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.legend import PEN_STYLES, SYMBOLS, Legend

_CLICK_PIXELS = 4  # a press that moves no further than this is a click
_LONG_LINE = 1000
_Cache = QGraphicsPathItem.CacheMode
_Show = Callable[..., None]
# pyqtgraph draws a marker's picture again for each new brush or pen, even an equal one.
_brush, _NO_PEN = lru_cache(256)(pg.mkBrush), pg.mkPen(None)


def _pen(
    item: pg.GraphicsObject, colour: str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine
) -> QPen:
    view = item.getViewWidget()
    width *= view.devicePixelRatio() if view else 1  # these pens count device pixels
    caps = Qt.PenCapStyle
    cap = caps.SquareCap if style == Qt.PenStyle.SolidLine else caps.FlatCap
    pen = QPen(theme.colour(colour), width, style, cap)
    pen.setCosmetic(True)
    return pen


def _show_line(item: pg.PlotCurveItem, series: Series) -> None:
    # Separate segments draw far faster than one wide path, but would restart a dash.
    is_short_strokes = np.isnan(series.x).sum() > len(series.x) / 5
    item.setSegmentedLineMode("on" if series.dash == "solid" or is_short_strokes else "off")
    pen = _pen(item, series.colour, series.width, PEN_STYLES[series.dash])
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    if not np.isfinite(x + y).any():
        x = y = np.zeros(0)
    item.setData(x, y, pen=pen, connect="finite", antialias=True)


def _show_points(item: pg.ScatterPlotItem, series: Series) -> None:
    known = np.isfinite(series.x) & np.isfinite(series.y)
    size = series.size[known] if isinstance(series.size, np.ndarray) else series.size
    x, y, brush = series.x[known], series.y[known], _brush(theme.palette[series.colour])
    item.setData(x, y, symbol=SYMBOLS[series.marker], size=size, brush=brush, pen=_NO_PEN)


def _show_band(item: QGraphicsPathItem, series: Series) -> None:
    assert series.band is not None
    low, high = series.band
    known = np.isfinite(low + high)
    x, y = np.r_[series.x[known], series.x[known][::-1]], np.r_[low[known], high[known][::-1]]
    colour = theme.colour(series.colour)
    colour.setAlpha(42)
    item.setPath(pg.arrayToQPath(x, y))
    item.setPen(QPen(Qt.PenStyle.NoPen))
    item.setBrush(colour)


def _show_bars(item: pg.BarGraphItem, bars: Bars) -> None:
    heights = np.nan_to_num(bars.heights)
    item.setOpts(x=bars.x, height=heights, width=bars.width, brush=theme.colour(bars.colour))


def _show_span(item: QGraphicsPathItem, part: tuple[ShadedRange, tuple[float, float]]) -> None:
    span, (low, high) = part
    x, y = np.repeat([span.start, span.end], 2), np.array([low, high, high, low])
    item.setPath(pg.arrayToQPath(x, y))
    item.setPen(QPen(Qt.PenStyle.NoPen))
    item.setBrush(theme.colour(span.colour))


def _show_backdrop(item: pg.ImageItem, backdrop: Backdrop) -> None:
    left, right, low, high = backdrop.extent
    rgb = backdrop.rgb(theme.palette)
    if backdrop.smooth:
        from PIL import Image

        size = np.multiply(rgb.shape[1::-1], max(1, 512 // max(rgb.shape[:2])))
        rgb = np.asarray(Image.fromarray(rgb).resize(tuple(size), Image.Resampling.BICUBIC))
    item.setImage(rgb, autoLevels=False, levels=None)
    item.setRect(QRectF(left, low, right - left, high - low))


def _error_lines(bars: Bars) -> Series:
    assert bars.errors is not None
    ends = np.c_[bars.errors[0], bars.errors[1], np.full(len(bars.x), np.nan)]
    return Series("", np.repeat(bars.x, 3), ends.ravel(), "text", width=1.5)


def _show_label(item: pg.TextItem, label: Label) -> None:
    ground = theme.colour("panel")
    ground.setAlpha(215 * label.boxed)
    item.fill = pg.mkBrush(ground)
    item.textItem.document().setDocumentMargin(2)
    item.setFont(item.getViewWidget().font())
    item.setText(label.text, theme.colour(label.colour))
    item.setPos(label.x, label.y)
    item.updateTextPos()


def _show_playhead(item: pg.InfiniteLine, place: float) -> None:
    item.setPen(_pen(item, "text", 1))
    item.setValue(place)


# What makes the blank item that each of those functions fills.
_BLANK_ITEMS: dict[_Show, Callable[[], pg.GraphicsObject]] = {
    _show_backdrop: lambda: pg.ImageItem(axisOrder="row-major"),
    _show_span: QGraphicsPathItem,
    _show_band: QGraphicsPathItem,
    _show_bars: lambda: pg.BarGraphItem(x=[0], height=[0], width=1, pen=pg.mkPen(None)),
    _show_line: pg.PlotCurveItem,
    _show_points: lambda: pg.ScatterPlotItem(antialias=True),
    _show_label: lambda: pg.TextItem(anchor=(0.5, 0.5)),
    _show_playhead: pg.InfiniteLine,
}


def _parts(plot: Plot) -> dict[_Show, list[tuple[float, object]]]:
    """Return the z-order and the data of a plot's parts, by the function that shows them."""
    series, top = list(enumerate(plot.series)), len(plot.series) + 1
    heights = plot.ranges()[1] if plot.spans else None
    errors = [(-1, _error_lines(bars)) for bars in plot.bars if bars.errors]
    return {
        _show_backdrop: [(-5, plot.backdrop)] if plot.backdrop else [],
        _show_span: [(-4, (span, heights)) for span in plot.spans],
        _show_band: [(-3, it) for _, it in series if it.band],
        _show_bars: [(-2, bars) for bars in plot.bars if len(bars.x)],
        _show_line: [*((z, it) for z, it in series if it.dash != "none"), *errors],
        _show_points: [(z + 0.5, it) for z, it in series if it.marker],
        _show_label: [(top, label) for label in plot.labels],
        _show_playhead: [] if plot.playhead is None else [(top, plot.playhead)],
    }


class _Canvas(pg.GraphicsView):
    """A plot's drawing area, which passes mouse events to its `PlotView` and does not zoom."""

    def __init__(self, owner: "PlotView") -> None:
        self._owner = owner
        self._last: QPointF | None = None  # where the mouse was, while a button is down
        self._is_click = False
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(80, 60)
        # Partial updates miss where the axes were before a resize, and leave a ghost there.
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        gesture.begin()
        self._last, self._is_click = event.position(), True
        self._owner.report(self._owner.pressed, event.position())

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self._pull(event)
            self._owner.dragged.emit(*self._owner.data_at(event.position()))
        elif not self._owner.report(self._owner.hovered, event.position()):
            self._owner.left.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture.end()
        if self._is_click:
            self._owner.report(self._owner.clicked, event.position())
        elif self._last is not None:
            self._owner.released.emit()
        self._last, self._is_click = None, False

    def _pull(self, event: QMouseEvent) -> None:
        if self._last is not None:
            step = event.position() - self._last
            if not self._is_click or step.manhattanLength() > _CLICK_PIXELS:
                self._last, self._is_click = event.position(), False
                primary = event.buttons() == Qt.MouseButton.LeftButton
                self._owner.pulled.emit(step.x(), step.y(), primary)

    def leaveEvent(self, event: QEvent) -> None:
        self._owner.left.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.setAccepted(self._owner.zooms)
        if self._owner.zooms and self._owner.plot:
            notches = event.angleDelta().y() / 120
            self._owner.wheeled.emit(*self._owner.data_at(event.position()), notches)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._owner.fit_axes()


class PlotView(QWidget):
    """A widget that draws a plot, and signals mouse positions in the plot's data coordinates."""

    pressed = Signal(float, float)
    dragged = Signal(float, float)
    hovered = Signal(float, float)
    clicked = Signal(float, float)  # pressed and let go, with no drag
    wheeled = Signal(float, float, float)  # and the notches, if it `zooms`
    pulled = Signal(float, float, bool)  # a drag's step in pixels, and whether by the left button
    released = Signal()  # the end of a drag
    left = Signal()

    def __init__(self, name: str = "Plot") -> None:
        super().__init__(accessibleName=name)
        self.plot: Plot | None = None
        self.keyed = True  # it shows its own legend
        self.unkeyed: set[str] = set()  # names to leave out of the legend
        self.zooms = False
        self._fitted_to: object = None  # what the axes were last fitted to
        self.legend = Legend()
        self.canvas = _Canvas(self)
        # pyqtgraph's PlotItem would make some 70 hidden widgets for its menu, which slow a restyle.
        self._item = pg.GraphicsWidget()
        self._box = pg.ViewBox(self._item, enableMenu=False)
        self._box.disableAutoRange()
        self._left, self._bottom = (
            pg.AxisItem(side, linkView=self._box, parent=self._item) for side in ("left", "bottom")
        )
        self._items: dict[_Show, list[pg.GraphicsObject]] = defaultdict(list)
        self._shown: dict[pg.GraphicsObject, object] = {}  # the data that each item holds
        self.canvas.addItem(self._item)
        self.setLayout(column(self.legend, (self.canvas, 1), spacing=2))
        self._is_styled = False  # a hidden plot takes up the theme when it is shown
        theme.changed.connect(self._restyle)

    def show_plot(self, plot: Plot | None) -> None:
        """Draw a plot, or nothing for None."""
        self.plot = plot
        self._item.setVisible(plot is not None)
        if plot is None:
            self.legend.show_keys("")
            return
        keys = tuple(key for key in plot.legend() if self.keyed and key.name not in self.unkeyed)
        self.legend.show_keys(plot.title, keys, plot.backdrop)
        for show, parts in _parts(plot).items():
            self._show_parts(show, parts)
        self.canvas.viewport().update()  # with the legend; the scene alone repaints a frame later
        self.fit_axes()
        # The scene reports its changes now, or it would have the same picture painted again.
        self.canvas.scene().prepareForPaint()
        QApplication.sendPostedEvents(self.canvas.scene(), QEvent.Type.MetaCall)

    def _show_parts(self, show: _Show, parts: list[tuple[float, object]]) -> None:
        """Show parts of one kind, reusing items and redrawing only those whose data changed."""
        items = self._items[show]
        while len(items) < len(parts):
            items.append(_BLANK_ITEMS[show]())
            if show in {_show_bars, _show_line, _show_points}:
                items[-1].boundingRect = self._box.viewRect  # their own is as slow as painting
            self._box.addItem(items[-1], ignoreBounds=True)
        for item, (depth, part) in zip(items, chain(parts, repeat((0, None))), strict=False):
            item.setVisible(part is not None)
            is_new = part is not self._shown.get(item)
            if part is not None and is_new:
                show(item, part)
            if isinstance(part, Series):  # a long line that stays as it is is drawn just once
                is_kept = not is_new and len(part.x) > _LONG_LINE
                item.setCacheMode(_Cache.DeviceCoordinateCache if is_kept else _Cache.NoCache)
            item.setZValue(depth)
            self._shown[item] = part

    def pixel_at(self, x: float, y: float) -> QPoint:
        """Return the pixel of the canvas at which a data point lies."""
        return self.canvas.mapFromScene(self._box.mapViewToScene(QPointF(x, y)))

    def data_at(self, pixel: QPointF) -> tuple[float, float]:
        point = self._box.mapSceneToView(self.canvas.mapToScene(pixel.toPoint()))
        return point.x(), point.y()

    def nearest_point(self, x: float, y: float, within: float = 14) -> tuple[int, int] | None:
        """Return (series, index) of the nearest marker, or None if none is `within` pixels."""
        scale, best = self._box.viewPixelSize(), None
        for number, series in enumerate(self.plot.series if self.plot else ()):
            gaps = np.hypot((series.x - x) / scale[0], (series.y - y) / scale[1])
            if series.marker and (gaps <= within).any():
                best, within = (number, int(np.nanargmin(gaps))), float(np.nanmin(gaps))
        return best

    def report(self, signal: SignalInstance, pixel: QPointF) -> bool:
        inside = self._box.sceneBoundingRect().adjusted(-6, -6, 6, 6).contains(pixel)
        if inside and self.plot:
            signal.emit(*self.data_at(pixel))
        return bool(inside and self.plot)

    def _restyle(self) -> None:
        self._is_styled = self.isVisible()
        if not self._is_styled:
            return
        self.canvas.setBackground(theme.colour("panel"))
        for axis in (self._left, self._bottom):
            axis.setPen(theme.colour("muted/60"))
            axis.setTextPen(theme.colour("muted"))
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickLength=3, tickTextOffset=3)
            axis.setStyle(hideOverlappingLabels=False, autoExpandTextSpace=False)
        self._fitted_to, self._shown = None, {}
        self.show_plot(self.plot)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._is_styled:
            self._restyle()

    def fit_axes(self) -> None:
        plot = self.plot
        if plot is None:
            return
        ranges = plot.ranges()
        looks = plot.axes, plot.square, plot.y_down, plot.x_label, plot.y_label
        inputs = ranges, looks, plot.x_ticks, plot.y_ticks, self.canvas.size(), self.font()
        if inputs == self._fitted_to:
            return
        self._fitted_to = inputs
        metrics = QFontMetricsF(self.font())
        line, measure = metrics.height(), metrics.horizontalAdvance
        x_span, y_span = (high - low for low, high in ranges)
        above, after = (line / 2, line) if plot.axes else (0, 0)
        below = (6 + line * (1 + bool(plot.x_label))) * plot.axes
        height = max(self.canvas.height() - above - below, 10)
        y_ticks = plot.y_ticks
        if y_ticks is None:
            y_ticks = round_ticks(ranges[1], min(6, max(3, int(height / (2 * line)))))
        widest = max((measure(text) for _, text in y_ticks), default=0)
        before = (widest + 8 + (line + 3) * bool(plot.y_label)) * plot.axes
        width = max(self.canvas.width() - before - after, 10)
        spare_x = spare_y = 0.0
        if plot.square:
            scale = min(width / x_span, height / y_span)
            spare_x, spare_y = (width - scale * x_span) / 2, (height - scale * y_span) / 2
            width, height = scale * x_span, scale * y_span
        x_ticks = plot.x_ticks
        if x_ticks is None:
            x_ticks = round_ticks(ranges[0], min(10, int(width / (4 * line))))

        whole = tuple((at, getattr(it, "whole", it).partition(" → ")[0]) for at, it in x_ticks)
        if len(thinned(whole, x_span, width, lambda text: measure(text) + 8)) == len(whole) > 1:
            x_ticks = whole
        x_ticks = thinned(x_ticks, x_span, width, lambda text: measure(text) + 4)
        y_ticks = thinned(y_ticks, y_span, height, lambda _: 0.9 * line)
        x_label = elided(plot.x_label, width + line, measure)
        y_label = elided(plot.y_label, height + 1.2 * line, measure)
        self._set_axis(self._bottom, plot, x_ticks, x_label)
        self._set_axis(self._left, plot, y_ticks, y_label)
        box = QRectF(QRectF(before + spare_x, above + spare_y, width, height).toRect())
        self._left.setWidth(before)
        self._left.setGeometry(box.left() - before, box.top(), before, box.height())
        self._bottom.setHeight(below)
        self._bottom.setGeometry(box.left(), box.bottom(), box.width(), below)
        self._box.setGeometry(box)
        self._box.invertY(plot.y_down)
        self._box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def _set_axis(self, axis: pg.AxisItem, plot: Plot, ticks: Ticks, label: str) -> None:
        axis.setVisible(plot.axes)
        axis.setTickFont(self.font())
        axis.setTicks([list(ticks)])
        axis.label.setFont(self.font())
        axis.setLabel(html.escape(label), color=theme.palette["muted"])
