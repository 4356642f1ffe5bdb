"""Reading patterns from files, folders and the clipboard."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bamstudio.core.arrays import frozen
from bamstudio.core.errors import InputError, NeedsSize, shape_text
from bamstudio.core.files import PathLike
from bamstudio.core.limits import check_size
from bamstudio.core.work import Progress, silent
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.formats import idx, image, npy, table, usps, xbm
from bamstudio.patterns.formats.options import ReadOptions
from bamstudio.patterns.formats.sizing import fit
from bamstudio.patterns.formats.source import Found, Source
from bamstudio.patterns.sets import PatternSet

__all__ = [
    "SUFFIXES",
    "ReadOptions",
    "read_image_bytes",
    "read_many",
    "read_patterns",
    "read_text",
]

_Reader = Callable[[Source], Found]
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".pbm", ".pgm", ".ppm", ".tif", ".tiff")
_READERS: dict[str, _Reader] = {
    **dict.fromkeys((*_PICTURES, ".webp"), image.read),
    ".xbm": xbm.read,
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat"), table.read),
    ".npy": npy.read_npy,
    ".npz": npy.read_npz,
    **dict.fromkeys((".idx", "-ubyte"), idx.read),
    **dict.fromkeys((".train", ".test"), usps.read),
}
SUFFIXES = (*_READERS, ".gz")
"""How readable files' names end. Put a * before each for a file dialog."""

# A folder's file with one of these endings is surely meant as a pattern, so it is not passed over.
_UNREADABLE = (".heic", ".avif", ".xlsx", ".xls", ".ods")
_CLUTTER = re.compile(r"\.|~\$|__MACOSX$|\$RECYCLE|(readme|licen[cs]e)(\.|$)", re.IGNORECASE)
_IDX_LABELS = re.compile(r"labels.*(-ubyte|\.idx)(\.gz)?$")
_PASTED = "pasted"


def read_patterns(path: PathLike, *, allow_unknown: bool = False, **options: Any) -> PatternSet:
    """Read a file or a folder. The options are the fields of `ReadOptions`.

    With `allow_unknown`, as for cues, a unit written ? or NaN comes back as NaN.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError("Give the path of one file or folder")
    return read_many([path], ReadOptions(**options), allow_unknown=allow_unknown)


def read_many(
    paths: Iterable[PathLike],
    options: ReadOptions | None = None,
    *,
    allow_unknown: bool = False,
    progress: Progress = silent,
) -> PatternSet:
    """Read several files or folders, in natural name order, as one set."""
    given = _in_natural_order(map(Path, paths))
    if not given:
        raise InputError("No files were given")
    if not all(_IDX_LABELS.search(path.name) for path in given):
        given = [path for path in given if not _IDX_LABELS.search(path.name)]
    files = [file for path in given for file in _files_at(path)]
    check_size(len(files), 1, str(given[0]))
    options = options or ReadOptions()
    parts: list[Found] = []
    count = 0
    for path, label in files:
        progress(len(parts) / len(files))
        reader = _reader(path)
        if reader is None:
            endings = ", ".join(_READERS)
            raise InputError(f"{path}: files with this ending are not read; use one of {endings}")
        stem = _legible(Path(path.name.removesuffix(".gz")).stem)
        part = _read(reader, Source(str(path), path, options, allow_unknown), stem)
        if label is not None and part.labels is None:
            part = replace(part, labels=(_legible(label),) * len(part.values))
        parts.append(part)
        count += len(part.values)
        shape, first_shape = part.values.shape[1:], parts[0].values.shape[1:]
        if shape != first_shape:
            raise NeedsSize(
                f"{path}: its patterns are {shape_text(shape)}, but those of {files[0][0].name} "
                f"are {shape_text(first_shape)}; choose a size in rows and columns",
                first_shape,
            )
        check_size(count, part.values[0].size, str(path))
    return _gather(parts, options)


def read_text(
    text: str, options: ReadOptions | None = None, *, allow_unknown: bool = False
) -> PatternSet:
    """Read a pasted table, drawing or X bitmap."""
    data = text.encode(errors="replace")
    source = Source("The pasted text", data, options or ReadOptions(), allow_unknown)
    reader = xbm.read if re.search(r"^#define\s", text, re.MULTILINE) else table.read
    return _gather([_read(reader, source, _PASTED)], source.options)


def read_image_bytes(data: bytes, options: ReadOptions | None = None) -> PatternSet:
    """Read a pasted picture, given as the bytes of a PNG or another picture file."""
    source = Source("The pasted picture", bytes(data), options or ReadOptions())
    return _gather([_read(image.read, source, _PASTED)], source.options)


def list_folder(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's pattern files and its sub-folders, in natural order, without the clutter."""
    try:
        entries = _in_natural_order(it for it in folder.iterdir() if not _CLUTTER.match(it.name))
        folders = [entry for entry in entries if entry.is_dir()]
        files = [
            entry
            for entry in entries
            if (_reader(entry) or entry.suffix.lower() in _UNREADABLE)
            and not _IDX_LABELS.search(entry.name)
            and entry.is_file()
        ]
    except OSError as error:
        raise InputError(f"{folder}: cannot be read: {error.strerror}") from None
    return files, folders


def _in_natural_order(paths: Iterable[Path]) -> list[Path]:
    from natsort import natsorted, ns

    # Sorting first settles ties such as “a” and “A” the same way on every system.
    return natsorted(sorted(paths), alg=ns.PATH | ns.IGNORECASE)


def _legible(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _reader(path: Path) -> _Reader | None:
    name = path.name.lower().removesuffix(".gz")
    return next((reader for end, reader in _READERS.items() if name.endswith(end)), None)


def _files_at(path: Path) -> list[tuple[Path, str | None]]:
    """The files to read, each with the class that its sub-folder gives it."""
    if os.path.isfile(path):  # noqa: PTH113 (unlike pathlib's, it never raises)
        return [(path, None)]
    files, folders = list_folder(path)
    if files:
        return [(file, None) for file in files]
    classed = [(file, folder.name) for folder in folders for file in list_folder(folder)[0]]
    if not classed:
        raise InputError(f"{path}: the folder holds no pattern files")
    return list(classed)


def _read(reader: _Reader, source: Source, stem: str) -> Found:
    """One source's patterns at their final size, each with a name."""
    found = reader(source)
    count = len(found.values)
    names = found.names or found.labels
    if names is None:
        names = (stem,) if count == 1 else tuple(f"{stem} {i + 1}" for i in range(count))
    return replace(found, values=fit(found.values, source), names=names)


def _gather(parts: list[Found], options: ReadOptions) -> PatternSet:
    # Pictures that are read together share one verdict, so no odd one comes out inverted.
    votes = [part.looks_light for part in parts if part.looks_light is not None]
    invert = sum(votes) * 2 > len(votes)
    arrays = [-it.values if invert and it.looks_light is not None else it.values for it in parts]
    values = np.ascontiguousarray(arrays[0]) if len(arrays) == 1 else np.concatenate(arrays)
    if options.binarise:
        values = np.where(np.isnan(values), values, binarise(values, options.threshold))
    names = tuple(name for part in parts for name in part.names or ())
    labels = tuple(label for part in parts for label in part.labels or ())
    return PatternSet(frozen(values), names, labels if len(labels) == len(names) else None)
