"""What every memory offers, and the part that names its network in a model."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self, cast

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.display import Displayed, progress_bar
from bamstudio.core.errors import InputError, PatternWarning, shape_text
from bamstudio.core.parts import Part
from bamstudio.core.work import Progress, chunks, silent
from bamstudio.memories import twins
from bamstudio.memories.batches import run_batch, runs_between_checks
from bamstudio.memories.conversion import EMPTY, coded_patterns, decoded, is_answered
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels import KernelLike, on_vectors
from bamstudio.memories.layers import KernelLayer
from bamstudio.memories.recorder import Noted, Recorder
from bamstudio.memories.rules import Hebbian, LearningRule
from bamstudio.memories.rules.training import Training
from bamstudio.memories.runs import CONVERGED, Ends, run_steps
from bamstudio.memories.stored import Stored
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import (
    Event,
    Frames,
    Outcome,
    Recalls,
    Side,
    Trace,
    energy_value,
    other,
    rescaled,
    score_energies,
)
from bamstudio.patterns.coding import Coding

MAX_STEPS = 100_000
Method = str | Dynamics
_OUTCOMES = list(Outcome)


def check_run(max_steps: int, seed: int) -> None:
    if not isinstance(max_steps, Integral) or not 1 <= max_steps <= MAX_STEPS:
        raise InputError(f"max_steps must be a whole number from 1 to {MAX_STEPS:,}")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise InputError("seed must be a whole number, 0 or more")


class Memory(Displayed, ABC):
    """A subclass owes `store`, `surface`, `lacks`, and the methods that describe it.

    `store`, `run` and `run_many` take patterns and flat cues that are already coded in [−1, 1].
    """

    one_layer: ClassVar[bool]
    noun: ClassVar[str]  # for one thing that it stores
    step_noun: ClassVar[str]
    kernels: tuple[KernelLike, ...] = ()
    learning: LearningRule = Hebbian()
    binary = False  # a unit that is off is 0, not −1
    has_real_states: ClassVar[bool] = False  # so it takes greys as they are
    training: Training | None = None  # what made its vectors, if it trained any

    def __init__(self) -> None:
        self.names: Sequence[str] = ()
        self.notes: list[str] = []  # what a user should know of the stored patterns
        self._layers: dict[Side, KernelLayer] = {}

    @abstractmethod
    def store(self, *patterns: Any, **options: Any) -> Self:
        """`fit` for each layer's coded patterns, with `notes` in place of warnings."""

    @abstractmethod
    def surface(self, side: Side, givens: Any, progress: Progress = silent) -> Surface:
        """The energy of one layer, while any other is held at each of `givens`."""

    @abstractmethod
    def lacks(self, ability: str) -> str | None:
        """Why it has no "flips", no "means" or no "answers" to choose among."""

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """The keywords that would make this memory afresh."""

    @abstractmethod
    def choices(self) -> dict[str, Any]:
        """The fields of a `Model` that describe this memory."""

    @abstractmethod
    def title(self) -> str:
        """A name for legends."""

    @abstractmethod
    def formula(self, convention: str | None = None) -> list[str]:
        """Its energy and what goes into it, a line each."""

    def method_for(self, grey_sides: Collection[Side]) -> str:
        """Return the update rule that suits this memory when these sides store greys."""
        return "hill_climb"

    @property
    def default_method(self) -> str:
        return self.method_for([side for side, layer in self._layers.items() if layer.is_grey])

    def is_feedforward(self, dynamics: Dynamics) -> bool:
        """Whether a run under this update rule is a single step."""
        return False

    def signed_sides(self, dynamics: Dynamics) -> list[Side]:
        """Return the sides that run on grey values under this rule, but are returned by sign."""
        return []

    @property
    def has_energy(self) -> bool:
        return True

    @property
    def has_weights(self) -> bool:
        """Whether it is a classical network, with `weights` that can be `damaged`."""
        return False

    @property
    def favours_bold(self) -> bool:
        """Whether a long stored vector draws a cue more than an equally near short one."""
        return any(on_vectors(kernel) and not kernel.on_distance for kernel in self.kernels)

    def energy_scale(
        self, convention: str | None, state: Array | None = None
    ) -> tuple[float, float]:
        """Return the factor and the offset that turn its energy into a convention's number.

        The offset is for `state`, or else for any state of ±1. None is the memory's own scale.
        """
        return 1.0, 0.0

    def in_convention(self, trace: Trace, convention: str | None) -> Trace:
        """Return the trace with its energies as a convention prints them."""
        factor, offset = self.energy_scale(convention)
        if (factor, offset) == (1, 0):
            return trace
        frames = trace.frames
        offsets = np.full(len(frames), offset)
        offsets[0] = self.energy_scale(convention, frames.state(0)["x"].ravel())[1]
        signs, logs = rescaled(frames.signs, frames.logs, factor, offsets)
        return trace.replace(frames=replace(frames, signs=signs, logs=logs))

    def book_energies(self, trace: Trace, whole: bool) -> Array:
        """Return each frame's energy as books print it. Scripts that users have copied call it."""
        frames = self.in_convention(trace, "whole" if whole else "book").frames
        return energy_value(frames.signs, frames.logs)

    def twinned(self, side: Side, dynamics: Dynamics) -> list[Stored] | None:
        """The cue's layer and then any other, if the compiled runs can take them."""
        return None

    @property
    def layers(self) -> dict[Side, KernelLayer]:
        if not self._layers:
            raise InputError(EMPTY)
        return self._layers

    def __repr__(self) -> str:
        call = ", ".join(f"{name}={value!r}" for name, value in self.arguments().items())
        shapes = " → ".join(shape_text(it.shape) for it in self._layers.values() if it.units)
        held = f"{len(self.names):,} {self.noun}{'s' * (len(self.names) != 1)} {shapes}".strip()
        return f"{type(self).__name__}({call})" + f" with {held}" * bool(self._layers)

    def unfitted(self) -> Self:
        return type(self)(**self.arguments())

    def refusal(self, method: Method | None) -> str | None:
        """Why a method cannot run on this memory, or None if it can."""
        try:
            return Dynamics.named(method or self.default_method).refusal(self)
        except InputError as error:
            return str(error)

    def _dynamics(self, method: Method | None, max_steps: int, seed: int) -> Dynamics:
        dynamics = Dynamics.named(method or self.default_method)
        if reason := dynamics.refusal(self):
            raise InputError(reason)
        check_run(max_steps, seed)
        return dynamics

    def run(
        self,
        side: Side,
        cue: Any,
        method: Method | None,
        max_steps: int,
        seed: int,
        progress: Progress = silent,
    ) -> Trace:
        """Recall from one flat state, in which NaN is an unknown unit."""
        dynamics, layers = self._dynamics(method, max_steps, seed), self.layers
        cues = layers[side].batch([cue])
        patterns = {name: layer.vectors for name, layer in layers.items() if layer.is_numeric}
        if noted := self._noted_run(cues, dynamics, int(max_steps), int(seed)):
            shape, outcome = layers["x"].shape, _OUTCOMES[noted.outcome]
            frames: Any = partial(self._noted_frames, noted, cues)
            return Trace(
                noted.end.reshape(shape), None, outcome, "x", dynamics.kind, patterns, frames
            )
        recorder = Recorder(layers["x"].shape, (0,) if self.one_layer else layers["y"].shape, side)
        scores = self.surface(side, None).scores(cues) if self.one_layer else [[math.nan] * 2]
        recorder.set(cues[0], np.array(scores), Event.CUE)

        def check(*_: object) -> None:
            progress(recorder.step / max_steps)

        steps = 1 if self.is_feedforward(dynamics) else max_steps
        ends, outcomes = self._finished(
            run_steps(self, side, cues, dynamics, steps, int(seed), check, recorder), dynamics
        )
        x, y = (layers[name].shown(ends[name][0]) if name in ends else None for name in ("x", "y"))
        outcome = _OUTCOMES[outcomes[0]]
        return Trace(x, y, outcome, side, dynamics.kind, patterns, self._frames(recorder.finish()))

    def _frames(self, recorded: Frames) -> Frames:
        """Return a run's frames with this memory's energies in place of its surface's."""
        return recorded

    def _noted_frames(self, noted: Noted, cue: Array) -> Frames:
        surface = cast(Any, self.surface("x", None))
        return self._frames(noted.frames(surface, cue, self.layers["x"].shape))

    def _noted_run(self, cue: Array, dynamics: Dynamics, max_steps: int, seed: int) -> Noted | None:
        """A whole run of one layer in the twin, if it is short enough to need no cancelling."""
        stored = self.twinned("x", dynamics) if self.one_layer else None
        if not stored or not runs_between_checks(stored[0].count, stored[0].units, dynamics):
            return None
        loops = twins.if_worthwhile(stored[0].units * 1e-5)
        return loops.run_noted(stored[0], cue, dynamics.twin, max_steps, seed) if loops else None

    def run_many(
        self,
        side: Side,
        cues: Any,
        method: Method | None,
        max_steps: int,
        seed: int,
        progress: Progress = silent,
    ) -> Recalls:
        """Recall from each flat state, keeping no traces."""
        dynamics = self._dynamics(method, max_steps, seed)
        steps = 1 if self.is_feedforward(dynamics) else int(max_steps)
        ends, outcomes = self._finished(
            self._run_batch(side, cues, dynamics, steps, int(seed), progress), dynamics
        )
        shown = {
            name: ends[name].reshape(len(cues), *layer.shape) if layer.units else list(ends[name])
            for name, layer in self.layers.items()
        }
        return Recalls(shown["x"], shown.get("y"), np.array(_OUTCOMES, "U10").take(outcomes))

    def _finished(self, ends: Ends, dynamics: Dynamics) -> Ends:
        states, outcomes = ends
        for side in self.signed_sides(dynamics):
            states[side] = np.sign(states[side])
        if self.is_feedforward(dynamics):
            outcomes[:] = CONVERGED
        return states, outcomes

    def _run_batch(
        self,
        side: Side,
        cues: Any,
        dynamics: Dynamics,
        max_steps: int,
        seed: int,
        progress: Progress,
    ) -> Ends:
        return run_batch(
            self, self.twinned(side, dynamics), side, cues, dynamics, max_steps, seed, progress
        )

    def energy_logs(self, xs: Any, ys: Any, to: Side = "y") -> tuple[Array, Array]:
        """The signs and logs of the energies of flat states, as the step to `to` sees them."""
        states, to = {"x": xs, "y": ys}, "x" if self.one_layer else to
        givens = None if self.one_layer else self.layers[other(to)].batch(states[other(to)])
        return score_energies(self.surface(to, givens).scores(self.layers[to].batch(states[to])))

    def ties(self, side: Side, cues: Array, method: Method | None) -> Array:
        """Which cues say nothing for one stored pattern over another."""
        layer, picks = self.layers[side], Dynamics.named(method or self.default_method).picks_stored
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

    def _recall(
        self, side: Side, cues: Any, many: bool, method: Method | None, max_steps: int, seed: int
    ) -> Any:
        states = self.layers[side].read(cues, many=many)
        dynamics = Dynamics.named(method or self.default_method)
        result: Trace | Recalls
        if many:
            with progress_bar("Recalling") as progress:
                result = self.run_many(side, states, dynamics, max_steps, seed, progress)
            result = replace(result, **decoded(self, result, side, dynamics))
        else:
            result = self.run(side, states[0], dynamics, max_steps, seed)
            result = self.as_returned(result, dynamics)
        tied = self.ties(side, states, dynamics)
        if tied.any() and (tied := tied & is_answered(result)).any():
            which = f"{tied.sum():,} of the cues give" if many else "The cue gives"
            message = f"{which} no evidence for any {self.noun}, so the answers tie"
            warnings.warn(f"{message}, and the one returned is arbitrary", PatternWarning, 3)
        return result

    def as_returned(self, trace: Trace, dynamics: Dynamics) -> Trace:
        """Return a trace from `run` with its final states in the user's coding."""
        changes = decoded(self, trace, trace.cue_side, dynamics)
        return trace.replace(**changes) if changes else trace

    def _energy(self, xs: Array, ys: Array | None) -> float:
        if not self.has_energy:
            raise InputError(f"{self.title()} has no energy")
        return float(energy_value(*self.energy_logs(xs, ys))[0])

    def _name(self, count: int, names: Sequence[str] | None) -> None:
        if count == 0:
            raise InputError(EMPTY)
        self.names = names or [f"{self.noun} {index + 1}" for index in range(count)]

    def _fit(self, *sides: tuple[Any, Coding]) -> Self:
        """Store each side's coded patterns in a copy, so that a fit that fails loses nothing."""
        with progress_bar("Learning") as progress:
            fitted = copy(self).store(*(patterns for patterns, _ in sides), progress=progress)
        for layer, (_, coding) in zip(fitted.layers.values(), sides, strict=True):
            layer.coding = coding
        self.__dict__ = fitted.__dict__
        for note in self.notes:
            warnings.warn(note, PatternWarning, stacklevel=3)
        return self


