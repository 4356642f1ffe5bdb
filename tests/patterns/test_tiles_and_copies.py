"""Pieces of photographs keep their tones, and a file is the same cue wherever it lies."""

import pickle
import shutil

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits, load_sample_image

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from tests.patterns.files import LETTERS, pen_drawing, picture_bytes, read_pasted

CODES = (np.arange(8)[:, None] >> np.arange(3) & 1) * 2 - 1


def tiles(name, side):
    photo = load_sample_image(f"{name}.jpg")
    corners = np.ndindex(len(photo) // side, photo.shape[1] // side)
    return [photo[y * side :, x * side :][:side, :side] for y, x in corners]


def written(folder, pictures):
    folder.mkdir()
    for index, picture in enumerate(pictures):
        (folder / f"{index}.png").write_bytes(picture_bytes(picture))
    return folder


def darkness(pictures):
    return 1 - np.array([Image.fromarray(it).convert("L") for it in pictures]) / 127.5


def close_cut_digits():
    """Light digits that reach the top and the bottom, as those of USPS do."""
    for digit in digit_sample().values[::25]:
        image = Image.fromarray(np.uint8((digit + 1) * 127.5))
        yield np.asarray(image.crop(image.getbbox()).resize((16, 16)))


@pytest.mark.parametrize("name", ["china", "flower"])
@pytest.mark.parametrize(("side", "count"), [(16, 8), (32, 8), (64, 8), (100, 8), (100, 24)])
def test_tiles_of_a_photograph_keep_their_tones(tmp_path, name, side, count):
    pictures = tiles(name, side)[:count]
    found = bs.read_patterns(written(tmp_path / "x", pictures))
    np.testing.assert_allclose(found.values, darkness(pictures), atol=1e-6)


@pytest.mark.parametrize("name", ["china", "flower"])
@pytest.mark.parametrize("side", [8, 12, 16, 23])
def test_small_tiles_are_photographs_and_small_digits_are_drawings(tmp_path, name, side):
    every = tiles(name, side)
    pictures = every[len(every) // 3 :: len(every) // 36][:12]
    found = bs.read_patterns(written(tmp_path / "x", pictures))
    assert found.scale.kind == "colour"
    np.testing.assert_allclose(found.values, darkness(pictures), atol=1e-6)
    digits = [Image.fromarray(it).resize((side, side)) for it in close_cut_digits()][:12]
    assert bs.read_patterns(written(tmp_path / "y", digits)).scale.kind == "marks"


def test_small_digits_with_levels_to_16_are_light_ink(tmp_path):
    digits = load_digits().images[:12]
    found = bs.read_patterns(written(tmp_path / "x", digits))
    np.testing.assert_allclose(found.values, digits / 127.5 - 1, atol=1e-6)


def test_sky_and_flat_colours_keep_their_tones_among_drawings(tmp_path):
    flat = [np.full((64, 64, 3), it, np.uint8) for it in [(200, 30, 30), (30, 200, 30)]]
    plain = [*tiles("china", 64)[:2], *flat]
    found = bs.read_patterns(written(tmp_path / "x", [*plain, *[pen_drawing(64)] * 6]))
    assert found.scale.kind == "marks"
    np.testing.assert_allclose(found.values[:4], darkness(plain), atol=1e-6)


def test_a_light_digit_that_touches_the_edges_is_ink():
    ring = np.hypot(*np.indices((16, 16)) - 7.5)
    levels = (255 * (2.5 - abs(ring - 5.5))).clip(0, 255)
    assert np.allclose(read_pasted(picture_bytes(levels))[0], levels / 127.5 - 1, atol=0.01)


def test_a_bold_dark_letter_that_fills_the_corners_is_ink():
    for letter in np.kron(LETTERS, np.ones((3, 3))):
        assert np.array_equal(read_pasted(picture_bytes(255 * (letter < 0)))[0], letter)


@pytest.mark.parametrize("kind", ["china", "flower", "digits"])
def test_a_copy_elsewhere_is_read_as_the_stored_file_was(tmp_path, kind):
    pictures = list(close_cut_digits()) if kind == "digits" else tiles(kind, 100)
    stored = bs.read_patterns(folder := written(tmp_path / "x", pictures[:8]))
    memory = pickle.loads(pickle.dumps(bs.BAM().fit(stored, CODES)))
    for index, code in enumerate(CODES):
        cue = bs.read_patterns(copy := shutil.copy(folder / f"{index}.png", tmp_path / "copy.png"))
        copy.unlink()
        assert np.array_equal(cue.reread(stored.scale)[0], stored[index])
        assert np.array_equal(memory.recall(cue).y, code)


def test_a_new_drawing_keeps_its_own_ink(tmp_path):
    light = [pen_drawing(20, 2, 255, 0, it) for it in "ALT"]
    memory = bs.BAM().fit(bs.read_patterns(written(tmp_path / "x", light)), CODES[:3])
    cues = bs.read_patterns(written(tmp_path / "cues", [255 - it for it in light]))
    assert np.array_equal(memory.recall_many(cues).y, CODES[:3])


def test_dark_photographs_as_sets_and_as_arrays(tmp_path):
    dim = [np.uint8(it * 0.45) for it in tiles("china", 64)[30:38]]
    found = bs.read_patterns(written(tmp_path / "x", dim))
    assert found.values.min() > 0
    ways = [(stored, cues) for stored in (found, found.values) for cues in (found, found.values)]
    for stored, cues in [*ways, ((found.values + 1) / 2, found)]:
        assert np.array_equal(bs.BAM().fit(stored, CODES).recall_many(cues).y, CODES)
