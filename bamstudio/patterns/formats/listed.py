"""Splits lines in which one field holds a whole list of values, as in “cat: 1, 0, 1”.

A line is cut into fields at marks such as a colon, an arrow, or a separator that the list does not
use. The list then gets a cell for each value, so that the line is a row of an ordinary table.
"""

import re
from collections import Counter

from bamstudio.patterns.formats.cells import RULE, TEXT, Row, are_values, to_number, unit_titles
from bamstudio.patterns.formats.sides import NO_PAIRS
from bamstudio.patterns.formats.source import Source, quoted
from bamstudio.patterns.vectors import SIDE_WORDS, split_units

Fields = list[str | list[str]]  # each is text, or a list's values
# The separators that part fields, if spaces, commas, semicolons, tabs or bars part the values.
_OUTER = (",;\t|", ";\t|", "\t|", ";|", ";\t")
_QUOTES = "\"'“”‘’`$*"
_QUOTED_TEXT = r"""(?<!\w )(?:"[^"]*"|(?<!\w)'[^']*')(?= *(?:[,;\t|:=]|$))"""
_QUOTED_LIST = rf"[{_QUOTES}][-+−–\d.?]+(?:[,; ]+[-+−–\d.?]+)+[{_QUOTES}]"
_BRACKETED = r"(?<![\w(\[-])[\[({] *[-+−–\d.?][^\[\](){};]*[, ][^\[\](){};]*[\])}]"
_MARKS = (
    r"<?[-=]+>|[→⟶↦⇒↔]|<-|:?=|(?<!\d):|:(?!\d\d)"  # but not the colon in a time of day
    r"|(?<=\d) (?=\(\w[\w ]*\)$)|(?<=\w) (?=[-+]{3,}$)"  # as in “1 0 1 (cat)” and “cat ++-”
)
_DASH = re.compile(r"^(.*\w) [-–—] +(?=[-+]{3}|[-+−]?\d)|(?<=\d) [-–—] (?=[^\W\d])")
_BULLET = re.compile(
    r"(?:[*•]|-(?!.*[-+] |(?!.*-1)[-+ \d.]*$))\s+"  # a dash that is no minus
    r"|[(\[]?(?![Nn][or]\.)(\w{1,4})(?:[)\]]|\.\s(?!.*\d\.\s))\s*+(?![,;:=])"
)
# A line as a tuple, a formula or a sentence.
_WRAPPED = re.compile(r"^\((.*\[.*\].*)\),?$|^\$(.*=.*)\$$|^(.*\.\d+)\.$")
_COMMENT = re.compile(r"^(?:#(?!\d+:)|%|//)[#%/ ]*")
_CODE = re.compile(r"[\[\]{}]|\([^)]*$|^[^(]*\)|\w\.?\(")
_SUM = re.compile(r"[, ][-+\d.]+[\])}] *[-+*/^.'’′Tᵀ⊤](?!>| +[^\W\d])")  # or a transpose mark
_VALUES = re.compile(r"\d[\s,;|]+[-+]?\d|[01]{3}")
_DRAWN = re.compile(r"(?=.*\.)[#. ]{3,}")  # such a row may start as a comment does
_MIXED = "it mixes spaces and commas; if its commas are decimal, use points, or else add a header"


def listed_rows(lines: list[str], source: Source) -> list[Row] | None:
    """Return a row for each line that is not empty, or None unless most lines list values."""
    sample = list(map(_shortened, _filled(lines[:60]).values()))
    outer = _outer_separators(sample)
    if not _are_listed(sample, outer):
        return None
    texts = _filled(lines)
    fields = {at: _fields(it, outer) for at, it in texts.items()}
    data = {at: it for at, it in fields.items() if list in _shape(it)}
    first = _first_of_usual_shape(data, texts, source)
    shape = _shape(data[first])
    above = max((at for at in texts if at < first), default=0)
    header = fields.get(above, [])
    is_repeated = any(it[:1] == header[:1] and it != header for it in fields.values())
    titles = [] if is_repeated else _titles(header, data[first])  # as “name: cat” is
    if shape.count(list) > 1 and source.side is None and source.options.layout == "rows":
        return None
    if not titles and "," in outer and re.search(r"^-?\d+,-?\d|\d,\d+$", texts[first]):
        raise source.error(f"{_MIXED} such as “label,values”", f"line {first}")
    if not titles and _is_plain_table([texts[at] for at in data]):
        return None
    left_out = _other_side(shape, header if titles else [], source, first)
    if titles:
        data[above] = titles
    else:
        left_out |= _spare_fields([it for at, it in data.items() if at >= first], texts[first])
    rows = []
    for at, text in texts.items():
        kept = [it for place, it in enumerate(data.get(at, [])) if place not in left_out]
        is_gap = at > 1 and at - 1 not in texts
        rows.append(_row(at, kept or [_COMMENT.sub("# ", text)], is_gap=is_gap))
    return rows


