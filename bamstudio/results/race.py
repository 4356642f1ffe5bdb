"""Runs one cue under several models on one timeline, and says where and why the runs part."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, plural
from bamstudio.core.parts import Part
from bamstudio.core.work import Progress, portion, silent
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.explain import downhill_flips, listed
from bamstudio.memories.kernels import Kernel, VectorKernel
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import name_of, offered_models
from bamstudio.memories.rules import LearningRule
from bamstudio.memories.trace import Event, Outcome, energy_text, other, rises
from bamstudio.project.document import Project
from bamstudio.results.recall import RecallRun, recall_of

_LEAST_STEPS = 6  # that a race gives to a run that never settles


@dataclass(frozen=True)
class Parting:
    step: int  # 0 if no runs part
    headline: str
    reasons: tuple[str, ...] = ()  # what each of the two runs does in that step
    ending: str = ""  # why the one that fails ends where it does
    others: str = ""  # what the rest of the runs do
    advice: str = ""  # what to try in the window, if no runs part


@dataclass(frozen=True, eq=False)
class Race:
    """Several runs from one cue. They start each step together, and quick ones wait at its end."""

    what: str  # what differs between the runs
    offered: tuple[str, ...]  # each choice of `what` that gives several runs
    models: dict[str, Model]
    runs: dict[str, RecallRun]
    step_ends: Array  # the race's frame for the cue, and then for the end of each step
    frames: Array  # for each run, its own frame at each frame of the race
    parting: Parting

    @property
    def is_flip(self) -> Array:
        """A mask of the race's frames in which some run flips a unit."""
        runs = zip(self.runs.values(), self.frames, strict=True)
        flips = np.array([run.trace.frames.events[shown] == Event.FLIP for run, shown in runs])
        return (flips & (np.diff(self.frames, prepend=0) > 0)).any(axis=0)

    @property
    def places(self) -> Array:
        """The time of each frame of the race, counted in steps."""
        ends = self.step_ends
        return np.interp(np.arange(self.frames.shape[1]), ends, np.arange(len(ends)))


def _kinds_with(own: Part, family: type[Part]) -> list[Any]:
    """Return a family's classes, and that of `own`, which may be a network's unregistered step."""
    return list(dict.fromkeys([*family.members().values(), type(own)]))


def _other_methods(model: Model, run: RecallRun) -> dict[str, Model]:
    own, network = run.model.dynamics, model.network
    models = {}
    for kind in _kinds_with(own, Dynamics):
        if kind is type(own):
            models[own.title_in(network)] = model
        elif (
            kind.is_built_in()
            and kind.is_general
            and not (kind.keeps_greys or network.refusal(kind()))
        ):
            models[kind().title_in(network)] = model.replace(method=kind())
    return models


def _other_kernels(model: Model, run: RecallRun) -> dict[str, Model]:
    """Return the model under each usable kernel, by title, noting a change of learning rule."""
    settings, models = dict(run.model.network), {}
    if not isinstance(own := settings.get("kernel"), VectorKernel):
        return {}
    for kind in _kinds_with(own, Kernel):
        if kind is type(own):
            models[own.title()] = model
        elif kind.is_built_in() and issubclass(kind, VectorKernel):
            kernels = {"kernel": kind(), "kernel_y": None}
            changes = {name: it for name, it in kernels.items() if name in settings}
            other = model.changed(network=model.network.changed(**changes))
            title, rule = kind().title(), dict(other.network).get("learning")
            if not other.refusal() and not other.trains:  # training again would be slow
                if rule and rule != settings["learning"]:
                    title += f", {rule.label}"
                models[title] = other
    return models


def _other_rules(model: Model, run: RecallRun) -> dict[str, Model]:
    """Return the model under each usable learning rule, by label, noting a change of kernel."""
    network, models = model.network, {}
    if not isinstance(own := dict(network).get("learning"), LearningRule):
        return {}
    for rule in _kinds_with(own, LearningRule):
        if rule is type(own):
            models[rule.label] = model
        elif rule.is_built_in() and not rule.trains:
            other = model.changed(network=network.changed(learning=rule()))
            if not other.refusal() and other.network.is_binary <= network.is_binary:
                is_same = other.network.kernels == network.kernels
                models[rule.label if is_same else f"{rule.label}, linear"] = other
    return models


def _other_networks(model: Model, run: RecallRun) -> dict[str, Model]:
    named = {name: it.applied_to(model) for name, it in offered_models().items()}
    peers = {name: it for name, it in named.items() if it.cue_sides == model.cue_sides}
    return peers | {name_of(model) or "This model": model}


_ALTERNATIVES = {
    "method": _other_methods,
    "kernel": _other_kernels,
    "learning": _other_rules,
    "network": _other_networks,
}


