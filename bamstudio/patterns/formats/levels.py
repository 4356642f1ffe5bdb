"""Turning the numbers of an import into ink in [−1, 1], on one scale."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.source import Found, Scale, Source

_MISFIT = (
    "{:g} does not fit the other values, which may run from −1 to 1, 0 to 1, or 0 to 255. For "
    "other greys, give “maximum”; if it is no unit, title its column “name” or “label”"
)
_FAINTEST_BYTE = 32  # numbers that never reach this are not greys out of 255


def full_scale(peak: float) -> float:
    """The top of the smallest usual range that holds a level, unless most of it would go unused."""
    top = next((2**bits - 1 for bits in (8, 12, 16, 24, 31, 32) if peak < 2**bits), peak)
    return peak if 255 < peak < top / 4 else top


def _refuse(wrong: Array, cause: str, found: Found, source: Source) -> None:
    if wrong.any():
        at = int(wrong.argmax())
        place = found.place(at) if found.place else f"pattern {at // wrong[0].size + 1}"
        raise source.error(cause.format(float(found.values.flat[at])), place)


def number_scale(files: Iterable[tuple[Found, Source]], scale: Scale) -> Scale:
    """The scale, widened to hold the numbers of all these files."""
    peak, highest = max(scale.top, 1), None
    for found, source in files:
        numbers = found.values
        if found.coding != "numbers" or source.options.maximum:
            continue
        if np.fmin.reduce(numbers, None) < 0:
            scale = replace(scale, is_signed=scale.is_signed or bool((abs(numbers) < 1).any()))
        elif (high := float(np.fmax.reduce(numbers, None))) > peak:
            peak, highest = high, (found, source)
    if highest is None:
        return scale
    numbers = highest[0].values
    if numbers.dtype.name != "uint16":
        _refuse(numbers > 255, _MISFIT, *highest)
    # A slip such as 11 among noughts and ones must not turn them all into faint greys.
    is_slip = np.count_nonzero(numbers > 1) * 2 <= np.count_nonzero(numbers > 0)
    if (is_slip and numbers.dtype != np.uint8) or (peak < _FAINTEST_BYTE and peak not in (15, 16)):
        _refuse(numbers > 1, _MISFIT, *highest)
    return replace(scale, top=peak if peak in (15, 16) else full_scale(peak))


def to_ink(found: Found, source: Source) -> Array:
    """A file's values in [−1, 1], with the chosen ink as +1."""
    options, scale = source.options, source.scale
    if found.coding == "picture":
        return found.values
    if options.ink == "alpha":
        raise source.error("it has no transparency, so choose another ink than alpha")
    if options.maximum and found.coding != "numbers":
        raise source.error("it has no greys to scale, so leave out “maximum”")
    values = found.values.astype(np.float32)
    if not source.allow_unknown and found.values.dtype.kind == "f":
        cause = "an unknown unit (? or NaN) is allowed only in a cue"
        _refuse(np.isnan(values), cause, found, source)
    low, high = (float(it.reduce(found.values, None)) for it in (np.fmin, np.fmax))
    is_signed = found.coding != "numbers" or low < 0
    if scale.is_signed and high <= 1:
        is_signed = is_signed or bool(((values > 0) & (values < 1)).any())
    top = options.maximum or (scale.top if high > 1 and not is_signed else 1)
    if max(high, -low) > top:
        cause = f"{{:g}} is past the maximum of {top:g}" if options.maximum else _MISFIT
        _refuse(abs(values) > top, cause, found, source)
    values /= top if is_signed else top / 2
    values -= 0 if is_signed else 1
    return -values if options.ink == ("dark" if found.is_light else "light") else values
