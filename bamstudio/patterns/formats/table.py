"""Text in any layout: one pattern a row, one a column, or a block of rows for each."""

import csv
import io
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.files import as_cell
from bamstudio.patterns.formats import cells, sides
from bamstudio.patterns.formats.blocks import (
    Block,
    are_data,
    are_levels,
    as_grids,
    find_header,
    refuse_rows_in_names,
    split_blocks,
)
from bamstudio.patterns.formats.boards import stacked_grids
from bamstudio.patterns.formats.cells import TEXT, Row, check_widths, to_number
from bamstudio.patterns.formats.columns import (
    counts_up,
    read_columns,
    without_totals,
)
from bamstudio.patterns.formats.drawn import drawn_rows
from bamstudio.patterns.formats.listed import listed_rows
from bamstudio.patterns.formats.looks import is_letter, is_picture
from bamstudio.patterns.formats.markup import (
    NUMBERS_OUT,
    SIDE_BY_SIDE,
    split_last_comments,
    without_commented_rows,
    without_markup,
)
from bamstudio.patterns.formats.source import Parsed, ReadError, Source, quoted
from bamstudio.patterns.formats.typed import typed_rows
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.vectors import sides_among

MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 2**20
_AS_WRITTEN = "# BAM Studio: names and values (-1 to 1) are as written"
_PHOTO = " and 1 is white"
_OUR_HEADER = re.compile(r'name,(label,)?r1c1\b.*\s+"')
_ONE_PATTERN = re.compile(r"(?i)(?:the )?(?:letter|digit|pattern|shape)\W+\w\W*")
_GROUP = re.compile(r"(?i)\b(patterns|vectors|cues|examples|inputs|set|data|test(ing)?)\W*$")
_RUN_OF_UNITS = re.compile(r"(?=[-+]*(\+-|-\+))[-+]{4}|(?=[#.]*(#\.|\.#))[#.]{4}|\+1[-+]1[-+]1")
_STRING = r"""(?:'[^']*'|"[^"]*")"""
_NAME_LIST = re.compile(
    rf"(names|labels) *(?:=|<-) *[\w.]*[\[({{ ]+((?:{_STRING}[,; ]*)+)[\])}}]+;?\s*"
)
# As a word processor, an East Asian keyboard or a ruled table leaves them.
_PLAIN = str.maketrans(
    {chr(it + 0xFEE0): chr(it) for it in range(33, 127)}  # the full-width forms of ASCII
    | dict.fromkeys("\xa0\u2009\u202f\u3000", " ")
    | dict.fromkeys("│┃║", "|")
    | dict.fromkeys("⎡⎢⎣⎛⎜⎝", "[")
    | dict.fromkeys("⎤⎥⎦⎞⎟⎠", "]")
    | {"…": "...", "、": ",", "−": "-"}
)


def read(source: Source) -> Parsed:
    text = source.read_text()
    if not (text.startswith(_AS_WRITTEN) or _OUR_HEADER.match(text)):  # exports keep their names
        text = text.translate(_PLAIN).replace("\r\r\n", "\r\n")  # as csv may write on Windows
    source.check_limit(max(text.count("\n"), text.count("\r")), MAX_LINES, "lines")
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    for number, line in enumerate(lines, 1):
        source.check_limit(len(line), MAX_LINE_LENGTH, "characters", f"line {number}")
    return read_lines(without_commented_rows(lines), source)


def as_text(cell: object) -> str:
    cell = "?" if cell is None else cell
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())


def as_lines(rows: Iterable[Iterable[object]]) -> list[str]:
    """Return rows of cells as tab-separated lines for `read_lines`."""
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(map(as_text, row) for row in rows)
    return text.getvalue().splitlines(keepends=True)


def read_lines(lines: list[str], source: Source) -> Parsed:
    """Return the patterns in lines that hold a table, vectors or a drawing."""
    lists = {at: it for at, line in enumerate(lines) if (it := _NAME_LIST.fullmatch(line))}
    lines = ["\n" if at in lists else it for at, it in enumerate(lines)]
    lines, names = split_last_comments(lines)
    found = _read_values(lines, source)
    if len(names) == len(found.values) and len(set(found.names or ())) < 2:
        found = replace(found, names=names, is_bare=False)
    for at, it in lists.items():
        texts = tuple(text[1:-1] for text in re.findall(_STRING, it[2]))
        if len(texts) != len(found.values):
            cause = f"it lists {len(texts):,} {it[1]} for {len(found.values):,} patterns"
            raise source.error(cause, f"line {at + 1}")
        found = replace(found, names=texts) if it[1] == "names" else replace(found, labels=texts)
        found = replace(found, is_bare=False, other_layout="")
    return found


