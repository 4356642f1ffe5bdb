"""Transposed matrices, folders of tables, merged cells and nested pairs."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import bamstudio as bs
from bamstudio.patterns.matrices import read_matrix
from bamstudio.patterns.vectors import read_vector
from tests.patterns.files import LETTERS
from tests.patterns.test_labels_and_order import X, bits, octave

PAIRS = [[[1, 0, 1], [1, 0]], [[0, 1, 1], [0, 1]]]


@pytest.mark.parametrize(
    "text",
    [
        "P = [1 0 1; 0 1 1]'",
        "P = [1 0 1\n0 1 1\n].';",
        "P = [[1,0,1],[0,1,1]]^T",
        "((1, 0, 1),\n(0, 1, 1))ᵀ",
        "X = np.array([\n[1, 0, 1],\n[0, 1, 1],\n]).T",
    ],
)
def test_a_transposed_matrix_is_refused_with_advice_that_works(read, text):
    with pytest.raises(bs.InputError, match=r"transposed.*layout to columns"):
        read(text)
    plain = text.rstrip(".';^Tᵀ")
    assert bits(read(plain)) == [[1, 0, 1], [0, 1, 1]]
    assert bits(read(plain, layout="columns")) == [[1, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize("call", ["P <- t({})", "t(\n{})", "flipud( {})"])
def test_a_call_around_a_matrix_is_refused(read, call):
    with pytest.raises(bs.InputError, match=r"line 1: .* is not a plain row"):
        read(call.format("rbind(c(1,0,1),\nc(0,1,1))"))


@pytest.mark.parametrize(
    "text",
    [
        "a = np.array([1,0,1]).T\nb = np.array([0,1,1]).T",
        "P = [[1 0 1]' [0 1 1]']",
        "P <- rbind(c(1,0,1), c(0,1,1))",
    ],
)
def test_a_vector_is_the_same_either_way_up(read, text):
    assert bits(read(text)) == [[1, 0, 1], [0, 1, 1]]


def test_a_typed_grid_is_transposed_and_a_minus_is_not_dropped():
    assert read_vector("[1 1 -1; -1 1 1]'").tolist() == [[1, -1], [1, 1], [-1, 1]]
    for reader in (read_vector, read_matrix):
        with pytest.raises(bs.InputError, match="minus before the brackets"):
            reader("W = -[1 -1; 1 1]")
    assert read_matrix("0 -(1/2)\n-(1/2) 0") == ((0, -0.5), (-0.5, 0))


@pytest.mark.parametrize("index", [True, False])
def test_a_folder_of_grids_from_pandas(tmp_path, index):
    grids = LETTERS[:3, :, :3] > 0
    for name, grid in zip("abc", grids, strict=True):
        pd.DataFrame(grid * 1).to_csv(tmp_path / f"{name}.csv", index=index)
    with pytest.raises(bs.InputError, match="for 3 of 5×3, give layout='grid'"):
        bs.read_patterns(tmp_path)
    found = bs.read_patterns(tmp_path, layout="grid")
    assert np.array_equal(found.values > 0, grids) and found.names == tuple("abc")


@pytest.mark.parametrize("codes", [X[:, :2], X[::-1]])
@pytest.mark.parametrize("ending", ["csv", "npy", "xlsx"])
def test_codes_beside_their_patterns_are_not_more_patterns(tmp_path, codes, ending):
    save = {
        "csv": lambda path, it: np.savetxt(path, it, "%d", ","),
        "npy": np.save,
        "xlsx": lambda path, it: pd.DataFrame(it).to_excel(path, header=False, index=False),
    }[ending]
    save(tmp_path / f"X.{ending}", X), save(tmp_path / f"y.{ending}", codes)
    with pytest.raises(bs.InputError, match="sides of pairs, give each as its own set"):
        bs.read_patterns(tmp_path)
    assert bits(bs.read_patterns(tmp_path / f"y.{ending}")) == codes.tolist()


def test_a_merged_index_cell_in_ods(tmp_path):
    def cells(*texts, more=""):
        cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p>'
        return "".join(cell.format(more, it) + "</table:table-cell>" for it in texts)

    rows = [
        cells("label", "name", "u1", "u2", "u3", "u4", "u5"),
        cells("pet", more='table:number-rows-spanned="2"') + cells("cat", *X[0]),
        "<table:covered-table-cell/>" + cells("dog", *X[1]),
        cells("wild", "fox", *X[2]),
    ]
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    body = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    body += "".join(f"<table:table-row>{margin}{it}</table:table-row>" for it in rows)
    space = 'xmlns:{0}="urn:oasis:names:tc:opendocument:xmlns:{0}:1.0"'
    spaces = " ".join(map(space.format, ("office", "table", "text")))
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="a">{body}</table:table>'
        archive.writestr("content.xml", f"<office:body {spaces}>{sheet}</office:body>")
    found = bs.read_patterns(tmp_path / "a.ods")
    assert bits(found) == X.tolist() and found.labels == ("pet", "pet", "wild")


@pytest.mark.parametrize("content", [PAIRS, {"data": PAIRS}, {"n": 2, "set": {"pairs": PAIRS}}])
def test_nested_pairs_with_sides_of_two_lengths(read, content):
    with pytest.raises(bs.InputError, match=r"3 items and another 2; .* with read_pairs"):
        read(json.dumps(content), "a.json")
    xs, ys = read(json.dumps(content), "a.json", bs.read_pairs)
    assert (bits(xs), bits(ys)) == ([[1, 0, 1], [0, 1, 1]], [[1, 0], [0, 1]])


def test_json_by_index_with_numbers_for_keys_reads_as_the_default_orient(read):
    text = pd.DataFrame(X).to_json(orient="index")
    assert text == pd.DataFrame(X.T).to_json()
    assert bits(read(text, "a.json")) == X.T.tolist()
    assert bits(read(text, "a.json", layout="columns")) == X.tolist()


@pytest.mark.parametrize("ys", [[[1, 0], [0, 1]], [[1, 0, 0], [0, 0, 1]]])
def test_pairs_called_a_and_b_are_not_the_sides(read, ys):
    xs = [[1, 0, 1], [0, 1, 1]]
    pairs = {name: {"input": x, "output": y} for name, x, y in zip("ab", xs, ys, strict=True)}
    found = read(json.dumps(pairs), "a.json", bs.read_pairs)
    assert list(map(bits, found)) == [xs, ys] and found[0].names == ("a", "b")


def test_octave_s_text_under_the_ending_mat(read):
    assert bits(read(octave(P=X), "a.mat")) == X.tolist()
