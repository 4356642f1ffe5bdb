"""Separates a table's data rows from its titles, header, captions and ruled lines."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from bamstudio.patterns.formats.cells import RULE, TEXT, Row, to_number, usual_width
from bamstudio.patterns.formats.columns import (
    KNOWN_TITLES,
    UNIT_TITLE,
    are_signs,
    counts_afresh,
    counts_up,
    is_index,
)
from bamstudio.patterns.formats.looks import is_picture
from bamstudio.patterns.formats.source import Parsed, Source, quoted

_SIZES = re.compile(r"[0-9]{1,6}(?:[\0\s,;x×]+[0-9]{1,6}){1,2}")
# As in “% A”, “// A”, “$A”, “[A]”, “**A**”, “A:”, “A = [” and “[:, :, 1] =”.
_NAME_MARKS = re.compile(
    r"""^(?:- name: *|[%;*•-]+ |// ?|\$)(?=.)|^[\[*("'<][*:, ]*(\w[\w ]*):?[\]*)"'>]+(?= ?[:=]|$)"""
    r"""|^(?i:name|label) ?[:=] *(?=\w)|(?<=[\w\]*)"']) ?[:=][\s"'|\[({\\-]*$"""
)
_HEADER_OR_VALUES = (
    "this row could be a header or greys; delete it if it is a header, "
    "or else put titles such as u1 above it"
)
_Texts = tuple[str, ...] | None


@dataclass
class Block:
    """Consecutive data rows and the text above them. Trailing text gets a block with no rows."""

    above: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def captions(self) -> list[Row]:
        return [row for row in self.above if not RULE.fullmatch(row.joined)]

    @property
    def stated_height(self) -> int:
        """Return the grid height that a line of sizes such as “6 5 3” declares, or else 0."""
        lines, width = len(self.rows), len(self.rows[0])
        for row in self.above:
            sizes = [int(size) for size in re.findall("[0-9]{1,6}", row.joined)]
            if _SIZES.fullmatch(row.joined.strip()) and width in sizes:
                sizes.remove(width)
                height = min(sizes, key=lambda size: abs(size - width))
                adds_up = len(sizes) == 1 or math.prod(sizes) == lines
                if adds_up and is_picture(height, width) and height < lines and not lines % height:
                    return height
        return 0


def are_data(rows: list[Row], is_export: bool = False) -> list[bool]:
    """Return, for each row, whether it holds a pattern, even a malformed one, and not a caption."""
    width = usual_width(rows)
    full = [row for row in rows[:1000] if len(row) == width]
    has_names = sum(TEXT in row.numbers for row in full) * 2 >= len(full)
    top = max((abs(row.values).max(initial=0) for row in full[:20]), default=0)

    def is_data(row: Row) -> bool:
        if row.joined.startswith(("# ", "#\0")):
            return len(row) == width and (is_export or width < 2 * row.values.size)
        if len(row) == width:
            is_heading = not has_names and row.numbers[0] == row.numbers[-1] == TEXT
            return row.values.size > is_heading  # as “Pattern 1 (T)” is
        words = np.array([to_number(it) for it in re.split(r"[\0\s,;|]+", row.text)])
        if len(words) < 2 or not width:
            return False
        if row.line < full[0].line and TEXT in words and abs(words).min() > 1 >= top:
            return False  # a title such as “Lab 2, 2024”, above values that its numbers are unlike
        if len(words) <= 4 and row.line < full[0].line and 1 <= words.min() <= words.max() < TEXT:
            return words.max() == 1 or width not in np.r_[words, words[1:] * words[:-1]]  # sizes
        units = (abs(row.numbers[1:]) <= 1).sum()
        return bool(units > (0 if has_names else 1) or (words != TEXT).mean() > 0.5)

    return list(map(is_data, rows))


