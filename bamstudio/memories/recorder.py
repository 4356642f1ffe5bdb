"""Collects the frames of a run as it goes."""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.memories.surfaces.kernel import KernelSurface
from bamstudio.memories.trace import Candidates, Event, Frames, Side, score_energies


class Recorder:
    """Collects a run's frames at the current `step` and `side`. Scores are (sign, log) of −2E."""

    def __init__(self, shape_x: tuple[int, ...], shape_y: tuple[int, ...], side: Side) -> None:
        self.step, self.side = 0, side
        self._shapes, self._split = (shape_x, shape_y), math.prod(shape_x)
        flat = np.full(self._split + math.prod(shape_y), np.nan, np.float32)
        self._states = {"x": flat[: self._split], "y": flat[self._split :]}
        self._marks: list[tuple[int, ...]] = []
        self._changes: list[tuple[Array, Array, Array]] = []
        self._candidates: dict[int, Candidates] = {}

    @property
    def has_frames(self) -> bool:
        """Whether any frame has been recorded for the current step."""
        return self._marks[-1][1] == self.step

    def set(self, state: Array, scores: Array, event: Event = Event.START) -> None:
        """Record one frame in which the whole layer takes this state."""
        current, units = self._states[self.side], np.zeros(0, np.int64)
        if len(current):
            units = ((state != current) & (state == state)).nonzero()[0]
            current[:] = state
        self._add(event, scores, len(units), units, current[units])

    def repeat(self) -> None:
        """Record one frame in which nothing changes."""
        scores, units, values = self._changes[-1]
        self._add(Event.START, scores[-1:], 0, units[:0], values[:0])

    def flip(self, units: Array, scores: Array, may_repeat: bool = False) -> None:
        """Record one frame for each of these units, in which it flips."""
        current = self._states[self.side]
        values = -current[units]
        if may_repeat:
            for index, unit in enumerate(units.tolist()):
                values[index] = current[unit] = -current[unit]
        else:
            current[units] = values
        self._add(Event.FLIP, scores, 1, units, values)

    def offer(self, states: Array, scores: Array, winner: int) -> None:
        """Record the candidate states of a stochastic step, and a frame that sets the winner."""
        offered = frozen(states.astype(np.int8)), *score_energies(scores)
        self._candidates[self.step] = Candidates(*offered, winner)
        self.set(states[winner], scores[[winner]], Event.WINNER)

    def _add(self, event: Event, scores: Array, size: int, units: Array, values: Array) -> None:
        on_y = self.side == "y"
        self._marks.append((event, self.step, on_y, size, len(scores)))
        self._changes.append((scores, units + self._split if on_y else units, values))

    def finish(self) -> Frames:
        marks = np.array(self._marks)
        events, steps, on_y, sizes = frozen(marks[:, :4].repeat(marks[:, 4], axis=0)).T
        scores, units, values = (
            frozen(np.concatenate(c)) for c in zip(*self._changes, strict=True)
        )
        ends = frozen(sizes.cumsum())
        energies = score_energies(scores)
        return Frames(
            *self._shapes, events, steps, on_y, *energies, ends, units, values, self._candidates
        )


class RecordedRun(NamedTuple):
    """The flips, scores and final state of a one-layer run, as a compiled loop recorded them."""

    end: Array
    outcome: int
    counts: Array  # of each sweep's flips; the first 0 is the last sweep
    units: Array
    scores: Array

    def frames(self, surface: KernelSurface, cue: Array, shape: tuple[int, ...]) -> Frames:
        recorder, first = Recorder(shape, (0,), "x"), 0
        weight = surface.weights[1][0, 0]  # the compiled loop weighted each pattern by 1
        recorder.set(cue[0], surface.scores(cue), Event.CUE)
        for recorder.step, count in enumerate(self.counts.tolist(), 1):
            if not count:
                recorder.repeat()
                break
            flips = slice(first, first := first + count)
            recorder.flip(self.units[flips], self.scores[flips] + (0, weight), may_repeat=True)
        return recorder.finish()
