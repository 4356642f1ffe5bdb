"""Extracts the x or the y patterns from text that holds both sides of its pairs."""

import re
from itertools import groupby

from bamstudio.patterns.formats.cells import BITS, TEXT, Row, as_title, check_widths
from bamstudio.patterns.formats.columns import KNOWN_TITLES
from bamstudio.patterns.formats.source import Source, quoted
from bamstudio.patterns.vectors import (
    ARROW,
    SECOND_NAME,
    SIDE_WORDS,
    sides_among,
    split_sides,
    with_sides_equated,
)

NO_PAIRS = (
    "it does not hold both sides of pairs in a known form, such as titles x1, x2, y1, y2, "
    "arrays or sheets called x and y, or x -> y on each line"
)
AS_ARROWS = "if they are pairs, write each as a line of text, x -> y, and use read_pairs"
OUT_OF_ORDER = "x and y list the same names differently, and were paired in order, not by name"
# Headings over the columns or the rows of each side, once the numbers are left out.
_HEADED = re.compile(r"x(\0x?)+\0y(\0y)*|x\ny|inputs?(\0{2,}|\n)(output|target)s?")
_PAIR_OF_BITS = re.compile(rf"[01]{{2}} *(?!\|)(?:{ARROW.pattern}) *[01]{{2,}}$")
_NO_SIDE = KNOWN_TITLES.keys() - {"target"}
_SECOND_ITEM = re.compile(r"(?<=[)\]])[,\s]+(?=[(\[][^()\[\]]*[)\]]+,?$)")  # ((1, -1), (1, 1))
_THIRD_ITEM = re.compile(r"[)\]]([,\s]+[(\[][^()\[\]]*[)\]]){2}[)\]]*,?\s*$")
_NEXT_PAIR = re.compile(r"(?<=[)\]]{2}),\s*(?=[(\[]{2})")
# A lone “A:” or “B1:” may name a drawn letter, so it marks no side.
_HEADING = re.compile(
    r"[#%\s]*(?:([a-z]+)[_ ]?\w{0,5}\s*=|([xy])_?\d+(?:\s*:|[,;\t]-?\d)"
    r"|([a-z]{2,})(?: pattern)? ?\d*\s*(?::|[,;]*$))"
)
_LETTER = re.compile(r"^[#$\s]*([a-z])(?:[,;\s]*$| *:)")
_PAIR_TITLE = re.compile(r"\W*((?:pair|association|example|sample|case)[ #]*\w{1,3})\W*", re.I)
_SET_TITLE = re.compile(r"(?i)(set|layer|field) [a-z]:?\s*")
_NAME = re.compile(r"\W*([^\W\d][\w #'-]{0,40}?(?: \([\w ]+\))?)[^\w)]*")
_BARE_SIDE = re.compile(r"\s*[A-Za-z]+ *[:=] *[\[(]?([-+\d.]+(?:[ ,]+[-+\d.]+)+)[\])]?\s*")


