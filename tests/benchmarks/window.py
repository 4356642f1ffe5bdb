"""Drags and stalls in the real window, as ratios to the frame of a bare pyqtgraph curve.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.window [ROW ...] [--profile ROW]

A drag moves on as soon as its last change has been painted. Its figure is the median time from a
change until then, which for a slow recall is until its first steps and on the Plane until its
coarse map. The processor time counts all threads, and is steadier on a busy machine.
"""

import argparse
import cProfile
import gc
import pstats
import subprocess
import sys
import tempfile
import threading
import traceback
from collections import Counter, deque
from functools import partial
from itertools import pairwise
from pathlib import Path
from time import perf_counter, process_time, thread_time
from unittest.mock import patch

import numpy as np
import pyqtgraph as pg
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.widgets.fields import Slider
from bamstudio.gui.widgets.gesture import gesture
from bamstudio.memories import compiled_loops
from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.digits import digit_sample
from bamstudio.project.cue import UNKNOWN, Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs
from tests.gui.driving import LEFT, activate, cell, open_example, open_window, pause, settle
from tests.patches import patches
from tests.project.projects import changed

SIZE = 1280, 720
STEPS = 30
WAIT = QEventLoop.ProcessEventsFlag.WaitForMoreEvents


def digit_pairs(count):
    """The sample's digits, shifted to make more, each paired with the next."""
    images = binarise(digit_sample().values, -1)
    shifts = [(down, across) for down in range(-3, 3) for across in range(-3, 3)]
    x = np.concatenate([np.roll(images, s, (1, 2)) for s in shifts[: -(-count // len(images))]])[
        :count
    ]
    return Pairs.of(x, np.roll(x, -1, axis=0), [str(index) for index in range(count)])


def clocks():
    return 1000 * np.array([perf_counter(), process_time()])


def painted_after(change, is_shown=lambda: True):
    """The milliseconds, by the clock and of the processor, until a change has been painted."""
    start = clocks()
    change()
    while not is_shown():
        assert clocks()[0] - start[0] < 60_000, "the change was never shown"
        QApplication.processEvents(WAIT)
    QApplication.sendPostedEvents()  # layouts, and then the painting that they ask for
    QApplication.sendPostedEvents()
    QApplication.processEvents()
    return clocks() - start


def bare_frame():
    plot = pg.PlotWidget()
    plot.resize(*SIZE)
    plot.show()
    curve, x = plot.plot(antialias=True), np.linspace(0, 20, 1000)
    pause(0.2)
    times = [painted_after(partial(curve.setData, x, np.sin(x + it / 10))) for it in range(STEPS)]
    plot.close()
    plot.deleteLater()
    return np.median(times, axis=0)


def until_new(result, changes):
    """The times of these changes, each of which is over once a new `result()` is painted."""
    times = []
    for change in changes:
        before = result()
        times.append(painted_after(change, lambda before=before: result() is not before))
    return times


def latest_picture(recall):
    """A function that gives the inputs of the last run of which the stage has shown any steps."""
    queue = recall.queues[0]
    shown = deque([queue.inputs], 1)
    for signal in (queue.partial, queue.finished):
        signal.connect(lambda _: shown.append(queue.inputs))
    return lambda: shown[0]


def slid(slider, places, result):
    gesture.begin()
    times = until_new(result, [partial(slider.setValue, place) for place in places])
    gesture.end()
    return times


def dragged(window, widget, places, timed):
    """Press at the first place, and return the function that times the moves to the others."""
    QTest.mousePress(widget, LEFT, pos=places[0])
    settle(window)

    def drag():
        times = timed([partial(QTest.mouseMove, widget, place) for place in places[1:]])
        QTest.mouseRelease(widget, LEFT, pos=places[-1])
        return times

    return drag


def stroked(window, grid, cells):
    timed = partial(until_new, latest_picture(window.workspace))
    return dragged(window, grid, [cell(grid, *it) for it in cells], timed)


def show(window, project):
    open_example(window, "next-digit")  # equal patterns in new arrays would be slow to compare
    window.document.open(project)
    return settle(window)


def photographs(window, beta=1.0):
    x, model = patches(100, 64), NAMED_MODELS["Modern Hopfield"].model
    model = model.replace(network=model.network.replace(similarity="euclidean", beta=beta))
    pairs = Pairs.of(x, x, [str(index) for index in range(100)])
    cue = Cue(pair=0).masked(np.arange(64 * 64).reshape(64, 64) < 1500, UNKNOWN)
    return show(window, Project(pairs=pairs, model=model, cue=cue))


def digits(window, count):
    open_example(window, "next-digit")
    project = window.document.project
    model = changed(project.model, kernel={"kind": "rbf"})
    return project.replace(pairs=digit_pairs(count), model=model)


# Each row sets the window up, and returns the function that is measured.


def noise(window):
    recall = open_example(window, "next-digit")
    return partial(slid, recall.cue.noise, range(1, STEPS + 1), latest_picture(recall))


def pixel(window, count=None):
    recall = show(window, digits(window, count)) if count else open_example(window, "next-digit")
    recall.folds["editor"].setChecked(True)
    grid = settle(window).editor.grids["x"]
    grid.brush = 1
    rim = [divmod(step, 28) if step < 28 else (step - 27, 27) for step in range(STEPS + 1)]
    return stroked(window, grid, rim)


def beta(window, low, high):
    recall = photographs(window, low)
    slider = next(it for it in recall.model.findChildren(Slider) if it.isVisible())
    first = slider.value()
    slider.show_value(high)
    places = range(first + 1, slider.value() + 1)[:STEPS]
    slider.show_value(low)
    return partial(slid, slider, places, latest_picture(recall))


def mask(window):
    grid = photographs(window).cue.grid
    return stroked(window, grid, [(44, 2 * step + 1) for step in range(STEPS + 1)])


def plane(window):
    basins = open_example(window, "the-plane")
    view, (x, y) = basins.chart_grid.views[0], window.document.project.basins.playground.memories[0]

    def is_shown():
        wanted = window.document.project.basins.playground.memories
        return np.allclose(basins.scene.result.memory.layers["x"].values, wanted)

    def timed(moves):
        times = [painted_after(move, is_shown) for move in moves]
        assert window.document.project.basins.playground.memories[0][1] < y - 0.01 * STEPS
        return times

    places = [view.pixel_at(x, y - 0.02 * step) for step in range(STEPS + 1)]
    return dragged(window, view.canvas.viewport(), places, timed)


def mal(window):
    workspace = show(window, Project(workspace="mal"))
    slider = next(it for it in workspace.model.findChildren(Slider) if it.isVisible())
    places = [(slider.value() + step + 1) % slider.maximum() for step in range(STEPS)]
    return partial(slid, slider, places, lambda: workspace.settling.scene)


def weight(window):
    open_example(window, "three-units")
    window.show_workspace("recall")
    recall = settle(window)
    table = recall.weights.table

    def typing():
        times = []
        for step in range(STEPS):
            table.setCurrentIndex(place := table.model().index(0, 1))
            table.edit(place)
            QTest.keyClicks(field := table.indexWidget(place), str(step + 11))
            QApplication.processEvents()
            enter = partial(QTest.keyClick, field, Qt.Key.Key_Return)
            times += until_new(lambda: recall.run, [enter])
        return times

    return typing


def race(window):
    open_example(window, "next-digit")
    window.document.look("recall", view="compare", compare="method")
    transport = settle(window).transport
    frames = np.linspace(0, transport.last, STEPS).round()
    return lambda: [painted_after(partial(transport.go_to, frame)) for frame in frames]


def stall(window, watch=lambda: None):
    folder = tempfile.TemporaryDirectory()
    digits(window, 60_000).save(path := Path(folder.name) / "large.bam")
    open_example(window, "next-digit")

    def opening():
        beats, timer = [], QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: beats.append((perf_counter(), thread_time())))
        timer.timeout.connect(watch)
        timer.start()
        timer.timeout.emit()
        window.files.open(path)
        while not window.workspace.settled or window.workspace.transport.playing:
            QApplication.processEvents(WAIT)
        timer.timeout.emit()
        timer.stop()
        folder.cleanup()
        assert len(window.workspace.run.pairs) == 60_000
        return [1000 * np.diff(beats, axis=0).max(axis=0)]

    return opening


ROWS = {
    "noise": ("The noise, in the opening example", 1.3, noise),
    "pixel": ("A stored pixel, in the opening example", 1.3, pixel),
    "small-beta": (
        "β from 0.001 to 0.016, 100 photographs",
        2,
        partial(beta, low=1e-3, high=0.016),
    ),
    "large-beta": ("β from 0.016 to 2, 100 photographs", 2, partial(beta, low=0.016, high=2)),
    "mask": ("The mask, 100 photographs", 2, mask),
    "many": ("A stored pixel among 10,000 pairs", 2, partial(pixel, count=10_000)),
    "plane": ("A drag on the Plane", 2, plane),
    "mal": ("A MAL slider", 2, mal),
    "weight": ("A typed weight", 2, weight),
    "race": ("The methods' race, playing", 2, race),
    "stall": ("The longest stall, at 60,000 pairs", 3, stall),
}


def prepared(window, name):
    window.document.history.setClean()
    activate(window)
    return ROWS[name][2](window)


def print_rows(window, names):
    print("| row | ms | slowest | bare frame | ratio | target | processor ms | its ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for name in names:
        settle(window)
        bare = bare_frame()
        times = np.array(prepared(window, name)())
        (label, target, _), (clock, used) = ROWS[name], np.median(times, axis=0)
        print(
            f"| {label} | {clock:.0f} | {times[:, 0].max():.0f} | {bare[0]:.1f} "
            f"| {clock / bare[0]:.1f}× | {target}× | {used:.0f} | {used / bare[1]:.1f}× |",
            flush=True,
        )


def print_profile(window, name, lines):
    """Print where each thread's processor time goes. The row runs once for each."""
    gui, workers, run = cProfile.Profile(thread_time), [], JobQueue._run

    def profiled(*arguments):
        (profile := cProfile.Profile(thread_time)).runcall(run, *arguments)
        workers.append(profile)

    measure = prepared(window, name)
    with patch.object(JobQueue, "_run", profiled):
        measure()
    count = len(gui.runcall(prepared(window, name)))
    for thread, profiles in {"GUI thread": [gui], "workers": workers}.items():
        if profiles:
            stats = pstats.Stats(*profiles)
            print(f"\n{name}, {thread}: {1000 * stats.total_tt / count:.1f} ms a change")
            print("   with callees     own   calls")
            ranked = sorted(stats.stats.items(), key=lambda it: -it[1][3])
            for (file, _, function), (_, calls, own, whole, _) in ranked[:lines]:
                cost = f"{1000 * whole / count:12.2f} {1000 * own / count:10.2f}"
                print(f"{cost} {calls / count:7.1f}  {'/'.join(Path(file).parts[-2:])} {function}")


def queued_time():
    """The seconds for which Linux has kept this thread waiting for a free core."""
    return int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9


def place_of(frame):
    """The innermost function of a thread's stack, and then the two innermost that are ours."""
    codes = [it.f_code for it, _ in traceback.walk_stack(frame)]
    ours = [it for it in codes[1:] if "bamstudio" in it.co_filename]
    return " < ".join(it.co_name for it in [codes[0], *ours[:2]])


def print_stalls(window, lines):
    """Print what the three longest stalls consist of, with samples of each thread's stack."""
    beats, samples, done = [], [], threading.Event()

    def sample():
        while not done.wait(0.002):
            places = {key: place_of(frame) for key, frame in sys._current_frames().items()}
            del places[threading.get_ident()]
            samples.append((perf_counter(), places))

    window.document.history.setClean()
    opening = stall(window, lambda: beats.append((perf_counter(), thread_time(), queued_time())))
    threading.Thread(target=sample).start()
    opening()
    done.set()
    gaps = 1000 * np.diff(beats, axis=0)
    for index in np.argsort(-gaps[:, 0])[:3]:
        (whole, own, queued), start, end = gaps[index], beats[index][0], beats[index + 1][0]
        print(
            f"\nA stall of {whole:.0f} ms: {own:.0f} at work, {queued:.0f} waiting for a core, "
            f"and {whole - own - queued:.0f} waiting for Python's lock or the display"
        )
        spent = Counter()
        for (before, _), (now, places) in pairwise(samples):
            for key, place in places.items():
                if not place.startswith("_worker"):  # an idle one
                    thread = "GUI" if key == threading.get_ident() else "worker"
                    spent[f"{thread}: {place}"] += max(0, min(now, end) - max(before, start))
        for place, seconds in (+spent).most_common(lines):
            print(f"{1000 * seconds:6.0f}  {place}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--profile", action="append", choices=ROWS, metavar="ROW")
    parser.add_argument("--lines", type=int, default=25, help="of each profile")
    asked = parser.parse_args()
    if unknown := set(asked.rows) - set(ROWS):
        parser.error(f"no row is called {', '.join(unknown)}: choose from {', '.join(ROWS)}")
    subprocess.run([sys.executable, "-m", f"{compiled_loops.__name__}.warm_up"], check=True)
    _app = QApplication([])
    with tempfile.TemporaryDirectory() as home:
        # Threads and garbage are handled as in the program, once it has loaded its compiled loops.
        sys.setswitchinterval(0.001)
        window = open_window(Path(home), size=SIZE)
        compiled_loops.if_worthwhile(10)
        gc.freeze()
        _collector = GarbageCollector(interval=1.0)
        if asked.rows or not asked.profile:
            print_rows(window, asked.rows or ROWS)
        for name in asked.profile or ():
            if name == "stall":
                print_stalls(window, asked.lines)
            else:
                print_profile(window, name, asked.lines)
        window.document.history.setClean()
        window.close()


if __name__ == "__main__":
    main()
