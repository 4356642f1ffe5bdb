"""The Experiments workspace, which runs studies and shows their results."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QShowEvent
from PySide6.QtWidgets import QWidget

from bamstudio.charts.studies.clickable import ClickableGrid, PointInfo
from bamstudio.charts.studies.figures import on_screen
from bamstudio.core.memo import forget_all
from bamstudio.gui.document import Document
from bamstudio.gui.experiments.panel import StudyPanel
from bamstudio.gui.experiments.stage import FocusBar, StudyStage
from bamstudio.gui.keyboard import finish_typing
from bamstudio.gui.widgets.basics import Banner, Card, button, command, row, tooltip
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.gui.widgets.menus import next_tab, tab_bar
from bamstudio.gui.workspace import Workspace
from bamstudio.project.cases import opening
from bamstudio.project.document import Project
from bamstudio.project.experiments import STUDIES, Focus, StudyName
from bamstudio.results.studies import Given, StudyRun, inputs_of, study_of
from bamstudio.studies.recognition import RecognitionCase
from bamstudio.studies.result import Case
from bamstudio.studies.study import Study


class ExperimentsWorkspace(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.result: Any = None  # the study's result, which may be partial
        self._inputs: tuple[Study, Given | None] | None = None  # of the latest run
        self._runs: dict[StudyName, StudyRun] = {}  # the latest of each, which may be unfinished
        self._drawn: tuple[object, Focus] | None = None
        self.study_queue = self.queue("Running the study")
        self._clickable_queue, self._case_queue = self.queue(""), self.queue("")
        self.panel, self.focus_bar = StudyPanel(document), FocusBar()
        self.stage = StudyStage(self.focus_bar)
        self.tabs = tab_bar("Study", [kind.label for kind in STUDIES.values()])
        for index, kind in enumerate(STUDIES.values()):
            self.tabs.setTabToolTip(index, tooltip(kind.question))
        self._make_commands()
        self.stopped = Banner()
        self.go_on_button = button(self.go_on, "Go on")
        self.stopped.parts.insertWidget(1, self.go_on_button)
        self.stopped.close_button.hide()
        centre = Card("", row(self.tabs, None), self.stopped, self.stage)
        centre.body.setStretchFactor(self.stage, 1)
        self.arrange(self.panel, centre, (290, 980))
        # The forms come later and join the end of the order, so the settings must stand last.
        controls = [
            widget
            for widget in (*centre.findChildren(QWidget), *self.panel.findChildren(QWidget))
            if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.accessibleName()
        ]
        for first, second in pairwise(controls):
            QWidget.setTabOrder(first, second)

        self.tabs.currentChanged.connect(lambda index: self.show_study(list(STUDIES)[index]))
        self.panel.import_requested.connect(self.import_requested)
        self.focus_bar.edited.connect(self._focus_on)
        self.stage.chosen.connect(self._choose)
        self.study_queue.partial.connect(self._show_result)
        self.study_queue.finished.connect(self._show_result)
        self.study_queue.failed.connect(self._show_problem)
        self._clickable_queue.finished.connect(self._show_clickable)
        self.study_queue.stopped.connect(self._offer_to_resume)
        self._case_queue.finished.connect(self._open)
        self._case_queue.failed.connect(document.refused)
        document.opened.connect(self._drop_study)
        document.opened.connect(self._runs.clear)

    def _make_commands(self) -> None:
        group = QActionGroup(self)
        self.study_commands = {}
        for name, kind in STUDIES.items():
            action = command(self, kind.label, partial(self.show_study, name), checkable=True)
            self.study_commands[name] = group.addAction(action)
        tip = "Finish the study from where it stopped"
        self.go_on = command(self, "Go on with the study", self._run, "play", "Ctrl+Return", tip)
        self.again = command(self, "Read the data and run again", self._run_again, keys="Ctrl+R")
        self.open_mistake = command(self, "Open a mistake", self._open_mistake, keys="Ctrl+M")
        studies = *self.study_commands.values(), next_tab(self.tabs)
        runs = self.go_on, self.again
        self.commands = [*studies, None, *self.panel.commands, None, *runs, None, self.open_mistake]

    def refresh(self, project: Project) -> None:
        state = project.experiments
        self.tabs.setCurrentIndex(list(STUDIES).index(state.study))
        self.study_commands[state.study].setChecked(True)
        self.panel.show_project(project)
        self.focus_bar.show_study(study_of(project), state.focus)
        if inputs_of(project) != self._inputs:
            self._run()
        self._draw()

    def show_study(self, name: StudyName) -> None:
        if name != self.document.project.experiments.study:
            finish_typing(self.window())  # while the form still belongs to the chosen study
            self.document.look("experiments", study=name)

    def _drop_study(self) -> None:
        for queue in self.queues:
            queue.cancel()
        self._inputs = self.result = self._drawn = self.stage.clickable = None
        self.open_mistake.setEnabled(False)

    def _show_problem(self, message: str) -> None:
        self._clickable_queue.cancel()
        self.result = None
        self.stage.show_message(f"{message}.")

    def _run(self) -> None:
        project = self.document.project
        if (inputs := inputs_of(project)) != self._inputs:
            self._drop_study()
            self._inputs = inputs
            # Otherwise the first result comes at once, and clearing the last would only flicker.
            if inputs[0].data_folder:
                self.stage.show_message("Reading the images…")
        self.stopped.say("")
        self.go_on.setEnabled(False)
        run = self._runs.get(name := project.experiments.study)
        if run is None or run.inputs != inputs:
            run = self._runs[name] = StudyRun(project)
        self.study_queue.submit(run.result)

    def _run_again(self) -> None:
        forget_all()
        self._runs.clear()
        self._drop_study()
        self._run()

    def _offer_to_resume(self) -> None:
        if self.result is None:
            self.stage.show_message("The study was cancelled before it had any results.")
        self.stopped.say("The study is unfinished. What it has measured so far is kept.")
        self.go_on.setEnabled(True)

    def _show_result(self, result: object) -> None:
        self.result = result
        self._draw()

    def _draw(self) -> None:
        """Start making the result's charts in the background, unless some are being made."""
        result, focus = wanted = self.result, self.document.project.experiments.focus
        if result and wanted != self._drawn and self.isVisible() and not self._clickable_queue.busy:
            self._drawn = wanted
            self._clickable_queue.submit(lambda progress: on_screen(result, focus))

    def _show_clickable(self, clickable: ClickableGrid) -> None:
        self.stage.show_clickable(clickable)
        self.open_mistake.setEnabled(clickable.mistake is not None)
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _focus_on(self, changes: Mapping[str, object]) -> None:
        state = self.document.project.experiments
        self.document.amend(experiments=state.replace(focus=state.focus.replace(**changes)))

    def _choose(self, point_info: PointInfo) -> None:
        if case := point_info.case:
            self._case_queue.submit(lambda progress: case())
        else:
            self._focus_on(point_info.focus)

    def _open_mistake(self) -> None:
        if self.stage.clickable and self.stage.clickable.mistake:
            self._choose(self.stage.clickable.mistake)

    def _open(self, case: Case | RecognitionCase) -> None:
        project = self.document.project
        if self.isVisible() and inputs_of(project) == self._inputs:
            gesture.end()  # the plot that was pressed is about to hide, and will see no release
            with self.document.refusals():
                self.document.edit("Open a study's case", **opening(project, case))
