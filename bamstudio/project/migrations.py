"""Brings a file of an earlier format version up to date, so that it means what it meant."""

from collections.abc import Iterator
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


def _models(fields: Fields) -> Iterator[Any]:
    """Yield every model in a project's fields. One that was left out is added, as empty."""
    change = _member(_member(fields, "lesson"), "change")
    yield fields.setdefault("model", {})
    yield change.get("model")
    for study in _capacity_studies(fields):
        yield from models if isinstance(models := study.get("models"), list) else ()
    work = _member(fields, "aside")
    while work:
        yield work.get("model")
        work = _member(work, "earlier")


def _capacity_studies(fields: Fields) -> list[Fields]:
    owners = fields, _member(_member(fields, "lesson"), "change")
    return [_member(_member(owner, "experiments"), "capacity") for owner in owners]


def _member(fields: Fields, name: str) -> Fields:
    return value if isinstance(value := fields.get(name), dict) else {}


def _from_version_2(fields: Fields) -> None:
    """Version 2 had fixed defaults for three choices, and ignored a load beside given patterns."""
    fixed = {"kernel": {"kind": "rbf"}, "method": "hill_climb", "convention": "paper"}
    for model in _models(fields):
        if isinstance(model, dict):
            model.update(fixed | model)
    for study in _capacity_studies(fields):
        if study.get("patterns") == "given":
            for name in ("load", "load_from", "load_to", "load_step"):
                study.pop(name, None)
    aside = fields.get("mal_aside")
    mals = [fields.get("mal"), _member(_member(fields, "lesson"), "change").get("mal")]
    for mal in mals + (aside if isinstance(aside, list) else []):
        if isinstance(mal, dict):
            mal.pop("editing", None)  # which tab of the pad was on show is no longer saved


_STEPS = (_from_version_1, _from_version_2)  # the first leads from version 1 to version 2
VERSION = len(_STEPS) + 1


def migrated(fields: Fields, version: int) -> Fields:
    """A project's fields, not yet validated, changed in place from `version` to today's."""
    for step in _STEPS[version - 1 :]:
        step(fields)
    return fields
