import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.patterns.vectors import read_vector, read_vector_lines, vector_text
from bamstudio.project.pairs import Pairs


@pytest.mark.parametrize(
    "text",
    [
        "1 -1 1 -1", "(1, −1, 1, −1)", "+-+-", "+ − + −", "1010", "1 0 1 0", "[1,0,1,0]",
        "1\t-1\t1\t-1\n", "1\n-1\n1\n-1", "[1; -1; 1; -1]", "x₁ = (+1, –1, +1, –1)ᵀ", "1-11-1",
        "[1 -1 1 -1]'", "1.0 -1.0 1.0 -1.0", "1. 0. 1. 0.", "1 − 1 1 − 1", "(1 -1 1 -1)^T",
    ],
)  # fmt: skip
def test_a_vector_reads_the_same_however_it_is_written(text):
    assert read_vector(text).tolist() == [[1, -1, 1, -1]]


@pytest.mark.parametrize("text", ["1 ? -1", "+?-", "1?0", "1 0 -1"])
def test_only_a_cue_has_unknown_units(text):
    assert np.array_equal(read_vector(text, cue=True), [[1, np.nan, -1]], equal_nan=True)
    with pytest.raises(InputError, match=r"Only a cue|mixes"):
        read_vector(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1 2 1", "“2”"), ("1 x", "“x”"), ("()", "Type a"), ("1 1; 1", "differ"), ("1 -1 -", "“-”")],
)
def test_a_bad_vector_names_its_fault(text, cause):
    with pytest.raises(InputError, match=cause):
        read_vector(text)


@pytest.mark.parametrize("binary", [False, True])
def test_what_is_shown_reads_back(binary):
    grid = np.array([[1, -1, 0.5], [-0.5, 0, 1]], np.float32)
    assert np.array_equal(np.nan_to_num(read_vector(vector_text(grid, binary), binary, True)), grid)


def test_lines_become_named_pairs_and_a_fault_names_its_line():
    names, vectors = read_vector_lines("A: 1 -1 1 → 1 -1\n\n++- -> -+\n", 2)
    pairs = Pairs().with_blank("Unused").with_vectors(names, vectors, "Pair")
    assert pairs.names == ("A", "Pair 2") and pairs.y.stack().tolist() == [[[1, -1]], [[-1, 1]]]
    with pytest.raises(InputError, match="Line 2: y has length 3, but the first had 2"):
        read_vector_lines("11 | 10\n10 | 101", 2)
    with pytest.raises(InputError, match=r"Line 1: .*an arrow"):
        read_vector_lines("1 -1", 2)
    with pytest.raises(InputError, match="Each x has 3 units, but you typed 2"):
        pairs.with_vectors(*read_vector_lines("11", 1), "Pattern")


def test_a_typed_vector_that_is_all_off_keeps_its_size():
    pairs = Pairs().with_blank("A").with_vector(0, "x", read_vector("000")).with_blank("B")
    with pytest.raises(InputError, match="has 3 units"):
        pairs.with_vector(1, "x", read_vector("1010"))


@pytest.mark.parametrize(
    "line",
    [
        "x1 = (1, -1, 1), y1 = (1, -1)",
        "x₁=(1,−1,1) and y₁=(1,−1)",
        "A = [1 -1 1]^T; B = [1 -1]^T",
        "x1 = (1, -1, 1) -> y1 = (1, -1)",
        "x = 1 -1 1 => y = 1 -1",
    ],
)
def test_a_pair_may_be_typed_as_a_book_names_it(line):
    (x,), (y,) = read_vector_lines(line, 2)[1]
    assert (x.tolist(), y.tolist()) == ([[1, -1, 1]], [[1, -1]])
