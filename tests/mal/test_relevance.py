from itertools import combinations

import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.mal.network import MAL
from bamstudio.mal.relevance import RelevanceSettings, measure_relevance
from bamstudio.patterns.letters import templates


@pytest.fixture(scope="module")
def result(network):
    return measure_relevance(network, RelevanceSettings(each=3, block=7))


def test_the_sheet_holds_inputs_and_their_settled_states(network, result):
    np.testing.assert_array_equal(result.after.images, network.transform(result.before.images))
    answers = network.winners(result.before.images)
    assert result.after.accuracy == (answers == result.sources).mean()


@pytest.mark.parametrize("side", ["before", "after"])
def test_the_inequality_follows_its_definition(result, side):
    space, errors = getattr(result, side), {True: [], False: []}
    printed = []
    for i, j in combinations(range(15), 2):
        x, y = space.images[[i, j]] > 0
        distance, different = (x ^ y).sum() / (x | y).sum(), i // 3 != j // 3
        assert space.distances[i, j] == pytest.approx(distance)
        printed.append(((x ^ y).mean() - different) ** 2)
        errors[different].append((distance - different) ** 2)
    balanced = (np.mean(errors[True]) + np.mean(errors[False])) / 2
    assert getattr(result.jaccard, side) == pytest.approx(np.mean(errors[True] + errors[False]))
    assert getattr(result.printed, side) == pytest.approx(np.mean(printed))
    assert getattr(result.balanced, side) == pytest.approx(balanced)
    assert result.balanced.holds


def test_as_printed_the_inequality_fails_even_for_a_and_b():
    result = measure_relevance(MAL("paper").fit(templates()[:2]), RelevanceSettings(each=20))
    assert (result.printed.before, result.printed.after) == pytest.approx((0.415, 0.449), abs=0.02)
    assert not result.printed.holds and result.jaccard.holds


def test_feature_relevance_is_the_share_of_decisions_that_inverting_changes(network, result):
    def decide(images):
        return (images[:, None] != network.letters).sum(axis=(2, 3)).argmin(axis=1)

    for space in (result.before, result.after):
        for row, column in np.ndindex(5, 5):
            inverted = space.images > 0
            inverted[:, 7 * row : 7 * row + 7, 7 * column : 7 * column + 7] ^= True
            changed = decide(inverted) != decide(space.images > 0)
            assert space.features[row, column] == pytest.approx(changed.mean())
    assert result.before.relevance > 0
    assert ("not relevant" in result.verdict) != result.relevant


def test_progress_rises_to_the_end_even_for_one_letter():
    seen = []
    measure_relevance(MAL().fit(templates()[:1]), progress=lambda done, *_: seen.append(done))
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_too_many_images_are_refused():
    net = MAL("elastic").fit(np.tile(templates(8), (2, 1, 1)))
    with pytest.raises(InputError, match="2,600 images"):
        measure_relevance(net, RelevanceSettings(each=50))
