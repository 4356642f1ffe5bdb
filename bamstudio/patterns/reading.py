"""Reading patterns from files, folders and the clipboard."""

import math
import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError, NeedsSize, PatternWarning, check_size, shape_text
from bamstudio.core.files import PathLike
from bamstudio.core.work import Progress, silent
from bamstudio.patterns.coding import binarise, check_binarisable
from bamstudio.patterns.folders import CONTAINERS, files_at, read_unknown, reader_for
from bamstudio.patterns.formats import image, json_lists, table, workbook, xbm
from bamstudio.patterns.formats.scale import RESIZED, number_scale, picture_scale, to_ink
from bamstudio.patterns.formats.sides import AS_ARROWS, NO_PAIRS
from bamstudio.patterns.formats.sizing import fit, regrouped
from bamstudio.patterns.formats.source import (
    AS_PAIRS,
    Parsed,
    ReadError,
    ReadOptions,
    ReadSet,
    Source,
    printable,
)
from bamstudio.patterns.guessing import are_letters_abreast, refuse_single_units, refuse_unlikely
from bamstudio.patterns.label_files import with_label_files
from bamstudio.patterns.pairing import in_order_of
from bamstudio.patterns.regions import SMALLEST_DRAWING, is_blank
from bamstudio.patterns.sets import PatternSet, Scale, check_titles

Origin = tuple[Path, ...] | str | bytes  # files and folders, pasted text, or a pasted picture
_FEW_PICTURES, _KEPT_BYTES = 40, 2**24  # larger sets are not kept for rereading as cues
_UNSAVABLE = re.compile(r"[\0\ud800-\udfff]")


def read_patterns(path: PathLike, *, allow_unknown: bool = False, **options: object) -> PatternSet:
    """Return the patterns in a file or a folder.

    Parameters
    ----------
    path : str or Path
        A picture, a drawing in text, a table, a spreadsheet, or a NumPy, MATLAB, JSON or IDX file;
        or a folder of them, whose sub-folders give their names as labels.
    allow_unknown : bool
        Whether a unit written ? or NaN comes back as NaN, as a cue may need. If not, it is refused.
    rows, columns : int, optional
        The size of a pattern. Pictures are resampled to it, and tables folded or cut up by it.
    layout : {"auto", "rows", "columns", "grid"}
        Whether each row, each column or each block of rows of a table is a pattern.
    array : str, optional
        The array, the sheet or the field to read, such as "train.images".
    maximum : float, optional
        The number that means full ink.
    ink : {"auto", "dark", "light", "alpha"}
        Which part of a grey picture becomes +1.
    real : bool
        Whether to return a table's or an array's numbers as they are, with no scaling.
    transpose, colour, crop, binarise : bool
        Whether to swap rows and columns, to keep colour (with white as +1), to cut a picture to
        the size, and to make every cell +1 or −1.
    threshold : float
        The level above which `binarise` turns a cell on.

    Returns
    -------
    PatternSet
        Its `values` are count × rows × columns in [−1, 1] unless `real`, with a last axis of three
        in colour. It also has `names`, and `labels` where the source has classes.

    Warns
    -----
    PatternWarning
        If anything was taken out, passed over or resized without being asked for.

    Examples
    --------
    >>> import pathlib
    >>> _ = pathlib.Path("letters.txt").write_text("T\\nXXX\\n.X.\\n.X.\\nL\\nX..\\nX..\\nXXX\\n")
    >>> read_patterns("letters.txt")
    <PatternSet: 2 patterns of 3×3, named 'T', 'L'>
    """
    found = read_many([path], chosen := _options(path, options), allow_unknown=allow_unknown)
    refuse_unused(chosen, found)
    return _with_files_kept(found, Path(path))


def _with_files_kept(found: ReadSet, path: Path) -> ReadSet:
    """Return the set, able to be read again as cues only if its files are few enough to keep."""
    if found.reread and len(found) <= _FEW_PICTURES:
        files = _sources((path,), Source("", b"", found.options, image.read))
        if sum(Path(it.name).stat().st_size for it in files) <= _KEPT_BYTES:
            kept = [replace(it, content=it.read_bytes(), allow_unknown=True) for it in files]
            return replace(found, reread=partial(_reread, kept, found.scale))
    return replace(found, reread=None)


def _reread(files: list[Source], own: Scale, stored: Scale) -> Array:
    """Return the files' values, read with the same scaling and size as the stored pictures."""
    is_sized = any(files[0].options.stored_size) or not stored.size
    span = own.span if files[0].options.maximum else stored.span
    like = replace(stored, size=own.size if is_sized else stored.size, span=span)
    return _read_files(files, files[0].options, silent, like).values


