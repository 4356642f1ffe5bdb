"""Paints the chosen pair."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction, QActionGroup

from bamstudio.charts.tiles import Tile
from bamstudio.core.arrays import Array
from bamstudio.core.errors import shape_text
from bamstudio.gui.dialogs.asking import ask, ask_settings
from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import Card, Text, button, column, command, holder, row
from bamstudio.gui.widgets.fields import Choice, Slider, Words, described
from bamstudio.gui.widgets.grid_view import GridView, brush_for
from bamstudio.memories.trace import Side
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs, Shape

_SIDES: tuple[Side, ...] = ("x", "y")
_SHIFTS = {"left": (-1, 1), "up": (-1, 0), "down": (1, 0), "right": (1, 1)}


class PairEditor(Card):
    """The tools act on the side that was last touched."""

    def __init__(self, document: Document) -> None:
        super().__init__("")
        self._document = document
        self._row: int | None = None
        self._shape: tuple[int, int] | None = None
        self.side: Side = "x"
        do, group = partial(command, self), QActionGroup(self)
        self.grids = {side: GridView(f"{side} pattern", "brush") for side in _SIDES}
        self.texts = {side: described(Words(200), f"Text of {side}") for side in _SIDES}
        self._heads = {
            side: group.addAction(do(f"Edit {side}", partial(self._use, side), checkable=True))
            for side in _SIDES
        }
        self._columns = {}
        for side in _SIDES:
            head = row(None, button(self._heads[side], side), None)
            self._columns[side] = holder(
                column(head, self.grids[side], self.texts[side], spacing=3)
            )
            self.grids[side].stroked.connect(partial(self._stroke, side))
            self.texts[side].edited.connect(partial(self._type, side))

        self._as_text = do("Hold text", self._toggle_text, "format-text", checkable=True)
        shifts = [
            do(f"Shift {name}", partial(self._shift, *way), f"chevron-{name}", f"Shift+{name}")
            for name, way in _SHIFTS.items()
        ]
        tools = [
            do("Invert", partial(self._transform, "Invert", np.negative), "invert-colors", "I"),
            do("Clear", self._clear, "eraser"),
            *shifts,
            do("Resize…", self._resize, "resize"),
            self._as_text,
        ]
        self.commands: list[QAction] = [*self._heads.values(), *tools]
        self.brush = described(Choice((size, f"Brush {size}") for size in (1, 2, 3)), "Brush size")
        self.ink = described(Slider(0, 1), "Ink", "Less than full ink paints grey.")
        self._level = 1.0
        self.ink.show_value(1)
        self.brush.edited.connect(self._set_brush)
        self.ink.edited.connect(self._set_ink)

        grids = row(*self._columns.values())
        grids.setStretch(0, 1)
        grids.setStretch(1, 1)
        self.body.addLayout(
            row(Text("Editor", "heading"), None, *map(button, tools[-2:]), spacing=2)
        )
        self.body.addLayout(grids, 1)
        self.body.addLayout(row(*map(button, tools[:2]), None, *map(button, shifts), spacing=2))
        self.body.addLayout(row(self.brush, Text("Ink"), self.ink))
        self.body.setSpacing(4)

    @property
    def _pairs(self) -> Pairs:
        return self._document.project.pairs

    def show_pair(self, project: Project, row: int | None) -> None:
        self._row, pairs = row, project.pairs
        self.setEnabled(row is not None)
        if pairs.x.shape != self._shape:
            self._shape = pairs.x.shape
            self._set_brush(1 if "x" in pairs.text else brush_for(pairs.x.shape))
        for side in _SIDES:
            grid = pairs.blank(side) if row is None else pairs.side(side)[row]
            self.grids[side].show_tile(Tile(grid))
            self.texts[side].setVisible(side in pairs.text)
            self.texts[side].show_value(pairs.reading(side, grid) or "")
            self._heads[side].setIconText(f"{side}  {shape_text(grid.shape)}")
            self._heads[side].setEnabled(side in project.model.sides)
            self._columns[side].setVisible(side in project.model.sides)
        self._use(self.side if self.side in project.model.sides else "x")

    def _use(self, side: Side) -> None:
        self.side = side
        self._heads[side].setChecked(True)
        self._as_text.setChecked(side in self._pairs.text)

    def _set_brush(self, size: int) -> None:
        self.brush.show_value(size)
        for grid in self.grids.values():
            grid.brush = size

    def _set_ink(self, share: float) -> None:
        self._level = 2 * share - 1 or 0.01  # exactly 0 would read as unknown
        for grid in self.grids.values():
            grid.click_erases = share == 1

    def _edit(self, text: str, change: Callable[[Pairs, int], Pairs]) -> None:
        with self._document.refusals():
            if self._row is not None and self._row < len(self._pairs):
                self._document.edit(text, pairs=change(self._pairs, self._row))

    def _transform(self, text: str, change: Callable[[Array], Array]) -> None:
        side = self.side
        self._edit(text, lambda pairs, row: pairs.painted(row, side, change(pairs.side(side)[row])))

    def _stroke(self, side: Side, cells: Array, ink: bool) -> None:
        self._use(side)
        if cells.shape == self._pairs.side(side).shape:
            self._transform("Paint", lambda grid: np.where(cells, self._level if ink else -1, grid))

    def _type(self, side: Side, text: str) -> None:
        self._use(side)
        self._edit("Type", lambda pairs, row: pairs.typed(row, side, text))

    def _clear(self) -> None:
        self._transform("Clear", lambda grid: self._pairs.blank(self.side))

    def _shift(self, step: int, axis: int) -> None:
        self._transform("Shift", lambda grid: np.roll(grid, step, axis))

    def _toggle_text(self) -> None:
        on = self._as_text.isChecked()
        loses_ink = (
            on and self._pairs.has_ink(self.side) and not self._pairs.reads_as_text(self.side)
        )
        question = f"Every {self.side} picture will give way to its pair's name, as text."
        if loses_ink and not ask(self, question, "Replace them"):
            self._as_text.setChecked(False)
        else:
            self._edit("Hold text", lambda pairs, row: pairs.as_text(self.side, on))

    def _resize(self) -> None:
        side = self.side
        rows, columns = self._pairs.side(side).shape
        shape = ask_settings(self, f"Resize every {side}", Shape(rows=rows, columns=columns))
        if shape:
            self._edit(
                "Resize", lambda pairs, row: pairs.resized(side, (shape.rows, shape.columns))
            )
