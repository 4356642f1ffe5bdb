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
from bamstudio.patterns.formats.blocks import Block, as_grids, split_blocks
from bamstudio.patterns.formats.cells import TEXT, Row, check_widths, usual_width
from bamstudio.patterns.formats.columns import counts_up, find_columns, without_totals
from bamstudio.patterns.formats.drawn import drawn_rows
from bamstudio.patterns.formats.header import find_header, heading_test, is_data
from bamstudio.patterns.formats.sides import side_columns, side_lines
from bamstudio.patterns.formats.sizing import is_picture
from bamstudio.patterns.formats.source import Ambiguous, Found, Source, quoted
from bamstudio.patterns.formats.vectors import vector_rows
from bamstudio.patterns.sets import PatternSet

_AS_WRITTEN = "# BAM Studio: names and values (-1 to 1) are as written"
_PHOTO = " and 1 is white"
_OUR_HEADER = re.compile(r'name,(label,)?r1c1\b.*\s+"')
_SHEET_ERROR = re.compile(r"(?:^|[,;\t])(#(?:REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!))")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def read(source: Source) -> Found:
    return read_lines(source.read_lines(), source)


def as_text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())


def as_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    """The cells of a sheet or a data frame as lines for `read_lines`."""
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(map(as_text, row) for row in rows)
    return text.getvalue().splitlines(keepends=True)


def read_lines(lines: list[str], source: Source) -> Found:
    start = "".join(lines[:2])
    as_written = start.startswith(_AS_WRITTEN)
    is_ours = as_written or bool(_OUR_HEADER.match(start))
    for number, line in enumerate([] if is_ours else lines, 1):
        if "#" in line and (error := _SHEET_ERROR.search(line)):
            raise source.error(f"a cell holds the error {error[1]}", f"line {number}")
    if source.side is not None and (own := side_lines(lines, source)):
        lines, source = own, replace(source, side=None)
    is_table = is_ours or start.startswith("name,") or source.side is not None
    rows = None if is_table else vector_rows(lines)
    if not is_table and not rows and (drawing := drawn_rows(lines, source)):
        return _read_drawing(drawing, source)
    rows = cells.spread_bits((rows or cells.split_rows(lines, source))[as_written:])
    if source.options.layout == "columns" and usual_width(rows):
        rows = _columns_as_rows(rows, source)
    header, first = find_header(rows, source)
    blocks = _blocks(rows[first:] if is_ours else without_totals(rows[first:], source))
    if _is_wrapped(blocks, source):
        runs = [block.rows for block in blocks if block.rows]
        joined = [Row.of(it[0].line, [cell for row in it for cell in row.cells]) for it in runs]
        blocks = [Block([], joined)]
    body = [row for block in blocks for row in block.rows]
    if not body:
        raise source.error("there are no rows of numbers, nor letters drawn in two symbols")
    # R leaves out the title of its column of names.
    lacks_title = header and len(header) == len(body[0]) - 1 and _starts_with_names(body)
    check_widths(body, source, None if lacks_title else header)
    strays = [row for block in blocks for row in block.captions if not row.joined.startswith("#")]
    if header is None:
        blocks[0].above[:0] = rows[:first]
    is_grid = _is_grid(blocks, header, source)
    if strays and not is_grid:
        raise source.error(f"{quoted(strays[0].text)} has no values", strays[0].place())
    found = _read_rows(body, header, as_written, source)
    if is_grid:
        return as_grids(blocks, found, source)
    if is_ours and (as_written or found.values.min() < 0):
        return replace(found, coding="exported", is_light=_PHOTO in lines[0])
    return found


