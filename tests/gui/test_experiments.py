import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bamstudio as bs
from bamstudio.cli import main
from bamstudio.core.memo import forget_all
from bamstudio.gui.dialogs import asking
from bamstudio.gui.widgets.fields import Number
from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.patterns.digits import digit_sample
from bamstudio.project.from_objects import project_of
from tests.gui.driving import (
    choose,
    click,
    click_tab,
    menu_command,
    named,
    press,
    settle,
    type_into,
    wait_until,
)
from tests.studies import test_research_page

SMALL = bs.CapacityStudy(load_step=0.9, data_sets=2, probes=3)


def show(window, study):
    state = window.document.project.experiments.choosing(study)
    window.document.amend(experiments=state, workspace="experiments")
    return window.workspace


def form_of(workspace):
    return workspace.panel.forms[type(workspace.document.project.experiments.chosen)]


def click_point(workspace, chart, series, index):
    view = workspace.stage.chart_grids.views[chart]
    line = view.plot.series[series]
    click(view.canvas.viewport(), view.pixel_at(line.x[index], line.y[index]))


def click_tile(workspace, chart, row, column):
    area = workspace.stage.chart_grids.views[chart].area
    placed = next(it for it in area.placing.tiles if (it.row, it.column) == (row, column))
    click(area.viewport(), area.tile_box(placed).center().toPoint())


