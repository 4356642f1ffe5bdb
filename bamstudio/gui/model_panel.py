"""The panel of model settings, which the Recall and Basins workspaces share."""

from collections.abc import Container, Sequence
from functools import lru_cache

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QSpacerItem, QWidget

from bamstudio.core.parts import MissingPart, Part
from bamstudio.core.settings import Settings
from bamstudio.gui.dialogs.weights import WeightsDialog
from bamstudio.gui.document import Document
from bamstudio.gui.model_form import ModelForm
from bamstudio.gui.widgets.basics import Card, Text, button, column, command, holder, row, scrolling
from bamstudio.gui.widgets.fields import Choice, described, tipped
from bamstudio.gui.widgets.form import Form
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels import VectorKernel
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import name_of, offered_models
from bamstudio.project.inherited import BOTH, still_inherited

_LEAST_WIDTH = 272  # in pixels, for the longest names beside a scroll bar
_LEAST_HEIGHT_ABOVE = 218  # in pixels, for four rows of stored patterns
_GIVEN = "Given weights…"
_CONVENTIONS = {"convention", "bipolar"} | {
    f"network.{name}" for name in ("binary", "diagonal", "ties", "thresholds", "x_thresholds")
}
_summary = lru_cache(1)(Model.summary)


def _storage_key(model: Model) -> tuple[object, ...]:
    """Return the non-numeric settings on which the automatic choices depend."""
    return _structure(model.network), model.self_paired


def _is_user_defined(part: object) -> bool:
    return isinstance(part, MissingPart) or (isinstance(part, Part) and not part.is_built_in())


def _structure(value: object) -> object:
    """Return a value to compare settings by, in which a float counts only as zero or not."""
    if isinstance(value, Settings):
        return type(value), [_structure(item) for _, item in value]
    if isinstance(value, tuple):
        return len(value)
    return bool(value) if isinstance(value, float) else value


def _main_settings(model: Model) -> set[str]:
    """Return the names of the settings to show without More: the main and the unusual ones."""
    network_names = model.known_network.main_settings()
    network_names |= {name for name, part in model.network if _is_user_defined(part)}
    main = {"method", "with_values", "one_shot" if model.one_shot else ""}
    if model.needs_patterns and name_of(model) is None:  # no preset's name describes it
        main |= {"network", "self_paired" if model.self_paired else ""}
        network_names |= {"kernel", "learning"}
    if not getattr(dict(model.network).get("learning"), "bipolar", True):
        main.add("bipolar")
    if not model.needs_patterns:  # the weights' own panel shows the thresholds
        network_names -= {"learning", "cut", "thresholds", "x_thresholds"}
    return main | {f"network.{name}" for name in network_names}


