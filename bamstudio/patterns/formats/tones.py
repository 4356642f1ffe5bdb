"""Turns a picture's pixels into ink or colour, and tells a photograph from a drawing."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy
from PIL import Image, ImageOps

from bamstudio.core.arrays import Array
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.formats.source import Source
from bamstudio.patterns.paper import Page
from bamstudio.patterns.regions import LUMINANCE, grey, has_two_tones, inset_of, rim_of
from bamstudio.patterns.sets import Kind

Span = tuple[float, float]  # the levels of black and of white
_PHOTOMETRIC, SAMPLE_FORMAT = 262, 339  # TIFF's tags


def is_deep(image: Image.Image) -> bool:
    """Return whether a picture has more than 8 bits a channel."""
    return image.mode.startswith(("I", "F"))


def is_signed(tiff: Image.Image) -> bool:
    return bool(tiff.getexif().get(SAMPLE_FORMAT, 1) != 1)


def levels(image: Image.Image) -> Array:
    numbers = np.nan_to_num(np.asarray(image))
    is_unsigned = image.format == "TIFF" and not is_signed(image)
    return numbers.view(np.uint32) if image.mode == "I" and is_unsigned else numbers


def _own_span(image: Image.Image, span: Span) -> Span:
    """Return the shared span, unless the picture plainly has a smaller one than the others."""
    if image.mode.startswith("I;16") and span[1] > 65535:
        return 0, 65535
    if image.mode in ("I", "F") and span[1] > 1023 and image.getextrema() == (0, 255):
        return 0, 255
    if image.mode != "F" or span[1] < 128:
        return span
    low, high = float(levels(image).min()), float(levels(image).max())
    if high - low <= 0.5 or max(high, -low) > (10 if low < 0 else 1):
        return span
    return (-1 if low < 0 else 0, 1) if max(high, -low) <= 1 else (low, high)  # standard scores


def pixels(image: Image.Image, span: Span, is_grey: bool) -> tuple[Array, Array | None]:
    """Return the upright picture's levels, with white as +1, and its alpha (None if opaque)."""
    if is_deep(image):
        span = _own_span(image, span)
        black, white = span[::-1] if image.getexif().get(_PHOTOMETRIC) == 0 else span
        grey = ((levels(image).astype(np.float32) - black) / ((white - black) / 2) - 1).clip(-1, 1)
        flat = Image.fromarray(grey)
        flat.info = image.info if image.format != "TIFF" else {}  # a TIFF is turned as it loads
        grey = np.asarray(ImageOps.exif_transpose(flat))
        return grey if is_grey else grey[..., None].repeat(3, 2), None
    image, cover = ImageOps.exif_transpose(image), None
    if image.has_transparency_data or image.mode == "LAB":
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.mode == "RGBA" and (alpha := np.asarray(image.getchannel("A"))).min() < 255:
        cover = alpha.astype(np.float32) / 255
    return np.asarray(image.convert("L" if is_grey else "RGB"), np.float32) / 127.5 - 1, cover


def colours(image: Image.Image, span: Span) -> Array:
    """Return red, green and blue in [−1, 1], laid on white, or on black if the shape is white."""
    values, cover = pixels(image, span, False)
    if cover is None:
        return values
    ground = -1 if cover.any() and values[cover >= cover.max() / 2].min() > 0.9 else 1
    return ground + (values - ground) * cover[..., None]


