"""Start-up beside a bare script with pyqtgraph, numba and one plot; and with an empty cache.

xvfb-run python -m tests.benchmarks.startup [--profile]
"""

import argparse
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
"""
END = "import os; os._exit(0)"
BARE = """
import numba, pyqtgraph
window = pyqtgraph.plot([1, 3, 2])
"""
OURS = """
from bamstudio.cli import load_gui
window = load_gui().open_window(None)
"""
PROFILED = f"""
from tests.benchmarks.sampling import profile
with profile():
    exec({OURS + SHOWN!r})
"""
PLAYING = """
import os
from bamstudio.cli import load_gui
from PySide6.QtWidgets import QApplication
window = load_gui().open_window(None)
while not window.workspace.transport.playing:
    QApplication.processEvents()
os._exit(0)
"""
EXPORT = """
import os
from bamstudio.cli import main
from bamstudio.project.document import examples
main(["export", str(examples()[0]), "--out", os.environ["BAMSTUDIO_HOME"] + "/recall.pdf"])
"""
RECALL = """
import bamstudio as bs
bs.BAM().fit([[1, 0, 1, 0], [0, 1, 0, 1]], [[1, 0], [0, 1]]).recall([1, 0, 1, 1])
"""


def seconds(script, cold=False):
    with tempfile.TemporaryDirectory() as home:
        own = {"BAMSTUDIO_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
        environment = os.environ | own | ({"NUMBA_CACHE_DIR": home} if cold else {})
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", script], check=True, env=environment)
        return time.perf_counter() - start


def medians(first, second, repeats=5):
    return np.median([[seconds(*first), seconds(*second)] for _ in range(repeats)], axis=0)


def print_times():
    subprocess.run([sys.executable, "-m", "bamstudio.memories.compiled_loops.warm_up"], check=True)
    ours, bare = medians([OURS + SHOWN + END], [BARE + SHOWN + END])
    print(f"The window is painted: {ours:.2f} s; the bare script, {bare:.2f} s: {ours / bare:.2f}×")
    for name, script in {"A recall plays": PLAYING, "Export": EXPORT, "Python": RECALL}.items():
        cold, warm = medians([script, True], [script], 3)
        print(f"{name}: {cold:.2f} s with an empty cache, {warm:.2f} s warm: {cold / warm:.2f}×")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--profile", action="store_true", help="show where a launch's time goes")
    if parser.parse_args().profile:
        seconds(OURS + SHOWN + END)  # writes any missing .pyc files
        seconds(PROFILED + END)
    else:
        print_times()
