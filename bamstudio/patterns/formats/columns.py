"""Reads a table's columns as units, names and labels. Unclear cases raise an error."""

import math
import re
from dataclasses import replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.files import from_cell
from bamstudio.patterns.formats.cells import TEXT, Row, as_title, check_widths
from bamstudio.patterns.formats.looks import LETTER_SIZES, is_picture, letter_share, smoothness
from bamstudio.patterns.formats.source import Parsed, Source, quoted
from bamstudio.patterns.vectors import ARROW

KNOWN_TITLES = {
    **dict.fromkeys(("name", "names", "pattern", "file", "filename"), "name"),
    **dict.fromkeys(("", "#", "id", "index", "no", "no.", "nr", "row", "unnamed: 0"), "index"),
    **dict.fromkeys(("idx", "level_0"), "index"),
    **dict.fromkeys(("pattern #", "pattern no", "pattern no.", "pattern number"), "index"),
    **dict.fromkeys(("unnamed: 0.1", "unnamed: 0.2"), "index"),  # pandas adds one at each saving
    **dict.fromkeys(("label", "labels", "class", "digit", "letter", "target", "category"), "label"),
    **dict.fromkeys(("emotion", "number", "numeral", "outcome", "species"), "label"),
    **dict.fromkeys(("ground truth", "ground_truth"), "label"),
    **dict.fromkeys(("klasse", "classe", "clase", "etiqueta"), "label"),
    **dict.fromkeys(("usage", "split", "fold"), "note"),
}
UNIT_TITLE = re.compile(r"(pixel|pix|px|bit|unit|neuron|feature)[\d_ .]+|r\d+c\d+|\w+_\d+_\d+")
_QUALIFIED = re.compile(
    r"^(?:(class|label|target).(?:id|name|num|number|class|output)"
    r"|(?!has|is)[a-z]+[ _.](label|id)|(?:true|actual)[ _.](class))$"
)
_PATTERN_TITLE = re.compile(
    r"(pattern|(pat|n[or]\.)(?=[ _]?\d)|vector|memory|letter|digit|image|img|sample|example)"
    r"[ _#]*\w{1,3}"
)
_TOTAL = re.compile(r"(grand |column )?(totals?|sum(me|s)?|mean|average|avg|count|gesamt|σ|∑)")
_WHOLE = re.compile(r"-?\d+\.(0+|\d+e\+\d\d)")  # a class number as np.savetxt writes it
# The text before or after the units, if it has caught one of them, as in “x 1” and “-1)”.
_CAUGHT = (
    re.compile(
        r".*(?:[\[({⟨,;`$“‘\"]\s*[-+−]?[\d.]+|[\s=:][-+−–][\d.]+|[^\w.#/-][01]|[)>|][-+−]1)"
    ),
    re.compile(r"[-+−]?(?:[\d.]+\s*[\])}>⟩,;#%\\`$”’\"]|[01](?:\.\d*)?\s+\S).*"),
)
_FEATURES = ("letter", "digit", "number", "numeral")  # which may title labels or a unit
_LAST_LABELS = re.compile("y|(desired )?output|result|diagnosis|gt|truth|group|cluster")
_NOTES = ("note", "notes", "comment", "comments", "remark", "remarks")
_CELL_LISTS = ("pixel value", "unit value", "variable value", "x y value", "row col", "row column")
_ONE_CELL_A_LINE = "it lists one cell a line; pivot it so that each pattern has one row"
_CHANCE = 1e-4  # untitled columns are labels only if units would look so with a lower probability
_ADVICE = "add a header row that calls it “name” or “label”, or that numbers all the units"


def counts_up(numbers: Array) -> bool:
    """Return whether the numbers are 0, 1, 2… or 1, 2, 3…"""
    return numbers[0] in (0, 1) and is_index(numbers - numbers[0])


def is_index(numbers: Array) -> bool:
    """Return whether the numbers are 0, 1, 2…, as in a default pandas index."""
    return np.array_equal(numbers, range(len(numbers)))


