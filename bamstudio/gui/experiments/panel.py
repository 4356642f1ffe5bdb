"""The settings of the study on show."""

from functools import cache

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from bamstudio.core.errors import shape_text
from bamstudio.gui.document import Document
from bamstudio.gui.experiments.editors import FolderPicker, KernelList, ModelList, Numbers
from bamstudio.gui.widgets.basics import (
    Card,
    Text,
    button,
    column,
    command,
    holder,
    row,
    scrolling,
)
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.form import Form
from bamstudio.project.cases import own_work
from bamstudio.project.document import Project
from bamstudio.results.studies import inputs_of, own_model, study_of
from bamstudio.studies.capacity import LOAD_SETTINGS, CapacityStudy
from bamstudio.studies.recognition import RecognitionStudy
from bamstudio.studies.setups import SETUPS
from bamstudio.studies.study import Study, counted

# What is stored and what varies come first, since they decide which other fields there are.
_FIRST = ("models", "kernels", "methods", "along", "measure", "patterns", "correlation", "share")
_THEN = ("units_x", "load", "noise", "load_from", "load_to", "load_step")


def _telling(study: CapacityStudy) -> set[str]:
    """The settings that show without More. A range shows only where it ends."""
    return {*_FIRST, "units_x", "load", "noise", *(f"{axis}_to" for axis in study.varied)}


@cache
def _set_ups() -> dict[str, CapacityStudy]:
    return {name: make() for name, make in SETUPS.items()}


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
        self.question = Text(role="muted", wrap=True)
        self.figures = Choice((name, name) for name in SETUPS)
        self.figures.setPlaceholderText("Set up a classic result…")
        described(
            self.figures, "Set-up", "The settings of a classic result, or of a paper's figure."
        )
        self.figures.edited.connect(self.set_up)
        tip = "Start afresh from the model that Recall has now"
        self.follow = command(self, "Study the model in Recall", self._follow, tip=tip)
        self._other = holder(row(button(self.follow, "Study the model in Recall"), None))
        tip = "Show every setting of the study"
        self.more = command(self, "More study settings", self._lay_out, tip=tip, checkable=True)
        self._more = holder(row(button(self.more, "More"), None))
        self.constants = Text(role="muted", wrap=True)
        tip = "Study the networks with the constants that the MAL workspace has now"
        self.take = command(self, "Take the constants from MAL", self._take_constants, tip=tip)
        self._mal = holder(column(self.constants, row(button(self.take, "Take MAL's"), None)))
        self.own = Text(role="muted", wrap=True)
        more = button(command(self, "Import patterns…", self.import_requested.emit), "Import…")
        self._own = holder(row(self.own, more))
        self._forms = column()
        content.setLayout(
            column(
                self.question,
                self.figures,
                self._other,
                self._own,
                self._forms,
                self._more,
                self._mal,
                None,
            )
        )
        content.setContentsMargins(0, 0, 4, 0)

    def show_project(self, project: Project) -> None:
        study, given = study_of(project), inputs_of(project)[1]
        form = self.forms.get(type(study)) or self._add_form(type(study))
        for other in self.forms.values():
            other.setVisible(other is form)
        form.show_settings(study)
        self.question.setText(study.question)
        is_capacity = isinstance(study, CapacityStudy)
        self.question.setVisible(not is_capacity)  # its tab asks it, and its settings need the room
        for part in (self.figures, self._more, self._other):
            part.setVisible(is_capacity)
        self._own.setVisible(given is not None)
        if given:
            x, y = (shape_text(side.shape) for side in given)
            where = "in Recall" if own_work(project) is project else "kept aside"
            self.own.setText(f"{counted(len(given[0]), 'pair')} {where}\n{x} → {y}")
        self._mal.setVisible(isinstance(study, RecognitionStudy))
        self.take.setEnabled(isinstance(study, RecognitionStudy))
        if isinstance(study, CapacityStudy):
            models = form.editors["models"]
            models.own, models.sets_method = own_model(project), "temperature" in study.varied
            models.show_value(study.models)
            self._other.setVisible(own_model(project) not in study.models)
            self.figures.show_value(next((n for n, it in _set_ups().items() if it == study), None))
            self._lay_out()
        elif isinstance(study, RecognitionStudy):
            mine, theirs = ((it.paper, it.elastic) for it in (study, project.mal))
            changed = [
                f"{type(preset).model_fields[name].title} = {value}"
                for preset in mine
                for name, value in preset.model_dump(exclude_defaults=True).items()
            ]
            self.constants.setText(f"Constants: {', '.join(changed) or 'the defaults'}")
            self.take.setEnabled(mine != theirs)

    def _lay_out(self) -> None:
        self.more.setIconText("Less" if self.more.isChecked() else "More")
        if form := self.forms.get(CapacityStudy):
            study = form.settings
            shown = set(form.editors) if self.more.isChecked() else _telling(study)
            shown -= study.unused | (set() if study.models else {"models"})
            for name in form.editors:
                form.show_field(name, name in shown)

    def _add_form(self, kind: type[Study]) -> Form:
        """Forms are made when first wanted, which keeps the workspace quick to open."""
        makers = {
            "models": ModelList,
            "kernels": KernelList,
            "folder": FolderPicker,
            "letter_counts": Numbers,
        }
        titled = [name for name, field in kind.model_fields.items() if field.description]
        names = list(dict.fromkeys((*(_FIRST + _THEN) * (kind is CapacityStudy), *titled)))
        editors: dict[str, QWidget] = {name: makers[name]() for name in names if name in makers}
        self.forms[kind] = form = Form(kind, names, editors)
        form.edited.connect(self._change)
        self._forms.addWidget(form)
        return form

    def _change(self, study: Study, title: str) -> None:
        if isinstance(study, CapacityStudy) and inputs_of(self._document.project)[1] is None:
            # Loads that were chosen for made-up patterns may need more than the project holds.
            study = study.without(LOAD_SETTINGS if study.patterns == "given" else ())
        self._choose(study, f"Change {title}")

    def _choose(self, study: Study, text: str) -> None:
        self._document.edit(text, experiments=self._document.project.experiments.choosing(study))

    def set_up(self, name: str) -> None:
        self._choose(SETUPS[name](), f"Set up “{name}”")

    def _follow(self, text: str = "") -> None:
        state = self._document.project.experiments.choosing(CapacityStudy())
        self._document.edit(
            text or self.follow.text(), experiments=state.replace(follows_model=True)
        )

    def _reset(self) -> None:
        if (kind := type(self._document.project.experiments.chosen)) is CapacityStudy:
            self._follow("Reset the study")
        else:
            self._choose(kind(), "Reset the study")

    def _take_constants(self) -> None:
        project = self._document.project
        constants = {"paper": project.mal.paper, "elastic": project.mal.elastic}
        self._choose(project.experiments.recognition.replace(**constants), self.take.text())
