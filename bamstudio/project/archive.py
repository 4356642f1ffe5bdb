"""The .bam file: a zip of one JSON manifest and the .npy arrays that it names."""

import hashlib
import io
import json
import math
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import MAX_CELLS, InputError
from bamstudio.core.files import PathLike, real_path, replacing
from bamstudio.core.settings import Settings
from bamstudio.project.migrations import VERSION, migrated
from bamstudio.project.records import Patterns
from bamstudio.studies.study import Study

FORMAT = "bamstudio-project"
MANIFEST = "project.json"
MAX_BYTES = 10 * MAX_CELLS  # both layers at their limit as float32, with room to spare
MAX_MANIFEST_BYTES = 2**26
_RELATIVE, _IN_HOME = "relative_to_project", "relative_to_home"
_FOLDER_KEYS = ({_RELATIVE}, {_IN_HOME})


class PatternWriter:
    """Numbers the distinct patterns of each shape, so that saved figures store each only once."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, ...], dict[bytes, int]] = defaultdict(dict)
        self._digests: dict[int, bytes] = {}  # by id, since figures share most grids in memory

    def split(self, patterns: Patterns) -> dict[str, Array]:
        """Return the patterns that are `new` to the file, and the `numbers` of them all."""
        known, new, numbers = self._numbers[patterns.shape], [], []
        for row, grid in enumerate(patterns):
            if id(grid) not in self._digests:  # adding 0 turns −0 into 0, as the file does
                self._digests[id(grid)] = hashlib.sha256((grid + 0).tobytes()).digest()
            if (digest := self._digests[id(grid)]) not in known:
                known[digest] = len(known)
                new.append(row)
            numbers.append(known[digest])
        return {"new": patterns.take(new).stack(), "numbers": np.array(numbers, np.int32)}


class PatternReader:
    """Puts together what `PatternWriter` split, when given the parts in the same order."""

    def __init__(self) -> None:
        self._grids: dict[tuple[int, ...], list[Array]] = defaultdict(list)
        self._sets: dict[object, Patterns] = {}  # equal sets share their memory
        self._bytes_left = MAX_BYTES

    def joined(self, new: Array, numbers: Array) -> Patterns:
        added, numbers = Patterns.of(new), np.asarray(numbers)
        known = self._grids[added.shape]
        known.extend(added)
        is_list = numbers.ndim == 1 and numbers.dtype.kind == "i"
        if not is_list or not np.all((numbers >= 0) & (numbers < len(known))):
            raise InputError("names a pattern that it does not hold")
        if (key := (added.shape, numbers.astype(np.int32).tobytes())) not in self._sets:
            self._bytes_left -= 4 * len(numbers) * math.prod(added.shape)
            if self._bytes_left < 0:
                raise InputError("its figures' patterns are past the limit of a project's size")
            gathered = np.array([known[number] for number in numbers], np.float32)
            self._sets[key] = Patterns.of(gathered.reshape(-1, *added.shape))
        return self._sets[key]


def as_plain(
    value: object,
    arrays: dict[str, Array],
    folder: Callable[[str], object] = str,
    place: str = "",
    shared: PatternWriter | None = None,
) -> Any:
    """Return `value` as JSON data, with each array moved to `arrays` and replaced by its name.

    `folder` converts the path of a study's data folder to what should be written. With `shared`,
    a pattern that occurs again is not stored again.
    """

    def inner(key: object, item: object) -> Any:
        return as_plain(item, arrays, folder, f"{place}{key}.", shared)

    if shared and isinstance(value, Patterns):
        value = shared.split(value)
    if isinstance(value, Settings | dict):
        fields = dict(value)
        if isinstance(value, Study) and fields.get("folder"):
            fields["folder"] = folder(fields["folder"])
        return {key: inner(key, it) for key, it in fields.items()}
    if isinstance(value, tuple | list):
        return [inner(at, it) for at, it in enumerate(value)]
    if isinstance(value, Patterns | np.ndarray):
        arrays[f"{place}npy"] = frozen(value.stack()) if isinstance(value, Patterns) else value
        return {"array": f"{place}npy"}
    return value


def write_archive(project: Settings, path: PathLike) -> None:
    """Write a project to a .bam file, or raise `InputError` if it would not load again."""
    arrays: dict[str, Array] = {}
    shared = PatternWriter() if dict(project).get("saved") else None
    fields = as_plain(project, arrays, partial(_stored_folder, project_file=path), shared=shared)
    manifest = {"format": FORMAT, "version": VERSION, "project": fields}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, data: bytes | memoryview) -> None:
            # A bare ZipInfo has a fixed date, so the same project gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)

        try:
            # A lone surrogate is no UTF-8, and becomes JSON's own escape.
            text = json.dumps(manifest, indent=1, ensure_ascii=False)
            add(MANIFEST, text.encode(errors="backslashreplace"))
            for name, array in arrays.items():
                whole = array.astype(np.int8)
                buffer = io.BytesIO()
                np.save(buffer, whole if np.array_equal(whole, array) else array, False)
                add(name, buffer.getbuffer())
                _check_size(archive)
            type(project)(**_parsed(text, arrays.pop, path))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"Cannot write {path}, since it would not load: {error}") from None


def read_archive(path: PathLike) -> dict[str, Any]:
    """Read a .bam file, and return the project's fields with their arrays loaded."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _fields(archive, path)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        kind = "is damaged, or" if Path(path).stat().st_size else "is empty, and"
        cause = error.args[0] if error.args else "it ends early"
        raise InputError(f"{kind} is not a BAM Studio project ({cause})") from None


