"""From a project to the result of a study. The window, figures and commands all come here."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress, silent
from bamstudio.memories.model import Model
from bamstudio.patterns.sets import LabelledData
from bamstudio.project.cases import own_work
from bamstudio.project.document import Project
from bamstudio.project.experiments import STUDIES, StudyName
from bamstudio.project.records import Patterns
from bamstudio.results.memo import memo
from bamstudio.studies.capacity import CapacityStudy
from bamstudio.studies.setups import starting_from
from bamstudio.studies.study import Study, labelled_data

Given = tuple[Patterns, Patterns]


@dataclass
class _Work:
    """How far a study has got, so that one that was cancelled goes on from there."""

    inputs: dict[str, Any] = field(default_factory=dict)  # kept, in case the files change
    so_far: Any = None
    result: Any = None


_work_on = {kind: memo()(lambda study, given: _Work()) for kind in STUDIES.values()}


@memo(size=1)
def _data(folder: str, seed: int, contents: object, *, progress: Progress) -> LabelledData:
    return labelled_data(folder, seed, progress)


def _contents(folder: str) -> list[tuple[Path, int]]:
    """What changes when a file is added, removed or saved again."""
    paths = [path for depth in ("*", "*/*", "*/*/*") for path in Path(folder).glob(depth)]
    return [(path, path.lstat().st_mtime_ns) for path in sorted(paths)]


_starting_from = memo(size=1)(starting_from)


def own_model(project: Project) -> Model:
    """The model in Recall, or the one kept aside, without what only bears on showing it."""
    model = own_work(project).model
    return model.model_copy(update={"convention": None, "seed": model.seed if model.cut else 0})


def study_of(project: Project, name: StudyName | None = None) -> Study:
    """Return the study as its form holds it, with any settings that are not in use just now."""
    study = getattr(project.experiments, name or project.experiments.study)
    if isinstance(study, CapacityStudy) and project.experiments.is_following:
        pairs = own_work(project).pairs
        units = max(math.prod(side.shape) for side in (pairs.x, pairs.y))
        return _starting_from(own_model(project), len(pairs.active()), units)
    return study


def inputs_of(project: Project, name: StudyName | None = None) -> tuple[Study, Given | None]:
    """All that a result depends on: the study, and the project's own pairs if it uses them."""
    study = study_of(project, name)
    if not isinstance(study, CapacityStudy):
        return study, None
    study = study.without(study.unused)
    if study.patterns != "given":
        return study, None
    own = own_work(project)
    rows = own.pairs.active()
    y = own.pairs.side(own.model.sides[-1])
    return study, (own.pairs.x.take(rows), y.take(rows))


def as_bits(given: Given) -> tuple[Array, Array]:
    if not len(given[0]):
        raise InputError("No pair of the project's own is switched on. Import some, or see Recall")
    x, y = (side.stack() > 0 for side in given)
    return x, y


def result_of(
    project: Project,
    progress: Progress = silent,
    name: StudyName | None = None,
    executor: Executor | None = None,
    so_far: Any = None,
) -> Any:
    """The result of the study on show, or of the one named. `progress` gets it as it fills in."""
    study, given = inputs_of(project, name)
    work = _work_on[type(study)](study, given)

    def watch(done: float, partial: Any = None) -> None:
        work.so_far = partial or work.so_far
        progress(done, partial)

    if work.result is None:
        if given:
            work.inputs = {"given": as_bits(given)}
        elif (folder := getattr(study, "folder", "")) and not work.inputs:
            work.inputs = {
                "data": _data(folder, dict(study)["seed"], _contents(folder), progress=progress)
            }
        work.result = study.run(watch, executor, so_far=so_far or work.so_far, **work.inputs)
    return work.result
