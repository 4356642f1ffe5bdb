"""Large jobs are done in parts, so that they can be cancelled, and give the same results."""

import io

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.core.work import Cancelled, cancellable
from bamstudio.memories.rules import base, pseudoinverse

rng = np.random.default_rng(0)
X, Y = rng.choice([-1.0, 1.0], (9, 40)), rng.choice([-1.0, 1.0], (9, 70))


def test_hebbs_weights_made_in_parts_are_the_whole_product(monkeypatch):
    monkeypatch.setattr(base, "_PRODUCTS_AT_ONCE", 1)
    chances = []
    with cancellable(lambda: chances.append(1)):
        weights = bs.Hebbian().pair_weights(X, Y)
    assert np.array_equal(weights, Y.T @ X) and len(chances) == 3


def test_another_process_finds_the_same_pseudoinverse(monkeypatch):
    monkeypatch.setattr(pseudoinverse, "_QUICK_ROWS", 0)
    weights = bs.Hopfield(learning="pseudoinverse", diagonal="keep").fit(X).weights
    np.testing.assert_allclose(weights, np.linalg.pinv(X) @ X, atol=1e-9)


def test_a_sweep_at_one_point_holds_no_other_and_its_figure_can_be_cancelled():
    sweep = bs.Sweep(models=[bs.Hopfield()], count=2, repeats=1, vary={"share": [0.1, 0.2]})
    point = sweep.at({"share": 0.2})
    assert point.cue.share == 0.2 and point.shape == (1, 1, 1)
    figure = bs.figure(sweep.run())
    with pytest.raises(Cancelled), cancellable(lambda: True):
        figure.savefig(io.BytesIO())
