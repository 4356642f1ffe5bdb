import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from tests.gui.driving import open_window


@pytest.fixture(autouse=True)
def _collect_on_the_gui_thread():
    """As in the real program, since Qt objects must not be collected by a worker."""
    gc.disable()
    yield
    gc.collect()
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
