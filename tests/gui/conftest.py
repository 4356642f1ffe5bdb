import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog

from tests.gui.driving import open_window


@pytest.fixture(autouse=True)
def _collect_on_the_gui_thread():
    """As in the real program, since Qt objects must not be collected by a worker."""
    gc.disable()
    gc.freeze()  # so that the collection searches only what this test has made
    yield
    gc.collect()
    gc.unfreeze()
    gc.enable()


@pytest.fixture
def window(qtbot, tmp_path):
    """The real window at 1280×720, on the opening example, paused at the end of its run."""
    window = open_window(tmp_path / "home")
    yield window
    if window.isVisible():
        window.document.history.setClean()
        window.close()
    window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def files(monkeypatch):
    """The paths that the user will pick in the system's file dialogs, in turn."""
    picks = []
    for name, shaped in {
        "getOpenFileName": lambda path: (path, ""),
        "getSaveFileName": lambda path: (path, ""),
        "getOpenFileNames": lambda path: ([path], ""),
        "getExistingDirectory": lambda path: path,
    }.items():
        monkeypatch.setattr(QFileDialog, name, lambda *_, shaped=shaped: shaped(str(picks.pop(0))))
    return picks
