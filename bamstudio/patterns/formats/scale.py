"""Chooses the range of values, the ink and the size that all files of an import share."""

import math
import statistics
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from natsort import natsorted

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_CELLS, MAX_UNITS, InputError, shape_text
from bamstudio.patterns.formats import image, tones
from bamstudio.patterns.formats.sizing import OFFERED_SIDE, scaled
from bamstudio.patterns.formats.source import Parsed, Source
from bamstudio.patterns.paper import Page
from bamstudio.patterns.regions import are_graded, are_light_letters, is_stark
from bamstudio.patterns.sets import Kind, Scale

_Item = TypeVar("_Item")
_OUT_OF_RANGE = (
    "{:g} is outside −1 to 1, and the values do not look like greys from 0 to 255. For "
    "other greys, give “maximum”; for real numbers as they are, give “real”"
)
_NO_UNIT = "; if it is no unit, title its column “name” or “label”"
RESIZED = "The pictures were"  # the start of the warning about automatic resizing
_SAMPLE = 40  # pictures that are looked at to judge them all
_FAINTEST_BYTE = 32  # numbers that never reach this are not greys out of 255


def full_scale(peak: float) -> float:
    """Return the usual maximum (255, 4095…) above `peak`, or `peak` if that is far higher."""
    top = next((2**bits - 1 for bits in (8, 12, 16, 24, 31, 32) if peak < 2**bits), peak)
    return peak if 255 < peak < top / 4 else top


def number_scale(files: Iterable[Parsed], scale: Scale) -> Scale:
    """Return the scale with its range widened to cover the numbers in these files."""
    peak, highest = max(scale.top, 1), None
    for numbers in (found.values for found in files if found.coding == "numbers"):
        if numbers.ndim == 4:
            scale = replace(scale, is_rgb_array=True)
        if np.fmin.reduce(numbers, None) < 0:
            scale = replace(scale, is_signed=scale.is_signed or bool((abs(numbers) < 1).any()))
        elif (high := float(np.fmax.reduce(numbers, None))) > peak:
            peak, highest = high, numbers
    if highest is None or (peak < _FAINTEST_BYTE and peak not in (15, 16)):
        return scale
    # A typo such as 11 among zeros and ones must not turn them all into faint greys.
    is_typo = np.count_nonzero(highest > 1) * 2 <= np.count_nonzero(highest > 0)
    top = peak if peak in (15, 16) else full_scale(peak) if highest.dtype.name == "uint16" else 255
    return scale if is_typo and highest.dtype != np.uint8 else replace(scale, top=top)


def _refuse(wrong: Array, cause: str, found: Parsed, source: Source) -> None:
    if wrong.any():
        at = int(wrong.argmax())
        place = found.place(at) if found.place else f"pattern {at // wrong[0].size + 1}"
        raise source.error(cause.format(float(found.values.flat[at])), place)


