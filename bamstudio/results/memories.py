"""From a project to its memory."""

import hashlib
from dataclasses import dataclass

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress, chunks, silent
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Memory
from bamstudio.memories.rules.training import Training
from bamstudio.memories.trace import Side
from bamstudio.patterns.coding import compacted
from bamstudio.project.document import LearnedVectors, Project
from bamstudio.project.pairs import Pairs
from bamstudio.project.records import Patterns
from bamstudio.results.memo import memo


@dataclass(frozen=True, eq=False)
class FittedMemory:
    """A memory, with the rows of the pair list that it holds, and any vectors that it learned."""

    memory: Memory
    rows: list[int]
    learned: LearnedVectors | None


def fitted_memory_of(project: Project, progress: Progress = silent) -> FittedMemory:
    """The project's memory. While it trains, `progress` gets each `Training` so far."""
    model = project.model
    if reason := model.refusal():
        raise InputError(reason)
    # How a memory is run does not change what it stores.
    running = {"method": None, "one_shot": False, "convention": None}
    storing = model.replace(**running, seed=model.seed if model.cut else 0)
    return _fitted(
        project.pairs, storing, project.learned if model.trains else None, progress=progress
    )


@memo(size=5)
def _fitted(
    pairs: Pairs, model: Model, saved: LearnedVectors | None, *, progress: Progress
) -> FittedMemory:
    rows = pairs.active()
    if not rows:
        noun = model.memory().noun
        what = f"Switch on a {noun}" if pairs else f"Add a {noun}, or import some"
        raise InputError(f"The memory is empty. {what}")
    names = [pairs.names[row] for row in rows]
    stacks = [_stacked(side, pairs.side(side).take(rows), progress) for side in model.sides]
    x, y = stacks[0], stacks[-1]
    if not model.trains:
        return FittedMemory(model.build(x, y, names, progress), rows, None)
    digest = hashlib.sha256(repr((model.kernels, model.learning, x.shape, y.shape)).encode())
    for stack in (x, y):
        digest.update(stack.astype(np.float32, copy=False).data)
    if saved and saved.digest == digest.hexdigest():
        trained = Training(np.array(saved.losses), len(saved.losses), saved.v, saved.u)
        return FittedMemory(model.build(x, y, names, trained=trained), rows, saved)
    memory = model.build(x, y, names, progress)
    made = memory.training
    assert made
    losses = tuple(made.losses.tolist())
    learned = LearnedVectors(digest=digest.hexdigest(), v=made.v, u=made.u, losses=losses)
    return FittedMemory(memory, rows, learned)


@memo()
def _last_stack(side: Side) -> list[tuple[Patterns, Array]]:
    return []


def _stacked(side: Side, patterns: Patterns, progress: Progress) -> Array:
    """The patterns as one array. After an edit, only the rows that changed are read again."""
    last = _last_stack(side)
    before, stack = last[0] if last else (None, np.zeros(0))
    changed = None if before is None else patterns.changed_rows(before)
    if changed is None or len(changed) > len(patterns) // 4 + 1:
        stack = np.empty((len(patterns), *patterns.shape), np.int8)
        for part in chunks(len(patterns), max(1, 2**22 // patterns[0].size)):
            if part.start:
                progress(0)
            fresh = compacted(patterns.take(range(len(patterns))[part]).stack())
            if np.result_type(stack, fresh) != stack.dtype:  # the first greys
                narrow, stack = stack[: part.start], np.empty(stack.shape, np.float32)
                stack[: part.start] = narrow
            stack[part] = fresh
    elif changed:
        fresh = compacted(patterns.take(changed).stack())
        stack = stack.astype(np.result_type(stack, fresh))
        stack[changed] = fresh
    last[:] = [(patterns, stack)]
    return stack
