"""The first minute, the classical lecture, and photographs."""

import time
from itertools import cycle

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, Qt, QTimer, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
    QWidget,
)

import bamstudio as bs
from bamstudio.charts.catalogue import figure_in_view
from bamstudio.core import parts
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.project.cue import Cue
from bamstudio.project.lesson import Lesson
from bamstudio.project.pairs import Pairs
from bamstudio.render.exporting import export
from bamstudio.results import recall as results
from tests.gui.driving import (
    cell,
    choose,
    click,
    click_tab,
    menu_command,
    named,
    open_example,
    open_window,
    press,
    ready,
    settle,
    slide,
    stroke,
    type_into,
    wait_until,
)
from tests.gui.test_recall import click_row, unfold
from tests.photographs import photographs
from tests.project.projects import changed


def show(window, project, to_end=True):
    window.document.open(project)
    return settle(window, to_end)


def three_random(**model):
    x = np.random.default_rng(0).choice([-1, 1], (3, 25, 25))
    hopfield = changed(NAMED_MODELS["Hopfield"].model, **model)
    return bs.Project(pairs=Pairs.of(x, x, "ABC"), model=hopfield, cue=Cue(pair=0, noise=0.1))


def half_a_cat(model):
    photos, mask = photographs(32), np.zeros((32, 32), int)
    mask[16:] = 1
    pairs = Pairs.of(photos.values, photos.values, photos.names)
    return bs.Project(pairs=pairs, model=model, cue=Cue(pair=1, mask=mask))


def slider_of(recall, name):
    return named(recall.model, name, QSlider)


def test_the_first_screen_is_calm_and_says_what_it_shows(window):
    recall = window.workspace
    kinds = QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar
    shown = [it for it in window.centralWidget().findChildren(QWidget) if it.isVisible()]
    controls = [it for it in shown if isinstance(it, kinds) and not isinstance(it.parent(), kinds)]
    tabs = [sum(map(it.isTabVisible, range(it.count()))) for it in controls if type(it) is QTabBar]
    assert 25 <= len(controls) - len(tabs) + sum(tabs) <= 30
    assert window.note.isVisible() and not recall.introduction.isVisible()
    assert all(it.isVisible() for it in (recall.pairs, recall.cue.noise, recall.plots.energy))
    folded = recall.editor, recall.unit, recall.plots.pull, recall.model.formula
    assert not any(it.isVisible() for it in folded)
    assert recall.stage.width() > window.width() / 2
    assert recall.model.source.text() == "Saltz and Belanche"
    own = next(it.menu() for it in window.menuBar().actions() if it.text() == "&Recall")
    menus = [own, *(it.menu() for it in own.actions() if it.menu())]
    assert len(menus) == 5 and max(menu.sizeHint().height() for menu in menus) < 600
    window.document.edit("Describe", note="")
    assert settle(window).introduction.isVisible() and not window.note.isVisible()
    assert recall.introduction.text().startswith("Drag Noise")


def test_folds_that_the_user_opens_are_remembered_and_others_are_not(window, tmp_path):
    recall = unfold(window, "Pull of each stored pattern")
    click(named(recall, "More model settings"))
    click(grid := recall.stage.main.layers["x"], cell(grid, 0, 0))
    assert recall.plots.pull.plot.bars and recall.unit.isVisible()
    window.close()
    again = open_window(tmp_path / "home")
    recall = again.workspace
    assert recall.plots.pull.isVisible() and recall.model.formula.isVisible()
    assert not recall.unit.isVisible()
    menu_command(again, "Reset the layout")
    assert not recall.plots.pull.isVisible()
    again.close()
    again.deleteLater()


def test_the_view_is_saved_but_is_no_edit(window, tmp_path):
    click_tab(window.workspace.stage.tabs, "Compare")
    assert window.document.project.recall.view == "compare" and not window.document.modified
    window.document.project.save(tmp_path / "p.bam")
    assert open_example(window, "kosko").stage.view_name == "stage"
    assert show(window, bs.Project.load(tmp_path / "p.bam")).stage.race.isVisible()


def test_arithmetic_and_network_follow_the_playhead_and_take_the_room(window):
    recall = open_example(window, "kosko")
    for label in ("Arithmetic", "Network"):
        click_tab(recall.stage.tabs, label)
        settle(window).transport.go_to(2)
        view = settle(window).stage.views[label.lower()]
        assert view.isVisible() and view.frame == 2 and view.run is recall.run
        assert (
            not recall.plots.isVisible()
            and figure_in_view(window.document.project) == label.lower()
        )
    choose(recall.model.preset, "Kernel BAM")  # it has no weights to draw
    assert settle(window).stage.view_name == "stage" and recall.plots.isVisible()


def test_the_verdict_says_recalling_just_while_the_run_plays(window):
    press(window, "Space")
    assert window.workspace.stage.verdict.whole == "Recalling…"
    window.workspace.transport.pause()
    assert window.workspace.stage.verdict.whole in {"Paused", "Ready to recall"}


