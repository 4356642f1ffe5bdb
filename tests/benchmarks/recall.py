"""Recall against hopfieldkit, and against the same formulas in NumPy, one cue at a time."""

from functools import partial

import numpy as np
from hopfieldkit import HopfieldNetwork

import bamstudio as bs
from bamstudio.core.work import thread_count
from bamstudio.memories.methods import PAPER_METHODS
from bamstudio.patterns.noise import flip_bits
from tests.benchmarks.timing import best_time
from tests.memories import reference


def hopfield(rng):
    X = reference.bipolar(rng, 50, 1024)
    cues = flip_bits(X[:20], 102, rng)
    ours, peer = bs.Hopfield().fit(X), HopfieldNetwork(1024)
    peer.fit(X)
    np.testing.assert_array_equal(ours.recall(cues[0]).x, peer.recall(cues[0]))
    mine = best_time(lambda: [ours.recall(cue) for cue in cues]) / len(cues)
    theirs = best_time(lambda: [peer.recall(cue) for cue in cues]) / len(cues)
    print(
        f"Hopfield, one traced recall: {mine * 1e3:.2f} ms, "
        f"hopfieldkit {theirs * 1e3:.2f} ms, {theirs / mine:.0f}×"
    )


def per_cue(kernel, X, Y, cues, method, rng):
    return [reference.recall((kernel, kernel), (X, Y), cue, method, rng) for cue in cues]


def batches(rng):
    X, Y = reference.bipolar(rng, 48, 32), reference.bipolar(rng, 48, 32)
    cues = flip_bits(X[rng.integers(48, size=20_000)], 6, rng).astype(np.float32)
    for kernel in (bs.Polynomial(), bs.RBF()):
        memory = bs.BAM(kernel).fit(X, Y)
        for method in PAPER_METHODS:
            mine = best_time(partial(memory.recall_many, x=cues, method=method)) / len(cues)
            plain = best_time(partial(per_cue, kernel, X, Y, cues[:100], method, rng), 3) / 100
            print(
                f"{kernel.title():13} {method:11} {mine * 1e6:6.2f} µs a cue, "
                f"NumPy {plain * 1e6:6.0f} µs, {plain / mine:.0f}×"
            )


if __name__ == "__main__":
    print(f"{thread_count()} threads")
    batches(np.random.default_rng(0))
    hopfield(np.random.default_rng(0))
