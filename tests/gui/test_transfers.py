import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

import bamstudio as bs
from bamstudio.patterns.letters import templates
from bamstudio.patterns.text import decode_text
from tests.gui.driving import (
    LEFT,
    answer,
    choose,
    click,
    example,
    image_folder,
    menu_command,
    named,
    open_example,
    press,
    ready,
    settle,
    type_into,
    wait_until,
)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(*how), QDropEvent(*how)):
        QApplication.sendEvent(window, event)
    QApplication.processEvents()


def test_a_dropped_folder_is_sized_paired_and_undone(window, tmp_path):
    before = window.document.project
    drop(window, image_folder(tmp_path / "digits", 11))
    dialog = ready(window)
    choose(dialog.plan.editors["pairing"], "Each with its label")
    type_into(dialog.options.editors["rows"], 14)
    click(ready(window).go_button)
    pairs = window.document.project.pairs
    assert pairs.names[1:3] == ("d1", "d2") and pairs.x.shape == (14, 14)
    assert len(np.unique(pairs.x.stack())) > 100 and decode_text(pairs.y[0]) == "d0"
    press(window, "Ctrl+Z")
    assert window.document.project == before


def test_two_sets_are_added_to_the_pairs(window, files, tmp_path):
    open_example(window, "unstable-pair")
    (tmp_path / "x.txt").write_text("###\n#..\n#..\n")
    (tmp_path / "y.csv").write_text("mine,0,0,0,1,1,1,0,0,0\n")
    files.append(tmp_path / "x.txt")
    press(window, "Ctrl+I")
    dialog = ready(window)
    choose(dialog.plan.editors["pairing"], "Two sets, in order")
    assert not ready(window).go_button.isEnabled()
    files.append(tmp_path / "y.csv")
    click(named(dialog, "Choose files for y"))
    click(dialog.plan.editors["keep"])
    click(ready(window).go_button)
    pairs = window.document.project.pairs
    assert len(pairs) == 4 and pairs.x[3][0].min() == pairs.y[3][1].min() == 1


def test_a_pasted_table_becomes_the_cue(window):
    open_example(window, "kosko")
    QApplication.clipboard().setText("1\t1\t?\t0\t0\t0\n")
    press(window, "Ctrl+V")
    choose(ready(window).plan.editors["target"], "The cue")
    click(ready(window).go_button)
    run = settle(window).run
    assert run.trace.frames.state(0)["x"].tolist() == [[1, 1, 0, -1, -1, -1]]
    assert run.verdict.text == "Recalled “Second”"


def test_a_picture_for_the_cue_is_resampled_to_the_layer(window, tmp_path):
    digit = np.kron(window.document.project.pairs.x[2] < 0, np.ones((10, 10)))
    Image.fromarray(255 * digit.astype("u1")).save(tmp_path / "two.png")
    drop(window, tmp_path / "two.png")
    choose(ready(window).plan.editors["target"], "The cue")
    click(ready(window).go_button)
    assert settle(window).run.verdict.text == "Recalled “2 → 3”"


def test_a_large_pasted_picture_is_thinned_into_a_mal_input(window, tmp_path):
    thick = np.kron(templates(32, "B")[0] > 0, np.ones((9, 9)))
    Image.fromarray((255 - 255 * thick).astype("u1")).save(tmp_path / "b.png")
    QApplication.clipboard().setImage(QImage(tmp_path / "b.png"))
    press(window, "Ctrl+3")
    press(window, "Ctrl+V")
    choose(ready(window).plan.editors["target"], "MAL input")
    click(ready(window).go_button)
    assert window.document.history.undoText() == "Import"
    ink = window.document.project.mal.image() > 0
    assert ink.shape == (32, 32) and ink.sum() == pytest.approx(thick.sum() / 81, rel=0.25)


def test_photographs_of_many_sizes_are_offered_at_one(window, tmp_path):
    for name, size in {"a.jpg": (800, 600), "b.jpg": (300, 500)}.items():
        Image.linear_gradient("L").resize(size).save(tmp_path / name)
    drop(window, tmp_path / "a.jpg", tmp_path / "b.jpg")
    dialog = ready(window)
    assert "cropped and shrunk to 48×64" in dialog.preview.note.text()
    click(dialog.go_button)
    assert window.document.project.pairs.x.stack().shape == (2, 48, 64)


def test_a_bad_file_is_explained_and_changes_nothing(window, tmp_path):
    before = window.document.project
    (tmp_path / "ragged.csv").write_text("1,0,1,0,1\n1,0,1,1,1\n1,0,1\n")
    drop(window, tmp_path / "ragged.csv")
    dialog = ready(window)
    assert "ragged.csv" in dialog.preview.message.text() and "3" in dialog.preview.message.text()
    assert not dialog.go_button.isEnabled()
    click(dialog.cancel_button)
    assert window.document.project is before


def test_a_dropped_project_opens(window):
    drop(window, example("kosko"))
    assert settle(window).run.verdict.text == "Recalled “First”"


def test_patterns_go_back_out(window, files, tmp_path):
    files.append(tmp_path / "y.csv")
    answer("The y patterns")
    menu_command(window, "Export patterns…")
    assert np.array_equal(
        bs.read_patterns(tmp_path / "y.csv").values, window.document.project.pairs.y.stack()
    )


def test_the_export_dialog_previews_copies_and_remembers(window):
    press(window, "Ctrl+E")
    dialog = ready(window)
    wide = dialog.picture.image.width()
    choose(dialog.figures, "Energy trace")
    choose(dialog.form.editors["size"], "One column, 86 mm")
    assert 0 < ready(window).picture.image.width() < wide
    click(dialog.copy_button)
    wait_until(dialog.isHidden)
    assert QApplication.clipboard().image().width() == int(300 * 86 / 25.4)
    open_example(window, "kosko")
    press(window, "Ctrl+E")
    assert (ready(window).form.settings.figure, dialog.form.settings.size) == ("energy", "column")


def test_an_export_can_fail_or_be_cancelled_without_a_trace(window, files, tmp_path):
    press(window, "Ctrl+E")
    files.append(tmp_path / "missing" / "f.pdf")
    click((dialog := ready(window)).go_button)
    assert "Cannot write" in ready(window).status.text()
    choose(dialog.form.editors["format"], "GIF animation")
    (folder := tmp_path / "out").mkdir()
    files.append(folder / "f.gif")
    click(ready(window).go_button)
    wait_until(lambda: dialog.queue.done > 0)
    click(dialog.cancel_button)
    assert ready(window).isVisible() and not list(folder.iterdir())


def test_copy_as_python(window):
    press(window, "Ctrl+Shift+C")
    exec(QApplication.clipboard().text(), names := {})
    assert np.array_equal(names["trace"].y, window.workspace.run.trace.y)


def test_an_import_replaces_an_example_but_adds_to_ones_own_pairs(window, tmp_path):
    folder = image_folder(tmp_path / "digits", 2)
    for count in (2, 4):
        drop(window, folder)
        click(ready(window).go_button)
        assert len(window.document.project.pairs) == count
    open_example(window, "next-digit")
    menu_command(window, "Pattern editor")
    press(window, "I")
    drop(window, folder)
    assert ready(window).plan.settings.keep
