import numpy as np

from bamstudio.studies.association import AssociationStudy
from tests.studies.cases import expected_answer


def test_digits_recall_the_next_digit():
    result = AssociationStudy().run()
    flipped, blacked_out, unknown = result.accuracy
    assert min(flipped, unknown) > 0.995
    assert 0.93 < blacked_out < 0.99
    assert result.perfect_draws[1] == 100 - len(set(result.mistakes(1)[:, 0]))
    assert result.names[-1] == "9 → 0"


def test_cues_are_damaged_as_their_labels_say():
    result = AssociationStudy(draws=2).run()
    draw = result.draw(1)
    assert result.damage_labels == ("20% flipped", "Top 50% blacked out", "Top 50% unknown")
    np.testing.assert_array_equal(draw.y[:-1], draw.x[1:])
    assert ((draw.cues[0] != draw.x).sum(axis=(1, 2)) == 156).all()
    assert (draw.cues[1, :, :14] == -1).all()
    assert np.isnan(draw.cues[2, :, :14]).all()
    assert (draw.cues[1:, :, 14:] == draw.x[:, 14:]).all()


def test_every_recall_replays():
    result = AssociationStudy(method="stochastic", noise=0.47, hidden=0.8, draws=3, seed=2).run()
    for damage, draw, pair in np.ndindex(result.correct.shape):
        case = result.case(damage, draw, pair)
        found = case.replay().y
        np.testing.assert_array_equal(found, result.draw(draw).answers[damage, pair])
        assert case.correct == (found == expected_answer(case)).all()
    assert not any(result.case(damage).correct for damage in range(3))
