"""NumPy's NPY and NPZ files. Headers are checked before any data is read; nothing is unpickled."""

import io
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, shape_text
from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape
from bamstudio.patterns.formats.source import MAX_BYTES, Found, Source, quoted
from bamstudio.patterns.sets import PatternSet

_PATTERN_KEYS = ("values", "patterns", "images", "templates")
_LABEL_KEYS = ("labels", "label", "y", "target", "targets")
_INK_KEY = "ink_range"  # its presence says that the values need no scaling


class _Header(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype


def read_npy(source: Source) -> Found:
    with source.open() as stream, _decoding(source, "NPY"):
        return Found(to_ink(_patterns(stream, source), source))


def read_npz(source: Source) -> Found:
    with source.open() as stream, _decoding(source, "NPZ"):
        # A zip is read from its end, and seeking there through gzip would have no bound.
        is_plain = isinstance(stream, io.BufferedReader)
        with zipfile.ZipFile(stream if is_plain else io.BytesIO(source.read_bytes())) as archive:
            members = {name[:-4]: name for name in archive.namelist() if name.endswith(".npy")}
            with archive.open(members[_pattern_key(archive, members, source)]) as member:
                numbers = _patterns(member, source)

            def texts(*keys: str) -> tuple[str, ...] | None:
                for key, name in members.items():
                    if key.lower() in keys:
                        with archive.open(name) as member:
                            return _texts(member, key, len(numbers), source)
                return None

            values = to_ink(numbers, source, is_ink=_INK_KEY in members)
            labels = texts(*_LABEL_KEYS) if len(members) > 1 else None
            return Found(values, texts("names"), labels)


def write_npz(patterns: PatternSet, path: Path) -> None:
    arrays = {"values": patterns.values, "names": np.array(patterns.names), _INK_KEY: [-1, 1]}
    if patterns.labels is not None:
        arrays["labels"] = np.array(patterns.labels)
    with path.open("wb") as stream:
        np.savez_compressed(stream, **arrays)  # type: ignore[arg-type]


@contextmanager
def _decoding(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # zipfile and NumPy's header parser raise a dozen kinds
        detail = " ".join(str(error).split())[:80]
        raise source.error(f"this is not an {kind} file, or it is damaged ({detail})") from None


def _header(stream: IO[bytes]) -> _Header:
    is_first_version = np.lib.format.read_magic(stream) == (1, 0)
    # NumPy reads as much header as the file declares, so give it a bounded copy.
    length = stream.read(2 if is_first_version else 4)
    header = io.BytesIO(length + stream.read(min(int.from_bytes(length, "little"), 2**16)))
    if is_first_version:
        return _Header(*np.lib.format.read_array_header_1_0(header))
    return _Header(*np.lib.format.read_array_header_2_0(header))


def _body(stream: IO[bytes], header: _Header, source: Source) -> Array:
    size = math.prod(header.shape) * header.dtype.itemsize
    data = stream.read(size)
    if len(data) < size:
        raise source.error(f"the array is cut short, at {len(data):,} of {size:,} bytes")
    if stream.read(1):  # reading to the end also tests the checksum
        raise source.error("there is more data than the array's header declares")
    array = np.frombuffer(data, header.dtype)
    return array.reshape(header.shape, order="F" if header.fortran_order else "C")


def _pattern_key(archive: zipfile.ZipFile, members: dict[str, str], source: Source) -> str:
    keys = [key for key in members if key.lower() in _PATTERN_KEYS]
    if not keys and len(members) == 1:
        keys = list(members)
    if not keys:
        for key, name in members.items():
            with archive.open(name) as member:
                if len(_header(member).shape) > 1:
                    keys.append(key)
    if not keys:
        raise source.error("it holds no array of patterns")
    if len(keys) > 1:
        raise source.error(
            f"it holds several arrays, such as {quoted(keys[0])} and {quoted(keys[1])}; "
            "save the one to read under the name “patterns”"
        )
    return keys[0]


def _patterns(stream: IO[bytes], source: Source) -> Array:
    header = _header(stream)
    if header.dtype.kind not in "biuf":
        raise source.error(f"expected numbers or bools, not {header.dtype.name} values")
    shape, options = header.shape, source.options
    if len(shape) == 4 and 1 in (shape[1], shape[3]):  # one colour channel, last or first
        shape = shape[:3] if shape[3] == 1 else (shape[0], *shape[2:])
    if not 1 <= len(shape) <= 3:
        raise source.error(f"expected count×rows×columns or count×units, not {shape_text(shape)}")
    fills_size = options.layout == "auto" and shape == (options.rows, options.columns)
    if len(shape) == 1 or (len(shape) == 2 and (options.layout == "grid" or fills_size)):
        shape = (1, *shape)
    final_shape(shape[0], shape[1:], source)
    return _body(stream, header, source).reshape(shape)


def _texts(stream: IO[bytes], key: str, count: int, source: Source) -> tuple[str, ...]:
    header, place = _header(stream), f"array {quoted(key)}"
    if header.dtype.kind not in "biufUS":
        raise source.error(f"expected text or numbers, not {header.dtype.name} values", place)
    if header.shape not in ((count,), (count, 1)):
        raise source.error(f"{shape_text(header.shape)} entries for {count:,} patterns", place)
    if count * header.dtype.itemsize > MAX_BYTES:
        raise source.error(f"it is past the limit of {MAX_BYTES >> 20} MiB", place)
    entries = _body(stream, header, source).ravel()
    if entries.dtype.kind == "f":
        return tuple(str(entry).removesuffix(".0") for entry in entries)
    return tuple(entries.astype(str).tolist())
