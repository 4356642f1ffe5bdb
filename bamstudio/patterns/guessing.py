"""Finds other ways to split a table into patterns. They are suggested, and never applied here."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import shape_text
from bamstudio.core.limits import MAX_UNITS
from bamstudio.patterns.formats.columns import are_signs, is_one_hot
from bamstudio.patterns.formats.sizing import is_picture, smoothness
from bamstudio.patterns.formats.source import Choice, ReadError, ReadSet, quoted

_LAYOUTS = {"rows": "one a row", "columns": "one a column", "grid": "as grids"}


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to interpret a file: the import options, and the patterns that they give."""

    options: Choice
    values: Array
    score: float = 0.0
    is_likelier: bool = False  # it is more plausible than the default reading

    @property
    def is_whole(self) -> bool:
        """Return whether the whole table is taken as one grid, or each column as a vector."""
        return self.options.get("layout") in ("grid", "columns") and "rows" not in self.options

    @property
    def are_letters(self) -> bool:
        return _letter_share(self.values) > 0.6

    @property
    def summary(self) -> str:
        """Return two lines for a button: the count and size of patterns, then their layout."""
        array, layout = self.options.get("array"), str(self.options.get("layout"))
        way = quoted(str(array)) if array else _LAYOUTS.get(layout, "")
        if "transpose" in self.options:
            way = f"{way}, turned" if way else "turned"
        how = way or ("row by row" if self.options else "as found")
        return f"{len(self.values):,} of {shape_text(self.values.shape[1:3])}\n{how}"

    @property
    def advice(self) -> str:
        named = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        flags = (f"--{key} {value}".removesuffix(" True") for key, value in self.options.items())
        what = f"{len(self.values):,} of {shape_text(self.values.shape[1:])}"
        return f"for {what}, give {named} ({' '.join(flags)})"


def other_readings(found: ReadSet) -> list[Reading]:
    """Return other interpretations of a table that look like pictures, likeliest first."""
    values, is_flat, files = found.values, found.is_flat, found.file_count
    if values.ndim != 3:
        return []
    is_headed = found.may_be_indexed and values[0].size == 1  # pandas titles a Series "0"
    if found.may_be_indexed:
        options = {"layout": "columns"} if is_headed else {}
        if unindexed := _without_index(values.reshape(files if is_headed else len(values), -1)):
            return [replace(unindexed, options={**options, **unindexed.options})]
    if layout := found.other_layout:
        if layout == "grid":
            other = _one_a_file(values.reshape(len(values), -1), files)
        elif layout == "keys":  # JSON numbers its rows and its columns alike
            other = _pictures_in_columns(values.reshape(len(values), -1))
        else:
            other = _by_column(values) if is_flat else _along_other_axis(values, layout)
        if other and other.is_likelier:
            return [other]
    readings = list(_reshapings(values.reshape(len(values), -1), {})) if is_flat else []
    best = max([0, smoothness(values), *(reading.score for reading in readings)])
    if found.is_bare:
        table = values.reshape(-1, width := found.found_shape[-1])
        ways = _regroupings(table, files, best)
        is_open = is_flat or found.found_shape[0] >= 3 * width  # only a tall drawing is in doubt
        ways = (it for it in ways if it.values.shape != values.shape)
        readings += [replace(it, is_likelier=it.is_likelier and is_open) for it in ways]
    if is_headed and len(values) > 9 * files:
        rest = values.reshape(files, 1, -1)[..., 1:]
        readings.append(Reading({"layout": "columns", "columns": rest[0].size}, rest, -1, True))
    # Small patterns can score high by chance, so they need a higher threshold.
    chance = max(0.08, 1.2 / math.sqrt(values[:64].size))
    least = max(chance, 0.7 * best, *(0.7 * it.score for it in readings if not it.is_likelier), 0)
    readings.sort(
        key=lambda it: (it.is_likelier, it.is_likelier and it.are_letters, it.score), reverse=True
    )
    kept = [it for it in readings if it.is_likelier and (it is readings[0] or it.is_whole)]
    likely = [it for it in readings if it.score > least or it in kept]
    return [it for it in likely if it.values.shape != values.shape or len(it.options) > 2]


