"""From a project to its memory and its recall. The window, figures and commands all come here."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress, portion, silent
from bamstudio.memories.explain import shares, weight_frames
from bamstudio.memories.kernels import VectorKernel
from bamstudio.memories.layers import store
from bamstudio.memories.learning import LearningRule
from bamstudio.memories.loops import KernelForm, Stored
from bamstudio.memories.memory import BAM, Memory
from bamstudio.memories.methods import METHODS, PAPER_METHODS
from bamstudio.memories.model import Model
from bamstudio.memories.trace import Event, Side, Trace, energy_text, other
from bamstudio.memories.training import Training
from bamstudio.memories.verdict import (
    Ending,
    Verdict,
    reachable,
    reached_by,
    remedy,
    stable,
    verdict,
)
from bamstudio.project.cue import Cue
from bamstudio.project.document import LearnedVectors, Project
from bamstudio.project.pairs import Pairs
from bamstudio.project.records import Vectors
from bamstudio.results.memo import memo


@dataclass(frozen=True, eq=False)
class FittedMemory:
    """A memory, with the rows of the pair list that it holds, and any vectors that it learned."""

    memory: Memory
    rows: list[int]
    learned: LearnedVectors | None


@dataclass(frozen=True, eq=False)
class RecallRun:
    pairs: Pairs
    model: Model
    cue: Cue
    fitted: FittedMemory
    trace: Trace
    verdict: Verdict
    target: int  # the memory's pair that the cue came from, or else the one nearest to the end
    targets: dict[Side, Array]
    success: bool
    weight_frames: Array
    weights: Array  # each pair's share, from each of those frames on

    @property
    def memory(self) -> Memory:
        return self.fitted.memory

    @property
    def identity(self) -> tuple[object, ...]:
        """What makes this a new run to watch, rather than the last one adjusted."""
        return self.cue.pair, self.cue.side, self.cue.seed, self.model.method, self.model.seed

    def weights_index(self, frame: int) -> int:
        return int(np.searchsorted(self.weight_frames, frame, "right") - 1)

    def weights_at(self, frame: int) -> Array:
        return self.weights[self.weights_index(frame)]

    def summary(self) -> str:
        frames = self.trace.frames
        counts = {"sweep" if self.memory.one_layer else "half-step": int(frames.steps[-1])}
        if flips := int((frames.events == Event.FLIP).sum()):
            counts["flip"] = flips
        took = " and ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())
        return f"After {took}, E = {energy_text(frames.signs[-1], frames.logs[-1])}"

    def wrong(self, side: Side, state: Array) -> Array:
        """The cells of a state that have a value, and the wrong one."""
        has_target = side != self.cue.side or not self.model.trains  # or it seeks a prototype
        return has_target & (state != 0) & (np.abs(state - self.targets[side]) > 0.5)

    def reading(self, side: Side, state: Array) -> str | None:
        shown_side = side if self.model.wiring == "pairs" else "x"
        return self.pairs.reading(shown_side, state) if state.any() else None


class _AlreadyLearned(LearningRule):
    v: Vectors
    u: Vectors

    def learn(
        self, x: Array, y: Array, form_x: KernelForm, form_y: KernelForm, progress: Progress
    ) -> tuple[Stored, Stored]:
        if (self.v.shape[1], self.u.shape[1]) != (x.shape[1], y.shape[1]):
            raise InputError("The project's learned vectors do not fit its pairs")
        return store(self.v, form_x), store(self.u, form_y)


def fitted_memory_of(project: Project, progress: Progress = silent) -> FittedMemory:
    """The project's memory. While it trains, `progress` gets each `Training` so far."""
    # How a memory is run does not change what it stores.
    storing = project.model.replace(method="hill_climb", one_shot=False, seed=0)
    return _fitted(project.pairs, storing, saved=project.learned, progress=progress)


