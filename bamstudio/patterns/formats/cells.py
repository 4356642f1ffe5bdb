"""Splits delimited lines into rows of cells, and turns cells into numbers."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import plural
from bamstudio.patterns.formats.looks import is_picture
from bamstudio.patterns.formats.source import Source, quoted
from bamstudio.patterns.vectors import sides_among

TEXT = math.inf  # stands in a row's numbers for a cell that is not one
_SEPARATORS = ("\t", ";", "|", ",", " ")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*|,[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "vero", "waar"), 1.0),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar"), 0.0),
    **dict.fromkeys(("?", "nan", "na", "n/a", "#n/a"), math.nan),
}
# Pairs of words for 1 and 0. They are values only where they are many, since F may be a name.
_ANSWERS = [it.split() for it in ("y n", "yes no", "t f", "on off", "j n", "ja nein", "oui non")]
_ANSWERS += [list(it) for it in ("+-", "+–", "✓✗", "✔✘", "✅❌", "☑☐", "☒☐")]
_SMALL_WORDS = {"the", "The", "of", "for", "my", "My", "from", "with", "to", "are", "each"}
_DECLARED = re.compile(r'"?sep=([\t;|, ])"?[,;\t]*[\r\n]*', re.IGNORECASE)
_ENDED = re.compile(r"[\w.?] ?[;,]+\s*$")
BITS = re.compile(r"\s*[01?]{2,}\s*")
# Among other numbers, 100 and 110 could be greys, but 010 and 1100 could not.
_GROUPS = re.compile(r"(?:[^\W\d][^\0]*\0)?(?=.*(?:\b0\d\d|\d{4}))[01?]{2,}(?:\0[01?]{2,})+")
RULE = re.compile(r"[-=_*~+#:|/%`\"\u2010-\u2015\u2500-\u257f\0\s]+")


@lru_cache(100_000)  # even a large table has few distinct cells
def to_number(cell: str) -> float:
    """Return a cell's number, NaN for an unknown unit, or `TEXT` for anything else."""
    cell = cell.strip().replace("−", "-").replace("–", "-").removeprefix("'")
    if _NUMBER.fullmatch(cell):
        number = float(cell.replace(",", "."))
        return number if abs(number) < 1e38 else TEXT
    return _WORDS.get(cell.lower(), TEXT)


def are_values(cells: list[str]) -> bool:
    """Return whether several cells are mostly numbers. Any mistyped one is reported later."""
    return sum(to_number(it) != TEXT for it in cells) > max(1, len(cells) / 2)


def unit_titles(count: int) -> list[str]:
    return [f"u{at + 1}" for at in range(count)]


def as_title(cell: str) -> str:
    """Return a header's cell in a form to compare, such as "x1" for “# X₁”."""
    return unicodedata.normalize("NFKC", cell).strip().lower().removeprefix("# ")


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
            cause = f"{plural(len(row), 'cell')}, but line {model.line} has {len(model):,}"
            cause += f"; check {quoted(row.text)}"
            stems = re.findall(r"(?m)^([^\W\d]+)_?\d+$", f"{row.cells[0]}\n{model.cells[0]}")
            if row.line == model.line or sides_among(stems):  # as x1 and y1 are
                raise source.or_pairs("its vectors differ in length", row.place())
            if len(re.split(r"[\s,;]+", row.text)) == len(model) > len(row):
                cause = f"{quoted(row.text)} has another separator than line {model.line}"
                raise source.error(f"{cause}; part all cells alike", row.place())
            bare, named = sorted((row, model), key=len)
            if len(bare) > 2 and (rest := named.cells[len(bare) :]) and not rest[0].strip():
                cause = (
                    f"{quoted(' '.join(rest).strip())} stands to the right of the table; delete it"
                )
                raise source.error(f"{cause} if it is a note", named.place(len(named) - 1))
            units = [to_number(it) for it in row.cells[1:] if it]
            are_ticks = bool(units) and all(0 < it < TEXT for it in units) and row.numbers[0] > 0
            if row.values.size == model.values.size and (all(named.cells[1:]) or not are_ticks):
                cause = (
                    f"{quoted(named.text)} has more text beside its values than line {bare.line}; "
                    "name every row, or put a grid's name above it, and leave out any weights"
                )
                raise source.error(cause, named.place())
            if 2 * row.values.size < len(row) > 2 and row is rows[-1]:
                cause += ", and if it is a note, delete it or put # before it"
            elif are_ticks:
                cause += ", and if an empty cell means off, fill it with 0"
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
    for other in (it for it in "\t|" if best == " " and score(it)[0] * 2 > score(" ")[0]):
        # Between tabs or bars, a space separates cells in “0 1”, but not in “letter 1”.
        spaced = (cell.split() for line in sample for cell in line.split(other))
        if not any(len(words) > 1 and TEXT not in map(to_number, words) for words in spaced):
            return other
    return best


