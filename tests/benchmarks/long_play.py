"""The process's memory before and after 20,000 frames.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.long_play
"""

import gc
import tempfile
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from tests.gui.driving import open_window, settle


def memory_over_frames(window):
    sizes = []
    for count in (2_000, 20_000):
        for frame in range(count):
            window.workspace.transport.go_to(frame % (window.workspace.transport.last + 1))
            QApplication.processEvents()
        gc.collect()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    return f"{sizes[0]:.1f} MB before, {sizes[1]:.1f} MB after"


if __name__ == "__main__":
    app = QApplication([])
    with tempfile.TemporaryDirectory() as home:
        window = open_window(Path(home))
        for name in ("recall", "mal"):
            window.show_workspace(name)
            settle(window)
            print(f"20,000 frames of {name}: {memory_over_frames(window)}", flush=True)
        window.close()
