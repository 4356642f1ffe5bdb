"""The model's choices that came with a bundled example, and were not made by the user.

They were tuned to the example's patterns, so they give way when other patterns are imported.
"""

from typing import Literal

from bamstudio.memories.model import Model

Inherited = tuple[Literal["kernel", "method"], ...]
BOTH: Inherited = ("kernel", "method")


def still_inherited(inherited: Inherited, before: Model, after: Model) -> Inherited:
    """Return the choices that a change of model has left alone."""
    is_same = {
        "kernel": (before.kernel, before.kernel_y) == (after.kernel, after.kernel_y),
        "method": before.method == after.method,
    }
    return tuple(name for name in inherited if is_same[name])


def for_new_patterns(model: Model, inherited: Inherited, photographs: bool = False) -> Model:
    """Return the model with its inherited choices at their defaults, as far as its others allow.

    One layer keeps its kind of kernel, which is what makes it Hopfield's network or Caputo's.
    """
    if model.refusal():
        return model
    changes: list[dict[str, object]] = [{"method": None}] if "method" in inherited else []
    if "kernel" in inherited and model.kernel is not None:
        usual = type(model.kernel)() if model.one_layer else None
        convention = model.convention if model.one_layer else None
        changes.append({"kernel": usual, "kernel_y": None, "convention": convention})
    for change in changes:
        if not (changed := model.replace(**change)).refusal():
            model = changed
    if photographs and inherited == BOTH and not model.keeps_greys:
        return Model(seed=model.seed)
    return model
