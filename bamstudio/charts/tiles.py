"""Pictures of patterns: a `Tile` shows one pattern, and a `Sheet` holds rows of tiles."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bamstudio.charts.palette import GREY, LIGHT, ColourScale, Palette
from bamstudio.core.arrays import Array
from bamstudio.patterns.vectors import unit_text

LegendKey = tuple[str, str, Literal["", "cross"]]  # a name, a colour or a scale, and a marker
JUST_ON: LegendKey = ("Just on", "orange", "")
JUST_OFF: LegendKey = ("Just off", "sky/60", "")
CROSSED: LegendKey = ("Wrong", "red", "cross")
TINTED: LegendKey = ("Wrong", "purple", "")  # red would look like the highlight of a flip
DIFFERENCE: LegendKey = ("Differs from the target", "red", "")
UNKNOWN: LegendKey = ("Unknown", "unknown", "")
HELD: LegendKey = ("Held fixed", "green/45", "")
_KEY_ORDER = (JUST_ON, JUST_OFF, CROSSED, TINTED, DIFFERENCE, UNKNOWN, HELD)
MOST_CROSSED_CELLS = 1024
HEAT: ColourScale = "diverging"
_LONGEST_ROW = 64
_MOST_FADING = 0.78
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def mostly_mid_tones(values: Array) -> bool:
    """Return whether most values are grey, as in a photograph, rather than near ±1."""
    strength = np.abs(values[np.abs(values) > 0])
    return bool(2 * np.count_nonzero(strength < 0.9) > strength.size)


@dataclass(frozen=True, eq=False)
class Tile:
    """A picture of one pattern in [−1, 1], where NaN means unknown. RGB has a last axis of three.

    Ink is light in a dark theme, but photographs look the same in every theme. With a `limit`, the
    values are any numbers, drawn on a colour scale. A long single row is wrapped into several, so
    `values` may end in padding.
    """

    values: Array
    caption: str = ""
    mark: Literal["", "right", "wrong", "chosen"] = ""
    lit: Array | None = None  # from 0 to 1: how recently each cell changed
    wrong: Array | None = None  # cells to cross out, or to tint if there are too many
    held: Array | None = None  # cells that are clamped
    photo: bool = False  # +1 is white, as it always is in colour
    toned: bool | None = None  # a photograph held as ink; None judges by the values
    is_grey: bool = False  # 0 is mid-grey; among ±1 values it means unknown too
    difference: bool = False  # the values are errors from 0 to 2, with NaN for unknown
    numbers: Literal["", "bipolar", "binary"] = ""  # how cells are labelled, if large enough
    faded: float = 0.0  # from 0 to 1: how far it fades into the background
    limit: float = 0.0  # the colour scale of real numbers runs from minus this to this
    name: str = ""  # of those numbers, for their colour bar
    length: int = 0  # of the row that was wrapped, if one was

    def __post_init__(self) -> None:
        if self.values.ndim == 2 and len(self.values) == 1 and self.values.size > _LONGEST_ROW:
            object.__setattr__(self, "length", self.values.size)
        for field in ("values", "lit", "wrong", "held") if self.length else ():
            if (row := getattr(self, field)) is not None and len(row) == 1:
                object.__setattr__(self, field, _wrapped(row[0]))

    def unwrapped(self, cells: Array) -> Array:
        """Return an array that has an entry for each drawn cell, in the pattern's own shape."""
        return cells.reshape(1, -1)[:, : self.length] if self.length else cells

    @property
    def padding(self) -> Array:
        """A mask of the cells that only fill up the last row of a wrapped vector."""
        places = np.arange(math.prod(self.values.shape[:2])).reshape(self.values.shape[:2])
        return places >= (self.length or places.size)

    def number_text(self, value: float) -> str:
        """Return the label of a cell that holds this value."""
        if self.limit:
            text = "?" if math.isnan(value) else f"{value:.{3 if abs(value) >= 10 else 2}g}"
        elif 0 < abs(value) < 5e-4:  # what other patterns leave in a weighted mean
            text = "0.5" if self.numbers == "binary" else "0"
        else:
            text = unit_text(round(value, 1) or value, self.numbers == "binary", self.is_grey)
        return text.replace("-", "−")

    @property
    def unknown(self) -> Array:
        """A mask of the cells whose value is unknown."""
        if self.difference or self.limit or self.is_grey:
            return _by_cell(np.isnan(self.values))
        units = np.atleast_3d(self.values).transpose(2, 0, 1)
        is_zero = np.logical_and.reduce([unit == 0 for unit in units])
        return is_zero & ~self.padding if self.length else is_zero

    @property
    def crosses(self) -> Array | None:
        """A mask of the wrong cells to cross out, or None if not given or the grid is too big."""
        if self.wrong is None or len(self.values) * self.values.shape[1] > MOST_CROSSED_CELLS:
            return None
        return _by_cell(self.wrong) > 0

    @property
    def keys(self) -> set[LegendKey]:
        needed = {UNKNOWN} if self.unknown.any() else set()
        if self.difference:
            needed.add(DIFFERENCE)
        if self.held is not None:
            needed.add(HELD)
        if self.limit:
            needed.add((f"{self.name} from −{self.limit:g} to {self.limit:g}".strip(), HEAT, ""))
        if self.lit is not None and self.lit.any():
            needed |= {JUST_ON, JUST_OFF}
        if self.wrong is not None and self.wrong.any():
            needed.add(TINTED if self.crosses is None else CROSSED)
        return needed

    def rgb(self, palette: Palette) -> Array:
        image = self._colours(palette)
        if self.length:
            image[self.padding] = palette.rgb("panel")
        return image

    def _colours(self, palette: Palette) -> Array:
        if self.difference:
            shades = np.linspace(palette.rgb("paper"), palette.rgb("red"), 256)
            shades = np.vstack([shades, palette.rgb("unknown")]).round().astype(np.uint8)
            return shades[np.where(self.unknown, 256, 255 * self.values.clip(0, 1)).astype(int)]
        values = np.nan_to_num(self.values) / (self.limit or 1)
        level = (np.clip(np.atleast_3d(values), -1, 1) + 1) / 2
        is_photo = self.photo or self.values.ndim == 3
        toned = is_photo or (mostly_mid_tones(self.values) if self.toned is None else self.toned)
        if self.limit:
            image = palette.ramp(HEAT)[(255 * level.mean(axis=2)).round().astype(int)].astype(float)
        elif is_photo:
            if palette is GREY and level.shape[2] == 3:
                level = level @ _LUMA[:, None]
            image = level * np.full(3, 255, np.float32)
        else:
            tones = LIGHT if toned and palette is not GREY else palette
            image = level * tones.rgb("ink") + (1 - level) * tones.rgb("paper")
        if (unknown := self.unknown).any():
            image[unknown] = palette.rgb("unknown")
            if toned or self.limit:  # chequered, since plain grey could be part of the picture
                rows, columns = np.indices(unknown.shape) // max(1, max(unknown.shape) // 16)
                image[unknown & ((rows + columns) % 2 == 1)] = palette.rgb("unknown/60")
        if self.held is not None:
            image += (palette.rgb("green") - image) * (0.45 * _by_cell(self.held)[..., None])
        if self.wrong is not None and self.crosses is None:
            tinted = _by_cell(self.wrong) > 0
            image[tinted] += 0.85 * (palette.rgb("purple") - image[tinted])
        if self.lit is not None and self.lit.any():
            on = level.mean(axis=2, keepdims=True) > 0.5
            glow = np.where(on, palette.rgb("orange"), palette.rgb("sky/60"))
            image += (glow - image) * _by_cell(self.lit)[..., None]
        if self.faded:
            image += (palette.rgb("panel") - image) * (_MOST_FADING * self.faded)
        return image.round().astype(np.uint8)

    @property
    def text(self) -> str:
        """The caption, preceded by ✓, ✕ or ★ if the tile is marked right, wrong or chosen."""
        return {"right": "✓ ", "wrong": "✕ ", "chosen": "★ "}.get(self.mark, "") + self.caption

    @property
    def colour(self) -> str:
        return {"right": "green", "wrong": "red", "chosen": "blue"}.get(self.mark, "border")


