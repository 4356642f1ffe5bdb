"""Numbers and matrices as people type them: -2/3, 0 1; 1 0, or W = 1/3 [[0, 2], [2, 0]]."""

import re
from collections.abc import Iterable
from fractions import Fraction

from bamstudio.core.errors import MAX_VALUE, InputError, plural

Numbers = tuple[float, ...]
_MINUS = str.maketrans(dict.fromkeys("−–—‐‑", "-") | {"⁄": "/", "\ufeff": ""})
_LATEX = (
    (r"\\[dt]?frac\{(.+?)\}\{(.+?)\}", r"\1/\2"),
    (r"\\begin\{\w+\}(\{[clr|]+\})?", "["),
    (r"\\end\{\w+\}", "]"),
    (r"\\left|\\right|\$", ""),
    (r"\\\\", "\n"),
)
_NAME = re.compile(r"^[^=\[(]*=\s*((np\.)?array)?")
_FACTOR = re.compile(r"\s*\(?([-+]?[\d./]+)\)? *[*×·]?\s*(?=[\[(].*[\])]\s*$)", re.DOTALL)
_ROW_END = re.compile(r"[\])}]\s*[,;]?\s*[\[({]")
_NEGATED = re.compile(r"[-−–]\s*[\[(][^\])]*\d[\s,;]+[-+−–\d]")
_BRACKETS = re.compile(r"[\[\](){}|&⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠]")


def read_number(text: str) -> float:
    """Return a typed number, which may be a fraction or have a decimal comma."""
    plain = re.sub(r"\s*([-+/])\s*", r"\1", text.translate(_MINUS).replace(",", "."))
    try:
        above, slash, below = plain.partition("/")
        value = float(above) / float(below if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = float("nan")
    if not abs(value) <= MAX_VALUE:
        cause = "too large" if abs(value) > MAX_VALUE else "not a number, such as 2, -0.5 or -2/3"
        raise InputError(f"“{text.strip()[:20]}” is {cause}")
    return value


def split_numbers(line: str) -> list[str]:
    """Return the numbers of a line as text. Where spaces or semicolons part them, 0,5 is a half."""
    line = re.sub(r"\s*/\s*", "/", re.sub(r"([-+]) +(?=[\d.])", r"\1", line)).strip(" \t,;")
    has_decimal_commas = re.search(r"[^,\s][\s;]+[^,\s]", line) and not re.search(r",\s", line)
    return re.split(r"[\s;]+" if has_decimal_commas else r"[\s,;]+", line) if line else []


def refuse_negated(text: str) -> None:
    """Raise InputError for a minus before a whole list, which would pass for its first value's."""
    if _NEGATED.search(text):
        raise InputError("A minus before the brackets is not read, so give each value its own sign")


def read_matrix(text: str) -> tuple[Numbers, ...]:
    """Return the rows of a typed matrix. A factor before its brackets multiplies every number."""
    text = text.translate(_MINUS)
    for pattern, plain in _LATEX:
        text = re.sub(pattern, plain, text)
    text, factor = _NAME.sub("", text), 1.0
    if found := _FACTOR.match(text):
        text, factor = text[found.end() :], read_number(found[1])
    refuse_negated(text)
    text = _BRACKETS.sub(" ", _ROW_END.sub("\n", text)).strip()
    lines = text.splitlines() if "\n" in text else text.split(";")
    rows = [cells for line in lines if (cells := split_numbers(line))]
    if not rows:
        raise InputError("Type a row of numbers on each line, such as 0 -2/3 1")

    def number(row: int, column: int) -> float:
        try:
            return factor * read_number(rows[row][column])
        except InputError as error:
            place = f"Row {row + 1}, column" if len(rows) > 1 else "Number"
            raise InputError(f"{place} {column + 1}: {error}") from None

    matrix = tuple(tuple(number(i, j) for j in range(len(row))) for i, row in enumerate(rows))
    for index, row in enumerate(matrix, 1):
        if len(row) != len(matrix[0]):
            has = plural(len(row), "number")
            raise InputError(f"Row {index} has {has}, but row 1 has {len(matrix[0])}")
    return matrix


def read_numbers(text: str) -> Numbers:
    """Return a typed row or column of numbers, which may be empty."""
    return sum(read_matrix(text), ()) if text.strip() else ()


def number_text(value: float) -> str:
    """Return a number as it would be typed: a short decimal, or else a fraction if it is one."""
    short, fraction = f"{value + 0.0:.12g}", Fraction(value).limit_denominator(4096)
    return str(fraction) if len(short) > 7 and abs(fraction - value) < 1e-12 else short


def matrix_text(rows: Iterable[Iterable[float]]) -> str:
    """Return a matrix as aligned text that `read_matrix` can read."""
    texts = [list(map(number_text, row)) for row in rows]
    width = max(len(text) for row in texts for text in row)
    return "\n".join("  ".join(text.rjust(width) for text in row) for row in texts)
