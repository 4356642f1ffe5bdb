"""The open or closed state of the Recall workspace's optional panels."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction


class Folds(QObject):
    """The actions that open and close optional panels. The user's choices are saved."""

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
        """Open a panel without saving that as the user's preference."""
        self.actions[name].setChecked(True)

    def restore(self) -> None:
        for name, action in self.actions.items():
            action.setChecked(self._preferences.get(f"layout/recall/open/{name}", False))

    def _remember(self, name: str, *_: object) -> None:
        self._preferences.setValue(f"layout/recall/open/{name}", self.is_open(name))
