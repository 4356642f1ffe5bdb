"""Framed letters, masks, and tables that were turned, appended to or saved one to a file."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imsave
from PIL import Image
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.core.errors import InputError, PatternWarning
from bamstudio.patterns.digits import digit_sample
from tests.patterns.files import LETTERS, drawing, pen_drawing
from tests.patterns.test_as_saved import FLAT, GRIDS, NAMES, X, Y, flat, offers
from tests.photographs import photographs

BITS = (FLAT + 1) // 2


def test_framed_letters_keep_their_leading_spaces(tmp_path):
    hook = np.where(np.array([[0, 0, 0, 1, 0]] * 4 + [[1, 1, 1, 0, 0]]), 1, -1)
    grids = [hook, hook[:, ::-1], LETTERS[2]]
    rows = ["".join(f"|{row}|\n" for row in drawing(it, paper=" ")) for it in grids]
    (path := tmp_path / "a.txt").write_text("\n".join(f"+-----+\n{it}+-----+\n" for it in rows))
    assert flat(bs.read_patterns(path).values) == flat(grids)


@pytest.mark.filterwarnings("ignore:.*taken for each row's index")
@pytest.mark.parametrize(
    "save",
    [
        lambda path, it: pd.DataFrame(it.reshape(5, 5)).to_csv(path),
        lambda path, it: pd.Series(it).to_csv(path),
        lambda path, it: pd.Series(it).to_csv(path, index=False),
        np.savetxt,
    ],
)
def test_a_folder_with_one_pattern_in_each_file_offers_them(tmp_path, save):
    bits = (LETTERS[2:].reshape(4, -1) + 1) // 2
    for index, pattern in enumerate(bits):
        save(tmp_path / f"{index}.csv", pattern)
    assert flat(2 * bits - 1) in offers(tmp_path)


def test_a_folder_of_pandas_tables_is_read_by_rows(tmp_path):
    tables = np.random.default_rng(0).choice([-1, 1], (3, 7, 5))
    for index, table in enumerate(tables):
        pd.DataFrame(table).to_csv(tmp_path / f"{index}.csv")
    assert flat(bs.read_patterns(tmp_path).values) == flat(np.concatenate(tables))


def test_rows_named_as_units_ask_for_the_layout(tmp_path):
    frame = pd.DataFrame(BITS, list(NAMES)).add_prefix("px")
    frame.T.to_csv(path := tmp_path / "a.csv")
    with pytest.raises(InputError, match="a pattern in each column"):
        bs.read_patterns(path)
    found = bs.read_patterns(path, layout="columns")
    assert (found.names, flat(found.values)) == (NAMES, flat(GRIDS))


@pytest.mark.parametrize(("prefix", "index"), [("", False), ("", True), ("px", False)])
def test_a_header_repeated_by_appending_is_left_out(tmp_path, prefix, index):
    for part in (BITS[:2], BITS[2:]):
        pd.DataFrame(part).add_prefix(prefix).to_csv(tmp_path / "a.csv", mode="a", index=index)
    with pytest.warns(PatternWarning, match="line 4: the header is repeated"):
        assert flat(bs.read_patterns(tmp_path / "a.csv").values) == flat(GRIDS)


def test_a_mask_of_0_and_1_is_off_and_on_beside_other_pictures(tmp_path):
    mask = pen_drawing(32) == 0
    Image.fromarray(mask.astype(np.uint8)).save(path := tmp_path / "mask.png")
    Image.fromarray(pen_drawing(320, 30)).reduce(10).save(tmp_path / "other.png")
    assert np.array_equal(bs.read_patterns(path).values[0], 2 * mask - 1)
    assert np.array_equal(bs.read_patterns(path, ink="dark").values[0], 1 - 2 * mask)


def test_small_digits_in_a_colour_map_have_light_ink(tmp_path):
    digits = load_digits().images[:20]
    for index, digit in enumerate(digits):
        imsave(tmp_path / f"{index}.png", digit)
    assert abs(bs.read_patterns(tmp_path).values - (digits / 8 - 1)).mean() < 0.25


@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize("kind", ["photographs", "digits of one class"])
def test_a_stack_with_its_count_last_is_not_taken_for_colour(tmp_path, kind, count):
    stack = photographs(32).values.mean(3) if kind == "photographs" else digit_sample().values[200:]
    np.save(path := tmp_path / "a.npy", stack[:count].transpose(1, 2, 0))
    with pytest.raises(InputError, match=f"for {count} patterns.*columns; for one colour picture"):
        bs.read_patterns(path)
    assert np.allclose(bs.read_patterns(path, layout="columns"), stack[:count])
    assert count == 4 or len(bs.read_patterns(path, layout="grid")) == 1


@pytest.mark.parametrize("index", [False, True])
def test_a_sheet_may_hold_a_list_in_each_cell(tmp_path, index):
    path = tmp_path / "a.xlsx"
    pd.DataFrame({"name": ["cat", "dog", "cow"], "pattern": X}).to_excel(path, index=index)
    assert flat(bs.read_patterns(path).values) == X
    pd.DataFrame({"x": X, "y": Y}).to_excel(path, index=index)
    assert [flat(it.values) for it in bs.read_pairs(path)] == [X, Y]


def test_json_pairs_may_lie_under_a_key(tmp_path):
    content = {"title": "three", "pairs": list(zip(X, Y, strict=True))}
    (path := tmp_path / "a.json").write_text(json.dumps(content))
    assert [flat(it.values) for it in bs.read_pairs(path)] == [X, Y]


@pytest.mark.filterwarnings("ignore:.*was taken for")
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", ["greys", "bits", "three bits", "784 greys"])
def test_tables_that_pandas_joined_keep_their_header_and_labels(tmp_path, kind, order, index):
    digits = load_digits()
    greys, labels = digits.data[:200], digits.target[:200]
    values, labels = {
        "greys": (greys / 16, labels),
        "bits": (greys > 8, labels % 2),
        "three bits": (greys[:, 20:23] > 8, labels),
        "784 greys": (np.pad(greys, ((0, 0), (360, 360))) / 16, labels),
    }[kind]
    top = 16 if "greys" in kind else 1
    parts = [pd.DataFrame(values * top), pd.Series(labels)][::order]
    pd.concat(parts, axis=1).to_csv(path := tmp_path / "a.csv", index=index)
    found = bs.read_patterns(path)
    assert found.labels == tuple(map(str, labels))
    assert np.allclose(found.values.reshape(200, -1), 2 * values - 1, atol=0.011)


@pytest.mark.parametrize("text", ["0,1,2,0\n2,2,0,1\n1,0,2,2\n", "0,0,0,1,2,0\n0,9,0,0,0,7\n"])
def test_greys_that_happen_to_count_are_no_header(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    assert len(bs.read_patterns(path, real=True)) == text.count("\n")