def _read_drawing(rows: list[Row], source: Source) -> Found:
    blocks = split_blocks(rows, lambda row: TEXT in row.numbers)
    body = [row for block in blocks for row in block.rows]
    check_widths(body, source)
    values = np.stack([row.numbers for row in body])
    found = Found(values, coding="ink", place=lambda at: body[at // values.shape[1]].place())
    is_one_row_each = all(len(block.rows) <= 1 for block in blocks)
    if source.options.layout == "columns":
        return Found(values.T, coding="ink")
    is_flat = values.shape[1] == math.prod(source.options.stored_size) and len(blocks) == 1
    if source.options.layout == "rows" or (is_flat and not is_picture(*values.shape)):
        names = as_grids(blocks, found, source).names if is_one_row_each else None
        return replace(found, names=names)
    if is_one_row_each and len(body) > 1 and not all(block.above for block in blocks[1:]):
        cause = "empty lines part every row; remove them, or set the layout to rows"
        raise Ambiguous(source.error(cause, f"line {body[0].line + 1}"), [{"layout": "rows"}])
    return as_grids(blocks, found, source)


def _is_wrapped(blocks: list[Block], source: Source) -> bool:
    """Whether each block is one pattern that runs on over several lines, with a short last one."""
    lengths = [tuple(map(len, block.rows)) for block in blocks if block.rows]
    if len(set(lengths)) != 1 or len(set(lengths[0][:-1])) != 1 or lengths[0][-1] >= lengths[0][0]:
        return False
    return len(lengths) > 1 or sum(lengths[0]) == math.prod(source.options.stored_size)


def _blocks(body: list[Row]) -> list[Block]:
    width, is_heading = max(map(len, body), default=0), heading_test(body)
    is_wide = not all(row.is_single for row in body)

    def is_caption(row: Row) -> bool:
        is_comment = row.joined.startswith("#") and not is_data(row, width)
        return is_comment or (is_wide and row.is_single) or is_heading(row)

    return split_blocks(body, is_caption)


def _columns_as_rows(rows: list[Row], source: Source) -> list[Row]:
    """Turn the table, so that its header gives the names and its first column the titles."""
    width = usual_width(rows)
    start = next(at for at, row in enumerate(rows) if len(row) == width or is_data(row, width))
    if width == 1 and start < len(rows) - 1 and TEXT in rows[start + 1].numbers:
        start += 1
    body = [row for row in rows[start:] if len(row) == width or not row.joined.startswith("#")]
    check_widths(body, source)
    return cells.turned(without_totals(body, source))


def _starts_with_names(body: list[Row]) -> bool:
    firsts = np.array([row.numbers[0] for row in body])
    return TEXT in firsts or (len(body) > 1 and firsts[-1] > 1 and counts_up(firsts))


def _is_grid(blocks: list[Block], header: Row | None, source: Source) -> bool:
    if source.options.layout != "auto":
        return source.options.layout == "grid"
    filled = [block.rows for block in blocks if block.rows]
    first = filled[0]
    size = len(first), sum(bool(cell.strip()) for cell in first[0].cells)
    if header or len(first) < 2 or (first[0].numbers != TEXT).sum() < size[1]:
        return False
    if size == source.options.stored_size or (len(filled) == 1 and blocks[0].stated_height):
        return True
    usual = sorted(map(len, filled))[len(filled) // 2]
    odd = [rows for rows in filled if len(rows) != usual]
    if len(odd) == 1 and abs(len(odd[0]) - usual) == 1 and is_picture(usual, size[1]):
        cause = f"this block has {len(odd[0])} rows, not {usual}; mend it, or choose layout rows"
        raise Ambiguous(source.error(cause, odd[0][0].place()), [{"layout": "rows"}])
    if len(filled) < 2 or odd:
        return False
    titled = [any(not row.joined.startswith("#") for row in block.above) for block in blocks]
    if is_picture(*size) or all(titled) or all(titled[1:]):
        return True
    cause = f"the rows come in blocks of {len(first)}; set the layout to grid or to rows"
    choices = [{"layout": "grid"}, {"layout": "rows"}]
    raise Ambiguous(source.error(cause, filled[1][0].place()), choices)


def _titles(header: Row | None, width: int) -> list[str] | None:
    if header is None:
        return None
    titles = [cell.strip().lower().removeprefix("# ") for cell in header.cells]
    return [""] * (width - len(titles)) + [title.translate(_SUBSCRIPTS) for title in titles]


def _read_rows(rows: list[Row], header: Row | None, as_written: bool, source: Source) -> Found:
    numbers = np.stack([row.numbers for row in rows])
    titles = _titles(header, numbers.shape[1])
    quiet = replace(source, notes=[])  # the other side's columns are not missed
    columns = find_columns(numbers, rows, titles, source if source.side is None else quiet)
    units = np.arange(columns.start, columns.stop)
    shape, order = _titled_grid([titles[at] for at in units] if titles else [], len(units))
    units = units[order]
    if source.side is not None:
        units = side_columns(titles or [], source)
        shape, columns.label, columns.one_hot = (len(units),), None, None
    values = numbers[:, units]

    def place(at: int) -> str:
        return rows[at // len(units)].place(units[at % len(units)])

    if (is_text := values == TEXT).any():
        at = int(is_text.argmax())
        cell = rows[at // len(units)].cell(units[at % len(units)]).strip()
        cause = f"{quoted(cell)} is not a number" if cell else "the cell is empty"
        if not cell and source.allow_unknown:
            cause += "; write ? for an unknown unit"
        raise source.error(cause, place(at))

    def texts(column: int | None) -> tuple[str, ...] | None:
        if column is None:
            return None
        written = (row.cell(column) for row in rows)
        return tuple(from_cell(cell if as_written else cell.strip()) for cell in written)

    names, labels = texts(columns.name), texts(columns.label)
    if columns.one_hot:
        labels = tuple(map(str, numbers[:, columns.one_hot].argmax(axis=1)))
    is_bare = len(shape) == 1 and not (header or names or labels)
    return Found(values.reshape(len(rows), *shape), names, labels, is_bare=is_bare, place=place)


def _titled_grid(titles: list[str], units: int) -> tuple[tuple[int, ...], Array | slice]:
    """The shape and the order of columns that titles such as r1c1 or u1 spell out."""
    stems = {re.sub("[0-9]{1,5}", "#", title.replace("#", "")) for title in titles}
    if len(set(titles)) != units or len(stems) != 1 or not re.fullmatch(r"r#c#|[^#]+#", min(stems)):
        return (units,), slice(None)
    places = np.array([re.findall("[0-9]+", title) for title in titles], int)
    shape = tuple(places.max(axis=0).tolist())
    is_whole = places.min() == 1 and math.prod(shape) == units
    if len(shape) == 2 and not is_whole:
        return (units,), slice(None)
    return shape if is_whole else (units,), np.lexsort(places.T[::-1])


def write_csv(patterns: PatternSet, path: Path) -> None:
    """One pattern a row, under titles that keep the shape."""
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
