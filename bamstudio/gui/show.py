"""The `show` function, which opens the window from a script or a notebook."""

import gc
import os
import signal
import sys
import threading

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QEventLoop, QThread
from PySide6.QtWidgets import QApplication

from bamstudio.core.errors import InputError
from bamstudio.core.plugins import brought_up_to_date
from bamstudio.gui.app import window_on
from bamstudio.gui.dialogs.fault import FaultReporter
from bamstudio.gui.window import Window
from bamstudio.project.from_objects import is_result, project_of
from bamstudio.results.studies import remember_result


class _OpenWindows:
    """A list that keeps open windows alive, and meanwhile collects garbage on the GUI thread."""

    def __init__(self) -> None:
        self.windows: list[Window] = []
        self._was_collecting = True

    def add(self, window: Window) -> None:
        if not self.windows:
            self._was_collecting = gc.isenabled()
            self._collector = GarbageCollector(interval=1.0)
        self.windows.append(window)
        window.closed.connect(lambda: self._remove(window))

    def _remove(self, window: Window) -> None:
        self.windows.remove(window)
        window.deleteLater()
        if not self.windows:
            self._collector.timer.stop()
            if self._was_collecting:
                gc.enable()


_open = _OpenWindows()


def show(thing: object) -> None:
    """Open a memory, a MAL, a study's result or a project in the window.

    The window works on a copy, and offers any parts that you have defined. A script waits until
    the window is closed. In IPython or a notebook, `%gui qt` keeps the prompt free instead.

    Parameters
    ----------
    thing : memory, MAL, result or Project
        A memory or a MAL must have been fitted.

    Examples
    --------
    >>> import bamstudio as bs
    >>> memory = bs.Hopfield().fit([[1, 1, -1, -1], [1, -1, 1, -1]])
    >>> bs.show(memory)  # doctest: +SKIP
    """
    project = project_of(thing)
    _check_can_open()
    window = window_on(brought_up_to_date(project))
    if is_result(thing):  # now, since opening a project forgets all results
        remember_result(window.document.project, thing)
    _open.add(window)
    window.show()
    if not _has_event_loop():
        _wait_until_closed(window)


def _check_can_open() -> None:
    """Raise InputError off the main thread or with no display, where Qt would crash Python."""
    if threading.current_thread() is not threading.main_thread():
        raise InputError("show must be called from the main thread")
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise InputError("There is no display for a window. Save a project or a figure instead")


def _has_event_loop() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    is_hooked = str(getattr(shell, "active_eventloop", "")).startswith("qt")
    return is_hooked or QThread.currentThread().loopLevel() > 0


def _wait_until_closed(window: Window) -> None:
    loop, hook = QEventLoop(), sys.excepthook
    window.closed.connect(loop.quit)
    sys.excepthook = FaultReporter(window).report
    interrupt = signal.signal(signal.SIGINT, lambda *_: window.close())
    try:
        loop.exec()
    finally:
        sys.excepthook = hook
        signal.signal(signal.SIGINT, interrupt)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()  # here, before a thread of the user's does
