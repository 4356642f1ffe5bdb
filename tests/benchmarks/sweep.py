"""The paper's Figs. 3 to 6, on one thread and on two."""

import os
import time

from bamstudio.experiments.capacity import CapacityStudy, paper_figure


def figures(threads):
    os.environ["BAMSTUDIO_THREADS"] = str(threads)
    seconds = []
    for number in (3, 4, 5, 6):
        start = time.perf_counter()
        paper_figure(number).run()
        seconds.append(time.perf_counter() - start)
    each = ", ".join(f"{part:.1f}" for part in seconds)
    print(f"{threads} of {os.cpu_count()} cores: {sum(seconds):.1f} s ({each})", flush=True)
    return sum(seconds)


if __name__ == "__main__":
    CapacityStudy(load_to=0.1).run()  # compiles, or loads, the loops
    print(f"Two threads are {figures(1) / figures(2):.2f}× one")
