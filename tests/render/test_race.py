"""Runs that race from one cue, and the account of why they part."""

import re

import numpy as np
from PIL import Image

import bamstudio as bs
from bamstudio.charts.recall.compare import race_film
from bamstudio.charts.recall.pictures import pattern_tile
from bamstudio.memories.model import Model
from bamstudio.project.cue import Cue
from bamstudio.project.pairs import Pairs
from bamstudio.results.race import _account, race_of
from tests.project.projects import example

BAR, STEM, FULL = "##......", "...##...", "########"
LETTERS = {
    "T": [FULL] * 2 + [STEM] * 6,
    "L": [BAR] * 6 + [FULL] * 2,
    "E": [FULL, BAR, BAR, "######..", BAR, BAR, BAR, FULL],
    "F": [FULL, BAR, BAR, "######..", BAR, BAR, BAR, BAR],
    "O": [".######.", *["##....##"] * 6, ".######."],
}
X = np.where(np.array([[list(row) for row in it] for it in LETTERS.values()]) == "#", 1.0, -1)
Y = np.roll(X, -1, axis=0)
PROJECT = bs.Project(
    pairs=Pairs.of(X, Y, list(LETTERS)),
    model=Model(network=bs.BAM(bs.RBF(gamma=0.02))),
    cue=Cue(pair=2, noise=0.25),
)


def test_the_account_of_a_parting_holds_the_numbers_of_the_energy_formula():
    race, cue = race_of(PROJECT), PROJECT.cue.values(PROJECT.pairs)
    pulls = np.exp(-0.02 * ((X - cue) ** 2).sum(axis=(1, 2)))

    def energy(y):
        return -0.5 * pulls @ np.exp(-0.02 * ((Y - y) ** 2).sum(axis=(1, 2)))

    guess = np.sign(np.tensordot(pulls, Y, 1))
    flips = 1 - 2 * np.eye(64).reshape(64, 8, 8)
    downhill = sum(energy(guess * flip) < energy(guess) for flip in flips)
    assert not race.runs["Gradient"].success and race.runs["Hill-climbing"].success
    assert race.parting.headline.startswith("Gradient and Hill-climbing part in half-step 1.")
    assert f"“E” has {pulls[2] / pulls.sum():.0%}" in race.parting.headline
    expected = (
        f"{(guess != Y[2]).sum()} units wrong at E = −{-energy(guess):.3g}, where {downhill} "
    )
    assert expected in race.parting.reasons[0]
    film = race_film(race)
    assert "part" not in film.chart_grid(0).note
    assert "✗ Gradient" in film.chart_grid(film.frames - 1).note


def test_runs_start_each_step_together_and_skip_no_frame():
    race = race_of(PROJECT)
    for run, shown in zip(race.runs.values(), race.frames, strict=True):
        ends = run.trace.frames.step_ends
        assert np.array_equal(np.unique(shown), np.arange(len(run.trace.frames)))
        assert np.array_equal(shown[race.step_ends[: len(ends)]], ends)


def test_a_learning_rule_is_blamed_for_the_units_that_it_cannot_hold():
    project = example("unstable-pair").replace(recall={"compare": "learning"})
    hebbian, pseudoinverse = race_of(project).parting.reasons
    x, y = (project.pairs.side(side).stack().reshape(3, -1) for side in "xy")
    turned = (np.sign(y.T @ x @ x[1]) == -y[1]).sum()
    assert re.search(rf"would turn {turned} units? over", hebbian) and "hold every" in pseudoinverse


def test_each_of_several_curves_that_coincide_is_on_top_somewhere(tmp_path):
    project = example("kosko")
    plot = race_film(race_of(project)).chart_grid(0).charts[1]
    on_top = {}
    for curve in (it for it in plot.series if it.dash == "solid"):
        on_top |= dict.fromkeys((curve.x[1:] + curve.x[:-1])[np.diff(curve.y) == 0], curve.colour)
    assert set(on_top.values()) == {key.colour for key in plot.legend()}
    bs.export(project, tmp_path / "race.gif", name="compare", seconds=1, size="column")
    with Image.open(tmp_path / "race.gif") as film:
        assert film.n_frames > 2


def test_numbers_are_printed_on_short_vectors_and_when_asked():
    def numbers(project):
        return race_film(race_of(project)).chart_grid(1).charts[0].rows[0][1][0].numbers

    assert numbers(example("kosko")) and not numbers(PROJECT)
    assert numbers(PROJECT.replace(recall={"numbers": True}))
    assert not pattern_tile(PROJECT.pairs, "x", X[0], PROJECT.model).numbers


def test_a_run_that_has_ended_is_given_no_further_pulls():
    run = race_of(PROJECT).runs["Hill-climbing"]
    last = int(run.trace.frames.steps[-1])
    assert "Then" in _account(run, last - 1, True) and "Then" not in _account(run, last, True)


def test_every_run_is_accounted_for_in_its_networks_words():
    race = race_of(example("hopfield-letters"))
    film = race_film(race)
    note = film.chart_grid(film.frames - 1).note
    named = {name for name in race.runs if name in note}
    assert named == set(race.runs) >= {"Asynchronous", "Synchronous", "Steepest", "In order"}
    assert len(note.splitlines()) <= 4
    assert "Threshold rule" in race_of(example("kosko")).runs
    assert "Gradient" in race_of(example("next-digit")).runs


def test_a_network_that_steps_itself_on_given_weights_runs_alone():
    network = bs.GradedHopfield.from_weights([[0, 1], [1, 0]])
    project = bs.Project().edited(model=Model(network=network))
    race = race_of(project)
    assert len(race.runs) == 1 and "No other model" in race.parting.headline
    assert race_film(race).chart_grid(0).charts
