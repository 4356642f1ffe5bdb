"""The view that replays MAL's learning: the slopes, the error curve and the stable letters."""

import numpy as np
from PySide6.QtCore import Signal

from bamstudio.charts.mal import learning as charts
from bamstudio.core.arrays import Array
from bamstudio.gui.mal.map_stage import MapStage
from bamstudio.gui.widgets.basics import tooltip
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.gui.widgets.sheet_view import SheetView
from bamstudio.mal.learning import SlopeLearning
from bamstudio.patterns.sets import PatternSet


class LearningView(MapStage):
    sought = Signal(float)  # a snapshot, for the playhead

    def __init__(self) -> None:
        super().__init__("Slopes")
        self.learning: SlopeLearning | None = None
        self._stored = PatternSet(np.zeros(0), ())
        self._frame: int | None = None
        self.errors, self.letters = PlotView("Error curve"), SheetView("Stable letters")
        self.errors.setToolTip(tooltip("Click or drag to go to a step."))
        for signal in (self.errors.pressed, self.errors.dragged):
            signal.connect(self._seek)
        self.beside.addWidget(self.errors, 1)
        self.beside.addWidget(self.letters, 1)

    def load(self, learning: SlopeLearning, stored: PatternSet) -> None:
        self.learning, self._stored, self._frame = learning, stored, None

    def seconds(self) -> Array:
        """Return how long to show each snapshot, which is brief once all letters are stable."""
        assert self.learning is not None
        return np.where(self.learning.stable[:-1].all(axis=1), 0.05, 0.3)

    def redraw(self) -> None:
        frame, self._frame = self._frame, None
        self.show_position(frame or 0)

    def show_position(self, position: float) -> None:
        learning, stored = self.learning, self._stored
        if (
            learning is None
            or (frame := min(int(position), len(learning.steps) - 1)) == self._frame
        ):
            return
        self._frame = frame
        cell = self.cell_pixels(stored.values.shape[1])
        self.map.show_plot(charts.slopes_plot(learning, stored, frame, cell))
        self.errors.show_plot(charts.error_plot(learning, frame))
        self.letters.show_sheet(charts.stable_sheet(learning, stored, frame))
        self.caption.say(charts.learning_text(learning, frame))

    def _seek(self, x: float) -> None:
        if self.learning:
            self.sought.emit(np.abs(charts.step_places(self.learning.steps) - x).argmin())
