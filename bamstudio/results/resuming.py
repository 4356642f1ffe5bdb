"""Saves an unfinished capacity study to a checkpoint file, and resumes it from there."""

import hashlib
import marshal
import time
import warnings
import zipfile
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

import numpy as np

from bamstudio.core.files import replacing
from bamstudio.core.parts import users_parts
from bamstudio.core.version import __version__
from bamstudio.core.work import Progress
from bamstudio.project.document import Project
from bamstudio.results.studies import StudyRun, as_bits, inputs_of
from bamstudio.studies.capacity import CapacityStudy
from bamstudio.studies.capacity_result import CapacityResult

_SAVE_SECONDS = 2.0
_ARRAYS = ("by_data_set", "ceiling_by_data_set", "first_mistakes")


def _digest(blank: CapacityResult) -> str:
    """Return a hash of the version, the study's settings and patterns, and any plug-in code."""
    digest = hashlib.sha256(f"{__version__} {blank.study!r}".encode())
    for side in blank.trials.source.given or ():
        digest.update(side.tobytes())
    for part in users_parts(blank.study):
        for code in (it.__code__ for it in vars(part).values() if hasattr(it, "__code__")):
            source = Path(code.co_filename)
            digest.update(source.read_bytes() if source.is_file() else marshal.dumps(code, 2))
    return digest.hexdigest()


def _read(path: Path, blank: CapacityResult, digest: str) -> CapacityResult | None:
    try:
        with path.open("rb") as file, np.load(file) as saved:
            if saved["digest"] == digest:
                return replace(blank, **{name: saved[name] for name in _ARRAYS})
        fault = "is of another study"
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        fault = "cannot be read"
    warnings.warn(f"{path} {fault}, so this one starts afresh", stacklevel=2)
    return None


def resumed(
    project: Project, path: Path | None, progress: Progress, executor: Executor | None = None
) -> CapacityResult:
    """Run the capacity study and return its result, with `path` as its checkpoint file."""
    if path is None:
        return StudyRun(project).result(progress, executor)
    study, given = inputs_of(project, "capacity")
    assert isinstance(study, CapacityStudy)
    blank = study.blank_result(as_bits(given) if given else None)
    latest: CapacityResult | None = None
    digest, due = _digest(blank), time.monotonic() + _SAVE_SECONDS

    def save() -> None:
        if latest is not None and np.isfinite(latest.by_data_set).any():
            with replacing(path) as draft, draft.open("wb") as file:
                np.savez(file, digest=digest, **{name: getattr(latest, name) for name in _ARRAYS})

    def watch(done: float, partial: CapacityResult | None = None) -> None:
        nonlocal latest, due
        latest = partial or latest
        if time.monotonic() > due:
            save()
            due = time.monotonic() + _SAVE_SECONDS
        progress(done, partial)

    try:
        return StudyRun(project, so_far=_read(path, blank, digest)).result(watch, executor)
    finally:
        save()
