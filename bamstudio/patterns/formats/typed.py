"""Splits typed or printed vectors into cells: x = [1, -1], array([[1, 0], [0, 1]]), a: + - +."""

import re
from collections.abc import Iterator

from bamstudio.patterns.formats.cells import TEXT, Row, are_values
from bamstudio.patterns.formats.source import ReadError, Source
from bamstudio.patterns.vectors import ARROW, SIGNS, split_units

_INNERMOST = re.compile(r"[\[({⟨<](?!(?<=<)- [^\W\d])([^\[\](){}⟨⟩<>]*)[\])}⟩>]")
_COMMENT = re.compile(r"^\s*(?:#|%|//)[#%/ ]*(.*)|\s(?:#|%|//) .*|(?<=[\]);])\s*(?:#|%|//).*")
_CODE = re.compile(
    r"\b(?:\w+\.)*(?:(?:as)?array|\w*[tT]ensor|constant|matrix|append|[rc]bind|c)(?=\()"
    r"|,\s*(?:dtype|device|grad_fn|requires_grad)=[^\s,)]+|,\s*shape=\([\d, ]*\)"
    r"|np\.\w+\(([-\w.]+)\)|\.\.\.\s*\n|[$\"]"
)
_TRANSPOSE = re.compile(r"(?<=[\])}])(?:[. ]?['′’](?!\w)|[.^]?[Tᵀ⊤]|\^t\b)")
_CLOSED_AND_TURNED = re.compile(r"(?:[\s,;]*[\])}])+'")
_R_TRUTH = re.compile(r"(?<=[\[(, ])[TF](?=[, ]+[TF]\b|[\])])")
_DRAWN = re.compile(r"\.*([^\s\d\[\](){},])\1*[ .](?:\1|[ .])*")
# All that may stand between vectors on a line: brackets, commas, a bullet and a name.
_LEAD = re.compile(
    r"(?:\s*[-*•] +|[\s,;.'|\[\](){}⟩>]*+)"
    r"(?:(?P<name>(?<!\.)\w(?:[\w .#'+/-]*?\w)??(?: '\w+'|[_^ ]?\([\w ]+\)|[_^]\{[\w()]+\}|\^\w)*)"
    r"(?!\(\s*(?:[\[(]|$))['.)]?(?:[:,] *\w+(?= *=))?"
    r"(?:\s*(?:[:=,;|]|:=|<-|->)|\s[-–—]\s)?)?[\s\[({]*"
)
_WORKING = re.compile(r"[\])}]|(?!# )(?:.*[\[({]$|[^=]*=.*[-*(\[])")  # code, unlike a title


def typed_rows(lines: list[str], source: Source) -> list[Row] | None:
    """Return a row for each vector and each other line, or None unless vectors are the rule."""
    sample = [it.strip() for it in lines[:200] if it.strip() and not _COMMENT.match(it)]
    signs = [it for it in sample if SIGNS.fullmatch(it)]
    width = max((len(split_units(it)) for it in signs if "+" in it), default=0)
    are_signs = width > 1 and len(signs) * 2 > len(sample)
    if not are_signs and not re.search(r"[\[({⟨<]", "".join(sample)):
        return None

    def plain_line(line: str) -> str:
        if comment := _COMMENT.match(line):
            return "# " + re.sub(r"[\[({⟨<]", " ", comment[1] or "")
        return _R_TRUTH.sub(lambda it: str(it[0] == "T"), _COMMENT.sub("", line).strip())

    start = _CODE.sub(r"\1", "\n".join(map(plain_line, lines[:200])))
    count = sum(map(_is_vector, _INNERMOST.findall(start + "]")))
    plain = sum(map(_is_vector, _INNERMOST.sub("", start + "]").split("\n")))
    plain += sum(bool(_DRAWN.fullmatch(it.strip())) for it in lines[:200])
    if not are_signs and count < max(plain, 1):
        return None
    text = _TRANSPOSE.sub("'", _CODE.sub(r"\1", "\n".join(map(plain_line, lines))))
    rows, is_gap = [], False
    off = "-1" if re.search(r"[-−–][\d\s,+-]", text) else "0"  # beside −1, a 0 means unknown
    for line, name, values in _records(text, lines, source):
        if SIGNS.fullmatch(values) and "+" not in values and len(split_units(values)) != width > 0:
            values = ""  # a line of dashes is a divider, unless it is as long as the vectors
        if cells := [name] * bool(name) + split_units(values, off):
            rows.append(Row.of(line, cells, is_gap))
            rows[-1].numbers[: bool(name)] = TEXT
        is_gap = not cells
    return rows


