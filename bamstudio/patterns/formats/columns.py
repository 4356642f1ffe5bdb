"""Telling a table's names and labels from its units. Where that is unclear, the user is asked."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.cells import TEXT, Row
from bamstudio.patterns.formats.sizing import likeness
from bamstudio.patterns.formats.source import Source, quoted

NAME_TITLES = {"name", "names", "pattern", "file", "filename"}
INDEX_TITLES = {"", "#", "id", "index", "no", "no.", "nr", "row", "unnamed: 0"}
LABEL_TITLES = {"label", "labels", "class", "digit", "letter", "target", "category"}
KNOWN_TITLES = NAME_TITLES | INDEX_TITLES | LABEL_TITLES
_TOTAL = re.compile(r"(grand |column )?(totals?|sum(me|s)?|mean|average|avg|count|gesamt|σ|∑)")
_CHANCE = 1e-4  # a column with no title is taken out only if it is less likely than this as units
_ADVICE = "add a header row that calls it “name” or “label”, or that numbers all the units"


@dataclass
class Columns:
    """The units lie from `start` up to `stop`; the columns around them describe each pattern."""

    start: int
    stop: int
    name: int | None = None
    label: int | None = None
    one_hot: slice | None = None  # the columns that spell the label, one for each class


def counts_up(numbers: Array) -> bool:
    """Whether these are 0, 1, 2… or 1, 2, 3…"""
    return numbers[0] in (0, 1) and bool((numbers == np.arange(len(numbers)) + numbers[0]).all())


def find_columns(
    numbers: Array, rows: list[Row], titles: list[str] | None, source: Source
) -> Columns:
    columns = Columns(0, numbers.shape[1])
    found: dict[str, list[int]] = defaultdict(list)
    for at_start in (True, False):
        while columns.stop - columns.start > 1:
            column = columns.start if at_start else columns.stop - 1
            role = _role(numbers, rows, titles, columns, column, source)
            if role is None:
                break
            found[role].append(column)
            is_titled = titles and titles[column] in KNOWN_TITLES
            if not is_titled and role != "blank" and TEXT not in numbers[:, column]:
                what = "name or label" if role == "text" else role
                source.note(f"column {column + 1} was taken for each row's {what}, not for a unit")
            columns.start += at_start
            columns.stop -= not at_start
    # Untitled text in front is the name, and the next such column is the label. The rest are notes.
    texts = found["text"]
    if not found["name"] and texts and texts[0] < columns.start:
        found["name"].append(texts.pop(0))
    columns.name = next(iter(found["name"] + found["index"]), None)
    columns.label = next(iter(found["label"] + texts), None)
    stems = {re.sub(r"\d", "", title) for title in (titles or [])[columns.start : columns.stop]}
    if columns.label is None and len(stems) != 1:
        _find_one_hot(numbers, columns, source)
    if columns.label is None and columns.one_hot is None:
        _find_bare_labels(numbers, rows, columns, titles is not None, source)
    return columns


def _role(
    numbers: Array,
    rows: list[Row],
    titles: list[str] | None,
    columns: Columns,
    column: int,
    source: Source,
) -> str | None:
    """What the column at one end of the units is, or None if it is a unit too."""
    own, is_first = numbers[:, column], column == columns.start
    is_text = own == TEXT
    if is_text.all() and not any(row.cell(column).strip() for row in rows):
        if not titles or not titles[column]:
            return "blank"
        if titles[column] not in KNOWN_TITLES:
            return None
    if titles:
        title = titles[column]
        if title in LABEL_TITLES:
            return "label"
        if not is_first and _TOTAL.fullmatch(title):
            return "total"
        if title in NAME_TITLES:
            return "name"
        if title in INDEX_TITLES and is_first:
            return "index"
        # A word beside numbered titles, as in “Muster, U1, U2”, is no unit either.
        is_numbered = [bool(re.search(r"\d", other)) for other in titles]
        if is_numbered[column] and is_numbered[column + 1 if is_first else column - 1]:
            return None
        if not is_numbered[column] and sum(is_numbered) >= max(2, len(titles) - 2):
            is_their_stem = all(other.startswith(title) for other in titles[1:-1])
            return None if is_their_stem and not is_text.any() else "text"
    rest = numbers[:, columns.start + is_first : columns.stop - (not is_first)]
    if is_text.any():
        return "text" if _holds_names(own, rest, is_first) else None
    if is_first and not any(rows[0].cells[:column]) and len(own) > 1 and counts_up(own):
        is_grey = ((rest > 1) & (rest != TEXT)).any()
        is_square = math.isqrt(rest.shape[1]) ** 2 == rest.shape[1]
        if is_grey and own[-1] > 1 and len(own) < 4 and not is_square:
            cause = f"this column could count the rows or hold greys; {_ADVICE}"
            raise source.error(cause, rows[0].place(column))
        # 0 and 1 alone could be units, unless the others are all ±1.
        if own[-1] > 1 or ((np.abs(rest) == 1).all() and (rest < 0).any()):
            return "index"
    return None


def _holds_names(own: Array, rest: Array, is_first: bool) -> bool:
    """Whether a column with some text is names, and not units with a slip among them."""
    is_text = own == TEXT
    if is_text.all():
        return is_first or len(own) > 1
    top = np.max(rest, where=np.isfinite(rest), initial=1)
    return bool(is_first and (is_text.mean() > 0.5 or (own[~is_text] > top).any()))


def _find_one_hot(numbers: Array, columns: Columns, source: Source) -> None:
    """Find the columns after each picture of which exactly one is on, as in the Semeion digits."""
    width, chosen = columns.stop - columns.start, source.options.rows * source.options.columns
    if width == chosen or width == source.options.columns:
        return
    squares = [side**2 for side in range(math.isqrt(width), 2, -1)]
    for units in [chosen] * (0 < chosen < width) + ([] if width in squares else squares[:4]):
        tail = numbers[:, columns.start + units : columns.stop]
        count, classes = tail.shape
        if classes < 2 or not is_one_hot(tail):
            continue
        body = numbers[:, columns.start : columns.start + units]
        density, used = (body > body.min()).mean(), (tail == 1).any(axis=0).sum()
        # The bottom rows of letters are sparser than the rest, hence the floor.
        chance = max(0.09, classes * density * (1 - density) ** (classes - 1))
        if np.array_equal(tail.argmax(axis=1), range(classes)):  # one of each class, in order
            chance /= classes
        is_likely = used == classes or (classes >= 8 and (units >= 64 or used > 2))
        is_sure = is_likely and chance ** len(np.unique(body[:99], axis=0)) < _CHANCE
        if count > 1 and (is_sure or units == chosen):
            columns.one_hot = slice(columns.start + units, columns.stop)
            columns.stop = columns.start + units
            source.note(f"the last {classes} columns were taken for one-hot labels, not for units")
            return


def is_one_hot(table: Array) -> bool:
    return bool(((table == 1).sum(axis=1) == 1).all() and np.isin(table, (-1, 0, 1)).all())


def without_totals(rows: list[Row], source: Source) -> list[Row]:
    """The rows less those at the foot that add up or average the others."""
    last = rows[-1] if len(rows) > 2 else None
    if last is None or not len(own := last.numbers[last.numbers != TEXT]):
        return rows
    is_called_so = any(_TOTAL.fullmatch(cell.strip(" :").lower()) for cell in last.cells[:2])
    above = np.array([it.numbers[last.numbers != TEXT] for it in rows[:-1] if len(it) == len(last)])
    if len(above) < 2:
        return rows
    is_sum = np.allclose(above.sum(axis=0), own)
    # A row of bits may be a pattern that happens to be called “sum”.
    is_unlike = is_sum or np.allclose(above.mean(axis=0), own) or not np.isin(own, above).all()
    if not (is_unlike if is_called_so else is_sum and abs(own).max() > 1 >= abs(above).max()):
        return rows
    source.note("this row sums up the others, so it was left out", last.place())
    return without_totals(rows[:-1], source)


def _find_bare_labels(
    numbers: Array, rows: list[Row], columns: Columns, has_header: bool, source: Source
) -> None:
    """Find the class beside each square picture, as in the CSV copies of MNIST."""
    width, options = columns.stop - columns.start, source.options
    side, is_asked = math.isqrt(width - 1), width - 1 == options.rows * options.columns > 0
    is_one_over = is_asked or (side >= 8 and side**2 == width - 1)
    if not is_one_over or width == max(options.rows, 1) * options.columns:
        return
    inner = numbers[:, columns.start + 1 : columns.stop - 1]
    top, low = np.fmax.reduce(inner, None, initial=0), np.fmin.reduce(inner, None, initial=0)
    first = numbers[:64, columns.start + 1 : columns.start + 1 + side**2]
    are_pictures = top != TEXT and side >= 8 and likeness(first.reshape(-1, side, side)) > 0.2

    def holds_classes(own: Array) -> bool:
        if (own != own.round()).any() or own.min() < 0 or own.max() >= 100:
            return False
        if own.max() <= 1:
            return bool(are_pictures and low < 0)
        chance = float(own.max() / max(top, own.max())) ** np.count_nonzero(own)
        return bool(is_asked or are_pictures or top <= 1 or chance < _CHANCE)

    classes = [end for end in (columns.start, columns.stop - 1) if holds_classes(numbers[:, end])]
    if len(classes) == 1:
        columns.label = classes[0]
        columns.start += columns.label == columns.start
        columns.stop -= columns.label == columns.stop - 1
        if not re.search(r"\.(train|test)(\.gz)?$", source.name):  # USPS files are defined so
            source.note(f"column {classes[0] + 1} was taken for each row's label, not for a unit")
    elif not has_header and are_pictures and (top > 1 or side >= 16):
        cell = quoted(rows[0].cell(columns.start))
        cause = f"rows have one value more than a grid needs; if {cell} is no unit, {_ADVICE}"
        raise source.error(cause, rows[0].place(columns.start))
