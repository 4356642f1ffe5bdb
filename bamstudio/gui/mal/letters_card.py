"""The list of MAL's letters, in which the user stores, selects, adds and deletes them."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.widgets.basics import Card, Text, button, command, row, tooltip
from bamstudio.gui.widgets.while_shown import enable_while_shown
from bamstudio.patterns.letters import ALPHABET
from bamstudio.project.mal import MalState
from bamstudio.project.mal_letters import Letters

_BOX_WIDTH = 22  # pixels at the left of an item that belong to its tick box
_MAX_LINES = 6


class LetterList(QListWidget):
    """A list of letters. A tick box or Enter toggles storing one, and a click selects it."""

    toggled = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Letters")
        self.setWrapping(True)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_letters(self, letters: Letters, current: int) -> None:
        with QSignalBlocker(self):
            while self.count() > len(letters):
                self.takeItem(self.count() - 1)
            for index, (name, on) in enumerate(zip(letters.names, letters.enabled, strict=True)):
                item = self.item(index) or QListWidgetItem(self)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setText(name[:60])
                item.setToolTip(tooltip(f"{name[:200]}: tick to store it, or click to vary it"))
                item.setCheckState(Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)
            self._fit()
            self.setCurrentRow(current)

    def _fit(self) -> None:
        """Arrange the items in as many equal columns as the width and the names allow."""
        items, metrics = [self.item(index) for index in range(self.count())], self.fontMetrics()
        widest = max((metrics.horizontalAdvance(item.text()) for item in items), default=0)
        room = self.width() - 10  # less a scroll bar
        across = max(2, room // (_BOX_WIDTH + widest + 7))
        cell = QSize(room // across, metrics.height() + 4)
        for item in items:
            item.setSizeHint(cell)
        self.setFixedHeight(cell.height() * min(math.ceil(len(items) / across), _MAX_LINES) + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        item = self.itemAt(point)
        if item and point.x() < self.visualItemRect(item).left() + _BOX_WIDTH - 3:
            self.toggled.emit(self.row(item))
        elif item:
            self.setCurrentItem(item)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Ignore mouse movement, so that a slip while ticking does not select a letter."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in {Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space}:
            self.toggled.emit(self.currentRow())
        else:
            super().keyPressEvent(event)


class LettersCard(Card):
    added = Signal()

    def __init__(self, editing: Editing, request_import: Callable[[], None]) -> None:
        super().__init__("")
        self._editing = editing
        self.list = LetterList()
        self.list.toggled.connect(self._toggle)
        self.list.currentRowChanged.connect(self._choose)
        self.paper_case = command(
            self,
            "A and B under paper",
            lambda: self._store("AB", "paper", "Store A and B"),
            keys="P",
            tip="The paper's own case: two letters on one learned landscape",
        )
        self.alphabet_case = command(
            self,
            "All 26 under elastic",
            lambda: self._store(ALPHABET, "elastic", "Store all 26 letters"),
            keys="E",
            tip="Every letter, under our extension of the network",
        )
        self.writing_case = command(
            self,
            "Write under guided",
            lambda: editing.apply("Get ready to write", MalState.ready_to_write),
            keys="H",
            tip="Write a capital by hand, and let our guided preset read it among all 26",
        )
        self.add = command(self, "Add a letter", self._add, "plus")
        self.delete = command(self, "Delete this letter", self._delete, "delete-outline")
        self.bring_in = command(self, "Import letters or an input…", request_import, "import")
        self.commands = [
            self.paper_case,
            self.alphabet_case,
            self.writing_case,
            command(self, "Previous letter", lambda: self._step(-1), keys=","),
            command(self, "Next letter", lambda: self._step(1), keys="."),
            command(
                self,
                "Store this letter, or not",
                lambda: self._toggle(editing.state.source),
                keys="T",
            ),
            self.add,
            self.delete,
            self.bring_in,
        ]
        enable_while_shown(self, [self.add, self.delete])
        self.heading = Text(role="heading")
        tools = (button(action) for action in (self.add, self.delete, self.bring_in))
        self.body.addLayout(row(self.heading, None, *tools, spacing=1))
        cases = (
            button(self.paper_case, "A, B"),
            button(self.alphabet_case, "All 26"),
            button(self.writing_case, "Write"),
        )
        for case in cases:
            case.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.body.addLayout(row(*cases, spacing=4))
        self.body.addWidget(self.list)

    def show_state(self, state: MalState) -> None:
        self.heading.setText(f"Letters: {len(state.letters.active())} stored")
        self.list.show_letters(state.letters, state.source)
        self.delete.setEnabled(len(state.letters) > 1)

    def _store(self, capitals: str, preset: str, text: str) -> None:
        self._editing.apply(text, lambda state: state.storing(capitals, preset), play=True)

    def _toggle(self, row: int) -> None:
        letters = self._editing.state.letters
        if 0 <= row < len(letters):
            self._editing.set("Switch a letter", letters=letters.toggled(row))

    def _choose(self, row: int) -> None:
        if 0 <= row < len(self._editing.state.letters):
            self._editing.set("Choose a letter", self._editing.state.drawn is None, source=row)

    def _step(self, direction: int) -> None:
        state = self._editing.state
        self._choose((state.source + direction) % len(state.letters))

    def _add(self) -> None:
        row = len(self._editing.state.letters)
        self._editing.apply("Add a letter", lambda s: s.with_blank_letter().replace(source=row))
        if len(self._editing.state.letters) > row:
            self.added.emit()

    def _delete(self) -> None:
        self._editing.apply("Delete a letter", lambda state: state.without_letter(state.source))