def enter(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def opened(window, name):
    wait_until(lambda: window.document.project.workspace == name, 20)
    settle(window)
    return window.document.project


def test_a_point_opens_its_case_as_one_undo_step(window):
    show(window, SMALL)
    workspace, before = settle(window), window.document.project
    result = workspace.result
    click_point(workspace, 0, 0, 2)
    project, case = opened(window, "recall"), result.case(0, 2)
    np.testing.assert_array_equal(project.cue.values(project.pairs), case.cue)
    assert (project.model.network.kernel, project.model.method) == (bs.Polynomial(2), "gradient")
    assert case.title in window.note.text.text()
    assert window.document.history.count() == 1
    press(window, "Ctrl+Z")
    assert settle(window).result is result
    assert window.document.project == before


def test_the_study_starts_from_the_projects_model_and_can_go_back_to_it(window):
    window.document.amend(model=NAMED_MODELS["Hopfield"].model, workspace="experiments")
    workspace = settle(window)
    assert [line.label for line in workspace.result.series] == ["Hopfield, asynchronous"]
    choose(workspace.panel.set_ups, "Phase diagram")
    wait_until(lambda: workspace.result and workspace.result.study.along == "phase")
    show(window, SMALL)
    click(form_of(settle(window)).editors["models"].grid.editors["kernels"].removers[0])
    assert settle(window).result.study.grid.kernels == (bs.Polynomial(3), bs.RBF())
    choose(workspace.panel.set_ups, "Study the model in Recall")
    assert settle(window).result.series[0].model.one_layer


def test_a_models_setting_goes_along_the_axis_and_a_point_opens_its_run(window):
    show(window, bs.CapacityStudy(models=[bs.DenseMemory()], load_step=0.9, data_sets=2, noise=0.1))
    workspace = settle(window)
    axes = workspace.panel.axes
    enter(axes.values[0], "0.5 to 1.5 by 0.5")
    assert settle(window).result.pairs.tolist() == [16, 32, 48]
    choose(axes.choices[0], "Order n")
    enter(settle(window).panel.axes.values[0], "2 to 32 log 5")
    result = settle(window).result
    assert result.study.vary == (("order", (2, 4, 8, 16, 32)),) and result.study.count == 32
    enter(axes.values[0], "2 to")
    assert axes.problem.isVisible() and settle(window).result is result

    choose(form_of(workspace).editors["cue"], "Masked")
    enter(form_of(settle(window)).inner["cue"][bs.Mask].editors["fill"], "-1")
    choose(settle(window).panel.axes.choices[1], "Number stored")
    assert settle(window).result.study.cue == bs.Mask(fill=-1)
    assert workspace.stage.chart_grids.views[0].plot.backdrop.values.shape == (7, 5)
    assert not form_of(workspace).editors["count"].isVisible()
    choose(axes.choices[1], "Nothing")
    case = settle(window).result.case(0, 1)
    click_point(workspace, 0, 0, 1)  # on a logarithmic axis
    project = opened(window, "recall")
    assert project.model == case.model and project.model.network.order == 4
    np.testing.assert_array_equal(project.cue.values(project.pairs), case.cue)


def test_a_threshold_is_varied_over_sparse_patterns(window):
    network = bs.Hopfield(learning="covariance", binary=True)
    sizes = {"units_x": 200, "load_from": 0.1, "load_to": 0.1, "data_sets": 2}
    show(window, bs.CapacityStudy(models=[network], activity=0.1, noise=0.02, **sizes))
    choose(settle(window).panel.axes.choices[0], "Thresholds θ")
    enter(settle(window).panel.axes.values[0], "0 to 0.8 by 0.4")
    result = settle(window).result
    assert result.study.data.activity == 0.1 and result.mean.round().tolist() == [[0, 1, 0]]


@pytest.mark.parametrize("name", ["GAMMA", "SPARSE", "DENSE"])
def test_the_research_pages_sweeps_open_and_a_click_opens_a_run(window, name):
    exec(getattr(test_research_page, name).partition("bs.export")[0], names := {})
    window.document.open(project_of(names["result"]))
    workspace = settle(window)
    np.testing.assert_array_equal(workspace.result.values, names["result"].values)
    title = form_of(workspace).editors["models"].list.names[0].whole
    assert not any(varied in title for varied in ("γ", "β", "order"))
    view = workspace.stage.chart_grids.views[0]
    if view.plot.backdrop:
        click(view.canvas.viewport(), view.pixel_at(1, 0))
    else:
        click_point(workspace, 0, 0, 1)
    project, case = opened(window, "recall"), workspace.result.case(0, 1)
    assert project.model.network == case.model.network
    assert len(project.pairs) == len(case.x)


def test_a_kernel_of_the_papers_grid_is_added_and_edited(window):
    show(window, SMALL.replace(kernels=[bs.RBF()]))
    kernels = form_of(settle(window)).editors["models"].grid.editors["kernels"]
    choose(kernels.add, "Linear")
    click(kernels.openers[0])
    choose(kernels.form.editors["kernel"], "Polynomial")
    assert settle(window).result.study.grid.kernels == (bs.Polynomial(), bs.Linear())


def test_removing_a_kernel_keeps_what_was_half_typed_for_another(window):
    show(window, SMALL.replace(kernels=[bs.Linear(), bs.RBF()]))
    kernels = form_of(settle(window)).editors["models"].grid.editors["kernels"]
    click(kernels.openers[1])
    (field := named(kernels, "Sharpness γ", Number)).setFocus()
    field.selectAll()
    QTest.keyClicks(field, "0.25")
    click(kernels.removers[0])
    assert kernels.form.isHidden()
    assert settle(window).result.study.grid.kernels == (bs.RBF(gamma=0.25),)


def test_pointing_reads_a_point(window):
    show(window, SMALL)
    workspace = settle(window)
    view = workspace.stage.chart_grids.views[0]
    line, none = view.plot.series[0], Qt.MouseButton.NoButton
    place = QPointF(view.pixel_at(line.x[2], line.y[2]))
    move = QMouseEvent(QEvent.Type.MouseMove, place, place, none, none, Qt.KeyboardModifier(0))
    QApplication.sendEvent(view.canvas.viewport(), move)
    assert f"59 pairs and 9 flips: {line.y[2]:.1f}%" in workspace.stage.readout.whole


def test_a_heat_map_cell_opens_its_case(window):
    show(window, SMALL.replace(along="grid", noise_step=0.25))
    workspace = settle(window)
    choose(workspace.focus_bar.choices["method"], "Stochastic")
    view = settle(window).stage.chart_grids.views[1]
    click(view.canvas.viewport(), view.pixel_at(1, 2))
    project = opened(window, "recall")
    assert (project.model.network.kernel, project.model.method) == (bs.Polynomial(3), "stochastic")
    assert len(project.pairs) == 30
    assert (project.cue.drawn != project.pairs.x[project.cue.pair]).sum() == 16


def test_cancelling_keeps_the_points_and_offers_to_go_on(window):
    study = bs.CapacityStudy(seed=11)
    workspace = show(window, study)
    wait_until(lambda: workspace.result and np.isfinite(workspace.result.accuracy).any())
    press(window, "Esc")
    assert not workspace.study_queue.busy
    part = workspace.result.accuracy
    assert np.isnan(part).any()
    choose(workspace.focus_bar.choices["panels"], "Method")
    assert settle(window).result.accuracy is part
    click(named(workspace, "Go on"))
    whole = settle(window).result.accuracy
    assert np.isfinite(whole).all()
    assert (np.isnan(part) | (part == whole)).all()
    assert not workspace.stopped.isVisible()


def test_the_last_change_wins_and_another_project_stops_the_study(window):
    workspace = show(window, bs.CapacityStudy(data_sets=200))
    wait_until(lambda: workspace.result)
    assert not form_of(workspace).editors["data_sets"].isVisible()
    click(named(workspace, "More"))
    type_into(form_of(workspace).editors["data_sets"], 1)
    assert settle(window).result.study.data_sets == 1
    type_into(form_of(workspace).editors["data_sets"], 150)
    wait_until(lambda: workspace.study_queue.busy)
    window.document.open(bs.Project())
    assert not workspace.study_queue.busy


def test_a_wrong_digit_and_a_wrong_letter_open(window):
    workspace = show(window, bs.ClassificationStudy())
    settle(window)
    table = workspace.stage.chart_grids.views[0].cells
    click(table.viewport(), table.visualItemRect(table.item(0, 2)).center())
    assert "BAM, binarised" in settle(window).stage.clickable.parts[2].chart.title
    click_tile(workspace, 2, 0, 1)
    project, result = opened(window, "recall"), workspace.result
    np.testing.assert_array_equal(project.cue.drawn, result.image(0, result.mistakes(0, 1)[1]))

    show(window, bs.RecognitionStudy(letter_counts=(2,), variations=("strong",), trials=26))
    settle(window)
    type_into(form_of(workspace).editors["letter_counts"], "2, ten")
    assert settle(window).result.study.letter_counts == (2,)
    type_into(form_of(workspace).editors["letter_counts"], "3 10")
    case = settle(window).result.case("paper", "strong", 10)
    press(window, "Ctrl+M")
    np.testing.assert_array_equal(opened(window, "mal").mal.image(), case.image)


def test_a_folder_that_holds_no_data_says_so(window, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "folder_to_open", lambda *_: [tmp_path])
    workspace = show(window, SMALL)
    settle(window)
    click_tab(workspace.tabs, "Generation")
    click(named(settle(window), "Choose…"))
    assert "expected MNIST's four files" in settle(window).stage.chart_grids.message.text()
    click(named(workspace, "Use the sample"))
    assert "2,000 images of MNIST sample" in settle(window).stage.chart_grids.note.text()


def test_two_kernels_on_imported_images_export_as_on_the_command_line(
    window, tmp_path, monkeypatch
):
    (folder := tmp_path / "digits").mkdir()
    for index, image in enumerate(digit_sample("test").values[::80, ::2, ::2]):
        Image.fromarray((127.5 - 127.5 * image).astype(np.uint8)).save(folder / f"{index}.png")
    monkeypatch.setattr(asking, "folder_to_open", lambda *_: [folder])
    menu_command(window, "Import a folder…")
    wait_until(window.transfers.dialog.go_button.isEnabled)
    click(window.transfers.dialog.go_button)

    click_tab(window.tabs, "Experiments")
    workspace = window.workspace
    wait_until(lambda: workspace.panel.forms)
    editors = form_of(workspace).editors
    choose(editors["patterns"], "The project's own")
    choose(workspace.panel.axes.choices[0], "Noise η")
    settle(window)
    choose(editors["models"].list.add, "Kernel BAM")
    settle(window)
    click(editors["models"].list.openers[1])
    choose(editors["models"].list.form.network_form.editors["kernel"], "Polynomial")
    result = settle(window).result
    assert [line.model.network.kernels[0] for line in result.series] == [
        bs.RBF(),
        bs.Polynomial(),
    ]
    assert workspace.panel.own.text() == "7 pairs in Recall\n14×14 → 14×14"
    assert not editors["units_x"].isVisible()
    assert window.width() == 1280

    for ending, label in (("pdf", "PDF"), ("csv", "CSV, the numbers")):
        monkeypatch.setattr(asking, "file_to_save", lambda *_, end=ending: tmp_path / f"gui.{end}")
        click(window.export_button)
        dialog = window.transfers.dialog
        choose(dialog.form.editors["size"], "One column, 86 mm")
        choose(dialog.form.editors["format"], label)
        click(dialog.go_button)
        wait_until(lambda: not window.transfers.dialog.isVisible())
    window.document.project.save(tmp_path / "paper.bam")
    forget_all()
    for ending in ("pdf", "csv"):
        with pytest.raises(SystemExit):
            main(["export", str(tmp_path / "paper.bam"), "--out", str(tmp_path / f"cli.{ending}")])
        assert (tmp_path / f"cli.{ending}").read_bytes() == (
            tmp_path / f"gui.{ending}"
        ).read_bytes()


def test_each_point_of_a_short_sweep_opens_at_the_step_that_was_scored(window):
    models, vary = [bs.ModernHopfield(0.05)], {"count": [20, 40]}
    for point in (0, 1):
        show(window, bs.Sweep(models=models, vary=vary, cue=bs.Flip(0.4), max_steps=2, repeats=1))
        click_point(settle(window), 0, 0, point)
        assert "at most 2 steps" in opened(window, "recall").note
        transport = window.workspace.transport
        assert transport.frame == 2 < transport.last and not transport.playing


def test_a_half_typed_number_goes_to_its_own_study_when_another_is_chosen(window):
    show(window, bs.Sweep(count=2, repeats=1))
    workspace = settle(window)
    field = form_of(workspace).editors["count"]
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "3")
    workspace.study_commands["association"].trigger()
    state = window.document.project.experiments
    assert (state.study, state.sweep.count) == ("association", 3)


def test_a_press_that_comes_before_any_timer_meets_the_form_of_the_chosen_study(window):
    show(window, bs.Sweep(count=2, repeats=1))
    workspace = settle(window)
    form = form_of(workspace)
    workspace.study_commands["association"].trigger()
    assert form.isVisible()
    place, left = QPointF(1, 40), Qt.MouseButton.LeftButton
    for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
        event = QMouseEvent(kind, place, place, left, left, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(window.windowHandle(), event)
    assert form_of(workspace).isVisible() and not form.isVisible()
