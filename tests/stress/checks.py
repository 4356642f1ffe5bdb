"""What must hold of the window, whatever has been done to it."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSignalBlocker

import bamstudio as bs
from bamstudio.charts.basins.figures import scene_of
from bamstudio.charts.data import Plot
from bamstudio.core.memo import forget_all
from bamstudio.core.work import silent
from bamstudio.project.archive import as_plain
from bamstudio.project.document import WORKSPACES, Project
from bamstudio.results.mal import settling_of
from bamstudio.results.recall import recall_of
from bamstudio.results.studies import inputs_of, study_of
from tests.stress import schedule


def contents(project):
    """Return every number, text and array in a project, each under the name of its place."""
    plain = as_plain(project, arrays := {}, lambda folder: Path(folder).name)
    found = {name: hashlib.sha256(it.tobytes()).hexdigest() for name, it in arrays.items()}
    return found | dict(_leaves(plain, "project"))


def _leaves(plain, place):
    if isinstance(plain, dict | list):
        for key, item in plain.items() if isinstance(plain, dict) else enumerate(plain):
            yield from _leaves(item, f"{place}.{key}")
    else:
        yield place, plain


def digest(project):
    return hashlib.sha256(repr(contents(project)).encode()).hexdigest()[:16]


def assert_same(first, second, when):
    changed = sorted(contents(first).items() ^ contents(second).items(), key=str)
    assert not changed, f"{when}, these differ: {changed[:8]}"


def assert_it_saves_and_loads(project):
    project.save("check.bam")
    loaded = Project.load("check.bam")
    assert_same(loaded, project, "After saving and loading")
    assert loaded == project


def without_views(project):
    """What is on show, and what training left behind, are no edits."""
    return project.replace(
        workspace="recall",
        learned=None,
        note="",
        mal_aside=(),
        recall={},
        basins=project.basins.replace(view="map", step=None),
        mal=project.mal.replace(
            view="settling", by="sweep", particle=None, moment=None, forming=None, force_chart=False
        ),
        experiments=project.experiments.replace(study="capacity", focus={}),
    )


def recall_is_fresh(recall, project):
    if recall.run is None:
        return "Cancelled" in recall.stage.message.text() or is_refused(recall_of, project)
    forget_all()
    frame, expected = recall.transport.frame, recall_of(project).trace.frames
    if recall.stage.tabs.currentIndex():  # Compare and Learning show no frame
        return np.array_equal(recall.run.trace.frames.units, expected.units)
    # Among greys 0 is a tone, so an unknown unit is drawn from NaN.
    unknown = np.nan if project.pairs.has_greys(project.cue.side) else 0
    cue, shown = project.cue.values(project.pairs, unknown), recall.stage.main.layers["x"].tile
    return np.array_equal(recall.cue.grid.tile.values, cue, equal_nan=True) and np.array_equal(
        np.nan_to_num(shown.values), expected.state(frame)["x"]
    )


def basins_is_fresh(basins, project):
    if basins.scene is None:
        return "Cancelled" in basins.chart_grid.message.text() or is_refused(
            scene_of, project, silent
        )
    expected = scene_of(project, silent).film.chart_grid(basins.transport.frame)
    return numbers_in(basins.chart_grid.chart_grid) == numbers_in(expected)


def mal_is_fresh(mal, project):
    if not mal.settling.isVisible() or mal.settling.scene is None:
        return (
            project.mal.view != "settling"
            or mal.resume.isEnabled()
            or is_refused(settling_of, project)
        )
    forget_all()
    return np.array_equal(mal.settling.scene.run.state, settling_of(project).run.state)


def experiments_is_fresh(experiments, project):
    study = inputs_of(project)[0]
    shown = experiments.panel.forms[type(study)].settings
    is_fresh = experiments.result is None or experiments.result.study == study
    return shown == study_of(project) and is_fresh


def is_refused(work, *given):
    with pytest.raises(bs.InputError):
        work(*given)
    return True


def numbers_in(chart_grid):
    plots = [chart for chart in chart_grid.charts if isinstance(chart, Plot)]
    arrays = [part.y for plot in plots for part in plot.series]
    arrays += [part.heights for plot in plots for part in plot.bars]
    arrays += [plot.backdrop.values for plot in plots if plot.backdrop]
    return chart_grid.note, [array.tobytes() for array in arrays]


def _settles(workspace, rounds):
    for _ in range(rounds):
        schedule.pass_time(0.3)
        schedule.work(8)
        schedule.deliver()
        if workspace.transport and workspace.transport.playing:
            workspace.transport.go_to(workspace.transport.last)
        if workspace.settled:
            return True
    return False


def assert_the_picture_is_fresh(window):
    """Long work is cancelled, as a user would, so that a run never waits on it."""
    if not _settles(window.workspace, 6):
        window.activity.cancel.trigger()
        assert _settles(window.workspace, 2000), "The workspace never comes to rest"
    checks = recall_is_fresh, basins_is_fresh, mal_is_fresh, experiments_is_fresh
    project = window.document.project
    is_fresh = dict(zip(WORKSPACES, checks, strict=True))[project.workspace]
    assert is_fresh(window.workspace, project), f"{project.workspace} shows a stale result"


def assert_history_is_whole(document, opened):
    history, latest = document.history, document.project
    steps = history.index()
    with QSignalBlocker(document):  # the window need not show each step on the way
        history.setIndex(0)
        first = document.project
        history.setIndex(steps)
        last = document.project
    document.changed.emit()  # if this changes the workspace, a half-typed number is entered
    assert_same(without_views(first), without_views(opened), "After undoing everything")
    assert_same(without_views(last), without_views(latest), "After redoing everything")
