"""Work that the user has to wait for, such as saving, while the window goes on painting."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from bamstudio.gui.widgets.basics import Text, column, configured

_Result = TypeVar("_Result")
_PATIENCE_SECONDS = 0.15  # a box for quicker work would only flicker


class _Waiting(QDialog):
    def __init__(self, parent: QWidget, activity: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("BAM Studio")
        bar = configured(QProgressBar(textVisible=False, maximum=0), accessibleName="Progress")
        layout = column(Text(f"{activity}…", wrap=True), bar, spacing=10)
        layout.setContentsMargins(18, 16, 18, 18)
        self.setLayout(layout)
        self.setMinimumWidth(320)

    def reject(self) -> None:
        """Only the end of the work closes it, so that no edit comes between."""


def wait_for(parent: QWidget, activity: str, work: Callable[[], _Result]) -> _Result:
    """What `work` returns or raises, worked out off the GUI thread."""
    with ThreadPoolExecutor(1, "bamstudio-file") as pool:
        future = pool.submit(work)
        if wait([future], _PATIENCE_SECONDS).not_done:
            box = _Waiting(parent, activity)
            watch = QTimer(box, interval=15)
            watch.timeout.connect(lambda: box.accept() if future.done() else None)
            watch.start()
            box.exec()
            watch.stop()
            box.deleteLater()
        return future.result()
