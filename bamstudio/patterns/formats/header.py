"""Finding where a table's titles and header end and its patterns begin."""

import re
from collections.abc import Callable

import numpy as np

from bamstudio.patterns.formats.cells import TEXT, Row, to_number, usual_width
from bamstudio.patterns.formats.columns import KNOWN_TITLES, counts_up
from bamstudio.patterns.formats.source import Source


def is_data(row: Row, width: int) -> bool:
    """Whether a row near the top is a pattern, even a damaged one, and not a title."""
    if row.joined.startswith(("# ", "#\0")) and len(row) != width:
        return False
    if row.values.size and (len(row) == width or (np.abs(row.numbers[1:]) <= 1).any()):
        return True
    words = [word for word in re.split(r"[\0\s,;|]+", row.joined) if word]
    numbers = sum(to_number(word) != TEXT for word in words)
    return numbers * 2 > len(words) and (numbers > 1 or abs(to_number(words[0])) <= 1)


def heading_test(rows: list[Row]) -> Callable[[Row], bool]:
    """A test for lines such as “Pattern 1” or “6 5 3” among rows that hold only numbers."""
    width = usual_width(rows)
    full = [row for row in rows[:1000] if len(row) == width]
    is_plain = sum(TEXT in row.numbers for row in full) * 2 < len(full)

    def is_heading(row: Row) -> bool:
        if len(row) == width or len(row) == 1:
            return False
        numbers = row.values
        if len(numbers) == len(row) <= 4 and (numbers >= 1).all() and numbers.max() > 1:
            sizes = np.r_[numbers, numbers[1:] * numbers[:-1]]
            return row.line < full[0].line and width in sizes
        is_wordy = len(row) < width or len(numbers) * 2 <= len(row)
        starts_with_word = to_number(row.text.partition(" ")[0]) == TEXT
        return bool(is_plain and starts_with_word and is_wordy and (abs(numbers) <= 1).sum() <= 1)

    return is_heading


def find_header(rows: list[Row], source: Source) -> tuple[Row | None, int]:
    """The header if there is one, and the index of the first row of data. Titles come before."""
    width = usual_width(rows)
    if not width:
        return None, len(rows)
    is_heading = heading_test(rows)
    header = None
    for index, row in enumerate(rows):
        if header is None and _numbers_the_units(row, rows[index + 1 :], width, source):
            return row, index + 1
        if is_heading(row) and row.values.size:
            continue
        if is_data(row, width):
            # The first row may be a digit's name above its grid.
            is_caption = len(row) == 1 < width and 1 in map(len, rows[index + 1 :])
            return header, index + is_caption
        is_known = row.cell(0).strip().lower() in KNOWN_TITLES - {"", "#"}
        if is_known and (len(row) == width > 1 or (len(row) > 2 and _is_numbered(row))):
            return row, index + 1
        if len(row) == width or (len(row) == width - 1 and _is_numbered(row)):
            header = row
    return None, len(rows)


def _is_numbered(row: Row) -> bool:
    """Whether a row ends in titles such as u1, u2, which no heading above a table does."""
    return len(row) > 1 and all(re.search(r"\d\s*$", cell) for cell in row.cells[-2:])


def _numbers_the_units(row: Row, below: list[Row], width: int, source: Source) -> bool:
    """Whether this is a header such as “name, 1, 2, 3”."""
    numbers = row.values
    if len(row) < width - 1 or not len(numbers) or not counts_up(numbers):
        return False
    words = [cell.strip().lower() for cell in row.cells if to_number(cell) == TEXT]
    if words and set(words) <= KNOWN_TITLES:
        # An empty corner may be only a margin, which the rows below then share.
        has_corner = any(words) or (below and any(below[0].cells[: len(words)]))
        if has_corner and (numbers[-1] > 1 or not any(words) or words[0] in ("name", "label")):
            return bool(below)
    if numbers[-1] < 2 or not below:
        return False
    is_grey = any(((it.numbers[1:] > 1) & (it.numbers[1:] != TEXT)).any() for it in below[:99])
    if is_grey and len(numbers) < 4 and numbers[0]:
        cause = "this row could be a header or greys; delete it, or give it titles such as u1, u2"
        raise source.error(cause, row.place())
    if is_grey and numbers[0]:  # pandas numbers its columns from 0
        source.note("this row counts the columns, so it was taken for a header", row.place())
    return True
