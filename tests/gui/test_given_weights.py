import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bamstudio as bs
from bamstudio.charts.catalogue import CATALOGUE
from tests.gui.driving import (
    activate,
    cell,
    choose,
    click,
    click_tab,
    drag,
    fill_dialog,
    image_folder,
    menu_command,
    named,
    open_example,
    press,
    ready,
    settle,
    type_into,
)

WORKED = "0 2 -1\n2 0 -2\n-1 -2 0"


def weights_dialog(window):
    choose(window.workspace.model.preset, "Given weights…")
    activate(dialog := QApplication.activeModalWidget())
    return dialog


def give(window, text, thresholds="", layout="One layer", binary=False):
    dialog = weights_dialog(window)
    QApplication.clipboard().setText(text)
    QTest.keySequence(dialog.matrix, "Ctrl+V")
    layouts = map(dialog.layers.itemText, range(3))
    choose(dialog.layers, next(it for it in layouts if layout in it))
    type_into(dialog.thresholds["thresholds"], thresholds or " ")
    if binary != dialog.binary.isChecked():
        click(dialog.binary)
    click(named(dialog, "Use them"))
    if dialog.isVisible():
        return dialog
    activate(window)
    return settle(window)


def type_weight(recall, row, column, text):
    table = recall.weights.table
    click(table, table.visualRect(table.model().index(row, column)).center())
    QTest.keyClick(table, Qt.Key.Key_F2)
    QTest.keyClicks(QApplication.focusWidget(), text)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    QApplication.processEvents()


def bits(state):
    return "".join("01"[int(unit > 0)] for unit in state.ravel())


def test_the_worked_example_ends_as_its_order_and_its_clamp_decide(window):
    recall = give(window, WORKED, "1 1/2 -0.5", binary=True)
    type_into(recall.cue.vector, "100")
    choose(recall.model.form.editors["method"], "In order")
    assert bits(settle(window).run.trace.x) == "001"
    order = recall.model.form.inner["method"][bs.InOrder].editors["order"]
    activate(window)
    type_into(order, "2, 1, 3")
    assert bits(settle(window).run.trace.x) == "110"
    assert recall.run.trace.energies[-1] == pytest.approx(-0.5)
    type_into(order, "1 2 3")
    menu_command(window, "Hold units fixed")
    drag(recall.cue.grid, [cell(recall.cue.grid, 0, 0)])
    assert bits(settle(window).run.trace.x) == "110"
    for grid in (recall.cue.grid, recall.stage.main.layers["x"]):
        assert grid.tile.held.tolist() == [[True, False, False]]


@pytest.mark.parametrize(
    ("text", "thresholds", "cause"),
    [
        ("0 1 1\n1 0", "", "Row 2 has 2 numbers, but row 1 has 3"),
        ("0 1 1\n1 0 1", "", "square matrix of weights, but this is 2 × 3"),
        ("0 one\n1 0", "", "Row 1, column 2: “one”"),
        ("0 " * 1025, "", "1 × 1,025 is past the limit"),
        ("0 1\n1 0", "1 2 3", "3 thresholds, but the network has 2 units"),
    ],
)
def test_a_bad_matrix_is_named_and_the_old_weights_stay(window, text, thresholds, cause):
    give(window, WORKED)
    before = window.document.project
    dialog = give(window, text, thresholds)
    assert cause in dialog.problem.text()
    assert window.document.project == before
    dialog.reject()


def test_a_weight_is_typed_in_place_with_or_without_its_mirror(window):
    recall, refused = give(window, WORKED), []
    window.document.refused.connect(refused.append)
    type_weight(recall, 0, 1, "-2/3")
    W = settle(window).run.memory.weights
    assert W[0, 1] == W[1, 0] == -2 / 3
    type_weight(recall, 0, 1, "2//3")
    assert "Row 1, column 2" in refused[0] and settle(window).run.memory.weights[0, 1] == -2 / 3
    type_weight(recall, 2, 3, "4")
    assert settle(window).run.memory.thresholds == (0, 0, 4)
    click(recall.weights.symmetric)
    type_weight(recall, 0, 1, "5")
    assert not settle(window).run.memory.has_energy
    assert "no energy" in window.document.project.model.formula()[0]
    assert recall.plots.energy.isHidden()
    click(recall.weights.symmetric)
    assert settle(window).run.memory.weights[1, 0] == 5


