"""Checks that hold whatever a table's header, index, coding or kind of file."""

import gzip
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bamstudio as bs

ROWS = (
    "01110 10001 10001 11111 10001 10001 10001",
    "11110 10001 10001 11110 10001 10001 11110",
    "01111 10000 10000 10000 10000 10000 01111",
)
ABC = np.array([[list(map(int, row)) for row in it.split()] for it in ROWS])
PETS = pd.DataFrame([[1, 0, 1, 0], [0, 1, 1, 0], [1, 1, 0, 1]], index=["cat", "dog", "hen"])


@pytest.mark.parametrize("letters", [ABC, 2 * ABC - 1, 255 * ABC])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("prefix", ["", "V", "X", "col_"])
def test_letters_under_a_header_are_not_taken_for_rows(tmp_path, letters, index, prefix):
    def saved(table, name):
        pd.DataFrame(table).add_prefix(prefix).to_csv(tmp_path / name, index=index)
        return tmp_path / name

    (tmp_path / "all").mkdir()
    files = [saved(it, f"all/{name}.csv") for name, it in zip("ABC", letters, strict=True)]
    for path, count in ((files[0], 1), (tmp_path / "all", 3)):
        with pytest.raises(bs.InputError, match=f"for {count} of 7×5, give layout='grid'"):
            bs.read_patterns(path)
        assert np.array_equal(bs.read_patterns(path, layout="grid").values > 0, ABC[:count])
    with pytest.raises(bs.InputError, match="give rows=7, columns=5"):
        bs.read_patterns(path := saved(np.vstack(letters), "stacked.csv"))
    assert np.array_equal(bs.read_patterns(path, rows=7, columns=5).values > 0, ABC)
    with pytest.raises(bs.InputError, match="side by side"):
        bs.read_patterns(path := saved(np.hstack(letters), "abreast.csv"))
    assert bs.read_patterns(path, layout="rows").values.shape == (7, 1, 15)


@pytest.mark.parametrize("keys", [None, list("ABC")])
@pytest.mark.parametrize("size", [(7, 5), (3, 3), (5, 4)])
def test_grids_with_numbered_rows_are_read_as_advised(read, keys, size):
    grids = ABC[:, : size[0], : size[1]]
    text = pd.concat(map(pd.DataFrame, grids), keys=keys).to_csv()
    with pytest.raises(bs.InputError, match=f"rows={size[0]}, columns={size[1]}, or else"):
        read(text)
    found = read(text, rows=size[0], columns=size[1])
    assert np.array_equal(found.values > 0, grids)
    assert not keys or list(found.names) == keys


@pytest.mark.parametrize("gap", ["   ", "\t"])
@pytest.mark.parametrize("grids", [ABC[:2, :3, :3], 2 * ABC[:, :4] - 1])
def test_typed_grids_side_by_side_are_not_joined(read, gap, grids):
    lines = (
        gap.join(" ".join(f"{it:2}" for it in row) for row in rows)
        for rows in zip(*grids, strict=True)
    )
    with pytest.raises(bs.InputError, match=r"side by side.*; otherwise set the layout to rows"):
        read(text := "\n".join(lines))
    assert len(read(text, layout="rows")) == grids.shape[1]


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_headed_groups_of_rows_are_read_as_advised(read, separator):
    text = "Training\n1,0,1,0\n0,1,1,0\n1,1,0,1\n\nTest\n1,0,1,0\n0,1,1,0\n".replace(",", separator)
    with pytest.raises(bs.InputError, match="otherwise set the layout to rows"):
        read(text)
    with pytest.warns(bs.PatternWarning, match="“Test” was left out"):
        assert len(read(text, layout="rows")) == 5


@pytest.mark.filterwarnings("ignore:.*was taken for")
@pytest.mark.parametrize("corner", ["Neuron", "Unit", "feature"])
@pytest.mark.parametrize("index", [[1, 2, 3, 4], ["fur", "wings", "tail", "beak"]])
def test_a_unit_in_each_row_is_not_taken_for_a_pattern(read, corner, index):
    with pytest.raises(bs.InputError, match="a pattern in each column"):
        read(text := PETS.T.set_axis(index).to_csv(index_label=corner))
    found = read(text, layout="columns")
    assert found.names == tuple(PETS.index)
    assert np.array_equal(found.values.reshape(3, 4) > 0, PETS)
    assert read(PETS.to_csv(index_label=corner)).names == found.names