def to_ink(found: Parsed, source: Source) -> tuple[Array, float]:
    """Return a file's values in [−1, 1] with the chosen ink as +1, and its top, as in `Origins`."""
    options, scale = source.options, source.scale
    if found.coding == "picture":
        return found.values, math.nan
    if options.ink == "alpha" and not options.real:
        raise source.error("it has no transparency, so choose another ink than alpha")
    if options.maximum and found.coding != "numbers":
        raise source.error("it has no greys to scale, so leave out “maximum”")
    if options.real:
        too_large = abs(found.values) > np.finfo(np.float32).max
        _refuse(too_large, "{:g} is too large for a pattern", found, source)
    values = found.values.astype(np.float32)
    if not source.allow_unknown and found.values.dtype.kind == "f":
        cause = "an unknown unit (? or NaN) is allowed only in a cue"
        _refuse(np.isnan(values), cause, found, source)
    if options.real:
        return values, math.nan
    low, high = (float(it.reduce(found.values, None)) for it in (np.fmin, np.fmax))
    is_signed = found.coding != "numbers" or low < 0
    if scale.is_signed and high <= 1 and not options.maximum:
        is_signed = is_signed or bool(((values > 0) & (values < 1)).any())
    top = options.maximum or (scale.top if high > 1 and not is_signed else 0) or 1
    if max(high, -low) > top:
        cause = f"{{:g}} is past the maximum of {top:g}" if options.maximum else _OUT_OF_RANGE
        cause += _NO_UNIT if found.place and not options.maximum else ""  # an array has no titles
        _refuse(abs(values) > top, cause, found, source)
    values /= top if is_signed else top / 2
    values -= 0 if is_signed else 1
    if values.ndim == 4 and found.coding == "numbers" and not options.colour:  # as in a picture
        first = Page(np.nan_to_num(values[0] + 1) / 2)
        is_light = options.ink == "auto" and first.is_drawing and first.lightness > 0
        return values if is_light or options.ink == "light" else -values, math.nan
    is_settled = options.maximum or options.binarise or options.ink != "auto"
    top = math.nan if is_settled or found.coding != "numbers" else 0 if is_signed else top
    return -values if options.ink == ("dark" if found.is_light else "light") else values, top


