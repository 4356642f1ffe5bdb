import gzip

import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.patterns.reading import read_patterns
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.writing import SUFFIXES, write_patterns
from tests.patterns.files import F_ROWS, F, idx_bytes, mat_bytes, npy_bytes, picture_bytes

PIXELS = np.where(F > 0, 0, 255)
SAMPLES = {
    **{f"a{ending}": None for ending in SUFFIXES},
    "a.jpg": picture_bytes(PIXELS, "JPEG"),
    "a.bmp": picture_bytes(PIXELS, "BMP"),
    "a.gif": picture_bytes(PIXELS, "GIF"),
    "a.pbm": b"P1\n3 2\n1 0 1\n0 1 1\n",
    "a.txt": "\n".join(["F", *F_ROWS, "", "G", *F_ROWS]).encode(),
    "a.tsv": b"Title\n\nname\t1\t2\t3\na\t0,5\t1\t-1\nb\t1\t1\t-1\n",
    "a.dat": b"A\n1 0 1\n0 1 1\n\nB\n1 1 1\n0 0 1\n",
    "a.pat": b"2 letters\n\nXXX\nX\nXX\n 1\nX\nX\nXXX\n 7\n",
    "a.vec": b"x1 = [1, -1, 1]\nx2 = [1, 1, -1]\n",
    "a.json": b'{"A": [[1, 0, 1], [0, 1, 1], [1, 1, 0]], "B": [[1, 1, 1], [0, 0, 1], [1, 0, 0]]}',
    "a.mat": mat_bytes({"fea": F, "gnd": np.arange(6), "names": np.array(list("abcdef"), object)}),
    "a.npy": npy_bytes(F[None]),
    "a-ubyte": idx_bytes(PIXELS[None]),
    "a-ubyte.gz": gzip.compress(idx_bytes(PIXELS[None]), mtime=0),
    "zip.test": (b"3" + b" -1 0.5" * 128 + b"\n") * 2,
}
CHECKSUMMED = ("a.png", "a.npz", "a-ubyte.gz")


def damaged(data, rng):
    start = rng.integers(len(data))
    stop = start + rng.integers(1, 9)
    marks = b',;"\n\t #?-10e'
    return [
        data[:start],
        data[:start] + data[stop:],
        data[:stop] + data[start:],
        data[:start] + rng.bytes(1) + data[start + 1 :],
        data[:start] + bytes([marks[rng.integers(len(marks))]]) + data[start + 1 :],
    ][rng.integers(5)]


@pytest.mark.filterwarnings("ignore::bamstudio.core.errors.PatternWarning")
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_copies_give_sound_patterns_or_one_line(tmp_path, name):
    path = tmp_path / name
    if SAMPLES[name] is None:
        write_patterns(PatternSet(np.array([F, -F]), ("a", "b"), ("x", "y")), path)
    else:
        path.write_bytes(SAMPLES[name])
    data, whole = path.read_bytes(), read_patterns(path)
    rng, refused = np.random.default_rng(0), 0
    for _ in range(200):
        path.write_bytes(damaged(data, rng))
        try:
            patterns = read_patterns(path)
        except InputError as error:
            assert name in str(error) and "\n" not in str(error)
            refused += 1
            continue
        assert patterns.values.ndim == 3 and np.abs(patterns.values).max() <= 1
        assert len(patterns.names) == len(patterns)
        if name in CHECKSUMMED:
            np.testing.assert_array_equal(patterns.values, whole.values)
    assert refused > 20
