"""One side of a memory: its stored patterns, with the kernel that compares them."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError, shape_text
from bamstudio.memories import loops
from bamstudio.memories.loops import KernelForm, Stored
from bamstudio.patterns.coding import as_bipolar, binarise, is_bipolar

_NO_MIXING = frozen(np.empty((0, 0)))


def kernel_logs(form: KernelForm, dots: Array, norms: Array | float) -> tuple[Array, Array]:
    """The sign and log of k(r, t), from r·t and ‖r‖² + ‖t‖²."""
    flat = [
        np.array(part, np.float64).ravel() for part in (dots, np.broadcast_to(norms, dots.shape))
    ]
    signs, logs = np.empty(dots.size), np.empty(dots.size)
    loops.kernel_logs(form, flat[0], flat[1], signs, logs)
    return signs.reshape(dots.shape), logs.reshape(dots.shape)


def _table(form: KernelForm, units: int) -> Array:
    signs, logs = kernel_logs(form, units - 2.0 * np.arange(units + 1), 2.0 * units)
    # Each distance, between the one nearer and the one further.
    near_logs = np.lib.stride_tricks.sliding_window_view(np.r_[-np.inf, logs, -np.inf], 3).T
    near_signs = np.lib.stride_tricks.sliding_window_view(np.r_[0, signs, 0], 3).T
    reach = near_logs.max(axis=0)
    nearer, here, further = near_signs * np.exp(near_logs - reach)
    return np.array(
        [
            logs,
            signs,
            signs * np.exp(logs - logs[0]),
            reach,
            np.exp(reach - reach[0]),
            here,
            (further + nearer) / 2 - here,
            (further - nearer) / 2,
        ]
    )


def store(values: Array, form: KernelForm) -> Stored:
    """Lay out (pairs, units) vectors for the compiled loops."""
    values = frozen(np.ascontiguousarray(values, np.float32).view())
    count, units = values.shape
    words = np.empty((0, count), np.uint64)
    if is_bipolar(values):
        packed = np.zeros((count, 8 * math.ceil(units / 64)), np.uint8)
        packed[:, : math.ceil(units / 8)] = np.packbits(values > 0, axis=1, bitorder="little")
        words = np.ascontiguousarray(packed.view("<u8").T, np.uint64)
    norms = np.einsum("ij,ij->i", values, values, dtype=np.float64)
    table = _table(form, units)
    span = float(np.ptp(table[loops.LOG_REACH]))
    return Stored(values, frozen(norms), frozen(words), frozen(table), _NO_MIXING, form, span)


class Layer:
    """The stored patterns of one side. A state is a flat array, or an object if they are."""

    def __init__(self, name: str, patterns: Array | Sequence[Any]) -> None:
        self.name = name
        self.is_numeric = isinstance(patterns, np.ndarray)
        self.shape: tuple[int, ...] = np.shape(patterns)[1:] if self.is_numeric else (0,)
        self.units = math.prod(self.shape)
        self.states: Any = np.reshape(patterns, (-1, self.units)) if self.is_numeric else patterns

    def read(self, cues: Any, *, many: bool) -> Any:
        """The states for one cue or many, as a user gave them."""
        if not self.is_numeric:
            if many and isinstance(cues, str):
                raise InputError(f"{self.name} cues: expected a list of cues, not one string")
            return list(cues) if many else [cues]
        array = as_bipolar(cues, f"{self.name} cue", allow_unknown=True)
        shape = array.shape[1:] if many else array.shape
        if _squeezed(shape) not in {_squeezed(self.shape), (self.units,)}:
            raise InputError(
                f"The {self.name} cue is {shape_text(shape)}, "
                f"but the stored {self.name} patterns are {shape_text(self.shape)}"
            )
        return array.reshape(-1, self.units)

    def shown(self, state: Any) -> Any:
        """A state as users see it."""
        return state.reshape(self.shape) if self.is_numeric else state

    def kernel_row(self, state: Any) -> tuple[Array, Array]:
        """The sign and log of the kernel between a state and each stored vector."""
        raise NotImplementedError

    def weights(self, state: Any) -> tuple[Array, Array]:
        """The sign and log of the weight that this layer, held at `state`, gives each pair."""
        return self.kernel_row(state)

    @cached_property
    def signs(self) -> Array:
        """The stored patterns as the bipolar methods can reach them."""
        return self.states if is_bipolar(self.states) else binarise(self.states)

    @cached_property
    def keys(self) -> list[Any]:
        """For each stored pattern, a small value that equal patterns share."""
        if self.is_numeric:
            return [hash(state.tobytes()) for state in self.states]
        return [state if isinstance(state, Hashable) else id(state) for state in self.states]

    @cached_property
    def distinct(self) -> list[int]:
        """Where each different stored pattern first stands."""
        return sorted({key: index for index, key in reversed(list(enumerate(self.keys)))}.values())

    @cached_property
    def answer_rows(self) -> tuple[Array, Array]:
        """`kernel_row` for each distinct stored pattern."""
        signs, logs = zip(*(self.kernel_row(self.states[i]) for i in self.distinct), strict=True)
        return np.array(signs), np.array(logs)


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(size for size in shape if size != 1)


class VectorLayer(Layer):
    """A layer that the compiled loops run. Its vectors are the patterns, unless it learned some."""

    def __init__(self, name: str, patterns: Array, stored: Stored) -> None:
        super().__init__(name, patterns)
        self.stored = stored

    def kernel_row(self, state: Array) -> tuple[Array, Array]:
        stored = self.stored._replace(mixing=_NO_MIXING)
        return self._weigh(stored, state)

    def weights(self, state: Array) -> tuple[Array, Array]:
        return self._weigh(self.stored, state)

    def _weigh(self, stored: Stored, state: Array) -> tuple[Array, Array]:
        work = scratch(len(stored.values), self.units, 0)
        loops.weigh(stored, np.array(state, np.float32), work)
        return work.pairs[loops.WEIGHT_SIGN], work.pairs[loops.LOG_WEIGHT]


class FunctionLayer(Layer):
    """A layer whose kernel is any Python function of two patterns."""

    def __init__(
        self, name: str, patterns: Array | Sequence[Any], kernel: Callable[[Any, Any], float]
    ) -> None:
        super().__init__(name, patterns)
        self._kernel = kernel

    def kernel_row(self, state: Any) -> tuple[Array, Array]:
        shown = self.shown(state)
        row = np.array([self._kernel(shown, self.shown(other)) for other in self.states], float)
        if row.ndim != 1 or not np.isfinite(row).all():
            raise InputError(f"The kernel for {self.name} must return one finite number")
        with np.errstate(divide="ignore"):
            return np.sign(row), np.log(np.abs(row))


def scratch(pairs: int, units: int, max_steps: int) -> loops.Work:
    return loops.Work(
        pairs=np.zeros((8, pairs)),
        distances=np.zeros(pairs, np.int64),
        field=np.zeros(units),
        units=np.zeros((3, units), np.float32),
        order=np.zeros(units, np.int64),
        scale=np.zeros(1),
        random=np.zeros(1, np.uint64),
        history=np.zeros(max_steps + 1, np.uint64),
        quiet=np.zeros(1, np.int64),
    )


def journal(units: int = 0, flips: int = 0) -> loops.Journal:
    """Room to note a half-step. With no units, the loops note nothing."""
    rows = 1 + loops.RANDOM_STARTS if units else 0
    return loops.Journal(
        starts=np.zeros((rows, units), np.float32),
        start_scores=np.zeros((rows, 2)),
        flips=np.zeros(flips, np.int64),
        flip_scores=np.zeros((flips, 2)),
        counts=np.zeros(2, np.int64),
    )


def relative(signs: Array, logs: Array) -> tuple[Array, Array]:
    """sign × exp(log) in units of the largest on the last axis, and that one's log."""
    top = logs.max(axis=-1, keepdims=True)
    top = np.where(np.isfinite(top), top, 0.0)
    return signs * np.exp(logs - top), top[..., 0]


def gram_logs(values: Array, form: KernelForm) -> tuple[Array, Array]:
    """The signs and logs of the kernel between all rows of `values`."""
    exact = values.astype(np.float64)
    dots = exact @ exact.T
    norms = np.diag(dots)
    return kernel_logs(form, dots, norms[:, None] + norms)
