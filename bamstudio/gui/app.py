"""Starts the window."""

import gc
import os
import signal
import sys
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QStandardPaths, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from bamstudio.core.files import asset
from bamstudio.gui.dialogs.fault import FaultReporter
from bamstudio.gui.window import Window
from bamstudio.project.document import Project, examples

_NO_DISPLAY = (
    "bamstudio: no window can open, since there is no display or Qt lacks a system library. "
    "Start it from a desktop or with ssh -X, and see the README for the libraries. "
    "The commands in `bamstudio --help` need no display."
)


def _explain_no_display(kind: QtMsgType, context: object, message: str) -> None:
    """Qt aborts the process as soon as this returns from a fatal message."""
    if kind == QtMsgType.QtFatalMsg:
        print(_NO_DISPLAY, file=sys.stderr, flush=True)
        os._exit(1)


def open_window(path: Path | None) -> Window:
    """The window on a project, or on the first example."""
    path = path or examples()[0]
    project = Project.load(path)
    qInstallMessageHandler(_explain_no_display)
    app = QApplication(["bamstudio"])
    qInstallMessageHandler(None)
    app.setApplicationName("BAM Studio")
    app.setWindowIcon(QIcon(str(asset("icon.svg"))))
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = Window(Path(os.environ.get("BAMSTUDIO_HOME") or home))
    window.files.take(project, path)
    window.show()
    return window


def run(path: Path | None) -> int:
    sys.setswitchinterval(0.001)  # so that the window stays live while numba compiles
    window = open_window(path)
    sys.excepthook = FaultReporter(window).report
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would swallow Ctrl+C
    # Qt objects must die on the GUI thread, so cycles are collected there and nowhere else.
    gc.freeze()  # what has loaded by now is never garbage, so full collections can skip it
    _collector = GarbageCollector(interval=1.0)
    QTimer.singleShot(0, window.files.offer_recovery)
    return QApplication.exec()
