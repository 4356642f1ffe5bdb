"""Converts the arithmetic of a recall step to LaTeX, a table or tab-separated text."""

import re
import unicodedata
from collections.abc import Iterator

from bamstudio.charts.data import Table
from bamstudio.memories.networks.arithmetic.numbers import Numbers, StepArithmetic, Term

_MOST_COLUMNS = 7
_SUPERSCRIPTS, _SUBSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁿ", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ₊"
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
    text = re.sub(f"[{_SUPERSCRIPTS}]+", lambda it: f"^{{{_plain(it[0])}}}", text)
    text = re.sub(f"[{_SUBSCRIPTS}]+", lambda it: f"_{{{_plain(it[0])}}}", text)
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
    down, across = (_with_gaps(term, axis) for axis in (0, 1))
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


def _with_gaps(numbers: Numbers, axis: int) -> list[int | None]:
    """Return the positions of a matrix's visible rows or columns, with None at each gap."""
    places: list[int | None] = []
    last = -1
    for at, index in enumerate(numbers.indices[axis]):
        places += [None, at] if index > last + 1 else [at]
        last = index
    return [*places, None] if last < numbers.shape[axis] - 1 else places


def as_latex(working: StepArithmetic) -> str:
    """Return a step's arithmetic as a LaTeX `align*`, breaking long rows at an equals sign."""
    rows = []
    for line in working.lines:
        row, columns = rf"&\text{{{line.label}}} &&", 0
        for term in line.terms:
            if term in {"=", ";"} and columns > _MOST_COLUMNS:
                rows.append(row)
                row, columns = r"& &&\quad", 0
            row += " " + _term_latex(term)
            columns += len(term.indices[1]) if isinstance(term, Numbers) else 0
        if line.terms:
            rows.append(row)
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"


def _cell(text: str) -> str:
    """Return a number as a spreadsheet can read it, such as 0.5 for 1/2."""
    text = _plain(text.replace("×10", "e")).replace("−", "-")
    above, _, below = text.partition("/")
    return f"{int(above) / int(below):.12g}" if below else text.strip("?")


def _quantities(working: StepArithmetic) -> Iterator[tuple[str, Numbers]]:
    """Yield each matrix, vector and scalar of a step once, with the label of its first line."""
    seen = set()
    for line in working.lines:
        for term in line.terms:
            if isinstance(term, Numbers) and (term.name, term.axes.count("")) not in seen:
                seen.add((term.name, term.axes.count("")))
                yield line.label, term.T if term.is_turned else term


def as_table(working: StepArithmetic) -> Table:
    """Return a step's arithmetic as a table, with a row for each element of each quantity."""
    rows = []
    for label, numbers in _quantities(working):
        assert numbers.texts is not None
        down, across = (
            [str(index + 1) if axis else "" for index in indices]
            for axis, indices in zip(numbers.axes, numbers.indices, strict=True)
        )
        for row, texts in zip(down, numbers.texts, strict=True):
            cells = zip(across, map(_cell, texts), strict=True)
            rows += [(label, numbers.name.rstrip(","), row, *cell) for cell in cells]
    return Table(working.title, ("stage", "quantity", "row", "column", "value"), tuple(rows))


def as_tabbed(working: StepArithmetic) -> str:
    """Return a step's matrices and vectors as tab-separated text to paste into a spreadsheet."""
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
            rows.append([str(row + 1) if numbers.axes[0] else "", *map(_cell, texts)])
        blocks.append("\n".join(map("\t".join, rows)))
    return "\n\n".join(blocks) + "\n"
