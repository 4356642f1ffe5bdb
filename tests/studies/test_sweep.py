import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import bamstudio as bs
from bamstudio.charts.restyling import restyled
from bamstudio.charts.studies.capacity import capacity_charts
from bamstudio.charts.studies.sweep import sweep_charts
from bamstudio.cli import main
from bamstudio.core.work import Cancelled
from bamstudio.project.cases import opening
from bamstudio.project.experiments import Focus
from bamstudio.project.export import ExportSettings
from bamstudio.project.from_objects import project_of
from bamstudio.results.recall import recall_of
from bamstudio.results.scripts import as_python
from bamstudio.results.studies import result_of
from bamstudio.studies.axes import parse_values, values_text
from bamstudio.studies.setups import usual_values

RNG = np.random.default_rng(0)
GREYS = RNG.random((12, 4, 5))
DATA = {
    "bits": GREYS > 0.5,
    "unit": GREYS,
    "signed": 2 * GREYS - 1,
    "real": 9 * GREYS - 3,
}
MIXED = bs.Sweep(
    models={"modern": bs.ModernHopfield(), "classic": (bs.Hopfield(), bs.Glauber(0.3))},
    data=bs.RandomPatterns(24),
    cue=bs.Flip(0.2),
    measure="overlap",
    vary={"count": [2, 9], "beta": [0.01, 0.1, 1]},
    repeats=3,
    max_steps=5,
)


@pytest.mark.parametrize(
    ("scale", "network"),
    [(scale, bs.ModernHopfield(beta=2)) for scale in DATA]
    + [("bits", bs.Hopfield()), ("bits", bs.BAM()), ("unit", bs.BAM(bs.RBF(0.3)))],
)
def test_a_sweep_gives_what_fit_and_recall_many_give(scale, network):
    X, seen = DATA[scale], []

    def measure(recalled, stored):
        seen.append((recalled, stored))
        return recalled[:, 0]

    cue = bs.Mask(0.5, fill=0)
    result = bs.Sweep(models=[network], data=X, cue=cue, measure=measure, repeats=1).run()
    cues = X.astype(float)
    cues[:, 2:] = 0
    ends = network.replace().fit(*[X] * (2 - network.one_layer)).recall_many(cues)
    wanted = (ends.x if network.one_layer else ends.y).reshape(12, -1)
    np.testing.assert_allclose(seen[0][0], wanted, atol=1e-5)
    stored = 2.0 * X - 1 if scale == "bits" else X
    np.testing.assert_allclose(seen[0][1], stored.reshape(12, -1), atol=1e-5)
    assert result.values.item() == pytest.approx(wanted[:, 0].mean(), abs=1e-5)


def test_a_threshold_is_varied_over_sparse_patterns():
    network, data = bs.Hopfield(learning="covariance", binary=True), bs.RandomPatterns(500, 0.1)
    vary = {"thresholds": [0, 0.4], "count": [100, 150]}
    sweep = bs.Sweep(models=[network], data=data, cue=bs.Flip(0), vary=vary, max_steps=1, repeats=2)
    result = sweep.run()
    np.testing.assert_allclose(result.mean[0], [[0, 0], [0.9, 0.57]], atol=0.05)
    X = result.case(0, 1, 1).x > 0
    stable = network.replace(thresholds=0.4).fit(X).recall_many(X, max_steps=1).x == X
    assert result.values[0, 1, 1, 0] == stable.all(axis=(1, 2)).mean()


def test_a_pair_of_arrays_is_measured_on_y():
    data, models = (DATA["bits"], DATA["bits"][::-1, 0]), [bs.BAM(), bs.ModernHopfield(9)]
    sweep = bs.Sweep(models=models, data=data, cue=bs.Flip(0), repeats=1)
    result = sweep.replace(measure=lambda found, y: (found * y).sum(axis=1)).run()
    assert result.mean == pytest.approx([5, 5])


