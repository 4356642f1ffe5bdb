"""The energy trace and each pair's pull, tied to the playhead."""

from dataclasses import replace

from PySide6.QtCore import Signal

from bamstudio.charts.data import Plot
from bamstudio.charts.recall.run import run_energy_plot, weight_plot
from bamstudio.gui.widgets.basics import Card, row
from bamstudio.gui.widgets.plot_view import PlotView
from bamstudio.results.recall import RecallRun


class RunPlots(Card):
    sought = Signal(float)

    def __init__(self) -> None:
        self.energy, self.pull = PlotView("Energy"), PlotView("Pull of each pair")
        both = row(self.energy, self.pull, spacing=14)
        both.setStretch(0, 6)
        both.setStretch(1, 5)
        super().__init__("", both)
        self._run: RecallRun | None = None
        self._trace, self._weights_shown = Plot(), -1
        self.energy.pressed.connect(self._seek)
        self.energy.dragged.connect(self._seek)

    def show_run(self, run: RecallRun | None) -> None:
        self._run, self._weights_shown = run, -1
        self.pull.show()
        if run is None:
            self.energy.show_plot(None)
            self.pull.show_plot(None)
        else:
            self._trace = run_energy_plot(run)

    def show_alone(self, plot: Plot) -> None:
        self._run = None
        self.pull.hide()
        self.energy.show_plot(plot)

    def show_frame(self, frame: int) -> None:
        if self._run is None:
            return
        self.energy.show_plot(replace(self._trace, playhead=frame))
        if self._weights_shown != (index := self._run.weights_index(frame)):
            self._weights_shown = index
            self.pull.show_plot(weight_plot(self._run, frame))

    def _seek(self, frame: float, energy: float) -> None:
        if self._run:
            self.sought.emit(frame)
