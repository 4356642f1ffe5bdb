"""Puts cues on the scale and gives them the ink of the stored patterns.

`_readings` lists what a cue may mean, and `_chosen` takes the reading that best fits a stored
pattern. Each cue is judged alone, and on its known units.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import chunks
from bamstudio.patterns.sets import Origins, Scale

_MOST_COMPARED, _AT_ONCE = 1_000, 256
_SMALLEST_GRID = 7
_EXACT, _CLOSE = 1e-5, 0.25  # misfits
_CLEAR_LEAD = 4  # a reading with this many times the best misfit is no rival
_LONG_ODDS = 1e4  # against a reading that only a near copy of a pattern can justify
_RARE = 2  # how many times better an unusual reading must fit
NEAR_ZERO = 0.25  # a cue from 0 to 1 may well dip this far below 0
_MEAN_DIP, _OVERSHOOT = 0.35, 0.5  # how far noise may take it below 0, and above its top


@dataclass(frozen=True, eq=False)
class _Reading:
    """What the cues may mean. `doubt` multiplies each misfit, and is inf where it cannot apply."""

    text: str
    rows: Array
    doubt: Array | float = 1.0
    gain: Array | float = 1.0  # the rows are judged as if they were this much stronger


def matched(cues: Array, origins: Origins, stored: Array, known: Scale | None) -> Array:
    """Return rows of cues as the stored patterns, which were read with `known`, would have them."""
    if not len(stored):  # as with given weights
        return cues
    sample = _sample(stored)
    rows = _chosen(_readings(cues, origins, sample, known), sample)
    if origins.reread and sample.shape[3:] == (3,):
        _refuse_lost_colour(rows.reshape(len(rows), -1, 3), sample.reshape(len(sample), -1, 3))
    return rows


def may_run_from_zero(cues: Array) -> Array:
    """Return a mask of the rows whose negative values, if any, could be noise about 0."""
    is_negative = cues < 0
    return cues.sum(axis=1, where=is_negative) >= -_MEAN_DIP * is_negative.sum(axis=1)


def check_not_negative(cues: Array, stored: Array) -> None:
    """Raise InputError if a signed cue has white as +1, and the stored photographs dark."""
    for part in chunks(len(cues), _AT_ONCE):
        same, other = (_misfits(it * cues[part], _sample(stored)).min(axis=1) for it in (1, -1))
        if (_chance(cues) * other < same).any():
            raise InputError(
                "The cue is the negative of a stored photograph, in which dark is +1. Give its "
                "pixels from 0 to 1, or wrap it in as_given to cue with the negative"
            )


def _chance(cues: Array) -> float:
    """Return how many times better a wrong reading of so few units may fit by luck."""
    return 1 + 4 / math.sqrt(cues.shape[1])


def _are_grids(stored: Array) -> bool:
    """Return whether the patterns are grey grids that are large enough to be scans."""
    return stored.ndim == 3 and min(stored.shape[1:]) >= _SMALLEST_GRID


def _sample(stored: Array) -> Array:
    return stored[:: len(stored) // _MOST_COMPARED + 1]


def _refuse_lost_colour(cues: Array, stored: Array) -> None:
    """Raise InputError if a grey cue is near one colour picture, but shows another's brightness."""
    from bamstudio.patterns.regions import LUMINANCE

    greys = (stored @ LUMINANCE)[..., None]
    for cue in cues[~(np.ptp(cues, axis=2) > 0).any(axis=1)]:
        nearest = {np.nansum((it - cue) ** 2, axis=(1, 2)).argmin() for it in (stored, greys)}
        if len(nearest) > 1:
            raise InputError(
                "The cue is grey, and without its colour it is nearer to another stored picture. "
                "Use a cue in colour, or store the pictures without colour"
            )