def test_the_frame_is_tidy_and_the_csv_is_the_same_table(tmp_path):
    frame = (result := MIXED.run()).to_frame()
    assert list(frame) == ["model", "count", "beta", "repeat", "value"]
    assert frame.groupby("model").size().to_dict() == {"modern": 18, "classic": 6}
    assert (frame.beta.isna() == (frame.model == "classic")).all()
    bs.export(result, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table.csv"), frame)


def test_a_value_depends_on_nothing_else_in_the_sweep_nor_on_the_executor():
    class Pickling(ThreadPoolExecutor):
        def submit(self, *call):
            return super().submit(*pickle.loads(pickle.dumps(call[:2])), None)

    whole = MIXED.run().values
    alone = MIXED.replace(models=MIXED.models[:1], vary={"beta": [0.1]}, count=9)
    np.testing.assert_array_equal(alone.run().values[0, 0], whole[0, 1, 1])
    with Pickling(2) as executor:
        np.testing.assert_array_equal(MIXED.run(executor=executor).values, whole)
    assert not np.array_equal(MIXED.replace(seed=1).run().values, whole)


def test_a_cancelled_sweep_goes_on_to_the_same_result(monkeypatch):
    monkeypatch.setattr("bamstudio.studies.study._REPORT_SECONDS", 0)
    reports = []

    def progress(done, partial=None):
        reports.append((done, partial))
        if done > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        MIXED.run(progress)
    part = reports[-1][1]
    assert 0 < len(part.to_frame()) < 24 and sweep_charts(part, Focus()).charts
    np.testing.assert_array_equal(MIXED.run(so_far=part).values, MIXED.run().values)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": {"gamma": [1]}}, "no model.*Choose from count, units.*kernel__gamma"),
        ({"vary": {"count": []}}, "distinct values of count"),
        ({"vary": {"count": [0, 1]}}, "1 or more"),
        ({}, "how many patterns"),
        ({"count": 3, "vary": {"count": [2]}}, "no effect"),
        ({"count": 3, "vary": {"kernel__gamma": [1, -1]}}, "gamma"),
        ({"data": GREYS, "count": 13}, "more than the 12"),
        ({"data": GREYS, "models": [bs.Hopfield()]}, "Binarise"),
        ({"data": DATA["real"]}, "from −1 to 1"),
        ({"data": GREYS, "measure": lambda a, b: 1.0}, "each of the 12 rows"),
        ({"data": GREYS, "cue": lambda X, rng: X[0]}, "cues of shape"),
        ({"vary": {"count": range(1, 100), "units": range(1, 100)}}, "2,500 points"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(bs.InputError, match=message):
        bs.Sweep(**settings).run()


def test_a_plug_in_network_is_varied_and_an_ambiguous_name_is_refused():
    class Forgetful(bs.Network):
        share: float = bs.setting(1.0, "Share", "How many of the patterns it keeps.")

        def store(self, X):
            self.X_ = X[: round(self.share * len(X))]

        def step(self, states):
            return self.X_[(states @ self.X_.T).argmax(axis=1)]

    sweep = bs.Sweep(models=[Forgetful()], count=8, vary={"share": [0.25, 1]})
    with pytest.raises(bs.InputError, match="both the cue and the models"):
        sweep.run()
    assert sweep.replace(cue=bs.GaussianNoise()).run().mean.tolist() == [[0.25, 1]]


def test_cues_and_random_patterns_keep_their_exact_shares():
    X = bs.RandomPatterns(30, activity=0.19).draw(50, RNG)
    assert ((X > 0).sum(axis=1) == 6).all()
    assert ((bs.Flip(0.19)(X, RNG) != X).sum(axis=1) == 6).all()
    assert (np.isnan(bs.Mask(0.19)(X, RNG)) == (np.arange(30) >= 24)).all()


@pytest.mark.parametrize("scale", DATA)
def test_a_result_becomes_a_project_that_repeats_it(scale, tmp_path):
    models = [bs.ModernHopfield(similarity="euclidean"), bs.ModernHopfield(separation="max")]
    vary = {"count": [4, 9], "sigma": [0.2, 0.6]}
    sweep = bs.Sweep(models=models, data=DATA[scale], cue=bs.GaussianNoise(), vary=vary)
    result = sweep.replace(measure="mse").run()
    project_of(result).save(tmp_path / "sweep.bam")
    project = bs.Project.load(tmp_path / "sweep.bam")
    again, script = result_of(project), {}
    exec(as_python(project), script)
    for other in (again, script["result"]):
        np.testing.assert_allclose(other.values, result.values, atol=1e-4)
    case = again.case(0, 1, 1)
    run = recall_of(project.replace(**opening(project, case)))
    np.testing.assert_allclose(run.trace.x, case.replay().x, atol=1e-5)


def test_a_points_case_is_one_of_its_failed_runs():
    result = MIXED.replace(measure="exact").run()
    for place in np.ndindex(result.mean.shape):
        case = result.case(*place)
        is_exact = np.abs(case.replay().x - case.x[case.pair]).max() <= 0.5
        assert case.correct == is_exact == (result.mean[place] == 1)


def test_a_legend_names_only_what_differs_and_a_log_axis_takes_a_range():
    models = [bs.ModernHopfield(2, separation=it) for it in ("softmax", "sparsemax")]
    result = bs.Sweep(models=models, vary={"count": [1, 10, 100]}, repeats=1).run()
    study = bs.CapacityStudy(models=models, along="units", units_to=20, most_stored=4, probes=1)
    grids = sweep_charts(result, Focus()), capacity_charts(study.run(), Focus())
    for grid, axis in zip(grids, "xy", strict=True):
        assert [key.name for key in grid.charts[0].legend()][:2] == ["Softmax", "Sparsemax"]
        assert grid.note.startswith("Modern Hopfield, dot, β = 2")
        plot = restyled(grid, ExportSettings(**{f"{axis}_range": (2, 50)})).charts[0]
        assert getattr(plot, f"{axis}_log") and getattr(plot, f"{axis}_range") == (2, 50)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1, 1, 10", (0.1, 1, 10)),
        ("0 to 0.9 by 0.3", (0, 0.3, 0.6, 0.9)),
        ("0.1 to 10 log 5", (0.1, 0.316, 1, 3.16, 10)),
        ("dot, cosine", ("dot", "cosine")),
    ],
)
def test_values_are_typed_as_a_list_or_a_range(text, values):
    assert parse_values(text) == values and values_text(values) == text


