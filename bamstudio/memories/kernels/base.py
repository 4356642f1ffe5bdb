"""What a kernel owes, and the two bases that users' kernels derive from."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeGuard

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, shape_text
from bamstudio.core.parts import Part
from bamstudio.memories.kernels.profiles import KernelForm, Signed, signed

_STEP = 1e-4  # of the numerical derivative
_LARGEST_LOG = math.log(np.finfo(float).max)


class Kernel(Part):
    """How alike two patterns are. A subclass owes `__call__`."""

    noun: ClassVar[str] = "kernel"
    is_linear: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, first: Any, second: Any) -> float:
        """k(first, second)."""

    def formula(self) -> str:
        """k(r, t) in print. By default it is the class's docstring."""
        return self.tip() or f"{self.label}(r, t)"

    def caution(self, units: int) -> str:
        """What a user should know before using this kernel on patterns of this size."""
        return ""

    def index(self, patterns: Iterable[Any]) -> Callable[[Any], Array] | None:
        """A quick way to compare one pattern with all of these, giving values up to 1."""
        return None

    def author_of(self, *methods: str) -> type:
        """The most derived class that defines any of these methods."""
        return next(kind for kind in type(self).__mro__ if any(map(vars(kind).get, methods)))


class VectorKernel(Kernel):
    """A function f of one number that two vectors give. A subclass owes `f`, or else `log_f`."""

    on_distance: ClassVar[bool]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        author = next(vars(kind) for kind in cls.__mro__ if {"f", "log_f"} & vars(kind).keys())
        if "f" not in author:
            cls.log_f = author["log_f"]  # type: ignore[attr-defined]
            cls.f = lambda self, u: np.exp(self.log_f(u))  # type: ignore[method-assign, attr-defined]

    @abstractmethod
    def f(self, u: Array, /) -> Array:
        """The kernel's value, for each number of an array."""

    def __call__(self, first: Any, second: Any) -> float:
        r, t = (np.asarray(pattern, float) for pattern in (first, second))
        if r.size != t.size:
            raise InputError(f"Cannot compare {shape_text(r.shape)} with {shape_text(t.shape)}")
        terms = (r.ravel() - t.ravel()) ** 2 if self.on_distance else r.ravel() * t.ravel()
        u = np.nan_to_num(terms, nan=self.on_distance).sum()  # an unknown unit favours no pattern
        return float(self.numbers("f", np.array([u]), shape=(1,))[0])

    def form(self) -> KernelForm | None:
        """A built-in kernel's own formula, for the compiled loops."""
        return None

    def closed_form(self) -> KernelForm | None:
        """`form`, unless a subclass has given a formula of its own."""
        return None if self._own("f") or self._own("f_prime") else self.form()

    def _own(self, method: str) -> bool:
        """Whether a user's class gives this method, for the formula that is in force."""
        for kind in type(self).__mro__:
            if method in vars(kind) or "f" in vars(kind):
                return method in vars(kind) and not kind.__module__.startswith("bamstudio.")
        return False

    def logs(self, u: Array) -> Signed:
        if self._own("log_f"):
            logs = self.numbers("log_f", u, shape=u.shape)
            return (logs > -np.inf).astype(float), logs
        signs, logs = signed(self.numbers("f", u, shape=u.shape))
        return signs, np.minimum(logs, _LARGEST_LOG)

    def slope_logs(self, u: Array) -> Signed:
        """f′, from the class's `f_prime` if it has one, and otherwise by a small step each way."""
        if self._own("f_prime"):
            signs, logs = signed(self.numbers("f_prime", u, shape=u.shape))
            return signs, np.minimum(logs, _LARGEST_LOG)
        # A function of the distance itself, such as Laplace's kernel, is steepest near 0.
        step = np.clip(u / 100, 1e-10, _STEP) if self.on_distance else _STEP
        low, high = np.maximum(u - step, 0 if self.on_distance else -np.inf), u + step
        (low_signs, low_logs), (high_signs, high_logs) = self.logs(low), self.logs(high)
        top = np.nan_to_num(np.maximum(low_logs, high_logs), neginf=0)
        rise = high_signs * np.exp(high_logs - top) - low_signs * np.exp(low_logs - top)
        signs, logs = signed(rise / (high - low))
        return signs, logs + top

    def starts_blind(self, units: int) -> bool:
        """Whether its slope vanishes at 0, where each half-step takes its first guess."""
        return not self.slope_logs(np.array([float(units * self.on_distance)]))[0][0]

    def caution(self, units: int) -> str:
        if not self._own("f") or self._own("log_f"):
            return ""
        ends = np.array([0.0, 2 * units, 4 * units] if self.on_distance else [-units, 0.0, units])
        faults: list[str] = []
        with self.blamed(), np.errstate(all="call", call=lambda fault, _: faults.append(fault)):
            values = np.abs(self.f(ends))
        if ("underflow" in faults and np.min(values) < 1e-300) or np.isinf(values).any():
            return (
                f"With {units:,} units, the f of {self.label} leaves the range of floats, so "
                "recall may go wrong. Give the class log_f instead"
            )
        return ""


class DistanceKernel(VectorKernel):
    """The base of a kernel that depends on the squared distance ‖r − t‖².

    A subclass gives `f(squared_distance)`, for a NumPy array. It may give `log_f` instead, where
    `f` would leave the range of floats, and `f_prime` in place of the numerical derivative.

    Parameters
    ----------
    **settings
        The fields that the subclass declares with `setting`.

    Examples
    --------
    >>> class Cauchy(bs.DistanceKernel):
    ...     width: float = bs.setting(2.0, "Width", "How far a memory reaches.", low=0.1)
    ...     def f(self, squared_distance):
    ...         return 1 / (1 + squared_distance / self.width**2)
    >>> Cauchy()([1, 1], [1, -1])
    0.5
    """

    on_distance: ClassVar[bool] = True


class DotKernel(VectorKernel):
    """The base of a kernel that depends on the dot product r·t.

    A subclass gives `f(dot)`, and may give `log_f` or `f_prime`, as for `DistanceKernel`.

    Parameters
    ----------
    **settings
        The fields that the subclass declares with `setting`.

    Examples
    --------
    >>> class Rectified(bs.DotKernel):
    ...     def f(self, dot):
    ...         return np.maximum(dot + 1, 0) ** 3
    >>> Rectified()([1, 1], [1, 1])
    27.0
    """

    on_distance: ClassVar[bool] = False


KernelLike = Kernel | Callable[[Any, Any], float]


def on_vectors(kernel: object) -> TypeGuard[VectorKernel]:
    """Whether a kernel is given by f. One with a `__call__` of its own is just a function."""
    return isinstance(kernel, VectorKernel) and kernel.author_of("__call__") is VectorKernel


def is_linear(kernel: object) -> bool:
    return on_vectors(kernel) and kernel.is_linear and kernel.closed_form() is not None
