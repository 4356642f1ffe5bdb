"""Widgets for typing vectors: a field for one, and a dialog for many."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from bamstudio.core.errors import InputError
from bamstudio.gui.widgets.basics import Text, column, row
from bamstudio.gui.widgets.fields import described

FORMS = "1 -1 1 -1, (1, −1, 1, −1), +-+- or 1010"


class VectorField(QLineEdit):
    """A field for one vector, which emits its text on Enter or on losing the focus."""

    entered = Signal(str)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(placeholderText="Type 1 -1 1", maxLength=1_000_000)
        described(self, name, tip)
        self._shown: tuple[str, object] = ("", None)
        self.editingFinished.connect(self.finish)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            if self.text().strip():
                self.entered.emit(self.text())
            else:
                self.restore()

    def show_value(self, text: str, owner: object = None) -> None:
        """Show `text`, unless it is already shown for the same `owner`, such as a row."""
        if (text, owner) != self._shown:
            self._shown = text, owner
            self.restore()

    def restore(self) -> None:
        self.setText(self._shown[0])
        self.setCursorPosition(0)


class TypingDialog(QDialog):
    """A dialog for typing one pattern or pair per line. It stays open if `add` rejects them."""

    def __init__(self, parent: QWidget, sides: int, add: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Type patterns")
        self._add = add
        what, example = (
            ("pair on each line, with an arrow from x to y", "1 -1 1 -> 1 -1\nSecond: 110 -> 01")
            if sides == 2
            else ("pattern on each line", "1 -1 1 -1\nSecond: 1100")
        )
        self.lines = described(QPlainTextEdit(tabChangesFocus=True), "Patterns, one on each line")
        self.lines.setPlaceholderText(example)
        self.problem = Text(wrap=True)
        accept, cancel = QPushButton("Add", default=True), QPushButton("Cancel")
        accept.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        QShortcut(Qt.Modifier.CTRL | Qt.Key.Key_Return, self).activated.connect(self.accept)
        advice = f"Type or paste one {what}. Write a vector as {FORMS}."
        layout = column(
            Text("Type patterns", "heading"),
            Text(f"{advice} A name and a colon may come first.", "muted", wrap=True),
            self.lines,
            self.problem,
            row(None, cancel, accept),
            spacing=8,
        )
        layout.setContentsMargins(14, 12, 14, 12)
        self.setLayout(layout)
        self.resize(440, 320)

    def accept(self) -> None:
        try:
            self._add(self.lines.toPlainText())
        except InputError as error:
            self.problem.say(f"{error}.", "bad")
        else:
            super().accept()
