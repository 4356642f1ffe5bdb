"""Plots cut close, small JPEGs, named sides and saved labels arrive as they look."""

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import bamstudio as bs
from tests.patterns.files import LETTERS, pen_drawing, picture_bytes, read_pasted
from tests.patterns.test_pairs import X, Y, flat
from tests.photographs import photographs

DIGIT = np.zeros((8, 8))
DIGIT[:, 2:6] = [4, 16, 13, 7]


def test_a_small_yellow_letter_on_blue_is_ink_as_jpeg():
    pen = pen_drawing(40, 4) < 128
    found = read_pasted(picture_bytes(np.where(pen[..., None], [255, 255, 0], [0, 0, 255]), "JPEG"))
    assert found.scale.kind == "marks" and np.array_equal(found[0] > 0, pen)


def test_a_dark_digit_among_light_ones_keeps_its_ink(tmp_path):
    for name, levels in {"a": DIGIT * 15, "b": DIGIT * 15, "c": 255 - DIGIT * 15}.items():
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(levels))
    light, _, dark = bs.read_patterns(tmp_path).values
    assert np.allclose(light, DIGIT * 15 / 127.5 - 1, atol=1e-6)
    assert np.allclose([dark, bs.read_patterns(tmp_path / "c.png")[0]], light, atol=1e-6)


@pytest.mark.parametrize("kind", ["photograph", "dark pen", "light pen"])
def test_a_colour_array_reads_as_its_picture_does(tmp_path, kind):
    photo, pen = ((photographs(128).values[0] + 1) * 127.5).astype(np.uint8), pen_drawing(32)
    levels = {"photograph": photo, "dark pen": np.dstack([pen] * 3)}.get(kind)
    levels = np.dstack([255 - pen] * 3) if levels is None else levels
    (picture := tmp_path / "a.png").write_bytes(picture_bytes(levels))
    for array in (levels, levels[None], levels / 255):
        np.save(path := tmp_path / "a.npy", array)
        for options in ({}, {"ink": "light"}, {"ink": "dark"}, {"colour": True}):
            found, expected = (bs.read_patterns(it, **options) for it in (path, picture))
            assert np.allclose(found, expected, atol=0.01), options


def test_pairs_are_found_beside_their_weights(tmp_path):
    arrays = {"X": X, "Y": Y, "W": np.transpose(X) @ Y}
    savemat(tmp_path / "a.mat", arrays)
    np.savez(tmp_path / "a.npz", **arrays)
    for name in ("a.mat", "a.npz"):
        assert list(map(flat, bs.read_pairs(tmp_path / name))) == [X, Y]


@pytest.mark.parametrize(
    "text",
    [
        "Pair 1\nX: 1 -1 1\nY: 1 -1\n\nPair 2\nX: -1 1 1\nY: -1 -1\n",
        "Input: [1, -1, 1]  Target: [1, -1]\nInput: [-1, 1, 1]  Target: [-1, -1]\n",
        "X: 1 -1 1, Y: 1 -1\nX: -1 1 1, Y: -1 -1\n",
    ],
)
def test_sides_named_with_colons(tmp_path, text):
    (path := tmp_path / "a.txt").write_text(text)
    assert list(map(flat, bs.read_pairs(path))) == [X, Y]


def test_numbered_sides_written_as_bits(tmp_path):
    text = "Input 1: 1001  Target 1: 101\nInput 2: 0010  Target 2: 011\n"
    (path := tmp_path / "a.txt").write_text(text)
    xs, ys = map(flat, bs.read_pairs(path))
    assert xs == [[1, -1, -1, 1], [-1, -1, 1, -1]] and ys == [[1, -1, 1], [-1, 1, 1]]


def test_letters_called_x_and_y_are_no_pairs(tmp_path):
    np.savez(tmp_path / "a.npz", **dict(zip("WXY", LETTERS, strict=False)))
    (tmp_path / "a.txt").write_text("X: 1 -1 1\nY: 1 1 -1\nZ: -1 1 1\n")
    for path in tmp_path.iterdir():
        with pytest.raises(bs.InputError):
            bs.read_pairs(path)


@pytest.mark.parametrize("ending", ["tga", "pdf"])
def test_a_folder_of_other_pictures_must_be_exported(tmp_path, ending):
    Image.new("RGB", (32, 32)).save(tmp_path / f"a.{ending}")
    with pytest.raises(bs.InputError, match=f"only a.{ending}; export pictures as JPEG or PNG$"):
        bs.read_patterns(tmp_path)


def test_labels_saved_as_floats_are_whole_numbers(tmp_path):
    table = np.c_[[3, 1], [DIGIT.ravel(), DIGIT.T.ravel()]]
    np.savetxt(path := tmp_path / "a.csv", table)
    with pytest.warns(bs.PatternWarning, match="label"):
        found = bs.read_patterns(path)
    assert found.labels == found.names == ("3", "1")
