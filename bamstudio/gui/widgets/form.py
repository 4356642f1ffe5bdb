"""Forms, which build an editor for each field of a `Settings` class."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from bamstudio.core.errors import InputError
from bamstudio.core.parts import Part, alternatives
from bamstudio.core.settings import Settings
from bamstudio.gui.widgets.basics import Text, configured, tooltip
from bamstudio.gui.widgets.fields import Choice, Number, Slider, Switch, Switches, TextField, grid
from bamstudio.gui.widgets.typed_lines import NumberOrList, OptionalNumber, UnitList

Editor = Any  # a widget with `show_value` and an `edited` signal
_MATRIX = tuple[tuple[float, ...], ...]  # too large for a form
_LINES: dict[object, Editor] = {
    float | None: OptionalNumber,
    float | tuple[float, ...]: NumberOrList,
    tuple[int, ...]: UnitList,
}


def _bound(field: FieldInfo, name: str, default: float) -> float:
    return next((getattr(rule, name) for rule in field.metadata if hasattr(rule, name)), default)


def _shown_fields(kind: type[Settings]) -> list[str]:
    """Return the names of the fields to show: titled ones, or in a user's part, editable ones."""
    fields = kind.model_fields
    if not issubclass(kind, Part) or kind.is_built_in():
        return [name for name, it in fields.items() if it.title and it.annotation != _MATRIX]

    def has_editor(annotation: object) -> bool:
        inner = get_args(annotation)[0] if get_origin(annotation) is tuple else annotation
        members = [it for it in alternatives(annotation) if it is not NoneType]
        are_parts = all(isinstance(it, type) and issubclass(it, Part) for it in members)
        return annotation in (bool, int, float, str) or get_origin(inner) is Literal or are_parts

    shown = (name for name, field in fields.items() if name != "kind" and field.title != "")
    return [name for name in shown if has_editor(fields[name].annotation)]


def follow_in_tab_order(previous: QWidget, form: QWidget) -> None:
    """Put a form's editors after `previous` under Tab. One that is made late would come last."""
    for widget in form.findChildren(QWidget):
        is_stop = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if is_stop and form.isAncestorOf(widget):  # a drop-down list is another window
            QWidget.setTabOrder(previous, widget)
            previous = widget


def keep_only(forms: dict[Any, "Form"], kind: type) -> None:
    """Show one kind's form and delete the others, since hidden widgets slow a change of theme."""
    for other, form in list(forms.items()):
        form.setVisible(other is kind)
        if other is not kind:
            forms.pop(other, form).deleteLater()


