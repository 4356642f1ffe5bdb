"""The pad on which the input or a stored letter is drawn, and the sliders that vary the input."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from bamstudio.charts.data import shortened
from bamstudio.charts.tiles import Tile
from bamstudio.core.arrays import Array
from bamstudio.core.memo import same
from bamstudio.core.settings import MAX_SEED
from bamstudio.gui.mal.editing import Editing
from bamstudio.gui.mal.folding import Folding
from bamstudio.gui.widgets.basics import (
    Card,
    Text,
    button,
    column,
    command,
    holder,
    row,
    scrolling,
    tab_bar,
    tooltip,
)
from bamstudio.gui.widgets.fields import Number, Slider, TextField, described
from bamstudio.gui.widgets.grid_view import GridView
from bamstudio.gui.widgets.while_shown import enable_while_shown
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.variations import Variation
from bamstudio.project.mal import MalState

INPUT, LETTER = range(2)
_INTEGER_RANGES = {"strays": (0, 20), "thickness": (1, 4)}


class Pad(GridView):
    """A drawing grid whose preferred height equals its width."""

    def sizeHint(self) -> QSize:
        return QSize(120, self.width())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()


class VariationSliders(QWidget):
    """A compact column of sliders, one for each way of distorting the input letter."""

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.sliders: dict[str, Slider] = {}
        self._values: dict[str, Text] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for line, (name, field) in enumerate(Variation.model_fields.items()):
            hints: Any = field.json_schema_extra
            low, high = hints["slider"] or _INTEGER_RANGES[name]
            self.sliders[name] = slider = Slider(low, high, whole=field.annotation is int)
            slider.setAccessibleName(field.title or name)
            slider.edited.connect(partial(self._change, name))
            self._values[name] = Text(role="muted")
            for place, part in enumerate((Text(field.title or name), slider, self._values[name])):
                part.setToolTip(tooltip(field.description or ""))
                grid.addWidget(part, line, place)
        grid.setRowStretch(len(self.sliders), 1)

    def show_variation(self, variation: Variation) -> None:
        for name, value in variation:
            self.sliders[name].show_value(value)
            self._values[name].setText(f"{round(value, 2):g}")
            self._values[name].setMinimumWidth(self.fontMetrics().horizontalAdvance("0.00"))

    def _change(self, name: str, value: float) -> None:
        self._editing.apply(
            "Vary the input", lambda s: s.varying(variation=s.variation.replace(**{name: value}))
        )


class InputCard(Card):
    """The card for drawing or distorting the input, and for editing a stored letter."""

    def __init__(self, editing: Editing) -> None:
        super().__init__("")
        self._shown = editing.state
        self._editing = editing
        self.tabs = tab_bar("What to draw on", ["Input", "Letter"])
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.currentChanged.connect(lambda: self.show_state(editing.state))
        self.clear = command(
            self, "Clear the pad", self._clear, "eraser", tip="Clear, to draw afresh"
        )
        self.vary = command(
            self,
            "New variation",
            self._vary,
            "dice-5-outline",
            "N",
            "Distort the chosen letter anew",
        )
        self.commands = [self.vary, self.clear]
        clear = button(self.clear, "Clear")
        self.pad = Pad("Drawing pad", "brush")
        self.pad.setToolTip(
            tooltip("Drag to draw. Click on ink, or drag with the right button, to erase.")
        )
        self.pad.stroked.connect(self._paint)
        enable_while_shown(self, [self.clear])

        vary = button(self.vary, "Vary")
        self.seed = described(
            Number(0, MAX_SEED, whole=True), "Seed", "The same seed gives the same variation."
        )
        self.seed.edited.connect(self._vary)
        self.sliders = VariationSliders(editing)
        self.more = Folding("More", "Amounts of variation", self.sliders)
        amounts = scrolling(holder(column(self.more, None)))
        amounts.setMinimumHeight(100)
        self._varying = holder(column(row(vary, None, Text("Seed"), self.seed), amounts))

        self.name = described(
            TextField(60), "Name of the letter", "Letters that share a name count as one answer."
        )
        self.name.edited.connect(self._rename)
        self._hint = Text(role="muted", wrap=True)
        self._naming = holder(column(row(Text("Name"), self.name), self._hint, None))

        self.body.addLayout(row(self.tabs, None, clear, spacing=0))
        self.body.addWidget(self.pad)
        self.body.addWidget(self._varying, 1)
        self.body.addWidget(self._naming, 1)

    @property
    def _is_on_input(self) -> bool:
        return self.tabs.currentIndex() == INPUT

    def show_input(self) -> None:
        self.tabs.setCurrentIndex(INPUT)

    def show_letter(self) -> None:
        self.tabs.setCurrentIndex(LETTER)

    def show_state(self, state: MalState) -> None:
        before, self._shown = self._shown, state
        if len(state.letters) < len(before.letters) or not same(state.drawn, before.drawn):
            self.show_input()  # the letter on the pad may have gone, or a new input has come
        on_input, name = self._is_on_input, state.letters.names[state.source]
        self.tabs.setTabText(LETTER, f"Edit {shortened(name, 5)}".replace("&", "&&"))
        self.pad.show_tile(Tile(binarise(self._drawing(state))))
        self._varying.setVisible(on_input)
        self._naming.setVisible(not on_input)
        self.seed.show_value(state.seed)
        self.sliders.show_variation(state.variation)
        self.sliders.setEnabled(state.drawn is None)  # a stray touch must not wipe a drawing
        self.name.show_value(name)
        if state.source in state.letters.active():
            self._hint.setText("This letter is stored, so each stroke reshapes the landscape.")
        elif state.letters.enabled[state.source]:
            self._hint.setText("Draw on the pad. The letter is stored once it has ink.")
        else:
            self._hint.setText("This letter is not stored. Tick it in the list to store it.")

    def _drawing(self, state: MalState) -> Array:
        return state.image() if self._is_on_input else state.letters.images[state.source] > 0

    def _set_drawing(self, verb: str, ink: Array) -> None:
        state = self._editing.state
        if self._is_on_input:
            self._editing.apply(f"{verb} the input", lambda state: state.with_input(ink))
        else:
            self._editing.set(f"{verb} a letter", letters=state.letters.painted(state.source, ink))

    def _paint(self, cells: Array, inking: bool) -> None:
        drawing = self._drawing(self._editing.state)
        if cells.shape == drawing.shape:  # an undo may have resized the grid under the brush
            self._set_drawing("Draw", np.where(cells, inking, drawing))

    def _clear(self) -> None:
        self._set_drawing("Clear", np.zeros(self._editing.state.letters.images.shape))

    def _vary(self, seed: int | None = None) -> None:
        chosen = (self._editing.state.seed + 1) % (MAX_SEED + 1) if seed is None else seed
        self._editing.apply("Vary the input", lambda state: state.varying(seed=chosen), play=True)

    def _rename(self, name: str) -> None:
        state = self._editing.state
        self._editing.set("Rename a letter", letters=state.letters.renamed(state.source, name))
