"""Takes markup out of text, and refuses text that could be mistaken for a table or a drawing."""

import re
from itertools import accumulate, pairwise

from bamstudio.patterns.formats.cells import TEXT, to_number
from bamstudio.patterns.formats.columns import KNOWN_TITLES
from bamstudio.patterns.formats.source import Source

NUMBERS_OUT = "delete any headers and row numbers"
_WRAPPED = "this printout is wrapped, so save the table as CSV"
_AS_MAT = "save it with -v7 as a .mat file"
_NO_MATRIX = f"it is no 2-D matrix of doubles; {_AS_MAT}"
_AS_JSON = "it is a dictionary; write it as json.dump does, and give it the ending .json"
_CUT = r"(?s:.*?)^(?:[^#%\n]*\d\.?,? +\.\.\.,? +-?\d| *\.\.\.,?\s*$)"
_RUN = r"[-+]?\d( [-+ ]?\d)"
_ROW = r"[-+]?\d(?:[, ]{1,2}+[-+]?\d)+"
_ABREAST = rf"(^ *{_RUN}+(( {{3,}}|\t *){_RUN}{{2,}})+\s*\n)"
SIDE_BY_SIDE = "if its grids stand side by side, stack them, or if they are pairs, put -> between"
_NUMBERED = r"^ *[{}][:|.)]?[ ,;\t|]+[-.#Xx*_@oO█][-.#Xx*_@oO█ ,;\t|]{{2,}}\n"
_JOINED_NUMBER = rf"\A(?=(?s:.*)^\d+\.[-+]?1[, ])1\.{_ROW}\n+2\.{_ROW}$"
_OWN_SYMBOLS = (
    r"^[ .]*+([A-Z])(?:\1|[ .])*+\n(?:(?:\1|[ .])++\n){3,}+\n+"
    r"[ .]*+(?!\1)([A-Z])(?:\2|[ .])*+\n(?:(?:\2|[ .])++\n){3}"
)
# Lines that would pass for values, in LIBSVM, Matrix Market, ARFF, YAML, LaTeX, HTML and R.
_FOREIGN = (
    r"\A\S+( \d+:[-+.\de]+){2,}$|\A%%MatrixM|^@(?i:attribute) |^- - \S+$|\\begin\{|&.*\\\\"
    r"|^ *<table\b|\Astructure\("
)
_REFUSED = {
    r"(?<![^\n,;\t])(#(REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!))": r"a cell holds the error \1",
    rf"\A(?=.*\n?.*(\[|\d  )){_CUT}": "this printout is cut short at “...”, so save it as CSV",
    r"^ *Columns \d+ (through|to|and) \d+|\d  \\$": _WRAPPED,  # by MATLAB or pandas
    r"^ +\[,(?!1\])\d+\]|^ *\[1\] .*\n *\[([3-9]|\d\d+)\] ": _WRAPPED,  # by R
    r"""\A\s*\[?\{\s*['"][^'"]*['"]\s*:""": _AS_JSON,
    "".join(map(_NUMBERED.format, ("01", "12", "23"))): f"its rows are numbered; {NUMBERS_OUT}",
    r'[,;\t]"\[(\[|[^"\n]*$)': "a cell holds a grid or a wrapped list, so save the table as JSON",
    r"^ *1\.0+e[-+]\d+ +\* *$": "this printout has a scale factor, so save the matrix as CSV",
    r"\A# Created by Octave(?s:.*?)^# (ndims|nnz|type: cell)": _NO_MATRIX,
    r"\A(\w[\w ]* - [-+] [-+ ]+\n+)+\Z": "the dash after each name could be a unit; type “name:”",
    r"\A([-+][-+ ]+ - [^\W\d][\w ]*\n+)+\Z": "the last dash could be a unit; type “name: + - +”",
    r"\A([^\W\d]\w*[-_][01]{3,}\n+){2,}\Z": "each name is joined to its bits; type “name: 101”",
    _JOINED_NUMBER: "each line's number is joined to its first value; type a space after the dot",
    _OWN_SYMBOLS: "each letter is drawn in a symbol of its own; use one ink, such as #, for all",
    r"""[\[(](["'])[#.Xx*_ ]{3,}\1,""": "it is code; leave only its rows, one on each line",
    _FOREIGN: "",
}
_LIST_EDGE = r"""^\s*(?:["']?(\w+)["']?\s*[=:]\s*)?[\[\](){}]+,?(?=\s*$)"""
_TYPES = (
    r"^\s*(?:(?:const|let|var|static|final|float|double|char|byte|bool|u?int\w*)[\[\]]* +|self\.)+"
)
_BULLET = (
    r"^ *(?:[-*•]|\d+[.)]) +(?=(?!nan)\**[^\W\d][^,;\t]*(?:[ :=]|:\t)[-+]*[\d+\[(]|[-+]{3,}\s*$)"
)
_STRESSED = r"(\*\*|`)(\w[^*`]*)\1(?=:| +[-+\d|=\[(])"  # in Markdown
_KEPT_AS_TEXT = r"(?<![^,;\t\n])'(?=[01]{3,}\s*$)"  # in a spreadsheet
# Lines of bits or signs that each end in a full stop.
_SENTENCES = r"\A(?=(?s:.*)(\+ ?-|: *[01]))((.*[-+] ?[-+]|.*: *[01]{3,})\.\n+)+\Z"
_DECIMAL_COMMAS = r"[\[(](?=.*0,(\d\d|[2-9]))((-?0,\d+|-?[01](,0+)?)(; *|(?=[\])]))){2,}[\])]"
# A comment after values. In “run 1 # a,1,0”, the values come later, so the mark is part of a name.
_LAST_COMMENT = re.compile(
    r"(?:(?<=[\d\])}][,;])|(?<=[-+\d\])}])) +(?:[#%]|//) +(?!.*[,;]-?[\d.]+\s*$)(\w[^\t]*?)\s*$"
)
# Names under a header, with a cross or a tick for each unit that is on.
_CHECKLIST = (
    r"\A[\w ]*([,;\t])([^\W\d][\w ]+\1)+[\w ]+\n(?=(?s:.*)\1[xX✓✔●■])"
    r"([^\W\d][\w ]+(\1[-oO○□xX✓✔●■]?){3,}\n)+\Z"
)
# What shows that a text has some markup, the markup in a line, and what takes its place.
_MARKUP = (
    (r"\A# Created by Octave", r"^# name: (.*)|^#.*", r"\1"),
    (r"^>> *$", r"^>>(?=\s*$)", ""),  # MATLAB's prompt
    (r"^```", r"^```\w*(?=\s*$)|^#+ (?=\w)", ""),  # Markdown's fences and headings
    (r"^ *(\+[-=:]+){2,}\+\n *\|", r"^ *(\+[-=:]+)+\+(?=\s*$)", ""),  # the rules of a boxed table
    (r"^[-=*~]{2,} +\w", r"^([-=*~]{2,}) +(.*\w.*?) +\1(?=\s*$)", r"\2"),  # === A ===
    (r"""^\s*(["'])[^"'\n]*\1,\s*$""", _LIST_EDGE, r"\1"),  # around quoted rows
    (r"\A[^\n=\[]*\(\d+, ?\d+\).*\n[^(]*\[", r"\(\d+, ?\d+\)", ""),  # a size in a title
    (r"^ +\[,1\]", r"^ +\[,1\].*|^ *\[\d+,\]|^, , ", ""),  # as R prints a matrix or a stack
    (
        r"^(\$.+|\[\[1\]\]|\[1\] .*)\n *\[1\] ",
        r"^ *\[1\] |^\[\[\d+\]\]|`",
        "",
    ),  # as R prints a list
    (rf"({_BULLET}.*\n+){{2}}", _BULLET, ""),
    (r":\n( *- -?[\d.]+\n){3}|^ *- -1$", r"^ *- (?=-?[\d.]+\s*$)", ""),  # a value on each line
    (r"\A---\n.*\d[, ]+-?\d", r"^---(?=\s*$)", ""),  # as YAML starts
    (r"\A +\w", r"^\[\d+ rows x \d+ columns\]", ""),  # below a table that pandas prints
    (r'\A("[^"\n,;]*+(?:[,;][^"\n,;]*+){2,}"\n+)+\Z', '"', ""),  # a CSV saved from one column
    (_SENTENCES, r"\.(?=\s*$)", ""),
    (r"^([#.]{3,} *\| *)+[#.]{3,}$", r" *\| *", "  "),  # between letters side by side
    (_DECIMAL_COMMAS, r"(?<=\d),(?=\d)", "."),
    (_KEPT_AS_TEXT, _KEPT_AS_TEXT, ""),
    (_STRESSED, _STRESSED, r"\2"),
    (rf"\A({_ROW}; *)+{_ROW};?\s*\Z", r".+\d", r"[\g<0>]"),  # 1 0 1; 0 1 1
    (
        r"\A[\w ,;\t]*+(\"?\(\d+, ?\d+\)\"?[ ,;\t]*){4,}\n[^(]+\Z",
        r"\((\d+), ?(\d+)\)",
        r"r\1c\2",
    ),  # titles
    (_CHECKLIST, r"(?<=[,;\t])[-oO○□]?(?=[,;\t\r\n]|$)", "0"),
    (_CHECKLIST.replace("-oO○□", "0"), r"(?<=[,;\t])[xX✓✔●■](?=[,;\t\r\n]|$)", "1"),
    (r"^( ?\[.\]){3}", r" ?\[(.)\]", r"\1,"),  # [X][ ][X]
    (r"=", rf"{_TYPES}(\w+)(?:\[\w*\])*(?= *=)", r"\1"),  # int A[5] =
    (r"=", r"""^\s*\w+\[["'](\w+)["']\](?= *=)""", r"\1"),  # letters["A"] =
    (r"=", r"^\s*(\w+)(?:[\[{]|\((?=.*:\)|:))[:, ]*(\d+)[:, ]*[\])}](?= *=)", r"\1\2"),  # X(1,:) =
)


