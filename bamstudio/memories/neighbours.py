"""Compares many queries with many stored patterns, by the fastest exact method that applies."""

import math
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array, can_compile, frozen
from bamstudio.core.memo import cached_property
from bamstudio.core.work import Progress, chance_to_cancel, chunks, silent
from bamstudio.memories.compiled_loops import neighbours as loops
from bamstudio.memories.compiled_loops.neighbours import BLOCK, Tally
from bamstudio.memories.kernels import KernelLike
from bamstudio.memories.kernels.profiles import EXPONENT, FAINT, KernelForm, Profile, relative
from bamstudio.memories.layers import FunctionLayer
from bamstudio.memories.packing import packed
from bamstudio.memories.stored import (
    LOG,
    LOG_REACH,
    NO_MIXING,
    RELATIVE,
    kernel_table,
    zeroed_rounding,
)
from bamstudio.patterns.coding import is_bipolar

COMPONENTS = 126  # with the rest's length and the two norms, a sketch has 129 numbers
_CHUNK_PATTERNS = 1024  # patterns in one matrix product
_MOST_QUERIES = 512
_SHORT_REACH = 30  # bits
_HEAD_SHARE = 0.7  # of the variance; less lets too many patterns through to their other words


class Neighbours:
    """Base class for a classifier's stored patterns, in groups whose kernel values are summed."""

    _mixing = NO_MIXING

    def __init__(self, groups: Array, group_count: int) -> None:
        self.groups, self.group_count = groups, group_count

    def tally(self, queries: Array, faint: float = FAINT) -> Tally:
        """Sum each group's kernel values. Those under exp(−faint) of the largest may be skipped."""
        raise NotImplementedError

    def compare(self, queries: Array) -> tuple[Array, Array, Array]:
        """Return the kernel's sign and log, and the squared distance, to every stored pattern."""
        raise NotImplementedError

    def only(self, rows: Array) -> "Neighbours":
        """Return a new set that holds only the stored patterns in `rows`, as one group."""
        raise NotImplementedError

    def batch_size(self, queries: Array) -> int:
        """Return how many queries like these can be compared in about a tenth of a second."""
        raise NotImplementedError

    def _empty(self, count: int) -> Tally:
        sums, squares = np.zeros((2, count, self.group_count))
        nearest, least = np.zeros(count, np.int64), np.full(count, math.inf)
        return Tally(sums, squares, nearest, least, np.zeros(count))

    def _tally_rows(self, signs: Array, logs: Array, distances: Array) -> Tally:
        tally = self._empty(len(distances))
        values, tally.log_unit[:] = relative(signs, logs)
        weights = values @ self._mixing.T if len(self._mixing) else values
        cells = (self.groups + self.group_count * np.arange(len(values))[:, None]).ravel()
        np.add.at(tally.sums.ravel(), cells, weights.ravel())
        np.add.at(tally.squares.ravel(), cells, np.square(values).ravel())
        tally.least[:] = distances.min(axis=1)
        rounding = 1e-13 * np.abs(distances).max(axis=1)
        tally.nearest[:] = (distances <= (tally.least + rounding)[:, None]).argmax(axis=1)
        return tally


