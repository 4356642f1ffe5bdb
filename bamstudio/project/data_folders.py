"""How a project's file names a data folder, so that they can move together and reveal no home."""

import os
from pathlib import Path

from bamstudio.core.files import PathLike, real_path

_RELATIVE, _IN_HOME = "relative_to_project", "relative_to_home"
FOLDER_KEYS = ({_RELATIVE}, {_IN_HOME})


def stored_folder(folder: str, project_file: PathLike) -> dict[str, str] | str:
    """The folder as the file holds it.

    From outside the home folder, a relative path into it would spell out the user's name. Such a
    path starts from the home folder instead.
    """
    start, home = real_path(project_file).parent, _home()
    spellings = _spellings(Path(folder).absolute())
    in_home = [path.relative_to(home) for path in spellings if path.is_relative_to(home)]
    if in_home and not start.is_relative_to(home):
        beside = [path for path in spellings if path.is_relative_to(start)]
        spellings = [] if home.is_relative_to(start) else beside
        if not spellings:
            return {_IN_HOME: in_home[0].as_posix()}
    ways = [Path(os.path.relpath(path, start)) for path in spellings if path.drive == start.drive]
    if not ways:  # on Windows, no relative path leads to another drive
        return folder
    return {_RELATIVE: min(ways, key=lambda way: way.parts.count("..")).as_posix()}


def found_folder(stored: dict[str, object], project_file: PathLike) -> str:
    """The full path of a folder that `stored_folder` described."""
    ((key, path),) = stored.items()
    start = _home() if key == _IN_HOME else real_path(project_file).parent
    return os.path.normpath(start / str(path))


def _home() -> Path:
    return real_path(Path.home())


def _spellings(folder: Path) -> list[Path]:
    """The path with ever more of its links followed. A link beside the project moves with it."""
    starts = [*reversed(folder.parents), folder]
    rests = [(start, folder.relative_to(start)) for start in starts]
    return [Path(os.path.realpath(start)) / rest for start, rest in rests if ".." not in rest.parts]
