"""Each bundled example does what its sentence says."""

from collections import Counter

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.memories.basins.line import survey_line
from bamstudio.memories.trace import Event, rises
from bamstudio.memories.verdict import Ending
from bamstudio.patterns.letters import templates
from bamstudio.patterns.text import decode_text
from bamstudio.project import tour as lesson
from bamstudio.project.document import examples
from bamstudio.project.pairs import Pairs
from bamstudio.results.basins import census_of
from bamstudio.results.recall import cure_of, recall_of, stability_of
from tests.project.make_examples import every_example
from tests.project.projects import example, with_model


def stable_rows(project):
    return list(stability_of(recall_of(project), list(range(len(project.pairs)))).values())


def test_the_files_are_what_the_script_makes():
    assert [bs.Project.load(path) for path in examples()] == [made for _, made in every_example()]


def test_next_digit_sharpens_by_flips_and_then_the_cue_snaps_clean():
    project = example("next-digit")
    run = recall_of(project)
    frames = run.trace.frames
    assert project.model.kernel == bs.RBF(0.007) and project.cue.noise == 0.3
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
    assert survey_line(example("-even-wells").basins.line).radii == pytest.approx([0.125] * 3)
    far, *close = survey_line(example("uneven-wells").basins.line).radii
    assert close == pytest.approx([0.075] * 2) and far > 0.15


def test_the_tours_letter_fails_until_the_kernel_changes():
    project = lesson.blank_lesson()
    for step in (lesson.draw_letters, lesson.break_a_letter):
        project = project.replace(**step(project))
    broken = recall_of(project)
    assert not broken.success and broken.verdict.ending == Ending.STORED
    assert recall_of(project.replace(model=cure_of(project)[1])).success
    assert not all(stable_rows(project))
    mended = project.replace(**lesson.choose_rbf(project))
    assert recall_of(mended).success and all(stable_rows(mended))
