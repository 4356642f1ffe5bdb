"""What every surface offers. Energies travel as scores: rows of the sign and log of −2E."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from bamstudio.core.arrays import Array

ROUNDING = 1e-12
Score = tuple[float, float]
Flips = tuple[Array, Array]  # the units that flipped, in order, and the score after each


def score_of(total: float, size: float, log_unit: float) -> Score:
    """The score of a sum whose terms' sizes add up to `size`."""
    if abs(total) <= ROUNDING * size:
        return 0.0, -math.inf
    return math.copysign(1, total), log_unit + math.log(abs(total))


def bounded(log: Any) -> Any:
    """exp(log), held inside the range of floats."""
    return np.exp(np.minimum(np.maximum(log, -600), 600))


def summed(terms: Array, log_units: Array | float) -> Array:
    """`score_of` for each row of terms."""
    totals = terms.sum(axis=-1)
    totals[np.abs(totals) <= ROUNDING * np.abs(terms).sum(axis=-1)] = 0
    scores = np.full((*totals.shape, 2), -np.inf)
    scores[..., 0] = np.sign(totals)
    np.log(np.abs(totals), scores[..., 1], where=totals != 0)
    scores[..., 1] += log_units
    return scores


def beats(scores: Array, others: Array) -> Array:
    """Return which scores are higher than the others by more than rounding error."""
    (signs, logs), (other_signs, other_logs) = scores.T, others.T
    with np.errstate(invalid="ignore"):
        is_larger = signs * (logs - other_logs) > 1e-10
    return (signs > other_signs) | ((signs == other_signs) & is_larger)


def signs_of(fields: Array, last: Array) -> Array:
    """The sign of each field. A zero keeps the unit's last value, or gives +1 if it has none."""
    return np.where(np.where(fields == 0, last, fields) < 0, np.float32(-1), np.float32(1))


class Surface(ABC):
    """One surface for each run of a batch. A subclass owes `scores`."""

    @abstractmethod
    def scores(self, states: Array) -> Array:
        """The score of each run's state."""

    def of_run(self, run: int) -> Self:
        return self

    def means(self, states: Array) -> Array:
        """Return each state's next grey values, which are NaN if no stored pattern pulls it."""
        raise NotImplementedError

    def pushes(self, state: Array, unit: int) -> Array:
        """How hard each stored pattern pushes one unit on, if the energy can be split that way."""
        return np.zeros(0)


class BipolarSurface(Surface):
    """A surface over ±1 states. A subclass also owes `slopes` and `flip_evaluator`."""

    cost = 1  # of pricing one flip, in multiplications
    flip_size = 2.0  # the difference between what a unit sends when on and when off

    @abstractmethod
    def slopes(self, points: Array) -> Array:
        """Which way the energy falls at each point, up to a positive factor. Level is exactly 0."""

    @abstractmethod
    def flip_evaluator(self, state: Array) -> "FlipEvaluator":
        """What prices flips of the first run's state, and makes them in place."""

    def first_guess(self, last: Array) -> Array:
        """g(0), where a half-step starts."""
        return signs_of(self.slopes(np.zeros_like(last)), last)

    def filled(self, probes: Array) -> Array:
        """The probes, with each grey or unknown unit set as the others would have it."""
        return np.where(np.abs(probes) == 1, probes, signs_of(self.votes(probes), probes))

    def votes(self, probes: Array) -> Array:
        return self.slopes(probes)

    def fields(self, states: Array) -> Array:
        """For each unit, half of what the energy is lower with it on than with it off."""
        return np.array([self.of_run(n).flip_evaluator(it).fields() for n, it in enumerate(states)])

    def sweep(self, state: Array, order: Array, bars: Array) -> Flips:
        return self.flip_evaluator(state).sweep(order, bars)

    def steepest(self, state: Array, most: int) -> Flips:
        return self.flip_evaluator(state).steepest(most)


class FlipEvaluator(ABC):
    """Prices the flips of one state. A subclass owes `gains`, `flip` and `score`.

    A gain must pass `least` to be more than rounding error. Times exp(`log_unit`), it is minus
    the unit's value times its field.
    """

    state: Array
    least: float
    log_unit: float
    cost: int  # of pricing one unit, in multiplications

    @abstractmethod
    def gains(self, units: Array | slice) -> Array:
        """How much the flip of each of these units would lower the energy."""

    @abstractmethod
    def flip(self, unit: int) -> None: ...

    @abstractmethod
    def score(self) -> Score: ...

    def fields(self, units: Array | slice = slice(None)) -> Array:
        gains = self.gains(units)
        return -self.state[units] * gains * (np.abs(gains) > self.least) * bounded(self.log_unit)

    def sweep(self, order: Array, bars: Array) -> Flips:
        """Visit the units in this order, and flip each whose gain passes its bar."""
        return self._recorded(self._passing(order, bars))

    def steepest(self, most: int) -> Flips:
        """Flip the unit that gains most, until none gains or `most` have flipped."""
        return self._recorded(self._best() for _ in range(most))

    def _passing(self, order: Array, bars: Array) -> Iterator[int]:
        place = 0
        while place < len(order):
            ahead = slice(place, place + max(8, 2**14 // self.cost))
            passes = self.gains(order[ahead]) > bars[ahead] * bounded(-self.log_unit) + self.least
            first = int(passes.argmax())
            place += first + 1 if passes[first] else len(passes)
            if passes[first]:
                yield order[place - 1]

    def _best(self) -> int:
        gains = self.gains(slice(None))
        best = gains.max()
        return int((gains >= best - self.least).argmax()) if best > self.least else -1

    def _recorded(self, choices: Iterator[int]) -> Flips:
        units, scores = [], []
        for unit in choices:
            if unit < 0:
                break
            self.flip(unit)
            units.append(unit)
            scores.append(self.score())
        return np.array(units, np.int64), np.reshape(scores, (-1, 2))
