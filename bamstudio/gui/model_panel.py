"""The memory's settings, which Recall and Basins share."""

from collections.abc import Container, Sequence
from functools import cache, lru_cache
from types import NoneType
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy

from bamstudio.core.errors import InputError
from bamstudio.core.parts import MissingPart, Part
from bamstudio.core.settings import Settings
from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import (
    Card,
    Text,
    button,
    column,
    command,
    holder,
    row,
    scrolling,
    tooltip,
)
from bamstudio.gui.widgets.fields import Choice, described
from bamstudio.gui.widgets.form import Form
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels import VectorKernel
from bamstudio.memories.model import NAMED_MODELS, Model, name_of
from bamstudio.project.inherited import BOTH, still_inherited

_SOURCES = {
    "Kernel BAM": "Saltz and Belanche",
    "Linear memory": "Anderson, 1972; Kohonen, 1972",
    "Kosko's BAM": "Kosko, 1988",
    "Pseudoinverse memory": "Kohonen and Ruohonen, 1973",
    "Exponential BAM": "Jeng, Yeh and Chiueh, 1990",
    "RCAM": "Chiueh and Goodman, 1991",
    "Hopfield": "Hopfield, 1982",
    "Kernel Hopfield": "Caputo and Niemann, 2002",
    "Dense memory": "Krotov and Hopfield, 2016",
    "Modern Hopfield": "Ramsauer et al., 2020",
}

_summary = lru_cache(1)(Model.summary)
_TITLES = {name: field.title for name, field in Model.model_fields.items()}


def _storing(model: Model) -> tuple[object, ...]:
    """Return the choices on which the automatic ones depend, apart from their sliders."""
    return model.wiring, _outline(model.kernel), _outline(model.kernel_y), type(model.learning)


def _left_open(model: Model) -> set[str]:
    names = {"kernel", "kernel_y"} if model.kernel is None else set()
    return {name for name in (*names, "method") if getattr(model, name) is None}


def _is_users(part: object) -> bool:
    return isinstance(part, MissingPart) or (isinstance(part, Part) and not part.is_built_in())


def _outline(value: object) -> object:
    """What stays the same while a slider moves."""
    if isinstance(value, Settings):
        return type(value), [_outline(item) for _, item in value]
    return bool(value) if isinstance(value, float) else value


def _telling(model: Model, in_use: list[str]) -> set[str]:
    """The settings that say most about a model, and any that are out of the ordinary."""
    telling = {"learning", "method", "cut"} if "cut" in in_use else {"kernel", "method"}
    if name_of(model) is None:  # then the settings are all that say what it is
        telling |= {"wiring", "kernel", "learning"}
    telling |= {name for name in ("kernel_y", "one_shot", "binary") if getattr(model, name)}
    return telling | {name for name, part in model if _is_users(part)}


