"""The Recall workspace, where the user stores patterns, gives a cue and watches the recall."""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from bamstudio.charts.data import ChartGrid
from bamstudio.charts.recall.introduction import introduction
from bamstudio.charts.recall.pulls import shows_attention
from bamstudio.charts.recall.run import training_charts
from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress
from bamstudio.gui.document import Document
from bamstudio.gui.model_panel import ModelPanel
from bamstudio.gui.recall.cue_panel import CuePanel, StoredCard
from bamstudio.gui.recall.editor import PairEditor
from bamstudio.gui.recall.pair_panel import PairPanel
from bamstudio.gui.recall.plots import RunPlots, TimePlots
from bamstudio.gui.recall.stage import VIEWS, Charts, RaceScene, RecallStage, view_of
from bamstudio.gui.recall.unit_panel import UnitPanel
from bamstudio.gui.recall.weights_panel import WeightsPanel
from bamstudio.gui.widgets.basics import ElidedLabel, column, command, holder, row, turn
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.menus import fill_menu, menu_button
from bamstudio.gui.widgets.transport import Transport
from bamstudio.gui.workspace import Workspace, splitter
from bamstudio.memories.model import Model
from bamstudio.memories.rules.training import Training
from bamstudio.memories.trace import Event, Side
from bamstudio.project.cue import Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs
from bamstudio.project.views import moment_of
from bamstudio.results.recall import RecallRun, recall_of, suggested_fix_of

_DRAG_DELAY_MILLISECONDS = 300
_FIRST_STEPS_SECONDS = 0.012  # in a drag, a run that takes longer is shown as it goes
_FOLDS = {
    "editor": ("Pattern editor", "Draw or type the chosen pattern"),
    "pull": ("Pull of each stored pattern", "Plot how strongly each one draws the state"),
    "unit": ("Inspector of one unit", "Follow the unit that you click on the stage"),
}


def _frame_seconds(is_flip: Array) -> Array:
    """Return the seconds between frames: short between flips, and shorter in a long run."""
    quick = is_flip[:-1] & is_flip[1:]
    return np.where(quick, min(0.12, 6 / (quick.sum() + 1)), min(0.7, 7 / ((~quick).sum() + 1)))


class _Result(NamedTuple):
    project: Project
    run: RecallRun
    charts: Charts


def _inputs(project: Project) -> tuple[Pairs, Model, Cue]:
    return project.pairs, project.model, project.cue


def _place_in(project: Project) -> object:
    """Return the moment, the unit, and the note of any study's case that opens at that moment."""
    state = project.recall
    return state.moment, state.unit, state.moment and project.aside and project.note


def _compute(project: Project, shows_steps: bool, progress: Progress) -> _Result:
    due = 0.0

    def preview(done: float, states: object = None) -> None:
        nonlocal due
        due = due or time.monotonic() + _FIRST_STEPS_SECONDS  # a quick run after a slow fit may end
        if states and time.monotonic() > due:
            progress(done, states)
            due = time.monotonic() + 3 * _FIRST_STEPS_SECONDS

    run = recall_of(project, progress, preview if shows_steps else None)
    return _Result(project, run, VIEWS[view_of(project)].charts(project, progress))


