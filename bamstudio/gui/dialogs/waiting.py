"""Work that the user has to wait for, such as saving, while the window goes on painting."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QWidget

from bamstudio.core.errors import InputError
from bamstudio.core.work import cancellable
from bamstudio.gui.widgets.basics import Text, column, configured, row

_Result = TypeVar("_Result")
_PATIENCE_SECONDS = 0.15  # a box for quicker work would only flicker


def wait_for(parent: QWidget, activity: str, work: Callable[[], _Result]) -> _Result:
    """What `work` returns or raises, worked out off the GUI thread. No edit can come between.

    If the user cancels, this raises InputError at once, and the work replaces no file.
    """
    cancelled = threading.Event()
    pool = ThreadPoolExecutor(1, "bamstudio-file")
    future = pool.submit(cancellable(cancelled.is_set)(work))
    if wait([future], _PATIENCE_SECONDS).not_done:
        _show_until_done(parent, activity, future)
    is_done = future.done()
    cancelled.set()
    pool.shutdown(wait=is_done)
    if not is_done:
        raise InputError(f"{activity} was cancelled")
    return future.result()


def _show_until_done(parent: QWidget, activity: str, future: Future[Any]) -> None:
    box = configured(QDialog(parent), windowTitle="BAM Studio", minimumWidth=320)
    bar = configured(QProgressBar(textVisible=False, maximum=0), accessibleName="Progress")
    cancel = QPushButton("Cancel", autoDefault=False)
    cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Esc cancels, but a stray Space does not
    cancel.clicked.connect(box.reject)
    layout = column(Text(f"{activity}…", wrap=True), bar, row(None, cancel), spacing=10)
    layout.setContentsMargins(18, 16, 18, 14)
    box.setLayout(layout)
    watch = QTimer(box, interval=15)
    watch.timeout.connect(lambda: box.accept() if future.done() else None)
    watch.start()
    box.exec()
    watch.stop()
    box.deleteLater()
