"""Why one unit is as it is."""

from bamstudio.charts.data import ChartGrid, Plot
from bamstudio.charts.recall.run import push_plot
from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.widgets.basics import Card, Text
from bamstudio.gui.widgets.chart_grid_view import ChartGridView
from bamstudio.memories.explain import explain_unit
from bamstudio.memories.trace import Side
from bamstudio.results.recall import RecallRun

_INVITATION = "Click a cell of either layer to see which pairs push it, and what a flip would do."


class UnitPanel(Card):
    def __init__(self, queue: JobQueue) -> None:
        self.story, self.pushes = Text(_INVITATION, "muted", wrap=True), ChartGridView("Pushes")
        super().__init__("This unit", self.story, self.pushes)
        self.body.setStretch(2, 1)
        self._queue = queue
        self._run: RecallRun | None = None
        self._unit: tuple[Side, int] | None = None
        self._frame = 0
        queue.finished.connect(self._tell)

    def forget(self) -> None:
        self._unit = None

    def watch(self, side: Side, unit: int) -> None:
        self._unit = side, unit
        self.show_frame(self._frame)

    def show_run(self, run: RecallRun | None) -> None:
        self._run = run
        if run is None:
            self.show_frame(0)

    def show_frame(self, frame: int) -> None:
        run, self._frame = self._run, frame
        layer = run.memory.layers.get(self._unit[0]) if run and self._unit else None
        if run is None or self._unit is None or layer is None or self._unit[1] >= layer.units:
            self._queue.cancel()
            self._tell(("This unit", _INVITATION, None))
            return
        side, unit = self._unit
        row, column = divmod(unit, layer.shape[-1])

        def job(progress: object) -> tuple[str, str, Plot | None]:
            story = explain_unit(run.memory, run.trace, frame, side, unit)
            plot = push_plot(run, story.pushes) if len(story.pushes) else None
            return f"This unit: {side}, row {row + 1}, column {column + 1}", story.text, plot

        self._queue.submit(job)

    def _tell(self, told: tuple[str, str, Plot | None]) -> None:
        self.heading.setText(told[0])
        self.story.setText(told[1])
        self.pushes.show_chart_grid(ChartGrid(((told[2],),) if told[2] else ()))
