"""Every choice that makes a memory and runs it, and the named systems among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from bamstudio.core.arrays import Array
from bamstudio.core.settings import Settings, seed_setting, setting
from bamstudio.core.work import Progress, silent
from bamstudio.memories.kernels import (
    RBF,
    AnyKernel,
    Exponential,
    Kernel,
    Linear,
    Polynomial,
)
from bamstudio.memories.learning import AnyLearning, Hebbian, Learned, Pseudoinverse
from bamstudio.memories.memory import BAM, Hopfield, Memory
from bamstudio.memories.methods import METHODS, MethodName, refusal
from bamstudio.memories.trace import Side

KernelChoice = Annotated[AnyKernel, Field(discriminator="kind")]
STEP_LIMIT = 100


class Model(Settings):
    wiring: Literal["pairs", "itself", "one_layer"] = setting(
        "pairs",
        "Layers",
        "What each x is associated with.",
        labels={"pairs": "x with y", "itself": "x with itself", "one_layer": "x alone"},
    )
    kernel: KernelChoice = setting(RBF(), "Kernel for x", "How two x patterns are compared.")
    kernel_y: KernelChoice | None = setting(
        None, "Kernel for y", "How two y patterns are compared.", labels={None: "Same as x"}
    )
    learning: Annotated[AnyLearning, Field(discriminator="kind")] = setting(
        Hebbian(), "Learning", "What the memory keeps of its pairs."
    )
    method: MethodName = setting(
        "hill_climb",
        "Inference",
        "How a half-step seeks a low energy.",
        labels={name: method.label for name, method in METHODS.items()},
    )
    one_shot: bool = setting(False, "One-shot", "Stop after the first half-step.")
    seed: int = seed_setting("Fixes the random order and the random starts.")

    @property
    def one_layer(self) -> bool:
        return self.wiring == "one_layer"

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        return (self.kernel,) if self.one_layer else (self.kernel, self.kernel_y or self.kernel)

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides of the pairs that it stores."""
        return ("x", "y") if self.wiring == "pairs" else ("x",)

    @property
    def max_steps(self) -> int:
        return 1 if self.one_shot else STEP_LIMIT

    @property
    def trains(self) -> bool:
        return isinstance(self.learning, Learned) and not self.one_layer

    def refusal(self, method: str) -> str | None:
        return refusal(method, self.kernels, self.learning, self.one_layer)

    def runnable(self) -> "Model":
        """This model, or if its method cannot run, the model with the first method that can."""
        usable = [name for name in (self.method, "hill_climb", "lowest") if not self.refusal(name)]
        return self.replace(method=usable[0]) if usable else self

    def build(
        self, x: Array, y: Array, names: Sequence[str], progress: Progress = silent
    ) -> Memory:
        if self.one_layer:
            return Hopfield(self.kernel).store(x, names)  # type: ignore[arg-type]
        memory = BAM(self.kernel, self.kernel_y, self.learning)
        return memory.store(x, x if self.wiring == "itself" else y, names, progress)

    def summary(self) -> str:
        kernels = " and ".join(dict.fromkeys(kernel.title() for kernel in self.kernels))
        return f"{kernels} · {METHODS[self.method].label}"

    def formula(self) -> list[str]:
        """The energy in force, and its kernels, a line each."""
        if self.one_layer:
            return ["E = −½ Σ k(s, xᵢ)²", f"k(r, t) = {self.kernel.formula()}"]
        if isinstance(self.learning, Pseudoinverse):
            lines = ["E = −½ Σ ky(y, yᵢ) wᵢ", "w = (K + λI)⁺ kx(x, ·)"]
        elif self.trains:
            lines = ["E = −½ Σ ky(y, uᵢ) kx(x, vᵢ)"]
        else:
            lines = ["E = −½ Σ ky(y, yᵢ) kx(x, xᵢ)"]
        first, second = self.kernels
        if first == second:
            return [*lines, f"k(r, t) = {first.formula()}"]
        return [*lines, f"kx(r, t) = {first.formula()}", f"ky(r, t) = {second.formula()}"]


@dataclass(frozen=True)
class NamedModel:
    """A named system. Its kernel's parameters are free, and so is its method unless `fixed`."""

    tip: str
    model: Model
    fixed: bool = True

    def applied_to(self, model: Model) -> Model:
        """This system, with the seed of `model` and, if it is of the right kind, its kernel."""
        keeps = self.matches(self.model.replace(kernel=model.kernel))
        tuned = keeps and not isinstance(model.kernel, Polynomial)
        kernel = model.kernel if tuned else self.model.kernel
        return self.model.replace(kernel=kernel, seed=model.seed)

    def matches(self, model: Model) -> bool:
        def outline(model: Model) -> tuple[object, ...]:
            learning = None if model.one_layer else type(model.learning)
            choices = (model.method, model.one_shot) if self.fixed else ()
            return model.wiring, [type(kernel) for kernel in model.kernels], learning, choices

        return outline(model) == outline(self.model)


def _classic(kernel: AnyKernel, **choices: Any) -> Model:
    return Model(kernel=kernel, method="gradient", **choices)


NAMED_MODELS: dict[str, NamedModel] = {
    "Kernel BAM": NamedModel("RBF kernels on both sides.", Model(), fixed=False),
    "Linear memory": NamedModel("One pass through W = Σ y xᵀ.", _classic(Linear(), one_shot=True)),
    "Kosko's BAM": NamedModel("Back and forth through W = Σ y xᵀ.", _classic(Linear())),
    "Pseudoinverse memory": NamedModel(
        "W = Y X⁺, which cancels crosstalk.", _classic(Linear(), learning=Pseudoinverse())
    ),
    "Exponential BAM": NamedModel("Pairs vote with weight α^(x·xᵢ).", _classic(Exponential())),
    "RCAM": NamedModel(
        "The exponential BAM with each x as its own y.", _classic(Exponential(), wiring="itself")
    ),
    "Hopfield": NamedModel(
        "One layer, flipped a unit at a time.",
        Model(wiring="one_layer", kernel=Linear()),
        fixed=False,
    ),
    "Kernel Hopfield": NamedModel(
        "Caputo's one-layer memory, with an RBF kernel.", Model(wiring="one_layer"), fixed=False
    ),
    "Dense memory": NamedModel(
        "One layer with a high power of the overlap.",
        Model(wiring="one_layer", kernel=Polynomial(degree=3, offset=0)),
        fixed=False,
    ),
}


def name_of(model: Model) -> str | None:
    return next((name for name, preset in NAMED_MODELS.items() if preset.matches(model)), None)
