"""Finds other ways to split a table into patterns. They are suggested, and never applied here."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_UNITS, shape_text
from bamstudio.patterns.formats import looks
from bamstudio.patterns.formats.columns import are_signs, is_one_hot
from bamstudio.patterns.formats.looks import count_is_last, is_picture, smoothness
from bamstudio.patterns.formats.source import Choice, ReadError, ReadSet, keywords, quoted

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
    def are_characters(self) -> bool:
        """Return whether most patterns are thin letters or square grey digits."""
        is_square = self.values.shape[1] == self.values.shape[2]
        digit_share = is_square and np.mean([_is_grey_digit(it) for it in self.values[:10]])
        return bool(looks.letter_share(self.values) > 0.6 or digit_share > 0.5)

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
        flags = (f"--{key} {value}".removesuffix(" True") for key, value in self.options.items())
        what = f"{len(self.values):,} of {shape_text(self.values.shape[1:])}"
        return f"for {what}, give {keywords(self.options)} ({' '.join(flags)})"


def other_readings(found: ReadSet) -> list[Reading]:
    """Return other interpretations of a table that look like pictures, likeliest first."""
    values = found.values
    if values.ndim != 3:
        return []
    if found.other_layout and not found.is_flat:
        return _along_other_axis(values, found.other_layout)
    table = values.reshape(-1, found.found_shape[-1] if found.is_bare else values[0].size)
    readings = list(_folds(table, {})) if found.is_flat else []
    best = max([0, smoothness(values), *(reading.score for reading in readings)])
    is_open = found.is_flat or found.found_shape[0] >= 3 * table.shape[1]  # or a tall drawing
    for it in _regroupings(table, found, best):
        if it.values.shape != values.shape:
            readings.append(replace(it, is_likelier=it.is_likelier and is_open))
    # Small patterns can score high by chance, so they need a higher threshold.
    chance = max(0.08, 1.2 / math.sqrt(values[:64].size))
    least = max(chance, 0.7 * best, *(0.7 * it.score for it in readings if not it.is_likelier), 0)
    readings.sort(
        key=lambda it: (it.is_likelier, it.is_likelier and it.are_characters, it.score),
        reverse=True,
    )
    kept = [it for it in readings if it.is_likelier and (it is readings[0] or it.is_whole)]
    likely = [it for it in readings if it.score > least or it in kept]
    return [it for it in likely if it.values.shape != values.shape or len(it.options) > 2]


def refuse_unlikely(found: ReadSet, name: str) -> None:
    """Raise ReadError, listing the options to choose from, if another layout is likelier."""
    if not (others := other_readings(found)) or not (first := others[0]).is_likelier:
        return
    layout = found.other_layout
    own = "columns" if layout == "rows" else "rows" if found.is_flat or layout else "grid"
    # Repeated rows fit stacked letters, letters in columns and one picture, so offer each.
    rivals = [it for it in others if it.options.get("layout") == "columns"]
    rivals = [it for it in rivals if it.score > first.score - 0.1]
    is_weak = "layout" not in first.options and first.score < 0.6 and not first.are_characters
    if is_weak and found.is_flat and len(found) > 8:
        rivals.append(_as_columns(found.values.reshape(len(found), -1)))
    whole = [it for it in others if it.is_likelier and it.is_whole]
    readings = first, *rivals[:1], *whole, Reading({"layout": own}, found.values)
    offers = dict.fromkeys(it.advice for it in readings)
    ways = {2: "two", 3: "three"}.get(len(offers), "several")
    raise ReadError(f"{name}: it can be read in {ways} ways: {'; '.join(offers)}")


def refuse_single_units(found: ReadSet, name: str) -> None:
    """Raise ReadError if a table's patterns have one unit each, which no one stores."""
    if found.found_shape == (1,) and len(found) > 1 and not found.is_exported:
        vector = "" if found.labels else "for one vector, set the layout to columns; "
        cause = "if it lists one cell a line, pivot it so that each pattern has one row"
        advice = f"{vector}{cause}; otherwise set the layout to rows"
        raise ReadError(f"{name}: each pattern would have only one unit; {advice}")