def _read_values(lines: list[str], source: Source) -> Parsed:
    start = "".join(lines[:2])
    as_written = start.startswith(_AS_WRITTEN)
    if source.side is None and (as_written or _OUR_HEADER.match(start)):
        found = _read_table(cells.split_rows(lines, source, ",")[as_written:], source, as_written)
        if as_written or found.values.min() < 0:
            return replace(found, coding="exported", is_light=_PHOTO in lines[0])
        return found
    lines = cells.with_signs_apart(without_markup(lines, source))
    if is_y := source.side:  # its messages count columns from the start of y
        source = replace(source, name=f"{source.name}, in y")
    if source.side is not None and (own := sides.side_lines(lines, source)):
        lines, source = own, replace(source, side=None)
    rows = None
    if source.side is None and (grids := stacked_grids(lines, source)):
        name = f"{source.name}, with its grids one below another"
        lines, source = as_lines(grids), replace(source, name=name)
    if rows := listed_rows(lines, source):
        source = replace(source, side=None)
    elif source.side is not None:
        if not sides_among(re.findall("[A-Za-z]+", "".join(lines[:50]))):  # saves parsing a table
            raise source.error(sides.NO_PAIRS)
    elif grids or is_y or not start.startswith("name,"):
        rows = typed_rows(lines, source)
        if not (rows or cells.answer_words(lines)) and (drawing := drawn_rows(lines, source)):
            return replace(_read_drawing(drawing[0], source), symbols=drawing[1])
    rows = sides.side_rows(rows or cells.split_rows(lines, source), source)
    found = _read_table(cells.with_bits_spread(rows, source), source)
    if is_y and (place := found.place):
        return replace(found, place=lambda at: f"in y, {place(at)}")
    return found


def _read_table(rows: list[Row], source: Source, as_written: bool = False) -> Parsed:
    """Return the patterns in rows of cells: one a row, or one for each block of rows."""
    if rows[2:] and are_levels(*rows[:2]):
        rows = rows[1:]
    is_export = bool(rows) and "r1c1" in rows[0].cells  # so a name may start with #
    if not any(kinds := are_data(rows, is_export)):
        raise _no_numbers(", nor letters drawn in two symbols", rows, source)
    if source.options.layout == "columns":
        kinds = are_data(rows := _columns_as_rows(rows, kinds.index(True), source))
    above = rows[: int(np.argmax(kinds))]
    if header := find_header(rows, len(above), source):
        rows = [row for row in rows if row.line > header.line]
        has_levels = [it.line for it in above[-3:]] == [header.line + it for it in (-1, 0, 1)]
        if has_levels and not header.cells[0] and len(rows[0]) == 1:
            rows = rows[1:]  # pandas puts the index's title below a header of two rows
        for last, row in pairwise(rows):
            is_apart = row.follows_gap or (header.values.size and not last.values.size)
            if is_apart and len(row) > 3 and row.cells[1:] == header.cells[1:]:
                raise source.error(f"a second grid has a header; {NUMBERS_OUT}", row.place())
        copies = [row for row in rows if row.joined == header.joined]
        if 0 < 2 * len(copies) < len(rows):  # appending leaves these; more would be a gradient
            source.note("the header is repeated, and each copy was left out", copies[0].place())
            rows = [row for row in rows if row.joined != header.joined]
    rows = rows if header and "r1c1" in header.cells else without_totals(rows, source)
    blocks = split_blocks(rows, are_data(rows, is_export))
    _refuse_numbered_grids(blocks, source)
    if _is_wrapped(blocks, source):
        runs = [block.rows for block in blocks if block.rows]
        joined = [Row.of(it[0].line, [cell for row in it for cell in row.cells]) for it in runs]
        blocks = [Block([], joined)]
    if not (body := [row for block in blocks for row in block.rows]):
        raise _no_numbers(" below its header", rows, source)
    check_widths(body, source)
    refuse_rows_in_names(blocks, source)
    if _is_grid(blocks, header, source):
        return as_grids(blocks, read_columns(body, header, source, as_written), source)
    _check_captions(blocks, header, source)
    if header and source.options.is_open and not source.is_paired:
        _refuse_named_groups(above, header, len(body), source)
    found = read_columns(body, header, source, as_written)
    if source.options.is_open and (found.is_bare or found.other_layout):
        _refuse_narrow_letter(found, above, source)
    return found


