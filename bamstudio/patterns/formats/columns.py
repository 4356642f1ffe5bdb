"""Finds which columns of a table hold units, names and labels. Unclear cases raise an error."""

import math
import re
from collections import defaultdict

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.cells import TEXT, Row
from bamstudio.patterns.formats.sizing import smoothness
from bamstudio.patterns.formats.source import Source, quoted

KNOWN_TITLES = {
    **dict.fromkeys(("name", "names", "pattern", "file", "filename"), "name"),
    **dict.fromkeys(("", "#", "id", "index", "no", "no.", "nr", "row", "unnamed: 0"), "index"),
    **dict.fromkeys(("label", "labels", "class", "digit", "letter", "target", "category"), "label"),
    "emotion": "label",
    **dict.fromkeys(("usage", "split", "fold"), "note"),
}
UNIT_TITLE = re.compile(r"(pixel|pix|px|bit|unit|feature)[\d_ .]+|r\d+c\d+")
_TOTAL = re.compile(r"(grand |column )?(totals?|sum(me|s)?|mean|average|avg|count|gesamt|σ|∑)")
# The text before or after the units, if it has caught one of them, as in “x (1” and “-1)”.
_CAUGHT = (
    re.compile(
        r".*(?:[\[({⟨,;]\s*[-+−]?|[\s=:][-+−]|(?<!\S)[-+−]?[01] +[-+−]?[01] +)[\d.]+"
        r"|(?:.*[:=|)>*•]|(?:.* )?-\s|#\d+\s|\d+\.)\s*[-+−]?[01]"
    ),
    re.compile(r"[-+−]?(?:[\d.]+\s*[\])}>⟩,;#%\\]|[01](?:\.\d*)?\s+\S).*"),
)
CHANCE = 1e-4  # untitled columns are labels only if units would look so with a lower probability
_ADVICE = "add a header row that calls it “name” or “label”, or that numbers all the units"


def counts_up(numbers: Array) -> bool:
    """Return whether the numbers are 0, 1, 2… or 1, 2, 3…"""
    return numbers[0] in (0, 1) and bool((numbers == np.arange(len(numbers)) + numbers[0]).all())


def is_index(numbers: Array) -> bool:
    """Return whether the numbers are 0, 1, 2…, as in a default pandas index."""
    return np.array_equal(numbers, range(len(numbers)))


def is_shuffled_index(own: Array, rest: Array) -> bool:
    """Return whether distinct whole numbers are a reordered index, and too unlike the `rest`."""
    if len(np.unique(own)) < len(own) or not ((own >= 0) & (own == own.round())).all():
        return False
    top = np.max(rest, where=np.isfinite(rest), initial=1)
    return bool((len(own) >= 8 and is_index(np.sort(own))) or (top <= 16 and (own > top).sum() > 2))


