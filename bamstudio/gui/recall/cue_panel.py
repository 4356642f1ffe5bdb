"""The panel for editing the cue, and the card of stored patterns that a lecture puts beneath it."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QSizePolicy

from bamstudio.charts.recall.pictures import is_binary, is_graded, noun, pattern_tile
from bamstudio.charts.tiles import Sheet
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, plural
from bamstudio.core.settings import MAX_SEED
from bamstudio.gui.recall.long_edits import LongEdits, is_large
from bamstudio.gui.recall.pair_panel import PairPanel
from bamstudio.gui.recall.vector_entry import FORMS, VectorField
from bamstudio.gui.widgets.basics import Card, ElidedLabel, Text, button, command, row
from bamstudio.gui.widgets.fields import Choice, Slider, TextField, described, tipped
from bamstudio.gui.widgets.grid_view import GridView, Tool, brush_for
from bamstudio.gui.widgets.menus import menu_button, reword
from bamstudio.gui.widgets.sheet_view import TileArea
from bamstudio.gui.workspace import Workspace
from bamstudio.memories.trace import Side, other
from bamstudio.patterns.vectors import read_vector
from bamstudio.project.cue import BLACKED_OUT, UNKNOWN, UNMASKED, Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs

_NOISE_STEP = 0.05
_MAX_SHOWN = 12
_HOLD = 2  # in place of a mask value, for the tool that clamps
_BRUSHES = 2  # the first tools, which always have buttons
_ABOUT = "The cue is what the memory is shown: a damaged or partial pattern to recall from."
# The name, the shape, the mask value that it paints and the icon.
_TOOLS: tuple[tuple[str, Tool, int | None, str], ...] = (
    ("Draw on the cue", "brush", None, "pencil-outline"),
    ("Rub out", "brush", UNKNOWN, "eraser"),
    ("Mark a region unknown", "box", UNKNOWN, "help-box-outline"),
    ("Black out a region", "box", BLACKED_OUT, "square-off-outline"),
    ("Hold units fixed", "box", _HOLD, "lock-outline"),
)
_TOOL_TIPS = (
    "Draw: drag to turn units on, and right-drag to turn them off",
    "Rub out: drag to make units unknown, and right-drag to bring them back",
    "Drag a box of unknown units, for the memory to fill in",
    "Drag a box of units that are off, which the memory takes as true",
    "Click or drag over units that must not change, and right-drag to free them",
)


def _percentage(share: float) -> str:
    return f"{share:.2%}" if 0 < share < 0.005 else f"{share:.0%}"


def noise_text(cue: Cue, pairs: Pairs, values: Array) -> str:
    """Return a label giving the cue's noise level or, if drawn, how it differs from its source."""
    if cue.drawn is None or cue.pair is None:
        is_flip = cue.noise_kind == "flip"
        return f"Noise {cue.noise:.0%}" if is_flip else f"Noise σ {cue.sigma(pairs):.2g}"
    tile = pattern_tile(pairs, cue.side, values)
    unknown = tile.unwrapped(tile.unknown)
    source = pairs.side(cue.side)[cue.pair]
    errors = np.atleast_3d(values - source)[~unknown]
    if errors.size and (is_graded(values) or is_graded(source)):
        text = f"Differs by σ {np.sqrt(np.mean(errors**2)):.2f}"
    else:
        text = f"{_percentage(errors.any(axis=1).sum() / unknown.size)} differs"
    return f"{text}, {_percentage(unknown.mean())} unknown" if unknown.any() else text


