"""A button that opens a menu of less common commands."""

from collections.abc import Iterable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from bamstudio.gui.widgets.basics import button, command, fill_menu


def menu_button(
    owner: QWidget, name: str, entries: Iterable[QAction | QMenu | None], label: str = ""
) -> QToolButton:
    made = button(command(owner, name, icon_name="dots-horizontal"), label)
    made.setMenu(fill_menu(QMenu(made, toolTipsVisible=True), entries))
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made