def _readings(
    cues: Array, origins: Origins, stored: Array, known: Scale | None
) -> Iterator[_Reading]:
    """Yield each scale of the cues with each ink that it may have."""
    own, like = origins.scale or Scale(), known or Scale()
    chance = _chance(cues)
    is_fixed = origins.is_ink_chosen or stored.shape[3:] == (3,)
    is_picture = own.kind or own.is_rgb_array
    is_grid = _are_grids(stored)
    if origins.reread and not known:  # `.values` of dark pictures were taken to run from 0 to 1
        yield _Reading("from 0 to 1", 2 * cues - 1, _where(~(cues < 0).any(axis=1), chance))
    if origins.reread and not (like.kind or like.is_rgb_array) and np.mean(abs(stored) < 0.9) > 0.7:
        known = like = replace(own, kind="grey", is_light=True)  # the numbers of photographs
    if origins.reread:
        scales = _as_pictures(cues, origins.reread, own, known, chance)
        if not is_fixed and is_grid and np.median(stored) < -0.8:  # marks on clean paper
            tones = origins.reread(replace(own, kind="grey"))
            yield _as_faint_marks(tones.reshape(cues.shape), stored.shape[1:], chance)
    else:
        scales = _as_numbers(cues, origins, stored, known, chance)
    for reading, is_pixels in scales:
        # The doubt of the reading as it stands, and that of its negative.
        if is_fixed or not is_pixels:
            same, other = 1.0, math.inf
        elif own.symbols:  # the rarer one was taken for ink, which need not be so in one letter
            settled = {like.symbols: (1, math.inf), like.symbols[::-1]: (math.inf, 1)}
            same, other = settled.get(own.symbols, (1, chance))
        elif like.is_photo and (origins.reread or not is_picture):  # an array's 1 is white
            same, other = (1, _RARE * chance)[:: 1 if origins.reread or like.is_light else -1]
        elif is_picture or like.kind or like.is_rgb_array:
            same, other = 1, chance
        elif origins.scale:  # a table of bits has no negative, but greys may be a scan
            is_scan = is_grid and (own.top or np.any(abs(stored) < 1))
            same, other = 1, _RARE * chance if is_scan else math.inf
        else:  # an array may be a picture, and the stored one its `.values`, in which dark is +1
            is_large = like.is_signed and stored[0].size >= _SMALLEST_GRID**2
            same, other = 1, _RARE * chance if is_large else math.inf
        yield replace(reading, doubt=reading.doubt * same)
        if other < math.inf:
            text = f"{reading.text}, as a negative"
            yield _Reading(text, -reading.rows, reading.doubt * other, reading.gain)
        if like.kind == "marks" and not own.kind and is_grid and other < math.inf:
            yield _as_faint_marks(reading.rows, stored.shape[1:], reading.doubt * chance)


def _as_pictures(
    cues: Array, reread: Callable[[Scale], Array], own: Scale, known: Scale | None, chance: float
) -> Iterator[tuple[_Reading, bool]]:
    """Yield pictures as the stored ones were read, and drawings with their tones untouched too."""
    like = known if known and known.kind else own
    rows = reread(like).reshape(len(cues), -1) if like is known else cues
    if rows.shape != cues.shape:
        like, rows = own, cues
    yield _Reading("as a picture", rows), True
    if like.kind == "marks":
        tones = reread(replace(like, kind="grey")).reshape(cues.shape)
        yield _Reading("with its own tones", tones, chance if known and known.kind else 1), True


def _as_numbers(
    cues: Array, origins: Origins, stored: Array, known: Scale | None, chance: float
) -> Iterator[tuple[_Reading, bool]]:
    """Yield the numbers as they are, and running from 0 to each top that could be theirs."""
    read = np.broadcast_to(np.float32(origins.tops), len(cues))[:, None]
    numbers = np.where(read > 0, (cues + 1) / 2 * read, cues)
    peaks = np.fmax.reduce(numbers, axis=1, initial=0) - 1e-3
    lows, is_bits = np.fmin.reduce(numbers, axis=1, initial=0), bool((abs(stored) == 1).all())
    is_open = may_run_from_zero(numbers) & (peaks <= np.maximum(read[:, 0], 1) + _OVERSHOOT)
    usual = None  # the stored table's top, with 0 for signed numbers
    if known and not known.kind and (origins.scale or known.is_signed):
        usual = 0 if known.is_signed and not is_bits else known.top or 1
    if (is_literal := ~is_open | (lows < (0 if is_bits else -NEAR_ZERO))).any():
        doubt = _where(is_literal, chance**2 if (usual or 0) > 1 else 1)
        yield _Reading("from −1 to 1", cues, doubt), bool(origins.scale)
    if (is_faint := is_open & (lows < 0)).any():
        sizes = np.sqrt(np.nanmean(cues[is_faint] ** 2, axis=1, keepdims=True))
        gain = np.ones((len(cues), 1))
        gain[is_faint] = np.sqrt(np.mean(stored**2)) / (sizes + _EXACT)
        yield _Reading("faintly from −1 to 1", cues, _where(is_faint, chance), gain), False
    # A cue likely runs to 1 if it has fractions beside bytes, or zeros that the stored greys lack.
    has_fractions = (abs(numbers - numbers.round()) > 1e-3).any(axis=1)
    is_unit = (peaks <= 1) & has_fractions & ((usual or 0) > 1)
    is_unit |= ((numbers == 0).sum(axis=1) > 1) & (lows == 0) & (usual == 0 and stored.all())
    # An array is on the stored scale, unless another fits better than luck could make it.
    unusual = chance**2 if origins.scale else chance * _LONG_ODDS ** (2 / cues.shape[1])
    tops = [*np.unique(read[is_open]).tolist(), usual or 1, 1, 0]
    tops += [16, 255] if origins.scale else []
    for top in dict.fromkeys(tops):
        fits = is_open & (peaks <= (top or 1) + _OVERSHOOT) & bool(top or not is_bits)
        if fits.any():
            text = f"from 0 to {top:g}" if top else "from −1 to 1"
            doubt = _where(fits, 1 if usual in (None, top) else unusual)
            doubt[is_unit & fits] = 1 if top == 1 else chance**2
            doubt[(peaks <= 1) & (top > 1) & (is_unit | (top != usual))] *= _LONG_ODDS
            doubt *= _RARE * chance if known and known.kind and not top else 1
            rows = (numbers / (top / 2) - 1 if top else numbers).clip(-1, 1)
            yield _Reading(text, np.where(read == top, cues, rows), doubt), top > 0


