"""MATLAB files up to version 7, through SciPy, as named arrays."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats import table
from bamstudio.patterns.formats.arrays import GRID_KEYS, LABEL_KEYS, NAME_KEYS, read_named
from bamstudio.patterns.formats.source import MAX_BYTES, Parsed, Source

_ARRAY, _ZIPPED = 14, 15
_ELEMENTS = {*range(1, 8), 9, *range(12, 19)}


def read(source: Source) -> Parsed:
    from scipy.io import loadmat
    from scipy.sparse import issparse

    data = source.read_bytes()
    if data[124:128] == b"\0\2IM":
        raise source.error("MATLAB's version 7.3 is not read; save it again with '-v7'")
    if re.match(rb"# Created by Octave|Octave-1|\x89HDF| *-?\d\.\d+e[-+]\d", data):
        return table.read(source)  # it reads the text that `save` may write, and names the rest
    with source.decoding("a MATLAB"):
        if data[126:128] in (b"IM", b"MI") and 0 not in data[:4]:
            _check_elements(memoryview(data)[128:], "<" if data[126:128] == b"IM" else ">", source)
        loaded = loadmat(io.BytesIO(data))
        # Whole doubles are stored as integers. Undoing that would drop any imaginary parts.
        if not any(map(np.iscomplexobj, loaded.values())):
            loaded = loadmat(io.BytesIO(data), mat_dtype=True)
        loaded = {name: value for name, value in loaded.items() if name[:2] != "__"}
        parts = [part for item in loaded.items() for part in _unpacked(*item)]
    arrays = {name: array for name, array, _ in parts}
    # A string such as 'ABC' has a letter for each pattern, unless it is the name of just one.
    fields = {name: name.lower().split(".")[-1] for name in arrays}
    counts = {size for it in arrays if fields[it] not in GRID_KEYS for size in arrays[it].shape}
    for name, field in fields.items():
        if field in NAME_KEYS + LABEL_KEYS and arrays[name].dtype.kind == "U":
            letters = list("".join(arrays[name].flat))
            if arrays[name].size == 1 and (field.endswith("s") or len(letters) in counts):
                arrays[name] = np.array(letters)
    # A cell array with a row for each class has one label a row.
    for shape in {it.shape for it in loaded.values() if it.dtype == object and min(it.shape) > 1}:
        for key in arrays.keys() & set(LABEL_KEYS):
            if arrays[key].shape == shape[:1]:
                arrays[key] = arrays[key].repeat(shape[1])

    def load(name: str) -> Array:
        source.check_shape((1, *np.maximum(arrays[name].shape, 1).tolist()))
        return arrays[name].toarray() if issparse(arrays[name]) else arrays[name]

    shapes = {name: array.shape for name, array in arrays.items()}
    return read_named(shapes, load, source, [name for name, _, it in parts if it])


def _check_elements(data: memoryview, order: str, source: Source, in_array: bool = False) -> None:
    """Raise an error if a MATLAB file has a malformed element, on which SciPy would crash."""
    kinds: list[int] = []
    flags = at = unzipped = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(order + "2I", data, at)
        if kind >> 16:  # a small element holds its data in its tag
            kind, size = kind & 0xFFFF, 0
        body, at = data[at + 8 : at + 8 + size], at + 8 + size + -size % 8 * (kind != _ZIPPED)
        if len(body) < size or kind not in _ELEMENTS:
            raise ValueError("an element is cut short or of no known type")
        if kind == _ZIPPED:
            body = memoryview(zlib.decompressobj().decompress(body, MAX_BYTES + 1 - unzipped))
            source.check_bytes(unzipped := unzipped + len(body))
        if kind in (_ZIPPED, _ARRAY):
            _check_elements(body, order, source, kind == _ARRAY)
        elif in_array and not kinds:
            flags = struct.unpack_from(order + "I", body)[0]
        elif in_array and kinds == [6] and kind == 5:  # the shape follows the flags
            source.check_shape((1, *np.frombuffer(body, order + "i4").clip(1).tolist()))
        kinds.append(kind)
    # Text, sparse and numeric arrays: flags, shape, name, any indices, values, imaginary values.
    needed = 4 + 2 * (flags & 0xFF == 5) + bool(flags & 0x800)
    if 4 <= flags & 0xFF <= 15 and (len(kinds) < needed or {_ARRAY, _ZIPPED} & set(kinds)):
        raise ValueError("an array lacks its values")


def _unpacked(name: str, value: Any) -> Iterator[tuple[str, Any, bool]]:
    """Yield (name, array, whether its count axis may be last) for each array in a variable."""
    if type(value).__name__.startswith("Matlab"):  # a string object or a function holds no numbers
        return
    if value.dtype.names:
        for field in value.dtype.names:
            inner = value[field].item() if value.size == 1 else value[field]
            yield from _unpacked(f"{name}.{field}", inner)
    elif value.dtype.kind == "U":
        yield name, np.char.strip(value), False
    elif value.dtype != object:
        yield name, value, True
    elif len({np.shape(cell) for cell in value.flat}) == 1:
        yield name, np.stack([np.squeeze(cell) for cell in value.flat]), False
