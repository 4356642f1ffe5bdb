"""Tables with columns dropped, notes added or names beside their rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import bamstudio as bs
from tests.patterns.test_labels_and_order import X, bits, octave

pytestmark = pytest.mark.filterwarnings("ignore:.*taken for a header")
GREYS = np.random.default_rng(0).integers(0, 17, (6, 40))


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize(
    ("table", "kept"),
    [
        (X, [0, 1, 2, 4]),
        (X, [0, 1, 4]),
        (X, [4, 2, 0, 1]),
        (GREYS, list(range(8, 30))),
        (GREYS, list(range(0, 40, 2))),
        (GREYS, [2, 3, 4, 7, 8, 9, 11, 12]),
    ],
)
def test_a_header_after_columns_are_dropped(read, table, kept, index):
    found = read(pd.DataFrame(table)[kept].to_csv(index=index))
    assert np.allclose(found.values.reshape(len(table), -1), table[:, kept] * 2 / table.max() - 1)


def test_a_gradient_is_no_header(read):
    table = np.r_[[np.arange(0, 256, 15)], GREYS[:, :18] * 15]
    assert len(read(pd.DataFrame(table).to_csv(index=False, header=False))) == 7


def test_a_column_of_notes_may_have_empty_cells(read):
    with pytest.warns(bs.PatternWarning, match="column 5 was taken for notes"):
        found = read("name,a,b,c,notes\nA,1,0,1,\nB,0,1,1,redo\nC,1,1,0,\n")
    assert bits(found) == X[:, :3].tolist() and found.labels is None
    assert read("a,b,c,label\n1,0,1,\n0,1,1,3\n1,1,0,2\n").labels == ("", "3", "2")


@pytest.mark.parametrize("side", [3, 4, 5])
def test_stacked_grids_named_on_their_first_rows(read, side):
    grids = np.random.default_rng(0).integers(0, 2, (2, side, side))
    names = ["T", *[""] * (side - 1), "L", *[""] * (side - 1)]
    text = pd.DataFrame(np.concatenate(grids), names).to_csv(header=False)
    with pytest.raises(bs.InputError, match=f"give rows={side}, columns={side}"):
        read(text)
    found = read(text, rows=side, columns=side)
    assert np.array_equal(found.values > 0, grids) and found.names == ("T", "L")


def test_octave_s_column_vectors(read):
    found = read(octave(a=X[0, :, None], b=X[1, :, None]))
    assert bits(found) == X[:2].tolist() and found.names == ("a", "b")
    with pytest.raises(bs.InputError, match="for 1 of 1×5, give layout='columns'"):
        read(octave(a=X[0, :, None]))


def test_groups_of_digits_are_greys_once_a_maximum_is_given(read):
    found = read("0010 1100\n0110 0001\n", maximum=1100)
    assert np.allclose(found.values[:, 0], np.array([[10, 1100], [110, 1]]) / 550 - 1)


@pytest.mark.parametrize("kind", [sparse.coo_matrix, sparse.csr_matrix])
def test_a_sparse_matrix_is_refused_by_name(tmp_path, kind):
    sparse.save_npz(tmp_path / "a.npz", kind(X))
    with pytest.raises(bs.InputError, match="sparse matrix"):
        bs.read_patterns(tmp_path / "a.npz", real=True)
