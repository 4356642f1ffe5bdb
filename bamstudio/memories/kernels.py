"""The kernels. Each declares its parameters once, for the form, the flags and the file."""

import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self

import numpy as np

from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings, setting
from bamstudio.memories.loops import EXPONENT, POWER, KernelForm
from bamstudio.patterns.text import BITS, decode_text


class Kernel(Settings):
    label: ClassVar[str]

    def formula(self) -> str:
        """k(r, t), with this kernel's numbers in it."""
        raise NotImplementedError

    def title(self) -> str:
        """A name for legends."""
        return self.label

    def sharpened(self, way: int) -> Self:
        """A step sharper for +1, or softer for −1."""
        return self


class VectorKernel(Kernel):
    """A kernel that depends only on dot products, which the compiled engine runs."""

    def form(self) -> KernelForm:
        raise NotImplementedError


class Linear(VectorKernel):
    """k(r, t) = r·t"""

    label: ClassVar[str] = "Linear"
    kind: Literal["linear"] = "linear"

    def form(self) -> KernelForm:
        return KernelForm(POWER, 1.0, 0.0)

    def formula(self) -> str:
        return "r·t"


class Polynomial(VectorKernel):
    """k(r, t) = (r·t + offset) ** degree"""

    label: ClassVar[str] = "Polynomial"
    degree: int = setting(
        2, "Degree d", "A higher degree favours the nearest pattern more.", low=1, high=20
    )
    offset: float = setting(
        1.0, "Offset c", "Added before the power. At 0 the gradient vanishes.", low=0, high=10_000
    )
    kind: Literal["polynomial"] = "polynomial"

    def form(self) -> KernelForm:
        return KernelForm(POWER, float(self.degree), self.offset)

    def formula(self) -> str:
        power = str(self.degree).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"(r·t + {self.offset:g}){power}"

    def title(self) -> str:
        return f"Degree {self.degree}" + ("" if self.offset == 1 else f", c = {self.offset:g}")

    def sharpened(self, way: int) -> Self:
        return self.replace(degree=self.degree + way)


class RBF(VectorKernel):
    """k(r, t) = exp(−gamma ‖r − t‖²)"""

    label: ClassVar[str] = "RBF"
    gamma: float = setting(
        0.5,
        "Sharpness γ",
        "γ = 1/(2σ²). A large γ gives each memory a narrow well; a small one blends them.",
        low=1e-6,
        high=25,
        slider=(2e-4, 2),
        log=True,
    )
    kind: Literal["rbf"] = "rbf"

    @property
    def sigma(self) -> float:
        return math.sqrt(0.5 / self.gamma)

    def form(self) -> KernelForm:
        return KernelForm(EXPONENT, 2 * self.gamma, self.gamma)

    def formula(self) -> str:
        return f"exp(−{self.gamma:.3g} ‖r − t‖²)\nσ = {self.sigma:.3g}"

    def title(self) -> str:
        return f"RBF, γ = {self.gamma:.3g}"

    def sharpened(self, way: int) -> Self:
        return self.replace(gamma=float(f"{self.gamma * 1.5**way:.2g}"))


class Exponential(VectorKernel):
    """k(r, t) = base ** (r·t)"""

    label: ClassVar[str] = "Exponential"
    base: float = setting(
        2.0,
        "Base α",
        "Each agreeing unit multiplies a pair's weight by α.",
        low=1.000001,
        high=1e6,
        slider=(1.001, 8),
        log=True,
    )
    kind: Literal["exponential"] = "exponential"

    def form(self) -> KernelForm:
        return KernelForm(EXPONENT, math.log(self.base), 0.0)

    def formula(self) -> str:
        return f"{self.base:.4g}^(r·t)"

    def title(self) -> str:
        return f"Exponential, α = {self.base:.4g}"

    def sharpened(self, way: int) -> Self:
        return self.replace(base=self.base ** (1.5**way))


class String(Kernel):
    """A kernel on text: exp(sharpness × (c − 1)), with c the cosine of two texts' features.

    The features are counts of letters, and of ordered pairs of letters, which count for less the
    further apart they stand. So a letter that is missing, added or swapped moves only a few.
    """

    label: ClassVar[str] = "String"
    decay: float = setting(
        0.5,
        "Gap decay λ",
        "A pair of letters counts this much less for each letter between them.",
        low=0,
        high=1,
        slider=(0, 1),
    )
    sharpness: float = setting(
        30.0,
        "Sharpness s",
        "How strongly the most similar text outweighs the rest.",
        low=0.01,
        high=500,
        slider=(1, 100),
        log=True,
    )
    kind: Literal["string"] = "string"

    def __call__(self, first: Any, second: Any) -> float:
        one, other = (_features(_as_text(item), self.decay) for item in (first, second))
        cosine = sum(value * other.get(feature, 0.0) for feature, value in one.items())
        return math.exp(self.sharpness * (cosine - 1))

    def formula(self) -> str:
        return f"exp({self.sharpness:.3g} (cos(r, t) − 1)), over shared letters and letter pairs"


def _as_text(item: Any) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, np.ndarray) and item.ndim == 2 and item.shape[1] == BITS:
        return decode_text(item)
    raise InputError("The string kernel needs text: strings, or eight bits for each character")


@lru_cache(maxsize=8192)
def _features(text: str, decay: float) -> dict[str, float]:
    marked = f"\x02{text.casefold()}\x03"  # the ends count as letters, which anchors the pairs
    counts: dict[str, float] = dict(Counter(marked[1:-1]))
    for start, first in enumerate(marked):
        for gap, second in enumerate(marked[start + 1 : start + 9]):
            counts[first + second] = counts.get(first + second, 0.0) + decay**gap
    length = math.hypot(*counts.values())
    return {feature: count / length for feature, count in counts.items()}


AnyVectorKernel = Linear | Polynomial | RBF | Exponential
AnyKernel = AnyVectorKernel | String
KernelLike = Kernel | Callable[[Any, Any], float]


def squared(form: KernelForm) -> KernelForm:
    """The form of k², which a one-layer memory descends."""
    return KernelForm(form.family, 2 * form.a, form.b if form.family == POWER else 2 * form.b)
