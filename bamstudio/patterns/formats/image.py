"""Reads pictures with Pillow, and writes a pattern set as tiles in one PNG (a sheet)."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin
from PIL.GifImagePlugin import GifImageFile
from PIL.ImageFile import ImageFile
from pydantic import BaseModel

from bamstudio.core.errors import InputError, plural
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import Parsed, Source
from bamstudio.patterns.formats.tones import SAMPLE_FORMAT, colours, ink, is_signed, pixels
from bamstudio.patterns.sets import PatternSet

MAX_PIXELS = 2**26
NOT_READ = "pictures with this ending are not read; export it as JPEG or PNG"
_TOO_LARGE = f"the picture is past the limit of {MAX_PIXELS:,} pixels"
_FORMATS = ("PNG", "JPEG", "BMP", "DIB", "GIF", "PPM", "TIFF", "WEBP")
_NEXT_NETPBM = re.compile(rb"P[1-6]\s+(#.*\s+)*\d+\s+\d+\s")
_ORIENTATION, _BITS_PER_SAMPLE = 0x0112, 0x0102
_SHEET_KEY = "BAM Studio"


class _Sheet(BaseModel, defer_build=True):
    """The metadata of an exported PNG: the size and names of its tiles, one pixel apart."""

    rows: int
    columns: int
    names: tuple[str, ...]
    labels: tuple[str, ...] | None
    photo: bool = False

    @property
    def tiles(self) -> tuple[int, int]:
        across = math.isqrt(max(0, len(self.names) - 1)) + 1
        return -(-len(self.names) // across), across

    @property
    def size(self) -> tuple[int, int]:
        down, across = self.tiles
        return across * (self.columns + 1) - 1, down * (self.rows + 1) - 1


@contextmanager
def opened(source: Source) -> Iterator[Image.Image]:
    """Yield the picture, not yet decoded. Any error in decoding it is raised as ReadError."""
    data = source.read_bytes()
    with source.decoding("a picture"):
        try:
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        except Image.UnidentifiedImageError:
            raise source.error(_why_unread(data)) from None
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise source.error(_TOO_LARGE) from None
        source.check_limit(image.width * image.height, MAX_PIXELS, "pixels")
        # Pillow would quietly give only the first frames of these.
        if image.format == "GIF" and not data.rstrip(b"\0\r\n").endswith(b"\0;"):
            raise source.error("the GIF is damaged or cut short, as it has no end mark")
        if image.format == "PPM" and _NEXT_NETPBM.search(data, image.tile[0].offset):
            raise source.error("it holds several pictures; save each in a file of its own")
        if image.format == "TIFF" and image.mode == "L" and is_signed(image):
            raise source.error("this kind of TIFF (8 signed bits) is not read; save it as PNG")
        image.verify()  # decoding alone skips a PNG's checksums
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        _refuse_dim_colour(image, source)
        yield _without_canvas(image) if isinstance(image, GifImageFile) else image


def _refuse_dim_colour(image: ImageFile, source: Source) -> None:
    """Raise ReadError if 16-bit colour is nearly all lost, since Pillow keeps its top 8 bits."""
    is_deep = any(re.search(";16|65535", str(it.args)) for it in image.tile[:1])
    if not is_deep or image.mode not in ("RGB", "RGBA"):
        return
    ends = np.array(image.getextrema())
    if ends[:3].max() <= 16 and (ends[3:] == 255).all():
        cause = "its colour fills at most 12 of its 16 bits, and only the top 8 can be read"
        raise source.error(f"{cause}; save it with 8 bits a channel, or as 16-bit grey")


def _without_canvas(gif: GifImageFile) -> Image.Image:
    """Return a trimmed GIF without its old canvas, whose colour differs from viewer to viewer."""
    box = gif.tile[0].extents
    is_kept = box == (0, 0, *gif.size) or gif.has_transparency_data or gif.is_animated
    return gif if is_kept else gif.crop(box)


def _why_unread(data: bytes) -> str:
    if data[4:8] == b"ftyp":
        return "it holds HEIC, AVIF or video, which is not read; export it as JPEG or PNG"
    tags = Image.Exif()
    tags.load(data if data.startswith((b"II*\0", b"MM\0*")) else b"")
    if bits := np.ravel(tags.get(_BITS_PER_SAMPLE, ())).tolist():
        is_float = 3 in np.ravel(tags.get(SAMPLE_FORMAT, ()))
        kind = f"{plural(len(bits), 'channel')} of {bits[0]} bits{', floating-point' * is_float}"
        return f"this kind of TIFF ({kind}) is not read; save it as PNG"
    return "this is not a picture, or its header is damaged"


def sheet_of(image: Image.Image) -> _Sheet | None:
    """Return an exported PNG's metadata, or None if it has none or was resized since."""
    sheet = _Sheet.model_validate_json(image.info[_SHEET_KEY]) if _SHEET_KEY in image.info else None
    return sheet if sheet and sheet.size == image.size else None


