"""Writes a classical network's step as equations: W, the fields, their signs and the energy."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.memo import memo
from bamstudio.core.work import chunks
from bamstudio.memories.kernels.profiles import signed
from bamstudio.memories.networks.arithmetic.lines import SUM, Lines, Step, tidied, units_text
from bamstudio.memories.networks.arithmetic.numbers import WHOLE, Numbers, Term, lone, subscript
from bamstudio.memories.networks.base import Network
from bamstudio.memories.stored import StoredVectors
from bamstudio.memories.surfaces.weights import intact
from bamstudio.memories.trace import Event, Side, other

_MOST_PRODUCTS = 4  # more outer products than this are written as one product of matrices
_MOST_VISITS = 8
_Bias = tuple[str, tuple[Term, ...], float]  # the thresholds' energy: in symbols, numbers and all


@dataclass(frozen=True, eq=False)
class Weights:
    """The weights into one layer, scaled for the energy convention and computed block by block."""

    memory: Any
    side: Side
    scale: float  # what the convention multiplies the memory's own weights by

    @classmethod
    def of(cls, step: Step) -> "Weights":
        scale = step.memory.weight_scale(step.convention, len(step.after))
        return cls(step.memory, step.side, scale)

    def thresholds(self, side: Side) -> Array:
        connections = self.memory.connections
        return self.scale * connections[side].thresholds if connections else np.zeros(1)

    def block(self, rows: Array, columns: Array) -> Array:
        """Return the weights from the units in `columns` to the units in `rows`."""
        return self.scale * _block(self.memory, self.side, rows, columns)

    def fields(self, given: Array) -> Array:
        memory = self.memory
        if memory.connections:
            return self.scale * memory.connections[self.side].fields(given[None])[0]
        source, target = _source_and_target(self.memory, self.side)
        shares = _mixed(source, source.dots(given[None])[0])
        fields = target.combined(shares[None])[0]
        if memory.one_layer:
            fields -= self.own_terms() * np.nan_to_num(given)
        fields = tidied(fields, np.abs(shares).sum() + source.count * memory.one_layer)
        return fields * self.scale / target.units if memory.one_layer else fields

    def own_terms(self) -> Array:
        """Return the diagonal of Σ xᵢxᵢᵀ, which a one-layer network leaves out of its weights."""
        return _source_and_target(self.memory, "x")[0].unit_norms


def _source_and_target(memory: Any, side: Side) -> tuple[StoredVectors, StoredVectors]:
    """Return the stored vectors of the sending layer and of the receiving layer `side`."""
    layers = memory.layers
    return layers.get(other(side), layers[side]).stored, layers[side].stored


def _mixed(stored: StoredVectors, values: Array) -> Array:
    return np.exp(stored.log_mixing) * (stored.mixing @ values) if len(stored.mixing) else values


def outer_sum(memory: Network, side: Side, rows: Array, columns: Array) -> Array:
    """Return some rows and columns of the sum of outer products that makes a layer's weights."""
    source, target = _source_and_target(memory, side)
    size = source.count if len(source.mixing) else max(1, 2**21 // (len(rows) + len(columns)))
    total = np.zeros((len(rows), len(columns)))
    for part in chunks(source.count, size):
        sent = _mixed(source, source.values[part][:, columns].astype(float))
        total += target.values[part][:, rows].astype(float).T @ sent
    return tidied(total, max(np.abs(total).max(), 1e-3))


@memo(size=6)
def _block(memory: Any, side: Side, rows: Array, columns: Array) -> Array:
    if memory.connections:
        return memory.connections[side].matrix[np.ix_(rows, columns)]
    total = outer_sum(memory, side, rows, columns)
    return (
        total * (rows[:, None] != columns) / memory.layers["x"].units if memory.one_layer else total
    )


@memo(size=1)
def _remarks(memory: Any) -> list[str]:
    return memory.learning.remarks(memory.layers["x"].values)


class WeightLines(Lines):
    def write(self) -> None:
        step, one_layer = self.step, self.memory.one_layer
        self.weights = Weights.of(step)
        self.tie = self.memory.connections[step.side].tie if self.memory.connections else 0
        # If one W serves both ways, it is written as it leads from x to y.
        self.is_turned = not one_layer and step.side == "x" and not self.memory.has_two_energies
        self.name = "W" if one_layer or self.is_turned or step.side == "y" else "V"
        into = self._weights()
        self.first_of_step = len(self.lines) if step.frame else 0
        if not step.frame:
            self.cue()
            if one_layer:
                self._one_layer_energy(into, self.state())
            return
        values = self.weights.fields(step.given)
        fields = self.writer.vector("h", step.axis, values, into, self.given, recipe=SUM)
        note = f"What {step.source} sends to each unit of {step.side}."
        if one_layer:
            note = "Each unit adds up what it is sent."
        if np.isnan(step.given).any():
            note += " An unknown unit sends 0."
        formula = f"{self.name}{'ᵀ' if self.is_turned else ''}{step.given_letter}"
        terms: list[Term] = [into, self.given]
        if thresholds := self._thresholds(step.side, step.axis):
            fields = self.writer.vector("h", step.axis, values, into, self.given, thresholds)
            formula, terms = f"{formula} − {thresholds.name}", [*terms, "−", thresholds]
            note += f" It takes away its threshold, {thresholds.name}."
        if step.fills and not self.memory.connections and (np.abs(step.given) < 1).any():
            own = self.weights.own_terms() * np.nan_to_num(step.given)
            own *= (np.abs(step.given) < 1) * self.weights.scale / len(own)
            values, extra = tidied(values + own, np.abs(own)), self.writer.vector("c", "to", own)
            fields = self.writer.vector("h", "to", values, into, self.given, extra)
            formula, terms = f"{formula} + c", [*terms, "+", extra]
            note += " While it is grey, a unit also hears itself, as c."
        self.add("Fields", note, "h", "=", formula, "=", *terms, "=", fields)
        earlier, later = step.unmoved()
        self._unmoved("Visited first", earlier, step.before)
        if step.event == Event.WINNER:
            new = self.winner()
        elif step.dynamics.keeps_greys:
            new = self.chosen("The answer is graded: each unit takes its field as it is.", fields)
        else:
            new = self.update(fields, signed(values[self.units()]), np.log(self.weights.scale))
        if one_layer:
            self._unmoved("Visited next" if len(step.changed) else "Visited", later, step.after)
            self._one_layer_energy(into, new)
            return
        half = "½ " if step.convention == "paper" else ""
        formula = "yᵀWx" if self.name == "W" else "xᵀVy"
        formula = f"−{half}{formula} = −{half}{step.side}·h"
        if self._thresholds(step.side, step.axis):  # which h includes
            formula = f"−{half}{step.side}·h"
        products = (step.after if step.dynamics.keeps_greys else step.shown(step.after)) * values
        self._energy(formula, half, new, fields, products, self._bias(step.given, self.given, half))

    def _unmoved(self, label: str, units: Array, state: Array) -> None:
        """Write the field of each unit that the sweep visits in this state, and why it stays."""
        if not len(units):
            return
        fields, terms = self.weights.fields(state), list[Term]()
        reasons: dict[str, list[int]] = {}
        for unit in units[:_MOST_VISITS].tolist():
            field, value = fields[unit], "on" if state[unit] > 0 else "off"
            why = "as h = 0" if not field else "as h > 0" if field > 0 else "as h < 0"
            if self.step.temperature:
                why = "by the draw, against the field" if field * state[unit] < 0 else "by the draw"
            reasons.setdefault(f"{value}, {why}", []).append(unit)
            terms += [";", f"h{subscript(unit)}", "=", lone("h", field, at={"to": unit})]
        said = [f"{units_text(it, 'stay')} {why}.".capitalize() for why, it in reasons.items()]
        if len(units) > _MOST_VISITS:
            said.append(f"The next {len(units) - _MOST_VISITS:,} did not flip either.")
        self.add(label, " ".join(said), *terms[1:])

    def _thresholds(self, side: Side, axis: str) -> Numbers | None:
        values, name = self.weights.thresholds(side), "φ" if axis == "x" else "θ"
        return self.writer.vector(name, axis, values) if values.any() else None

    def _bias(self, state: Array, shown: Numbers, half: str = "") -> _Bias | None:
        """Return the energy's term for the thresholds of the sending layer, if it has any."""
        if not (thresholds := self._thresholds(self.step.source, shown.axes[0])):
            return None
        value = self.weights.thresholds(self.step.source) @ np.nan_to_num(self.step.shown(state))
        terms = ("+", "½ ·", thresholds.T, shown) if half else ("+", thresholds.T, shown)
        return f" + {half}{thresholds.name}·{shown.name}", terms, value / (2 if half else 1)

    def _weights(self) -> Numbers:
        """Write the equation for W, and return the weights into the layer that is updated."""
        step, memory = self.step, self.memory
        axes = step.axis, step.given_axis
        into = self.writer.matrix(self.name, axes, self.weights.block, may_picture=True)
        into = replace(into, is_turned=self.is_turned)
        cut = f" {memory.cut:.0%} of the connections are cut." if memory.cut else ""
        if into.texts is None:
            cut += " Blue is positive and orange negative."
            if any(np.ptp(it) >= len(it) for it in into.indices):
                cut += " Rows and columns are sampled."
        elif memory.learning.sums_products and not (memory.cut and max(into.shape) > WHOLE):
            return self._hebbian(into, cut)
        rule = memory.learning
        if memory.one_layer:
            formula = memory.weight_formula(step.convention)
            cut = "".join(f" {it}." for it in _remarks(memory)) + cut
            if memory.needs_patterns:
                cut = f" The diagonal is {'kept' if memory.diagonal == 'keep' else 0}.{cut}"
        elif not rule.two_energies:
            formula = rule.weight_formula(one_layer=False)
        else:
            to, of = step.side.upper(), step.source.upper()
            inverse = f"({of}ᵀ{of} + λI)⁺{of}ᵀ" if getattr(rule, "ridge", 0) else f"{of}⁺"
            formula = f"{self.name} = {to} {inverse}, with a pattern in each column"
            cut = " Each direction has its own matrix." + cut
        shown = () if step.frame else (self.name, "=", into.T if self.is_turned else into)
        learning = f"{rule.title()} learning: " if memory.needs_patterns else ""
        self.add("Weights", f"{learning}{formula}.{cut}", *shown)
        return into

    def _hebbian(self, into: Numbers, cut: str) -> Numbers:
        step, writer, one_layer = self.step, self.writer, self.memory.one_layer
        side, axes = ("x", ("to", "from")) if one_layer else ("y", ("y", "x"))
        layers, rule = self.memory.layers, self.memory.learning
        right, left = rule.counted(layers["x"].values, layers[side].values)

        def total(rows: Array, columns: Array) -> Array:
            return tidied(left[:, rows].T.astype(float) @ right[:, columns], len(left))

        name = "S" if one_layer or cut else "W"
        terms: list[Term] = []
        if len(left) <= _MOST_PRODUCTS:
            products, written = [], list[Term]()
            for index, (a, b) in enumerate(zip(left, right, strict=True)):
                column = writer.vector(f"{side}{subscript(index)},", axes[0], a)
                row = writer.vector(f"x{subscript(index)},", axes[1], b).T
                product = writer.matrix(
                    f"({side}{subscript(index)}x{subscript(index)}ᵀ)",
                    axes,
                    lambda rows, columns, a=a, b=b: np.outer(a[rows], b[columns]),  # type: ignore[misc]
                    *(column, row),
                    recipe=SUM,
                )
                products.append(product)
                terms, written = [*terms, "+", column, row], [*written, "+", product]
            made = writer.matrix(name, axes, total, *products, recipe="{+}")
            terms = [*terms[1:], "=", *written[1:]] if len(left) > 1 else terms[1:]
            made = made if len(left) > 1 else replace(made, sources=products[0].sources, recipe=SUM)
        else:
            first = writer.array(side.upper(), (axes[0], "pair"), left.T)
            second = writer.array("Xᵀ", ("pair", axes[1]), right)
            made = writer.matrix(name, axes, total, first, second, recipe=SUM)
            terms = [first, second]
        note = f"Hebb's rule adds up an outer product for each {self.memory.stored_noun}."
        if step.memory.is_binary or not rule.keeps_patterns:
            note += f" It counts an off unit as {'−1' if rule.keeps_patterns else 0}."
        label = "Weights" if name == "W" else "Products"
        self.add(label, note, name, "=", f"Σ {side}ᵢxᵢᵀ", "=", *terms, "=", made)
        if name == "S":
            made = self._weights_from_sum(into.T if self.is_turned else into, made, cut)
        return made.T if self.is_turned else made

    def _weights_from_sum(self, weights: Numbers, total: Numbers, cut: str) -> Numbers:
        """Write how the sum of outer products is scaled and masked to give W, and return W."""
        memory, one_layer = self.memory, self.memory.one_layer
        formula, note, sources = "S", "", [total]
        terms: list[Term] = []
        if one_layer:
            formula, note = "S − diag S", "No unit is joined to itself."
            if memory.diagonal == "keep":
                formula, note = "S", "Each unit keeps its weight to itself."
            elif cut or self.weights.scale == 1:
                formula = f"({formula})"
            if self.weights.scale == 1:
                formula += f"/{weights.shape[0]}"
        if cut:
            kept = intact(weights.shape[::-1], memory.cut, memory.cut_seed, one_layer).T
            sources.append(self.writer.array("C", weights.axes, kept))
            terms = ["⊙", sources[-1]]
        weights = replace(weights, sources=tuple(sources))
        self.add("Weights", (note + cut).strip(), "W", "=", formula, *terms, "=", weights)
        return weights

    def _one_layer_energy(self, into: Numbers, new: Numbers) -> None:
        step, letter = self.step, self.new_letter
        if not self.memory.has_energy:
            self.add("Energy", "These weights are not symmetric, so there is no energy.")
            return
        sent = self.state(*new.sources, axis="from")
        if step.convention == "paper" and not self.memory.connections:
            dots = self.memory.layers["x"].vectors.dots(step.after[None])[0]
            overlaps = self.writer.vector("m", "pair", dots, sent, new)
            self._energy(f"−½ Σ ({letter}·xᵢ)²", "½ ", overlaps, overlaps, dots**2)
            return
        values = self.weights.fields(step.after) + self.weights.thresholds("x")
        fields = self.writer.vector(f"(W{letter})", "to", values, into, sent, recipe=SUM)
        products = np.nan_to_num(step.shown(step.after)) * values
        self._energy(
            f"−½ {letter}·W{letter}", "½ ", new, fields, products, self._bias(step.after, new)
        )

    def _energy(
        self,
        formula: str,
        half: str,
        row: Numbers,
        column: Numbers,
        products: Array,
        bias: _Bias | None = None,
    ) -> None:
        added, terms, extra = bias or ("", (), 0.0)
        value = tidied(extra - products.sum() / (2 if half else 1), np.abs(products).sum())
        energy = lone("E", value, row, column, recipe="" if bias else f"−{half}({{}})")
        first = (row.T, column) if bias else (row.T, "·", column.T)
        sign = f"−{half}".strip()
        self.add("Energy", "", "E", "=", formula + added, "=", sign, *first, *terms, "=", energy)
