"""Text in any layout: one pattern a row, one a column, or a block of rows for each."""

import csv
import io
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.files import as_cell, from_cell
from bamstudio.patterns.formats import cells
from bamstudio.patterns.formats.blocks import Block, as_grids, find_header, is_data, split_blocks
from bamstudio.patterns.formats.boards import stacked_grids
from bamstudio.patterns.formats.cells import TEXT, Row, check_widths, to_number, usual_width
from bamstudio.patterns.formats.columns import (
    UNIT_TITLE,
    counts_up,
    find_columns,
    is_index,
    is_shuffled_index,
    without_totals,
)
from bamstudio.patterns.formats.drawn import drawn_rows, without_list_brackets
from bamstudio.patterns.formats.sides import refuse_both_sides, side_columns, side_lines, side_rows
from bamstudio.patterns.formats.sizing import is_picture
from bamstudio.patterns.formats.source import Parsed, Source, quoted
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.vectors import vector_rows

MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 2**20
_AS_WRITTEN = "# BAM Studio: names and values (-1 to 1) are as written"
_PHOTO = " and 1 is white"
_OUR_HEADER = re.compile(r'name,(label,)?r1c1\b.*\s+"')
_SHEET_ERROR = re.compile(r"(?:^|[,;\t])(#(?:REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!))")
_PATTERN_TITLE = re.compile(r"(pattern|vector|memory|letter|image|sample|example)[ _#]*\w{1,3}")
_FLOAT = re.compile(r"-?\d+\.(0+|\d+e[-+]\d\d)")  # a class number as np.savetxt writes it
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def read(source: Source) -> Parsed:
    text = source.read_text()
    if not text.startswith(("name,", _AS_WRITTEN)):  # our own exports keep their names exactly
        text = text.replace("\xa0", " ")
    source.check_limit(max(text.count("\n"), text.count("\r")), MAX_LINES, "lines")
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    for number, line in enumerate(lines, 1):
        source.check_limit(len(line), MAX_LINE_LENGTH, "characters", f"line {number}")
    return read_lines(without_list_brackets(lines), source)


def as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())


def as_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    """Return rows of cells as tab-separated lines for `read_lines`."""
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(map(as_text, row) for row in rows)
    return text.getvalue().splitlines(keepends=True)


