import json
import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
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

from bamstudio.core.files import dataset
from bamstudio.gui.mal import workspace as module
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.project.document import Project
from bamstudio.project.mal import MalState
from bamstudio.results.mal import settling_of
from tests.gui.driving import (
    choose,
    click,
    click_tab,
    drag,
    menu_command,
    named,
    press,
    settle,
    slide,
    stroke,
    type_into,
    wait_until,
)


@pytest.fixture
def mal(window):
    window.document.amend(mal=MalState())
    click_tab(window.tabs, "MAL")
    return settle(window)


def state(window):
    return window.document.project.mal


def keys(window, *sequences):
    for sequence in sequences:
        press(window, sequence)
        settle(window)


def dots(mal):
    series = next(s for s in mal.settling.map.plot.series if s.name == "Particles")
    return np.c_[series.x, series.y]


def click_plot(view, x, y):
    click(view.canvas.viewport(), view.pixel_at(x, y))


def click_letter(mal, row, tick=False):
    box = mal.letters.list.visualItemRect(mal.letters.list.item(mal.letters.list.rows.index(row)))
    click(mal.letters.list.viewport(), QPoint(box.left() + (9 if tick else 28), box.center().y()))


def test_it_opens_on_a_distorted_b_settling(window):
    click_tab(window.tabs, "MAL")
    mal = settle(window, to_end=False)
    assert mal.transport.playing
    wait_until(lambda: (dots(mal) % 1).any())  # between cells
    assert mal.settling.verdict.whole == "" and not mal.settling.answer.plot.labels
    keys(window, "End")
    run = mal.settling.scene.run
    assert (run.labels, mal.settling.verdict.whole) == (("A", "B"), "✓ Answer: B")
    assert np.array_equal(dots(mal), run.positions(run.last_frame()))
    assert not window.document.modified


def controls(window):
    count = 0
    for widget in window.centralWidget().findChildren(QWidget):
        if not widget.isVisible() or isinstance(widget.parent(), QAbstractSpinBox):
            continue
        if isinstance(widget, QTabBar):
            count += sum(map(widget.isTabVisible, range(widget.count())))
        count += isinstance(
            widget, QAbstractButton | QAbstractSpinBox | QComboBox | QLineEdit | QSlider
        )
    return count


def test_no_view_has_over_30_controls_and_all_share_the_moment_and_particle(window, mal):
    keys(window, "Home", "Right", "Right", "I")
    particle = mal.settling.chosen
    for tab in ("Arithmetic", "Draw", "Learning", "Relevance", "Settling"):
        click_tab(mal.tabs, tab)
        settle(window, to_end=False)
        assert 20 < controls(window) <= 30
        if mal.settling.isVisible():
            assert (mal.transport.frame, mal.transport.playing) == (2, False)
    assert particle is not None and mal.settling.marked == state(window).particle == particle
    assert mal.model.x() == mal.letters.x() and mal.model.y() > mal.letters.y()
    for open_pad in (mal.letters.letter_wanted, mal.letters.pen_wanted):
        open_pad.emit()
        settle(window)
        assert controls(window) <= 30


def test_three_moves_can_be_read_off_the_screen_before_they_are_made(window, mal):
    keys(window, "B", "K", "Home")
    for _ in range(3):
        page = mal.settling.arithmetic.lines
        particle, *start = map(int, re.findall(r"(?:Particle|column|row) (\d+)", page[0].text))
        end = [int(it) for it in re.findall(r"\d+", page[-1].text)]
        assert (dots(mal)[particle - 1] + 1).tolist() == start != end
        keys(window, "Right")
        assert (dots(mal)[particle - 1] + 1).tolist() == end


def test_the_map_is_upright(mal):
    view = mal.settling.map
    top_left, bottom_right = view.pixel_at(0, 0), view.pixel_at(31, 31)
    across, down = (bottom_right - top_left).toTuple()
    assert across > 400 and abs(across - down) <= 2


