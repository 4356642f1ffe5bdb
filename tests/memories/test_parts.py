"""The contract that every part keeps, and users' own parts."""

import itertools
import warnings

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.core import parts as parts_module
from bamstudio.core.parts import missing_parts
from bamstudio.core.plugins import brought_up_to_date, load_plugin
from bamstudio.core.typed_parts import parse_part
from bamstudio.core.work import Cancelled, cancellable
from bamstudio.memories import compiled_loops
from bamstudio.memories.dynamics.base import PAPER_METHODS
from bamstudio.memories.kernels import VectorKernel
from bamstudio.memories.model import Model
from bamstudio.memories.rules import LearningRule
from bamstudio.results.recall import recall_of, suggested_fix_of
from bamstudio.results.scripts import as_python
from tests.memories.reference import bipolar
from tests.project.projects import example, with_model

PLUGIN = '''
import numpy as np
import bamstudio as bs

class Laplace(bs.DistanceKernel):
    """exp(−‖r − t‖ / width)"""

    width: float = bs.setting(2.0, "Width", "Its reach.", low=0.1, high=100, slider=(0.1, 20))

    def f(self, squared_distance):
        return np.exp(-np.sqrt(squared_distance) / self.width)

class Clipped(bs.WeightRule):
    def weights(self, X):
        return np.sign(X.T @ X) / X.shape[1]

class Keenest(bs.Dynamics):
    def step(self, layer):
        pushes = layer.fields() * layer.state
        if pushes.min() < 0:
            layer.flip(pushes.argmin())
'''


@pytest.fixture
def plugin(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(PLUGIN, "utf-8")
    return path, {part.__name__: part for part in load_plugin(path)}


def built_in(family):
    return [kind() for kind in family.members().values() if kind.is_built_in()]


def every_model():
    kernels = [*built_in(VectorKernel), bs.RBF(3), bs.Polynomial(3, 0)]
    choices = [
        {"kernel": kernel, "learning": rule}
        for kernel, rule in itertools.product(kernels, built_in(LearningRule))
        if not rule.trains
    ]
    choices += [{"kernel": bs.Linear(), **more} for more in ({"cut": 0.3}, {"binary": True})]
    networks = [bs.DenseMemory(), bs.DenseMemory(4)]
    networks += [kind().replace(**it) for kind in (bs.BAM, bs.Hopfield) for it in choices]
    return [Model(network=it) for it in networks if not it.refusal("hill_climb")]


def assert_compiled_agrees(memory, cues, method, monkeypatch):
    runs = []
    for mode in ("never", "always"):
        monkeypatch.setattr(compiled_loops.choice, "mode", mode)
        batch = memory.run_many("x", cues, method, 6, 1)
        traces = [memory.run("x", cue, method, 6, 1) for cue in cues]
        np.testing.assert_array_equal(batch.x, [trace.x for trace in traces])
        assert batch.outcomes.tolist() == [trace.outcome for trace in traces]
        assert batch.y is None or np.array_equal(batch.y, [trace.y for trace in traces])
        runs.append([trace.frames for trace in traces])
    for plain, compiled in zip(*runs, strict=True):
        np.testing.assert_array_equal(plain.units, compiled.units)
        np.testing.assert_equal(plain.visits, compiled.visits)
        np.testing.assert_allclose(plain.logs, compiled.logs, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("model", every_model(), ids=lambda model: model.network.title())
def test_every_compiled_loop_agrees_with_numpy(model, monkeypatch):
    rng = np.random.default_rng(0)
    for units, grey in ((6, False), (66, False), (9, True)):  # few units make many ties
        X, Y = (bipolar(rng, 8, n) * (rng.random((8, n)) if grey else 1) for n in (units, 10))
        cues = np.r_[np.sign(X[:2]), np.sign(X[:1]), bipolar(rng, 3, units)]
        cues[-1, :2] = np.nan
        memory = model.build(X, Y, "abcdefgh")
        for method in built_in(bs.Dynamics):
            if method.is_general and not (memory.refusal(method) or method.keeps_greys):
                assert_compiled_agrees(memory, cues, method, monkeypatch)


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_a_users_kernel_runs_under_every_method(method, plugin, monkeypatch):
    rng = np.random.default_rng(0)
    X, Y = bipolar(rng, 20, 64), bipolar(rng, 20, 32)
    memory, cues = bs.BAM(plugin[1]["Laplace"](width=1)).fit(X, Y), X.copy()
    cues[:, :8] *= -1
    assert (memory.recall_many(cues, method=method).y == Y).all()
    assert_compiled_agrees(memory, bipolar(rng, 4, 64), method, monkeypatch)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("method", [*PAPER_METHODS, "lowest"])
@pytest.mark.parametrize(("given", "units"), [("f", 24), ("log_f", 24), ("log_f", 3000)])
def test_a_users_gaussian_gives_rbfs_answers(method, given, units):
    formula = {"f": lambda self, d: np.exp(-0.5 * d), "log_f": lambda self, d: -0.5 * d}[given]
    mine = type("Gaussian", (bs.DistanceKernel,), {given: formula, "__module__": __name__})()
    rng = np.random.default_rng(1)
    X, Y, cues = bipolar(rng, 15, units), bipolar(rng, 15, units), bipolar(rng, 6, units)
    ours, theirs = (bs.BAM(k).fit(X, Y).recall_many(cues, method=method) for k in (bs.RBF(), mine))
    assert (ours.y == theirs.y).all() and (ours.x == theirs.x).all()
    labels = [
        bs.Classifier(kernel=k).fit(X, np.arange(15) % 4).predict(cues) for k in (bs.RBF(), mine)
    ]
    np.testing.assert_array_equal(*labels)


def test_an_f_that_leaves_the_range_of_floats_warns():
    class Bell(bs.DistanceKernel):
        def f(self, squared_distance):
            return np.exp(-squared_distance)

    with pytest.warns(bs.PatternWarning, match="log_f"):
        bs.BAM(Bell()).fit(np.ones((1, 2000)), [[1]])


def test_a_subclass_is_taken_at_its_word():
    class Flat(bs.RBF):
        def f(self, squared_distance):
            return np.ones_like(squared_distance)

    class Called(bs.RBF):
        def __call__(self, first, second):
            return 3.0

    X = [[1, -1], [-1, 1]]
    with pytest.warns(bs.PatternWarning, match="blind"):
        assert bs.BAM(Flat()).fit(X, X).energy([1, 1], [1, 1]) == -1
    assert bs.BAM(Called()).fit(np.array(X), np.array(X)).energy([1, 1], [1, 1]) == -9
    assert Flat().kind == "flat" and "RBF" not in Flat().title()


def test_a_users_rule_and_update_rule(plugin):
    X = bipolar(np.random.default_rng(0), 3, 60)
    net, cue = bs.Hopfield(learning=plugin[1]["Clipped"]()).fit(X), X[0] * np.r_[[-1] * 5, [1] * 55]
    assert set(np.unique(net.weights * 60)) == {-1, 0, 1}
    trace = net.recall(cue, "keenest")
    assert (trace.x == X[0]).all() and len(trace.energies) == 6 and trace.method == "keenest"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("np.sqrt(squared_distance)", "[][1]"), r"Laplace raised IndexError.*mine\.py, line 11"),
        (
            ("np.sqrt(squared_distance)", "np.sqrt(-1 - squared_distance)"),
            r"Laplace returned NaN.*line 10",
        ),
        (("pushes.argmin()", "1 // 0"), r"Keenest raised ZeroDivisionError.*line 21"),
    ],
)
def test_a_faulty_part_is_named_with_its_line(edit, message, plugin):
    plugin[0].write_text(PLUGIN.replace(*edit), "utf-8")
    kernel = load_plugin(plugin[0])[0]()
    with pytest.raises(bs.InputError, match=message):
        bs.Hopfield(kernel).fit([[1, 1, 1]]).recall([1, 1, -1], "keenest")


