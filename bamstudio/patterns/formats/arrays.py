"""Named arrays, from whichever container: which hold the patterns, and which their labels."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import shape_text
from bamstudio.patterns.formats.blocks import is_picture
from bamstudio.patterns.formats.columns import is_one_hot
from bamstudio.patterns.formats.drawn import symbols_as_numbers
from bamstudio.patterns.formats.levels import to_ink
from bamstudio.patterns.formats.sizing import final_shape, grouped, likeness
from bamstudio.patterns.formats.source import MAX_BYTES, Ambiguous, Found, Source, quoted

INK_KEY = "ink_range"  # its presence says that the values need no scaling
NAME_KEYS = ("names", "name")
LABEL_KEYS = ("labels", "label", "y", "target", "targets", "gnd", "class", "classlabels")
_PATTERN_KEYS = ("values", "patterns", "images", "templates")
# Names that say what an array is for, and not which pattern it is.
_ROLE = re.compile(r"train|test|valid|input|output|weight|^sheet ?\d|^cues?$")
_DATA_WORD = re.compile(r"images?|data|features|fea|inputs?|(?<![a-z])x|x$", re.IGNORECASE)


class Entry(NamedTuple):
    """An array that is loaded only once its size has been checked."""

    shape: tuple[int, ...]
    dtype: np.dtype
    load: Callable[[], Array]
    may_count_last: bool = False  # MATLAB's custom is rows × columns × count

    @classmethod
    def of(cls, array: Array, may_count_last: bool = False) -> "Entry":
        return cls(array.shape, array.dtype, lambda: array, may_count_last)


def choose(shapes: Mapping[str, tuple[int, ...]], source: Source, kind: str) -> list[str]:
    """The one array or sheet that holds the patterns, or all of them if each holds one."""
    keys, wanted = list(shapes), source.options.array
    listed = ", ".join(map(quoted, keys[:8])) + ", …" * (len(keys) > 8)
    if wanted:
        alike = [key for key in keys if key.lower() == wanted.strip().lower()]
        if wanted not in keys and not alike:
            raise source.error(f"it has no {kind} called {quoted(wanted)}, only {listed}")
        return [wanted] if wanted in keys else alike[:1]
    likely = [key for key in keys if key.lower() in _PATTERN_KEYS]
    if not likely and (len(keys) == 1 or _one_each(shapes)):
        return keys
    tables = [key for key in keys if len(shapes[key]) > 1]
    likely = likely or [key for key in tables if _is_table(key, shapes[key])] or tables
    if not likely:
        raise source.error(f"it holds no {kind} of patterns")
    if len(likely) > 1:
        names = ", ".join(map(quoted, likely[:8])) + ", …" * (len(likely) > 8)
        cause = f"it holds several {kind}s ({names}); choose one with the option “array”"
        raise Ambiguous(source.error(cause), [{"array": key} for key in likely])
    return likely


def _is_table(key: str, shape: tuple[int, ...]) -> bool:
    return sum(size > 1 for size in shape) > 1 and (key in "yY" or key.lower() not in LABEL_KEYS)


def _one_each(shapes: Mapping[str, tuple[int, ...]]) -> bool:
    keys, kinds = {key.lower() for key in shapes}, set(shapes.values())
    if len(kinds) != 1 or keys <= {"x", *LABEL_KEYS, *NAME_KEYS} or any(map(_ROLE.search, keys)):
        return False
    shape = kinds.pop()
    return len(shape) == 1 or (len(shape) == 2 and (min(shape) <= 2 or is_picture(*shape)))


def read_named(entries: Mapping[str, Entry], source: Source) -> Found:
    shapes = {key: it.shape for key, it in entries.items() if it.shape not in ((), (1,), (1, 1))}
    keys = choose(shapes or {key: it.shape for key, it in entries.items()}, source, "array")
    if len(keys) > 1:
        shape = entries[keys[0]].shape
        shape = (math.prod(shape),) if 1 in shape else shape
        final_shape(len(keys), shape, source)
        for key in keys:
            _check_kind(entries[key], source)
        numbers = np.stack([entries[key].load().reshape(shape) for key in keys])
        return Found(_coded(numbers, source), tuple(keys))
    key = keys[0]
    others = {other.lower(): other for other in entries if other != key}
    # x_train goes with y_train, and store_images with store_labels.
    partners = [_DATA_WORD.sub(word, key).lower() for word in LABEL_KEYS] + list(LABEL_KEYS)
    name, label = (
        next((others[word] for word in words if word in others), None)
        for words in (NAME_KEYS, partners)
    )
    count = max(entries[label].shape, default=0) if label else 0
    found = read_array(entries[key], source, INK_KEY in entries, count)

    def texts(other: str | None) -> tuple[str, ...] | None:
        return _texts(entries[other], other, len(found.values), source) if other else None

    names, labels = texts(name), texts(label)
    return replace(found, names=names, labels=labels, bare=() if names or labels else found.bare)


def read_array(entry: Entry, source: Source, is_ink: bool = False, count: int = 0) -> Found:
    """`count` is the number of labels, which tells along which axis the patterns lie."""
    _check_kind(entry, source)
    shape, layout = entry.shape, source.options.layout
    if not 1 <= len(shape) <= 4:
        raise source.error(f"expected count×rows×columns or count×units, not {shape_text(shape)}")
    is_last = layout == "columns"
    if entry.may_count_last and layout == "auto" and len(shape) > 1:
        is_last = _counts_last(entry, count, source)
    axes = list(np.roll(range(len(shape)), is_last))
    if len(shape) == 4:
        sizes = [shape[axis] for axis in axes]
        channel = next((at for n in (1, 3) for at in (3, 1) if sizes[at] == n), None)
        if channel is None:
            expected = "count×rows×columns, with 1 or 3 channels"
            raise source.error(f"expected {expected}, not {shape_text(shape)}")
        axes.append(axes.pop(channel))
    shape = tuple(shape[axis] for axis in axes)
    shape = (1, *shape) if len(shape) == 1 else shape[:3] if shape[3:] == (1,) else shape
    is_table = len(shape) == 2
    if len(entry.shape) == 1 and layout == "grid" and not all(source.options.stored_size):
        is_table = False  # a vector has no rows to form a grid
    planned = grouped(shape, source) if is_table else shape
    final_shape(planned[0], planned[1:], source)
    numbers = entry.load().transpose(axes).reshape(shape)
    if is_table:
        numbers = numbers.reshape(grouped(shape, source, numbers))
    return Found(_coded(numbers, source, is_ink), bare=(1, *shape) * (numbers.ndim == 2))


def _counts_last(entry: Entry, count: int, source: Source) -> bool:
    shape, size = entry.shape, source.options.stored_size
    if count in (shape[0], shape[-1]):
        return shape[0] != count or (len(shape) > 2 and shape[-1] == count)
    if len(shape) == 2:
        return shape[0] == math.prod(size) != shape[1]
    if len(shape) == 4:
        return shape[2] in (1, 3)
    for is_grid in (size.__eq__, lambda sides: is_picture(*sides)):
        if is_grid(shape[:2]) != is_grid(shape[1:]):
            return bool(is_grid(shape[:2]))
    final_shape(shape[2], shape[:2], source)
    array = entry.load()  # Python programs save these files too, with the count first
    custom = 0.05 if shape[1] == shape[2] else 0.2
    return likeness(array) <= likeness(array.transpose(2, 0, 1)) + custom


def _check_kind(entry: Entry, source: Source) -> None:
    if entry.dtype.kind not in "biuf" and entry.dtype != "U1":
        raise source.error(f"expected numbers or bools, not {entry.dtype.name} values")


def _coded(numbers: Array, source: Source, is_ink: bool = False) -> Array:
    if numbers.dtype.kind == "U":
        numbers, is_ink = symbols_as_numbers(numbers, source), True
    return to_ink(numbers, source, is_ink=is_ink)


def _texts(entry: Entry, key: str, count: int, source: Source) -> tuple[str, ...] | None:
    shape, place = entry.shape, f"array {quoted(key)}"
    if entry.dtype.kind not in "biufUS":
        raise source.error(f"expected text or numbers, not {entry.dtype.name} values", place)
    if math.prod(shape) * entry.dtype.itemsize > MAX_BYTES:
        raise source.error(f"it is past the limit of {MAX_BYTES >> 20} MiB", place)
    if shape in ((count,), (count, 1), (1, count)):
        entries = entry.load().ravel()
        if entries.dtype.kind == "f":
            return tuple(str(each).removesuffix(".0") for each in entries)
        return tuple(entries.astype(str).tolist())
    if len(shape) == 2 and count in shape and entry.dtype.kind in "biuf":
        table = entry.load() if shape[0] == count else entry.load().T
        if is_one_hot(table):
            return tuple(map(str, table.argmax(axis=1)))
    if source.options.array:  # they belong to another of the arrays
        return None
    raise source.error(f"{shape_text(shape)} entries for {count:,} patterns", place)
