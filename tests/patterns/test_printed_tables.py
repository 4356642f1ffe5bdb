"""Tables as pandas prints them, or in boxes, read as their CSV does."""

import json

import numpy as np
import pandas as pd
import pytest

import bamstudio as bs
from tests.patterns.test_labels_and_order import bits
from tests.patterns.test_names_in_notes import BITS, typed


@pytest.mark.parametrize("titles", ["abcde", ["has fur", "lays eggs", "flies", "swims", "barks"]])
@pytest.mark.parametrize("names", [("digit 0", "digit 1", "digit 7"), ("big cat", "dog", "a hen")])
def test_a_printed_name_may_have_a_space(read, names, titles):
    found = read(pd.DataFrame(BITS, names, list(titles)).to_string())
    assert bits(found) == BITS and found.names == names


@pytest.mark.parametrize("unit", ["px{}", "Neuron {}"])
def test_a_printed_table_may_have_a_pattern_in_each_column(read, unit):
    text = pd.DataFrame(np.transpose(BITS), map(unit.format, range(5)), list("TLX")).to_string()
    with pytest.raises(bs.InputError, match="a pattern in each column"):
        read(text)
    found = read(text, layout="columns")
    assert bits(found) == BITS and found.names == tuple("TLX")


@pytest.mark.parametrize("bar", "|│┃║")
def test_a_name_between_bars_keeps_its_number(read, bar):
    rows = [["name", *"abcde"], *([f"Pattern {at}", *map(str, it)] for at, it in enumerate(BITS))]
    found = read("".join(f"{bar} {f' {bar} '.join(row)} {bar}\n" for row in rows))
    assert bits(found) == BITS and found.names == ("Pattern 0", "Pattern 1", "Pattern 2")


def test_a_second_header_may_count_each_group_from_one(read):
    titles = pd.MultiIndex.from_product([["top", "bottom"], [1, 2, 3]])
    rows = [[1, 0, 1, 0, 1, 1], [0, 1, 1, 1, 0, 0]]
    assert bits(read(pd.DataFrame(rows, ["cat", "dog"], titles).to_csv())) == rows


def test_numbered_pairs_are_not_all_called_x(read):
    xs, ys = read("1. x = [1 -1 1], y = [1 1]\n2. x = [1 1 1], y = [1 -1]\n", reader=bs.read_pairs)
    assert xs.names == ys.names == ("a 1", "a 2")


def test_json_may_hold_each_vector_as_text(read):
    assert bits(read('{"cat": "1 -1 1", "dog": "-1 1 1"}', "a.json")) == [[1, 0, 1], [0, 1, 1]]


@pytest.mark.parametrize(
    "write", [lambda it: it.to_json(orient="index"), lambda it: json.dumps(it.T.to_dict())]
)
def test_json_with_words_for_all_its_keys_asks_which_name_patterns(read, write):
    text = write(pd.DataFrame(BITS, ["cat", "dog", "hen"], list("abcde")))
    with pytest.raises(bs.InputError, match="may name the patterns"):
        read(text, "a.json")
    found = read(text, "a.json", layout="columns")
    assert bits(found) == BITS and found.names == ("cat", "dog", "hen")


def test_a_bias_is_a_unit(read):
    assert bits(read("x1,x2,x3,bias\n1,0,1,1\n0,1,1,1\n")) == [[1, 0, 1, 1], [0, 1, 1, 1]]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("on", "off"),
    [
        ("Yes", "No"),
        ("TRUE", "FALSE"),
        ("x", ""),
        ("X", "O"),
        ("✓", "-"),
        ("●", "○"),
        ("WAHR", "FALSCH"),
    ],
)
def test_a_checklist_of_words_or_marks(tmp_path, on, off, ending):
    titles = ["fur", "wings", "tail", "barks", "swims"]
    frame = pd.DataFrame(np.where(BITS, on, off), ["cat", "dog", "hen"], titles)
    getattr(frame, "to_csv" if ending == "csv" else "to_excel")(path := tmp_path / f"a.{ending}")
    found = bs.read_patterns(path)
    assert bits(found) == BITS and found.names == ("cat", "dog", "hen")


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, pd.DataFrame.to_string])
def test_titles_may_be_a_row_and_a_column(read, write):
    grids = np.array([[[1, 0, 1], [1, 0, 0]], [[0, 1, 1], [0, 1, 0]]])
    frame = pd.DataFrame(grids.reshape(2, 6), ["cat", "dog"], map(str, np.ndindex(2, 3)))
    assert np.array_equal(read(write(frame)).values > 0, grids)


