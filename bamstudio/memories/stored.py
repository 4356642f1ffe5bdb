"""Stored vectors with the kernel that compares them, laid out for NumPy and the compiled loops."""

from collections.abc import Iterator
from copy import copy
from typing import Self

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.memo import cached_property
from bamstudio.core.work import Progress, chance_to_cancel, chunks, silent
from bamstudio.memories.kernels.profiles import Profile, Signed, relative, signed
from bamstudio.memories.packing import Packing, packed
from bamstudio.patterns.coding import is_bipolar

# Rows of a kernel's table, which has a column for each Hamming distance h. RELATIVE is k(h) over
# the largest k. REACH is the largest |k| within one flip of h; HERE, MEAN and SLOPE are in units
# of it, and say that a flip changes k by MEAN ± SLOPE.
LOG, SIGN, RELATIVE, LOG_REACH, RELATIVE_REACH, HERE, MEAN, SLOPE = range(8)
NO_MIXING = frozen(np.empty((0, 0)))
SAME = 1e-10  # a smaller squared distance is rounding error
FEW_STATES = 7  # for up to this many, counting bits is quicker than a matrix product
_CHUNK_CELLS = 2**18  # cells that are widened to float64 at a time
_CACHED_WORDS = 2**16  # words that are compared at a time, so that they stay in the cache


def zeroed_rounding(distances: Array, norms: Array, units: int) -> Array:
    """Set to 0, in place, each |a|² + |b|² − 2a·b that is within its rounding error of 0."""
    distances[distances < 2**-52 * (units + 2) * norms] = 0
    return distances


