"""The engine, with and without its compiled loops, against plain statements of its formulas."""

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.memories.trace import Event, rises
from tests.memories import reference
from tests.memories.reference import EngineStream, bipolar

pytestmark = pytest.mark.usefixtures("either_way")
KERNELS = [bs.Linear(), bs.Polynomial(), bs.Polynomial(3, 0.5), bs.RBF(0.1), bs.Exponential(1.3)]
METHODS = ["gradient", "stochastic", "hill_climb", "steepest"]


def assert_same_run(memory, X, Y, cue, method, side="x", ridge=None):
    trace = memory.recall(**{side: cue}, method=method, seed=3, max_steps=12)
    order = slice(None, None, 1 if side == "x" else -1)
    states, energies, outcome = reference.recall(
        memory.kernels[order], (X, Y)[order], cue, method, EngineStream(cue, 3), 12, ridge
    )
    np.testing.assert_allclose(trace.x, states[order][0], atol=1e-5)
    np.testing.assert_allclose(trace.y, states[order][1], atol=1e-5)
    np.testing.assert_allclose(
        trace.energies, energies, rtol=1e-4 if method == "continuous" else 1e-8
    )
    assert trace.outcome == outcome


@pytest.mark.parametrize("method", [*METHODS, "lowest"])
@pytest.mark.parametrize("index", range(len(KERNELS)))
def test_each_method_follows_its_formula(method, index):
    rng = np.random.default_rng(index)
    for kernel_y in (None, KERNELS[index - 2]):
        X, Y = bipolar(rng, 14, 70), bipolar(rng, 14, 21)
        memory = bs.BAM(KERNELS[index], kernel_y).fit(X, Y)
        for _ in range(4):
            assert_same_run(memory, X, Y, bipolar(rng, 70), method)
            assert_same_run(memory, X, Y, bipolar(rng, 21), method, side="y")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_grey_patterns_and_unknown_units_follow_the_formula(method, kernel):
    rng = np.random.default_rng(1)
    X, Y = (rng.uniform(-1, 1, (6, n)).astype(np.float32).astype(float) for n in (18, 11))
    cue = X[0].copy()
    cue[:5] = np.nan
    assert_same_run(bs.BAM(kernel).fit(X, Y), X, Y, cue, method)
    X, Y = np.sign(X), np.sign(Y)
    assert_same_run(bs.BAM(kernel).fit(X, Y), X, Y, cue, method)


