"""The Recall workspace: pairs and a cue go in, and a run plays."""

from functools import partial
from typing import Any

import numpy as np

from bamstudio.charts.data import ChartGrid
from bamstudio.charts.recall.figures import FIGURES
from bamstudio.charts.recall.run import training_charts
from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress
from bamstudio.gui.document import Document
from bamstudio.gui.model_panel import ModelPanel
from bamstudio.gui.recall.cue_panel import CuePanel
from bamstudio.gui.recall.editor import PairEditor
from bamstudio.gui.recall.pair_panel import PairPanel
from bamstudio.gui.recall.plots import RunPlots
from bamstudio.gui.recall.stage import RecallStage
from bamstudio.gui.recall.unit_panel import UnitPanel
from bamstudio.gui.recall.views import VIEWS
from bamstudio.gui.widgets.basics import holder, row, stacked
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.transport import Transport
from bamstudio.gui.workspace import Workspace
from bamstudio.memories.rules.training import Training
from bamstudio.memories.trace import Event, Frames
from bamstudio.project.document import Project
from bamstudio.results.recall import RecallRun, recall_of


def pace(frames: Frames) -> Array:
    """Seconds from each frame to the next. Whole layers linger, and long runs hurry."""
    is_flip = frames.events == Event.FLIP
    quick = is_flip[:-1] & is_flip[1:]
    return np.where(quick, min(0.12, 6 / (quick.sum() + 1)), min(0.7, 7 / ((~quick).sum() + 1)))


def _work(project: Project, name: str, progress: Progress) -> tuple[RecallRun, ChartGrid | None]:
    """The run, and the figure of a view that is still."""
    run, view = recall_of(project, progress), VIEWS[name]
    return run, None if view.widget else FIGURES[view.figure].chart_grid(project, progress)


class RecallWorkspace(Workspace):
    transport: Transport

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.run: RecallRun | None = None
        self._replay = False
        self._queue = self.queue("Recalling")
        self.pairs = PairPanel(document, self.queue(""))
        self.editor = PairEditor(document)
        self.cue = CuePanel(document)
        self.stage, self.plots = RecallStage(), RunPlots()
        self.model = ModelPanel(document)
        self.unit = UnitPanel(self.queue(""))
        self.transport = Transport(["By flip", "By half-step"])

        top = row(self.cue, self.stage)
        top.setStretch(0, 5)
        top.setStretch(1, 11)
        self.arrange(
            stacked("left", [self.pairs, self.editor], [345, 275]),
            stacked("centre", [holder(top), self.plots], [410, 210]),
            stacked("right", [self.model, self.unit], [410, 210]),
            [262, 730, 262],
        )
        self.commands = [
            *self.pairs.commands,
            None,
            *self.editor.commands,
            None,
            *self.cue.commands,
            None,
            *self.model.commands,
            self.stage.next_view,
            *(action for view in self.stage.views.values() for action in view.commands),
        ]

        self._queue.finished.connect(self._show_run)
        self._queue.partial.connect(self._show_training)
        self._queue.failed.connect(self._show_nothing)
        self._queue.stopped.connect(self._show_stopped)
        self.transport.moved.connect(self._show_frame)
        self.plots.sought.connect(self.transport.go_to)
        self.pairs.import_requested.connect(self.import_requested)
        self.pairs.chosen.connect(self._choose_pair)
        self.cue.pair_wanted.connect(lambda: self.cue.take_pair(self.pairs.current))
        self.stage.view_chosen.connect(self._choose_view)
        self.stage.unit_picked.connect(self.unit.watch)

    def refresh(self, project: Project) -> None:
        if self.just_opened:
            self.just_opened, self._replay = False, True
            self._queue.cancel()
            self.stage.reset()
            self.unit.forget()
            self.pairs.show_pairs(project.pairs, project.model)
            self.pairs.select([project.cue.pair or 0])
        self.pairs.show_pairs(project.pairs, project.model)
        if project.cue.pair is not None and project.cue.drawn is None:
            self.pairs.follow(project.cue.pair)
        self.editor.show_pair(project, self.pairs.current)
        self.cue.show_cue(project)
        self.model.show_model(project.model)
        self.stage.show_project(project)
        asked = project.pairs, project.model, project.cue, self.stage.view_name
        self._queue.update(asked, partial(_work, project, self.stage.view_name))

    def export_choice(self) -> dict[str, Any]:
        figure = VIEWS[self.stage.view_name].figure
        return {**super().export_choice(), "figure": figure}

    def _choose_view(self, name: str) -> None:
        self.document.amend(recall=self.document.project.recall.replace(view=name))

    def _choose_pair(self, row: int) -> None:
        """A pair that the user picks becomes the cue, unless that would wipe out a drawing."""
        cue = self.document.project.cue
        if cue.drawn is None:
            self.document.edit("Choose the cue", cue=cue.replace(pair=row))
        self.refresh_soon()

    def _show_run(self, result: tuple[RecallRun, ChartGrid | None]) -> None:
        before, (run, chart_grid) = self.run, result
        self.run = run
        if run.fitted.learned and run.fitted.learned is not self.document.project.learned:
            self.document.amend(learned=run.fitted.learned)
        self.pairs.show_stability(run)
        self.model.show_notes(run.memory.notes)
        self.stage.show_run(run)
        self.unit.show_run(run)
        if chart_grid:
            self._show_chart_grid(chart_grid)
        else:
            self.plots.show_run(run)
        frames = run.trace.frames
        on_stage = chart_grid is None
        is_new = before is not None and gesture.current is None and before.identity != run.identity
        self.transport.load(
            pace(frames) if on_stage else np.zeros(0),
            frames.step_ends,
            replay=on_stage and (self._replay or is_new),
        )
        self._replay = False

    def _show_chart_grid(self, chart_grid: Any) -> None:
        (sheet,), (plot,) = chart_grid.rows
        self.stage.show_sheet(sheet)
        self.plots.show_alone(plot)

    def _show_training(self, training: object) -> None:
        if isinstance(training, Training):
            pairs, model = self._queue.inputs[:2]
            shapes = [pairs.x.shape, pairs.side(model.sides[-1]).shape]
            epochs = model.learning.epochs
            self._show_chart_grid(
                training_charts(training.losses, epochs, training.v, training.u, shapes)
            )

    def _show_frame(self, frame: int) -> None:
        if self.run and self.stage.view_name in self.stage.views:
            self.stage.playing = self.transport.playing
            self.stage.show_frame(frame)
            self.plots.show_frame(frame)
        if self.run:
            self.unit.show_frame(frame if self.transport.last else len(self.run.trace.frames) - 1)

    def _show_stopped(self) -> None:
        self._show_nothing("Cancelled. Change anything to recall again")

    def _show_nothing(self, message: str) -> None:
        self.run = None
        self.transport.load(np.zeros(0))
        self.stage.show_message(f"{message}.")
        self.plots.show_run(None)
        self.unit.show_run(None)
        self.pairs.show_stability(None)
        self.model.show_notes([])
