import numpy as np
import pytest
from PySide6.QtTest import QTest

import bamstudio as bs
from bamstudio.memories.verdict import Ending
from tests.gui.driving import (
    choose,
    click,
    click_tab,
    drag,
    named,
    open_example,
    press,
    settle,
    wait_until,
)
from tests.project.projects import given, small_project, storing


@pytest.mark.parametrize("name", ["next-digit", "spurious-states"])
def test_a_clicked_point_of_the_map_recalls_to_its_colour(window, name):
    open_example(window, name)
    outcomes = set()
    for place in ((0.1, 0.1), (0.95, 0.05), (0.5, 0.8), (0.49, 0.3)):
        press(window, "Ctrl+2")
        click_tab(settle(window).tabs, "Basin map")
        basins = settle(window)
        view, terrain = basins.chart_grid.views[0], basins.scene.result
        cell = terrain.cell_at(*view.data_at((pixel := view.pixel_at(*place)).toPointF()))
        QTest.mouseMove(view.canvas.viewport(), pixel)
        assert np.array_equal(basins.options.cue.tile.values.ravel(), terrain.cue(*cell))
        click(view.canvas, pixel)
        verdict = settle(window).run.verdict
        assert (verdict.ending, verdict.pair) == (terrain.endings[cell], terrain.pairs[cell])
        outcomes.add((verdict.ending, verdict.pair))
    assert len(outcomes) > 1
    place = window.workspace.model.geometry().bottomLeft().x(), window.workspace.model.width()
    press(window, "Ctrl+2")
    assert (settle(window).model.x(), basins.model.width()) == place
    assert basins.model.y() > basins.options.y() and not basins.transport.isVisible()
    assert view.pixel_at(1, 0).x() - view.pixel_at(0, 0).x() > 600


def test_the_map_of_one_side_is_not_left_to_be_clicked_for_the_other(window):
    open_example(window, "next-digit")
    press(window, "Ctrl+2")
    click_tab(settle(window).tabs, "Basin map")
    basins, document = settle(window), window.document
    assert basins.scene.view == "map"
    document.edit("Cue from y", cue=document.project.cue.replace(side="y"))
    basins.refresh_if_stale()
    assert basins.scene is None
    view = settle(window).chart_grid.views[0]
    click(view.canvas, view.pixel_at(0.1, 0.1))
    assert settle(window).run.cue.side == "y"


def test_memories_are_dragged_and_the_ball_is_dropped(window):
    basins = open_example(window, "wells")
    view = basins.chart_grid.views[0]
    drag(view.canvas, [view.pixel_at(x, -0.2) for x in (0.5, 0.55, 0.6)])
    assert window.document.history.count() == 1
    assert settle(window).scene.result.settings.memories == pytest.approx(
        (0.25, 0.6, 0.75), abs=0.003
    )
    click(view.canvas, view.pixel_at(0.9, -0.2))
    assert settle(window, to_end=False).transport.playing
    assert basins.scene.result.path[-1] == pytest.approx(0.75, abs=0.005)
    click(named(basins, "Add a memory"))
    assert len(settle(window).scene.result.radii) == 4


def test_the_census_follows_the_kernel_and_opens_an_end_state(window):
    basins = open_example(window, "spurious-states")
    assert basins.scene.result.attractors[0].kind == "mixture"
    area, mixture = basins.chart_grid.views[0].area, basins.scene.result.attractors[0]
    click(area.viewport(), area.tile_box(area.placing.tiles[0]).center().toPoint())
    run = settle(window).run
    assert run.verdict.ending == Ending.SPURIOUS and np.array_equal(
        run.trace.x, mixture.states["x"]
    )
    press(window, "Ctrl+2")
    choose(settle(window).model.form.network_form.editors["kernel"], "RBF")
    assert {found.kind for found in settle(window).scene.result.attractors} == {"stored"}


def test_the_weight_matrix_builds_up_pair_by_pair(window):
    basins = open_example(window, "spurious-states")
    click_tab(basins.tabs, "Crosstalk")
    settle(window)
    press(window, "Home")
    pairs = window.document.project.pairs
    assert np.array_equal(
        basins.chart_grid.chart_grid.charts[0].backdrop.values, np.outer(pairs.y[0], pairs.x[0])
    )


