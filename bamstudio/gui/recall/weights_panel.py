"""The panel that edits given weights and thresholds in place, where the stored patterns were."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHeaderView, QTableView

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import Card, button, command, configured, row
from bamstudio.gui.widgets.fields import Switch, tipped
from bamstudio.gui.widgets.painting import Index
from bamstudio.memories.model import Model
from bamstudio.memories.networks.arithmetic.numbers import subscript
from bamstudio.patterns.matrices import number_text, read_number
from bamstudio.project.weights import augmented, mirrored, with_augmented, with_learning

_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag
_TEXT_ROLES = {_Role.DisplayRole, _Role.EditRole}
_OTHER_DATA: dict[int, object] = {_Role.TextAlignmentRole: Qt.AlignmentFlag.AlignCenter}
_ROOT = QModelIndex()
_ABOUT = "A row holds the weights into one unit, and its threshold. Click a cell and type."


class _WeightTable(QAbstractTableModel):
    typed = Signal(int, int, str)

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.values: Array = np.zeros((0, 0))
        self.one_layer = True

    def show_values(self, values: Array, one_layer: bool) -> None:
        if (values.shape, one_layer) == (self.values.shape, self.one_layer):
            self.values = values
            self.dataChanged.emit(self.index(0, 0), self.index(*np.subtract(values.shape, 1)))
        else:
            self.beginResetModel()
            self.values, self.one_layer = values, one_layer
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self.values.shape[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.values.shape[1]

    def headerData(self, place: int, way: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        is_row = way == Qt.Orientation.Vertical
        if role != _Role.DisplayRole:
            return None
        if place == self.values.shape[not is_row] - 1 and not (is_row and self.one_layer):
            return "φ" if is_row else "θ"
        return f"{'s' if self.one_layer else 'y' if is_row else 'x'}{subscript(place)}"

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_corner = np.isnan(self.values[index.row(), index.column()])
        usual = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable | _Flag.ItemIsEditable
        return _Flag.NoItemFlags if is_corner else usual

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role not in _TEXT_ROLES:
            return _OTHER_DATA.get(role)
        if np.isnan(value := self.values[index.row(), index.column()]):
            return None
        text = number_text(value)
        shown = text if len(text) <= 7 else f"{value:.3g}"
        return text if role == _Role.EditRole else shown.replace("-", "−")

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        if value != self.data(index, _Role.EditRole):
            self.typed.emit(index.row(), index.column(), value)
        return True


class WeightsPanel(Card):
    def __init__(self, document: Document, typing: QAction) -> None:
        self._document = document
        self._shown: Model | None = None
        self.table = configured(QTableView(), accessibleName="Weights", wordWrap=False)
        self.cells = _WeightTable(self.table)
        self.table.setModel(self.cells)
        for header in (self.table.horizontalHeader(), self.table.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            header.setResizeContentsPrecision(0)  # by the cells in view
        self.table.horizontalHeader().setMinimumSectionSize(30)
        tip = "A typed weight also changes its mirror image. Ticking it mirrors the upper triangle."
        self.symmetric = tipped(Switch("Keep symmetric"), tip)
        foot = row(self.symmetric, None, button(typing, "Type…"))
        super().__init__("Weights", (self.table, 1), foot)
        tip = "Leave these weights, and learn from the stored patterns by Hebb's rule"
        self.learn = command(self, "Learn from patterns", self._learn, "undo-variant", tip=tip)
        foot.addWidget(button(self.learn))
        tipped(self.heading, _ABOUT)
        self.hide()
        self.cells.typed.connect(self._type)
        self.symmetric.edited.connect(self._mirror)

    def show_model(self, model: Model) -> None:
        self.learn.setVisible(not model.needs_patterns)
        if model.needs_patterns and self._shown:  # a hidden table measures every cell on a restyle
            self._shown = None
            self.cells.show_values(np.zeros((0, 0)), True)
        if model.needs_patterns or model == self._shown:
            return
        self._shown, is_symmetric = model, dict(model.network)["learning"].is_symmetric
        values, before = augmented(model), self.cells.values
        if not is_symmetric or values.shape != before.shape:
            self.symmetric.setChecked(is_symmetric and model.one_layer)
        self.symmetric.setVisible(model.one_layer)
        self.cells.show_values(values, model.one_layer)

    def _edit(self, text: str, values: Array) -> None:
        self._document.edit(text, model=with_augmented(self._document.project.model, values))

    def _type(self, row: int, column: int, text: str) -> None:
        with self._document.refusals():
            values = self.cells.values.copy()
            try:
                values[row, column] = read_number(text)
            except InputError as error:
                raise InputError(f"Row {row + 1}, column {column + 1}: {error}") from None
            if self.symmetric.isChecked() and column < len(values):
                values[column, row] = values[row, column]
            self._edit("Type a weight", values)

    def _mirror(self, is_wanted: bool) -> None:
        if is_wanted:
            values = self.cells.values
            self._edit("Mirror the weights", np.c_[mirrored(values[:, :-1]), values[:, -1]])

    def _learn(self) -> None:
        self._document.edit(self.learn.text(), model=with_learning(self._document.project.model))