def split_rows(lines: list[str], source: Source, separator: str = "") -> list[Row]:
    """Return the non-empty lines as rows of cells, without untitled empty cells at the end."""
    words = answer_words(lines)
    if lines and (declared := _DECLARED.fullmatch(lines[0])):
        separator, lines = declared[1], ["", *lines[1:]]
    if not separator:  # a semicolon or a comma may end each row, whatever parts its cells
        cut = [it.rstrip(";, \t\r\n") + "\n" if _ENDED.search(it[-9:]) else it for it in lines]
        word = rf"(?i)(?<!\w)({'|'.join(map(re.escape, words))})(?!\w)"
        as_numbers = [re.sub(word, "1", it) for it in cut[:99] if words]
        separator = _separator(as_numbers or cut)
        is_own = (it.rstrip("\r\n").endswith(separator) and separator != " " for it in lines)
        lines = [it if own else plain for it, plain, own in zip(lines, cut, is_own, strict=True)]
    if separator != " ":  # the csv module takes no spaces after a closing quote
        padding = re.compile(f'" +(?=[{separator}]|[\r\n]*$)')
        lines = [line if '""' in line else padding.sub('"', line) for line in lines]
    records = _records(lines, separator, strict=True)
    rows: list[Row] = []
    line, gap = 1, False
    header = (0, 0)  # its count of fields, and of cells up to its last title
    try:
        for cells in records:
            fields = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) > 2 and not header[0]:
                header = fields, len(cells) if to_number(cells[-1]) == TEXT else 0
            elif len(cells) > 2 and fields == header[0] and to_number(cells[-1]) != TEXT:
                cells += [""] * (header[1] - len(cells))
            is_rule = len(cells) > 1 and all(cells[1:]) and RULE.fullmatch("".join(cells))
            if is_rule and cells[-1].strip() not in words:
                cells = []
            if separator == " " and _is_prose(cells):
                cells = [" ".join(cells)]
            if cells:
                rows.append(row := Row.of(line, cells, gap))
                for at, cell in enumerate(cells if words else ()):
                    row.numbers[at] = words.get(cell.strip().lower(), row.numbers[at])
            line, gap = records.line_num + 1, not cells  # type: ignore[attr-defined]
    except csv.Error as error:
        cause = f"a quotation mark is out of place or never closed ({error})"
        raise source.error(cause, f"line {line}") from None
    return _with_names_joined(rows) if separator == " " else rows


def _is_prose(words: list[str]) -> bool:
    """Return whether words are a comment or a sentence, which only by chance has one a column."""
    is_marked = words[:1] in (["#"], ["%"], ["//"]) or words.count("=") > 1
    is_marked = is_marked or not _SMALL_WORDS.isdisjoint(words[:20])
    return (
        is_marked
        and 2 * sum(it[-1:].isdigit() for it in words) < len(words)
        and TEXT in map(to_number, words[-2:])
    )


def _with_names_joined(rows: list[Row]) -> list[Row]:
    """Return the rows with their first words as one name, if only that makes them of one length."""
    words = {
        at: int((it.numbers != TEXT).argmax()) for at, it in enumerate(rows) if it.values.size > 1
    }
    counts, rests = set(words.values()), {len(rows[at]) - it for at, it in words.items()}
    if 0 in counts or len(rests) > 1:
        return rows
    firsts, seconds = ({rows[at].cells[it] for at in words} for it in (0, 1))
    # “letter A” and “red fox” are names, but a second word that repeats is a label.
    are_phrases = len(seconds) == len(words) and all(it[1:].isalpha() for it in firsts)
    is_one_name = counts == {2} and len(words) > 1 and (len(firsts) == 1 or are_phrases)
    is_one_name &= all(it.values.size or len(it) < 4 for it in rows)  # no header titles them
    if len(counts) < 2 and not is_one_name:
        return rows
    for at, count in words.items():
        row = rows[at]
        rows[at] = replace(
            row, numbers=row.numbers[count - 1 :], joined=row.joined.replace("\0", " ", count - 1)
        )
    return rows


