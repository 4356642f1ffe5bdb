"""The energy of a network that is given by its weights."""

import math
from copy import copy
from typing import Self

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.memo import cached_property
from bamstudio.core.work import chance_to_cancel, chunks
from bamstudio.memories import compiled_loops
from bamstudio.memories.surfaces.base import BipolarSurface, FlipEvaluator, Flips, score_of, summed

MAX_WEIGHT_UNITS = 4096


def check_weight_count(rows: int, columns: int) -> None:
    if rows * columns > MAX_WEIGHT_UNITS**2:
        raise InputError(
            f"This needs the whole of W, which would be {rows:,} × {columns:,}. "
            f"The limit is {MAX_WEIGHT_UNITS:,} × {MAX_WEIGHT_UNITS:,}"
        )


def intact(shape: tuple[int, ...], cut: float, seed: int, one_layer: bool) -> Array:
    """Return a mask of the connections left after a random share is cut. Larger cuts are nested."""
    kept = np.ones(shape, bool)
    places = np.flatnonzero(np.triu(kept, 1) if one_layer else kept)
    chance_to_cancel()
    ranks, count = np.random.default_rng(seed).random(len(places)), round(cut * len(places))
    chance_to_cancel()
    if count:
        kept.ravel()[places[ranks <= np.partition(ranks, count - 1)[count - 1]]] = False
    chance_to_cancel()
    return kept & kept.T if one_layer else kept


class Connections:
    """The weights into one layer, with its thresholds and those of the layer that sends.

    If `binary`, a unit whose state is −1 sends 0. A zero field gives a unit the value `tie`, or
    keeps it if that is 0.
    """

    def __init__(
        self, matrix: Array, binary: bool, tie: int, thresholds: Array, sender_thresholds: Array
    ) -> None:
        chance_to_cancel()
        self.columns = frozen(np.array(matrix.T, np.float64, order="C"))  # a row for each sender
        self.matrix, self.binary, self.tie = self.columns.T, binary, tie
        self.thresholds, self.sender_thresholds = thresholds, sender_thresholds
        chance_to_cancel()
        sizes = np.abs(self.columns).sum(axis=0) + np.abs(thresholds)
        self.size, self.least = float(sizes.sum()), 1e-11 * float(sizes.max() or 1)
        self.tie_field = 2 * tie * self.least  # added to a field, it decides only a tie

    @cached_property
    def is_symmetric(self) -> bool:
        for part in chunks(len(self.columns), 128):
            chance_to_cancel()
            if np.abs(self.columns[part] - self.matrix[part]).max() > self.least:
                return False
        return True

    def activity(self, states: Array) -> Array:
        """Return the value that each unit sends: ±1, or 0/1 if binary, and 0 if it is unknown."""
        return np.where(states == states, (states + 1.0) / 2 if self.binary else states, 0.0)

    def fields(self, states: Array) -> Array:
        """Return the local fields h = W s − θ, with rounding error set to 0."""
        fields = self.activity(states) @ self.columns - self.thresholds
        fields[np.abs(fields) <= self.least] = 0
        return fields


class WeightSurface(BipolarSurface):
    """The energy −½ (sᵀWg − θᵀs − φᵀg) of a layer s, where the sending layer g has thresholds φ.

    For two layers, g is held at `givens`. For one, g is s, which gives −½ sᵀWs + θᵀs.
    """

    def __init__(self, connections: Connections, givens: Array | None = None) -> None:
        self.connections, self.givens, self.tie = connections, givens, connections.tie
        self.held = None if givens is None else connections.fields(givens)
        self.flip_size = 1.0 if connections.binary else 2.0

    def of_run(self, run: int) -> Self:
        one = copy(self)
        if self.held is not None and self.givens is not None:
            one.held, one.givens = self.held[run : run + 1], self.givens[run : run + 1]
        return one

    @property
    def has_energy(self) -> bool:
        return self.held is not None or self.connections.is_symmetric

    def fields(self, states: Array) -> Array:
        return self.connections.fields(states) if self.held is None else self.held

    def slopes(self, points: Array) -> Array:
        return self.fields(points)

    def means(self, states: Array) -> Array:
        return self.fields(states)

    def first_guess(self, last: Array) -> Array:
        last = np.nan_to_num(last, nan=-1) if self.connections.binary else last  # blank is off
        return super().first_guess(last)

    def terms(self, states: Array, fields: Array) -> Array:
        """Return the terms whose sum is −2E, for states that have these fields."""
        weights, senders = self.connections, states if self.givens is None else self.givens
        sent = weights.activity(senders) @ weights.sender_thresholds
        return np.c_[weights.activity(states) * fields, -sent]

    def scores(self, states: Array) -> Array:
        scores = summed(self.terms(states, self.fields(states)), 0.0)
        return scores if self.has_energy else scores * np.nan

    def flip_evaluator(self, state: Array) -> FlipEvaluator:
        return _WeightFlipEvaluator(self, state)

    def sweep(self, state: Array, order: Array, bars: Array) -> Flips:
        if self.held is None and (loops := compiled_loops.if_worthwhile(len(order) * 2e-6)):
            return loops.flip_under_weights(self, state, order, bars)
        return super().sweep(state, order, bars)


class _WeightFlipEvaluator(FlipEvaluator):
    def __init__(self, surface: WeightSurface, state: Array) -> None:
        self._surface, self._connections, self.state = surface, surface.connections, state
        self._fields = surface.fields(state[None])[0].copy()
        self.least, self.log_unit, self.cost = self._connections.least, 0.0, 16

    def gains(self, units: Array | slice) -> Array:
        return -self.state[units] * (self._fields[units] + self._connections.tie_field)

    def flip(self, unit: int) -> None:
        self.state[unit] *= -1
        if self._surface.held is None:
            change = self.state[unit] * self._surface.flip_size
            self._fields += change * self._connections.columns[unit]

    def score(self) -> tuple[float, float]:
        if not self._surface.has_energy:
            return math.nan, math.nan
        total = float(self._surface.terms(self.state[None], self._fields).sum())
        return score_of(total, self._connections.size, 0)
