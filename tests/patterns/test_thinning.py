import numpy as np
import pytest
from scipy.ndimage import label

from bamstudio.core.errors import InputError
from bamstudio.patterns.letters import templates
from bamstudio.patterns.thinning import fit_to_grid, thin
from tests.patterns.glyphs import font_letters

AROUND = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]


def guo_hall(image):
    ink, before = np.pad(image, 1), None
    while not np.array_equal(ink, before):
        before = ink.copy()
        for first in (0, 4):
            x = np.array([np.roll(ink, np.negative(step), (0, 1)) for step in AROUND])
            x = np.roll(x, first, axis=0)
            sides, corners, following = x[::2], x[1::2], np.roll(x[::2], -1, axis=0)
            joins_nothing = (~sides & (corners | following)).sum(axis=0) == 1
            arcs = np.minimum((sides | corners).sum(axis=0), (corners | following).sum(axis=0))
            ink &= ~(joins_nothing & (arcs >= 2) & (arcs <= 3) & ~((x[1] | x[2] | ~x[7]) & x[0]))
    return ink[1:-1, 1:-1]


def pieces_and_holes(image):
    return label(image, np.ones((3, 3)))[1], label(~np.pad(image, 1))[1] - 1


@pytest.mark.parametrize("density", [0, 0.3, 0.6, 0.9, 1])
def test_thinning_follows_its_rule_and_keeps_pieces_and_holes(density):
    image = np.random.default_rng(1).random((17, 23)) < density
    np.testing.assert_array_equal(thin(image), guo_hall(image))
    assert pieces_and_holes(thin(image)) == pieces_and_holes(image)


@pytest.mark.parametrize("zoom", [1, 5, 40])
def test_a_picture_of_any_size_becomes_a_thin_centred_letter(zoom):
    picture = np.pad(np.kron(templates(32, "P")[0], np.ones((zoom, zoom))), [(50, 0), (0, 9)])
    letter = fit_to_grid(picture, 32)
    rows, columns = np.nonzero(letter)
    assert (rows.min(), rows.max()) == pytest.approx((6, 25), abs=1)
    assert (columns.min() + columns.max()) / 2 == pytest.approx(15.5, abs=1)
    assert pieces_and_holes(letter) == (1, 1)
    assert 40 < letter.sum() < 60


@pytest.mark.parametrize(("picture", "ink"), [(np.zeros((3, 3)), 0), (np.ones((1, 1)), 1)])
def test_blank_and_dot_pictures_stay_so(picture, ink):
    assert fit_to_grid(picture, 8).sum() == ink


def test_font_letters_keep_their_holes():
    letters = font_letters("DejaVuSans")
    assert [pieces_and_holes(letter) for letter in letters[:3]] == [(1, 1), (1, 2), (1, 0)]
    with pytest.raises(InputError, match="no font"):
        font_letters("Comic")
