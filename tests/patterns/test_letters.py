import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.patterns.letters import templates
from bamstudio.patterns.strokes import neighbour_pairs, trace


def test_the_strokes_draw_the_reference_templates(shared):
    with np.load(shared / "data/letters/letters.npz") as data:
        np.testing.assert_array_equal(templates(), data["templates"])


def test_the_letters_differ_at_every_size():
    for size in range(8, 65):
        assert len(np.unique(templates(size), axis=0)) == 26, size


@pytest.mark.parametrize(("size", "letters", "cause"), [(7, "A", "not 7"), (32, "é", "'é'")])
def test_missing_templates_are_refused(size, letters, cause):
    with pytest.raises(InputError, match=cause):
        templates(size, letters)


@pytest.mark.parametrize("radius", [0, 1, 3])
def test_neighbours_are_the_cells_within_a_radius(radius):
    image = np.random.default_rng(0).random((9, 9)) < 0.4
    cells = np.argwhere(image)
    near = np.abs(cells[:, None] - cells).max(axis=2) <= radius
    np.testing.assert_array_equal(neighbour_pairs(image, radius), np.argwhere(np.triu(near, 1)))


@pytest.mark.parametrize("density", [0, 0.05, 0.5])
def test_a_traced_image_draws_itself(density):
    image = np.random.default_rng(0).random((12, 12)) < density
    np.testing.assert_array_equal(trace(image).draw(12), image)