def _filled(lines: list[str]) -> dict[int, str]:
    """Return the lines by number, without those that are empty, a rule or only brackets."""
    texts = ((at, re.sub("  +", " ", it.strip())) for at, it in enumerate(lines, 1))
    return {at: it for at, it in texts if it.strip(" \t,;[]{}()") and not RULE.fullmatch(it)}


def _first_of_usual_shape(data: dict[int, Fields], texts: dict[int, str], source: Source) -> int:
    """Return the first line that is laid out as most are. Raise ReadError if a later one is not."""
    shape = Counter(map(_shape, data.values())).most_common(1)[0][0]
    first = next(at for at, it in data.items() if _shape(it) == shape)
    if odd := next((at for at, it in data.items() if _shape(it) != shape and at > first), 0):
        raise source.error(f"{quoted(texts[odd])} is not laid out like line {first}", f"line {odd}")
    return first


def _shortened(line: str) -> str:
    """Return a long line without its middle, which is cut out between two like places."""
    return line[:500] + line[line.rfind(line[497:500], 497, -500) + 3 :] if line[1500:] else line


def _outer_separators(sample: list[str]) -> str:
    """Return the separators that leave the longest lists between them."""
    ways: tuple[str, ...] = _OUTER
    with_commas = set(re.findall(r"(?<![\w.,])\d++(?:,-?\d+)++", "\n".join(sample)))
    if sample and re.fullmatch(r"(?i)[a-z]*(,[a-z]+){1,3}", sample[0]):  # a header
        ways = _OUTER[:1]
    elif with_commas - {"0,1"} and all(re.fullmatch(r"0,0*[1-9]\d*", it) for it in with_commas):
        ways = _OUTER[1:]  # the commas are decimal
    return max(ways, key=lambda it: sum(_longest(_fields(line[:200], it)) for line in sample))


def _fields(line: str, outer: str) -> Fields:
    """Return a line's fields, which the `outer` separators and other marks part."""
    if _COMMENT.match(line):
        return []
    line, number = _WRAPPED.sub(r"\1\2\3", line), []
    if bullet := _BULLET.match(line):
        line, number = line[bullet.end() :], [bullet[1] or ""]
    if len(re.findall(r"[-–—](?!\S| [^\W\d])", line.rstrip("+-"))) < 2:  # or they are signs
        line = _DASH.sub(r"\1:", line)
    whole = "|".join([_QUOTED_TEXT] * ("," in outer) + [_QUOTED_LIST, _BRACKETED])
    pieces = re.split(rf"({whole})|{_MARKS}|[{outer}]", line)
    may_be_bits = not re.search(r"[,;\t|].", line)  # in a table, 101 may be a grey
    fields = [_field(it, may_be_bits) for it in pieces if it and it.strip(" \t,;")]
    return [*number, *fields] if _shape(fields)[:1] == (list,) else fields


def _field(text: str, may_be_bits: bool) -> str | list[str]:
    """Return a field's values if it is mostly values, and else its text."""
    text = re.sub(rf"^[{_QUOTES}]+(.*?)[{_QUOTES}]+$", r"\1", text.strip(" \t,;")).strip()
    text = re.sub(r"^[\[({]([^\[\](){};]*)[\])}]$", r"\1", text)
    is_mixed = re.search(r"[;\t|]", text) and re.search(r"\d,? +[-+−]?\d|,\d,", text)
    is_number = re.fullmatch(r"-?0,(\d\d+|[2-9])", text) or (text.isdecimal() and not may_be_bits)
    if is_mixed or is_number or _CODE.search(text) or len(text) < 3:
        return text
    values = split_units(text.replace("|", ";"))
    return values if are_values(values) else text


def _shape(fields: Fields) -> tuple[type, ...]:
    return tuple(map(type, fields))


