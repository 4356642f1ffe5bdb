"""Chooses which of a file's named arrays hold the patterns, and which hold their labels."""

import math
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_UNITS, shape_text
from bamstudio.patterns.formats.columns import UNIT_TITLE, is_one_hot, read_rows
from bamstudio.patterns.formats.drawn import symbols_as_numbers
from bamstudio.patterns.formats.looks import count_is_last, is_letter, is_picture, smoothness
from bamstudio.patterns.formats.sides import NO_PAIRS
from bamstudio.patterns.formats.source import PICKLE, Parsed, Source, quoted
from bamstudio.patterns.vectors import sides_among

Shapes = Mapping[str, tuple[int, ...]]  # of a container's arrays or sheets, by name
Texts = tuple[str, ...] | None
INK_KEY = "ink_range"  # its presence says that the values need no scaling
PHOTO_KEY = "white_is_positive"
NAME_KEYS = ("names", "name")
# These are names and labels too, but only where they have one entry for each pattern.
ID_KEYS = ("ids", "id", "index", "filenames", "filename", "files", "file")
KIND_KEYS = ("letter", "char", "character", "digit", "category", "word")
LABEL_KEYS = ("labels", "label", "y", "target", "targets", "gnd", "class", "classlabels")
GRID_KEYS = ("grid", "pattern", "pixels", "bitmap", "image")  # of one pattern
_ID, KIND = "|".join(ID_KEYS), f"({'|'.join(KIND_KEYS)})s?|classes"
_SCALARS, _SIZE_KEYS = ((), (1,), (1, 1)), ("shape", "size")
_PATTERN_KEYS = ("values", "patterns", "images", "templates")
# Array names such as "train", which give an array's purpose and so cannot name a pattern.
ROLE = re.compile(r"train|test|valid|input|output|weight|^sheet ?\d|^cues?$")
_DATA_WORD = re.compile(r"images?|data|features|fea|inputs?|(?<![a-z])x|x$", re.IGNORECASE)


def _field(key: str) -> str:
    """Return the last part of a dotted name, such as "images" for "train.images"."""
    return re.sub(r"^([A-Za-z]\w*\.)+(?=[A-Za-z])", "", key)


def _listed(keys: list[str]) -> str:
    return ", ".join(map(quoted, keys[:8])) + (", …" if keys[8:] else "")


def choose(shapes: Shapes, source: Source, kind: str) -> list[str]:
    """Return the name of the array or sheet of patterns, or all names if each is a pattern."""
    wanted = source.options.array
    for key in [it for it in shapes if it.lower() in ("w", "weights") and not wanted]:
        vectors = {it: shape for it, shape in shapes.items() if it != key}
        if {(math.prod(it),) * 2 for it in vectors.values()} == {shapes[key]} and len(vectors) > 1:
            source.note(f"{quoted(key)} was taken for a weight matrix, and left out")
            shapes = vectors
    keys = list(shapes)
    fields = {_field(key).lower(): key for key in keys}
    if source.side is not None and len(keys) > 1 and not wanted:
        for words in sides_among(fields):
            others = fields.keys() - {*NAME_KEYS, *ID_KEYS, *words}
            # Weights or cues may lie beside the sides, but A and B beside C are letters.
            are_letters = 1 in map(len, others - {"w", "m"}) or _is_one_pattern_each(shapes)
            are_tables = all(_is_table("", shapes[fields[it]]) for it in words)
            if not others or (are_tables and not are_letters):
                return [fields[words[source.side]]]
        raise source.error(NO_PAIRS)
    if wanted:
        asked = wanted.strip().lower()
        alike = [key for key in keys if asked in (key.lower(), _field(key).lower())]
        if not (likely := [wanted] if wanted in keys else alike):
            raise source.error(f"it has no {kind} called {quoted(wanted)}, only {_listed(keys)}")
    else:
        usual = set(_PATTERN_KEYS) - ({"values"} if "keys" in fields else set())
        likely = [key for key in keys if _field(key).lower() in usual]
    if not likely and (len(keys) == 1 or _is_one_pattern_each(shapes)):
        return keys
    tables = [key for key in keys if len(shapes[key]) > 1]
    likely = likely or [key for key in tables if _is_table(_field(key), shapes[key])] or tables
    if not likely:
        sizes = ", ".join(f"{quoted(key)} has {math.prod(shapes[key]):,}" for key in keys[:8])
        differ = f", and its lists differ in length: {sizes}" * (len(set(shapes.values())) > 1)
        raise source.error(f"it holds no {kind} of patterns{differ}")
    if len(likely) > 1:
        cause = f"it holds several {kind}s ({_listed(likely)}); choose one with the option “array”"
        raise source.error(cause, choices=[{"array": key} for key in likely])
    return likely


