"""Converts between the numbers that users pass and the engine's values in [−1, 1].

The coding of each side is decided once, from the stored patterns. Cues and answers follow it.
A network of real states takes any finite numbers, and only bits are converted for it.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import MAX_VALUE, InputError
from bamstudio.core.work import chance_to_cancel, chunks
from bamstudio.patterns.cues import (
    NEAR_ZERO,
    check_not_negative,
    matched,
    may_run_from_zero,
)
from bamstudio.patterns.sets import Origins, PatternSet, Scale, check_titles

_CHUNK_CELLS = 2**17
_ROUNDING = 1e-6  # a value this far outside its range counts as the range's end
_LEAST_SPAN = 1e-3
_MOST_NOISY = 4  # noise does not take a cue from 0 to 1 past this


class _AsGiven(np.ndarray):
    """An array that is already in [−1, 1]. `origin` is the pattern set it came from, if any."""

    origin: PatternSet | None

    def __array_finalize__(self, parent: object) -> None:
        self.origin = getattr(parent, "origin", None)


def as_given(values: ArrayLike) -> Array:
    """Return the values marked as already in [−1, 1], even if none of them is negative."""
    return np.asarray(values).view(_AsGiven)


def as_numbers(values: ArrayLike, what: str) -> Array:
    """Return an array of numbers or bools. A masked value, or one missing in pandas, is NaN."""
    if isinstance(values, PatternSet):  # a reader has already put it in [−1, 1]
        given = values.values.view(_AsGiven)
        given.origin = values
        return given
    try:
        array = values if isinstance(values, _AsGiven) else np.asarray(values)
    except ValueError:
        raise InputError(f"{what}: the patterns differ in shape") from None
    if array.dtype.kind == "O" and hasattr(values, "to_numpy") and hasattr(values, "dtypes"):
        types = values.dtypes if array.ndim > 1 else [values.dtypes]
        if all(it.kind in "biuf" for it in types):  # nullable or mixed columns
            array = values.to_numpy(np.float64, na_value=np.nan)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what}: expected numbers or bools, not {array.dtype.name} values")
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        array = np.where(values.mask, np.nan, array)
    return array


@dataclass(frozen=True)
class Coding:
    """The range of values in which the user gave one layer's patterns.

    `scale` is "bits" for 0 and 1, "signs" for ±1, "unit" for greys from 0 to 1, and "signed" for
    other greys. If `real` is set, only bits are converted. `columns` are a DataFrame's names,
    `reading` is how the stored files were scaled, and `stored` holds the coded patterns.
    """

    scale: Literal["bits", "signs", "unit", "signed"] = "signed"
    real: bool = False
    columns: tuple[Hashable, ...] | None = None
    reading: Scale | None = field(default=None, compare=False, repr=False)
    stored: Array | None = field(default=None, compare=False, repr=False)

    def check_columns(self, cues: object, what: str) -> None:
        """Raise InputError if a table's columns differ from those that were stored."""
        names, read = _columns(cues), getattr(cues, "scale", None)
        if names is None and read is None:
            return
        known = self.reading.titles if self.reading else _titles(self.columns)
        if isinstance(read, Scale) or self.columns is None:
            check_titles(read.titles if isinstance(read, Scale) else _titles(names), known, what)
        if names is None or self.columns is None or len(names) != len(self.columns):
            return
        for place, (name, stored) in enumerate(zip(names, self.columns, strict=True), 1):
            if name != stored:
                raise InputError(
                    f"{what}: column {place} is {name!r}, but it was {stored!r} in fit. "
                    "Pass the same columns in the same order"
                )

    def encode(self, cues: Array, what: str) -> Array:
        """Return rows of cues as float32 in [−1, 1]. NaN stays, and no row affects another."""
        if isinstance(cues, _AsGiven):
            return self._encode(as_given(self.matched(cues.origin)) if cues.origin else cues, what)
        coded = self._encode(cues, what)
        if self.stored is None or not cues.size:
            return coded
        known, is_bool = self.reading, cues.dtype == bool
        if known:  # the patterns came from files, so these may be the files' own numbers
            is_open, is_recoded = may_run_from_zero(cues), self.scale != "signed" or is_bool
            if self.real and is_open.any():  # such as a picture's levels from 0 to 255
                _check_unscaled(cues[is_open], what)
            if known.is_photo and not known.is_light and self.stored.ndim == 3:
                check_not_negative(coded[~is_open], self.stored)
        elif self.scale in {"signed", "signs"} and not (self.real or is_bool):
            is_open, known = ~has_below(cues, 0) & cues.any(axis=1), Scale(is_signed=True)
            if is_recoded := self.scale == "signs":  # the negative of bits is another pattern
                is_open &= (cues % 1 > 0).any(axis=1)
        else:
            return coded
        origins = Origins(tops=np.where(is_open, is_recoded & ~has_below(cues, -_ROUNDING), np.nan))
        return matched(coded, origins, self.stored, known) if is_open.any() else coded

    def _encode(self, cues: Array, what: str) -> Array:
        if cues.dtype.kind == "b":
            return _signed(cues, -1.0 if not (self.real and self.scale == "unit") else 0.0)
        if not cues.size:
            return cues.astype(np.float32)
        is_real = self.real and (self.scale != "bits" or isinstance(cues, _AsGiven))
        low, high = _checked_range(cues, what, is_cue=True, real=is_real)
        coded = np.ascontiguousarray(cues, np.float32)
        if not is_real and (low < -1 or high > 1):
            coded = coded.clip(-1, 1)
        if is_real or self.scale == "signed" or isinstance(cues, _AsGiven):
            return coded
        if len(coded) == 1 and low <= -NEAR_ZERO and self.scale != "unit":
            return coded  # for one cue, the checks below would take longer than the recall
        has_negative = has_below(coded, -_ROUNDING)
        if (
            self.scale == "bits"
            and (coded[has_negative & ~has_below(coded, -NEAR_ZERO)] > 0.5).any()
        ):
            raise InputError(
                f"{what}: values dip just below 0, so it may be a noisy cue of 0 and 1, or run "
                "from −1 to 1. Clip it to [0, 1], or wrap it in as_given"
            )
        if self.scale == "unit" and (np.abs(coded[has_negative]) < 1).any():
            raise InputError(
                f"{what}: values run from {low:g} to {high:g}, but the stored greys run from 0 "
                "to 1. Put the cue on the same scale"
            )
        if has_negative.all():
            return coded
        return np.where(has_negative[:, None], coded, _from_unit_range(coded))

    def matched(self, cues: PatternSet) -> Array:
        """Return a set's values as rows, on the scale and with the ink of the stored patterns."""
        rows = cues.values.reshape(len(cues), -1)
        if self.stored is None or cues.is_real:
            return rows
        if self.scale == "unit" and self.real:  # the stored greys still run from 0
            return (matched(rows, cues.origins, _from_unit_range(self.stored), None) + 1) / 2
        return matched(rows, cues.origins, self.stored, self.reading)

    def decode(self, states: Array) -> Array:
        """Return grey states on the scale of the stored patterns."""
        return (states + 1) / 2 if self.scale == "unit" and not self.real else states


