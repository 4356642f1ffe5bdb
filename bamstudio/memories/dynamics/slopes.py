"""The kernel BAM paper's two methods that follow the energy's slope."""

from typing import ClassVar

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import chance_to_cancel
from bamstudio.memories import twins
from bamstudio.memories.dynamics.base import Abilities, BatchDynamics, Turn
from bamstudio.memories.surfaces.base import beats, signs_of

RANDOM_STARTS = 10


class Gradient(BatchDynamics):
    """Each unit takes the sign of the energy's slope at 0."""

    twin: ClassVar[int | None] = twins.GRADIENT
    opening: ClassVar[str] = "taking signs"

    def refusal(self, memory: Abilities) -> str | None:
        if memory.one_layer and not memory.flip_refusal():
            return "One layer goes on from its cue, so it has no first guess: use hill-climbing"
        return memory.flip_refusal()

    def advance(self, turn: Turn, last: Array) -> Array:
        return turn.start(last)


class Stochastic(Gradient):
    """Takes the slope at 0 and at ten random points, and keeps the lowest energy."""

    twin: ClassVar[int | None] = twins.STOCHASTIC
    passes: ClassVar[float] = 25

    def advance(self, turn: Turn, last: Array) -> Array:
        surface, tried = turn.bipolar, [turn.start(last)]
        scores = [surface.scores(tried[0])]
        best, winners = scores[0].copy(), np.zeros(len(last), int)
        for start in range(1, RANDOM_STARTS + 1):
            chance_to_cancel()
            slopes = surface.slopes(turn.streams.uniform(last.shape[1]))
            tried.append(signs_of(slopes, last))
            scores.append(surface.scores(tried[-1]))
            wins = beats(scores[-1], best)
            best[wins], winners[wins] = scores[-1][wins], start
        if turn.recorder:
            turn.recorder.offer(np.concatenate(tried), np.concatenate(scores), int(winners[0]))
        return np.array(tried)[winners, np.arange(len(last))]
