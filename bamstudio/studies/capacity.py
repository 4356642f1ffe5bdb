"""Capacity and noise: how often a memory recalls the exact y (the paper's Figs. 3 to 6)."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.confidence import wilson
from bamstudio.core.errors import InputError
from bamstudio.core.parts import OneOf
from bamstudio.core.settings import seed_setting, setting
from bamstudio.core.work import Progress, silent
from bamstudio.memories.kernels import RBF, Linear, Polynomial, VectorKernel
from bamstudio.memories.methods import PAPER_METHODS
from bamstudio.patterns.coding import as_bipolar, binarise
from bamstudio.patterns.noise import share_of
from bamstudio.studies.study import (
    MAX_STEPS,
    METHOD_LABELS,
    Case,
    PaperMethod,
    Reporter,
    Study,
)
from bamstudio.studies.trials import Curve, Source, Trials, carry_out, plan

PAPER_FIGURES = {3: "load", 4: "noise", 5: "load, one-shot", 6: "noise, one-shot"}
MAX_KERNELS = 6
MAX_POINTS = 2_500
MAX_SCORES = 2_000_000  # series × points × data sets
MAX_STORED_CELLS = 2**21  # on one side of one memory; past this, one cue is too slow to cancel
_GIVEN_LOADS = 20  # points along the load, where the patterns are given
_LOAD_TIP = "Pairs stored for each unit of x."
_NOISE_TIP = "The share of the cue's units that are flipped."


class CapacityStudy(Study):
    """Stores pairs, flips bits of each x, and counts the cues that bring back its exact y."""

    label: ClassVar[str] = "Capacity and noise"
    question: ClassVar[str] = "How many pairs, and how much noise, can each kernel and method take?"
    along: Literal["load", "noise", "grid"] = setting(
        "load",
        "Vary",
        "What changes from point to point.",
        labels={"load": "Load", "noise": "Noise", "grid": "Both (heat map)"},
    )
    kernels: tuple[OneOf[VectorKernel], ...] = setting(
        (Polynomial(degree=2), Polynomial(degree=3), RBF()),
        "Kernels",
        "Each is used on both sides.",
    )
    methods: tuple[PaperMethod, ...] = setting(
        PAPER_METHODS, "Methods", "All see the same cues.", labels=METHOD_LABELS
    )
    kosko: bool = setting(True, "Kosko's BAM", "Also run linear kernels by the gradient method.")
    one_shot: bool = setting(False, "One-shot", "Stop after one half-step.")
    patterns: Literal["random", "correlated", "given"] = setting(
        "random",
        "Patterns",
        "What is stored. Your own patterns are binarised, since only an exact y counts.",
        labels={"random": "Random", "correlated": "Correlated", "given": "The project's own"},
    )
    correlation: float = setting(
        0.3, "Correlation ρ", "The mean overlap of two correlated patterns.", low=0, high=0.99
    )
    share: float = setting(
        1.0,
        "Share stored",
        "How many of your pairs each memory draws. Where the load varies, it rises to this.",
        low=0.001,
        high=1,
    )
    units_x: int = setting(32, "Units of x, m", "The length of a made-up x.", low=1, high=1024)
    units_y: int = setting(32, "Units of y, n", "The length of a made-up y.", low=1, high=1024)
    load: float = setting(1.5, "Load ψ", _LOAD_TIP, low=0.001, high=50)
    load_from: float = setting(0.05, "Load from", _LOAD_TIP, low=0.001, high=50)
    load_to: float = setting(1.95, "Load to", _LOAD_TIP, low=0.001, high=50)
    load_step: float = setting(0.1, "Load step", "The gap between loads.", low=0.001, high=50)
    noise: float = setting(0.3, "Noise η", _NOISE_TIP, low=0, high=1)
    noise_from: float = setting(0.0, "Noise from", _NOISE_TIP, low=0, high=1)
    noise_to: float = setting(0.5, "Noise to", _NOISE_TIP, low=0, high=1)
    noise_step: float = setting(0.05, "Noise step", "The gap between levels.", low=0.001, high=1)
    data_sets: int = setting(5, "Data sets", "Memories made for each load.", low=1, high=200)
    probes: int = setting(10, "Probes", "Noisy cues made from each pair.", low=1, high=1000)
    seed: int = seed_setting()
    kind: Literal["capacity"] = "capacity"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.kernels) <= MAX_KERNELS:
            raise ValueError(f"Choose from 1 to {MAX_KERNELS} kernels")
        if not self.loads or not self.noises:
            raise ValueError(f"The {'noise' if self.loads else 'load'} range ends before it starts")
        loads = _GIVEN_LOADS if self.patterns == "given" else len(self.loads)
        if (points := loads ** (self.along != "noise") * len(self.noises)) > MAX_POINTS:
            raise ValueError(f"{points:,} points is past the limit of {MAX_POINTS:,}")
        if (scores := len(self.series) * points * self.data_sets) > MAX_SCORES:
            raise ValueError(
                f"Series × points × data sets is {scores:,}, past the limit of {MAX_SCORES:,}"
            )
        return self

    @property
    def loads(self) -> list[float]:
        varied = self.along != "noise"
        return _steps(self.load_from, self.load_to, self.load_step) if varied else [self.load]

    @property
    def noises(self) -> list[float]:
        varied = self.along != "load"
        return _steps(self.noise_from, self.noise_to, self.noise_step) if varied else [self.noise]

    @property
    def unused(self) -> set[str]:
        """The settings that the other choices leave with no effect."""
        names = set() if self.patterns == "correlated" else {"correlation"}
        for axis, varied in (("load", self.along != "noise"), ("noise", self.along != "load")):
            names |= {axis} if varied else {f"{axis}_from", f"{axis}_to", f"{axis}_step"}
        if self.patterns == "given":
            return names | {"units_x", "units_y", "load", "load_from", "load_to", "load_step"}
        return names | {"share"}

    @property
    def series(self) -> tuple[Curve, ...]:
        """Each kernel with each method, and then Kosko's BAM."""
        chosen = [Curve(kernel, method) for kernel in self.kernels for method in self.methods]
        return tuple(dict.fromkeys(chosen + [Curve(Linear(), "gradient", True)] * self.kosko))

    def run(
        self,
        progress: Progress = silent,
        executor: Executor | None = None,
        *,
        so_far: "CapacityResult | None" = None,
        given: tuple[Array, Array] | None = None,
    ) -> "CapacityResult":
        """`given` holds the x and y patterns to use when `patterns` is "given"."""
        source, pairs, loads = self._source(given)
        flips = [share_of(noise, source.units_x) for noise in self.noises]
        trials = Trials(source, self.probes, 1 if self.one_shot else MAX_STEPS, self.seed)
        if pairs[-1] * trials.units > MAX_STORED_CELLS:
            raise InputError(
                f"At {trials.units:,} units this study stores at most "
                f"{MAX_STORED_CELLS // trials.units:,} pairs, not {pairs[-1]:,}: store fewer"
            )
        shape = len(self.series) + 1, len(pairs), len(flips), self.data_sets  # the ceiling is last
        right, tried, first_wrong = np.zeros(shape), np.zeros(shape), np.full(shape, np.inf)
        cues, known = self.probes * np.array(pairs)[:, None, None], np.full(shape, np.nan)
        if so_far:
            known[:-1], known[-1] = so_far.by_data_set, so_far.ceiling_by_data_set
            first_wrong[:-1] = so_far.first_mistakes
        left = np.isnan(known).any(axis=0)
        tasks = plan(trials, self.series, pairs, flips, np.argwhere(left).tolist())

        def snapshot() -> CapacityResult:
            shares = frozen(np.where(tried == cues, right / cues, known))
            return CapacityResult(
                study=self,
                trials=trials,
                series=self.series,
                loads=frozen(np.array(loads)),
                pairs=frozen(np.array(pairs)),
                noises=frozen(np.array(self.noises)),
                flips=frozen(np.array(flips)),
                by_data_set=shares[:-1],
                ceiling_by_data_set=shares[-1],
                first_mistakes=frozen(first_wrong[:-1].copy()),
            )

        report = Reporter(progress, snapshot)
        report(0.0)
        costs = np.array(
            [[trials.cost(line, count) for count in pairs] for line in (*self.series, None)]
        )
        costs /= (costs * (cues * left).sum(axis=(1, 2))).sum() or 1
        done = 0.0
        for task, counts in carry_out(tasks, executor):
            for count in counts:
                cell = count.row, *task.place
                right[cell] += count.right
                tried[cell] += count.tried
                first_wrong[cell] = min(first_wrong[cell], count.first_wrong)
                done += count.tried * float(costs[cell[:2]])
            report(min(done, 1.0))
        return report.finish()

    def _source(self, given: tuple[Array, Array] | None) -> tuple[Source, list[int], list[float]]:
        """Where patterns come from, with the pair count and the load ψ of each point."""
        if self.patterns != "given":
            pairs = [max(1, share_of(load, self.units_x)) for load in self.loads]
            units = min(self.units_x, self.units_y)
            if self.patterns == "random" and pairs[-1] > 2**units:
                raise InputError(
                    f"{units} units allow only {2**units} distinct patterns, not {pairs[-1]}"
                )
            correlation = self.correlation if self.patterns == "correlated" else None
            return Source(self.units_x, self.units_y, correlation), pairs, self.loads
        if given is None or not len(given[0]):
            raise InputError("There are no patterns of your own to study: store some pairs first")
        x, y = (
            binarise(as_bipolar(part, f"The given {n}"))
            for part, n in zip(given, "xy", strict=True)
        )
        if len(x) != len(y) or min(x.ndim, y.ndim) < 2 or not x.size or not y.size:
            raise InputError("The given x and y must be two stacks of equally many patterns")
        most, steps = max(1, share_of(self.share, len(x))), _GIVEN_LOADS ** (self.along != "noise")
        pairs = sorted({math.ceil(most * (step + 1) / steps) for step in range(steps)})
        source = Source(x[0].size, y[0].size, given=(frozen(x), frozen(y)))
        return source, pairs, [count / source.units_x for count in pairs]


