"""A first look at all the pictures of an import, to choose their one scale, ink and size."""

import math
import statistics
import zlib
from dataclasses import replace

import numpy as np

from bamstudio.core.errors import shape_text
from bamstudio.core.limits import MAX_CELLS, MAX_UNITS
from bamstudio.patterns.formats import image, tones
from bamstudio.patterns.formats.levels import full_scale
from bamstudio.patterns.formats.sizing import OFFERED_SIDE, scaled
from bamstudio.patterns.formats.source import Kind, Scale, Source


def picture_scale(sources: list[Source], like: Scale | None) -> Scale:
    """The scale of these pictures. Cues follow `like`, which is that of the stored patterns."""
    shapes, deep = {}, []
    for source in sources:
        with image.opened(source) as picture:
            if not image.sheet_of(picture):
                shapes[source] = image.upright_shape(picture)
            if source in shapes and tones.is_deep(picture):
                for numbers in map(tones.levels, image.frames(picture, source)):
                    top = 65535 if picture.format == "PPM" else numbers.max()  # Pillow scales PGM
                    deep += [float(numbers.min()), float(top)]
    checksums = frozenset(zlib.crc32(source.read_bytes()) for source in shapes)
    if not shapes or (like and checksums <= like.checksums):
        return like or Scale()
    options, low, high = sources[0].options, min([0, *deep]), max(deep, default=0)
    if options.maximum and not deep:
        raise sources[0].error("its white is fixed at 255, so leave out “maximum”")
    white = options.maximum or (high if low < 0 else 1 if high <= 1 else full_scale(high))
    span = like.span if like and 0 < high <= like.span[1] else (low, white)
    own = _toned(list(shapes)[:: -(-len(shapes) // 40)], replace(like or Scale(), span=span))
    if like and like.kind:
        is_light = like.is_light if checksums & like.checksums else own.is_light
        return replace(own, kind=like.kind, is_light=is_light)
    return _sized(list(shapes.values()), replace(own, checksums=checksums), sources[0])


def _toned(sample: list[Source], scale: Scale) -> Scale:
    """The scale with the kind and the ink that most of these pictures have."""
    votes, is_two_tone, kinds = 0, True, []
    for index, source in enumerate(sample):
        with image.opened(source) as picture:
            picture.draft(None, (256, 256))
            votes += tones.ink_vote(picture, scale.span)
            values = tones.colours(picture, scale.span)
        is_two_tone = is_two_tone and tones.has_two_tones(values[..., 1])
        if index % -(-len(sample) // 5) == 0:
            kinds.append(tones.kind_of(values))
    is_marks = kinds.count("marks") * 2 > len(kinds)
    is_light = votes > 0 if votes else scale.is_light
    kind: Kind = "marks" if is_marks else "colour" if "colour" in kinds else "grey"
    return replace(scale, kind=kind, is_light=is_light, is_two_tone=is_two_tone)


def _sized(shapes: list[tuple[int, int]], scale: Scale, source: Source) -> Scale:
    """The scale with a size, if the pictures are too large or differ and none was chosen."""
    options, is_marks = source.options, scale.kind == "marks"
    height, width = np.max(shapes, axis=0).tolist() if is_marks else statistics.mode(shapes)
    room = min(MAX_UNITS, MAX_CELLS // len(shapes)) // (3 if options.colour else 1)
    is_large = height * width > room and not any(options.stored_size)
    if all(options.stored_size) or not (is_large or len(set(shapes)) > 1):
        differ = np.ptp(np.log(np.divide(*np.transpose(shapes)))) > 0.02
        return replace(scale, fit="pad") if is_marks and differ else scale
    height, width = (width, height) if options.transpose else (height, width)
    factor = min(OFFERED_SIDE, math.isqrt(room)) / max(height, width) if is_large else 1
    size = scaled((height, width), options.rows / height or options.columns / width or factor)
    how = "shrunk" if len(set(shapes)) == 1 else "padded" if is_marks else "cropped"
    if not any(options.stored_size):
        source.notes.append(f"The pictures were {how} to {shape_text(size)}")
    return replace(scale, size=size, fit="pad" if is_marks else "crop")
