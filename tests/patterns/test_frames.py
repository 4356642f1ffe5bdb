"""The index and header that pandas adds, cells of Y and N, and blocks of X and Y."""

import numpy as np
import pandas as pd
import pytest

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from tests.patterns.files import LETTERS, F, read_pasted
from tests.patterns.test_as_it_looks import TALL, offered
from tests.patterns.test_layouts import workbook

pytestmark = pytest.mark.filterwarnings("ignore:.*taken for each row's index")
DIGIT = np.where(digit_sample().values[5] > 0, 1, -1)
CODINGS = pytest.mark.parametrize(("on", "off"), [(1, 0), (1, -1), (255, 0), ("Y", "N")])


def is_among(meant, readings):
    return any(
        len(it) == len(meant) and np.array_equal(it.values.ravel(), meant.ravel())
        for it in readings
    )


@CODINGS
def test_two_patterns_under_a_counting_header(tmp_path, on, off):
    frame = pd.DataFrame(np.where(LETTERS[:2] > 0, on, off).reshape(2, -1))
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert np.array_equal(bs.read_patterns(tmp_path / "a.csv"), LETTERS[:2])


@pytest.mark.parametrize(("count", "off"), [(1, 0), (1, -1), (2, 0)])
def test_an_index_with_no_header_is_offered_for_removal(tmp_path, count, off):
    frame = pd.DataFrame(np.where(LETTERS[:count] > 0, 1, off).reshape(count, -1))
    frame.to_csv(tmp_path / "a.csv", header=False)
    without, literal = offered(tmp_path / "a.csv")
    assert np.array_equal(without, LETTERS[:count]) and literal.values.shape == (count, 1, 26)


def test_a_lone_zero_before_signs_may_be_an_index(tmp_path):
    signs = np.random.default_rng(0).choice([-1, 1], (1, 11))
    pd.DataFrame(signs).to_csv(tmp_path / "a.csv", header=False)
    assert np.array_equal(offered(tmp_path / "a.csv")[0].values[0], signs)


@CODINGS
@pytest.mark.parametrize("header", [True, False])
def test_a_series_with_its_index_is_offered_as_one_pattern(tmp_path, on, off, header):
    pd.Series(np.where(F > 0, on, off).ravel()).to_csv(tmp_path / "a.csv", header=header)
    assert is_among(F[None], offered(tmp_path / "a.csv")[:1])


@CODINGS
@pytest.mark.parametrize("grid", [F, DIGIT], ids=["letter", "digit"])
def test_a_grid_with_its_header_and_index_is_offered(tmp_path, on, off, grid):
    pd.DataFrame(np.where(grid > 0, on, off)).to_csv(tmp_path / "a.csv")
    assert is_among(grid[None], offered(tmp_path / "a.csv"))


def test_noisy_copies_with_a_header_stay_rows(tmp_path):
    rng = np.random.default_rng(0)
    for count, units in [(12, 9), (20, 10), (40, 25), (40, 36)]:
        table = (rng.random((2, units)) < 0.5).repeat(count // 2, axis=0)
        table ^= rng.random(table.shape) < 0.05
        pd.DataFrame(table.astype(int)).to_csv(tmp_path / "a.csv")
        assert is_among(2 * table - 1, [bs.read_patterns(tmp_path / "a.csv")])


@pytest.mark.parametrize("off", [0, -1])
@pytest.mark.parametrize("grid", [F, DIGIT], ids=["letter", "digit"])
def test_one_drawing_in_a_sheet_is_offered(tmp_path, grid, off):
    path = workbook(tmp_path / "a.xlsx", {"A": np.where(grid > 0, 1, off).tolist()})
    assert is_among(grid[None], offered(path))


@pytest.mark.parametrize(
    "text", ["Y,N,Y\nN,Y,Y", "yes;no;yes\nNo;Yes;Yes", "name,a,b,c\nN,y,n,y\nY,n,y,y"]
)
def test_yes_and_no_are_bits(text):
    found = read_pasted(text)
    assert found.values.tolist() == [[[1, -1, 1]], [[-1, 1, 1]]]
    assert "name" not in text or found.names == ("N", "Y")


def test_y_and_n_may_draw_a_letter():
    assert np.array_equal(read_pasted("\n".join(map(",".join, np.where(F > 0, "Y", "N")))), [F])
    with pytest.raises(bs.InputError, match="set the layout to grid or to rows"):
        read_pasted("Y,N,N,Y\nN,Y,Y,N\nY,Y,N,N")


def test_words_beside_an_index_are_refused():
    with pytest.raises(bs.InputError, match="is not a number"):
        read_pasted("0,up,down,up,up,down\n1,down,down,up,up,up")


@pytest.mark.parametrize("y", ["1 0\n0 0", "1 0 0\n0 0 1"])
def test_blocks_of_x_and_y_are_pairs(y):
    with pytest.raises(bs.InputError, match="read it as pairs"):
        read_pasted(f"X\n1 0 1\n0 1 1\n\nY\n{y}")


def test_letters_may_be_called_x_and_y():
    x, y = (pd.DataFrame(grid).to_csv(header=False, index=False) for grid in TALL[:2])
    found = read_pasted(f"X\n{x}\nY\n{y}")
    assert np.array_equal(found, TALL[:2]) and found.names == ("X", "Y")
