"""Separates a table's data rows from its titles, header, captions and ruled lines."""

import math
import re
from dataclasses import dataclass, field, replace

import numpy as np

from bamstudio.patterns.formats.cells import RULE, TEXT, Row, to_number, usual_width
from bamstudio.patterns.formats.columns import KNOWN_TITLES, are_signs, counts_up
from bamstudio.patterns.formats.sizing import is_picture
from bamstudio.patterns.formats.source import Parsed, Source, quoted

_SIZES = re.compile(r"[0-9]{1,6}(?:[\0\s,;x×]+[0-9]{1,6}){1,2}")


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


def is_data(row: Row, width: int) -> bool:
    """Return whether a row holds a pattern, even a malformed one, rather than a title."""
    if row.joined.startswith(("# ", "#\0")) and len(row) != width:
        return False
    if row.values.size and (len(row) == width or (np.abs(row.numbers[1:]) <= 1).any()):
        return True
    words = [word for word in re.split(r"[\0\s,;|]+", row.joined) if word]
    numbers = sum(to_number(word) != TEXT for word in words)
    return numbers * 2 > len(words) and (numbers > 1 or abs(to_number(words[0])) <= 1)


def _headings(rows: list[Row]) -> list[bool]:
    """Return, for each row, whether it is a heading such as “Pattern 1” or “6 5 3”."""
    width = usual_width(rows)
    full = [row for row in rows[:1000] if len(row) == width]
    is_plain = sum(TEXT in row.numbers for row in full) * 2 < len(full)

    def is_heading(row: Row) -> bool:
        numbers = row.values
        if len(numbers) == len(row) <= 4 and (numbers >= 1).all() and numbers.max() > 1:
            return row.line < full[0].line and width in np.r_[numbers, numbers[1:] * numbers[:-1]]
        is_wordy = len(row) < width or len(numbers) * 2 <= len(row)
        starts_with_word = to_number(re.split(r"[\0 ]", row.joined.strip("\0 "))[0]) == TEXT
        return bool(is_plain and starts_with_word and is_wordy and (abs(numbers) <= 1).sum() <= 1)

    return [len(row) not in (1, width) and is_heading(row) for row in rows]


def find_header(rows: list[Row], source: Source) -> tuple[Row | None, int]:
    """Return the header row (or None), and the index of the first row of data."""
    width, is_heading, header = usual_width(rows), _headings(rows), None
    for index, row in enumerate(rows if width else []):
        if header is None and _is_count_header(row, rows[index + 1 :], width, source):
            return row, index + 1
        if is_heading[index] and row.values.size:
            continue
        if is_data(row, width):
            # The first row may be a digit's name above its grid.
            is_caption = len(row) == 1 < width and 1 in map(len, rows[index + 1 :])
            return header, index + is_caption
        is_known = row.cells[0].strip().lower() in KNOWN_TITLES.keys() - {"", "#"}
        if is_known and (len(row) == width > 1 or (len(row) > 2 and _is_numbered(row))):
            return row, index + 1
        is_titles = _is_numbered(row) or (len(row) > 4 and _is_numbered(row, skip=1))
        # pandas may leave out the title of its index, which counts the rows from 0.
        firsts = [it.numbers[0] for it in rows[index + 1 : index + 5] if len(it) == width]
        is_titles = is_titles or (len(row) > 2 and firsts == [0, 1, 2, 3])
        if len(row) == width or (len(row) == width - 1 and is_titles):
            header = row
    return None, len(rows)


def _is_numbered(row: Row, skip: int = 0) -> bool:
    """Return whether a row ends in numbered titles such as u1, u2, and then `skip` others."""
    cells = row.cells[: len(row) - skip]
    return len(row) > 1 and all(re.search(r"\d\s*$", cell) for cell in cells[-2:])


def _is_count_header(row: Row, below: list[Row], width: int, source: Source) -> bool:
    """Return whether a row is a header that numbers the columns, such as “name, 1, 2, 3”."""
    numbers = row.values
    if len(row) < width - 1 or not len(numbers) or not counts_up(numbers):
        return False
    words = [cell.strip().lower() for cell in row.cells if to_number(cell) == TEXT]
    if words and set(words) <= KNOWN_TITLES.keys():
        # An empty first cell is only a margin if the row below also starts with one.
        has_corner = any(words) or (below and any(below[0].cells[: len(words)]))
        if has_corner and (numbers[-1] > 1 or not any(words) or words[0] in ("name", "label")):
            return bool(below)
    if numbers[-1] < 2 or not below:
        is_long = not numbers[0] and len(numbers) == len(row) == width and len(below) > 8
        return is_long and are_signs(np.concatenate([it.numbers for it in below[:999]]))
    is_grey = any(((it.numbers[1:] > 1) & (it.numbers[1:] != TEXT)).any() for it in below[:99])
    if is_grey and len(numbers) < 4 and numbers[0]:
        cause = "this row could be a header or greys; delete it, or give it titles such as u1, u2"
        raise source.error(cause, row.place())
    if is_grey and numbers[0]:  # pandas numbers its columns from 0
        source.note("this row counts the columns, so it was taken for a header", row.place())
    return True


def _are_captions(rows: list[Row]) -> list[bool]:
    """Return, for each row, whether it is a comment, a heading or a single cell."""
    width = max(map(len, rows), default=0)
    is_single = ["\0" not in row.joined.lstrip("\0") for row in rows]  # after any margin
    is_comment = [row.joined.startswith("#") and not is_data(row, width) for row in rows]
    is_lone = [False] * len(rows) if all(is_single) else is_single
    return list(map(any, zip(is_comment, is_lone, _headings(rows), strict=True)))


def split_blocks(rows: list[Row], is_drawing: bool = False) -> list[Block]:
    is_caption = [TEXT in row.numbers for row in rows] if is_drawing else _are_captions(rows)
    blocks = [Block()]
    for row, is_text in zip(rows, is_caption, strict=True):
        if blocks[-1].rows and (is_text or row.follows_gap):
            blocks.append(Block())
        (blocks[-1].above if is_text else blocks[-1].rows).append(row)
    return blocks


def as_grids(blocks: list[Block], found: Parsed, source: Source) -> Parsed:
    """Return one grid for each block, given the table of all their rows in `found`."""
    filled = [block for block in blocks if block.rows]
    height, width = len(filled[0].rows), found.values[0].size
    for block in filled:
        if len(block.rows) != height:
            cause = f"this drawing has {len(block.rows)} rows, but the first has {height}"
            raise source.error(cause, block.rows[0].place())
    names, labels = _captions(filled, [] if blocks[-1].rows else blocks[-1].captions, source)
    if len(filled) == 1 and filled[0].stated_height:
        return Parsed(found.values.reshape(-1, filled[0].stated_height, width), coding=found.coding)
    grids, is_bare = found.values.reshape(-1, height, width), len(filled) == 1 and not labels
    return replace(found, values=grids, names=names, labels=labels, is_bare=is_bare)


def _captions(
    blocks: list[Block], foot: list[Row], source: Source
) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    """Return the names written above the blocks, and the labels written below them."""
    above = [list(block.captions) for block in blocks]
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
        labels = tuple(rows.pop(0).text for rows in below)
    names = [rows[-1].text if rows else "" for rows in above]
    is_one_letter = len(names[0]) == 1 and names[0].isalpha()
    is_title = not any(names[1:]) and (labels or (len(names) > 1 and not is_one_letter))
    return tuple(names) if any(names) and not is_title else None, labels