def find_header(rows: list[Row], first: int, source: Source) -> Row | None:
    """Return the row that titles the columns, if any. `first` indexes the first row of data."""
    width, below = usual_width(rows), rows[first + 1 : first + 1000]
    top = rows[first]
    is_titled = first and len(set(rows[first - 1].cells)) == len(top) == top.values.size
    is_titled = is_titled and not counts_up(top.values)
    if below and len(top) >= width - 1 and not is_titled and _counts_columns(top, below, source):
        return top
    if below and not (first and len(rows[first - 1]) >= width - 1) and _is_axis(top, below):
        return top
    if width == 1 and not all(it.values.size or it.joined.startswith("#") for it in below):
        return None  # the first of several names, each above a column of values
    words = KNOWN_TITLES.keys() - {"", "#"}
    known = [row for row in rows[:first] if row.cells[0].strip().lower() in words]
    starts = [row.cells[0] for row in below]  # “Pattern 1” and “Pattern 2” are names, not levels
    headings = [row for row in below if row.numbers[0] == row.numbers[-1] == TEXT]
    headings = [row for row in headings if row.values.size < 2 and not row.joined.startswith("#")]
    for row in known + rows[:first][::-1]:
        if _SIZES.fullmatch(row.joined.strip()) and len(row) < width and width in row.values:
            continue
        if any(it.cells[0] == row.cells[0] != "" and it.text != row.text for it in headings):
            continue  # as “Letter T” is followed by “Letter L”
        ends = "".join(it.strip()[-1:] or " " for it in row.cells)
        is_numbered = re.search(r"\d\d$|..\d\d.$", ends)  # as in u1, u2, and perhaps a label
        # R and pandas leave out the title of a column of names or numbers.
        is_indexed = len(row) > 2 and is_index(np.array([it.numbers[0] for it in rows[first:][:4]]))
        is_indexed = is_indexed and (len(below) > 2 or not {"name", "label"}.isdisjoint(row.cells))
        is_short = len(row) == width - 1 and (is_numbered or is_indexed)
        # Two levels of an index with no titles; the second must not pass for a unit.
        is_series = all(UNIT_TITLE.fullmatch(it.lower()) for it in row.cells)
        has_levels = is_series and 2 < len(row) == width - 2 and rows[first].cells[0] not in starts
        is_short = is_short or has_levels
        if len(row) == width or is_short or (is_numbered and any(row is it for it in known)):
            return row
    return None


def are_levels(outer: Row, inner: Row) -> bool:
    """Return whether two rows are a header of two levels, such as 0,0,0,1,1,1 and 0,1,2,0,1,2."""
    if not (outer.values.size and inner.values.size and counts_afresh(inner.values)):
        return False
    starts = outer.numbers[np.flatnonzero(inner.numbers[: len(outer)] == inner.values[0])]
    return len(starts) > 1 and counts_up(starts)  # in a sheet, the cells between them are merged


def _is_axis(row: Row, below: list[Row]) -> bool:
    """Return whether a row of times or positions, such as “name, 0.1, 0.2”, heads named rows."""
    are_named = all(it.numbers[0] == TEXT and it.cells[0] for it in below[:99])
    is_rising = row.values.size > 2 and (np.diff(row.values) > 0).all()
    return bool(are_named and is_rising and row.cells[0].strip().lower() in ("", "name"))


def _counts_columns(row: Row, below: list[Row], source: Source) -> bool:
    """Return whether a row is a header that numbers the columns, such as “name, 1, 2, 3”."""
    if not (numbers := row.values).size or not counts_up(numbers):
        is_header = _numbers_columns(row, below)
        if is_header and row.numbers[0] != TEXT:  # a corner that is no number leaves no doubt
            source.note("this row numbers the columns, so it was taken for a header", row.place())
        return is_header
    words = [cell.strip().lower() for cell in row.cells if to_number(cell) == TEXT]
    # An empty first cell is only a margin if the row below also starts with one.
    has_corner = set(words) <= KNOWN_TITLES.keys() and any(words + below[0].cells[: len(words)])
    if has_corner and (numbers[-1] > 1 or words[0] in ("", "name", "label")):
        return True
    rest = np.concatenate([it.numbers for it in below[:99]])
    if numbers[-1] < 2:
        is_unlike = not (numbers[0] or words) and are_signs(rest)
        if is_unlike and len(numbers) == 2 <= len(below) <= 8:
            raise source.error(_HEADER_OR_VALUES, row.place())
        return is_unlike and len(below) > 8
    if numbers[0] and any((it.values[1:] > 1).any() for it in below[:99]):  # pandas counts from 0
        if len(numbers) < 4:
            raise source.error(_HEADER_OR_VALUES, row.place())
        source.note("this row counts the columns, so it was taken for a header", row.place())
    return True


def _numbers_columns(row: Row, below: list[Row]) -> bool:
    """Return whether a row is a header such as “0, 1, 2, 0”, “8, 9, 11” or “8, 4, 2, 1”.

    pandas leaves the first two when tables are joined, or columns are dropped.
    """
    own = np.floor(row.values)  # read_csv renames a second 0 as 0.1
    full = [it.numbers[-len(row) :] for it in below[:99] if len(it) >= len(row)]
    if not full or len(own) < 3 or own.min() < 0 or own.max() < 2:
        return False
    if (row.values - own).max() > 0.11 or row.joined == below[0].joined:
        return False
    steps, under = np.diff(own), np.array(full)[:, row.numbers != TEXT]
    if not own[0] and (own == 0).mean() <= 0.5 and ((own[1:] == 0) | (steps == 1)).all():
        return bool(own.max() > 3 or np.isin(under[:, own > 0], (2, 3)).mean() <= 0.1)  # or greys
    if not (abs(under) > 1).any():
        return bool((steps > 0).all() or len(set(own)) == len(own) > 3 or counts_afresh(own))
    has_corner = not row.cells[0].strip() and below[0].cells[0].strip()
    is_close = len(own) > 5 and np.median(steps) <= (2 if len(own) > 17 else 1)  # unlike a gradient
    is_unlike = is_close and (np.diff(under) <= 0).any(axis=1).all()
    return bool((steps > 0).all() and (has_corner or is_unlike))


