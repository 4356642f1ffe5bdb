"""Turning letters drawn in any two symbols into rows of cells. One symbol may be a space."""

import math
import re
import unicodedata
from collections import Counter
from itertools import groupby
from statistics import mode

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_CELLS
from bamstudio.patterns.formats.cells import TEXT, Row, to_number
from bamstudio.patterns.formats.source import Source, quoted

_BACKGROUNDS = " .·⋅∙_-−–░□▫◻⬜○◯⚪☆☐,'`:~0oOwWfFnN✗✘↓"  # the earlier of two is background
_FRAMED = re.compile(r"""\s*([|"'])([^"']*)\1,?\s*""")
_NUMBERS = re.compile(r"\d[\s,;|]+[-+−]?[\d?]|\?[\s,;|]+[-+−]?\d|^\s*[01]{3}")
_NAME = re.compile(r"# \w+|\w:")
_OF_X = re.compile(r"[xX.,;\s]+")
_SAMPLE = 400


def ink_and_paper(counts: Counter[str]) -> tuple[str, str]:
    """Return the (ink, background) symbols. If neither is a usual background, ink is rarer."""
    paper, *ink = sorted(counts, key=lambda it: ((_BACKGROUNDS + it).index(it), -counts[it]))
    return (ink[0], paper) if ink else ("", paper) if paper in " .0" else (paper, " ")


def symbols_as_numbers(cells: Array, source: Source) -> Array:
    """Return an array of single characters as ±1, with NaN for “?”."""
    counts = Counter(np.sort(cells[(cells != "?") & (cells != "")]).tolist())
    if not 1 <= len(counts) <= 2:
        raise source.error(f"expected numbers or two symbols, not {quoted(''.join(counts))}")
    return np.select([cells == "?", cells == (ink_and_paper(counts)[0] or "?")], [np.nan, 1], -1)


def drawn_rows(lines: list[str], source: Source) -> tuple[list[Row], str] | None:
    """Return a drawing's rows of ±1 and captions, and `Scale.symbols`, or None if it is none."""
    # A long line is cut short, but not between a number and its sign.
    sample = [it[:_SAMPLE].rstrip("-+−") if it[_SAMPLE:] else it for it in lines[:_SAMPLE]]
    separator = _separator(sample)
    plain = [_plain(line, separator) for line in sample]
    crosses = "".join(text for text in plain if _OF_X.fullmatch(text) and len(text) > 1)
    has_paper = "." in crosses or (" " if separator else "  ") in crosses
    if has_paper and "x" in crosses and "X" in crosses:  # both are ink
        lines = [it.upper() if _OF_X.fullmatch(it) else it for it in lines]
        plain = [it.upper() if _OF_X.fullmatch(it) else it for it in plain]
    if not (symbols := _symbols(plain)) or (separator and all(map(str.isdigit, symbols))):
        return None  # digits between separators are a table's numbers
    ink, paper = symbols
    levels = {ink: 1.0, paper: -1.0, "?": np.nan}
    allowed, texts = {*levels, " "}, [_plain(line, separator) for line in lines]
    if ink and unicodedata.east_asian_width(ink) == "W" and not separator:  # as wide as two spaces
        is_doubled = " " not in "".join(it.rstrip().replace("  ", "") for it in texts if ink in it)
        texts = [it.replace("  ", " ") for it in texts] if is_doubled else texts
    may_be_in_a_row = paper != " " and not separator
    numbered = _one_below_another(texts, allowed) if may_be_in_a_row else list(enumerate(texts, 1))
    texts = [text for _, text in numbered]
    kinds = "".join(_kind(text, allowed) for text in texts)
    if paper == " ":
        cells, kinds = _on_blank_paper(texts, kinds, separator, source)
    else:
        cells = [text.replace(" ", "") for text in texts]
        kinds = _without_lookalikes(cells, kinds, paper)
    drawn = [own for own, kind in zip(cells, kinds, strict=True) if kind == "r"]
    # If rows are padded with background, an extra long row is a typo and not the width.
    is_padded = paper != " " and any(own.endswith(paper) for own in drawn)
    width = (mode if is_padded else max)(list(map(len, drawn)) or [0])
    source.check_limit(len(drawn) * width, MAX_CELLS, "cells")
    rows: list[Row] = []
    for (number, text), own, kind, last in zip(numbered, cells, kinds, "r" + kinds, strict=False):
        if kind == "r":
            # A short row that ends in background has lost a cell, so it is left to be reported.
            own = own if is_padded and own.endswith(paper) else own.ljust(width, paper)
            rows.append(Row(number, np.array([levels[it] for it in own], "f4"), own, last == " "))
        elif kind == "c":
            rows.append(Row(number, np.array([TEXT]), text.strip().removesuffix(":"), last == " "))
            if _is_mistyped(text.replace(" ", ""), rows[-3:], symbols, width):
                on, off = ("a space" if symbol == " " else symbol or "#" for symbol in symbols)
                cause = f"{quoted(text)} is not a row of {on} for ink and {off} for paper"
                raise source.error(cause, f"line {number}")
    return (rows, "" if paper in _BACKGROUNDS else ink + paper) if drawn else None


