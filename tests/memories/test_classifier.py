import numpy as np
import pytest

import bamstudio as bs
from bamstudio.memories import neighbours
from bamstudio.memories.class_rules import RULES, class_codes
from bamstudio.memories.classifier import Classifier
from bamstudio.memories.rules import Learned
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.text import decode_text
from tests.memories import reference

KERNELS = [bs.Linear(), bs.Polynomial(), bs.Polynomial(3), bs.RBF(), bs.RBF(0.02), bs.Exponential()]


def patterns(rng, count, units, grey):
    values = rng.uniform(-1, 1, (count, units)) if grey else reference.bipolar(rng, count, units)
    return values.astype(np.float32)


def all_rules(classifier, queries):
    batches = list(classifier.decide(queries.reshape(len(queries), -1)))
    classes, exact = (
        np.hstack([getattr(b, part) for b in batches]) for part in ("classes", "exact")
    )
    return dict(zip(RULES, classes, strict=True)), dict(zip(RULES, exact, strict=True))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("grey", [(False, False), (False, True), (True, False), (True, True)])
@pytest.mark.parametrize(("count", "units"), [(300, 21), (70, 130)])
def test_every_way_of_tallying_is_the_plain_sum(kernel, grey, count, units):
    rng = np.random.default_rng(0)
    x, queries = patterns(rng, count, units, grey[0]), patterns(rng, 30, units, grey[1])
    check_tally(kernel, x, queries, rng.integers(4, size=count))


def check_tally(kernel, x, queries, groups):
    search = neighbours.VectorNeighbours(x, kernel, groups, 4, np.empty((0, 0)))
    tally = search.tally(queries)
    for index, query in enumerate(queries.astype(float)):
        values = reference.kernel(kernel, query, x.astype(float))
        distances = ((query - x) ** 2).sum(axis=1)
        squares = np.bincount(groups, values**2)
        unit, own = np.sqrt(squares.sum()), np.sqrt(tally.squares[index].sum())
        np.testing.assert_allclose(tally.squares[index] / own**2, squares / unit**2, atol=1e-10)
        sums = np.bincount(groups, values)
        np.testing.assert_allclose(tally.sums[index] / own, sums / unit, atol=1e-10)
        assert tally.nearest[index] == distances.argmin()
    return search


def test_skipping_far_grey_images_loses_nothing():
    x, queries = (digit_sample(part).values.reshape(-1, 784) for part in ("train", "test"))
    x = np.concatenate([x, x[:50]])  # twins, of which the first must count as nearest
    groups = np.random.default_rng(0).integers(4, size=len(x))
    search = check_tally(bs.RBF(), x, np.concatenate([queries[::20], x[:5]]), groups)
    sketch = search._sketch
    bounds = sketch.of_queries(queries[:20]) @ sketch.stored.T
    distances = np.array([((query - x) ** 2).sum(axis=1) for query in queries[:20]])
    assert (bounds <= distances).all()
    assert bounds.mean() > 0.8 * distances.mean()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("learning", [bs.Hebbian(), bs.Pseudoinverse(0.01), Learned(12, epochs=3)])
