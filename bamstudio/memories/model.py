"""Every choice that makes a memory and runs it, and the named systems among them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.parts import NameOf, OneOf, Part, missing_parts, require_parts
from bamstudio.core.settings import Settings, seed_setting, setting
from bamstudio.core.work import Progress, silent
from bamstudio.memories.dynamics import Continuous, Dynamics
from bamstudio.memories.kernels import RBF, Exponential, Kernel, Linear
from bamstudio.memories.networks import Memory, Network
from bamstudio.memories.networks.base import Method
from bamstudio.memories.networks.dense import Dense
from bamstudio.memories.networks.kernel_memory import KernelMemory
from bamstudio.memories.networks.modern import Modern
from bamstudio.memories.rules import Hebbian, LearningRule, Pseudoinverse
from bamstudio.memories.trace import Side

STEP_LIMIT = 100
_OF_NETWORKS = ("kernel", "kernel_y", "learning")
_OF_WEIGHTS = ("binary", "cut", "convention")
_USUAL = {"kernel": RBF(), "convention": "paper"}  # what None means where no pattern has a say


class Model(Settings):
    """The choices. A kernel, update rule or convention of None is left to `resolved`."""

    wiring: NameOf[Network] = setting("pairs", "Network", "How the layers are wired.")
    kernel: OneOf[Kernel] | None = setting(
        None, "Kernel", "How alike two patterns count as being.", labels={None: "Automatic"}
    )
    kernel_y: OneOf[Kernel] | None = setting(
        None, "Kernel for y", "How two y patterns are compared.", labels={None: "Same as x"}
    )
    learning: OneOf[LearningRule] = setting(
        Hebbian(), "Learning", "What the memory keeps of its patterns."
    )
    method: NameOf[Dynamics] | None = setting(
        None,
        "Update rule",
        "How the state moves on towards a low energy.",
        labels={None: "Automatic"},
    )
    one_shot: bool = setting(False, "One step only", "Stop after the first step.")
    seed: int = seed_setting("Fixes the random order, the random starts and the damage.")
    cut: float = setting(
        0.0, "Damage", "The share of the connections that are cut.", low=0, high=1, slider=(0, 1)
    )
    binary: bool = setting(
        False, "0/1 units", "A unit that is off sends 0, not −1. This is a different network."
    )
    convention: Literal["paper", "book", "whole", None] = setting(
        None,
        "Numbers as in",
        "How energies and weights are scaled for show. Books leave out each unit's own term.",
        labels={"paper": "The kernel paper", "book": "Books", "whole": "Books, no 1/N"},
    )

    @classmethod
    def of(cls, memory: Memory, method: Method | None = None) -> Self:
        """The model that makes such a memory."""
        if not all(isinstance(kernel, Part) for kernel in memory.kernels):
            raise InputError(
                "A plain function cannot be kept in a project or a study: "
                "derive a class from bs.DistanceKernel or bs.DotKernel"
            )
        model = cls(**memory.choices(), method=method)
        if type(model.memory()) is not type(memory):
            raise InputError(
                f"A project or a study would rebuild this {type(memory).__name__} as its base "
                "class. Put what is new in a kernel, a learning rule or an update rule"
            )
        return model

    @property
    def network(self) -> Network:
        """While it is missing, the model reads as one of pairs."""
        return Network.named("pairs" if missing_parts(self.wiring) else self.wiring)

    @property
    def dynamics(self) -> Dynamics:
        require_parts(self.method)
        return Dynamics.named(self.method or self.memory().default_method)

    @property
    def keeps_greys(self) -> bool:
        """Whether it would give back the greys of grey patterns."""
        if self.refusal():
            return False
        return Dynamics.named(self.method or self.memory().method_for(self.sides)).keeps_greys

    def resolved(self, memory: Memory | None = None) -> Self:
        """Return this model with each automatic choice as a memory that it built has made it."""
        memory = memory or self.memory()
        method = self.method or memory.default_method
        own_scale = "book" if memory.one_layer and memory.has_weights else "paper"
        choices: dict[str, object] = {
            "method": method,
            "convention": self.convention or own_scale,
            "one_shot": self.one_shot or memory.is_feedforward(Dynamics.named(method)),
        }
        if self.kernel is None and memory.kernels:
            first, last = memory.kernels[0], memory.kernels[-1]
            choices |= {"kernel": first, "kernel_y": None if last == first else last}
        return self.model_copy(update=choices)

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides of the pairs that it stores."""
        return self.network.sides

    @property
    def one_layer(self) -> bool:
        return len(self.network.layer_patterns(None, None)) == 1

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        both = (self.kernel or RBF(), self.kernel_y or self.kernel or RBF())
        return both[: len({"kernel", "kernel_y"} & set(self.network.takes))]

    @property
    def max_steps(self) -> int:
        return 1 if self.one_shot else STEP_LIMIT

    @property
    def trains(self) -> bool:
        return isinstance(self.learning, LearningRule) and self.learning.trains

    def settings_in_use(self) -> list[str]:
        """The fields that bear on this model. The others must keep their defaults."""
        idle = {name for name in _OF_NETWORKS if name not in self.network.takes}
        with suppress(InputError):
            if not self.network.memory(self._reset(("binary",))).has_weights:
                idle.update(_OF_WEIGHTS)
        return [name for name in Model.model_fields if name not in idle]

    def _reset(self, names: Sequence[str]) -> Self:
        usual = {name: Model.model_fields[name].default for name in names}
        return self.model_copy(update=usual)

    def memory(self) -> Memory:
        """The empty memory. It refuses a choice that would have no effect."""
        require_parts(self)
        memory, in_use = self.network.memory(self), self.settings_in_use()
        for name, field in Model.model_fields.items():
            if name not in in_use and getattr(self, name) not in (
                field.default,
                _USUAL.get(name, field.default),
            ):
                raise InputError(f"{memory.title()} has no use for “{field.title}” ({name})")
        if self.cut and isinstance(memory, KernelMemory):
            return memory.damaged(self.cut, self.seed)
        return memory

    def refusal(self, method: Method | None = None) -> str | None:
        """Why this model cannot run, by its own method or another; or None if it can."""
        try:
            return self.memory().refusal(method or self.method)
        except InputError as error:
            return str(error)

    def runnable(self, *kept: str) -> Self:
        """This model, with whatever stands in the way of the fields `kept` made to give way."""
        if missing_parts(self):
            return self
        yielding: list[dict[str, Any]] = [
            {},
            {"binary": False},
            {"learning": Hebbian()},
            {"kernel": Linear()},
        ]
        if "learning" in kept:
            yielding.insert(1, yielding.pop())
        model = self
        for changes in yielding:
            model = model.replace(**{k: value for k, value in changes.items() if k not in kept})
            in_use = {*model.settings_in_use(), *kept}
            tidy = model._reset([name for name in Model.model_fields if name not in in_use])
            with suppress(InputError):
                memory = tidy.memory()
                gives_way = "method" not in kept and memory.refusal(tidy.method)
                return tidy.replace(method=None) if gives_way else tidy
        return self

    def build(
        self, x: Array, y: Array, names: Sequence[str], progress: Progress = silent, **options: Any
    ) -> Memory:
        patterns = self.network.layer_patterns(x, y)
        return self.memory().store(*patterns, names=names, progress=progress, **options)

    def cures(self, memory: Memory) -> Iterator[tuple[str, Self]]:
        """Models to try when a recall in this model's memory fails, each with what it changes."""
        rivals: list[tuple[str, Any]] = [("kernel", ("the RBF kernel", RBF()))]
        current = self.resolved(memory)
        own = {"method": current.dynamics, "wiring": self.network, "kernel": current.kernel}
        changes = [(name, cure) for name, part in own.items() if part for cure in part.cures()]
        if memory.has_weights:
            rivals.insert(0, ("learning", ("pseudoinverse learning", Pseudoinverse())))
        elif not current.dynamics.keeps_greys:
            rivals.append(("method", ("continuous recall", Continuous())))
        for name, (advice, part) in changes + rivals:
            model = self.replace(**{name: part})
            model = model._reset(("convention",) * (name == "kernel"))
            is_new = getattr(model, name) != getattr(current, name)
            if name in self.settings_in_use() and is_new and not model.refusal():
                yield advice, model

    def summary(self) -> str:
        if self.refusal():
            return ""
        memory = self.memory()
        usable = [kind for kind in Dynamics.members() if not memory.refusal(kind)]
        return memory.title() + f" · {self.dynamics.title()}" * (len(usable) > 1)

    def formula(self) -> list[str]:
        """The energy in force, and what goes into it, a line each."""
        return [] if self.refusal() else self.memory().formula(self.convention)


