"""Learned memories on USPS and MNIST, beside as many stored images drawn at random.

Usage: python -m tests.benchmarks.learned [FOLDER]

Settings are chosen on a sixth of the training images. The winner is then trained on them all, and
only it meets the test images.
"""

import sys
import time
from itertools import product
from pathlib import Path

import numpy as np

import bamstudio as bs
from bamstudio.memories.classifier import Classifier
from bamstudio.memories.rules import Learned
from bamstudio.patterns.labelled import load_labelled

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def accuracy(classifier, images, labels):
    return 100 * (classifier.predict(images) == labels).mean()


def measure(folder, learning):
    data = load_labelled(folder)
    images, labels = data.train.values, np.array(data.train.labels)
    order = np.random.default_rng(0).permutation(len(images))
    held, rest = np.split(order, [len(order) // 6])
    print(f"{data.name}, {learning.vectors} vectors, {learning.epochs} epochs")
    scores = {}
    for gamma, loss in product((0.03, 0.05, 0.08), ("likelihood", "hinge")):
        trial = Classifier("lebam", bs.RBF(gamma), learning.replace(loss=loss))
        trial.fit(images[rest], labels[rest])
        scores[gamma, loss] = accuracy(trial, images[held], labels[held])
        print(f"  γ = {gamma}, {loss}: {scores[gamma, loss]:.2f}% on validation", flush=True)

    gamma, loss = max(scores, key=scores.get)
    start = time.perf_counter()
    plain = Classifier(kernel=bs.RBF())
    best = Classifier("lebam", bs.RBF(gamma), learning.replace(loss=loss)).fit(images, labels)
    seconds = time.perf_counter() - start
    test = data.test.values, np.array(data.test.labels)
    few = order[: learning.vectors]
    print(
        f"  chosen γ = {gamma}, {loss}: {accuracy(best, *test):.2f}% on the test images, "
        f"trained in {seconds:.1f} s\n"
        f"  {len(few)} random images: "
        f"{accuracy(plain.fit(images[few], labels[few]), *test):.2f}%; "
        f"all {len(images):,}: {accuracy(plain.fit(images, labels), *test):.2f}%",
        flush=True,
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    measure(folder / "usps", Learned(100))
    measure(folder / "mnist", Learned(300, epochs=10))
