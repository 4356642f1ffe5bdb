"""The memory's settings, which Recall and Basins share."""

from collections.abc import Sequence

from PySide6.QtGui import QAction

from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import Card, Text, column, command, holder, scrolling
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.form import Form
from bamstudio.memories.methods import METHODS
from bamstudio.memories.model import NAMED_MODELS, Model, name_of


class ModelPanel(Card):
    def __init__(self, document: Document) -> None:
        self.preset = described(
            Choice((name, name) for name in NAMED_MODELS), "Preset", "Named systems."
        )
        self.preset.setPlaceholderText("Custom")
        self.preset.setMinimumContentsLength(16)
        for name, preset in NAMED_MODELS.items():
            self.preset.describe(name, preset.tip)
        self.form = Form(Model)
        self.formula, self.notes = Text(role="formula", wrap=True), Text(wrap=True)
        self.formula.setAccessibleName("Energy formula")
        self.notes.hide()
        content = scrolling(holder(column(self.form, self.formula, self.notes, None)))
        super().__init__("Model", content, tools=[self.preset])
        self._document = document
        self._shown: Model | None = None
        self.commands: list[QAction] = [
            command(self, "Next kernel", self._next_kernel, keys="K"),
            command(self, "Sharper kernel", lambda: self._sharpen(1), keys="="),
            command(self, "Softer kernel", lambda: self._sharpen(-1), keys="-"),
            command(self, "Next inference method", self._next_method, keys="M"),
        ]
        document.opened.connect(self.form.forget)
        self.preset.edited.connect(self._choose_preset)
        self.form.edited.connect(self._change)

    @property
    def _model(self) -> Model:
        return self._document.project.model

    def show_model(self, model: Model) -> None:
        self.form.show_settings(model)
        if model == self._shown:
            return
        self._shown = model
        self.preset.show_value(name_of(model))
        for name in ("kernel_y", "learning"):
            self.form.show_field(name, not model.one_layer)
        for name, method in METHODS.items():
            reason = model.refusal(name)
            self.form.editors["method"].describe(name, reason or method.tip, not reason)
        self.formula.setText("\n".join(model.formula()))

    def show_notes(self, notes: Sequence[str]) -> None:
        self.notes.say(" ".join(f"⚠ {note}." for note in notes), "bad")
        self.notes.setVisible(bool(notes))

    def _change(self, model: Model, title: str) -> None:
        runnable = model.runnable()
        self._document.edit(f"Change {title[0].lower()}{title[1:]}", model=runnable)
        if self._model != runnable or runnable != model:
            self.show_model(self._model)

    def _choose_preset(self, name: str) -> None:
        self._change(NAMED_MODELS[name].applied_to(self._model), "Preset")

    def _next_kernel(self) -> None:
        choice = self.form.editors["kernel"]
        kinds = [kind for kind in choice.values if hasattr(kind, "form")]
        place = kinds.index(choice.value) + 1 if choice.value in kinds else 0
        choice.edited.emit(kinds[place % len(kinds)])

    def _sharpen(self, way: int) -> None:
        with self._document.refusals():
            self._change(self._model.replace(kernel=self._model.kernel.sharpened(way)), "Kernel")

    def _next_method(self) -> None:
        model, names = self._model, list(METHODS)
        start = names.index(model.method) + 1
        usable = [name for name in names[start:] + names[:start] if not model.refusal(name)]
        if usable:
            self._change(model.replace(method=usable[0]), "Inference")