def _check_size(archive: zipfile.ZipFile) -> None:
    size = sum(entry.file_size for entry in archive.infolist())
    if size > MAX_BYTES or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
        raise InputError(
            f"it unpacks to {size:,} bytes; the limit is {MAX_BYTES:,}, "
            f"of which {MAX_MANIFEST_BYTES:,} for {MANIFEST}"
        )


def _fields(archive: zipfile.ZipFile, path: PathLike) -> dict[str, Any]:
    _check_size(archive)
    text = archive.read(MANIFEST)
    head = json.loads(text)
    if not isinstance(head, dict) or head.get("format") != FORMAT:
        raise InputError("is not a BAM Studio project")
    version = head.get("version")
    if not isinstance(version, int) or version < 1 or not isinstance(head.get("project"), dict):
        raise InputError(f"{MANIFEST} lacks a valid version or project")
    if version > VERSION:
        raise InputError(
            f"has format version {version}, from a newer BAM Studio; "
            f"this one reads up to version {VERSION}"
        )
    unread = set(archive.namelist())

    def read(name: str) -> Array:
        unread.remove(name)  # naming one array twice would slip past the limit
        return _array(archive, name)

    return migrated(_parsed(text, read, path), version)


def _parsed(manifest: str | bytes, array: Callable[[str], Array], path: PathLike) -> dict[str, Any]:
    shared = PatternReader()

    def resolved(entry: dict[str, Any]) -> object:
        if set(entry) == {"new", "numbers"}:
            return shared.joined(**entry)
        if set(entry) in _FOLDER_KEYS:
            return _found_folder(entry, path)
        return array(str(entry["array"])) if set(entry) == {"array"} else entry

    return json.loads(manifest, object_hook=resolved)["project"]


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """Read an array in small pieces, since one large read would stall the window."""
    with archive.open(name) as stream:
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        size = archive.getinfo(name).file_size - stream.tell()
        if dtype.kind not in "if" or math.prod(shape) * dtype.itemsize != size:
            raise InputError(f"{name} does not hold the numbers that its header declares")
        stream.seek(0)
        return frozen(np.lib.format.read_array(stream))


def _stored_folder(folder: str, project_file: PathLike) -> dict[str, str] | str:
    """Return a data folder's path as the project file stores it, usually relative to that file.

    If that would spell out the user's name, the path is relative to the home folder instead.
    """
    start, home = real_path(project_file).parent, real_path(Path.home())
    paths = _equivalent_paths(Path(folder).absolute())
    in_home = [path.relative_to(home) for path in paths if path.is_relative_to(home)]
    if in_home and not start.is_relative_to(home):
        beside = [path for path in paths if path.is_relative_to(start)]
        paths = [] if home.is_relative_to(start) else beside
        if not paths:
            return {_IN_HOME: in_home[0].as_posix()}
    relatives = [Path(os.path.relpath(path, start)) for path in paths if path.drive == start.drive]
    if not relatives:  # on Windows, no relative path leads to another drive
        return folder
    return {_RELATIVE: min(relatives, key=lambda path: path.parts.count("..")).as_posix()}


def _found_folder(stored: dict[str, object], project_file: PathLike) -> str:
    """Return the full path of a folder that `_stored_folder` described."""
    ((key, path),) = stored.items()
    start = real_path(Path.home()) if key == _IN_HOME else real_path(project_file).parent
    return os.path.normpath(start / str(path))


def _equivalent_paths(folder: Path) -> list[Path]:
    """Return equivalent paths to a folder, each with more of its symbolic links resolved."""
    starts = [*reversed(folder.parents), folder]
    rests = [(start, folder.relative_to(start)) for start in starts]
    return [Path(os.path.realpath(start)) / rest for start, rest in rests if ".." not in rest.parts]