def _is_table(key: str, shape: tuple[int, ...]) -> bool:
    return sum(size > 1 for size in shape) > 1 and (key in "yY" or key.lower() not in LABEL_KEYS)


def _is_one_pattern_each(shapes: Shapes) -> bool:
    keys, kinds = {key.lower() for key in shapes}, set(shapes.values())
    is_labelled = {_field(key) for key in keys} <= {"x", INK_KEY, *LABEL_KEYS, *NAME_KEYS}
    if len(kinds) != 1 or is_labelled or any(map(ROLE.search, keys)):
        return False
    shape = kinds.pop()
    return len(shape) == 1 or (len(shape) == 2 and (min(shape) <= 2 or is_picture(*shape)))


def read_named(
    shapes: Shapes, load: Callable[[str], Array], source: Source, matlab: Container[str] = ()
) -> Parsed:
    """Return the patterns among named arrays. Those in `matlab` may have the count axis last."""
    arrays = {key: it for key, it in shapes.items() if it not in _SCALARS and key not in _SIZE_KEYS}
    keys = choose(arrays or shapes, source, "array")
    key = keys[0]
    if source.side is not None and (len(arrays) < 2 or source.options.array):
        raise source.error(NO_PAIRS)
    others = {other.lower(): other for other in shapes if other not in keys}

    def beside(*words: str) -> Array | None:
        struct = key.removesuffix(_field(key))
        places = (it.lower() for word in words for it in (struct + word, word))
        return next((load(others[it]) for it in places if it in others), None)

    def fitting(pattern: str) -> list[str]:
        """Return the other arrays so named that have one entry for each pattern found."""
        named = (it for word, it in others.items() if re.fullmatch(pattern, _field(word)))
        count = len(found.values)
        return [it for it in named if math.prod(shapes[it]) == count and count in shapes[it]]

    def texts(pattern: str) -> list[Texts]:
        return [_texts(load(it), len(found.values), source) for it in fitting(pattern)]

    if source.side is not None:
        found, own = read_array(load(key), source, is_matlab=key in matlab), _field(key).lower()
        names, *_ = *texts(f"{own}_?names?|names?_?{own}"), *texts("names?"), *texts(_ID), None
        labels, *_ = *texts("labels?|class"), *texts(KIND), None
        return _described(found, names, labels)
    if len(keys) > 1:
        source.check_shape((len(keys), *shapes[key]))
        grids = np.stack([_as_numbers(load(it), source) for it in keys])
        values = grids.reshape(len(keys), -1) if 1 in shapes[key] else grids
        found = Parsed(values, tuple(map(_field, keys)))
        title = rf"u\d+|{UNIT_TITLE.pattern}" + r"|V\d+" * (len(keys) > 8)  # as R titles columns
        if values.ndim == 2 and all(re.fullmatch(title, it) for it in keys):
            if source.options.layout == "auto":
                raise source.either("its lists are titled as a table's columns", "rows", "columns")
            found = Parsed(values.T) if source.options.layout == "rows" else found
        elif len(shapes[key]) == 1 and source.options.layout == "columns":
            found = Parsed(values.T)
    else:
        # x_train goes with y_train, and store_images with store_labels.
        classes = beside(*(_DATA_WORD.sub(word, _field(key)) for word in LABEL_KEYS), *LABEL_KEYS)
        array, named = load(key), beside(*NAME_KEYS)
        listed = named if classes is None and key in matlab else classes
        count = 0 if listed is None else max(listed.shape, default=0)
        has_one = any(it is not None and it.size == 1 for it in (classes, named))
        if has_one and _is_one_grid(key, array.shape, source):
            found = read_array(array[None], source, 1)
        else:
            is_count = count > 1 or count in array.shape
            found = read_array(array, source, count * is_count, key in matlab)
        names = _texts(named, len(found.values), source)
        labels = _texts(classes, len(found.values), source) or found.labels
        # np.savez calls unnamed arrays arr_0, arr_1 and so on. Names vary more than labels do.
        unnamed = sorted(texts(r"arr_\d+"), key=lambda it: len(set(it or ())), reverse=True)
        labels = labels or (unnamed.pop() if unnamed else next(iter(texts(KIND)), None))
        found = _described(found, names or next(iter(texts(_ID) + unnamed), None), labels)
        if not (found.names or found.labels) and (
            spare := fitting("(?!width|height|rows|col|shape|size|names?$|labels?$).*")
        ):
            source.note(f"{_listed(spare)} was left out; to keep it, call it “labels” or “names”")
    if INK_KEY in shapes:
        is_photo = found.values.ndim == 4 or PHOTO_KEY in shapes
        return replace(found, coding="exported", is_light=is_photo)
    stated = (beside("height", "rows"), beside("width", "columns", "cols"))
    # Each record may repeat the size.
    size = [it.item(0) for it in stated if it is not None and np.unique(it).size == 1]
    if not size and (shape := beside(*_SIZE_KEYS)) is not None:
        size = (np.unique(shape, axis=0) if shape.size > 2 else shape).ravel().tolist()
    if len(size) == 2 and all(isinstance(it, int | float) and it >= 1 for it in size):
        rows, columns = map(int, size[::-1] if source.options.transpose else size)
        if found.values.shape[1:] == (rows * columns,):
            return replace(found, values=found.values.reshape(-1, rows, columns), is_bare=False)
    return found