def encode_patterns(values: ArrayLike, what: str, real: bool = False) -> tuple[Array, Coding]:
    """Return patterns to store as a read-only copy in [−1, 1], and the coding that they had."""
    coded, coding = _encoded(as_numbers(values, what), what, real)
    is_scaled = isinstance(values, PatternSet) and not values.is_real
    reading = getattr(values, "scale", None) if is_scaled else None
    return coded, replace(coding, columns=_columns(values), reading=reading, stored=coded)


def _encoded(array: Array, what: str, real: bool) -> tuple[Array, Coding]:
    if array.size and all(map(is_bipolar, _chunks_of(array))):
        return frozen(np.array(array, np.int8, order="C")), Coding("signs", real)
    low, high = _checked_range(array, what, is_cue=False, real=real)
    if _ROUNDING**2 < high - low < _LEAST_SPAN and not (real or isinstance(array, _AsGiven)):
        raise InputError(
            f"{what}: values differ by at most {high - low:.2g}, which is too little to tell the "
            "patterns apart. Scale them to [0, 1] or [−1, 1]"
        )
    is_unsigned = low >= -_ROUNDING and high <= 1 + _ROUNDING and not isinstance(array, _AsGiven)
    if is_unsigned:
        recoded = compacted(_from_unit_range(array))
        if recoded.dtype == np.int8 and not (real and 0 < high < _LEAST_SPAN):
            return recoded, Coding("bits", real)
        if not real:
            return recoded, Coding("unit")
    if not real and (low < -1 or high > 1):
        array = array.clip(-1, 1)
    coded = compacted(np.asarray(array), copy=True)
    if coded.dtype == np.int8:
        return coded, Coding("signs", real)
    return coded, Coding("unit" if is_unsigned else "signed", real)


def _check_unscaled(cues: Array, what: str) -> None:
    if (high := np.nanmax(cues)) > _MOST_NOISY:
        raise InputError(
            f"{what}: values run up to {high:g}, but the stored files were scaled to [−1, 1]. "
            "Scale the cue to [0, 1], or wrap it in as_given"
        )


