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
        typed("{name}={row}", between=""),
        typed("{row} ({name})"),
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


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (typed("{name}:\t{row}", between="\t"), "a.txt"),
        (typed("{name}: {row}", between=", "), "a.txt"),
        (typed("{row} // {name}"), "a.txt"),
        (typed("{row}  # {name}", between=","), "a.txt"),
        ("---\n" + typed("{name}: [{row}]", between=", "), "a.yaml"),
        (typed("• {name}:\t{row}", between="\t"), "a.txt"),
        (typed("# {name}\n{row}"), "a.txt"),
        (json.dumps([{name: row} for name, row in zip(ROWS, BITS, strict=True)]), "a.json"),
        (json.dumps(list(zip(BITS, ROWS, strict=True))), "a.json"),
    ],
)
def test_a_name_in_another_place(read, text, name):
    found = read(text, name)
    assert bits(found) == BITS and found.names == tuple(ROWS)


def test_of_two_last_columns_of_text_the_more_varied_is_the_name(read):
    found = read("1,0,1,a,cat\n0,1,1,a,dog\n1,1,1,b,hen\n")
    assert found.names == tuple(ROWS) and found.labels == ("a", "a", "b")


def test_a_sign_above_a_drawing_names_it(read):
    assert read("+\n.#.\n###\n.#.\n\n-\n...\n###\n...\n").names == ("+", "-")


def test_two_lists_on_each_line_are_a_pair(read):
    xs, ys = read("[1 0 1] [1 0]\n[0 1 1] [0 1]\n", reader=bs.read_pairs)
    assert bits(xs) == [[1, 0, 1], [0, 1, 1]] and bits(ys) == [[1, 0], [0, 1]]


@pytest.mark.parametrize("bullet", ["•", "a)", "A.", "cat\t"])
def test_a_bullet_before_values_with_commas(read, bullet):
    assert bits(read(typed(bullet + " {row}", "1", "-1", ", "))) == BITS


@pytest.mark.parametrize("between", [" ", ",", ", "])
@pytest.mark.parametrize(
    "form",
    ["{name} = '{row}'", '{name}: "{row}"', "- {name}: `{row}`", "{name} “{row}”", '"{row}"'],
)
def test_quotation_marks_take_no_unit(read, form, between):
    assert bits(read(typed(form, between=between))) == BITS


@pytest.mark.parametrize(
    "form", ["Pattern {at}: {name}", "Pattern {at} ({name})", "A {name} (3x3)"]
)
def test_a_heading_with_a_word_for_each_column_names_its_grid(read, form):
    names = form.format(at=1, name="T"), form.format(at=2, name="L")
    found = read("{}\n1 1 1\n0 1 0\n0 1 0\n\n{}\n1 0 0\n1 0 0\n1 1 1\n".format(*names))
    assert found.names == names and found.values.shape == (2, 3, 3)


def test_a_named_letter_may_start_in_the_second_row_and_column(read):
    found = read(",,,\n,T,,\n,x,x,x\n" + ",,x,\n" * 4, "a.csv")
    assert found.names == ("T",) and bits(found) == [[1, 1, 1, *[0, 1, 0] * 4]]


def test_a_name_of_two_words_may_stand_among_names_of_one(read):
    found = read(typed("{name} {row}").replace("dog", "big dog"))
    assert bits(found) == BITS and found.names == ("cat", "big dog", "hen")


@pytest.mark.parametrize(
    "text",
    [
        typed("{at},{name},{row}", between=","),
        typed("{name}，{row}", between="，"),
        "name,a,b,c,d,e\n" + typed("{name},{row}", "✓", "✗", ","),
    ],
)
def test_a_name_beside_an_index_or_other_signs(read, text):
    found = read(text)
    assert bits(found) == BITS and found.names == tuple(ROWS)


def test_semicolons_may_part_the_rows_on_one_line(read):
    assert bits(read(typed("{row};").replace("\n", " "))) == BITS


@pytest.mark.parametrize("text", [typed("'{row}", between=""), typed("{row}", "↑", "↓")])
def test_bits_after_an_apostrophe_and_spins(read, text):
    assert bits(read(text, layout="rows")) == BITS


def test_a_last_column_called_output_is_the_label(read):
    with pytest.warns(bs.PatternWarning, match="column 4 was taken for a name or label"):
        assert read("fur,wings,tail,output\n1,0,1,1\n0,1,1,0\n").labels == ("1", "0")


def test_a_wrong_value_of_y_is_placed_in_y(read):
    with pytest.raises(bs.InputError, match="in y, line 2, column 2: 5 is outside"):
        read("1 0 1 -> 1 0\n0 1 1 -> 1 5\n", reader=bs.read_pairs)