def counts_afresh(numbers: Array) -> bool:
    """Return whether the numbers count several times, as 0, 1, 2, 0, 1, 2 do."""
    once = np.unique(numbers)
    is_cycle = np.array_equal(numbers, np.tile(once, len(numbers) // len(once)))
    return 2 < len(once) < len(numbers) and counts_up(once) and is_cycle


def are_signs(numbers: Array) -> bool:
    """Return whether the numbers are all ±1, with at least one −1."""
    return bool((abs(numbers) == 1).all() and (numbers < 0).any())


def is_one_hot(table: Array) -> bool:
    return bool(((table == 1).sum(axis=1) == 1).all() and np.isin(table, (-1, 0, 1)).all())


def read_columns(rows: list[Row], header: Row | None, source: Source, as_written: bool) -> Parsed:
    """Return a pattern for each of these rows, which are of one length."""
    numbers, titles = np.stack([row.numbers for row in rows]), []
    if header:  # R leaves out the first title
        titles = [""] * (len(rows[0]) - len(header)) + list(map(as_title, header.cells))
        is_one_short = len(rows[0]) - len(header) == 1
        if is_one_short and len(rows) < 3 and is_index(numbers[:, 0]):
            cause = "it has one title too few; if the first column numbers the rows, title it “id”"
            raise source.error(cause, header.place())
        if not (is_one_short and _are_names(numbers[:, 0], numbers[:, 1:])):
            check_widths(rows, source, header)
    if any(set(titles) >= set(it.split()) for it in _CELL_LISTS):
        raise source.error(_ONE_CELL_A_LINE)
    roles = _roles_by_words(numbers, rows, titles, source)
    _add_roles_beyond_chance(roles, numbers, rows[0], titles, source)
    units = np.flatnonzero(roles == "unit")
    grid = _arranged(units, titles)
    units = units if grid is None else grid.ravel()
    values = numbers[:, units]

    def place(at: int) -> str:
        return rows[at // len(units)].place(units[at % len(units)])

    def texts(column: int | np.integer) -> tuple[str, ...]:
        cells = [row.cells[column] for row in rows]
        if "r1c1" not in titles and {it[-1:] for it in cells} in ({":"}, {","}, {";"}):
            cells = [it[:-1] for it in cells]
        if not header and all(re.fullmatch(r"\(\w[\w ]*\)", it) for it in cells):
            cells = [it[1:-1] for it in cells]
        return tuple(from_cell(cell if as_written else cell.strip()) for cell in cells)

    def first(*kinds: str) -> tuple[str, ...] | None:
        own = [at for it in kinds for at in np.flatnonzero(roles == it)]
        own.sort(key=lambda at: titles[at : at + 1] != ["name"])
        own.sort(key=lambda at: roles[at] == "index" and counts_up(numbers[:, at]))
        return texts(own[0]) if own else None

    if (is_text := values == TEXT).any():
        at = int(is_text.argmax())
        cell = rows[at // len(units)].cells[units[at % len(units)]].strip()
        cause = f"{quoted(cell)} is not a number" if cell else "the cell is empty"
        hint = "; write ? for an unknown unit" if source.allow_unknown else "; type 0 if it is off"
        if len(rows) > 1 and not any(texts(units[at % len(units)])):
            hint += ", or delete its column if that is a gap; stack any grids that it parts"
        if not cell and "blank" in roles[units[0] : (column := units[at % len(units)])] and titles:
            cause = f"{quoted(titles[column])} stands to the right of the table; delete it"
            raise source.error(f"{cause} if it is a note", rows[0].place(column))
        if re.fullmatch(r"[-+]?[\d.]+[,;]", cell):
            raise source.or_pairs(f"{quoted(cell)} has another separator than the rest", place(at))
        if ARROW.fullmatch(cell):
            raise source.or_pairs(cause, place(at))
        raise source.error(cause if cell else cause + hint, place(at))
    names, labels = first("name", "index"), first("label", "text")
    if "one-hot" in roles:
        labels = tuple(map(str, numbers[:, roles == "one-hot"].argmax(axis=1)))
    elif labels and "r1c1" not in titles:  # our own exports keep their labels exactly
        labels = tuple(f"{float(it):g}" if _WHOLE.fullmatch(it) else it for it in labels)
    own = tuple(titles[at] for at in units if titles)
    if source.options.is_open and "r1c1" not in own:
        corner = titles[0] if titles and roles[0] != "unit" else ""
        _refuse_turned(() if labels else own, names or (), corner, values, source)
        if values.shape[1] == 2 and counts_afresh(values[:, 0]):  # as pandas stacks a table
            raise source.either(_ONE_CELL_A_LINE, "rows")
        for at in np.flatnonzero(np.isin(roles, ("name", "index", "text")))[::-1]:
            _refuse_marked_grids(texts(at), values, source)
    found = Parsed(values, names, labels, is_bare=not (header or names or labels), place=place)
    if grid is not None and grid.ndim == 2:
        return replace(found, values=values.reshape(-1, *grid.shape))
    return replace(found, titles=own if grid is None else (), other_layout=_open_layout(found, own))


def read_rows(array: Array, source: Source) -> Parsed:
    """Return a pattern for each row of an array, with its index or classes taken out."""
    roles, first = np.full(array.shape[1], "unit", object), Row.of(1, list(map(str, array[0, :2])))
    _add_roles_beyond_chance(roles, array + np.float32(0), first, [], source)
    classes = array[:, roles == "label"].ravel()
    classes = array[:, roles == "one-hot"].argmax(axis=1) if "one-hot" in roles else classes
    labels = tuple(str(int(it)) for it in classes) or None
    return Parsed(array[:, roles == "unit"], None, labels, is_bare=set(roles) == {"unit"})


def _open_layout(found: Parsed, titles: tuple[str, ...]) -> str:
    """Return the other layout that the table's titles and names leave open, or ""."""
    values, names = found.values, found.names or ()
    if found.is_bare:
        return "index" if is_index(values[0] if values.shape[1] == 1 else values[:, 0]) else ""
    if found.labels or not all(map(str.isdecimal, names)):
        return ""
    # pandas, R and spreadsheets also number the axes of one grid: 0, 1… or V1, V2… or A, B…
    default = r"(v|var)?\d+" + "|[a-z]" * bool(names)
    are_axes = all(re.fullmatch(default, it) for it in titles) and is_picture(*values.shape)
    are_axes = are_axes or all(map(str.isdigit, titles))
    if are_axes and counts_up(np.array(names or [0], float)):
        return "grid"
    return "columns" if re.fullmatch(r"\D+", "".join(titles)) else "titled"


def _refuse_turned(
    titles: tuple[str, ...], names: tuple[str, ...], corner: str, values: Array, source: Source
) -> None:
    """Raise ReadError if the columns are titled as patterns, or the rows are named as units."""
    is_turned = all(map(_PATTERN_TITLE.fullmatch, titles)) and all(n[-1:].isdigit() for n in names)
    if len(values) > len(titles) > 1 and all(map(str.isdecimal, names)):
        # No one stores the same pattern twice among so few.
        are_words = all(it[1:].isalpha() for it in titles) and len(values) <= 16
        is_turned |= are_words and len(np.unique(values, axis=0)) < len(values)
        series = (re.fullmatch(f"(p|ξ|xi|mem){at}", it) for at, it in enumerate(titles, 1))
        is_turned |= len(titles) < 9 and all(series)
    own = [it for it in names if it.lower() not in KNOWN_TITLES]  # a row may hold the labels
    is_turned |= len(own) > 1 and all(UNIT_TITLE.fullmatch(it.lower()) for it in own)
    if not "".join(titles).isdigit():  # “Neuron, 1, 2, 3” titles the columns instead
        is_turned |= corner.rstrip("s #.") in ("neuron", "unit", "node", "pixel", "bit", "feature")
    code = r"[a-z]\d+" if all(it[1:].isalpha() for it in titles) else r"u\d+"
    is_turned |= len(own) > len(titles) and all(re.fullmatch(code, it) for it in own)
    if len(own) > 2 and all(re.fullmatch(r"V\d+", it) for it in own):  # as R titles columns
        is_turned |= not all(re.fullmatch(r"[ux]\d+", it) for it in titles)
    if is_turned and titles and not UNIT_TITLE.fullmatch(titles[0]):
        raise source.either("its titles suggest a pattern in each column", "columns", "rows")


def _refuse_marked_grids(marks: tuple[str, ...], values: Array, source: Source) -> None:
    """Raise ReadError if a column counts the rows of each grid, or repeats each grid's name."""
    kinds, width = tuple(dict.fromkeys(marks)), values.shape[1]
    height = len(marks) // len(kinds)
    is_cycle = 2 < len(kinds) < len(marks) and marks == kinds * height
    if is_cycle and re.search(r"[01]\W*$", marks[0]) and is_picture(len(kinds), width):
        cause = f"its lines are numbered in blocks of {len(kinds)}, and each may be one grid"
        raise source.either(cause, {"rows": len(kinds), "columns": width}, "rows")
    names = [it for it in marks if it] if "" in marks else kinds
    height = len(marks) // max(len(names), 1)
    is_once = marks == tuple(it for name in names for it in (name, *[""] * (height - 1)))
    if names[1:] and (is_once or marks == tuple(it for it in names for _ in range(height))):
        grids, size = values.reshape(-1, height, width), {"rows": height, "columns": width}
        is_letter = (height, width) in LETTER_SIZES or letter_share(grids) > 0.6
        if is_letter or (is_once and is_picture(height, width)):
            raise source.either(f"each {height} lines may be one grid", size, "rows")


def _arranged(units: Array, titles: list[str]) -> Array | None:
    """Return the units' column indices as titles like u1 or r1c1 arrange them, or else None."""
    own = [titles[at].rstrip(")]") for at in units] if titles else []
    stems = {re.sub("[0-9]{1,5}", "#", title.replace("#", "")) for title in own}
    if len(set(own)) < len(units) or len(stems) > 1 or not re.fullmatch(r"r#c#|[^#]+#", min(stems)):
        return None
    places = np.array([re.findall("[0-9]+", title) for title in own], int)
    is_falling = stems != {"u#"} and places.shape[1] == 1 and (np.diff(places[:, 0]) < 0).all()
    if is_falling and (len(places) > 2 or places.min() == 0):  # bits are written highest first
        return None
    ordered = units[np.lexsort(places.T[::-1])]
    size = places.max(axis=0) - places.min() + 1
    if places.min() <= 1 and size.prod() == len(units):
        return ordered.reshape(size)
    return ordered if places.shape[1] == 1 else None


def _are_names(own: Array, rest: Array) -> bool:
    """Return whether a column holds text, or numbers the rows in any order, unlike the `rest`."""
    if TEXT in own or (own[-1] > 1 and counts_up(own)):
        return True
    top = _top(rest)
    is_distinct = len(np.unique(own)) == len(own) and (own == abs(own.round())).all()
    is_unlike = (len(own) >= 8 and is_index(np.sort(own))) or (top <= 16 and (own > top).sum() > 2)
    return bool(is_distinct and is_unlike)


def _roles_by_words(numbers: Array, rows: list[Row], titles: list[str], source: Source) -> Array:
    """Return each column's role, as its title or its own text shows. The rest are "unit"."""
    is_text, width = numbers == TEXT, numbers.shape[1]
    bare = [re.sub(r"(?<=\w) *(\(.*\)|\[.*\]|[?:])$", "", it) for it in titles]  # “Label (0/1)”
    heads = [it if bare.count(it) == 1 else own for it, own in zip(bare, titles, strict=True)]
    heads = [_QUALIFIED.sub(r"\1\2\3", it) for it in heads]
    roles = np.array([KNOWN_TITLES.get(it, "unit") for it in heads] or ["unit"] * width, object)
    start = np.argmax(roles == "unit")
    for at, title in enumerate(titles):
        own = numbers[:, at]
        if title in ("", "inf") and (at or titles[1:2] != ["0"]) and TEXT not in own:
            is_index = at < start and own.min() >= 0
            is_index = is_index and (len(set(own)) == len(own) or counts_afresh(own))
            if not is_index and own.max() <= _top(np.delete(numbers, at, 1)):
                cause = "this column's title is missing; give it one like the others, or “label”"
                raise source.error(cause, rows[0].place(at))
        elif (at > start and title in ("no", "row")) or _is_named_unit(at, roles, titles, own):
            roles[at] = "unit"  # as in “yes, no”
        elif at >= max(width - 2, start + 1) and _TOTAL.fullmatch(title):
            source.note(f"the column {quoted(title)} was left out")
            roles[at] = "note"
    for at in np.flatnonzero(is_text.all(axis=0)).tolist():
        is_margin = not titles[at] if titles else not any(rows[0].cells[:at])
        if is_margin and not any(row.cells[at].strip() for row in rows):
            roles[at] = "blank"
    has_second_names = not titles and width > 3 and is_text[:, 1].all()
    if has_second_names and len(rows) > 1 and counts_up(numbers[:, 0]):
        roles[0] = "index"
    for end in (0, -1):
        while len(units := np.flatnonzero(roles == "unit")) > 1:
            at, own = units[end], numbers[:, units[end]]
            is_names = is_text[:, at].all() and (len(own) > 1 or not end)
            if not end and TEXT in own and not is_names:  # some names are numbers, unlike a typo
                is_names = is_text[:, at].mean() > 0.5 or _top(own) > _top(numbers[:, units[1:]])
            if titles and _is_in_series(titles[at], [titles[it] for it in units]):
                break
            if titles and is_names and end:
                _refuse_caught_values(rows, at, end, source)
            if not titles and is_names and (roles == "text").sum() < max(3, width // 2):
                if len(units) - 1 != source.options.units:
                    _refuse_caught_values(rows, at, end, source)
            elif not (titles and (is_names or _is_odd(titles[at], [titles[it] for it in units]))):
                break  # any text that is left is reported later
            elif TEXT not in own:
                source.note(f"column {at + 1} was taken for a name or label, not for a unit")
            roles[at] = "text" if end or "name" in roles else "name"
            own_cells = {row.cells[at].strip() for row in rows}
            if titles:
                is_note = titles[at] in _NOTES or "" in own_cells
            else:
                is_note = len(rows) > 2 and not any(row.cells[at].strip() for row in rows[1:])
            if len(own_cells) == 1 and not any(map(str.isalnum, min(own_cells))):
                roles[at] = "note"
            elif end and is_note:
                source.note(f"column {at + 1} was taken for notes, and left out")
                roles[at] = "note"
    texts = np.flatnonzero(roles == "text")
    has_names = "name" in roles or is_text[:, roles == "index"].any()
    if texts[1:].size and not has_names:  # names vary more than labels do
        roles[max(texts, key=lambda at: len({row.cells[at] for row in rows}))] = "name"
    for at in np.flatnonzero(roles == "text")[1:] if not titles else ():
        source.note(f"column {at + 1} was taken for notes, and left out")
    if titles[1:2] == [""] and "label" not in roles and {"blank", "unit"}.isdisjoint(roles[:2]):
        counts = [len({row.cells[at] for row in rows}) for at in (0, 1)]
        if min(counts) < len(rows):  # the less varied level of an index
            roles[0 if counts_afresh(numbers[:, 1]) else np.argmin(counts)] = "label"
    if "unit" not in roles:
        raise source.error("its titles leave no column of units")
    return roles


def _is_named_unit(at: int, roles: Array, titles: list[str], own: Array) -> bool:
    """Return whether a column holds units though it is titled as names, as in “thumb, index”."""
    is_feature = titles[at] in _FEATURES  # as in “letter, number, symbol”
    is_word = roles[at] in ("name", "index") and titles[at].isalpha()
    if not (is_feature or is_word) or own.max() > 1:
        return False
    is_inside = "unit" in roles[:at] and "unit" in roles[at:]
    if is_feature:
        return is_inside or sum(KNOWN_TITLES.get(it) == "label" for it in titles) > 1
    is_among_words = not re.search(r"\d", "".join(titles)) and titles[at] != "name"
    return is_inside or (is_among_words and len(set(own)) < len(own))


def _is_in_series(title: str, titles: list[str]) -> bool:
    """Return whether a title is one of the units' own, such as u4 beside u1, u2 and u3."""
    stem, *stems = (re.sub(r"\d+", "0", it) for it in (title, *titles))
    # pandas, R, MATLAB and spreadsheets give these titles to every column, even one of names.
    is_default = "0" in titles or re.fullmatch(r"(v|var|col|column) ?0", stem)
    return "0" in stem and stems.count(stem) > 1 and not is_default


def _is_odd(title: str, titles: list[str]) -> bool:
    """Return whether a title is a word beside numbered ones, as in “Muster, U1, U2”, or is y."""
    if title == titles[-1] and _LAST_LABELS.fullmatch(title) and titles[2:] and "x" not in titles:
        return titles.count(title) == 1
    words = [it for it in titles if not re.search(r"\d", it)]
    is_stem = all(it.startswith(title) for it in titles[1:-1])  # as in x, x.1, x.2
    return title in set(words) - {"bias"} and len(words) <= min(2, len(titles) - 2) and not is_stem


def _top(numbers: Array) -> float:
    return float(np.max(numbers, where=np.isfinite(numbers), initial=1))


def _refuse_caught_values(rows: list[Row], at: int, end: int, source: Source) -> None:
    """Raise ReadError if every name ends in a value, or every label starts with one."""
    cells, place = [row.cells[at] for row in rows[:200]], rows[0].place(at)
    if all(re.fullmatch(r"[-+−]?(\d+/\d+|[\d.,]+ ?%)", it.strip()) for it in cells):
        cause = f"{quoted(cells[0])} is not a plain number; write it as a decimal, such as 0.5"
        raise source.error(f"{cause}, or if this is no unit, {_ADVICE}", place)
    stems = {re.sub(" [01]$", "", it) for it in cells}  # “A 0” and “A 1” need their numbers
    is_numbered = len(stems) < len(set(cells)) and all(re.search(r"\w[^:=]*$", it) for it in stems)
    is_numbered |= all(_PATTERN_TITLE.fullmatch(it.lower()) for it in cells)
    # Beside greys, “cat 0.5” has caught one, but “noise 0.1” and “noise 0.2” are names.
    starts = {it[1] for cell in cells if (it := re.fullmatch(r"(.*[\s:=])-?[\d.]+", cell.strip()))}
    is_grey = not end and len(starts) == len(cells) and any("." in it for it in cells)
    is_grey = is_grey and any((row.values % 1 > 0).any() for row in rows[:200])
    heads, _, tails = zip(*(it.partition("-") for it in cells), strict=True)  # as in “cat-1,0,1”
    is_dashed = set(tails) in ({"0", "1"}, {"-1", "1"}) and len(set(heads)) == len(cells)
    is_marked = all(_CAUGHT[end].fullmatch(it.strip()) for it in cells) and not is_numbered
    if is_grey or is_marked or (is_dashed and not end):
        cause = f"{quoted(cells[0])} mixes a value with other text; write each line as"
        raise source.error(f"{cause} “name: (1, -1, 1)”, or if this is no unit, {_ADVICE}", place)


def _add_roles_beyond_chance(
    roles: Array, numbers: Array, first: Row, titles: list[str], source: Source
) -> None:
    """Mark the columns of numbers that cannot be units: an index, classes or one-hot labels."""
    units = np.flatnonzero(roles == "unit")

    def take(at: int, role: str) -> None:
        roles[at] = role
        if not re.search(r"\.(train|test)(\.gz)?$", source.name):  # USPS files are defined so
            source.note(f"column {at + 1} was taken for each row's {role}, not for a unit")

    is_unit = any(first.cells[: units[0]]) or (titles and re.search(r"\d", titles[units[0]]))
    is_series = units[0] == 1 and _PATTERN_TITLE.fullmatch(f"{first.cells[0]} 1".lower())
    is_series = is_series and not titles and len(units) != source.options.units
    if is_series and counts_up(numbers[:, 1]):
        if len(numbers) == 1 and len(units) - 1 != source.options.units:
            cause = f"{quoted(' '.join(first.cells[:2]))} could be the name, or a name and a unit"
            raise source.error(f"{cause}; put a colon after the name", first.place())
        roles[0] = "note"  # as in “Pattern 1 0 1 1”
        take(1, "name")
    elif len(units) > 1 and not is_unit and _is_index(numbers[:, units], first, titles, source):
        take(units[0], "index")
    units = np.flatnonzero(roles == "unit")
    cells = numbers[:, units[0] : units[-1] + 1]
    if (
        {"label", "text"} & set(roles)
        or len(units) == source.options.units
        or len(units) < len(cells.T)
    ):
        return
    own = [re.sub(r"^(\d+)\.\d$", r"\1", titles[at]) for at in units if titles]  # 0.1 is a second 0
    stems = {re.sub(r"\d", "", it) for it in own}
    # pandas numbers each part from 0, so a lone 0 is a Series.
    is_joined = own.count("0") > 1 and "1" in own
    lone = [end for end, it in ((0, 1), (-1, -1)) if is_joined and own[it] == "0"]
    if lone := [end for end in lone if (cells[:, end] == cells[:, end].round()).all()]:
        for end, role in zip(lone[::-1], ("label", "name"), strict=False):
            take(units[end], role)
    elif (is_joined or len(stems) != 1) and (classes := _one_hot_classes(cells, source)):
        roles[units[-classes:]] = "one-hot"
        source.note(f"the last {classes} columns were taken for one-hot labels, not for units")
    elif len(ends := _ends_with_classes(cells, source)) == 1:
        take(units[ends[0]], "label")
    elif titles or is_index(cells[:, 0]):  # the reading without an index is offered later
        return
    elif _are_pictures(cells) and (len(units) > 256 or cells[:, 1:].max() > 1):
        cell = quoted(first.cells[units[0]])
        cause = f"rows have one value more than a grid needs; if {cell} is no unit, delete"
        raise source.error(f"{cause} its column, or {_ADVICE}", first.place(units[0]))


def _is_index(cells: Array, first: Row, titles: list[str], source: Source) -> bool:
    """Return whether the first column numbers the rows, in any order."""
    own, rest, width = cells[:, 0], cells[:, 1:], cells.shape[1] - 1
    is_sized = width == source.options.units
    is_whole = is_sized or math.isqrt(width) ** 2 == width
    if not counts_up(own):  # beside a picture, shuffled numbers may be classes
        return not (titles or is_whole or TEXT in own) and _are_names(own, rest)
    if own[-1] > 1 and len(own) < 4 and _top(rest) > 1 and not is_whole:
        cause = f"this column could count the rows or hold greys; {_ADVICE}"
        raise source.error(cause, first.place(0))
    # 0 and 1 alone could be units, unless the others are all ±1.
    is_clear = (len(own) > 1 or (first.lines and not own[0] and width > 8)) and are_signs(rest)
    return bool(own[-1] > 1 or (is_sized and not own[0]) or is_clear)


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
        if units == chosen or (is_likely and chance ** len(np.unique(body[:99], axis=0)) < _CHANCE):
            return classes
    return 0


def without_totals(rows: list[Row], source: Source) -> list[Row]:
    """Return the rows without any final rows that sum or average the others."""
    if len(rows) < 3:
        return rows
    last, own = rows[-1], rows[-1].values
    above = np.array([it.numbers[last.numbers != TEXT] for it in rows[:-1] if len(it) == len(last)])
    if len(above) < 2 or not own.size:
        return rows
    is_called_so = any(_TOTAL.fullmatch(cell.strip(" :").lower()) for cell in last.cells[:2])
    is_sum, is_mean = (np.allclose(it(above, axis=0), own, atol=0.006) for it in (np.sum, np.mean))
    is_called_so |= is_mean and not last.cells[0].strip() and bool(rows[-2].cells[0].strip())
    # A row of bits may be a pattern that happens to be called “sum”.
    is_unlike = is_sum or is_mean or not np.isin(own, above).all()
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
    is_square, inner = units >= 64 and math.isqrt(units) ** 2 == units, cells[:, 1:-1]
    are_pictures, top = _are_pictures(cells), np.fmax.reduce(inner, None, initial=0)

    def holds_classes(own: Array) -> bool:
        if not np.isin(own, range(100)).all():
            return False
        if units >= 15 and own.max() == 1 > own.min() and are_signs(inner):
            return len(own) > 2 and not source.allow_unknown  # in a cue, 0 is an unknown unit
        if not (is_asked or is_square):  # beside bits, one such number could be a typo
            return units >= 15 and (own > 1).sum() > 1 and bool(np.isin(inner, (-1, 0, 1)).all())
        if own.max() <= 1:
            return bool(are_pictures and (inner < 0).any())
        chance = float(own.max() / max(top, own.max())) ** np.count_nonzero(own)
        return bool(is_asked or are_pictures or top <= 1 or chance < _CHANCE)

    ends = [end for end in (0, -1) if holds_classes(cells[:, end])]
    # A picture's corner may hold the same numbers, but it is mostly paper.
    return [end for end in ends if (cells[:, end] > 0).mean() >= 0.5] or ends
