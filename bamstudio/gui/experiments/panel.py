"""The settings of the study on show."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from bamstudio.core.errors import shape_text
from bamstudio.gui.document import Document
from bamstudio.gui.experiments.editors import FolderPicker, KernelList, Numbers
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
from bamstudio.results.studies import inputs_of
from bamstudio.studies.capacity import PAPER_FIGURES, CapacityStudy, paper_figure
from bamstudio.studies.recognition import RecognitionStudy
from bamstudio.studies.study import Study, counted

# What is stored and what varies come first, since they decide which other fields there are.
_FIRST = ("patterns", "correlation", "along", "share", "load", "noise", "one_shot", "kernels")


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
        self.figures = Choice((n, f"Fig. {n}: {title}") for n, title in PAPER_FIGURES.items())
        self.figures.setPlaceholderText("Set up a figure of the paper…")
        described(self.figures, "Figure of the paper", "The settings of a kernel BAM figure.")
        self.figures.edited.connect(self.set_up_figure)
        self.constants = Text(role="muted", wrap=True)
        tip = "Study the networks with the constants that the MAL workspace has now"
        self.take = command(self, "Take the constants from MAL", self._take_constants, tip=tip)
        self._mal = holder(column(self.constants, row(button(self.take, "Take MAL's"), None)))
        self.own = Text(role="muted", wrap=True)
        more = button(command(self, "Import patterns…", self.import_requested.emit), "Import…")
        self._own = holder(row(self.own, more))
        self._forms = column()
        content.setLayout(
            column(self.question, self.figures, self._own, self._forms, self._mal, None)
        )
        content.setContentsMargins(0, 0, 4, 0)

    def show_project(self, project: Project) -> None:
        study = project.experiments.chosen
        form = self.forms.get(type(study)) or self._add_form(type(study))
        for other in self.forms.values():
            other.setVisible(other is form)
        form.show_settings(study)
        self.question.setText(study.question)
        self.figures.setVisible(isinstance(study, CapacityStudy))
        given = inputs_of(project)[1]
        self._own.setVisible(given is not None)
        if given:
            x, y = (shape_text(side.shape) for side in given)
            where = "in Recall" if own_work(project) is project else "kept aside"
            self.own.setText(f"{counted(len(given[0]), 'pair')} {where}\n{x} → {y}")
        self._mal.setVisible(isinstance(study, RecognitionStudy))
        self.take.setEnabled(isinstance(study, RecognitionStudy))
        if isinstance(study, CapacityStudy):
            for name in form.editors:
                form.show_field(name, name not in study.unused)
            shown = (number for number in PAPER_FIGURES if paper_figure(number) == study)
            self.figures.show_value(next(shown, None))
        elif isinstance(study, RecognitionStudy):
            mine, theirs = ((it.paper, it.elastic) for it in (study, project.mal))
            changed = [
                f"{type(preset).model_fields[name].title} = {value}"
                for preset in mine
                for name, value in preset.model_dump(exclude_defaults=True).items()
            ]
            self.constants.setText(f"Constants: {', '.join(changed) or 'the defaults'}")
            self.take.setEnabled(mine != theirs)

    def _add_form(self, kind: type[Study]) -> Form:
        """Forms are made when first wanted, which keeps the workspace quick to open."""
        makers = {"kernels": KernelList, "folder": FolderPicker, "letter_counts": Numbers}
        titled = [name for name, field in kind.model_fields.items() if field.description]
        names = list(dict.fromkeys((*_FIRST * (kind is CapacityStudy), *titled)))
        editors: dict[str, QWidget] = {name: makers[name]() for name in names if name in makers}
        self.forms[kind] = form = Form(kind, names, editors)
        form.edited.connect(lambda study, title: self._choose(study, f"Change {title}"))
        self._forms.addWidget(form)
        return form

    def _choose(self, study: Study, text: str) -> None:
        self._document.edit(text, experiments=self._document.project.experiments.choosing(study))

    def set_up_figure(self, number: int) -> None:
        self._choose(paper_figure(number), f"Set up Fig. {number}")

    def _reset(self) -> None:
        self._choose(type(self._document.project.experiments.chosen)(), "Reset the study")

    def _take_constants(self) -> None:
        project = self._document.project
        constants = {"paper": project.mal.paper, "elastic": project.mal.elastic}
        self._choose(project.experiments.recognition.replace(**constants), self.take.text())