class ModelPanel(Card):
    """A panel that shows a model's main settings, and the rest when More is pressed."""

    def __init__(self, document: Document) -> None:
        tip = "Well-known memories. Each is one choice of network, kernel and rules."
        self.preset = described(Choice(letters=16, blank="Custom"), "Preset", tip, self._use_preset)
        self.form = ModelForm()
        self.source, self.notes = Text(role="muted", wrap=True), Text(wrap=True)
        tip = "The energy E that recall lowers, and what goes into it."
        self.formula = described(Text(role="formula", wrap=True), "Energy formula", tip)
        self.notes.hide()
        tip = "Show every setting of the model, and its formula"
        self.more = command(self.form, "More model settings", tip=tip, checkable=True)
        tip = "Show the choices in which books differ: units, diagonal, zero fields and thresholds"
        self.conventions = command(self.form, "Textbook conventions", tip=tip, checkable=True)
        for fold in (self.more, self.conventions):
            fold.toggled.connect(self._lay_out)
        tip = "Type or paste a matrix of weights and thresholds, or start from the learned ones"
        self.typing = command(self.form, "Type weights…", self._type_weights, tip=tip)
        self._settings = column(self.form, self.formula, self.notes, None)
        self._content, self._room_above = holder(self._settings), QSpacerItem(0, 0)
        self._area = scrolling(self._content)
        self._area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._conventions_button = button(self.conventions, "Conventions")
        self._foot = row(self._conventions_button, button(self.more, "More"))
        self._foot.insertStretch(0)
        super().__init__("Model", (self._area, 1), self._foot, tools=[self.preset])
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._content.installEventFilter(self)
        self._edited_names: set[str] = set()  # edited settings, which stay visible
        self._document = document
        self._in_form = document.project.model  # as the form was last given it
        self._shown: object = None
        self._inputs: object = None  # of `show_model`, which every edit of the project calls
        self._fitted: tuple[Model, Model] | None = None  # a model, before and after `resolved`
        self.commands: list[QAction] = [
            command(self, "Next kernel", self._next_kernel, keys="K"),
            command(self, "Sharper", lambda: self._sharpen(1), keys="="),
            command(self, "Softer", lambda: self._sharpen(-1), keys="-"),
            command(self, "Next update rule", self._next_method, keys="M"),
            self.more,
            self.conventions,
            self.typing,
        ]
        document.opened.connect(self._reset)
        self.form.model_edited.connect(self._change)

    @property
    def _model(self) -> Model:
        return self._document.project.model

    def beneath(self, *panels: QWidget) -> QWidget:
        """Return a column of `panels` above this one, which scrolls rather than squeeze them."""
        above = row(*panels)
        above.addItem(self._room_above)
        both = column((above, 1), self)
        both.addStrut(_LEAST_WIDTH)
        return holder(both)

    def sizeHint(self) -> QSize:
        """Return a size that fits all visible settings without scrolling."""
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

    def _reset(self) -> None:
        self.form.forget()
        self._edited_names.clear()
        self._shown = self._fitted = None

    def show_fitted(self, model: Model, resolved: Model) -> None:
        """Show the automatic choices that a memory has made for its patterns."""
        self._fitted = model, resolved
        self.show_model(self._model)

    @property
    def in_force(self) -> Model:
        """The model with its automatic settings filled in. They are estimates until fitting."""
        model = self._model
        if model.refusal():
            return model
        resolved = model.resolved()
        if self._fitted and _storage_key(self._fitted[0]) == _storage_key(model):
            asked, fitted = self._fitted
            chosen = dict(fitted.network).items() - dict(asked.network).items()
            method = fitted.method if asked.method is model.method is None else resolved.method
            network = model.network.replace(**dict(chosen))
            resolved = resolved.replace(network=network, method=method)
        return resolved.model_copy(update={"one_shot": model.one_shot})

    def show_model(self, model: Model) -> None:
        self.form.scale = scale = self._document.project.weight_scale
        inputs, self._inputs = self._inputs, (model, self._fitted, Part.definitions, scale)
        if self._shown and inputs == self._inputs and self.form.settings == self._in_form:
            return
        in_force = self.in_force
        structure = _structure(model), _structure(in_force), Part.definitions, scale
        is_new, self._shown = structure != self._shown, structure
        if not is_new and (self.form.model, self.form.settings) == (model, in_force):
            return
        if is_new:
            self._show_preset(name_of(model) if model.needs_patterns else None)
        self._in_form = in_force
        self.form.show_model(model, in_force, is_new)
        if is_new or self.formula.isVisible():
            self._lay_out()

    def _show_preset(self, chosen: str | None) -> None:
        offered = offered_models()
        self.preset.offer((name, name) for name in (*offered, _GIVEN))
        for name, it in offered.items():
            self.preset.describe(name, f"{it.tip} From {it.source}." if it.source else it.tip)
        self.preset.show_value(chosen if self._model.needs_patterns else _GIVEN)
        self.source.setText(offered[chosen].source if chosen else "")
        tipped(self.source, offered[chosen].tip if chosen else "")

    def _lay_out(self) -> None:
        is_open, main = self.more.isChecked(), _main_settings(self._model) | self._edited_names
        for part in (self.conventions, self._conventions_button):
            part.setVisible(has_fold := self._model.has_weights)
        folded = _CONVENTIONS if has_fold else set()
        if shows_fold := has_fold and self.conventions.isChecked():
            main = (main | folded) - {"network.cut"}
        if (place := self._settings if has_fold else self._foot).indexOf(self.source) < 0:
            place.insertWidget(0, self.source, int(not has_fold))  # two buttons leave it no room
        self.source.setVisible(bool(self.source.text()) and not shows_fold)
        least = 0 if shows_fold and not is_open else _LEAST_HEIGHT_ABOVE  # the formula must fit
        self._room_above.changeSize(0, least, QSizePolicy.Policy.Fixed)
        self.form.show_only(lambda name: name in main or (is_open and name not in folded))
        self.formula.setText("\n".join(self._in_form.formula()))
        self.formula.setVisible((is_open or shows_fold) and bool(self.formula.text()))
        self.more.setIconText("Less" if is_open else "More")

    def summary(self) -> str:
        """Return a one-line description of the displayed model."""
        return _summary(self._in_form)

    def show_notes(self, notes: Sequence[str]) -> None:
        self.notes.say(" ".join(f"⚠ {note}." for note in notes), "bad")
        self.notes.setVisible(bool(notes))

    def _change(self, model: Model, title: str, chosen: list[str]) -> None:
        if not model.needs_patterns and not any(model.network.given_units):
            self._type_weights()
            return
        if not self.formula.isVisible():
            self._edited_names.update(chosen)
        self._edit(title, model, [name.removeprefix("network.") for name in chosen])

    def _edit(self, title: str, model: Model, chosen: Container[str] = ()) -> None:
        project = self._document.project
        kept = still_inherited(project.inherited, project.model, model)
        inherited = tuple(name for name in kept if name not in chosen)
        text = f"Change {title[0].lower()}{title[1:]}"
        self._document.edit(text, model=model, inherited=inherited)
        self.show_model(self._model)

    def _type_weights(self) -> None:
        self._shown = None
        self.show_model(self._model)  # the list that asked for it must not change yet
        WeightsDialog(self.window(), self._document).open()  # this panel may become disabled

    def _use_preset(self, name: str) -> None:
        if name == _GIVEN:
            self._type_weights()
            return
        self._edited_names.clear()
        self._shown = None
        preset = offered_models()[name]
        model = preset.applied_to(self._model, self._document.project.pairs.y)
        is_carried_over = model.network != preset.model.network
        if model.needs_patterns and not model.network.kernels:  # it keeps its last settings
            model = model.replace(network=self.form.remembered(model.network))
        self._edit("Preset", model, ["method"] if is_carried_over else BOTH)

    def _select_next(self, form: Form | None, name: str, family: type[Part]) -> None:
        """Select the next subclass of `family` in the drop-down list of the setting `name`."""
        choice = form.editors.get(name) if form else None
        if choice and name not in self._model.idle_settings():
            kinds = [kind for kind in choice.values if issubclass(kind, family)]
            place = kinds.index(choice.value) + 1 if choice.value in kinds else 0
            choice.edited.emit(kinds[place % len(kinds)])

    def _next_kernel(self) -> None:
        self._select_next(self.form.network_form, "kernel", VectorKernel)

    def _next_method(self) -> None:
        if not self._model.refusal():
            self._select_next(self.form, "method", Dynamics)

    def _sharpen(self, direction: int) -> None:
        if not self._model.refusal():
            with self._document.refusals():
                network = self._in_form.network.sharpened(direction)
                self._edit("Sharpness", self._model.replace(network=network))
