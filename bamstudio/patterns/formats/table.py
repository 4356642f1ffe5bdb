"""Tables of numbers: one pattern a row, or a block of rows for each."""

import csv
import re
from collections import Counter
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.files import as_cell, from_cell
from bamstudio.patterns.formats import drawn
from bamstudio.patterns.formats.cells import TEXT, Row, split_rows, spread_bits, to_number
from bamstudio.patterns.formats.columns import (
    KNOWN_TITLES,
    check_first_column,
    counts_up,
    find_columns,
)
from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import Found, Source, quoted
from bamstudio.patterns.sets import PatternSet

_AS_WRITTEN = "# BAM Studio: names and values (-1 to 1) are as written"
_CELL_TITLE = re.compile(r"r([0-9]{1,5})c([0-9]{1,5})")


def read(source: Source) -> Found:
    lines = source.read_lines()
    if drawn.is_drawn(lines):
        return drawn.read(lines, source)
    rows = split_rows(lines, source)
    as_written = bool(rows) and rows[0].cell(0) == _AS_WRITTEN
    rows = spread_bits(rows[as_written:])
    header, first = _find_header(rows, source)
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


def _has_numbers(row: Row) -> bool:
    return bool((row.numbers != TEXT).any())


def _is_data(row: Row, width: int) -> bool:
    """Whether a row near the top is a pattern, even a damaged one, and not a title."""
    if row.joined.startswith(("# ", "#\0")) and len(row) != width:
        return False
    if _has_numbers(row) and (len(row) == width or (np.abs(row.numbers[1:]) <= 1).any()):
        return True
    words = [word for word in re.split(r"[\0\s,;|]+", row.joined) if word]
    numbers = sum(to_number(word) != TEXT for word in words)
    return numbers * 2 > len(words) and (numbers > 1 or abs(to_number(words[0])) <= 1)


def _find_header(rows: list[Row], source: Source) -> tuple[Row | None, int]:
    """The header if there is one, and the index of the first row of data. Titles come before."""
    widths = Counter(len(row) for row in rows[:1000] if _has_numbers(row))
    if not widths:
        return None, len(rows)
    width = max(widths, key=lambda each: (widths[each] * each, each))
    header = None
    for index, row in enumerate(rows):
        if header is None and _numbers_the_units(row, rows[index + 1 :], width, source):
            return row, index + 1
        if _is_data(row, width):
            # The first row may be a digit's name above its grid.
            is_caption = len(row) == 1 < width and any(
                len(other) == 1 for other in rows[index + 1 :]
            )
            return header, index + is_caption
        is_known = row.cell(0).strip().lower() in KNOWN_TITLES - {"", "#"}
        if is_known and len(row) > 1 and _are_titles(row, width):
            return row, index + 1
        if len(row) == width or len(row) == width - 1 > 1:
            header = row
    return None, len(rows)


def _are_titles(row: Row, width: int) -> bool:
    return len(row) == width or bool(re.search(r"\d\s*$", row.cells[-1]) and len(row) > 2)


def _numbers_the_units(row: Row, below: list[Row], width: int, source: Source) -> bool:
    """Whether this is a header such as “name, 1, 2, 3”."""
    numbers = row.numbers[row.numbers != TEXT]
    if len(row) < width - 1 or not len(numbers) or not counts_up(numbers):
        return False
    words = [cell.strip().lower() for cell in row.cells if to_number(cell) == TEXT]
    if words and set(words) <= KNOWN_TITLES:
        # An empty corner may be only a margin, which the rows below then share.
        has_corner = any(words) or (below and below[0].cell(len(words) - 1).strip())
        if has_corner and (numbers[-1] > 1 or not any(words) or words[0] in ("name", "label")):
            return bool(below)
    if numbers[-1] < 2 or not below:
        return False
    if any(((other.numbers[1:] > 1) & (other.numbers[1:] != TEXT)).any() for other in below[:99]):
        cause = "this row could be a header or greys; delete it, or give it titles such as u1, u2"
        raise source.error(cause, row.place())
    return True


def _blocks(body: list[Row], caption: Row | None) -> list[tuple[Row | None, list[Row]]]:
    """The runs of rows between gaps, each with the name or comment that stands above it."""
    is_wide = any(len(row) > 1 for row in body)
    width = max(map(len, body))
    blocks: list[tuple[Row | None, list[Row]]] = [(caption, [])]
    for row in body:
        is_comment = row.joined.startswith("#") and not _is_data(row, width)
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
    if header and not (len(header) == width - 1 and header.cell(0).lower() not in KNOWN_TITLES):
        model = header
    for row in body:
        if len(row) != len(model):
            cause = f"{len(row):,} cells, but line {model.line} has {len(model):,}"
            raise source.error(cause, row.place())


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
    shape = _titled_shape(titles[units]) if titles else (columns.stop - columns.start,)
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
    return Found(values.reshape(-1, *shape), names, texts(columns.label))


def _cell_titles(rows: int, columns: int) -> list[str]:
    return [f"r{row + 1}c{column + 1}" for row in range(rows) for column in range(columns)]


def _titled_shape(titles: list[str]) -> tuple[int, ...]:
    """The shape that titles from r1c1 onwards spell out; flat for any others."""
    if last := _CELL_TITLE.fullmatch(titles[-1]):
        rows, columns = int(last[1]), int(last[2])
        if rows * columns == len(titles) and titles == _cell_titles(rows, columns):
            return rows, columns
    return (len(titles),)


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