@pytest.mark.parametrize(
    "text",
    [
        typed("{name}:\n- {row}", "1", "-1", "\n- "),
        typed("{name}:\n  - {row}", "1", "0", "\n  - "),
        typed("{name};{row}", between=","),
        ",pen,file,desk,lamp,book\n" + typed("{name},{row}", between=","),
    ],
)
def test_no_bullet_is_a_unit_and_no_unit_a_name(read, text):
    found = read(text)
    assert bits(found) == BITS and found.names == tuple(ROWS)


@pytest.mark.parametrize("title", ["Lab 2,,2024", "2 x 5"])
def test_numbers_in_a_title_are_no_row(read, title):
    assert read(f"{title}\n1,0,1,1,0\n0,1,1,0,1\n").values.shape == (2, 1, 5)


def test_strings_of_bits_between_brackets_are_a_grid(read):
    found = read("T = [\n111\n010\n010\n]\nL = [\n100\n100\n111\n]\n")
    assert found.names == ("T", "L") and found.values[0, :, 0].tolist() == [1, -1, -1]


def test_the_title_of_an_index_below_two_header_rows(read):
    found = read(",top,top,low\n,a,b,a\nanimal,,,\ncat,1,0,1\ndog,0,1,1\n")
    assert found.names == ("cat", "dog") and found.values.shape == (2, 1, 3)


def test_a_size_folds_json(read):
    found = read('{"size": [2, 3], "patterns": [[1,0,1,1,0,0], [0,1,1,0,1,0]]}', "a.json")
    assert found.values.shape == (2, 2, 3)


@pytest.mark.parametrize(
    "form",
    ["{}\nX: {}\nY: 1 -1\n", "# {}\nx = [{}]\ny = [1 -1]", "{}:\n input: [{}]\n output: [1 1]"],
)
def test_a_name_above_both_sides_names_the_pair(read, form):
    text = form.format("cat", "1 -1 1") + "\n" + form.format("big dog", "1 1 -1")
    xs, ys = read(text, reader=bs.read_pairs)
    assert xs.names == ys.names == ("cat", "big dog")
    assert xs.values[:, 0].tolist() == [[1, -1, 1], [1, 1, -1]]


@pytest.mark.parametrize("minus", "−–")
def test_signs_with_a_typeset_minus(read, minus):
    found = read("name,a,b,c\ncat,+,-,+\ndog,-,+,-\n".replace("-", minus))
    assert found.values[:, 0].tolist() == [[1, -1, 1], [-1, 1, -1]]


def test_a_header_of_two_rows_of_numbers(read):
    found = read(",0,0,0,1,1,1\n,0,1,2,0,1,2\ncat,1,0,1,1,0,0\ndog,0,1,1,0,1,0\n")
    assert found.names == ("cat", "dog") and found.values.shape == (2, 1, 6)


@pytest.mark.parametrize("title", ["Label (0/1)", "class [1=yes]", "Target?"])
def test_a_note_in_the_title_of_the_labels(read, title):
    found = read(f"fur,wings,tail,{title}\n1,0,1,1\n0,1,1,0\n")
    assert found.labels == ("1", "0") and found.values.shape == (2, 1, 3)


@pytest.mark.parametrize("form", ["[{}] - [{}]", "{}\n{}\n"])
def test_advice_on_pairs_works(read, form):
    pairs = [("1 -1 1 1", "1 -1"), ("-1 1 1 -1", "-1 1")]
    with pytest.raises(bs.InputError, match="write each as a line of text, x -> y"):
        read("\n".join(form.format(*it) for it in pairs))
    assert len(read("\n".join(map(" -> ".join, pairs)), reader=bs.read_pairs)[1]) == 2


def test_two_short_lines_may_be_one_pattern(read):
    assert read("1 0 1 1\n0 1\n\n0 1 1 0\n0 1\n", columns=6).values.shape == (2, 1, 6)


def test_a_line_with_another_separator_is_the_cause(read):
    with pytest.raises(bs.InputError, match="line 3: “1 1 0” has another separator than line 1"):
        read("1,0,1\n0,1,1\n1 1 0\n")