def test_a_paused_lesson_hides_its_answer_until_it_has_been_played(window):
    recall = show(window, three_random().replace(lesson=Lesson(paused=True)), to_end=False)
    for _ in range(2):  # an edit gives nothing away either
        assert recall.transport.frame == 0 and not recall.transport.playing
        assert recall.stage.verdict.whole == "Ready to recall"
        assert recall.stage.main.layers["x"].tile.wrong is None
        assert recall.plots.attention.area.sheet.title == "Plots follow the run"
        assert not recall.plots.overlaps.isVisible() and not recall.plots.energy.isVisible()
        press(window, ".")
        settle(window, to_end=False)
    press(window, "Space")
    press(window, ",")
    assert settle(window, to_end=False).transport.playing  # once begun, an edit does not stop it
    press(window, "End")
    assert recall.stage.verdict.whole == "✓ Recalled “A”"
    assert recall.plots.overlaps.plot.series[0].y[-1] == 1


def test_a_new_project_leads_to_an_exercise_with_book_numbers(window):
    press(window, "Ctrl+N")
    recall = settle(window)
    assert recall.editor.isVisible() and not window.document.modified

    def fill():
        dialog = QApplication.activeModalWidget()
        dialog.lines.setPlainText("101010 -> 1100\n111000 -> 1010")
        click(named(dialog, "Add"))

    QTimer.singleShot(0, fill)
    click(named(recall, "Type patterns…"))
    assert settle(window).stage.detail.whole.endswith("E = −24")  # −yᵀWx = −(6·4 + 2·0)


def test_temperature_melts_a_mixture_into_a_memory_and_then_the_memory(window):
    recall = show(window, three_random())
    menu_command(window, "Mix patterns into the cue")
    assert "mixture of “A”, “B” and “C”" in settle(window).stage.verdict.whole
    choose(recall.model.form.editors["method"], "Glauber")
    settle(window)
    verdicts = []
    for temperature in (0.1, 0.6, 1.6):
        slide(slider_of(recall, "Temperature T"), temperature / 2)
        verdicts.append(settle(window).run.verdict.text)
    assert [text[:7] for text in verdicts] == ["Holds a", "Holds “", "Melted:"]
    overlaps = recall.plots.overlaps.plot
    assert overlaps.x_label == "Sweep" and recall.transport.unit.currentText() == "By sweep"
    assert np.allclose([it.y[1:] for it in overlaps.series], recall.run.trace.overlaps.T)
    press(window, "Home")
    press(window, "Right")
    assert recall.transport.frame == recall.run.trace.frames.step_ends[1]
    click(recall.plots.overlaps.canvas, recall.plots.overlaps.pixel_at(40, 0.5))
    assert recall.stage.detail.whole.startswith("Sweep 40:")


def test_a_mixture_takes_the_selected_patterns_and_needs_two(window):
    recall = show(window, project := three_random())
    recall.pairs.select([1, 2])
    menu_command(window, "Mix patterns into the cue")
    cue, (_, b, c) = window.document.project.cue.drawn, project.pairs.x
    assert (cue[b == c] == b[b == c]).all() and set(cue[b != c]) == {-1, 1}
    show(window, project.replace(pairs=project.pairs.take([0])))
    menu_command(window, "Mix patterns into the cue")
    assert "at least two" in window.problem.text.text()


def test_runs_are_seen_during_a_drag_that_outpaces_them(window, monkeypatch):
    def slow(project, progress, preview):
        for _ in range(6):
            progress(0)
            time.sleep(0.01)
        return results.recall_of(project, progress)

    recall = show(window, three_random())
    monkeypatch.setattr("bamstudio.gui.recall.workspace.recall_of", slow)
    slider, seen = slider_of(recall, "Damage"), set()
    QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=QPoint(10, 8))
    places = cycle(range(12, 170, 4))

    def move():
        QTest.mouseMove(slider, QPoint(next(places), 8))
        seen.add(recall.run.model.network.cut)
        return len(seen) > 2

    wait_until(move, 60)
    QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=QPoint(170, 8))
    assert gesture.current is None
    assert settle(window).run.model == window.document.project.model


def test_overlaps_stand_in_where_there_is_no_energy(window):
    recall = show(window, three_random(learning={"kind": "sequence"}, method="synchronous"))
    assert recall.plots.overlaps.isVisible() and not recall.plots.energy.isVisible()
    recall.transport.go_to(2)
    assert recall.stage.detail.whole.startswith("Sweep 2: updating all at once changes")
    assert "E =" not in recall.stage.detail.whole


@pytest.mark.parametrize(
    ("what", "names"),
    [
        ("Update rules", {"Asynchronous", "Synchronous", "Glauber, T = 0.5"}),
        ("Kernels", {"Linear", "Degree 2", "RBF, γ = 0.5"}),
        ("Learning rules", {"Hebbian", "Storkey", "Pseudoinverse"}),
        ("Networks", {"Hopfield", "RCAM", "Dense memory", "Modern Hopfield"}),
    ],
)
def test_compare_sets_rules_or_networks_side_by_side(window, what, names):
    recall = show(window, three_random())
    click_tab(recall.stage.tabs, "Compare")
    choose(settle(window).stage.compared, what)
    sheet, plot = settle(window).stage.race.chart_grid.charts
    keys = {key.name for key in plot.legend()}
    assert names <= keys and sheet.columns == len(keys)
    assert recall.model.form.editors["method"].currentText() == "Asynchronous"


