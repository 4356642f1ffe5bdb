"""The panel for painting or typing the selected pair of patterns."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction, QActionGroup

from bamstudio.charts.recall.pictures import is_binary, noun, pattern_tile
from bamstudio.core.arrays import Array
from bamstudio.core.errors import shape_text
from bamstudio.gui.dialogs.asking import ask, ask_settings
from bamstudio.gui.recall.long_edits import LongEdits, is_large
from bamstudio.gui.recall.vector_entry import FORMS, VectorField
from bamstudio.gui.widgets.basics import Card, Text, button, column, command, holder, row, turn
from bamstudio.gui.widgets.fields import Choice, Slider, TextField, described, tipped
from bamstudio.gui.widgets.grid_view import GridView, brush_for
from bamstudio.gui.widgets.menus import enable_while_shown, menu_button
from bamstudio.gui.workspace import Workspace
from bamstudio.memories.trace import Side
from bamstudio.patterns.noise import by_pixel
from bamstudio.patterns.vectors import read_vector
from bamstudio.project.document import Project
from bamstudio.project.pairs import SIDES, Pairs, Shape

_SHIFTS = {"left": (-1, 1), "up": (-1, 0), "down": (1, 0), "right": (1, 1)}


class PairEditor(Card):
    """An editor for the selected pair of patterns. Its tools act on the side last touched."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("")
        self._document, self._edits = workspace.document, LongEdits(workspace)
        self._row, self._in_rows = 0, False
        self.is_blank = False  # nothing is drawn in the selected pair yet
        self._shape: tuple[int, ...] | None = None
        self._shown: tuple[object, ...] = ()
        self.side: Side = "x"
        do, group = partial(command, self), QActionGroup(self)
        self.grids = {side: GridView(f"{side} pattern", "brush") for side in SIDES}
        self.texts = {side: described(TextField(200), f"Text of {side}") for side in SIDES}
        how = f"Type the units as {FORMS}, then press Enter. The first vector sets the size."
        self.vectors = {side: described(VectorField(), f"Values of {side}", how) for side in SIDES}
        self._heads, self._columns = {}, {}
        for side in SIDES:
            tip = f"The size of every {side}, as rows × columns. Click to turn the tools on {side}"
            use = do(f"Edit {side}", partial(self._select_side, side), tip=tip, checkable=True)
            self._heads[side] = group.addAction(use)
            fields = self.texts[side], self.vectors[side]
            pad = tipped(self.grids[side], "Drag to draw, and right-drag to erase.")
            parts = column(None, (pad, 1000), *fields, None, spacing=3)
            head = row(None, button(use, side), None)
            self._columns[side] = holder(column(head, (parts, 100), spacing=3))
            pad.stroked.connect(partial(self._stroke, side))
            self.texts[side].edited.connect(partial(self._type, side))
            self.vectors[side].edited.connect(partial(self._enter, side))

        tip = "Store words on this side, as eight units for each character"
        self._as_text = do("Hold text", self._toggle_text, tip=tip, checkable=True)
        invert = partial(self._transform, "Invert", np.negative)
        tools = [
            do("Invert", invert, "invert-colors", "I", "Invert: swap on and off"),
            do("Clear", self._clear, "close-box-outline", tip="Clear: turn every unit off"),
        ]
        shifts = [
            do(f"Shift {name}", partial(self._shift, *way), keys=f"Shift+{name}")
            for name, way in _SHIFTS.items()
        ]
        resize = do("Resize…", self._resize, tip="Change the size of every pattern on this side")
        more = [resize, self._as_text, *shifts]
        self.commands: list[QAction] = [*self._heads.values(), *tools, *more]
        enable_while_shown(self, [*tools, *shifts])
        tip = "How many cells wide a stroke is."
        self.brush = described(Choice(), "Brush size", tip, self._set_brush)
        self.ink = described(Slider(0, 1), "Ink", "Less than full ink paints grey.", self._set_ink)
        self._ink_value = 1.0
        self.ink.show_value(1)

        self._grids = row(*((part, 1) for part in self._columns.values()))
        buttons = *map(button, tools), menu_button(self, "More ways to edit", more)
        head = row(Text("Editor", "heading"), None, *buttons, spacing=2)
        foot = row(self.brush, Text("Ink", "muted"), self.ink)
        self.fill(head, (self._grids, 1), foot, spacing=4)

    @property
    def _pairs(self) -> Pairs:
        return self._document.project.pairs

    def show_pair(self, project: Project, row: int | None) -> None:
        self._row, pairs, model = row or 0, project.pairs, project.model
        numbered = project.recall.numbers
        # Text is always shown afresh, since what was typed may have been refused.
        if self._shown == (shown := (row, pairs, model, numbered)) and not pairs.text:
            return
        self._shown = shown
        is_blank = row is None or all(pairs.side(it)[row].max() == -1 for it in model.sides)
        self.is_blank = is_blank and model.needs_patterns
        if pairs.x.shape != self._shape:
            self._shape, size = pairs.x.shape, 1 if "x" in pairs.text else brush_for(pairs.x.shape)
            self.brush.offer((n, f"Brush {n}") for n in sorted({1, 2, 3, size, 2 * size}))
            self._set_brush(size)
        for side in SIDES:
            grid = pairs.blank(side) if row is None else pairs.side(side)[row]
            self.grids[side].show_tile(tile := pattern_tile(pairs, side, grid, model, numbered))
            self.grids[side].setMaximumHeight(60 if len(tile.values) == 1 else 10_000)
            self.texts[side].setVisible(side in pairs.text)
            if not self._edits.waiting:
                self.texts[side].show_value(pairs.reading(side, grid) or "")
            self.vectors[side].show_units(project, side, grid, row)
            self._heads[side].setIconText(f"{side}  {shape_text(grid.shape[:2])}")
            self._heads[side].setVisible(side in model.sides)
            self._columns[side].setVisible(side in model.sides)
        shapes = [it.values.shape for side in model.sides if (it := self.grids[side].tile)]
        self._in_rows = all(shape[0] == 1 for shape in shapes)
        self._arrange_grids()
        self.brush.setVisible(any(min(shape[:2]) > 8 for shape in shapes))
        self._select_side(self.side if self.side in model.sides else "x")

    def resizeEvent(self, event: object) -> None:
        self._arrange_grids()

    def _arrange_grids(self) -> None:
        """Stack x above y if each is a single row or the panel is tall, else put them abreast."""
        turn(self._grids, self._in_rows or self.height() > 1.8 * self.width())

    def _select_side(self, side: Side) -> None:
        self.side = side
        self._heads[side].setChecked(True)
        self._as_text.setChecked(side in self._pairs.text)

    def _set_brush(self, size: int) -> None:
        self.brush.show_value(size)
        for grid in self.grids.values():
            grid.brush = size

    def _set_ink(self, share: float) -> None:
        self._ink_value = 2 * share - 1 or 0.01  # exactly 0 would read as unknown
        for grid in self.grids.values():
            grid.click_erases = share == 1

    def _is_large(self, units: int = 0) -> bool:
        return is_large(len(self._pairs), max(units, math.prod(self._pairs.side(self.side).shape)))

    def _edit(self, text: str, change: Callable[[Pairs, int], Pairs], large: bool = False) -> None:
        row, name = self._row, f"{noun(self._document.project.model).capitalize()} 1"

        def work(pairs: Pairs) -> Pairs:
            some = pairs or pairs.with_blank(name)
            return change(some, row if pairs else 0) if row < len(some) else pairs

        self._edits.run(work, partial(self._commit, text), large)

    def _commit(self, text: str, pairs: Pairs) -> None:
        cue = self._document.project.cue
        is_first = not self._pairs and cue.drawn is None
        self._document.edit(text, pairs=pairs, cue=cue.replace(pair=0) if is_first else cue)

    def _transform(self, text: str, change: Callable[[Array], Array]) -> None:
        side = self.side
        self._edit(text, lambda pairs, row: pairs.painted(row, side, change(pairs.side(side)[row])))

    def _stroke(self, side: Side, cells: Array, ink: bool) -> None:
        self._select_side(side)
        level = (self._ink_value if ink else -1) * self._pairs.full_scale(side)

        def paint(grid: Array) -> Array:
            fits = cells.shape == grid.shape[:2]  # or the view has yet to catch up
            return np.where(by_pixel(cells, grid), level, grid) if fits else grid

        self._transform("Paint", paint)

    def _type(self, side: Side, text: str) -> None:
        self._select_side(side)
        large = len(text) > self._pairs.side(side).shape[0] and self._is_large()
        self._edit("Type", lambda pairs, row: pairs.typed(row, side, text), large)

    def _enter(self, side: Side, text: str) -> None:
        self._select_side(side)
        with self._document.refusals():
            binary = is_binary(self._document.project.model)
            vector = read_vector(
                text, binary, real=side in self._pairs.real, grey=self._pairs.has_greys(side)
            )
            fits = vector.size == math.prod(self._pairs.side(side).shape)
            if fits:
                self.vectors[side].restore()
            large = not fits and self._is_large(vector.size)
            self._edit("Type", lambda pairs, row: pairs.with_vector(row, side, vector), large)

    def _clear(self) -> None:
        blank = self._pairs.blank(self.side)
        self._transform("Clear", lambda grid: blank if blank.shape == grid.shape else grid)

    def _shift(self, step: int, axis: int) -> None:
        self._transform("Shift", lambda grid: np.roll(grid, step, axis))

    def _toggle_text(self) -> None:
        side, on = self.side, self._as_text.isChecked()
        self._as_text.setChecked(not on)  # until the edit is made
        large = on and self._is_large()

        def confirm(loses_ink: bool) -> None:
            question = f"Every {side} picture will give way to its name, as text."
            if not loses_ink or ask(self, question, "Replace them"):
                self._edit("Hold text", lambda pairs, row: pairs.as_text(side, on), large)

        self._edits.run(
            lambda pairs: on and pairs.has_ink(side) and not pairs.reads_as_text(side),
            confirm,
            large,
        )

    def _resize(self) -> None:
        side = self.side
        rows, columns = self._pairs.side(side).shape[:2]
        if shape := ask_settings(self, f"Resize every {side}", Shape(rows=rows, columns=columns)):
            size = shape.rows, shape.columns
            large = self._is_large(math.prod(size))
            self._edit("Resize", lambda pairs, row: pairs.resized(side, size), large)
