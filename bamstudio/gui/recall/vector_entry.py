"""Widgets for typing vectors: a field for one, and a dialog for many."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from bamstudio.charts.recall.pictures import is_binary, is_vector
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.gui.dialogs.asking import lay_out_dialog
from bamstudio.gui.widgets.basics import Text, configured
from bamstudio.gui.widgets.fields import described
from bamstudio.gui.widgets.typed_lines import TypedLine
from bamstudio.memories.trace import Side
from bamstudio.patterns.vectors import vector_text
from bamstudio.project.document import Project

FORMS = "1 -1 1 -1, (1, −1, 1, −1), +-+- or 1010"


class VectorField(TypedLine):
    """A field for one vector, which emits its text on Enter or on losing the focus."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, placeholderText="Type 1 -1 1", maxLength=1_000_000)
        self._owner: object = None

    def finish(self) -> None:
        if self.isModified() and not self.text().strip():
            self.restore()
        super().finish()

    def show_units(self, project: Project, side: Side, units: Array, owner: object) -> None:
        """Show a pattern as text, unless it is already shown for this `owner`, such as a row."""
        self.setVisible(is_typed := is_vector(project.pairs, side))
        text = ""
        if is_typed and (len(units) == 1 or not units.max() <= -1):
            is_real, is_grey = side in project.pairs.real, project.pairs.has_greys(side)
            text = vector_text(units, is_binary(project.model), is_real, is_grey)
        if (text, owner) != (self._shown, self._owner):
            self._shown, self._owner = text, owner
            self.restore()


class TypingDialog(QDialog):
    """A dialog for typing one pattern or pair per line. It stays open if `add` rejects them."""

    def __init__(self, parent: QWidget, sides: int, add: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Type patterns")
        self._add = add
        what, example = (  # for either kind, for one side and for two
            ("pattern on each line, or one pair with an arrow from x to y", "1 -1 1 -> 1 -1"),
            ("pattern on each line", "1 -1 1 -1\nSecond: 1100"),
            ("pair on each line, with an arrow from x to y", "1 -1 1 -> 1 -1\nSecond: 110 -> 01"),
        )[sides]
        self.lines = described(QPlainTextEdit(tabChangesFocus=True), "Patterns, one on each line")
        self.lines.setPlaceholderText(example)
        self.problem = Text(wrap=True)
        QShortcut(Qt.Modifier.CTRL | Qt.Key.Key_Return, self).activated.connect(self.accept)
        advice = f"Type or paste one {what}. Write a vector as {FORMS}."
        words = Text(f"{advice} A name and a colon may come first.", "muted", wrap=True)
        heading = Text("Type patterns", "heading")
        lay_out_dialog(self, heading, words, self.lines, self.problem, go="Add", spacing=8)
        self.resize(440, 320)

    def accept(self) -> None:
        try:
            self._add(self.lines.toPlainText())
        except InputError as error:
            self.problem.say(f"{error}.", "bad")
        else:
            super().accept()
