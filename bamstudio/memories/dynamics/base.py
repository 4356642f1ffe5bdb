"""The base classes of update rules, and the objects through which a rule changes a layer."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import PartError
from bamstudio.core.parts import Part
from bamstudio.core.work import chance_to_cancel, chunks
from bamstudio.memories.streams import Streams
from bamstudio.memories.surfaces.base import BipolarSurface, FlipEvaluator, Flips, Surface
from bamstudio.memories.trace import Recorder

_CHUNK_WORK = 2**23  # multiplications between two chances to cancel
# The four update rules of the kernel BAM paper.
PaperMethod = Literal["gradient", "stochastic", "hill_climb", "steepest"]
PAPER_METHODS: tuple[PaperMethod, ...] = ("gradient", "stochastic", "hill_climb", "steepest")


class NetworkAbilities:
    """Mixin for networks, with what an update rule checks to see whether it can run on one."""

    label: ClassVar[str]
    one_layer: ClassVar[bool] = True

    @property
    def has_energy(self) -> bool:
        return False

    @property
    def has_weights(self) -> bool:
        """Whether it is a classical network, with `weights` that can be `damaged`."""
        return False

    @property
    def has_negative_diagonal(self) -> bool:
        """Whether some unit has a negative weight to itself."""
        return False

    @property
    def settles_ties(self) -> bool:
        """Whether a zero field turns its unit on or off, instead of keeping it."""
        return False

    def flip_refusal(self) -> str | None:
        """Return why its units cannot be flipped one by one, or None if they can."""
        return f"{self.label} has no ±1 units to flip"

    def continuous_refusal(self) -> str | None:
        """Return why it cannot move to weighted means of its patterns, or None if it can."""
        return f"{self.label} cannot move to a weighted mean"

    def lowest_refusal(self) -> str | None:
        """Return why it cannot choose among its stored answers, or None if it can."""
        return "Choosing among the stored answers needs two whole layers of ±1 units"


@dataclass
class LayerUpdate:
    """What is needed to update one layer in a batch of runs. Only a single run has a `recorder`."""

    surface: Surface
    streams: Streams
    one_layer: bool
    recorder: Recorder | None
    held: Array | None = None  # the value of each clamped unit in each run, and NaN for the rest
    temperature: float = 0  # from the update rule's schedule

    @property
    def bipolar(self) -> BipolarSurface:
        assert isinstance(self.surface, BipolarSurface)
        return self.surface

    def clamp(self, states: Array) -> Array:
        """Return the states with each clamped unit at the value that it is held at."""
        return states if self.held is None else np.where(np.isnan(self.held), states, self.held)

    def show(self, states: Array) -> Array:
        """Return the layer's new states with any clamps applied, and record them as one frame."""
        states = self.clamp(states)
        if self.recorder:
            self.recorder.set(states[0], self.surface.scores(states))
        return states

    def start(self, last: Array) -> Array:
        """Return the ±1 states at which a step starts: the last, or for two layers a new guess."""
        if not self.one_layer:
            return self.show(self.bipolar.first_guess(last))
        return last.copy() if (np.abs(last) == 1).all() else self.show(self.bipolar.filled(last))


