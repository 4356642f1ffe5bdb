"""The settings of a sweep, and what each name in its `vary` refers to."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator
from pydantic.fields import FieldInfo

from bamstudio.core.errors import MAX_PATTERNS, InputError
from bamstudio.core.parts import OneOf, Part, missing_parts
from bamstudio.core.settings import MAX_SEED, Settings, seed_setting, setting
from bamstudio.memories.model import Model
from bamstudio.studies.axes import (
    MAX_POINTS,
    MAX_SCORES,
    Axis,
    are_finite,
    declared,
    holder_of,
    with_setting,
)
from bamstudio.studies.corruptions import Corruption, Flip, OwnCorruption
from bamstudio.studies.curves import MAX_MODELS, as_models, check_runnable
from bamstudio.studies.sources import Arrays, OwnPatterns, RandomPatterns, Source, UserData
from bamstudio.studies.study import MAX_STEPS, Study

MEASURE_LABELS = {
    "exact": "Exact recall",
    "overlap": "Overlap m",
    "mse": "Mean squared error",
    "nearest": "Nearest is right",
}
Point = dict[str, Any]  # a value for each of some varied settings


def settings_of(model: Model) -> dict[str, FieldInfo]:
    """Return the settings of a model's network and update rule that have an effect."""
    if not model.is_loaded:
        return {}
    found = dict(declared(model.network))
    found |= {name: it for name, it in declared(model) if name.partition("__")[0] == "method"}
    idle = model.network.idle_settings() | model.idle_settings()
    return {name: it for name, it in found.items() if name not in idle}


def _path(name: str) -> str:
    """Return the nested name, within a model, of a setting of its network or update rule."""
    return name if name.partition("__")[0] == "method" else f"network__{name}"


def model_with(model: Model, point: Point) -> Model:
    """Return a model with the values of a point, or raise InputError if it cannot run."""
    model = model.replace(convention=None)  # a study shows no energies
    for name, value in sorted(point.items()):  # a kernel comes before its own settings
        model = with_setting(model, _path(name), value)
    check_runnable(model, model.known_network.label)
    return model


