"""Lines in which one field holds the whole list of values."""

import json

import numpy as np
import pytest

import bamstudio as bs
from tests.patterns.files import read_pasted
from tests.patterns.test_as_typed import BITS, SIGNS, assert_holds, joined, typed

LETTERS, NUMBERS = tuple("ABCD"), tuple("1234")
EVERY_SEPARATOR = pytest.mark.parametrize("between", [" ", ",", ", ", ";", "; ", "\t", " | "])


@EVERY_SEPARATOR
@pytest.mark.parametrize("table", [BITS, SIGNS])
@pytest.mark.parametrize(
    ("form", "names", "labels"),
    [
        *((it, LETTERS, None) for it in ("{n}:{x}", "{n}={x}", "{n} => {x}", "{n} → {x}")),
        *((it, NUMBERS, None) for it in ("{i}){x}", "({i}) {x}", "[{i}] {x}", "{i}. {x}")),
        *((it, LETTERS, LETTERS) for it in ("{x} ({n})", "{x} -> {n}", "{x} : {n}")),
        ("{i}: {n}: {x}", LETTERS, None),
        ("{n}: {x} = {i}", LETTERS, NUMBERS),
        ("{x}  # {n}", LETTERS, None),
        ("* {x}", None, None),
    ],
)
def test_any_mark_parts_a_name_or_a_label_from_any_list(form, names, labels, table, between):
    assert_holds(found := read_pasted(typed(form, table, between)), SIGNS)
    assert found.names == (names or tuple(f"pasted {it}" for it in NUMBERS))
    assert found.labels == labels


@pytest.mark.parametrize(
    ("header", "form", "between", "labels"),
    [
        ("", "{n},{x}", " ", None),
        ("", "{n};pet;{x}", ",", ("pet",) * 4),
        ("", "{x}, {n}", " ", LETTERS),
        ("", '([{x}], "{n}"),', ", ", LETTERS),
        ("", "name: {n}, values: [{x}]", ", ", None),
        ("id,name,values", '{i},{n},"[{x}]"', ", ", None),
        ("class,name,values", "{i},{n},[{x}]", " ", NUMBERS),
        ("u1,u2,u3,u4,u5,u6; name", "{x}; {n}", ",", None),
        ("| name | values |\n|---|---|", "| {n} | `{x}` |", " ", None),
    ],
)
def test_a_list_in_one_cell_of_a_table(header, form, between, labels):
    assert_holds(found := read_pasted(f"{header}\n{typed(form, SIGNS, between)}"), SIGNS)
    assert (found.names, found.labels) == (LETTERS, labels)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("", "{x} ; {y}"),
        ("", "{x} : {y}"),
        ("", "{x}\t{y}"),
        ("input,output", "{x},{y}"),
        ("y,x", '"[{y}]","[{x}]"'),
        ("| X | Y |\n|---|---|", "| {x} | {y} |"),
    ],
)
def test_two_lists_on_a_line_are_a_pair(read, header, form):
    text = "\n".join([header, *(form.format(x=joined(it), y=joined(it[:3])) for it in SIGNS)])
    xs, ys = read(text, reader=bs.read_pairs)
    assert_holds(xs, SIGNS)
    assert_holds(ys, SIGNS[:, :3])
    with pytest.raises(bs.InputError, match="if they are pairs"):
        read(text)


def test_a_tab_after_the_first_bit_takes_out_no_unit():
    assert_holds(read_pasted("\n".join(f"{it[0]}\t{joined(it[1:])}" for it in BITS)), SIGNS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A: 1, 0, 1, 1\nB: 0, O, 1, 0\nC: 1, 1, 0, 0", "“O” is not a number"),
        ("A: 1 0 1\nB: 0 1 1\n1 1 0 0\nC: 1 1 0", "line 3: “1 1 0 0” is not laid out like line 1"),
        ("A: 1 0 1\nB: 0 1 1\nC: 1 1", "line 3: 3 cells, but line 1 has 4"),
        ("1 0 1 -> 1\n0 1 1 -> 0", "read_pairs"),
    ],
)
def test_a_fault_in_a_list_is_the_cause(text, cause):
    with pytest.raises(bs.InputError, match=cause):
        read_pasted(text)


