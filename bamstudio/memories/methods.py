"""The inference methods, and where each one applies."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from bamstudio.core.errors import InputError
from bamstudio.memories import loops
from bamstudio.memories.kernels import RBF, KernelLike, VectorKernel
from bamstudio.memories.learning import Hebbian, LearningRule

MAX_STEPS = 100_000
MethodName = Literal["gradient", "stochastic", "hill_climb", "steepest", "continuous", "lowest"]


@dataclass(frozen=True)
class Method:
    label: str
    tip: str
    code: int | None  # its number in the compiled loops, if they run it


METHODS: dict[str, Method] = {
    "gradient": Method(
        "Gradient", "Each unit takes the sign of the energy's slope at 0.", loops.GRADIENT
    ),
    "stochastic": Method(
        "Stochastic",
        "Takes the slope at 0 and at ten random points, and keeps the lowest energy.",
        loops.STOCHASTIC,
    ),
    "hill_climb": Method(
        "Hill-climbing",
        "Visits the units in random order, and flips each that lowers the energy.",
        loops.HILL_CLIMB,
    ),
    "steepest": Method(
        "Steepest", "Flips the unit that lowers the energy most, until none does.", loops.STEEPEST
    ),
    "continuous": Method(
        "Continuous",
        "Keeps greys: each layer moves to the weighted mean of the stored patterns.",
        loops.CONTINUOUS,
    ),
    "lowest": Method(
        "Lowest energy", "Tries each stored answer, and keeps the lowest energy.", None
    ),
}
PAPER_METHODS: tuple[MethodName, ...] = ("gradient", "stochastic", "hill_climb", "steepest")


def refusal(
    method: str, kernels: tuple[KernelLike, ...], learning: LearningRule, one_layer: bool
) -> str | None:
    """Why a method cannot run on such a memory, or None if it can."""
    if method not in METHODS:
        return f"There is no method {method!r}: choose from {', '.join(METHODS)}"
    if one_layer and method not in {"hill_climb", "steepest"}:
        return "One layer descends from its probe by single flips: use hill-climbing or steepest"
    if method != "lowest" and not all(isinstance(kernel, VectorKernel) for kernel in kernels):
        return "This kernel has no gradient, so only the lowest-energy method can use it"
    if method == "continuous" and not all(isinstance(kernel, RBF) for kernel in kernels):
        return "Continuous recall needs RBF kernels, since other kernels drive every pixel to ±1"
    if method == "continuous" and not isinstance(learning, Hebbian):
        return "Continuous recall needs Hebbian learning, whose stored patterns it averages"
    return None


def check_run(max_steps: int, seed: int) -> None:
    if not isinstance(max_steps, Integral) or not 1 <= max_steps <= MAX_STEPS:
        raise InputError(f"max_steps must be a whole number from 1 to {MAX_STEPS:,}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError("seed must be a whole number, 0 or more")
