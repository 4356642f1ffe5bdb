import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from bamstudio.project.pairs import Pairs
from tests.gui.driving import choose, click, open_example, press, ready, settle
from tests.gui.test_transfers import drop
from tests.patterns.files import LETTERS, phone_photograph
from tests.photographs import photographs


def paste(window, text):
    QApplication.clipboard().setText(text)
    press(window, "Ctrl+V")
    return ready(window)


def offered(dialog):
    return {it.accessibleName(): it for it in dialog.readings if it.isVisible()}


def test_the_likelier_reading_comes_first_and_a_click_takes_another(window, tmp_path):
    np.savetxt(tmp_path / "letters.txt", np.concatenate(LETTERS), "%d")
    drop(window, tmp_path / "letters.txt")
    dialog = ready(window)
    assert dialog.readings[0].isChecked() and "6 patterns, 5×5" in dialog.status.text()
    click(offered(dialog)["30 of 1×5, one a row"])
    assert "30 patterns, 1×5" in ready(window).status.text() and not dialog.readings[0].isChecked()
    click(dialog.readings[0])
    click(ready(window).go_button)
    assert np.array_equal(window.document.project.pairs.x.stack(), LETTERS)


def test_a_lone_reading_is_offered_beside_its_error(window):
    grids = [LETTERS[0], LETTERS[1][:4], LETTERS[2]]
    text = "\n\n".join("\n".join(" ".join(f"{it:g}" for it in row) for row in g) for g in grids)
    dialog = paste(window, text)
    assert not dialog.go_button.isEnabled() and "more than one" not in dialog.question.text()
    (only,) = offered(dialog).values()
    click(only)
    assert "14 patterns, 1×5" in ready(window).status.text()


def test_pictures_stored_column_by_column_are_offered_upright(window, tmp_path):
    np.savetxt(tmp_path / "turned.csv", LETTERS.swapaxes(1, 2).reshape(6, -1), "%d", ",")
    drop(window, tmp_path / "turned.csv")
    click(offered(ready(window))["6 of 5×5, turned"])
    click(ready(window).go_button)
    assert np.array_equal(window.document.project.pairs.x.stack(), LETTERS)


def test_one_of_several_arrays_is_picked_by_its_picture(window, tmp_path):
    np.savez(tmp_path / "set.npz", train=LETTERS[:4], test=LETTERS[4:])
    drop(window, tmp_path / "set.npz")
    assert not ready(window).go_button.isEnabled()
    click(offered(ready(window))["2 of 5×5, “test”"])
    click(ready(window).go_button)
    assert np.array_equal(window.document.project.pairs.x.stack(), LETTERS[4:])


@pytest.mark.parametrize(
    "text",
    [
        "x1,x2,x3,x4,y1,y2\n1,-1,1,-1,1,-1\n1,1,-1,-1,-1,1\n",
        "Pair\tY_2\tY_1\tX_1\tX_2\tX_3\tX_4\nA\t0\t1\t1\t0\t1\t0\nB\t1\t0\t1\t1\t0\t0\n",
        "| x₁ | x₂ | x₃ | x₄ | y₁ | y₂ |\n|---|---|---|---|---|---|\n"
        "| +1 | −1 | +1 | −1 | 1 | 0 |\n| +1 | +1 | −1 | −1 | 0 | 1 |\n",
    ],
)
def test_a_table_of_x_and_y_becomes_pairs(window, text):
    click(paste(window, text).go_button)
    pairs = window.document.project.pairs
    assert pairs.x.stack().tolist() == [[[1, -1, 1, -1]], [[1, 1, -1, -1]]]
    assert pairs.y.stack().tolist() == [[[1, -1]], [[-1, 1]]]
    assert settle(window).run.trace.y.tolist() == [[1, -1]]


def test_pasted_vectors_stay_vectors(window):
    dialog = paste(window, "+ - + -\n+ + - -\n")
    assert not offered(dialog)
    click(dialog.go_button)
    assert window.document.project.pairs.x.stack().tolist() == [[[1, -1, 1, -1]], [[1, 1, -1, -1]]]


def test_phone_photographs_keep_their_colour_and_come_back_from_half(window, tmp_path):
    open_example(window, "kosko")
    for index in range(4):
        phone_photograph(tmp_path / f"IMG_{index}.JPG", index, upright=index == 2)
    drop(window, *sorted(tmp_path.glob("*.JPG")))
    click(ready(window).go_button)
    project = window.document.project
    assert project.pairs.x.shape == (48, 64, 3)
    assert settle(window).run.trace.method == "continuous"
    red, _, blue = project.pairs.x[2].mean(axis=(0, 1))
    assert red > blue + 0.5
    top = np.indices((48, 64))[0] < 24
    window.document.edit("Mask", cue=project.cue.replace(pair=2).masked(top, 1))
    assert np.abs(settle(window).run.trace.x - project.pairs.x[2]).max() < 0.05


def test_grey_photographs_are_light_and_a_cue_follows_them(window, tmp_path):
    greys = photographs(48).values[:3].mean(axis=3)
    for index, values in enumerate(greys):
        Image.fromarray(((values + 1) * 127.5).round().astype("u1")).save(tmp_path / f"{index}.png")
    drop(window, *sorted(tmp_path.glob("*.png")))
    click(ready(window).go_button)
    pairs = window.document.project.pairs
    assert pairs.photo == ("x", "y") and np.allclose(pairs.x.stack(), greys, atol=0.01)
    drop(window, tmp_path / "1.png")
    choose(ready(window).plan.editors["target"], "The cue")
    click(ready(window).go_button)
    assert np.array_equal(window.document.project.cue.drawn, pairs.x[1])


@pytest.mark.parametrize("side", "xy")
def test_a_picture_of_y_cues_y_though_x_has_another_size(window, tmp_path, side):
    levels = ((photographs(48).values[:3].mean(axis=3) + 1) * 127.5).round().astype("u1")
    Image.fromarray(levels[1]).save(tmp_path / "cue.png")
    pairs = Pairs.of(LETTERS[:3].repeat(4, 1).repeat(4, 2), levels / 127.5 - 1, "abc", photo=("y",))
    cue = window.document.project.cue.showing(side, pairs.side(side)[0])
    window.document.edit("Store", pairs=pairs, cue=cue)
    drop(window, tmp_path / "cue.png")
    choose(ready(window).plan.editors["target"], "The cue")
    click(ready(window).go_button)
    cue = window.document.project.cue
    assert cue.side == "y" and np.allclose(cue.drawn, pairs.y[1], atol=1e-6)


def test_odd_names_and_files_passed_over_are_shown_plainly(window, tmp_path):
    (folder := tmp_path / "set").mkdir()
    (folder / "a.csv").write_text('name,u1,u2\n"two\nlines\uffff",1,0\n', "utf-8")
    (folder / "notes.docx").write_text("words")
    drop(window, folder)
    assert "passed over notes.docx" in ready(window).preview.note.text()
    click(ready(window).go_button)
    assert window.document.project.pairs.names == ("two lines\ufffd",)
