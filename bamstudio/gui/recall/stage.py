"""Both layers at the playhead, and the verdict."""

import math
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStackedWidget

from bamstudio.charts.recall.pictures import (
    difference_tile,
    layer_tile,
    run_keys,
    shows_difference,
)
from bamstudio.charts.recall.run import candidate_sheet, frame_text, layer_name
from bamstudio.charts.tiles import Sheet
from bamstudio.gui.widgets.basics import (
    Card,
    Line,
    Text,
    column,
    holder,
    next_tab,
    row,
    tab_bar,
    tooltip,
)
from bamstudio.gui.widgets.grid_view import GridView
from bamstudio.gui.widgets.legend import Legend
from bamstudio.gui.widgets.sheet_view import SheetView, TileArea, as_keys
from bamstudio.memories.model import Model
from bamstudio.memories.trace import Event, Side
from bamstudio.results.recall import RecallRun

STAGE, COMPARE, LEARNING = range(3)
_CENTRE = Qt.AlignmentFlag.AlignCenter
_STARTING = "Starting the engine…\nThe very first launch compiles it, which takes a little while."
_VIEW_TIPS = {
    STAGE: "Watch the recall, step by step.",
    COMPARE: "See where each way of updating the units ends, from the same cue.",
    LEARNING: "Watch the memory learn its vectors.",
}
_ERROR_TIP = "How far each pixel is from the target. Full red is half the way from black to white."
_LEGEND_TIP = (
    "The target is the stored pattern that the cue came from, or else the nearest one. "
    "A wrong unit differs from it, and an unknown unit has no value yet."
)
_Direction = QBoxLayout.Direction


class RecallStage(Card):
    unit_picked = Signal(str, int)

    def __init__(self) -> None:
        super().__init__("")
        self.run: RecallRun | None = None
        self._playing, self._frame = False, 0
        self.tabs = tab_bar("View", ["Stage", "Compare", "Learning"])
        for view, tip in _VIEW_TIPS.items():
            self.tabs.setTabToolTip(view, tooltip(tip))
        self.next_view = next_tab(self.tabs)
        self.summary = Line("muted", alignment=Qt.AlignmentFlag.AlignRight)
        sides: tuple[Side, ...] = ("x", "y")
        self.layers = {side: GridView(f"{side} layer", "pick") for side in sides}
        self.titles = {side: Line(role="heading") for side in sides}
        self.errors = {side: GridView(f"Error in {side}") for side in sides}
        self._error_parts, self._stacks, self._columns = {}, {}, {}
        for side, grid in self.layers.items():
            title = Line(role="muted")
            title.say("Error")
            self._error_parts[side] = holder(column(title, self.errors[side], spacing=2))
            self._error_parts[side].setToolTip(tooltip(_ERROR_TIP))
            state = column(self.titles[side], grid, spacing=2)
            self._stacks[side] = column(state, self._error_parts[side])
            self._columns[side] = holder(self._stacks[side])
            grid.setToolTip(tooltip("Click a unit to see why it is as it is."))
            grid.picked.connect(partial(self._pick, side))
        self.arrow = Text("⇄", "verdict")
        self.arrow.setAlignment(_CENTRE)
        self.arrow.setFixedWidth(26)
        self.legend = Legend(centred=True)
        self.legend.setToolTip(tooltip(_LEGEND_TIP))
        self.arrow.setToolTip(
            tooltip("The layers take turns: each sets the other, in a half-step.")
        )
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

    @property
    def playing(self) -> bool:
        """Whether the playhead is moving. The workspace sets it."""
        return self._playing

    @playing.setter
    def playing(self, playing: bool) -> None:
        self._playing = playing
        self._say_progress()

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
        self._frame = min(self._frame, len(run.trace.frames) - 1)
        two = len(run.memory.layers) == 2
        self._columns["y"].setVisible(two)
        self.arrow.setVisible(two)
        self.legend.show_keys("", as_keys(run_keys(run)))
        for side in run.memory.layers:
            self._error_parts[side].setVisible(shows_difference(run, side))
            stack = self._stacks[side]
            stack.setDirection(_Direction.TopToBottom if two else _Direction.LeftToRight)
            stack.setStretch(0, 2)
            stack.setStretch(1, 1)
        widths = [layer.shape[1] for layer in run.memory.layers.values()]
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
        self._frame = frame
        for side in run.memory.layers:
            tile = layer_tile(run, frame, side, states[side])
            self.layers[side].show_tile(tile)
            name = f"{side}:  “{tile.caption}”" if tile.caption else layer_name(run, side)
            self.titles[side].say(name)
            if not self._error_parts[side].isHidden():
                self.errors[side].show_tile(difference_tile(run, side, states[side]))
        self.arrow.setText("⇄" if is_last or not frame else "→" if frames.on_y[frame] else "←")
        if is_last:
            mark, tone = ("✓", "good") if run.success else ("✗", "bad")
            self.verdict.say(f"{mark} {run.verdict.text}", tone)
            self.detail.say(run.verdict.hint or run.summary())
        else:
            self._say_progress()
            self.detail.say(frame_text(run, frame))
        if frames.candidates:
            step, side = int(frames.steps[frame]), frames.side(frame)
            decided = frames.events[frame] == Event.WINNER
            shape = run.memory.layers[side].shape
            has_any = step in frames.candidates
            sheet = candidate_sheet(frames, step, shape, decided) if has_any else Sheet("", ())
            self.candidates.show_sheet(sheet)

    def _say_progress(self) -> None:
        if self.run and self._frame < len(self.run.trace.frames) - 1:
            paused = "Paused" if self._frame else "Ready to recall"
            self.verdict.say("Recalling…" if self._playing else paused, "pending")

    def _pick(self, side: Side, row: int, column: int) -> None:
        for name, grid in self.layers.items():
            grid.marked = (row, column) if name == side else None
            grid.update()
        if self.run and side in self.run.memory.layers:  # a colour pixel goes by its first unit
            shape = self.run.memory.layers[side].shape
            self.unit_picked.emit(side, (row * shape[1] + column) * math.prod(shape[2:]))
