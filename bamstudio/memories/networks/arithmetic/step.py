"""The states and the weights that are needed to write out one frame of a run as equations."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.memo import memo
from bamstudio.core.work import chunks
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.networks.base import Convention, Network
from bamstudio.memories.stored import StoredVectors
from bamstudio.memories.trace import Event, Side, Trace, other


class Step:
    """One frame of a run, with the flat states before and after it. An unknown unit is NaN."""

    def __init__(
        self, memory: Network, trace: Trace, frame: int, dynamics: Dynamics, convention: Convention
    ) -> None:
        self.memory, self.trace, self.frame = memory, trace, frame
        self.dynamics, self.convention = dynamics, convention
        frames, one_layer = trace.frames, memory.one_layer
        self.event, self.number = Event(frames.events[frame]), int(frames.steps[frame])
        cued = trace.cue_side
        self.side: Side = "x" if one_layer else frames.side(frame) if frame else other(cued)
        self.source: Side = "x" if one_layer else other(self.side)
        before, after = frames.states([max(frame - 1, 0), frame], unknown=np.nan)
        self.given = before[self.source].ravel().astype(float)
        self.before, self.after = (it[self.side].ravel().astype(float) for it in (before, after))
        self.changed = np.flatnonzero((self.before != self.after) & ~np.isnan(self.after))
        self.unit = int(self.changed[0]) if self.event == Event.FLIP else None
        self.temperature = dynamics.flip_temperature
        # The letters of the layer that moves and of the one that sends, and their axes' names.
        self.letter, self.given_letter = ("s", "s") if one_layer else (self.side, self.source)
        self.axis, self.given_axis = ("to", "from") if one_layer else (self.side, self.source)

    @cached_property
    def fills(self) -> bool:
        """Whether this frame of a one-layer run sets the cue's grey and unknown units to ±1."""
        has_non_bipolar = not (np.abs(self.before) == 1).all()
        return self.memory.one_layer and has_non_bipolar and not self.dynamics.keeps_greys

    @property
    def title(self) -> str:
        if not self.frame:
            return "The cue"
        when = f"{self.memory.step_noun.capitalize()} {self.number}"
        if not self.memory.one_layer:
            when += f", from {self.source} to {self.side}"
        if self.unit is not None:
            return f"{when}: unit {self.unit + 1} flips"
        count = len(self.changed)
        if not count:
            return f"{when}: no unit changes"
        verb = "set" if np.isnan(self.before[self.changed]).all() else "changed"
        return f"{when}: {count:,} {'unit is' if count == 1 else 'units are'} {verb}"

    def shown(self, state: Array) -> Array:
        """Return a ±1 state as 0/1 if the network is binary, and otherwise unchanged."""
        return (state + 1) / 2 if self.memory.is_binary else state


def tidied(values: Array, size: float | Array) -> Array:
    """Return the values with 0 for any that is mere rounding error in a sum of terms of `size`."""
    return np.where(np.abs(values) <= 1e-11 * size, 0.0, values)


@dataclass(frozen=True, eq=False)
class Weights:
    """The weights into one layer, scaled for the energy convention and computed block by block."""

    memory: Any
    side: Side
    scale: float  # what the convention multiplies the memory's own weights by

    @classmethod
    def of(cls, step: Step) -> "Weights":
        is_whole = step.memory.one_layer and step.convention == "whole"
        return cls(step.memory, step.side, len(step.after) if is_whole else 1)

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
