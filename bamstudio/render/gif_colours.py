"""Fits a film into a GIF's 256 colours. Pillow's coarse matching would tint the white ground."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bamstudio.core.arrays import Array

_COLOURS = 255  # the last index marks unchanged pixels, which makes a film a tenth of the size


def _channels(packed: NDArray[np.uint32]) -> Array:
    return packed.view(np.uint8).reshape(-1, 4)[:, :3].astype(float)


def _palette(colours: Array, counts: Array) -> tuple[Array, NDArray[np.uint8]]:
    """The palette, and each colour's nearest entry in it.

    Takes in turn the colour whose pixels are worst served by those taken so far.
    """
    taken: list[Array] = []
    errors = np.full(len(colours), 3 * 255.0**2)
    nearest = np.zeros(len(colours), np.uint8)
    while len(taken) < _COLOURS and errors.any():
        taken.append(colours[np.argmax(counts * errors)])
        distances = ((colours - taken[-1]) ** 2).sum(axis=1)
        nearest[distances < errors] = len(taken) - 1
        errors = np.minimum(errors, distances)
    return np.array(taken), nearest


def indexed(pictures: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """The pictures in one shared palette, so that still parts neither shimmer nor cost bytes."""
    counts: Counter[int] = Counter()
    waiting = []  # compressed, since a long film in full colour would fill the memory
    for picture in pictures:
        pixels = np.asarray(picture.convert("RGBX")).view(np.uint32)[..., 0]
        found, times = np.unique(pixels, return_counts=True)
        counts.update(dict(zip(found.tolist(), times.tolist(), strict=True)))
        waiting.append((pixels.shape, zlib.compress(pixels.tobytes(), 1)))

    known = np.array(sorted(counts), np.uint32)
    weights = np.array([counts[colour] for colour in known.tolist()])
    palette, nearest = _palette(_channels(known), weights)
    for shape, stored in waiting:
        pixels = np.frombuffer(zlib.decompress(stored), np.uint32).reshape(shape)
        result = Image.fromarray(nearest[np.searchsorted(known, pixels)])
        result.putpalette(palette.astype(np.uint8).tobytes())
        yield result
