"""Three whole jobs, as a student, a lecturer and an author would do them."""

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.gui.theme import LARGE_TEXT_PIXELS
from bamstudio.gui.tour import STEPS
from tests.gui.driving import (
    activate,
    choose,
    click,
    menu_command,
    press,
    ready,
    settle,
    slide,
    wait_until,
)
from tests.gui.test_recall import click_row


def test_a_first_lesson(window):
    menu_command(window, "Take the tour")
    recall = settle(window)
    assert recall.run.success
    slide(recall.cue.noise, 0.2)
    assert settle(window).run.success
    for row in (3, 4):
        click_row(settle(window).pairs, row, left=10)
    assert not settle(window).run.success and recall.stage.fix.isVisible()
    choose(recall.model.preset, "Kernel Hopfield")
    assert settle(window).stage.verdict.whole == "✓ Recalled “E”"
    for step in STEPS:
        assert window.document.project.workspace == step.workspace
        if step.shortcut:
            click(window.tour.do_button)
        settle(window)
        assert window.size().toTuple() == (1280, 720)
        click(window.tour.next_button)
    assert window.tour.isHidden() and len(window.document.project.mal.letters.active()) == 26


def tab_to(dialog, control):
    activate(dialog)
    for _ in range(30):
        if control.hasFocus():
            return control
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    raise AssertionError("Tab never reaches it")


def test_a_lecture_from_the_keyboard(window, files, tmp_path):
    recall = window.workspace
    press(window, "F5")
    assert recall.pairs.isVisible() is recall.model.isVisible() is False
    assert recall.stage.detail.font().pixelSize() == LARGE_TEXT_PIXELS
    for keys in ("PgDown", ",", "M", "="):
        press(window, keys)
    assert settle(window).run.verdict.text == "Recalled “6 → 7”"
    assert recall.stage.summary.whole == "BAM, RBF, γ = 0.011 · Steepest"
    for keys in ("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1"):
        press(window, keys)
        QApplication.processEvents()
        assert window.size().toTuple() == (1280, 720), keys
    press(window, "Del")
    assert len(window.document.project.pairs) == 10
    press(window, "Ctrl+PgDown")
    assert settle(window).document.project.title == "Top half hidden"

    press(window, "Ctrl+E")
    dialog = ready(window)
    QTest.keyClick(tab_to(dialog, dialog.form.editors["format"]), Qt.Key.Key_G)
    QTest.keyClick(tab_to(dialog, dialog.form.editors["size"]), Qt.Key.Key_S)
    files.append(tmp_path / "slide.gif")
    QTest.keyClick(tab_to(dialog, dialog.go_button), Qt.Key.Key_Return)
    wait_until(dialog.isHidden)
    with Image.open(tmp_path / "slide.gif") as film:
        assert film.size == (1280, 720) and film.n_frames == recall.transport.last + 1