def test_long_work_shows_progress_and_can_be_cancelled(window):
    basins = window.document.project.basins
    window.document.edit("", basins=basins.replace(view="radius", radius={"trials": 500}))
    press(window, "Ctrl+2")
    wait_until(window.activity.cancel_button.isVisible)
    click(window.activity.cancel_button)
    assert "Cancelled" in settle(window).chart_grid.message.text()


def test_on_the_plane_a_dragged_memory_merges_wells_and_the_cue_follows(window):
    press(window, "Ctrl+2")
    click_tab(settle(window).tabs, "Plane")
    basins = settle(window)
    view, shown = basins.chart_grid.views[0], []
    assert len(basins.scene.result.wells) == 5 and not basins.model.isVisible()
    drag(view.canvas, [view.pixel_at(x, 0.68) for x in (-0.15, -0.3, -0.45, -0.55)])
    assert window.document.history.count() == 1 and len(settle(window).scene.result.wells) == 4
    assert "A and B share one well" in basins.chart_grid.note.text()
    for place in ((0.9, 0.6), (-0.9, -0.9)):
        click(view.canvas, view.pixel_at(*place))
        way = settle(window).chart_grid.chart_grid.charts[0].series[-1]
        shown.append((way.x[-1], way.y[-1]))
    assert np.allclose(shown, [(0.7, 0.3), (-0.55, -0.5)], atol=0.01)
    click(named(basins, "Add a memory"))
    assert len(settle(window).scene.result.homes) == 6
    click_tab(basins.tabs, "Census")
    assert settle(window).model.isVisible() and window.size().toTuple() == (1280, 720)


def shown_tabs(bar):
    return [bar.tabText(index) for index in range(bar.count()) if bar.isTabVisible(index)]


def open_in_basins(window, project):
    window.document.edit("Show", pairs=project.pairs, model=project.model, cue=project.cue)
    press(window, "Ctrl+2")
    return settle(window)


def test_a_clicked_state_becomes_the_cue(window):
    press(window, "Ctrl+2")
    assert "States" not in shown_tabs(settle(window).tabs)
    click_tab(open_in_basins(window, small_project("diagram")).tabs, "States")
    view = settle(window).chart_grid.views[0]
    label = next(it for it in view.plot.labels if it.text == "−++")
    click(view.canvas, view.pixel_at(label.x, label.y))
    assert window.document.project.cue.drawn.tolist() == [[-1, 1, 1]]
    ring = settle(window).chart_grid.views[0].plot.series[-1]
    assert ring.name == "Cue" and np.nanmin(ring.x) < label.x < np.nanmax(ring.x)
    choose(window.workspace.options.forms["states"].editors["form"], "Table")
    cells = settle(window).chart_grid.views[0].cells
    click(cells, cells.visualItemRect(cells.item(6, 1)).center())
    assert window.document.project.cue.drawn.tolist() == [[1, 1, -1]]


def test_a_row_of_the_census_opens_its_cycle(window):
    click_tab(
        open_in_basins(window, storing([[1, -1]], bs.Hopfield(), "synchronous")).tabs, "Census"
    )
    cells = settle(window).chart_grid.views[0].cells
    click(cells, cells.visualItemRect(cells.item(2, 2)).center())
    assert settle(window).run.verdict.ending == Ending.CYCLE


def test_a_state_of_a_bam_gives_both_layers(window):
    basins = open_in_basins(window, given(bs.BAM.from_weights([[1, -1]]), [1, 1]))
    assert shown_tabs(basins.tabs) == ["States", "Plane", "One dimension", "Census"]
    view = basins.chart_grid.views[0]
    label = next(it for it in view.plot.labels if it.text == "−+|+")
    click(view.canvas, view.pixel_at(label.x, label.y))
    cue = window.document.project.cue
    assert (cue.drawn.tolist(), cue.other.tolist()) == ([[-1, 1]], [[1]])


def test_a_press_on_the_flow_moves_the_cue(window):
    view = open_in_basins(window, small_project("flow")).chart_grid.views[0]
    click(view.canvas, view.pixel_at(-0.6, 0.3))
    path = settle(window).chart_grid.views[0].plot.series[-1]
    assert np.allclose([path.x[0], path.y[0], path.x[-1]], [-0.6, 0.3, -0.8145], atol=0.01)
