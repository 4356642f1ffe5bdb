"""The 26 capital letters, at any grid size."""

import json
from functools import cache
from itertools import pairwise

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.files import dataset
from bamstudio.patterns.strokes import DEFAULT_GRID, Strokes, check_grid

ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@cache
def letter_strokes(letter: str, size: int = DEFAULT_GRID) -> Strokes:
    """Return a letter's strokes. Strokes that meet share a point, so they stay joined."""
    check_grid(size)
    polylines = json.loads(dataset("letters.json").read_text("utf-8")).get(letter)
    if polylines is None:
        raise InputError(f"There is no template for {letter!r}, only for A to Z")
    index: dict[tuple[int, int], int] = {}
    paths = [[index.setdefault((x, y), len(index)) for x, y in line] for line in polylines]
    lines = [pair for path in paths for pair in pairwise(path)]
    points = np.array(list(index)) * (size - 1) / (DEFAULT_GRID - 1)
    return Strokes(frozen(points), frozen(np.array(lines)))


@cache
def templates(size: int = DEFAULT_GRID, letters: str = ALPHABET) -> Array:
    """Return the letters as read-only bool images, of shape (letters, size, size)."""
    check_grid(size)
    images = [letter_strokes(letter, size).draw(size) for letter in letters]
    return frozen(np.array(images, bool).reshape(-1, size, size))


def template_strokes(image: Array) -> Strokes | None:
    """Return the strokes of the built-in letter that equals this bool image, or None."""
    same = np.flatnonzero((templates(len(image)) == image).all(axis=(1, 2)))
    return letter_strokes(ALPHABET[same[0]], len(image)) if len(same) else None
