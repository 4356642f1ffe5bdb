"""Stores a data folder's path in a project file, portably and without the user's name."""

import os
from pathlib import Path

from bamstudio.core.files import PathLike, real_path

_RELATIVE, _IN_HOME = "relative_to_project", "relative_to_home"
FOLDER_KEYS = ({_RELATIVE}, {_IN_HOME})


def stored_folder(folder: str, project_file: PathLike) -> dict[str, str] | str:
    """Return a data folder's path as the project file stores it, usually relative to that file.

    If that would spell out the user's name, the path is relative to the home folder instead.
    """
    start, home = real_path(project_file).parent, _home()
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


def found_folder(stored: dict[str, object], project_file: PathLike) -> str:
    """Return the full path of a folder that `stored_folder` described."""
    ((key, path),) = stored.items()
    start = _home() if key == _IN_HOME else real_path(project_file).parent
    return os.path.normpath(start / str(path))


def _home() -> Path:
    return real_path(Path.home())


def _equivalent_paths(folder: Path) -> list[Path]:
    """Return equivalent paths to a folder, each with more of its symbolic links resolved."""
    starts = [*reversed(folder.parents), folder]
    rests = [(start, folder.relative_to(start)) for start in starts]
    return [Path(os.path.realpath(start)) / rest for start, rest in rests if ".." not in rest.parts]
