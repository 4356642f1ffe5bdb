"""Reduces an animation to a GIF's 256 colours. Pillow's own matching would tint the white."""

import zlib
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.spatial import KDTree

from bamstudio.core.arrays import Array

_COLOURS = 255  # the last index marks unchanged pixels, which makes a film a tenth of the size
_SAMPLE = 5_000  # photographs have too many colours to weigh them all
_REFINEMENTS = 12


def _channels(packed: NDArray[np.uint32]) -> Array:
    return packed.view(np.uint8).reshape(-1, 4)[:, :3].astype(float)


def _sampled(counts: Array) -> tuple[Array, Array]:
    """Return indices and weights for the commonest colours and an even sample of the rest."""
    order = np.argsort(-counts, kind="stable")
    common, rest = order[:_SAMPLE], order[_SAMPLE:]
    if len(rest) <= _SAMPLE:
        return order, counts[order]
    rest = np.sort(rest)
    totals = np.cumsum(counts[rest])
    share = totals[-1] / _SAMPLE
    picked = rest[np.searchsorted(totals, (np.arange(_SAMPLE) + 0.5) * share)]
    return np.r_[common, picked], np.r_[counts[common], np.full(_SAMPLE, share)]


def _palette(colours: Array, counts: Array) -> Array:
    """Return up to 255 palette colours, found by k-means weighted by the pixel counts."""
    taken: list[int] = []
    rng = np.random.default_rng(0)
    errors = np.full(len(colours), 3 * 255.0**2)
    while len(taken) < _COLOURS and errors.any():
        shares = counts * errors / (counts @ errors)
        # A flat colour stands out. Among a photograph's many, the worst would be an outlier.
        is_flat = shares.max() > 0.01
        taken.append(int(shares.argmax() if is_flat else rng.choice(len(shares), p=shares)))
        errors = np.minimum(errors, ((colours - colours[taken[-1]]) ** 2).sum(axis=1))
    palette = colours[taken]
    for _ in range(_REFINEMENTS):
        nearest = KDTree(palette).query(colours)[1]
        totals = np.bincount(nearest, counts, len(taken))
        sums = np.stack([np.bincount(nearest, counts * it, len(taken)) for it in colours.T], 1)
        moves = totals > 4 * counts[taken]  # a flat colour, such as the background, stays exact
        palette[moves] = sums[moves] / totals[moves, None]
    return palette.round()


def _painter(known: Array, counts: Array) -> Callable[[Array], Image.Image]:
    """Return a function that turns packed RGB pixels into an image with a fitted palette."""
    chosen, weights = _sampled(counts.astype(float))
    palette = _palette(_channels(known[chosen]), weights)
    nearest = np.zeros(2**24, np.uint8)
    nearest[known] = KDTree(palette).query(_channels(known))[1]

    def paint(pixels: Array) -> Image.Image:
        picture = Image.fromarray(nearest[pixels])
        picture.putpalette(palette.astype(np.uint8).tobytes())
        return picture

    return paint


def indexed(pictures: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Yield the frames converted to one shared palette, so that still areas do not flicker.

    The last frame is shown longest, so it gets its own palette if it has many colours.
    """
    counts = np.zeros(2**24, np.float32)  # of each colour
    waiting = []  # compressed, since a long film in full colour would fill the memory
    for picture in pictures:
        pixels = np.asarray(picture.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF
        found, times = np.unique(pixels, return_counts=True)
        counts[found] += times
        waiting.append(zlib.compress(pixels.tobytes(), 1))

    known = np.flatnonzero(counts).astype("<u4")
    paint = _painter(known, counts[known])
    for stored in waiting[:-1]:
        yield paint(np.frombuffer(zlib.decompress(stored), np.uint32).reshape(pixels.shape))
    yield (_painter(found, times) if len(found) > _SAMPLE else paint)(pixels)