@pytest.mark.parametrize("form", ["[{x}],  # {n}", "{x}; % {n}", "{{{x}}}, // {n}"])
def test_a_comment_names_each_row_of_a_matrix(form):
    assert_holds(found := read_pasted(f"P = [\n{typed(form, SIGNS)}\n]"), SIGNS)
    assert found.names == LETTERS


@pytest.mark.parametrize("between", [",", "，", "、", " "])
def test_full_width_marks_are_their_plain_forms(between):
    assert_holds(found := read_pasted(typed("{n}：{x}", SIGNS, between)), SIGNS)
    assert found.names == LETTERS


@pytest.mark.parametrize("mark", "~@&!")
def test_no_unknown_mark_joins_a_bit_to_a_name(mark):
    with pytest.raises(bs.InputError, match="mixes a value"):
        read_pasted(typed(f"{{n}}{mark}{{x}}", BITS))


def test_a_class_of_one_bit_after_a_semicolon():
    found = read_pasted("1,0,1;0\n0,1,1;1")
    assert found.labels == ("0", "1") and found.values.shape == (2, 1, 3)


@pytest.mark.parametrize(
    ("text", "names", "labels"),
    [
        ("big cat 1 0 1\nred fox 0 1 1", ("big cat", "red fox"), None),
        (
            "tom cat 1 0 1\nrex dog 0 1 1\nkit cat 1 1 0",
            ("tom", "rex", "kit"),
            ("cat", "dog", "cat"),
        ),
        ("a1 cat 1 0 1\na2 fox 0 1 1", ("a1", "a2"), ("cat", "fox")),
        ("cat: + - +.\nfox: - + +.", ("cat", "fox"), None),
        ("No. 1  1 -1 1\nNo. 2  -1 1 1", ("1", "2"), None),
        ('"name,a,b,c"\n"cat,1,0,1"\n"fox,0,1,1"', ("cat", "fox"), None),
        ("X <- rbind( c(1,0,1),\n  c(0,1,1))", ("pasted 1", "pasted 2"), None),
        (
            "tf.Tensor(\n[[1 0 1]\n [0 1 1]], shape=(2, 3), dtype=int64)",
            ("pasted 1", "pasted 2"),
            None,
        ),
        (
            '{"values": [["name","a","b","c"], ["cat","1","0","1"], ["fox","0","1","1"]]}',
            ("cat", "fox"),
            None,
        ),
        ("   fur  fin  leg\n5    1    0    1\n2    0    1    1", ("5", "2"), None),
        (
            "   fur  fin  leg label\n3    1    0    1   cat\n0    0    1    1  fish",
            ("3", "0"),
            ("cat", "fish"),
        ),
        (
            '{"meta": {"by": "me"}, "patterns": {"cat": [1,0,1], "fox": [0,1,1]}}',
            ("cat", "fox"),
            None,
        ),
        ("⎡1 -1 1⎤\n⎣-1 1 1⎦", ("pasted 1", "pasted 2"), None),
        ("1,-1,1,,<- first\n-1,1,1,,\n1,1,-1,,\n", ("pasted 1", "pasted 2", "pasted 3"), None),
        ("+ - +  # cat\n- + +  # fox", ("cat", "fox"), None),
        ("name,fever,cough,rash,diagnosis\nA,1,0,1,1\nB,0,1,1,0", ("A", "B"), ("1", "0")),
    ],
)
def test_words_beside_values_are_told_apart(text, names, labels):
    found = read_pasted(text)
    assert (found.names, found.labels) == (names, labels)
    assert found.values[:2].tolist() == [[[1, -1, 1]], [[-1, 1, 1]]]


def test_equal_blocks_under_train_and_test_need_a_layout():
    rows = typed("{x}", BITS)
    with pytest.raises(bs.InputError, match="blocks of 4"):
        read_pasted(f"Train\n{rows}\n\nTest\n{rows}")


def test_a_list_called_no_is_a_pattern():
    found = read_pasted('{"yes": [1, 0, 1, 1, 0], "no": [0, 1, 1, 0, 1], "or": [1, 1, 0, 0, 0]}')
    assert found.names == ("yes", "no", "or") and found.values.shape == (3, 1, 5)


