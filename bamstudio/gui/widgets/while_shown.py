"""A helper that disables a hidden panel's commands, so a shortcut cannot edit what is unseen."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QWidget


class _VisibilityGroup(QActionGroup):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in {QEvent.Type.Show, QEvent.Type.Hide}:
            self.setEnabled(event.type() == QEvent.Type.Show)
        return False


def enable_while_shown(panel: QWidget, actions: Iterable[QAction]) -> None:
    """Disable these commands whenever the panel is hidden. Each can still be disabled by itself."""
    group = _VisibilityGroup(panel)
    group.setExclusive(False)
    for action in actions:
        group.addAction(action)
    group.setEnabled(panel.isVisible())
    panel.installEventFilter(group)
