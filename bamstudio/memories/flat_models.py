"""Converts the flat model settings of projects before version 3, and of scripts from then."""

from typing import Any

_KINDS = {"pairs": "bam", "itself": "bam", "one_layer": "hopfield"}
_KERNEL_SETTINGS = ("kernel", "kernel_y", "learning", "binary", "cut")
_DEFAULTS = {"wiring": "pairs", "kernel": "rbf", "method": "hill_climb", "convention": "paper"}


def nested_model(flat: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of a `Model`. Unknown keys are kept, so that validation reports them."""
    model = _DEFAULTS | flat
    wiring = model.pop("wiring")
    settings = {name: model.pop(name) for name in _KERNEL_SETTINGS if name in model}
    name = wiring.get("kind") if isinstance(wiring, dict) else wiring
    if not isinstance(name, str) or name not in _KINDS:  # other networks take no kernel
        return {**model, "network": {"kind": wiring} if isinstance(wiring, str) else wiring}
    if name == "one_layer":
        settings.pop("kernel_y", None)
    return {**model, "network": {"kind": _KINDS[name], **settings}, "self_paired": name == "itself"}
