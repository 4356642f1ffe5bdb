"""Hopfield's network, and Caputo's version of it with a kernel."""

from collections.abc import Collection
from typing import Any, ClassVar, Literal, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.parts import OneOf
from bamstudio.core.settings import setting
from bamstudio.memories.kernels import Kernel, KernelLike, Linear, on_vectors
from bamstudio.memories.kernels.base import KERNEL_TIP
from bamstudio.memories.kernels.profiles import POWER, RaisedProfile, Signed
from bamstudio.memories.networks.base import Convention
from bamstudio.memories.networks.kernel_memory import (
    BINARY,
    CUT,
    CUT_SEED,
    TIES,
    KernelMemory,
    Ties,
)
from bamstudio.memories.networks.weighted import LEARNING, THRESHOLDS, Thresholds
from bamstudio.memories.rules import LearningRule
from bamstudio.memories.trace import Frames, Side, rescaled

_SPARSE = 0.2  # the largest share of on units at which patterns count as sparse


class Hopfield(KernelMemory):
    """A Hopfield network: one layer, in which each unit takes the sign of its local field.

    Its energy is −½ sᵀWs + θᵀs of its `weights`, or −½ Σ k(s, xᵢ)² under a kernel that is not
    linear. With any setting but `kernel` changed, a layer has up to 4,096 units.

    Parameters
    ----------
    kernel : kernel, default Linear()
        The linear kernel gives Hopfield's own network.
    learning : {"hebbian", "storkey", "pseudoinverse", "sequence", "covariance", "willshaw"} or rule
        The learning rule. All but the first need the linear kernel.
    binary : bool, default False
        Run on 0/1 units: one that is off sends nothing, and is returned as 0.
    cut, cut_seed
        The share of the connections that are cut, and the seed that chooses them.
    diagonal : {"zero", "keep"}
        Whether each unit keeps the weight to itself that the learning rule gives it.
    ties : {"keep", "on", "off"}
        What a zero field does to its unit.
    thresholds : float or sequence, default 0
        θ in the field h = Ws − θ, in the units of `weights`: one for all units, or one for each.

    Examples
    --------
    >>> net = bs.Hopfield(learning="storkey").fit([[1, 1, 1, 0, 0, 0]])
    >>> trace = net.recall([1, 1, 1, 0, 0, 1], method="synchronous")
    >>> trace.overlaps[-1]
    array([1.])
    >>> int((net.damaged(cut=0.4).weights != 0).sum())
    18
    """

    label: ClassVar[str] = "Hopfield"

    kernel: OneOf[Kernel] = setting(Linear(), "Kernel", KERNEL_TIP)
    learning: OneOf[LearningRule] = LEARNING
    binary: bool = BINARY
    cut: float = CUT
    cut_seed: int = CUT_SEED
    diagonal: Literal["zero", "keep"] = setting(
        "zero",
        "Diagonal",
        "Whether each unit keeps its weight to itself.",
        labels={"zero": "Zeroed", "keep": "Kept"},
    )
    ties: Ties = TIES
    thresholds: Thresholds = THRESHOLDS

    @property
    def kernels(self) -> tuple[KernelLike, ...]:
        return (self.kernel,)

    def conflict(self) -> str | None:
        if self.is_loaded and not on_vectors(self.kernel):
            return (
                "One layer needs a kernel on vectors: linear, polynomial, RBF, exponential, or "
                "your own that gives f"
            )
        return super().conflict()

    def for_new_patterns(self) -> Self:
        """Return a copy whose kernel is of the same class, with that class's default settings."""
        return self.replace(kernel=type(self.kernel)())

    def suggested_fixes(self) -> list[tuple[str, Self]]:
        fixes = super().suggested_fixes()
        if self.is_fitted and (activity := self.sparse_activity):
            threshold = round(0.5 - activity, 2)  # midway between the fields of on and off units
            sparse = self.changed(learning="covariance", thresholds=threshold)
            fixes.insert(0, (f"the covariance rule with a threshold of {threshold:g}", sparse))
        return fixes

    @property
    def sparse_activity(self) -> float:
        if not (self.has_weights and self.learning.sums_products):
            return 0
        shares = (self.layers["x"].values > 0).mean(axis=0)
        activity, count = float(shares.mean()), len(self.names)
        # Patterns that favour the same units, as digits do, overlap for another reason.
        is_spread = np.mean(shares**2) <= 1.5 * activity**2 + activity / count
        return activity if activity <= _SPARSE and is_spread else 0

    def store(self, X: Array) -> None:
        assert on_vectors(self.kernel)
        self._layers = {"x": self._layer("x", X, RaisedProfile(self.kernel, 2))}
        self.notes = [] if self.kernel.closed_form() else self._kernel_notes()
        self._connect()

    def kernel_text(self, side: Side, state: str, pattern: str) -> tuple[str, str]:
        value, definition = super().kernel_text(side, state, pattern)
        return f"{value}²", f"One layer squares its kernel, {definition}"

    def _matrices(self) -> dict[Side, Array]:
        return {"x": self._one_layer_weights(self.diagonal == "keep")}

    @property
    def has_negative_diagonal(self) -> bool:
        if self.connections:
            return bool(self.connections["x"].matrix.diagonal().min() < 0)
        return not self.needs_patterns and bool((self.learning.matrix.diagonal() < 0).any())

    @property
    def has_energy(self) -> bool:
        rule = self.connections["x"] if self.connections else self.learning
        return rule.is_symmetric or self.overrides("energy_of")

    def method_for(self, grey_sides: Collection[Side]) -> str:
        return "synchronous" if self.needs_patterns and not self.rests_at_patterns else "hill_climb"

    @property
    def _runs_on_overlaps(self) -> bool:
        """Whether recall uses the overlaps in −½ Σ (s·xᵢ)² instead of the Hebbian matrix W."""
        return self.has_weights and not self.connections

    def _self_terms(self, states: Array | None) -> Array:
        """Return ½ Σⱼ sⱼ² Σᵢ xᵢⱼ², the part of ½ Σ (s·xᵢ)² that the zero diagonal leaves out."""
        diagonal = self.layers["x"].vectors.unit_norms
        if states is None:
            return diagonal.sum() / 2
        return np.square(np.nan_to_num(states), dtype=float) @ diagonal / 2

    def _energy_logs(self, xs: Any, ys: Any, to: Side) -> Signed:
        energies, units = super()._energy_logs(xs, ys, to), self.layers["x"].units
        if not self._runs_on_overlaps:
            return energies
        return rescaled(*energies, 1 / units, self._self_terms(xs) / units)

    def _with_energies(self, recorded: Frames) -> Frames:
        if not (self._runs_on_overlaps and self.has_arithmetic):
            return super()._with_energies(recorded)
        units, cue = self.layers["x"].units, recorded.state(0)["x"].ravel()  # it may not be ±1
        offsets = (float(self._self_terms(it)) / units for it in (None, cue))
        return recorded.rescaled(1 / units, *offsets)

    def weight_scale(self, convention: Convention, units: int) -> int:
        return units if convention == "whole" and self.needs_patterns else 1

    def energy_scale(
        self, convention: Convention, state: Array | None = None
    ) -> tuple[float, float]:
        if convention == "paper" and self._runs_on_overlaps:
            return self.layers["x"].units, -float(self._self_terms(state))
        return self.weight_scale(convention, self.layers["x"].units), 0.0

    def _dense_order(self) -> int:
        """Return the equivalent dense-memory order: 2d for the kernel (r·t)ᵈ, and otherwise 0."""
        form = self.kernel.closed_form() if on_vectors(self.kernel) else None
        return int(2 * form.a) if form and form.family == POWER and form.b == 0 else 0

    def _built_in_title(self) -> str:
        if self.has_weights:
            rule = "" if self.learning.keeps_patterns else f", {self.learning.title()}"
            return self._full_title(f"Hopfield{rule}")
        if order := self._dense_order():
            return f"Dense memory, order {order}"
        return f"Kernel Hopfield, {self.kernel.title()}"

    def weight_formula(self, convention: Convention) -> str:
        formula = self.learning.weight_formula()
        if convention != "whole" or not self.needs_patterns:
            return formula
        return formula[:-4] if formula.endswith(" / N") else f"{formula}, times N"

    def formula(self, convention: Convention = None) -> list[str]:
        if self.has_weights and (self.runs_on_weights or convention != "paper"):
            bias, offset = (" + θᵀs", " − θ") if np.any(self.thresholds) else ("", "")
            lines = [f"E = −½ sᵀWs{bias}", *([f"h = Ws{offset}"] if offset else [])]
            if not self.learning.is_symmetric:
                lines = [f"h = Ws{offset}, with no energy, since W is not symmetric"]
            lines.append(self.weight_formula(convention))
            if self.needs_patterns:
                lines.append("wᵢᵢ = 0" if self.diagonal == "zero" else "wᵢᵢ is kept")
            remarks = self.learning.remarks(self.layers["x"].values) if self.is_fitted else []
            return lines + self._convention_lines() + remarks
        lines = ["E = −½ Σ k(s, xᵢ)²", f"k(r, t) = {self.kernel.formula()}"]
        if (order := self._dense_order()) > 2:
            lines.append(f"A dense memory of order {order}")
        return lines
