"""Frames a second of the MAL workspace beside a bare pyqtgraph curve.

The flat map has every layer on, and the tilted one has the usual layers.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.mal_frames
"""

import tempfile
from pathlib import Path
from time import perf_counter
from typing import get_args

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

from bamstudio.patterns.letters import ALPHABET
from bamstudio.project.mal import Camera, MalState, Overlay
from tests.gui.driving import open_window, pause, settle

TARGET, TILTED_TARGET = 60, 30
FRAMES = 120


def rate(show):
    """The best of three passes, in each of which every frame is painted before the next."""

    def once():
        start = perf_counter()
        for frame in range(FRAMES):
            show(frame)
            QApplication.processEvents()
            QApplication.processEvents()
        return FRAMES / (perf_counter() - start)

    return max(once() for _ in range(3))


def bare_rate(size):
    plot = pg.PlotWidget()
    plot.resize(*size)
    plot.show()
    curve, x = plot.plot(antialias=True), np.linspace(0, 20, 1000)
    pause(0.3)
    result = rate(lambda frame: curve.setData(x, np.sin(x + frame / 10)))
    plot.close()
    plot.deleteLater()
    return result


def playback_rate(window, state, turning=False):
    """Over the moments that playback at 60 frames a second would show, from the start."""
    window.document.edit("Benchmark", mal=state, workspace="mal")
    workspace = settle(window)
    pause(0.3)
    times = np.r_[0, np.cumsum(workspace.settling.scene.seconds())]
    positions = np.interp(np.arange(FRAMES) / TARGET % times[-1], times, np.arange(len(times)))
    navigation = workspace.settling.navigation
    navigation.dragging = turning

    def show(frame):
        navigation.camera = navigation.camera.turned(turning, 0)
        workspace.transport._move(positions[frame])

    return rate(show)


def main():
    app = QApplication([])
    cases = {
        "A and B, `paper`": MalState(),
        "26, `elastic`": MalState().storing(ALPHABET, "elastic"),
        "26, `guided`": MalState().storing(ALPHABET, "guided"),
    }
    slowest = np.inf
    print("| window | letters | by sweep | by particle | tilted | turning | bare curve |")
    print("|---|---|---|---|---|---|---|")
    for size in ((1280, 720), (1920, 1080)):
        bare = bare_rate(size)
        with tempfile.TemporaryDirectory() as home:
            window = open_window(Path(home), size=size)
            for name, state in cases.items():
                rates = [
                    playback_rate(window, state.replace(by=by, layers=get_args(Overlay)))
                    for by in ("sweep", "particle")
                ]
                tilted = state.replace(camera=Camera(tilted=True))
                rates += [playback_rate(window, tilted, turning) for turning in (False, True)]
                slowest = min(slowest, min(rates[:2]) / TARGET, min(rates[2:]) / TILTED_TARGET)
                cells = " | ".join(f"{value:.0f}" for value in (*rates, bare))
                print(f"| {size[0]}×{size[1]} | {name} | {cells} |")
            window.document.history.setClean()
            window.close()
    app.quit()
    raise SystemExit(0 if slowest >= 1 else "A target was missed")


if __name__ == "__main__":
    main()
