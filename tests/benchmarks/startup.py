"""Seconds until the window is painted, beside a bare script with pyqtgraph, numba and one plot.

xvfb-run python -m tests.benchmarks.startup
"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

SHOWN = """
from PySide6.QtTest import QTest
QTest.qWaitForWindowExposed(window)
window.repaint()
import os; os._exit(0)
"""
BARE = """
import numba, pyqtgraph
window = pyqtgraph.plot([1, 3, 2])
"""
OURS = """
from bamstudio.cli.window import load_gui
window = load_gui().open_window(None)
"""


def seconds(script, home):
    start = time.perf_counter()
    environment = {**os.environ, "BAMSTUDIO_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, "-c", script + SHOWN], check=True, env=environment)
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        ours, bare = np.median(
            [[seconds(s, home) for s in (OURS, BARE)] for _ in range(25)], axis=0
        )
    print(f"The window: {ours:.2f} s. The bare script: {bare:.2f} s. Ratio {ours / bare:.2f}")
