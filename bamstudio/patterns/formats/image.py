"""Pictures, through Pillow; and the PNG sheet that holds a set of patterns."""

import io
import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import BaseModel

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.patterns.formats.levels import choose_ink
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import Found, Source
from bamstudio.patterns.formats.tones import colours, darkness, ink, level_span
from bamstudio.patterns.sets import PatternSet

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 2**26
_TOO_LARGE = f"the picture is past the limit of {MAX_PIXELS:,} pixels"
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_ORIENTATION = 0x0112
_SHEET_KEY = "BAM Studio"


class _Sheet(BaseModel, defer_build=True):
    """The note in a PNG that says how its tiles lie, one pixel apart, and what they are called."""

    rows: int
    columns: int
    names: tuple[str, ...]
    labels: tuple[str, ...] | None

    @property
    def tiles(self) -> tuple[int, int]:
        across = math.isqrt(max(0, len(self.names) - 1)) + 1
        return -(-len(self.names) // across), across

    @property
    def size(self) -> tuple[int, int]:
        down, across = self.tiles
        return across * (self.columns + 1) - 1, down * (self.rows + 1) - 1


def read(source: Source) -> Found:
    from PIL import Image

    data = source.read_bytes()
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise source.error(_TOO_LARGE)
            image.verify()  # decoding alone skips a PNG's checksums
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if _SHEET_KEY in image.info:
                sheet = _Sheet.model_validate_json(image.info[_SHEET_KEY])
                if sheet.size == image.size:  # else it has been cropped or scaled since
                    return _read_sheet(image, sheet, source)
            return _read_frames(image, source)
    except InputError:
        raise
    except Image.UnidentifiedImageError:
        raise source.error("this is not a picture, or its header is damaged") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise source.error(_TOO_LARGE) from None
    except Exception as error:  # Pillow's decoders raise many kinds
        detail = " ".join(str(error).split())[:80]
        raise source.error(f"the picture is damaged or cut short ({detail})") from None


def glimpse(source: Source) -> Array | None:
    """A picture's colours at a few of its pixels, unblended. None if it is tiny or huge."""
    from PIL import Image

    with source.decoding("a picture"), source.open() as stream:
        image = Image.open(stream, formats=_FORMATS)
        if min(image.size) < 24 or math.prod(image.size) > MAX_PIXELS:
            return None
        image.draft(None, (256, 256))
        return colours(image.resize((64, 64), Image.Resampling.NEAREST), level_span(image))


def _read_frames(image: "Image", source: Source) -> Found:
    from PIL import ImageOps

    # A camera's JPEG may hold previews, which are not frames.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    options = source.options
    frames: list[Array] = []
    votes = []
    for index in range(count):
        image.seek(index)
        if image.width * image.height > MAX_PIXELS:
            raise source.error(_TOO_LARGE)
        is_turned = image.format != "TIFF" and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
        size = final_shape(count, image.size if is_turned else image.size[::-1], source)
        if options.colour or options.crop:  # a JPEG can skip the detail that shrinking would lose
            image.draft(None, (4 * max(size),) * 2)
        span = level_span(image)
        upright = ImageOps.exif_transpose(image)
        if options.colour:
            values, is_light = colours(upright, span), None
        else:
            values, is_light = ink(upright, span, source)
        if frames and values.shape != frames[0].shape:
            raise source.error("it differs in size from the first", f"frame {index + 1}")
        frames.append(values)
        # PBM, like XBM, defines its black cells as the set ones.
        if is_light is not None and not (image.format == "PPM" and image.mode == "1"):
            votes.append(is_light)
    return Found(np.stack(frames), looks_light=sum(votes) * 2 > len(votes) if votes else None)


def _read_sheet(image: "Image", sheet: _Sheet, source: Source) -> Found:
    count, (down, across) = len(sheet.names), sheet.tiles
    final_shape(count, (sheet.rows, sheet.columns), source)
    if sheet.labels is not None and len(sheet.labels) != count:
        raise source.error(f"it has {len(sheet.labels):,} labels for {count:,} patterns")
    span = (0, 65535)
    pixels = colours(image, span) if source.options.colour else darkness(image, span)[..., None]
    padded = np.pad(pixels, ((0, 1), (0, 1), (0, 0)))
    tiles = padded.reshape(down, sheet.rows + 1, across, sheet.columns + 1, -1)[:, :-1, :, :-1]
    tiles = tiles.swapaxes(1, 2).reshape(down * across, sheet.rows, sheet.columns, -1)[:count]
    values = tiles if source.options.colour else choose_ink(tiles[..., 0], source)
    return Found(values, sheet.names, sheet.labels)


def write_png(patterns: PatternSet, path: Path) -> None:
    """Dark ink on white, one pixel a cell. Greys get 16 bits where 8 would lose something."""
    from PIL import Image, PngImagePlugin

    count, rows, columns, *channels = patterns.values.shape
    sheet = _Sheet(rows=rows, columns=columns, names=patterns.names, labels=patterns.labels)
    if math.prod(sheet.size) > MAX_PIXELS:
        raise InputError(f"{_TOO_LARGE}; use NPZ")
    levels = (1 - patterns.values if channels else patterns.values + 1) * 127.5
    dtype = np.uint8 if channels or np.abs(levels - levels.round()).max() < 1e-3 else np.uint16
    white = np.iinfo(dtype).max
    down, across = sheet.tiles
    tiles = np.full((down * across, rows + 1, columns + 1, *channels), white, dtype)
    tiles[:count, :-1, :-1] = white - (levels * (white // 255)).round()
    pixels = tiles.reshape(down, across, rows + 1, -1).swapaxes(1, 2)
    note = PngImagePlugin.PngInfo()
    note.add_itxt(_SHEET_KEY, sheet.model_dump_json())
    picture = Image.fromarray(pixels.reshape(down * (rows + 1), -1, *channels)[:-1, :-1])
    picture.save(path, "PNG", pnginfo=note)