class Vectors:
    """A set of vectors, one in each row. Bipolar ones are kept as int8 and as bits."""

    def __init__(self, values: Array) -> None:
        self.packing = Packing.of(values)
        self.values = self.packing.values
        self.count, self.units = values.shape
        self.is_bipolar = self.values.dtype == np.int8
        self._latest_norms: tuple[Array, Array] | None = None  # one cue's mask, and `known_norms`

    @cached_property
    def norms(self) -> Array:
        """Each vector's squared length."""
        if self.is_bipolar:
            return frozen(np.full(self.count, float(self.units)))
        return frozen(np.concatenate([np.vecdot(part, part) for _, part in self.stretches()]))

    @cached_property
    def full_norm(self) -> float:
        """The squared length of a ±1 vector, or the mean of these vectors' if that is more."""
        return max(float(self.units), float(self.norms.mean()))

    @cached_property
    def unit_norms(self) -> Array:
        """Each unit's sum of squares over the vectors, which is the diagonal of Σ xᵢxᵢᵀ."""
        if self.is_bipolar:
            return frozen(np.full(self.units, float(self.count)))
        return frozen(np.einsum("ij,ij->j", self.values, self.values, dtype=float))

    @cached_property
    def _as_floats(self) -> Array:
        return self.values.astype(np.float64)

    def stretches(self, rows: Array | None = None) -> Iterator[tuple[slice | Array, Array]]:
        """Yield the vectors a few at a time, as their row indices and their float64 values."""
        size = max(1, _CHUNK_CELLS // self.units)
        if self.count <= size:
            yield slice(None), self._as_floats
            return
        for part in chunks(self.count if rows is None else len(rows), size):
            chance_to_cancel()
            place = part if rows is None or len(rows) == self.count else rows[part]
            yield place, self.values[place].astype(np.float64)

    def dots(self, states: Array) -> Array:
        """Return each state's dot product with each vector. An unknown (NaN) unit adds 0."""
        if self.is_bipolar and len(states) <= FEW_STATES and is_bipolar(states):
            bits, apart = packed(states)[:, :, None], np.zeros((len(states), self.count), np.int32)
            words = self.packing.words
            for part in chunks(len(words), max(1, _CACHED_WORDS // max(apart.size, 1))):
                apart += np.bitwise_count(bits[:, part] ^ words[part]).sum(1, np.int32)
            return self.units - 2.0 * apart
        known, dots = np.where(states == states, states, 0.0), np.empty((len(states), self.count))
        for place, values in self.stretches():
            dots[:, place] = known @ values.T
        return dots

    def known_norms(self, unknown: Array) -> Array:
        """Return each vector's squared length, leaving out each state's unknown units in turn."""
        if self.is_bipolar or not unknown.any():
            return self.norms - unknown.sum(axis=1, keepdims=True)
        if (latest := self._latest_norms) and np.array_equal(latest[0], unknown):
            return latest[1]
        norms = np.empty((len(unknown), self.count))
        for place, values in self.stretches():
            norms[:, place] = ~unknown @ (values * values).T
        self._latest_norms = (unknown, frozen(norms)) if len(unknown) == 1 else None
        return norms

    def squared_distances(self, states: Array) -> Array:
        """Return each state's squared distance to each vector. An unknown (NaN) unit adds 1."""
        unknown = np.isnan(states)
        own = np.square(np.where(unknown, 1, states), dtype=np.float64).sum(axis=1, keepdims=True)
        distances = own + self.known_norms(unknown) - 2 * self.dots(states)
        return zeroed_rounding(distances, own, self.units)

    def combined(self, shares: Array) -> Array:
        """Return the weighted sum of the vectors, Σ sharesᵢ vectorᵢ, for each row of `shares`."""
        sizes = np.abs(shares)
        nonzero = np.flatnonzero((sizes > 1e-20 * sizes.max(axis=1, keepdims=True)).any(axis=0))
        total = np.zeros((len(shares), self.units))
        for place, values in self.stretches(nonzero):
            total += shares[:, place] @ values
        return total


class StoredVectors(Vectors):
    """Vectors with their kernel. `mixing`, unless empty, turns kernel values into weights."""

    # If a partial state's second nearest vector is nearer than this on the known units, the
    # distances beyond the least are stretched in that ratio, which narrows the kernel.
    spacing = 0.0

    def __init__(self, values: Array, profile: Profile) -> None:
        super().__init__(values)
        self.profile = profile
        self.mixing, self.log_mixing = NO_MIXING, 0.0

    def mixed(self, mixing: Array, log_unit: float) -> Self:
        other = copy(self)
        other.mixing, other.log_mixing = frozen(np.ascontiguousarray(mixing)), log_unit
        return other

    def arguments(self, states: Array) -> Array:
        """Return the kernel's input (dot product or squared distance) for each state and vector."""
        found = self.squared_distances(states) if self.profile.on_distance else self.dots(states)
        if self.spacing and (unknown := np.isnan(states).sum(axis=1, keepdims=True)).any():
            least = found.min(axis=1, keepdims=True)
            second = found.min(axis=1, keepdims=True, initial=np.inf, where=found > least + SAME)
            stretch = np.where(unknown, self.spacing / np.maximum(second - unknown, SAME), 0)
            found += (found - least) * np.maximum(stretch - 1, 0)
        return found

    def kernels(self, states: Array) -> Signed:
        return self.profile.logs(self.arguments(states))

    def weights(self, states: Array) -> Signed:
        """Return the signs and logs of the weight that each state gives to each stored pair."""
        kernels = self.kernels(states)
        if not len(self.mixing):
            return kernels
        values, top = relative(*kernels)
        signs, logs = signed(values @ self.mixing.T)
        return signs, logs + top[:, None] + self.log_mixing

    def gram(self, progress: Progress = silent) -> Signed:
        """Return the signs and logs of the Gram matrix: the kernel between every two vectors."""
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
        """The range of the kernel's logarithm over all Hamming distances."""
        return float(np.ptp(self.table[LOG_REACH]))


def kernel_table(profile: Profile, units: int) -> Array:
    """Return a table of a kernel's values, and their changes on a flip, by Hamming distance."""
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
