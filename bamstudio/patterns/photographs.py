"""The bundled photographs, and patches cut from them."""

from functools import cache

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.files import dataset
from bamstudio.patterns.sets import PatternSet

NAMES = ("astronaut", "cat", "coffee", "rocket", "galaxies", "retina", "shuttle", "camera")
FULL_SIZE = 128
_PATCHED = 4  # the others have wide black or grey areas, whose patches would be alike


@cache
def photographs(size: int = 64) -> PatternSet:
    """Return eight photographs, count × size × size × 3, from −1 (black) to +1 (white).

    Parameters
    ----------
    size : int
        The side of each in pixels, up to 128.

    Examples
    --------
    >>> photographs(32).values.shape
    (8, 32, 32, 3)
    """
    from PIL import Image

    _check("size", size, FULL_SIZE)
    levels = []
    for name in NAMES:
        with Image.open(dataset("photographs") / f"{name}.png") as image:
            levels.append(np.asarray(image.resize((size, size), Image.Resampling.LANCZOS)))
    return PatternSet(frozen(np.array(levels, np.float32) / 127.5 - 1), NAMES)


def patches(count: int = 100, size: int = 32, seed: int = 0) -> Array:
    """Return colour patches cut at distinct random places from the first four photographs.

    Parameters
    ----------
    count : int
        How many to cut.
    size : int
        The side of each in pixels, up to 128.
    seed : int
        Chooses the places.

    Examples
    --------
    >>> patches(10, size=16).shape
    (10, 16, 16, 3)
    """
    _check("size", size, FULL_SIZE)
    places = (_PATCHED, FULL_SIZE - size + 1, FULL_SIZE - size + 1)
    total = int(np.prod(places))
    _check("count", count, total)
    chosen = np.unravel_index(np.random.default_rng(seed).choice(total, count, False), places)
    whole = photographs(FULL_SIZE).values
    return np.stack([whole[i, y : y + size, x : x + size] for i, y, x in np.transpose(chosen)])


def _check(name: str, value: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}")
