"""Text in any layout: one pattern a row, one a column, or a block of rows for each."""

import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.files import as_cell, from_cell
from bamstudio.patterns.formats.blocks import Block, as_grids, is_picture, split_blocks
from bamstudio.patterns.formats.cells import (
    TEXT,
    Row,
    check_widths,
    split_rows,
    spread_bits,
    turned,
    usual_width,
)
from bamstudio.patterns.formats.columns import (
    check_first_column,
    counts_up,
    find_columns,
    without_totals,
)
from bamstudio.patterns.formats.drawn import drawn_rows
from bamstudio.patterns.formats.header import find_header, heading_test, is_data
from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape, grouped
from bamstudio.patterns.formats.source import Ambiguous, Found, Source, quoted
from bamstudio.patterns.formats.vectors import vector_rows
from bamstudio.patterns.sets import PatternSet

_AS_WRITTEN = "# BAM Studio: names and values (-1 to 1) are as written"
_CELL_TITLE = re.compile(r"r([0-9]{1,5})c([0-9]{1,5})")
_UNIT_TITLE = re.compile(r"([^0-9]+)([0-9]{1,5})")
_SIDE_TITLE = re.compile(r"([a-z]+)[ _.(\[]*([0-9]{0,5})[)\]]?")
_SIDE_STEMS = ("x y", "s t", "a b", "in out", "input output", "input target")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def read(source: Source) -> Found:
    return read_lines(source.read_lines(), source)


def read_lines(lines: list[str], source: Source) -> Found:
    is_ours = bool(lines) and lines[0].startswith((_AS_WRITTEN, "name,"))
    rows = None if is_ours else vector_rows(lines)
    if not is_ours and not rows and (drawing := drawn_rows(lines, source)):
        return _read_drawing(drawing, source)
    rows = rows or split_rows(lines, source)
    as_written = bool(rows) and rows[0].cell(0) == _AS_WRITTEN
    rows = spread_bits(rows[as_written:])
    if source.options.layout == "columns" and usual_width(rows):
        rows = _columns_as_rows(rows, source)
    header, first = find_header(rows, source)
    blocks = _blocks(rows[first:] if as_written else without_totals(rows[first:]))
    body = [row for block in blocks for row in block.rows]
    if not body:
        raise source.error("there are no rows of numbers, nor letters drawn in two symbols")
    # R leaves out the title of its column of names.
    lacks_title = header and len(header) == len(body[0]) - 1 and _starts_with_names(body)
    check_widths(body, source, None if lacks_title else header)
    strays = [row for block in blocks for row in block.captions if not row.joined.startswith("#")]
    if header is None:
        blocks[0].above[:0] = rows[:first]
    if _is_grid(blocks, header, source):
        numbers = np.stack([row.numbers for row in body])
        columns = find_columns(numbers, body, _titles(header, len(body[0])), source)
        units = numbers[:, columns.start : columns.stop]
        return as_grids(blocks, _units(units, body, columns.start, False, source), source)
    if strays:
        raise source.error(f"{quoted(strays[0].text)} has no values", strays[0].place())
    found = _read_rows(body, header, as_written, source)
    return replace(found, notes=_uneven_blocks(blocks, source)) if found.bare else found


def _read_drawing(rows: list[Row], source: Source) -> Found:
    blocks = split_blocks(rows, lambda row: TEXT in row.numbers)
    body = [row for block in blocks for row in block.rows]
    check_widths(body, source)
    numbers = np.stack([row.numbers for row in body])
    values = to_ink(numbers, source, lambda at: body[at[0]].place(), is_ink=True)
    is_one_row_each = all(len(block.rows) <= 1 for block in blocks)
    if source.options.layout == "columns":
        return Found(values.T)
    is_flat = values.shape[1] == math.prod(source.options.stored_size) and len(blocks) == 1
    if source.options.layout == "rows" or (is_flat and not is_picture(*values.shape)):
        names = as_grids(blocks, values, source).names if is_one_row_each else None
        return Found(values, names)
    if is_one_row_each and len(body) > 1 and not all(block.above for block in blocks[1:]):
        cause = "empty lines part every row; remove them, or set the layout to rows"
        raise Ambiguous(source.error(cause, f"line {body[0].line + 1}"), [{"layout": "rows"}])
    return as_grids(blocks, values, source)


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
    return turned(without_totals(body))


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
    if len(filled) < 2 or any(len(rows) != len(first) for rows in filled):
        return False
    titled = [any(not row.joined.startswith("#") for row in block.above) for block in blocks]
    if is_picture(*size) or all(titled) or all(titled[1:]):
        return True
    cause = f"the rows come in blocks of {len(first)}; set the layout to grid or to rows"
    choices = [{"layout": "grid"}, {"layout": "rows"}]
    raise Ambiguous(source.error(cause, filled[1][0].place()), choices)


