"""Cancelled work that is slow to stop holds nothing up."""

import os
import subprocess
import sys
import threading
from concurrent.futures import wait
from functools import partial

import pytest

from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.widgets.gesture import gesture
from tests.gui.driving import pause, wait_until


def start_stubborn_job(queue):
    started, release = threading.Event(), threading.Event()
    queue.submit(lambda progress: (started.set(), release.wait(60), "stale"))
    wait_until(started.is_set)
    return release


def test_a_newer_job_overtakes_a_cancelled_one(window):
    queue, results = window.workspace.queue("Testing"), []
    queue.finished.connect(results.append)
    release = start_stubborn_job(queue)
    try:
        for number in range(50):
            queue.submit(lambda progress, number=number: number)
        wait_until(lambda: results, 20)
    finally:
        release.set()
    pause(0.05)
    assert results == [49]


def test_jobs_that_write_files_stay_in_turn(window):
    queue = JobQueue(window)
    release, saw = start_stubborn_job(queue), []
    queue.submit(lambda progress: saw.append(release.is_set()))
    pause(0.4)
    release.set()
    wait_until(lambda: saw)
    assert saw == [True]


def test_the_program_ends_without_waiting_for_cancelled_work(tmp_path):
    script = """
import threading
from PySide6.QtCore import QTimer
from bamstudio.gui import app
def start_and_close():
    window = next(w for w in app.QApplication.topLevelWidgets() if isinstance(w, app.Window))
    started = threading.Event()
    window.workspace.queue("").submit(lambda progress: (started.set(), threading.Event().wait()))
    started.wait()
    window.close()
QTimer.singleShot(100, app.application(), start_and_close)
app.run(None)
"""
    home = {**os.environ, "BAMSTUDIO_HOME": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", script], env=home, timeout=90).returncode == 0


@pytest.mark.parametrize("is_stopped", [False, True])
def test_in_a_drag_the_running_job_shows_its_result_before_the_newest_starts(window, is_stopped):
    queue, results = window.workspace.queue("Testing"), []
    queue.finished.connect(results.append)
    release = start_stubborn_job(queue)
    gesture.begin()
    for number in range(3):
        queue.when_free(partial(queue.submit, lambda progress, number=number: number))
    gesture.end()
    if is_stopped:
        queue.stop()
    release.set()
    wait(queue._unfinished)
    wait_until(lambda: not queue.busy)
    pause(0.4)
    assert results == ([] if is_stopped else [(None, True, "stale"), 2])


def test_in_a_drag_a_job_that_shows_nothing_is_soon_overtaken(window):
    queue, results = window.workspace.queue("Testing"), []
    queue.finished.connect(results.append)
    release = start_stubborn_job(queue)
    gesture.begin()
    queue.when_free(partial(queue.submit, lambda progress: "new"))
    try:
        wait_until(lambda: results, 20)
    finally:
        gesture.end()
        release.set()
    assert results == ["new"]