def _longest(fields: Fields) -> int:
    """Return the length of the longest list that holds only values."""
    lists = (it for it in fields if isinstance(it, list) and TEXT not in map(to_number, it))
    return max(map(len, lists), default=0)


def _are_listed(sample: list[str], outer: str) -> bool:
    """Return whether most lines of values hold a list and something else, and none is code."""
    lead = 0.0
    for line in sample:
        fields = _fields(line, outer)
        texts, length = [it for it in fields if isinstance(it, str)], _longest(fields)
        is_code = any(_CODE.search(it) and (length or re.search(r"\d\W+\d", it)) for it in texts)
        is_series = len(fields) - len(texts) > 2 - ("=" in line)  # several patterns on a line
        if is_code or (length and (is_series or _SUM.search(line))):
            return False
        # Two lists of two may be two numbers with decimal commas.
        pairs = [it for it in fields if isinstance(it, list) and len(it) == 2]
        singles = sum(to_number(it) != TEXT for it in texts) + len(pairs) * (len(pairs) > 1)
        is_marked = len(fields) > 1 or re.fullmatch(f"{_QUOTED_LIST},?", line)
        if is_marked and len(fields) < 20 and singles < min(3, length):
            lead += 1
        elif length or _DRAWN.fullmatch(line) or (fields and _VALUES.search(line)):
            lead -= 1
        elif fields:  # a title, or a line of a drawing
            lead -= 1 / 3
    return lead > 0


def _is_plain_table(lines: list[str]) -> bool:
    """Return whether the marks may as well be no marks, as in “noise=0.1,1,0” on every line."""
    keys = {it[0] if (it := re.search(r"\b\w++[:=](?=\d[^:=]*$)", line)) else "" for line in lines}
    if len(keys) == 1 and min(keys)[:1].isalpha() and (lines[1:] or "=0." in lines[0]):
        return True
    # A bit beyond a tab may be a unit, and one after an arrow the other side of a pair.
    bit = r"^-?[01] *\t-?\d+ |\d \S*\d *\t-?[01]$|\d *(?:[-=]>|→) *[-+]?[01]+$"
    return all(re.search(bit, it) for it in lines)


def _titles(header: Fields, model: Fields) -> Fields:
    """Return a header with a title for each cell of the `model` row, or none if it is no header."""
    if len(header) != len(model) or len(model) < 2 or list in _shape(header):
        return []
    titles: Fields = []
    for title, field in zip(map(str, header), model, strict=True):
        own = re.split(r"[\s,;|]+", title)
        is_each = len(own) == len(field) and all(it[-1:].isdigit() for it in own)
        titles.append(
            title if isinstance(field, str) else own if is_each else unit_titles(len(field))
        )
    return titles


def _other_side(shape: tuple[type, ...], header: Fields, source: Source, line: int) -> set[int]:
    """Return the place of the list that is not wanted, if each line holds both sides of a pair."""
    places = [at for at, it in enumerate(shape) if it is list]
    if source.side is None:
        if places[1:]:
            raise source.or_pairs("it has two vectors, so give each its own line", f"line {line}")
        return set()
    if len(places) != 2:
        raise source.error(NO_PAIRS)
    is_y_first = header and [str(header[at]).lower() for at in places[::-1]] in SIDE_WORDS
    return {places[source.side if is_y_first else 1 - source.side]}


def _spare_fields(rows: list[Fields], line: str) -> set[int]:
    """Return the places of keys, as in “name: cat”, and of numbers that come before names."""
    spare = set()
    for at, (own, after) in enumerate(zip(rows[0], rows[0][1:], strict=False)):
        if isinstance(own, str):
            is_same = rows[1:] and all(it[at] == own for it in rows)
            mark = "[:=]" if at == 0 or 0 in spare else "="  # “cat, pet: 1 0 1” has a label
            is_key = is_same and re.search(rf"{re.escape(own)}\W? ?{mark}", line)
            if is_key or (own.isdecimal() and isinstance(after, str)):
                spare.add(at)
    return spare


def _row(line: int, fields: Fields, *, is_gap: bool) -> Row:
    """Return a row in which only the lists hold numbers."""
    parts = [[it] if isinstance(it, str) else it for it in fields]
    row = Row.of(line, [cell for part in parts for cell in part], is_gap)
    are_texts = [isinstance(it, str) for it, part in zip(fields, parts, strict=True) for _ in part]
    row.numbers[are_texts] = TEXT
    return row
