import numpy as np
import pytest

import bamstudio as bs
from bamstudio.studies.generation import GenerationStudy


@pytest.fixture(scope="module")
def result():
    return GenerationStudy().run()


def test_only_the_stochastic_method_draws_wrong_digits(result):
    gradient, stochastic, hill_climb = result.correct.sum(axis=1)
    assert gradient == hill_climb == 10
    assert 1 <= stochastic <= 6


def test_a_stochastic_mistake_is_a_stored_image_of_lower_energy(result):
    memory = bs.BAM(bs.RBF()).fitted(result.stored, result.codes[result.labels])
    mistakes = [drawing for drawing in result.drawings[1] if not drawing.correct]
    distances = [drawing.distance for drawing in mistakes]
    assert min(distances) == 0
    assert max(distances) < min(drawing.distance for drawing in result.drawings[0][2:])
    for drawing in mistakes:
        assert (drawing.image != result.stored[drawing.nearest]).sum() == drawing.distance
        np.testing.assert_array_equal(drawing.start, result.drawings[0][drawing.label].image)
        code = result.codes[drawing.label]
        energies = [memory.energy(image, code) for image in (drawing.image, drawing.start)]
        logs = drawing.log_energy, drawing.start_log_energy
        np.testing.assert_allclose(np.log(np.negative(energies)), logs)
        assert energies[0] < energies[1]
        cost = 2 * (drawing.label_distance + drawing.distance)
        assert drawing.log_energy == pytest.approx(np.log(0.5) - cost, abs=0.7)
        text = result.explain(1, drawing.label)
        assert f"a stored “{drawing.nearest_label}”" in text
        assert f"Random start {drawing.winner} " in text


def test_every_drawing_replays(result):
    for row, label in np.ndindex(result.correct.shape):
        case = result.case(row, label)
        np.testing.assert_array_equal(case.replay().x, result.images[row, label])
        assert case.names[case.pair] == str(label)