class Form(QWidget):
    """A widget for editing a settings object's titled fields, or `only` those named.

    `edited` carries the new settings and the title of the field. A union of settings classes is
    shown as a drop-down list, with the chosen class's fields beneath. `editors` supplies custom
    widgets for some fields.
    """

    edited = Signal(object, str)

    def __init__(
        self,
        kind: type[Settings],
        only: Iterable[str] | None = None,
        editors: Mapping[str, Editor] | None = None,
    ) -> None:
        super().__init__()
        self.editors: dict[str, Editor] = {}
        self.inner: dict[str, dict[type, Form]] = {}  # for each union, the chosen one's form
        self.allowed: dict[str, Callable[[Any], bool]] = {}  # for a union, which members to offer
        self.always_inner: set[str] = set()  # unions whose member's fields show without the list
        self._containers: dict[str, QWidget] = {}
        self._fields = kind.model_fields
        self.settings: Any = None
        self._updaters: dict[str, list[Callable[[Any], None]]] = {}
        self._widgets: dict[str, list[QWidget]] = {}
        self._hidden: set[str] = set()
        self._last_values: dict[tuple[type, str, type], Settings] = {}  # shared with inner forms
        self._grid = grid(self, 4, 5)
        self._problem = Text(wrap=True)
        for name in only or _shown_fields(kind):
            self._updaters[name], self._widgets[name] = [], []
            self._add_field(name, (editors or {}).get(name))
        self._grid.addWidget(self._problem, self._grid.rowCount(), 0, 1, 2)
        self._problem.hide()

    def show_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self._problem.hide()
        self.settings = settings
        for name, updaters in self._updaters.items():
            for show in updaters:
                show(getattr(settings, name))

    def forget(self) -> None:
        """Forget the settings last used for each class in the form's drop-down lists."""
        self._last_values.clear()

    def widen_editors(self) -> None:
        """Widen the input widgets by giving their labels only the width that they need."""
        self._grid.setColumnStretch(0, 0)

    def show_field(self, name: str, visible: bool) -> None:
        if visible == (name in self._hidden):
            self._hidden ^= {name}
            for widget in self._widgets[name]:
                widget.setVisible(visible)
            if name in self._containers and self.settings is not None:
                self._updaters[name][0](getattr(self.settings, name))

    def _add_field(self, name: str, own_editor: Editor | None) -> None:
        field = self._fields[name]
        hints: Any = field.json_schema_extra or {}
        labels = hints.get("labels") or {}

        def options(literal: object) -> list[tuple[object, str]]:
            values = [value for value in get_args(literal) if value is not None]
            return [(value, labels.get(value, str(value).capitalize())) for value in values]

        if own_editor is not None:
            self._add_row(name, own_editor, beneath=not isinstance(own_editor, Choice))
        elif field.annotation is bool:
            self._add_row(name, Switch(field.title or name), labelled=False)
        elif field.annotation in {int, float}:
            whole = field.annotation is int
            number = Number(_bound(field, "ge", -1e9), _bound(field, "le", 1e9), whole)
            number.setSpecialValueText(labels.get(number.minimum(), ""))
            self._add_row(name, number)
            if hints.get("slider"):
                self._add_row(name, Slider(*hints["slider"], hints["log"], whole), labelled=False)  # type: ignore[call-arg]
        elif field.annotation in _LINES:
            self._add_row(name, line := _LINES[field.annotation]())
            line.setPlaceholderText(labels.get(None, "None"))
        elif field.annotation is str:
            self._add_row(name, TextField())
        elif get_origin(field.annotation) is Literal:
            self._add_row(name, Choice(options(field.annotation)))
        elif get_origin(field.annotation) is tuple:
            self._add_row(name, Switches(options(get_args(field.annotation)[0])), beneath=True)
        else:
            self._add_union(name, labels.get(None, "None"))

    def _place(self, name: str, widget: QWidget, row: int, start: int, span: int) -> None:
        field = self._fields[name]
        tip = tooltip(field.description or "")
        configured(widget, toolTip=tip, accessibleName=field.title or name)
        self._grid.addWidget(widget, row, start, 1, span)
        self._widgets[name].append(widget)

    def _lay_row(self, name: str, editor: Editor, labelled: bool, beneath: bool) -> None:
        row = self._grid.rowCount()
        if labelled:
            self._place(name, Text(self._fields[name].title or name), row, 0, 1 + beneath)
        beside = labelled and not beneath
        self._place(name, editor, row + beneath, int(beside), 2 - beside)
        self.editors.setdefault(name, editor)

    def _add_row(
        self, name: str, editor: Editor, labelled: bool = True, beneath: bool = False
    ) -> None:
        self._lay_row(name, editor, labelled, beneath)
        self._updaters[name].append(editor.show_value)
        editor.edited.connect(partial(self._change, name))

    def _add_union(self, name: str, none_label: str) -> None:
        choice = Choice()
        self._lay_row(name, choice, True, False)
        choice.edited.connect(partial(self._choose, name))
        self.inner[name] = {}
        self._containers[name] = QWidget()
        grid(self._containers[name])
        self._grid.addWidget(self._containers[name], self._grid.rowCount(), 0, 1, 2)
        self._updaters[name].append(partial(self._show_member, name, none_label))

    def _offer(self, name: str, none_label: str, value: Any) -> type:
        """Refill a field's drop-down list of classes, then select and return the value's class."""
        kinds = sorted(alternatives(self._fields[name].annotation), key=lambda k: k is not NoneType)
        own = type(value)
        if isinstance(value, str):
            parts = (kind for kind in kinds if kind is not NoneType)
            own = next(kind for kind in parts if kind.model_fields["kind"].default == value)
        allowed = self.allowed.get(name, lambda kind: True)
        options = {
            k: none_label if k is NoneType else k.label for k in kinds if k is own or allowed(k)
        }
        choice = self.editors[name]
        choice.offer((options if own in options else options | {own: value.label}).items())
        for kind in options:
            choice.describe(kind, kind.tip() if issubclass(kind, Part) else "")
        choice.show_value(own)
        return own

    def _show_member(self, name: str, none_label: str, value: object) -> None:
        forms, container = self.inner[name], self._containers[name]
        kind = self._offer(name, none_label, value)
        value = kind() if isinstance(value, str) else value
        if isinstance(value, Settings):
            self._last_values[type(self.settings), name, kind] = value
            if kind not in forms:
                forms[kind] = form = Form(type(value))
                form.allowed = self.allowed if name in self.always_inner else {}
                form._last_values = self._last_values
                form.edited.connect(partial(self._change, name))
                container.layout().addWidget(form)  # type: ignore[union-attr]
                follow_in_tab_order(self.editors[name], form)
            forms[kind].show_settings(value)
        keep_only(forms, kind)
        is_wanted = name not in self._hidden or name in self.always_inner
        container.setVisible(kind in forms and bool(forms[kind].editors) and is_wanted)

    def _choose(self, name: str, kind: type) -> None:
        """Set a field to the chosen class, with its last values or else its defaults."""
        try:
            self._change(name, self._last_values.get((type(self.settings), name, kind)) or kind())
        except InputError as error:  # a user's part with a setting that has no default
            self._show_error(error)

    def _show_error(self, error: InputError) -> None:
        self.show_settings(self.settings)
        self._problem.say(str(error), "bad")
        self._problem.show()

    def _change(self, name: str, value: object, title: str = "") -> None:
        try:
            settings = self.settings.replace(**{name: value})
        except InputError as error:
            if isinstance(line := self.editors[name], UnitList):
                line.setModified(True)  # so that a long list stays, to be corrected
            self._show_error(error)
            return
        self._problem.hide()
        self.show_settings(settings)
        self.edited.emit(settings, title or self._fields[name].title or name)


