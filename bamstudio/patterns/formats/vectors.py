"""Vectors as books and programs write them: [1, -1], x = (1 0 1), or + - + -."""

import re

from bamstudio.patterns.formats.cells import TEXT, Row, to_number

_NAMED = re.compile(r"\s*(?:([^\s=:\[({#%][^=:]{0,60}?)\s*[=:]\s*)?(?:(?:np\.)?array(?=\())?(.*)")
_OPENING = re.compile(r"[\[({][\s\[({]*(?:$|[-+−]?[0-9.?]+[\s,;]+[-+−]?[0-9.?]|[-+−][\s,]*[-+−])")
_CLOSING = re.compile(r"[\])}]+(?:\^?T|['ᵀ])?|;|\.\.\.")
_SIGNS = re.compile(r"[-+−–?\s,;]+")
_LEVELS = {"+": "1", "1": "1", "?": "?"}


def vector_rows(lines: list[str]) -> list[Row] | None:
    """A row for each vector, or None if the text has neither brackets nor rows of signs."""
    sample = [_parts(line)[1] for line in lines[:200] if line.strip()]
    signs = [body for body in sample if _SIGNS.fullmatch(body)]
    sign_count = max((len(_sign_cells(body)) for body in signs if "+" in body), default=0)
    numbers = sum(to_number(re.split(r"[\s,;]", body)[0]) != TEXT for body in sample)
    has_signs = sign_count > 1 and (len(signs) + numbers) * 2 > len(sample)
    has_brackets = any(_OPENING.match(body) for body in sample)
    if not has_signs and not has_brackets:
        return None
    # Among signs, the 0 of 1010 is off and not unknown.
    off = "-1" if any(re.search("[-−–]", body) for body in sample) else "0"
    rows: list[Row] = []
    gap = False
    for number, line in enumerate(lines, 1):
        name, body = _parts(line)
        pieces = _CLOSING.split(body) if has_brackets else [body]
        vectors = [cells for piece in pieces if (cells := _cells(piece, sign_count, off))]
        if line.lstrip().startswith(("#", "%", "//")):
            name, vectors = "# " + line.strip().lstrip("#%/ "), []
        elif vectors and all(to_number(cell) == TEXT for cells in vectors for cell in cells):
            name, vectors = line.strip(), []
        if len(vectors) > 1 and ";" in body and all(len(cells) == 1 for cells in vectors):
            vectors = [[cells[0] for cells in vectors]]  # a column vector
        is_open = sum(map(body.count, "[({")) > sum(map(body.count, "])}"))
        if name and len(vectors) == 1 and not is_open:
            rows.append(Row.of(number, [name, *vectors[0]], gap))
            rows[-1].numbers[0] = TEXT
        else:
            for index, cells in enumerate([[name]] * bool(name) + vectors):
                rows.append(Row.of(number, cells, gap and not index))
        gap = not (name or vectors) or bool(re.search(r"[\]}]\s*[\]}]", body))
    return rows


def _parts(line: str) -> tuple[str, str]:
    name, body = _NAMED.match(line.strip()).groups("")  # type: ignore[union-attr]
    return name.strip("\"'"), body.replace('"', "")


def _sign_cells(text: str) -> list[str]:
    return re.findall(r"[^\s,;]", text)


def _cells(piece: str, sign_count: int, off: str) -> list[str]:
    piece = re.sub(r"[\[({]", " ", piece).strip(" \t,")
    cells = _sign_cells(piece)
    # A line of dashes is a rule unless it is as long as the vectors.
    is_signs = _SIGNS.fullmatch(piece) and (
        "+" in piece or len(cells) == (sign_count or len(cells))
    )
    if is_signs or re.fullmatch(r"[01?]{3,}", piece):
        return [_LEVELS.get(cell, "-1" if is_signs else off) for cell in cells]
    return re.findall(r"[^\s,;]+", piece)
