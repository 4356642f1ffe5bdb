"""The capacity study's work: its patterns and cues, cut into tasks that any executor can run.

A data set depends only on the seed, its size and its number, and a cue on its place in that data
set. So results do not change with how the work is cut, or with what else is measured.
"""

import math
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np

from bamstudio.bam.blas import serial_blas
from bamstudio.bam.kernels import VectorKernel
from bamstudio.bam.memory import BAM
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import chunks
from bamstudio.experiments.study import METHOD_LABELS, PaperMethod, same
from bamstudio.patterns.noise import flip_bits, random_patterns

MAX_TASKS = 200_000
_TASK_COST = 4e8  # in visits to a stored unit: about a tenth of a second
_TIE_SHARES = 2.0**30  # shares are rounded to these parts, so that their sum ignores its order


@dataclass(frozen=True)
class Series:
    """One curve: a kernel with a method."""

    kernel: VectorKernel
    method: PaperMethod
    is_kosko: bool = False

    @property
    def label(self) -> str:
        if self.is_kosko:
            return "Kosko's BAM"
        return f"{self.kernel.title()}, {METHOD_LABELS[self.method].lower()}"


@dataclass(frozen=True, eq=False)
class Source:
    """Where pairs come from: the given ones, correlated ones, or else distinct random ones."""

    units_x: int
    units_y: int
    correlation: float | None = None
    given: tuple[Array, Array] | None = None

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """The x and y patterns, and a number for each pair."""
        if self.given is not None:
            chosen = np.sort(rng.choice(len(self.given[0]), count, replace=False))
            return self.given[0][chosen], self.given[1][chosen], chosen
        x, y = (self._made_up(count, units, rng) for units in (self.units_x, self.units_y))
        return x, y, np.arange(count)

    def _made_up(self, count: int, units: int, rng: np.random.Generator) -> Array:
        rows = max(rows for rows in range(1, math.isqrt(units) + 1) if units % rows == 0)
        shape = rows, units // rows  # as square as it can be, for whoever opens a case
        if self.correlation is None:
            return random_patterns(count, shape, rng)
        # Copies of one prototype, each of which overlaps it by √ρ.
        kept = rng.random((count, *shape)) < (1 + math.sqrt(self.correlation)) / 2
        prototype = random_patterns(1, shape, rng)
        return np.where(kept, prototype, -prototype)


@dataclass(frozen=True, eq=False)
class Trials:
    source: Source
    probes: int
    max_steps: int
    seed: int

    def pairs(self, count: int, data_set: int) -> tuple[Array, Array, Array]:
        return self.source.draw(count, np.random.default_rng([self.seed, count, data_set, 0]))

    def cues(self, x: Array, data_set: int, flips: int, part: slice) -> Array:
        """Some of a data set's cues. Cue i comes from pair i modulo the number of pairs."""
        bits = np.random.PCG64([self.seed, len(x), data_set, 1])
        bits.advance(part.start * self.source.units_x)  # flipping draws once for each unit
        sources = np.arange(part.start, part.stop) % len(x)
        return flip_bits(x[sources], flips, np.random.Generator(bits))

    def cost(self, line: Series | None, pairs: int) -> float:
        """Roughly the work for one cue. With no series, it is the ceiling's."""
        units = max(self.source.units_x, self.source.units_y)
        if line is None:
            return pairs * (units / 8 + 30)
        passes = {"gradient": 1, "stochastic": 25, "hill_climb": 12, "steepest": 2 + units / 4}
        return passes[line.method] * (pairs + 8) * (units + 16) * min(self.max_steps, 8)


@dataclass(frozen=True, eq=False)
class Task:
    trials: Trials
    series: tuple[Series | None, ...]  # None stands for the ceiling
    rows: slice  # where they stand among all the series
    place: tuple[int, int, int]  # the indices of the load, the noise level and the data set
    pairs: int
    flips: int
    cues: slice
    cost: float


def plan(
    trials: Trials, series: tuple[Series, ...], pairs: list[int], flips: list[int], data_sets: int
) -> list[Task]:
    """Tasks that are short enough to cancel, point by point."""
    lines = (*series, None)
    tasks: list[Task] = []
    for load, count in enumerate(pairs):
        costs, cues = [trials.cost(line, count) for line in lines], count * trials.probes
        pieces: list[tuple[slice, slice, float]] = []
        # Series share a task, and so its patterns and cues, unless a few cues would fill it.
        for rows in chunks(len(lines), len(lines) if 16 * sum(costs) < _TASK_COST else 1):
            cost = sum(costs[rows])
            parts = min(cues, math.ceil(cues * cost / _TASK_COST))
            if len(tasks) + (len(pieces) + parts) * len(flips) * data_sets > MAX_TASKS:
                raise InputError(
                    "This study would take hours: choose fewer points, data sets, probes or units"
                )
            pieces += [(rows, part, cost) for part in chunks(cues, math.ceil(cues / parts))]
        for noise, data_set, (rows, part, cost) in product(
            range(len(flips)), range(data_sets), pieces
        ):
            place, work = (load, noise, data_set), cost * (part.stop - part.start)
            tasks.append(Task(trials, lines[rows], rows, place, count, flips[noise], part, work))
    return tasks


def run_task(task: Task) -> tuple[list[float], list[float]]:
    """For each series, how many cues it got right, and the first that it did not."""
    trials, data_set = task.trials, task.place[2]
    x, y, _ = trials.pairs(task.pairs, data_set)
    cues = trials.cues(x, data_set, task.flips, task.cues).reshape(-1, trials.source.units_x)
    sources = np.arange(task.cues.start, task.cues.stop) % task.pairs
    wanted, counts, firsts = y[sources], [], []
    for kernel, group in groupby(filter(None, task.series), lambda line: line.kernel):
        memory = BAM(kernel).store(x, y)
        for line in group:
            right = same(
                memory.run_many("x", cues, line.method, trials.max_steps, trials.seed).y, wanted
            )
            counts.append(float(right.sum()))
            firsts.append(math.inf if right.all() else task.cues.start + int(right.argmin()))
    if task.series[-1] is None:
        counts.append(_ceiling(x, y, cues, sources))
        firsts.append(math.inf)
    return counts, firsts


def _ceiling(x: Array, y: Array, cues: Array, sources: Array) -> float:
    """How many cues the nearest stored x answers rightly, with ties shared."""
    with serial_blas():
        overlaps = cues @ x.reshape(len(x), -1).T
    nearest = overlaps == overlaps.max(axis=1, keepdims=True)
    seen: dict[bytes, int] = {}
    answers = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in y])
    shares = (nearest & (answers == answers[sources, None])).sum(axis=1) / nearest.sum(axis=1)
    return float(np.round(shares * _TIE_SHARES).sum() / _TIE_SHARES)