def _no_numbers(where: str, rows: list[Row], source: Source) -> ReadError:
    if odd := next((row for row in rows[:200] if _RUN_OF_UNITS.search(row.joined)), None):
        return source.unclear(odd.text, odd.place())
    cause = f"there are no rows of numbers{where}"
    words = {row.line: re.split("[ ,;\t]", row.text.strip(",; ")) for row in rows[:200]}
    forms = {line: [re.sub(r"\d+", "0", it) for it in own] for line, own in words.items()}
    for *_, last in list(forms.values())[-1:]:  # the first word like the last, which is no title
        line = next(line for line, own in forms.items() if last in own)
        cause += f"; {quoted(words[line][forms[line].index(last)])} on line {line} is not a number"
    return source.error(f"{cause}; give every unit a number: 1 for on, 0 for off, 0.5 for 50%")


def _check_captions(blocks: list[Block], header: Row | None, source: Source) -> None:
    """Raise ReadError for text among the rows of a table. Only titles may stand above it."""
    first = next(it for it in blocks if it.rows)
    for at, block in enumerate(blocks):
        for row in block.captions:
            is_value = abs(to_number(row.text)) <= 1
            if row.joined.startswith("#") or not (at or header or is_value):
                continue
            is_heading = block.rows and (row.follows_gap or not row.values.size) and not is_value
            if is_heading and source.options.layout == "rows":
                source.note(f"the heading {quoted(row.text)} was left out", row.place())
                continue
            cause = "has no values beside it, nor a plain grid below it"
            if row.values.size and len(row) > 1:
                cause = "is not a row like the others"
            elif is_value:
                cause = "is the only value in its row"
            elif at and (block.rows[1:] or (block.rows and row.follows_gap)):
                cause = "heads a second block, but the blocks are not plain grids of one size"
            advice = "if it is a note, delete it or put # before it"
            if is_heading and _outline(block) != _outline(first):
                advice = (
                    "its rows are unlike the first block's, so delete it if it holds no patterns"
                )
            elif is_heading and source.options.layout == "auto":
                advice += ", or to leave out all headings, set the layout to rows"
            if is_value:
                advice = (
                    "if empty cells mean off, fill them with 0, and put any name above its grid"
                )
            elif header and len(row) == 1:
                advice += ", and if empty cells mean off, fill them with 0"
            raise source.error(f"{quoted(row.text)} {cause}; {advice}", row.place())


def _outline(block: Block) -> tuple[list[bool], bool]:
    """Return which of a block's columns hold text, and whether its numbers pass 1."""
    is_large = any((abs(row.values) > 1).any() for row in block.rows[:99])
    return (block.rows[0].numbers == TEXT).tolist(), is_large


