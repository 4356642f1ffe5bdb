"""Labels kept apart from their patterns, and tables as pandas, MATLAB and Octave leave them."""

import json

import numpy as np
import pandas as pd
import pytest

import bamstudio as bs

X = np.array([[1, 0, 1, 1, 0], [0, 1, 1, 0, 0], [1, 1, 0, 0, 1]])
LABELS = ("0", "1", "1")


def bits(found):
    return (found.values.reshape(len(found), -1) > 0).tolist()


def frame(stem):
    return pd.DataFrame(X, columns=[f"{stem}{at + 1}" for at in range(5)])


@pytest.mark.parametrize("layout", ["auto", "rows", "columns"])
@pytest.mark.parametrize("stem", ["x", "V", "pixel_", ""])
@pytest.mark.parametrize("labels", [[0, 1, 1], ["a", "b", "c"]])
def test_a_dict_of_columns(read, stem, labels, layout):
    text = json.dumps(frame(stem).assign(label=labels).to_dict("list"))
    found = read(text, "a.json", layout=layout)
    assert bits(found) == X.tolist() and found.labels == tuple(map(str, labels))


def test_named_lists_are_patterns_unless_they_are_called_columns(read):
    text = json.dumps(frame("x").to_dict("list"))
    assert bits(read(text, "a.json")) == X.T.tolist()
    assert bits(read(text, "a.json", layout="columns")) == X.tolist()


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("y.npy", np.save),
        ("Y.npy", lambda path, y: np.save(path, np.eye(2)[y])),
        ("y.txt", np.savetxt),
        ("labels.csv", lambda path, y: np.savetxt(path, [y], "%d", ",")),
        ("labels.csv", lambda path, y: pd.Series(y).to_csv(path)),
    ],
)
def test_labels_beside_their_patterns(tmp_path, name, save):
    np.save(tmp_path / "X.npy", X)
    save(tmp_path / name, [0, 1, 1])
    found = bs.read_patterns(tmp_path)
    assert bits(found) == X.tolist() and found.labels == LABELS
    save(tmp_path / name, [1, 1, 1, 0, 1])
    with pytest.raises(bs.InputError, match="one label for each of the 3 patterns"):
        bs.read_patterns(tmp_path)


def test_each_part_of_a_set_has_its_labels(tmp_path):
    for part, count in (("test", 2), ("train", 3)):
        np.save(tmp_path / f"X_{part}.npy", X[:count])
        np.save(tmp_path / f"y_{part}.npy", LABELS[:count])
    assert bs.read_patterns(tmp_path).labels == LABELS[:2] + LABELS


def test_a_pattern_may_be_called_y(tmp_path):
    np.save(tmp_path / "x.npy", X[0]), np.save(tmp_path / "y.npy", X[1])
    (tmp_path / "labels.txt").write_text("a\nb\n")
    with pytest.raises(bs.InputError, match="one label for each"):
        bs.read_patterns(tmp_path)
    (tmp_path / "labels.txt").unlink()
    assert bs.read_patterns(tmp_path).names == ("x", "y")


def test_numbered_sides_are_paired_by_number(read):
    with pytest.warns(bs.PatternWarning, match="paired by name"):
        _, ys = read("x1=[1 0 1]\nx2=[0 1 1]\ny2=[0 1]\ny1=[1 0]\n", reader=bs.read_pairs)
    assert bits(ys) == [[1, 0], [0, 1]] and ys.names == ("y1", "y2")


@pytest.mark.parametrize("text", ["P = [1,0,1;0,1,1]", "[1,0,1;\n0,1,1];", "[1,0,1\n0,1,1]"])
def test_a_matrix_with_no_spaces(read, text):
    assert bits(read(text)) == [[1, 0, 1], [0, 1, 1]]


def octave(**matrices):
    text = "# Created by Octave 8.4.0\n"
    for name, it in matrices.items():
        text += f"# name: {name}\n# type: matrix\n# rows: {len(it)}\n# columns: {len(it[0])}\n"
        text += "".join(f" {' '.join(map(str, row))}\n" for row in it) + "\n\n"
    return text


def test_octave_s_variables(read):
    assert bits(read(octave(P=X))) == X.tolist()
    assert read(octave(a=X[:1], b=X[1:2])).names == ("a", "b")
    assert read(octave(A=X[:2], B=X[1:])).names == ("A", "B")
    xs, ys = read(octave(X=X, Y=X[:, :2]), reader=bs.read_pairs)
    assert bits(xs) == X.tolist() and bits(ys) == X[:, :2].tolist()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("P =\n\n   1.0e-03 *\n\n    0.5000    0.2000\n    0.1000    0.9000\n", "scale factor"),
        (octave(X=X, y=[[3, 1, 2]]), "variables differ in size"),
        ("# Created by Octave\n# name: A\n# ndims: 3\n 1 1 2\n 1\n 0\n", "no 2-D matrix"),
    ],
)
def test_the_cause_is_named(read, text, cause):
    with pytest.raises(bs.InputError, match=cause):
        read(text)


@pytest.mark.parametrize("table", [frame("V"), frame("V").assign(label=[0, 1, 1])])
def test_rows_titled_as_columns(read, table):
    with pytest.raises(bs.InputError, match="a pattern in each column"):
        read(table.T.to_csv())
    assert bits(read(table.T.to_csv(), layout="columns")) == X.tolist()


def test_labels_count_the_grids_of_the_chosen_size(tmp_path):
    np.savetxt(tmp_path / "X.csv", np.tile(X, (3, 1)), "%d", ",")
    (tmp_path / "labels.csv").write_text("0\n1\n1\n")
    assert bs.read_patterns(tmp_path, rows=3, columns=5).labels == LABELS


def test_labels_beside_several_files_are_passed_over(tmp_path):
    for name, row in zip(("a", "b", "labels"), X, strict=True):
        np.save(tmp_path / name, row)
    with pytest.warns(bs.PatternWarning, match=r"labels\.npy: it was passed over"):
        assert bs.read_patterns(tmp_path).names == ("a", "b")
