import numpy as np
import pytest
from PIL import Image

import bamstudio as bs
from bamstudio.charts.mal.turn import clearest_turn
from bamstudio.mal.presets import Elastic, Guided, Paper
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.patterns.thinning import fit_to_grid
from bamstudio.project.document import Project
from bamstudio.project.mal import MalState
from bamstudio.results.importing import ImportPlan, prepare_import, suggest
from bamstudio.results.mal import learning_of, network_of, settling_of, stored_patterns
from bamstudio.results.scripts import as_python
from bamstudio.studies.recognition import RecognitionStudy
from tests.project.mal_examples import three_forces, write_and_it_reads


def bar(size=32):
    image = np.zeros((size, size), bool)
    image[3, 2 : size - 2] = True
    return image


def test_the_default_is_a_b_that_only_settling_recognises():
    settling = settling_of(Project())
    run = settling.run
    assert (run.preset, run.labels, settling.truth) == (Paper(), ("A", "B"), "B")
    assert (run.distances_before.argmin(), run.answer) == (0, "B")


def test_an_edited_state_survives_its_file(tmp_path):
    state = MalState().resized(20).with_letters(bar(20)[None], ["$5 <b>"]).with_input(bar(20).T)
    state = state.replace(presets=(Paper(beta=1.5),), claim="A", layers=("gf",), by="particle")
    Project(mal=state).save(tmp_path / "a.bam")
    assert Project.load(tmp_path / "a.bam").mal == state != MalState()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"source": 26}, "no letter 26"),
        ({"drawn": np.ones((8, 8))}, "input is 8×8"),
        ({"preset": "rigid"}, "no preset 'rigid'"),
        ({"pen": np.ones((3, 2))}, "A drawing"),
        ({"layers": ("fog",)}, "layers"),
        ({"letters": {"names": ["A"], "enabled": [], "images": np.ones((1, 8, 8))}}, "count"),
        ({"letters": {"names": ["A"], "enabled": [True], "images": np.ones((1, 8, 9))}}, "square"),
        ({"letters": {"names": ["A"], "enabled": [True], "images": np.ones((1, 4, 4))}}, "8 to 64"),
        ({"letters": {"names": [], "enabled": [], "images": np.ones((0, 8, 8))}}, "1 to 200"),
    ],
)
def test_an_inconsistent_state_is_refused(fields, cause):
    with pytest.raises(bs.InputError, match=cause):
        MalState(**fields)


def test_imported_letters_become_the_answers_in_place_of_the_bundled_ones():
    state = MalState().with_letters(np.array([bar().T, bar()]), ["bar", "B"])
    stored = stored_patterns(Project(mal=state))
    assert stored.names == state.letters.names == ("bar", "B")
    assert np.array_equal(stored.values > 0, [bar().T, bar()])
    assert state.truth == "B"


def test_an_import_keeps_a_bundled_letter_that_was_redrawn_or_renamed():
    letters = MalState().letters.painted(0, bar()).renamed(1, "Bee")
    state = MalState(letters=letters).with_letters(np.array([bar().T] * 2), ["A", "C"])
    assert stored_patterns(Project(mal=state)).names == ("A", "Bee", "A", "C")


def test_importing_one_r_keeps_four_taught_ones_and_the_other_answers():
    state = write_and_it_reads()
    for shift in range(4):
        state = state.with_input(np.roll(bar(), shift, 0)).taught("R")
    stored = stored_patterns(Project(mal=state.with_letters(bar().T[None], ["R"])))
    assert stored.names == (*ALPHABET.replace("R", ""), *"RRRRR")


@pytest.mark.parametrize(
    ("names", "labels", "answers"),
    [
        ("R1,R2,R_03,R-4,R 5,R (6)", None, "R,R,R,R,R,R"),
        ("cat1,cat2,dog1", None, "cat,cat,dog"),
        ("7_1,7_2,8_1", None, "7,7,8"),
        ("hook,hook2", None, "hook,hook"),
        ("10,11,20", None, "10,11,20"),
        ("scan1,scan2", None, "scan1,scan2"),
        ("x 1,x 2", None, "x 1,x 2"),
        ("1,2,1", ["R1", "R1", "Q"], "R1,R1,Q"),
    ],
)
def test_numbered_files_and_labels_give_examples_of_one_answer(names, labels, answers):
    names = names.split(",")
    state = MalState().with_letters(np.array([bar()] * len(names)), names, labels)
    assert state.letters.names == tuple(answers.split(","))


@pytest.mark.parametrize(
    ("state", "preset"),
    [
        (MalState(view="learning"), "guided"),
        (three_forces(), "guided"),
        (MalState().choosing("elastic").storing("AB", "paper"), "guided"),
        (MalState().choosing("paper"), "paper"),
        (MalState().choosing("elastic"), "elastic"),
        (MalState(preset="elastic"), "elastic"),
    ],
)
def test_imported_letters_are_read_by_guided_unless_a_preset_was_chosen(state, preset, tmp_path):
    Project(mal=state).save(tmp_path / "a.bam")
    state = Project.load(tmp_path / "a.bam").mal.with_letters(bar()[None], ["bar"])
    assert (state.preset, state.view) == (preset, "settling")


