"""Classifying all of MNIST against faiss and scikit-learn, with the same threads for all.

Usage: python -m tests.benchmarks.classify [FOLDER]

Every time covers storing the training images and answering the test images. Ours is LeBAM, which
weighs all close neighbours; the peers find only the nearest. faiss gets its bits ready packed.
"""

import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from bamstudio.core.work import thread_count
from bamstudio.memories.classifier import Classifier
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.labelled import load_labelled
from tests.benchmarks.timing import best_time

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "mnist"


def load(folder, binarised):
    data = load_labelled(folder)
    train, test = (part.values.reshape(len(part), -1) for part in (data.train, data.test))
    if binarised:
        train, test = binarise(train, -1), binarise(test, -1)
    return train, np.array(data.train.labels), test


def ours(train, labels, test, rule="lebam"):
    return Classifier(rule).fit(train, labels).predict(test)


def with_faiss(train, labels, test):
    import faiss

    faiss.omp_set_num_threads(thread_count())
    index = faiss.IndexBinaryFlat(8 * train.shape[1])
    index.add(train)
    return labels[index.search(test, 1)[1][:, 0]]


def with_scikit_learn(train, labels, test):
    from sklearn.neighbors import KNeighborsClassifier

    with threadpool_limits(thread_count()):
        return KNeighborsClassifier(1, algorithm="brute").fit(train, labels).predict(test)


def peak_megabytes(folder, binarised):
    """For a whole process that reads the files and classifies."""
    ours(*load(folder, binarised))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def race(name, peer, data, repeats, our_seconds, nearest):
    found = []
    seconds = best_time(lambda: found.append(peer(*data)), repeats)
    print(
        f"  {name} {seconds:.2f} s, {seconds / our_seconds:.1f}× ours; "
        f"{(found[0] != nearest).sum()} answers differ from our nearest neighbour's",
        flush=True,
    )


def compare(folder, binarised, megabytes):
    train, labels, test = data = load(folder, binarised)
    seconds = best_time(lambda: ours(*data), 3)
    print(f"{'Binarised' if binarised else 'Grey'}: {seconds:.2f} s, peak {megabytes:.0f} MB")
    nearest = ours(*data, "nearest")
    if binarised:
        packed = np.packbits(train > 0, axis=1), labels, np.packbits(test > 0, axis=1)
        race("faiss", with_faiss, packed, 3, seconds, nearest)
    race("scikit-learn", with_scikit_learn, data, 1, seconds, nearest)


def vector_instructions():
    from llvmlite.binding import get_host_cpu_features

    wanted = "avx2", "avx512f", "avx512vpopcntdq", "neon", "sve"
    return ", ".join(name for name in wanted if get_host_cpu_features().get(name)) or "none known"


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    print(f"{thread_count()} threads; vector instructions: {vector_instructions()}")
    # A child inherits its parent's peak, so these come before the parent loads anything.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        peaks = list(pool.map(peak_megabytes, [folder] * 2, [True, False]))
    for binarised, megabytes in zip((True, False), peaks, strict=True):
        compare(folder, binarised, megabytes)
