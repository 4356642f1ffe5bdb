"""Splitting a table's lines into cells, and cells into numbers."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, product

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.source import Source

TEXT = math.inf  # stands in a row's numbers for a cell that is not one
_SEPARATORS = ("\t", ";", "|", ",", " ")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*|,[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero"), 1.0),
    **dict.fromkeys(("false", "falsch", "faux", "falso"), 0.0),
    **dict.fromkeys(("?", "nan", "na", "n/a", "#n/a"), math.nan),
}
_YES_NO = {"y": 1.0, "yes": 1.0, "n": 0.0, "no": 0.0}
_YES_NO_WORD = re.compile(r"\b(y|yes|n|no)\b", re.IGNORECASE)
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)
_BITS = re.compile(r"[01?]{2,}")
_GROUPS = re.compile(r"(?:(?P<name>[^\W\d][^\0]*)\0)?(?P<bits>[01?]{2,}(?:\0[01?]{2,})+)")
_LIST = re.compile(r"\s*\[[\s\[]*(?:[-+]?\d[-+.\de]*|True|False)[\s,\[\]]+[-+\w][^;]*\]\s*")
_LOOSE_LIST = re.compile(r"\(?[-+]?\d[-+.\de]*(?:,? +[-+]?\d[-+.\de]*)+\)?")
_TITLE_MARK = re.compile(r"[-=*~]{2,}")  # on both sides of a title, as in “=== A ===”
_ITEM = re.compile(r"[^\s,\[\]]+")
RULE = re.compile(r"[-=_*~+#:|/%`\"\u2010-\u2015\u2500-\u257f\0\s]+")


@lru_cache(100_000)  # even a large table has few distinct cells
def to_number(cell: str) -> float:
    """Return a cell's number, NaN for an unknown unit, or `TEXT` for anything else."""
    cell = cell.strip().replace("−", "-").replace("–", "-").removeprefix("'")
    if _NUMBER.fullmatch(cell):
        number = float(cell.replace(",", "."))
        return number if abs(number) < 1e38 else TEXT
    return _WORDS.get(cell.lower(), TEXT)


@dataclass(slots=True)
class Row:
    """A line that is not empty. Its cells are kept as one string, which takes far less memory."""

    line: int
    numbers: Array
    joined: str
    follows_gap: bool
    lines: Sequence[int] = ()  # in a transposed table, each cell's line; `line` is then its column

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def cells(self) -> list[str]:
        return self.joined.split("\0")

    @property
    def values(self) -> Array:
        """Return the row's numbers, leaving out cells of text."""
        return self.numbers[self.numbers != TEXT]

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells)).strip("# \t")

    @classmethod
    def of(cls, line: int, cells: list[str], follows_gap: bool = False) -> "Row":
        numbers = np.fromiter(map(to_number, cells), np.float32, len(cells))
        return cls(line, numbers, "\0".join(cells), follows_gap)

    def place(self, column: int | None = None) -> str:
        if self.lines:
            return f"line {self.lines[column or 0]}, column {self.line}"
        return f"line {self.line}" if column is None else f"line {self.line}, column {column + 1}"


def usual_width(rows: list[Row]) -> int:
    """Return the row length that accounts for the most cells, or 0 if no row has a number."""
    counts = Counter(len(row) for row in rows[:1000] if row.values.size)
    return max(counts, key=lambda width: (width * counts[width], width), default=0)


