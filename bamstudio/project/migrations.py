"""Brings a file of an earlier format version up to date, so that it means what it meant."""

from typing import Any

Fields = dict[str, Any]


def _drop_unused_choices(fields: Fields) -> None:
    """Version 1 ran a one-layer model with Hebbian learning and one kernel, whatever it held."""
    work: Any = fields
    while isinstance(work, dict):
        model = work.get("model")
        if isinstance(model, dict) and model.get("wiring") == "one_layer":
            model.update(learning={"kind": "hebbian"}, kernel_y=None)
        work = work.get("aside" if work is fields else "earlier")


def _from_version_1(fields: Fields) -> None:
    _drop_unused_choices(fields)
    if isinstance(experiments := fields.get("experiments"), dict):
        experiments["follows_model"] = False  # its capacity study was always of its own kernels


_STEPS = (_from_version_1,)  # the first leads from version 1 to version 2
VERSION = len(_STEPS) + 1


def migrated(fields: Fields, version: int) -> Fields:
    """A project's fields, not yet validated, changed in place from `version` to today's."""
    for step in _STEPS[version - 1 :]:
        step(fields)
    return fields