def _uneven_blocks(blocks: list[Block], source: Source) -> tuple[str, ...]:
    """A warning where grids were read as rows only because one has lost or gained a row."""
    filled = [block.rows for block in blocks if block.rows]
    usual = sorted(map(len, filled))[len(filled) // 2]
    odd = [rows for rows in filled if len(rows) != usual]
    if source.options.layout != "auto" or len(odd) != 1 or not is_picture(usual, len(odd[0][0])):
        return ()
    cause = f"this block has {len(odd[0])} rows, not {usual}, so each row was read as a pattern"
    return (str(source.error(cause, odd[0][0].place())),) * (abs(len(odd[0]) - usual) == 1)


def _units(numbers: Array, rows: list[Row], start: int, as_written: bool, source: Source) -> Array:
    """The ink of the columns of units, the first of which is column `start` of the file."""
    is_text = numbers == TEXT
    if is_text.any():
        index, column = divmod(int(is_text.argmax()), numbers.shape[1])
        cell = rows[index].cell(start + column).strip()
        cause = f"{quoted(cell)} is not a number" if cell else "the cell is empty"
        if not cell and source.allow_unknown:
            cause += "; write ? for an unknown unit"
        raise source.error(cause, rows[index].place(start + column))
    check_first_column(numbers, rows, start, source)
    return to_ink(numbers, source, lambda at: rows[at[0]].place(start + at[1]), is_ink=as_written)


def _titles(header: Row | None, width: int) -> list[str] | None:
    if header is None:
        return None
    titles = [cell.strip().lower().removeprefix("# ") for cell in header.cells]
    return [""] * (width - len(titles)) + [title.translate(_SUBSCRIPTS) for title in titles]


def _read_rows(rows: list[Row], header: Row | None, as_written: bool, source: Source) -> Found:
    numbers = np.stack([row.numbers for row in rows])
    titles = _titles(header, numbers.shape[1])
    columns = find_columns(numbers, rows, titles, source)
    units = slice(columns.start, columns.stop)
    shape, order = _titled_grid(titles[units] if titles else [], columns.stop - columns.start)
    values = _units(numbers[:, units], rows, columns.start, as_written, source)[:, order]

    def texts(column: int | None) -> tuple[str, ...] | None:
        if column is None:
            return None
        cells = (row.cell(column) for row in rows)
        return tuple(from_cell(cell if as_written else cell.strip()) for cell in cells)

    names, labels = texts(columns.name), texts(columns.label)
    if columns.one_hot:
        labels = tuple(map(str, numbers[:, columns.one_hot].argmax(axis=1)))
    count = len(rows)
    # Stacked grids may have a name on their first row, or the same one on every row.
    height = source.options.stored_size[0] or 1
    is_named = any(_once_each(each, height) is None for each in (names, labels) if each)
    is_described_square = (header or names or labels) and math.isqrt(shape[0]) ** 2 == shape[0] > 1
    if len(shape) == 1 and not is_named and not is_described_square:
        count, *shape = grouped(values.shape, source, values)  # type: ignore[assignment]
    if count != len(rows):
        names, labels = (each and _once_each(each, height) for each in (names, labels))
        names = names if names and len(names) == count else None
        labels = labels if labels and len(labels) == count else None
    final_shape(count, tuple(shape), source)
    if names and not as_written:
        names = tuple(name or str(index) for index, name in enumerate(names, 1))
    is_bare = len(shape) == 1 and not (header or names or labels)
    return Found(
        values.reshape(count, *shape),
        names,
        labels,
        bare=(1, *values.shape) * is_bare,
        sides=_sides(numbers, titles, source) if titles and count == len(rows) else None,
    )


def _once_each(texts: tuple[str, ...], height: int) -> tuple[str, ...] | None:
    """The one text of each run of rows, if none of them has two."""
    runs = [set(texts[at : at + height]) - {""} for at in range(0, len(texts), height)]
    return None if any(len(run) > 1 for run in runs) else tuple(min(it, default="") for it in runs)


def _sides(numbers: Array, titles: list[str], source: Source) -> tuple[Array, Array] | None:
    """The x and the y of a table whose titles are such as x1, x2, y1."""
    stems: dict[str, list[tuple[int, int]]] = {}
    for column, title in enumerate(titles):
        if match := _SIDE_TITLE.fullmatch(title):
            stems.setdefault(match[1], []).append((int(match[2] or 0), column))
    for x, y in map(str.split, _SIDE_STEMS):
        if len(stems.get(x, ())) > 1 and y in stems:
            xs, ys = (numbers[:, [column for _, column in sorted(stems[it])]] for it in (x, y))
            try:
                return (to_ink(xs, source), to_ink(ys, source)) if abs(ys).max() <= 1 else None
            except InputError:  # then they are no patterns, and the table is one set
                return None
    return None


def _cell_titles(rows: int, columns: int) -> list[str]:
    return [f"r{row + 1}c{column + 1}" for row in range(rows) for column in range(columns)]


def _titled_grid(titles: list[str], units: int) -> tuple[tuple[int, ...], Array | slice]:
    """The shape and the order of columns that titles such as r1c1 or u1 spell out."""
    matches = [match for match in map(_CELL_TITLE.fullmatch, titles) if match]
    cells = np.array([match.groups() for match in matches], int)
    if len(set(titles)) == len(cells) == units and cells.min() == 1:
        rows, columns = cells.max(axis=0).tolist()
        if rows * columns == units:
            return (rows, columns), np.argsort(cells @ (columns, 1))
    numbered = [match for match in map(_UNIT_TITLE.fullmatch, titles) if match]
    if len(set(titles)) == len(numbered) == units and len({match[1] for match in numbered}) == 1:
        return (units,), np.argsort([int(match[2]) for match in numbered], kind="stable")
    return (units,), slice(None)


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
        if needs_note:
            stream.write(_AS_WRITTEN + "\r\n")
        titles = ["name", "label"][: len(described)] + _cell_titles(*patterns.values.shape[1:])
        stream.write(",".join(titles) + "\r\n")
        for pattern, *texts in zip(patterns.values, *described, strict=True):
            cells = ['"' + as_cell(text).replace('"', '""') + '"' for text in texts]
            stream.write(
                ",".join([*cells, *spelled[levels.searchsorted(pattern.ravel())]]) + "\r\n"
            )
