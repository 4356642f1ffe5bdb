"""Turning a picture's pixels into ink or colour, and telling a photograph from a drawing."""

from typing import TYPE_CHECKING

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.levels import choose_ink
from bamstudio.patterns.formats.source import Source

if TYPE_CHECKING:
    from PIL.Image import Image

Span = tuple[float, float]  # the levels of black and of white
_WHITES = (255, 4095, 65535, 2**24 - 1, 2**31 - 1, 2**32 - 1)
_BITS, _PHOTOMETRIC, _SAMPLE_FORMAT = 258, 262, 339  # TIFF's tags


def _is_deep(image: "Image") -> bool:
    return image.mode.startswith(("I", "F"))


def level_span(image: "Image") -> Span:
    """Black and white in a picture of more than 8 bits. Cameras often fill only 12 bits of 16."""
    if not _is_deep(image) or image.format == "PPM":
        return 0, 65535
    tags = getattr(image, "tag_v2", {})
    levels = np.nan_to_num(np.asarray(image))
    low, high = float(levels.min()), float(levels.max())
    if image.mode == "I" and low < 0 and tags.get(_SAMPLE_FORMAT, (1,))[0] == 1:
        low, high = 0, _WHITES[-1]  # Pillow holds unsigned levels as signed ones
    elif low >= 0:
        whites = (1, *_WHITES) if image.mode == "F" else _WHITES
        least = 4095 if tags.get(_BITS) == (12,) else high
        low, high = 0, next((white for white in whites if least <= white), high)
    elif low == high:
        high = 0
    return (high, low) if tags.get(_PHOTOMETRIC) == 0 else (low, high)


def darkness(image: "Image", span: Span) -> Array:
    if _is_deep(image):  # converting would clip these to eight bits
        (black, white), levels = span, np.nan_to_num(np.asarray(image))
        if max(span) == _WHITES[-1] and image.mode == "I":
            levels = levels.view(np.uint32)
        return ((white - levels.astype(np.float32)) / ((white - black) / 2) - 1).clip(-1, 1)
    if image.has_transparency_data:
        image = image.convert("RGBA")
    return (255 - np.asarray(image.convert("L"), np.float32)) / 127.5 - 1


def colours(image: "Image", span: Span) -> Array:
    """Red, green and blue as level/127.5 − 1, over a white ground."""
    from PIL import Image

    if _is_deep(image):
        return -darkness(image, span)[..., None].repeat(3, 2)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"), np.float32) / 127.5 - 1


def ink(image: "Image", span: Span, source: Source) -> tuple[Array, bool | None]:
    """A frame's ink. Where it is only taken to be dark for now, also whether it looks light."""
    choice = source.options.ink
    if image.has_transparency_data and not _is_deep(image):
        pixels = np.asarray(image.convert("RGBA").convert("LA"))
        grey, alpha = pixels[..., 0], pixels[..., 1]
        if alpha.min() < 255:
            is_one_tone = np.ptp(grey[alpha > alpha.max() // 2]) < 32 if alpha.any() else True
            cover = alpha.astype(np.float32) / 255
            if choice == "alpha" or (choice == "auto" and is_one_tone):
                return _two_tone(cover * 2 - 1), None
            light, dark = (_two_tone(cover * tone / 127.5 - 1) for tone in (grey, 255 - grey))
            if choice == "auto" and cover.mean() > 0.75:  # a hole or a corner, not a clear ground
                return (-light, True) if _looks_light(-light) else (dark, False)
            return light if choice == "light" else dark, None
    values = choose_ink(_two_tone(darkness(image, span)), source)
    return values, _looks_light(values) if choice == "auto" else None


def _two_tone(values: Array) -> Array:
    """A picture of exactly two tones is ink and paper, whichever tones they are."""
    low, high = values.min(), values.max()
    if low < high and ((values == low) | (values == high)).all():
        return np.where(values == high, np.float32(1), np.float32(-1))
    return values


def _looks_light(values: Array) -> bool:
    """Whether this is a light mark on a dark ground. Tiny letters touch their edges, so never."""
    if min(values.shape) < 10:
        return False
    dark = values > 0.6
    edge = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    return bool(edge.mean() > 0.85 and dark.mean() > 0.5 and not dark.all())


def is_photograph(values: Array) -> bool:
    """Whether a small colour picture is a scene, and not marks in one ink on one ground."""
    from scipy.ndimage import median_filter

    pixels = values.reshape(-1, 3)
    if len(np.unique((pixels * 16).round(), axis=0)) <= 6:
        return False
    # Ink, its ground and all their blends lie along one line in the space of colours.
    _, across, along = np.sqrt(np.abs(np.linalg.eigvalsh(np.cov(pixels.T))))
    is_one_ink = across < max(0.025, 0.1 * along)
    edge = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    on_edge, in_all = (
        np.abs(it - np.median(edge, axis=0)).max(axis=1) < 0.12 for it in (edge, pixels)
    )
    has_ground = in_all.mean() > 0.45 and on_edge.mean() > 0.6
    # Paper may be lit unevenly, but all that stands out from it is darker.
    grey = values.mean(axis=2)
    detail = grey - median_filter(grey, 21)
    darker, lighter = (detail < -0.15).mean(), (detail > 0.15).mean()
    is_pale = ((pixels.min(axis=1) > -0.4) & (np.ptp(pixels, axis=1) < 0.45)).mean() > 0.7
    return not ((is_one_ink and has_ground) or (is_pale and darker > 4 * lighter))


def has_colour(values: Array) -> bool:
    return bool((np.ptp(values, axis=-1) > 0.06).mean() > 0.01)
