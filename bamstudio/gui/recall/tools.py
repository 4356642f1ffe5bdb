"""Helpers for the buttons of the Recall workspace's panels."""

from collections.abc import Iterable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from bamstudio.gui.widgets.basics import button, command, tooltip


def more_button(
    owner: QWidget, name: str, actions: Iterable[QAction], label: str = ""
) -> QToolButton:
    """Return a button that opens a menu of the given actions. It shows dots, or else `label`."""
    made = button(
        command(owner, name, icon_name="chevron-down" if label else "dots-horizontal"), label
    )
    menu = QMenu(made, toolTipsVisible=True)
    menu.addActions(list(actions))
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


def reword(action: QAction, text: str, tip: str) -> None:
    """Change an action's text and tooltip, and the accessible names of its buttons."""
    if action.text() != text:
        action.setText(text)
        keys = action.shortcut().toString(action.shortcut().SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{tip} ({keys})" if keys else tip))
        for shown in action.associatedObjects():
            if isinstance(shown, QToolButton):
                shown.setAccessibleName(text)