def without_markup(lines: list[str], source: Source) -> list[str]:
    """Return the lines without markup. Raise ReadError if they are of a kind that is refused."""
    marked = {at: it for at, it in enumerate(lines) if "#" in it or "..." in it}
    sample = {at: it[:2000] for at, it in enumerate(lines[:50])} | marked
    text = "".join(line.rstrip("\r\n") + "\n" for line in sample.values())
    for sign, cause in _REFUSED.items():
        if found := re.search(sign, text, re.MULTILINE):
            at = list(sample)[text.count("\n", 0, found.start() + len(found[0].rstrip()))]
            if not cause:
                raise source.unclear(lines[at], f"line {at + 1}")
            raise source.error(found.expand(cause), f"line {at + 1}")
    abreast = rf"{_ABREAST}{{3}}|^ *\w+( {{3,}}\w+)+\s+{_ABREAST}{{2}}"
    if (
        source.options.layout != "rows"
        and source.side is None
        and re.search(abreast, text, re.MULTILINE)
    ):
        raise source.either(SIDE_BY_SIDE, "rows")
    sizes = set(re.findall(r"(?m)^# type: .*\n((?:# (?:rows|columns): .*\n)*)", text))  # Octave's
    if len(sizes) > 1 and source.side is None:
        raise source.or_pairs(f"its variables differ in size, so {_AS_MAT}", "")
    for sign, markup, plain in _MARKUP:
        if re.search(sign, text, re.MULTILINE):
            lines = [re.sub(markup, plain, line) for line in lines]
            text = "".join(lines[at][:2000].rstrip("\r\n") + "\n" for at in sample)
    return _with_printed_columns_parted(_with_index_titled(lines))