def refuse_unlikely(found: ReadSet, name: str) -> None:
    """Raise ReadError, listing the options to choose from, if another layout is likelier."""
    others, turned = other_readings(found), found.other_layout
    if others and others[0].is_likelier:
        own = "columns" if turned == "rows" else "rows" if found.is_flat or turned else "grid"
        # Repeated rows fit stacked letters, letters in columns and one picture, so offer each.
        rivals = [it for it in others if it.options.get("layout") == "columns"]
        rivals = [it for it in rivals if it.score > others[0].score - 0.1][:1]
        is_weak = others[0].score < 0.6 and not others[0].are_letters
        if is_weak and found.is_flat and len(found) > 8 and "layout" not in others[0].options:
            rivals = rivals or [_as_columns(found.values.reshape(len(found), -1))]
        whole = [it for it in others if it.is_likelier and it.is_whole]
        offers = dict.fromkeys([others[0], *rivals, *whole, Reading({"layout": own}, found.values)])
        advice = "; ".join(it.advice for it in offers)
        ways = ("two", "three", "four")[len(offers) - 2]
        raise ReadError(f"{name}: it can be read in {ways} ways: {advice}")


def _without_index(table: Array) -> Reading | None:
    """Return the table without its first column, if that looks like a pandas row index."""
    rest, least = table[:, 1:], max((it.score for it in _reshapings(table, {})), default=-1)
    for it in sorted(_reshapings(rest, {}), key=lambda it: it.score, reverse=True):
        is_smooth = it.score > 0.2 and _beats_chance(smoothness, it.values)
        if it.score > least and (is_smooth or _letter_share(it.values) >= 0.5):
            return replace(it, is_likelier=True)
    is_only_zero = table[0, 0] == 0 and rest.size > 8 and are_signs(rest)
    return Reading({"columns": rest.shape[1]}, rest[:, None], 0, True) if is_only_zero else None


def _as_columns(table: Array) -> Reading:
    """Return the reading in which each column is a pattern, made square if possible."""
    side = math.isqrt(len(table))
    rows = side if side**2 == len(table) else 1
    return Reading({"layout": "columns"}, table.T.reshape(table.shape[1], rows, -1))


def _by_column(values: Array) -> Reading | None:
    """Return the columns as patterns if the rows repeat or the columns look like pictures."""
    table, options = values.reshape(len(values), -1), {"layout": "columns"}
    if not max(8, table.shape[1]) < len(table) <= MAX_UNITS or is_one_hot(table):
        return None
    plain = replace(_as_columns(table), score=0.1)
    best = max([plain, *_reshapings(table.T, options)], key=lambda it: it.score)
    repeats = len({row.tobytes() for row in table}) * 2 < len(table)
    # Sorted measurements look smooth too, but their count is seldom a large square number.
    are_pictures = best.score > 0.6 and math.isqrt(len(table)) ** 2 == len(table) >= 256
    return replace(best, is_likelier=True) if repeats or are_pictures else None


def _pictures_in_columns(table: Array) -> Reading | None:
    """Return the columns as patterns if they are letters, or far more like pictures than rows."""
    own = max([0, *(it.score for it in _reshapings(table, {}))])
    ways = _reshapings(table.T, {"layout": "columns"}) if len(table) <= MAX_UNITS else ()
    for it in sorted(ways, key=lambda it: it.score, reverse=True):
        if it.are_letters or (it.score > own + 0.3 and _beats_chance(smoothness, it.values)):
            return replace(it, is_likelier=True)
    return None


