"""The processor time of one settle, beside the preset's statement in plain NumPy.

python -m tests.benchmarks.mal
"""

from time import thread_time

import numpy as np

from bamstudio.mal.network import MAL
from bamstudio.patterns.letters import templates
from bamstudio.patterns.variations import named_variations, variation_set

TARGETS = {"paper": (2, 10), "elastic": (10, 10), "guided": (1000 / 60, 5)}  # ms, and the ratio


def median_ms(function, items, repeats=3):
    """The median over the items of each one's best time."""

    def once(item):
        start = thread_time()
        function(item)
        return 1000 * (thread_time() - start)

    return np.median([min(once(item) for _ in range(repeats)) for item in items])


def main():
    moderate = named_variations()["moderate"]
    images, _ = variation_set(templates(), moderate, 1, seed=1)
    stored = {"guided": variation_set(templates(), moderate, 5)}
    met = True
    print("| preset | stored | one settle | plain NumPy | ratio |\n|---|---|---|---|---|")
    for preset, (target, least_ratio) in TARGETS.items():
        net = MAL(preset).fit(*stored.get(preset, [templates()]))
        statement = net.preset.fit(net.letters, net.labels, compiled=False)
        ours, plain = median_ms(net.settle, images), median_ms(statement.run, images, 1)
        ratio = plain / ours
        print(
            f"| `{preset}` | {len(net.letters)} | {ours:.2f} ms | {plain:.0f} ms | {ratio:.0f}× |"
        )
        met &= ours < target and ratio >= least_ratio
    raise SystemExit(0 if met else "A speed target was missed")


if __name__ == "__main__":
    main()
