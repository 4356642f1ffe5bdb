"""The view on show, over the verdict."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from bamstudio.charts.recall.run import frame_text
from bamstudio.charts.tiles import Sheet
from bamstudio.gui.recall.views import VIEWS, view_of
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
from bamstudio.gui.widgets.sheet_view import SheetView
from bamstudio.memories.trace import Side
from bamstudio.project.document import Project
from bamstudio.results.recall import RecallRun


class RecallStage(Card):
    unit_picked = Signal(str, int)
    view_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__("")
        self.run: RecallRun | None = None
        self._playing, self._frame = False, 0
        self.tabs = tab_bar("View", [view.label for view in VIEWS.values()])
        for index, view in enumerate(VIEWS.values()):
            self.tabs.setTabToolTip(index, tooltip(view.tip))
        self.next_view = next_tab(self.tabs)
        self.summary = Line("muted", alignment=Qt.AlignmentFlag.AlignRight)
        self.views: dict[str, Any] = {name: it.widget() for name, it in VIEWS.items() if it.widget}
        self._live_views = QStackedWidget()
        for widget in self.views.values():
            self._live_views.addWidget(widget)
            if hasattr(widget, "unit_picked"):
                widget.unit_picked.connect(self._pick)
        first = self.views["stage"]
        self.layers, self.titles, self.errors = first.layers, first.titles, first.errors
        self.arrow, self.legend, self.candidates = first.arrow, first.legend, first.candidates
        self.verdict, self.detail = Line(role="verdict"), Line(role="muted", lines=2)
        live = column(self._live_views, self.verdict, self.detail, spacing=3)
        live.setStretch(0, 1)

        self.sheet = SheetView("Results")
        self.message = Text("Recalling…", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._live, self._pages = holder(live), QStackedWidget()
        for page in (self.message, self._live, self.sheet):
            self._pages.addWidget(page)
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.body.addLayout(row(self.tabs, self.summary))
        self.body.addWidget(self._pages, 1)
        self.tabs.currentChanged.connect(lambda: self.view_chosen.emit(self.view_name))

    @property
    def view(self) -> int:
        return self.tabs.currentIndex()

    @property
    def view_name(self) -> str:
        return list(VIEWS)[self.view]

    @property
    def playing(self) -> bool:
        """Whether the playhead is moving. The workspace sets it."""
        return self._playing

    @playing.setter
    def playing(self, playing: bool) -> None:
        self._playing = playing
        self._say_progress()

    def reset(self) -> None:
        for grid in self.layers.values():
            grid.marked = None

    def show_project(self, project: Project) -> None:
        name = view_of(project)
        with QSignalBlocker(self.tabs):
            for index, view in enumerate(VIEWS.values()):
                if self.tabs.isTabVisible(index) != (applies := view.applies(project.model)):
                    self.tabs.setTabVisible(index, applies)
                    self.tabs.updateGeometry()
            self.tabs.setCurrentIndex(list(VIEWS).index(name))
        for other, widget in self.views.items():
            for action in widget.commands:
                action.setVisible(other == name)
        self.summary.say(project.model.summary())

    def show_message(self, text: str) -> None:
        self._give(None, None)
        self.message.setText(text)
        self._pages.setCurrentWidget(self.message)

    def show_sheet(self, sheet: Sheet) -> None:
        self.sheet.show_sheet(sheet)
        self._pages.setCurrentWidget(self.sheet)

    def show_run(self, run: RecallRun) -> None:
        self._frame = min(self._frame, len(run.trace.frames) - 1)
        self._give(run, shown := self.views.get(self.view_name))
        if shown:
            self._live_views.setCurrentWidget(shown)
            self._pages.setCurrentWidget(self._live)

    def _give(self, run: RecallRun | None, shown: Any) -> None:
        """Only the view on show holds the run, so that the others cost nothing."""
        self.run, before = run, self._live_views.currentWidget()
        if before is not shown:
            before.show_run(None)  # type: ignore[attr-defined]
        if shown:
            shown.show_run(run)

    def show_frame(self, frame: int) -> None:
        run, self._frame = self.run, frame
        if run is None:
            return
        self._live_views.currentWidget().show_frame(frame)  # type: ignore[attr-defined]
        if frame == len(run.trace.frames) - 1:
            mark, tone = ("✓", "good") if run.success else ("✗", "bad")
            self.verdict.say(f"{mark} {run.verdict.text}", tone)
            self.detail.say(run.verdict.hint or run.summary())
        else:
            self._say_progress()
            self.detail.say(frame_text(run, frame))

    def _say_progress(self) -> None:
        if self.run and self._frame < len(self.run.trace.frames) - 1:
            paused = "Paused" if self._frame else "Ready to recall"
            self.verdict.say("Recalling…" if self._playing else paused, "pending")

    def _pick(self, side: Side, unit: int) -> None:
        for widget in self.views.values():
            widget.pick_unit(side, unit)
        self.unit_picked.emit(side, unit)