def are_letters_abreast(table: Array) -> bool:
    """Return whether a table is several letters side by side, with nothing to part them."""
    lines, width = table.shape
    counts = (width // it for it in range(5, min(lines, 9) + 1) if it < width and not width % it)
    return any(all(map(looks.is_letter, np.hsplit(table, it))) for it in counts if it <= 64)


def _regroupings(table: Array, found: ReadSet, best: float) -> Iterator[Reading]:
    """Yield the ways to cut a table that its file leaves open. `best` is the score to beat."""
    (lines, width), files, layout = table.shape, found.file_count, found.other_layout

    def judged(reading: Reading, is_shown: bool = False) -> Reading:
        is_better = len(reading.values) > 1 and reading.score > best + 0.3
        is_shown = is_shown or (is_better and _beats_chance(smoothness, reading.values))
        return replace(reading, is_likelier=is_shown or reading.are_characters)

    if layout == "index":  # in a lone column, it is the title that pandas gives a Series
        options = {} if width > 1 else {"layout": "columns"}
        yield from _without_first(table.reshape(files, -1) if options else table, options)
    is_titled = layout in ("columns", "titled")
    if found.is_bare or is_titled or layout in ("grid", "keys"):
        is_letter = files == 1 and table.shape in looks.LETTER_SIZES and len(np.unique(table)) == 2
        # Grids under five cells wide are too small to be judged by their looks.
        is_each = files > 1 and (found.is_bare or width < min(5, lines // files + 1))
        yield from _one_a_file(table, files, (is_letter or is_each) and not is_titled)
    if layout in ("grid", "columns", "titled") and width < 9:  # letters stacked under a header
        for rows in (it for it in range(width, 10) if not lines // files % it and it < lines):
            way = Reading({"rows": rows, "columns": width}, table.reshape(-1, rows, width))
            yield from [replace(way, is_likelier=True)] if way.are_characters else []
    if files > 1 or not (found.is_bare or layout in ("columns", "grid", "keys", "named keys")):
        return
    if 1 in table.shape:
        for units in range(15, min(table.size // 2, 1024) + 1):
            ways = _folds(table.reshape(-1, units), {}) if table.size % units == 0 else ()
            yield from (judged(it) for it in ways if len(it.options) < 3 and found.is_bare)
        return
    columns = list(_folds(table.T, {"layout": "columns"})) if lines <= 4096 else []
    way = max([_as_columns(table), *columns], key=lambda it: it.score)
    is_square = math.isqrt(lines) ** 2 == lines
    # pandas writes JSON alike by rows and by columns, and patterns seldom outnumber their units.
    is_size = (is_square and lines > 4) or lines in (15, 30, 35, 63)
    is_turned = "keys" in layout and (is_size or (layout != "keys" and len(np.unique(table)) == 2))
    if is_turned and width < lines <= MAX_UNITS:
        yield replace(way, is_likelier=True)
        return
    if layout in ("columns", "grid", "named keys"):  # its titles may name patterns or measurements
        repeats = max(8, width, 2 * len(np.unique(table, axis=0))) < lines <= MAX_UNITS
        repeats = repeats and layout != "grid"
        # Sorted measurements look smooth too, but their count is seldom a large square number.
        are_pictures = way.are_characters or (way.score > 0.6 and is_square and lines >= 256)
        if (repeats or are_pictures) and not is_one_hot(table):
            yield replace(way, is_likelier=True)
        return
    # Repeated rows are more likely to be rows of letters than whole patterns.
    sample = table[:500]
    runs = sample[np.r_[True, np.diff(sample, axis=0).any(axis=1)]]
    repeats = len(np.unique(runs, axis=0)) < 0.85 * len(runs) and not is_one_hot(sample)
    repeats = repeats and found.is_bare and lines > 8 and _beats_chance(_equal_pairs, sample)
    yield from (judged(it, repeats and it.score > 0.5) for it in columns)
    for rows in range(3, min(lines // 2, 3 * width) + 1) if found.is_bare else ():
        if lines % rows == 0 and is_picture(rows, width):
            grids = table.reshape(-1, rows, width)
            score = _score(grids) + (0.05 if rows == width else 0) + _alignment(grids)
            way = Reading({"rows": rows, "columns": width}, grids, score)
            yield way if rows < width else judged(way, repeats and smoothness(grids) > 0.05)


def _one_a_file(table: Array, files: int, is_expected: bool) -> Iterator[Reading]:
    """Yield each file's rows as one vector or one picture, which is likelier if half look so."""
    grids = table.reshape(files, -1, table.shape[1])
    if grids.shape[2] == 1 and grids.shape[1] > 2:  # no one stores patterns of one unit
        yield replace(_as_columns(grids[..., 0].T), is_likelier=True)
    elif is_picture(*grids.shape[1:]) and (is_expected or min(grids.shape[1:]) > 3):
        is_likelier = is_expected or np.mean([_is_one_picture(it) for it in grids[:30]]) >= 0.5
        yield Reading({"layout": "grid"}, grids, _score(grids) - 0.05, bool(is_likelier))


def _without_first(table: Array, options: Choice) -> Iterator[Reading]:
    """Yield the table without its first column, if that looks like a pandas row index."""
    rest, least = table[:, 1:], max((it.score for it in _folds(table, {})), default=-1)
    for it in sorted(_folds(rest, options), key=lambda it: -it.score):
        is_smooth = it.score > max(0.2, least) and _beats_chance(smoothness, it.values)
        is_digit = len(it.values) == 1 and _is_grey_digit(it.values[0])
        if is_smooth or (it.score > least and (is_digit or looks.letter_share(it.values) >= 0.5)):
            yield replace(it, is_likelier=True)
            return
    if rest.size > 8 and (options or (table[0, 0] == 0 and are_signs(rest))):
        score = 0.01 if table[0, 0] == 0 else -1  # among −1 and 1, a 0 is surely no unit
        yield Reading({**options, "columns": rest.shape[1]}, rest[:, None], score, True)


def _as_columns(table: Array) -> Reading:
    """Return the reading in which each column is a pattern, made square if possible."""
    side = math.isqrt(len(table))
    rows = side if side**2 == len(table) else 1
    return Reading({"layout": "columns"}, table.T.reshape(table.shape[1], rows, -1))


def _along_other_axis(values: Array, layout: str) -> list[Reading]:
    """Return a 3-D array split along its opposite axis, if that may hold the count."""
    grids = np.moveaxis(values, -1, 0) if layout == "columns" else np.moveaxis(values, 0, -1)
    if min(values.shape) < 2 or not is_picture(*grids.shape[1:]):
        return []
    own, other = (looks.is_usual(*it.shape[1:]) for it in (values, grids))
    if layout == "columns":  # NumPy has the count first, unless the patterns show otherwise
        lean = count_is_last(values)
        is_odd = other and not own and (len(grids) < 5 or grids.shape[1:] in looks.LETTER_SIZES)
        is_likely = lean > 0.02 or (not lean and is_odd)
    else:
        lean = count_is_last(grids)
        is_likely = lean < 0 or (not lean and (other or not own))
    return [Reading({"layout": layout}, grids, is_likelier=True)] if is_likely else []


def _beats_chance(measure: Callable[[Array], float], values: Array) -> bool:
    """Return whether `measure` is far higher for the values than for shuffled copies."""
    values, rng = values[: max(1, 8192 // values[0].size)], np.random.default_rng(0)
    shuffled = [measure(rng.permutation(values.ravel()).reshape(values.shape)) for _ in range(200)]
    return bool(measure(values) > max(*shuffled, np.mean(shuffled) + 5 * np.std(shuffled)))


def _equal_pairs(rows: Array) -> float:
    return sum(count * (count - 1) for count in Counter(row.tobytes() for row in rows).values())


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
    return smoothness(grids) - 0.12 * looks.oblongness(*grids.shape[1:])


def _folds(table: Array, options: Choice) -> Iterator[Reading]:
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


def _is_one_picture(grid: Array) -> bool:
    """Return whether a table is a letter or a digit, or changes little both down and across."""
    is_smooth = all(np.diff(it, axis=0).var() < 1.2 * it.var(0).mean() for it in (grid, grid.T))
    is_smooth = is_smooth and min(grid.shape) >= 8 and smoothness(grid[None]) > 0.4
    return (
        looks.is_letter(grid)
        or _is_grey_digit(grid)
        or (is_smooth and _beats_chance(smoothness, grid[None]))
    )


def _alignment(grids: Array) -> float:
    """Return the share of variance, beyond chance, explained by a row's index in its grid."""
    grids = np.nan_to_num(grids[:200])
    grids = grids - grids.mean(axis=(0, 1))
    count, rows = grids.shape[:2]
    chance = (rows - 1) / (count * rows - 1)
    return float(grids.mean(axis=0).var() / (grids.var() or 1) - chance)
