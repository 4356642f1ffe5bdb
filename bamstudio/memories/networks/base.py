"""The base class of every network."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.display import Displayed, progress_bar
from bamstudio.core.errors import InputError, PartError, PatternWarning, plural, shape_text
from bamstudio.core.parts import Part
from bamstudio.core.work import Progress, chance_to_cancel, chunks, silent
from bamstudio.memories import runs
from bamstudio.memories.dynamics.base import Dynamics, NetworkAbilities
from bamstudio.memories.kernels import KernelLike, Linear, on_vectors
from bamstudio.memories.kernels.profiles import Signed, signed
from bamstudio.memories.layers import EMPTY, KernelLayer, Layer, VectorLayer, coded_patterns
from bamstudio.memories.networks.fittable import Fittable
from bamstudio.memories.networks.stepping import OwnRealStep, OwnStep, StepRunner
from bamstudio.memories.rules.training import Training
from bamstudio.memories.runs import OUTCOMES, EndStates, Plan
from bamstudio.memories.stored import StoredVectors
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import Frames, Recalls, Recorder, Side, Trace, energy_value, other
from bamstudio.memories.widths import Ends, nearest_patterns
from bamstudio.patterns.coding import Coding, binarise, check_binarisable, check_bounded

MAX_LISTED_UNITS = 20
Method = str | Dynamics
Convention = Literal["paper", "book", "whole", None]


class Network(Fittable, NetworkAbilities, Displayed, Part):
    """Base class for networks. Subclasses must implement `store` and `step`.

    Defining a subclass registers it, so that the window, studies, flags and projects can use it.
    It may also implement `energy_of`. It sets `values = "real"` if its states are not ±1, and
    `settles = False` if a run must go on after a step that changes nothing.

    Parameters
    ----------
    **settings
        The fields that the subclass declares with `setting`.

    Examples
    --------
    >>> class Nearest(bs.Network):
    ...     def store(self, X):
    ...         self.X_ = X
    ...     def step(self, states):
    ...         return self.X_[(states @ self.X_.T).argmax(axis=1)]
    >>> Nearest().fit([[1, 1, 0], [0, 0, 1]]).recall([1, 0, 0]).x
    array([ 1.,  1., -1.], dtype=float32)
    """

    noun: ClassVar[str] = "network"
    values: ClassVar[Literal["bipolar", "real"]] = "bipolar"
    settles: ClassVar[bool] = True
    takes_values: ClassVar[bool] = False  # whether one layer can store a value with each pattern
    is_read_by_sign: ClassVar[bool] = False  # whether its grey states stand for ±1 patterns
    stored_noun: ClassVar[str] = "pattern"
    step_noun: ClassVar[str] = "step"

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if cls.values not in ("bipolar", "real"):
            raise PartError(f'{cls.__name__}.values must be "bipolar" or "real"')
        for method, instead in {"fit": "store", "energy": "energy_of"}.items():
            if method in vars(cls) and not cls.is_built_in():  # the window would never call it
                raise PartError(f"{cls.__name__} cannot replace {method}: write {instead} instead")
        super().__pydantic_init_subclass__(**options)

    def model_post_init(self, context: object, /) -> None:
        self.names: Sequence[str] = ()
        self.notes: list[str] = []  # what a user should know of the stored patterns
        self.training: Training | None = None  # what made its vectors, if it trained any
        self._layers: dict[Side, KernelLayer] = {}
        self._shapes: list[tuple[int, ...]] = []  # of one pattern, in each layer
        self._progress: Progress = silent  # of the fit that is under way
        self.value_layer: Layer | None = None  # the values of a network that `takes_values`
        self._is_binarisable = False  # whether the stored greys have passed that check

    # What a subclass writes.

    @abstractmethod
    def store(self, X: Array) -> None:
        """Keep what recall needs of the patterns, which are the rows of X."""

    @abstractmethod
    def step(self, states: Array) -> Array:
        """Return the next state for each row of `states`, in which 0 is an unknown unit."""

    def energy_of(self, states: Array) -> Array:
        """Return the energy of each row of `states`."""
        return energy_value(*self._energy_logs(states, None, "x"))

    # What a user calls.

    def fit(self, X: ArrayLike) -> Self:
        """Store the patterns, which the first axis of `X` counts."""
        return self._fit(coded_patterns(X, "X", real=self.has_real_states))

    def recall(
        self,
        x: ArrayLike,
        method: Method | None = None,
        max_steps: int = 100,
        seed: int = 0,
        clamp: ArrayLike | None = None,
    ) -> Trace:
        """Recall from the cue `x`, in which NaN is an unknown unit.

        `clamp` is a mask in the cue's shape, which is true for each unit that must never change.
        """
        return self._recall({"x": x}, method, max_steps, seed, clamp)

    def recall_many(
        self,
        x: ArrayLike,
        method: Method | None = None,
        max_steps: int = 100,
        seed: int = 0,
        clamp: ArrayLike | None = None,
    ) -> Recalls:
        """Return what `recall` gives for each cue, on all cores and without the traces."""
        return self._recall_many({"x": x}, method, max_steps, seed, clamp)

    def fixed_points(self, held: ArrayLike = 0) -> Array:
        """Return every state in which no unit would change, one in each row, for up to 20 units.

        With two layers, a row is x and then y. `held` is ±1 for a clamped unit, and otherwise 0.
        """
        if self.has_real_states or (not self.has_own_step and self.flip_refusal()):
            raise InputError(f"{self.title()} has no on and off units whose states can be listed")
        if (units := sum(it.units for it in self.layers.values())) > MAX_LISTED_UNITS:
            raise InputError(f"Fixed points are for up to {MAX_LISTED_UNITS} units, not {units:,}")
        found = []
        for part in chunks(2**units, max(1, 2**17 // (len(self.names) + 8))):
            chance_to_cancel()
            bits = np.arange(part.start, part.stop)[:, None] >> np.arange(units)[::-1] & 1
            states = 2 * bits.astype(np.float32) - 1
            found.append(
                states[(np.where(held, held, self._stepped(states)) == states).all(axis=1)]
            )
        return np.maximum(np.concatenate(found), 0 if self.is_binary else -1)

    def _stepped(self, states: Array) -> Array:
        """Return the value that each unit would take next, with all layers side by side."""
        return self.numbers("step", states.astype(float), shape=states.shape)

    def energy(self, x: ArrayLike) -> float:
        """Return the energy of one state."""
        return self._energy(self.layers["x"].read(x, many=False), None)

    def __repr__(self) -> str:
        call = super().__repr__()
        if not self.names:
            return call
        shapes = " → ".join(shape_text(it.shape) for it in self._layers.values() if it.units)
        return f"{call} with {plural(len(self.names), self.stored_noun)} {shapes}".strip()

    # What it can do.

    @property
    def is_fitted(self) -> bool:
        return bool(self._layers)

    @property
    def layers(self) -> dict[Side, KernelLayer]:
        if not self._layers:
            raise InputError(EMPTY)
        return self._layers

    @property
    def kernels(self) -> tuple[KernelLike, ...]:
        """The kernel in force on each layer, if the user can choose it."""
        return ()

    @property
    def has_real_states(self) -> bool:
        return type(self).values == "real"

    @property
    def needs_patterns(self) -> bool:
        """Whether it learns from stored patterns. A network with given weights does not."""
        return True

    @property
    def given_units(self) -> tuple[int, ...]:
        """The number of units of x, and then of any y, if given weights decide them."""
        return ()

    @property
    def has_own_step(self) -> bool:
        """Whether a user's `step` runs it, in place of an update rule."""
        return self.overrides("step")

    @property
    def has_energy(self) -> bool:
        return self.overrides("energy_of")

    @property
    def has_pulls(self) -> bool:
        """Whether a step is known to weight each stored pattern by its similarity to the state."""
        return self.needs_patterns and not self.has_own_step

    @property
    def has_arithmetic(self) -> bool:
        """Whether it can write out the sums of a step."""
        return not (self.has_own_step or self.overrides("energy_of"))

    @property
    def has_two_energies(self) -> bool:
        """Whether each direction of recall descends an energy of its own."""
        return False

    @property
    def is_binary(self) -> bool:
        """Whether a unit that is off is 0, not −1."""
        return False

    @property
    def is_hebbian(self) -> bool:
        """Whether its weights are just the sum of the patterns' outer products."""
        return False

    @property
    def sparse_activity(self) -> float:
        """The share of units that are on, if that is too few for its learning rule, or else 0."""
        return 0

    @property
    def is_slow_to_fit(self) -> bool:
        return self.overrides("store")

    @property
    def is_norm_sensitive(self) -> bool:
        """Whether a stored vector attracts cues more strongly just because its norm is larger."""
        return any(on_vectors(kernel) and not kernel.on_distance for kernel in self.kernels)

    @property
    def compares_units(self) -> bool:
        """Whether the pattern with the most units in common with a cue is the right answer."""
        return not self.trains and all(map(on_vectors, self.kernels))

    @property
    def rests_at_patterns(self) -> bool:
        """Whether each stored pattern is meant to be a fixed point."""
        return True

    @property
    def trains(self) -> bool:
        """Whether `fit` learns vectors by gradient descent, and stores those instead."""
        return False

    def title(self) -> str:
        return self._built_in_title() if self.is_built_in() else super().title()

    def _built_in_title(self) -> str:
        return self.label

    def formula(self, convention: Convention = None) -> list[str]:
        """Return the formulas of its energy and of the terms in it, as lines of text."""
        return [self.tip()] if self.tip() else []

    # Update rules.

    def method_for(self, grey_sides: Collection[Side]) -> str:
        """Return the update rule that suits this network when these sides store greys."""
        return "hill_climb"

    def update_rule(self, method: Method | None = None) -> Dynamics:
        """Return the update rule of this name, or else the one that suits the stored patterns."""
        if not self.has_own_step:
            grey_sides = [side for side, layer in self._layers.items() if layer.is_grey]
            return Dynamics.named(method or self.method_for(grey_sides))
        if method is not None and not isinstance(method, OwnStep):
            raise InputError(f"{self.label} moves by its own step, so it takes no method")
        return (OwnRealStep if self.has_real_states else OwnStep)(is_endless=not self.settles)

    def refusal(self, method: Method | None = None) -> str | None:
        """Return why it cannot run under this update rule, or None if it can."""
        try:
            return self.conflict() or self.update_rule(method).refusal(self)
        except InputError as error:
            return str(error)

    def is_feedforward(self, dynamics: Dynamics) -> bool:
        """Whether a run under this update rule is a single step."""
        return False

    def signed_sides(self, dynamics: Dynamics) -> list[Side]:
        """Return the sides that run on grey values under this rule, but are returned by sign."""
        return []

    def surface(self, side: Side, givens: Array | None) -> Surface:
        """Return the energy of one layer, while any other is held at each of `givens`."""
        raise NotImplementedError

    # Storing.

    def fitted(
        self,
        *patterns: Any,
        names: Sequence[str] | None = None,
        progress: Progress = silent,
        trained: Training | None = None,
    ) -> Self:
        """Return a copy that stores each layer's patterns, which are already coded.

        Warnings go to its `notes`. If `trained` holds learned vectors, they are not learned again.
        """
        if reason := self.conflict():
            raise InputError(reason)
        if self.needs_patterns and not len(patterns[0]):
            raise InputError(EMPTY)
        for side, given, units in zip("xy", patterns, self.given_units, strict=False):
            if (found := math.prod(given.shape[1:])) != units:
                raise InputError(f"The weights are for {units:,} units of {side}, not {found:,}")
        if not self.has_real_states:
            check_bounded(patterns, self.label)
        network = self.replace()
        network.names = names or [f"{self.stored_noun} {n + 1}" for n in range(len(patterns[0]))]
        network.training, network._progress = trained, progress
        network._shapes = [it.shape[1:] if isinstance(it, np.ndarray) else () for it in patterns]
        with network.locating_errors():
            network.store(*map(network._as_rows, patterns))
        network._progress = silent
        if not network._layers:  # the user's `store` keeps no layer, but verdicts need one
            if any(it.is_built_in() for it in Network.members().values() if isinstance(self, it)):
                raise PartError(f"The network {self.label} must call super().store in its store")
            network._layers = {"x": network._layer("x", network._as_rows(patterns[0]), Linear())}
        return network

    def _as_rows(self, patterns: Any) -> Any:
        """Return the patterns as `store` takes them. A user's gets floats, since int8 overflows."""
        if not isinstance(patterns, np.ndarray):
            return patterns
        rows = patterns.reshape(len(patterns), math.prod(patterns.shape[1:]))
        if not self.overrides("store"):
            return rows
        is_bipolar = self.one_layer and not self.has_real_states
        if is_bipolar:
            check_binarisable(rows)
        return (binarise(rows) if is_bipolar else rows).astype(float)

    def _shaped(self, side: Side, rows: Array) -> Array:
        return np.reshape(rows, (len(rows), *self._shapes["xy".index(side)]))

    def _layer(self, side: Side, rows: Array, profile: Any) -> VectorLayer:
        return VectorLayer(side, self._shaped(side, rows), StoredVectors(rows, profile))

    def _fit(self, *sides: tuple[Any, Coding]) -> Self:
        """Store each side's coded patterns in a copy, so that a fit that fails loses nothing."""
        with progress_bar("Learning") as progress:
            fitted = self.fitted(*(patterns for patterns, _ in sides), progress=progress)
        for layer, (_, coding) in zip(fitted.layers.values(), sides, strict=False):
            layer.coding = coding
        self.become(fitted)
        for note in self.notes:
            warnings.warn(note, PatternWarning, stacklevel=3)
        return self

    # Running.

    def run(
        self,
        side: Side,
        cue: Any,
        method: Method | None,
        max_steps: int,
        seed: int,
        progress: Progress = silent,
        clamp: ArrayLike | None = None,
        partner: Any = None,
    ) -> Trace:
        """Recall from one flat, coded state, in which NaN is an unknown unit.

        `clamp` marks the cue's units that never change. The other layer may start at `partner`.
        """
        cues, partners = self.layers[side].batch([cue]), None if partner is None else [partner]
        return self._run(
            cues, self._plan(side, cues, method, max_steps, seed, progress, clamp, partners)
        )

    def run_many(
        self,
        side: Side,
        cues: Any,
        method: Method | None,
        max_steps: int,
        seed: int,
        progress: Progress = silent,
        clamp: ArrayLike | None = None,
        partners: Any = None,
    ) -> Recalls:
        """Recall from each flat, coded state, keeping no traces."""
        plan = self._plan(side, cues, method, max_steps, seed, progress, clamp, partners)
        if self.has_own_step:
            found = runs.run_batch(StepRunner(self, self.layers), cues, plan, None)
        else:
            found = self._run_batch(cues, plan)
        ends, outcomes = self._finished(found, plan.dynamics)
        shown = {name: self._as_batch(name, states) for name, states in ends.items()}
        names, nearest = np.array(OUTCOMES, "U10"), self._nearest(ends, outcomes, plan)
        return Recalls(shown["x"], shown.get("y"), names.take(outcomes), nearest)

    def _as_batch(self, side: Side, states: Array) -> Array | list[object]:
        return list(states) if states.dtype == object else self._shaped(side, states)

    def _nearest(self, ends: dict[Side, Array], outcomes: Array, plan: Plan) -> Callable[[], Array]:
        """Return a function that finds the pattern nearest to each end, judging by the answer."""
        compared: list[Ends] = []
        for name in [plan.side] if self.one_layer else [other(plan.side), plan.side]:
            layer = self.layers[name]
            if not layer.is_numeric:
                compared.append((layer.keys, layer.keys_of(ends[name])))
            else:
                vectors = layer.vectors if plan.dynamics.keeps_greys else layer.sign_vectors
                compared.append((vectors, ends[name]))
        return partial(nearest_patterns, compared, outcomes != runs.NO_ANSWER)

    def _plan(
        self,
        side: Side,
        cues: Any,
        method: Method | None,
        max_steps: int,
        seed: int,
        progress: Progress,
        clamp: ArrayLike | None,
        partners: Any,
    ) -> Plan:
        """Return the checked options of a run."""
        dynamics = self.update_rule(method)
        if reason := dynamics.refusal(self):
            raise InputError(reason)
        runs.check_run(max_steps, seed)
        if self.one_layer and not (dynamics.keeps_greys or self._is_binarisable):
            if self.layers["x"].is_grey:
                check_binarisable(self.layers["x"].values)
            self._is_binarisable = True
        steps = 1 if self.is_feedforward(dynamics) else int(max_steps)
        held = self.layers[side].held(cues, clamp, dynamics.keeps_greys)
        if held is not None and dynamics.picks_stored:
            raise InputError(
                f"{dynamics.title()} picks a whole stored pattern, so it takes no clamp"
            )
        is_free = np.ones(self.layers[side].units, bool) if held is None else np.isnan(held).any(0)
        dynamics.check_units(np.asarray(is_free))
        if partners is not None and len(
            partners := self.layers[other(side)].batch(partners)
        ) != len(cues):
            raise InputError("There must be as many y cues as x cues")
        return Plan(side, dynamics, steps, int(seed), progress, held, partners)

    def _run(self, cue: Array, plan: Plan) -> Trace:
        layers, side, dynamics = self.layers, plan.side, plan.dynamics
        runner = StepRunner(self, layers) if self.has_own_step else self
        scores = (
            runner.surface(side, None).scores(cue) if self.one_layer else np.full((1, 2), np.nan)
        )
        start = {side: cue[0]}
        if plan.partners is not None:
            start[other(side)], scores = (
                plan.partners[0],
                self.surface(other(side), cue).scores(plan.partners),
            )
        recorder = Recorder([it.shape for it in layers.values()], side, start, scores)
        ends, outcomes = self._finished(runs.run_steps(runner, cue, plan, recorder), dynamics)
        x, y = (layers[name].shown(ends[name][0]) if name in ends else None for name in ("x", "y"))
        frames = self._with_energies(recorder.finish())
        outcome, nearest = OUTCOMES[outcomes[0]], self._nearest(ends, outcomes, plan)
        clamped = None if plan.held is None else ~np.isnan(plan.held).reshape(layers[side].shape)
        found = x, y, outcome, side, dynamics.kind, self._vectors(), frames, nearest
        return Trace(*found, clamped=clamped, schedule=dynamics.schedule(plan.max_steps))

    def _run_batch(self, cues: Any, plan: Plan) -> EndStates:
        return runs.run_batch(self, cues, plan, self._compilable_layers(plan))

    def _compilable_layers(self, plan: Plan) -> list[StoredVectors] | None:
        """Return each layer's patterns, the cue's first, or None if no compiled loop applies."""
        return None

    def _vectors(self) -> dict[Side, Any]:
        return {side: layer.vectors for side, layer in self.layers.items() if layer.is_numeric}

    def _finished(self, ends: EndStates, dynamics: Dynamics) -> EndStates:
        states, outcomes = ends
        for side in self.signed_sides(dynamics):
            states[side] = np.sign(states[side])
        if self.is_feedforward(dynamics):
            outcomes[:] = runs.CONVERGED
        return states, outcomes

    def _read(self, cues: dict[Side, Any], many: bool) -> tuple[Side, Array, Array | None]:
        """Return the first side that has cues, its coded states, and those of any other side."""
        if not (given := [side for side, it in cues.items() if it is not None]):
            raise InputError(f"Give at least one cue: {' or '.join(f'{side}=…' for side in cues)}")
        first, *rest = (self.layers[side].read(cues[side], many=many) for side in given)
        return given[0], first, rest[0] if rest else None

    def _recall(
        self, cue: dict[Side, Any], method: Method | None, max_steps: int, seed: int, clamp: Any
    ) -> Trace:
        (side, states, partners), dynamics = self._read(cue, many=False), self.update_rule(method)
        plan = self._plan(side, states, dynamics, max_steps, seed, silent, clamp, partners)
        trace = self.as_returned(self._run(self.layers[side].batch(states), plan), dynamics)
        if self.tied_cues(side, states, dynamics)[0] and trace.is_answered:
            self._warn_of_ties("The cue gives")
        return trace

    def _recall_many(
        self, cues: dict[Side, Any], method: Method | None, max_steps: int, seed: int, clamp: Any
    ) -> Recalls:
        (side, states, partners), dynamics = self._read(cues, many=True), self.update_rule(method)
        with progress_bar("Recalling") as progress:
            ends = self.run_many(side, states, dynamics, max_steps, seed, progress, clamp, partners)
        tied = self.tied_cues(side, states, dynamics)
        if tied.any() and (count := (tied & ends.is_answered).sum()):
            self._warn_of_ties(f"{count:,} of the cues give")
        return replace(ends, **self.decoded(ends, side, dynamics))

    def _warn_of_ties(self, which: str) -> None:
        message = f"{which} no evidence for any {self.stored_noun}, so the answers tie"
        warnings.warn(f"{message}, and the one returned is arbitrary", PatternWarning, 4)

    def tied_cues(self, side: Side, cues: Array, dynamics: Dynamics) -> Array:
        """Return a mask of the cues that match all stored patterns equally well."""
        layer, picks = self.layers[side], dynamics.picks_stored
        tied = np.zeros(len(cues), bool)
        may_fade = any(on_vectors(it) and not it.closed_form() for it in self.kernels)
        if not (picks or may_fade or np.isnan(cues[:, 0]).any()):
            return tied
        if layer.is_numeric:
            rows = np.flatnonzero(np.isnan(cues[:, 0]))
            tied[rows] = np.isnan(cues[rows]).all(axis=1)
        if picks or (may_fade and layer.may_give_nothing):
            for part in chunks(len(cues), max(1, 2**20 // layer.count)):
                signs, logs = layer.weights(cues[part])
                alike = (signs == signs[:, :1]) & np.isclose(logs, logs[:, :1], 0, 1e-12)
                tied[part] |= (alike if picks else signs == 0).all(axis=1)
        answers = self.layers[side if self.one_layer else other(side)]
        return tied & bool(tied.any() and len(answers.distinct) > 1)

    def value_at(self, trace: Trace, frame: int) -> Array | None:
        """Return the weighted mean of the values after a frame, or None if there is none yet."""
        if not (self.value_layer and frame):
            return None
        weights = trace.attention_at(frame - 1)[None]
        return self.value_layer.weighted_sums(weights).reshape(self.value_layer.shape)

    def as_returned(self, trace: Trace, dynamics: Dynamics) -> Trace:
        """Return a trace from `run` with its final states in the user's coding."""
        changes = self.decoded(trace, trace.cue_side, dynamics)
        return replace(trace, **changes) if changes else trace

    def decoded(self, ends: Trace | Recalls, cue_side: Side, dynamics: Dynamics) -> dict[str, Any]:
        """Return the final states that need converting to the user's coding. No answer is NaN."""
        returned: dict[str, Array] = {}
        has_answer = np.reshape(ends.is_answered, (-1, 1))
        is_plain = not self.is_binary and has_answer.all()
        for side, layer in self.layers.items():
            if not layer.is_numeric or (is_plain and layer.coding.scale != "unit"):
                continue
            states = getattr(ends, side).reshape(len(has_answer), layer.units)
            is_bits = self.is_binary and side == cue_side  # the cue of a graded answer
            if dynamics.keeps_greys and not is_bits and side not in self.signed_sides(dynamics):
                states = layer.coding.decode(states)
            elif self.is_binary:
                states = (states + 1) / 2
            elif layer.is_grey:  # a cue that has had no turn yet is still grey
                is_grey = (np.abs(states) != 1).any(axis=1, keepdims=True)
                states = np.where(is_grey, layer.coding.decode(states), states)
            if not has_answer.all() and (self.one_layer or side != cue_side):
                states = np.where(has_answer, states, np.nan)
            returned[side] = states.reshape(getattr(ends, side).shape)
        return returned

    # Energies.

    def energy_logs(self, xs: Any, ys: Any, to: Side = "y") -> Signed:
        """Return the sign and log magnitude of each state's energy, when layer `to` is updated."""
        if self.overrides("energy_of"):
            states = np.nan_to_num(np.asarray(xs, float))
            return signed(self.numbers("energy_of", states, shape=(len(states),)))
        return self._energy_logs(xs, ys, "x" if self.one_layer else to)

    def _energy_logs(self, xs: Any, ys: Any, to: Side) -> Signed:
        return np.full(len(xs), np.nan), np.full(len(xs), np.nan)

    def _energy(self, xs: Array, ys: Array | None) -> float:
        if not self.has_energy:
            raise InputError(f"{self.title()} has no energy")
        return float(energy_value(*self.energy_logs(xs, ys))[0])

    def _with_energies(self, recorded: Frames) -> Frames:
        """Return a run's frames with this network's energies in place of its surface's."""
        if self.has_arithmetic or not self.has_energy:
            return recorded
        states = recorded.states(range(len(recorded)), unknown=np.nan)
        xs = (state["x"].ravel() for state in states)
        batches = (np.array(list(islice(xs, 64))) for _ in chunks(len(recorded), 64))
        parts = [self.energy_logs(batch, None) for batch in batches]
        signs, logs = (frozen(np.concatenate(it)) for it in zip(*parts, strict=True))
        return replace(recorded, signs=signs, logs=logs)

    def weight_scale(self, convention: Convention, units: int) -> int:
        """Return the factor by which a convention shows weights, fields and thresholds."""
        return 1

    def energy_scale(
        self, convention: Convention, state: Array | None = None
    ) -> tuple[float, float]:
        """Return the factor and the offset that turn its energy into a convention's number.

        The offset is for `state`, or else for any state of ±1. None is the network's own scale.
        """
        return 1.0, 0.0

    def in_convention(self, trace: Trace, convention: Convention) -> Trace:
        """Return the trace with its energies as a convention prints them."""
        factor, offset = self.energy_scale(convention)
        if (factor, offset) == (1, 0):
            return trace
        at_cue = self.energy_scale(convention, trace.frames.state(0)["x"].ravel())[1]
        return replace(trace, record=trace.frames.rescaled(factor, offset, at_cue))
