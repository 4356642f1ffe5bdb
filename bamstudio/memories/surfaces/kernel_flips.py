"""What a flip would do to Σ wᵢ k(state, storedᵢ), without summing it afresh for each unit."""

import math
from typing import Any, NamedTuple

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories.kernels.profiles import Signed, relative
from bamstudio.memories.stored import HERE, LOG_REACH, MEAN, SLOPE, StoredVectors
from bamstudio.memories.surfaces.base import ROUNDING, FlipEvaluator, Score, score_of

LOG_4 = math.log(4)  # a flip changes the score by four times the unit's field


def least_gain(stored: StoredVectors, size: Any, log_unit: Any) -> Any:
    """Large logarithms carry more rounding error."""
    return size * (ROUNDING + 1e-15 * (abs(log_unit) + stored.span))


class FlipGains(NamedTuple):
    """Flipping unit j gains base + stateⱼ Σ pullsᵢ storedᵢⱼ, in units of exp(`log_unit`)."""

    total: Any
    size: Any
    log_unit: Any
    base: Any
    pulls: Array


def survey_table(stored: StoredVectors, weights: Signed, apart: Array) -> FlipGains:
    """For states at these Hamming distances from bipolar vectors."""
    table = stored.table[:, apart]
    terms, log_unit = relative(weights[0], weights[1] + table[LOG_REACH])
    total, base = ((terms * table[row]).sum(axis=-1) for row in (HERE, MEAN))
    return FlipGains(total, np.abs(terms).sum(axis=-1), log_unit, base, terms * table[SLOPE])


class _KernelFlipEvaluator(FlipEvaluator):
    def __init__(
        self, stored: StoredVectors, weights: Signed, log_field: float, state: Array
    ) -> None:
        self.stored, self.weights, self.state = stored, weights, state
        self.cost, self._log_field = stored.count, log_field

    def _note(self, total: Any, size: Any, log_unit: Any) -> None:
        self._sums = float(total), float(size), float(log_unit)
        self.least = least_gain(self.stored, *self._sums[1:])
        self.log_unit = float(log_unit) - self._log_field - LOG_4

    def score(self) -> Score:
        return score_of(*self._sums)


class BipolarFlipEvaluator(_KernelFlipEvaluator):
    """Among bipolar vectors, a flip moves each Hamming distance by one."""

    def __init__(
        self, stored: StoredVectors, weights: Signed, log_field: float, state: Array
    ) -> None:
        super().__init__(stored, weights, log_field, state)
        self._apart = ((stored.units - stored.dots(state[None])[0]) / 2).astype(np.intp)
        self._resurvey()

    def _resurvey(self) -> None:
        self._survey = survey_table(self.stored, self.weights, self._apart)
        self._note(*self._survey[:3])

    def gains(self, units: Array | slice) -> Array:
        pulls = self._survey.pulls
        if isinstance(units, slice):
            return self._survey.base + (self.state * self.stored.combined(pulls[None])[0])[units]
        return self._survey.base + self.state[units] * (pulls @ self.stored.values[:, units])

    def flip(self, unit: int) -> None:
        self._apart += int(self.state[unit]) * self.stored.values[:, unit]
        self.state[unit] *= -1
        self._resurvey()


class GreyFlipEvaluator(_KernelFlipEvaluator):
    """Among grey vectors, each flip is priced by the kernel itself."""

    def __init__(
        self, stored: StoredVectors, weights: Signed, log_field: float, state: Array
    ) -> None:
        super().__init__(stored, weights, log_field, state)
        self._arguments = stored.arguments(state[None])[0]
        self._per_flip = 4.0 if stored.profile.on_distance else -2.0
        self._resurvey()

    def _terms(self, arguments: Array) -> Signed:
        if self.stored.profile.on_distance:
            arguments = np.maximum(arguments, 0)
        signs, logs = self.stored.profile.logs(arguments)
        return signs * self.weights[0], logs + self.weights[1]

    def _resurvey(self) -> None:
        terms, log_unit = relative(*self._terms(self._arguments))
        self._note(terms.sum(), np.abs(terms).sum(), log_unit)

    def _change(self, units: Any) -> Array:
        return (self._per_flip * self.state[units] * self.stored.values[:, units]).T

    def gains(self, units: Array | slice) -> Array:
        chosen, (total, _, log_unit) = np.arange(len(self.state))[units], self._sums
        gains = np.empty(len(chosen))
        for start in range(0, len(chosen), size := max(1, 2**20 // self.cost)):
            signs, logs = self._terms(self._arguments + self._change(chosen[start : start + size]))
            flipped = signs * np.exp(np.minimum(logs - log_unit, 600))
            gains[start : start + size] = flipped.sum(axis=1) - total
        return gains

    def flip(self, unit: int) -> None:
        self._arguments += self._change(unit)
        self.state[unit] *= -1
        self._resurvey()
