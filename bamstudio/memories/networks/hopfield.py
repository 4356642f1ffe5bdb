"""Hopfield's network, and Caputo's version of it with a kernel."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress, silent
from bamstudio.memories.kernels import Linear, VectorKernel, on_vectors
from bamstudio.memories.kernels.profiles import POWER, Raised
from bamstudio.memories.layers import VectorLayer
from bamstudio.memories.networks.base import Memory, Network, OneLayerMemory
from bamstudio.memories.networks.kernel_memory import KernelMemory
from bamstudio.memories.rules import LearningRule
from bamstudio.memories.stored import Stored
from bamstudio.memories.surfaces.weights import check_weight_count
from bamstudio.memories.trace import Side, Trace, energy_value


class Hopfield(KernelMemory, OneLayerMemory):
    """One layer whose units follow their fields, from the cue onwards.

    Under Hebbian learning its energy is −½ Σ k(s, xᵢ)². Under any other rule, or with damage or
    0/1 units, it is −½ sᵀWs, and a layer has up to 4,096 units.

    Parameters
    ----------
    kernel : kernel, default Linear()
        The linear kernel gives Hopfield's own network.
    learning : {"hebbian", "storkey", "pseudoinverse", "sequence"} or rule
        What makes the weights. All but the first need the linear kernel.
    binary : bool, default False
        Run on 0/1 units: one that is off sends nothing. States are still returned as ±1.

    Examples
    --------
    >>> net = bs.Hopfield(learning="storkey").fit([[1, 1, 1, 0, 0, 0]])
    >>> trace = net.recall([1, 1, 1, 0, 0, 1], method="synchronous")
    >>> trace.overlaps[-1]
    array([1.])
    >>> int((net.damaged(cut=0.4).weights != 0).sum())
    18
    """

    def __init__(
        self,
        kernel: VectorKernel | None = None,
        learning: str | LearningRule = "hebbian",
        binary: bool = False,
    ) -> None:
        self.kernel = Linear() if kernel is None else kernel
        if not on_vectors(self.kernel):
            raise InputError(
                "One layer needs a kernel on vectors: linear, polynomial, RBF, exponential, or "
                "your own that gives f"
            )
        super().__init__((self.kernel,), learning, binary)

    def store(
        self, x: Array, names: Sequence[str] | None = None, progress: Progress = silent
    ) -> Self:
        self._name(len(x), names)
        stored = Stored(x.reshape(len(x), -1), Raised(self.kernel, 2))
        self._layers = {"x": VectorLayer("x", x, stored)}
        self.notes = [] if self.kernel.closed_form() else self._cautions()
        self._connect(progress)
        return self

    @property
    def _runs_on_weights(self) -> bool:
        return super()._runs_on_weights or not self.learning.keeps_patterns

    def _matrices(self, progress: Progress) -> dict[Side, Array]:
        layer = self.layers["x"]
        check_weight_count(layer.units, layer.units)
        with np.errstate(all="ignore"):
            matrix = self.learning.learn_weights(layer.values.astype(float), progress)
        if not np.abs(matrix).max() < 1e150:
            raise InputError(f"{self.learning.label} learning gives weights that are not finite")
        matrix[np.abs(matrix) <= 1e-12 * np.abs(matrix).max()] = 0  # rounding error
        np.fill_diagonal(matrix, 0)
        return {"x": matrix}

    @property
    def has_energy(self) -> bool:
        return (
            self.connections["x"].is_symmetric if self.connections else self.learning.is_symmetric
        )

    @property
    def default_method(self) -> str:
        return "hill_climb" if self.learning.is_symmetric else "synchronous"

    def book_energies(self, trace: Trace, whole: bool) -> Array:
        layer, energies = self.layers["x"], energy_value(trace.frames.signs, trace.frames.logs)
        if not self.connections:  # leave out what each unit would add through itself
            diagonal = np.square(layer.values, dtype=float).sum(axis=0)
            own = np.full(len(energies), diagonal.sum())
            own[0] = diagonal @ np.square(trace.frames.state(0)["x"].ravel())
            energies = (energies + own / 2) / layer.units
        return energies * (layer.units if whole else 1)

    def arguments(self) -> dict[str, Any]:
        return {"kernel": self.kernel} | self._rule_arguments()

    def choices(self) -> dict[str, Any]:
        return {"wiring": "one_layer", **self.arguments(), **self._damage_choices()}

    def _dense_order(self) -> int:
        """Its kernel is squared, so a power d of r·t is Krotov and Hopfield's order 2d."""
        form = self.kernel.closed_form()
        return int(2 * form.a) if form and form.family == POWER and form.b == 0 else 0

    def title(self) -> str:
        if self.has_weights:
            rule = "" if self.learning.keeps_patterns else f", {self.learning.title()}"
            return f"Hopfield{rule}{self._damage_title()}"
        if order := self._dense_order():
            return f"Dense memory, order {order}"
        return f"Kernel Hopfield, {self.kernel.title()}"

    def formula(self, convention: str = "paper") -> list[str]:
        if self.has_weights and (self._runs_on_weights or convention != "paper"):
            weights = self.learning.weight_formula()
            if convention == "whole":
                weights = weights[:-4] if weights.endswith(" / N") else f"{weights}, times N"
            energy = "E = −½ sᵀWs" if self.learning.is_symmetric else "h = Ws, with no energy"
            return [energy, weights, "wᵢᵢ = 0"]
        lines = ["E = −½ Σ k(s, xᵢ)²", f"k(r, t) = {self.kernel.formula()}"]
        return lines + [f"A dense memory of order {self._dense_order()}"] * (
            self._dense_order() > 2
        )


class OneLayer(Network):
    """One layer, whose units follow their fields from the cue onwards."""

    label: ClassVar[str] = "x alone"
    takes: ClassVar[tuple[str, ...]] = ("kernel", "learning")
    kind: str = "one_layer"

    def memory(self, model: Any) -> Memory:
        return Hopfield(model.kernel, model.learning, model.binary)
