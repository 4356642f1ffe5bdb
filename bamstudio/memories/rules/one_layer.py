"""Storkey's rule and the sequence rule, which make the weights of one layer."""

from typing import ClassVar

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress, chance_to_cancel, silent
from bamstudio.memories.rules.base import WeightRule


class Storkey(WeightRule):
    """Adds each pattern's outer product in turn, corrected by the fields of the weights so far."""

    has_own_diagonal: ClassVar[bool] = True

    def weights(self, X: Array, progress: Progress = silent) -> Array:
        units = X.shape[1]
        matrix = np.zeros((units, units))
        for index, x in enumerate(X):
            progress(index / len(X))
            # With h_ij = h_i − w_ij x_j, the three terms are a rank-two update and a rescaling.
            half = x / 2 - matrix @ x
            squares = 2 if (x * x == 1).all() else np.add.outer(x * x, x * x)
            matrix *= 1 + squares / units
            chance_to_cancel()
            matrix += np.c_[x, half] @ np.array([half, x]) / units
            np.fill_diagonal(matrix, 0)
        return matrix

    def learn_weights(self, X: Array, progress: Progress) -> Array:
        return (
            self.weights(X, progress) if self.is_built_in() else super().learn_weights(X, progress)
        )

    def weight_formula(self, one_layer: bool = True) -> str:
        return "Δwᵢⱼ = (xᵢxⱼ − xᵢhⱼᵢ − hᵢⱼxⱼ) / N"


class Sequence(WeightRule):
    """Makes weights that lead each pattern to the next, in a loop. There is no energy."""

    is_symmetric: ClassVar[bool] = False

    def weights(self, X: Array) -> Array:
        return np.roll(X, -1, axis=0).T @ X / X.shape[1]

    def weight_formula(self, one_layer: bool = True) -> str:
        return "W = Σ xᵢ₊₁xᵢᵀ / N"