def _along_other_axis(values: Array, layout: str) -> Reading | None:
    """Return a 3-D array split along its opposite axis, if that looks more like pictures."""
    grids = np.moveaxis(values, -1, 0) if layout == "columns" else np.moveaxis(values, 0, -1)
    if len(grids) < 2 or not is_picture(*grids.shape[1:]):
        return None
    sample = np.nan_to_num(grids[:128, :128, :128])
    between, *within = (np.square(np.diff(sample, axis=at)).mean() for at in range(3))
    is_square = values.shape[1] == values.shape[2]
    signs = [
        # Neighbours differ about equally down and across a picture, and more between pictures.
        between > 1.35 * max(within) and 2 * min(within) > max(within) and not is_square,
        # Counted along the wrong axis, the pictures' margins become blank patterns.
        not np.ptp(values[[0, -1]]) and np.ptp(sample, axis=(1, 2)).all(),
        grids.shape[1] == grids.shape[2] and values.shape[1] > 3 * values.shape[2],
    ]
    are_letters = _letter_share(grids) >= max(0.5, 2 * _letter_share(values))
    is_likelier = are_letters or (sample.size > 400 and any(signs))  # small arrays give false signs
    return Reading({"layout": layout}, grids, is_likelier=True) if is_likelier else None


def _letter_share(grids: Array) -> float:
    return float(np.mean([_is_letter(grid) for grid in grids[:30]]))


