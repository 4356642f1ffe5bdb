"""A script that compiles every recall loop, to fill numba's cache."""

import numpy as np

from bamstudio.core.arrays import is_cached
from bamstudio.memories import compiled_loops
from bamstudio.memories.compiled_loops.runs import run_bits
from bamstudio.memories.networks import Hopfield

if __name__ == "__main__" and not is_cached(run_bits):
    compiled_loops.choice.mode = "always"
    bits = np.array([[1, -1, 1], [-1, -1, 1]])
    Hopfield().fit(bits / 2).recall(bits[0])
    Hopfield(binary=True).fit(bits).recall(bits[0])
    Hopfield().fit(bits).recall(bits[0], "glauber", 1)
    Hopfield().fit(bits).recall_many(bits)  # last, since `is_cached` checks only this loop
