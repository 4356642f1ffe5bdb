"""The time of one settle with 26 letters stored, beside plain NumPy.

python -m tests.benchmarks.mal
"""

from functools import partial
from time import perf_counter

import numpy as np

from bamstudio.mal.network import MAL
from bamstudio.patterns.letters import templates
from bamstudio.patterns.variations import named_variations, variation_set
from tests.mal import reference

TARGETS = {"paper": 2, "elastic": 10}  # milliseconds
LEAST_RATIO = 10


def median_ms(function, items, repeats=3):
    """The median over the items of each one's best time."""

    def once(item):
        start = perf_counter()
        function(item)
        return 1000 * (perf_counter() - start)

    return np.median([min(once(item) for _ in range(repeats)) for item in items])


def numpy_twin(net):
    if net.preset.kind == "paper":
        return partial(reference.paper_moves, net.preset, net.landscape())
    shapes = [reference.elastic_shape(net.preset, letter) for letter in net.letters]
    return partial(reference.elastic_settle, net.preset, net.letters, shapes)


def main():
    images, _ = variation_set(templates(), named_variations()["moderate"], 1)
    met = True
    print("| preset | one settle | plain NumPy | ratio | one frame's data |\n|---|---|---|---|---|")
    for preset, target in TARGETS.items():
        net = MAL(preset).fit(templates())
        ours, plain = median_ms(net.settle, images), median_ms(numpy_twin(net), images)
        run = net.settle(images[1])
        frame = median_ms(run.frame, range(run.last_frame()))
        ratio = plain / ours
        print(f"| `{preset}` | {ours:.2f} ms | {plain:.0f} ms | {ratio:.0f}× | {frame:.2f} ms |")
        met &= ours < target and ratio >= LEAST_RATIO
    raise SystemExit(0 if met else "A speed target was missed")


if __name__ == "__main__":
    main()
