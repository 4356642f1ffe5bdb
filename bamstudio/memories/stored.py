"""Stored vectors with the kernel that compares them, laid out for NumPy and the compiled loops."""

import math
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.work import Progress, chance_to_cancel, chunks, silent
from bamstudio.memories.kernels.profiles import Profile, Signed, relative, signed
from bamstudio.patterns.coding import compacted, is_bipolar

# Rows of a kernel's table, which has a column for each Hamming distance h. RELATIVE is k(h) over
# the largest k. REACH is the largest |k| within one flip of h; HERE, MEAN and SLOPE are in units
# of it, and say that a flip changes k by MEAN ± SLOPE.
LOG, SIGN, RELATIVE, LOG_REACH, RELATIVE_REACH, HERE, MEAN, SLOPE = range(8)
NO_MIXING = frozen(np.empty((0, 0)))
FEW_STATES = 7  # for up to this many, counting bits is quicker than a matrix product
_STRETCH = 2**18  # cells that are widened to float64 at a time


def packed(values: Array) -> Array:
    """Each row's positive units as the bits of 64-bit words."""
    octets = np.zeros((len(values), 8 * math.ceil(values.shape[1] / 64)), np.uint8)
    octets[:, : math.ceil(values.shape[1] / 8)] = np.packbits(values > 0, 1, "little")
    return octets.view("<u8")


class Vectors:
    """(count, units) vectors in [−1, 1]. Bipolar ones are kept as int8, and as bits."""

    def __init__(self, values: Array) -> None:
        self.values = compacted(values)
        self.count, self.units = values.shape
        self.is_bipolar = self.values.dtype == np.int8

    @cached_property
    def words(self) -> Array:
        """(words, count) bits."""
        parts = chunks(self.count, max(1, 2**24 // self.units))
        return frozen(np.concatenate([packed(self.values[part]) for part in parts]).T.copy())

    @cached_property
    def norms(self) -> Array:
        """Each vector's squared length."""
        if self.is_bipolar:
            return frozen(np.full(self.count, float(self.units)))
        return frozen(np.concatenate([np.vecdot(part, part) for _, part in self.stretches()]))

    @cached_property
    def unit_norms(self) -> Array:
        """Each unit's sum of squares over the vectors, which is the diagonal of Σ xᵢxᵢᵀ."""
        if self.is_bipolar:
            return frozen(np.full(self.units, float(self.count)))
        return frozen(np.einsum("ij,ij->j", self.values, self.values, dtype=float))

    @cached_property
    def _widened(self) -> Array:
        return self.values.astype(np.float64)

    def stretches(self, rows: Array | None = None) -> Iterator[tuple[slice | Array, Array]]:
        """The vectors as float64, a few at a time, each lot with its place among them all."""
        size = max(1, _STRETCH // self.units)
        if self.count <= size:
            yield slice(None), self._widened
            return
        for part in chunks(self.count if rows is None else len(rows), size):
            chance_to_cancel()
            place = part if rows is None else rows[part]
            yield place, self.values[place].astype(np.float64)

    def dots(self, states: Array) -> Array:
        """(states, count) dot products. An unknown unit, which is NaN, adds 0."""
        if self.is_bipolar and len(states) <= FEW_STATES and is_bipolar(states):
            apart = np.bitwise_count(packed(states)[:, :, None] ^ self.words).sum(1, np.int32)
            return self.units - 2.0 * apart
        known, dots = np.where(states == states, states, 0.0), np.empty((len(states), self.count))
        for place, values in self.stretches():
            dots[:, place] = known @ values.T
        return dots

    def known_norms(self, unknown: Array) -> Array:
        """Each vector's squared length over the units that each state knows."""
        if self.is_bipolar or not unknown.any():
            return self.norms - unknown.sum(axis=1, keepdims=True)
        norms = np.empty((len(unknown), self.count))
        for place, values in self.stretches():
            norms[:, place] = ~unknown @ (values * values).T
        return norms

    def squared_distances(self, states: Array) -> Array:
        """(states, count). An unknown unit adds 1 to each, and so favours no stored vector."""
        unknown = np.isnan(states)
        own = np.square(np.where(unknown, 1, states), dtype=np.float64).sum(axis=1, keepdims=True)
        return np.maximum(own + self.known_norms(unknown) - 2 * self.dots(states), 0)

    def combined(self, shares: Array) -> Array:
        """Σ sharesᵢ vectorᵢ, for each row of shares."""
        sizes = np.abs(shares)
        felt = np.flatnonzero((sizes > 1e-20 * sizes.max(axis=1, keepdims=True)).any(axis=0))
        total = np.zeros((len(shares), self.units))
        for place, values in self.stretches(felt):
            total += shares[:, place] @ values
        return total


class StoredVectors(Vectors):
    """Vectors under a kernel. `mixing`, if it has rows, turns kernel values into weights."""

    def __init__(self, values: Array, profile: Profile) -> None:
        super().__init__(values)
        self.profile = profile
        self.mixing, self.log_mixing = NO_MIXING, 0.0

    def mixed(self, mixing: Array, log_unit: float) -> Self:
        other = copy(self)
        other.mixing, other.log_mixing = frozen(np.ascontiguousarray(mixing)), log_unit
        return other

    def arguments(self, states: Array) -> Array:
        """What the kernel is a function of, between each state and each vector."""
        return self.squared_distances(states) if self.profile.on_distance else self.dots(states)

    def kernels(self, states: Array) -> Signed:
        return self.profile.logs(self.arguments(states))

    def weights(self, states: Array) -> Signed:
        """The weight that a layer, held at each of these states, gives to each pair."""
        kernels = self.kernels(states)
        if not len(self.mixing):
            return kernels
        values, top = relative(*kernels)
        signs, logs = signed(values @ self.mixing.T)
        return signs, logs + top[:, None] + self.log_mixing

    def gram(self, progress: Progress = silent) -> Signed:
        """The kernel between all the vectors."""
        signs, logs = np.empty((2, self.count, self.count))
        for part in chunks(self.count, max(8, 2**30 // (self.values.size + 200 * self.count))):
            chance_to_cancel()
            progress(part.start / self.count)
            signs[part], logs[part] = self.kernels(self.values[part].astype(np.float64))
        return signs, logs

    @cached_property
    def table(self) -> Array:
        return kernel_table(self.profile, self.units)

    @cached_property
    def span(self) -> float:
        """How far the table's logarithms spread."""
        return float(np.ptp(self.table[LOG_REACH]))


def kernel_table(profile: Profile, units: int) -> Array:
    """On ±1 states any kernel is just a value for each Hamming distance."""
    apart = np.arange(units + 1.0)
    signs, logs = profile.logs(4 * apart if profile.on_distance else units - 2 * apart)
    # Each distance, between the one nearer and the one further.
    near_logs = np.array([np.r_[-np.inf, logs[:-1]], logs, np.r_[logs[1:], -np.inf]])
    near_signs = np.array([np.r_[0, signs[:-1]], signs, np.r_[signs[1:], 0]])
    reach = np.maximum(near_logs.max(axis=0), logs[signs != 0].min(initial=0))
    nearer, here, further = near_signs * np.exp(near_logs - reach)
    top = reach.max()
    rows = [logs, signs, signs * np.exp(logs - top), reach, np.exp(reach - top), here]
    return frozen(np.array([*rows, (further + nearer) / 2 - here, (further - nearer) / 2]))
