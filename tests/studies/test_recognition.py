import pytest

from bamstudio.core.errors import InputError
from bamstudio.mal.network import MAL
from bamstudio.mal.presets import Paper
from bamstudio.studies.recognition import RecognitionStudy

STUDY = RecognitionStudy((2, 10), ("mild", "strong"), trials=20, paper=Paper(beta=2))


@pytest.fixture(scope="module")
def result():
    return STUDY.run()


def test_variation_hurts_raw_hamming_but_not_elastic(result):
    hamming, _, paper, elastic = result.accuracy
    assert hamming[0, 1] > hamming[1, 1]
    assert hamming.mean() < paper.mean() < elastic.mean()


@pytest.mark.parametrize(("method", "mistaken"), [("paper", True), ("elastic", False)])
def test_a_points_case_replays_and_is_a_mistake_if_there_is_one(result, method, mistaken):
    case = result.case(method, "strong", 10)
    assert case.preset == getattr(STUDY, method)
    assert MAL(case.preset).fit(case.letters, case.labels).settle(case.image).answer == case.answer
    assert (case.answer != case.truth) == mistaken


@pytest.mark.parametrize("counts", [(), (2, 2), (27,)])
def test_bad_letter_counts_are_refused(counts):
    with pytest.raises(InputError, match="letter_counts"):
        RecognitionStudy(counts)
