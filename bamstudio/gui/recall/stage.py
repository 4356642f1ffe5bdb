"""Both layers at the playhead, and the verdict."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from bamstudio.charts.data import Key
from bamstudio.charts.recall.run import candidate_sheet, frame_text, layer_tile
from bamstudio.charts.tiles import Sheet
from bamstudio.gui.widgets.basics import Card, Line, Text, column, holder, next_tab, row, tab_bar
from bamstudio.gui.widgets.grid_view import GridView
from bamstudio.gui.widgets.legend import Legend
from bamstudio.gui.widgets.sheet_view import SheetView, TileArea
from bamstudio.memories.model import Model
from bamstudio.memories.trace import Event, Side
from bamstudio.results.recall import RecallRun

STAGE, COMPARE, LEARNING = range(3)
_CENTRE = Qt.AlignmentFlag.AlignCenter
_STARTING = "Starting the engine…\nThe very first launch compiles it, which takes a little while."
_KEYS = (
    Key("Just on", "orange"),
    Key("Just off", "sky/60"),
    Key("Wrong", "red", marker="cross"),
    Key("Unknown", "unknown"),
)


class RecallStage(Card):
    unit_picked = Signal(str, int)

    def __init__(self) -> None:
        super().__init__("")
        self.run: RecallRun | None = None
        self.tabs = tab_bar("View", ["Stage", "Compare", "Learning"])
        self.next_view = next_tab(self.tabs)
        self.summary = Line("muted", alignment=Qt.AlignmentFlag.AlignRight)
        sides: tuple[Side, ...] = ("x", "y")
        self.layers = {side: GridView(f"{side} layer", "pick") for side in sides}
        self.titles = {side: Line(role="heading") for side in sides}
        self._columns = {
            side: holder(column(self.titles[side], self.layers[side], spacing=2)) for side in sides
        }
        for side, grid in self.layers.items():
            grid.picked.connect(partial(self._pick, side))
        self.arrow = Text("⇄", "verdict")
        self.arrow.setAlignment(_CENTRE)
        self.arrow.setFixedWidth(26)
        self.legend = Legend(centred=True)
        self.legend.show_keys("", _KEYS)
        self.candidates = TileArea("Candidates")
        self.verdict, self.detail = Line(role="verdict"), Line(role="muted", lines=2)
        self._across = layers = row(self._columns["x"], self.arrow, self._columns["y"], spacing=0)
        live = column(layers, self.candidates, self.legend, self.verdict, self.detail, spacing=3)
        live.setStretch(0, 10)

        self.sheet = SheetView("Results")
        self.message = Text(_STARTING, "muted", wrap=True)
        self.message.setAlignment(_CENTRE)
        self._live, self._pages = holder(live), QStackedWidget()
        for page in (self.message, self._live, self.sheet):
            self._pages.addWidget(page)
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.body.addLayout(row(self.tabs, self.summary))
        self.body.addWidget(self._pages, 1)

    @property
    def view(self) -> int:
        return self.tabs.currentIndex()

    def reset(self) -> None:
        self.tabs.setCurrentIndex(STAGE)
        for grid in self.layers.values():
            grid.marked = None

    def show_model(self, model: Model) -> None:
        if not model.trains and self.view == LEARNING:
            self.tabs.setCurrentIndex(STAGE)
        self.tabs.setTabVisible(LEARNING, model.trains)
        self.tabs.updateGeometry()
        self.summary.say(model.summary())

    def show_message(self, text: str) -> None:
        self.run = None
        self.message.setText(text)
        self._pages.setCurrentWidget(self.message)

    def show_sheet(self, sheet: Sheet) -> None:
        self.sheet.show_sheet(sheet)
        self._pages.setCurrentWidget(self.sheet)

    def show_run(self, run: RecallRun) -> None:
        self.run = run
        self._columns["y"].setVisible(not run.memory.one_layer)
        self.arrow.setVisible(not run.memory.one_layer)
        widths = [layer.shape[-1] for layer in run.memory.layers.values()]
        for place, width in enumerate(widths):  # equal cells, unless one layer would dwindle
            self._across.setStretch(2 * place, round(10 * min(width / min(widths), 1.5)))
        self.candidates.setFixedHeight(round(3.6 * self.fontMetrics().height()) + 6)
        self.candidates.setVisible(bool(run.trace.frames.candidates))
        self._pages.setCurrentWidget(self._live)

    def show_frame(self, frame: int) -> None:
        run = self.run
        if run is None:
            return
        frames = run.trace.frames
        states, is_last = frames.state(frame), frame == len(frames) - 1
        for side in run.memory.layers:
            tile = layer_tile(run, frame, side, states[side])
            self.layers[side].show_tile(tile)
            self.titles[side].say(f"{side}:  “{tile.caption}”" if tile.caption else f"{side} layer")
        self.arrow.setText("⇄" if is_last or not frame else "→" if frames.on_y[frame] else "←")
        if is_last:
            mark, tone = ("✓", "good") if run.success else ("✗", "bad")
            self.verdict.say(f"{mark} {run.verdict.text}", tone)
            self.detail.say(run.verdict.hint or run.summary())
        else:
            self.verdict.say("Recalling…", "pending")
            self.detail.say(frame_text(run, frame))
        if frames.candidates:
            step, side = int(frames.steps[frame]), frames.side(frame)
            decided = frames.events[frame] == Event.WINNER
            shape = run.memory.layers[side].shape
            has_any = step in frames.candidates
            sheet = candidate_sheet(frames, step, shape, decided) if has_any else Sheet("", ())
            self.candidates.show_sheet(sheet)

    def _pick(self, side: Side, row: int, column: int) -> None:
        for name, grid in self.layers.items():
            grid.marked = (row, column) if name == side else None
            grid.update()
        if self.run:
            self.unit_picked.emit(side, row * self.run.memory.layers[side].shape[-1] + column)