class CuePanel(Card):
    def __init__(self, workspace: Workspace, listed: PairPanel) -> None:
        super().__init__("")
        self._listed = listed
        self._document, self._edits = workspace.document, LongEdits(workspace)
        self._masking: int | None = None
        self._is_photo = False
        do, group = partial(command, self), QActionGroup(self)
        self.tools = [
            group.addAction(do(text, partial(self._use_tool, n), icon, tip=tip, checkable=True))
            for n, ((text, *_, icon), tip) in enumerate(zip(_TOOLS, _TOOL_TIPS, strict=True))
        ]
        self.tools[0].setChecked(True)
        self._restore = do("Take the cue", self._take_pair, "restore", "R")
        self._restore_button = button(self._restore)
        clear = do("Clear the cue", self._clear, tip="Turn every unit of the cue off")
        tip = "New noise: the same amount, in other places"
        shuffle = do("New noise", self._reseed_noise, "dice-5-outline", "N", tip)
        self._swap = do("Cue the other side", self._set_side, keys="S")
        tip = "Nudge every unit by a random amount of size σ, in place of flipping a few"
        self.gaussian = do("Gaussian noise", self._set_kind, tip=tip, checkable=True)
        tip = "Make the cue the majority vote of the selected patterns, or of the first three"
        self._mixing = do("Mix patterns into the cue", self._mix, tip=tip)
        tip = "Clamp every unit that is not unknown, so that only the rest can change"
        self.hold = do("Hold the known units", self._hold_known, tip=tip, checkable=True)
        tip = "Start the other layer from values of your own too. It moves first"
        self.both = do("Give both layers", self._give_both, tip=tip, checkable=True)
        self.commands = [
            self._restore,
            self._swap,
            shuffle,
            do("More noise", partial(self._nudge, _NOISE_STEP), keys="."),
            do("Less noise", partial(self._nudge, -_NOISE_STEP), keys=","),
            self.gaussian,
            clear,
            *self.tools,
            self.hold,
            self.both,
            self._mixing,
        ]

        tip = "The layer that gets the cue. The memory recalls the other one."
        sides = Choice([("x", "From x"), ("y", "From y")])
        self.side = described(sides, "Side of the cue", tip, self._set_side)
        self.grid, self.source = GridView("Cue", "brush"), ElidedLabel(role="muted")
        self.text = described(TextField(200), "Text of the cue", edited=self._type)
        tip = f"Type the cue as {FORMS}, with ? for an unknown unit, then press Enter."
        self.vector = described(VectorField(), "Values of the cue", tip, self._enter)
        tip = "Where the other layer starts. To draw it, cue the other side."
        self.other = described(VectorField(), "Values of the other layer", tip, self._enter_other)
        self._other_name = Text(role="muted")
        tip = "The share of the cue that is flipped at random or, for Gaussian noise, its size σ."
        self.noise = described(Slider(0, 1), "Noise", tip, self._set_noise)
        tip += " A drawn cue shows how far it is from its source."
        self.amount = tipped(Text(wrap=True), tip)
        rarer = [*self.tools[_BRUSHES:], self.hold, self.both, self.gaussian, clear, self._mixing]
        more = menu_button(self, "More ways to cue", rarer)
        self._tool_buttons = [button(tool) for tool in self.tools]
        self.fill(
            row(tipped(Text("Cue", "heading"), _ABOUT), None, self.side),
            row(*self._tool_buttons, None, self._restore_button, more, spacing=2),
            (row(self.grid), 1),
            row(self.text, self.vector),
            row(self._other_name, self.other),
            row(self.source),
            row(self.amount),
            row(self.noise, button(shuffle)),
            spacing=4,
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._use_tool(0)
        self.grid.stroked.connect(self._stroke)

    @property
    def _cue(self) -> Cue:
        return self._document.project.cue

    def show_cue(self, project: Project, hides_source: bool = False) -> None:
        cue, pairs, model = project.cue, project.pairs, project.model
        values, what = cue.values(pairs, np.nan if pairs.has_greys(cue.side) else 0), noun(model)
        is_photo = pairs.is_photo(cue.side)
        lit = None if cue.mask is None or is_photo else 0.4 * (cue.mask == BLACKED_OUT)
        tile = pattern_tile(pairs, cue.side, values, model, project.recall.numbers, lit=lit)
        self.grid.show_tile(tile if cue.clamp is None else replace(tile, held=cue.held(pairs)))
        self.hold.setChecked(cue.clamp is not None and bool(cue.clamp.all()))
        self.both.setChecked(cue.other is not None)
        self._mixing.setVisible(model.needs_patterns)
        for part in (self.other, self._other_name):
            part.setVisible(cue.other is not None)
        if cue.other is not None:
            self._other_name.setText(f"{other(cue.side)} starts")
            self.other.show_units(project, other(cue.side), cue.other, cue.side)
        if is_photo != self._is_photo:  # a photograph starts with the eraser, not the pencil
            self._is_photo = is_photo
            self.tools[1 if is_photo else 0].trigger()
        self._fit_brush()
        self.side.show_value(cue.side)
        for control in (self.side, self._swap, self.both):
            control.setVisible(len(model.cue_sides) == 2)
        tip = f"Start again from the chosen {what}"
        reword(self._restore, f"Take the cue from the {what}", tip)
        is_untouched = cue.drawn is None and cue.mask is None and cue.pair is not None
        self._restore_button.setVisible(bool(pairs) and not is_untouched)
        self.text.setVisible(cue.side in pairs.text)
        if cue.side in pairs.text and not self._edits.waiting:
            self.text.show_value(pairs.reading(cue.side, cue.unmasked(pairs)) or "")
        self.vector.show_units(project, cue.side, values, cue.side)
        name = "" if cue.pair is None else f"“{pairs.names[cue.pair]}”"
        name = f"a stored {what}" if name and hides_source else name
        if cue.drawn is not None or not model.needs_patterns:
            self.source.say(f"Changed from {name}" if name else "Your own")
        elif name:
            self.source.say(f"From {name}")
        else:
            self.source.say(f"Draw here, or click a {what}" if pairs else f"Add a {what} first")
        self.noise.show_value(cue.noise)
        self.gaussian.setChecked(cue.noise_kind == "gaussian")
        self.amount.setText(noise_text(cue, pairs, values))

    def _mix(self) -> None:
        pairs, selected = self._document.project.pairs, self._listed.selected()
        rows = selected if len(selected) > 1 else pairs.active()[:3]
        if len(rows) < 2:
            self._document.refused.emit("A mixture needs at least two stored patterns")
        else:
            self._document.edit("Mix the cue", cue=self._cue.mixing(pairs, rows))

    def _take_pair(self) -> None:
        self._change(self._restore.text(), pair=self._listed.current, drawn=None, mask=None)

    def _change(self, text: str, **fields: object) -> None:
        self._document.edit(text, cue=self._cue.replace(**fields))

    def _use_tool(self, number: int) -> None:
        _, self.grid.tool, self._masking, _ = _TOOLS[number]
        for place, tool in enumerate(self._tool_buttons):
            tool.setVisible(place < _BRUSHES or place == number)
        self.grid.click_erases = self._masking is None
        self._fit_brush()

    def _fit_brush(self) -> None:
        shape = self._document.project.pairs.side(self._cue.side).shape[:2]
        self.grid.brush = brush_for(shape) if self._masking is None else max(1, min(shape) // 5)

    def _set_kind(self) -> None:
        kind = "gaussian" if self.gaussian.isChecked() else "flip"
        self._change("Change the noise", noise_kind=kind)

    def _stroke(self, cells: Array, ink: bool) -> None:
        cue, pairs = self._cue, self._document.project.pairs
        if cells.shape != pairs.side(cue.side).shape[:2]:  # the grid has yet to catch up
            return
        if self._masking is None:
            self._document.edit("Draw the cue", cue=cue.painted(pairs, cells, 1 if ink else -1))
        elif self._masking == _HOLD:
            self._document.edit("Hold units", cue=cue.clamping(cells, ink))
        else:
            masked = cue.masked(cells, self._masking if ink else UNMASKED)
            self._document.edit("Mask the cue", cue=masked)

    def _hold_known(self) -> None:
        cells = np.ones(self._document.project.pairs.side(self._cue.side).shape[:2], bool)
        self._document.edit("Hold units", cue=self._cue.clamping(cells, self.hold.isChecked()))

    def _give_both(self) -> None:
        start = self._cue.replace(side=other(self._cue.side), drawn=None, noise=0.0)
        values = start.unmasked(self._document.project.pairs) if self.both.isChecked() else None
        self._change(self.both.text(), other=values)

    def _read(self, text: str, side: Side, must_fit: bool) -> Array:
        project = self._document.project
        is_real, is_other = side in project.pairs.real, side != self._cue.side
        binary, is_grey = is_binary(project.model), project.pairs.has_greys(side)
        vector = read_vector(text, binary, True, is_real, is_other, is_grey)
        if must_fit and vector.size != (units := math.prod(project.pairs.side(side).shape)):
            layer = "The network" if project.model.one_layer else side
            raise InputError(f"{layer} has {plural(units, 'unit')}, but you typed {vector.size:,}")
        return vector

    def _enter_other(self, text: str) -> None:
        with self._document.refusals():
            vector = np.nan_to_num(self._read(text, side := other(self._cue.side), True))
            self.other.restore()
            shape = self._document.project.pairs.side(side).shape
            self._change("Type the cue", other=vector.reshape(shape))

    def _type(self, text: str) -> None:
        side, before = self._cue.side, self._document.project.pairs

        def commit(pairs: Pairs) -> None:
            if side == self._cue.side:
                self._document.edit("Type the cue", pairs=pairs, cue=self._cue.typed(pairs, text))

        large = len(text) > before.side(side).shape[0] and is_large(len(before), 8 * len(text))
        self._edits.run(lambda pairs: pairs.with_room(side, text), commit, large)

    def _enter(self, text: str) -> None:
        side, project = self._cue.side, self._document.project

        def commit(pairs: Pairs) -> None:
            self.vector.restore()
            cue = self._cue.showing(side, vector.reshape(pairs.side(side).shape))
            self._document.edit("Type the cue", pairs=pairs, cue=cue)

        with self._document.refusals():
            vector = self._read(text, side, not project.model.needs_patterns)
            fits = vector.size == math.prod(project.pairs.side(side).shape)
            large = not fits and is_large(len(project.pairs), vector.size)
            self._edits.run(lambda pairs: pairs.sized_for(side, vector), commit, large)

    def _clear(self) -> None:
        blank = self._document.project.pairs.blank(self._cue.side)
        self._document.edit("Clear the cue", cue=self._cue.showing(self._cue.side, blank))

    def _reseed_noise(self) -> None:
        self._change("New noise", seed=(self._cue.seed + 1) % MAX_SEED)

    def _set_noise(self, noise: float) -> None:
        self._change("Change the noise", noise=noise)

    def _nudge(self, step: float) -> None:
        self._set_noise(round(min(max(self._cue.noise + step, 0), 1), 4))

    def _set_side(self, side: Side | None = None) -> None:
        """Cue this side or, with None, the other one."""
        if side != self._cue.side:
            swapped = self._cue.swapped(self._document.project.pairs)
            self._document.edit("Cue the other side", cue=swapped)


class StoredCard(Card):
    """A card that shows the first few stored patterns while a lecture hides the full list."""

    def __init__(self) -> None:
        self.title, self.tiles = Text(role="heading"), TileArea("Stored patterns")
        super().__init__("", self.title, (self.tiles, 1))
        self.tiles.setStyleSheet("font-size: 13px")  # the smallest tile is measured in lines
        self._project: Project | None = None

    def show_project(self, project: Project) -> None:
        self._project = project
        if self.isVisible():
            self._draw(project)

    def showEvent(self, event: object) -> None:
        if self._project:
            self._draw(self._project)

    def _draw(self, project: Project) -> None:
        pairs, side, active = project.pairs, project.cue.side, project.pairs.active()
        tiles = [pattern_tile(pairs, side, pairs.side(side)[row]) for row in active[:_MAX_SHOWN]]
        count = f": {_MAX_SHOWN} of {len(active):,}" if len(active) > _MAX_SHOWN else ""
        self.title.setText(f"Stored{count}")
        self.tiles.show_sheet(Sheet("", (("", tuple(tiles)),)))