def _timeline(runs: list[RecallRun], own: RecallRun) -> tuple[Array, Array]:
    """Return the `step_ends` and `frames` of a race.

    Another run that never settles is not followed for long: one last frame shows where it ends.
    """
    every = [run.trace.frames.step_ends for run in runs]
    followed = [it for it in runs if it is own or it.trace.outcome != Outcome.STEP_LIMIT]
    longest = max(map(len, every)) - 1
    steps = min(longest, max(_LEAST_STEPS, *(it.trace.frames.steps[-1] for it in followed)))
    ends = np.array([it[np.minimum(np.arange(steps + 1), len(it) - 1)] for it in every])
    lengths = np.diff(ends).max(axis=0)
    columns = [ends[:, :1]]
    for step, length in enumerate(lengths):
        columns.append(np.minimum(ends[:, [step]] + np.arange(1, length + 1), ends[:, [step + 1]]))
    if steps < longest:
        columns.append(np.array([it[-1:] for it in every]))
    return np.r_[0, lengths.cumsum()], np.hstack(columns)


def _end(run: RecallRun, step: int | Array) -> Array:
    """Return the last frame of a step, or of the run if it stops before then."""
    ends = run.trace.frames.step_ends
    return ends[np.minimum(step, len(ends) - 1)]


def _differs(first: RecallRun, second: RecallRun) -> Array:
    """Return whether two runs are in different states at the cue, and after each step."""
    steps = np.arange(max(len(it.trace.frames.step_ends) for it in (first, second)))
    paths = (it.trace.frames.states(_end(it, steps)) for it in (first, second))
    sides = first.memory.layers.keys() & second.memory.layers.keys()
    states = zip(*paths, strict=True)
    return np.array([any(np.abs(a[it] - b[it]).max() > 0.5 for it in sides) for a, b in states])


def _pulls(run: RecallRun, step: int, most: int = 2) -> str:
    """Return a clause on the target's pull and its rival's in a step, if pulls move this run."""
    memory, start = run.memory, int(_end(run, step - 1))
    if not memory.has_pulls or memory.trains or (memory.has_weights and not memory.is_hebbian):
        return ""
    if step > run.trace.frames.steps[-1]:
        return ""
    shares = np.abs(run.weights_at(start if memory.one_layer else start + 1))
    ranked = sorted(range(len(shares)), key=lambda it: (it != run.target, -shares[it]))[:most]
    named = [f"{listed(memory, [it])} has {shares[it]:.0%}" for it in ranked]
    rest = f", the rest {shares.sum() - shares[ranked].sum():.0%}" if len(shares) > 2 else ""
    return f"{' of the pull, '.join(named)}{rest}" if named[1:] else f"{named[0]} of the pull"


def _move(run: RecallRun, step: int) -> str:
    """Return a clause on how a run moves in a step that it takes."""
    frames, dynamics = run.trace.frames, run.model.dynamics
    flips = np.flatnonzero((frames.steps == step) & (frames.events == Event.FLIP))
    if len(flips):
        uphill = int(rises(frames.signs, frames.logs)[flips].sum())
        first = frames.units[frames.ends[flips[0] - 1]]
        first -= frames.on_y[flips[0]] * run.memory.layers["x"].units
        how = f"{uphill:,} uphill" if uphill else f"starting at unit {first + 1:,}"
        return f"It makes {plural(len(flips), 'flip')}, {how}"
    if tried := frames.candidates.get(step):
        winner = "one of them" if tried.winner else "none"
        return f"It tries random starts, and {winner} beats the first guess"
    if dynamics.tries_flips:
        return "It makes no flip"
    return f"{dynamics.opening.capitalize()} sets the whole layer"


def _account(run: RecallRun, step: int, is_one_memory: bool) -> str:
    """Return sentences on what a run does in a step, and on what holds it or draws it away."""
    frames, memory, end = run.trace.frames, run.memory, int(_end(run, step))
    if step > frames.steps[-1]:
        return f"It stopped after {memory.step_noun} {frames.steps[-1]}."
    side, states = frames.side(end), next(frames.states([end], unknown=np.nan))
    wrong = plural(int(run.wrong(side, states[side]).sum()), "unit")
    said = _move(run, step) + (f", leaving {wrong} wrong" if run.model.needs_patterns else "")
    if is_one_memory and memory.has_energy:
        said += f" at E = {energy_text(frames.signs[end], frames.logs[end])}"
        if (downhill := downhill_flips(memory, states, side)) == 0:
            said += ", where no single flip lowers E"
        elif downhill:
            said += f", where {plural(downhill, 'single flip')} would lower E"
            said += " further" if run.model.dynamics.tries_flips else ", but it never flips"
        pull = _pulls(run, step + 1, most=1)
        then = "Then" if memory.one_layer else f"Then, judged by this {side},"
        return f"{said}. {then} {pull}." if pull else f"{said}."
    said = f"{pulls}. {said}." if (pulls := _pulls(run, step)) else f"{said}."
    against = downhill_flips(memory, states | {side: run.targets[side]}, side)
    if against is None or not run.model.needs_patterns:
        return said
    fields = "the fields" if memory.one_layer else f"the fields from this {other(side)}"
    if against:
        return f"{said} Even at the target, {fields} would turn {plural(against, 'unit')} over."
    return f"{said} At the target, {fields} hold every unit."