def _sample(items: list[_Item]) -> list[_Item]:
    return items[:: len(items) // _SAMPLE + 1]


def _measure(sources: list[Source]) -> tuple[dict[Source, tuple[int, int]], list[float]]:
    """Return each picture's shape, and the extreme levels of those with more than 8 bits."""
    shapes, deep = {}, []
    for source in sources:
        with image.opened(source) as picture:
            if not image.sheet_of(picture):
                shapes[source] = image.upright_shape(picture)
            if source in shapes and tones.is_deep(picture):
                for numbers in map(tones.levels, image.frames(picture, source)):
                    top = 65535 if picture.format == "PPM" else numbers.max()  # Pillow scales PGM
                    deep += [float(numbers.min()), float(top)]
    return shapes, deep


def _sibling_shapes(source: Source) -> dict[Source, tuple[int, int]]:
    """Return the shapes of some readable pictures with this file's folder and extension."""
    shapes: dict[Source, tuple[int, int]] = {}
    if isinstance(path := source.content, Path):
        with suppress(OSError):
            files = natsorted(islice(path.parent.glob(f"[!.]*{path.suffix}"), 50 * _SAMPLE))
            for file in _sample([it for it in files if it.is_file()]):
                with suppress(InputError):
                    shapes |= _measure([replace(source, content=file)])[0]
    return shapes


def picture_scale(sources: list[Source], like: Scale | None) -> Scale:
    """Return the scale for these pictures. For cues, `like` is the stored patterns' scale."""
    shapes, deep = _measure(sources)
    if not shapes:
        return like or Scale()
    options, judged, (first, shape) = sources[0].options, list(shapes), next(iter(shapes.items()))
    # A small or 16-bit picture is ambiguous alone, so others in its folder are examined too.
    is_unsure = bool(deep) or math.prod(shape) <= MAX_UNITS
    is_cue = bool(like and like.kind)
    needs_siblings = len(shapes) == 1 and not is_cue and (is_unsure or all(options.stored_size))
    others = _sibling_shapes(first) if needs_siblings else {}
    peers = [it for it in others if others[it] == shape]
    if is_unsure and 2 * len(peers) > len(others):  # among many sizes, they are unrelated
        judged, deep = peers, deep and deep + _measure(peers)[1]
    low, high = min([0, *deep]), max(deep, default=0)
    low = 0 if low >= -1 and high >= 128 else low  # a picture from −1 to 1 has its own span
    if options.maximum and not deep:
        raise sources[0].error("it is read with 8 bits a channel, so leave out “maximum”")
    usual = max(high, 1) if high < 64 else full_scale(high)
    white = options.maximum or (high if low < 0 else usual)
    span = like.span if like and high <= like.span[1] and low >= like.span[0] else (low, white)
    scale = replace(like or Scale(), span=span)
    if is_cue:
        return scale
    try:
        own = _with_kind_and_ink(_sample(judged), scale)
    except InputError:  # ignore damaged pictures elsewhere in the folder
        own = _with_kind_and_ink(_sample(list(shapes)), scale)
    sized = [*shapes.values(), *(others.values() if all(options.stored_size) else ())]
    return own if own.size else _with_size(sized, own, sources[0])


def _verdict(source: Source, span: tones.Span) -> tones.Verdict:
    with image.opened(source) as picture:
        picture.draft(None, (256, 256))
        page = tones.page_of(picture, span)
    return tones.Verdict.of(page)


def _with_kind_and_ink(sample: list[Source], scale: Scale) -> Scale:
    """Return the scale with the kind (drawing or photograph) and ink of most of the pictures."""
    judged = [_verdict(source, scale.span) for source in sample]
    kinds, votes = [it.kind for it in judged], [it.lightness for it in judged]
    thumbnails = [it.thumbnail for it in judged]
    # Photographs lose their tones if they are read as drawings, so that needs a clear majority.
    is_marks = kinds.count("marks") * 3 >= 2 * len(kinds)
    differ = len({it.shape for it in thumbnails}) > 1
    # Small print that is trimmed to its own size shows too little paper to be judged alone.
    is_marks |= differ and np.mean([min(it.shape) < 48 and is_stark(it) for it in thumbnails]) > 0.7
    kind: Kind = "marks" if is_marks else "colour" if "colour" in kinds else "grey"
    choice = sample[0].options.ink
    # Drawings that are surely light are always turned, so the unclear ones must follow them.
    is_led = 10 * votes.count(2) > len(votes) and -2 not in votes
    is_most = 5 * sum(np.sign(votes).tolist()) > len(votes)
    is_light = is_marks and (is_led or is_most or (differ and are_light_letters(thumbnails)))
    is_light = is_light if choice == "auto" else choice == "light"
    greys = [it.thumbnail if is_light else 1 - it.thumbnail for it in judged if not it.is_coloured]
    keeps_faint = are_graded(greys)
    return replace(
        scale,
        kind=kind,
        is_light=is_light,
        is_two_tone=not keeps_faint and all(it.is_two_tone for it in judged),
        is_clip_art=2 * sum(it.is_clip_art for it in judged) > len(sample),
        keeps_faint=keeps_faint,
        mix=statistics.mode([it.mix for it in judged if it.mix] or [()]),
    )


def _with_size(shapes: list[tuple[int, int]], scale: Scale, source: Source) -> Scale:
    """Return the scale with a common size, if the pictures are too large or differ in size."""
    options, is_marks = source.options, scale.kind == "marks"
    height, width = np.max(shapes, axis=0).tolist() if is_marks else statistics.mode(shapes)
    room = min(MAX_UNITS, MAX_CELLS // len(shapes)) // (3 if options.colour else 1)
    is_large = height * width > room and not any(options.stored_size)
    differ = np.ptp(np.log(np.divide(*np.transpose(shapes)))) > 0.02  # in their proportions
    if all(options.stored_size) or not (is_large or len(set(shapes)) > 1):
        return replace(scale, fit="pad") if is_marks and differ else scale
    height, width = (width, height) if options.transpose else (height, width)
    factor = min(OFFERED_SIDE, math.isqrt(room)) / max(height, width) if is_large else 1
    size = scaled((height, width), options.rows / height or options.columns / width or factor)
    if not any(options.stored_size):
        matched = "scaled and padded" if is_marks else "cropped" if differ else "resized"
        matched += " and shrunk" * (is_large and not is_marks)
        how = matched if len(set(shapes)) > 1 else "shrunk"
        source.notes.append(f"{RESIZED} {how} to {shape_text(size)}")
    return replace(scale, size=size, fit="pad" if is_marks else "crop")