def _is_vector(text: str) -> bool:
    return are_values([it for row in re.split("[;\n]", text[:2000]) for it in split_units(row)])


def _records(text: str, lines: list[str], source: Source) -> Iterator[tuple[int, str, str]]:
    """Yield (line, name, values) for vectors and other lines. Neither is given for a gap."""
    line, end, stem, is_nested = 1, 0, "", "[[" in text

    def unclear(at: int) -> ReadError:  # MATLAB's “...” has joined some lines
        at = [n for n, it in enumerate(["", *lines]) if not it.rstrip().endswith("...")][:at][-1]
        return source.unclear("".join(lines[at : at + 1]), f"line {at + 1}")

    for group in (*(it for it in _INNERMOST.finditer(text) if _is_vector(it[1])), None):
        between = text[end : group.start()] if group else text[end:] + "\n"
        *others, lead = between.split("\n")
        if re.match(r"[\s,]*[\]}]", between):  # an outer bracket closes a grid
            yield line, "", ""
        for at, other in enumerate(others):
            is_tail, own = end and not at, other.strip(" \t,;[]{}()")
            if _is_vector(own) and not (is_tail or own.startswith("# ")):
                yield line + at, "", own
            elif (named := _LEAD.fullmatch(other)) and not (is_tail and named["name"]):
                if not is_tail:
                    yield line + at, named["name"] or "", ""
            elif is_tail or (_WORKING.match(other) and (end or other.endswith(("[", "(", "{")))):
                raise unclear(line + at)
            else:
                yield line + at, other.strip(), ""
        if not group:
            return
        named = _LEAD.fullmatch(lead.rstrip("\t").split("\t")[-1])
        name = (named and named["name"]) or ""
        stem, last_stem = re.sub(r"\d", "", name), stem
        if end and not others and (ARROW.search(lead) or "" != stem != last_stem):
            raise source.or_pairs("give each vector its own line", f"line {line}")
        if not named:
            raise unclear(line + len(others))
        line, end = line + len(others), group.end()
        vectors = _vectors(group[1], lead, is_nested)
        is_inner = not re.search(r"[\[({]\s*$", lead) and _CLOSED_AND_TURNED.match(text, end)
        if is_inner or (len(vectors) > 1 and text.startswith(("'", ")'"), end)):
            cause = "this matrix is transposed, so its patterns could lie either way; delete the"
            advice = "mark, and set the layout to columns if each column as typed is a pattern"
            raise source.error(f"{cause} {advice}", f"line {line}")
        if len(vectors) > 1 or (name and re.search(r"[\[{][\s(]*.$|\(\s*\($", lead + group[0][0])):
            yield from ((line, "", ""), (line, name, ""))
            name = ""
        yield from ((line + at, name, it) for at, it in vectors)
        line += group[1].count("\n")


def _vectors(body: str, lead: str, is_nested: bool) -> list[tuple[int, str]]:
    """Return the rows between two brackets, each with its count of lines from the first."""
    rows = [(at, it) for at, line in enumerate(body.split("\n")) for it in line.split(";")]
    rows = [(at, it) for at, it in rows if it.strip(" \t,")]
    lengths = [len(split_units(it)) for _, it in rows]
    # NumPy and PyTorch wrap a long vector, while a line of a MATLAB matrix is a row.
    is_long = 56 <= len(rows[0][1]) <= 80 and (lengths[-1] < lengths[0] or "=" not in lead[-3:])
    is_wrapped = ";" not in body and (is_long or is_nested)
    return [(0, body)] if is_wrapped or max(lengths) == 1 else rows
