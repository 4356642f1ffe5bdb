"""The MAL workspace, which shows how letters settle, how slopes are learned, and relevance."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget, QWidget

from bamstudio.charts.mal.learning import Forming
from bamstudio.charts.mal.scene import LandscapeScene
from bamstudio.charts.mal.settling import headline
from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress
from bamstudio.gui.document import Document
from bamstudio.gui.mal.controls import ModelCard
from bamstudio.gui.mal.drawing_panel import LETTER, PEN
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.mal.learning_view import LearningView
from bamstudio.gui.mal.letters_card import LettersCard
from bamstudio.gui.mal.relevance_view import CHARTS, RelevanceView
from bamstudio.gui.mal.settling_view import SettlingView
from bamstudio.gui.widgets.basics import Card, button, column, command, holder, notice, row
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.form import Form
from bamstudio.gui.widgets.menus import fill_menu, menu_button, next_tab, tab_bar
from bamstudio.gui.widgets.transport import Transport
from bamstudio.gui.workspace import Workspace
from bamstudio.mal.relevance import RelevanceResult, RelevanceSettings
from bamstudio.mal.run import By
from bamstudio.project.document import Project
from bamstudio.project.mal import MalState, MalView
from bamstudio.results.mal import Settling, learning_of, relevance_of, settling_of, stored_patterns

# Each view's name, its key, and what the window says while it is computed.
VIEWS: dict[MalView, tuple[str, str, str]] = {
    "settling": ("Settling", "S", "Settling"),
    "arithmetic": ("Arithmetic", "K", "Settling"),
    "writing": ("Draw", "U", "Settling"),
    "learning": ("Learning", "L", "Learning the slopes"),
    "representations": ("Representations", "R", "Measuring relevance"),
    "distances": ("Distances", "D", "Measuring relevance"),
    "features": ("Features", "F", "Measuring relevance"),
}
_TABS = list(VIEWS)[:5]  # the last tab holds all three measures of relevance
_RUN_VIEWS = ("settling", "arithmetic", "writing")
_UNITS: tuple[By, ...] = ("sweep", "particle")


class MalWorkspace(Workspace):
    transport: Transport

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._editing = editing = Editing(document)
        self._shown: MalView | None = None  # the view whose result is on the stage
        self._pause_at: int | None = None  # where the opening run stops to show its forces
        self.letters = LettersCard(editing, self.import_requested.emit)
        self.images = Form(RelevanceSettings)
        self.images.edited.connect(lambda new, _: editing.set("Change the images", relevance=new))
        self.relevance, self.model = Card("Relevance", self.images), ModelCard(editing)
        stage = self._build_stage()
        self.drawing = self.settling.drawing
        self.timers.append(self.settling.waiting)
        self.letters.letter_wanted.connect(partial(self._open_pad, LETTER))
        self.letters.pen_wanted.connect(partial(self._open_pad, PEN))
        document.opened.connect(self.drawing.show_input)
        document.opened.connect(self._show_message)  # its playhead is not the old one
        self.drawing.show_input()
        left = column((self.letters, 1), self.relevance, self.model)
        self.model.more.toggled.connect(lambda is_open: left.setStretch(2, int(is_open)))

        self.transport = Transport([f"By {unit}" for unit in _UNITS])
        self.transport.moved.connect(self._keep_playhead)
        self.transport.glided.connect(self._show_position)
        self.transport.unit_changed.connect(lambda index: editing.look(by=_UNITS[index]))
        for view in (self.settling, self.learning):
            view.sought.connect(self.transport.go_to)
        self.arrange(holder(left), stage, (250, 1010))

        self.work = self.queue("Settling", lambda show: show())
        self.work.failed.connect(self._show_problem)
        self.work.stopped.connect(lambda: self._show_message("Stopped.", stopped=True))
        views = (
            command(self, name, partial(editing.look, view=view), keys=key)
            for view, (name, key, _) in VIEWS.items()
        )
        view = self.settling
        submenus: dict[str, Iterable[QAction | None]] = {
            "View": [*views, next_tab(self.tabs), None, *self.relevance_view.commands],
            "Letters": self.letters.commands,
            "Input": self.drawing.commands,
            "Forces": view.switches.commands,
            "Map": [*view.navigation.commands, view.by_sweep],
            "Inspect": view.pick_commands,
            "Verify": view.claim_commands,
        }
        menus = [fill_menu(QMenu(title, self), entries) for title, entries in submenus.items()]
        self.commands = [*menus, view.layers, None, *self.model.commands, self.resume]
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._refuse_stray_focus)

    def _refuse_stray_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        """Give the focus to the window when the focused widget hides.

        Qt would pass it to the next button, which Space would then press by accident.
        """
        if old and new and not old.isVisible() and self.isAncestorOf(new):
            self.window().setFocus()

    def _build_stage(self) -> Card:
        self.tabs = tab_bar("View", [*(VIEWS[view][0] for view in _TABS[:-1]), "Relevance"])
        self.tabs.currentChanged.connect(lambda index: self._editing.look(view=_TABS[index]))
        measures = Choice(((it, VIEWS[it][0]) for it in CHARTS), letters=14)
        self.measure = described(measures, "Measure of relevance")
        self.measure.edited.connect(lambda view: self._editing.look(view=view))
        self.settling, self.learning = SettlingView(self._editing), LearningView()
        view = self.settling
        entries = *view.navigation.commands, None, view.layers, view.by_sweep, None
        self._options = menu_button(self, "Map options", (*entries, *view.claim_commands), "Map")
        self.relevance_view, self.message = RelevanceView(self._editing), notice()
        self.resume = command(self, "Start again", self.refresh_soon, "refresh", "G")
        self._resume_button = button(self.resume, "Start again")
        resume = row(None, self._resume_button, None)
        self._notice = holder(column(None, self.message, resume, None))
        self.pages = QStackedWidget()
        for page in (self._notice, self.settling, self.learning, self.relevance_view):
            self.pages.addWidget(page)
        head = row(self.tabs, (view.verdict, 1), self.measure, self._options, spacing=14)
        return Card("", head, self.pages)

    def _open_pad(self, target: int) -> None:
        self._editing.look(view="writing")
        self.drawing.draw_on(target)

    def refresh(self, project: Project) -> None:
        state = project.mal
        for card in (self.letters, self.model, self.settling):
            card.show_state(state)
        self.images.show_settings(state.relevance)
        settles = state.view in _RUN_VIEWS
        self._options.setVisible(settles)
        for part in (self.relevance, self.measure):
            part.setVisible(state.view in CHARTS)
        self.measure.show_value(state.view)
        self.transport.unit.setVisible(settles)
        with QSignalBlocker(self.tabs), QSignalBlocker(self.transport.unit):
            learns = getattr(state.held, "learns", False) or state.view == "learning"
            self.tabs.setTabVisible(_TABS.index("learning"), learns)
            self.tabs.setCurrentIndex(min(list(VIEWS).index(state.view), len(_TABS) - 1))
            self.transport.unit.setCurrentIndex(_UNITS.index(state.by))
        view = self.settling
        for action in (*view.claim_commands, *view.pick_commands, *view.navigation.commands):
            action.setEnabled(settles)
        for action in self.relevance_view.commands:
            action.setEnabled(state.view == "representations")
        self.work.activity = VIEWS[state.view][2]
        keeps_page = state.view == self._shown or (settles and self._shown in _RUN_VIEWS)
        if self.just_opened or not keeps_page:
            self._show_message(f"{self.work.activity}…")
        self.work.when_free(partial(self.work.submit, partial(self._compute, project)))

    def export_choice(self) -> dict[str, object]:
        self.settling.navigation.save()
        return super().export_choice()

    def follow_playhead(self) -> None:
        self.just_opened = False  # a project's opening run would stop at a turn of its own choice

    def _compute(self, project: Project, progress: Progress) -> Callable[[], None]:
        """Compute the view's result off the GUI thread, and return a function that shows it."""
        state = project.mal
        if state.view in _RUN_VIEWS:
            settling = settling_of(project, progress)
            headline(settling)  # this caches the fit, so no frame waits for it
            scene = LandscapeScene(settling.run, state.by, ghost=settling.ghost)
            return partial(self._show_settling, state, settling, scene)
        if state.view == "learning":
            forming = Forming(learning_of(project, progress), stored_patterns(project))
            return partial(self._show_learning, forming)
        return partial(self._show_relevance, state, relevance_of(project, progress))

    def _show_message(self, text: str = "", stopped: bool = False) -> None:
        """Show a message in place of the view, with a restart button if `stopped`."""
        self._shown = None
        self.settling.waiting.stop()
        self.message.setText(text)
        self.settling.verdict.say("")
        self.resume.setEnabled(stopped)
        self._resume_button.setVisible(stopped)
        self.pages.setCurrentWidget(self._notice)
        self.transport.clear()

    def _show_problem(self, text: str) -> None:
        self._show_message(text)
        if self._editing.state.view == "writing":
            self.settling.show_problem(text)
            self._show_page("writing", self.settling)

    def _show_page(self, view: MalView, page: QWidget) -> None:
        self._shown, self.just_opened = view, False
        self._editing.wants_replay = self._editing.is_own = False
        self.pages.setCurrentWidget(page)

    def _play(self, seconds: Array, playhead: int, is_new: bool, is_unseen: bool) -> None:
        """Load frames for playback, at the project's `playhead` unless an edit has just moved on.

        A run that is unseen plays from its start, unless it is held midway or was saved to a file.
        """
        editing = self._editing
        is_edited = is_new and editing.is_own
        is_held = playhead < len(seconds) or (self.just_opened and self.document.path is not None)
        replay = editing.wants_replay or (is_unseen and (is_edited or not is_held))
        self.transport.load(seconds, replay=replay, start=None if replay or is_edited else playhead)

    def _show_settling(self, state: MalState, settling: Settling, scene: LandscapeScene) -> None:
        old, moment = self.settling.scene, self._editing.state.moment
        was_shown = self._shown in _RUN_VIEWS
        is_new = self.just_opened or old is None or old.run is not scene.run
        is_same = not is_new and was_shown and old is not None and old.by == scene.by
        playhead, self._shown = scene.index_of(moment), state.view
        if is_same and playhead == self.transport.frame and not self._editing.wants_replay:
            self.settling.redraw()
        else:
            opening = self.just_opened and state.view == "settling" and "gf" in state.layers
            clearest = scene.clearest_turn if opening and moment is None else None
            self._pause_at = int(scene.position_at(clearest[1])) or None if clearest else None
            self.pages.setCurrentWidget(self.settling)
            self.settling.load(settling, scene)
            self.transport.noun = "After sweep" if scene.by == "sweep" else "After move"
            self._play(scene.seconds(), playhead, is_new, is_new and not was_shown)
        self._show_page(state.view, self.settling)

    def _show_learning(self, forming: Forming) -> None:
        old, is_unseen, self._shown = self.learning.forming, self._shown != "learning", "learning"
        is_new = old is None or forming.learning is not old.learning
        kept, last = self._editing.state.forming, forming.frames - 1
        playhead = last if kept is None else min(kept, last)
        if is_new or is_unseen or playhead != self.transport.frame or self._editing.wants_replay:
            self.pages.setCurrentWidget(self.learning)
            self.learning.load(forming)
            self.transport.noun = "Frame"
            self._play(forming.seconds(), playhead, is_new, is_unseen)
        self._show_page("learning", self.learning)

    def _keep_playhead(self, frame: int) -> None:
        if self._shown in _RUN_VIEWS and self.settling.scene:
            self._editing.keep(moment=self.settling.scene.moment_of(frame))
        elif self._shown == "learning":
            self._editing.keep(forming=None if frame == self.transport.last else frame)

    def _show_relevance(self, state: MalState, result: RelevanceResult) -> None:
        self._show_page(state.view, self.relevance_view)
        self.relevance_view.show_result(state, result)

    def _show_position(self, position: float) -> None:
        if self._shown in _RUN_VIEWS:
            self.settling.show_position(position)
            if self._pause_at is not None and position >= self._pause_at:
                frame, self._pause_at = self._pause_at, None
                if self.transport.playing:
                    self.transport.go_to(frame)
                    self.settling.hold_at(frame)
        elif self._shown == "learning":
            self.learning.show_position(position)