def read_lines(lines: list[str], source: Source) -> Parsed:
    start = "".join(lines[:2])
    as_written = start.startswith(_AS_WRITTEN)
    is_ours = as_written or bool(_OUR_HEADER.match(start))
    for number, line in enumerate([] if is_ours else lines, 1):
        if "#" in line and (error := _SHEET_ERROR.search(line)):
            raise source.error(f"a cell holds the error {error[1]}", f"line {number}")
    if source.side is not None and (own := side_lines(lines, source)):
        lines, source = own, replace(source, side=None)
    is_table = is_ours or start.startswith("name,") or source.side is not None
    if not is_ours and (spread := cells.expand_lists(lines, source)):
        lines, is_table = as_lines(spread), True
    if source.side is None and not is_ours and (grids := stacked_grids(lines, source)):
        name = f"{source.name}, with its grids one below another"
        lines, source, is_table = as_lines(grids), replace(source, name=name), False
    rows = None if is_table else vector_rows(lines, source)
    has_yes_no = not is_ours and not rows and cells.has_yes_no(lines)
    if not (is_table or rows or has_yes_no) and (drawing := drawn_rows(lines, source)):
        return _read_drawing(drawing, source)
    rows = (rows or cells.split_rows(lines, source, has_yes_no))[as_written:]
    if side := side_rows(rows, source):
        rows, source = side, replace(source, side=None)
    rows = cells.expand_bits(rows, source)
    refuse_both_sides(rows, source)
    if source.options.layout == "columns" and usual_width(rows):
        rows = _columns_as_rows(rows, source)
    header, first = find_header(rows, source)
    blocks = split_blocks(rows[first:] if is_ours else without_totals(rows[first:], source))
    _drop_repeats(header, blocks, source)
    if _is_wrapped(blocks, source):
        runs = [block.rows for block in blocks if block.rows]
        joined = [Row.of(it[0].line, [cell for row in it for cell in row.cells]) for it in runs]
        blocks = [Block([], joined)]
    body = [row for block in blocks for row in block.rows]
    if not body:
        cause = "there are no rows of numbers, nor letters drawn in two symbols"
        if not rows:
            raise source.error(cause)
        last = quoted(re.split(r"[\0\t;,]", rows[-1].joined)[-1])
        raise source.error(f"{cause}; {last} on line {rows[-1].line} is not a number")
    # R leaves out the title of its column of names.
    firsts = np.array([row.numbers[0] for row in body])
    has_names = TEXT in firsts or (firsts[-1] > 1 and counts_up(firsts))
    has_names = has_names or bool(header and is_shuffled_index(firsts, body[-1].numbers[1:]))
    lacks_title = header and len(header) == len(body[0]) - 1 and has_names
    check_widths(body, source, None if lacks_title else header)
    strays = [row for block in blocks for row in block.captions if not row.joined.startswith("#")]
    if header is None:
        blocks[0].above[:0] = rows[:first]
    is_grid = _is_grid(blocks, header, source)
    if not (is_grid or is_ours):
        _refuse_numbered_grids(body, header, source)
    if strays and not is_grid:
        raise source.error(f"{quoted(strays[0].text)} has no values", strays[0].place())
    found = _read_rows(body, header, as_written, source)
    if found.labels and not is_ours:
        labels = (as_text(float(it)) if _FLOAT.fullmatch(it) else it for it in found.labels)
        found = replace(found, labels=tuple(labels))
    if is_grid:
        return as_grids(blocks, found, source)
    is_open = source.options.layout == "auto" and not any(source.options.stored_size)
    if has_yes_no and is_open and found.is_bare and is_picture(*found.values.shape):
        if len(body) >= found.values.shape[1]:  # letters are not wide
            return as_grids(blocks, found, source)
        cause = "it could be one drawing or a pattern a row; set the layout to grid or to rows"
        raise source.error(cause, choices=[{"layout": "grid"}, {"layout": "rows"}])
    if is_ours and (as_written or found.values.min() < 0):
        return replace(found, coding="exported", is_light=_PHOTO in lines[0])
    return found


