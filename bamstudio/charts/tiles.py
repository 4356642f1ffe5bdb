"""Pictures of patterns: a `Tile` shows one pattern, and a `Sheet` holds rows of tiles."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bamstudio.charts.palette import GREY, LIGHT, Palette
from bamstudio.core.arrays import Array

LegendKey = tuple[str, str, Literal["", "cross"]]  # a name, a colour and a marker
JUST_ON: LegendKey = ("Just on", "orange", "")
JUST_OFF: LegendKey = ("Just off", "sky/60", "")
CROSSED: LegendKey = ("Wrong", "red", "cross")
TINTED: LegendKey = ("Wrong", "purple", "")  # red would look like the highlight of a flip
DIFFERENCE: LegendKey = ("Differs from the target", "red", "")
UNKNOWN: LegendKey = ("Unknown", "unknown", "")
_KEY_ORDER = (JUST_ON, JUST_OFF, CROSSED, TINTED, DIFFERENCE, UNKNOWN)
MOST_CROSSED_CELLS = 1024
_MOST_FADING = 0.78
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def mostly_mid_tones(values: Array) -> bool:
    """Return whether most values are grey, as in a photograph, rather than near ±1."""
    strength = np.abs(values[values != 0])
    return bool(2 * np.count_nonzero(strength < 0.9) > strength.size)


@dataclass(frozen=True, eq=False)
class Tile:
    """A picture of one pattern in [−1, 1], where 0 means unknown. RGB has a last axis of three.

    Ink is light in a dark theme, but photographs look the same in every theme.
    """

    values: Array
    caption: str = ""
    mark: Literal["", "right", "wrong", "chosen"] = ""
    lit: Array | None = None  # from 0 to 1: how recently each cell changed
    wrong: Array | None = None  # cells to cross out, or to tint if there are too many
    photo: bool = False  # +1 is white, as it always is in colour
    toned: bool | None = None  # a photograph held as ink; None judges by the values
    difference: bool = False  # the values are errors from 0 to 2, with NaN for unknown
    numbers: Literal["", "bipolar", "binary"] = ""  # how cells are labelled, if large enough
    faded: float = 0.0  # from 0 to 1: how far it fades into the background

    @property
    def unknown(self) -> Array:
        """A mask of the cells whose value is unknown."""
        if self.difference:
            return np.isnan(self.values)
        units = np.atleast_3d(self.values).transpose(2, 0, 1)
        return np.logical_and.reduce([unit == 0 for unit in units])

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
        if self.lit is not None and self.lit.any():
            needed |= {JUST_ON, JUST_OFF}
        if self.wrong is not None and self.wrong.any():
            needed.add(TINTED if self.crosses is None else CROSSED)
        return needed

    def rgb(self, palette: Palette) -> Array:
        if self.difference:
            shades = np.linspace(palette.rgb("paper"), palette.rgb("red"), 256)
            shades = np.vstack([shades, palette.rgb("unknown")]).round().astype(np.uint8)
            return shades[np.where(self.unknown, 256, 255 * self.values.clip(0, 1)).astype(int)]
        level = (np.clip(np.atleast_3d(self.values), -1, 1) + 1) / 2
        is_photo = self.photo or self.values.ndim == 3
        toned = is_photo or (mostly_mid_tones(self.values) if self.toned is None else self.toned)
        if is_photo:
            if palette is GREY and level.shape[2] == 3:
                level = level @ _LUMA[:, None]
            image = level * np.full(3, 255, np.float32)
        else:
            tones = LIGHT if toned and palette is not GREY else palette
            image = level * tones.rgb("ink") + (1 - level) * tones.rgb("paper")
        if (unknown := self.unknown).any():
            image[unknown] = palette.rgb("unknown")
            if toned:  # chequered, since plain grey could be part of the picture
                rows, columns = np.indices(unknown.shape) // max(1, max(unknown.shape) // 16)
                image[unknown & ((rows + columns) % 2 == 1)] = palette.rgb("unknown/60")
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
        """The caption, preceded by ✓, ✗ or ★ if the tile is marked right, wrong or chosen."""
        return {"right": "✓ ", "wrong": "✗ ", "chosen": "★ "}.get(self.mark, "") + self.caption

    @property
    def colour(self) -> str:
        return {"right": "green", "wrong": "red", "chosen": "blue"}.get(self.mark, "border")


def _by_cell(values: Array) -> Array:
    return values.max(axis=2) if values.ndim == 3 else values


def ordered_keys(keys: set[LegendKey]) -> tuple[LegendKey, ...]:
    return tuple(key for key in _KEY_ORDER if key in keys)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A chart made of rows of pattern pictures. Columns that do not fit wrap together."""

    title: str
    rows: tuple[tuple[str, tuple[Tile | None, ...]], ...]  # each with its name
    weight: float = 1.0
    fixed_keys: tuple[LegendKey, ...] | None = None  # keeps an animation's legend constant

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

    def _most_in_each_row(self, measure: Callable[[Tile], float]) -> list[float]:
        return [max(map(measure, filter(None, tiles)), default=0) for _, tiles in self.rows]

    @property
    def aspects(self) -> list[float]:
        """The largest ratio of height to width among each row's tiles, capped at 1."""
        return self._most_in_each_row(lambda tile: min(1, len(tile.values) / tile.values.shape[1]))

    @property
    def caption_lines(self) -> list[float]:
        return self._most_in_each_row(lambda tile: len(tile.text.splitlines()))
