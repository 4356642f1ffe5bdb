"""Turning a file's numbers into ink in [−1, 1]."""

from collections.abc import Callable

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.source import Source

_CODINGS = "patterns are coded −1 to 1, 0 to 1, or as greys from 0 to 255"
_FAINTEST_BYTE = 32  # numbers that never reach this are not greys out of 255


def _array_place(index: tuple[int, ...]) -> str:
    return f"pattern {index[0] + 1}"


def to_ink(
    numbers: Array,
    source: Source,
    place: Callable[[tuple[int, ...]], str] = _array_place,
    *,
    is_ink: bool = False,
) -> Array:
    """Scale a whole file's numbers by one coding. `is_ink` says that they need no scaling."""

    def refuse(wrong: Array, cause: str) -> None:
        if wrong.any():
            index = tuple(int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape))
            raise source.error(cause.format(float(numbers[index])), place(index))

    if numbers.dtype.kind == "f" and not source.allow_unknown:
        refuse(np.isnan(numbers), "an unknown unit (? or NaN) is allowed only in a cue")
    low, high = float(np.fmin.reduce(numbers, None)), float(np.fmax.reduce(numbers, None))
    misfit = "{:g} does not fit the other values; " + _CODINGS
    if is_ink or low < 0:
        if low < -1 or high > 1:
            refuse((numbers < -1) | (numbers > 1), misfit)
        return choose_ink(numbers.astype(np.float32), source)
    if not high > 1:
        top = 1
    elif numbers.dtype == np.uint8:
        top = 255
    elif numbers.dtype.name == "uint16" and high > 255:
        top = 65535
    else:
        refuse(numbers > 255, misfit)
        above = numbers > 1
        top = int(high) if high in (15, 16) else 255
        # A slip such as 11 among noughts and ones must not turn them all into faint greys.
        mostly_small = np.count_nonzero(above) * 2 <= np.count_nonzero(numbers > 0)
        if mostly_small or (top == 255 and high < _FAINTEST_BYTE):
            refuse(above, misfit)
    values = numbers.astype(np.float32)
    values /= top / 2
    values -= 1
    return choose_ink(values, source)


def choose_ink(values: Array, source: Source) -> Array:
    """Apply the choice of ink to a format that says for itself which cells are on."""
    if source.options.ink == "alpha":
        raise source.error("it has no transparency, so choose another ink than alpha")
    return -values if source.options.ink == "light" else values