def _read_drawing(rows: list[Row], source: Source) -> Parsed:
    blocks = split_blocks(rows, is_drawing=True)
    body = [row for block in blocks for row in block.rows]
    check_widths(body, source)
    values = np.stack([row.numbers for row in body])
    found = Parsed(values, coding="ink", place=lambda at: body[at // values.shape[1]].place())
    if source.options.layout == "columns":
        return Parsed(values.T, coding="ink")
    is_one_row_each = all(len(block.rows) <= 1 for block in blocks)
    is_flat = values.shape[1] == math.prod(source.options.stored_size) and len(blocks) == 1
    if source.options.layout == "rows" or (is_flat and not is_picture(*values.shape)):
        names = as_grids(blocks, found, source).names if is_one_row_each else None
        return replace(found, names=names)
    if is_one_row_each and len(body) > 1 and not all(block.above for block in blocks[1:]):
        cause = "empty lines part every row; remove them, or set the layout to rows"
        raise source.error(cause, f"line {body[0].line + 1}", [{"layout": "rows"}])
    return as_grids(blocks, found, source)


def _refuse_numbered_grids(rows: list[Row], header: Row | None, source: Source) -> None:
    """Raise ReadError if an untitled column counts the rows of one small grid after another."""
    if source.options.layout != "auto" or any(source.options.stored_size) or len(rows[0]) > 34:
        return
    for at in range(min(2, len(rows[0]))):
        if header and header.cells[at : at + 1] != [""]:
            continue
        counts = np.array([to_number(row.cells[at].strip(" :.)")) for row in rows])
        height, width = len(set(counts)), len(rows[0]) - at - 1
        is_repeated = 3 < height < len(rows) and not len(rows) % height and counts[0] in (0, 1)
        is_cycle = is_repeated and (counts == counts[0] + np.arange(len(rows)) % height).all()
        if is_cycle and is_picture(height, width):
            cause = (
                f"column {at + 1} numbers its lines in blocks of {height}; if each is a grid, "
                "delete those numbers; if each line is a pattern, set the layout to rows"
            )
            raise source.error(cause, choices=[{"layout": "rows"}])


def _drop_repeats(header: Row | None, blocks: list[Block], source: Source) -> None:
    """Remove the copies of the header that appending to a file leaves among its rows."""
    copies = [it for block in blocks for it in block.rows if header and it.joined == header.joined]
    if 0 < 2 * len(copies) < sum(len(block.rows) for block in blocks):  # more would be a gradient
        source.note("the header is repeated, and each copy was left out", copies[0].place())
        for block in blocks:
            block.rows = [row for row in block.rows if row.joined != copies[0].joined]


def _is_wrapped(blocks: list[Block], source: Source) -> bool:
    """Return whether each block is one vector wrapped over lines, the last being shorter."""
    lengths = [tuple(map(len, block.rows)) for block in blocks if block.rows]
    if len(set(lengths)) != 1 or len(set(lengths[0][:-1])) != 1 or lengths[0][-1] >= lengths[0][0]:
        return False
    return len(lengths) > 1 or sum(lengths[0]) == math.prod(source.options.stored_size)


def _columns_as_rows(rows: list[Row], source: Source) -> list[Row]:
    """Return the table transposed, so that its header becomes a column of names."""
    width = usual_width(rows)
    start = next(at for at, row in enumerate(rows) if len(row) == width or is_data(row, width))
    if width == 1 and start < len(rows) - 1 and TEXT in rows[start + 1].numbers:
        start += 1
    body = [row for row in rows[start:] if len(row) == width or not row.joined.startswith("#")]
    check_widths(body, source)
    body = without_totals(body, source)
    lines, numbers = [row.line for row in body], np.stack([row.numbers for row in body], axis=1)
    columns = enumerate(zip(*(row.cells for row in body), strict=True))
    return [Row(at + 1, numbers[at], "\0".join(it), False, lines) for at, it in columns if any(it)]


def _is_grid(blocks: list[Block], header: Row | None, source: Source) -> bool:
    if source.options.layout != "auto":
        return source.options.layout == "grid"
    filled = [block.rows for block in blocks if block.rows]
    first = filled[0]
    size = len(first), sum(bool(cell.strip()) for cell in first[0].cells)
    if header or len(first) < 2 or first[0].values.size < size[1]:
        return False
    if size == source.options.stored_size or (len(filled) == 1 and blocks[0].stated_height):
        return True
    usual = sorted(map(len, filled))[len(filled) // 2]
    odd = [rows for rows in filled if len(rows) != usual]
    if len(odd) == 1 and abs(len(odd[0]) - usual) == 1 and is_picture(usual, size[1]):
        cause = f"this block has {len(odd[0])} rows, not {usual}; mend it, or choose layout rows"
        raise source.error(cause, odd[0][0].place(), [{"layout": "rows"}])
    if len(filled) < 2 or odd:
        return False
    titled = [any(not row.joined.startswith("#") for row in block.above) for block in blocks]
    if is_picture(*size) or all(titled) or all(titled[1:]):
        return True
    cause = f"the rows come in blocks of {len(first)}; set the layout to grid or to rows"
    raise source.error(cause, filled[1][0].place(), [{"layout": "grid"}, {"layout": "rows"}])


def _read_rows(rows: list[Row], header: Row | None, as_written: bool, source: Source) -> Parsed:
    numbers, titles = np.stack([row.numbers for row in rows]), []
    if header:
        written = [""] * (len(rows[0]) - len(header)) + header.cells
        titles = [it.strip().lower().removeprefix("# ").translate(_SUBSCRIPTS) for it in written]
    if "row" in titles and {"col", "column"} & set(titles):
        raise source.error("it lists one cell a line; pivot it so that each pattern has one row")
    quiet = replace(source, notes=[])  # no warnings about the other side's columns
    columns = find_columns(numbers, rows, titles, source if source.side is None else quiet)
    if source.side is not None:
        columns |= {"units": side_columns(titles, source), "label": [], "one-hot": []}
    grid = _arranged(columns["units"], titles)
    units = grid.ravel()
    values = numbers[:, units]

    def place(at: int) -> str:
        return rows[at // len(units)].place(units[at % len(units)])

    if (is_text := values == TEXT).any():
        at = int(is_text.argmax())
        cell = rows[at // len(units)].cells[units[at % len(units)]].strip()
        cause = f"{quoted(cell)} is not a number" if cell else "the cell is empty"
        if not cell and source.allow_unknown:
            cause += "; write ? for an unknown unit"
        raise source.error(cause, place(at))

    def texts(role: str) -> tuple[str, ...] | None:
        written = (row.cells[column] for column in columns[role][:1] for row in rows)
        return tuple(from_cell(cell if as_written else cell.strip()) for cell in written) or None

    names, labels = texts("name"), texts("label")
    if columns["one-hot"]:
        labels = tuple(map(str, numbers[:, columns["one-hot"]].argmax(axis=1)))
    are_patterns = titles and all(_PATTERN_TITLE.fullmatch(titles[at]) for at in units)
    is_sized = len(units) == math.prod(source.options.stored_size)
    is_open = source.options.layout == "auto" and not is_sized
    are_patterns = are_patterns and all(it[-1:].isdigit() for it in names or ())
    if titles and names and all(UNIT_TITLE.fullmatch(it.lower()) for it in names):
        are_patterns = len(names) > 1 and not UNIT_TITLE.fullmatch(titles[units[0]])
    if are_patterns and is_open and not labels:
        cause = "its titles suggest a pattern in each column; set the layout to columns or rows"
        raise source.error(cause, choices=[{"layout": "columns"}, {"layout": "rows"}])
    is_bare = not (header or names or labels)
    found = Parsed(values.reshape(-1, *grid.shape), names, labels, is_bare=is_bare, place=place)
    if is_bare or labels or source.side is not None:
        counted = values[0] if len(units) == 1 else values[:, 0]
        return replace(found, may_be_indexed=is_bare and is_index(counted))
    # pandas also numbers the rows and columns when it saves a single vector or grid.
    is_counted = not names or is_index(numbers[:, columns["name"][0]])
    if is_counted and (not titles or all(titles[at].isdigit() for at in units)):
        return replace(found, other_layout="grid")
    # Titles with no numbers in them may name the patterns, unless the rows have names.
    may_be_names = titles and not any(re.search(r"\d", titles[at]) for at in units)
    is_unnamed = all(map(str.isdigit, names or ()))
    return replace(found, other_layout="columns") if may_be_names and is_unnamed else found


def _arranged(units: list[int], titles: list[str]) -> Array:
    """Return the units' column indices in the order or grid given by titles like u1 or r1c1."""
    own = [titles[at].rstrip(")]") for at in units] if titles else []
    stems = {re.sub("[0-9]{1,5}", "#", title.replace("#", "")) for title in own}
    if len(set(own)) < len(units) or len(stems) > 1 or not re.fullmatch(r"r#c#|[^#]+#", min(stems)):
        return np.array(units)
    places = np.array([re.findall("[0-9]+", title) for title in own], int)
    ordered = np.array(units)[np.lexsort(places.T[::-1])]
    if places.min() == 1 and places.max(axis=0).prod() == len(units):
        return ordered.reshape(places.max(axis=0))
    return ordered if places.shape[1] == 1 else np.array(units)


def write_csv(patterns: PatternSet, path: Path) -> None:
    """Write one pattern a row, under titles such as r1c1 that record the shape."""
    described = [patterns.names] if patterns.labels is None else [patterns.names, patterns.labels]
    # Greys with no negative value would read as 0 to 1, and padded names would be trimmed.
    needs_note = 0 <= np.nanmin(patterns.values, initial=1) < 1 or any(
        not text or text != text.strip() for texts in described for text in texts
    )
    levels = np.unique(patterns.values)
    spelled = np.array([str(level).removesuffix(".0") for level in levels], object)
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        if needs_note or patterns.is_photo:
            stream.write(f"{_AS_WRITTEN}{_PHOTO if patterns.is_photo else ''}\r\n")
        titles = [f"r{row + 1}c{column + 1}" for row, column in np.ndindex(patterns[0].shape)]
        stream.write(",".join(["name", "label"][: len(described)] + titles) + "\r\n")
        for pattern, *texts in zip(patterns.values, *described, strict=True):
            line = ['"' + as_cell(text).replace('"', '""') + '"' for text in texts]
            stream.write(",".join([*line, *spelled[levels.searchsorted(pattern.ravel())]]) + "\r\n")