def _is_one_grid(key: str, shape: tuple[int, ...], source: Source) -> bool:
    """Return whether an array with only one name or label is one grid, or raise if it may be."""
    layout = source.options.layout
    if len(shape) != 2 or min(shape) < 2 or layout != "auto":
        return len(shape) == 2 and layout == "grid"
    if _field(key).lower() not in GRID_KEYS and is_picture(*shape):
        raise source.either(f"{quoted(key)} has only one name or label", "grid", "rows")
    return _field(key).lower() in GRID_KEYS


def _described(found: Parsed, names: Texts, labels: Texts) -> Parsed:
    if not (names or labels):
        return found
    labels = labels or found.labels
    return replace(found, names=names, labels=labels, is_bare=False, other_layout="")


def read_array(array: Array, source: Source, count: int = 0, is_matlab: bool = False) -> Parsed:
    """Return an array as patterns. `count`, the number of labels, identifies the count axis."""
    shape, layout = array.shape, source.options.layout
    if not 1 <= len(shape) <= 4 and array.dtype != object:
        raise source.error(f"expected count×rows×columns or count×units, not {shape_text(shape)}")
    source.check_shape((1, *shape))
    array, is_matlab = _as_numbers(array, source), is_matlab and layout == "auto"
    if not count and layout in ("auto", "grid") and _is_one_photograph(array, source, is_matlab):
        return Parsed(array[None] if shape[2] == 3 else array[None, ..., 0])
    # No picture is one column wide, so rows×columns×1×count is in MATLAB's order.
    is_matlab |= layout == "auto" and len(shape) == 4 and shape[2] == 1 < min(shape[1], shape[3])
    is_last = layout == "columns" or (is_matlab and _counts_last(array, count, source))
    if is_last:
        array = np.moveaxis(array, -1, 0)
    if array.ndim == 2 and 15 < array.shape[1] <= MAX_UNITS and not count and layout != "grid":
        return read_rows(array, source)
    if array.ndim < 3:
        return Parsed(np.atleast_2d(array), is_bare=True)
    if array.ndim == 3:
        return Parsed(array, other_layout="rows" if is_last else "columns")
    channel = next((at for size in (1, 3) for at in (3, 1) if array.shape[at] == size), None)
    if channel is None:
        expected = "count×rows×columns, with 1 or 3 channels"
        raise source.error(f"expected {expected}, not {shape_text(shape)}")
    if array.shape[channel] == 1:
        return Parsed(array.squeeze(channel))
    return Parsed(np.moveaxis(array, channel, 3))


