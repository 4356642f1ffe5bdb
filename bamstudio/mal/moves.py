"""The list of the moves in one settling."""

from typing import Any, NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, frozen


class Moves(NamedTuple):
    """One row for each move, in order. `forces` is (moves, 3, 2), and each step is one cell."""

    particle: Array
    sweep: Array
    origin: Array
    step: Array
    forces: Array

    @classmethod
    def room_for(cls, count: int) -> "Moves":
        whole = (np.empty(shape, np.int32) for shape in (count, count, (count, 2), (count, 2)))
        particle, sweep, origin, step = whole
        return cls(particle, sweep, origin, step, np.empty((count, 3, 2), np.float32))

    def note(self, index: int, *move: Any) -> None:
        """Write one move, if there is room."""
        if index < len(self.particle):
            for column, value in zip(self, move, strict=True):
                column[index] = value

    def first(self, count: int) -> "Moves":
        return Moves(*(frozen(column[:count].copy()) for column in self))