def read_pairs(path: PathLike, **options: object) -> tuple[PatternSet, PatternSet]:
    """Read a file that holds both sides of its pairs, and return the x and the y patterns.

    Parameters
    ----------
    path : str or Path
        A table with titles such as x1, x2, y1; lines such as `x1 = [1 -1]` or `1 -1 -> 1`;
        or a file with arrays or sheets called x and y.
    **options
        Those of `read_patterns`. A size never stretches a table of y codes.

    Examples
    --------
    >>> import pathlib
    >>> _ = pathlib.Path("pairs.csv").write_text("x1,x2,x3,y1,y2\\n1,0,1,1,0\\n0,1,1,0,1\\n")
    >>> X, Y = read_pairs("pairs.csv")
    >>> bs.BAM().fit(X, Y).recall(X[1]).y.tolist()
    [[-1.0, 1.0]]
    """
    xs, ys = read_sides(path, None, chosen := _options(path, options))
    refuse_unused(chosen, xs, ys)
    return xs, ys


def refuse_unused(options: ReadOptions, *sets: ReadSet) -> None:
    """Raise InputError if the user gave an option that had no effect on any of these sets."""
    if "threshold" in options.model_fields_set and not options.binarise:
        raise InputError("“threshold” has no effect without “binarise”")
    is_resized = any(it.scale.kind and it.scale.size for it in sets)
    if options.crop and not all(options.stored_size) and not is_resized:
        raise InputError("“crop” has no effect without both “rows” and “columns”")
    if (options.layout != "auto" or options.real) and not any(it.has_layout for it in sets):
        raise InputError(f"“{'real' if options.real else 'layout'}” has no effect on pictures")
    if options.layout not in {"auto", *(it.options.layout for it in sets if it.has_layout)}:
        raise InputError(f"Read as “{options.layout}”, y does not give a pattern for each x")
    if options.real and (options.binarise or options.maximum or options.ink != "auto"):
        raise InputError("“real” keeps the numbers, so leave out “binarise”, “maximum” and “ink”")


def _options(path: PathLike, options: dict[str, Any]) -> ReadOptions:
    if not isinstance(path, str | os.PathLike):
        raise InputError("Give the path of one file or folder")
    return ReadOptions(**options)


def read_many(
    paths: Iterable[PathLike],
    options: ReadOptions | None = None,
    *,
    allow_unknown: bool = False,
    progress: Progress = silent,
    like: Scale | None = None,
    side: int | None = None,
    warn_of_size: bool = True,
) -> ReadSet:
    """Return the files' patterns as one set. Raise ReadError if another layout is likelier."""
    origin, options = tuple(map(Path, paths)), options or ReadOptions()
    try:
        found = find_patterns(origin, options, allow_unknown, progress, like=like, side=side)
    except ReadError as error:
        if side is not None or (AS_PAIRS not in str(error) and AS_ARROWS not in str(error)):
            raise
        advice = (AS_ARROWS, AS_PAIRS) if _holds_pairs(origin) else (AS_PAIRS, AS_ARROWS)
        raise ReadError(str(error).replace(*advice), error.choices) from None
    if found.is_exported and found.has_colour and not options.model_fields_set & {"colour", "ink"}:
        found = find_patterns(origin, options.replace(colour=True), allow_unknown, progress)
    is_default = options.is_open and not options.transpose
    if is_default and side is None:
        if found.is_bare or found.other_layout:
            refuse_unlikely(found, printable(str(origin[0])))
        refuse_single_units(found, printable(str(origin[0])))
    notes = tuple(it for it in found.notes if warn_of_size or not it.startswith(RESIZED))
    return warn_of_notes(replace(found, notes=notes))


def _holds_pairs(origin: Origin) -> bool:
    try:
        return all(len(find_patterns(origin, ReadOptions(), side=it)) for it in (0, 1))
    except InputError:
        return False


def warn_of_notes(found: ReadSet) -> ReadSet:
    for note in found.notes:
        warnings.warn(note, PatternWarning, stacklevel=4)
    return found


def read_sides(x: PathLike, y: PathLike | None, options: ReadOptions) -> tuple[ReadSet, ReadSet]:
    """Return the x and y patterns from two paths, or from `x` alone if `y` is None."""
    xs = read_many([x], options, side=None if y else 0)
    ys = warn_of_notes(find_y_patterns(xs, (Path(y or x),), options, side=None if y else 1))
    if len(xs) != len(ys):
        cause = f"{x} holds {len(xs):,} patterns, but {y or 'its y'} holds {len(ys):,}"
        if xs.is_flat and xs.found_shape == ys.found_shape and options.layout == "auto":
            cause += "; if each column is a pattern, give layout='columns' (--layout columns)"
        raise InputError(cause)
    return xs, ys