def split_blocks(rows: list[Row], are_data: Iterable[bool]) -> list[Block]:
    blocks = [Block()]
    for row, is_data in zip(rows, are_data, strict=True):
        if blocks[-1].rows and (row.follows_gap or not is_data):
            blocks.append(Block())
        (blocks[-1].rows if is_data else blocks[-1].above).append(row)
    return blocks


def refuse_rows_in_names(blocks: list[Block], source: Source) -> None:
    """Raise ReadError if the text above each block ends in a row of it, as “T = 111” may."""
    filled = [block for block in blocks if block.rows]
    width, above = len(filled[0].rows[0]), [it.captions[-1] for it in filled if it.captions]
    first_row = rf".*[\s:=]([01]{{{width}}}|(-?[01][ ,]+){{{width - 1}}}-?[01])"
    are_rows = (re.fullmatch(first_row, it.text) and it.joined[0] != "#" for it in above)
    if width > 2 and len(above) == len(filled) and all(are_rows):
        cause = f"{quoted(above[0].text)} holds a name and a row; give each name a line of its own"
        raise source.error(f"{cause}, or put # before a title", above[0].place())


def as_grids(blocks: list[Block], found: Parsed, source: Source) -> Parsed:
    """Return one grid for each block, given the table of all their rows in `found`."""
    filled = [block for block in blocks if block.rows]
    height, width = len(filled[0].rows), found.values[0].size
    for block in filled:
        if len(block.rows) != height:
            cause = f"this drawing has {len(block.rows)} rows, but the first has {height}"
            raise source.error(cause, block.rows[0].place())
    names, labels = _captions(filled, [] if blocks[-1].rows else blocks[-1].captions, source)
    if width == 1 and source.options.layout == "auto":  # a column is a vector
        return Parsed(found.values.reshape(-1, height), names, labels, found.coding)
    if len(filled) == 1 and filled[0].stated_height:
        return Parsed(found.values.reshape(-1, filled[0].stated_height, width), coding=found.coding)
    grids, is_bare = found.values.reshape(-1, height, width), len(filled) == 1 and not labels
    return replace(found, values=grids, names=names, labels=labels, is_bare=is_bare)


def _captions(blocks: list[Block], foot: list[Row], source: Source) -> tuple[_Texts, _Texts]:
    """Return the names written above the blocks, and the labels written below them."""
    above = [list(block.captions) for block in blocks]
    marks = [block.above[-1:] for block in blocks]  # + and - are names, but one mark is a divider
    if len({it.text for own in marks for it in own if len(it.text) == 1}) > 1 and all(marks):
        above = [own or mark for own, mark in zip(above, marks, strict=True)]
    above[0] = [row for row in above[0] if not _SIZES.fullmatch(row.joined.strip())]
    foot = [row for row in foot if not row.joined.startswith("#") and row.text.lower() != "end"]
    labels = None
    if foot:
        below = [*above[1:], foot]
        # If the first block has a similar caption above it, the last caption lacks its drawing.
        texts = [rows[-1].text for rows in (above[0], *below) if rows]
        are_alike = len({(text.isdigit(), len(text.split())) for text in texts}) == 1
        is_named = above[0] and not blocks[0].rows[0].follows_gap
        is_cut_short = is_named and are_alike and max(map(len, below)) == 1
        if is_cut_short or not all(below) or (foot[0].follows_gap and len(blocks) == 1):
            raise source.error(f"no drawing follows {quoted(foot[-1].text)}", foot[-1].place())
        labels = tuple(_NAME_MARKS.sub(r"\1", rows.pop(0).text) for rows in below)
    names = [_NAME_MARKS.sub(r"\1", rows[-1].text) if rows else "" for rows in above]
    is_one_letter = len(names[0]) == 1 and names[0].isalpha()
    is_title = not any(names[1:]) and (labels or (len(names) > 1 and not is_one_letter))
    return tuple(names) if any(names) and not is_title else None, labels