@pytest.fixture
def own_parts(monkeypatch):
    """Parts defined in the test are forgotten after it."""
    for family, members in list(parts._registry.items()):
        monkeypatch.setitem(parts._registry, family, dict(members))


def test_a_users_part_shows_its_settings_and_a_missing_one_can_be_replaced(window, own_parts):
    class Tent(bs.DistanceKernel):
        width: float = bs.setting(2.0, "Width", "Its reach.", low=0.1, high=9, slider=(1, 5))
        floor: float = 0.0
        knots: tuple[float, ...] = (1.0,)

        def f(self, squared_distance):
            return np.exp(-np.sqrt(squared_distance) / self.width) + self.floor

    project = window.document.project
    recall = show(window, project.replace(model=Model(network=bs.BAM(kernel=Tent()))))
    slide(slider_of(recall, "Width"), 1)
    type_into(recall.model.form.network_form.inner["kernel"][Tent].editors["floor"], "0.001")
    assert settle(window).run.model.network.kernel == Tent(width=5, floor=0.001)
    for name, label in {
        "kernel": "RBF",
        "learning": "Hebbian",
        "method": "Steepest",
        "network": "BAM",
    }.items():
        show(window, project.replace(model=changed(Model(), **{name: {"kind": "gone"}})))
        form = recall.model.form
        editor = form.editors.get(name) or form.network_form.editors[name]
        assert editor.isVisible() and editor.currentText() == "gone (missing)"
        assert "Load plug-in" in recall.stage.message.text()
        choose(editor, label)
        assert settle(window).run


def test_beta_goes_from_one_average_through_clusters_to_one_memory(window):
    recall = show(window, half_a_cat(NAMED_MODELS["Modern Hopfield"].model))
    choose(
        recall.model.form.network_form.editors["similarity"],
        "Euclidean",
    )
    sharers = []
    for place in np.linspace(0, 0.6, 13):
        slide(slider_of(recall, "Sharpness β"), place)
        tiles = settle(window).plots.attention.area.sheet.rows[0][1]
        sharers.append(sum(int(tile.caption.partition("%")[0].lstrip("< ")) >= 8 for tile in tiles))
    assert sharers[0] == 8 and sharers[-1] == 1 and set(sharers) & {2, 3, 4, 5, 6}
    assert tiles[1].caption == "100%\ncat" and tiles[1].faded == 0 < tiles[0].faded


def test_a_failed_recall_offers_a_cure_that_works_and_no_other(window):
    recall = show(window, half_a_cat(NAMED_MODELS["Modern Hopfield"].model))
    assert (
        "than “cat”" in recall.stage.detail.whole and "stole its cue" in recall.stage.detail.whole
    )
    assert recall.stage.fix.text() == "Try the Euclidean similarity"
    click(recall.stage.fix)
    assert settle(window).stage.verdict.whole == "✓ Recalled “cat”"
    assert not recall.stage.fix.isVisible()
    project = three_random()
    show(window, project.replace(cue=project.cue.showing("x", project.pairs.x[1], pair=0)))
    assert not recall.run.success and not recall.stage.fix.isVisible()


def test_dropped_photographs_return_from_half_and_leave_as_a_gif(window, tmp_path):
    (folder := tmp_path / "phone").mkdir()
    photos = photographs(128)
    for name, values in zip(photos.names, photos.values, strict=True):
        image = Image.fromarray(np.round(127.5 * (values + 1)).astype("u1"))
        image.resize((400, 300)).save(folder / f"{name}.jpg")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(folder)])
    window.receive(data)
    click(named(ready(window), "Import"))
    wait_until(lambda: len(window.document.project.pairs) == 8)
    recall, project = settle(window), window.document.project
    assert project.pairs.x.colour and settle(window).run.model.dynamics.keeps_greys
    assert settle(window).run.model.network.kernel.kind == "rbf"
    rows, columns = project.pairs.x.shape[:2]
    slide(recall.cue.noise, 0)
    menu_command(window, "Mark a region unknown")
    stroke(recall.cue.grid, (rows // 2, 0), (rows - 1, columns - 1))
    for row, name in enumerate(project.pairs.names):
        click_row(recall.pairs, row)
        assert settle(window).run.success and name in recall.stage.verdict.whole
        assert np.abs(recall.stage.main.layers["x"].tile.values - project.pairs.x[row]).max() < 0.02
    assert window.document.project.cue.mask.mean() == 0.5
    project = window.document.project
    export(project.replace(export=project.export.replace(seconds=1)), tmp_path / "back.gif")
    with Image.open(tmp_path / "back.gif") as film:
        assert film.n_frames > 1