def find_y_patterns(
    xs: ReadSet, origin: Origin, options: ReadOptions, *, side: int | None = None
) -> ReadSet:
    """Return a y pattern for each x, applying the options for x only where they suit y."""
    plain = ReadOptions(binarise=options.binarise, threshold=options.threshold, real=options.real)
    unsized = options.replace(rows=0, columns=0, transpose=False)
    grids = plain.replace(layout="grid") if len(xs) > 1 else plain
    for choice in (options, unsized, grids):
        try:
            ys = find_patterns(origin, choice, side=side)
        except InputError:
            continue
        is_codes = not ys.scale.kind and (ys.is_flat or xs.scale.kind)
        is_dimmed = choice.maximum and np.ptp(ys.values) <= 2.001 / choice.maximum
        is_inverted = xs.scale.kind and choice.ink != "auto"
        is_altered = math.prod(ys.found_shape) != ys[0].size or is_dimmed or is_inverted
        if len(ys) == len(xs) and not (is_codes and is_altered):
            break
    else:
        ys = find_patterns(origin, plain, side=side)
    are_sheets = isinstance(origin, tuple) and reader_for(origin[0]) is workbook.read
    return in_order_of(xs, ys, is_one_file=bool(side), are_sheets=are_sheets)


def _sources(origin: Origin, pasted: Source) -> list[Source]:
    if isinstance(origin, bytes):
        return [replace(pasted, name="The pasted picture", content=origin, reader=image.read)]
    if isinstance(origin, str):
        reader = json_lists.read if re.match(r'\s*\[?\s*\{\s*"', origin) else table.read
        reader = xbm.read if re.search(r"^#define\s", origin, re.MULTILINE) else reader
        return [replace(pasted, content=origin.encode(errors="replace"), reader=reader)]
    files = files_at(origin, pasted.notes)
    check_size(len(files), 1, printable(str(origin[0])))
    return [
        replace(pasted, name=str(it), content=it, reader=reader_for(it) or read_unknown, label=name)
        for it, name in files
    ]


def find_patterns(
    origin: Origin,
    options: ReadOptions,
    allow_unknown: bool = False,
    progress: Progress = silent,
    *,
    like: Scale | None = None,
    side: int | None = None,
) -> ReadSet:
    """Return the patterns as the options say. For cues, `like` is the stored set's scale."""
    shared = Source("The pasted text", b"", options, table.read, allow_unknown, side)
    shared = replace(shared, is_paired=side is not None)
    files = _sources(origin, shared)
    for source in files:
        if options.array and source.reader not in CONTAINERS:
            raise source.error("it has no arrays or sheets to choose from, so leave out “array”")
        if side is not None and source.reader not in (*CONTAINERS, table.read, read_unknown):
            raise source.error(NO_PAIRS)
    return _read_files(with_label_files(files), options, progress, like)