class OneLayerMemory(Memory):
    """A memory whose one layer goes on from the cue."""

    one_layer: ClassVar[bool] = True
    noun: ClassVar[str] = "pattern"
    step_noun: ClassVar[str] = "sweep"

    def fit(self, X: Any) -> Self:
        """Store the patterns, which the first axis of `X` counts."""
        return self._fit(coded_patterns(X, "X", real=self.has_real_states))

    def recall(
        self, x: Any, method: Method | None = None, max_steps: int = 100, seed: int = 0
    ) -> Trace:
        """Recall from the cue `x`, in which NaN is an unknown unit. `max_steps` counts sweeps."""
        return self._recall("x", x, False, method, max_steps, seed)

    def recall_many(
        self, x: Any, method: Method | None = None, max_steps: int = 100, seed: int = 0
    ) -> Recalls:
        """What `recall` gives for each cue, on all cores and without the traces."""
        return self._recall("x", x, True, method, max_steps, seed)

    def energy(self, x: Any) -> float:
        return self._energy(self.layers["x"].read(x, many=False), None)


class Network(Part):
    """How a model's layers are wired. A subclass owes `memory`."""

    noun: ClassVar[str] = "network"
    sides: ClassVar[tuple[Side, ...]] = ("x",)  # of the pairs that it stores
    takes: ClassVar[tuple[str, ...]] = ()  # which of a model's kernels and rules

    @abstractmethod
    def memory(self, model: Any) -> Memory:
        """The empty memory that a `Model` describes."""

    def layer_patterns(self, x: Any, y: Any) -> tuple[Any, ...]:
        """What each layer stores."""
        return (x,)
