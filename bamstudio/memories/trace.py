"""The record of one recall, and of a batch."""

import math
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np

from bamstudio.core.arrays import Array, frozen

Side = Literal["x", "y"]


def other(side: Side) -> Side:
    return "y" if side == "x" else "x"


class Outcome(StrEnum):
    # In the order of the compiled loops' codes.
    STEP_LIMIT = "step_limit"
    CONVERGED = "converged"
    CYCLE = "cycle"


class Event(IntEnum):
    """What a frame shows."""

    CUE = 0
    START = 1  # a whole layer is set at once
    FLIP = 2
    WINNER = 3  # the stochastic method's best candidate


def energy_value(signs: Array, logs: Array) -> Array:
    """Energies as floats, which may round to 0 or ±inf. Twelve digits survive the logarithm."""
    with np.errstate(over="ignore"):
        values = signs * np.exp(logs)
    return np.array([float(f"{value:.12g}") for value in values])


def energy_text(sign: float, log: float) -> str:
    """An energy in print, however far outside the range of a float."""
    if sign == 0 or math.isnan(log):
        return "0" if sign == 0 else "none yet"
    minus = "−" if sign < 0 else ""
    if -7 < log < 13:
        return f"{minus}{math.exp(log):,.6g}" if log > 0 else f"{minus}{math.exp(log):.3g}"
    mantissa, carry = f"{10 ** (log / math.log(10) % 1):.2e}".split("e")
    return f"{minus}{mantissa}×{power_of_ten(math.floor(log / math.log(10)) + int(carry))}"


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def rises(signs: Array, logs: Array) -> Array:
    """Which energies of a sequence lie above the one before by more than rounding error."""
    with np.errstate(invalid="ignore"):
        grew = signs[1:] * (logs[1:] - logs[:-1]) > 1e-9 * (1 + np.abs(logs[1:]))
    return np.r_[False, (signs[1:] > signs[:-1]) | ((signs[1:] == signs[:-1]) & grew)]


@dataclass(frozen=True, eq=False)
class Candidates:
    """What the stochastic method tried in one half-step. The first is g(0)."""

    states: Array
    signs: Array
    logs: Array
    winner: int


@dataclass(frozen=True, eq=False)
class Frames:
    """A run frame by frame. It keeps changes, not whole states; frame 0 is the cue.

    Frame f sets `units[ends[f − 1]:ends[f]]` to the same stretch of `values`. Units are counted
    through x, then y.
    """

    shape_x: tuple[int, ...]
    shape_y: tuple[int, ...]
    events: Array
    steps: Array  # the half-step of each frame, from 1
    on_y: Array  # whether a frame changes y
    signs: Array  # of the energy; NaN while one layer is still empty
    logs: Array
    ends: Array
    units: Array
    values: Array
    candidates: dict[int, Candidates]  # by half-step

    def __len__(self) -> int:
        return len(self.events)

    @cached_property
    def step_ends(self) -> Array:
        """The last frame of the cue, then of each half-step."""
        return np.flatnonzero(np.r_[np.diff(self.steps) != 0, True])

    def side(self, frame: int) -> Side:
        return "y" if self.on_y[frame] else "x"

    def state(self, frame: int) -> dict[Side, Array]:
        """Both layers after a frame. A unit that has no value yet is 0."""
        split = math.prod(self.shape_x)
        flat = np.zeros(split + math.prod(self.shape_y), np.float32)
        end = self.ends[frame]
        flat[self.units[:end]] = self.values[:end]  # where a unit repeats, its last value stays
        return {"x": flat[:split].reshape(self.shape_x), "y": flat[split:].reshape(self.shape_y)}


@dataclass(frozen=True, eq=False)
class Trace:
    """One recall: the final states, how it ended, and the way there."""

    x: Any
    y: Any
    outcome: Outcome
    cue_side: Side
    method: str
    frames: Frames

    @property
    def log_energies(self) -> Array:
        """ln|E| after each half-step."""
        return self.frames.logs[self.frames.step_ends[1:]]

    @property
    def energy_signs(self) -> Array:
        return self.frames.signs[self.frames.step_ends[1:]]

    @property
    def energies(self) -> Array:
        """The energy after each half-step. It may round to 0 or −inf."""
        return energy_value(self.energy_signs, self.log_energies)


@dataclass(frozen=True, eq=False)
class Recalls:
    """The final states of a batch, and how each run ended."""

    x: Any
    y: Any
    outcomes: Array


class Recorder:
    """Collects frames as a run goes. Scores are the compiled loops' (sign, log) of −2E."""

    def __init__(self, shape_x: tuple[int, ...], shape_y: tuple[int, ...]) -> None:
        self._shapes = shape_x, shape_y
        self._states = {
            side: np.zeros(math.prod(shape), np.float32)
            for side, shape in zip("xy", self._shapes, strict=True)
        }
        self._rows: list[tuple[Array, ...]] = []
        self._candidates: dict[int, Candidates] = {}

    def set_layer(self, event: Event, step: int, side: Side, state: Any, score: Any) -> None:
        current = self._states[side]
        units = np.flatnonzero(state != current) if len(current) else np.empty(0, int)
        if len(units):
            current[:] = state
        self._add(event, step, side, np.array([score]), [len(units)], units, current[units])

    def flip(self, step: int, side: Side, units: Array, scores: Array) -> None:
        current = self._states[side]
        values = np.empty(len(units), np.float32)
        for index, unit in enumerate(units.tolist()):
            values[index] = current[unit] = -current[unit]
        self._add(Event.FLIP, step, side, scores.copy(), [1] * len(units), units, values)

    def offer(self, step: int, states: Array, scores: Array, winner: int) -> None:
        signs, logs = score_energies(scores)
        self._candidates[step] = Candidates(frozen(states.astype(np.int8)), signs, logs, winner)

    def _add(
        self,
        event: Event,
        step: int,
        side: Side,
        scores: Array,
        sizes: list[int],
        units: Array,
        values: Array,
    ) -> None:
        marks = np.tile([event, step, side == "y"], (len(scores), 1))
        first = len(self._states["x"]) if side == "y" else 0
        self._rows.append((marks, scores, np.array(sizes, int), units + first, values))

    def finish(self) -> Frames:
        marks, scores, sizes, units, values = (
            frozen(np.concatenate(column)) for column in zip(*self._rows, strict=True)
        )
        events, steps, on_y = marks.T
        signs, logs = score_energies(scores)
        return Frames(
            *self._shapes,
            events,
            steps,
            on_y,
            signs,
            logs,
            frozen(np.cumsum(sizes)),
            units,
            values,
            self._candidates,
        )


def score_energies(scores: Array) -> tuple[Array, Array]:
    """The signs and logs of the energies, from rows of (sign, log) scores."""
    return frozen(0.0 - scores[:, 0]), frozen(scores[:, 1] - math.log(2))
