"""Chooses among the ways to read a cue, by comparing each with the stored patterns."""

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import chunks

_MOST_COMPARED = 2_000
CLEARLY_NEARER = 0.8  # as a share of the squared distance


def nearest_readings(
    cues: Array,
    stored: Array,
    *,
    unit: bool = False,
    unit_negative: bool = False,
    negative: bool | Array = False,
) -> Array:
    """Return each cue a unchanged, unless another reading is clearly nearer to a stored one.

    `negative` allows −a, for all cues or for a mask of them.
    For a cue with no negative value, `unit` allows 2a − 1, and `unit_negative` allows 1 − 2a.
    No cue affects another.
    """
    if not (unit or unit_negative or np.any(negative)):
        return cues
    rows = np.array(cues, np.float32).reshape(len(cues), -1)
    is_unsigned = np.count_nonzero(rows < 0, axis=1) == 0
    others: list[
        tuple[int, int, Array]
    ] = [  # the factor, the offset, and the cues that may be read so
        (2, -1, is_unsigned & unit),
        (-2, 1, is_unsigned & unit_negative),
        (-1, 0, np.full(len(rows), negative)),
    ]
    unsure = np.flatnonzero(np.any([allowed for _, _, allowed in others], axis=0))
    sample = stored[:: len(stored) // _MOST_COMPARED + 1]
    sample = sample.reshape(len(sample), -1)
    for part in chunks(len(unsure), 256):
        at = unsure[part]
        given = rows[at]
        least = CLEARLY_NEARER * _least_distances(given, sample)
        for factor, offset, allowed in others:
            if allowed[at].any():
                reading = factor * given + offset
                distances = _least_distances(reading, sample)
                is_nearer = allowed[at] & (distances < least)
                rows[at[is_nearer]], least[is_nearer] = reading[is_nearer], distances[is_nearer]
    return rows.reshape(cues.shape)


def _least_distances(cues: Array, stored: Array) -> Array:
    """Return each cue's squared distance to the nearest stored pattern, over its known units."""
    known, stored = np.nan_to_num(cues).astype(float), stored.astype(float)
    squares = ~np.isnan(cues) @ (stored**2).T - 2 * known @ stored.T
    return squares.min(axis=1) + (known**2).sum(axis=1)