def _beats_chance(measure: Callable[[Array], float], values: Array) -> bool:
    """Return whether `measure` is far higher for the values than for shuffled copies."""
    values, rng = values[: max(1, 8192 // values[0].size)], np.random.default_rng(0)
    shuffled = [measure(rng.permutation(values.ravel()).reshape(values.shape)) for _ in range(200)]
    return bool(measure(values) > max(*shuffled, np.mean(shuffled) + 5 * np.std(shuffled)))


def _equal_pairs(rows: Array) -> float:
    return sum(count * (count - 1) for count in Counter(row.tobytes() for row in rows).values())


def _is_letter(grid: Array) -> bool:
    """Return whether a small grid looks like a letter: thin, connected and of full height."""
    from scipy.ndimage import binary_erosion, label

    ink = grid > grid.min()
    if not 5 <= grid.shape[1] <= len(grid) <= 9 or len(np.unique(grid, axis=0)) > len(grid) - 2:
        return False
    if np.array_equal(grid[2:], grid[:-2]):  # two patterns in turn
        return False
    # Random cells often touch diagonally, so that counts only in a symmetric grid.
    is_symmetric = (ink == ink[::-1]).all() or (ink == ink[:, ::-1]).all()
    is_joined = label(ink, np.ones((3, 3)) if is_symmetric else None)[1] == 1
    return bool(is_joined and ink.any(1).all() and not binary_erosion(ink, np.ones((2, 2))).any())


def _is_grey_digit(grid: Array) -> bool:
    """Return whether a small grid of greys is one smooth mark between two faint margins."""
    from scipy.ndimage import label

    ink = grid - grid.min()
    if not 7 <= min(grid.shape) <= max(grid.shape) <= 32 or len(np.unique(grid)) < 5:
        return False
    has_margins = ink[:, [0, -1]].mean() < 0.3 * ink.mean() and (ink > 0).mean() > 0.2
    return bool(has_margins and label(ink, np.ones((3, 3)))[1] == 1 and smoothness(ink[None]) > 0.3)


def _score(grids: Array) -> float:
    """Return how picture-like grids are: about 0 for noise, and 0.2 for small letters."""
    return smoothness(grids) - 0.12 * abs(math.log(grids.shape[1] / grids.shape[2] / 1.15))


def _reshapings(table: Array, options: Choice) -> Iterator[Reading]:
    """Yield each way to reshape the rows into pictures, in row- or column-major order."""
    units = table.shape[1]
    for rows in range(3, 2 * math.isqrt(units) + 1):
        if units < 15 or units % rows or not is_picture(rows, columns := units // rows):
            continue
        size = {**options, "rows": rows, "columns": columns}
        grids = table.reshape(-1, rows, columns)
        yield Reading(size, grids, _score(grids))
        turned = table.reshape(-1, columns, rows).swapaxes(1, 2)
        yield Reading({**size, "transpose": True}, turned, _score(turned) - 0.01)


def _as_one(table: Array) -> Reading | None:
    """Return the whole table as one vector or one picture, or None if its shape is unfit."""
    lines, width = table.shape
    if width == 1 and lines > 2:  # no one stores patterns of one unit
        return replace(_as_columns(table), is_likelier=True)
    if not is_picture(lines, width) or min(lines, width) <= 3:
        return None
    # In one picture, each row is much like the last, and so is each column.
    is_smooth = all(np.diff(it, axis=0).var() < 1.2 * it.var(0).mean() for it in (table, table.T))
    is_smooth = is_smooth and min(lines, width) >= 8 and smoothness(table[None]) > 0.4
    is_likelier = is_smooth and _beats_chance(smoothness, table[None])
    is_likelier = is_likelier or _is_letter(table) or _is_grey_digit(table)
    return Reading({"layout": "grid"}, table[None], _score(table[None]) - 0.05, is_likelier)


def _one_a_file(table: Array, files: int) -> Reading | None:
    """Return each file's rows as one vector or picture, which is likelier if half look so."""
    if not (ways := [way for part in np.split(table, files)[:30] if (way := _as_one(part))]):
        return None
    values, votes = table.reshape(files, *ways[0].values[0].shape), [it.is_likelier for it in ways]
    return replace(ways[0], values=values, is_likelier=sum(votes) * 2 >= len(votes))


def _regroupings(table: Array, files: int, best: float) -> Iterator[Reading]:
    """Yield other ways to cut a table into patterns. `best` is the highest score so far."""
    lines, width = table.shape

    def judged(reading: Reading) -> Reading:
        is_better = len(reading.values) > 1 and reading.score > best + 0.3
        is_better = is_better and _beats_chance(smoothness, reading.values)
        return replace(reading, is_likelier=is_better or reading.are_letters)

    if files > 1:
        if width == 1 and (vectors := _one_a_file(table, files)):
            yield vectors
        elif is_picture(lines // files, width):
            grids = table.reshape(files, -1, width)
            yield Reading({"layout": "grid"}, grids, _score(grids), is_likelier=True)
        return
    if whole := _as_one(table):
        yield whole
    if 1 in table.shape:
        for units in range(15, min(table.size // 2, 1024) + 1):
            if table.size % units == 0:
                folds = _reshapings(table.reshape(-1, units), {})
                yield from (judged(it) for it in folds if len(it.options) < 3)
        return
    # Repeated rows are more likely to be rows of letters than whole patterns.
    sample = table[:500]
    runs = sample[np.r_[True, np.diff(sample, axis=0).any(axis=1)]]
    repeats = len(np.unique(runs, axis=0)) < 0.85 * len(runs) and not is_one_hot(sample)
    repeats = repeats and lines > 8 and _beats_chance(_equal_pairs, sample)
    for it in _reshapings(table.T, {"layout": "columns"}) if lines <= 4096 else ():
        yield replace(it, is_likelier=True) if repeats and it.score > 0.5 else judged(it)
    for rows in range(3, min(lines // 2, 3 * width) + 1):
        if lines % rows == 0 and is_picture(rows, width):
            grids = table.reshape(-1, rows, width)
            score = _score(grids) + (0.05 if rows == width else 0) + _alignment(grids)
            reading = Reading({"rows": rows, "columns": width}, grids, score, rows >= width)
            is_settled = rows < width or (repeats and smoothness(grids) > 0.05)
            yield reading if is_settled else judged(reading)


def _alignment(grids: Array) -> float:
    """Return the share of variance, beyond chance, explained by a row's index in its grid."""
    grids = np.nan_to_num(grids[:200])
    grids = grids - grids.mean(axis=(0, 1))
    count, rows = grids.shape[:2]
    chance = (rows - 1) / (count * rows - 1)
    return float(grids.mean(axis=0).var() / (grids.var() or 1) - chance)
