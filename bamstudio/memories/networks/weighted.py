"""The base class of networks whose weights a learning rule makes, or a user gives."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, plural
from bamstudio.core.settings import setting
from bamstudio.core.work import chance_to_cancel
from bamstudio.memories.kernels import Linear
from bamstudio.memories.layers import KernelLayer, coded_patterns
from bamstudio.memories.networks.base import Network
from bamstudio.memories.rules import Given, Hebbian, LearningRule
from bamstudio.memories.rules.given import finite_numbers
from bamstudio.memories.surfaces.weights import check_weight_count
from bamstudio.memories.trace import Side

Thresholds = float | tuple[float, ...]
THRESHOLDS_TIP = "Taken from each unit's field: one number for all, or one for each unit."
LEARNING = setting(Hebbian(), "Learning", "What the memory keeps of its patterns.")
THRESHOLDS = setting(0.0, "Thresholds θ", THRESHOLDS_TIP)


class WeightedNetwork(Network):
    """Base class for networks that declare the settings `learning` and `thresholds`."""

    if TYPE_CHECKING:
        learning: LearningRule
        thresholds: Thresholds

    @field_validator("thresholds", "x_thresholds", mode="before", check_fields=False)
    @classmethod
    def _checked_thresholds(cls, given: Any) -> Thresholds:
        """Return one number for all units, which is 0 if none is given, or one for each unit."""
        is_list = np.iterable(given) and not isinstance(given, str)
        numbers = finite_numbers(given if is_list else [given], "threshold")
        return numbers if len(numbers) > 1 else sum(numbers, 0.0)

    @classmethod
    def from_weights(cls, W: ArrayLike, **settings: Any) -> Self:
        """Return a network that has these weights and no stored patterns, ready to recall.

        W has a row for each receiving unit, like `weights`. It is taken exactly as given.
        """
        linear = {} if cls.one_layer else {"kernel": Linear()}
        return cls(**linear | settings, learning=Given(weights=W))._fit_nothing()  # type: ignore[arg-type]

    @property
    def needs_patterns(self) -> bool:
        return not isinstance(self.learning, LearningRule) or self.learning.needs_patterns

    @property
    def given_units(self) -> tuple[int, ...]:
        if self.needs_patterns:
            return ()
        return self.learning.matrix.shape[::-1][: 1 if self.one_layer else 2]

    @property
    def layers(self) -> dict[Side, KernelLayer]:
        if not (self._layers or self.needs_patterns):  # as after `clone` or `set_params`
            self._fit_nothing()
        return super().layers

    def _fit_nothing(self) -> Self:
        nothing = (np.empty((0, units)) for units in self.given_units)
        return self._fit(*(coded_patterns(it, "X", real=self.has_real_states) for it in nothing))

    def _thresholds_of(self, side: Side, thresholds: Thresholds) -> Array:
        """Return a threshold for each unit of a layer."""
        units, name = self.layers[side].units, "the network" if self.one_layer else side
        if isinstance(thresholds, tuple) and len(thresholds) != units:
            given = plural(len(thresholds), "threshold")
            raise InputError(f"There are {given}, but {name} has {plural(units, 'unit')}")
        return np.broadcast_to(thresholds, units)

    def _one_layer_weights(self, keeps_diagonal: bool = False) -> Array:
        layer = self.layers["x"]
        check_weight_count(layer.units, layer.units)
        with np.errstate(all="ignore"):
            matrix = self.learning.learn_weights(layer.values.astype(float), self._progress)
        chance_to_cancel()
        if not (largest := max(matrix.max(), -matrix.min())) < 1e150:
            raise InputError(f"{self.learning.label} learning gives weights that are not finite")
        if self.needs_patterns:
            for row in matrix:
                row[np.abs(row) <= 1e-12 * largest] = 0  # rounding error
        if not (keeps_diagonal or self.learning.has_own_diagonal):
            np.fill_diagonal(matrix, 0)
        return matrix