def find_columns(
    numbers: Array, rows: list[Row], titles: list[str], source: Source
) -> dict[str, list[int]]:
    """Return the column indices for each role: "units", "name", "label" and "one-hot"."""
    units = list(range(numbers.shape[1]))
    roles = defaultdict(list, units=units)
    for end in (0, -1):
        while len(units) > 1 and (role := _role(numbers, rows, titles, units, end, source)):
            if not titles and role == "text" and len(roles[role]) >= max(3, numbers.shape[1] // 2):
                break  # this much text must be invalid units, which are reported later
            roles[role].append(column := units.pop(end))
            cells_of = (row.cells[column].strip() for row in rows[:200])
            if role == "text" and not titles and all(map(_CAUGHT[end].fullmatch, cells_of)):
                cause = f"{quoted(rows[0].cells[column])} mixes a value with other text; write each"
                cause += f" line as “name: (1, -1, 1)”, or if this is no unit, {_ADVICE}"
                raise source.error(cause, rows[0].place(column))
            is_titled = titles and titles[column] in KNOWN_TITLES
            if not is_titled and TEXT not in numbers[:, column]:
                what = "name or label" if role == "text" else role
                source.note(f"column {column + 1} was taken for each row's {what}, not for a unit")
    # Untitled text in front is the name, and the next such column is the label. The rest are notes.
    texts = roles["text"]
    if not roles["name"] and texts and texts[0] < units[0]:
        roles["name"].append(texts.pop(0))
    roles["name"] += roles["index"]
    roles["label"] += texts
    options, cells = source.options, numbers[:, units[0] : units[-1] + 1]
    if roles["label"] or len(units) == max(options.rows, 1) * options.columns:
        return roles
    stems = {re.sub(r"\d", "", title) for title in titles[units[0] : units[-1] + 1]}
    if len(stems) != 1 and (classes := _one_hot_classes(cells, source)):
        roles["units"], roles["one-hot"] = units[:-classes], units[-classes:]
        source.note(f"the last {classes} columns were taken for one-hot labels, not for units")
    elif len(ends := _ends_with_classes(cells, source)) == 1:
        roles["label"].append(column := units.pop(ends[0]))
        if not re.search(r"\.(train|test)(\.gz)?$", source.name):  # USPS files are defined so
            source.note(f"column {column + 1} was taken for each row's label, not for a unit")
    elif titles or is_index(cells[:, 0]):  # the reading without an index is offered later
        return roles
    elif _are_pictures(cells) and (len(units) > 256 or cells[:, 1:].max() > 1):
        cell = quoted(rows[0].cells[units[0]])
        cause = f"rows have one value more than a grid needs; if {cell} is no unit, {_ADVICE}"
        raise source.error(cause, rows[0].place(units[0]))
    return roles


def _role(
    numbers: Array, rows: list[Row], titles: list[str], units: list[int], end: int, source: Source
) -> str | None:
    """Return the role of the first or last remaining column, or None if it holds a unit."""
    column, is_first = units[end], end == 0
    own, rest = numbers[:, column], numbers[:, units[0] + is_first : units[-1] + is_first]
    is_text = own == TEXT
    title = titles[column] if titles else ""
    is_empty = is_text.all() and not any(row.cells[column].strip() for row in rows)
    if is_empty and (not title or title not in KNOWN_TITLES):
        return None if title else "blank"
    if titles and title in ("", "inf") and (column or titles[1] != "0") and not is_text.any():
        could_be_index = not title and own.min() >= 0 and len(np.unique(own)) == len(own)
        if not could_be_index and own.max() <= np.max(rest, where=np.isfinite(rest), initial=1):
            cause = "this column's title is missing; give it one like the others, or “label”"
            raise source.error(cause, rows[0].place(column))
    if titles:
        role = "total" if _TOTAL.fullmatch(title) else KNOWN_TITLES.get(title)
        if role and role != ("total" if is_first else "index"):  # totals go last, indices first
            return role
        # A word beside numbered titles, as in “Muster, U1, U2”, is no unit either.
        is_numbered = [bool(re.search(r"\d", other)) for other in titles]
        if is_numbered[column] and is_numbered[column + 1 if is_first else column - 1]:
            return None
        if not is_numbered[column] and sum(is_numbered) >= max(2, len(titles) - 2):
            is_prefix = all(other.startswith(title) for other in titles[1:-1])
            return None if is_prefix and not is_text.any() else "text"
    if is_text.all():
        return "text" if is_first or len(own) > 1 else None
    if is_text.any():  # names of which some are numbers, or else units with a typo among them
        top = np.max(rest, where=np.isfinite(rest), initial=1)
        return "text" if is_first and (is_text.mean() > 0.5 or own[~is_text].max() > top) else None
    if is_first and not any(rows[0].cells[:column]) and counts_up(own):
        if is_index(own) and rest.shape[1] == max(source.options.rows, 1) * source.options.columns:
            return "index"
        is_grey = ((rest > 1) & (rest != TEXT)).any()
        is_square = math.isqrt(rest.shape[1]) ** 2 == rest.shape[1]
        if is_grey and own[-1] > 1 and len(own) < 4 and not is_square:
            cause = f"this column could count the rows or hold greys; {_ADVICE}"
            raise source.error(cause, rows[0].place(column))
        # 0 and 1 alone could be units, unless the others are all ±1.
        is_header = rows[0].lines and not own[0] and rest.size > 8  # of a table read by columns
        if own[-1] > 1 or ((len(own) > 1 or is_header) and are_signs(rest)):
            return "index"
    # Beside a square picture or one of the chosen size, such numbers may be classes.
    sizes = math.isqrt(rest.shape[1]) ** 2, source.options.rows * source.options.columns
    if not column and not titles and rest.shape[1] not in sizes and is_shuffled_index(own, rest):
        return "index"
    return None


def _one_hot_classes(cells: Array, source: Source) -> int:
    """Return how many trailing columns are a one-hot label, as in the Semeion digits, or 0."""
    width, chosen = cells.shape[1], source.options.rows * source.options.columns
    squares = [side**2 for side in range(math.isqrt(width), 2, -1)]
    for units in [chosen, *([] if width in squares else squares[:4])]:
        body, tail = np.hsplit(cells, [units])
        count, classes = tail.shape
        if not units or count < 2 or classes < 2 or not is_one_hot(tail):
            continue
        density, used = (body > body.min()).mean(), (tail == 1).any(axis=0).sum()
        # The bottom rows of letters are sparser than the rest, hence the floor.
        chance = max(0.09, classes * density * (1 - density) ** (classes - 1))
        if np.array_equal(tail.argmax(axis=1), range(classes)):  # one of each class, in order
            chance /= classes
        is_likely = used == classes or (classes >= 8 and (units >= 64 or used > 2))
        if units == chosen or (is_likely and chance ** len(np.unique(body[:99], axis=0)) < CHANCE):
            return classes
    return 0


def are_signs(numbers: Array) -> bool:
    """Return whether the numbers are all ±1, with at least one −1."""
    return bool((abs(numbers) == 1).all() and (numbers < 0).any())


def is_one_hot(table: Array) -> bool:
    return bool(((table == 1).sum(axis=1) == 1).all() and np.isin(table, (-1, 0, 1)).all())


def without_totals(rows: list[Row], source: Source) -> list[Row]:
    """Return the rows without any final rows that sum or average the others."""
    if len(rows) < 3:
        return rows
    last, own = rows[-1], rows[-1].values
    above = np.array([it.numbers[last.numbers != TEXT] for it in rows[:-1] if len(it) == len(last)])
    if len(above) < 2 or not own.size:
        return rows
    is_called_so = any(_TOTAL.fullmatch(cell.strip(" :").lower()) for cell in last.cells[:2])
    is_sum = np.allclose(above.sum(axis=0), own)
    # A row of bits may be a pattern that happens to be called “sum”.
    is_unlike = is_sum or np.allclose(above.mean(axis=0), own) or not np.isin(own, above).all()
    if not (is_unlike if is_called_so else is_sum and abs(own).max() > 1 >= abs(above).max()):
        return rows
    source.note("this row sums up the others, so it was left out", last.place())
    return without_totals(rows[:-1], source)


def _are_pictures(cells: Array) -> bool:
    """Return whether each row, without its first cell, is a square picture of 8×8 or more."""
    side = math.isqrt(cells.shape[1] - 1)
    is_square = side >= 8 and side**2 == cells.shape[1] - 1 and TEXT not in cells
    return is_square and smoothness(cells[:64, 1:].reshape(-1, side, side)) > 0.2


def _ends_with_classes(cells: Array, source: Source) -> list[int]:
    """Return which end columns (0, −1) could hold class labels, as in CSV copies of MNIST."""
    units = cells.shape[1] - 1
    is_asked = units == source.options.rows * source.options.columns > 0
    if not is_asked and (units < 64 or math.isqrt(units) ** 2 != units):
        return []
    inner, are_pictures = cells[:, 1:-1], _are_pictures(cells)
    top = np.fmax.reduce(inner, None, initial=0)

    def holds_classes(own: Array) -> bool:
        if not np.isin(own, range(100)).all():
            return False
        if own.max() <= 1:
            return bool(are_pictures and (inner < 0).any())
        chance = float(own.max() / max(top, own.max())) ** np.count_nonzero(own)
        return bool(is_asked or are_pictures or top <= 1 or chance < CHANCE)

    return [end for end in (0, -1) if holds_classes(cells[:, end])]
