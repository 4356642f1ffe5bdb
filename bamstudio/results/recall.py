"""Cached functions that run a project's recall, compare models on it and suggest fixes."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, plural
from bamstudio.core.memo import memo
from bamstudio.core.work import Progress, portion, silent
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.explain import pull_shares
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import name_of, offered_models
from bamstudio.memories.networks import Network
from bamstudio.memories.networks.arithmetic.step import Step
from bamstudio.memories.rules import LearningRule
from bamstudio.memories.trace import Event, Side, Trace, energy_text
from bamstudio.memories.verdict import Ending, Verdict, reachable, reached_by, stable, verdict
from bamstudio.project.cue import UNKNOWN, Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs
from bamstudio.results.memories import FittedMemory, fitted_memory_of

_MAX_CELLS_TO_FIX = 2**24


@dataclass(frozen=True, eq=False)
class RecallRun:
    pairs: Pairs
    model: Model  # with its automatic choices made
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
    def memory(self) -> Network:
        return self.fitted.memory

    @property
    def identity(self) -> tuple[object, ...]:
        """The values that tell a new run, which is replayed, from an adjustment of the last."""
        return self.cue.pair, self.cue.side, self.cue.seed, self.trace.method, self.model.seed

    def step(self, frame: int) -> Step:
        return Step(self.memory, self.trace, frame, self.model.dynamics, self.model.convention)

    def weights_index(self, frame: int) -> int:
        return int(np.searchsorted(self.weight_frames, frame, "right") - 1)

    def weights_at(self, frame: int) -> Array:
        return self.weights[self.weights_index(frame)]

    def summary(self) -> str:
        frames = self.trace.frames
        counts = {self.memory.step_noun: int(frames.steps[-1])}
        if flips := int((frames.events == Event.FLIP).sum()):
            counts["flip"] = flips
        took = " and ".join(plural(n, noun) for noun, n in counts.items())
        energy = f", E = {energy_text(frames.signs[-1], frames.logs[-1])}"
        return f"After {took}{energy}" if self.memory.has_energy else f"After {took}"

    def wrong(self, side: Side, state: Array) -> Array:
        """Return a mask of the known units of a state that differ from the target."""
        has_target = side != self.cue.side or not self.model.trains  # else it finds a prototype
        return has_target & (state != 0) & (np.abs(state - self.targets[side]) > 0.5)

    def reading(self, side: Side, state: Array) -> str | None:
        shown_side = side if side in self.model.sides else "x"
        return self.pairs.reading(shown_side, state) if state.any() else None


def cue_state(cue: Cue, pairs: Pairs) -> Array:
    """Return the cue's values as an array for the memory, with NaN for each unknown unit."""
    values = cue.values(pairs)
    if cue.mask is not None:
        values[cue.mask == UNKNOWN] = np.nan
    return values


def recall_of(project: Project, progress: Progress = silent) -> RecallRun:
    fitted = fitted_memory_of(project, progress)
    return _recall(project.cue, project.model, project.pairs, fitted, progress=progress)


def _other_methods(model: Model) -> dict[str, Model]:
    own = model.dynamics
    kinds = [it for it in Dynamics.members().values() if it.is_built_in() or it is type(own)]
    methods = [own if it is type(own) else it() for it in kinds]
    refusal = model.network.refusal
    usable = [it for it in methods if it is own or not (it.keeps_greys or refusal(it))]
    return {it.title(): model.replace(method=it) for it in usable} or {own.title(): model}


def _other_rules(model: Model) -> dict[str, Model]:
    """Return the model under each usable learning rule, by label, noting a change of kernel."""
    network, models = model.network, {}
    if not isinstance(own := dict(network).get("learning"), LearningRule):
        return {network.label: model}
    for rule in LearningRule.members().values():
        if rule is type(own):
            models[rule.label] = model
        elif rule.is_built_in() and not rule.trains:
            other = model.changed(network=network.changed(learning=rule()))
            if not other.refusal():
                is_same = other.network.kernels == network.kernels
                models[rule.label if is_same else f"{rule.label}, linear"] = other
    return models