@pytest.mark.parametrize("is_cue", [False, True])
def test_a_last_column_of_bits_beside_signs_is_a_class_unless_in_a_cue(is_cue):
    text = "\n".join(joined([*row, *row, *row, at % 2]) for at, row in enumerate(SIGNS))
    found = read_pasted(text, allow_unknown=is_cue)
    assert (found[0].size, found.labels) == ((19, None) if is_cue else (18, tuple("0101")))


@pytest.mark.parametrize(
    "text",
    [
        "###\n#.#\n###\n-> 1 -1\n\n###\n.#.\n.#.\n-> -1 1\n",
        "X1,1,1,1,1,-1,1,1,1,1\nY1,1,-1,,,,,,,\nX2,1,1,1,-1,1,-1,-1,1,-1\nY2,-1,1,,,,,,,\n",
        "Inputs,,,\n1,1,1,1,-1,1,1,1,1\n1,1,1,-1,1,-1,-1,1,-1\n,,,\nOutputs,,,\n1,-1,,\n-1,1,,\n",
        "### -> 1 -1\n#.#\n###\n\n### -> -1 1\n.#.\n.#.\n",
    ],
)
def test_each_x_gets_its_own_code(read, text):
    xs, ys = read(text, reader=bs.read_pairs)
    assert xs.values[:, 1].tolist() == [[1, -1, 1], [-1, 1, -1]]
    assert ys.values[:, 0].tolist() == [[1, -1], [-1, 1]]


def test_a_title_above_each_side_is_left_out(read):
    text = f"Set A:\n{typed('A{i} = {x}', SIGNS, ' ')}\nSet B:\n{typed('B{i} = {x}', SIGNS[:, :3])}"
    xs, ys = read(text, reader=bs.read_pairs)
    assert_holds(xs, SIGNS)
    assert_holds(ys, SIGNS[:, :3])


@pytest.mark.parametrize("symbols", ["#,", "★☆"])
def test_paper_of_commas_or_hollow_stars(symbols):
    text = "###\n.#.\n.#.\n\n#.#\n###\n#.#".translate(str.maketrans("#.", symbols))
    assert read_pasted(f"{text}\n\n{text[:3]}\n{text[-3:]}\n{text[:3]}")[1].tolist() == [
        [1, -1, 1],
        [1, 1, 1],
        [1, -1, 1],
    ]


def test_rows_that_start_with_a_hash_are_no_comments_beside_lists():
    found = read_pasted("###\n#.#\n###\nTarget: 1 -1\n\n###\n.#.\n.#.\nTarget: -1 1\n")
    assert found.values[:, 1].tolist() == [[1, -1, 1], [-1, 1, -1]]


def test_columns_with_other_keys_are_named():
    with pytest.raises(bs.InputError, match="“u2” has other keys"):
        read_pasted('{"u1": {"0": 1, "1": 0}, "u2": {"0": 1, "2": 0}}')


@pytest.mark.parametrize("size", [{"width": 8, "height": 2}, {"shape": [2, 8]}])
def test_each_record_may_give_the_size(size):
    records = [{"name": it, "pixels": [1, 0] * 8, **size} for it in "ABC"]
    assert read_pasted(json.dumps(records)).values.shape == (3, 2, 8)


@pytest.mark.parametrize("notes", [{"shape": [32, 32]}, {"seeds": [0, 1]}, {"size": [2, 3]}])
def test_a_list_among_notes_is_not_the_patterns(notes):
    assert_holds(read_pasted(json.dumps({"meta": notes, "patterns": SIGNS.tolist()})), SIGNS)


def test_a_name_as_long_as_the_rows_leaves_commas_as_separators():
    found = read_pasted("Mitt:\n.,X,.\nX,X,X\nX,.,X\nBell:\nX,X,X\nX,.,.\nX,X,X\n")
    assert found.names == ("Mitt", "Bell") and found.values.shape == (2, 3, 3)


def test_keys_and_values_are_sides(tmp_path):
    np.savez(path := tmp_path / "a.npz", keys=SIGNS, values=SIGNS[:, :3])
    assert [it.values.shape[2] for it in bs.read_pairs(path)] == [6, 3]
    with pytest.raises(bs.InputError, match="several arrays"):
        bs.read_patterns(path)


def test_bars_may_part_letters_side_by_side():
    found = read_pasted("### | #..\n.#. | #..\n.#. | ###\n")
    assert found.values[:, 1].tolist() == [[-1, 1, -1], [1, -1, -1]]
