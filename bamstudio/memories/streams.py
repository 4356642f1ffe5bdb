"""Random numbers. Each cue has a stream of its own, so its place in a batch does not matter."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories import compiled_loops
from bamstudio.memories.packing import packed

GOLDEN = 0x9E3779B97F4A7C15
_WORD = 2**64 - 1


def scramble(word: Any) -> Any:
    """Return SplitMix64's hash of a Python integer or of an array of uint64."""
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9 & _WORD
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB & _WORD
    return word ^ (word >> 31)


class Streams:
    """A stream of random numbers for each run of a batch. A draw advances all of them."""

    def __init__(self, counters: Array) -> None:
        self.counters = counters

    @classmethod
    def of(cls, cues: Array, seed: int) -> Self:
        """Return a random stream for each cue, fixed by the seed and the cue's on units."""
        digest: Any = 1
        if cues.ndim == 2:
            words = packed(cues).T
            for word in words[:, 0].tolist() if len(cues) == 1 else words:  # integers are quicker
                digest = scramble(digest + GOLDEN & _WORD) ^ word
        return cls(np.full(len(cues), scramble(digest) ^ scramble(seed + 1), np.uint64))

    def __getitem__(self, runs: slice | Array) -> "Streams":
        """Return the streams of some runs. A slice shares its state with the original streams."""
        return Streams(self.counters[runs])

    def _words(self, count: int) -> Array:
        steps = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(GOLDEN)
        words = scramble(self.counters[:, None] + steps)
        self.counters += steps[-1]
        return words

    def uniform(self, count: int) -> Array:
        """Return `count` uniform random numbers in [−1, 1) for each run."""
        return (self._words(count) >> 40) * 2.0**-23 - 1

    def generators(self) -> Iterator[np.random.Generator]:
        """Return a NumPy generator for each stream, seeded by its next draw."""
        return map(np.random.default_rng, self._words(1)[:, 0])

    def order(self, count: int) -> Array:
        """Return a random permutation of range(count), drawn from the first stream."""
        if loops := compiled_loops.if_worthwhile(count * 1e-7):
            loops.fill_order(self.counters, order := np.zeros(count, np.int64))
            return order
        places = (self[:1]._words(count)[0] >> 32) * np.arange(1, count + 1, dtype=np.uint64) >> 32
        shuffled = [0] * count
        for unit, place in enumerate(places.tolist()):
            shuffled[unit], shuffled[place] = shuffled[place], unit
        return np.array(shuffled)
