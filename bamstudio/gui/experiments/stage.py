"""A study's result as it fills in. Each point says what it is, and can be clicked."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from bamstudio.figures.charts import Plot
from bamstudio.figures.studies.board import Board, Spot
from bamstudio.gui.widgets.basics import Line, column, row
from bamstudio.gui.widgets.plate_view import PlateView
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.gui.widgets.table_view import TableView

HINT = "Point at a result to read it, and click it to open the very case behind it."


class Stage(QWidget):
    chosen = Signal(object)  # a Spot

    def __init__(self, tools: QWidget) -> None:
        """`tools` stand beside the readout."""
        super().__init__()
        self.board: Board | None = None
        self.plates = PlateView("Results")
        self.readout = Line(lines=2, alignment=Qt.AlignmentFlag.AlignLeft)
        layout = column(self.plates, row(self.readout, tools), spacing=2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.plates.hovered.connect(lambda *place: self._read(self._spot_at(*place)))
        self.plates.pressed.connect(lambda *place: self._choose(self._spot_at(*place)))
        self.plates.touched.connect(lambda *cell: self._read(self._spot(*cell)))
        self.plates.left.connect(lambda: self._read(None))
        self.plates.picked.connect(lambda *cell: self._choose(self._spot(*cell)))

    def show_board(self, board: Board) -> None:
        if self.board is None:
            self._read(None)
        self.board = board
        self.plates.show_plate(board.plate)
        alone = [row[0].chart for row in board.rows if len(row) == 1]
        for part, view in zip(board.parts, self.plates.views, strict=True):
            if isinstance(view, TableView) and part.chart in alone:  # the plots get the rest
                view.cells.setSizeAdjustPolicy(view.cells.SizeAdjustPolicy.AdjustToContents)
                view.cells.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_message(self, text: str) -> None:
        self.board = None
        self.plates.show_message(text)
        self.readout.say("")

    def _spot(self, chart: int, first: int, second: int) -> Spot | None:
        return self.board.parts[chart].spot(first, second) if self.board else None

    def _spot_at(self, chart: int, x: float, y: float) -> Spot | None:
        view = self.plates.views[chart]
        assert isinstance(view, PlotView) and isinstance(view.plot, Plot)
        if view.plot.backdrop is None:
            point = view.nearest_point(x, y)
        else:
            rows, columns = view.plot.backdrop.values.shape
            point = (
                (round(y), round(x)) if 0 <= round(y) < rows and 0 <= round(x) < columns else None
            )
        spot = self._spot(chart, *point) if point else None
        shapes = Qt.CursorShape
        view.canvas.viewport().setCursor(
            shapes.PointingHandCursor if spot and spot.case else shapes.ArrowCursor
        )
        return spot

    def _read(self, spot: Spot | None) -> None:
        self.readout.say(spot.text if spot else HINT, "" if spot else "pending")

    def _choose(self, spot: Spot | None) -> None:
        if spot:
            self._read(spot)
            self.chosen.emit(spot)
