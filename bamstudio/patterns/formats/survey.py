"""A first look at all the pictures of an import, to choose their one scale, ink and size."""

import math
import zlib
from dataclasses import replace

import numpy as np

from bamstudio.core.errors import shape_text
from bamstudio.core.limits import MAX_CELLS, MAX_UNITS
from bamstudio.core.work import chance_to_cancel
from bamstudio.patterns.formats import image, tones
from bamstudio.patterns.formats.levels import full_scale
from bamstudio.patterns.formats.sizing import OFFERED_SIDE, scaled
from bamstudio.patterns.formats.source import Scale, Source


def picture_scale(sources: list[Source], like: Scale | None) -> Scale:
    """The scale of these pictures. Cues follow `like`, which is that of the stored patterns."""
    pictures, shapes, checksums, deep = [], [], set(), []
    for source in sources:
        chance_to_cancel()
        with image.opened(source) as picture:
            if image.sheet_of(picture):
                continue
            pictures.append(source)
            shapes.append(image.upright_shape(picture))
            checksums.add(zlib.crc32(source.read_bytes()))
            if tones.is_deep(picture):
                for numbers in map(tones.levels, image.frames(picture, source)):
                    deep += [float(numbers.min()), float(numbers.max())]
                    deep += [65535] if picture.format == "PPM" else []  # Pillow scales its levels
    if not pictures or (like and checksums <= like.checksums):
        return like or Scale()
    options, low, high = sources[0].options, min([0, *deep]), max(deep, default=0)
    white = high if low < 0 else 1 if high <= 1 else full_scale(high)
    if options.maximum and not deep:
        raise sources[0].error("its white is fixed at 255, so leave out “maximum”")
    span = like.span if like and 0 < high <= like.span[1] else (low, options.maximum or white)
    scale = _tones(pictures[:: -(-len(pictures) // 40)], span, like)
    if like and like.kind:
        is_light = like.is_light if checksums & like.checksums else scale.is_light
        is_two_tone = like.is_two_tone and scale.is_two_tone
        return replace(like, span=span, is_light=is_light, is_two_tone=is_two_tone)
    scale = replace(scale, checksums=frozenset(checksums))
    is_marks, chosen = scale.kind == "marks", (options.rows, options.columns)
    frame = (
        tuple(np.max(shapes, axis=0).tolist()) if is_marks else max(set(shapes), key=shapes.count)
    )
    room = min(MAX_UNITS, MAX_CELLS // len(shapes)) // (3 if options.colour else 1)
    is_large = math.prod(frame) > room and not any(chosen)
    if all(chosen) or not (is_large or len(set(shapes)) > 1):
        differ = np.ptp(np.log(np.divide(*np.transpose(shapes)))) > 0.02
        return replace(scale, fit="pad") if is_marks and differ else scale
    factor = min(OFFERED_SIDE, math.isqrt(room)) / max(frame) if is_large else 1
    size = scaled(frame, chosen[0] / frame[0] or chosen[1] / frame[1] or factor)
    how = "shrunk" if len(set(shapes)) == 1 else "padded" if is_marks else "cropped"
    if not any(chosen):
        sources[0].notes.append(f"The pictures were {how} to {shape_text(size)}")
    size = size[::-1] if options.transpose and not any(chosen) else size
    return replace(scale, size=size, fit="pad" if is_marks else "crop")


def _tones(sample: list[Source], span: tones.Span, like: Scale | None) -> Scale:
    """The kind and the ink that most of these pictures have."""
    votes, is_two_tone, scenes, looked = 0, True, [], 0
    for index, source in enumerate(sample):
        chance_to_cancel()
        with image.opened(source) as picture:
            picture.draft(None, (256, 256))
            votes += tones.ink_vote(picture, span)
            values = tones.colours(picture, span)
        is_two_tone = is_two_tone and tones.has_two_tones(values[..., 1])
        if index % -(-len(sample) // 5) == 0:
            looked += 1
            down, across = (
                ((np.arange(64) + 0.5) * it / 64).astype(int) for it in values.shape[:2]
            )
            glimpse = values[down][:, across]
            if min(values.shape[:2]) >= tones.SMALLEST_SCAN and tones.is_photograph(glimpse):
                scenes.append(tones.has_colour(glimpse))
    return replace(
        like or Scale(),
        span=span,
        kind="marks" if len(scenes) * 2 < looked else "colour" if any(scenes) else "grey",
        is_light=like.is_light if like and not votes else votes > 0,
        is_two_tone=is_two_tone,
    )