def test_one_command_stores_the_alphabet_and_a_bar_shows_its_trial(window, mal):
    menu_command(window, "Store all 26, under elastic")
    settle(window)
    assert mal.settling.scene.run.labels == tuple(ALPHABET)
    assert "our elastic extension" in mal.settling.map.plot.title
    place = {name: at for at, name in mal.settling.answer.plot.x_ticks}["R"]
    click_plot(mal.settling.answer, place, 1)
    settle(window)
    assert mal.settling.scene.run.trial == ALPHABET.index("R")
    assert "fits R poorly" in mal.settling.caption.whole
    click_plot(mal.settling.answer, place, 1)
    settle(window)
    assert mal.settling.verdict.whole == "✓ Answer: B"
    keys(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert state(window) == MalState()


def test_a_claim_raises_grouping_around_its_letter(window, mal):
    keys(window, "2", "C")
    assert mal.settling.verdict.whole.startswith("Claim A: fits by")
    squares = next(s for s in mal.settling.map.plot.series if s.name == "Grouping G")
    assert np.array_equal(squares.data["G"].reshape(32, 32) == 1, templates()[0])


def test_stepping_by_sweep_or_by_particle_keeps_the_moment(window, mal):
    keys(window, "Home", "Right", "Right")
    run, before = mal.settling.scene.run, dots(mal)
    assert np.array_equal(before, run.positions(2, "sweep"))
    keys(window, "B")
    assert np.array_equal(dots(mal), before)
    keys(window, "Right")
    assert (dots(mal) != before).any(axis=1).sum() == 1
    keys(window, "B")
    menu_command(window, "Chart the force by sweep")
    settle(window)
    click_plot(mal.settling.forces, 20.5, 50)
    assert mal.transport.frame == 20
    assert state(window).moment == (20, 0) and state(window).force_chart


def test_a_click_on_a_particle_explains_its_turn(window, mal):
    keys(window, "Home")
    view, run = mal.settling, mal.settling.scene.run
    click_plot(view.map, *run.start[30])
    assert view.chosen == 30 and view.diagram.isVisible()
    assert view.diagram.plot.title.startswith("Particle 31, sweep 1")
    assert all(it[1:] in view.tests.text() for it in run.explain(30, 0, "sweep").working.tests)
    keys(window, "End")
    assert " stays" in view.tests.text()
    pile = np.argwhere(run.state > 1)[0][::-1]
    picked = set()
    for _ in range(2):
        click_plot(view.map, *pile)
        picked.add(view.chosen)
    assert len(picked) == 2
    click_plot(view.map, 0, 0)
    assert view.chosen is None and view.answer.isVisible()


def test_a_layer_changes_the_map_and_leaves_the_playhead(window, mal):
    keys(window, "Home", "Right", "9", "4")
    names = {key.name for key in mal.settling.map.plot.legend()}
    assert "Sum F" in names and "Bonds" not in names
    assert mal.transport.frame == 1 and mal.settling.layers.toggles["sum"].isChecked()


def test_a_drag_of_a_constant_is_live_and_one_undo_step(window, mal):
    before = mal.settling.scene.run
    drag(named(mal.model, "Binding strength β", QSlider), [QPoint(x, 8) for x in (60, 40, 0)])
    settle(window)
    assert mal.settling.scene.run.preset.beta == 0 != before.preset.beta
    assert window.document.history.count() == 1
    click(named(mal, "More constants"))
    click(named(mal, "Reset the constants"))
    settle(window)
    assert np.array_equal(mal.settling.scene.run.state, before.state)


def test_ticking_stores_a_letter_and_its_name_chooses_it(window, mal):
    assert mal.letters.list.rows == [0, 1]
    menu_command(window, "List the unused capitals")
    click_letter(mal, 2, tick=True)
    settle(window)
    assert (mal.settling.scene.run.labels, state(window).truth) == (("A", "B", "C"), "B")
    click_letter(mal, 2)
    settle(window)
    assert (state(window).letters.active(), state(window).truth) == ([0, 1, 2], "C")
    for row in range(3):
        click_letter(mal, row, tick=True)
    settle(window)
    assert mal.message.isVisible() and "Tick one" in mal.message.text()
    keys(window, "U")
    assert mal.drawing.pad.isVisible() and "draw one" in mal.settling.caption.whole


def test_a_new_letter_can_be_drawn_named_recognised_and_undone(window, mal):
    click(named(mal, "Add a letter"))
    settle(window)
    stroke(mal.drawing.pad, (2, 3), (2, 28), (28, 28))
    type_into(mal.drawing.name, "<b>hook")
    settle(window)
    first = mal.letters.list.item(0)
    assert first.text() == "<b>hook" and not first.icon().isNull()
    assert mal.drawing.pad.cell_box((0, 0)).width() >= 12
    choose(mal.drawing.target, "Draw the input cell by cell")
    click(named(mal, "Clear the pad"))
    settle(window)
    assert mal.settling.verdict.whole == "Nothing is drawn yet"
    stroke(mal.drawing.pad, (3, 4), (3, 27), (27, 27))
    settle(window)
    assert mal.settling.verdict.whole == "Answer: <b>hook"
    assert window.document.history.count() == 5
    keys(window, *["Ctrl+Z"] * 5)
    assert state(window) == MalState() and mal.letters.list.count() == 2


def test_sliders_vary_the_input_but_cannot_wipe_a_drawing(window, mal):
    keys(window, "U")
    click(named(mal, "Amounts of variation"))
    settle(window)
    for name in ("shift", "scale", "shear", "turn", "jitter"):
        slide(mal.drawing.sliders.sliders[name], 0)
    settle(window)
    assert np.array_equal(mal.settling.scene.run.image, templates()[1])
    stroke(mal.drawing.pad, (0, 0), (0, 5))
    settle(window)
    assert not mal.drawing.sliders.sliders["shift"].isEnabled()
    assert state(window).image()[0, :6].all()
    click(named(mal, "New variation"))
    assert state(window).drawn is None


def test_the_grid_can_be_resized_while_a_particle_is_inspected(window, mal):
    keys(window, "I", "I", "Shift+I")
    click(named(mal, "More constants"))
    type_into(mal.model.grid_size, 8)
    settle(window)
    assert mal.settling.scene.run.image.shape == mal.drawing.pad.tile.values.shape == (8, 8)
    assert mal.settling.marked < len(mal.settling.scene.run.start) <= mal.settling.chosen


def test_learning_plays_until_the_letters_are_stable(window, mal):
    click_tab(mal.tabs, "Learning")
    settle(window, to_end=False)
    assert mal.transport.playing
    keys(window, "Home")
    assert mal.learning.letters.area.sheet.title == "Letters carved: 0 of 2"
    click_plot(mal.learning.errors, 2, -2)  # step 100
    assert mal.learning.letters.area.sheet.title == "Stable letters: 2 of 2"
    keys(window, "W")
    assert mal.message.isVisible() and "learns no slopes" in mal.message.text()


def test_an_image_of_the_sheet_opens_and_settles_as_shown(window, mal):
    click_tab(mal.tabs, "Relevance")
    settle(window)
    type_into(mal.images.editors["each"], 3)
    settle(window)
    area, result = mal.relevance_view.views[1].area, mal.relevance_view.result
    assert area.sheet.columns == 6
    placed = next(tile for tile in area.placing.tiles if (tile.row, tile.column) == (1, 4))
    click(area.viewport(), area.tile_box(placed).center().toPoint())
    settle(window)
    assert mal.settling.isVisible() and state(window).truth == "B"
    assert np.array_equal(mal.settling.scene.run.state, result.after.images[4])


def test_long_work_runs_off_the_gui_thread_and_can_be_stopped(window, mal, monkeypatch):
    threads = []

    def endless(project, progress):
        threads.append(threading.current_thread())
        while not threading.Event().wait(0.005):
            progress(0.5)

    with monkeypatch.context() as patch:
        patch.setattr(module, "relevance_of", endless)
        press(window, "D")
        wait_until(window.activity.bar.isVisible)
        keys(window, "Esc")
    assert threads and threading.main_thread() not in threads
    click(named(mal, "Start again"))
    settle(window)
    assert mal.relevance_view.isVisible() and len(mal.relevance_view.views) == 5


def test_the_import_command_asks_the_window(window, mal, qtbot):
    mal.import_requested.disconnect()
    with qtbot.waitSignal(mal.import_requested):
        menu_command(window, "Import letters or an input…")


def test_a_lecture_needs_only_the_keyboard_and_fits_the_screen(window, mal):
    keys(window, "F5", "E", ".", "N")
    assert not mal.letters.isVisible() and mal.settling.verdict.whole == "✓ Answer: C"
    keys(window, "T", "C")
    assert len(mal.settling.scene.run.labels) == 25 and state(window).claim == "A"
    keys(window, "Shift+C", "Home", "M")
    assert " moves " in mal.settling.tests.text()
    keys(window, "X", "R", "PgDown")
    assert mal.relevance_view.views[1].area.verticalScrollBar().value() > 0
    keys(window, "P", "F", "L", "D", "S")
    assert mal.settling.isVisible() and window.size().toTuple() == (1280, 720)


def test_large_text_fits_beside_the_panels_too(window, mal):
    keys(window, "F6")
    assert mal.letters.isVisible() and mal.minimumSizeHint().width() < 1264


def test_tab_reaches_the_letters_and_the_model_and_every_stop_has_a_name(window, mal):
    stops = []
    mal.letters.list.setFocus(Qt.FocusReason.TabFocusReason)
    QTest.keyClick(mal.letters.list, Qt.Key.Key_Space)
    assert state(window).letters.active() == [0]
    while (widget := QApplication.focusWidget()) not in stops:
        stops.append(widget)
        QTest.keyClick(widget, Qt.Key.Key_Tab)
    assert all(w.accessibleName() or w.text() for w in stops if mal.isAncestorOf(w))
    cards = [mal.letters.list, mal.model.preset, mal.tabs, mal.transport.speed]
    assert [widget for widget in stops if widget in cards] == cards


def test_opening_a_project_during_playback_shows_that_project(window, mal):
    press(window, "N")
    settle(window, to_end=False)
    project = Project(workspace="mal", mal=MalState().resized(16).storing("XYZ", "elastic"))
    window.document.open(project)
    settle(window)
    run = settling_of(project).run
    assert np.array_equal(dots(mal), run.positions(run.last_frame()))


def test_the_opening_run_pauses_where_all_three_forces_show(window):
    window.document.amend(mal=MalState())
    click_tab(window.tabs, "MAL")
    mal = settle(window, to_end=False)
    mal.transport.speed.show_value(8)
    wait_until(lambda: not mal.transport.playing)
    view, names = mal.settling, ("Gravity", "Resistance", "Binding")
    assert 0 < mal.transport.frame < mal.transport.last and "Space" in view.caption.whole
    for plot in (view.map.plot, view.diagram.plot):
        arrows = [s for s in plot.series if s.name.startswith(names) and np.isfinite(s.x).any()]
        assert len({s.colour for s in arrows}) == 3
    assert "threshold φ = 0.01" in view.tests.text()


def test_a_finished_run_and_its_list_reopen_as_they_were_saved(window, mal, tmp_path):
    click(named(mal, "Add a letter"))
    settle(window)
    stroke(mal.drawing.pad, (2, 3), (2, 28), (28, 28))
    keys(window, "S", "B")
    for row in (0, 1):
        click_letter(mal, row, tick=True)
        settle(window)
    rows, last = mal.letters.list.rows, mal.transport.frame
    window.document.project.save(tmp_path / "a.bam")
    window.document.open(Project(workspace="mal"))
    settle(window)
    window.files.open(tmp_path / "a.bam")
    settle(window, to_end=False)
    assert (mal.transport.frame, mal.transport.playing) == (last, False) and last > 0
    assert mal.letters.list.rows == rows == [26, 0, 1]


def test_one_click_switches_a_force_off_and_leaves_a_ghost(window, mal):
    whole = mal.settling.scene.run
    click(mal.settling.switches.boxes["gravity"])
    settle(window)
    assert np.array_equal(dots(mal), whole.start)
    assert np.array_equal(mal.settling.scene.ghost.state, whole.state)
    assert "Path with every force" in {key.name for key in mal.settling.map.plot.legend()}
    keys(window, "Ctrl+Z")
    assert mal.settling.scene.ghost is None and mal.settling.switches.boxes["gravity"].isChecked()
    keys(window, "Shift+G")
    assert [box.isChecked() for box in mal.settling.switches.boxes.values()] == [False, True, True]


def test_the_wheel_zooms_a_drag_pans_and_the_view_follows(window, mal):
    view = mal.settling.map
    place = view.pixel_at(10, 12)
    buttons, plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        place, place, QPoint(), QPoint(0, 480), buttons, plain, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(view.canvas.viewport(), wheel)
    settle(window)
    assert state(window).camera.zoom > 2 and (view.pixel_at(10, 12) - place).manhattanLength() < 4
    drag(view.canvas, [place, place - QPoint(20, 10), place - QPoint(60, 30)])
    settle(window)
    assert (view.pixel_at(10, 12) - place + QPoint(60, 30)).manhattanLength() < 5
    assert mal.settling.chosen is None and not window.document.modified
    keys(window, "O")
    for key in ("Home", "End"):
        keys(window, key)
        assert np.allclose(np.mean(view.plot.ranges(), axis=1), dots(mal)[mal.settling.marked])
    keys(window, "0")
    assert view.plot.x_range == (-0.5, 31.5)


def test_a_drag_turns_the_tilted_landscape_and_a_click_still_picks(window, mal):
    keys(window, "Home", "Y")
    before = dots(mal)
    drag(mal.settling.map.canvas, [QPoint(100 + 60 * step, 200) for step in range(3)])
    settle(window)
    assert state(window).camera.turn < -50 and not np.allclose(dots(mal), before)
    click_plot(mal.settling.map, *dots(mal)[5])
    assert mal.settling.chosen == 5


def write(mal, letter, size=1.0):
    """With a slant and a wobble, as a hand would."""
    pad, page = mal.drawing.writing, mal.drawing.writing.page()
    for corners in json.loads(dataset("letters.json").read_text("utf-8"))[letter]:
        along = np.linspace(0, len(corners) - 1, 3 * len(corners) - 2)
        x, y = (np.interp(along, range(len(corners)), axis) - 16 for axis in np.transpose(corners))
        x, y = x + 0.7 * np.sin(y / 3.5) - 0.15 * y, y + 0.7 * np.sin(x / 3.5)
        places = page.center().toTuple() + np.c_[x, y] * size * page.width() / 30
        drag(pad, [QPoint(*place) for place in places.round().astype(int).tolist()])


@pytest.mark.long
def test_all_26_letters_written_on_the_pad_are_read_and_settle(window, mal):
    menu_command(window, "Read my handwriting, under guided")
    settle(window)
    for index, letter in enumerate(ALPHABET):
        slide(mal.drawing.thickness, (0.4, 0.2, 0)[index % 3])
        write(mal, letter, size=(1, 0.6, 0.3)[index % 3])
        assert settle(window, to_end=False).transport.playing
        keys(window, "End")
        assert mal.settling.verdict.whole == f"Answer: {letter}"
        x, y = dots(mal).astype(int).T
        assert templates()[index][y, x].all()
        keys(window, "Backspace")
    assert mal.settling.verdict.whole.startswith("Nothing is drawn")


def test_that_was_an_r_stores_the_drawing_and_undo_takes_back_a_stroke(window, mal):
    keys(window, "F5", "H")
    write(mal, "P")
    assert settle(window).settling.verdict.whole == "Answer: P"
    choose(mal.drawing.lesson, "That was R")
    assert settle(window).settling.verdict.whole == "✓ Answer: R"
    assert mal.settling.scene.run.labels.count("R") == 2
    points = len(state(window).pen)
    keys(window, "Ctrl+Z", "Ctrl+Z")
    assert len(state(window).letters) == 26
    assert state(window).pen is None or len(state(window).pen) < points


def test_space_after_the_tour_plays_and_adds_no_letter(window):
    window.tour.start()
    while window.tour.isVisible():
        click(window.tour.next_button)
        mal = settle(window)
    press(window, "Space")
    assert len(state(window).letters) == 26 and mal.transport.playing


def test_undo_and_redo_keep_the_tilt(window, mal):
    opened = state(window)
    keys(window, "N", "Y")
    keys(window, "Ctrl+Z", "Ctrl+Y")
    assert state(window).seed == opened.seed + 1 and state(window).camera.tilted
    keys(window, "Ctrl+Z", "Ctrl+Z")
    assert state(window) == opened and not mal.settling.navigation.tilt.isChecked()
    keys(window, "Ctrl+Y", "Ctrl+Y")
    assert state(window).camera.tilted and mal.settling.navigation.tilt.isChecked()


def test_moves_of_the_camera_in_a_row_are_one_undo_step(window, mal):
    keys(window, "=", "=", "Shift+Left")
    assert window.document.history.count() == 1 and not window.isWindowModified()
    keys(window, "N")
    assert window.isWindowModified()
    keys(window, "=")
    assert window.document.history.count() == 3
    keys(window, "Ctrl+Z", "Ctrl+Z")
    assert not window.isWindowModified()


def test_undo_and_redo_keep_the_pads_target_and_the_size_of_a_step(window, mal):
    keys(window, "U", "N")
    choose(mal.drawing.target, "Draw the stored letter B")
    keys(window, "B", "Ctrl+Z", "Ctrl+Z")
    assert (mal.drawing.target.value, state(window).by) == (2, "particle")
    keys(window, "Ctrl+Y", "Ctrl+Y")
    assert (mal.drawing.target.value, state(window).by) == (2, "particle")


def test_a_slider_still_on_show_after_a_change_of_preset_edits_its_own(window, mal):
    slider = named(mal, "Binding strength β", QSlider)
    window.document.edit("Change the preset", mal=state(window).choosing("elastic"))
    slide(slider, 1)
    assert state(window).constants_of("paper").beta == 10


def test_following_a_particle_changes_the_project_only_in_undo_steps(window, mal):
    keys(window, "Home", "O")
    started = state(window).camera
    keys(window, "End")
    shown = mal.settling.navigation.camera
    assert state(window).camera == started != shown
    press(window, "Ctrl+E")
    window.transfers.dialog.reject()
    assert state(window).camera == shown  # so the figure shows what the map does
    keys(window, "Ctrl+Z")
    assert state(window).camera == type(shown)()
    keys(window, "Ctrl+Y")
    assert state(window).camera == shown
