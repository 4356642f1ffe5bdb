"""Splitting a table's lines into cells, and cells into numbers."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.limits import MAX_CELLS, MAX_PATTERNS
from bamstudio.patterns.formats.source import Source

TEXT = math.inf  # stands in a row's numbers for a cell that is not one
_SEPARATORS = ("\t", ";", "|", ",", " ")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*|,[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(("?", "nan", "na", "n/a", "#n/a"), math.nan)
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)
_BITS = re.compile(r"[01?]{2,}")


def to_number(cell: str) -> float:
    """A cell's number, NaN for an unknown unit, or `TEXT`."""
    cell = cell.strip().replace("−", "-").replace("–", "-").removeprefix("'")
    if _NUMBER.fullmatch(cell):
        number = float(cell.replace(",", "."))
        return number if abs(number) < 1e38 else TEXT
    return _WORDS.get(cell.lower(), TEXT)


class _Numbers(dict[str, float]):
    """Remembers conversions, since even a large table has few distinct cells."""

    def __missing__(self, cell: str) -> float:
        number = to_number(cell)
        if len(self) < 100_000:
            self[cell] = number
        return number


@dataclass(slots=True)
class Row:
    """A line that is not empty. Its cells are kept as one string, which takes far less memory."""

    line: int
    numbers: Array
    joined: str
    follows_gap: bool

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def cells(self) -> list[str]:
        return self.joined.split("\0")

    def cell(self, column: int) -> str:
        return self.joined.split("\0", column + 1)[column]

    def place(self, column: int | None = None) -> str:
        return f"line {self.line}" if column is None else f"line {self.line}, column {column + 1}"


def _records(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(lines: list[str]) -> str:
    """The separator that yields the most numbers, and then the fewest other cells."""
    filled = [line for line in lines if line.strip(" \t\r\n,;")]
    sample = [line[:2000] for line in filled[:20] + filled[20:][-20:]]

    def score(separator: str) -> tuple[int, int]:
        numbers = others = 0
        for line in sample:
            cells = next(_records([line], separator, strict=False), [])
            found = sum(to_number(cell) != TEXT for cell in cells)
            numbers += found
            others += len(cells) - found if found else 0
        return numbers, -others

    return max(_SEPARATORS, key=score)


def split_rows(lines: list[str], source: Source) -> list[Row]:
    """The rows that hold anything, without the empty cells at their ends."""
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    if declared and declared[1] in _SEPARATORS:
        separator, lines = declared[1], ["", *lines[1:]]
    else:
        separator = _separator(lines)
    if separator != " ":  # the csv module takes no spaces after a closing quote
        padding = re.compile(f'" +(?=[{separator}]|[\r\n]*$)')
        lines = [
            padding.sub('"', line) if '" ' in line and '""' not in line else line for line in lines
        ]
    records = _records(lines, separator, strict=True)
    convert = _Numbers().__getitem__
    rows: list[Row] = []
    line, total, gap = 1, 0, False
    try:
        for cells in records:
            while cells and not cells[-1].strip():
                cells.pop()
            total += len(cells)
            if total > MAX_CELLS + 4 * MAX_PATTERNS:  # room for names and labels
                raise source.error(f"it is past the limit of {MAX_CELLS:,} cells", f"line {line}")
            if cells:
                numbers = np.fromiter(map(convert, cells), np.float32, len(cells))
                rows.append(Row(line, numbers, "\0".join(cells), gap))
            line, gap = records.line_num + 1, not cells  # type: ignore[attr-defined]
    except csv.Error as error:
        cause = f"a quotation mark is out of place or never closed ({error})"
        raise source.error(cause, f"line {line}") from None
    return rows


def spread_bits(rows: list[Row]) -> list[Row]:
    """Give each digit of strings such as 010110 a cell, if that is how all the rows are written."""
    if any(len(row) > 2 and row.numbers[-1] != TEXT for row in rows):
        return rows
    numeric = [row for row in rows if row.numbers[-1] != TEXT or _BITS.fullmatch(row.cells[-1])]
    if not all(
        (len(row) == 1 or (len(row) == 2 and not _BITS.fullmatch(row.cell(0))))
        and _BITS.fullmatch(row.cells[-1].strip())
        for row in numeric
    ):
        return rows
    for row in numeric:
        *name, bits = row.cells
        cells = [*name, *bits.strip()]
        row.numbers = np.array([*[TEXT] * len(name), *map(to_number, bits.strip())], np.float32)
        row.joined = "\0".join(cells)
    lines = {row.line for row in numeric}
    # A header names the string as one column, so it no longer fits.
    return [row for row in rows if row.line in lines or len(row) != 2 or row is not rows[0]]