def _refuse_named_groups(above: list[Row], header: Row, height: int, source: Source) -> None:
    """Raise ReadError if names stand over groups of numbered columns that could each be a grid."""
    groups = int(np.count_nonzero(header.values == header.values.min(initial=1)))
    names = (set(row.cells) - {""} for row in above if row.line < header.line)
    is_named = groups > 1 and any(len(it) == groups for it in names)
    if is_named and is_picture(height, header.values.size // groups):
        raise source.either(SIDE_BY_SIDE, "rows", place=header.place())


def _refuse_narrow_letter(found: Parsed, above: list[Row], source: Source) -> None:
    """Raise ReadError if a table too narrow to be judged by its looks is headed as one letter."""
    lines, width = found.values.shape
    is_named = any(_ONE_PATTERN.fullmatch(row.text) for row in above)
    has_axes = found.other_layout == "grid" and any("A B C" in row.text for row in above)
    is_shown = is_named or (has_axes and is_letter(found.values, 3))
    if width < 5 and is_picture(lines, width) and is_shown:
        raise source.either("it could be one grid or a pattern a row", "grid", "rows")


def _read_drawing(rows: list[Row], source: Source) -> Parsed:
    blocks = split_blocks(rows, (TEXT not in row.numbers for row in rows))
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
        cause = "empty lines part every row, so remove them if it is a drawing"
        raise source.either(cause, "rows", place=f"line {body[0].line + 1}")
    found = as_grids(blocks, found, source)
    if source.options.is_open:
        _refuse_doubtful_drawing(found.values, blocks, source)
    return found


def _refuse_doubtful_drawing(grids: Array, blocks: list[Block], source: Source) -> None:
    """Raise ReadError if the cells may be typed twice each, or one drawing may be a table."""
    count, rows, columns = grids.shape
    across, down = (np.array_equal(it[..., ::2], it[..., 1::2], True) for it in (grids, grids.mT))
    if across and not down and is_picture(rows, columns // 2) and np.diff(grids).any():
        half = {"rows": rows, "columns": columns // 2}
        raise source.either("each cell may be typed at double width", half, "grid")
    are_answers = all(re.fullmatch(r"(?i)[a-np-wyz✓✗✔✘↑↓1-]+", it.joined) for it in blocks[0].rows)
    has_header = any(len(it.joined.split()) == columns > 3 for it in blocks[0].above[-1:])
    may_be_table = count == 1 < rows and (are_answers or has_header or columns > 3 * rows)
    if may_be_table and not is_letter(grids[0]):
        raise source.either("it could be one drawing or a pattern a row", "grid", "rows")


def _refuse_numbered_grids(blocks: list[Block], source: Source) -> None:
    """Raise ReadError if the rows of each block are numbered afresh."""
    filled = [block.rows for block in blocks if len(block.rows) > 2]
    starts = ([to_number(row.cells[0].rstrip(":)|")) for row in it[:99]] for it in filled)
    if (
        filled[1:]
        and source.options.layout != "rows"
        and all(map(counts_up, map(np.array, starts)))
    ):
        cause = f"each block's rows are numbered; {NUMBERS_OUT}, or if it is wrapped, use CSV"
        raise source.error(cause, filled[0][0].place())


def _is_wrapped(blocks: list[Block], source: Source) -> bool:
    """Return whether each block is one vector wrapped over lines, the last being shorter."""
    lengths = [tuple(map(len, block.rows)) for block in blocks if block.rows]
    if len(set(lengths)) != 1 or len(set(lengths[0][:-1])) != 1 or lengths[0][-1] >= lengths[0][0]:
        return False
    last = next(it.rows for it in blocks if it.rows)[-1]
    if lengths[1:] and TEXT in last.numbers:
        raise source.or_pairs(f"{quoted(last.text)} is shorter than the row above", last.place())
    is_sized = sum(lengths[0]) == source.options.units
    if lengths[1:] and len(lengths[0]) == 2 and lengths[0][0] < 10 and not is_sized:
        cause = f"if each two lines are one pattern, give columns={sum(lengths[0])}"
        raise source.error(f"{cause}; {sides.AS_ARROWS}", choices=[{"columns": sum(lengths[0])}])
    return len(lengths) > 1 or is_sized


def _columns_as_rows(rows: list[Row], first: int, source: Source) -> list[Row]:
    """Return the table transposed, so that its header becomes a column of names."""
    width = len(rows[first])
    body = [row for row in rows[:first] if len(row) == width][-1:]
    body += [row for row in rows[first:] if len(row) == width or not row.joined.startswith("#")]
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
    titled = [any(not row.joined.startswith("#") for row in block.above) for block in blocks]
    are_named = all(titled) or all(block.captions and block.rows for block in blocks)
    if not header and filled[1:] and are_named and set(map(len, filled)) == {1}:
        return first[0].values.size == size[1]  # a name above each vector
    if header or len(first) < 2 or first[0].values.size < size[1]:
        return False
    if size == source.options.stored_size or (len(filled) == 1 and blocks[0].stated_height):
        return True
    usual = sorted(map(len, filled))[len(filled) // 2]
    odd = [rows for rows in filled if len(rows) != usual]
    if len(odd) == 1 and abs(len(odd[0]) - usual) == 1 and is_picture(usual, size[1]):
        cause = f"this block has {len(odd[0])} rows, not {usual}, so mend it if it is a grid"
        raise source.either(cause, "rows", place=odd[0][0].place())
    is_short_row = any(abs(to_number(row.text)) <= 1 for it in blocks for row in it.captions)
    if len(filled) < 2 or odd or (is_short_row and blocks[-1].rows and not blocks[0].captions):
        return False
    are_groups = any(_GROUP.search(row.text) for it in blocks[1:] for row in it.captions[-1:])
    if (is_picture(*size) or all(titled[1:])) and not are_groups:
        return True
    cause = f"the rows come in blocks of {len(first)}"
    raise source.either(cause, "grid", "rows", place=filled[1][0].place())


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