def _other_networks(model: Model) -> dict[str, Model]:
    named = {name: it.applied_to(model) for name, it in offered_models().items()}
    peers = {name: it for name, it in named.items() if it.sides == model.sides}
    return peers | {name_of(model) or "This model": model}


_ALTERNATIVES = {"method": _other_methods, "learning": _other_rules, "network": _other_networks}


def comparison_of(project: Project, progress: Progress = silent) -> dict[str, RecallRun]:
    """Return, by name, the cue's recall under each update rule, learning rule or network."""
    own, runs = recall_of(project, progress), {}
    current = project.model.replace(method=project.model.method or own.model.method)
    models = _ALTERNATIVES[project.recall.compare](
        current if project.recall.compare == "method" else project.model
    )
    for n, (name, model) in enumerate(models.items()):
        with suppress(InputError):  # the patterns may be past another model's limits
            share = portion(progress, n, len(models))
            is_own = model in (project.model, current)
            runs[name] = own if is_own else recall_of(project.replace(model=model), share)
    return runs


def suggested_fix_of(project: Project, progress: Progress = silent) -> tuple[str, Model] | None:
    """Return advice and a changed model that was tested to fix a failed recall, or None."""
    run = recall_of(project, progress)
    is_quick = not run.model.trains and run.memory.layers["x"].values.size <= _MAX_CELLS_TO_FIX
    has_source = run.cue.pair is not None and run.pairs.enabled[run.cue.pair]
    if run.success or run.verdict.ending == Ending.TIE or not is_quick:
        return None
    stacks = [it.values.reshape(it.count, *it.shape) for it in run.memory.layers.values()]
    cue, side = cue_state(run.cue, run.pairs).ravel(), run.cue.side
    for advice, model in project.model.suggested_fixes(run.memory):
        with suppress(InputError):  # it may be past that model's limits
            memory = model.build(stacks[0], stacks[-1], run.memory.names, portion(progress, 0, 1))
            tried = model.resolved(memory)
            trace = memory.run(side, cue, tried.method, tried.max_steps, tried.seed, progress)
            target = run.target if has_source else verdict(memory, tried, trace).pair
            if reached_by(memory, tried, trace, target):
                return advice, model
    return None


def stability_of(run: RecallRun, rows: list[int], progress: Progress = silent) -> dict[int, bool]:
    """Return whether each row's pattern is stable. A row that is switched off counts as stable."""
    held = [row for row in rows if run.pairs.enabled[row]]
    places = np.searchsorted(run.fitted.rows, held)
    verdicts = stable(run.memory, run.model, places, progress).tolist() if held else []
    return dict.fromkeys(rows, True) | dict(zip(held, verdicts, strict=True))


@memo(size=8)
def _recall(
    cue: Cue, model: Model, pairs: Pairs, fitted: FittedMemory, *, progress: Progress
) -> RecallRun:
    memory, state = fitted.memory, cue_state(cue, pairs).ravel()
    model, source = model.resolved(memory), None
    trace = memory.run(cue.side, state, model.method, model.max_steps, model.seed, progress)
    if cue.pair is not None and pairs.enabled[cue.pair]:
        source = fitted.rows.index(cue.pair)
    judged = verdict(memory, model, trace, source)
    if cue.pair is not None and source is None and judged.ending != Ending.TIE:
        judged = replace(
            judged, hint=f"The cue came from “{pairs.names[cue.pair]}”, which is switched off."
        )
    target = judged.pair if source is None else source
    success = judged.ending != Ending.TIE and reached_by(memory, model, trace, target)
    targets = {
        side: reachable(memory, model, side).values[target].reshape(layer.shape).astype(np.float32)
        for side, layer in memory.layers.items()
    }
    shown, pulls = memory.in_convention(trace, model.convention), pull_shares(memory, trace)
    return RecallRun(pairs, model, cue, fitted, shown, judged, target, targets, success, *pulls)
