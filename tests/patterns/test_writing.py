import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from bamstudio.core.errors import InputError
from bamstudio.patterns.reading import read_patterns
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.writing import SUFFIXES, write_patterns
from tests.patterns.files import F

AWKWARD = ["", "1", "0", "?", "=1+1", "'-", " a ", "# b", 'a" ,b', "*/", "name", "x\n#.\n#.\n#.\ny"]
TEXTS = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", min_codepoint=1), max_size=6
)


@st.composite
def pattern_sets(draw, greys):
    shape = draw(st.tuples(st.integers(1, 5), st.integers(1, 4), st.integers(1, 18)))
    cells = st.sampled_from([-1, 1])
    if greys:
        cells = draw(st.sampled_from([cells, st.sampled_from([0, 1]), st.floats(-1, 1, width=32)]))
    texts = st.tuples(*[TEXTS] * shape[0])
    values = draw(arrays(np.float32, shape, elements=cells))
    return PatternSet(values, draw(texts), draw(st.none() | texts))


@pytest.mark.parametrize("ending", SUFFIXES)
@settings(max_examples=100)
@given(data=st.data())
def test_patterns_read_back_the_same(tmp_path_factory, ending, data):
    patterns = data.draw(pattern_sets(greys=ending != ".xbm"))
    path = tmp_path_factory.getbasetemp() / f"round-trip{ending}"
    write_patterns(patterns, path)
    back = read_patterns(path)
    assert (back.names, back.labels) == (patterns.names, patterns.labels)
    assert (back.values.shape, back.values.dtype) == (patterns.values.shape, np.float32)
    np.testing.assert_allclose(back.values, patterns.values, 0, 2e-5 if ending == ".png" else 0)


@pytest.mark.parametrize("ending", [".csv", ".npz"])
def test_unknown_units_read_back(tmp_path, ending):
    cue = PatternSet(np.array([[[1, np.nan, -1]]], np.float32), ("cue",))
    write_patterns(cue, tmp_path / f"cue{ending}")
    back = read_patterns(tmp_path / f"cue{ending}", allow_unknown=True)
    np.testing.assert_array_equal(back.values, cue.values)


def test_other_programs_read_the_files(tmp_path):
    for ending in SUFFIXES:
        write_patterns(PatternSet(F[None], ("=1+1",)), tmp_path / f"f{ending}")
    with Image.open(tmp_path / "f.png") as png, Image.open(tmp_path / "f.xbm") as xbm:
        np.testing.assert_array_equal(np.asarray(png) == 0, F > 0)
        np.testing.assert_array_equal(np.asarray(xbm), F > 0)
    with (tmp_path / "f.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert next(csv.DictReader(stream))["name"] == "'=1+1"


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [("a.xbm", F / 2, "not greys"), ("a.png", F * np.nan, "unknown"), ("a.jpg", F, "must end in")],
)
def test_a_refused_write_leaves_the_old_file(tmp_path, name, values, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        write_patterns(PatternSet(values[None], ("f",)), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_name_like_a_comment_beside_one_unit(tmp_path):
    write_patterns(PatternSet(-np.ones((2, 1, 1), np.float32), ("a", "# b")), tmp_path / "a.csv")
    assert read_patterns(tmp_path / "a.csv").names == ("a", "# b")
