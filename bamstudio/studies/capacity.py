"""Capacity and noise: how well models recall, as their load, noise, temperature or size grows."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator, model_serializer, model_validator

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.display import progress_bar
from bamstudio.core.errors import InputError
from bamstudio.core.parts import OneOf, missing_parts, require_parts
from bamstudio.core.settings import seed_setting, setting
from bamstudio.core.work import Progress
from bamstudio.memories.kernels import RBF, Linear, Polynomial, VectorKernel
from bamstudio.memories.methods import PAPER_METHODS
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Memory
from bamstudio.patterns.coding import binarise, encode_patterns
from bamstudio.patterns.noise import share_of
from bamstudio.studies.capacity_result import CapacityResult as CapacityResult
from bamstudio.studies.curves import Curve, as_model, curves_of, heated
from bamstudio.studies.dispatch import carry_out, own_parts
from bamstudio.studies.study import MAX_STEPS, METHOD_LABELS, PaperMethod, Reporter, Study
from bamstudio.studies.trials import Source, Task, Trials, count, cut_up

PAPER_FIGURES = {3: "load", 4: "noise", 5: "load, one-shot", 6: "noise, one-shot"}
MAX_KERNELS = 6
MAX_MODELS = 12
MAX_UNITS = 4096
MAX_POINTS = 2_500
MAX_SCORES = 2_000_000  # series × points × data sets
MAX_STORED_CELLS = 2**21  # on one side of one memory, or four times this where x is all it stores
_GIVEN_LOADS = 20  # points along the load, where the patterns are given
_OF_THE_PAPER = ("kernels", "methods", "kosko")  # `models` takes their place
LOAD_SETTINGS = ("load", "load_from", "load_to", "load_step")
_VARIED = {
    "load": ("load",),
    "noise": ("noise",),
    "grid": ("load", "noise"),
    "temperature": ("temperature",),
    "phase": ("load", "temperature"),
    "units": ("units",),
}
Given = ArrayLike | tuple[ArrayLike, ArrayLike]
_LOAD_TIP = "Patterns, or pairs, stored for each unit of x."
_NOISE_TIP = "The share of the cue's units that are flipped."
_HEAT_TIP = "How often a unit goes against its field, under Glauber's rule."
_UNITS_TIP = "The number of units in each layer."


class CapacityStudy(Study):
    """Stores patterns, flips bits of each x, and measures how well the stored answer comes back.

    Parameters
    ----------
    along : {"load", "noise", "grid", "temperature", "phase", "units"}
        What varies: "grid" is load × noise, and "phase" is load × temperature. With "units" the
        study finds each model's capacity at each size.
    models : list, optional
        One series for each memory, under its default method, or for each (memory, method).
    kernels, methods, kosko
        Without `models`, there is a BAM for each kernel under each method, and then Kosko's.
    measure : {"exact", "overlap"}
        The share of answers that are right in every unit, or their mean overlap.
    patterns : {"random", "correlated", "given"}
        What is stored. `correlation` shapes the second. Patterns that are passed to `run` are
        the third: up to a `share` of them are stored, unless a load is set.
    units_x, units_y : int, default 32
        The layers' sizes, up to 4,096. One layer has `units_x` units.
    load, noise : float
        Their values where they are fixed. What varies has a range instead, such as `load_from`,
        `load_to` and `load_step`.
    data_sets, cued, probes : int
        The memories made for each point, the most patterns cued in each (0 for all), and the
        cues made from each of those.
    criterion, most_stored
        Along "units", the measure that counts as holding, and where the search gives up.
    one_shot : bool
        Stop after one step. Otherwise a run has up to 100.
    seed : int
        Fixes the patterns, the noise and the runs.

    Examples
    --------
    >>> models = [bs.Hopfield(), bs.DenseMemory(3)]
    >>> study = bs.CapacityStudy(models=models, load_from=0.5, load_to=0.5, noise=0.1)
    >>> study.run().accuracy[:, 0, 0].round().tolist()
    [0.0, 1.0]
    """

    label: ClassVar[str] = "Capacity and noise"
    question: ClassVar[str] = "How many patterns, and how much noise, can each model take?"
    along: Literal["load", "noise", "grid", "temperature", "phase", "units"] = setting(
        "load",
        "Vary",
        "What changes from point to point.",
        labels={"grid": "Load × noise", "phase": "Load × T", "units": "Size N"},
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
    one_shot: bool = setting(False, "One-shot", "Stop after the first step.")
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
    units_x: int = setting(32, "Units of x", "The length of a made-up x.", low=1, high=MAX_UNITS)
    units_y: int = setting(32, "Units of y", "The length of a made-up y.", low=1, high=MAX_UNITS)
    load: float = setting(1.5, "Load", _LOAD_TIP, low=0.001, high=50)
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
    models: tuple[Model, ...] = setting((), "Models", "Each is a series, and sees the same cues.")
    measure: Literal["exact", "overlap"] = setting(
        "exact",
        "Measure",
        "The share of answers that are right in every unit, or their mean overlap.",
        labels={"exact": "Exact recall", "overlap": "Overlap m"},
    )
    cued: int = setting(
        0,
        "Patterns cued",
        "The most that are cued in a memory.",
        low=0,
        high=100_000,
        labels={0: "All"},
    )
    temperature_from: float = setting(0.0, "T from", _HEAT_TIP, low=0, high=1000)
    temperature_to: float = setting(1.2, "T to", _HEAT_TIP, low=0, high=1000)
    temperature_step: float = setting(
        0.1, "T step", "The gap between temperatures.", low=0.001, high=1000
    )
    units_from: int = setting(10, "Units from", _UNITS_TIP, low=2, high=MAX_UNITS)
    units_to: int = setting(60, "Units to", _UNITS_TIP, low=2, high=MAX_UNITS)
    units_step: int = setting(10, "Units step", "The gap between sizes.", low=1, high=MAX_UNITS)
    criterion: float = setting(
        0.9,
        "Holds down to",
        "A memory is full once its measure falls below this.",
        low=0.01,
        high=1,
    )
    most_stored: int = setting(
        4096, "Store at most", "A capacity past this is only a lower bound.", low=2, high=100_000
    )
    kind: Literal["capacity"] = "capacity"

    def __init__(self, /, *in_order: Any, **named: Any) -> None:
        given = {**dict(zip(type(self).model_fields, in_order, strict=False)), **named}
        if given.get("models") in ([], ()) and not any(it in given for it in _OF_THE_PAPER):
            raise InputError("models: expected at least one, or leave it out for the paper's")
        if given.get("models") and (clashes := [it for it in _OF_THE_PAPER if it in given]):
            raise InputError(
                f"models takes the place of {' and '.join(clashes)}: give one or the other"
            )
        super().__init__(*in_order, **named)

    def __iter__(self) -> Any:
        """Copies, files and scripts all leave out what `models` has replaced."""
        return (it for it in super().__iter__() if not (self.models and it[0] in _OF_THE_PAPER))

    @model_serializer(mode="wrap")
    def _dump(self, usual: Any) -> Any:
        return {name: value for name, value in usual(self).items() if name in dict(self)}

    def replace(self, /, **changes: Any) -> Self:
        gone = _OF_THE_PAPER if changes.get("models") else ()
        return type(self)(**{**{n: value for n, value in self if n not in gone}, **changes})

    @field_validator("models", mode="before")
    @classmethod
    def _as_models(cls, models: Any) -> Any:
        if not isinstance(models, list | tuple) or len(models) > MAX_MODELS:
            raise ValueError(
                f"expected a list of up to {MAX_MODELS} memories, such as [bs.Hopfield()]"
            )
        return tuple(map(as_model, models))

    @field_validator("kernels", mode="before")
    @classmethod
    def _only_kernels(cls, kernels: Any) -> Any:
        for kernel in kernels if isinstance(kernels, list | tuple) else ():
            if isinstance(kernel, Memory):
                raise ValueError("expected kernels, such as bs.RBF(). Memories go in models=[…]")
            if callable(kernel) and not isinstance(kernel, VectorKernel):
                raise ValueError(
                    f"expected kernels on vectors, such as bs.RBF(), not "
                    f"{getattr(kernel, '__name__', kernel)}. "
                    "For your own, derive a class "
                    "from bs.DistanceKernel or bs.DotKernel, and call it"
                )
        return kernels

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.kernels) <= MAX_KERNELS:
            raise ValueError(f"Choose from 1 to {MAX_KERNELS} kernels")
        points = 1
        for axis in self.varied:
            if not (steps := len(self._range(axis))):
                raise ValueError(f"The {axis} range ends before it starts")
            points *= _GIVEN_LOADS if axis == "load" and self._stores_by_share else steps
        if points > MAX_POINTS:
            raise ValueError(f"{points:,} points is past the limit of {MAX_POINTS:,}")
        lines = len(self.models) or len(self.kernels) * len(self.methods) + self.kosko
        loads = len(self._ladder()) if self.along == "units" else 1
        if (scores := lines * points * loads * self.data_sets) > MAX_SCORES:
            raise ValueError(
                f"Series × points × data sets is {scores:,}, past the limit of {MAX_SCORES:,}"
            )
        if self.along == "units" and self.patterns == "given":
            raise ValueError("The size can vary only for random or correlated patterns")
        if "temperature" in self.varied:
            if not self.models:
                raise ValueError("A temperature needs models with one layer, such as Hopfield's")
            for model in () if missing_parts(self) else self.models:
                heated(model, 0)
        return self

    @property
    def varied(self) -> tuple[str, ...]:
        return _VARIED[self.along]

    def _range(self, axis: str) -> list[Any]:
        first, last, step = (getattr(self, f"{axis}_{end}") for end in ("from", "to", "step"))
        return [
            round(first + i * step, 9) for i in range(math.floor((last - first) / step + 1e-9) + 1)
        ]

    def _ladder(self) -> list[int]:
        """The numbers of patterns that the search for a capacity tries, each √2 times the last."""
        rungs = range(math.ceil(2 * math.log2(self.most_stored)) + 1)
        return sorted({min(round(2 ** (rung / 2)), self.most_stored) for rung in rungs})

    @property
    def loads(self) -> list[float]:
        return self._range("load") if "load" in self.varied else [self.load]

    @property
    def noises(self) -> list[float]:
        return self._range("noise") if "noise" in self.varied else [self.noise]

    @property
    def stores_y(self) -> bool:
        return not self.models or any("y" in model.sides for model in self.models)

    @property
    def unused(self) -> set[str]:
        """The settings that the other choices leave with no effect."""
        names = set() if self.patterns == "correlated" else {"correlation"}
        for axis in ("load", "noise", "temperature", "units"):
            ends = {f"{axis}_from", f"{axis}_to", f"{axis}_step"}
            names |= {axis} if axis in self.varied else ends
        names |= set(_OF_THE_PAPER if self.models else ())
        names |= set() if self.stores_y else {"units_y"}
        is_sized = self.along == "units"
        names |= {"units_x", "units_y", "load"} if is_sized else {"criterion", "most_stored"}
        names |= {"units_x", "units_y"} if self.patterns == "given" else set()
        return names | set(LOAD_SETTINGS if self._stores_by_share else ["share"])

    @property
    def _stores_by_share(self) -> bool:
        """Whether the given patterns set the load, since none was asked for."""
        asked = LOAD_SETTINGS[1:] if "load" in self.varied else LOAD_SETTINGS[:1]
        return self.patterns == "given" and not self._changed(asked)

    def _changed(self, names: Iterable[str]) -> list[str]:
        """Return those of these settings that differ from their defaults."""
        fields = type(self).model_fields
        return [it for it in fields if it in names and getattr(self, it) != fields[it].default]

    def without(self, names: Iterable[str]) -> Self:
        """Return this study with these settings back at their defaults."""
        changed = self._changed(names)
        fields = type(self).model_fields
        return self.replace(**{name: fields[name].default for name in changed}) if changed else self

    @property
    def series(self) -> tuple[Curve, ...]:
        """The models; or else each kernel with each method, and then Kosko's BAM."""
        require_parts(self)
        if self.models:
            return curves_of(self.models, "temperature" in self.varied)
        chosen = [
            Curve(Model(kernel=kernel, method=method), label, label)
            for kernel in dict.fromkeys(self.kernels)
            for method in self.methods
            for label in [f"{kernel.title()}, {METHOD_LABELS[method].lower()}"]
        ]
        kosko = Curve(Model(kernel=Linear(), method="gradient"), "Kosko's BAM", "Kosko's BAM", True)
        return tuple(chosen + [kosko] * self.kosko)

    def run(
        self,
        progress: Progress | None = None,
        executor: Executor | None = None,
        *,
        so_far: CapacityResult | None = None,
        given: Given | None = None,
    ) -> CapacityResult:
        """Measure every point, on all cores or on any `executor`, with the same result.

        `given` is an array of your own patterns to store, or a pair (X, Y) of them. `progress` gets
        the result as it fills in, and one of those can come back as `so_far` to do only the rest.
        A setting that would have no effect is refused.
        """
        with progress_bar(self.label, progress) as report:
            return _fill_in(so_far or self.blank_result(given), report, executor)

    def blank_result(self, given: Given | None = None) -> CapacityResult:
        """The result before anything is measured."""
        if given is not None and self.patterns != "given":
            if self.patterns == "correlated":
                raise InputError('patterns="correlated" makes its own patterns: leave out given')
            return self.replace(patterns="given").blank_result(given)
        if idle := self._changed(self.unused):
            raise InputError(
                f"{idle[0]} has no effect with along={self.along!r} and {self.patterns} patterns"
                + (" in these models" if self.models else "")
            )
        series, (source, pairs, loads) = self.series, self._source(given)
        for line in series:
            if reason := line.model.refusal():
                raise InputError(f"{line.name}: {reason}")
        steps, by_overlap = 1 if self.one_shot else MAX_STEPS, self.measure == "overlap"
        trials = Trials(source, self.probes, steps, self.seed, self.cued, by_overlap)
        most = MAX_STORED_CELLS * (1 if self.stores_y else 4) // trials.units
        if pairs[-1] > most:
            raise InputError(
                f"At {trials.units:,} units this study stores at most "
                f"{most:,} {'pairs' if self.stores_y else 'patterns'}, "
                f"not {pairs[-1]:,}: store fewer"
            )
        sizes = self._range("units") if self.along == "units" else [source.units_x]
        heats = self._range("temperature") if "temperature" in self.varied else [0.0]
        noises, units, temperatures = map(np.array, np.broadcast_arrays(self.noises, sizes, heats))
        shape = len(series), len(pairs), len(noises), self.data_sets
        return CapacityResult(
            study=self,
            trials=trials,
            series=series,
            loads=frozen(np.array(loads)),
            pairs=frozen(np.array(pairs)),
            noises=frozen(noises),
            flips=frozen(np.array(list(map(share_of, noises, units)))),
            units=frozen(units),
            temperatures=frozen(temperatures) if "temperature" in self.varied else None,
            by_data_set=np.full(shape, np.nan),
            ceiling_by_data_set=np.full(shape[1:], np.nan),
            first_mistakes=np.full(shape, np.inf),
        )

    def _source(self, given: Given | None) -> tuple[Source, list[int], list[float]]:
        """Where patterns come from, with the pair count and the load of each point."""
        correlation = self.correlation if self.patterns == "correlated" else None
        if self.along == "units":
            largest, pairs = self._range("units")[-1], self._ladder()
            source = Source(largest, largest * self.stores_y, correlation)
            return source, pairs, [math.nan] * len(pairs)
        if self.patterns != "given":
            pairs = [max(1, share_of(load, self.units_x)) for load in self.loads]
            source = Source(self.units_x, self.units_y * self.stores_y, correlation)
            units = min(source.units_x, source.units_y or source.units_x)
            if self.patterns == "random" and pairs[-1] > 2**units:
                raise InputError(
                    f"{units} units allow only {2**units} distinct patterns, not {pairs[-1]}"
                )
            return source, pairs, self.loads
        x, y = _given_bits(given)
        if self._stores_by_share:
            most = max(1, share_of(self.share, len(x)))
            steps = _GIVEN_LOADS if "load" in self.varied else 1
            pairs = sorted({math.ceil(most * (step + 1) / steps) for step in range(steps)})
        else:
            pairs = self._given_counts(len(x), x[0].size)
        y = y if self.stores_y else x
        source = Source(x[0].size, y[0].size, given=(frozen(x), frozen(y)))
        return source, pairs, [count / source.units_x for count in pairs]

    def _given_counts(self, available: int, units: int) -> list[int]:
        """Return the number of given patterns at each load. With no `load_to`, stop at them all."""
        counts = sorted({max(1, share_of(load, units)) for load in self.loads})
        is_open_ended = "load" in self.varied and not self._changed(["load_to"])
        if (needed := counts[0] if is_open_ended else counts[-1]) > available:
            raise InputError(
                f"A load of {needed / units:.3g} on {units:,} units needs {needed:,} patterns, but "
                f"{available:,} were given. The load can be up to {available / units:.3g}"
            )
        return [count for count in counts if count <= available]


def _given_bits(given: Any) -> tuple[Array, Array]:
    """Return the user's x and y patterns as ±1. A lone array is its own y."""
    is_pair = isinstance(given, tuple | list) and len(given) == 2 and np.ndim(given[0]) > 1
    sides = given if is_pair else (given, given)
    if given is None or not np.size(sides[0]):
        raise InputError("There are no patterns of your own to study: store some pairs first")
    x, y = (
        binarise(encode_patterns(side, f"The given {name}")[0])
        for side, name in zip(sides, "xy", strict=True)
    )
    if min(x.ndim, y.ndim) < 2 or len(x) != len(y) or not y.size:
        raise InputError("The given x and y must be two stacks of equally many patterns")
    return x, y


def _fill_in(
    start: CapacityResult, progress: Progress, executor: Executor | None
) -> CapacityResult:
    """Measure what is still missing. The last row of each array here is the ceiling's."""
    study, pairs = start.study, start.pairs.tolist()
    shares = np.concatenate([start.by_data_set, start.ceiling_by_data_set[None]])
    first_wrong = np.concatenate([start.first_mistakes, np.full(shares[:1].shape, np.inf)])
    right, tried = np.zeros(shares.shape), np.zeros(shares.shape)
    cues, is_search = (start.cues // study.data_sets).tolist(), study.along == "units"
    levels = [start.level(level) for level in range(len(start.flips))]
    wanted = np.isnan(shares) & start.can_store[..., None]
    wanted[-1] &= not is_search
    costs = np.array([[start.trials.cost(it, n) for n in pairs] for it in (*start.series, None)])
    costs /= (costs * cues * wanted.sum(axis=(2, 3))).sum() or 1

    def snapshot() -> CapacityResult:
        now, mistakes = frozen(shares.copy()), frozen(first_wrong[:-1].copy())
        return replace(
            start, by_data_set=now[:-1], ceiling_by_data_set=now[-1], first_mistakes=mistakes
        )

    def tasks(loads: range) -> Iterator[Task]:
        for place in ((load, *rest) for load in loads for rest in np.ndindex(shares.shape[2:])):
            load, level, data_set = place
            trials, series = levels[level]
            lines = {row: it for row, it in enumerate((*series, None)) if wanted[row, *place]}
            flips = int(start.flips[level])
            yield from cut_up(
                Task(trials, lines, (load, level, data_set), pairs[load], flips, range(cues[load]))
            )

    report, done, parts = Reporter(progress, snapshot), 0.0, own_parts(study)

    def tell() -> None:
        report(min(done, 1.0))

    tell()
    every = range(len(pairs))
    # A search climbs a load at a time, and leaves behind each memory that is already full.
    for loads in [every[load : load + 1] for load in every] if is_search else [every]:
        with closing(carry_out(count, tasks(loads), executor, tell, parts)) as finished:
            for task, counts in finished:
                for row, more, score, mistake in counts:
                    cell = row, *task.place
                    right[cell] += score
                    tried[cell] += more
                    first_wrong[cell] = min(first_wrong[cell], mistake)
                    if tried[cell] == cues[task.place[0]]:
                        shares[cell] = right[cell] / tried[cell]
                    done += more * float(costs[cell[:2]])
                tell()
        if is_search:
            is_full = shares[:, loads].mean(axis=-1, keepdims=True) < study.criterion
            wanted &= ~is_full
    return report.finish()


def paper_figure(number: int) -> CapacityStudy:
    """The settings of one of `PAPER_FIGURES`."""
    if number in {3, 5}:
        return CapacityStudy(along="load", one_shot=number == 5, load_step=0.05)
    return CapacityStudy(along="noise", one_shot=number == 6)
