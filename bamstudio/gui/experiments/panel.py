"""The panel that shows and edits the settings of the selected study."""

from functools import cache, partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from bamstudio.core.errors import plural, shape_text
from bamstudio.gui.document import Document
from bamstudio.gui.experiments.editors import EDITORS, AxesEditor
from bamstudio.gui.widgets.basics import Card, Text, button, column, command, holder, row, scrolling
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.form import Form, keep_only
from bamstudio.project.cases import own_work
from bamstudio.project.document import Project
from bamstudio.project.experiments import StudyName
from bamstudio.results.studies import inputs_of, own_model, study_of
from bamstudio.studies.capacity import CapacityStudy
from bamstudio.studies.capacity_settings import RANGE_SETTINGS
from bamstudio.studies.setups import SETUPS
from bamstudio.studies.study import Study
from bamstudio.studies.sweep import Sweep

_FOLLOW = "Study the model in Recall"
_set_up = cache(lambda name: SETUPS[name]())


class StudyPanel(Card):
    import_requested = Signal()

    def __init__(self, document: Document) -> None:
        content = QWidget()
        self.reset = command(content, "Reset this study", self._reset, "restore")
        area = scrolling(content)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)  # for large text
        super().__init__("Settings", area, tools=[button(self.reset)])
        self._document = document
        self.forms: dict[type[Study], Form] = {}
        self.question, self.constants = Text(role="muted", wrap=True), Text(role="muted", wrap=True)
        names, tip = (*SETUPS, _FOLLOW), "The settings of a classic result, or of a paper's figure."
        self.set_ups = described(Choice((name, name) for name in names), "Set-up", tip)
        self.set_ups.setPlaceholderText("Set up a classic result…")
        self.set_ups.edited.connect(self._set_up)
        tip = "Study the networks with the constants that the MAL workspace has now"
        self.take = command(self, "Take the constants from MAL", self._take_constants, tip=tip)
        self._constants = holder(column(self.constants, row(button(self.take, "Take MAL's"), None)))
        tip = "Show every setting of the study"
        self.more = command(self, "More study settings", self._lay_out, tip=tip, checkable=True)
        self._more = holder(row(button(self.more, "More"), None))
        self.own = Text(role="muted", wrap=True)
        more = button(command(self, "Import patterns…", self.import_requested.emit), "Import…")
        self._own = holder(row(self.own, more))
        self._forms, self.axes = column(), AxesEditor()
        self.axes.edited.connect(lambda study: self._choose(study, "Change what varies"))
        above = self.question, self.set_ups, self._constants
        content.setLayout(column(*above, self.axes, self._own, self._forms, self._more, None))
        content.setContentsMargins(0, 0, 4, 0)
        texts = {name: f"Set up “{name}”" for name in SETUPS} | {_FOLLOW: _FOLLOW}
        set_ups = [command(self, text, partial(self._set_up, name)) for name, text in texts.items()]
        self.commands = [*set_ups, self.take, self.reset, self.more]

    def show_project(self, project: Project) -> None:
        study, given = study_of(project), inputs_of(project)[1]
        form = self.forms.get(type(study)) or self._add_form(type(study))
        keep_only(self.forms, type(study))
        form.show_settings(study)
        self.question.setText(study.question)
        self.question.setVisible("models" not in form.editors)  # those settings need the room
        self.set_ups.setVisible(isinstance(study, CapacityStudy))
        self.set_ups.show_value(next((name for name in SETUPS if _set_up(name) == study), None))
        self._show_constants(project)
        if "models" in form.editors:
            form.editors["models"].show_study(study, own_model(project))
        self._own.setVisible(given is not None)
        if given:
            x, y = (shape_text(side.shape) for side in (given.x, given.y))
            where = "in Recall" if own_work(project) is project else "kept aside"
            self.own.setText(f"{plural(len(given[0]), 'pair')} {where}\n{x} → {y}")
        self._lay_out()

    def _show_constants(self, project: Project) -> None:
        study = project.experiments.recognition
        changed = [
            f"{type(preset).model_fields[name].title} = {value}"
            for preset in (study.paper, study.elastic)
            for name, value in preset.model_dump(exclude_defaults=True).items()
        ]
        self.constants.setText(f"Constants: {', '.join(changed) or 'the defaults'}")
        self._constants.setVisible(is_shown := project.experiments.study == study.kind)
        self.take.setEnabled(is_shown and study != _with_constants(project))

    def _lay_out(self) -> None:
        self.more.setIconText("Less" if self.more.isChecked() else "More")
        if form := self.forms.get(type(self._document.project.experiments.chosen)):
            study = form.settings
            folded = form.editors.keys() - (study.main_settings or form.editors)
            hidden = study.unused if self.more.isChecked() else study.unused | folded
            self._more.setVisible(bool(folded))
            self.axes.setVisible(isinstance(study, CapacityStudy | Sweep))
            if isinstance(study, CapacityStudy | Sweep):
                self.axes.show_study(study, self.more.isChecked() or isinstance(study, Sweep))
                for inner in (it for forms in form.inner.values() for it in forms.values()):
                    for name in inner.editors:
                        inner.show_field(name, name not in dict(study.vary))
            for name in form.editors:
                form.show_field(name, name not in hidden)

    def _add_form(self, kind: type[Study]) -> Form:
        """Create, add and return the settings form for one kind of study."""
        names = [name for name, field in kind.model_fields.items() if field.description]
        names = [name for name in names if name not in {"along", "vary", *RANGE_SETTINGS}]
        editors = {name: EDITORS[name]() for name in names if name in EDITORS}
        self.forms[kind] = form = Form(kind, names, editors)
        form.edited.connect(self._change)
        self._forms.addWidget(form)
        return form

    def _change(self, study: Study, title: str) -> None:
        before = study_of(self._document.project, dict(study)["kind"])
        self._choose(study.edited_from(before), f"Change {title}")

    def _choose(self, study: Study, text: str) -> None:
        self._document.edit(text, experiments=self._document.project.experiments.choosing(study))

    def _set_up(self, name: str) -> None:
        if name == _FOLLOW:
            self._reset("capacity", name)
        else:
            self._choose(_set_up(name), f"Set up “{name}”")
        self.show_project(self._document.project)

    def _take_constants(self) -> None:
        self._choose(_with_constants(self._document.project), self.take.text())

    def _reset(self, name: StudyName | None = None, text: str = "Reset the study") -> None:
        state = self._document.project.experiments
        self._document.edit(text, experiments=state.resetting(name or state.study))


def _with_constants(project: Project) -> Study:
    constants = {name: project.mal.constants_of(name) for name in ("paper", "elastic")}
    return project.experiments.recognition.replace(**constants)
