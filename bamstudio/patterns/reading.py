"""Reading patterns from files, folders and the clipboard."""

import math
import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bamstudio.core.arrays import frozen
from bamstudio.core.errors import InputError, NeedsSize, PatternWarning, shape_text
from bamstudio.core.files import PathLike
from bamstudio.core.limits import MAX_CELLS, check_size
from bamstudio.core.work import Progress, silent
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.folders import CONTAINERS, SUFFIXES, Reader, files_at, reader_for
from bamstudio.patterns.formats import image, json_lists, table, xbm
from bamstudio.patterns.formats.options import ReadOptions
from bamstudio.patterns.formats.sizing import OFFERED_SIDE, fit, scaled
from bamstudio.patterns.formats.source import Found, Source, legible
from bamstudio.patterns.formats.tones import has_colour, is_photograph
from bamstudio.patterns.guessing import other_readings
from bamstudio.patterns.sets import PatternSet

__all__ = [
    "SUFFIXES",
    "Origin",
    "ReadOptions",
    "find_patterns",
    "picture_kind",
    "read_image_bytes",
    "read_many",
    "read_patterns",
    "read_text",
]

Origin = tuple[Path, ...] | str | bytes  # files and folders, pasted text, or a pasted picture
_UNSAVABLE = re.compile(r"[\0\ud800-\udfff]")