def test_rules_are_the_memorys_own_half_step(kernel, grey, learning):
    rng = np.random.default_rng(2)
    x, queries = patterns(rng, 60, 25, grey), patterns(rng, 50, 25, grey)
    labels = rng.choice(list("0123789"), len(x))
    classifier = Classifier(kernel=kernel, learning=learning, seed=5).fit(x, labels)
    codes = classifier.codes
    y = codes[[classifier.stored_classes.tolist().index(label) for label in labels]]
    memory = bs.BAM(kernel, learning=learning).fit(x, y)
    classes, exact = all_rules(classifier, queries)
    for rule, method in (("bam", "gradient"), ("stochastic", "stochastic")):
        bits = memory.recall_many(x=queries, method=method, max_steps=1, seed=5).y
        gaps = (bits[:, None] != codes).sum(axis=(2, 3))
        np.testing.assert_array_equal(gaps[np.arange(len(bits)), classes[rule]], gaps.min(axis=1))
        np.testing.assert_array_equal(exact[rule], gaps.min(axis=1) == 0)
    energies = np.array([[memory.energy(query, code) for code in codes] for query in queries])
    chosen = energies[np.arange(len(queries)), classes["lebam"]]
    np.testing.assert_allclose(chosen, energies.min(axis=1), rtol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
def test_caputo_takes_the_lowest_one_layer_memory(kernel):
    rng = np.random.default_rng(3)
    x, queries, labels = patterns(rng, 40, 16, True), patterns(rng, 30, 16, True), np.arange(40) % 4
    squares = np.array([[kernel(query, pattern) ** 2 for pattern in x] for query in queries])
    wanted = list(np.argmax([squares[:, labels == label].sum(axis=1) for label in range(4)], 0))
    assert Classifier("caputo", kernel).fit(x, labels).predict(queries).tolist() == wanted


def test_bits_that_spell_no_label_give_the_closest_label():
    # Three equal votes, for 011, 101 and 110, give 111. Of the three, “6” has the most weight.
    x = np.array([[1, -0.01, -0.01], [-0.01, 1, -0.01], [-0.01, -0.01, 0.9], [-1, -1, -1]])
    classifier = Classifier("bam", bs.RBF()).fit(x, list("3560"))
    cue = np.full((1, 3), -0.001, np.float32)
    assert not all_rules(classifier, cue)[1]["bam"][0]
    assert classifier.predict(cue).tolist() == ["6"]


@pytest.mark.parametrize("rule", RULES)
def test_decisions_survive_underflow_at_16384_units(rule):
    rng = np.random.default_rng(0)
    x = patterns(rng, 6, 16_384, False)
    cues = np.where(rng.random(x.shape) < 0.4, -x, x)
    classifier = Classifier(rule).fit(x, range(6))
    assert classifier.predict(cues).tolist() == list(range(6))
    cues[:, :100] = np.nan
    assert classifier.predict(cues).tolist() == list(range(6))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "labels",
    [[3, 10, -1], ["cat", "car", "猫"], ["a", "a ", ""], [1, "1", None], [(0, 1), (0, 2), (1, 1)]],
)
def test_any_labels_come_back_as_they_were(rule, labels):
    x = patterns(np.random.default_rng(0), 3, 40, False)
    assert Classifier(rule).fit(x, labels).predict(x).tolist() == labels


def test_codes_spell_the_labels():
    assert [decode_text(code) for code in class_codes([7, "cat"])] == ["7", "cat"]


@pytest.mark.parametrize("rule", RULES)
def test_kernels_on_other_objects(rule):
    words, kinds = ["apple", "apricot", "hammer", "spanner"], ["fruit", "fruit", "tool", "tool"]
    by_letters = Classifier(rule, bs.String()).fit(words, kinds)
    assert by_letters.predict(["hamer", "aple"]).tolist() == ["tool", "fruit"]
    by_overlap = Classifier(rule, lambda a, b: len(a & b)).fit([{1, 2}, {3, 4}], [False, True])
    assert by_overlap.predict([{4, 5}, {1}]).tolist() == [True, False]


def test_a_function_on_images_equals_the_kernel_that_it_spells_out():
    rng = np.random.default_rng(0)
    x, queries = (patterns(rng, count, 12, True).reshape(-1, 3, 4) for count in (30, 20))
    ours, theirs = (
        all_rules(Classifier(kernel=kernel).fit(x, np.arange(30) % 5), queries)
        for kernel in (bs.RBF(), lambda a, b: np.exp(-0.5 * ((a - b) ** 2).sum()))
    )
    np.testing.assert_equal(ours, theirs)


def test_answers_ignore_threads_batches_and_later_edits(monkeypatch):
    train, queries = digit_sample(), digit_sample("test").values
    x = train.values.copy()
    classifier = Classifier("stochastic").fit(x, train.labels)
    found = classifier.predict(queries)
    x[:] = 0
    monkeypatch.setenv("BAMSTUDIO_THREADS", "1")
    np.testing.assert_array_equal(classifier.predict(queries[::-7]), found[::-7])
    assert classifier.predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Classifier("best"), "no rule 'best'"),
        (lambda: Classifier(seed=-1), "seed"),
        (lambda: Classifier(kernel="gauss"), "no kernel"),
        (lambda: Classifier(kernel_y=bs.String()), "Labels need"),
        (lambda: Classifier(kernel=bs.String(), learning="learned"), "only with Hebbian"),
        (lambda: Classifier().predict(np.eye(2)), "empty"),
        (lambda: Classifier().fit([], []), "empty"),
        (lambda: Classifier().fit(np.eye(2), [1]), "2 patterns but 1 labels"),
        (lambda: Classifier().fit(np.eye(2), np.eye(2)), "one label for each"),
        (lambda: Classifier().fit(np.eye(2), [[1], [2]]), "hashable"),
        (lambda: Classifier().fit(np.eye(2), [1, np.nan]), "NaN"),
        (lambda: Classifier().fit(255 * np.eye(2), [1, 2]), "0 to 255"),
        (lambda: Classifier().fit(np.ones((2001, 2)), range(2001)), "2,001 classes"),
        (lambda: Classifier().fit(np.eye(2), [1, 2]).predict(np.eye(3)), "cue is 3"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(bs.InputError, match=message):
        attempt()
