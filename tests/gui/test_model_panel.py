"""The Model panel, and what the window shows at launch and while a new model is at work."""

import threading

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QWidget,
)

import bamstudio as bs
from bamstudio.gui import app
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import NAMED_MODELS
from tests.gui.driving import (
    choose,
    click,
    example,
    named,
    open_example,
    settle,
    type_into,
    wait_until,
)
from tests.gui.test_mal_workspace import controls


def text_room(combo):
    combo.initStyleOption(option := QStyleOptionComboBox())
    parts = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
    return combo.style().subControlRect(*parts, combo).width()


def clipped(panel):
    for widget in filter(lambda it: it.isVisible(), panel.findChildren(QComboBox)):
        for text in map(widget.itemText, range(widget.count())):
            if widget.fontMetrics().horizontalAdvance(text) > text_room(widget):
                yield text
    for widget in (*panel.findChildren(QLabel), *panel.findChildren(QCheckBox)):
        if widget.isVisible() and widget.minimumSizeHint().width() > widget.width():
            yield widget.text()


def test_more_leaves_four_rows_and_each_model_has_its_own_words_unclipped(window):
    recall, rules = open_example(window, "hopfield-letters"), {}
    click(named(recall.model, "More model settings"))
    for name in NAMED_MODELS:
        choose(recall.model.preset, name)
        table = settle(window).pairs.table
        assert table.viewport().height() >= 4 * table.rowHeight(0), name
        assert not list(clipped(recall.model)), name
        assert window.size().toTuple() == (1280, 720)
        rules[name] = recall.model.form.editors["method"].currentText()
    assert rules["Kernel BAM"] == "Hill-climbing"
    assert rules["Hopfield"] == rules["Dense memory"] == "Asynchronous"


def test_a_slow_model_does_not_lend_its_name_to_the_last_result(window, monkeypatch):
    build, may_build = Model.build, threading.Event()
    monkeypatch.setattr(Model, "build", lambda *a, **k: may_build.wait(60) and build(*a, **k))
    for name, result, gamma in (("recall", "run", 0.0131), ("basins", "scene", 0.0132)):
        may_build.set()
        window.show_workspace(name)
        workspace = settle(window)
        may_build.clear()
        window.document.edit("Model", model=Model(network=bs.BAM(bs.RBF(gamma))))
        try:
            wait_until(lambda it=workspace, result=result: getattr(it, result) is None, 20)
            assert not workspace.transport.playing and not workspace.settled
        finally:
            may_build.set()
        assert getattr(settle(window), result).model.network.kernel == bs.RBF(gamma)


def test_a_later_launch_offers_the_last_project_beside_the_first_example(
    qapp, tmp_path, monkeypatch
):
    monkeypatch.setenv("BAMSTUDIO_HOME", str(tmp_path))
    bs.Project.load(example("kosko")).save(path := tmp_path / "R&D.bam")

    def offers(window):
        buttons = window.findChildren(QToolButton)
        return [it for it in buttons if it.isVisible() and it.text().startswith("Reopen")]

    first = app.open_window(None)
    assert not offers(first)
    first.files.open(path)
    first.close()
    later = app.open_window(None)
    assert settle(later).document.project.title == "Next digit"
    (offer,) = offers(later)
    assert offer.text() == "Reopen “R&&D”"
    assert controls(later) <= 30
    click(offer)
    assert later.document.path == path.resolve() and not offers(later)
    path.unlink()
    assert later.note.close_button.isVisibleTo(later.note)
    later.offer_last_project()
    assert not offers(later)
    later.close()


def test_the_forms_of_earlier_choices_are_deleted_but_their_values_return(window):
    form = window.workspace.model.form
    click(named(window.workspace.model, "More model settings"))
    type_into(form.network_form.inner["kernel"][bs.RBF].editors["gamma"], 0.25)
    choose(form.network_form.editors["kernel"], bs.Linear.label)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    count = len(form.findChildren(QWidget))
    for network in (bs.Hopfield, bs.ModernHopfield, bs.BAM):
        choose(form.editors["network"], network.label)
        settle(window)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert len(form.findChildren(QWidget)) <= count
    choose(form.network_form.editors["kernel"], bs.RBF.label)
    assert window.document.project.model.network.kernel == bs.RBF(gamma=0.25)
