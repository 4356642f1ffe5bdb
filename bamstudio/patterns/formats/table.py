"""Tables of numbers: one pattern a row, or a block of rows for each."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.files import as_cell, from_cell
from bamstudio.patterns.formats import drawn
from bamstudio.patterns.formats.cells import TEXT, Row, split_rows, spread_bits
from bamstudio.patterns.formats.columns import (
    check_first_column,
    counts_up,
    find_columns,
)
from bamstudio.patterns.formats.header import find_header, is_data
from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import Found, Source, quoted
from bamstudio.patterns.sets import PatternSet

_AS_WRITTEN = "# BAM Studio: names and values (-1 to 1) are as written"
_CELL_TITLE = re.compile(r"r([0-9]{1,5})c([0-9]{1,5})")
_UNIT_TITLE = re.compile(r"([^0-9]+)([0-9]{1,5})")


def read(source: Source) -> Found:
    lines = source.read_lines()
    is_ours = bool(lines) and lines[0].startswith((_AS_WRITTEN, "name,"))
    if not is_ours and drawn.is_drawn(lines):
        return drawn.read(lines, source)
    rows = split_rows(lines, source)
    as_written = bool(rows) and rows[0].cell(0) == _AS_WRITTEN
    rows = spread_bits(rows[as_written:])
    header, first = find_header(rows, source)
    body = rows[first:]
    if not body:
        raise source.error("there are no rows of numbers, nor letters drawn in # and .")
    caption = rows[first - 1] if first and header is None else None
    blocks = _blocks(body, caption)
    body = [row for _, block in blocks for row in block]
    _check_widths(body, header, source)
    if _is_grid(blocks, header, source):
        return _read_grids(blocks, header, source)
    for title, _ in blocks[1:]:
        if title and not title.joined.startswith("#"):
            raise source.error(f"{quoted(title.cell(0))} has no values", title.place())
    return _read_rows(body, header, as_written, source)


def _blocks(body: list[Row], caption: Row | None) -> list[tuple[Row | None, list[Row]]]:
    """The runs of rows between gaps, each with the name or comment that stands above it."""
    is_wide = any(len(row) > 1 for row in body)
    width = max(map(len, body))
    blocks: list[tuple[Row | None, list[Row]]] = [(caption, [])]
    for row in body:
        is_comment = row.joined.startswith("#") and not is_data(row, width)
        if is_comment or (is_wide and len(row) == 1):
            blocks.append((row, []))
        elif row.follows_gap and blocks[-1][1]:
            blocks.append((None, [row]))
        else:
            blocks[-1][1].append(row)
    return blocks


def _check_widths(body: list[Row], header: Row | None, source: Source) -> None:
    if not body:
        raise source.error("there are no rows of numbers")
    width = Counter(map(len, body)).most_common(1)[0][0]
    model = next(row for row in body if len(row) == width)
    # R leaves out the title of its column of names.
    if header and not (len(header) == width - 1 and _starts_with_names(body)):
        model = header
    for row in body:
        if len(row) != len(model):
            cause = f"{len(row):,} cells, but line {model.line} has {len(model):,}"
            raise source.error(cause, row.place())


def _starts_with_names(body: list[Row]) -> bool:
    firsts = np.array([row.numbers[0] for row in body])
    return TEXT in firsts or (len(body) > 1 and firsts[-1] > 1 and counts_up(firsts))


def _is_grid(
    blocks: list[tuple[Row | None, list[Row]]], header: Row | None, source: Source
) -> bool:
    options, filled = source.options, [block for _, block in blocks if block]
    if options.layout != "auto":
        return options.layout == "grid"
    first = filled[0]
    if header or len(first) < 2 or TEXT in first[0].numbers:
        return False
    if (len(first), len(first[0])) == (options.rows, options.columns):
        return True
    if len(filled) < 2 or any(len(block) != len(first) for block in filled):
        return False
    if all(title and not title.joined.startswith("#") for title, _ in blocks):
        return True
    cause = f"the rows come in blocks of {len(first)}; set the layout to grid or to rows"
    raise source.error(cause, filled[1][0].place())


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


def _read_grids(
    blocks: list[tuple[Row | None, list[Row]]], header: Row | None, source: Source
) -> Found:
    blocks = [it for it in blocks if it[1] or (it[0] and not it[0].joined.startswith("#"))]
    height = len(next(block for _, block in blocks if block))
    for title, block in blocks:
        if len(block) != height:
            cause = f"this grid has {len(block)} rows, but the first has {height}"
            raise source.error(cause, (title or block[0]).place())
    rows = [row for _, block in blocks for row in block]
    numbers = np.stack([row.numbers for row in rows])
    columns = find_columns(numbers, rows, _titles(header, len(rows[0])), source)
    final_shape(len(blocks), (height, columns.stop - columns.start), source)
    values = _units(numbers[:, columns.start : columns.stop], rows, columns.start, False, source)
    names = tuple(" ".join(title.cells).strip("# ") for title, _ in blocks if title)
    return Found(
        values.reshape(len(blocks), height, -1), names if len(names) == len(blocks) else None
    )


def _titles(header: Row | None, width: int) -> list[str] | None:
    if header is None:
        return None
    titles = [cell.strip().lower().removeprefix("# ") for cell in header.cells]
    return [""] * (width - len(titles)) + titles


def _read_rows(rows: list[Row], header: Row | None, as_written: bool, source: Source) -> Found:
    numbers = np.stack([row.numbers for row in rows])
    titles = _titles(header, numbers.shape[1])
    columns = find_columns(numbers, rows, titles, source)
    units = slice(columns.start, columns.stop)
    shape, order = _titled_grid(titles[units] if titles else [], columns.stop - columns.start)
    final_shape(len(rows), shape, source)
    values = _units(numbers[:, units], rows, columns.start, as_written, source)

    def texts(column: int | None) -> tuple[str, ...] | None:
        if column is None:
            return None
        cells = (row.cell(column) for row in rows)
        return tuple(from_cell(cell if as_written else cell.strip()) for cell in cells)

    names = texts(columns.name)
    if names and not as_written:
        names = tuple(name or str(index) for index, name in enumerate(names, 1))
    return Found(values[:, order].reshape(-1, *shape), names, texts(columns.label))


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
        text_writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator=",")
        for pattern, *texts in zip(patterns.values, *described, strict=True):
            text_writer.writerow(map(as_cell, texts))
            stream.write(",".join(spelled[levels.searchsorted(pattern.ravel())]) + "\r\n")
