"""Tracks the model's choices that were inherited from a bundled example, not made by the user.

They were tuned to the example's patterns, so they are reset when other patterns are imported.
"""

from typing import Literal

from bamstudio.memories.kernels import on_vectors
from bamstudio.memories.model import Model
from bamstudio.project.pairs import Pairs

Inherited = tuple[Literal["kernel", "method"], ...]
BOTH: Inherited = ("kernel", "method")


def _kernels(model: Model) -> list[object]:
    return [dict(model.network).get(name) for name in ("kernel", "kernel_y")]


def still_inherited(inherited: Inherited, before: Model, after: Model) -> Inherited:
    """Return those inherited choices that are the same in both models."""
    is_same = {
        "kernel": _kernels(before) == _kernels(after),
        "method": before.method == after.method,
    }
    return tuple(name for name in inherited if is_same[name])


def for_new_patterns(model: Model, inherited: Inherited, photographs: bool = False) -> Model:
    """Return the model with its inherited choices reset to defaults, where it can still run."""
    if model.refusal():
        return model
    if "method" in inherited:
        model = model.replace(method=None)
    if "kernel" in inherited:
        changed = model.changed(network=model.network.for_new_patterns(), method=model.method)
        model = model if changed.refusal() else changed
    if photographs and inherited == BOTH and not model.keeps_greys and model.network.is_built_in():
        return Model(seed=model.seed)
    return model


def for_more_patterns(model: Model, inherited: Inherited) -> Model:
    """Return the model with an inherited kernel width reset, since it may blend added patterns.

    A kernel with no width, such as Kosko's, is the point of its example, so it is kept.
    """
    if "kernel" not in inherited or model.refusal():
        return model
    has_width = any(on_vectors(it) and it.on_distance for it in model.network.kernels)
    return for_new_patterns(model, ("kernel",)) if has_width else model


def gains_greys(before: Pairs, after: Pairs) -> bool:
    """Return whether an edit has put grey values on a side that held only ±1."""
    for old, new in ((before.x, after.x), (before.y, after.y)):
        rows = new.changed_rows(old)
        if rows and new.take(rows).has_greys and not old.has_greys:
            return True
    return False
