from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.sets import LabelledData
from bamstudio.patterns.text import decode_text
from bamstudio.studies import classification
from bamstudio.studies.classification import NO_CLASS, ClassificationStudy
from tests.studies.cases import expected_answer

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

# The paper's Table 1, binarised and then grey: NNC, BAM, stochastic BAM, LeBAM and Caputo.
TABLE_1 = {
    "mnist": [[96.14, 96.13, 96.16, 96.16, 96.16], [96.91, 96.95, 96.95, 96.96, 96.95]],
    "usps": [[92.92, 93.07, 93.07, 93.07, 93.07], [94.37, 94.57, 94.57, 94.57, 94.52]],
}


@pytest.mark.parametrize("name", TABLE_1)
@pytest.mark.long
def test_table_1(shared, name):
    result = ClassificationStudy(folder=str(shared / "data" / name)).run()
    np.testing.assert_allclose(100 * result.accuracy, TABLE_1[name], rtol=0, atol=0.1)


def check_replay(result, coding, rule, image):
    case, answer = result.case(coding, rule, image), result.answers[coding, rule, image]
    found = case.replay().y
    if answer == NO_CLASS:
        assert decode_text(found) not in result.classes
    else:
        assert decode_text(found) == result.classes[answer]
    assert case.correct == np.array_equal(found, expected_answer(case))
    return case


@pytest.mark.parametrize(("gamma", "most"), [(0.5, 2000), (0.5, 10), (0.005, 2000)])
def test_mistakes_and_successes_replay(gamma, most, monkeypatch):
    monkeypatch.setattr(classification, "_MOST_CASE_PAIRS", most)
    result = ClassificationStudy(gamma=gamma, seed=3).run()
    disputed = (result.answers != result.answers[:, :1]).any(axis=(0, 1))
    for coding, rule in np.ndindex(result.accuracy.shape):
        assert not result.case(coding, rule).correct
        for image in (0, result.mistakes(coding, rule)[-1], *np.flatnonzero(disputed)[:8]):
            case = check_replay(result, coding, rule, image)
        assert (len(case.x) == 2000) == (rule > 0 and most == 2000)


def test_confusion_and_mistakes_agree_with_the_accuracy():
    # No vote among the ten digits' codes can spell anything else, so these go by their names.
    train, test = (
        replace(part, labels=tuple(NAMES[int(label)] for label in part.labels))
        for part in (digit_sample("train"), digit_sample("test"))
    )
    study = ClassificationStudy(codings=("grey",), rules=("bam", "nearest"), gamma=0.05)
    result = study.run(data=LabelledData("Named", train, test))
    assert not check_replay(result, 0, 0, (result.answers[0, 0] == NO_CLASS).argmax()).correct
    for rule, accuracy in enumerate(result.accuracy[0]):
        counts = result.confusion(0, rule)
        assert counts.sum(axis=1).tolist() == [50] * 10
        assert np.trace(counts) == round(500 * accuracy) == 500 - len(result.mistakes(0, rule))
    assert result.confusion(0, 0)[:, -1].sum() == (result.answers[0, 0] == NO_CLASS).sum() > 0
    distances = ((result.data.train.values - result.image(0, 7)) ** 2).sum(axis=(1, 2))
    assert ((result.nearest_image(0, 7) - result.image(0, 7)) ** 2).sum() == distances.min()


def test_a_folder_whose_test_images_have_a_class_of_their_own(tmp_path):
    for row, place in enumerate(["train/cat", "train/dog", "test/eel"]):
        pixels = np.full((3, 4), 255, np.uint8)
        pixels[row] = 0
        for folder in {place, place.replace("train", "test")}:
            (tmp_path / folder).mkdir(parents=True)
            Image.fromarray(pixels).save(tmp_path / folder / "one.png")
    result = ClassificationStudy(folder=str(tmp_path)).run()
    assert result.classes == ("cat", "dog", "eel")
    assert (result.accuracy == 2 / 3).all()
    assert check_replay(result, 0, 3, 0).correct
    with pytest.warns(UserWarning, match="the answers tie"):  # an eel is as far from each
        assert check_replay(result, 0, 3, 2).pair is None
