"""The paper's Figs. 3 to 6 on one thread and on two, and how soon each study can be cancelled.

Usage: python -m tests.benchmarks.sweep
"""

import contextlib
import os
import time

import bamstudio as bs
from bamstudio.core.work import Cancelled
from bamstudio.studies.capacity import PAPER_FIGURES, paper_figure

LONG_STUDIES = {
    "Fig. 3": paper_figure(3),
    "Capacity at 1,024 units": bs.CapacityStudy(units_x=1024, units_y=1024, load_from=1.5),
    "Association": bs.AssociationStudy(draws=10_000),
    "MAL recognition": bs.RecognitionStudy(trials=1000),
}


def figures(threads):
    os.environ["BAMSTUDIO_THREADS"] = str(threads)
    seconds = []
    for number in PAPER_FIGURES:
        start = time.perf_counter()
        paper_figure(number).run()
        seconds.append(time.perf_counter() - start)
    each = ", ".join(f"{part:.1f}" for part in seconds)
    print(f"{threads} of {os.cpu_count()} cores: {sum(seconds):.1f} s ({each})", flush=True)
    return sum(seconds)


def cancelling(study, after):
    """The seconds from the wish to stop until the study returns."""
    wish = time.perf_counter() + after

    def progress(done, partial=None):
        if time.perf_counter() > wish:
            raise Cancelled

    with contextlib.suppress(Cancelled):
        study.run(progress)
    return time.perf_counter() - wish


if __name__ == "__main__":
    bs.CapacityStudy(load_to=0.1).run()  # compiles, or loads, the loops
    bs.RecognitionStudy(trials=1).run()
    print(f"Two threads are {figures(1) / figures(2):.2f}× one")
    for name, study in LONG_STUDIES.items():
        worst = max(cancelling(study, after) for after in (0.2, 0.5, 0.9, 1.4))
        print(f"{name}: cancelled within {worst:.2f} s, the worst of four tries", flush=True)