def _without_jet(image: Image.Image) -> Image.Image:
    """Return a plot in the colour map “jet” as greys by level, since both of its ends are dark."""
    if Image.getmodebase(image.mode) == "L" or len(image.getcolors(4096) or ()) < 6:
        return image
    found = ImageOps.exif_transpose(image).convert("RGBA")
    counts, colours = map(np.array, zip(*found.getcolors(4096) or (), strict=True))
    used = colours / np.float32(255)
    jet = (1.5 - abs(np.linspace(0, 4, 256, dtype="f4")[:, None] - [3, 2, 1])).clip(0, 1)
    gaps = abs(used[:, None, :3] - jet).max(axis=2)
    is_jet, steps = gaps.min(axis=1) < 0.15, gaps.argmin(axis=1)
    is_known = (is_jet | (np.ptp(used[:, :3], axis=1) < 0.1)) & (used[:, 3] == 1)  # or its axes
    has_ground = counts[is_jet & (steps < 8)].sum() > 0.05 * counts.sum()
    has_range = has_ground and len(set(steps[is_jet] // 32)) >= 5
    if not has_range or counts[is_known].sum() < 0.97 * counts.sum():
        return image
    greys = np.where(is_jet, steps, (used[:, :3] @ LUMINANCE * 255).round()).astype(np.uint8)
    codes, all_codes = (np.asarray(it, np.uint8).view(np.uint32)[..., 0] for it in (colours, found))
    order = codes.argsort()
    return Image.fromarray(greys[order[codes.searchsorted(all_codes, sorter=order)]])


def page_of(image: Image.Image, span: Span) -> Page:
    """Return a picture for the model of paper. A shape on a transparent ground becomes dark."""
    image = _without_jet(image)
    values, cover = pixels(image, span, Image.getmodebase(image.mode) == "L")
    picture = (np.atleast_3d(values) + 1) / 2
    if picture.shape[2] == 3 and (picture[..., 1:] == picture[..., :2]).all():
        picture = picture[..., :1]
    if cover is None:
        return Page(picture)
    tones, is_solid = grey(picture), cover >= cover.max() / 2
    depth = inset_of(is_solid)
    core = depth >= min(2.5, depth.max())  # which leaves out a fringe
    # A white outline would be lost on white, unlike a white letter on a coloured disc.
    white_rim = (picture[core & (depth < 4)] > 0.8).all(axis=1).mean()
    is_badge = white_rim > 0.9 and picture[core].min() < 0.5  # with a gold letter, say
    is_white = tones[core].min() > 0.65 and white_rim > 0 and not is_badge
    if is_white or np.ptp(picture[is_solid], axis=0).max() < 0.125:
        is_one_tone = np.ptp(tones[cover == cover.max()]) < 0.125
        picture = np.zeros_like(picture[..., :1]) if is_one_tone else 1 - picture
    else:  # a white letter beside a dark one
        pieces, count = scipy.ndimage.label(cover > 0)
        darkest = scipy.ndimage.minimum(np.where(core, tones, 2), pieces, np.arange(count + 1))
        picture = picture * ~((darkest > 0.95) & (darkest < 2))[pieces][..., None]
    return Page(1 - (1 - picture) * cover[..., None])


class Verdict(NamedTuple):
    """What one picture shows about its import. The fields are as in `Page` and `Scale`."""

    kind: Kind
    lightness: int
    thumbnail: Array
    mix: tuple[float, ...]
    is_coloured: bool
    is_two_tone: bool
    is_clip_art: bool

    @classmethod
    def of(cls, page: Page) -> "Verdict":
        step = -(-min(page.picture.shape[:2]) // 64)
        has_colour = (np.ptp(page.picture[::step, ::step], axis=2) > 0.03).mean() > 0.01
        return cls(
            "marks" if page.is_drawing else "colour" if has_colour else "grey",
            page.lightness if page.is_drawing else 0,
            grey(page.thumbnail),
            () if page.contrast_mix is None else tuple(page.contrast_mix.tolist()),
            page.is_coloured,
            has_two_tones(grey(page.picture)),
            bool(len(page.clip_art)) or (page.is_coloured and page.is_outlined),
        )


def ink(image: Image.Image, source: Source) -> Array:
    """Return a picture as one grid in [−1, 1], with the ink as +1 and the background as −1."""
    choice, scale, image = source.options.ink, source.scale, _without_jet(image)
    is_mask = image.mode == "L" and image.format != "JPEG" and image.getextrema() == (0, 1)
    if is_mask and choice != "alpha":  # it would look black, so its levels mean off and on
        mask = np.asarray(ImageOps.exif_transpose(image), np.float32) * 2 - 1
        return -mask if choice == "dark" else mask
    if choice == "auto" and image.format == "PPM" and image.mode == "1":
        choice = "dark"  # PBM, like XBM, defines its black cells as the set ones
    is_light = scale.is_light if choice == "auto" else choice == "light"
    tones, cover = pixels(image, scale.span, True)
    if choice == "alpha":
        if cover is None:
            raise source.error("it has no transparency, so choose another ink than alpha")
        return cover * 2 - 1
    on_white = tones if cover is None else 1 - (1 - tones) * cover  # as in colour
    is_pale = choice == "auto" and on_white.min() > 0 and (on_white > 0.98).mean() > 0.5
    if scale.is_photo and not is_pale:
        return on_white if is_light else -on_white
    page = page_of(image, scale.span) if choice == "auto" else Page((tones[..., None] + 1) / 2)
    if choice == "auto" and not is_light and len(page.sprite):
        return 1 - 2 * page.sprite
    if choice == "auto" and cover is None and len(page.clip_art):
        return 1 - 2 * page.clip_art
    if choice == "auto" and cover is None and scale.is_clip_art and not page.is_outlined:
        return -tones if page.contrast_mix is None else 1 - 2 * page.picture @ page.contrast_mix
    page = replace(page, shared_mix=scale.mix) if scale.mix else page
    if choice == "auto" and (page.is_outlined or page.is_photograph(is_light)):
        return -tones if cover is None else (1 - tones) * cover - 1
    if choice == "auto" and cover is not None and cover.mean() < 0.75 and page.sheet.all():
        tones, is_light, cover = grey(page.picture) * 2 - 1, False, None  # transparent paper
    elif choice == "auto" and abs(page.lightness) == 2:
        is_trimmed = scale.fit == "pad" and rim_of(tones > tones.mean()).mean() < 0.95
        is_light = page.lightness > 0 or (is_light and is_trimmed)
    values = tones if is_light else -tones
    if scale.is_two_tone and np.ptp(values) and has_two_tones(values) and page.sheet.all():
        values = binarise(values, values.min())
    # Faint light in 16 bits, as from a microscope, is a measurement.
    elif (
        marks := page.marks(is_light, scale.keeps_faint or (is_light and is_deep(image)))
    ) is not None:
        values = marks * 2 - 1
    return values if cover is None else cover * (values + 1) - 1
