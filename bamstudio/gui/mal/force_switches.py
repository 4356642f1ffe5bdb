"""The switches that turn each of MAL's three forces on or off."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QWidget

from bamstudio.charts.mal.ground import FORCES
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.theme import theme
from bamstudio.gui.widgets.basics import Text, command
from bamstudio.gui.widgets.fields import Switch, described
from bamstudio.mal.constants import Force
from bamstudio.mal.preset import Preset
from bamstudio.project.mal import MalState


class _Arrow(QWidget):
    def __init__(self, colour: str) -> None:
        super().__init__()
        self._colour = colour
        self.setFixedSize(26, 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            colour = theme.colour(self._colour if self.isEnabled() else "border")
            painter.setPen(QPen(colour, 3, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
            for x, y in ((2, 7), (17, 2), (17, 12)):
                painter.drawLine(QPointF(x, y), QPointF(23, 7))


class ForceSwitches(QWidget):
    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.boxes: dict[Force, Switch] = {}
        self.commands = []
        self._rows = []
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        grid.setColumnStretch(2, 1)
        forces = zip(get_args(Force), FORCES.values(), strict=False)
        for line, (force, (_, colour)) in enumerate(forces):
            name, key = force.capitalize(), f"Ctrl+Alt+{line + 1}"
            toggle = partial(self._toggle, force)
            tip = f"Switch {force} off, and see where the particles would have gone."
            self.boxes[force] = box = described(Switch(name), name, tip)
            box.edited.connect(lambda _, toggle=toggle: toggle())
            self.commands.append(command(self, name, toggle, keys=key, checkable=True))
            self._rows.append((_Arrow(colour), Text(role="muted", wrap=True)))
            for place, part in enumerate((self._rows[-1][0], box, self._rows[-1][1])):
                grid.addWidget(part, line, place)

    def show_preset(self, preset: Preset) -> None:
        parts = zip(self.boxes.items(), self.commands, self._rows, preset.force_words, strict=True)
        for (force, box), action, (arrow, text), words in parts:
            on = force not in preset.switched_off
            box.show_value(on)
            action.setChecked(on)
            arrow.setEnabled(on)
            text.setText(words if on else "is switched off")
            for part in (box, action):
                part.setEnabled("without" in type(preset).model_fields)

    def _toggle(self, force: Force) -> None:
        def change(state: MalState) -> MalState:
            off = set(state.constants.switched_off) ^ {force}
            return state.using(state.constants.replace(without=[f for f in self.boxes if f in off]))

        self._editing.apply(f"Switch {force}", change, play=True)