class FunctionNeighbours(Neighbours):
    """Stored objects that any function k(a, b) compares. Distances are in its feature space."""

    def __init__(self, patterns: Any, kernel: KernelLike, groups: Array, group_count: int) -> None:
        super().__init__(groups, group_count)
        self.layer = FunctionLayer("x", patterns, kernel)
        self._kernel = kernel

    @cached_property
    def _norms(self) -> Array:
        shown = map(self.layer.shown, self.layer.states)
        return np.array([self._kernel(pattern, pattern) for pattern in shown], float)

    def batch_size(self, queries: Array) -> int:
        return max(1, 2_000 // len(self.groups))

    def tally(self, queries: Array, faint: float = FAINT) -> Tally:
        signs, logs = self.layer.kernels(self.layer.batch(queries))
        return self._tally_rows(signs, logs, self._norms - 2 * signs * np.exp(logs))

    def only(self, rows: Array) -> Neighbours:
        patterns = [self.layer.shown(state) for state in self.layer.states[rows]]
        stack = np.array(patterns) if self.layer.is_numeric else patterns
        return FunctionNeighbours(stack, self._kernel, np.zeros(len(rows), int), 1)


class VectorNeighbours(Neighbours):
    """Stored vectors that a kernel on vectors compares with queries.

    `mixing`, unless empty, turns kernel values into weights. `faint` is the usual cutoff of
    `tally`, and decides how the vectors are laid out.
    """

    def __init__(
        self,
        values: Array,
        kernel: Profile,
        groups: Array,
        group_count: int,
        mixing: Array,
        progress: Progress = silent,
        faint: float = FAINT,
    ) -> None:
        super().__init__(groups, group_count)
        self._kernel, self._mixing, self._units = kernel, mixing, values.shape[1]
        form = kernel.closed_form()
        self._decay = 2 * form.a if form and form.family == EXPONENT else 0.0  # of ln k, per bit
        self._table = kernel_table(kernel, self._units)
        self._blocks = self._sketch = None
        self._is_sharp = faint <= _SHORT_REACH * self._decay
        if values.dtype == np.int8:
            words = np.concatenate([packed(values[part]) for part in chunks(len(values), BLOCK)])
            self._octets, head = _bytes_by_variance(words)
            head = head if self._is_sharp else words.shape[1]  # or too few are out of reach
            ordered = self._ordered(words)
            padded = np.pad(ordered[:, :head], ((0, -len(words) % BLOCK), (0, 0)))
            self._blocks = padded.reshape(-1, BLOCK, head).transpose(0, 2, 1).copy()
            self._tails = ordered[:, head:].copy()
            self._words = words
            return
        self._values = values
        can_sketch = not len(mixing) and can_compile()
        if form and can_sketch and _Sketch.is_worthwhile(values, form, faint):
            self._sketch = _Sketch(values, form, faint, progress)

    def _ordered(self, words: Array) -> Array:
        return words.view(np.uint8).take(self._octets, axis=1).view(np.uint64)

    def only(self, rows: Array) -> Neighbours:
        groups = np.zeros(len(rows), int)
        return VectorNeighbours(frozen(self._vectors(rows)), self._kernel, groups, 1, NO_MIXING)

    def _vectors(self, rows: slice | Array) -> Array:
        if self._blocks is None:
            return self._values[rows]
        octets = self._words[rows].astype("<u8").view(np.uint8)
        return np.unpackbits(octets, 1, self._units, "little").view(np.int8) * 2 - 1

    def _can_count_bits(self, queries: Array) -> bool:
        """Return whether the compiled loop on bits applies. Without numba, products are quicker."""
        if self._blocks is None or len(self._mixing) or not can_compile():
            return False
        fits = self._kernel.closed_form() or np.ptp(self._table[LOG_REACH]) < 300  # in floats
        return bool(fits) and is_bipolar(queries)

    def batch_size(self, queries: Array) -> int:
        count, units = len(self.groups), self._units
        if self._sketch is not None:
            cost = self._sketch.cost
        elif self._can_count_bits(queries):
            cost = units // 8 + (0 if self._is_sharp else 400)
        else:  # fewer queries would spend their time on fetching the patterns
            cost = 2 * (units + 1000 + len(self._mixing))
        return min(max(16, 2**32 // (count * (cost + 1))), _MOST_QUERIES)

    def tally(self, queries: Array, faint: float = FAINT) -> Tally:
        if self._sketch is not None and not np.isnan(queries).any():
            return self._tally_bounded(self._sketch, queries, faint)
        if self._can_count_bits(queries):
            return self._tally_bits(packed(queries), faint)
        return self._tally_rows(*self.compare(queries))

    def compare(self, queries: Array) -> tuple[Array, Array, Array]:
        unknown, exact = np.isnan(queries), np.nan_to_num(queries).astype(np.float64)
        dots, norms = np.empty((2, len(queries), len(self.groups)))
        for part in chunks(len(self.groups), max(1, 2**18 // self._units)):
            stored = self._vectors(part).astype(np.float64)
            dots[:, part] = exact @ stored.T
            norms[:, part] = ~unknown @ (stored**2).T if unknown.any() else _norms(stored)
        own = (_norms(exact) + unknown.sum(1))[:, None]
        distances = zeroed_rounding(norms + own - 2 * dots, own, self._units)
        return *self._kernel.logs(distances if self._kernel.on_distance else dots), distances

    def _tally_bits(self, words: Array, faint: float) -> Tally:
        assert self._blocks is not None
        tally, table = self._empty(len(words)), self._table[RELATIVE]
        scratch = np.empty(BLOCK, np.int64)
        stored, queries = (self._blocks, self._tails, self.groups), self._ordered(words)
        loops.tally_bits(*stored, queries, table, self._decay, faint, scratch, tally)
        nearest = self._table[LOG, tally.least.astype(int)]
        tally.log_unit[:] = nearest if self._decay else self._table[LOG_REACH].max()
        return tally

    def _tally_bounded(self, sketch: "_Sketch", queries: Array, faint: float) -> Tally:
        gamma = self._decay / 4
        tally, sketches = self._empty(len(queries)), sketch.of_queries(queries)
        for part in chunks(len(self.groups), _CHUNK_PATTERNS):
            bounds = sketches @ sketch.stored[part].T
            loops.tally_bounded(
                self._values, self.groups, part.start, queries, bounds, gamma, faint, tally
            )
        tally.log_unit[:] = -gamma * tally.least
        return tally


class _Sketch:
    """Short vectors whose dot products are lower bounds on the squared distances.

    Two patterns lie at least as far apart as their main components, joined with the lengths of
    what those leave out. That holds for any orthonormal axes; good ones only make it tight.
    """

    def __init__(self, values: Array, form: KernelForm, faint: float, progress: Progress) -> None:
        # About how many multiplications a query spends on each pattern.
        self.cost = 2 * COMPONENTS + int(values.shape[1] * (3 * _reach(values, form, faint)) ** 3)
        sample = _sample(values)
        self._mean = sample.mean(axis=0)
        sample = sample - self._mean
        axes = np.random.default_rng(0).standard_normal((values.shape[1], COMPONENTS))
        for _ in range(3):
            chance_to_cancel()
            axes = np.linalg.qr((sample.T @ (sample @ axes.astype(np.float32))).astype(float))[0]
        self._axes = axes.astype(np.float32)
        self.stored = np.empty((len(values), COMPONENTS + 3), np.float32)
        for part in chunks(len(values), _CHUNK_PATTERNS):
            progress(part.start / len(values))
            self.stored[part] = self._of(values[part])

    @staticmethod
    def is_worthwhile(values: Array, form: KernelForm, faint: float) -> bool:
        """Return whether there are many long patterns, most of which an RBF kernel can skip."""
        if form.family != EXPONENT or not form.b or len(values) < _CHUNK_PATTERNS:
            return False
        return values.shape[1] >= 2 * COMPONENTS and _reach(values, form, faint) < 1 / 3

    def _of(self, values: Array) -> Array:
        """Return each vector's main components, its residual's length, its squared length and 1."""
        centred = values - self._mean
        main = centred @ self._axes
        rest = np.sqrt(_norms(centred - main @ self._axes.T))
        # Understating the squared length keeps the bound true in spite of rounding.
        norms = (_norms(main) + rest**2) * np.float32(1 - 1e-3)
        return np.column_stack([main, rest, norms, np.ones_like(rest)])

    def of_queries(self, queries: Array) -> Array:
        rows = self._of(queries)
        return np.column_stack([-2 * rows[:, :-2], rows[:, -1], rows[:, -2]])


def _bytes_by_variance(words: Array) -> tuple[Array, int]:
    """Return the bytes' order by falling variance, and how many words hold most of the variance."""
    sample = words[:: max(1, len(words) // 1000)].copy().view(np.uint8)
    shares = np.unpackbits(sample, axis=1).mean(axis=0)
    spreads = (shares * (1 - shares)).reshape(-1, 8).sum(axis=1)
    order = np.argsort(-spreads, kind="stable")
    held = spreads[order].cumsum()[7::8]
    return order, int(np.argmax(held >= _HEAD_SHARE * held[-1])) + 1


def _reach(values: Array, form: KernelForm, faint: float) -> float:
    """Return the squared distance where RBF falls by exp(−faint), relative to the data's mean."""
    return faint / form.b / max(2 * float(_sample(values).var(axis=0).sum()), 1e-9)


def _sample(values: Array) -> Array:
    return values[:: math.ceil(values.size / 2**21)]


def _norms(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)
