"""The cue: where it comes from, its noise and its mask."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QSizePolicy

from bamstudio.charts.tiles import Tile
from bamstudio.core.arrays import Array
from bamstudio.core.settings import MAX_SEED
from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import Card, Line, Text, button, command, row
from bamstudio.gui.widgets.fields import Choice, Slider, Words, described
from bamstudio.gui.widgets.grid_view import GridView, brush_for
from bamstudio.memories.trace import Side, other
from bamstudio.project.cue import BLACKED_OUT, UNKNOWN, UNMASKED, Cue
from bamstudio.project.document import Project

_NOISE_STEP = 0.05


class CuePanel(Card):
    pair_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__("")
        self._document = document
        self._masking: int | None = None
        do, group = partial(command, self), QActionGroup(self)
        self.tools = [
            do(text, partial(self._use_tool, how), icon, tip=tip, checkable=True)
            for text, how, icon, tip in (
                ("Draw on the cue", None, "pencil-outline", "Drag to draw; right-drag to erase"),
                ("Black out a region", BLACKED_OUT, "square-off-outline", "Drag a box to turn off"),
                ("Mark a region unknown", UNKNOWN, "help-box-outline", "Drag a box to leave open"),
            )
        ]
        for tool in self.tools:
            group.addAction(tool)
        self.tools[0].setChecked(True)
        restore = do("Take the cue from the pair", self.pair_wanted.emit, "restore", "R")
        clear = do("Clear the cue", self._clear, "eraser")
        shuffle = do("New noise", self._shuffle, "dice-5-outline", "N")
        self._swap = do("Cue the other side", self._swap_side, keys="S")
        self.commands = [
            restore,
            self._swap,
            shuffle,
            do("More noise", partial(self._nudge, _NOISE_STEP), keys="."),
            do("Less noise", partial(self._nudge, -_NOISE_STEP), keys=","),
            clear,
            *self.tools,
        ]

        self.side = described(Choice([("x", "From x"), ("y", "From y")]), "Side of the cue")
        self.grid, self.source = GridView("Cue", "brush"), Line(role="muted")
        self.text = described(Words(200), "Text of the cue")
        self.noise = described(Slider(0, 1), "Noise", Cue.model_fields["noise"].description)
        self.kind = described(
            Choice([("flip", "Flips"), ("gaussian", "Gaussian")]), "Kind of noise"
        )
        self.amount = Text()
        for part in (
            row(Text("Cue", "heading"), None, self.side),
            row(None, *map(button, (*self.tools, clear, restore)), None, spacing=2),
            row(self.grid),
            row(self.text),
            row(self.source),
            row(self.amount, None, self.kind),
            row(self.noise, button(shuffle)),
        ):
            self.body.addLayout(part)
        self.body.setStretch(2, 1)
        self.body.setSpacing(4)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)

        self.side.edited.connect(self._set_side)
        self.grid.stroked.connect(self._stroke)
        self.text.edited.connect(self._type)
        self.noise.edited.connect(lambda noise: self._change("Change the noise", noise=noise))
        self.kind.edited.connect(lambda kind: self._change("Change the noise", noise_kind=kind))

    @property
    def _cue(self) -> Cue:
        return self._document.project.cue

    def show_cue(self, project: Project) -> None:
        cue, pairs = project.cue, project.pairs
        values = cue.values(pairs)
        self.grid.show_tile(Tile(values, lit=None if cue.mask is None else 0.4 * (cue.mask < 0)))
        self.grid.brush = brush_for(values.shape)
        self.side.show_value(cue.side)
        for control in (self.side, self._swap):
            control.setEnabled(project.model.wiring == "pairs")
        self.text.setVisible(cue.side in pairs.text)
        self.text.show_value(pairs.reading(cue.side, cue.unmasked(pairs)) or "")
        name = "" if cue.pair is None else f"“{pairs.names[cue.pair]}”"
        if cue.drawn is None:
            self.source.say(f"From {name}" if name else "Draw here, or click a pair")
        else:
            self.source.say(f"Drawn over {name}" if name else "Your own")
        self.noise.show_value(cue.noise)
        self.kind.show_value(cue.noise_kind)
        amount = f"{cue.noise:.0%}" if cue.noise_kind == "flip" else f"σ {cue.noise:.2g}"
        self.amount.setText(f"Noise {amount}")

    def take_pair(self, row: int | None) -> None:
        self._change("Take the cue from a pair", pair=row, drawn=None, mask=None)

    def _change(self, text: str, **fields: Any) -> None:
        self._document.edit(text, cue=self._cue.replace(**fields))

    def _use_tool(self, masking: int | None) -> None:
        self._masking = masking
        self.grid.tool = "brush" if masking is None else "box"

    def _stroke(self, cells: Array, ink: bool) -> None:
        cue, pairs = self._cue, self._document.project.pairs
        if cells.shape != pairs.side(cue.side).shape:  # the grid has yet to catch up
            return
        if self._masking is None:
            self._document.edit("Draw the cue", cue=cue.painted(pairs, cells, 1 if ink else -1))
        else:
            masked = cue.masked(cells, self._masking if ink else UNMASKED)
            self._document.edit("Mask the cue", cue=masked)

    def _type(self, text: str) -> None:
        with self._document.refusals():
            pairs = self._document.project.pairs.with_room(self._cue.side, text)
            self._document.edit("Type the cue", pairs=pairs, cue=self._cue.typed(pairs, text))

    def _clear(self) -> None:
        blank = self._document.project.pairs.blank(self._cue.side)
        self._document.edit("Clear the cue", cue=self._cue.showing(self._cue.side, blank))

    def _shuffle(self) -> None:
        self._change("New noise", seed=(self._cue.seed + 1) % MAX_SEED)

    def _nudge(self, step: float) -> None:
        self._change("Change the noise", noise=round(min(max(self._cue.noise + step, 0), 1), 4))

    def _set_side(self, side: Side) -> None:
        if side != self._cue.side:
            self._change("Cue the other side", side=side, drawn=None, mask=None)

    def _swap_side(self) -> None:
        self._set_side(other(self._cue.side))