def read_patterns(path: PathLike, *, allow_unknown: bool = False, **options: Any) -> PatternSet:
    """Read the patterns in a file or a folder.

    It reads pictures, letters drawn in text, tables, spreadsheets, and NumPy, MATLAB, JSON and
    IDX files. A file with any other ending is read as text.

    Parameters
    ----------
    path : str or Path
        The file or the folder. Sub-folders give their names as labels.
    allow_unknown : bool
        Whether a unit written ? or NaN comes back as NaN, as a cue may need. If not, it is refused.
    rows, columns : int, optional
        The size of a pattern. Pictures are resampled to it, flat rows are folded into it, and
        stacked grids or one long row are cut up by it.
    layout : {"auto", "rows", "columns", "grid"}
        Whether each row, each column or each block of rows of a table is a pattern.
    transpose : bool
        Whether each picture is stored column by column, as in MATLAB.
    array : str, optional
        The array or the sheet to read, where the file holds several.
    colour : bool
        Whether to keep red, green and blue, with white as +1. The default is grey.
    crop : bool
        Whether to cut a picture of other proportions to fit. The default is to stretch it.
    ink : {"auto", "dark", "light", "alpha"}
        Which part of a grey picture becomes +1.
    binarise : bool
        Whether to make every cell +1 or −1.
    threshold : float
        The level above which `binarise` turns a cell on.

    Returns
    -------
    PatternSet
        Its `values` are count × rows × columns in [−1, 1], with a last axis of three in colour.
        It also has `names`, and `labels` where the source has classes.

    Warns
    -----
    PatternWarning
        If another reading is likelier, or if files in a folder were passed over.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "letters.txt")
    ...     _ = path.write_text("T\\nXXX\\n.X.\\n.X.\\nL\\nX..\\nX..\\nXXX\\n")
    ...     read_patterns(path)
    <PatternSet: 2 patterns of 3×3, named 'T', 'L'>
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError("Give the path of one file or folder")
    if unknown := sorted(options.keys() - ReadOptions.model_fields.keys()):
        known = ", ".join(ReadOptions.model_fields)
        raise InputError(f"{unknown[0]}: there is no such option; expected one of {known}")
    return _read_and_warn((Path(path),), ReadOptions(**options), allow_unknown)


def read_many(
    paths: Iterable[PathLike],
    options: ReadOptions | None = None,
    *,
    allow_unknown: bool = False,
    progress: Progress = silent,
) -> PatternSet:
    """Read several files or folders, in natural name order, as one set."""
    return _read_and_warn(tuple(map(Path, paths)), options, allow_unknown, progress)


def read_text(
    text: str, options: ReadOptions | None = None, *, allow_unknown: bool = False
) -> PatternSet:
    """Read pasted vectors, or a pasted table, drawing or X bitmap."""
    return _read_and_warn(text, options, allow_unknown)


def read_image_bytes(data: bytes, options: ReadOptions | None = None) -> PatternSet:
    """Read a pasted picture, given as the bytes of a PNG or another picture file."""
    return _read_and_warn(bytes(data), options, False)


def _read_and_warn(
    origin: Origin, options: ReadOptions | None, allow_unknown: bool, progress: Progress = silent
) -> PatternSet:
    options = options or ReadOptions()
    found = find_patterns(origin, options, allow_unknown, progress)
    notes = list(found.notes)
    is_unsaid = options.layout == "auto" and not any(options.stored_size) and not options.transpose
    if is_unsaid and found.bare and not found.notes:
        for reading in [it for it in other_readings(found)[:1] if it.is_likelier]:
            name = legible(str(origin[0])) if isinstance(origin, tuple) else "The pasted text"
            notes.append(
                f"{name}: read as {len(found.values):,} of {shape_text(found.values.shape[1:])}, "
                f"but it probably holds {len(reading.values):,} grids of "
                f"{shape_text(reading.values.shape[1:])}; for those, give {reading.advice}"
            )
    for note in notes:
        warnings.warn(note, PatternWarning, stacklevel=3)
    return PatternSet(found.values, found.names or (), found.labels)


def find_patterns(
    origin: Origin, options: ReadOptions, allow_unknown: bool = False, progress: Progress = silent
) -> Found:
    """The named patterns at their final size, with all else that was learned of them."""
    if not isinstance(origin, tuple):
        is_text = isinstance(origin, str)
        data = origin.encode(errors="replace") if isinstance(origin, str) else origin
        source = Source(
            f"The pasted {'text' if is_text else 'picture'}", data, options, allow_unknown
        )
        reader = _text_reader(origin) if isinstance(origin, str) else image.read
        return _gather([_read(reader, source, "pasted")], options, ())
    files, notes = files_at(origin)
    check_size(len(files), 1, legible(str(origin[0])))
    parts: list[Found] = []
    count = 0
    for path, label in files:
        progress(len(parts) / len(files))
        source = Source(legible(str(path)), path, options, allow_unknown)
        stem = legible(Path(path.name.removesuffix(".gz")).stem)
        part = _read(reader_for(path) or _read_unknown, source, stem)
        if label is not None and part.labels is None:
            part = replace(part, labels=(legible(label),) * len(part.values))
        parts.append(part)
        count += len(part.values)
        shape, first_shape = part.values.shape[1:3], parts[0].values.shape[1:3]
        if shape != first_shape:
            cause = (
                f"its patterns are {shape_text(shape)}, but those of {files[0][0].name} "
                f"are {shape_text(first_shape)}; choose a size in rows and columns"
            )
            raise NeedsSize(str(source.error(cause)), first_shape)
        least = count + len(files) - len(parts)  # each file to come holds one or more
        if (cells := least * part.values[0].size) > MAX_CELLS and not any(options.stored_size):
            longest = int(max(shape) * math.sqrt(MAX_CELLS / cells)) - 1
            cause = f"{cells:,} cells in all is past the limit of {MAX_CELLS:,}; choose a size"
            raise NeedsSize(str(source.error(cause)), scaled(shape, min(OFFERED_SIDE, longest)))
        check_size(least, part.values[0].size, source.name)
    return _gather(parts, options, notes)


def picture_kind(origin: Origin) -> Literal["colour", "grey", "marks"] | None:
    """Whether these are photographs in colour or in grey, other pictures, or no pictures at all."""
    if isinstance(origin, str):
        return None
    contents: list[Any] = [origin]
    if isinstance(origin, tuple):
        contents = [path for path, _ in files_at(origin)[0] if reader_for(path) is image.read]
    if not contents:
        return None
    sample = contents[:: -(-len(contents) // 5)]
    try:
        seen = [image.glimpse(Source("", content, ReadOptions())) for content in sample]
    except InputError:  # reading it will say what is wrong
        return "marks"
    photographs = [it for it in seen if it is not None and is_photograph(it)]
    if len(photographs) * 2 < len(seen):
        return "marks"
    return "colour" if any(map(has_colour, photographs)) else "grey"


def _text_reader(text: str) -> Reader:
    if re.search(r"^#define\s", text, re.MULTILINE):
        return xbm.read
    return json_lists.read if re.match(r'\s*\[?\s*\{\s*"', text) else table.read


def _read_unknown(source: Source) -> Found:
    try:
        return table.read(source)
    except InputError as error:
        error.args = (f"{error} (a file with this ending is read as text)",)
        raise


def _read(reader: Reader, source: Source, stem: str) -> Found:
    """One source's patterns at their final size, each with a name."""
    if source.options.array and reader not in CONTAINERS:
        raise source.error("it has no arrays or sheets to choose from, so leave out “array”")
    found = reader(source)
    count = len(found.values)
    names = found.names or found.labels
    if names is None:
        names = (stem,) if count == 1 else tuple(f"{stem} {i + 1}" for i in range(count))
    values = fit(found.values, source)
    return replace(found, values=values, names=names, is_flat=found.values.ndim == 2)


def _gather(parts: list[Found], options: ReadOptions, notes: tuple[str, ...]) -> Found:
    # Pictures that are read together share one verdict, so no odd one comes out inverted.
    votes = [part.looks_light for part in parts if part.looks_light is not None]
    invert = sum(votes) * 2 > len(votes)
    arrays = [-it.values if invert and it.looks_light is not None else it.values for it in parts]
    values = np.ascontiguousarray(arrays[0]) if len(arrays) == 1 else np.concatenate(arrays)
    if options.binarise:
        values = np.where(np.isnan(values), values, binarise(values, options.threshold))
    names = tuple(_UNSAVABLE.sub("\ufffd", it) for part in parts for it in part.names or ())
    labels = tuple(_UNSAVABLE.sub("\ufffd", it) for part in parts for it in part.labels or ())
    is_bare = parts[0].bare and all(part.bare == parts[0].bare for part in parts)
    return Found(
        frozen(values),
        names,
        labels if len(labels) == len(names) else None,
        is_flat=all(part.is_flat for part in parts),
        bare=(len(parts), *parts[0].bare[1:]) if is_bare else (),
        sides=parts[0].sides if len(parts) == 1 else None,
        notes=notes + tuple(note for part in parts for note in part.notes),
    )
