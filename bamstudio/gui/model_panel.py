"""The memory's settings, which Recall and Basins share."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtGui import QAction

from bamstudio.core.errors import InputError
from bamstudio.core.parts import Part
from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import Card, Text, button, column, command, holder, row, scrolling
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.form import Form
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels import VectorKernel
from bamstudio.memories.model import NAMED_MODELS, Model, name_of


class ModelPanel(Card):
    """Shows a model's few telling settings, and the rest under More."""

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
        tip = "Show every setting of the model, and its formula"
        self.more = command(
            self.form, "More model settings", self._lay_out, tip=tip, checkable=True
        )
        more = row(button(self.more, "More"), None)
        content = scrolling(holder(column(self.form, self.formula, self.notes, more, None)))
        super().__init__("Model", content, tools=[self.preset])
        self._document = document
        self._shown: tuple[Model, int] | None = None
        self.form.always_inner.add("wiring")
        self.form.allowed = {"method": self._suits, "learning": self._serves}
        self.commands: list[QAction] = [
            command(self, "Next kernel", self._next_kernel, keys="K"),
            command(self, "Sharper", lambda: self._sharpen(1), keys="="),
            command(self, "Softer", lambda: self._sharpen(-1), keys="-"),
            command(self, "Next update rule", self._next_method, keys="M"),
            self.more,
        ]
        document.opened.connect(self.form.forget)
        self.preset.edited.connect(self._choose_preset)
        self.form.edited.connect(self._change)

    @property
    def _model(self) -> Model:
        return self._document.project.model

    def _suits(self, method: type[Dynamics]) -> bool:
        return not self._model.refusal(method.model_fields["kind"].default)

    def _serves(self, rule: type[Part]) -> bool:
        try:
            return not self._model.replace(learning=rule()).runnable("learning", "wiring").refusal()
        except InputError:
            return False

    def show_model(self, model: Model) -> None:
        if (model, Part.definitions) == self._shown and self.form.settings == model:
            return
        self._shown = model, Part.definitions
        self.form.show_settings(model)
        self.preset.show_value(name_of(model))
        self.formula.setText("\n".join(model.formula()))
        self._lay_out()

    def _lay_out(self) -> None:
        model, is_open = self._model, self.more.isChecked()
        in_use = model.settings_in_use()
        telling = {"learning", "method", "cut"} if "cut" in in_use else {"kernel", "method"}
        if name_of(model) is None:  # then the settings are all that say what it is
            telling |= {"wiring", "kernel", "learning"}
        telling |= {name for name in ("kernel_y", "one_shot", "binary") if getattr(model, name)}
        if len(self.form.editors["method"].values) == 1:
            in_use.remove("method")
        for name in self.form.editors:
            self.form.show_field(name, name in in_use and (is_open or name in telling))
        self.formula.setVisible(bool(self.formula.text()))
        self.more.setIconText("Less" if is_open else "More")

    def show_notes(self, notes: Sequence[str]) -> None:
        self.notes.say(" ".join(f"⚠ {note}." for note in notes), "bad")
        self.notes.setVisible(bool(notes))

    def _change(self, model: Model, title: str) -> None:
        changed = [name for name, value in model if value != getattr(self._model, name)]
        self._edit(title, model.runnable(*changed))

    def _edit(self, title: str, model: Model) -> None:
        self._document.edit(f"Change {title[0].lower()}{title[1:]}", model=model)
        self.show_model(self._model)

    def _choose_preset(self, name: str) -> None:
        self._edit("Preset", NAMED_MODELS[name].applied_to(self._model))

    def _step(self, name: str, kinds: list[Any]) -> None:
        choice = self.form.editors[name]
        if kinds and name in self._model.settings_in_use():
            place = kinds.index(choice.value) + 1 if choice.value in kinds else 0
            choice.edited.emit(kinds[place % len(kinds)])

    def _next_kernel(self) -> None:
        self._step("kernel", list(VectorKernel.members().values()))

    def _next_method(self) -> None:
        self._step("method", list(filter(self._suits, Dynamics.members().values())))

    def _sharpen(self, way: int) -> None:
        model = self._model
        name, part = ("kernel", model.kernel) if model.kernels else ("wiring", model.network)
        with self._document.refusals():
            if isinstance(part, Part):
                self._edit("Sharpness", model.replace(**{name: part.sharpened(way)}))
