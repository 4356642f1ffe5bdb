"""The other ways in which a table of numbers could be meant, likeliest first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import shape_text
from bamstudio.patterns.formats.blocks import is_picture
from bamstudio.patterns.formats.columns import is_one_hot
from bamstudio.patterns.formats.sizing import likeness
from bamstudio.patterns.formats.source import Found, quoted

_LAYOUTS = {"rows": "one a row", "columns": "one a column", "grid": "as grids"}


@dataclass(frozen=True, eq=False)
class Reading:
    """The options that give one reading of a file, and the patterns that they give."""

    options: dict[str, Any]
    values: Array
    score: float = 0.0
    is_likelier: bool = False  # than the reading with no options, which gives other patterns

    @property
    def summary(self) -> str:
        """How many patterns of which size, and on a second line how they lie in the file."""
        layout, array = self.options.get("layout", "auto"), self.options.get("array")
        ways = [quoted(array)] if array else [_LAYOUTS[layout]] if layout in _LAYOUTS else []
        ways += ["turned"] * ("transpose" in self.options)
        how = ", ".join(ways) or ("row by row" if self.options else "as found")
        return f"{len(self.values):,} of {shape_text(self.values.shape[1:3])}\n{how}"

    @property
    def advice(self) -> str:
        named = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        flags = (f"--{key} {value}".removesuffix(" True") for key, value in self.options.items())
        return f"{named} ({' '.join(flags)})"


def other_readings(found: Found) -> list[Reading]:
    """Readings that look like pictures, given what was found with no layout or size chosen."""
    if found.sides or found.values.ndim != 3:
        return []
    readings: list[Reading] = []
    if found.is_flat:
        readings += _folds(found.values.reshape(len(found.values), -1), {})
    best = max([likeness(found.values), *(reading.score for reading in readings)])
    if found.bare:
        files, lines, width = found.bare
        table = found.values.reshape(files * lines, width)
        regrouped = _grid_a_file(table, files) if files > 1 else _regroupings(table)
        readings += [
            Reading(it.options, it.values, it.score, _is_likelier(it, best, found))
            for it in regrouped
            if it.values.shape != found.values.shape
        ]
    # Chance alone scatters the score of a few cells widely.
    chance = max(0.08, 1.2 / math.sqrt(found.values[:64].size))
    least = max(chance, 0.7 * best, *(0.7 * it.score for it in readings if not it.is_likelier), 0)
    readings.sort(key=lambda it: it.score + 0.2 * it.is_likelier, reverse=True)
    return [
        it
        for it in readings
        if (it.score > least or (it.is_likelier and it is readings[0]))
        and not (it.values.shape == found.values.shape and len(it.options) < 3)
    ]


def _is_likelier(reading: Reading, best: float, found: Found) -> bool:
    if len(reading.values) == 1:
        return False
    if found.is_flat:
        return reading.is_likelier or reading.score > max(best, 0) + 0.3
    return reading.is_likelier and found.bare[1] >= 3 * found.bare[2]  # one tall drawing


def _sizes(units: int) -> list[tuple[int, int]]:
    sizes = ((rows, units // rows) for rows in range(3, 2 * math.isqrt(units) + 1))
    return [size for size in sizes if math.prod(size) == units and is_picture(*size)]


def _score(grids: Array) -> float:
    """About 0 for random cells and 0.2 for small letters. Odd proportions cost a little."""
    return likeness(grids) - 0.12 * abs(math.log(grids.shape[1] / grids.shape[2] / 1.15))


def _folds(table: Array, options: dict[str, Any]) -> Iterator[Reading]:
    """Each row as a picture, filled row by row or column by column."""
    if table.shape[1] < 15:
        return
    for rows, columns in _sizes(table.shape[1]):
        size = {**options, "rows": rows, "columns": columns}
        grids = table.reshape(-1, rows, columns)
        yield Reading(size, grids, _score(grids))
        turned = table.reshape(-1, columns, rows).swapaxes(1, 2)
        yield Reading({**size, "transpose": True}, turned, _score(turned) - 0.01)


def _grid_a_file(table: Array, files: int) -> Iterator[Reading]:
    grids = table.reshape(files, -1, table.shape[1])
    if is_picture(*grids.shape[1:]):
        yield Reading({"layout": "grid"}, grids, _score(grids), is_likelier=True)


def _regroupings(table: Array) -> Iterator[Reading]:
    lines, width = table.shape
    if 1 in table.shape:
        for units in range(15, min(table.size // 2, 1024) + 1):
            if table.size % units == 0:
                yield from (
                    it for it in _folds(table.reshape(-1, units), {}) if len(it.options) < 3
                )
        return
    if is_picture(lines, width) and min(lines, width) > 3:
        yield Reading({"layout": "grid"}, table[None], _score(table[None]) - 0.05)
    if lines <= 4096:
        yield from _folds(table.T, {"layout": "columns"})
    # No one stores the same pattern again and again, but the rows of letters repeat.
    sample = table[:500]
    repeats = len(np.unique(sample, axis=0)) < 0.8 * len(sample) and not is_one_hot(sample)
    for rows in range(3, min(lines // 2, 3 * width) + 1):
        if lines % rows == 0 and is_picture(rows, width):
            grids = table.reshape(-1, rows, width)
            score = _score(grids) + 0.05 * (rows == width) + _alignment(grids)
            is_likely = repeats and rows >= width and lines > 8
            yield Reading({"rows": rows, "columns": width}, grids, score, is_likely)


def _alignment(grids: Array) -> float:
    """The share of variance, beyond chance, that a row's place in its grid explains."""
    grids = np.nan_to_num(grids[:200])
    grids = grids - grids.mean(axis=(0, 1))
    count, rows = grids.shape[:2]
    chance = (rows - 1) / (count * rows - 1)
    return float(grids.mean(axis=0).var() / (grids.var() or 1) - chance)
