"""The most processor time between two chances to cancel, early in the largest jobs."""

import sys
import time
import traceback
from contextlib import suppress
from itertools import islice

import numpy as np

import bamstudio as bs
from bamstudio.core.memo import forget_all
from bamstudio.core.work import Cancelled, cancellable
from bamstudio.memories.model import Model
from bamstudio.patterns.text import encode_text
from bamstudio.project.cue import Cue
from bamstudio.project.pairs import Pairs
from bamstudio.results.recall import recall_of
from tests.project.projects import changed
from tests.stress.runs import warm_up

SECONDS = 10
rng = np.random.default_rng(0)


def bits(count, side):
    return (rng.integers(2, size=(count, side, side), dtype=np.int8) * 2 - 1).astype(np.float32)


def words(count):
    return np.array(
        [encode_text("".join(w), 8) for w in rng.choice(list("abcdefghij"), (count, 8))]
    )


def one_layer(**choices):
    return changed(Model(network=bs.Hopfield()), **choices)


JOBS = {
    "Pseudoinverse of 5,000 pairs": (
        lambda: bits(5000, 28),
        Model(network=bs.BAM(learning="pseudoinverse")),
    ),
    "1,000 words": (
        lambda: words(1000),
        Model(network=bs.BAM(kernel=bs.String()), method="lowest"),
    ),
    "100,000 words": (
        lambda: words(100_000),
        Model(network=bs.BAM(kernel=bs.String()), method="lowest"),
    ),
    "Steepest, 2,000 × 16,384": (lambda: bits(2000, 128), one_layer(method="steepest")),
    "Storkey, 4,096 units": (lambda: bits(500, 64), one_layer(learning="storkey")),
    "Damage, 4,096 units": (lambda: bits(500, 64), one_layer(cut=0.5, method="glauber")),
    "Stochastic, 4,096 × 65,536": (
        lambda: bits(4096, 256),
        Model(network=bs.BAM(), method="stochastic", self_paired=True),
    ),
    "Grey flips, 60,000 pairs": (
        lambda: bits(60_000, 28) / 2,
        Model(network=bs.BAM(kernel=bs.Polynomial()), self_paired=True),
    ),
    "Attention, 4,096 × 65,536": (
        lambda: bits(4096, 256) / 2,
        Model(network=bs.ModernHopfield(), method="continuous"),
    ),
}


def longest_wait(project):
    """The longest wait, the whole time, and the functions between which that wait fell."""
    times, places, end = [time.process_time()], ["the start"], time.monotonic() + SECONDS

    def progress(done, partial=None):
        frames = (frame.f_code for frame, _ in traceback.walk_stack(None))
        ours = (
            it for it in frames if "bamstudio" in it.co_filename and "core" not in it.co_filename
        )
        places.append(" in ".join(code.co_name for code in islice(ours, 3)))
        times.append(time.process_time())
        if time.monotonic() > end:
            raise Cancelled

    with suppress(Cancelled), cancellable(lambda: progress(0)):
        recall_of(project, progress)
    waits = np.diff([*times, time.process_time()])
    return waits.max(), waits.sum(), [*places, "the end"][waits.argmax() :][:2]


if __name__ == "__main__":
    warm_up()  # loading a library happens once, and cannot be cancelled
    for name, (make, model) in JOBS.items():
        if any(word in name for word in sys.argv[1:] or [""]):
            X = make()
            pairs = Pairs.of(X, X, [str(row) for row in range(len(X))])
            wait, took, (before, after) = longest_wait(
                bs.Project(pairs=pairs, model=model, cue=Cue(pair=0, noise=0.1))
            )
            print(
                f"{name}: {wait:.2f} s, in {took:.1f} s of work, from {before} to {after}",
                flush=True,
            )
            forget_all()