_RANGES = {"strays": (0, 20), "thickness": (1, 4)}  # of fields that declare no slider


class Sliders(QWidget):
    """A line for each named field that has a slider. `edited` carries its name and new value."""

    edited = Signal(str, object)

    def __init__(self, kind: type[Settings], names: Iterable[str]) -> None:
        super().__init__()
        self.sliders: dict[str, Slider] = {}
        self._values: dict[str, Text] = {}
        cells = grid(self, 0, 1)
        for line, name in enumerate(names):
            field = kind.model_fields[name]
            hints: Any = field.json_schema_extra or {}
            if not (ends := hints.get("slider") or _RANGES.get(name)):
                continue
            slider = Slider(ends[0], ends[1], hints.get("log", False), field.annotation is int)
            slider.setAccessibleName(field.title or name)
            slider.edited.connect(partial(self.edited.emit, name))
            self.sliders[name], self._values[name] = slider, Text(role="muted")
            for place, part in enumerate((Text(field.title or name), slider, self._values[name])):
                part.setToolTip(tooltip(field.description or ""))
                cells.addWidget(part, line, place)

    def show_settings(self, settings: Settings) -> None:
        for name, slider in self.sliders.items():
            slider.show_value(value := getattr(settings, name))
            self._values[name].setText(f"{round(value, 2):g}")
            self._values[name].setMinimumWidth(self.fontMetrics().horizontalAdvance("0.00"))