def _steps(first: float, last: float, step: float) -> list[float]:
    return [round(first + i * step, 9) for i in range(math.floor((last - first) / step + 1e-9) + 1)]


@dataclass(frozen=True, eq=False)
class CapacityResult:
    """Accuracies run from 0 to 1. An axis that is not varied has length 1."""

    study: CapacityStudy
    trials: Trials
    series: tuple[Curve, ...]
    loads: Array  # ψ
    pairs: Array  # stored at each load
    noises: Array  # η
    flips: Array  # made at each noise level
    by_data_set: Array  # accuracy, (series, loads, noises, data sets)
    ceiling_by_data_set: Array  # (loads, noises, data sets)
    first_mistakes: Array  # like `by_data_set`: the first cue that went wrong, or infinity

    @cached_property
    def accuracy(self) -> Array:
        """(series, loads, noises)"""
        return self.by_data_set.mean(axis=-1)

    @property
    def ceiling(self) -> Array:
        """(loads, noises): the accuracy of answering with the nearest stored x, ties shared."""
        return self.ceiling_by_data_set.mean(axis=-1)

    @cached_property
    def band(self) -> tuple[Array, Array]:
        """The low and high ends of a 95% confidence band for `accuracy`.

        It joins Wilson's interval over the cues with Student's over the data sets, since cues that
        share a memory are not independent, and data sets that all score 100% show no spread.
        """
        from scipy.special import stdtrit

        mean, sets = self.accuracy, self.study.data_sets
        # With no noise a pair's cues are all one cue, and so are those of given data sets.
        clean = 1 if self.trials.source.given else sets
        cues = self.pairs[:, None] * np.where(self.flips, self.study.probes * sets, clean)
        low, high = wilson(mean, cues)
        spread = 0.0
        if sets > 1:
            spread = stdtrit(sets - 1, 0.975) * self.by_data_set.std(-1, ddof=1) / math.sqrt(sets)
        low, high = np.minimum(low, mean - spread), np.maximum(high, mean + spread)
        return frozen(low.clip(0, 1)), frozen(high.clip(0, 1))

    def case(self, series: int, load: int = 0, noise: int = 0) -> Case:
        """The first mistake behind a point, by its indices, or its first cue if it has none."""
        if np.isnan(self.by_data_set[series, load, noise]).any():
            raise InputError("This point has not been measured yet")
        firsts = self.first_mistakes[series, load, noise]
        data_set = int(np.isfinite(firsts).argmax())
        correct = bool(np.isinf(firsts[data_set]))
        index = 0 if correct else int(firsts[data_set])
        pairs, flips, line = int(self.pairs[load]), int(self.flips[noise]), self.series[series]
        x, y, numbers = self.trials.pairs(pairs, data_set)
        return Case(
            title=f"{line.label}: {pairs:,} pairs, {flips:,} flips",
            x=x,
            y=y,
            names=tuple(f"pair {number + 1}" for number in numbers),
            kernel_x=line.kernel,
            kernel_y=line.kernel,
            method=line.method,
            max_steps=self.trials.max_steps,
            seed=self.trials.seed,
            cue=self.trials.cues(x, data_set, flips, range(index, index + 1))[0],
            side="x",
            pair=index % pairs,
            correct=correct,
            rows=tuple(numbers.tolist()) if self.trials.source.given else (),
        )


def paper_figure(number: int) -> CapacityStudy:
    """The settings of one of `PAPER_FIGURES`."""
    return CapacityStudy(
        along="load" if number in {3, 5} else "noise", one_shot=number in {5, 6}, load_step=0.05
    )
