"""A collapsible section of a panel."""

from PySide6.QtWidgets import QSizePolicy, QWidget
from superqt import QCollapsible

from bamstudio.gui.theme import icon
from bamstudio.gui.widgets.basics import column, holder


class Folding(QCollapsible):
    """A collapsible section with no animation. Tab skips its contents while it is closed."""

    def __init__(self, title: str, name: str, *parts: QWidget) -> None:
        super().__init__(title, None, icon("chevron-down"), icon("chevron-right"))
        self.toggleButton().setAccessibleName(name)
        self.toggleButton().setStyleSheet(
            "QPushButton { text-align: left; background: transparent; padding: 2px 0 }"
            "QPushButton:!focus { border-color: transparent }"
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setDuration(0)
        self.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.content().hide()  # its height is fixed on opening, so `_parts` replaces it
        self._parts = holder(column(*parts))
        self.layout().addWidget(self._parts)  # type: ignore[union-attr]
        self._parts.hide()
        self.toggled.connect(self._parts.setVisible)