@memo()
def _fitted(
    pairs: Pairs, model: Model, *, saved: LearnedVectors | None, progress: Progress
) -> FittedMemory:
    rows = pairs.active()
    if not rows:
        what = "Switch on a pair" if pairs else "Add a pair, or import some"
        raise InputError(f"The memory is empty. {what}")
    names = [pairs.names[row] for row in rows]
    x, y = pairs.x.take(rows).stack(), pairs.y.take(rows).stack()
    if not (model.trains and all(isinstance(kernel, VectorKernel) for kernel in model.kernels)):
        return FittedMemory(model.build(x, y, names, progress), rows, None)

    y = x if model.wiring == "itself" else y
    digest = hashlib.sha256(repr((model.kernels, model.learning, x.shape, y.shape)).encode())
    digest.update(x.data)
    digest.update(y.data)
    if saved and saved.digest == digest.hexdigest():
        memory = BAM(model.kernel, model.kernel_y, _AlreadyLearned(v=saved.v, u=saved.u))
        return FittedMemory(memory.store(x, y, names), rows, saved)
    latest: list[Training] = []

    def watch(done: float, partial: Any = None) -> None:
        latest[:] = [partial] if partial else latest
        progress(done, partial)

    trained = model.build(x, y, names, watch)
    v, u, losses = latest[0].v, latest[0].u, tuple(latest[0].losses.tolist())
    return FittedMemory(
        trained, rows, LearnedVectors(digest=digest.hexdigest(), v=v, u=u, losses=losses)
    )


def recall_of(project: Project, progress: Progress = silent) -> RecallRun:
    fitted = fitted_memory_of(project, progress)
    return _recall(project.cue, project.model, project.pairs, fitted=fitted, progress=progress)


def comparison_of(project: Project, progress: Progress = silent) -> dict[str, RecallRun]:
    """The same cue under each of the paper's methods that applies, and the project's own."""
    fitted = fitted_memory_of(project, progress)
    methods = [
        name
        for name in METHODS
        if name in {*PAPER_METHODS, project.model.method} and not project.model.refusal(name)
    ]
    return {
        name: _recall(
            project.cue,
            project.model.replace(method=name),
            project.pairs,
            fitted=fitted,
            progress=portion(progress, index, len(methods)),
        )
        for index, name in enumerate(methods)
    }


def stability_of(run: RecallRun, rows: list[int], progress: Progress = silent) -> dict[int, bool]:
    """Whether each of these rows is stable. One that is switched off has nothing against it."""
    held = [row for row in rows if run.pairs.enabled[row]]
    places = np.searchsorted(run.fitted.rows, held)
    verdicts = stable(run.memory, run.model, places, progress).tolist() if held else []
    return dict.fromkeys(rows, True) | dict(zip(held, verdicts, strict=True))


@memo(size=5)
def _trace(cue: Cue, model: Model, pairs: Pairs, *, memory: Memory, progress: Progress) -> Trace:
    values = cue.values(pairs).ravel()
    return memory.run(cue.side, values, model.method, model.max_steps, model.seed, progress)


def _hint(
    cue: Cue, model: Model, pairs: Pairs, memory: Memory, target: int, success: bool, said: Verdict
) -> str:
    """What the verdict cannot know without the pair that the cue came from."""
    if cue.pair is not None and not pairs.enabled[cue.pair]:
        return f"The cue came from “{pairs.names[cue.pair]}”, which is switched off."
    if success:
        return ""
    name, answer = memory.names[target], other(cue.side)
    if not memory.one_layer and not model.one_shot and not model.trains:
        keys = memory.layers[answer].keys
        twin = next((n for n, key in enumerate(keys) if key == keys[target] and n != target), None)
        if twin is not None:
            return (
                f"“{name}” and “{memory.names[twin]}” have the same {answer}. Give each its own, "
                "tick One-shot, or set Layers to “x alone”."
            )
    if said.ending == Ending.STORED:
        return f"The cue came from “{name}”, but this pair pulled harder. {remedy(model)}"
    return ""


def _recall(
    cue: Cue, model: Model, pairs: Pairs, *, fitted: FittedMemory, progress: Progress
) -> RecallRun:
    memory = fitted.memory
    trace = _trace(cue, model, pairs, memory=memory, progress=progress)
    said = verdict(memory, model, trace)
    has_source = cue.pair is not None and pairs.enabled[cue.pair]
    target = fitted.rows.index(cue.pair) if cue.pair is not None and has_source else said.pair
    success = reached_by(memory, model, trace, target)
    if hint := _hint(cue, model, pairs, memory, target, success, said):
        said = replace(said, hint=hint)
    targets = {
        side: reachable(memory, model, side)[target].reshape(layer.shape)
        for side, layer in memory.layers.items()
    }
    frames, sides = weight_frames(memory, trace)
    weights = [
        shares(*memory.layers[side].weights(trace.frames.state(frame)[side].ravel()))
        for frame, side in zip(frames, sides, strict=True)
    ]
    return RecallRun(
        pairs, model, cue, fitted, trace, said, target, targets, success, frames, np.array(weights)
    )
