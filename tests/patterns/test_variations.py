import numpy as np
import pytest
from scipy.ndimage import label

from bamstudio.core.errors import InputError
from bamstudio.patterns.letters import templates
from bamstudio.patterns.variations import Variation, named_variations, variation_set, vary

TEMPLATE, DRAWN = templates()[17], templates()[17][:, ::-1]
either = pytest.mark.parametrize("image", [TEMPLATE, DRAWN], ids=["template", "drawn"])


@either
def test_no_variation_changes_nothing(image):
    np.testing.assert_array_equal(vary(image, Variation()), image)


@either
@pytest.mark.parametrize("amount", ["shift", "scale", "shear", "turn", "jitter", "warp", "zoom"])
def test_each_amount_changes_the_letter_and_keeps_it_whole(image, amount):
    variation = Variation(**{amount: 0.4 if amount in ("scale", "shear", "zoom") else 5})
    images, _ = variation_set([image], variation, 10)
    assert len(np.unique(images, axis=0)) > 3
    assert all(label(varied, np.ones((3, 3)))[1] == 1 for varied in images)


def test_a_shift_stays_within_its_bound():
    images, _ = variation_set([TEMPLATE], Variation(shift=3), 60)
    shifts = [np.argwhere(image).mean(0) - np.argwhere(TEMPLATE).mean(0) for image in images]
    assert (np.min(shifts), np.max(shifts)) == pytest.approx((-3, 3))


def test_strays_and_pen_width_add_ink():
    line = templates(32, "I")[0]
    assert vary(line, Variation(strays=3)).sum() == 23
    assert vary(line, Variation(thickness=2)).sum() == 2 * 21


def test_a_larger_set_only_adds_and_another_seed_differs():
    def images(letters, each, seed):
        return variation_set(templates()[:letters], named_variations()["warp"], each, seed)[0]

    np.testing.assert_array_equal(images(3, 4, 1)[[0, 1, 4, 5]], images(2, 2, 1))
    assert (images(2, 2, 1) != images(2, 2, 2)).any(axis=(1, 2)).all()


@pytest.mark.parametrize("ink", [0, 1, 64])
def test_the_wildest_variation_of_any_drawing_stays_on_the_grid(ink):
    image, wild = np.arange(64).reshape(8, 8) < ink, Variation(16, 0.8, 1, 180, 6, 6, 0.8, 50, 4)
    assert all(vary(image, wild, seed).any() == bool(ink) for seed in range(20))


def test_a_grid_that_is_not_square_is_refused():
    with pytest.raises(InputError, match="8×9"):
        vary(np.ones((8, 9)), Variation())