class RecallWorkspace(Workspace):
    transport: Transport

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.run: RecallRun | None = None
        self._result: _Result | None = None
        self._replay = self._loading = False
        self._keeps_moment = False  # whether the next run opens at the playhead, even if it is new
        self._place: object = None, None, None  # the `_place_in` the project that is on screen
        self._step_ends: Array = np.zeros(1, int)  # of what the playback bar holds
        self._was_blank = self._never_settled = False
        self._has_plots = True
        self._lessons_cue: Array | None = None  # a drawn cue that is not the user's own work
        self._queue = self.queue("Recalling", self._show_result)
        self.model, self.unit = ModelPanel(document), UnitPanel(self)
        self.pairs, self.editor = PairPanel(self, self.model.typing), PairEditor(self)
        self.cue, self.stored = CuePanel(self, self.pairs), StoredCard()
        self.weights = WeightsPanel(document, self.model.typing)
        self.transport = Transport(["By flip", "By half-step"])
        self.introduction = ElidedLabel(alignment=Qt.AlignmentFlag.AlignLeft)
        folds = {
            name: command(self, label, tip=tip, checkable=True)
            for name, (label, tip) in _FOLDS.items()
        }
        self.folds = {**folds, "model": self.model.more}  # each opens an optional panel
        tip = "Print each unit's value on the pictures, where the cells are large enough"
        self.numbers = command(self, "Numbers on pictures", tip=tip, checkable=True)
        extras = [*folds.values(), self.numbers]
        more = menu_button(self, "Show more", extras, "Show", "chevron-down")
        self.stage, self.plots = RecallStage(document, more, self.pairs.starts), RunPlots()
        self._fix_queue = self.queue("", self.stage.offer_fix)
        self._check_timer = self.timer(self._check)
        self.timers.append(self.plots.waiting)
        self.queues += [view.queue for view in self.stage.views.values() if hasattr(view, "queue")]
        self._assemble()
        self._connect()

        groups = {
            "&Stored patterns": self.pairs.commands,
            "&Editor": self.editor.commands,
            "&Cue": self.cue.commands,
            "&Model": [*self.model.commands, self.weights.learn],
        }
        menus = [fill_menu(QMenu(title, self), actions) for title, actions in groups.items()]
        self.commands = [*menus, None, self.stage.next_view, *self.stage.commands, None, *extras]

    def _assemble(self) -> None:
        self._top = row((column((self.cue, 3), (self.stored, 2)), 3), (self.stage, 9))
        self._below = column(self.plots)
        self._plot_room = holder(self._below)
        self._details = splitter("right", [self.editor, self.unit], [310, 270], down=True)
        middle = splitter("centre", [holder(self._top), self._plot_room], [420, 170], down=True)
        across = splitter("details", [middle, self._details], [750, 250])
        across.setStretchFactor(0, 1)
        centre = holder(column(self.introduction, (across, 1)))
        self.arrange(self.model.beneath(self.pairs, self.weights), centre, [272, 988])
        self._show_panels()

    def _connect(self) -> None:
        window: Any = self.document.parent()
        self._preferences = window.preferences
        window.appearance.reset.triggered.connect(self._restore_folds)
        for name, action in self.folds.items():
            action.triggered.connect(partial(self._save_fold, name))
            action.toggled.connect(self._show_panels)
        self._queue.partial.connect(self._show_progress)
        self._queue.failed.connect(self._show_nothing)
        self._queue.stopped.connect(self._show_stopped)
        self._queue.still_busy.connect(self._drop_other_model)
        self.transport.moved.connect(self._show_frame)
        toggled = self.transport.play_action.changed  # its icon follows
        toggled.connect(lambda: self.stage.show_playing(self.transport.playing))
        self.plots.sought.connect(self.transport.go_to)
        self.pairs.chosen.connect(self._choose_pair)
        self.stage.fix_taken.connect(self._take_fix)
        self.stage.unit_picked.connect(self._pick_unit)
        self.stage.race.sought.connect(self.transport.go_to)
        self.stage.race.opened.connect(self._open_run)
        self.stage.arithmetic.looked.connect(lambda zoom, at: self._keep(zoom=zoom, centres=at))
        self.numbers.triggered.connect(lambda wanted: self.document.look("recall", numbers=wanted))

    def _save_fold(self, name: str, *_: object) -> None:
        self._preferences.setValue(f"layout/recall/open/{name}", self.folds[name].isChecked())

    def _restore_folds(self) -> None:
        for name, action in self.folds.items():
            action.setChecked(self._preferences.get(f"layout/recall/open/{name}", False))

    def show_side_panels(self, visible: bool) -> None:
        if visible != self.has_side_panels:
            # A lecture has the plots beside the stage, which then has the whole height.
            if visible:
                self._below.addWidget(self.plots)
            else:
                self._top.addWidget(self.plots, 5)
            turn(self.plots.across, is_column=not visible)
        super().show_side_panels(visible)
        self._show_panels()

    def refresh(self, project: Project) -> None:
        if self.just_opened:
            project = self._begin(project)
        if (place := _place_in(project)) != self._place:
            # They were changed from outside, as by a saved figure.
            self._place, self._keeps_moment, self._queue.inputs = place, True, None
        self.pairs.show_pairs(project.pairs, project.model)
        self.weights.show_model(project.model)
        if self.folds["editor"].isVisible() != (has_patterns := project.model.needs_patterns):
            self.folds["editor"].setVisible(has_patterns)
            (self.weights if has_patterns else self.pairs).hide()
            (self.pairs if has_patterns else self.weights).show()
            self._show_panels()
        if project.cue.pair is not None and project.cue.drawn is None:
            self.pairs.follow(project.cue.pair)
        self.editor.show_pair(project, self.pairs.current)
        if self.editor.is_blank and not self._was_blank:
            self.folds["editor"].setChecked(True)
        self._was_blank = self.editor.is_blank
        self.cue.show_cue(project, self.stage.main.hides_ending)
        self.stored.show_project(project)
        self.model.show_model(project.model)
        self.stage.summary.say(self.model.summary())
        self.stage.show_project(project)
        self._keep_answer_back(self.document.hides_answer)
        self.numbers.setChecked(project.recall.numbers)
        self._introduce()
        self._queue.when_free(self._request_run)

    def _keep_answer_back(self, is_hidden: bool) -> None:
        """Take away the other views, the inspector and the mark on the cue's source, or not."""
        if is_hidden and not self.document.history.index():
            self.pairs.table.clearSelection()
        if is_hidden != self.stage.tabs.isHidden():
            if not is_hidden:
                self.pairs.select(self.pairs.selected())
            self.stage.tabs.setHidden(is_hidden)
            for action in (self.stage.next_view, self.folds["unit"]):
                action.setVisible(not is_hidden)
            self._show_panels()

    def _begin(self, project: Project) -> Project:
        """Reset the workspace for a newly opened project, and return the current project."""
        self.just_opened, self._was_blank, self._result = False, False, None
        self._replay = project.recall.moment is None and not project.lesson.paused
        self._keeps_moment = True
        self._queue.cancel()
        self.transport.pause()
        self._restore_folds()
        self._hide_ending(project.lesson.paused)
        self._lessons_cue = project.cue.drawn if project.lesson.task else None
        if project.lesson.paused:
            self._keep(moment=(0, 0))
            if project.lesson.ask or not VIEWS[view_of(project)].widget:
                self.document.look("recall", view="stage")
        project = self.document.project
        self.pairs.show_pairs(project.pairs, project.model)
        self.pairs.select([project.cue.pair or 0])
        return project

    def _request_run(self) -> None:
        project = self.document.project
        asked = *_inputs(project), view_of(project), project.recall.compare, project.recall.numbers
        if asked != self._queue.inputs:
            self._drop_fix()
            is_still = not (self.transport.playing or self.plots.hides_ending)
            shows_steps = bool(gesture.current) and view_of(project) == "stage" and is_still
            self._queue.update(asked, partial(_compute, project, shows_steps))

    def _show_panels(self) -> None:
        is_open = {name: action.isChecked() for name, action in self.folds.items()}
        is_open["editor"] &= self.folds["editor"].isVisible()
        is_open["unit"] &= not self.document.hides_answer
        self.editor.setVisible(is_open["editor"])
        self.unit.setVisible(is_open["unit"])
        self._details.setVisible(self.has_side_panels and (is_open["editor"] or is_open["unit"]))
        self._introduce()
        self.stored.setHidden(self.has_side_panels or not self.folds["editor"].isVisible())
        self._show_plots(self._has_plots)
        self.plots.show_pull(is_open["pull"])

    def _show_plots(self, visible: bool) -> None:
        self._has_plots = visible
        self.plots.setVisible(visible)
        self._plot_room.setVisible(visible and self.has_side_panels)

    def _choose_pair(self, row: int) -> None:
        """Make the chosen pair the cue, unless the user has drawn on the cue."""
        cue = self.document.project.cue
        if cue.drawn is None or (cue.drawn is self._lessons_cue and not self.document.hides_answer):
            self.document.edit("Choose the cue", cue=cue.replace(pair=row, drawn=None))
        self.refresh_soon()

    def _keep(self, **fields: object) -> None:
        """Record the playhead or the selection in the project, where every view finds it."""
        state = self.document.project.recall
        if (changed := state.model_copy(update=fields)) != state and not self.just_opened:
            self.document.keep_place("recall", **fields)
            self._place = _place_in(self.document.project)
            self.stage.arithmetic.show_viewport(changed.viewport)

    def _pick_unit(self, unit: tuple[Side, int] | None, by_user: bool = True) -> None:
        """Select a unit in every view, or none if the run has no such unit."""
        layer = self.run.memory.layers.get(unit[0]) if self.run and unit else None
        unit = unit if unit and layer and unit[1] < layer.units else None
        if unit and by_user and not VIEWS[self.stage.view_name].is_wide:  # it explains the unit
            self.folds["unit"].setChecked(True)
        self._keep(unit=unit, centres=() if by_user else self.document.project.recall.centres)
        self.stage.pick_unit(unit)
        self.unit.watch(unit)

    def _open_run(self, name: str, model: Model) -> None:
        self._keeps_moment = True
        self.document.edit(f"Use {name}", model=model)
        self.document.look("recall", view="stage")

    def _hide_ending(self, hidden: bool) -> None:
        self.stage.main.hides_ending = self.plots.hides_ending = hidden
        self._introduce()
        self.cue.show_cue(self.document.project, hidden)

    def _introduce(self) -> None:
        project = self.document.project
        is_guided = project.note or project.lesson.steps()  # the window shows those instead
        self.introduction.setVisible(self.has_side_panels and not is_guided)
        self.introduction.say(introduction(project, self.stage.main.hides_ending))

    def _show_result(self, result: _Result) -> None:
        before, run, charts = self.run, result.run, result.charts
        is_same = bool(self._result and _inputs(self._result.project) == _inputs(result.project))
        self.run, self._result, name = run, result, view_of(result.project)
        if run.fitted.learned and run.fitted.learned is not self.document.project.learned:
            self.document.amend(learned=run.fitted.learned)
        self.model.show_notes(run.memory.notes)
        self.model.show_fitted(result.project.model, run.model)
        self.stage.summary.say(self.model.summary())
        self.stage.show_run(run, name)
        self.unit.show_run(run)
        self._show_plots(not VIEWS[name].is_wide)
        self._pick_unit(self.document.project.recall.unit, by_user=False)
        has_pulls = run.memory.has_pulls and not shows_attention(run)
        self.folds["pull"].setVisible(has_pulls and not VIEWS[name].is_wide)
        stays = is_same or self._keeps_moment
        is_new = before is not None and not gesture.current and before.identity != run.identity
        replay = self._replay or (is_new and not stays)
        if isinstance(charts, TimePlots):
            self.plots.show_run(run, charts)
            frames = run.trace.frames
            self._load(run, frames.step_ends, frames.events == Event.FLIP, replay, stays)
        elif isinstance(charts, RaceScene):
            self.stage.show_race(charts)
            self._load(run, charts.race.step_ends, charts.race.is_flip, replay, stays)
        else:
            self.stage.show_still(charts)
            self.transport.clear()
        self._replay = self._keeps_moment = False
        self._check_timer.start(_DRAG_DELAY_MILLISECONDS if gesture.current else 0)

    def _load(self, run: RecallRun, ends: Array, is_flip: Array, replay: bool, stays: bool) -> None:
        """Load frames for playback, with steps that end at `ends`. `stays` keeps the moment."""
        transport, dynamics, last = self.transport, run.model.dynamics, len(is_flip) - 1
        self._step_ends = ends
        size = transport.unit.currentIndex()
        if self._never_settled == dynamics.comes_to_rest():  # such a run plays by whole steps
            self._never_settled = not self._never_settled
            size = int(self._never_settled)
        transport.unit.setItemText(1, f"By {run.memory.step_noun}")
        transport.unit.setCurrentIndex(size)
        transport.unit.setVisible(dynamics.tries_flips or len(is_flip) > len(ends))
        if self.stage.main.hides_ending and not transport.playing and not stays:
            self._keep(moment=(0, 0))
            replay, stays = False, True
        start = self.document.project.recall.frame(ends, last) if stays and not replay else None
        self._loading = start is not None  # a view with fewer frames must not move the moment
        transport.load(_frame_seconds(is_flip), np.union1d(ends, last), replay, start)
        self._loading = False

    def _check(self) -> None:
        """Mark the unstable patterns and, if the recall failed, look for a suggested fix."""
        if result := self._result:
            self.pairs.show_stability(None if self.stage.main.hides_ending else result.run)
            has_advice = result.project.lesson.task and not self.document.history.index()
            if not (result.run.success or has_advice) and isinstance(result.charts, TimePlots):
                self._fix_queue.submit(partial(suggested_fix_of, result.project))

    def _drop_fix(self) -> None:
        self._check_timer.stop()
        if self._fix_queue.busy:
            self._fix_queue.cancel()
        self.stage.offer_fix(None)

    def _take_fix(self, advice: str, model: Model) -> None:
        self._replay = True
        self.document.edit(f"Use {advice}", model=model)

    def _show_progress(self, so_far: object) -> None:
        if isinstance(so_far, dict) and not self.transport.playing:
            self.stage.main.show_states(so_far)
            self.stage.verdict.say("Recalling…", "pending")
            self.stage.detail.say("")
        elif isinstance(so_far, Training):
            pairs, model = self._queue.inputs[:2]
            shapes = [pairs.x.shape, pairs.side(model.sides[-1]).shape]
            epochs = model.network.learning.epochs
            self._show_plots(False)
            charts = training_charts(so_far.losses, epochs, so_far.v, so_far.u, shapes)
            self.stage.show_still(charts)

    def _show_frame(self, frame: int) -> None:
        if not self.run or not self._result:
            return
        charts, last, own = self._result.charts, self.transport.last, self.run.trace.frames
        if frame and self.document.hides_answer:
            self.document.show_answer()
        if not isinstance(charts, ChartGrid):
            if not self._loading:
                self._keep(moment=moment_of(frame, self._step_ends, last))
            if frame == last and self.stage.main.hides_ending:
                self._hide_ending(False)
                self._check_timer.start(0)  # the marks of unstable patterns were hidden too
        if isinstance(charts, TimePlots):
            self.stage.show_frame(frame)
            self.plots.show_frame(frame)
        else:
            self.stage.race.show_frame(frame)
            frame = self.document.project.recall.frame(own.step_ends, len(own) - 1)
        self.unit.show_frame(frame)

    def _drop_other_model(self) -> None:
        is_current = self._result and self._result.project.model == self.document.project.model
        if self.run and not is_current and not gesture.current:
            self._replay |= not self._keeps_moment
            self._show_nothing("Recalling with the new model")

    def _show_stopped(self) -> None:
        self._show_nothing("Cancelled. Change anything to recall again")

    def _show_nothing(self, message: str) -> None:
        self.run = self._result = None
        self.transport.clear()
        self.stage.show_message(f"{message}.")
        self._show_plots(False)
        self.unit.show_run(None)
        self.pairs.show_stability(None)
        self.model.show_notes([])