def test_learned_weights_are_the_start_and_the_patterns_come_back(window):
    recall = open_example(window, "homework")
    before, learned = window.document.project, recall.run.memory.weights
    click(named(weights_dialog(window), "Use them"))
    activate(window)
    run = settle(window).run
    assert np.allclose(run.memory.weights, before.weight_scale * learned)
    assert not run.pairs and recall.pairs.isHidden()
    assert np.array_equal(run.cue.values(run.pairs), before.cue.values(before.pairs))
    click(named(recall.weights, "Learn from patterns"))
    assert settle(window).run.pairs == before.pairs and recall.weights.isHidden()
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert window.document.project.replace(recall=before.recall) == before


def test_random_weights_are_symmetric_and_seeded(window):
    dialog, drawn = weights_dialog(window), []
    for seed in (1, 1, 2):
        fill_dialog(rows=4, columns=4, seed=seed)
        click(named(dialog, "Random…"))
        drawn.append(dialog.matrix.toPlainText())
    assert drawn[0] == drawn[1] != drawn[2]
    click(named(dialog, "Use them"))
    W = settle(window).run.memory.weights
    assert W.shape == (4, 4) and np.array_equal(W, W.T) and W.any()


def test_a_bam_starts_with_both_layers_and_a_zero_field_keeps_the_given_unit(window):
    recall = give(window, "1 1\n-1 1", layout="unit of x")
    assert recall.run.memory.weights.tolist() == [[1, -1], [1, 1]]
    type_into(recall.cue.vector, "1 1")
    menu_command(window, "Give both layers")
    activate(window)
    for start in ("1 1", "-1 1"):
        settle(window)
        type_into(recall.cue.other, start)
        assert settle(window).run.trace.y.ravel().tolist() == list(map(int, start.split()))
    choose(recall.cue.side, "From y")
    assert (settle(window).cue.vector.text(), recall.cue.other.text()) == ("-1 1", "1 1")


def test_thresholds_are_typed_in_the_units_that_are_shown(window):
    recall = open_example(window, "homework")
    click(named(recall.model, "Textbook conventions"))
    choose(recall.model.form.editors["convention"], "Books, no 1/N")
    activate(window)
    line = settle(window).model.form.network_form.editors["thresholds"]
    type_into(line, "1/2")
    units = settle(window).run.trace.x.size
    assert recall.run.memory.thresholds == pytest.approx(0.5 / units) and line.text() == "0.5"


@pytest.mark.parametrize(("text", "layout"), [("0 1\n2 0", "One"), ("1 2 0\n0 -1 1", "unit of y")])
def test_every_view_and_figure_copes_with_no_stored_patterns(window, tmp_path, text, layout):
    recall = give(window, text, layout=layout)
    for tab in ("Arithmetic", "Network", "Compare", "Stage"):
        click_tab(recall.stage.tabs, tab)
        assert settle(window).run and not recall.stage.message.isVisible()
    project = window.document.project
    project.save(tmp_path / "given.bam")
    assert bs.Project.load(tmp_path / "given.bam") == project
    for name, kind in CATALOGUE.items():
        if kind.workspace == "recall" and kind.offered(project):
            bs.export(project, tmp_path / f"{name}.svg", name=name)
    assert {"recall", "working", "network"} <= {it.stem for it in tmp_path.glob("*.svg")}


def test_imported_patterns_are_learned_in_place_of_given_weights(window, files, tmp_path):
    give(window, WORKED)
    files.append(image_folder(tmp_path / "digits", 2))
    menu_command(window, "Import a folder…")
    click(named(ready(window), "Import"))
    assert len(settle(window).run.memory.names) == 2


def test_given_weights_pass_to_graded_units(window):
    recall = give(window, "0 1\n1 0")
    choose(recall.model.preset, "Graded Hopfield")
    activate(window)
    type_into(settle(window).cue.vector, "0.9 -0.2")
    assert np.allclose(settle(window).run.trace.x, 0.9949, atol=0.001)


def test_annealing_plots_its_temperature_beside_the_energy(window):
    recall = open_example(window, "queens")
    assert recall.plots.temperature.isVisible() and recall.plots.energy.isVisible()
    assert (recall.run.trace.x > 0).sum() == 8
    assert recall.run.success and len(recall.run.trace.energies) < 110


def test_weights_can_be_given_while_the_pulls_are_plotted(window):
    menu_command(window, "Pull of each stored pattern")
    assert give(window, WORKED).plots.pull.isHidden()


def test_the_dialog_stays_usable_if_the_panel_that_opened_it_is_disabled(window):
    dialog = weights_dialog(window)
    window.workspace.model.setEnabled(False)
    click(named(dialog, "Cancel"))
    assert QApplication.activeModalWidget() is None
