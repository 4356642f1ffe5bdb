"""Text fields whose value is read when typing ends, and checked by the settings that take it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from bamstudio.core.errors import InputError
from bamstudio.core.typed_parts import read_units
from bamstudio.patterns.matrices import Numbers, number_text, read_numbers


class TypedLine(QLineEdit):
    """A text field that emits its text once the user has finished typing it."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shown = ""
        self.editingFinished.connect(self.finish)

    def show_text(self, text: str) -> None:
        if text != self._shown or not self.isModified():  # leaves a half-typed line alone
            self._shown = text
            self.restore()

    def restore(self) -> None:
        self.setText(self._shown)
        self.setCursorPosition(0)

    def value(self) -> object:
        return self.text()

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.edited.emit(self.value())


class IntegerList(TypedLine):
    """A text field for a list of integers."""

    def show_value(self, numbers: tuple[int, ...]) -> None:
        self.show_text(", ".join(map(str, numbers)))

    def value(self) -> object:
        return tuple(self.text().replace(",", " ").split())


class UnitList(IntegerList):
    """A text field for indices of units, which are typed and shown counting from 1."""

    def show_value(self, numbers: tuple[int, ...]) -> None:
        super().show_value(tuple(number + 1 for number in numbers))

    def value(self) -> object:
        return read_units(self.text())


class OptionalNumber(TypedLine):
    """A text field for a number, which is None while the field is empty."""

    def show_value(self, number: float | None) -> None:
        self.show_text("" if number is None else f"{number:.9g}")

    def value(self) -> object:
        return self.text().strip().replace("−", "-") or None


class NumberOrList(TypedLine):
    """A text field for one number or several, which may be fractions. Empty means 0."""

    def show_value(self, numbers: float | Numbers) -> None:
        self.show_text(
            ", ".join(map(number_text, numbers if isinstance(numbers, tuple) else [numbers]))
        )

    def value(self) -> object:
        try:
            return read_numbers(self.text())
        except InputError:  # the settings refuse it by name
            return self.text().split()