def split_last_comments(lines: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """Return the lines without any comment after their values, and those comments."""
    found = [None if it.startswith('"') else _LAST_COMMENT.search(it[-200:]) for it in lines]
    pairs = zip(lines, found, strict=True)
    plain = [line.removesuffix(it[0]) + "\n" if it else line for line, it in pairs]
    return plain, tuple(it[1] for it in found if it)


def without_commented_rows(lines: list[str]) -> list[str]:
    """Return the lines with only # left of any named row that has # before it, unlike the rest."""

    def form(line: str) -> tuple[bool, int]:
        return line[:1].isalpha(), sum(to_number(it) != TEXT for it in re.split(r"[\s,;]+", line))

    marked = {at: form(it[1:].lstrip()) for at, it in enumerate(lines) if it[0] == "#"}
    usual = form(
        next((it for it in lines[::-1] if it.strip() and it[0] != "#"), "") if marked else ""
    )
    is_table = usual[0] and usual[1] > 1 and 2 * len(marked) < len(lines)
    return ["#\n" if is_table and marked.get(at) == usual else it for at, it in enumerate(lines)]


def _with_printed_columns_parted(lines: list[str]) -> list[str]:
    """Return the lines with tabs between cells, if values line up under titles beside names."""
    heads = (at for at, it in enumerate(lines[:9]) if it.startswith("  ") and it.strip())
    at = next(heads, len(lines))
    rows = [it.rstrip() for it in lines[at:] if it.strip()]
    if len(rows) < 2 or not all(it[0].isalnum() and len(it) == len(rows[0]) for it in rows[1:]):
        return lines
    words = [{it.end(): it.start() for it in re.finditer(r"\S+", row)} for row in rows[:50]]
    ends = sorted(set.intersection(*map(set, words)))
    cuts = [0, min(*words[0].values(), *(it[ends[0]] for it in words)), *ends]
    table = [[row[start:stop].strip() for start, stop in pairwise(cuts)] for row in rows]
    values = (to_number(it) != TEXT for row in table[1:50] for it in row[1 : max(len(row) - 1, 3)])
    if len(ends) < 2 or not all(values) or any(row[cuts[1] - 1] != " " for row in rows):
        return lines
    parted = iter(table)
    return lines[:at] + ["\t".join(next(parted)) + "\n" if it.strip() else it for it in lines[at:]]


def _with_index_titled(lines: list[str]) -> list[str]:
    """Return the lines with one header, where pandas prints the index's titles on a second."""
    for at, (head, below, row) in enumerate(zip(lines[:9], lines[1:], lines[2:], strict=False)):
        titles, indent = below.lower().split(), len(head) - len(head.lstrip(" "))
        if len(below.rstrip()) > indent or not "".join(titles).rstrip(".").isidentifier():
            continue
        if len(row.split()) == len(titles) + len(head.split()) and len(set(head.split())) > 2:
            kinds = [KNOWN_TITLES.get(it) for it in titles]
            spare = iter([it for it in ("name", "label") if it not in kinds])
            own = (it if it in KNOWN_TITLES else next(spare, "label") for it in titles)
            rows = lines[at + 2 :]
            if titles[1:]:  # an outer level is printed only where it changes
                rows = list(accumulate(rows, _with_outer_level))
            return [*lines[:at], "\n", " ".join(own) + head, *rows]
    return lines


def _with_outer_level(above: str, row: str) -> str:
    return above.partition(" ")[0] + row if row.startswith(" ") and row.strip() else row
