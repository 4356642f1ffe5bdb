"""The five ways to turn a query's tally into a class."""

from typing import Any, Literal

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.memories import loops
from bamstudio.memories.layers import kernel_logs, relative, scratch
from bamstudio.memories.loops import EXPONENT, KernelForm
from bamstudio.memories.neighbour_loops import Tally
from bamstudio.patterns.text import encode_text

Rule = Literal["nearest", "bam", "stochastic", "lebam", "caputo"]
RULES: dict[Rule, str] = {
    "nearest": "Nearest neighbour",
    "bam": "BAM",
    "stochastic": "Stochastic BAM",
    "lebam": "LeBAM",
    "caputo": "Caputo",
}
_LONGEST_NAME = 16


def class_codes(classes: list[Any]) -> Array:
    """(classes, letters, 8) bits that spell each name, or its number if the names will not do."""

    def spelled(names: list[str]) -> Array:
        length = max(1, *map(len, names))
        return np.stack([encode_text(name, length) for name in names])

    names = [str(label).rstrip(" ") for label in classes]
    if max(map(len, names)) <= _LONGEST_NAME and len(set(names)) == len(names):
        try:
            return spelled(names)
        except InputError:  # a letter that has no eight-bit code
            pass
    return spelled([str(index) for index in range(len(classes))])


class LabelLayer:
    """The label side of a memory, where each group of pairs shares one vector.

    Its half-step is the engine's, random numbers included, on weights that are summed by group.
    """

    def __init__(self, codes: Array, vectors: Array, form: KernelForm) -> None:
        self._codes = codes.reshape(len(codes), -1).astype(np.float64)
        self._vectors, self._form = vectors.reshape(len(vectors), -1).astype(np.float64), form
        self._norms = (self._vectors**2).sum(axis=1)
        self._classes = (self._vectors @ self._codes.T).argmax(axis=1)  # of each group
        self._kernels = self._kernel(self._codes[None])[0]

    def _kernel(self, bits: Array) -> Array:
        """k between (queries, states, units) bits and the vectors, in a unit for each query."""
        signs, logs = kernel_logs(self._form, bits @ self._vectors.T, bits.shape[2] + self._norms)
        flat = len(bits), -1
        return relative(signs.reshape(flat), logs.reshape(flat))[0].reshape(logs.shape)

    def decide(
        self, rule: Rule, tally: Tally, groups: Array, cues: Array, seed: int
    ) -> tuple[Array, Array]:
        """Each query's class, and whether the rule gave that class's exact code."""
        exact = np.ones(len(cues), bool)
        if rule == "nearest":
            return self._classes[groups[tally.nearest]], exact
        if rule == "caputo":
            totals = np.zeros((len(self._codes), len(cues)))
            np.add.at(totals, self._classes, tally.squares.T)
            return _first_best(totals.T), exact
        scores = tally.sums @ self._kernels.T
        if rule == "lebam":
            return _first_best(scores), exact
        bits = self._half_step(tally.sums, self._points(rule, cues, seed))
        agreement = bits @ self._codes.T
        most = agreement.max(axis=1, keepdims=True)
        return np.where(agreement == most, scores, -np.inf).argmax(1), most[:, 0] == bits.shape[1]

    def _points(self, rule: Rule, cues: Array, seed: int) -> Array:
        """(queries, starts, units): where to take the slope. The first is 0."""
        starts = 1 + (loops.RANDOM_STARTS if rule == "stochastic" else 0)
        points = np.zeros((len(cues), starts, self._codes.shape[1]), np.float32)
        if starts > 1:
            work = scratch(0, 0, 0)
            for cue, own in zip(cues, points, strict=True):
                loops.begin(cue, seed, work)
                loops.fill_uniform(work.random, own[1:].reshape(-1))
        return points

    def _half_step(self, weights: Array, points: Array) -> Array:
        """The g(z) of lowest energy among each query's points."""
        form, dots = self._form, points @ self._vectors.T
        if form.family == EXPONENT:
            with np.errstate(divide="ignore"):
                logs = np.log(np.abs(weights))[:, None] + form.a * dots - form.b * self._norms
            pulls, drag = relative(np.sign(weights)[:, None], logs)[0], 2 * form.b / form.a
        else:
            bases = (dots + form.b) / (points.shape[2] + form.b)
            pulls, drag = weights[:, None] * bases ** int(form.a - 1), 0.0
        field = pulls @ self._vectors - drag * pulls.sum(axis=2, keepdims=True) * points
        bits = np.where(field < -loops.ROUNDING * np.abs(pulls).sum(2, keepdims=True), -1.0, 1.0)
        best = _first_best((self._kernel(bits) * weights[:, None]).sum(axis=2), 1e-10)
        return bits[np.arange(len(bits)), best]


def _first_best(scores: Array, rounding: float = 1e-14) -> Array:
    """In each row, the first score that equals the largest but for rounding."""
    top = scores.max(axis=1, keepdims=True)
    return (scores >= top - rounding * np.abs(top)).argmax(axis=1)
