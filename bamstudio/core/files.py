"""Writing files safely, and finding the bundled ones."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from bamstudio.core.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path to write. It becomes `path` in one step, and only if all went well."""
    target = Path(path).resolve()
    draft = target.with_name(f".draft-{secrets.token_hex(6)}{target.suffix}")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        draft.touch(exist_ok=False)
        try:
            yield draft
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}") from error


def dataset(name: str) -> Path:
    """The path of a bundled data file."""
    return Path(str(files("bamstudio.datasets"))) / name


def asset(name: str) -> Path:
    """The path of a bundled icon or style sheet."""
    return Path(str(files("bamstudio.assets"))) / name


def as_cell(text: str) -> str:
    """Text for a CSV cell, with an apostrophe in front where a spreadsheet would run it."""
    return f"'{text}" if text.lstrip("'").startswith(("=", "+", "-", "@", "\t", "\r")) else text


def from_cell(cell: str) -> str:
    """Undo `as_cell`."""
    return cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell
