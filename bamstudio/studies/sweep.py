"""The general study: any models, data, cue and measure, over any of their settings."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, ClassVar, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.confidence import student_margin
from bamstudio.core.errors import InputError, check_size
from bamstudio.core.memo import cached_property
from bamstudio.core.parts import require_parts
from bamstudio.core.work import chance_to_cancel, chunks
from bamstudio.memories.blas import serial_blas
from bamstudio.memories.model import Model
from bamstudio.patterns.coding import compacted
from bamstudio.studies.axes import Axis, value_text
from bamstudio.studies.curves import legend_of
from bamstudio.studies.result import Case, Cell, Place, Score, ScoredResult, Task, answers
from bamstudio.studies.sources import RandomPatterns, UserData, squarest
from bamstudio.studies.sweep_settings import Point, SweepSettings, model_with, settings_of

_TASK_WORK = 2**24  # cues × stored cells: enough to hide the cost of handing a task over
Measure = Callable[[Array, Array], Array]  # scores each row of recalled and stored patterns


def exact(recalled: Array, stored: Array) -> Array:
    """Return whether every unit is within 0.5 of ±1, or within 2.5% of the range of greys."""
    tolerance = 0.5 if (np.abs(stored) == 1).all() else 0.025 * np.ptp(stored)
    return np.abs(recalled - stored).max(axis=1) <= tolerance


def overlap(recalled: Array, stored: Array) -> Array:
    return (recalled * stored).mean(axis=1, dtype=float)


def mse(recalled: Array, stored: Array) -> Array:
    return ((recalled - stored) ** 2).mean(axis=1, dtype=float)


def nearest(recalled: Array, stored: Array) -> Array:
    """Return whether the stored pattern nearest to each answer is the right one, or equal to it."""
    patterns, found = stored.astype(float), []
    half_norms = (patterns**2).sum(axis=1) / 2
    for part in chunks(len(stored), 256):
        chance_to_cancel()
        with serial_blas():
            found.append((recalled[part] @ patterns.T - half_norms).argmax(axis=1))
    return (stored[np.concatenate(found)] == stored).all(axis=1)


def _rows(patterns: Array) -> Array:
    return np.asarray(patterns, np.float32).reshape(len(patterns), -1)


MEASURES: dict[str, Measure] = {it.__name__: it for it in (exact, overlap, mse, nearest)}


@dataclass(frozen=True, eq=False)
class Draw:
    """Stored patterns and a cue for each. Bits are ±1, and greys are on the data's own scale."""

    x: Array
    y: Array
    rows: Array  # the place of each in the user's data
    cues: Array
    scales: tuple[str, str]

    @classmethod
    def of(cls, sweep: SweepSettings, given: UserData | None, repeat: int) -> Self:
        """Draw the patterns and cues, which depend only on the seed, the count and the repeat."""
        count = sweep.count or (len(given.x) if given else 0)
        patterns, noise = (np.random.default_rng([sweep.seed, count, repeat, n]) for n in (0, 1))
        if given:
            x, y, rows = given.sample(count, patterns)
        else:
            assert isinstance(sweep.data, RandomPatterns)
            x, rows = compacted(sweep.data.draw(count, patterns)), np.arange(count)
            has_y = any("y" in model.sides for model in sweep.models)
            y = compacted(sweep.data.draw(count, patterns)) if has_y else x
        scales, clean = given.scales if given else ("signs", "signs"), x.astype(np.float32)
        if scales[0] == "bits":
            cues = 2 * sweep.cue((clean + 1) / 2, noise, 0.5) - 1
        else:
            cues = sweep.cue(clean, noise, 0.5 if scales[0] == "unit" else 0)
        return cls(x, y, rows, cues.astype(np.float32, copy=False), scales)

    def _recodes(self, model: Model) -> tuple[bool, bool]:
        """Return whether the cued and the answering side go from [0, 1] to [−1, 1], as in `fit`."""
        network = model.network
        x, y = (scale == "unit" and not network.has_real_states for scale in self.scales)
        return x, y and not network.has_weights if "y" in model.sides else x

    def coded_for(self, model: Model) -> tuple[Array, Array, Array]:
        """Return the x patterns, the right answers and the cues, as a network takes them."""
        on_x, on_y = self._recodes(model)
        x, cues = (2 * self.x - 1, 2 * self.cues - 1) if on_x else (self.x, self.cues)
        y = self.y if "y" in model.sides else self.x
        is_real = model.network.has_real_states
        return x, 2 * y - 1 if on_y else y, cues if is_real else cues.clip(-1, 1)

    @serial_blas()  # the tasks already use every core
    def scores(
        self, runs: Sequence[tuple[Cell, Model]], measure: Measure, max_steps: int
    ) -> list[Score]:
        """Store the patterns in each model, recall from every cue, and measure the answers."""
        scores, count = [], len(self.x)
        for cell, model in runs:
            x, y, cues = self.coded_for(model)
            memory = model.network.fitted(*model.layer_patterns(x, y))
            found = answers(memory, model, _rows(cues), 1 if model.one_shot else max_steps)
            rows = [_rows(found), _rows(y)]
            if self._recodes(model)[1]:
                rows = [(it + 1) / 2 for it in rows]
            marks = np.asarray(measure(*rows))
            if marks.shape != (count,) or not np.isfinite(marks).all():
                raise InputError(f"measure: expected a finite number for each of the {count} rows")
            errors = ~marks if marks.dtype == bool else mse(*rows)
            worst = float(errors.argmax()) if errors.any() else math.inf
            is_share = bool(((marks == 0) | (marks == 1)).all())
            scores.append(Score(cell, count, float(marks.sum(dtype=float)), worst, is_share))
        return scores


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult(ScoredResult):
    """What a sweep measured. `values` has an axis for models, each varied setting, and repeats.

    A model that lacks a varied setting has the same value all along that axis.
    """

    measured: ClassVar[tuple[str, ...]] = (*ScoredResult.measured, "is_share")
    outcome: ClassVar[str] = "mean"
    is_share: Array  # one flag: whether the measure has been 0 or 1 for every cue so far
    study: SweepSettings
    given: UserData | None
    axes: Sequence[Axis]  # as in `vary`, but with each part as the models hold it
    shared: set[str]  # the varied settings of the data or the cue, which every model sees
    applies: Array  # (models, varied settings): whether the setting affects that model's runs
    models: dict[tuple[int, Place], Model]  # by the model's index and each place where it is run
    names: Sequence[str]  # what tells each model from the others
    description: str  # of the models, for a caption

    @cached_property
    def mean(self) -> Array:
        """The mean of `values` over the repeats."""
        return self.values.mean(axis=-1)

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that the measure can be."""
        measure, given = self.study.measure, self.given
        if measure in {"exact", "nearest"} or (callable(measure) and self.is_share):
            return 0, 1
        is_real = given and max(np.abs(given.x).max(), np.abs(given.y).max()) > 1
        if measure == "overlap" and not is_real and not (np.abs(self.values) > 1).any():
            return -1, 1
        return 0 if measure == "mse" else -math.inf, math.inf

    @cached_property
    def band(self) -> tuple[Array, Array]:
        """The ends of Student's 95% confidence interval for `mean`, within `limits`."""
        margin, limits = student_margin(self.values), self.limits
        return (self.mean - margin).clip(*limits), (self.mean + margin).clip(*limits)

    def point(self, line: int, place: Place) -> Point:
        """Return the values at a place of the varied settings that apply to a model."""
        axes = zip(self.axes, place, self.applies[line], strict=True)
        return {name: values[at] for (name, values), at, applies in axes if applies}

    def shared_point(self, line: int, place: Place) -> Point:
        return {name: it for name, it in self.point(line, place).items() if name in self.shared}

    def columns(self) -> dict[str, Any]:
        """Return each model, point and repeat that has been measured. Repeats count from 1."""
        varied, rows = list(dict(self.study.vary)), []
        for line, place in self.models:
            held = (dict.fromkeys(varied, np.nan) | self.point(line, place)).values()
            cells = [it if isinstance(it, int | float) else value_text(it) for it in held]
            for repeat, value in enumerate(self.values[line, *place].tolist(), 1):
                if not np.isnan(value):
                    rows.append((self.names[line], *cells, repeat, value))
        names = "model", *varied, "repeat", "value"
        return {name: [row[at] for row in rows] for at, name in enumerate(names)}

    def place_text(self, line: int, place: Place) -> str:
        fields, point = self.study.variables(), self.point(line, place).items()
        values = (f"{fields[n].title or n} = {value_text(it, fields[n])}" for n, it in point)
        return ", ".join([self.names[line], *values])

    def case(self, line: int = 0, *place: int) -> Case:
        """Return a model's first failed recall at a point, given by an index for each setting.

        Under a measure that has no right and wrong, it is the worst recall of the first repeat.
        """
        place = (*place, *[0] * (len(self.study.vary) - len(place)))
        repeat, pair, is_right = self.first_mistake(line, *place)
        study = self.study
        draw = Draw.of(study.at(self.shared_point(line, place)), self.given, repeat)
        model = study.seeded(self.models[line, tuple(place * self.applies[line])], repeat)
        x, y, cues = (
            it.reshape(len(it), *squarest(it[0].size)) if it.ndim == 2 else it
            for it in draw.coded_for(model)
        )
        model = model.replace(one_shot=model.one_shot or study.max_steps == 1)
        return Case(
            title=f"{self.place_text(line, place)}, repeat {repeat + 1}",
            x=x,
            y=y,
            names=tuple(f"{model.network.stored_noun} {row + 1}" for row in draw.rows),
            model=model,
            cue=cues[pair],
            pair=pair,
            correct=is_right,
            rows=tuple(draw.rows.tolist()) if self.given else (),
            max_steps=1 if model.one_shot else study.max_steps,
        )


