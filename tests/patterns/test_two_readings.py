"""Files that could be read in two ways are refused, with options that give each reading."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import bamstudio as bs
from tests.patterns.files import drawing, read_pasted
from tests.patterns.test_as_it_looks import offered
from tests.patterns.test_as_typed import BITS, SIGNS, assert_holds, joined, typed, written

_ROWS = """
.###. #...# #####
#...# #..#. ....#
#...# #.#.. ...#.
##### ##... ..#..
#...# #.#.. .#...
#...# #..#. #....
#...# #...# #####
"""
AKZ = np.where(np.array([list(it) for it in _ROWS.split()]) == "#", 1, -1)
AKZ = AKZ.reshape(7, 3, 5).swapaxes(0, 1)


def drawn(*symbols):
    return "\n\n".join("\n".join(drawing(grid, *symbols)) for grid in AKZ)


def choices(path, cause):
    with pytest.raises(bs.InputError, match=cause) as refusal:
        bs.read_patterns(path)
    return [bs.read_patterns(path, **options) for options in refusal.value.choices]


@pytest.mark.parametrize("between", [";", " ", ""])
@pytest.mark.parametrize("symbols", ["TF", "tf", "JN", "✓✗"])
def test_a_table_of_answers_may_be_one_drawing(tmp_path, symbols, between):
    path = written(tmp_path, "\n".join(drawing(SIGNS, *symbols, between)))
    grid, rows = choices(path, "one drawing or a pattern a row")
    assert grid.values.shape == (1, 4, 6)
    assert_holds(rows, SIGNS)


@pytest.mark.parametrize("form", ["{n},{x}", "{n} <- c({x})"])
def test_named_rows_of_t_and_f(form):
    assert_holds(read_pasted(typed(form, np.where(BITS, "T", "F"))), SIGNS)


def test_a_header_makes_symbols_a_table(tmp_path):
    path = written(tmp_path, "\n".join(["a,b,c,d,e,f", *drawing(SIGNS, "x", ".", ",")]))
    assert_holds(choices(path, "a pattern a row")[1], SIGNS)


@pytest.mark.parametrize("symbols", [("██", "  "), ("##", ".."), ("[]", "  ")])
def test_cells_at_double_width(tmp_path, symbols):
    half, whole = choices(
        written(tmp_path, drawn(*symbols)), "double width; give rows=7, columns=5"
    )
    assert np.array_equal(half, AKZ) and np.array_equal(whole, AKZ.repeat(2, 2))


@pytest.mark.parametrize(
    "symbols", [("⬛", "  "), ("##", "  ", " "), (" # ", "   "), ("*", " ", "  "), ("X", " ", "|")]
)
def test_cells_that_take_several_places(symbols):
    assert np.array_equal(read_pasted(drawn(*symbols)), AKZ)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.txt", np.savetxt),
        ("a.npy", np.save),
        ("a.csv", lambda path, grid: pd.DataFrame(grid).to_csv(path)),
        ("a.json", lambda path, grid: pd.DataFrame(grid).to_json(path)),
    ],
)
def test_any_one_grid_of_seven_by_five_is_offered(tmp_path, name, save):
    for grid in (*AKZ, np.random.default_rng(0).choice([-1, 1], (7, 5))):
        save(tmp_path / name, grid.clip(0))
        assert any(np.array_equal(it, [grid]) for it in offered(tmp_path / name))


@pytest.mark.parametrize("title", ["Class Label", "class_id", "pattern_id", "outcome"])
def test_a_longer_title_may_mark_labels(title):
    frame = pd.DataFrame(BITS, columns=list("abcdef")).assign(**{title: [0, 1, 1, 0]})
    assert_holds(read_pasted(frame.to_csv(index=False)), SIGNS)


def test_one_channel_before_the_count(tmp_path):
    np.save(tmp_path / "a.npy", AKZ.transpose(1, 2, 0)[:, :, None])
    assert np.array_equal(bs.read_patterns(tmp_path / "a.npy"), AKZ)


def test_a_size_in_brackets_is_no_vector():
    assert np.array_equal(read_pasted(f"Letters (7, 5)\n\n{drawn('#', '.')}"), AKZ)


def test_a_name_on_each_row_of_its_grid(tmp_path):
    pd.DataFrame(np.concatenate(AKZ), np.repeat(list("AKZ"), 7)).to_csv(tmp_path / "a.csv")
    grids, rows = choices(tmp_path / "a.csv", "each 7 lines may be one grid")
    assert np.array_equal(grids, AKZ) and grids.names == tuple("AKZ") and len(rows) == 21


@pytest.mark.parametrize(
    ("names", "units"), [(list("ABC"), 10), (["m1", "m2", "m3"], 6), (None, 16)]
)
def test_json_by_index_with_numbered_columns(tmp_path, names, units):
    table = np.random.default_rng(0).choice([-1, 1], (3, units))
    pd.DataFrame(table, names).to_json(tmp_path / "a.json", orient="index")
    assert_holds(offered(tmp_path / "a.json")[0], table)


def test_json_lists_under_the_titles_of_units(tmp_path):
    content = pd.DataFrame(BITS).add_prefix("u").to_dict("list")
    rows, columns = choices(written(tmp_path, json.dumps(content), "a.json"), "a table's columns")
    assert_holds(rows, SIGNS)
    assert_holds(columns, SIGNS.T)


@pytest.mark.parametrize("shape", [(3, 5, 5), (6, 5, 5), (4, 7, 5), (6, 7, 5), (4, 8, 8)])
def test_a_stack_of_noise_is_read_right_or_offered(tmp_path, shape):
    stack = np.random.default_rng(0).choice([-1, 1], shape)
    savemat(tmp_path / "first.mat", {"P": stack})
    savemat(tmp_path / "last.mat", {"P": stack.transpose(1, 2, 0)})
    if shape != (6, 5, 5):  # 5×5×6 is just as well five patterns of 5×6
        np.save(tmp_path / "last.npy", stack.transpose(1, 2, 0))
    for path in tmp_path.iterdir():
        try:
            readings = [bs.read_patterns(path)]
        except bs.InputError:
            readings = offered(path)
        assert any(np.array_equal(it, stack) for it in readings), path.name


@pytest.mark.parametrize(
    "text",
    [
        "Values: on = 1, off = -1\n" + typed("{n} = ({x})", SIGNS),
        "Patterns (4, 6):\n" + typed("[{x}]", SIGNS),
        str(BITS.tolist()).replace(", 0, 1,", ", 0,\n 1,"),
        typed("│ {x} │", BITS, " │ "),
        typed("{x}", np.where(BITS, "１", "０"), ";"),
        "u1,u2,label,u3,u4,u5,u6\n" + typed("{x}", np.insert(BITS, 2, [0, 1, 1, 0], 1)),
    ],
)
def test_markup_and_labels_hold_no_units(text):
    assert_holds(read_pasted(text), SIGNS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('/* XPM */\nstatic char *a[] = {\n"2 2 2 1",\n"#.",\n".#"};', "save it as PNG"),
        ("P7\nWIDTH 2\nHEIGHT 1\nENDHDR\n\0\xff", "save it as PNG"),
        ("# ImageMagick pixel enumeration: 1,1,255,gray\n0,0: (0)  #000000  black", "as PNG"),
        ("X =\n\n  Columns 1 through 3\n\n 1 0 1\n\n  Columns 4 through 6\n\n 0 1 1", "wrapped"),
        (" [1] 1 0 1\n [4] 0 1 1", "wrapped"),
        (pd.DataFrame(BITS).to_string(line_width=14), "wrapped"),
        (pd.concat({"X": pd.DataFrame(BITS), "Y": pd.DataFrame(BITS)}, axis=1).to_csv(), "pairs"),
        (typed("{n} = -[{x}]", SIGNS), "line 1: “A = -.* is not a plain row"),
        (
            f"np.array({BITS.ravel().tolist()}).reshape(4, 6)",
            "line 1: “np.array.* is not a plain row",
        ),
        (typed("- - {x}", SIGNS, "\n  - "), "line 1: “- - 1” is not a plain row"),
        (typed("{n} & {x} \\\\", SIGNS, " & "), "line 1: “A & 1.* is not a plain row"),
        ("X = \\begin{bmatrix}\n1 & 0 & 1\n\\end{bmatrix}", "line 1: “X = .* is not a plain row"),
        (
            "\n".join(joined(map(joined, it.clip(0)), "    ") for it in AKZ.swapaxes(0, 1)),
            "side by",
        ),
        ("\n".join(pd.DataFrame(it).to_csv(index=False) for it in AKZ), "a second grid"),
        (
            "\n\n".join("\n".join(drawing(*it, " ")) for it in zip(AKZ, "AKZ", strict=True)),
            "a symbol of its own",
        ),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, text, cause):
    with pytest.raises(bs.InputError, match=cause):
        bs.read_patterns(written(tmp_path, text))
