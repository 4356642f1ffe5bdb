"""The panels that are a click away."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction


class Folds(QObject):
    """Each fold is a checkable command. The user's own choice of it lasts between runs."""

    changed = Signal()

    def __init__(self, parent: QObject, window: Any, actions: dict[str, QAction]) -> None:
        super().__init__(parent)
        self.actions, self._preferences = actions, window.preferences
        for name, action in actions.items():
            action.triggered.connect(partial(self._remember, name))
            action.toggled.connect(self.changed)
        window.appearance.reset.triggered.connect(self.restore)

    def is_open(self, name: str) -> bool:
        return self.actions[name].isChecked()

    def reveal(self, name: str) -> None:
        """Open a fold that is needed just now, until the next project."""
        self.actions[name].setChecked(True)

    def restore(self) -> None:
        for name, action in self.actions.items():
            action.setChecked(self._preferences.get(f"layout/recall/open/{name}", False))

    def _remember(self, name: str, *_: object) -> None:
        self._preferences.setValue(f"layout/recall/open/{name}", self.is_open(name))
