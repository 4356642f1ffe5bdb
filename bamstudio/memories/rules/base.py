"""The base classes of learning rules, and Hebb's rule."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.parts import Part
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, chance_to_cancel, chunks
from bamstudio.memories.kernels.base import KernelLike, is_linear
from bamstudio.memories.rules.training import Training
from bamstudio.memories.stored import StoredVectors
from bamstudio.patterns.coding import is_bipolar

_PRODUCTS_AT_ONCE = 2**30  # between two chances to cancel


class LearnedLayers(NamedTuple):
    """The vectors that a learning rule made for each of two layers, and any record of training."""

    x: StoredVectors
    y: StoredVectors
    training: Training | None = None


class LearningRule(Part):
    """Base class for learning rules, which turn patterns into weights or stored vectors.

    Subclasses must implement `refusal`, and `learn_pairs` (two layers) or `learn_weights` (one).
    """

    noun: ClassVar[str] = "learning rule"
    keeps_patterns: ClassVar[bool] = False  # just as they are, so that any kernel can use them
    sums_products: ClassVar[bool] = False  # W is the sum of the outer products of `counted`
    needs_patterns: ClassVar[bool] = True
    needs_binary: ClassVar[bool] = False  # it is made for 0/1 units
    has_own_diagonal: ClassVar[bool] = False  # so that a network cannot choose it
    trains: ClassVar[bool] = False
    is_symmetric: ClassVar[bool] = True  # one layer has an energy
    two_energies: ClassVar[bool] = False  # two layers have one for each direction

    @abstractmethod
    def refusal(self, kernels: Sequence[KernelLike]) -> str | None:
        """Return why this rule cannot be used with these layers' kernels, or None if it can."""

    @property
    def matrix(self) -> Array:
        """The weights, if the rule needs no patterns, or else an empty matrix."""
        return np.empty((0, 0))

    def learn_pairs(self, x: StoredVectors, y: StoredVectors, progress: Progress) -> LearnedLayers:
        return LearnedLayers(x, y)

    def learn_weights(self, X: Array, progress: Progress) -> Array:
        """Return one layer's weights for P × N patterns. The network may zero the diagonal."""
        return self.pair_weights(X, X) / X.shape[1]

    def pair_weights(self, X: Array, Y: Array) -> Array:
        """Return the weights from x to y under linear kernels, for a pattern in each row."""
        X, Y = self.counted(X, Y)
        matrix = np.empty((Y.shape[1], X.shape[1]), np.result_type(X, Y))
        for rows in chunks(len(matrix), max(32, _PRODUCTS_AT_ONCE // max(X.size, 1))):
            chance_to_cancel()
            np.matmul(Y[:, rows].T, X, out=matrix[rows])
        return matrix

    def counted(self, X: Array, Y: Array) -> tuple[Array, Array]:
        """Return both layers' patterns as the values that the rule multiplies."""
        return X, Y

    def pair_formula(self) -> list[str]:
        return ["E = −½ Σ ky(y, yᵢ) kx(x, xᵢ)"]

    def weight_formula(self, one_layer: bool = True) -> str:
        return "W = Σ xᵢxᵢᵀ / N" if one_layer else "W = Σ yᵢxᵢᵀ"

    def remarks(self, X: Array) -> list[str]:
        """Return lines to show beside the formula, about the weights of these patterns."""
        return []

    def _needs_linear(self, kernels: Sequence[KernelLike]) -> str | None:
        if is_linear(kernels[0]):
            return None
        return f"On one layer, {self.label} learning makes weights, so it needs the linear kernel"


class Hebbian(LearningRule):
    """Keeps the patterns just as they are, so that each adds its outer product to the weights.

    Parameters
    ----------
    bipolar : bool, default True
        Count a unit that is off as −1. Otherwise it counts as 0, which needs linear kernels.

    Examples
    --------
    >>> bs.Hopfield(learning=bs.Hebbian()).fit([[1, -1]]).weights
    array([[ 0. , -0.5],
           [-0.5,  0. ]])
    """

    sums_products: ClassVar[bool] = True
    bipolar: bool = setting(
        True, "Learn from ±1", "Hebb's rule counts a unit that is off as −1, and otherwise as 0."
    )

    @property
    def keeps_patterns(self) -> bool:  # type: ignore[override]
        return self.bipolar

    def __repr_args__(self) -> Any:
        return [] if self.bipolar else super().__repr_args__()

    def title(self) -> str:
        return self.label if self.bipolar else f"0/1 {self.label}"

    def refusal(self, kernels: Sequence[KernelLike]) -> str | None:
        if self.bipolar or all(map(is_linear, kernels)):
            return None
        return "Hebb's rule on 0/1 values makes weights, so it needs the linear kernel"

    def counted(self, X: Array, Y: Array) -> tuple[Array, Array]:
        if self.bipolar:
            return X, Y
        is_graded = Y is not X and not is_bipolar(Y)  # such answers were never recoded
        return (X + 1) / 2, Y if is_graded else (Y + 1) / 2

    def weight_formula(self, one_layer: bool = True) -> str:
        formula = super().weight_formula(one_layer)
        return formula if self.bipolar else f"On 0/1 values, {formula}"


class WeightRule(LearningRule):
    """Base class for one-layer learning rules. Subclasses must implement `weights(X)`.

    X is P × N, with a pattern in each row, and the result is N × N. The network zeroes its
    diagonal, unless told to keep it. N may be up to 4,096.
    Its parameters are the fields that a subclass declares with `setting`.

    Examples
    --------
    >>> class Signs(bs.WeightRule):
    ...     def weights(self, X):
    ...         return np.sign(X.T @ X)
    >>> bs.Hopfield(learning=Signs()).fit([[1, -1], [1, -1]]).weights
    array([[ 0., -1.],
           [-1.,  0.]])
    """

    @abstractmethod
    def weights(self, X: Array) -> Array: ...

    def refusal(self, kernels: Sequence[KernelLike]) -> str | None:
        if len(kernels) > 1:
            return f"{self.label} learning is for one layer, not for pairs"
        return self._needs_linear(kernels)

    def learn_weights(self, X: Array, progress: Progress) -> Array:
        return self.numbers("weights", X, shape=(X.shape[1],) * 2).copy()

    def weight_formula(self, one_layer: bool = True) -> str:
        return f"W: {self.tip() or self.label}"