@pytest.mark.parametrize("method", METHODS)
def test_the_logarithmic_path_follows_the_formula(method):
    rng = np.random.default_rng(2)
    X, Y = bipolar(rng, 9, 20), bipolar(rng, 9, 90)
    memory = bs.BAM(bs.RBF(0.2), bs.RBF(0.9)).fit(X, Y)
    assert memory.layers["y"].stored.span > 300
    for _ in range(5):
        assert_same_run(memory, X, Y, bipolar(rng, 20), method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ridge", [0.0, 0.2])
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_pseudoinverse_follows_its_formula(method, ridge, kernel):
    rng = np.random.default_rng(5)
    X, Y = bipolar(rng, 12, 25), bipolar(rng, 12, 19)
    memory = bs.BAM(kernel, learning=bs.Pseudoinverse(ridge=ridge)).fit(X, Y)
    assert_same_run(memory, X, Y, bipolar(rng, 25), method, ridge=ridge)


def test_linear_pseudoinverse_is_y_times_x_plus():
    rng = np.random.default_rng(0)
    X, Y, cues = bipolar(rng, 40, 15), bipolar(rng, 40, 9), bipolar(rng, 30, 15)
    memory = bs.BAM(bs.Linear(), learning="pseudoinverse").fit(X, Y)
    expected = np.sign(cues @ np.linalg.pinv(X) @ Y)
    np.testing.assert_array_equal(memory.recall_many(x=cues, max_steps=1).y, expected)


def test_continuous_recall_is_mean_shift_and_never_raises_the_energy():
    rng = np.random.default_rng(0)
    X, Y = (rng.uniform(-1, 1, (7, n)).astype(np.float32).astype(float) for n in (16, 9))
    for gamma in (0.05, 0.3, 1.0):
        memory = bs.BAM(bs.RBF(gamma)).fit(X, Y)
        cue = rng.uniform(-1, 1, 16).astype(np.float32)
        assert_same_run(memory, X, Y, cue, "continuous")
        trace = memory.recall(x=cue, method="continuous")
        assert not rises(trace.energy_signs, trace.log_energies).any()


def test_linear_hopfield_is_the_asynchronous_rule():
    rng = np.random.default_rng(0)
    X = bipolar(rng, 12, 70)
    memory = bs.Hopfield().fit(X)
    for probe in bipolar(rng, 20, 70):
        expected = reference.hopfield(X, probe, EngineStream(probe, 4))
        np.testing.assert_array_equal(memory.recall(probe, seed=4).x, expected)


@pytest.mark.parametrize("method", ["hill_climb", "steepest"])
@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
def test_one_layer_descends_the_squared_kernel(kernel, method):
    rng = np.random.default_rng(1)
    X, probe = bipolar(rng, 8, 30), bipolar(rng, 30)

    def score(state):
        return (reference.kernel(kernel, state, X) ** 2).sum(-1)

    memory = bs.Hopfield(kernel).fit(X)
    trace = memory.recall(probe, method=method)
    expected = reference.descend(score, probe, method, EngineStream(probe, 0))
    np.testing.assert_array_equal(trace.x, expected)
    energy = -0.5 * score(expected)
    if kernel == bs.Linear():
        energy = -0.5 * expected @ memory.weights @ expected
    assert trace.energies[-1] == pytest.approx(energy) == memory.energy(expected)


@pytest.mark.parametrize("method", [*METHODS, "continuous", "lowest"])
def test_a_batch_equals_single_recalls_in_any_order_on_any_threads(method, monkeypatch):
    rng = np.random.default_rng(0)
    memory = bs.BAM(bs.RBF(0.03)).fit(bipolar(rng, 300, 10, 9), bipolar(rng, 300, 17))
    cues = bipolar(rng, 90, 10, 9)
    monkeypatch.setenv("BAMSTUDIO_THREADS", "3")
    batch = memory.recall_many(x=cues[::-1], method=method, seed=7)
    for index, cue in enumerate(cues[::-1]):
        trace = memory.recall(x=cue, method=method, seed=7)
        np.testing.assert_array_equal(batch.x[index], trace.x)
        np.testing.assert_array_equal(batch.y[index], trace.y)
        assert batch.outcomes[index] == trace.outcome


@pytest.mark.parametrize("method", METHODS)
def test_every_frame_has_the_energy_of_its_states(method):
    rng = np.random.default_rng(3)
    memory = bs.BAM(bs.Polynomial()).fit(bipolar(rng, 30, 4, 6), bipolar(rng, 30, 20))
    trace = memory.recall(x=bipolar(rng, 4, 6), method=method)
    frames = trace.frames
    assert frames.events[1] == Event.START
    for frame in range(1, len(frames)):
        energy = frames.signs[frame] * np.exp(frames.logs[frame])
        assert energy == pytest.approx(memory.energy(**frames.state(frame)))
    np.testing.assert_array_equal(frames.state(len(frames) - 1)["y"], trace.y)


def test_energy_can_rise_and_runs_can_cycle_but_not_in_koskos_bam():
    rng = np.random.default_rng(0)
    X, Y, cues = bipolar(rng, 48, 32), bipolar(rng, 48, 32), bipolar(rng, 200, 32)

    def rising(memory):
        traces = [memory.recall(x=cue, method="gradient") for cue in cues]
        return sum(rises(trace.energy_signs, trace.log_energies).any() for trace in traces)

    assert rising(bs.BAM(bs.Linear()).fit(X, Y)) == 0
    assert rising(bs.BAM(bs.Polynomial()).fit(X, Y)) > 20
    cycling = bs.BAM(bs.Linear(), learning="pseudoinverse").fit(X[:24], Y[:24])
    assert "cycle" in cycling.recall_many(x=cues, method="gradient").outcomes


def test_the_random_streams_are_uniform():
    stream = EngineStream(np.ones(4), 0)
    counts, _ = np.histogram(stream.uniform(-1, 1, 40_000), 8, (-1, 1))
    assert np.abs(counts - 5000).max() < 300
    _, counts = np.unique([stream.permutation(3) for _ in range(6000)], axis=0, return_counts=True)
    assert len(counts) == 6
    assert np.abs(counts - 1000).max() < 120
