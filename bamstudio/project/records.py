"""Immutable values that hold arrays, and compare by what they hold."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError, shape_text
from bamstudio.core.limits import check_size
from bamstudio.core.settings import Settings


def same(first: Any, second: Any) -> bool:
    if first is second:
        return True
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return np.array_equal(first, second)
    return bool(first == second)


class Record(Settings):
    """Settings with arrays among them."""

    __hash__ = None  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            same(value, getattr(other, name)) for name, value in self
        )


def _checked(values: Any, axes: int, limit: float = 1) -> Array:
    array = np.asarray(values)
    if array.ndim != axes or array.dtype.kind not in "if" or 0 in array.shape[1:]:
        raise InputError(f"expected numbers on {axes} axes, not {shape_text(array.shape)}")
    if array.size and not -limit <= array.min() <= array.max() <= limit:
        raise InputError(f"values must lie in [−{limit:g}, {limit:g}]")
    return frozen(array.astype(np.float32, copy=array.flags.writeable))


Grid = Annotated[np.ndarray, BeforeValidator(lambda values: _checked(values, 2))]
Vectors = Annotated[np.ndarray, BeforeValidator(lambda values: _checked(values, 2, 1e6))]


class Patterns:
    """Grids of one shape. An edit shares those that it leaves alone, so undo steps stay small."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, grids: Iterable[Array], shape: tuple[int, int]) -> None:
        self._grids = tuple(grids)
        self.shape = shape
        check_size(len(self._grids), shape[0] * shape[1], "Patterns")

    @classmethod
    def of(cls, values: Any) -> "Patterns":
        """From a (count, rows, columns) array in [−1, 1]."""
        if isinstance(values, Patterns):
            return values
        array = _checked(values, 3)
        return cls(array, (array.shape[1], array.shape[2]))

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
            and all(map(same, self._grids, other._grids))
        )

    def __add__(self, other: "Patterns") -> "Patterns":
        if other.shape != self.shape:
            raise InputError(
                f"The new patterns are {shape_text(other.shape)}, "
                f"but the stored ones are {shape_text(self.shape)}"
            )
        return Patterns(self._grids + other._grids, self.shape)

    def take(self, indices: Iterable[int]) -> "Patterns":
        return Patterns((self._grids[index] for index in indices), self.shape)

    def with_grid(self, index: int, grid: Array) -> "Patterns":
        count = len(self)
        longer = self + Patterns.of(grid[None])
        return longer.take(count if place == index else place for place in range(count))

    def stack(self) -> Array:
        return np.array(self._grids, np.float32).reshape(len(self), *self.shape)


PatternsField = Annotated[Patterns, BeforeValidator(Patterns.of)]
