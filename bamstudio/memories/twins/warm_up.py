"""Run as a program, this compiles every twin of recall into numba's cache."""

import os

import numpy as np

from bamstudio.memories import twins
from bamstudio.memories.networks import Hopfield

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    twins.choice.mode = "always"
    bits = np.array([[1, -1, 1], [-1, -1, 1]])
    for memory in (
        Hopfield().fit(bits),
        Hopfield().fit(bits / 2),
        Hopfield(None, "storkey").fit(bits),
    ):
        memory.recall(bits[0])
    Hopfield().fit(bits).recall_many(bits)  # last, since its cache stands for them all
