"""Lines of arithmetic as LaTeX and as a table."""

import re
import unicodedata
from collections.abc import Iterator

from bamstudio.charts.data import Table
from bamstudio.memories.networks.arithmetic.numbers import Numbers, StepArithmetic, Term

_MOST_COLUMNS = 7
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁿ", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ₊"
_SYMBOLS = str.maketrans(
    {
        "−": "-",
        "′": "'",
        "½": r"\tfrac{1}{2}",
        "¼": r"\tfrac{1}{4}",
        "Σ": r"\sum ",
        "·": r"\cdot ",
        "×": r"\times ",
        "⊙": r"\odot ",
        "←": r"\leftarrow ",
        "‖": r"\Vert ",
        "β": r"\beta ",
        "λ": r"\lambda ",
        "θ": r"\theta ",
        "Δ": r"\Delta ",
    }
)
_FENCES = {
    "(": r"\left(",
    ")": r"\right)",
    "‖": r"\left\Vert",
    "‖²": r"\right\Vert^{2}",
    "‖₁": r"\right\Vert_{1}",
    ";": r"\qquad",
}


def _plain(scripts: str) -> str:
    return unicodedata.normalize("NFKC", scripts)


def _latex(text: str) -> str:
    text = re.sub("sgn|exp|ln|sim|min|diag", r"\\operatorname{\g<0>}", text)
    text = re.sub(f"[{_RAISED}]+", lambda it: f"^{{{_plain(it[0])}}}", text)
    text = re.sub(f"[{_LOWERED}]+", lambda it: f"_{{{_plain(it[0])}}}", text)
    return text.replace("^{T}", r"^{\mathsf{T}}").translate(_SYMBOLS)


def _term_latex(term: Term) -> str:
    if isinstance(term, str):
        return _FENCES.get(term) or _latex(term)
    assert term.texts is not None
    rows = [
        [re.sub(r"(\d+)/(\d+)", r"\\tfrac{\1}{\2}", _latex(text)) for text in row]
        for row in term.texts
    ]
    if term.shape == (1, 1):
        return rows[0][0]
    down, across = (_with_gaps(term, way) for way in (0, 1))
    body = r" \\ ".join(
        " & ".join(
            (r"\ddots" if column is None else r"\vdots")
            if row is None
            else (r"\cdots" if column is None else rows[row][column])
            for column in across
        )
        for row in down
    )
    return rf"\left[\begin{{array}}{{{'r' * len(across)}}} {body} \end{{array}}\right]"


def _with_gaps(numbers: Numbers, way: int) -> list[int | None]:
    """The places of the rows or columns in sight, with None wherever some are left out."""
    places: list[int | None] = []
    last = -1
    for at, index in enumerate(numbers.indices[way]):
        places += [None, at] if index > last + 1 else [at]
        last = index
    return places + [None] * int(last < numbers.shape[way] - 1)


def as_latex(working: StepArithmetic) -> str:
    """An `align*` for amsmath. A row that has grown wide breaks at its next equals sign."""
    rows = []
    for line in working.lines:
        row, columns = rf"&\text{{{line.label}}} &&", 0
        for term in line.terms:
            if term in {"=", ";"} and columns > _MOST_COLUMNS:
                rows.append(row)
                row, columns = r"& &&\quad", 0
            row += " " + _term_latex(term)
            columns += len(term.indices[1]) if isinstance(term, Numbers) else 0
        rows += [row] * bool(line.terms)
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"


def _cell(text: str) -> str:
    """As a spreadsheet reads a number. It would take 1/2 for a date."""
    text = _plain(text.replace("×10", "e")).replace("−", "-")
    above, _, below = text.partition("/")
    return f"{int(above) / int(below):.12g}" if below else text.strip("?")


def _quantities(working: StepArithmetic) -> Iterator[tuple[str, Numbers]]:
    """Each quantity once, with the label of the line where it first stands."""
    seen = set()
    for line in working.lines:
        for term in line.terms:
            if isinstance(term, Numbers) and (term.name, term.axes.count("")) not in seen:
                seen.add((term.name, term.axes.count("")))
                yield line.label, term.T if term.is_turned else term


def as_table(working: StepArithmetic) -> Table:
    """A row for each number."""
    rows = []
    for label, numbers in _quantities(working):
        assert numbers.texts is not None
        down, across = (
            [str(index + 1) * bool(axis) for index in indices]
            for axis, indices in zip(numbers.axes, numbers.indices, strict=True)
        )
        for row, texts in zip(down, numbers.texts, strict=True):
            cells = zip(across, map(_cell, texts), strict=True)
            rows += [(label, numbers.name.rstrip(","), row, *cell) for cell in cells]
    return Table(working.title, ("stage", "quantity", "row", "column", "value"), tuple(rows))


def as_tabbed(working: StepArithmetic) -> str:
    """Each quantity as a block to paste into a spreadsheet, with its rows and columns numbered."""
    blocks = [working.title]
    for label, found in _quantities(working):
        numbers = found if found.axes[1] else found.T
        assert numbers.texts is not None
        down, across = numbers.indices
        rows = [
            [
                f"{label}: {numbers.name.rstrip(',')}",
                *(str(n + 1) for n in across if numbers.axes[1]),
            ]
        ]
        for row, texts in zip(down, numbers.texts, strict=True):
            rows.append([str(row + 1) * bool(numbers.axes[0]), *map(_cell, texts)])
        blocks.append("\n".join(map("\t".join, rows)))
    return "\n\n".join(blocks) + "\n"