class ActiveLayer:
    """The layer that an update rule moves. Its `state` is a flat array of ±1."""

    def __init__(self, turn: LayerUpdate, run: int, state: Array) -> None:
        self._update, self._surface, self._state = turn, turn.bipolar.of_run(run), state
        self._stream, self._evaluator = turn.streams[run : run + 1], None
        self.units, self.is_alone = len(state), turn.one_layer
        self.flip_size = self._surface.flip_size  # 2 for ±1 units, and 1 for 0/1 units
        self.temperature = turn.temperature
        self._is_free = np.ones(len(state), bool) if turn.held is None else np.isnan(turn.held[run])

    @property
    def state(self) -> Array:
        """A copy of the layer's current state. Use `flip` or `set` to change the layer."""
        return self._state.copy()

    @property
    def _flip_evaluator(self) -> FlipEvaluator:
        self._evaluator = self._evaluator or self._surface.flip_evaluator(self._state)  # type: ignore[assignment]
        return self._evaluator  # type: ignore[return-value]

    def fields(self) -> Array:
        """Return each unit's local field h, which is W s in a network with weights."""
        chance_to_cancel()
        return self._flip_evaluator.fields()

    def field(self, unit: int) -> float:
        chance_to_cancel()
        return float(self._flip_evaluator.fields(np.array([unit]))[0])

    def random_order(self) -> Array:
        """Return the indices of all the units, in a random order that the run's seed fixes."""
        return self._stream.order(self.units)

    def random_numbers(self, count: int) -> Array:
        """Return `count` uniform random numbers in [0, 1), which the run's seed fixes."""
        return (self._stream.uniform(count)[0] + 1) / 2

    def flip(self, unit: int) -> None:
        """Flip one unit unless it is clamped, and record that as one frame of the run."""
        if not self._is_free[unit := range(self.units)[unit]]:
            return
        self._flip_evaluator.flip(unit)
        if self._update.recorder:
            self._update.recorder.flip(np.array([unit]), np.array([self._flip_evaluator.score()]))

    def set(self, state: Array) -> None:
        """Give every unit a new value, +1 or −1, and record that as one frame of the run."""
        if np.shape(state) != self._state.shape or not (np.abs(state) == 1).all():
            raise ValueError(f"a state must be {self.units:,} values, each +1 or −1")
        self._state[:], self._evaluator = np.where(self._is_free, state, self._state), None
        self._update.show(self._state[None])

    def sweep(self, order: Array, thresholds: Array | None = None) -> int:
        """Update these units one at a time, and return how many flipped. None may be listed twice.

        A unit turns on if its field is above its threshold (default 0), and off if it is below.
        """
        order = np.asarray(order)
        if len(order) and order.dtype.kind not in "iu":
            raise TypeError("a sweep takes the numbers of units")
        visits = np.bincount(order := order.astype(np.int64), minlength=self.units)
        if len(visits) > self.units or visits.max() > 1:
            raise IndexError(f"a sweep visits units from 0 to {self.units - 1}, each at most once")
        min_gains = np.zeros(len(order)) if thresholds is None else -self._state[order] * thresholds
        order, min_gains = order[self._is_free[order]], min_gains[self._is_free[order]]
        if self._update.recorder:
            self._update.recorder.visit(order)
        parts = chunks(len(order), max(1, _CHUNK_WORK // (self._surface.cost + 2000)))
        sweep, min_gains = self._surface.sweep, min_gains.astype(np.float64, copy=False)
        return sum(self._record(sweep(self._state, order[part], min_gains[part])) for part in parts)

    def descend_steepest(self) -> None:
        """Keep flipping the unit that lowers the energy most, until no flip lowers it."""
        if not self._is_free.all():
            while (gains := -self._state * self.fields() * self._is_free).max() > 0:
                self.flip(int(gains.argmax()))
            return
        most = min(max(1, 8 * _CHUNK_WORK // (self._surface.cost * self.units)), 2048)
        while self._record(self._surface.steepest(self._state, most), may_repeat=True) == most:
            pass

    def _record(self, flips: Flips, may_repeat: bool = False) -> int:
        chance_to_cancel()
        self._evaluator = None
        if self._update.recorder and len(flips[0]):
            self._update.recorder.flip(*flips, may_repeat)
        return len(flips[0])


class Dynamics(Part):
    """Base class for update rules. Subclasses must implement `step`, which updates one layer.

    A step is a sweep of a one-layer memory, or a half-step of a two-layer one. The layer offers
    `state`, `units`, `fields()`, `field(unit)`, `flip(unit)`, `set(state)`, `sweep(order)`,
    `random_order()` and `random_numbers(count)`. A run ends when a step changes nothing, unless
    the class sets `settles = False`.
    Its parameters are the fields that a subclass declares with `setting`.

    Examples
    --------
    >>> class Backwards(bs.Dynamics):
    ...     def step(self, layer):
    ...         layer.sweep(np.arange(layer.units)[::-1])
    >>> bs.Hopfield().fit([[1, 1, -1, -1]]).recall([1, 1, -1, 1], method=Backwards()).x
    array([ 1.,  1., -1., -1.], dtype=float32)
    """

    noun: ClassVar[str] = "method"
    settles: ClassVar[bool] = True
    keeps_greys: ClassVar[bool] = False
    picks_stored: ClassVar[bool] = False  # its answer is always a stored pattern
    tries_flips: ClassVar[bool] = True
    needs_one_layer: ClassVar[bool] = False
    is_general: ClassVar[bool] = True  # its default settings suit any patterns, for comparisons
    opening: ClassVar[str] = "the first guess"  # what sets the whole layer as a step begins
    loop_code: ClassVar[int | None] = None  # its number in the compiled loops
    passes: ClassVar[float] = 12  # roughly, how many times a step reads the stored patterns

    @abstractmethod
    def step(self, layer: ActiveLayer) -> Array | None:
        """Update the layer in place, or return its new state."""

    def title_in(self, memory: NetworkAbilities) -> str:
        """Return the name that a network's own literature gives to this rule."""
        return self.title()

    def comes_to_rest(self) -> bool:
        return self.settles

    @property
    def flip_temperature(self) -> float:
        """The temperature of Glauber's rule, or 0 if this is another rule."""
        return 0

    def schedule(self, max_steps: int) -> Array:
        """Return a temperature for each step, if it cools. Steps at T = 0 follow, until rest."""
        return np.zeros(0)

    def explanation(self) -> str:
        """Return how it sets the units, unless each takes the sign of its field."""
        return ""

    def check_units(self, is_free: Array) -> None:
        """Raise InputError if it does not suit a layer, given which units are not clamped."""

    def at_temperature(self, temperature: float) -> "Dynamics | None":
        """Return this rule at a temperature, or None if it has no such form."""
        has_one = "temperature" in type(self).model_fields
        return self.replace(temperature=temperature) if has_one else None

    def refusal(self, memory: NetworkAbilities) -> str | None:
        """Return why this update rule cannot run on a network, or None if it can."""
        if self.needs_one_layer and not memory.one_layer:
            return f"The method {self.label} is for one layer. Two layers take turns instead"
        return memory.flip_refusal()

    def advance(self, turn: LayerUpdate, last: Array) -> Array:
        """Take one step in each run of a batch, and return the layer's new states."""
        states = turn.start(last)
        with self.locating_errors():
            for run, state in enumerate(states):
                returned = self.step(layer := ActiveLayer(turn, run, state))
                if isinstance(returned, np.ndarray | list):
                    layer.set(returned)
        return states


class BatchDynamics(Dynamics):
    """Base class for rules that update all runs at once. Subclasses must implement `advance`."""

    tries_flips: ClassVar[bool] = False
    passes: ClassVar[float] = 1

    def step(self, layer: ActiveLayer) -> None:
        raise PartError(f"The method {self.label} has no `step`: derive from Dynamics instead")

    @abstractmethod
    def advance(self, turn: LayerUpdate, last: Array) -> Array: ...