def test_a_folder_of_handwriting_is_read_with_no_options(shared, tmp_path):
    data = np.load(shared / "data" / "handwriting" / "capitals.npz")
    for index, (image, label) in enumerate(
        zip(data["store_images"], data["store_labels"], strict=True)
    ):
        (tmp_path / str(label)).mkdir(exist_ok=True)
        Image.fromarray(image <= 0).save(tmp_path / str(label) / f"{index}.png")
    first = suggest(Project(), ImportPlan(target="letters"), (tmp_path,))
    project = Project(**prepare_import(Project(), first.plan, first.options, (tmp_path,)).changes)
    read = network_of(project).predict([fit_to_grid(it) for it in data["tune_images"][::4]])
    assert (read == data["tune_labels"][::4].astype(str)).mean() > 0.8


def test_letters_of_the_wrong_size_or_too_many_are_refused():
    with pytest.raises(bs.InputError, match="16 cells a side, not 32"):
        MalState().with_letters(bar(16)[None], ["bar"])
    with pytest.raises(bs.InputError, match="1 to 200"):
        MalState().with_letters(np.ones((201, 32, 32)), ["blot"] * 201)


def test_a_blank_letter_is_stored_once_it_has_ink():
    state = MalState().with_blank_letter()
    assert state.letters.active() == [0, 1]
    assert state.letters.painted(26, bar()).active() == [0, 1, 26]


def test_deleting_a_letter_keeps_the_input_on_its_own():
    assert MalState().without_letter(0).truth == "B"
    assert MalState(source=25).without_letter(25).truth == "Y"


def test_all_26_brings_back_a_deleted_letter():
    state = MalState().without_letter(2).storing(ALPHABET, "elastic")
    assert sorted(stored_patterns(Project(mal=state)).names) == list(ALPHABET)


def test_resizing_redraws_templates_exactly_and_drawings_without_gaps():
    state = MalState().with_input(bar()).resized(9).resized(64)
    assert np.array_equal(state.letters.images.stack() > 0, templates(64))
    rows, columns = np.nonzero(state.image())
    assert np.ptp(rows) == 0 and len(columns) == np.ptp(columns) + 1 > 40


def test_a_claim_lapses_while_its_letter_is_not_stored():
    state = MalState(claim="A")
    assert settling_of(Project(mal=state)).verification.claim == "A"
    without = state.replace(letters=state.letters.toggled(0))
    assert settling_of(Project(mal=without)).verification is None


@pytest.mark.parametrize("method", ["paper", "elastic"])
def test_a_case_of_the_study_opens_with_the_studys_answer(method):
    study = RecognitionStudy(
        letter_counts=(7,), variations=("strong",), trials=14, size=24, paper=Paper(beta=1.0)
    )
    case = study.run().case(method, "strong", 7)
    mine = MalState(claim="A").with_letters(bar()[None], ["bar"])
    state = mine.showing(case)
    settling = settling_of(Project(mal=state))
    assert (settling.run.answer, settling.truth) == (case.answer, case.truth)
    assert (settling.run.preset, settling.run.labels) == (case.preset, case.labels)
    assert state.letters.names[26:] == ("bar",)


def test_slopes_are_relearned_only_when_they_must_be():
    def slopes(**constants):
        return learning_of(Project(mal=MalState(presets=(Paper(**constants),)))).landscapes[-1]

    plain = slopes()
    assert slopes(beta=1.0, beta_decay=0.7, phi=0.2) is plain
    assert not np.array_equal(slopes(kappa=0.5).slopes, plain.slopes)


@pytest.mark.parametrize(
    "state",
    [
        MalState(),
        MalState().using(Guided(rounds=3, without=["resistance"])),
        MalState(presets=(Paper(alpha=2.0, delta=2),), claim="A").resized(13),
        MalState(presets=(Elastic(rounds=3),))
        .storing(ALPHABET, "elastic")
        .with_letters(bar()[None], ['"\n\\ #'])
        .replace(claim='"\n\\ #'),
    ],
)
def test_the_script_repeats_the_run(state, capsys):
    project, names = Project(mal=state, workspace="mal"), {}
    exec(as_python(project), names)
    run = settling_of(project).run
    assert len(run.moves.step)
    assert all(map(np.array_equal, names["run"].moves, run.moves))
    assert capsys.readouterr().out.startswith(run.answer)


def test_writing_and_further_presets_survive_the_file(tmp_path):
    state = (
        write_and_it_reads().using(Guided(beta=3)).with_stroke([[0.2, 0.1, 0.02], [0.2, 0.9, 0.02]])
    )
    Project(mal=state.taught("1")).save(tmp_path / "a.bam")
    loaded = Project.load(tmp_path / "a.bam")
    assert loaded.mal == state.taught("1") and settling_of(loaded).run.answer == "1"
    assert loaded.mal.choosing("paper").choosing("guided").constants == Guided(beta=3)


def test_a_second_lesson_on_one_drawing_corrects_the_first():
    state = write_and_it_reads().with_input(bar()).taught("Q").taught("R")
    assert state.letters.names[26:] == ("R",)


def test_a_missing_preset_is_named_and_keeps_its_constants(tmp_path):
    Project(mal=MalState(preset="gone", presets=[{"kind": "gone", "pull": 2}])).save(
        tmp_path / "a.bam"
    )
    project = Project.load(tmp_path / "a.bam")
    with pytest.raises(bs.InputError, match="“gone”"):
        settling_of(project)
    assert project.mal.choosing("guided").presets[0].pull == 2


def test_the_three_forces_example_shows_forces_of_like_size():
    run = settling_of(Project(mal=three_forces())).run
    sizes = np.linalg.norm(run.explain(*clearest_turn(run), "sweep").forces, axis=1)
    assert run.answer == "B" and sizes.min() > sizes.max() / 3