@pytest.mark.parametrize("text", ["", "1 to", "0 to 1 log 3", "0 to 1 by 0", "0 to 1 by 1e-9"])
def test_other_text_is_refused(text):
    with pytest.raises(bs.InputError, match="Expected a list"):
        parse_values(text)


def test_the_command_runs_the_same_sweep(tmp_path, capsys):
    with pytest.raises(SystemExit) as stop:
        main(["sweep", "--vary", "beta=0.01,1", "--cue", "mask", "--out", str(tmp_path / "a.csv")])
    assert not stop.value.code and "Sharpness β" in capsys.readouterr().out
    sweep = bs.Sweep(
        models=[bs.ModernHopfield()], count=10, cue=bs.Mask(), vary={"beta": [0.01, 1]}
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "a.csv"), sweep.run().to_frame())
    with pytest.raises(SystemExit) as stop:
        main(["sweep", "--vary", "beta=1", "--noise", "0.2"])
    assert "--noise does not go" in stop.value.code


@pytest.fixture
def power():
    class Power(bs.Separation):
        alpha: float = bs.setting(2.0, "Norm α", "The exponent.", low=1.1, high=20)

        def weights(self, scores):
            weights = np.maximum(scores - scores.max(axis=1, keepdims=True) + 1, 0) ** self.alpha
            return weights / weights.sum(axis=1, keepdims=True)

    return Power


def grey_sweep(*models, **settings):
    usual = {"data": DATA["signed"], "cue": bs.Mask(fill=-1), "measure": "mse", "repeats": 2}
    return bs.Sweep(**{"models": models, "max_steps": 2} | usual | settings)


def test_a_bare_kind_keeps_the_models_own_part_and_typed_parts_take_values(power, tmp_path):
    parts = [bs.ModernHopfield(0.1, separation=power(alpha)) for alpha in (5, 3)]
    wanted = grey_sweep(*parts).run().mean
    values = parse_values("softmax,power,power:alpha=3")
    result = grey_sweep(parts[0], vary={"separation": values}).run()
    assert wanted[0] != wanted[1] and result.mean[0, 1:].tolist() == wanted.tolist()
    names = ["softmax", "Power, α = 5", "Power, α = 3"]
    assert result.to_frame().separation.unique().tolist() == names
    assert grey_sweep(*parts, vary={"separation": values[:2]}).run().names == ["α = 5", "α = 3"]
    project_of(grey_sweep(parts[0], vary={"separation": ["max", power(3)]}).run()).save(
        tmp_path / "a.bam"
    )
    again = result_of(bs.Project.load(tmp_path / "a.bam"))
    assert values_text(again.study.values_of("separation")) == "max, power:alpha=3.0"
    typed = "polynomial:degree=3,offset=0", "polynomial:2,1", "rbf:0.1", "linear"
    assert parse_values(",".join(typed)) == typed


def test_a_legend_names_a_default_that_differs(power):
    models = bs.ModernHopfield(0.1), bs.ModernHopfield(1, separation=power())
    assert grey_sweep(*models).run().names == ["Softmax, β = 0.1", "Power, α = 2, β = 1"]
    assert "(Softmax, β = 0.1; Power, α = 2, β = 1)" in grey_sweep(*models).run().description
    assert "Modern Hopfield, Softmax" in grey_sweep(*models, bs.BAM()).run().description


