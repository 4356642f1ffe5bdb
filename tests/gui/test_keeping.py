"""A stray key, a step to the next lesson or a spoilt lock loses no work."""

import os
import socket

import pytest

import bamstudio as bs
from bamstudio.project.course import lessons
from tests.gui.driving import answer, click, named, press, settle

EDITOR_KEYS = ("I", "Shift+Right", "Shift+Up")
LIST_KEYS = ("O", "Ctrl+D", "Ctrl+Down", "Ctrl+Shift+N", "Del")


def keys_that_edit(window):
    edited = []
    for key in (*EDITOR_KEYS, *LIST_KEYS):
        before = window.document.project.pairs
        press(window, key)
        settle(window)
        if window.document.project.pairs != before:
            edited.append(key)
            press(window, "Ctrl+Z")
            settle(window)
    return tuple(edited)


def test_editing_keys_work_only_where_their_panel_is_on_show(window):
    assert not window.workspace.editor.isVisible()
    press(window, "F5")
    assert keys_that_edit(window) == ()
    press(window, "F5")
    assert keys_that_edit(window) == LIST_KEYS
    assert window.workspace.editor.isVisible()  # a blank pair has opened it
    assert keys_that_edit(window) == (*EDITOR_KEYS, *LIST_KEYS)
    press(window, "F5")
    assert keys_that_edit(window) == ()


def test_mals_pad_and_list_cannot_be_changed_while_hidden(window):
    press(window, "Ctrl+3")
    press(window, "U")
    mal = settle(window)
    commands = mal.drawing.clear, mal.letters.add, mal.letters.delete
    assert all(command.isEnabled() for command in commands)
    press(window, "F5")
    press(window, "S")
    settle(window)
    assert not any(command.isEnabled() for command in commands)


@pytest.mark.parametrize(
    "change",
    [
        lambda it: {"export": it.export.replace(caption="Mine")},
        lambda it: {"export": it.export.replace(rename={"Energy": "E"})},
        lambda it: {"experiments": it.experiments.replace(classification={"seed": 3})},
        lambda it: {"basins": it.basins.replace(radius={"trials": 7})},
        lambda it: {"mal": it.mal.replace(relevance={"each": 3})},
        lambda it: {"cue": it.cue.masked(it.pairs.x[0] > 0, 1)},
    ],
)
def test_moving_to_another_lesson_asks_before_dropping_work(window, change):
    window.files.open(lessons()[3])
    window.document.edit("Mine", **change(window.document.project))
    title = settle(window).document.project.title
    for move in (
        lambda: click(named(window, "Next lesson")),
        lambda: press(window, "Ctrl+PgUp"),
    ):
        asked = answer("Cancel")
        move()
        assert asked and window.document.project.title == title


@pytest.mark.parametrize(
    "lock", ["", "4321\nbamstudio\nanother-machine\nabc\ndef\n", "{pid}\n\n{host}\n"]
)
def test_a_lock_that_no_window_holds_hides_no_recovery(window, tmp_path, lock):
    (folder := tmp_path / "home" / "autosave").mkdir(parents=True)
    state = {"classification": {"folder": tmp_path / "scans"}}
    bs.Project(note="Unsaved", experiments=state).save(folder / "a.bam")
    (folder / "a.lock").write_text(lock.format(pid=os.getpid(), host=socket.gethostname()))
    answer("Recover")
    window.files.offer_recovery()
    project = window.document.project
    assert project.note == "Unsaved"
    assert project.experiments.classification.folder == str(tmp_path / "scans")
