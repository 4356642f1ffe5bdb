"""A network's settings, together with the settings for recall."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice
from typing import Any, Literal, Self, TypeVar

from pydantic import model_validator

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.parts import NameOf, OneOf, missing_parts, missing_text, require_parts
from bamstudio.core.settings import Settings, seed_setting, setting
from bamstudio.core.work import Progress, silent
from bamstudio.memories.dynamics import Continuous, Dynamics
from bamstudio.memories.networks import BAM, Network
from bamstudio.memories.networks.base import Method
from bamstudio.memories.rules.training import Training
from bamstudio.memories.trace import Side

STEP_LIMIT = 100
_Patterns = TypeVar("_Patterns")
_DEFAULT_NETWORK = BAM().as_setting()
# Projects before version 3, and scripts from then, hold the settings of a model flat.
_KINDS = {"pairs": "bam", "itself": "bam", "one_layer": "hopfield"}
_KERNEL_SETTINGS = ("kernel", "kernel_y", "learning", "binary", "cut")
_DEFAULTS = {"wiring": "pairs", "kernel": "rbf", "method": "hill_climb", "convention": "paper"}
_METHOD_TIP = "How the state moves on towards a low energy."


class Model(Settings):
    """An unfitted network and its recall settings. A method or convention of None is automatic."""

    network: OneOf[Network] = setting(_DEFAULT_NETWORK, "Network", "What stores the patterns.")
    method: NameOf[Dynamics] | None = setting(
        None, "Update rule", _METHOD_TIP, labels={None: "Automatic"}
    )
    one_shot: bool = setting(False, "One step only", "Stop after the first step.")
    seed: int = seed_setting("Fixes the random order, the random starts and the damage.")
    self_paired: bool = setting(False, "Pair x with itself", "Each x is its own y.")
    with_values: bool = setting(
        False, "Store y as values", "Each x is a key. Recall also gives the weighted mean of the y."
    )
    convention: Literal["paper", "book", "whole", None] = setting(
        None,
        "Numbers as in",
        "How energies and weights are scaled for show. Books leave out each unit's own term.",
        labels={"paper": "The kernel paper", "book": "Books", "whole": "Books, no 1/N"},
    )

    @model_validator(mode="after")
    def _freeze_network(self) -> Self:
        """Store a read-only copy of the network, and give it and the model the same seed."""
        if isinstance(self.network, Network):
            seed = self.seed if "seed" in self.model_fields_set else self.network.fit_seed
            vars(self).update(seed=seed, network=self.network.seeded(seed).as_setting())
        return self

    @property
    def known_network(self) -> Network:
        """The network, or a default BAM if its class is in a plug-in that is not loaded."""
        return self.network if isinstance(self.network, Network) else _DEFAULT_NETWORK

    @property
    def is_loaded(self) -> bool:
        """Whether every part that it names is defined."""
        has_network = self.known_network is self.network and self.network.is_loaded
        return has_network and not missing_parts(self.method)

    @property
    def dynamics(self) -> Dynamics:
        if not self.is_loaded:
            raise InputError(missing_text(self))
        return self.network.update_rule(self.method)

    @property
    def one_layer(self) -> bool:
        return self.known_network.one_layer

    @property
    def needs_patterns(self) -> bool:
        return self.known_network.needs_patterns

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides of each pair that the network stores: x alone, or x and y."""
        return ("x", "y") if self.with_values else self.cue_sides

    @property
    def cue_sides(self) -> tuple[Side, ...]:
        """The sides from which recall can start."""
        return ("x",) if self.one_layer or self.self_paired else ("x", "y")

    @property
    def max_steps(self) -> int:
        return 1 if self.one_shot else STEP_LIMIT

    @property
    def trains(self) -> bool:
        return self.known_network.trains

    @property
    def has_weights(self) -> bool:
        return self.known_network.has_weights and not self.refusal()

    @property
    def keeps_greys(self) -> bool:
        """Whether recall can return values between −1 and 1, rather than only ±1."""
        if self.refusal():
            return False
        if self.method or self.network.has_own_step:
            return self.dynamics.keeps_greys
        return Dynamics.named(self.network.method_for(self.sides)).keeps_greys

    def resolved(self, memory: Network | None = None) -> Self:
        """Return this model with its automatic settings filled in from the fitted `memory`."""
        memory = memory or self.network
        dynamics = memory.update_rule(self.method)
        own_scale = "book" if memory.one_layer and memory.has_weights else "paper"
        choices = {
            "network": memory.resolved().as_setting(),
            "method": self.method or (dynamics.kind if dynamics.is_listed else None),
            "convention": self.convention or own_scale,
            "one_shot": self.one_shot or memory.is_feedforward(dynamics),
        }
        return self.model_copy(update=choices)

    def idle_settings(self) -> set[str]:
        """Return the names of the model's settings that have no effect on its network."""
        network = self.known_network
        cools = isinstance(self.method, Dynamics) and len(self.method.schedule(1)) > 0
        is_idle = {
            "one_shot": cools,  # it goes on until it comes to rest
            "method": network.has_own_step,
            "self_paired": network.one_layer or not network.needs_patterns,
            "with_values": not network.takes_values or network.has_own_step,
            "convention": not network.has_weights,
        }
        return {name for name, idle in is_idle.items() if idle}

    def refusal(self) -> str | None:
        """Return why this model cannot run, or None if it can."""
        if not self.is_loaded:
            return missing_text(self)
        if reason := self.network.refusal(self.method):
            return reason
        for name in sorted(self.idle_settings()):
            if getattr(self, name) not in (None, False, "paper"):
                title = Model.model_fields[name].title
                return f"{self.network.title()} has no use for “{title}” ({name})"
        return None

    def changed(self, **changes: object) -> Self:
        """Return a copy with these changes, resetting any other setting that they make invalid."""
        model = self.replace(**changes)
        if not model.is_loaded or model.network.conflict():
            return model
        unsuited = model.idle_settings()
        if model.network.refusal(model.method):
            unsuited.add("method")
        defaults = {name: Model.model_fields[name].default for name in unsuited}
        return model.replace(**defaults | changes)

    def storing(self) -> Self:
        """Return this model with only the settings that affect how patterns are stored."""
        return type(self)(
            network=self.network, self_paired=self.self_paired, with_values=self.with_values
        )

    def layer_patterns(self, x: _Patterns, y: _Patterns) -> tuple[_Patterns, ...]:
        """Return the patterns for each layer: (x,), (x, x) or (x, y)."""
        is_single = self.one_layer and not self.with_values
        return (x,) if is_single else (x, x if self.self_paired else y)

    def build(
        self,
        x: Array,
        y: Array,
        names: Sequence[str],
        progress: Progress = silent,
        trained: Training | None = None,
    ) -> Network:
        """Return a new network fitted to these pairs, whose values are already coded."""
        require_parts(self)
        patterns = self.layer_patterns(x, y)
        return self.network.fitted(*patterns, names=names, progress=progress, trained=trained)

    def suggested_fixes(self, memory: Network) -> Iterator[tuple[str, Self]]:
        """Yield (description, model) for each change worth trying when recall in `memory` fails."""
        dynamics = memory.update_rule(self.method)
        fixes = [(advice, self.replace(method=it)) for advice, it in dynamics.suggested_fixes()]
        for advice, network in memory.suggested_fixes():
            fixes.append((advice, self.changed(network=network, method=self.method)))
        if not (memory.has_weights or dynamics.keeps_greys):
            fixes.append(("continuous recall", self.replace(method=Continuous())))
        return (fix for fix in fixes if fix[1] != self and not fix[1].refusal())

    def summary(self) -> str:
        if self.refusal():
            return ""
        usable = list(islice(filterfalse(self.network.refusal, Dynamics.members()), 2))
        title, rule = self.network.title(), self.dynamics.title_in(self.network)
        summary = f"{title} · {rule}" if len(usable) > 1 else title
        return f"{summary}, one step" if self.one_shot else summary

    def formula(self) -> list[str]:
        """Return the energy's formula and the definitions of its terms, as lines of text."""
        return [] if self.refusal() else self.network.formula(self.convention)