def _ending(pair: dict[str, RecallRun], is_one_memory: bool) -> str:
    """Return sentences on where the first run that fails ends, or "" if both succeed."""
    (name, run), (_, rival) = sorted(pair.items(), key=lambda named: named[1].success)
    if run.success:
        return ""
    steps = plural(int(run.trace.frames.steps[-1]), run.memory.step_noun)
    said = f"✗ {name}, after {steps}: {run.verdict.text}."
    ends = [(it.trace.frames.signs[-1], it.trace.frames.logs[-1]) for it in (run, rival)]
    if is_one_memory and rival.success and run.memory.names and rises(*np.transpose(ends))[1]:
        said += " Its energy is lower than the target's, so the memory itself prefers it."
    return said


def _others(runs: dict[str, RecallRun], pair: dict[str, RecallRun], own: str) -> str:
    """Return a sentence on each run outside the pair: whose path it takes, or where it leaves."""
    said: dict[str, list[str]] = {}
    for name, run in runs.items():
        peers = [it for it in pair if pair[it].memory.one_layer == run.memory.one_layer]
        differs = {it: _differs(pair[it], run) for it in peers if name not in pair}
        if twin := next((it for it in differs if not differs[it].any()), None):
            said.setdefault(f"followed {twin} throughout", []).append(name)
        elif own in differs:
            when = f"{run.memory.step_noun} {differs[own].argmax()}"
            said.setdefault(f"left the path of {own} in {when}", []).append(name)
    return " ".join(f"{', '.join(names)} {account}." for account, names in said.items())


def parting_of(runs: dict[str, RecallRun], own: RecallRun, is_one_memory: bool) -> Parting:
    """Return where `own` parts from the run that is most telling to set against it.

    That is one that succeeds where `own` fails, or the reverse, or else one that ends elsewhere.
    """
    differs = {name: _differs(own, run) for name, run in runs.items() if run is not own}
    # One layer and two keep different time, so only their ends can be set against each other.
    is_alike = {name: runs[name].memory.one_layer == own.memory.one_layer for name in differs}
    rivals = [name for name, it in differs.items() if it[-1] or (it.any() and is_alike[name])]
    noun = own.memory.step_noun
    if not rivals:
        when = f"after every {noun}" if all(is_alike.values()) else "at the end"
        advice = "More noise" if own.success else "Less noise, or another kernel,"
        advice = advice if own.model.needs_patterns else "Another cue"
        if not differs:
            return Parting(0, "No other model can run on these patterns.")
        same = f"The runs are in the same state {when}."
        return Parting(0, same, advice=f"{advice} may part them.")

    def interest(name: str) -> tuple[bool, ...]:
        settles = runs[name].model.dynamics.comes_to_rest()
        return runs[name].success != own.success, settles, differs[name][-1], is_alike[name]

    rival = max(rivals, key=interest)
    pair = {name: run for name, run in runs.items() if run is own or name == rival}
    changes = np.flatnonzero(np.diff(differs[rival], prepend=False))  # they part, meet, part…
    step = int(changes[-1] if differs[rival][-1] else changes[0])
    meeting = "" if differs[rival][-1] else f", and meet again in {noun} {changes[1]}"
    headline = f"{' and '.join(pair)} part in {noun} {step}{meeting}."
    is_vote = not own.memory.one_layer and not any(it.model.keeps_greys for it in pair.values())
    if is_one_memory and is_vote and (pulls := _pulls(own, step)):
        headline += f" Both start from one first guess, a vote by kernel value, in which {pulls}."
    reasons = tuple(f"{name}: {_account(run, step, is_one_memory)}" for name, run in pair.items())
    others = _others(runs, pair, next(name for name in pair if name != rival))
    return Parting(step, headline, reasons, _ending(pair, is_one_memory), others)


def race_of(project: Project, progress: Progress = silent) -> Race:
    """Return the race that the project asks for or, if that has one run, the first with several."""
    own, runs = recall_of(project, progress), {}
    found = {what: find(project.model, own) for what, find in _ALTERNATIVES.items()}
    found = found if own.model.needs_patterns else {"method": found["method"]}
    offered = tuple(what for what in found if len(found[what]) > 1) or (list(found)[-1],)
    what = project.recall.compare if project.recall.compare in offered else offered[0]
    for n, (name, model) in enumerate(found[what].items()):
        with suppress(InputError):  # the patterns may be past another model's limits
            share = portion(progress, n, len(found[what]))
            is_own = model is project.model
            runs[name] = own if is_own else recall_of(project.replace(model=model), share)
    timeline = _timeline(list(runs.values()), own)
    parting = parting_of(runs, own, is_one_memory=what == "method")
    return Race(what, offered, found[what], runs, *timeline, parting)
