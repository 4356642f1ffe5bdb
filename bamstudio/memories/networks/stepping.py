"""Runs a network by the `step` method that its own class gives."""

import inspect
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import PartError
from bamstudio.core.parts import Part
from bamstudio.core.work import chance_to_cancel
from bamstudio.memories.dynamics.base import BatchDynamics, LayerUpdate, NetworkAbilities
from bamstudio.memories.layers import Layer
from bamstudio.memories.streams import Streams
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import Side


class StepRunner(Surface):
    """Stands in for a network in `run_steps`. Energies are left for the network to fill in."""

    def __init__(self, network: Part, layers: Mapping[Side, Layer]) -> None:
        self.network, self.layers = network, layers
        self._is_random = "rng" in inspect.signature(network.step).parameters  # type: ignore[attr-defined]

    def surface(self, side: Side, givens: Array | None) -> Surface:
        return self

    def scores(self, states: Array) -> Array:
        return np.full((len(states), 2), np.nan)

    def step(self, states: Array, streams: Streams) -> Array:
        """Return the next states. A step that takes `rng` gets one state at a time."""
        if not self._is_random:
            return self.network.numbers("step", states, shape=states.shape)
        stepped = np.empty(states.shape)
        for run, rng in enumerate(streams.generators()):
            chance_to_cancel()
            state = states[run : run + 1]
            stepped[run] = self.network.numbers("step", state, shape=state.shape, rng=rng)
        return stepped


class OwnStep(BatchDynamics):
    """The update rule of a network of ±1 states that has a `step` of its own."""

    is_listed: ClassVar[bool] = False
    label: ClassVar[str] = "Its own step"
    opening: ClassVar[str] = "the step"
    kind: str = "step"
    is_endless: bool = False

    def title(self) -> str:
        return self.label

    def comes_to_rest(self) -> bool:
        return not self.is_endless

    def refusal(self, memory: NetworkAbilities) -> str | None:
        return None

    def advance(self, turn: LayerUpdate, last: Array) -> Array:
        runner = turn.surface
        assert isinstance(runner, StepRunner)
        states = np.nan_to_num(last.astype(float))
        stepped = runner.step(states if self.keeps_greys else np.sign(states), turn.streams)
        name = f"The network {runner.network.label}"
        if np.abs(stepped).max() > np.finfo(np.float32).max:
            raise PartError(f"{name} returned a state from step that has grown without limit")
        if not self.keeps_greys and (stepped != np.sign(stepped)).any():
            raise PartError(
                f"{name} returned values other than ±1 from step. "
                'If that is meant, set values = "real"'
            )
        return turn.show(stepped.astype(np.float32))


class OwnRealStep(OwnStep):
    """The update rule of a network of real states that has a `step` of its own."""

    keeps_greys: ClassVar[bool] = True
