"""The layers of a memory, which hold its stored patterns and compare states with them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import nullcontext
from copy import copy
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError, check_size, shape_text
from bamstudio.core.memo import cached_property
from bamstudio.core.work import chance_to_cancel
from bamstudio.memories.kernels import Kernel, KernelLike, on_vectors
from bamstudio.memories.kernels.profiles import Signed, signed
from bamstudio.memories.stored import LOG, SIGN, StoredVectors, Vectors
from bamstudio.patterns.coding import Coding, as_numbers, binarise, encode_patterns

SETTLED = 1e-4  # a grey layer that moves less than this has stopped
EMPTY = "The memory is empty: store at least one pattern first"


def coded_patterns(
    given: Any, what: str, kernel: KernelLike | None = None, real: bool = False
) -> tuple[Any, Coding]:
    """Return a user's patterns and their coding. They stay a list if a function compares them."""
    if isinstance(given, str) or not hasattr(given, "__len__"):
        raise InputError(f"{what}: expected a list or array of patterns")
    is_numeric = isinstance(given, np.ndarray) and given.dtype.kind in "biuf" and given.ndim > 1
    if kernel is not None and not on_vectors(kernel) and not is_numeric:
        check_size(len(given), 1, what)
        return list(given), Coding()
    if len(given) == 0:
        return np.empty(np.shape(given), np.int8), Coding("signs", real)
    if isinstance(given, np.ndarray):
        check_size(len(given), given[0].size, what)
    array, coding = encode_patterns(given, what, real)
    if array.ndim < 2 or array.size == 0:
        raise InputError(
            f"{what}: the first axis counts patterns, and each needs at least one unit"
        )
    check_size(len(array), array[0].size, what)
    return array, coding


class Layer:
    """One layer of a memory (x or y), which holds the stored patterns of that side.

    States come in batches: rows of numbers, with NaN for an unknown unit, or else objects.
    """

    coding = Coding()  # of a user's cues; `fit` sets it

    def __init__(self, name: str, patterns: Any, vectors: Vectors | None = None) -> None:
        self.name = name
        self.is_numeric = isinstance(patterns, np.ndarray)
        self.shape: tuple[int, ...] = np.shape(patterns)[1:] if self.is_numeric else (0,)
        self.units, self.count = math.prod(self.shape), len(patterns)
        if self.is_numeric:
            self.vectors = vectors or Vectors(patterns.reshape(self.count, -1))
        self.values = self.vectors.values if self.is_numeric else _objects(patterns)

    @property
    def is_grey(self) -> bool:
        return self.is_numeric and not self.vectors.is_bipolar

    @cached_property
    def states(self) -> Array:
        """The stored patterns as a batch of states."""
        return frozen(self.values.astype(np.float32, copy=False) if self.units else self.values)

    @cached_property
    def signs(self) -> Array:
        """The stored patterns with each value turned to +1 or −1."""
        return self.states if self.vectors.is_bipolar else binarise(self.states)

    @cached_property
    def sign_vectors(self) -> Vectors:
        return self.vectors if self.vectors.is_bipolar else Vectors(self.signs)

    def read(self, cues: Any, *, many: bool) -> Array:
        """Check a user's cue, or `many` cues, and return them as a batch of flat, coded states."""
        if not self.is_numeric:
            if many and isinstance(cues, str):
                raise InputError(f"{self.name} cues: expected a list of cues, not one string")
            return _objects(list(cues) if many else [cues])
        what = f"{self.name} cue"
        self.coding.check_columns(cues, what)
        array = as_numbers(cues, what)
        shape = array.shape[1:] if many else array.shape
        if _squeezed(shape) not in {_squeezed(self.shape), (self.units,)}:
            raise InputError(
                f"The {self.name} cue is {shape_text(shape)}, "
                f"but the stored {self.name} patterns are {shape_text(self.shape)}"
            )
        return self.coding.encode(array.reshape(-1, self.units), what)

    def held(self, cues: Array, clamp: Any, keeps_greys: bool) -> Array | None:
        """Return the cues with NaN for each unit that is not clamped, or None if none is.

        `clamp` is one mask for all the cues, or one for each. A grey is rounded unless it is kept.
        """
        if clamp is None:
            return None
        mask = as_numbers(clamp, "clamp")
        shapes = (self.shape, (self.units,), (len(cues), *self.shape), (len(cues), self.units))
        if _squeezed(mask.shape) not in map(_squeezed, shapes) or not np.isin(mask, (0, 1)).all():
            raise InputError(f"clamp must be {shape_text(self.shape)} values, each true or false")
        if not mask.any():
            return None
        mask, values = mask.reshape(-1, self.units) > 0, cues if keeps_greys else np.sign(cues)
        if (mask & (np.isnan(values) if keeps_greys else np.abs(values) != 1)).any():
            raise InputError("A clamped unit needs a value, but the cue leaves one unknown")
        return np.where(mask, values, np.nan).astype(np.float32)

    def batch(self, states: Sequence[object] | Array) -> Array:
        """Return a copy of these coded states as one array, with a state in each row."""
        return np.array(states, np.float32, order="C") if self.is_numeric else _objects(states)

    def blank(self, count: int) -> Array:
        """Return a batch of `count` states in which every unit is unknown."""
        if self.is_numeric:
            return np.full((count, self.units), np.nan, np.float32)
        return np.full(count, _BLANK, object)

    def shown(self, state: Any) -> Any:
        """Return a flat state in the shape of a stored pattern, with 0 for each unknown unit."""
        if not self.is_numeric:
            return state
        return np.where(state == state, state, np.float32(0)).reshape(self.shape)

    def weighted_sums(self, weights: Array) -> Array:
        """Return Σ weightsᵢ patternᵢ for each row of weights, summed in the weights' precision."""
        if weights.dtype != np.float32:
            return self.vectors.combined(weights).astype(np.float32)
        is_used = np.abs(weights) > 1e-20  # denormal numbers would slow the product
        used = int(np.count_nonzero(is_used))
        if used == len(weights) and (weights.max(axis=1) == 1).all():
            return self.states[weights.argmax(axis=1)]
        if weights.size > max(2**20, 30 * used):
            from scipy.sparse import csr_array

            places = np.divmod(np.flatnonzero(is_used), self.count)
            return csr_array((weights[places], places), weights.shape) @ self.states
        return (weights if used == weights.size else weights * is_used) @ self.states

    def has_no_value(self, states: Array) -> Array:
        """Return, for each state of a batch, whether all of its units are unknown."""
        if self.is_numeric and np.isnan(states[:, 0]).any():
            return np.all(np.isnan(states), axis=1)
        return np.zeros(len(states), bool)

    def moved(self, before: Array, after: Array) -> Array:
        """Return, for each state of a batch, whether it differs between `before` and `after`."""
        if self.is_numeric:
            return ~(np.abs(after - before).max(axis=1) <= SETTLED)
        return np.not_equal(*(_objects(self.keys_of(states)) for states in (before, after)))

    def keys_of(self, states: Array) -> list[Hashable]:
        """Return a hashable key for each state. Equal states get equal keys."""
        if self.is_numeric:
            return [hash(state.tobytes()) for state in states]
        return [state if isinstance(state, Hashable) else (id(state),) for state in states]

    @cached_property
    def keys(self) -> Sequence[Hashable]:
        is_packed = self.is_numeric and self.vectors.is_bipolar
        return self.vectors.packing.keys if is_packed else self.keys_of(self.values)

    @cached_property
    def distinct(self) -> Array:
        """The index of the first occurrence of each distinct stored pattern."""
        firsts = dict(zip(self.keys[::-1], range(self.count)[::-1], strict=True))
        return np.sort(list(firsts.values()))