def side_lines(lines: list[str], source: Source) -> list[str] | None:
    """Return the lines with only one side kept, or None if marks or headings do not part them."""
    lines = [with_sides_equated(line) if ":" in line else line for line in lines]
    side, sample = source.side or 0, [line for line in lines[:50] if re.search(r"[01+]", line)]

    def parted(mark: re.Pattern[str]) -> list[str] | None:
        if sum(len(mark.split(line.strip())) == 2 for line in sample) * 2 <= len(sample):
            return None
        found = split_sides(lines, mark)
        counts = [len(parts) for parts in found if any(parts)]
        if side and counts.count(1) >= 2 * counts.count(2):  # the other lines draw x
            found = [parts if parts[1:] else [""] for parts in found]
        return [parts[: side + 1][-1].strip() + "\n" for parts in found]

    if kept := parted(ARROW) or parted(SECOND_NAME):
        return kept
    headings = [_HEADING.match(line.strip().lower()) for line in lines]
    words = [it[it.lastindex or 0] if it else "" for it in headings]
    letters = ["".join(_LETTER.findall(line.lower())) for line in lines]
    if sample and re.fullmatch("(xy)+", "".join(letters)):  # no other letter is named
        words = letters
    for pair in (it for it in SIDE_WORDS if 0 < words.count(it[0]) == words.count(it[1])):
        kept, current, title, count = [], "", "", 0
        are_matrices = (
            sum("[[" in it for it, word in zip(lines, words, strict=True) if word in pair) > 1
        )
        titles = _titles_of_pairs(lines, words, pair)
        for at, (word, line) in enumerate(zip(words, lines, strict=True)):
            current, count = word if word in pair else current, count + (word == pair[0])
            if are_matrices and word and word not in pair and re.match(r"\w+ *=", line):
                source.note(f"{quoted(line)} is neither side, so it was left out")
                current = ""
            if is_title := at in titles:
                title = titles[at]
            elif word == pair[side] and (bare := _BARE_SIDE.fullmatch(line)):  # “x” names no pair
                line = f"{title or f'Pair {count}'}: [{bare[1]}]\n"
            is_title |= bool(_SET_TITLE.fullmatch(line))
            kept.append(line if current == pair[side] and not is_title else "\n")
        names = re.findall(r"(?m)^([^\W\d]\w*)[:,;\t ]+[-+]?\d", "".join(lines))
        first, second = names[: len(names) // 2], names[len(names) // 2 :]
        if count == 1 and first != second and sorted(first) == sorted(second):
            source.note(OUT_OF_ORDER)
        return kept
    # This comes after the headings, since X = [[1, -1], [1, 1]] is one side.
    if len(sample) == 1 and (items := _NEXT_PAIR.split(sample[0].split("=")[-1].strip()))[1:]:
        lines = sample = [items[0][1:], *items[1:-1], items[-1][:-1]]
    if not any(map(_THIRD_ITEM.search, sample)) and (kept := parted(_SECOND_ITEM)):
        return kept
    return None


def _titles_of_pairs(lines: list[str], words: list[str], pair: list[str]) -> dict[int, str]:
    """Return the name above each pair's two lines, by the index of the name's line."""
    starts = [at for at, word in enumerate(words) if word in pair][::2]
    own = {at - 1: _NAME.fullmatch(lines[at - 1]) for at in starts if at}
    if len(starts) < 2 or len(own) < len(starts) or not all(own.values()):
        own = {at: _PAIR_TITLE.fullmatch(line) for at, line in enumerate(lines)}
    return {at: it[1] for at, it in own.items() if it}


def side_rows(rows: list[Row], source: Source) -> list[Row]:
    """Return one side's columns, by titles such as x1, x2, y1, or all if no side is wanted."""
    if source.side is None:
        words = "\n".join(it.joined.strip(" :=$\0") for it in rows[:1000] if not it.values.size)
        width, *others = {len(row) for row in rows if row.values.size} or {0}
        are_letters = len(words) == 3 and not others and 3 <= width <= (len(rows) - 2) / 2
        is_headed = _HEADED.fullmatch(words.lower()) and not are_letters
        is_named = rows and with_sides_equated(rows[-1].text) != rows[-1].text
        is_pairs = is_headed or is_named or any(map(_shows_both_sides, rows[:3]))
        if is_pairs and source.options.layout == "auto":
            cause = "it holds both sides of pairs, so read it as pairs (read_pairs)"
            raise source.error(NO_PAIRS if source.is_paired else cause)
        return rows
    body = [row for row in rows if len(row) > 1]
    for at, row in enumerate(body[:-1][:5]):
        last, titles = body[-1], list(map(as_title, row.cells))
        if [it for it in titles if it not in _NO_SIDE] in SIDE_WORDS and "" in titles[1:]:
            titles += [""] * (len(last) - len(row))  # each heading spans the columns to the next
            for column in range(1, len(titles)):
                titles[column] = titles[column] or titles[column - 1]
            row = Row.of(row.line, titles)
        is_short = len(last) == len(row) + 1 and last.numbers[0] > 1  # R gives its names no title
        titles = ["", *titles] if is_short else titles
        stems = [re.sub(r"[ _.(\[]*\d{0,5}[)\]]?$", "", it) for it in titles]
        for pair in sides_among(stems):
            x, y = map(stems.index, pair)
            if stems.count(pair[0]) < 2 and not BITS.fullmatch("".join(last.cells[x : x + 1])):
                continue
            own = [n for n, it in enumerate(stems) if it == pair[source.side]]
            # Columns in front of both sides hold names, unless they hold nothing.
            names = [min(x, y) - 1] if min(x, y) and any(last.cells[: min(x, y)]) else []
            names = [n for n, it in enumerate(titles) if KNOWN_TITLES.get(it) == "name"] or names
            labels = (n for n, it in enumerate(titles) if KNOWN_TITLES.get(it) == "label")
            names += [n for n in labels if n not in names and stems[n] not in pair]
            check_widths(body[at + 1 :], source, None if is_short else row)
            for n, it in enumerate(stems):
                if it in pair or not it or titles[n] in KNOWN_TITLES:
                    continue
                cause = f"the column {quoted(titles[n])} is neither {pair[0]} nor {pair[1]}"
                if stems.count(it) > 1 and last.numbers[n] != TEXT:  # as C is beside A and B
                    raise source.error(f"{cause}; if the file holds pairs, delete all such columns")
                if n not in names and last.numbers[n] != TEXT and not source.side:
                    source.note(f"{cause}, so it was left out")
            header = [Row.of(row.line, titles)] if len({titles[n] for n in own}) > 1 else []
            return [_columns(it, names, own) for it in header + body[at + 1 :]]
    raise source.error(NO_PAIRS)


def _shows_both_sides(row: Row) -> bool:
    """Return whether a row is a header such as “x1, x2, y1”, or a pair such as “101 -> 10”."""
    titles = (re.fullmatch(r"([a-z]+)[ _.]?\d+", as_title(it)) for it in row.cells)
    stems = [stem for stem, _ in groupby(it[1] for it in titles if it)]
    return (stems in SIDE_WORDS and len(row) > 2) or bool(_PAIR_OF_BITS.search(row.text))


def _columns(row: Row, names: list[int], own: list[int]) -> Row:
    cells = row.cells
    part = Row.of(row.line, "\0".join(cells[at] for at in names + own).rstrip("\0").split("\0"))
    part.numbers[: len(names)] = TEXT
    return part