class ModelPanel(Card):
    """Shows a model's few telling settings, and the rest under More."""

    def __init__(self, document: Document) -> None:
        tip = "Well-known memories. Each is one choice of network, kernel and rules."
        self.preset = described(Choice((name, name) for name in NAMED_MODELS), "Preset", tip)
        self.preset.setPlaceholderText("Custom")
        self.preset.setMinimumContentsLength(16)
        for name, preset in NAMED_MODELS.items():
            source = f" From {_SOURCES[name]}." if name in _SOURCES else ""
            self.preset.describe(name, preset.tip + source)
        self.form = Form(Model)
        self.source = Text(role="muted", wrap=True)
        self.formula, self.notes = Text(role="formula", wrap=True), Text(wrap=True)
        self.formula.setAccessibleName("Energy formula")
        self.formula.setToolTip(tooltip("The energy E that recall lowers, and what goes into it."))
        self.notes.hide()
        tip = "Show every setting of the model, and its formula"
        self.more = command(self.form, "More model settings", tip=tip, checkable=True)
        self.more.toggled.connect(self._lay_out)
        self._content = holder(column(self.form, self.formula, self.notes, None))
        self._area = scrolling(self._content)
        self._area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        foot = row(self.source, button(self.more, "More"))
        foot.setStretch(0, 1)
        super().__init__("Model", self._area, foot, tools=[self.preset])
        self.body.setStretch(1, 1)
        self._content.installEventFilter(self)
        self._touched: set[str] = set()  # a control must not vanish from under the pointer
        self._document = document
        self._in_form = document.project.model  # as the form was last given it
        self._shown: object = None
        self._fitted: tuple[Model, Model] | None = None  # a model, and the same once resolved
        self.form.always_inner.add("wiring")
        # Asked afresh only when the outline changes, since each answer builds memories.
        self._allowed = {"method": cache(self._suits), "learning": cache(self._serves)}
        self.form.allowed.update(self._allowed, kernel=self._offers_kernel)
        self.commands: list[QAction] = [
            command(self, "Next kernel", self._next_kernel, keys="K"),
            command(self, "Sharper", lambda: self._sharpen(1), keys="="),
            command(self, "Softer", lambda: self._sharpen(-1), keys="-"),
            command(self, "Next update rule", self._next_method, keys="M"),
            self.more,
        ]
        document.opened.connect(self._forget)
        self.preset.edited.connect(self._choose_preset)
        self.form.edited.connect(self._change)

    @property
    def _model(self) -> Model:
        return self._document.project.model

    def sizeHint(self) -> QSize:
        """Tall enough for its settings, so that it scrolls only when the room runs out."""
        content, width = self._content.layout(), self._area.viewport().width()
        assert content
        needed = max(content.totalHeightForWidth(width), content.totalMinimumSize().height())
        return super().sizeHint() + QSize(0, needed + 2)

    def hasHeightForWidth(self) -> bool:
        return False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return False

    def _forget(self) -> None:
        self.form.forget()
        self._touched.clear()
        self._shown = self._fitted = None

    def _offers_kernel(self, kind: type) -> bool:
        return kind is not NoneType or not (self._model.kernel is None or self._model.one_layer)

    def _suits(self, method: type[Dynamics]) -> bool:
        if method is NoneType:
            return self._model.method is not None
        try:
            return not self._model.replace(method=method()).refusal()
        except InputError:  # a user's part with a setting that has no default
            return False

    def _serves(self, rule: type[Part]) -> bool:
        try:
            return not self._model.replace(learning=rule()).runnable("learning", "wiring").refusal()
        except InputError:
            return False

    def show_fitted(self, model: Model, resolved: Model) -> None:
        """Show the automatic choices that a memory has made for its patterns."""
        self._fitted = model, resolved
        self.show_model(self._model)

    @property
    def in_force(self) -> Model:
        """The model with its automatic choices, which are a guess until its memory is fitted."""
        model = self._model
        if model.refusal():
            return model
        resolved = model.resolved()
        if self._fitted and _storing(self._fitted[0]) == _storing(model):
            automatic = {name: it for name, it in self._fitted[1] if name in _left_open(model)}
            if self._fitted[0].method is not None:
                automatic.pop("method", None)
            resolved = resolved.model_copy(update=automatic)
        return resolved.model_copy(update={"one_shot": model.one_shot})

    def show_model(self, model: Model) -> None:
        in_force = self.in_force
        outline = _outline(model), _outline(in_force), Part.definitions
        is_new, self._shown = outline != self._shown, outline
        if not is_new and self.form.settings == in_force:
            return
        if is_new:
            for allowed in self._allowed.values():
                allowed.cache_clear()
            self.preset.show_value(name := name_of(model))
            self.source.setText(_SOURCES.get(name or "", ""))
            self.source.setToolTip(tooltip(NAMED_MODELS[name].tip if name else ""))
        self._in_form = in_force
        self.form.show_settings(in_force)
        if is_new or self.more.isChecked():
            self._lay_out()

    def _lay_out(self) -> None:
        model, is_open = self._model, self.more.isChecked()
        in_use = model.settings_in_use()
        telling = _telling(model, in_use) | self._touched
        if len(set(self.form.editors["method"].values) - {NoneType}) == 1:
            in_use.remove("method")
        for name in self.form.editors:
            self.form.show_field(name, name in in_use and (is_open or name in telling))
        self.formula.setText("\n".join(self._in_form.formula()))
        self.formula.setVisible(is_open and bool(self.formula.text()))
        self.more.setIconText("Less" if is_open else "More")

    def summary(self) -> str:
        """Return a line that names the model on show."""
        return _summary(self._in_form)

    def show_notes(self, notes: Sequence[str]) -> None:
        self.notes.say(" ".join(f"⚠ {note}." for note in notes), "bad")
        self.notes.setVisible(bool(notes))

    def _change(self, model: Model, title: str) -> None:
        changed = {name: value for name, value in model if value != getattr(self._in_form, name)}
        if not changed:  # choosing what is already in force makes it the user's own choice
            changed = {name: value for name, value in model if _TITLES[name] == title}
        if "kernel_y" in changed and changed["kernel_y"] is None:
            changed["kernel"] = model.kernel
        if not self.more.isChecked():
            self._touched.update(changed)
        self._edit(title, self._model.replace(**changed).runnable(*changed), changed)

    def _edit(self, title: str, model: Model, chosen: Container[str] = ()) -> None:
        project = self._document.project
        kept = still_inherited(project.inherited, project.model, model)
        inherited = tuple(name for name in kept if name not in chosen)
        text = f"Change {title[0].lower()}{title[1:]}"
        self._document.edit(text, model=model, inherited=inherited)
        self.show_model(self._model)

    def _choose_preset(self, name: str) -> None:
        self._touched.clear()
        self._shown = None
        model = NAMED_MODELS[name].applied_to(self._model)
        is_carried_over = model.kernel != NAMED_MODELS[name].model.kernel
        self._edit("Preset", model, ["method"] if is_carried_over else BOTH)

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
        name, part = (
            ("kernel", self._in_form.kernel) if model.kernels else ("wiring", model.network)
        )
        with self._document.refusals():
            if isinstance(part, Part):
                self._edit("Sharpness", model.replace(**{name: part.sharpened(way)}))
