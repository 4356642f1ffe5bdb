"""The bar of controls that choose which part of a study's result is shown."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from bamstudio.gui.widgets.basics import Text, holder, row
from bamstudio.gui.widgets.fields import Choice, Number, described
from bamstudio.project.experiments import Focus
from bamstudio.studies.study import Study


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

    def _emit(self, name: str, value: object) -> None:
        self.edited.emit({name: value})

    def show_study(self, study: Study, focus: Focus) -> None:
        offered = study.focus_choices()
        for name, group in self._groups.items():
            choices, wanted = offered.get(name, {}), getattr(focus, name)
            group.setVisible(len(choices) > 1)
            if isinstance(choices, range):
                with QSignalBlocker(self.draw):
                    self.draw.setMaximum(choices[-1])
                self.draw.show_value(wanted)
            elif choices:
                self.choices[name].offer(choices.items())
                self.choices[name].show_value(wanted if wanted in choices else next(iter(choices)))
