"""Set BAMSTUDIO_ACTIONS for a longer run of each seed."""

import os
import random
import threading

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

import bamstudio as bs
from bamstudio.project.archive import as_plain
from bamstudio.project.memo import forget_all
from bamstudio.project.recall import recall_of
from tests.gui.driving import image_folder, press, settle, wait_until
from tests.gui.monkey import Monkey

ACTIONS = int(os.environ.get("BAMSTUDIO_ACTIONS", "100"))


@pytest.fixture
def any_files(monkeypatch, tmp_path):
    """The file dialogs offer good files, bad files or nothing."""
    pick, folder = random.Random(0).choice, image_folder(tmp_path / "images", 4)
    (tmp_path / "ragged.csv").write_text("1,0,1\n1,0\n")
    (tmp_path / "table.csv").write_text("a,1,0,1,0,1,0\nb,1,1,1,0,0,0\n")
    readable = [str(tmp_path / name) for name in ("ragged.csv", "table.csv", "images/d1.png")]
    saved = str(tmp_path / "saved")
    for name, answer in {
        "getOpenFileName": lambda *_: (pick([f"{saved}.bam", readable[0], ""]), ""),
        "getSaveFileName": lambda *_: (pick([saved, ""]), ""),
        "getOpenFileNames": lambda *_: ([pick(readable)], ""),
        "getExistingDirectory": lambda *_: pick([str(folder), ""]),
    }.items():
        monkeypatch.setattr(QFileDialog, name, answer)


def without_views(project):
    """What is on show, and what training left behind, are no edits."""
    plain = project.replace(
        workspace="recall",
        learned=None,
        basins=project.basins.replace(view="map"),
        mal=project.mal.replace(view="settling", by="sweep"),
        experiments=project.experiments.replace(study="capacity", focus={}),
    )
    return as_plain(plain, arrays := {}), {name: a.tobytes() for name, a in arrays.items()}


def assert_recall_is_fresh(window):
    press(window, "Ctrl+1")
    recall, project = window.workspace, window.document.project
    recall.stage.tabs.setCurrentIndex(0)
    recall.refresh_soon()
    settle(window).transport.go_to(recall.transport.last)
    forget_all()
    try:
        expected = recall_of(project).trace
    except bs.InputError as error:
        assert str(error) in recall.stage.message.text()
    else:
        assert np.array_equal(recall.stage.layers["x"].tile.values, expected.x)
    assert np.array_equal(recall.cue.grid.tile.values, project.cue.values(project.pairs))


def assert_history_is_whole(window, opened):
    history, latest = window.document.history, window.document.project
    steps = history.index()
    history.setIndex(0)
    assert without_views(window.document.project) == without_views(opened)
    history.setIndex(steps)
    assert without_views(window.document.project) == without_views(latest)


@pytest.mark.timeout(300 + ACTIONS)
@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("seed", range(4))
def test_random_actions(window, any_files, seed):
    document, opened = window.document, [window.document.project]
    document.opened.connect(lambda: opened.__setitem__(0, document.project))
    for round_ in range(ACTIONS // 50):
        monkey = Monkey(window, 1000 * seed + round_)
        press(window, f"Ctrl+{(seed + round_) % 4 + 1}")
        try:
            for _ in range(50):
                monkey.act()
        finally:
            monkey.stop()
            print(round_, monkey.log)
        assert_recall_is_fresh(window)
        assert_history_is_whole(window, opened[0])


def test_closing_while_busy_leaves_nothing_running(window):
    for number in "234":
        press(window, f"Ctrl+{number}")
    wait_until(lambda: any(lane.busy for lane in window.workspace.lanes))
    assert window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("bamstudio")]
    assert not [timer for timer in window.findChildren(QTimer) if timer.isActive()]