def upright_shape(image: Image.Image) -> tuple[int, int]:
    is_turned = image.format != "TIFF" and image.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
    return image.size if is_turned else image.size[::-1]


def frames(image: Image.Image, source: Source) -> Iterator[Image.Image]:
    # A camera's JPEG may hold previews, which are not frames.
    count, size = 1 if image.format == "MPO" else getattr(image, "n_frames", 1), image.size
    source.check_shape((count, *size))
    for index in range(count):
        image.seek(index)
        if image.size != size:
            cause = "it differs in size from the first; save each frame in a file of its own"
            raise source.error(cause, f"frame {index + 1}")
        yield image


def read(source: Source) -> Parsed:
    with opened(source) as image:
        if sheet := sheet_of(image):
            return _read_sheet(image, sheet, source)
        # Decoding a JPEG at a reduced size is faster, but thin strokes need more pixels.
        side = 4 * max(final_shape(1, upright_shape(image), source))
        image.draft(None, (max(side, 1024 if source.scale.kind == "marks" else 256),) * 2)
        grids = [
            colours(frame, source.scale.span) if source.options.colour else ink(frame, source)
            for frame in frames(image, source)
        ]
        is_cue = source.allow_unknown and source.scale.kind != "marks" and len(grids) == 1
        is_erased = is_cue and image.has_transparency_data and source.options.ink != "alpha"
        if is_erased and (cover := pixels(image, source.scale.span, True)[1]) is not None:
            grids[0][cover < 0.5] = np.nan  # what is erased from a photograph is unknown
    return Parsed(np.stack(grids), coding="picture")


def _read_sheet(image: Image.Image, sheet: _Sheet, source: Source) -> Parsed:
    count, (down, across) = len(sheet.names), sheet.tiles
    is_colour = image.mode == "RGB" or source.options.colour
    light = np.atleast_3d(pixels(image, (0, 65535), not is_colour)[0])
    padded = np.pad(light if is_colour or sheet.photo else -light, ((0, 1), (0, 1), (0, 0)))
    tiles = padded.reshape(down, sheet.rows + 1, across, sheet.columns + 1, -1)[:, :-1, :, :-1]
    tiles = tiles.swapaxes(1, 2).reshape(down * across, sheet.rows, sheet.columns, -1)[:count]
    values = tiles if is_colour else tiles[..., 0]
    return Parsed(values, sheet.names, sheet.labels, "exported", is_colour or sheet.photo)


def write_png(patterns: PatternSet, path: Path) -> None:
    """Write the patterns as tiles, dark on white. Greys get 16 bits if 8 would round them."""
    count, rows, columns, *channels = patterns.values.shape
    names, labels, photo = patterns.names, patterns.labels, patterns.is_photo
    sheet = _Sheet(rows=rows, columns=columns, names=names, labels=labels, photo=photo)
    if math.prod(sheet.size) > MAX_PIXELS:
        raise InputError(f"{_TOO_LARGE}; use NPZ")
    levels = (1 - patterns.values if channels or photo else patterns.values + 1) * 127.5
    dtype = np.uint8 if channels or np.abs(levels - levels.round()).max() < 1e-3 else np.uint16
    white = np.iinfo(dtype).max
    down, across = sheet.tiles
    tiles = np.full((down * across, rows + 1, columns + 1, *channels), white, dtype)
    tiles[:count, :-1, :-1] = white - (levels * (white // 255)).round()
    lines = tiles.reshape(down, across, rows + 1, -1).swapaxes(1, 2)
    note = PngImagePlugin.PngInfo()
    note.add_itxt(_SHEET_KEY, sheet.model_dump_json())
    picture = Image.fromarray(lines.reshape(down * (rows + 1), -1, *channels)[:-1, :-1])
    picture.save(path, "PNG", pnginfo=note)
