"""MNIST's IDX format: a short header, then the numbers, high byte first."""

import math
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.arrays import read_array
from bamstudio.patterns.formats.source import Parsed, Source

_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}


def read(source: Source) -> Parsed:
    """Return the images, with labels from the matching labels file if there is one."""
    images, path = _array(source), Path(source.name)
    if images.ndim == 1:
        raise source.error("it holds labels, not images; open the images file beside it")
    found = replace(read_array(images, source), is_bare=False)
    name = "labels".join(path.name.removesuffix(".gz").rsplit("images", 1)).replace("idx3", "idx1")
    beside = [it for end in ("", ".gz") if (it := path.with_name(name + end)).is_file()]
    if not beside or "images" not in path.name:
        return found
    source = replace(source, name=str(beside[0]), content=beside[0])
    if (labels := _array(source)).shape != (len(found.values),):
        raise source.error(f"{labels.size:,} labels for the {len(found.values):,} images of {path}")
    return replace(found, labels=tuple(map(str, labels.tolist())))


def _array(source: Source) -> Array:
    data = source.read_bytes()
    if len(data) < 8 or data[:2] != b"\0\0" or data[2] not in _TYPES or not 1 <= data[3] <= 3:
        raise source.error("this is not an IDX file of images or labels", "header")
    with source.decoding("an IDX"):
        dtype, shape = np.dtype(_TYPES[data[2]]), struct.unpack_from(f">{data[3]}I", data, 4)
    source.check_shape(shape)
    start = 4 + 4 * len(shape)
    count = (len(data) - start) / (math.prod(shape[1:]) * dtype.itemsize)
    if count < shape[0]:
        raise source.error("the file is cut short", f"item {int(count) + 1:,} of {shape[0]:,}")
    if count > shape[0]:
        raise source.error(f"there is more data than the {shape[0]:,} items that it declares")
    return np.frombuffer(data, dtype, offset=start).reshape(shape)