def test_a_project_keeps_a_missing_part_until_it_is_loaded(plugin, tmp_path):
    parts = plugin[1]
    project = with_model(
        example("kosko"), kernel=parts["Laplace"](3), method="keenest", convention="paper"
    )
    project.save(tmp_path / "a.bam")
    before = recall_of(project).trace
    exec(as_python(project), names := {})
    np.testing.assert_array_equal(names["trace"].energies, before.energies)

    for part in parts.values():
        del parts_module._registry[part.family()][part().kind]
    opened = bs.Project.load(tmp_path / "a.bam")
    assert missing_parts(opened) == ["laplace", "keenest"] and opened.pairs == project.pairs
    with pytest.raises(bs.InputError, match="laplace"):
        recall_of(opened)
    opened.save(tmp_path / "b.bam")
    assert (tmp_path / "a.bam").read_bytes() == (tmp_path / "b.bam").read_bytes()

    plugin[0].write_text(PLUGIN.replace("return np.exp", "return 2 * np.exp"), "utf-8")
    load_plugin(plugin[0])
    for stale in (opened, project):
        after = recall_of(brought_up_to_date(stale)).trace
        np.testing.assert_allclose(after.energies, 4 * before.energies)


def test_a_cure_is_named_only_if_it_works():
    letters = example("hopfield-letters")
    crowded = letters.replace(pairs=letters.pairs.switched(range(len(letters.pairs)), True))
    failing = (
        crowded.replace(cue=crowded.cue.replace(pair=n, drawn=None, noise=0.1)) for n in range(9)
    )
    project = next(project for project in failing if not recall_of(project).success)
    assert recall_of(project.replace(model=suggested_fix_of(project)[1])).success
    digits = example("next-digit")
    other = digits.cue.showing("x", digits.pairs.x[1], pair=0)  # no γ makes a 1 recall a 0's pair
    assert suggested_fix_of(digits.replace(cue=other)) is None
    assert "γ" not in recall_of(digits.replace(cue=other)).verdict.hint