def _wrapped(row: Array) -> Array:
    """Return a long row as a grid whose width is a power of two, padded with zeros."""
    width = 2 ** math.ceil(math.log2(len(row)) / 2)
    return np.pad(row, (0, -len(row) % width)).reshape(-1, width)


def _by_cell(values: Array) -> Array:
    return values.max(axis=2) if values.ndim == 3 else values


def ordered_keys(keys: set[LegendKey]) -> tuple[LegendKey, ...]:
    return (*sorted(keys - set(_KEY_ORDER)), *(key for key in _KEY_ORDER if key in keys))


@dataclass(frozen=True, eq=False)
class Sheet:
    """A chart made of rows of pattern pictures. Columns that do not fit wrap together."""

    title: str
    rows: tuple[tuple[str, tuple[Tile | None, ...]], ...]  # each with its name
    weight: float = 1.0
    fixed_keys: tuple[LegendKey, ...] | None = None  # keeps an animation's legend constant

    def __post_init__(self) -> None:
        """Put pictures that have no colour scale on a common one, if any leaves [−1, 1]."""
        plain = [t for _, row in self.rows for t in row if t and not (t.limit or t.difference)]
        if (peak := max((np.abs(np.nan_to_num(t.values)).max() for t in plain), default=0)) > 1.001:
            scaled = {tile: replace(tile, limit=float(f"{peak:.2g}")) for tile in plain}
            rows = ((name, tuple(t and scaled.get(t, t) for t in row)) for name, row in self.rows)
            object.__setattr__(self, "rows", tuple(rows))

    @property
    def keys(self) -> tuple[LegendKey, ...]:
        """The legend entries that explain the colours and crosses in the sheet's pictures."""
        if self.fixed_keys is not None:
            return self.fixed_keys
        tiles = (tile for _, tiles in self.rows for tile in tiles if tile)
        return ordered_keys({key for tile in tiles for key in tile.keys})

    @property
    def columns(self) -> int:
        return max((len(tiles) for _, tiles in self.rows), default=0)

    @property
    def aspects(self) -> list[float]:
        """The largest ratio of height to width among each row's tiles, capped at 1."""
        shapes = ([tile.values.shape for tile in tiles if tile] for _, tiles in self.rows)
        return [max((min(1, it[0] / it[1]) for it in row), default=0) for row in shapes]
