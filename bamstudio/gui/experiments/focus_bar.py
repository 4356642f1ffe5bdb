"""Chooses which part of a result is on show."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from bamstudio.gui.widgets.basics import Text, holder, row
from bamstudio.gui.widgets.fields import Choice, Number, described
from bamstudio.memories.class_rules import RULES
from bamstudio.project.experiments import ExperimentState, Focus
from bamstudio.studies.classification import CODINGS
from bamstudio.studies.study import METHOD_LABELS


def _options(state: ExperimentState) -> dict[str, list[tuple[Any, str]]]:
    """The choices that the study on show has to offer."""
    capacity, classification = state.capacity, state.classification
    if state.study == "classification":
        return {
            "rule": [(rule, RULES[rule]) for rule in classification.rules],
            "coding": [(coding, CODINGS[coding]) for coding in classification.codings],
        }
    is_one_plot = state.is_following or capacity.models or capacity.along == "units"
    if state.study != "capacity" or is_one_plot or len(capacity.methods) == 1:
        return {}
    if capacity.along == "grid":
        return {"method": [(method, METHOD_LABELS[method]) for method in capacity.methods]}
    return {"panels": [("kernel", "Kernel"), ("method", "Method")]}


class FocusBar(QWidget):
    edited = Signal(object)  # the fields of `Focus` that change

    def __init__(self) -> None:
        super().__init__()
        self.choices = {name: Choice() for name in ("panels", "method", "rule", "coding")}
        self.draw = Number(1, 1, whole=True)
        self._groups: dict[str, QWidget] = {}
        editors: dict[str, Choice | Number] = {**self.choices, "draw": self.draw}
        for name, editor in editors.items():
            field = Focus.model_fields[name]
            described(editor, field.title or name, field.description)
            editor.edited.connect(partial(self._emit, name))
            self._groups[name] = holder(row(Text(field.title or name, "muted"), editor))
        for choice in self.choices.values():
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.setLayout(row(*self._groups.values(), spacing=10))
        for group in self._groups.values():
            group.hide()

    def _emit(self, name: str, value: Any) -> None:
        self.edited.emit({name: value})

    def show_state(self, state: ExperimentState) -> None:
        offered = _options(state)
        for name, choice in self.choices.items():
            self._groups[name].setVisible(name in offered)
            if name in offered:
                choice.offer(offered[name])
                wanted = getattr(state.focus, name)
                choice.show_value(wanted if wanted in choice.values else choice.values[0])
        self._groups["draw"].setVisible(state.study == "association")
        with QSignalBlocker(self.draw):
            self.draw.setMaximum(state.association.draws)
        self.draw.show_value(state.focus.draw)
