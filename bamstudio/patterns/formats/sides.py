"""Extracts the x or the y patterns from text that holds both sides of its pairs."""

import re

from bamstudio.patterns.formats.cells import Row
from bamstudio.patterns.formats.source import Source
from bamstudio.patterns.vectors import ARROW, SECOND_ITEM, SECOND_NAME

_SIDES = "x y, s t, a b, p t, in out, input output, input target, inputs outputs, inputs targets"
SIDE_WORDS = [pair.split() for pair in _SIDES.split(",")]
_PLAIN_SIDES = [pair for pair in SIDE_WORDS if len(pair[0]) > 1 or pair[0] == "x"]
NO_PAIRS = (
    "it does not hold both sides of pairs in a known form, such as titles x1, x2, y1, y2, "
    "arrays or sheets called x and y, or x -> y on each line"
)
_BOTH_SIDES = "it holds both sides of pairs, so read it as pairs (read_pairs)"
_TITLE = re.compile(r"([a-z]+)[ _.(\[]*[0-9]{0,5}[)\]]?")
# A lone “X:” or “B1:” may name a drawn letter, so only “X =” and “X1:” mark a side.
_HEADING = re.compile(
    r"[#%\s]*(?:([a-z]+)[_ ]?\w{0,5}\s*=|([xy])_?\d+\s*:|([a-z]{2,})(?: pattern)? ?\d*\s*(?::|$))"
)
_NUMBERED_BITS = re.compile(r"(?<=\d: )[01]{2,}$")  # “Target 1: 101” is no grey
_PAIR_TITLE = re.compile(r"\W*(?:pair|association|example|sample|case)[ #]*\w{1,3}\W*", re.I)


def side_lines(lines: list[str], source: Source) -> list[str] | None:
    """Return the lines with only `source.side` kept, or None if columns may hold the sides."""
    side, sample = source.side or 0, [line for line in lines[:50] if re.search(r"[01+]", line)]
    for mark in (ARROW, SECOND_NAME, SECOND_ITEM):
        if sum(len(mark.split(line.strip())) == 2 for line in sample) * 2 > len(sample):
            parts = (mark.split(line.strip()) for line in lines)
            own = (it[min(side, len(it) - 1)].strip() + "\n" for it in parts)
            return [_NUMBERED_BITS.sub(lambda it: f"[{' '.join(it[0])}]", line) for line in own]
    headings = [_HEADING.match(line.strip().lower()) for line in lines]
    words = [it[it.lastindex or 0] if it else "" for it in headings]
    lone = [line.strip(" \t\r\n:,;#").lower() for line in lines]
    if [it for it in lone if re.search("[a-z]{2}|^[a-z]", it)] == ["x", "y"] and sample:
        words = lone  # X and Y are the only letters, so they are headings and not pattern names
    named = ["".join(re.findall(r"^\s*([a-z]+) *: *\S", line.lower())) for line in lines]
    if (names := list(filter(None, named)))[2:] and names == ["x", "y"] * (len(names) // 2):
        words = named  # names of letters would not repeat in turn
    for pair in SIDE_WORDS:
        if set(pair) <= set(words) and words.count(pair[0]) == words.count(pair[1]):
            kept, current = [], ""
            for word, line in zip(words, lines, strict=True):
                current = word if word in pair else current
                is_own = current == pair[side] and not _PAIR_TITLE.fullmatch(line)
                kept.append(line if is_own else "\n")
            return kept
    titles = set(re.findall("[a-z]+", "".join(lines[:50]).lower()))
    if not any(titles >= set(pair) for pair in SIDE_WORDS):  # avoids parsing a large table
        raise source.error(NO_PAIRS)
    return None


def side_rows(rows: list[Row], source: Source) -> list[Row] | None:
    """Return one side's cells if headings such as Input and Output span columns, or None."""
    for at, row in enumerate(rows[:-1][:3]):
        words, last = [cell.strip().lower() for cell in row.cells], rows[-1]
        pair = list(dict.fromkeys(filter(None, words)))
        if pair not in _PLAIN_SIDES:
            continue
        x, y = map(words.index, pair)
        # Only a margin, names or an index may come before the first heading.
        if y - x < 2 or len(last) <= y or (abs(last.numbers[:x]) <= 1).any():
            continue
        if source.side is None:
            raise source.error(_BOTH_SIDES)
        own = slice(y, None) if source.side else slice(x, y)
        parts = ((it, "\0".join(it.cells[:x] + it.cells[own])) for it in rows[at + 1 :])
        return [Row.of(it.line, part.rstrip("\0").split("\0")) for it, part in parts]
    return None


def refuse_both_sides(rows: list[Row], source: Source) -> None:
    """Raise ReadError for two blocks headed X and Y, unless they could draw those letters."""
    words = [row.text.strip(" :=").lower() for row in rows[:1000] if not row.values.size]
    if words in _PLAIN_SIDES and source.options.layout == "auto" and source.side is None:
        width, *others = {len(row) for row in rows if row.values.size} or {0}
        if others or len(words[0]) > 1 or not 3 <= width <= (len(rows) - 2) / 2:
            raise source.error(_BOTH_SIDES)


def side_columns(titles: list[str], source: Source) -> list[int]:
    """Return the indices of one side's columns, given titles such as x1, x2, y1."""
    stems = [match[1] if (match := _TITLE.fullmatch(title)) else "" for title in titles]
    for pair in SIDE_WORDS:
        if stems.count(pair[0]) > 1 and pair[1] in stems:
            return [at for at, stem in enumerate(stems) if stem == pair[source.side or 0]]
    raise source.error(NO_PAIRS)
