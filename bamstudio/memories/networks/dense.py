"""Krotov and Hopfield's dense associative memory."""

import math
from collections.abc import Sequence
from typing import Any, Self

from bamstudio.core.arrays import Array
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, silent
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels import Linear
from bamstudio.memories.kernels.profiles import Raised
from bamstudio.memories.layers import VectorLayer
from bamstudio.memories.networks.base import Memory, Network, OneLayerMemory
from bamstudio.memories.networks.kernel_memory import lone_surface, twinned
from bamstudio.memories.stored import Stored
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import Side

MAX_ORDER = 40


class Dense(Network):
    """One layer with a high power of the overlap, which holds far more than Hopfield's."""

    order: int = setting(
        3,
        "Order n",
        "The power of each overlap in the energy. At 2 this is Hopfield's network.",
        low=2,
        high=MAX_ORDER,
        slider=(2, 12),
    )

    def memory(self, model: Any) -> Memory:
        return DenseMemory(self.order)

    def sharpened(self, way: int) -> Self:
        return self.replace(order=self.order + way)

    def cures(self) -> list[tuple[str, Any]]:
        orders = (order for order in (self.order + 1, 2 * self.order) if order <= MAX_ORDER)
        return [(f"order {order}", self.replace(order=order)) for order in orders]


class DenseMemory(OneLayerMemory):
    """A dense associative memory: one layer with energy −Σ (s·xᵢ)ⁿ, descended by single flips.

    Parameters
    ----------
    order : int, default 3
        The power n, from 2 to 40. At 2 this is Hopfield's network; each step up multiplies its
        capacity by roughly the number of units.

    Examples
    --------
    >>> X = np.random.default_rng(0).choice([-1, 1], (40, 64))
    >>> bool((bs.DenseMemory(order=3).fit(X).recall_many(X).x == X).all())
    True
    """

    def __init__(self, order: int = 3) -> None:
        super().__init__()
        self.order = Dense(order=order).order

    def store(
        self, x: Array, names: Sequence[str] | None = None, progress: Progress = silent
    ) -> Self:
        self._name(len(x), names)
        stored = Stored(x.reshape(len(x), -1), Raised(Linear(), self.order))
        self._layers = {"x": VectorLayer("x", x, stored)}
        self._surface = lone_surface(self._layers["x"], math.log(2))  # E is −½ of the score
        return self

    def surface(self, side: Side, givens: Any, progress: Progress = silent) -> Surface:
        return self._surface

    def twinned(self, side: Side, dynamics: Dynamics) -> list[Stored] | None:
        return twinned(self, side, dynamics)

    def lacks(self, ability: str) -> str | None:
        return None if ability == "flips" else "A dense memory moves by flipping its ±1 units"

    def arguments(self) -> dict[str, Any]:
        return {"order": self.order}

    def choices(self) -> dict[str, Any]:
        return {"wiring": Dense(order=self.order)}

    def title(self) -> str:
        return f"Dense memory, order {self.order}"

    def formula(self, convention: str | None = None) -> list[str]:
        return ["E = −Σ (s·xᵢ)ⁿ", f"n = {self.order}"]
