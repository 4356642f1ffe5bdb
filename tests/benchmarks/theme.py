"""A change of theme or text size, in a new window and after long use.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.theme [ROUNDS] [--profile]

A round opens every example, lesson and study, and shows every view and the large dialogs.
"""

import argparse
import gc
import tempfile
from pathlib import Path
from time import perf_counter, thread_time

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QTabBar

from bamstudio.gui.dialogs.help import show_manual
from bamstudio.project.course import further_examples, lessons
from bamstudio.project.document import WORKSPACES
from tests.benchmarks.sampling import profile
from tests.gui.driving import open_example, open_window, pause, settle


def use(window):
    for path in (*lessons(), *further_examples()):
        window.document.history.setClean()
        window.files.open(path)
        pause(0.2)
    open_example(window, "next-digit")
    for name in WORKSPACES:
        window.show_workspace(name)
        for bar in window.workspace.findChildren(QTabBar):
            for index in (*range(bar.count()), 0):
                bar.setCurrentIndex(index)
                pause(0.2)
    open_example(window, "next-digit")
    window.transfers.export_figure()
    window.transfers.list_figures()
    window.courses.show_gallery()
    show_manual(window, "recall.md")
    pause(1)
    for dialog in window.findChildren(QDialog):
        dialog.reject()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()


def switch(action):
    """The seconds on the clock and on the window's own thread, until it is painted again."""
    start, cpu = perf_counter(), thread_time()
    action.trigger()
    for _ in range(3):
        QApplication.processEvents()
    return perf_counter() - start, thread_time() - cpu


def report(window, when):
    settle(window)
    for label, action in (("theme", window.appearance.dark), ("text", window.appearance.large)):
        seconds, cpu = np.max([switch(action) for _ in range(4)], axis=0)
        times = f"at most {seconds:.2f} s, {cpu:.2f} s of processor time"
        print(f"{when}, {len(QApplication.allWidgets()):,} widgets, {label}: {times}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rounds", nargs="?", type=int, default=2)
    parser.add_argument("--profile", action="store_true", help="show where the time goes")
    asked = parser.parse_args()
    app = QApplication([])
    gc.disable()
    with tempfile.TemporaryDirectory() as home:
        window = open_window(Path(home))
        report(window, "New")
        for number in range(asked.rounds):
            use(window)
            report(window, f"Round {number + 1}")
        if asked.profile:
            with profile(15):
                report(window, "Profiled")
        window.document.history.setClean()
        window.close()
