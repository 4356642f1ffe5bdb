"""The published models that the window offers by name, and the user's own networks."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.memories.kernels import RBF, Exponential, Linear
from bamstudio.memories.model import Model
from bamstudio.memories.networks import (
    BAM,
    DenseMemory,
    GradedHopfield,
    Hopfield,
    ModernHopfield,
    Network,
)
from bamstudio.memories.rules import Pseudoinverse


@dataclass(frozen=True)
class NamedModel:
    """A preset. A model matches it even if numeric settings or those named in `free` differ."""

    tip: str
    source: str
    model: Model
    free: tuple[str, ...] = ()

    def _choices(self, model: Model) -> list[object]:
        choices = {
            "network": (type(model.network), model.self_paired),
            "kernel": [type(kernel) for kernel in model.network.kernels],
            "learning": type(dict(model.network).get("learning")),
            "method": getattr(model.method, "kind", model.method) or "hill_climb",
            "one_shot": model.one_shot,
        }
        return [choice for name, choice in choices.items() if name not in self.free]

    def matches(self, model: Model) -> bool:
        return model.is_loaded and self._choices(model) == self._choices(self.model)

    def applied_to(self, model: Model, answers: Iterable[Array] = ()) -> Model:
        """Return the preset with the seed of `model`, and its kernel too if of the same class.

        Given weights pass from one class of one-layer network to another. If the stored `answers`
        are graded, a BAM's update rule is left automatic, so that they stay so.
        """
        network, current = self.model.network, model.known_network
        classes = [type(kernel) for it in (network, current) for kernel in it.kernels[:1]]
        if len(classes) == 2 and classes[0] is classes[1]:
            network = network.replace(kernel=dict(current)["kernel"] or dict(network)["kernel"])
        if "learning" in self.free and current.one_layer and type(current) is not type(network):
            given = {"learning", "thresholds"} & dict(network).keys() if current.given_units else ()
            network = network.replace(**{name: dict(current)[name] for name in given})
        is_graded = not all(np.isin(it, (-1, 0, 1)).all() for it in islice(answers, 64))
        is_automatic = is_graded and "method" in self.free and not network.one_layer
        method = None if is_automatic else self.model.method
        return self.model.replace(network=network, method=method, seed=model.seed)


_KOSKO = Model(network=BAM(kernel=Linear()), method="gradient", convention="book")
_EXPONENTIAL = Model(network=BAM(kernel=Exponential()), method="gradient")
_RECALL = ("method", "one_shot")
NAMED_MODELS: dict[str, NamedModel] = {
    "Kernel BAM": NamedModel("RBF kernels on both sides.", "Saltz and Belanche", Model(), _RECALL),
    "Linear memory": NamedModel(
        "One pass through W = Σ y xᵀ.",
        "Anderson, 1972; Kohonen, 1972",
        _KOSKO.replace(one_shot=True),
        ("method",),
    ),
    "Kosko's BAM": NamedModel("Back and forth through W = Σ y xᵀ.", "Kosko, 1988", _KOSKO),
    "Pseudoinverse memory": NamedModel(
        "W = Y X⁺, which cancels crosstalk.",
        "Kohonen and Ruohonen, 1973",
        _KOSKO.replace(network=BAM(kernel=Linear(), learning=Pseudoinverse())),
        ("method",),
    ),
    "Exponential BAM": NamedModel(
        "Pairs vote with weight exp(x·xᵢ ln α).", "Jeng, Yeh and Chiueh, 1990", _EXPONENTIAL
    ),
    "RCAM": NamedModel(
        "The exponential BAM with each x as its own y.",
        "Chiueh and Goodman, 1991",
        _EXPONENTIAL.replace(self_paired=True),
    ),
    "Hopfield": NamedModel(
        "One layer, whose units follow their fields.",
        "Hopfield, 1982",
        Model(network=Hopfield(), method="hill_climb", convention="book"),
        (*_RECALL, "learning"),
    ),
    "Graded Hopfield": NamedModel(
        "One layer of units between −1 and 1, which change smoothly in time.",
        "Hopfield, 1984",
        Model(network=GradedHopfield()),
        (*_RECALL, "learning"),
    ),
    "Kernel Hopfield": NamedModel(
        "Caputo's one-layer memory, with an RBF kernel.",
        "Caputo and Niemann, 2002",
        Model(network=Hopfield(kernel=RBF())),
        _RECALL,
    ),
    "Dense memory": NamedModel(
        "One layer with a high power of the overlap, which holds far more than Hopfield's.",
        "Krotov and Hopfield, 2016",
        Model(network=DenseMemory()),
        _RECALL,
    ),
    "Modern Hopfield": NamedModel(
        "One grey layer that moves to a softmax mean of the patterns, as attention does.",
        "Ramsauer et al., 2020",
        Model(network=ModernHopfield()),
        _RECALL,
    ),
}


def offered_models() -> dict[str, NamedModel]:
    """Return `NAMED_MODELS`, and then each network that the user has defined."""
    offered = dict(NAMED_MODELS)
    for kind in Network.members().values():
        if not kind.is_built_in():
            name = f"{kind.label} (yours)" if kind.label in offered else kind.label
            with suppress(InputError):  # it has a setting with no default
                free = (*_RECALL, "kernel", "learning")
                offered[name] = NamedModel(kind.tip(), "", Model(network=kind()), free)
    return offered


def name_of(model: Model) -> str | None:
    return next((name for name, it in offered_models().items() if it.matches(model)), None)
