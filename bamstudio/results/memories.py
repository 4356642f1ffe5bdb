"""Cached functions that fit a project's memory to its stored patterns."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np

from bamstudio.core.errors import InputError
from bamstudio.core.memo import memo, remembered
from bamstudio.core.work import Progress, chance_to_cancel, chunks, silent
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Network
from bamstudio.memories.packing import Packing
from bamstudio.memories.rules.training import Training
from bamstudio.patterns.coding import compacted
from bamstudio.project.document import LearnedVectors, Project
from bamstudio.project.pairs import Pairs
from bamstudio.project.records import Patterns


@dataclass(frozen=True, eq=False)
class FittedMemory:
    """A fitted memory, with the rows of the pair list that it stores and any learned vectors."""

    memory: Network
    rows: list[int]
    learned: LearnedVectors | None


def fitted_memory_of(project: Project, progress: Progress = silent) -> FittedMemory:
    """Return the project's fitted memory. While it trains, `progress` gets each `Training`."""
    model = project.model
    if reason := model.refusal():
        raise InputError(reason)
    saved = project.learned if model.trains else None
    return _fitted(project.pairs, model.storing(), saved, progress=progress)


@memo(size=5)
def _fitted(
    pairs: Pairs, model: Model, saved: LearnedVectors | None, *, progress: Progress
) -> FittedMemory:
    rows = pairs.active()
    if not rows and model.needs_patterns:
        noun = model.network.stored_noun
        what = f"Switch on a {noun}" if pairs else f"Add a {noun}, or import some"
        raise InputError(f"The memory is empty. {what}")
    stored = pairs if len(rows) == len(pairs) else pairs.take(rows)
    names, sides = list(stored.names), [stored.side(side) for side in model.sides]
    stacks = [_packed(it).values.reshape(len(it), *it.shape) for it in sides]
    x, y = stacks[0], stacks[-1]
    if not model.trains:
        return FittedMemory(model.build(x, y, names, progress), rows, None)
    # Saved projects hold this digest, so its text must never change.
    described = model.network.kernels, dict(model.network)["learning"], x.shape, y.shape
    digest = hashlib.sha256(repr(described).encode())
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


@memo(size=2)
def _packed(patterns: Patterns) -> Packing:
    """Return the patterns as rows of one array. After an edit, only changed rows are read again."""
    for (before,), packing in remembered(_packed):
        changed = patterns.changed_rows(before)
        if changed and len(changed) <= len(patterns) // 4 + 1:
            fresh = compacted(patterns.take(changed).stack()).reshape(len(changed), -1)
            return packing.with_rows(changed, fresh).shared()
    stack = np.empty((len(patterns), *patterns.shape), "f4" if patterns.has_greys else "i1")
    for part in chunks(len(patterns), max(1, 2**22 // math.prod(patterns.shape))):
        chance_to_cancel()
        stack[part] = patterns.take(range(len(patterns))[part]).stack()
    return Packing(stack.reshape(len(stack), math.prod(patterns.shape))).shared()
