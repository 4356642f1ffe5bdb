"""A compact column of sliders for some fields of a settings class."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from bamstudio.core.settings import Settings
from bamstudio.gui.widgets.basics import Text, tooltip
from bamstudio.gui.widgets.fields import Slider

_RANGES = {"strays": (0, 20), "thickness": (1, 4)}  # of fields that declare no slider


class Sliders(QWidget):
    """A line for each named field that has a slider. `edited` carries its name and new value."""

    edited = Signal(str, object)

    def __init__(self, kind: type[Settings], names: Iterable[str]) -> None:
        super().__init__()
        self.sliders: dict[str, Slider] = {}
        self._values: dict[str, Text] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(4)
        grid.setColumnStretch(1, 1)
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
                grid.addWidget(part, line, place)

    def show_settings(self, settings: Settings) -> None:
        for name, slider in self.sliders.items():
            slider.show_value(value := getattr(settings, name))
            self._values[name].setText(f"{round(value, 2):g}")
            self._values[name].setMinimumWidth(self.fontMetrics().horizontalAdvance("0.00"))
