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
from bamstudio.patterns.sets import PatternSet

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 2**26
_TOO_LARGE = f"the picture is past the limit of {MAX_PIXELS:,} pixels"
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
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


def _read_frames(image: "Image", source: Source) -> Found:
    from PIL import ImageOps

    # A camera's JPEG may hold previews, which are not frames.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    frames: list[Array] = []
    votes = []
    for index in range(count):
        image.seek(index)
        if image.width * image.height > MAX_PIXELS:
            raise source.error(_TOO_LARGE)
        final_shape(count, (image.height, image.width), source)
        ink, judged = _ink(ImageOps.exif_transpose(image), source)
        if frames and ink.shape != frames[0].shape:
            raise source.error("it differs in size from the first", f"frame {index + 1}")
        frames.append(ink)
        # PBM, like XBM, defines its black cells as the set ones.
        if not judged and not (image.format == "PPM" and image.mode == "1"):
            votes.append(_looks_light(ink))
    return Found(np.stack(frames), looks_light=sum(votes) * 2 > len(votes) if votes else None)


def _ink(image: "Image", source: Source) -> tuple[Array, bool]:
    """A frame's ink, and whether it is settled rather than taken to be dark for now."""
    choice = source.options.ink
    if image.mode == "F":
        raise source.error("pictures of floating-point numbers are not read; save it as NPY")
    if image.has_transparency_data and not image.mode.startswith("I"):
        pixels = np.asarray(image.convert("RGBA").convert("LA"))
        grey, alpha = pixels[..., 0], pixels[..., 1]
        if alpha.min() < 255:
            is_one_tone = np.ptp(grey[alpha > alpha.max() // 2]) < 32 if alpha.any() else True
            cover = alpha.astype(np.float32) / 255
            if choice == "alpha" or (choice == "auto" and is_one_tone):
                return _two_tone(cover * 2 - 1), True
            tone = grey if choice == "light" else 255 - grey
            return _two_tone(cover * tone / 127.5 - 1), True
    return choose_ink(_two_tone(_darkness(image)), source), choice != "auto"


def _darkness(image: "Image") -> Array:
    if image.mode.startswith("I"):  # converting would clip these to eight bits
        return (65535 - np.asarray(image, np.float32).clip(0, 65535)) / 32767.5 - 1
    if image.has_transparency_data:
        image = image.convert("RGBA")
    return (255 - np.asarray(image.convert("L"), np.float32)) / 127.5 - 1


def _two_tone(ink: Array) -> Array:
    """A picture of exactly two tones is ink and paper, whichever tones they are."""
    low, high = ink.min(), ink.max()
    if low < high and ((ink == low) | (ink == high)).all():
        return np.where(ink == high, np.float32(1), np.float32(-1))
    return ink


def _looks_light(darkness: Array) -> bool:
    """Whether this is a light mark on a dark ground. Tiny letters touch their edges, so never."""
    if min(darkness.shape) < 10:
        return False
    dark = darkness > 0.6
    edge = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    return bool(edge.mean() > 0.85 and dark.mean() > 0.5 and not dark.all())


def _read_sheet(image: "Image", sheet: _Sheet, source: Source) -> Found:
    count, (down, across) = len(sheet.names), sheet.tiles
    final_shape(count, (sheet.rows, sheet.columns), source)
    if sheet.labels is not None and len(sheet.labels) != count:
        raise source.error(f"it has {len(sheet.labels):,} labels for {count:,} patterns")
    padded = np.pad(_darkness(image), (0, 1)).reshape(down, sheet.rows + 1, across, -1)
    tiles = padded[:, :-1, :, :-1].swapaxes(1, 2).reshape(-1, sheet.rows, sheet.columns)
    return Found(choose_ink(tiles[:count], source), sheet.names, sheet.labels)


def write_png(patterns: PatternSet, path: Path) -> None:
    """Dark ink on white, one pixel a cell, in 8 bits where that loses nothing and else in 16."""
    from PIL import Image, PngImagePlugin

    count, rows, columns = patterns.values.shape
    sheet = _Sheet(rows=rows, columns=columns, names=patterns.names, labels=patterns.labels)
    if math.prod(sheet.size) > MAX_PIXELS:
        raise InputError(f"{_TOO_LARGE}; use NPZ")
    levels = (patterns.values + 1) * 127.5
    dtype = np.uint8 if np.abs(levels - levels.round()).max() < 1e-3 else np.uint16
    white = np.iinfo(dtype).max
    down, across = sheet.tiles
    tiles = np.full((down * across, rows + 1, columns + 1), white, dtype)
    tiles[:count, :-1, :-1] = white - (levels * (white // 255)).round()
    pixels = tiles.reshape(down, across, rows + 1, -1).swapaxes(1, 2)
    note = PngImagePlugin.PngInfo()
    note.add_itxt(_SHEET_KEY, sheet.model_dump_json())
    picture = Image.fromarray(pixels.reshape(down * (rows + 1), -1)[:-1, :-1])
    picture.save(path, "PNG", pnginfo=note)