def _kind(text: str, allowed: set[str]) -> str:
    """Return r for a row, c for a caption, n for a name that could be a row, or " " for a gap."""
    if not (text := text.strip()) or set(text) - allowed:
        return "c" if text else " "
    return "n" if len(text) == 1 and text.isalnum() else "r"


def _separator(lines: list[str]) -> str:
    """Return the character between the cells of a drawing, or "" if there is none."""
    lines = [it[2] if (it := _FRAMED.fullmatch(line)) else line for line in lines]
    runs = sum(bool(re.search(r'([^\s,;|="-])\1', line)) for line in lines)

    def parted(separator: str) -> int:
        split = (line.split(separator) for line in lines if separator in line)
        return sum(all(len(cell.strip().strip('"')) <= 1 for cell in cells) for cells in split)

    best = max("\t,;|", key=parted)
    rows = [it for it in map(str.strip, lines) if it[1:]]
    is_paper = len(set(map(len, rows))) == 1 and any(set(it) == {it[0]} != {best} for it in rows)
    return best if parted(best) > runs and not is_paper else ""


def _plain(line: str, separator: str) -> str:
    """Return a line with one character for each cell, and no frame or quotation marks."""
    line = line.rstrip("\r\n").replace("\ufe0f", "").replace("[]", "██")
    if (framed := _FRAMED.fullmatch(line)) and framed[1] != separator:
        line = framed[2]
    if separator:
        cells = [cell.strip().strip('"') for cell in line.split(separator)]
        if max(map(len, cells)) > 1 or len(set(cells)) > 4:
            return " ".join(filter(None, cells))
        return "".join(cell or " " for cell in cells)
    return re.sub(r"\s", " ", line.expandtabs())


def _symbols(lines: list[str]) -> tuple[str, str] | None:
    """Return the (ink, background) symbols, or None if the lines are not a drawing."""
    filled = [(line, set(line) - {" ", "?"}) for line in lines if line.strip()]
    simple = [own for line, own in filled if len(own) <= 2 and not _NAME.fullmatch(line.strip())]
    counts = Counter(symbol for own in simple for symbol in sorted(own))
    if not counts:
        return None
    # Distinct lines count twice, so that a repeated divider is not taken for the drawing.
    variety = Counter(it for own in dict(filled).values() if len(own) <= 2 for it in own)
    first = max(counts, key=lambda it: (counts[it] + variety[it], it in "#."))
    beside = Counter(symbol for own in simple if first in own for symbol in sorted(own - {first}))
    second = max(beside, key=lambda it: (beside[it], it in "#."), default=first)
    is_pair = beside[second] * 5 >= counts[first] or {first, second} <= set("#.01-+−")
    used = {first, second} if is_pair else {first}
    if first in "#." and len(used) == 1:
        used |= {symbol for symbol in "#." if {symbol} in simple}
    rows = [line for line, own in filled if own <= used]
    others = [line for line, own in filled if not own <= used]
    if not rows or len(rows) < sum(bool(_NUMBERS.search(line)) for line in others):
        return None
    shapes = {tuple(map(len, row.split())) for row in rows}
    if not used <= set("#."):
        cells = sum(map(sum, shapes))
        is_small = cells < 3 or (len(rows) < 2 and (others or cells < 4))
        are_rules = len(used) == len(shapes) == 1 and not first.isalnum() and others
        if is_small or are_rules or len(rows) * 2 < len(others):
            return None
        below = lines[lines.index(rows[0]) :]
        has_table = any(_NUMBERS.search(line) for line in set(below) & set(others))
        if any(map(str.isdigit, used)) and (has_table or _are_numbers(rows, used, len(shapes))):
            return None
    if len(used) == 1 and len(shapes) > 1:
        return first, " "
    return ink_and_paper(Counter(it for row in rows for it in row if it in used))


def _are_numbers(rows: list[str], used: set[str], shape_count: int) -> bool:
    """Return whether rows with digits are numbers (1 -1 or 0110), not a drawing (1..1)."""
    if len(used) == 1:
        return shape_count == 1 or len(rows) < 3
    after_first = "".join(row.strip()[1:] for row in rows)
    if any(map(str.isalpha, used)) and not any(map(str.isalpha, after_first)):
        return True  # the letter is a name in front
    if all(map(str.isdigit, used)):  # no grey has four digits
        return used == {"0", "1"} or max(len(word) for row in rows for word in row.split()) < 4
    odd = sum(TEXT in map(to_number, re.sub(r"\d+", "1", row).split()) for row in rows)
    return used <= set("0123456789,;|") or odd * 3 < len(rows)