class SweepSettings(Study):
    label: ClassVar[str] = "Sweep"
    question: ClassVar[str] = "How does recall depend on a setting of a model, the data or the cue?"
    main_settings: ClassVar[set[str]] = {"models", "vary", "data", "count", "cue", "measure"}
    models: tuple[Model, ...] = setting((Model(),), "Models", "All see the same patterns and cues.")
    names: tuple[str, ...] = ()
    vary: tuple[Axis, ...] = setting((), "Vary", "What changes from point to point.")
    data: OneOf[Source] = setting(RandomPatterns(), "Patterns", "What is stored.")
    count: int = setting(
        0, "Number stored", "How many are drawn.", low=0, high=MAX_PATTERNS, labels={0: "All"}
    )
    cue: OneOf[Corruption] = setting(Flip(), "Cue", "How each stored pattern becomes a cue.")
    measure: Literal["exact", "overlap", "mse", "nearest"] = setting(
        "exact", "Measure", "How an answer is scored.", labels=MEASURE_LABELS
    )
    repeats: int = setting(5, "Repeats", "Each draws new patterns and cues.", low=1, high=1000)
    max_steps: int = setting(MAX_STEPS, "Most steps", "Where a run is cut off.", low=1, high=10_000)
    seed: int = seed_setting()
    kind: Literal["sweep"] = "sweep"

    _check_models = field_validator("models", mode="before")(as_models)

    def __init__(self, /, **settings: Any) -> None:
        """Make the settings, taking `names` from a dictionary of `models`."""
        if isinstance(named := settings.get("models"), Mapping):
            settings |= {"models": list(named.values()), "names": tuple(map(str, named))}
        if callable(cue := settings.get("cue")) and not isinstance(cue, Corruption):
            settings["cue"] = OwnCorruption(function=cue)
        if not isinstance(data := settings.get("data", ""), Settings | dict | str):
            settings["data"] = Arrays(patterns=UserData.of(data))
        super().__init__(**settings)
        if isinstance(self.data, Arrays) and self.data.patterns.y is not self.data.patterns.x:
            vars(self)["models"] = tuple(  # a network that can store y as values does so
                it if "with_values" in it.idle_settings() else it.replace(with_values=True)
                for it in self.models
            )

    def replace(self, /, **changes: Any) -> Self:
        if len(changes.get("models", self.names)) != len(self.names):
            changes.setdefault("names", ())
        return super().replace(**changes)

    def __repr_args__(self) -> Any:
        return list((dict(super().__repr_args__()) | {"vary": dict(self.vary)}).items())

    @field_validator("measure", mode="wrap")
    @classmethod
    def _or_function(cls, measure: object, check: Any) -> object:
        return measure if callable(measure) else check(measure)

    @field_validator("vary", mode="before")
    @classmethod
    def _as_axes(cls, vary: Any) -> list[Axis]:
        axes = []
        for name, given in dict(vary).items():
            values = list(given) if np.iterable(given) and not isinstance(given, str) else []
            values = [it.item() if isinstance(it, np.generic) else it for it in values]
            if not 1 <= len(values) <= MAX_POINTS or any(values.count(it) > 1 for it in values):
                raise ValueError(f"expected 1 to {MAX_POINTS:,} distinct values of {name}")
            if not are_finite(values):
                raise ValueError(f"expected finite values of {name}")
            axes.append((name, tuple(values)))
        return axes

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.models) > MAX_MODELS or len(self.names) not in {0, len(self.models)}:
            raise ValueError(f"models: expected up to {MAX_MODELS}, with a name for each or none")
        if math.prod(self.shape[1:-1]) > MAX_POINTS or math.prod(self.shape) > MAX_SCORES:
            raise ValueError(f"A sweep has up to {MAX_POINTS:,} points and {MAX_SCORES:,} scores")
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of models, of values of each varied setting, and of repeats."""
        return len(self.models), *(len(values) for _, values in self.vary), self.repeats

    @property
    def takes_given(self) -> bool:
        return isinstance(self.data, OwnPatterns)

    @property
    def unused(self) -> set[str]:
        return {"count"} & dict(self.vary).keys()

    @property
    def can_be_saved(self) -> bool:
        """Whether it is free of the plain functions and the arrays that Python can pass."""
        has_objects = isinstance(self.cue, OwnCorruption) or isinstance(self.data, Arrays)
        return not (has_objects or callable(self.measure))

    def owners(self) -> dict[str, dict[str, FieldInfo]]:
        """Return the settings that can be varied, of the data, the cue and the models."""
        data = {"count": type(self).model_fields["count"]}
        data |= declared(self.data) if isinstance(self.data, RandomPatterns) else ()
        cue = dict(declared(self.cue)) if isinstance(self.cue, Part) else {}
        models = {name: it for model in self.models for name, it in settings_of(model).items()}
        return {"data": data, "cue": cue, "models": models}

    def variables(self) -> dict[str, FieldInfo]:
        return {name: it for fields in self.owners().values() for name, it in fields.items()}

    def owner_of(self, name: str) -> str:
        """Return whose setting this is, or raise InputError unless it is that of just one."""
        owners = [owner for owner, fields in self.owners().items() if name in fields]
        if len(owners) == 1:
            return owners[0]
        fault = f"both the {' and the '.join(owners)}" if owners else "no model, data or cue here"
        choices = ", ".join(it for it in self.variables() if it != name)
        raise InputError(f"vary: “{name}” is a setting of {fault}. Choose from {choices}")

    def values_of(self, name: str) -> tuple[Any, ...]:
        """Return a varied setting's values, with each part as the models hold it if they agree."""
        models, path = [it for it in self.models if name in settings_of(it)], _path(name)

        def as_held(value: object) -> object:
            if not isinstance(value, str | dict):
                return value
            held = [getattr(*holder_of(with_setting(it, path, value), path)) for it in models]
            return held[0] if held and held.count(held[0]) == len(held) else value

        values = dict(self.vary)[name]
        with suppress(InputError):  # running the sweep says what is wrong
            return tuple(map(as_held, values))
        return values

    def at(self, point: Point) -> Self:
        """Return the sweep of one point, with its values given to the data, cue and count."""
        sweep = self.replace(vary={name: [value] for name, value in point.items()})
        for name, value in point.items():
            path = name if name == "count" else f"{self.owner_of(name)}__{name}"
            sweep = with_setting(sweep, path, value)
        return sweep

    def seeded(self, model: Model, repeat: int) -> Model:
        """Return a model with the seed that its runs have in one repeat."""
        return model.replace(seed=(model.seed + self.seed + 100_003 * repeat) % (MAX_SEED + 1))

    def edited_from(self, before: Self) -> Self:
        """Return this sweep without the names and varied settings that an edit has outdated."""
        known = self.variables()
        vary = {name: values for name, values in self.vary if name in known or missing_parts(self)}
        needs_count = isinstance(self.data, RandomPatterns) and "count" not in vary
        names = self.names if self.models == before.models else ()
        return self.replace(vary=vary, names=names, count=self.count or (10 if needs_count else 0))
