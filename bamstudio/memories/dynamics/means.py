"""The update rule for real-valued (grey) states."""

from typing import ClassVar

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories.dynamics.base import BatchDynamics, LayerUpdate, NetworkAbilities


class Continuous(BatchDynamics):
    """Moves each layer to a weighted mean of the stored patterns, or to W x, keeping greys."""

    keeps_greys: ClassVar[bool] = True
    opening: ClassVar[str] = "the weighted mean"

    def refusal(self, memory: NetworkAbilities) -> str | None:
        return memory.continuous_refusal()

    def advance(self, turn: LayerUpdate, last: Array) -> Array:
        return turn.show(turn.surface.means(last).astype(np.float32))
