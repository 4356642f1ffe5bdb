"""The series of a capacity study: each is a model, with its method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from bamstudio.core.errors import InputError
from bamstudio.memories.dynamics import Dynamics, Glauber
from bamstudio.memories.kernels import RBF, Kernel
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Memory

_PASSES = {"stochastic": 25}


def as_model(entry: Any) -> Any:
    """One of a study's `models`: a memory, or a memory with a method. Saved ones pass through."""
    if isinstance(entry, Model | dict):
        return entry
    is_pair = isinstance(entry, tuple | list) and len(entry) == 2
    memory, method = entry if is_pair else (entry, None)
    if not isinstance(memory, Memory):
        raise InputError(
            "expected memories, such as bs.Hopfield(), each alone or with a method, such as "
            f'(bs.Hopfield(), "synchronous"); not {memory!r}'
        )
    model = Model.of(memory, method)
    if reason := model.refusal():
        raise InputError(f"{memory.title()}: {reason}")
    return model


def heated(model: Model, temperature: float) -> Model:
    """The model at a temperature. Hill-climbing is Glauber's rule at zero."""
    method = Glauber() if model.dynamics.kind == "hill_climb" else model.dynamics
    if not model.one_layer or "temperature" not in type(method).model_fields:
        raise InputError(
            "A temperature needs one layer, under hill-climbing or Glauber's rule, "
            f"so it cannot vary for {model.summary() or 'this model'}"
        )
    return model.replace(method=method.replace(temperature=temperature))


@dataclass(frozen=True)
class Curve:
    """One series. `name` tells it from the study's others, and `label` adds its method."""

    model: Model
    name: str
    label: str
    is_kosko: bool = False

    @property
    def kernel(self) -> Kernel:
        return self.model.kernel or RBF()

    @property
    def method(self) -> str:
        return self.model.dynamics.kind

    @cached_property
    def is_paired(self) -> bool:
        """Whether its answer is y. Otherwise it is x itself."""
        return "y" in self.model.sides

    @property
    def is_slow_to_store(self) -> bool:
        return bool(not self.model.learning.keeps_patterns or self.model.cut or self.model.binary)

    @property
    def is_hopfields(self) -> bool:
        """Whether it is the plain Hebbian network of the theory, run to its end."""
        memory = self.model.memory()
        is_plain = memory.one_layer and memory.has_weights and not self.is_slow_to_store
        return is_plain and not self.model.one_shot and self.model.dynamics.is_built_in()

    @cached_property
    def _passes(self) -> float:
        return _PASSES.get(self.method, self.model.dynamics.passes)

    def passes(self, units: int) -> float:
        """Roughly how many times a step reads the stored patterns."""
        return 2 + units / 4 if self.model.method == "steepest" else self._passes

    def storing(self, seed: int) -> Model:
        """The model without what only bears on running, so that series can share one memory."""
        damage = seed if self.model.cut else 0
        return self.model.resolved().model_copy(update={"method": None, "seed": damage})

    def at(self, temperature: float) -> Self:
        return replace(self, model=heated(self.model, temperature))


def method_name(method: Dynamics) -> str:
    """A method's title, as it reads within a sentence."""
    is_proper = isinstance(method, Glauber) or not method.is_built_in()
    return method.title() if is_proper else method.title().lower()


def curves_of(models: Sequence[Model], varies_temperature: bool) -> tuple[Curve, ...]:
    titles = [model.memory().title() for model in models]
    curves, seen = [], Counter[str]()
    for model, title in zip(models, titles, strict=True):
        method = method_name(model.dynamics)
        if varies_temperature:
            method = heated(model, 0).dynamics.label
        label = f"{title}, {method}" + ", one step" * model.one_shot
        seen[label] += 1
        label += f" ({seen[label]})" * (seen[label] > 1)
        curves.append(Curve(model, title if titles.count(title) == 1 else label, label))
    return tuple(curves)
