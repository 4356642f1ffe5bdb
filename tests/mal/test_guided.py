import numpy as np
import pytest

from bamstudio.mal.network import MAL
from bamstudio.mal.shapes import fast_stroke_features, stroke_features
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.patterns.strokes import Strokes
from bamstudio.patterns.thinning import fit_to_grid


@pytest.fixture(scope="module")
def alphabet():
    return MAL("guided").fit(templates(), ALPHABET)


def test_the_grouping_is_the_belief_and_sharpens_from_all_letters_into_one(alphabet, distorted_b):
    run = alphabet.settle(distorted_b)
    np.testing.assert_allclose(run.beliefs.sum(axis=1), 1)
    assert run.beliefs[0].max() < 0.1 and run.beliefs[-1, 1] > 0.9
    for sweep in range(run.stages.index("release")):
        grouping = run.frame(sweep, "sweep").landscape.grouping
        np.testing.assert_allclose(grouping, np.tensordot(run.beliefs[sweep], run.letters, 1))
    assert not run.state[~templates()[1]].any()


def test_an_i_with_bars_is_read_only_if_serifs_are_imagined(alphabet):
    points = np.array([[10, 6], [22, 6], [16, 6], [16, 25], [9, 25], [21, 25]])
    barred = Strokes(points, np.array([[0, 1], [2, 3], [4, 5]])).draw(32)
    assert alphabet.settle(barred).answer == "I"
    assert MAL("guided", serifs=False).fit(templates(), ALPHABET).settle(barred).answer != "I"


def test_stroke_features_tell_direction_and_ends():
    line = np.c_[np.arange(20.0), np.zeros(20)]
    np.testing.assert_allclose(stroke_features(line)[10], [1, 0, 0, 0], atol=1e-4)
    assert stroke_features(line[:, ::-1])[0] @ [-1, 0, 0, 1] > 2
    points = np.random.default_rng(0).normal(0, 6, (60, 2))
    np.testing.assert_allclose(fast_stroke_features(points), stroke_features(points), atol=1e-6)


def test_real_handwriting_is_read(shared):
    with np.load(shared / "data/handwriting/capitals.npz") as data:
        images = [fit_to_grid(image) for image in data["tune_images"]]
        truths = data["tune_labels"]
    assert MAL("guided").fit(templates()).score(images, truths) >= 0.80