def check_widths(rows: list[Row], source: Source, model: Row | None = None) -> None:
    """Raise ReadError if a row differs in length from `model`, or else from most rows."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    model = model or next(row for row in rows if len(row) == width)
    for row in rows:
        if len(row) != len(model):
            cause = f"{len(row):,} cells, but line {model.line} has {len(model):,}"
            if row.line == model.line:
                cause = "its vectors differ in length; if they are pairs, read it with read_pairs"
            elif "..." in row.cells:
                cause = "this printout is cut short at “...”; save the table with to_csv"
            elif any(it.cells[:3] == ["0", "1", "2"] for it in [model, *rows[:50]]) and len(
                row
            ) in (
                len(model) - 1,
                len(model) + 1,
            ):
                cause += "; if pandas numbered its rows and columns, delete those numbers"
            elif len(row) < len(model) and not (row.values <= 0).any():
                cause += "; if an empty cell means off, fill it with 0"
            raise source.error(cause, row.place())


def _records(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(lines: list[str]) -> str:
    """Return the separator that yields the most numbers, and then the fewest other cells."""
    filled = [line for line in lines if line.strip(" \t\r\n,;")]
    sample = [line[:2000] for line in filled[:20] + filled[20:][-20:]]

    def score(separator: str) -> tuple[int, int]:
        rows = (next(_records([line], separator, strict=False), []) for line in sample)
        are_numbers = [[to_number(cell) != TEXT for cell in cells] for cells in rows]
        return sum(map(sum, are_numbers)), -sum(it.count(False) for it in are_numbers if any(it))

    best = max(_SEPARATORS, key=score)
    if best == " " and score("\t")[0] * 2 > score(" ")[0]:
        # In tab-separated text, a space separates cells in “0 1”, but not in “letter 1”.
        spaced = (cell.split() for line in sample for cell in line.split("\t"))
        if not any(len(words) > 1 and TEXT not in map(to_number, words) for words in spaced):
            return "\t"
    return best


def split_rows(lines: list[str], source: Source, has_yes_no: bool) -> list[Row]:
    """Return the non-empty lines as rows of cells, without trailing empty cells."""
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    if declared and declared[1] in _SEPARATORS:
        separator, lines = declared[1], ["", *lines[1:]]
    else:
        as_numbers = [_YES_NO_WORD.sub("1", line) for line in lines[:99]] if has_yes_no else lines
        separator = _separator(as_numbers)
    if separator != " ":  # the csv module takes no spaces after a closing quote
        padding = re.compile(f'" +(?=[{separator}]|[\r\n]*$)')
        lines = [line if '""' in line else padding.sub('"', line) for line in lines]
    records = _records(lines, separator, strict=True)
    rows: list[Row] = []
    line, gap = 1, False
    try:
        for cells in records:
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) > 1 and all(cells[1:]) and RULE.fullmatch("".join(cells)):
                cells = []
            elif len(cells) > 2 and cells[0] == cells[-1] and _TITLE_MARK.fullmatch(cells[0]):
                cells = [" ".join(cells[1:-1])]
            if cells:
                rows.append(row := Row.of(line, cells, gap))
                for at, cell in enumerate(cells if has_yes_no else ()):
                    row.numbers[at] = _YES_NO.get(cell.strip().lower(), row.numbers[at])
            line, gap = records.line_num + 1, not cells  # type: ignore[attr-defined]
    except csv.Error as error:
        cause = f"a quotation mark is out of place or never closed ({error})"
        raise source.error(cause, f"line {line}") from None
    return rows


def has_yes_no(lines: list[str]) -> bool:
    """Return whether the table's values are written as Y and N, or as yes and no."""
    words = re.findall(r'[^\s,;|"]+', " ".join(line[:2000] for line in lines[:50]).lower())
    answers = [_YES_NO[word] for word in words if word in _YES_NO]
    return len(set(answers)) == 2 and len(answers) > max(2, len(words) / 3.5)


def _loose_items(cell: str) -> list[str]:
    """Return the values in a cell such as “1 0 1”, “(1, 0, 1)” or “101”, or else none."""
    cell = cell.strip()
    if _LOOSE_LIST.fullmatch(cell):
        return _ITEM.findall(cell.strip("()"))
    return list(cell) if _BITS.fullmatch(cell) else []


def _loose_columns(lines: list[str], separator: str, source: Source) -> list[int]:
    """Return the columns whose cells each hold a whole pattern without square brackets."""
    rows = [row for row in csv.reader(lines[:20], delimiter=separator) if len(row) > 1]
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return []
    if separator == "," and all(re.search(r"\b0,0*[1-9]", ",".join(row)) for row in rows):
        return []  # these are decimal commas
    has_header = not any(re.search(r"\d", cell) for cell in rows[0])
    columns = enumerate(zip(*rows[has_header:], strict=True))
    found = [at for at, column in columns if all(map(_loose_items, column))]
    if source.side is not None:
        return found if has_header else []
    # A short list beside many cells is a note, such as a size. Bits are left to `expand_bits`.
    found = [at for at in found if " " in rows[-1][at].strip()]
    is_pattern = len(found) == 1 and len(_loose_items(rows[-1][found[0]])) > len(rows[0])
    return found if is_pattern and (has_header or separator != "\t") else []