_BLANK = object()


def _objects(items: Sequence[object] | Array) -> Array:
    return np.fromiter(items, object, len(items))


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)


class KernelLayer(Layer, ABC):
    """Base class for layers that have a kernel. Subclasses must implement `kernels`."""

    largest_log = math.inf  # of any kernel value between two stored patterns, if that is known
    may_give_nothing = True  # a state may score 0 with every stored pattern
    _answers: Signed | None = None

    @abstractmethod
    def kernels(self, states: Array) -> Signed:
        """Return the signs and logs of the kernel between each state and each stored vector."""

    def weights(self, states: Array) -> Signed:
        """Return the signs and logs of the weight that each state gives to each stored pair."""
        return self.kernels(states)

    def gram(self, count: int) -> Signed:
        """Return the signs and logs of the kernel between the first `count` stored patterns."""
        signs, logs = self.kernels(self.batch(self.values[:count]))
        return signs[:, :count], logs[:, :count]

    def answer_kernels(self) -> Signed:
        """Return the cached kernel between each distinct stored pattern and each stored vector."""
        if self._answers is None:
            self._answers = self.kernels(self.batch(self.values[self.distinct]))
        return self._answers


class VectorLayer(KernelLayer):
    """A layer with a kernel on vectors. `stored` holds its patterns, or vectors it has learned."""

    def __init__(self, name: str, patterns: Array, stored: StoredVectors) -> None:
        super().__init__(name, patterns, stored)
        self.stored = stored
        if stored.is_bipolar:
            self.largest_log = float(stored.table[LOG].max())
            self.may_give_nothing = not stored.table[SIGN].all()
        elif stored.profile.closed_form() and stored.profile.on_distance:
            self.largest_log = 0.0

    def keeping(self, stored: StoredVectors) -> "VectorLayer":
        """Return a copy of this layer that uses the vectors which a learning rule has made."""
        layer = copy(self)
        layer.stored = stored
        if stored.values is not self.values:
            layer.largest_log = math.inf
        return layer

    def kernels(self, states: Array) -> Signed:
        return self.stored.kernels(states)

    def gram(self, count: int) -> Signed:
        return StoredVectors(self.values[:count], self.stored.profile).gram()

    def weights(self, states: Array) -> Signed:
        return self.stored.weights(states)


class FunctionLayer(KernelLayer):
    """A layer whose kernel is any Python function of two patterns."""

    def __init__(self, name: str, patterns: Any, kernel: KernelLike) -> None:
        super().__init__(name, patterns)
        self._kernel = kernel
        self._index = kernel.index(self._stored_patterns()) if isinstance(kernel, Kernel) else None
        if self._index:
            self.largest_log = 0.0

    def _stored_patterns(self) -> Iterator[object]:
        for place, state in enumerate(self.states):
            if place % 256 == 255:
                chance_to_cancel()
            yield self.shown(state)

    def _kernel_row(self, pattern: object) -> Array | list[float]:
        chance_to_cancel()
        if self._index:
            return self._index(pattern)
        with self._kernel.locating_errors() if isinstance(self._kernel, Kernel) else nullcontext():
            return [self._kernel(pattern, other) for other in self._stored_patterns()]

    def kernels(self, states: Array) -> Signed:
        rows = np.array([self._kernel_row(self.shown(state)) for state in states], float)
        if rows.shape != (len(states), self.count) or not np.isfinite(rows).all():
            name = getattr(self._kernel, "label", None) or getattr(self._kernel, "__name__", "")
            raise InputError(f"The kernel {name} for {self.name} must return one finite number")
        return signed(rows)
