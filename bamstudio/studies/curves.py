"""The series of a capacity study: each is a model, with its method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from bamstudio.core.errors import InputError
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.flat_models import nested_model
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Network
from bamstudio.studies.paper_grid import KOSKO


def as_model(entry: Any) -> object:
    """Convert a network, or a (network, method) pair, to a `Model`. Dicts remain dicts."""
    if isinstance(entry, dict):
        return entry if "network" in entry else nested_model(entry)
    if isinstance(entry, Model):
        return entry
    is_pair = isinstance(entry, tuple | list) and len(entry) == 2
    network, method = entry if is_pair else (entry, None)
    if not isinstance(network, Network):
        raise InputError(
            "expected memories, such as bs.Hopfield(), each alone or with a method, such as "
            f'(bs.Hopfield(), "synchronous"); not {network!r}'
        )
    model = Model(network=network, method=method)
    if reason := model.refusal():
        raise InputError(f"{network.title()}: {reason}")
    return model


def heated(model: Model, temperature: float) -> Model:
    """Return the model with its update rule at a temperature."""
    method = model.dynamics.at_temperature(temperature)
    if method is None or not model.one_layer:
        raise InputError(
            "A temperature needs one layer, under asynchronous updates or Glauber's rule, "
            f"so it cannot vary for {model.summary() or 'this model'}"
        )
    return model.replace(method=method)


@dataclass(frozen=True)
class Curve:
    """One model's curve in a capacity study, with a unique `name` and a fuller `label`."""

    model: Model
    name: str
    label: str
    panel: str = ""  # its kernel, in the paper's figures. Kosko's BAM is in every panel

    @cached_property
    def dynamics(self) -> Dynamics:
        return self.model.dynamics

    @property
    def method(self) -> str:
        return self.dynamics.kind

    @cached_property
    def is_paired(self) -> bool:
        """Whether the model recalls a partner pattern y, rather than x itself."""
        return "y" in self.model.sides

    @property
    def is_hopfields(self) -> bool:
        """Whether the model is the classic Hebbian Hopfield network, run to convergence."""
        network = self.model.network
        is_plain = network.one_layer and network.is_hebbian and not network.is_binary
        is_ours = network.is_built_in() and self.dynamics.is_built_in()
        return is_plain and is_ours and not self.model.one_shot

    def at(self, temperature: float) -> Self:
        return replace(self, model=heated(self.model, temperature))


def paper_curves(models: Sequence[Model]) -> tuple[Curve, ...]:
    """Return the series of a `PaperGrid`'s models, named by their kernels and methods."""

    def curve(model: Model) -> Curve:
        kernel = dict(model.network)["kernel"].title()
        label = f"{kernel}, {model.dynamics.label.lower()}"
        return Curve(model, label, label, kernel)

    kosko = Curve(KOSKO, "Kosko's BAM", "Kosko's BAM")
    return tuple(kosko if model == KOSKO else curve(model) for model in dict.fromkeys(models))


def method_in_sentence(model: Model) -> str:
    """Return the network's own name for the update rule, as it is written within a sentence."""
    rule, title = model.dynamics, model.network.method_title(model.dynamics)
    return title.lower() if rule.is_built_in() and rule.title() == rule.label else title


def curves_of(models: Sequence[Model], varies_temperature: bool) -> tuple[Curve, ...]:
    titles = [model.network.title() for model in models]
    curves, seen = [], Counter[str]()
    for model, title in zip(models, titles, strict=True):
        method = method_in_sentence(model)
        if varies_temperature:
            method = heated(model, 0).dynamics.label
        words = [
            title,
            method if model.dynamics.is_listed else "",
            "one step" if model.one_shot else "",
        ]
        label = ", ".join(filter(None, words))
        seen[label] += 1
        if seen[label] > 1:
            label += f" ({seen[label]})"
        curves.append(Curve(model, title if titles.count(title) == 1 else label, label))
    return tuple(curves)
