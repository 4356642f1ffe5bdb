"""Immutable containers of arrays, which are equal when their contents are equal."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from operator import is_not
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import MAX_VALUE, InputError, check_size, shape_text
from bamstudio.core.memo import same
from bamstudio.core.settings import Settings

_BATCH = 2**18  # numbers that are worked on at once


class Record(Settings):
    """Base class for settings that contain arrays, which are compared by value."""

    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            same(value, getattr(other, name)) for name, value in self
        )


def _checked(values: object, axes: int, limit: float = 1, colour: bool = False) -> Array:
    array = np.asarray(values)
    fits = array.ndim == axes or (colour and array.shape[axes:] == (3,))
    if not fits or array.dtype.kind not in "if" or 0 in array.shape[1:]:
        more = " (or three colours on one more)" if colour else ""
        raise InputError(f"expected numbers on {axes} axes{more}, not {shape_text(array.shape)}")
    if array.size and not -limit <= array.min() <= array.max() <= limit:
        raise InputError(f"values must lie in [−{limit:g}, {limit:g}]")
    return frozen(array.astype(np.float32, copy=array.flags.writeable))


Grid = Annotated[np.ndarray, BeforeValidator(lambda values: _checked(values, 2))]
Picture = Annotated[np.ndarray, BeforeValidator(lambda it: _checked(it, 2, MAX_VALUE, colour=True))]
Vectors = Annotated[np.ndarray, BeforeValidator(lambda values: _checked(values, 2, 1e6))]


def _is_equal(first: Array, second: Array) -> bool:
    """Compare two grids of one shape. Their bytes are quicker to compare, and usually decide."""
    return first.tobytes() == second.tobytes() or same(first, second)


class Patterns:
    """An immutable sequence of patterns of one shape. Edited copies share the unchanged ones.

    Parameters
    ----------
    grids : iterable of arrays
        Read-only float32 values. `Patterns.of` makes these from any array.
    shape : tuple of int
        (rows, columns), or (rows, columns, 3) in colour.
    peak : float
        No value is larger in size than this.
    greys : iterable of bool
        For each grid, whether it holds more than ±1.

    Examples
    --------
    >>> before = Patterns.of(np.ones((3, 2, 2)))
    >>> before.with_grid(1, -before[1]).changed_rows(before)
    [1]
    """

    __hash__ = None  # type: ignore[assignment]

    def __init__(
        self, grids: Iterable[Array], shape: tuple[int, ...], peak: float, greys: Iterable[int]
    ) -> None:
        self._grids, self._greys = tuple(grids), bytes(greys)
        self.shape, self.peak = shape, peak
        self._source: tuple[tuple[Array, ...], Array] | None = None  # grids, and their one array
        check_size(len(self._grids), math.prod(shape), "Patterns")

    @classmethod
    def of(cls, values: object) -> "Patterns":
        """Return patterns from a (count, rows, columns) array, plus an axis if RGB."""
        if isinstance(values, Patterns):
            return values
        array = _checked(values, 3, MAX_VALUE, colour=True)
        peak = float(max(array.max(initial=0), -array.min(initial=0)))
        rows = array.reshape(len(array), math.prod(array.shape[1:]))
        batches = np.array_split(rows, 1 + array.size // _BATCH)
        greys = b"".join((np.abs(batch) != 1).any(axis=1).tobytes() for batch in batches)
        made = cls(array, array.shape[1:], peak, greys)
        made._source = made._grids, array
        return made

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> "Patterns":
        return cls((), shape, 1, ())

    def _edited(self, grids: Iterable[Array], greys: Iterable[int]) -> "Patterns":
        made = Patterns(grids, self.shape, self.peak, greys)
        made._source = self._source if len(made) == len(self) else None
        return made

    @property
    def colour(self) -> bool:
        return len(self.shape) == 3

    @property
    def has_greys(self) -> bool:
        return 1 in self._greys

    def __len__(self) -> int:
        return len(self._grids)

    def __iter__(self) -> Iterator[Array]:
        return iter(self._grids)

    def __getitem__(self, index: int) -> Array:
        return self._grids[index]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Patterns)
            and (len(self), self.shape) == (len(other), other.shape)
            and all(_is_equal(self[row], other[row]) for row in self._unshared(other._grids))
        )

    def _unshared(self, grids: tuple[Array, ...]) -> Iterator[int]:
        return compress(range(len(self)), map(is_not, self._grids, grids))

    def changed_rows(self, other: "Patterns") -> list[int] | None:
        """Return the rows not shared with `other`, or None if the count or shape differs."""
        comparable = (len(self), self.shape) == (len(other), other.shape)
        return list(self._unshared(other._grids)) if comparable else None

    def __add__(self, other: "Patterns") -> "Patterns":
        if other.shape != self.shape:
            raise InputError(
                f"The new patterns are {shape_text(other.shape)}, "
                f"but the stored ones are {shape_text(self.shape)}"
            )
        peak = max(self.peak, other.peak)
        return Patterns(self._grids + other._grids, self.shape, peak, self._greys + other._greys)

    def take(self, rows: Sequence[int]) -> "Patterns":
        return self._edited(map(self._grids.__getitem__, rows), map(self._greys.__getitem__, rows))

    def with_grid(self, index: int, grid: Array) -> "Patterns":
        grids, greys = list(self._grids), bytearray(self._greys)
        fresh = self.take([]) + Patterns.of(grid[None])  # the sum checks the shape
        grids[index], greys[index] = fresh[0], fresh.has_greys
        edited = self._edited(grids, greys)
        edited.peak = fresh.peak
        return edited

    def mapped(self, change: Callable[[Array], Array]) -> "Patterns":
        """Return the patterns with `change` applied in small batches, so other threads can run."""
        step = max(1, _BATCH // math.prod(self.shape))
        parts = [
            Patterns.of(change(self.take(range(len(self))[first : first + step]).stack()))
            for first in range(0, max(len(self), 1), step)
        ]
        peak, greys = max(part.peak for part in parts), b"".join(part._greys for part in parts)
        return Patterns((grid for part in parts for grid in part), parts[0].shape, peak, greys)

    def stack(self) -> Array:
        """Return all the patterns stacked in one new array."""
        if self._source:  # one copy and a few patches are quicker than gathering every grid
            whole = self._source[1].copy()
            for row in self._unshared(self._source[0]):
                whole[row] = self[row]
            return whole
        return np.array(self._grids, np.float32).reshape(len(self), *self.shape)


PatternsField = Annotated[Patterns, BeforeValidator(Patterns.of)]