def expand_lists(lines: list[str], source: Source) -> list[list[str]] | None:
    """Return the rows with each cell such as [1, -1, 1] or 1 -1 1 split up, or else None."""
    for separator in "\t,;":
        try:
            loose = _loose_columns(lines, separator, source)
            if not loose and not any("[" in line for line in lines[:50]):
                continue
            rows = list(csv.reader(lines, delimiter=separator))
        except csv.Error:  # `split_rows` will report it, with the line number
            continue
        for row, at in product(rows, loose):
            if items := _loose_items("".join(row[at : at + 1])):
                row[at] = f"[{' '.join(items)}]"
        body = [row for row in rows if any(map(_LIST.fullmatch, row))]
        others = "".join(cell for row in rows for cell in row if not _LIST.fullmatch(cell))
        if not body or len(body[0]) < 2 or re.search(r"\[\s*[-\d[]|[\d\]]\]", others):
            continue
        first, above = body[0], rows[: rows.index(body[0])]
        lists = [at for at, cell in enumerate(first) if _LIST.fullmatch(cell)]
        headers = [row for row in above if len(row) == len(first) and row[lists[-1]].strip()][-1:]
        if not headers and sum(cell.strip()[:1] not in "#%" for cell in first) == len(lists):
            continue  # lists with nothing but comments beside them are read as vectors
        if lists[1:] and source.side is None:
            cause = "each row holds several lists; keep one, or title two x and y and read pairs"
            raise source.error(cause)
        for header, at in product(headers, reversed(lists)):
            header[at : at + 1] = _unit_titles(
                first[at], None if source.side is None else header[at]
            )
        for row in body:
            parts = [_ITEM.findall(cell) if _LIST.fullmatch(cell) else [cell] for cell in row]
            row[:] = chain(*parts)
        return rows
    return None


def _unit_titles(cell: str, side: str | None) -> list[str]:
    """Return a column title for each value in a list. Those of a nested list give its shape."""
    count, height = len(_ITEM.findall(cell)), cell.count("[") - 1
    if side is None and height > 1 and not count % height:
        return [f"r{row + 1}c{column + 1}" for row, column in np.ndindex(height, count // height)]
    return [f"{side or 'u'}_{unit + 1}" for unit in range(count)]


def _joined_groups(rows: list[Row], source: Source) -> list[Row]:
    """Return the rows with bits in groups, such as 0110 1001, joined into one string each."""
    body, options = [row for row in rows[:200] if row.values.size], source.options
    grouped = [_GROUPS.fullmatch(row.joined) for row in body]
    groups = [it["bits"].split("\0") for it in grouped if it]
    # 100 and 110 could be greys, but 010 and 1100 could not.
    are_bits = any(len(it) > 3 or re.match("0..", it) for it in chain(*groups))
    if not are_bits or not all(grouped) or options.maximum:
        return rows
    is_named = all(it and it["name"] for it in grouped) and len(set(map(len, groups[0]))) == 1
    is_sized = len("".join(groups[0])) == math.prod(options.stored_size)
    if not (is_named or is_sized or options.layout == "rows"):
        cause = (
            "its bits come in groups; if each line is one pattern, set the layout to rows; "
            "if it is a pair, put -> between x and y; if these are grids, put one below another"
        )
        raise source.error(cause, body[0].place(), [{"layout": "rows"}])

    def joined(row: Row) -> Row:
        if not (found := _GROUPS.fullmatch(row.joined)):
            return row
        cells = [found["name"], found["bits"].replace("\0", "")]
        return Row.of(row.line, list(filter(None, cells)), row.follows_gap)

    return list(map(joined, rows))


def expand_bits(rows: list[Row], source: Source) -> list[Row]:
    """Return the rows with strings such as 010110 split into one cell for each digit."""
    rows = _joined_groups(rows, source)
    spread = [_split_bits(row, 2) for row in rows]
    # Among other numbers, a short string could be a label or a grey.
    if any(not new and row.numbers[-1] != TEXT for row, new in zip(rows, spread, strict=True)):
        spread = [_split_bits(row, 3) for row in rows]
        if spread.count(None) * 2 >= len(rows):
            return rows
    rows = [new or row for row, new in zip(rows, spread, strict=True)]
    # A header names the string as one column, so it no longer fits.
    has_header = any(spread) and not spread[0] and len(rows[0]) in (2, 3)
    return rows[1:] if has_header and TEXT in rows[1].numbers else rows


def _split_bits(row: Row, shortest: int) -> Row | None:
    """Return the row with its string of bits split into cells, or None unless it has one."""
    cells = row.cells if len(row) <= 3 else []
    strings = [(at, it.strip()) for at, it in enumerate(cells) if _BITS.fullmatch(it.strip())]
    if len(strings) > 1:  # 10 and 11 may number the rows
        strings = [(at, bits) for at, bits in strings if bits not in ("10", "11")]
    if len(strings) != 1:
        return None
    at, bits = strings[0]
    least = shortest if at == len(cells) - 1 < 2 and (not at or shortest == 2) else 4
    spread = Row.of(row.line, [*cells[:at], *bits, *cells[at + 1 :]], row.follows_gap)
    spread.numbers[:at] = spread.numbers[at + len(bits) :] = TEXT
    return spread if len(bits) >= least else None
