"""Parting rows into pictures, and taking names and labels from the captions between them."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bamstudio.patterns.formats.cells import Row
from bamstudio.patterns.formats.sizing import is_picture
from bamstudio.patterns.formats.source import Found, Source, quoted

_SIZES = re.compile(r"[0-9]{1,6}(?:[\0\s,;x×]+[0-9]{1,6}){1,2}")


@dataclass
class Block:
    """A run of rows, with the other lines above it. Lines after the last run get an empty one."""

    above: list[Row] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def captions(self) -> list[Row]:
        return [row for row in self.above if not row.is_rule]

    @property
    def stated_height(self) -> int:
        """The height of stacked grids that a line of sizes such as “6 5 3” gives, or else 0."""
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


def split_blocks(rows: list[Row], is_caption: Callable[[Row], bool]) -> list[Block]:
    blocks = [Block()]
    for row in rows:
        is_text = is_caption(row)
        if blocks[-1].rows and (is_text or row.follows_gap):
            blocks.append(Block())
        (blocks[-1].above if is_text else blocks[-1].rows).append(row)
    return blocks


def as_grids(blocks: list[Block], found: Found, source: Source) -> Found:
    """One pattern for each block, given a table of all their rows."""
    filled = [block for block in blocks if block.rows]
    height, width = len(filled[0].rows), found.values[0].size
    for block in filled:
        if len(block.rows) != height:
            cause = f"this drawing has {len(block.rows)} rows, but the first has {height}"
            raise source.error(cause, block.rows[0].place())
    names, labels = _captions(filled, [] if blocks[-1].rows else blocks[-1].captions, source)
    if len(filled) == 1 and filled[0].stated_height:
        return Found(found.values.reshape(-1, filled[0].stated_height, width), coding=found.coding)
    grids, is_bare = found.values.reshape(-1, height, width), len(filled) == 1 and not labels
    return replace(found, values=grids, names=names, labels=labels, is_bare=is_bare)


def _text(row: Row) -> str:
    return row.text.strip("# ")


def _form(row: Row) -> tuple[bool, int]:
    return _text(row).isdigit(), len(_text(row).split())


def _captions(
    blocks: list[Block], foot: list[Row], source: Source
) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    """The names that stand above the blocks, and the labels that stand below them."""
    above = [list(block.captions) for block in blocks]
    above[0] = [row for row in above[0] if not _SIZES.fullmatch(row.joined.strip())]
    foot = [row for row in foot if not row.joined.startswith("#") and _text(row).lower() != "end"]
    labels = None
    if foot:
        below = [*above[1:], foot]
        # A like caption on the first block makes them all names, and the last one a stray.
        is_cut_short = (
            above[0]
            and not blocks[0].rows[0].follows_gap
            and all(len(rows) == 1 and _form(rows[0]) == _form(above[0][-1]) for rows in below)
        )
        if is_cut_short or not all(below) or (foot[0].follows_gap and len(blocks) == 1):
            raise source.error(f"no drawing follows {quoted(_text(foot[-1]))}", foot[-1].place())
        labels = tuple(_text(rows.pop(0)) for rows in below)
    names = [_text(rows[-1]) if rows else "" for rows in above]
    is_one_letter = len(names[0]) == 1 and names[0].isalpha()
    is_title = not any(names[1:]) and (labels or (len(names) > 1 and not is_one_letter))
    if is_title or not any(names):
        return None, labels
    return tuple(name or str(index) for index, name in enumerate(names, 1)), labels
