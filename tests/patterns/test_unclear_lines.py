"""Every line of text is accounted for, or is quoted in an error."""

import numpy as np
import pandas as pd
import pytest

import bamstudio as bs
from bamstudio.patterns.vectors import read_vector_lines
from tests.patterns.files import LETTERS, drawing, read_pasted
from tests.patterns.test_as_typed import BITS, DIGITS, GREYS, SIGNS, assert_holds, typed, written
from tests.patterns.test_pairs import X, Y, flat


def grids(head, row, *symbols):
    lines = []
    for name, grid in zip("AB", LETTERS, strict=False):
        rows = (row.format(*it) for it in enumerate(drawing(grid, *symbols), 1))
        lines += [head.format(name), *rows, ""]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (typed("{n} = np.flip([{x}])", SIGNS), 1),
        (typed("{n} = -np.array([{x}])", SIGNS), 1),
        (typed("{n} = 2 * np.array([{x}]) - 1", BITS), 1),
        ("X = -np.array([\n[1, -1],\n[1, 1],\n])", 1),
        ("X = np.array([\n[1, 0],\n[1, 1],\n]) - 1", 4),
        ("A = [1 -1 ...\n 1];\nB = -[1 1 1];", 3),
        ("X <- matrix(c(1,0,1,0,1,1), 2, 3)", 1),
    ],
)
def test_code_that_changes_its_values_is_quoted(text, line):
    with pytest.raises(bs.InputError, match="is not a plain row of values") as refusal:
        read_pasted(text)
    assert f"line {line}: “{text.splitlines()[line - 1][:20]}" in str(refusal.value)


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("const {n} = [{x}];", "A"),
        ("int {n}[6] = {{{x}}};", "A"),
        ("self.{n} = np.array([{x}],dtype=int)", "A"),
        ("letters['{n}'] = [{x}]  #note", "A"),
        ("{n}: list = [{x}]", "A"),
        ("X({i},:) = [{x}];", "X1"),
        ("Letter '{n}': [{x}]", "Letter 'A'"),
        ("Pattern {i} ({n}): [{x}]", "Pattern 1 (A)"),
        ("patterns.append([{x}])", "pasted 1"),
    ],
)
def test_a_name_keeps_no_code(form, name):
    assert_holds(found := read_pasted(typed(form, SIGNS)), SIGNS)
    assert found.names[0] == name


@pytest.mark.parametrize(
    "text",
    [
        grids(", , {}\n\n     [,1] [,2] [,3] [,4] [,5]", "[{},]    {}", "1", "0", "    "),
        grids("{}", "{1}", "[X]", "[ ]"),
    ],
    ids=["R's stack", "boxes"],
)
def test_printed_grids(text):
    found = read_pasted(text)
    assert found.names == ("A", "B") and np.array_equal(found, LETTERS[:2])


@pytest.mark.parametrize("symbols", [("1", "0", " "), ("1", "0"), ("#", ".", " "), ("x", "", ",")])
@pytest.mark.parametrize("row", ["{} {}", "{}: {}"])
@pytest.mark.parametrize("head", ["{}", ""])
def test_row_numbers_are_named_as_the_cause(head, row, symbols):
    with pytest.raises(bs.InputError, match="rows are numbered"):
        read_pasted(grids(head, row, *symbols))


@pytest.mark.parametrize("form", ["y: {1}, x: {0}", "Target: {1}  Input: {0}"])
def test_y_may_be_named_first_with_a_colon(tmp_path, form):
    rows = [[" ".join(map(str, it)) for it in pair] for pair in zip(X, Y, strict=True)]
    text = "\n".join(form.format(*it) for it in rows)
    assert list(map(flat, bs.read_pairs(written(tmp_path, text)))) == [X, Y]
    assert [np.reshape(it, (2, -1)).tolist() for it in read_vector_lines(text, 2)[1]] == [X, Y]
    with pytest.raises(bs.InputError, match="read_pairs"):
        read_pasted(text)


@pytest.mark.filterwarnings("ignore:.*was taken for")
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_a_joined_header_that_pandas_read_and_saved_again(tmp_path, order, index):
    parts = [pd.DataFrame(GREYS), pd.Series(labels := np.arange(20) * 7 % 10)][::order]
    pd.concat(parts, axis=1).to_csv(path := tmp_path / "a.csv", index=False)
    pd.read_csv(path).to_csv(path, index=index)
    assert_holds(found := bs.read_patterns(path), DIGITS)
    assert found.labels == tuple(map(str, labels))


def test_json_by_index_shows_itself_by_its_types_or_its_order(tmp_path):
    pd.DataFrame(BITS).astype({2: float}).to_json(path := tmp_path / "a.json", orient="index")
    assert_holds(bs.read_patterns(path), SIGNS)
    pd.DataFrame(BITS, [7, 2, 9, 4]).to_json(path, orient="index")
    with pytest.raises(bs.InputError, match="rows or columns; set the layout"):
        bs.read_patterns(path)
    assert_holds(bs.read_patterns(path, layout="columns"), SIGNS)
