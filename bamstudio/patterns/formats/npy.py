"""NumPy's NPY and NPZ files. Headers are checked before any data is read; nothing is unpickled."""

import io
import math
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.arrays import INK_KEY, Entry, read_array, read_named
from bamstudio.patterns.formats.source import Found, Source
from bamstudio.patterns.sets import PatternSet


def read_npy(source: Source) -> Found:
    with source.decoding("an NPY"):
        return read_array(_entry(source.open, source), source)


def read_npz(source: Source) -> Found:
    with source.open() as stream, source.decoding("an NPZ"):
        # A zip is read from its end, and seeking there through gzip would have no bound.
        is_plain = isinstance(stream, io.BufferedReader)
        with zipfile.ZipFile(stream if is_plain else io.BytesIO(source.read_bytes())) as archive:
            names = [name for name in archive.namelist() if name.endswith(".npy")]
            entries = {name[:-4]: _entry(partial(archive.open, name), source) for name in names}
            return read_named(entries, source)


def write_npz(patterns: PatternSet, path: Path) -> None:
    arrays = {"values": patterns.values, "names": np.array(patterns.names), INK_KEY: [-1, 1]}
    if patterns.labels is not None:
        arrays["labels"] = np.array(patterns.labels)
    with path.open("wb") as stream:
        np.savez_compressed(stream, **arrays)  # type: ignore[arg-type]


def _entry(opened: Callable[[], AbstractContextManager[IO[bytes]]], source: Source) -> Entry:
    with opened() as stream:
        shape, is_fortran, dtype = _header(stream)

    def load() -> Array:
        size = math.prod(shape) * dtype.itemsize
        with opened() as stream:
            _header(stream)
            data = stream.read(size)
            if len(data) < size:
                raise source.error(f"the array is cut short, at {len(data):,} of {size:,} bytes")
            if stream.read(1):  # reading to the end also tests the checksum
                raise source.error("there is more data than the array's header declares")
        return np.frombuffer(data, dtype).reshape(shape, order="F" if is_fortran else "C")

    return Entry(shape, dtype, load)


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    # NumPy reads as much header as the file declares, so give it a bounded copy.
    length = stream.read(2 if is_first_version else 4)
    header = io.BytesIO(length + stream.read(min(int.from_bytes(length, "little"), 2**16)))
    if is_first_version:
        return np.lib.format.read_array_header_1_0(header)
    return np.lib.format.read_array_header_2_0(header)