@pytest.mark.parametrize("size", ["column", "page"])
@pytest.mark.parametrize("order", [(0,), (0, 1), (1, 0)])
@pytest.mark.parametrize("count", [2, 6])
def test_the_names_of_parts_are_printed_whole_and_apart(power, size, order, count):
    parts = [power(alpha) for alpha in range(2, 2 + count)]
    axes = ("separation", ["sparsemax", *parts]), ("count", [4, 8])
    result = grey_sweep(bs.ModernHopfield(), vary=[axes[at] for at in order]).run()
    figure = bs.figure(result, size=size)
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    axis = figure.axes[-len(order)].yaxis if order[0] else figure.axes[-len(order)].xaxis
    texts = [" ".join(it.get_text().split()) for it in axis.get_ticklabels()]
    assert texts == ["Sparsemax", *(f"Power, α = {it.alpha:g}" for it in parts)]
    boxes = [it.get_window_extent(renderer) for it in (*axis.get_ticklabels(), axis.label)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*it.min) and figure.bbox.contains(*it.max) for it in boxes)


def test_a_long_name_in_a_printed_legend_is_wrapped(power):
    models = [bs.ModernHopfield(0.125, "manhattan", power(2.125)), bs.ModernHopfield(), bs.BAM()]
    result = grey_sweep(*models, vary={"count": [4, 8]}).run()
    texts = [it.get_text() for it in bs.figure(result, size="column", caption=None).texts]
    assert result.names[0] not in texts and " ".join(result.names) in " ".join(texts)


def test_a_band_stays_within_what_the_measure_can_be():
    sweep = MIXED.replace(models=MIXED.models[1:], vary={"count": [2, 3, 4, 5]})
    low, high = sweep.replace(measure=lambda a, b: (a == b).all(axis=1)).run().band
    assert (low.min(), high.max()) == (0, 1) and sweep.run().band[1].max() == 1
    assert sweep.replace(measure="mse").run().band[0].min() == 0
    assert sweep.replace(measure=lambda a, b: (a == b).mean(axis=1)).run().band[1].max() > 1


@pytest.mark.parametrize("model", [bs.ModernHopfield(0.2), bs.BAM(bs.RBF(0.05)), bs.Hopfield()])
def test_an_opened_run_stands_at_the_state_that_was_scored(model):
    sweep = bs.Sweep(models=[model], count=40, cue=bs.Flip(0.45), max_steps=2, repeats=1)
    case = sweep.replace(data=bs.RandomPatterns(40)).run().case()
    project = bs.Project(**opening(bs.Project(), case))
    frames, scored = recall_of(project).trace.frames, case.replay().frames
    frame = project.recall.frame(frames.step_ends, len(frames) - 1)
    assert frame == len(scored) - 1 < len(frames) - 1 and "playhead starts there" in project.note


def test_captions_are_plain_sentences():
    result = result_of(project_of(grey_sweep(bs.ModernHopfield(), count=4).run()))
    assert sweep_charts(result, Focus()).note.endswith(
        "Each memory stores 4 patterns of 20 units, drawn from a set of 12. Cues have the last 50% "
        "of their units set to −1, and recall takes up to 2 steps. Means of 2 repeats."
    )
    study = bs.CapacityStudy(models=[bs.BAM()], along="noise", probes=1, cued=20)
    for changes, ending in (({}, "1 cue a pair."), ({"cued": 2}, "each of up to 2 pairs.")):
        result = study.replace(**changes).run(given=DATA["bits"][:4])
        assert ending in capacity_charts(result, Focus()).note


def test_a_users_setting_starts_on_round_values(power):
    sweep = grey_sweep(bs.ModernHopfield(separation=power()))
    assert values_text(usual_values(sweep, "separation__alpha")) == "1.5 to 4 by 0.5"


def test_the_help_lists_every_measure(capsys):
    with pytest.raises(SystemExit):
        main(["sweep", "--help"])
    assert "mse" in capsys.readouterr().out


def test_an_update_rule_can_vary_together_with_one_of_its_settings():
    def run(methods):
        vary = {"method__temperature": [0.1, 5.0], "method": methods}
        models = [(bs.Hopfield(), bs.Glauber())]
        return bs.Sweep(models=models, count=2, repeats=1, max_steps=2, vary=vary).run()

    assert run(["glauber"]).values.shape == (1, 2, 1, 1)
    with pytest.raises(bs.InputError, match="has no setting “temperature”"):
        run(["glauber", "synchronous"])
    with pytest.raises(bs.InputError, match="until method is chosen"):
        run([None])


@pytest.mark.parametrize("word", ["nan", "inf", "1e999"])
def test_a_value_to_try_must_be_finite(word):
    for text in (f"0.1, {word}", f"1 to {word} log 3"):
        with pytest.raises(bs.InputError, match="Expected a list"):
            parse_values(text)
    with pytest.raises(bs.InputError, match="finite values of share"):
        bs.Sweep(vary={"share": [0.1, float(word)]})
