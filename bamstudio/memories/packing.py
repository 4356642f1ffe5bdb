"""The signs of a set of vectors, packed into bits for quick comparison."""

import math
from weakref import WeakValueDictionary

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.memo import cached_property
from bamstudio.core.work import chance_to_cancel, chunks
from bamstudio.patterns.coding import compacted


def packed(values: Array) -> Array:
    """Return each row packed into 64-bit words, with a bit set for each positive unit."""
    octets = np.zeros((len(values), 8 * math.ceil(values.shape[1] / 64)), np.uint8)
    octets[:, : math.ceil(values.shape[1] / 8)] = np.packbits(values > 0, 1, "little")
    return octets.view("<u8")


def _hashes(words: Array) -> list[int]:
    rows = np.ascontiguousarray(words).view(f"V{8 * words.shape[1]}")
    return list(map(hash, rows.ravel().tolist()))


class Packing:
    """Vectors, one in each row, as int8 if they are bipolar. Each packed form is made when used."""

    def __init__(self, values: Array) -> None:
        self.values = values
        self.count, self.units = values.shape

    @staticmethod
    def of(values: Array) -> "Packing":
        """Return the shared packing of this very array, or else a new one."""
        return _shared.get(_identity(values)) or Packing(compacted(values))

    def shared(self) -> "Packing":
        """Let every memory that stores these values use this packing, for as long as it is held."""
        _shared[_identity(frozen(self.values))] = self
        return self

    def with_rows(self, rows: list[int], fresh: Array) -> "Packing":
        """Return a copy with some vectors replaced. Only those are packed again."""
        values = self.values.astype(np.result_type(self.values, fresh))
        values[rows] = fresh
        if values.dtype != np.int8:
            return Packing(compacted(values))  # the last grey may have gone
        made, words = Packing(values), packed(fresh)
        if "words" in vars(self):
            made.words = self.words.copy()
            made.words[:, rows] = words.T
            frozen(made.words)
        if "keys" in vars(self):
            made.keys = self.keys.copy()
            for row, key in zip(rows, _hashes(words), strict=True):
                made.keys[row] = key
        if "column_words" in vars(self):
            made.column_words = self.column_words.copy()
            for word in {row // 64 for row in rows}:
                made.column_words[word] = packed(values[64 * word : 64 * word + 64].T)[:, 0]
        return made

    @cached_property
    def words(self) -> Array:
        """The signs in 64-bit words, with a column for each vector."""
        words = np.empty((math.ceil(self.units / 64), self.count), np.uint64)
        for part in chunks(self.count, max(1, 2**20 // self.units)):
            chance_to_cancel()
            words[:, part] = packed(self.values[part]).T
        return frozen(words)

    @cached_property
    def column_words(self) -> Array:
        """The signs in 64-bit words, with a column for each unit."""
        octets = np.zeros((8 * math.ceil(self.count / 64), self.units), np.uint8)
        for bit in range(8):
            chance_to_cancel()
            on = (self.values[bit::8] > 0).view(np.uint8)
            octets[: len(on)] |= on * np.uint8(1 << bit)
        return octets.T.copy().view("<u8").T.copy()

    @cached_property
    def columns(self) -> Array:
        """The same bits in bytes, with a row for each unit."""
        return self.column_words.T.copy().view(np.uint8)[:, : math.ceil(self.count / 8)].copy()

    @cached_property
    def keys(self) -> list[int]:
        """A hash of each vector's signs."""
        parts = chunks(self.count, max(1, 2**14 // len(self.words)))
        return [key for part in parts for key in _hashes(self.words[:, part].T)]


# A packing holds its values, so no other array can have their address while it is listed here.
_shared: WeakValueDictionary[object, Packing] = WeakValueDictionary()


def _identity(values: Array) -> object:
    return values.ctypes.data, values.shape, values.strides, values.dtype
