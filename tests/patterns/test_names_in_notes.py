"""Names arrive without the bullets, quotation marks and code around them."""

import json

import numpy as np
import pandas as pd
import pytest

import bamstudio as bs
from tests.patterns.test_labels_and_order import bits

ROWS = {"cat": "11010", "dog": "00110", "hen": "10001"}
BITS = [list(map(int, it)) for it in ROWS.values()]


def typed(form, on="1", off="0", between=" "):
    rows = (between.join(on if it else off for it in row) for row in BITS)
    lines = enumerate(zip(ROWS, rows, strict=True), 1)
    return "".join(form.format(at=at, name=name, row=row) + "\n" for at, (name, row) in lines)


@pytest.mark.parametrize("between", ["", " "])
@pytest.mark.parametrize("symbols", ["10", "+-"])
@pytest.mark.parametrize(
    "form",
    [
        "{name} {row}",
        "{at}. {name} {row}",
        "{at}) {name}: {row}",
        "• {name}: {row}",
        "- **{name}**: {row}",
    ],
)
def test_a_name_before_bits_or_signs(read, form, symbols, between):
    found = read(typed(form, *symbols, between))
    assert bits(found) == BITS and found.names == tuple(ROWS)


@pytest.mark.parametrize(
    "text",
    [
        typed("{name}:{row}", between=""),
        typed('"{name}": "{row}",', between=""),
        typed("{name},{row}", "+", "-", ","),
        typed("{row} {name}", "+", "-"),
    ],
)
def test_a_name_close_to_its_values(read, text):
    found = read(text)
    assert bits(found) == BITS and found.names == tuple(ROWS)


@pytest.mark.parametrize(("bullet", "between"), [("-", ""), ("*", ""), ("*", " ")])
def test_a_bullet_is_no_sign(read, bullet, between):
    assert bits(read(typed(bullet + " {row}", "+", "-", between))) == BITS


def test_a_name_in_a_cell_keeps_its_number(read):
    assert read(typed("{at}. {name},{row}", between=",")).names == ("1. cat", "2. dog", "3. hen")


@pytest.mark.parametrize("form", ['{} = """', "{}: |", "// {}", "**{}**", "- {}:", '"{}":'])
def test_a_name_above_a_drawing(read, form):
    found = read(f"{form.format('T')}\n###\n.#.\n.#.\n\n{form.format('L')}\n#..\n#..\n###\n")
    assert found.names == ("T", "L")


@pytest.mark.parametrize("key", ["letters", "words", "classes"])
def test_a_list_beside_the_patterns_labels_them(read, key):
    assert read(json.dumps({key: list(ROWS), "patterns": BITS}), "a.json").labels == tuple(ROWS)


def test_any_other_such_list_is_left_out_with_a_word(read):
    with pytest.warns(bs.PatternWarning, match="“pets” was left out"):
        read(json.dumps({"pets": list(ROWS), "patterns": BITS}), "a.json")


def test_a_list_called_letters_may_hold_them(read):
    assert bits(read('{"letters": ["101", "011"]}', "a.json")) == [[1, 0, 1], [0, 1, 1]]


def test_grey_digits_under_their_names_are_offered_as_columns(read):
    digits = pytest.importorskip("sklearn.datasets").load_digits().data[:4].astype(int)
    table = pd.DataFrame(np.transpose(digits), columns=["zero", "one", "two", "three"])
    with pytest.raises(bs.InputError, match="for 4 of 8×8, give layout='columns'"):
        read(table.to_csv(index=False))