@dataclass(frozen=True)
class NamedModel:
    """A named system. Its parts' settings are free, and so are the fields in `free`."""

    tip: str
    model: Model
    free: tuple[str, ...] = ()

    def _outline(self, model: Model) -> list[object]:
        parts = {
            "wiring": model.network,
            "method": model.method or "hill_climb",
            "learning": model.learning,
        }
        kinds = {name: getattr(part, "kind", part) for name, part in parts.items()}
        kinds |= {"kernel": [kernel.kind for kernel in model.kernels], "one_shot": model.one_shot}
        return [kind for name, kind in kinds.items() if name not in self.free]

    def matches(self, model: Model) -> bool:
        return not missing_parts(model) and self._outline(model) == self._outline(self.model)

    def applied_to(self, model: Model) -> Model:
        """This system, with the seed of `model` and, if it is of the right kind, its kernel."""
        keeps = self.model.kernels and (model.kernel or RBF()).kind == self.model.kernels[0].kind
        return self.model.replace(kernel=(model if keeps else self.model).kernel, seed=model.seed)


def _classic(**choices: Any) -> Model:
    return Model(**{"kernel": Linear(), "method": "gradient", "convention": "book", **choices})


_RUN = ("method", "one_shot")
NAMED_MODELS: dict[str, NamedModel] = {
    "Kernel BAM": NamedModel("RBF kernels on both sides.", Model(), _RUN),
    "Linear memory": NamedModel("One pass through W = Σ y xᵀ.", _classic(one_shot=True)),
    "Kosko's BAM": NamedModel("Back and forth through W = Σ y xᵀ.", _classic()),
    "Pseudoinverse memory": NamedModel(
        "W = Y X⁺, which cancels crosstalk.", _classic(learning=Pseudoinverse())
    ),
    "Exponential BAM": NamedModel(
        "Pairs vote with weight α^(x·xᵢ).", Model(kernel=Exponential(), method="gradient")
    ),
    "RCAM": NamedModel(
        "The exponential BAM with each x as its own y.",
        Model(wiring="itself", kernel=Exponential(), method="gradient"),
    ),
    "Hopfield": NamedModel(
        "One layer, whose units follow their fields.",
        _classic(wiring="one_layer", method="hill_climb"),
        (*_RUN, "learning"),
    ),
    "Kernel Hopfield": NamedModel(
        "Caputo's one-layer memory, with an RBF kernel.", Model(wiring="one_layer"), _RUN
    ),
    "Dense memory": NamedModel(Dense.tip(), Model(wiring=Dense()), _RUN),
    "Modern Hopfield": NamedModel(Modern.tip(), Model(wiring=Modern()), _RUN),
}


def name_of(model: Model) -> str | None:
    return next((name for name, named in NAMED_MODELS.items() if named.matches(model)), None)
