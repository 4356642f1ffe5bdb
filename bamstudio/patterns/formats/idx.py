"""MNIST's IDX format: a short header, then the numbers, high byte first."""

import math
import struct
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.arrays import Entry, read_array
from bamstudio.patterns.formats.source import Found, Source

_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def read(source: Source) -> Found:
    with source.open() as stream:
        dtype, shape = _header(stream, source)
        if len(shape) == 1:
            raise source.error("it holds labels, not images; open the images file beside it")
        entry = Entry(shape, dtype, lambda: _body(stream, dtype, shape, source))
        found = read_array(entry, source)
    return replace(found, labels=_labels(source, len(found.values)), is_bare=False)


def _header(stream: IO[bytes], source: Source) -> tuple[np.dtype, tuple[int, ...]]:
    magic = stream.read(4)
    if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in _TYPES or not 1 <= magic[3] <= 3:
        raise source.error("this is not an IDX file of images or labels", "header")
    sizes = stream.read(4 * magic[3])
    if len(sizes) < 4 * magic[3]:
        raise source.error("the file is cut short", "header")
    return np.dtype(_TYPES[magic[2]]), struct.unpack(f">{magic[3]}I", sizes)


def _body(stream: IO[bytes], dtype: np.dtype, shape: tuple[int, ...], source: Source) -> Array:
    item_size = math.prod(shape[1:]) * dtype.itemsize
    data = stream.read(shape[0] * item_size)
    if len(data) < shape[0] * item_size:
        place = f"item {len(data) // item_size + 1:,} of {shape[0]:,}"
        raise source.error("the file is cut short", place)
    if stream.read(1):  # reading to the end also makes gzip test its checksum
        raise source.error(f"there is more data than the {shape[0]:,} items that it declares")
    return np.frombuffer(data, dtype).reshape(shape)


def _labels(images: Source, count: int) -> tuple[str, ...] | None:
    """The labels from the file of the matching name, if there is one."""
    if not isinstance(images.content, Path) or "images" not in images.content.name:
        return None
    name = "labels".join(images.content.name.removesuffix(".gz").rsplit("images", 1))
    name = name.replace("idx3", "idx1")
    paths = [images.content.with_name(name + ending) for ending in ("", ".gz")]
    path = next(filter(Path.is_file, paths), None)
    if path is None:
        return None
    source = replace(images, name=str(path), content=path)
    with source.open() as stream:
        dtype, shape = _header(stream, source)
        if len(shape) != 1:
            raise source.error("it holds images, not labels")
        if shape[0] != count:
            raise source.error(f"{shape[0]:,} labels for the {count:,} images of {images.name}")
        return tuple(map(str, _body(stream, dtype, shape, source).tolist()))
