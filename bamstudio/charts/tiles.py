"""Patterns as pictures, alone and in rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bamstudio.charts.palette import Palette
from bamstudio.core.arrays import Array


@dataclass(frozen=True, eq=False)
class Tile:
    """A pattern in [−1, 1], where exactly 0 means unknown. Colour has a last axis of three."""

    values: Array
    caption: str = ""
    mark: Literal["", "right", "wrong", "chosen"] = ""
    lit: Array | None = None  # from 0 to 1: how lately each cell changed
    wrong: Array | None = None  # cells to cross out

    def rgb(self, palette: Palette) -> Array:
        if self.values.ndim == 3:
            return ((np.clip(self.values, -1, 1) + 1) * 127.5).round().astype(np.uint8)
        level = (np.clip(self.values, -1, 1)[..., None] + 1) / 2
        image = level * palette.rgb("ink") + (1 - level) * palette.rgb("paper")
        image[self.values == 0] = palette.rgb("unknown")
        if self.lit is not None:
            glow = np.where(level > 0.5, palette.rgb("orange"), palette.rgb("sky/60"))
            image += (glow - image) * self.lit[..., None]
        return image.round().astype(np.uint8)

    @property
    def text(self) -> str:
        """The caption behind its mark, so that colour is not the only sign."""
        return {"right": "✓ ", "wrong": "✗ ", "chosen": "★ "}.get(self.mark, "") + self.caption

    @property
    def colour(self) -> str:
        return {"right": "green", "wrong": "red", "chosen": "blue"}.get(self.mark, "border")


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows of tiles whose columns belong together. Columns that do not fit wrap as a block."""

    title: str
    rows: tuple[tuple[str, tuple[Tile | None, ...]], ...]  # each with its name
    weight: float = 1.0

    @property
    def columns(self) -> int:
        return max((len(tiles) for _, tiles in self.rows), default=0)

    def _most_in_each_row(self, measure: Callable[[Tile], float]) -> list[float]:
        return [max(map(measure, filter(None, tiles)), default=0) for _, tiles in self.rows]

    @property
    def aspects(self) -> list[float]:
        """Each row's height over a column's width. A tall tile narrows rather than pass 1."""
        return self._most_in_each_row(lambda tile: min(1, len(tile.values) / tile.values.shape[1]))

    @property
    def caption_lines(self) -> list[float]:
        return self._most_in_each_row(lambda tile: len(tile.text.splitlines()))
