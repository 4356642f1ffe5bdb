"""Buttons that the Recall panels share."""

from collections.abc import Iterable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from bamstudio.gui.widgets.basics import button, command, tooltip


def more_button(owner: QWidget, name: str, actions: Iterable[QAction]) -> QToolButton:
    """One button that folds away the commands that are seldom needed."""
    made = button(command(owner, name, icon_name="dots-horizontal"))
    menu = QMenu(made, toolTipsVisible=True)
    menu.addActions(list(actions))
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


def reword(action: QAction, text: str, tip: str) -> None:
    """Rename a command, and its buttons too."""
    if action.text() != text:
        action.setText(text)
        keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{tip} ({keys})" if keys else tip))
        for shown in action.associatedObjects():
            if isinstance(shown, QToolButton):
                shown.setAccessibleName(text)
