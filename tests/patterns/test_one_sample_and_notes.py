"""Files that hold one sample, and text as it is copied from notes."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import bamstudio as bs

GREYS = np.random.default_rng(0).integers(0, 17, (3, 8, 8))
GREYS[:, 0, 0] = 16


def save(path, **arrays):
    savemat(path, arrays) if path.suffix == ".mat" else np.savez(path, **arrays)
    return path


@pytest.mark.parametrize("ending", ["npz", "mat"])
def test_a_file_may_hold_one_picture_and_its_label(tmp_path, ending):
    for at, grid in enumerate(GREYS):
        save(tmp_path / f"{at}.{ending}", image=grid, label=at + 4, name=f"Sample {at}")
    found = bs.read_patterns(tmp_path)
    assert np.allclose(found.values, GREYS / 8 - 1)
    assert found.labels == ("4", "5", "6") and found.names[2] == "Sample 2"


@pytest.mark.parametrize("ending", ["npz", "mat"])
def test_any_other_matrix_with_one_name_may_be_rows(tmp_path, ending):
    path = save(tmp_path / f"a.{ending}", data=GREYS[0], name="Mine")
    with pytest.raises(bs.InputError, match=r"one name or label.* to grid or to rows"):
        bs.read_patterns(path)
    assert bs.read_patterns(path, layout="grid").names == ("Mine",)
    with pytest.warns(UserWarning, match="“Mine” was left out"):
        assert len(bs.read_patterns(path, layout="rows")) == 8


def test_a_column_or_a_colour_picture_may_have_one_label(tmp_path):
    column = bs.read_patterns(save(tmp_path / "a.mat", x=[[1], [0], [1]], label=7))
    assert column.values.tolist() == [[[1, -1, 1]]] and column.labels == ("7",)
    picture = np.indices((16, 20, 3)).sum(axis=0).astype("u1") * 6
    found = bs.read_patterns(save(tmp_path / "a.npz", image=picture, label=7))
    assert found.values.shape == (1, 16, 20) and found.labels == ("7",)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_named_groups_of_columns_may_be_grids(tmp_path, ending):
    table = pd.concat(map(pd.DataFrame, GREYS), keys=list("ABC"), axis=1)
    (table.to_csv if ending == "csv" else table.to_excel)(path := tmp_path / f"a.{ending}")
    with pytest.raises(bs.InputError, match="side by side"):
        bs.read_patterns(path)
    assert len(bs.read_patterns(path, layout="rows")) == 8


def test_named_grey_grids_may_be_stacked_by_pandas(tmp_path):
    pd.concat(map(pd.DataFrame, GREYS), keys=list("ABC")).to_csv(path := tmp_path / "a.csv")
    with pytest.raises(bs.InputError, match="give rows=8, columns=8"):
        bs.read_patterns(path)
    found = bs.read_patterns(path, rows=8, columns=8)
    assert np.allclose(found.values, GREYS / 8 - 1) and found.names == ("A", "B", "C")


def test_the_row_numbers_of_many_small_grids_are_no_classes(tmp_path):
    grids = np.random.default_rng(0).integers(0, 2, (5, 3, 3))
    pd.concat(map(pd.DataFrame, grids), keys=list("ABCDE")).to_csv(path := tmp_path / "a.csv")
    with pytest.raises(bs.InputError, match="give rows=3, columns=3"):
        bs.read_patterns(path)
    assert np.array_equal(bs.read_patterns(path, rows=3, columns=3).values > 0, grids)


@pytest.mark.parametrize("count", [3, 4, 10, 20, 50])
def test_small_grey_digits_are_offered_however_they_are_laid_out(read, count):
    digits = pytest.importorskip("sklearn.datasets").load_digits().images[:count].astype(int)

    def as_text(table, **options):
        return pd.DataFrame(table).to_csv(index=False, lineterminator="\n", **options)

    ways = {
        as_text(digits.reshape(count, 64).T, header=False): "layout='columns', rows=8, columns=8",
        as_text(digits.reshape(-1, 8), header=False): "rows=8, columns=8",
        "".join(map(as_text, digits)): "rows=8, columns=8",
    }
    for text, options in ways.items():
        with pytest.raises(bs.InputError, match=f"for {count} of 8×8, give {options}"):
            read(text)


def test_a_column_of_sums_is_left_out_with_a_word(read):
    with pytest.warns(UserWarning, match="“sum” was left out"):
        assert read("id a b c Sum\n0 1 0 1 2\n1 0 0 1 1\n").values.shape == (2, 1, 3)


@pytest.mark.parametrize(
    "text",
    [
        "- 1 1 1\n- 1 -1 1\n",
        "2 3\n1 1 1\n1 0 1\n",
        ">> P\n\nP =\n\n   1  1  1\n   1  0  1\n\n>> \n",
    ],
)
def test_bullets_sizes_and_prompts_are_no_values(read, text):
    assert read(text).values.reshape(2, 3).tolist() == [[1, 1, 1], [1, -1, 1]]


def test_a_sign_may_stand_apart_if_others_do(read):
    assert read("- 1 1 1\n- 1 - 1 1\n").values.reshape(2, 3).tolist() == [[-1, 1, 1], [-1, -1, 1]]
