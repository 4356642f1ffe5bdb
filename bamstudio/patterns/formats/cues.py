"""Scaling cues as the stored patterns were scaled. No cue affects another."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.coding import is_bipolar
from bamstudio.patterns.formats.scale import number_scale, to_ink
from bamstudio.patterns.formats.source import Parsed, Source
from bamstudio.patterns.sets import Scale

_FEWEST_BITS = 16  # fewer zeros and ones could be dark greys by chance


def cue_scale(stored: Iterable[Array], scale: Scale, is_exported: bool = False) -> Scale:
    """Return the scale for reading cues, given the stored patterns and their own scale."""
    if all(map(is_bipolar, stored)):
        return replace(scale, stored="bits")
    return replace(scale, stored="greys", is_signed=scale.is_signed or is_exported)


def cues_to_ink(found: Parsed, source: Source, like: Scale | None) -> Array:
    """Return cues from −1 (off) to 1 (on). Numeric cues are scaled one by one, others together."""
    if not like or not like.stored or found.coding != "numbers":
        return to_ink(found, source)

    def alone(index: int, values: Array) -> Array:
        def place(at: int) -> str:
            return found.place(index * values.size + at) if found.place else f"pattern {index + 1}"

        cue, options = replace(found, values=values[None], place=place), source.options
        if like.stored == "greys" and not options.maximum and not (values < 0).any():
            if like.top and not _runs_to_one(values):
                options = options.replace(maximum=like.top)
            elif like.is_signed and not (values > 1).any():
                cue = replace(cue, coding="ink")
        return to_ink(cue, replace(source, options=options, scale=number_scale([cue], like)))

    return np.concatenate([alone(*it) for it in enumerate(found.values)])


def _runs_to_one(values: Array) -> bool:
    """Return whether a cue's greys run from 0 to 1, and not from 0 to a maximum such as 255."""
    has_fractions = ((values > 0) & (values < 1)).any()
    return not (values > 1).any() and bool(has_fractions or values.size >= _FEWEST_BITS)
