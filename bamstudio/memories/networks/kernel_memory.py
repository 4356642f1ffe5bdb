"""What the memories that are made of kernels share, and what the classical ones among them add."""

import math
from abc import abstractmethod
from copy import copy
from numbers import Real
from typing import Any, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress, silent
from bamstudio.memories import twins
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels import Kernel, KernelLike, on_vectors
from bamstudio.memories.kernels.base import is_linear
from bamstudio.memories.layers import VectorLayer
from bamstudio.memories.networks.base import Memory, check_run
from bamstudio.memories.rules import Hebbian, LearningRule
from bamstudio.memories.stored import LOG, SIGN, Stored
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.surfaces.kernel import KernelSurface
from bamstudio.memories.surfaces.weights import Connections, WeightSurface, intact
from bamstudio.memories.trace import Side, other


class KernelMemory(Memory):
    """A subclass owes `_matrices`, which serves under linear kernels."""

    def __init__(
        self, kernels: tuple[KernelLike, ...], learning: str | LearningRule, binary: bool
    ) -> None:
        super().__init__()
        for kernel in kernels:
            if isinstance(kernel, type) or not callable(kernel):
                raise InputError(
                    f"{kernel!r} is not a kernel: pass one such as RBF(), or a function k(a, b)"
                )
        self.kernels, self.learning, self.binary = kernels, LearningRule.named(learning), binary
        if reason := self.learning.refusal(kernels):
            raise InputError(reason)
        if binary not in (False, True):
            raise InputError(f"binary must be True or False, not {binary!r}")
        if binary and not self.has_weights:
            raise InputError(f"0/1 units need {_WEIGHTS}")
        self.cuts: tuple[tuple[float, int], ...] = ()  # each share that was cut, with its seed
        self.connections: dict[Side, Connections] = {}  # into each layer, if it runs on them
        self._alone: Surface | None = None

    @abstractmethod
    def _matrices(self, progress: Progress) -> dict[Side, Array]:
        """The weights into each layer, before any damage."""

    @property
    def has_weights(self) -> bool:
        return all(map(is_linear, self.kernels)) and not self.learning.trains

    @property
    def _runs_on_weights(self) -> bool:
        return bool(self.binary or self.cuts)

    def _require_weights(self) -> None:
        if not self.has_weights:
            raise InputError(f"This needs {_WEIGHTS}")

    @property
    def weights(self) -> Array:
        """W, with a row for each unit that receives. A BAM's leads from x to y."""
        self._require_weights()
        side: Side = "x" if self.one_layer else "y"
        if self.connections:
            return self.connections[side].matrix.copy()
        return self._matrices(silent)[side]

    def damaged(self, cut: float, seed: int = 0) -> Self:
        """A new memory, with this share of the connections cut, in both directions together."""
        self._require_weights()
        check_run(1, seed)
        if not isinstance(cut, Real) or not 0 <= cut <= 1:
            raise InputError(f"cut must be a share from 0 to 1, not {cut!r}")
        memory = copy(self)
        memory.cuts = (*self.cuts, (float(cut), int(seed)))
        if self._layers:
            known = {side: it.matrix for side, it in self.connections.items()}
            memory._connect(silent, known)
        return memory

    def unfitted(self) -> Self:
        memory = super().unfitted()
        memory.cuts = self.cuts
        return memory

    def _connect(self, progress: Progress, known: dict[Side, Array] | None = None) -> None:
        """Finish storing."""
        self._alone, self.connections = None, {}
        if self._runs_on_weights:
            matrices = known or self._matrices(progress)
            for cut, seed in self.cuts:
                progress(1)
                kept = intact(matrices["x"].shape, cut, seed, self.one_layer)
                matrices = {s: it * (kept if s == "x" else kept.T) for s, it in matrices.items()}
            self.connections = {side: Connections(it, self.binary) for side, it in matrices.items()}

    def _cautions(self) -> list[str]:
        found = (
            kernel.caution(layer.units)
            for kernel, layer in zip(self.kernels, self.layers.values(), strict=True)
            if isinstance(kernel, Kernel)
        )
        return list(dict.fromkeys(filter(None, found)))

    def _rule_arguments(self) -> dict[str, Any]:
        learning = {} if self.learning == Hebbian() else {"learning": self.learning}
        return learning | ({"binary": True} if self.binary else {})

    def _damage_choices(self) -> dict[str, Any]:
        if len(self.cuts) > 1:
            raise InputError("A project holds one cut, but this memory was damaged more than once")
        return {"binary": self.binary} | dict(
            zip(("cut", "seed"), *self.cuts or [(0, 0)], strict=True)
        )

    def _damage_title(self) -> str:
        return ", 0/1 units" * self.binary + "".join(f", {cut:.0%} cut" for cut, _ in self.cuts)

    def lacks(self, ability: str) -> str | None:
        if ability == "flips" and not all(map(on_vectors, self.kernels)):
            return "This kernel has no gradient, so only the lowest-energy method can use it"
        if ability == "answers" and (self.one_layer or self._runs_on_weights):
            return "Choosing among the stored answers needs two whole layers of ±1 units"
        if ability == "means" and not all(on_vectors(k) and k.on_distance for k in self.kernels):
            return (
                "Continuous recall needs RBF kernels, since other kernels drive every pixel to ±1"
            )
        if ability == "means" and not self.learning.keeps_patterns:
            return "Continuous recall needs Hebbian learning, whose stored patterns it averages"
        return None

    def surface(self, side: Side, givens: Any, progress: Progress = silent) -> Surface:
        if self.connections:
            return WeightSurface(self.connections[side], givens)
        if givens is None:
            self._alone = self._alone or lone_surface(self.layers[side])
            return self._alone
        weights = self.layers[other(side)].weights(givens, progress)
        return KernelSurface(self.layers[side], weights, -math.log(2))  # so that a field is W x

    def twinned(self, side: Side, dynamics: Dynamics) -> list[Stored] | None:
        return None if self.connections else twinned(self, side, dynamics)


_WEIGHTS = "a matrix of weights, which only linear kernels on the stored patterns give"


def lone_surface(layer: Any, log_weight: float = 0.0) -> KernelSurface:
    """With one layer, every pattern weighs the same.

    Fields are scaled so that a lone stored pattern holds its own units as W = xxᵀ/N does. That
    gives a temperature the same meaning under every kernel.
    """
    signs, logs = layer.stored.table[[SIGN, LOG], :2]
    drop = abs(signs[0] - signs[1] * math.exp(min(logs[1] - logs[0], 600))) if signs[0] else 0
    log_field = logs[0] + math.log(drop * layer.units / max(layer.units - 1, 1) / 4) if drop else 0
    weights = np.ones((1, layer.count)), np.full((1, layer.count), log_weight)
    return KernelSurface(layer, weights, float(log_field + log_weight))


def twinned(memory: Memory, side: Side, dynamics: Dynamics) -> list[Stored] | None:
    layers = [memory.layers[name] for name in (side, other(side)) if name in memory.layers]
    stored = [it.stored for it in layers if isinstance(it, VectorLayer) and it.stored.is_bipolar]
    if dynamics.twin is None or not dynamics.is_built_in() or len(stored) < len(layers):
        return None
    is_closed = all(it.profile.closed_form() for it in stored)  # so it has a slope at any point
    return stored if is_closed or dynamics.twin != twins.STOCHASTIC else None