@pytest.mark.parametrize(
    "work",
    [
        lambda X: bs.BAM(learning="pseudoinverse").fitted(X, X),
        lambda X: bs.Hopfield(learning="storkey").fitted(X),
        lambda X: bs.Hopfield().fitted(X[:300]).run("x", X[-1], "steepest", 1, 0),
        lambda X: bs.BAM(lambda a, b: 1.0).fitted(X, X).run("x", X[0], "lowest", 1, 0),
    ],
)
def test_long_work_gives_many_chances_to_cancel(work):
    calls = itertools.count()

    with pytest.raises(Cancelled), cancellable(lambda: next(calls) == 5):
        work(bipolar(np.random.default_rng(0), 900, 4000).astype(np.float32))


def test_the_string_kernel_recalls_among_more_than_five_thousand_words():
    rng = np.random.default_rng(0)
    words = ["".join(word) for word in rng.choice(list("abcdefghijklmnop"), (5200, 8))]
    memory = bs.BAM(bs.String()).fit(words, words[::-1])
    assert memory.recall(words[7][1:]).y == words[-8]


@pytest.mark.parametrize(
    "kernel", [bs.String(sharpness=2), bs.String(), bs.RBF(0.05), bs.Linear()], ids=repr
)
def test_sifting_the_answers_keeps_the_lowest(kernel):
    rng = np.random.default_rng(0)
    if isinstance(kernel, bs.String):
        X, Y, cues = (["".join(w) for w in rng.choice(list("abcde"), (n, 5))] for n in (90, 90, 5))
    else:
        X, Y, cues = (bipolar(rng, n, 15) for n in (90, 90, 5))
    memory = bs.BAM(kernel)
    with warnings.catch_warnings(action="ignore"):  # some x repeat
        memory.fit(X, Y)
    for cue in cues:
        lowest = min(memory.energy(cue, answer) for answer in Y)
        assert memory.recall(cue, method="lowest", max_steps=1).energies[0] == pytest.approx(lowest)


def own(base, **methods):
    return type("Mine", (base,), {**methods, "__module__": __name__})()


FIVE = bipolar(np.random.default_rng(0), 5, 32)


def test_a_kernel_may_work_in_place():
    def f(self, distance):
        distance *= -0.1
        return np.exp(distance)

    assert (bs.BAM(own(bs.DistanceKernel, f=f)).fit(FIVE, FIVE).recall_many(FIVE).y == FIVE).all()


def test_a_kernel_with_a_short_reach_says_what_it_cannot_see():
    short = own(bs.DistanceKernel, f=lambda self, d: np.maximum(0, 1 - d / 20) ** 2)
    with pytest.warns(bs.PatternWarning, match="starts blind"):
        bs.BAM(short).fit(FIVE, FIVE)
    with pytest.warns(bs.PatternWarning, match="answers tie"):
        bs.Hopfield(short).fit(FIVE).recall(np.ones(32))


def test_a_mean_stays_among_the_patterns_under_any_kernel():
    wavy = own(bs.DistanceKernel, f=lambda self, d: (1 - d / 20) * np.exp(-d / 40))
    flipped = np.random.default_rng(1).permuted(np.tile(np.arange(32) < 3, (30, 1)), axis=1)
    cues = np.tile(FIVE, (6, 1)) * np.where(flipped, -1, 1)
    ends = bs.BAM(wavy).fit(FIVE, FIVE).recall_many(cues, method="continuous")
    assert np.abs(ends.y).max() <= 1 + 1e-6


def test_a_slope_or_a_mixins_formula_is_used():
    class Mixin:
        def log_f(self, distance):
            return -distance

    class Mixed(Mixin, bs.RBF):
        pass

    assert Mixed()([1], [-1]) == np.exp(-4)
    uphill = own(bs.RBF, f_prime=lambda self, d: np.ones_like(d))
    assert (bs.BAM(uphill).fit(FIVE, FIVE).recall(FIVE[0], None, "gradient", 1).y == -FIVE[0]).all()


def test_an_update_rule_sees_w_x_and_may_return_its_state():
    seen = []
    rule = own(bs.Dynamics, step=lambda self, layer: seen.append(layer.fields()) or -layer.state)
    memory = bs.BAM(bs.Linear()).fit(FIVE, FIVE)
    assert (memory.recall(FIVE[0], method=rule, max_steps=1).y == -FIVE[0]).all()
    np.testing.assert_allclose(seen[0], memory.weights @ FIVE[0])
    twice = own(bs.Dynamics, step=lambda self, layer: layer.sweep([0, 0]))
    with pytest.raises(bs.InputError, match="at most once"):
        memory.recall(FIVE[0], method=twice)


def test_a_refit_that_fails_loses_nothing():
    net = bs.Hopfield(learning="storkey").fit(FIVE)
    before = net.weights
    with pytest.raises(bs.InputError, match="4,096"):
        net.fit(np.ones((1, 5000)))
    np.testing.assert_array_equal(net.weights, before)


def test_only_a_list_of_units_is_typed_counting_from_one():
    class Power(bs.DotKernel):
        order: int = 2

        def f(self, dot):
            return dot**self.order

    assert parse_part(bs.BAM.model_fields["kernel"].annotation, "power:3").order == 3
    assert parse_part(Model.model_fields["method"].annotation, "in_order:2,1").order == (1, 0)
