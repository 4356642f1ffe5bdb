"""The capacity study's work: its patterns and cues, cut into tasks that any executor can run.

A data set depends only on the seed, its size and its number, and a cue on its place in that data
set. So results do not change with how the work is cut, or with what else is measured.
"""

import math
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import chunks, parallel_map, thread_count
from bamstudio.memories.blas import serial_blas
from bamstudio.memories.kernels import VectorKernel
from bamstudio.memories.memory import BAM
from bamstudio.patterns.noise import flip_bits, random_patterns
from bamstudio.studies.study import METHOD_LABELS, PaperMethod, same

_TASK_SECONDS = 0.1
_TASK_CELLS = 2**17  # in a task's cues
_WAVE = 48  # tasks for each thread
_TIE_SHARES = 2.0**30  # shares are rounded to these parts, so that their sum ignores its order


@dataclass(frozen=True)
class Curve:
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

    def cues(self, x: Array, data_set: int, flips: int, part: range) -> Array:
        """Some of a data set's cues. Cue i comes from pair i modulo the number of pairs."""
        bits = np.random.PCG64([self.seed, len(x), data_set, 1])
        bits.advance(part.start * self.source.units_x)  # flipping draws once for each unit
        sources = np.arange(part.start, part.stop) % len(x)
        return flip_bits(x[sources], flips, np.random.Generator(bits))

    def cost(self, line: Curve | None, pairs: int) -> float:
        """Roughly the seconds that one half-step takes. With no series, it is the ceiling's."""
        passes = {"gradient": 1, "stochastic": 25, "hill_climb": 12, "steepest": 2 + self.units / 4}
        return (passes[line.method] if line else 0.1) * (pairs + 8) * (self.units + 16) * 2e-10

    @property
    def units(self) -> int:
        return max(self.source.units_x, self.source.units_y)


@dataclass(frozen=True, eq=False)
class Task:
    """Some cues of one data set, for some of the series."""

    trials: Trials
    series: tuple[Curve | None, ...]  # all of them; the last is None, for the ceiling
    place: tuple[int, int, int]  # the indices of the load, the noise level and the data set
    pairs: int
    flips: int
    rows: range  # of `series`
    cues: range


class Count(NamedTuple):
    """What one series made of a task's first `tried` cues."""

    row: int
    tried: int
    right: float
    first_wrong: float  # the cue's number, or infinity


def plan(
    trials: Trials,
    series: tuple[Curve, ...],
    pairs: list[int],
    flips: list[int],
    places: list[list[int]],
) -> Iterator[Task]:
    """The work at some places, each the indices of a load, a noise level and a data set."""
    lines = (*series, None)
    for load, noise, data_set in places:
        place, count = (load, noise, data_set), pairs[load]
        cues = range(count * trials.probes)
        for part in chunks(len(cues), max(1, _TASK_CELLS // max(trials.units, count // 4))):
            yield Task(trials, lines, place, count, flips[noise], range(len(lines)), cues[part])


def carry_out(
    tasks: Iterator[Task], executor: Executor | None
) -> Iterator[tuple[Task, list[Count]]]:
    """Run the tasks in waves. What one leaves undone when its time is up joins the next wave."""
    waiting: list[Task] = []
    size = _WAVE * thread_count()
    while wave := waiting[:size] + list(islice(tasks, max(0, size - len(waiting)))):
        later, waiting = waiting[size:], []
        for task, counts in zip(wave, parallel_map(_run, wave, executor), strict=True):
            yield task, counts
            row, left = counts[-1].row, task.cues[counts[-1].tried :]
            halves = left[: len(left) // 2], left[len(left) // 2 :]
            waiting += [replace(task, rows=range(row, row + 1), cues=it) for it in halves if it]
            if rows := range(row + 1, task.rows.stop):
                waiting.append(replace(task, rows=rows))
        waiting += later


def _run(task: Task) -> list[Count]:
    """Count series by series until the time is up, so that cancelling never waits long."""
    trials, data_set = task.trials, task.place[2]
    x, y, _ = trials.pairs(task.pairs, data_set)
    cues = trials.cues(x, data_set, task.flips, task.cues).reshape(-1, trials.source.units_x)
    sources = np.arange(task.cues.start, task.cues.stop) % task.pairs
    memory = cache(lambda kernel: BAM(kernel).store(x, y))
    counts, deadline = [], time.monotonic() + _TASK_SECONDS
    for row in task.rows:
        if (line := task.series[row]) is None:
            counts.append(Count(row, len(cues), _ceiling(x, y, cues, sources), math.inf))
            break
        # At first allow for runs that never settle; then go by the clock.
        size = _TASK_SECONDS / (trials.cost(line, task.pairs) * trials.max_steps)
        marks, tried = [], 0
        while tried < len(cues) and (not tried or time.monotonic() < deadline):
            part, start = slice(tried, tried + math.ceil(size)), time.monotonic()
            run = memory(line.kernel).run_many
            found = run("x", cues[part], line.method, trials.max_steps, trials.seed).y
            marks.append(same(found, y[sources[part]]))
            tried, now = tried + len(found), time.monotonic()
            size = len(found) * min(16, max(deadline - now, 1e-6) / max(now - start, 1e-6))
        right = np.concatenate(marks)
        first_wrong = math.inf if right.all() else task.cues[right.argmin()]
        counts.append(Count(row, tried, float(right.sum()), first_wrong))
        if time.monotonic() >= deadline:
            break
    return counts


def _ceiling(x: Array, y: Array, cues: Array, sources: Array) -> float:
    """How many cues the nearest stored x answers rightly, with ties shared."""
    with serial_blas():
        overlaps = cues @ x.reshape(len(x), -1).T
    nearest = overlaps == overlaps.max(axis=1, keepdims=True)
    seen: dict[bytes, int] = {}
    answers = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in y])
    shares = (nearest & (answers == answers[sources, None])).sum(axis=1) / nearest.sum(axis=1)
    return float(np.round(shares * _TIE_SHARES).sum() / _TIE_SHARES)
