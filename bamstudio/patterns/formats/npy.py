"""NumPy's NPY and NPZ files. Headers are checked before any data is read; nothing is unpickled."""

import io
import math
import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.arrays import INK_KEY, PHOTO_KEY, read_array, read_named
from bamstudio.patterns.formats.source import Parsed, Source
from bamstudio.patterns.sets import PatternSet

_MAX_HEADER = 2**16


def read_npy(source: Source) -> Parsed:
    with source.decoding("an NPY"):
        return read_array(load_npy(source), source)


def load_npy(source: Source) -> Array:
    with source.open() as stream, source.decoding("an NPY"):
        return _loaded(stream, source)


def read_npz(source: Source) -> Parsed:
    with source.open() as stream, source.decoding("an NPZ"):
        # A zip is read from its end, and seeking there through gzip would have no bound.
        is_plain = isinstance(stream, io.BufferedReader)
        with zipfile.ZipFile(stream if is_plain else io.BytesIO(source.read_bytes())) as archive:
            names = [it for it in archive.namelist() if it.endswith(".npy") and "/._" not in it]
            shapes = {name[:-4]: _header(archive.open(name))[0] for name in names}
            if shapes.keys() >= {"format", "shape", "data"} and len(shapes["data"]) == 1:
                raise source.error("it is a sparse matrix; save its .toarray() with np.save")
            return read_named(shapes, lambda it: _loaded(archive.open(f"{it}.npy"), source), source)


def write_npz(patterns: PatternSet, path: Path) -> None:
    arrays = {"values": patterns.values, "names": np.array(patterns.names), INK_KEY: [-1, 1]}
    if patterns.labels is not None:
        arrays["labels"] = np.array(patterns.labels)
    if patterns.is_photo:
        arrays[PHOTO_KEY] = True
    with path.open("wb") as stream:
        np.savez_compressed(stream, **arrays)  # type: ignore[arg-type]


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    start = io.BytesIO(stream.read(_MAX_HEADER))  # NumPy reads as much as a file declares
    if np.lib.format.read_magic(start) == (1, 0):
        return np.lib.format.read_array_header_1_0(start, _MAX_HEADER)
    return np.lib.format.read_array_header_2_0(start, _MAX_HEADER)


def _loaded(stream: IO[bytes], source: Source) -> Array:
    """Return the array after checking its declared size. A pickled array comes back as zeros."""
    shape, _, dtype = _header(stream)
    if 0 in shape or dtype.hasobject:
        return np.broadcast_to(np.zeros((), dtype), shape)
    source.check_shape((1, *shape) if source.options.layout == "columns" else shape or (1,))
    if dtype.kind not in "biuf":
        source.check_bytes(math.prod(shape) * dtype.itemsize)
    stream.seek(0)
    array = np.lib.format.read_array(stream, allow_pickle=False, max_header_size=_MAX_HEADER)
    if stream.read(1):  # reading to the end also tests the checksum
        raise source.error("there is more data than the array's header declares")
    return array
