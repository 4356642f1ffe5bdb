"""Letters drawn in # and ., with an empty line or a name between one and the next."""

import re

import numpy as np

from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import Found, Source, quoted

_ROW = re.compile(r"[#.?]+|[#.?](?:[ \t,;][#.?])+")
_NUMBERS = re.compile(r"\d[\s,;|]+[-+−]?[\d?]|\?[\s,;|]+[-+−]?\d|^[01]{3}")
_LEVELS = {"#": 1.0, ".": -1.0, "?": np.nan}


def is_drawn(lines: list[str]) -> bool:
    """Whether drawn rows outnumber rows of numbers; a table may have a rule of hashes."""
    sample = [line.strip() for line in lines[:200]]
    drawn = sum(bool(_ROW.fullmatch(line) and ("#" in line or "." in line)) for line in sample)
    return drawn > 0 and drawn >= sum(bool(_NUMBERS.search(line)) for line in sample)


def read(lines: list[str], source: Source) -> Found:
    blocks: list[list[tuple[int, str]]] = []
    names: list[str] = []
    name, is_open = "", False
    for number, line in enumerate(map(str.strip, lines), 1):
        if _ROW.fullmatch(line):
            if not is_open:
                blocks.append([])
                names.append(name)
            blocks[-1].append((number, re.sub("[^#.?]", "", line)))
            name, is_open = "", True
        elif sum(map(line.count, "#.")) * 2 > len("".join(line.split())):
            cause = f"{quoted(line)} is not a row of # for ink and . for paper"
            raise source.error(cause, f"line {number}")
        else:
            name, is_open = line.removeprefix("# ").removesuffix(":") or name, False
    height, width = len(blocks[0]), len(blocks[0][0][1])
    for block in blocks:
        for number, row in block:
            if len(row) != width:
                cause = f"{len(row)} cells, but line {blocks[0][0][0]} has {width}"
                raise source.error(cause, f"line {number}")
        if len(block) != height and source.options.layout != "rows":
            cause = f"this drawing has {len(block)} rows, but the first has {height}"
            raise source.error(cause, f"line {block[0][0]}")
    if name:
        raise source.error(f"no drawing follows {quoted(name)}", f"after line {blocks[-1][-1][0]}")
    rows = [row for block in blocks for row in block]
    by_rows = source.options.layout == "rows"
    if not by_rows and height == 1 and len(blocks) > 1 and not all(names):
        cause = "empty lines part every row; remove them, or set the layout to rows"
        raise source.error(cause, f"line {rows[0][0] + 1}")
    shape = (len(rows), width) if by_rows else (len(blocks), height, width)
    final_shape(shape[0], shape[1:], source)
    numbers = np.fromiter((_LEVELS[cell] for _, row in rows for cell in row), np.float32)
    values = to_ink(numbers.reshape(-1, width), source, lambda at: f"line {rows[at[0]][0]}")
    is_named = any(names) and len(names) == shape[0]
    filled = tuple(name or str(index) for index, name in enumerate(names, 1))
    return Found(values.reshape(shape), filled if is_named else None)