def _is_one_photograph(array: Array, source: Source, is_matlab: bool) -> bool:
    """Return whether an array is rows × columns × bands. Raise ReadError if it may be a stack."""
    *size, depth = array.shape
    if len(size) == 2 and depth == 1 and not is_matlab:
        is_drawn = is_letter(array[..., 0]) or (min(size) >= 8 and smoothness(array.T) > 0.2)
        if source.options.layout == "auto" and is_picture(*size) and is_drawn:
            raise source.either("it could be one picture or a pattern a row", "grid", "rows")
        return source.options.layout == "grid"
    if len(size) != 2 or depth not in (3, 4) or min(size) < 16 or not is_picture(*size):
        return False
    bands = array.reshape(-1, depth).T[:3].astype(np.float32)
    are_alike = np.diff(bands, axis=0).var(axis=1).mean() <= 0.8 * bands.var(axis=1).mean()
    # Drawings on the same paper are alike too, unlike the colours of a photograph.
    has_paper = 0.4 < (np.ptp(bands, axis=0) == 0).mean() < 1
    is_asked = source.options.colour or source.options.layout == "grid"
    if depth == 3 and (is_asked or (are_alike and not has_paper)):
        return True
    if is_matlab and (has_paper or not are_alike):
        return False
    one = "set the layout to grid" if depth == 3 else "save it as PNG, or drop its alpha"
    stack = f"for {depth} patterns of {size[0]}×{size[1]}, set the layout to columns"
    cause = f"it can be read in two ways: {stack}; for one colour picture, {one}"
    raise source.error(cause, choices=[{"layout": "columns"}, {"layout": "grid"}])


def _counts_last(array: Array, count: int, source: Source) -> bool:
    """Return whether the last axis indexes the patterns, as is usual in MATLAB."""
    shape, size = array.shape, source.options.stored_size
    if count in (shape[0], shape[-1]):
        return shape[0] != count or (len(shape) > 2 and shape[-1] == count)
    if len(shape) <= 2:
        return shape[0] == math.prod(size) != shape[-1]
    if len(shape) == 4:
        return shape[2] in (1, 3)
    if 1 in shape[1:] and size != shape[:2]:  # vectors are usually longer than their count
        return shape[0] >= max(shape[1:]) and (shape[1] == 1 or is_picture(*shape[:2]))
    for is_grid in (size.__eq__, lambda sides: is_picture(*sides)):
        if is_grid(shape[:2]) != is_grid(shape[1:]):
            return bool(is_grid(shape[:2]))
    return min(shape) < 2 or count_is_last(array) > -0.15


def _as_numbers(array: Array, source: Source) -> Array:
    if array.dtype == object:
        raise source.error(PICKLE)
    if array.dtype == "U1":
        return symbols_as_numbers(array, source)
    if array.dtype.names:
        raise source.error("it holds records with named fields; save a plain array, or a CSV")
    if array.dtype.kind in "US" and array.size:
        cause = f"expected numbers, not text such as {quoted(str(array.flat[0]))}"
        advice = "; keep names apart, as in np.savez(path, values=numbers, names=names)"
        raise source.error(cause + advice * (".np" in source.name))
    if array.dtype.kind not in "biuf":
        raise source.error(f"expected numbers or bools, not {array.dtype.name} values")
    return array


def _texts(array: Array | None, count: int, source: Source) -> Texts:
    """Return an array of names or labels as strings, or None if it cannot be used."""
    if array is None:
        return None
    if array.dtype.kind not in "biufUS":
        cause = "its names or labels were passed over, as they are not plain text or numbers"
        source.note(f"{cause}; save them with .astype(str)")
        return None
    if array.size == count == max(array.shape, default=1):
        if array.dtype.kind == "S":
            array = np.char.decode(array, "utf-8", "replace")
        suffix = ".0" if array.dtype.kind == "f" else ""
        return tuple(str(it).removesuffix(suffix) for it in array.flat)
    if array.ndim == 2 and count in array.shape and array.dtype.kind in "biuf":
        table = array if len(array) == count else array.T
        if is_one_hot(table):
            return tuple(map(str, table.argmax(axis=1)))
    if array.size == 1:
        source.note(f"{quoted(str(array.item()))} was left out, as it names no one pattern")
        return None
    if source.options.array:  # they belong to another of the arrays
        return None
    cause = f"its names or labels have {shape_text(array.shape)} entries for {count:,} patterns"
    raise source.or_pairs(cause, "") if array.shape[:1] == (count,) else source.error(cause)