@pytest.mark.parametrize("has_axes", [True, False])
def test_a_narrow_letter_with_a_heading_is_not_taken_for_rows(read, has_axes):
    letter = pd.DataFrame([[1, 1, 1]] + [[0, 1, 0]] * 4, range(1, 6), list("ABC"))
    text = "Letter T,,\n" * (not has_axes) + letter.to_csv(header=has_axes, index=has_axes)
    with pytest.raises(bs.InputError, match="one grid or a pattern a row"):
        read(text)
    assert np.array_equal(read(text, layout="grid").values > 0, [letter])


def test_sides_under_one_heading_each_may_have_names(tmp_path):
    (path := tmp_path / "a.csv").write_text("name,Input,,,Output,\ncat,1,0,1,1,0\ndog,0,1,1,0,1\n")
    xs, ys = bs.read_pairs(path)
    assert xs.names == ("cat", "dog")
    assert ys.values.tolist() == [[[1, -1]], [[-1, 1]]]


def test_pairs_lose_no_column_without_a_word(tmp_path):
    (path := tmp_path / "a.csv").write_text("a1,a2,b1,b2,c1,c2\n1,0,1,1,0,0\n0,1,1,0,1,0\n")
    with pytest.raises(bs.InputError, match="“c1” is neither a nor b"):
        bs.read_pairs(path)
    path.write_text("x1,x2,y1,y2,weight\n1,0,1,1,2\n0,1,1,0,1\n")
    with pytest.warns(bs.PatternWarning, match="“weight” is neither x nor y"):
        assert bs.read_pairs(path)[1].values.shape == (2, 1, 2)


def test_a_list_that_r_prints_is_read_as_pairs(tmp_path):
    x, y = "     [,1] [,2] [,3]\n[1,] 1 0 1\n[2,] 0 1 1\n", "     [,1] [,2]\n[1,] 1 0\n[2,] 0 1\n"
    (path := tmp_path / "a.txt").write_text(f"$X\n{x}\n$Y\n{y}")
    assert bs.read_pairs(path)[1].values.tolist() == [[[1, -1]], [[-1, 1]]]
    with pytest.raises(bs.InputError, match="read_pairs"):
        bs.read_patterns(path)


@pytest.mark.parametrize("header", ["", "| 0 | 1 | 2 |\n+===+===+===+\n"])
def test_the_rules_of_a_boxed_table_are_no_patterns(read, header):
    rule = "+---+---+---+\n"
    found = read(f"{rule}{header}| 1 | 0 | 1 |\n{rule}| 0 | 1 | 1 |\n{rule}")
    assert found.values.tolist() == [[[1, -1, 1]], [[-1, 1, 1]]]


def test_names_outlast_saving_again_with_pandas(read, tmp_path):
    text = PETS.to_csv()
    for _ in range(4):
        assert read(text).names == ("cat", "dog", "hen")
        text = pd.read_csv(tmp_path / "a.txt").to_csv()


@pytest.mark.parametrize(
    ("name", "start", "cause"),
    [
        ("a.rds", gzip.compress(b"X\n\0\0\0\3"), "write.csv"),
        ("a.RData", gzip.compress(b"RDX3\nX\n\0\0\0\3"), "write.csv"),
        ("a.mat", b"Octave-1-L\0\1", "-v7"),
        ("a.mat", b"\x89HDF\r\n\x1a\n", "-v7"),
    ],
    ids=["rds", "RData", "binary", "hdf5"],
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, start, cause):
    (tmp_path / name).write_bytes(start)
    with pytest.raises(bs.InputError, match=cause):
        bs.read_patterns(tmp_path / name)


def test_arrays_get_advice_that_they_can_follow(tmp_path):
    np.save(path := tmp_path / "a.npy", np.c_[list(PETS.index), PETS.to_numpy()])
    with pytest.raises(bs.InputError, match=r"text such as “cat”.*np\.savez"):
        bs.read_patterns(path)
    np.save(path, ABC * 2.5 - 0.4)
    with pytest.raises(bs.InputError, match=r"give “real”$"):
        bs.read_patterns(path)
    np.savez(path := tmp_path / "a.npz", inputs=PETS, targets=[[1, 1], [0, 1], [1, 0]])
    with pytest.raises(bs.InputError, match="read_pairs"):
        bs.read_patterns(path)


def test_formulas_saved_with_a_placeholder_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([1, 0, 1])
    book.active.append(["=1-A1", "=1-B1", "=1-C1"])
    book.save(tmp_path / "a.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx") as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", old.read(name)))
    with pytest.raises(bs.InputError, match="cell A2: its formula has no saved value"):
        bs.read_patterns(tmp_path / "b.xlsx")