class Sweep(SweepSettings):
    """A study that stores patterns, cues each once, and measures recall as any settings vary.

    Parameters
    ----------
    models : list or dict
        Each is a network, or a (network, update rule) pair. All see the same patterns and cues.
    names : list of str, optional
        The models' names. A dictionary of models gives them too.
    vary : dict
        The values to try for each setting of the models, the data or the cue, in every
        combination. A nested one is written as `kernel__gamma`.
    data : array, (X, Y) or RandomPatterns
        The patterns to draw from. A BAM is measured on y.
    count : int, optional
        How many patterns to store, unless `vary` has "count". By default all of the data.
    cue : Flip, Mask, GaussianNoise or f(X, rng)
        Makes the cues from the stored patterns, in the data's own shape. NaN is an unknown unit.
    measure : {"exact", "overlap", "mse", "nearest"} or f(recalled, stored)
        Gets each pattern as a flat row. It gives a number for each, and the sweep keeps their mean.
    repeats, max_steps : int
        The number of draws of patterns and cues at each point, and the most steps in a run.
    seed : int
        Fixes the patterns, the cues and the runs.

    Examples
    --------
    >>> sweep = bs.Sweep(models=[bs.DenseMemory()], count=60, vary={"order": [2, 4]}, repeats=2)
    >>> sweep.run().to_frame().groupby("order").value.mean().to_dict()
    {2: 0.0, 4: 1.0}
    """

    def fill_in(self, result: SweepResult, executor: Executor | None) -> Iterator[float]:
        groups, counts, wanted = _groups(result), np.zeros(self.shape), np.isnan(result.values)
        for sweep, runs in groups:
            for cell, _ in runs:
                counts[cell] = sweep.count or len(result.given.x)  # type: ignore[union-attr]
        measure = self.measure if callable(self.measure) else MEASURES[self.measure]

        def tasks() -> Iterator[Task]:
            for (sweep, runs), repeat in product(groups, range(self.repeats)):
                cells = (((*cell, repeat), model) for cell, model in runs)
                if left := [(at, self.seeded(it, repeat)) for at, it in cells if wanted[at].any()]:
                    draw = Draw.of(sweep, result.given, repeat)
                    size = max(1, _TASK_WORK // (len(draw.x) * draw.x.size))
                    for part in chunks(len(left), min(size, 8)):
                        yield partial(draw.scores, left[part], measure, self.max_steps)

        costs, done = counts**2 / ((counts**2 * wanted).sum() or 1), 0.0
        for scores in result.fill(tasks(), counts, executor):
            result.is_share[...] &= all(it.is_share for it in scores)
            done += sum(costs[it.cell].sum() for it in scores)
            yield min(done, 1.0)

    def blank_result(self, given: Any = None) -> SweepResult:
        """Check every point's settings, and return a result in which each value is still NaN."""
        require_parts(self)
        if self.changed_settings(self.unused):
            raise InputError("count has no effect, since vary has it too")
        data, names = self.data.data(given), list(dict(self.vary))
        shared = {name for name in names if self.owner_of(name) != "models"}
        known = [settings_of(model) for model in self.models]
        applies = np.array([[n in shared or n in it for n in names] for it in known], bool)
        blank = np.full(self.shape, np.nan), np.full(self.shape, np.inf), np.array(True)
        axes = [(name, self.values_of(name)) for name in names]
        result = SweepResult(*blank, self, data, axes, shared, applies, {}, (), "")
        made: list[dict[str, Model]] = [{} for _ in self.models]
        for line, sizes in enumerate(np.where(applies, self.shape[1:-1], 1).astype(int)):
            for place in np.ndindex(*sizes):
                chance_to_cancel()
                point = {n: it for n, it in result.point(line, place).items() if n not in shared}
                if (key := repr(point)) not in made[line]:
                    made[line][key] = model_with(self.models[line], point)
                    _check_values(made[line][key], data)
                result.models[line, place] = made[line][key]
        for sweep, _ in _groups(result):
            _check_count(sweep, data)
        legend, description = legend_of([list(it.values()) for it in made])
        if self.names and list(map(str.lower, self.names)) != list(map(str.lower, legend)):
            meanings = map(": ".join, zip(self.names, legend, strict=True))
            description += f" ({'; '.join(meanings)})"
        elif len(legend) > 1 and len({type(it.network) for it in self.models}) == 1:
            description += f" ({'; '.join(legend)})"
        return replace(result, names=self.names or legend, description=description)


def _groups(result: SweepResult) -> list[tuple[SweepSettings, list[tuple[Cell, Model]]]]:
    """Return the sweep at each setting of its data and cue, with the models to run there."""
    groups: dict[str, tuple[SweepSettings, list[tuple[Cell, Model]]]] = {}
    for (line, place), model in result.models.items():
        chance_to_cancel()
        point = result.shared_point(line, place)
        if (key := repr(point)) not in groups:
            groups[key] = result.study.at(point), []
        axes = zip(place, result.applies[line], strict=True)
        groups[key][1].append(((line, *(at if on else slice(None) for at, on in axes)), model))
    return list(groups.values())


def _check_count(sweep: SweepSettings, data: UserData | None) -> None:
    if not sweep.count and (data is None or "count" in dict(sweep.vary)):
        raise InputError("Say how many patterns to store: count must be 1 or more")
    if data is None:
        check_size(sweep.count, dict(sweep.data)["units"], "Random patterns")
    elif sweep.count > len(data.x):
        raise InputError(f"A count of {sweep.count:,} is more than the {len(data.x):,} patterns")


def _check_values(model: Model, data: UserData | None) -> None:
    """Raise InputError if a model could store the user's patterns only by changing them."""
    is_grey = data and set(data.scales[: len(model.sides)]) - {"bits", "signs"}
    if is_grey and not model.keeps_greys:
        raise InputError(
            f"{model.summary()} has ±1 units, but the data is grey. Binarise it, as in "
            "data=X > X.mean(), or in the window set Values to Binarised"
        )