def answer_words(lines: list[str]) -> dict[str, float]:
    """Return the words that stand for 1 and 0, such as T and F, if the cells are made of them."""
    words = re.findall(r'[^\s,;|"]+', " ".join(line[:2000] for line in lines[:50]).lower())
    if sum(map(len, set(words))) == 2 and is_picture(len(lines), len(words) // len(lines)):
        return {}  # they may be the symbols of one drawing
    for on, off in _ANSWERS:
        counts = words.count(on), words.count(off)
        if all(counts) and sum(counts) > max(2, len(words) / 3.5, words.count("1")):
            return {on: 1.0, off: 0.0}
    return {}


def with_bits_spread(rows: list[Row], source: Source) -> list[Row]:
    """Return the rows with a cell for each digit, if most hold a string such as 010110."""
    values = [row.values for row in rows[:200] if row.values.size > 1]
    are_triples = values[1:] and all(np.isin(it, (100, 101, 110, 111)).all() for it in values)
    if are_triples or any(_GROUPS.fullmatch(row.joined) for row in rows[:200]):
        if source.options.maximum:
            return rows
        raise source.error(
            "its bits come in groups; join those of each pattern, give each pattern a line, stack "
            "letters that stand side by side, put -> between x and y, or for greys, give “maximum”"
        )
    strings = [
        max(filter(BITS.fullmatch, row.cells if row.values.size <= 3 else ()), key=len, default="")
        for row in rows
    ]
    data = [
        (row, it.strip()) for row, it in zip(rows, strings, strict=True) if it or row.values.size
    ]
    longest = max((len(it) for _, it in data), default=0)
    is_clear = longest > 3 or any(it.startswith("0") for _, it in data)  # 101 could be a grey
    is_alone = all(row.values.size <= 1 for row, it in data if it)
    if sum(bool(it) for _, it in data) * 2 <= len(data) or not (is_clear or is_alone):
        return rows
    full, bits = max(data, key=lambda it: len(it[1]))
    at = [it.strip() for it in full.cells].index(bits)
    column = [(row, row.cells[at].strip()) for row, _ in data if len(row) == len(full) > 1]
    for row, it in column if not any(re.match(r"0\d", it) for _, it in column) else ():
        if re.fullmatch("[01]+", it) and len(it) < longest:
            cause = f"{quoted(it)} has fewer bits than {quoted(bits)}; a spreadsheet drops leading"
            raise source.error(f"{cause} zeros, so give each bit a cell of its own", row.place())

    def spread(row: Row, string: str) -> Row:
        if len(bits := string.strip()) < min(3, longest):  # 10 may be a label
            return row
        cells, at = row.cells, row.cells.index(string)
        new = Row.of(row.line, [*cells[:at], *bits, *cells[at + 1 :]], row.follows_gap)
        new.numbers[:at] = new.numbers[at + len(bits) :] = TEXT
        return new

    rows, first = list(map(spread, rows, strings)), next(n for n, it in enumerate(strings) if it)
    if first and len(header := rows[first - 1]) == len(full) > 1:  # it has one title for the bits
        titles = header.cells
        titles[at : at + 1] = unit_titles(longest)
        rows[first - 1] = Row.of(header.line, titles)
    return rows


def with_signs_apart(lines: list[str]) -> list[str]:
    """Return rows of ±1 that run together, as “%2d” prints them, with a space after each value."""
    filled = [line.rstrip() for line in lines[:200] if line.strip()]
    are_signs = all(re.fullmatch(r"(?: *(?:- ?)?1)+", line) for line in filled)
    text = "\n".join(filled)
    rest, dashes = re.subn("(?m)^ *- ", "", text)
    if are_signs and dashes == len(filled) and "-1" in rest and "- " not in rest:
        return [line.lstrip(" ").removeprefix("- ") for line in lines]  # those are bullets
    if not (are_signs and filled[1:] and re.search("1-|- ", text)):
        return lines
    is_ragged = " " in "".join(filled) or len(set(map(len, filled))) > 1  # unlike a drawing
    if not is_ragged or len({line.count("1") for line in filled}) > 1:
        return lines
    return [line.replace("- ", "-").replace("1", "1 ") for line in lines]