def nested_model(flat: dict[str, Any]) -> dict[str, Any]:
    """Return a `Model`'s fields from flat ones. Unknown keys stay, for validation to report."""
    model = _DEFAULTS | flat
    wiring = model.pop("wiring")
    settings = {name: model.pop(name) for name in _KERNEL_SETTINGS if name in model}
    name = wiring.get("kind") if isinstance(wiring, dict) else wiring
    if not isinstance(name, str) or name not in _KINDS:  # other networks take no kernel
        return {**model, "network": {"kind": wiring} if isinstance(wiring, str) else wiring}
    if name == "one_layer":
        settings.pop("kernel_y", None)
    return {**model, "network": {"kind": _KINDS[name], **settings}, "self_paired": name == "itself"}


def settling_model(memory: Network, model: Model) -> Model:
    """Return the model with its automatic choices made. Raise if its runs never come to rest."""
    model = model.resolved(memory)
    if not model.dynamics.comes_to_rest():
        raise InputError(
            f"Under {model.dynamics.title()} a run never comes to rest, so there are no "
            "basins. Choose an update rule that settles"
        )
    return model


def basin_model(network: Network, side: Side, method: Method | None, seed: int) -> Model:
    """Return the model under which to measure a fitted network's basins on one side."""
    if side not in network.layers:
        raise InputError(f"side must be {' or '.join(map(repr, network.layers))}")
    if not all(layer.is_numeric for layer in network.layers.values()):
        raise InputError("Basins need patterns that are arrays of numbers")
    return settling_model(network, Model(network=network, method=method, seed=seed))