def _columns(table: object) -> tuple[Hashable, ...] | None:
    """Return the names of a DataFrame's columns, or of the entries in one of its rows."""
    axes = getattr(table, "axes", None)
    return tuple(axes[-1]) if axes else None


def _titles(names: Iterable[Hashable] | None) -> list[str]:
    return [str(name).strip().lower() for name in names or ()]


def _checked_range(array: Array, what: str, is_cue: bool, real: bool) -> tuple[float, float]:
    """Return the least and the greatest value that is not NaN."""
    if not array.size:
        return -1, 1
    low, high = float(array.min()), float(array.max())
    if np.isnan(low):
        if not is_cue:
            raise InputError(f"{what}: NaN marks an unknown unit, which only a cue may have")
        low, high = float(np.fmin.reduce(array, None)), float(np.fmax.reduce(array, None))
    if max(-low, high) > (MAX_VALUE if real else 1 + _ROUNDING):
        allowed = f"within ±{MAX_VALUE:g}" if real else "in [0, 1] or [−1, 1]"
        raise InputError(f"{what}: values run from {low:.7g} to {high:.7g}, but must lie {allowed}")
    return low, high


def real_numbers(values: ArrayLike, what: str) -> Array:
    """Return a read-only float32 copy of any finite numbers, which are never converted."""
    array = np.asarray(as_numbers(values, what))
    _checked_range(array, what, is_cue=False, real=True)
    return frozen(np.array(array, np.float32, order="C"))


def check_bounded(sides: Iterable[object], network: str) -> None:
    """Raise InputError if an array of coded patterns holds a number outside [−1, 1]."""
    for array in sides:
        if isinstance(array, np.ndarray) and array.dtype.kind == "f" and array.size:
            low, high = np.fmin.reduce(array, None), np.fmax.reduce(array, None)
            if max(-low, high) > 1:
                span = f"{low:.3g} to {high:.3g}".replace("-", "−")
                raise InputError(
                    f"{network} takes numbers from −1 to 1, but these run from {span}. "
                    "Choose Modern Hopfield, which takes any numbers, or scale them"
                )


def _signed(bools: Array, off: float) -> Array:
    return np.where(bools, np.float32(1), np.float32(off))


def _from_unit_range(array: Array) -> Array:
    """Return 2a − 1 as a new array."""
    coded: Array = np.array(array, np.float32 if array.dtype.kind == "f" else np.int8, order="C")
    coded *= 2
    coded -= 1
    return coded.clip(-1, 1, coded)


def _chunks_of(array: Array) -> Iterator[Array]:
    """Yield slices of a large array along its first axis, to keep temporary arrays small."""
    if array.size <= _CHUNK_CELLS:
        yield array
        return
    for part in chunks(len(array), max(1, _CHUNK_CELLS * len(array) // array.size)):
        chance_to_cancel()
        yield array[part]


def compacted(values: Array, copy: bool = False) -> Array:
    """Return a read-only array: int8 if it is bipolar, and otherwise float32."""
    is_small = all(map(is_bipolar, _chunks_of(values)))
    kind = np.int8 if is_small else np.float32
    return frozen(np.array(values, kind, order="C", copy=copy or None).view())


def binarise(values: Array, threshold: float = 0.0) -> Array:
    """Return +1 where a value is above the threshold, and −1 elsewhere."""
    return np.where(np.asarray(values) > threshold, np.float32(1), np.float32(-1))


def check_binarisable(values: Array, threshold: float = 0.0) -> None:
    """Raise InputError if binarising would leave several different patterns uniform."""
    rows = values.reshape(len(values), -1)
    low, high = rows.min(axis=1), rows.max(axis=1)
    for is_lost, side in ((high <= threshold, "off"), (low > threshold, "on")):
        lost = rows[is_lost & (low < high)]
        if len(lost) and (lost != lost[0]).any():
            raise InputError(
                f"Rounding greys to on and off would turn every unit {side} in {len(lost):,} "
                "different patterns. Stretch their contrast or choose a threshold, or use a "
                "network that keeps greys"
            )


def is_bipolar(values: Array) -> bool:
    sizes = np.abs(values)
    return not sizes.size or bool(sizes.min() == 1 == sizes.max())


def has_below(rows: Array, level: float) -> Array:
    """Return a mask of the rows that have any value below the level."""
    return (rows < level) @ np.ones(rows.shape[1], bool)  # twice as fast as `any` on short rows