def _read_files(
    files: list[Source], options: ReadOptions, progress: Progress, like: Scale | None
) -> ReadSet:
    parsed = lru_cache(1)(lambda source: source.reader(source))  # a lone file is parsed only once
    scale = picture_scale([it for it in files if it.reader is image.read], like)
    scale = number_scale((parsed(it) for it in files if it.reader is not image.read), scale)
    sized = options.replace(rows=scale.size[0], columns=scale.size[1]) if scale.size else options
    parts: list[Parsed] = []
    shapes, tops, count = [], [], 0
    for file in files:
        progress(len(parts) / len(files))
        source = replace(file, scale=scale, options=sized if file.reader is image.read else options)
        found = image.read(source) if file.reader is image.read else parsed(file)
        check_titles(found.titles, scale.titles, printable(source.name))
        symbols = (scale.symbols if parts else "") or found.symbols
        scale = replace(scale, titles=scale.titles or found.titles, symbols=symbols)
        if found.symbols != symbols == found.symbols[::-1]:  # all files share the first one's ink
            found = replace(found, values=-found.values)
        found = regrouped(found, source)
        is_table = found.values.ndim == 2 and found.coding == "numbers" and options.is_open
        if is_table and are_letters_abreast(found.values):
            raise source.either("if its grids stand side by side, stack them", "rows")
        values, top = to_ink(found, source)
        found = replace(found, values=values)
        tops.append(np.full(len(values), top, np.float32))
        shapes.append(found.values.shape)
        parts.append(_fit_and_name(found, source, len(files) == 1))
        size, first_size = parts[-1].values.shape[1:3], parts[0].values.shape[1:3]
        if size != first_size:
            others = f"those of {Path(files[0].name).name} are {shape_text(first_size)}"
            cause = f"its patterns are {shape_text(size)}, but {others}; choose rows and columns"
            raise NeedsSize(str(source.error(cause)), first_size)
        count += len(found.values)  # and each file to come holds at least one more
        check_size(count + len(files) - len(parts), parts[0].values[0].size, printable(source.name))
    names = tuple(_UNSAVABLE.sub("\ufffd", it) for part in parts for it in part.names or ())
    is_exported = parts[0].coding == "exported"
    # pandas and R call a lone vector 0 or 1, and a column's title may be the same in every file.
    is_titled = options.layout == "columns" or names[0] in ("0", "1")
    is_one_name = len(names) == len(files) > 1 and len(set(names)) == 1
    if is_titled and is_one_name and not is_exported:
        names = tuple(map(_stem, files))
    labels = tuple(_UNSAVABLE.sub("\ufffd", it) for part in parts for it in part.labels or ())
    are_alike = len(set(shapes)) == 1
    # In a folder, only the reading of each file as one pattern is open.
    layouts = {part.other_layout for part in parts}
    are_tables = len(shapes[0]) == 2 and layouts <= {"grid", "columns", "titled"}
    is_open = not parts[1:] or (
        are_alike and len(layouts) == 1 and (are_tables or shapes[0][1:] == (1,))
    )
    arrays = [part.values for part in parts]
    has_layout = any(it.reader not in (image.read, xbm.read) for it in files)
    is_signed = scale.is_signed or is_exported or any(0 in it for it in tops)
    return ReadSet(
        frozen(np.ascontiguousarray(np.concatenate(arrays) if arrays[1:] else arrays[0])),
        names,
        labels if len(labels) == len(names) else None,
        parts[0].is_light and options.ink != "dark" and not (options.colour or options.real),
        options=options,
        scale=replace(scale, is_signed=is_signed, top=options.maximum or scale.top),
        notes=tuple(dict.fromkeys(files[0].notes)),
        found_shape=shapes[0][1:],
        is_exported=is_exported,
        file_count=len(parts),
        is_bare=are_alike and all(part.is_bare for part in parts),
        other_layout=parts[0].other_layout if is_open else "",
        has_layout=has_layout,
        reread=partial(_reread, files, scale) if scale.kind and not has_layout else None,
        tops=np.concatenate(tops),
    )


def _stem(source: Source) -> str:
    is_file = isinstance(source.content, Path)
    return printable(Path(source.name.removesuffix(".gz")).stem) if is_file else "pasted"


def _refuse_blank(pictures: Array, fitted: Array, source: Source) -> None:
    """Raise ReadError if a picture has no ink, or has lost it in being fitted."""
    options, blank = source.options, "it is blank, or has no ink that can be told from its paper"
    light = pictures[0].mean(2) if options.colour else -pictures[0]
    if len(pictures) == 1 and not source.allow_unknown and is_blank(light):
        raise source.error(blank)
    is_drawing = source.scale.kind == "marks" and not options.colour
    if is_drawing and fitted.max() <= 0 and min(pictures.shape[1:]) >= SMALLEST_DRAWING:
        is_lost = options.binarise and pictures.max() > -1
        is_only_faint = fitted.max() - np.median(fitted) > max(0.15, np.ptp(pictures) / 2)
        if is_lost or (fitted.shape != pictures.shape and not is_only_faint):
            if np.ptp(np.percentile(pictures, [0, 99.9])) < 0.3 and pictures.max() < 0:
                raise source.error(blank)
            raise source.error("no ink is left in it; check the picture, the size and the ink")


def _fit_and_name(found: Parsed, source: Source, is_alone: bool) -> Parsed:
    options, values, count = source.options, fit(found, source), len(found.values)
    if options.binarise and not options.real:
        if not source.allow_unknown:
            check_binarisable(values, options.threshold)
        values = np.where(np.isnan(values), values, binarise(values, options.threshold))
    # Among photographs, an even one may be a sky or a wall.
    if found.coding == "picture" and (is_alone or source.scale.kind == "marks"):
        _refuse_blank(found.values, values, source)
    labels = found.labels or ((printable(source.label),) * count if source.label else None)
    stem = _stem(source)
    numbered = tuple(stem if count == 1 else f"{stem} {at + 1}" for at in range(count))
    names = found.names or found.labels or numbered
    if source.is_paired and len(set(names)) == 1 < count and found.coding != "exported":
        names = numbered  # each was called after its side
    if found.coding != "exported":
        names = tuple(name or str(index) for index, name in enumerate(names, 1))
    return replace(found, values=values, names=names, labels=labels, place=None)
