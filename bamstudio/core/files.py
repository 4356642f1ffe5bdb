"""Writing files safely, and finding the bundled ones."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import IO

from bamstudio.core.errors import InputError
from bamstudio.core.work import chance_to_cancel

if sys.platform != "win32":
    import fcntl

PathLike = str | os.PathLike[str]
_DRAFTS = ".draft-" + "[0-9a-f]" * 12


def real_path(path: PathLike) -> Path:
    """Where a path leads, whether or not a file is there yet."""
    try:
        Path(path).stat()
    except ValueError as error:
        raise InputError(f"Cannot use {str(path)!r}: {error}") from None
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError(f"Cannot use {path}: its symbolic links form a loop") from None
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path to write. It becomes `path` in one step, and only if all went well."""
    target = real_path(path)
    remove_dead_drafts(target.parent)
    draft = target.parent / f".draft-{secrets.token_hex(6)}{target.suffix}"
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        try:
            with _lock_of(draft).open("xb") as lock:
                with suppress(OSError):  # a disk without locks is never swept
                    _hold(lock)
                draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
                yield draft
                with draft.open("r+b") as stream:
                    os.fsync(stream.fileno())
                if target.is_file():
                    shutil.copymode(target, draft)
                chance_to_cancel()  # cancelled work must replace no file
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
            _lock_of(draft).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}") from error


def _lock_of(draft: Path) -> Path:
    """A file of its own, since on a network disk a lock would keep the draft's writer out too."""
    return draft.with_name(f"{draft.stem}-lock")


def _hold(lock: IO[bytes]) -> None:
    """Windows needs no more than an open file, which it refuses to delete."""
    if sys.platform != "win32":
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def remove_dead_drafts(folder: Path) -> None:
    """Clear away what killed saves have left. A save that is under way holds its lock."""
    with suppress(OSError):
        for draft in [*folder.glob(_DRAFTS), *folder.glob(f"{_DRAFTS}.*")]:
            with suppress(OSError):
                with suppress(FileNotFoundError), _lock_of(draft).open("r+b") as lock:
                    _hold(lock)
                _lock_of(draft).unlink(missing_ok=True)
                draft.unlink()
        for lone in folder.glob(f"{_DRAFTS}-lock"):
            if time.time() - lone.stat().st_mtime > 24 * 3600:
                lone.unlink()


def dataset(name: str) -> Path:
    """The path of a bundled data file."""
    return Path(str(files("bamstudio.datasets"))) / name


def asset(name: str) -> Path:
    """The path of a bundled icon or style sheet."""
    return Path(str(files("bamstudio.assets"))) / name


def manual_folder() -> Path:
    """The folder of the manual's pages."""
    return Path(str(files("bamstudio.docs")))


def as_cell(text: str) -> str:
    """Text for a CSV cell, with an apostrophe in front where a spreadsheet would run it."""
    return f"'{text}" if text.lstrip("'").startswith(("=", "+", "-", "@", "\t", "\r")) else text


def from_cell(cell: str) -> str:
    """Undo `as_cell`."""
    return cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell
