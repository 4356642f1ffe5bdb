"""Vectors as people type them: 1 -1 1, x = (1, −1, 1), +-+ or 101."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.patterns.matrices import read_number, refuse_negated, split_numbers

_PLAIN = str.maketrans({**dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("()[]{}<>⟨⟩,&\ufeff", " ")})
_NAME = re.compile(r"^[^=]*=")
_TRANSPOSED = re.compile(r"(\^?T|[ᵀ⊤'′])\s*$")
SIGNS = re.compile(r"[-+−–?\s,;]+")
ARROW = re.compile(r"<?(?:-+|=+)>|[→↔⇄⟶↦⇒⇔|]")
# The separator between x and y in “x1 = (1, -1), y1 = (1, 1)”.
SECOND_NAME = re.compile(
    r"(?<![:\s])(?:[,;\s]|and\b)+(?!dtype|device)(?=[^\W\d]\w*(?:\(\w+\))?\s*=)"
)
_SIDES = (
    "x y, s t, a b, p t, x t, in out, input output, input target, inputs outputs, inputs targets, "
    "cue response, cues responses, stimulus response, key value, keys values"
)
SIDE_WORDS = [pair.split() for pair in _SIDES.split(",")]
_SIDE_NAME = re.compile(r"\b([a-z]+)[^a-z=:]*[=:][^=:]*$")
_SIDE_COLON = re.compile(
    rf"(?i)\b({_SIDES.replace(',', '').replace(' ', '|')}) ?(\d*) ?:(?= *[-+−\d(\[])"
)


def sides_among(words: Iterable[str]) -> list[list[str]]:
    """Return each pair of names for the two sides, such as x and y, that is among the words."""
    own = set(map(str.lower, words))
    return [pair for pair in SIDE_WORDS if own >= set(pair)]


def with_sides_equated(line: str) -> str:
    """Return a line such as “x: 1 -1, y: 1 1” as “x= 1 -1, y= 1 1”, and any other unchanged."""
    equated, count = _SIDE_COLON.subn(r"\1\2=", line)
    return equated if count == 2 else line


def split_sides(lines: list[str], mark: re.Pattern[str] | None = None) -> list[list[str]]:
    """Return each line's parts, with x first if they are named as sides, as in “y = …, x = …”."""
    marks = [mark or (ARROW if ARROW.search(line) else SECOND_NAME) for line in lines]
    found = [it.split(line.strip()) for it, line in zip(marks, lines, strict=True)]
    words = [["".join(_SIDE_NAME.findall(it.lower())) for it in parts] for parts in found]
    used = {word for own in words if len(own) == 2 and all(own) for word in own}
    for own, parts, it in zip(words, found, marks, strict=True):
        are_letters = it is ARROW and len(own[0]) == 1 and own[0] != "y"  # as in “B = … → A = …”
        if own[::-1] in SIDE_WORDS and set(own) == used and not are_letters:
            parts.reverse()
    return found


def read_vector(
    text: str,
    binary: bool = False,
    cue: bool = False,
    real: bool = False,
    blank: bool = False,
    grey: bool = False,
) -> Array:
    """Return typed values as a grid in [−1, 1]. Semicolons separate its rows.

    Numbers run from 0 to 1 where there is a 0 and no minus, or with `binary`. A `cue` may have
    unknown units, which are NaN: `?`, or a 0 among negative numbers. With `blank`, zeros alone are
    unknown too, unless `binary`. With `grey`, a 0 among negative numbers is mid-grey. With
    `real`, any numbers are taken as they are.
    """
    body, is_transposed = _TRANSPOSED.subn("", _NAME.sub("", text))
    refuse_negated(body)
    body = body.translate(_PLAIN)
    rows = [_numbers(line, real) for line in re.split(r"[;\n]", body) if line.strip()]
    if not rows:
        raise InputError("Type a value for each unit, such as 1 -1 1 or 101")
    if len({len(row) for row in rows}) > 1:
        raise InputError("The rows between the semicolons differ in length")
    values = np.array(rows, np.float32)
    if values.shape[1] == 1 or (is_transposed and len(values) > 1):  # a vector is always a row
        values = values.T
    real = real or (grey and bool((values < 0).any()))
    if not real and ((values < 0).any() or (blank and not binary and not (values > 0).any())):
        if not cue and (values == 0).any():
            raise InputError("A pattern uses either 1 and -1, or 1 and 0, but this mixes them")
        values[values == 0] = np.nan
    elif not real and (binary or (values == 0).any()):
        values = 2 * values - 1
        values[values == 0] = 0.01  # exactly 0 would read as unknown
    if not cue and np.isnan(values).any():
        raise InputError("Only a cue may have unknown units")
    return values


def split_units(text: str, off: str = "0") -> list[str]:
    """Return a vector's values as text. Signs and bits need nothing between them."""
    if SIGNS.fullmatch(text) or re.fullmatch(r"\s*[01?]{2,}\s*", text):
        levels = {"+": "1", "1": "1", "0": off, "?": "?"}
        return [levels.get(it, "-1") for it in re.findall(r"[^\s,;]", text)]
    return split_numbers(text.strip())


def _numbers(line: str, real: bool) -> list[float]:
    if not real and re.fullmatch(r"([+-]?1|\?)+|[01?]+", tight := "".join(line.split())):
        line = re.sub("([01?])", r"\1 ", tight)  # the spaces may be missing
    words = line.split() if real else split_units(line)
    for word in words:
        if not (real or word == "?" or abs(read_number(word)) <= 1):
            raise InputError(f"Expected values from -1 to 1, such as 1 -1 1 or 101, not “{word}”")
    return [np.nan if word == "?" else read_number(word) for word in words]


def unit_text(value: float, binary: bool = False, grey: bool = False) -> str:
    """Return one unit's value as it would be typed, with ? for NaN and, unless `grey`, for 0."""
    text = f"{(value + 1) / 2 if binary else value:.3g}"
    return text.replace("nan", "?") if value or grey else "?"


def vector_text(values: Array, binary: bool = False, real: bool = False, grey: bool = False) -> str:
    """Return a grid as text that `read_vector` can read. Among `real` numbers, NaN is unknown."""
    if real:
        rows = (" ".join(str(unit).removesuffix(".0") for unit in row) for row in values)
        return "; ".join(rows).replace("nan", "?")
    return "; ".join(
        " ".join(unit_text(unit, binary, grey) for unit in row) for row in values.tolist()
    )


def sides_in(text: str, otherwise: int) -> int:
    """Return 2 if typed lines have arrows, 1 if each holds one vector, and else `otherwise`."""
    lines = [with_sides_equated(it).rpartition(":")[2].strip() for it in text.splitlines()]
    if any(map(ARROW.search, lines)):
        return 2
    return otherwise if any(map(SECOND_NAME.search, lines)) else 1


def read_vector_lines(
    text: str, sides: int, binary: bool = False, real: Collection[str] = ()
) -> tuple[list[str], list[list[Array]]]:
    """Return the names, and each layer's vectors, from lines such as `A: 1 -1 1 → 1 -1`."""
    names: list[str] = []
    found: list[list[Array]] = [[] for _ in range(sides)]
    lines = [with_sides_equated(line).rpartition(":") for line in text.splitlines()]
    for number, parts in enumerate(split_sides([rest for *_, rest in lines]), 1):
        name, colon, rest = lines[number - 1]
        if not (colon or rest.strip()):
            continue
        try:
            if len(parts) != sides:
                raise InputError(
                    "This model stores pairs, so write x, an arrow and y, as in 1 -1 1 -> 1 -1"
                    if sides == 2
                    else "This model stores single patterns, so write one vector and no arrow"
                )
            for side, part, vectors in zip("xy", parts, found, strict=False):
                vectors.append(read_vector(part, binary, real=side in real))
                if (size := vectors[-1].size) != vectors[0].size:
                    first = vectors[0].size
                    raise InputError(f"{side} has length {size}, but the first had {first}")
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
        given = (part.rpartition("=")[0].strip() for part in parts)
        names.append(name.strip() or " → ".join(it for it in given if it not in {"", "x", "y"}))
    if not names:
        raise InputError("Type at least one line")
    return names, found