def _one_below_another(texts: list[str], allowed: set[str]) -> list[tuple[int, str]]:
    """Return numbered lines, rearranged so that side-by-side drawings follow each other."""
    done: list[tuple[int, str]] = []
    for is_drawn, run in groupby(enumerate(texts, 1), lambda it: _kind(it[1], allowed) in "rn"):
        numbers, lines = zip(*run, strict=True)
        # Pictures are separated by a wider space than their cells are.
        apart = r" +" if re.search(r"\S\S", " ".join(lines)) else r"  +"
        parts = [re.split(apart, text.strip()) for text in lines]
        count, width = len(parts[0]), min(len(part) for line in parts for part in line)
        if not is_drawn or min(count, len(lines)) < 2 or width < 3 or len(set(map(len, parts))) > 1:
            done += zip(numbers, lines, strict=True)
            continue
        has_names = done and len(done[-1][1].split()) == count
        names = done.pop()[1].split() if has_names else [""] * count
        for name, *drawing in zip(names, *parts, strict=True):
            done += [(numbers[0] - 1, name), *zip(numbers, drawing, strict=True)]
    return done


def _without_lookalikes(cells: list[str], kinds: str, paper: str) -> str:
    """Return the line kinds, with names and ruled lines in the drawing's symbols as captions."""
    lengths = [len(own) for own, kind in zip(cells, kinds, strict=True) if kind in "rn"]
    width = mode(lengths or [0])
    is_padded = width > 2 and lengths.count(width) * 4 >= len(lengths) * 3
    kinds = kinds.replace("n", "c" if is_padded else "r")
    are_rules = (paper in "-_~" and set(own) == {paper} and len(own) != width for own in cells)
    return "".join("c" if is_rule else it for is_rule, it in zip(are_rules, kinds, strict=True))


def _on_blank_paper(
    texts: list[str], kinds: str, separator: str, source: Source
) -> tuple[list[str], str]:
    """Return each line's cells and kind, for a drawing whose background symbol is a space."""
    rows = {text for text, kind in zip(texts, kinds, strict=True) if kind in "rn"}
    places = {at for row in rows for at, symbol in enumerate(row) if symbol != " "} or {0}
    start, stop = min(places), max(places) + 1
    # Spaces may part the cells, so that each takes two or three places.
    marks = {(it.start() - start, len(it[0])) for row in rows for it in re.finditer(r"\S+", row)}
    step, lengths = math.gcd(*(at for at, _ in marks)), {length for _, length in marks}
    is_third = step == 3 and len(marks) > 2 and lengths in ({1}, {2})
    step = 1 if separator else 3 if is_third else 2 if lengths == {1} and step % 2 == 0 else 1
    # A gap as wide as the drawing is w. Try each guess at which gaps are rows, until heights agree.
    wide = {at for at, text in enumerate(texts) if len(text) >= stop - start and not text.strip()}
    kinds = "".join("w" if at in wide else kind for at, kind in enumerate(kinds))
    inside = r"(?<=[rn])[ w](?=[rn])"
    last = "^$" if re.search("[rn] [rn]", kinds) else inside
    for empty in ("w", "^$", inside, r"(?<=[rnc])[ w]+", last):
        tried = _with_names(re.sub(empty, lambda it: "r" * len(it[0]), kinds).replace("w", " "))
        heights = list(map(len, re.findall("r+", tried)))
        if len(heights) > 1 and len(set(heights)) == 1 < heights[0]:
            break
    if source.options.stored_size[0] not in heights:
        tried = _without_spacers(tried, texts)
    # Stray spaces are common, so empty margins are cells only where the chosen width says so.
    longest = max(map(len, rows), default=0)
    if -(-longest // step) == source.options.stored_size[1]:
        start, stop = start % step, longest
    return [text[start:stop:step] for text in texts], tried


def _without_spacers(kinds: str, texts: list[str]) -> str:
    """Return the line kinds, with the empty rows above or below every drawing as gaps."""
    lines = zip(kinds, texts, strict=True)
    kinds = "".join("e" if kind == "r" and not text.strip() else kind for kind, text in lines)
    for edge in ("{}(?![re])", "(?<![re]){}"):
        while "r" in kinds and not re.search(edge.format("r"), kinds):
            kinds = re.sub(edge.format("e"), " ", kinds)
    return kinds.replace("e", "r")


def _with_names(kinds: str) -> str:
    """Return the line kinds, with a name such as X above a drawing made of X as a caption."""
    grid = f"[rn]{{{min(map(len, re.findall('[rn]+', kinds)), default=1)}}}"

    def parted(run: re.Match[str]) -> str:
        if (
            not run[1] and kinds[run.start() - 1] == "c" and 0 <= kinds.find("r") < run.start()
        ):  # it has a name already
            return run[0]
        return (run[1] or "") + re.sub(f"n({grid})", r"c\1", run[2])

    if "c" in kinds:
        kinds = re.sub(f"(?<![rn])({grid})?((?:n{grid})+)(?![rn])", parted, kinds)
    return kinds.replace("n", "r")


def _is_mistyped(cells: str, last: list[Row], symbols: tuple[str, str], width: int) -> bool:
    """Return whether a caption is a row with a wrong symbol, or the `last` are in another ink."""
    is_mostly_cells = len(cells) > sum(symbol in symbols for symbol in cells) > len(cells) / 2
    captions = [it.joined for it in last if TEXT in it.numbers]
    is_other_ink = len(captions) == 3 and len(set("".join(captions)) - {" "}) == 1
    is_row = is_mostly_cells and (abs(len(cells) - width) <= 1 or not cells.isalnum())
    return is_row or is_other_ink