def test_a_sheet_of_other_words_names_one(tmp_path):
    pd.DataFrame(np.where(BITS, "high", "low"), columns=list("abcde")).to_excel(
        tmp_path / "a.xlsx", index=False
    )
    with pytest.raises(bs.InputError, match="“high” on line 2 is not a number"):
        bs.read_patterns(tmp_path / "a.xlsx")


def test_a_record_may_hold_its_units_in_an_inner_object(read):
    features = pd.DataFrame(BITS, ["cat", "dog", "hen"], list("abcde")).to_dict("index")
    found = read(json.dumps([{"name": it, "features": features[it]} for it in features]), "a.json")
    assert bits(found) == BITS and found.names == tuple(features)


def test_the_inner_level_of_an_index_may_have_no_title(read):
    index = pd.MultiIndex.from_arrays([list("aab"), ["cat", "dog", "hen"]], names=["k", None])
    found = read(pd.DataFrame(BITS, index, list("vwxyz")).to_csv())
    assert found.names == ("cat", "dog", "hen") and found.labels == tuple("aab")


@pytest.mark.parametrize(
    "title",
    [
        "# 3 patterns 5 units",
        "# lab two first try",
        "% a letter per row",
        "One letter of each class",
        "Hopfield test pattern set one",
    ],
)
def test_a_title_with_a_word_for_each_unit_is_no_header(read, title):
    assert bits(read(f"{title}\n" + typed("{row}"))) == BITS


def test_a_name_loses_the_comma_before_spaced_values(read):
    assert read(typed("{name}, {row}")).names == ("cat", "dog", "hen")


def test_json_may_hold_a_header_and_rows(read):
    rows = [[name, *row] for name, row in zip("PQR", BITS, strict=True)]
    found = read(json.dumps({"header": ["name", *"abcde"], "rows": rows}), "a.json")
    assert bits(found) == BITS and found.names == tuple("PQR")


def test_a_sheet_may_hold_each_line_of_a_csv_in_one_cell(tmp_path):
    lines = ("name,a,b,c,d,e\n" + typed("{name},{row}", between=",")).split()
    pd.Series(lines).to_excel(tmp_path / "a.xlsx", index=False, header=False)
    assert bits(bs.read_patterns(tmp_path / "a.xlsx")) == BITS


@pytest.mark.parametrize(
    "write", [lambda it: it.to_json(orient="values"), lambda it: json.dumps(it.to_dict("tight"))]
)
def test_json_of_truth_values_may_have_a_label(read, write):
    found = read(write(pd.DataFrame(np.bool_(BITS)).assign(label=list("aab"))), "a.json")
    assert bits(found) == BITS and found.labels == tuple("aab")


@pytest.mark.parametrize("title", ["N = 6, P = 2", "1 = on, 0 = off"])
def test_a_line_of_settings_is_a_title(read, title):
    assert read(f"{title}\n1 0 1 1 0 0\n0 1 1 0 1 0\n").values.shape == (2, 1, 6)


def test_a_vector_may_have_decimal_commas(read):
    found = read("x1 = (0,5; -0,25; 1)\nx2 = (1; 0,75; 0)\n")
    assert found.values[:, 0].tolist() == [[0.5, -0.25, 1], [1, 0.75, 0]]


def test_a_last_row_of_means_needs_no_name(read):
    with pytest.warns(bs.PatternWarning, match="this row sums up the others"):
        assert len(read("cat,1,0,1\ndog,0,1,1\nhen,1,0,0\n,0.67,0.33,0.67\n")) == 3


@pytest.mark.parametrize("header", ["thumb,index,middle,ring,little", "row,swim,run,ski,walk"])
def test_bits_under_a_word_for_an_index_are_units(read, header):
    assert bits(read(f"{header}\n" + typed("{row}", between=","))) == BITS