@pytest.mark.filterwarnings("ignore:.*was taken for")
@pytest.mark.parametrize("header", ["A,B,Output", "p,q,y", "fur,wings,species"])
def test_a_truth_table_has_labels(read, header):
    found = read(f"{header}\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert found.labels == tuple("0110") and found.values.shape == (4, 1, 2)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_titles_beside_strings_of_bits(tmp_path, name, index):
    columns = {"label": ["pet", "wild"], "name": ["cat", "owl"], "bits": ["0110", "1011"]}
    getattr(pd.DataFrame(columns), "to_csv" if "csv" in name else "to_excel")(
        tmp_path / name, index=index
    )
    found = bs.read_patterns(tmp_path / name)
    assert (found.names, found.labels) == (("cat", "owl"), ("pet", "wild"))
    assert found.values[0].ravel().tolist() == [-1, 1, 1, -1]


@pytest.mark.parametrize("between", [" ", ","])
@pytest.mark.parametrize("mark", ["#", "# "])
def test_a_named_row_may_be_commented_out(read, mark, between):
    text = "name a b c\ncat 1 0 1\n@old 1 1 1\ndog 0 1 1\n".replace(" ", between)
    assert read(text.replace("@", mark)).names == ("cat", "dog")


def test_comments_are_neither_names_nor_labels(read):
    with pytest.warns(bs.PatternWarning, match="column 6 was taken for notes"):
        found = read(",a,b,c,kind,comment\ncat,1,0,1,pet,ok\ndog,0,1,1,pet,noisy one\n")
    assert (found.names, found.labels) == (("cat", "dog"), ("pet", "pet"))


@pytest.mark.parametrize(("x", "y"), ["xy", ("cue_", "response_")])
def test_pairs_keep_their_labels(read, x, y):
    text = f"name,{x}1,{x}2,{x}3,{y}1,{y}2,label\ncat,1,0,1,1,0,pet\nowl,0,1,1,0,1,wild\n"
    for side in read(text, reader=bs.read_pairs):
        assert (side.names, side.labels) == (("cat", "owl"), ("pet", "wild"))


def test_named_pairs_on_two_lines_are_sent_to_read_pairs(read):
    with pytest.raises(bs.InputError, match="read it with read_pairs"):
        read("cat\nX: 1 0 1 0\nY: 1 0 0\n\ndog\nX: 0 1 1 0\nY: 0 1 1\n")


def test_a_merged_header_of_rows_and_columns(tmp_path):
    titles = pd.MultiIndex.from_product([range(3)] * 2, names=["row", "col"])
    pd.DataFrame(np.eye(9)[:2], ["a", "b"], titles).to_excel(tmp_path / "a.xlsx")
    found = bs.read_patterns(tmp_path / "a.xlsx")
    assert found.names == ("a", "b") and found.values.reshape(2, 9).argmax(1).tolist() == [0, 1]


@pytest.mark.parametrize("form", ["name: {}\nvalues: {}\n\n", "- name: {}\n  values: [{}]\n"])
def test_records_of_a_name_and_values(read, form):
    found = read(form.format("cat", "1, 0, 1") + form.format("dog", "0, 1, 1"))
    assert found.names == ("cat", "dog") and found.values.shape == (2, 1, 3)


def test_pairs_of_arrays_in_cells_beside_names(read):
    xs, ys = read("name,x,y\ncat,[1 0 1],[1 0]\ndog,[0 1 1],[0 1]\n", reader=bs.read_pairs)
    assert xs.names == ("cat", "dog") and ys.values[:, 0].tolist() == [[1, -1], [-1, 1]]


def test_bits_titled_letter_and_number_are_units(read):
    found = read("name,letter,number,symbol\npw1,1,0,1\npw2,0,1,1\n")
    assert found.labels is None and found.values.shape == (2, 1, 3)


@pytest.mark.parametrize("corner", ["name", ""])
def test_a_header_of_decimals(read, corner):
    assert read(f"{corner},0.1,0.2,0.3\ncat,0.1,0.5,1\ndog,0.7,0.2,0\n").names == ("cat", "dog")


def test_a_printed_index_that_leaves_out_repeated_classes(read):
    index = pd.MultiIndex.from_arrays([["pet", "pet", "wild"], ["cat", "dog", "owl"]])
    found = read(str(pd.DataFrame(np.eye(3), index.set_names(["class", "name"]), list("abc"))))
    assert (found.names, found.labels) == (("cat", "dog", "owl"), ("pet", "pet", "wild"))


def test_a_name_is_preferred_to_a_file(read):
    assert read("file,name,a,b\n1.png,cat,1,0\n2.png,dog,0,1\n").names == ("cat", "dog")


def test_a_word_that_starts_every_row_is_part_of_the_name(read):
    found = read("letter A  1 0 1\nletter B  0 1 1\n")
    assert (found.names, found.labels) == (("letter A", "letter B"), None)


@pytest.mark.parametrize("title", ["true_class", "class_num", "Target Output", "ground_truth"])
def test_other_titles_of_classes(read, title):
    assert read(f"fur,wings,tail,{title}\n1,0,1,1\n0,1,1,0\n").labels == ("1", "0")


def test_a_tall_table_under_xi_may_hold_columns(read):
    with pytest.raises(bs.InputError, match="a pattern in each column"):
        read("xi1,xi2\n1,0\n0,1\n1,1\n")


@pytest.mark.parametrize("form", ["run {} # a,{}\n", '"run {} # a",{}\n'])
def test_a_hash_within_a_name_starts_no_comment(read, form):
    found = read("name,r1c1,r1c2\n" + form.format(1, "1,-1") + form.format(2, "-1,1"))
    assert found.names == ("run 1 # a", "run 2 # a") and found.values.shape == (2, 1, 2)


def test_kinds_of_class_are_units(read):
    assert read("first_class,second_class,adult\n1,0,1\n0,1,1\n").values.shape == (2, 1, 3)
