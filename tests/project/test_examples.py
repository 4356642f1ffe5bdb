"""Each bundled example does what its sentence says."""

from collections import Counter

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.memories.basins.line import UNEVEN, survey_line
from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.memories.trace import Event, rises
from bamstudio.patterns.letters import templates
from bamstudio.patterns.text import decode_text
from bamstudio.project import tour
from bamstudio.project.course import further_examples, lessons
from bamstudio.project.pairs import Pairs
from bamstudio.results.basins import census_of, playground_of
from bamstudio.results.recall import recall_of, stability_of, suggested_fix_of
from tests.project.make_examples import every_file
from tests.project.projects import example, with_model


def stable_rows(project):
    return list(stability_of(recall_of(project), list(range(len(project.pairs)))).values())


def test_the_files_are_what_the_script_makes():
    made = every_file()
    assert list(made) == [path.resolve() for path in (*lessons(), *further_examples())]
    assert [path.name for path in made if bs.Project.load(path) != made[path]] == []


def test_next_digit_sharpens_by_flips_and_then_the_cue_snaps_clean():
    project = example("next-digit")
    run = recall_of(project)
    frames = run.trace.frames
    assert project.model.network.kernel == bs.RBF(0.007) and project.cue.noise == 0.3
    assert run.success and run.verdict.text == "Recalled “5 → 6”"
    flips = frames.events == Event.FLIP
    assert 20 <= flips.sum() <= 30 and set(frames.steps[flips]) == {1}
    assert np.array_equal(frames.state(frames.step_ends[2])["x"], project.pairs.x[5])
    sharp = recall_of(with_model(project, kernel=bs.RBF(0.5)))
    assert sharp.success and not (sharp.trace.frames.events == Event.FLIP).any()


def test_a_hidden_half_is_restored():
    project = example("top-half-hidden")
    assert (project.cue.values(project.pairs)[:14] == -1).all() and project.pairs.x[5][
        :14
    ].max() > 0
    assert np.array_equal(recall_of(project).trace.x, project.pairs.x[5])


def test_koskos_example_mends_one_bit():
    project = example("kosko")
    run = recall_of(project)
    assert (project.cue.values(project.pairs) != project.pairs.x[0]).sum() == 1
    assert run.success and run.trace.energies[-1] == -12


def test_a_kernel_rescues_the_unstable_pair():
    project = example("unstable-pair")
    assert stable_rows(project) == [True, False, True] and not recall_of(project).success
    assert stable_rows(with_model(project, kernel=bs.RBF())) == [True] * 3


def test_thick_hopfield_letters_hold_where_thin_ones_do_not():
    project = example("hopfield-letters")
    run = recall_of(project)
    frames = run.trace.frames
    assert run.success and all(stable_rows(project))
    assert np.diff(frames.ends).max() == 1 and not rises(frames.signs, frames.logs).any()
    thin = np.where(templates(32, "".join(project.pairs.names)) > 0, 1, -1)
    assert not any(stable_rows(project.replace(pairs=Pairs.of(thin, thin, project.pairs.names))))


def test_a_garbled_name_finds_its_number():
    project = example("phone-book")
    trace = recall_of(project).trace
    assert decode_text(project.cue.values(project.pairs)) != "Library"
    assert (decode_text(trace.x), decode_text(trace.y)) == ("Library", "555-0195")


def test_the_string_kernel_survives_a_typo_that_defeats_rbf():
    project = example("typos")
    assert decode_text(recall_of(project).trace.y) == "555-0186"
    assert not recall_of(with_model(project, kernel=bs.RBF())).success


def test_grey_digits_return_and_then_blend():
    project = example("grey-digits")
    assert np.abs(recall_of(project).trace.x - project.pairs.x[3]).mean() < 0.02
    blended = recall_of(with_model(project, kernel=bs.RBF(0.002)))
    assert "blend" in blended.verdict.text
    assert np.abs(blended.trace.x - project.pairs.x.stack().mean(axis=0)).mean() < 0.1


def test_learned_vectors_name_an_unseen_three():
    project = example("learned")
    run = recall_of(project)
    assert len(project.pairs) == 400 and len(run.fitted.learned.v) == 30
    assert not any(np.array_equal(x, project.cue.drawn) for x in project.pairs.x)
    assert decode_text(run.trace.y) == "3"


@pytest.mark.parametrize(
    ("kernel", "mixtures", "inverses"),
    [
        (bs.Linear(), True, True),
        (bs.Polynomial(2), False, False),
        (bs.Polynomial(3), False, True),
        (bs.RBF(), False, False),
    ],
)
def test_spurious_states_follow_the_kernel(kernel, mixtures, inverses):
    census = census_of(with_model(example("spurious-states"), kernel=kernel))
    kinds = Counter(found.kind for found in census.attractors)
    assert (kinds["mixture"] > 0, kinds["inverse"] > 0) == (mixtures, inverses)


def test_even_wells_are_equal_and_close_ones_narrow():
    line = example("wells").basins.line
    assert survey_line(line).radii == pytest.approx([0.125] * 3)
    far, *close = survey_line(line.replace(memories=UNEVEN)).radii
    assert close == pytest.approx([0.075] * 2) and far > 0.15


def test_the_wells_of_the_plane_merge_as_beta_falls():
    project = example("the-plane")
    for beta, wells in ((project.basins.playground.beta, 5), (9, 4), (1, 1)):
        basins = project.basins.replace(playground={"beta": beta})
        ground = playground_of(project.replace(basins=basins))
        assert len(ground.wells) == wells and (ground.homes[0] == ground.homes[1]) == (wells < 5)


def test_the_small_networks_end_where_their_notes_say():
    network, homework = recall_of(example("network")), recall_of(example("homework"))
    assert network.success and (network.trace.frames.events == Event.FLIP).sum() == 2
    assert homework.model.network.binary and (homework.trace.x > 0).tolist() == [[0, 1, 1, 0, 1]]


def test_the_sequence_plays_round():
    run = recall_of(example("sequence"))
    assert run.verdict.text == "Plays the stored sequence" and not run.memory.has_energy


def test_damage_frays_the_letter_only_when_it_is_heavy():
    project = example("hopfield-letters")
    frayed = recall_of(with_model(project, cut=0.9))
    assert recall_of(with_model(project, cut=0.5)).success
    assert not frayed.success and frayed.trace.overlaps[-1, 0] > 0.8


def test_of_the_family_only_hopfields_network_fails():
    project = example("side-by-side")
    assert not recall_of(project).success
    for name in ("Dense memory", "Kernel BAM", "Modern Hopfield"):
        assert recall_of(project.replace(model=NAMED_MODELS[name].model)).success


def test_the_tour_succeeds_then_breaks_the_memory_then_mends_it():
    project, successes = tour.first_memory(), []
    assert recall_of(project).success
    for step in (tour.add_noise, tour.store_lookalikes, tour.choose_rbf):
        before, project = project, project.replace(**step(project))
        successes.append((recall_of(project).success, all(stable_rows(project))))
    assert successes == [(True, True), (False, False), (True, True)]
    assert recall_of(before.replace(model=suggested_fix_of(before)[1])).success