def _as_faint_marks(tones: Array, shape: tuple[int, ...], doubt: Array | float) -> _Reading:
    """Return cues measured against their own paper, unless they are strong marks on a pure one."""
    from bamstudio.patterns.paper import Page  # which the window does not load at its start

    rows, contrast = tones.copy(), np.ptp(tones, axis=1)
    is_faint = np.isfinite(doubt) & (contrast > 0.1)
    is_faint &= (abs(np.median(rows, axis=1)) < 0.97) | (contrast < 1.2)
    for at in np.flatnonzero(is_faint):
        rows[at] = 2 * Page((rows[at].reshape(*shape, 1) + 1) / 2).faint_marks().ravel() - 1
    return _Reading("as faint marks", rows, _where(is_faint, doubt))


def _where(applies: Array | np.bool, doubt: Array | float) -> Array:
    return np.where(applies, doubt, np.inf)


def _chosen(readings: Iterable[_Reading], stored: Array) -> Array:
    """Return the best reading of each cue. Raise InputError if a rival fits another pattern."""
    options = list(readings)
    count = len(options[0].rows)
    doubts = np.array([np.broadcast_to(it.doubt, count) for it in options])
    misfits, nearest = np.zeros(doubts.shape), np.zeros(doubts.shape, int)
    in_doubt = np.isfinite(doubts) & (np.isfinite(doubts).sum(axis=0) > 1)
    for index, reading in enumerate(options):
        doubted = np.flatnonzero(in_doubt[index])
        for at in (doubted[part] for part in chunks(len(doubted), _AT_ONCE)):
            rows = reading.rows[at] * np.broadcast_to(reading.gain, (count, 1))[at]
            table = _misfits(rows, stored)
            if _are_grids(stored):
                table = np.sqrt(table * (_misfits(_uncovered(rows, stored), stored) + table / 20))
            misfits[index, at], nearest[index, at] = table.min(axis=1), table.argmin(axis=1)
    scores = np.maximum(misfits, _EXACT) * doubts
    best = scores.argmin(axis=0), np.arange(count)
    is_rival = (scores < _CLEAR_LEAD * scores[best]) & (misfits < _CLOSE) & (doubts <= doubts[best])
    is_rival &= (nearest != nearest[best]) & (misfits[best] > _EXACT)
    if is_rival.any():
        cue, rival = np.argwhere(is_rival.T)[0]
        raise InputError(
            f"{f'Cue {cue + 1:,}' if count > 1 else 'The cue'} could run "
            + " or ".join(sorted((options[it].text for it in (best[0][cue], rival)), key=len))
            + ", and each is near another stored pattern. Give it from −1 to 1 (in Python, wrap "
            "it in as_given), or choose its ink or maximum"
        )
    rows = np.empty(options[0].rows.shape, np.float32)
    for index, reading in enumerate(options):
        rows[best[0] == index] = reading.rows[best[0] == index]
    return rows


def _uncovered(cues: Array, stored: Array) -> Array:
    """Return the cues without their rows and columns of one tone, which may be a cover."""
    grids = cues.reshape(-1, *stored.shape[1:])
    tone = np.ptp(grids, (1, 2), keepdims=True) / 40
    is_flat = (np.ptp(grids, 1, keepdims=True) < tone) | (np.ptp(grids, 2, keepdims=True) < tone)
    return np.where(is_flat, np.nan, grids).reshape(cues.shape)


def _misfits(cues: Array, stored: Array) -> Array:
    """Return how badly each cue fits each pattern, from 0 for a copy to about 1 for no likeness.

    Correlation ignores a change of lighting, and distance serves for nearly uniform patterns.
    Lost contrast counts too, or else a reading that leaves the cue blank would often win.
    """
    known, patterns = ~np.isnan(cues), stored.reshape(len(stored), -1).T.astype(float)
    weights = known / np.maximum(known.sum(axis=1, keepdims=True), 1)
    cues = np.nan_to_num(cues).astype(float)
    mean, square = ((weights * it).sum(axis=1, keepdims=True) for it in (cues, cues**2))
    means, squares = (weights[: 1 if known.all() else None] @ it for it in (patterns, patterns**2))
    spread, spreads = np.sqrt(abs(square - mean**2)), np.sqrt(abs(squares - means**2))
    product = (weights * cues) @ patterns
    unlike = (spread * spreads - product + mean * means) / ((spread + 0.05) * (spreads + 0.05))
    distance = (square + squares - 2 * product) / (square + squares + 0.1)
    return abs(unlike + distance) / 2 + (np.maximum(spreads - spread, 0) / (spreads + 0.05)) ** 2
