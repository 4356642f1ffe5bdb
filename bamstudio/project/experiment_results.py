"""From a project to the result of a study. The window, figures and commands all come here."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bamstudio.bam.kernels import Kernel
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings
from bamstudio.core.work import Progress, silent
from bamstudio.experiments.capacity import CapacityStudy
from bamstudio.experiments.study import Study, labelled_data
from bamstudio.project.document import Project
from bamstudio.project.experiment_cases import own_work
from bamstudio.project.experiments import STUDIES, StudyName
from bamstudio.project.memo import memo
from bamstudio.project.records import Patterns

Given = tuple[Patterns, Patterns]
_MOST_BITS_IN_A_SCRIPT = 10**7


@dataclass
class _Work:
    """How far a study has got, so that one that was cancelled goes on from there."""

    inputs: dict[str, Any] = field(default_factory=dict)  # kept, in case the files change
    so_far: Any = None
    result: Any = None


_work_on = {kind: memo()(lambda study, given: _Work()) for kind in STUDIES.values()}
_data = memo(size=1)(labelled_data)


def inputs_of(project: Project, name: StudyName | None = None) -> tuple[Study, Given | None]:
    """All that a result depends on: the study, and the project's own pairs if it uses them."""
    study = getattr(project.experiments, name or project.experiments.study)
    if not isinstance(study, CapacityStudy) or study.patterns != "given":
        return study, None
    own = own_work(project)
    rows = own.pairs.active()
    y = own.pairs.y if own.model.wiring == "pairs" else own.pairs.x
    return study, (own.pairs.x.take(rows), y.take(rows))


def _stacks(given: Given) -> tuple[Array, Array]:
    if not len(given[0]):
        raise InputError("The project has no pairs of its own. Import some, or draw them in Recall")
    x, y = (side.stack() > 0 for side in given)
    return x, y


def result_of(project: Project, progress: Progress = silent, name: StudyName | None = None) -> Any:
    """The result of the study on show, or of the one named. `progress` gets it as it fills in."""
    study, given = inputs_of(project, name)
    work = _work_on[type(study)](study, given)

    def watch(done: float, partial: Any = None) -> None:
        work.so_far = partial or work.so_far
        progress(done, partial)

    if work.result is None:
        if given:
            work.inputs = {"given": _stacks(given)}
        elif (folder := getattr(study, "folder", "")) and not work.inputs:
            work.inputs = {"data": _data(folder, dict(study)["seed"], progress=progress)}
        work.result = study.run(watch, so_far=work.so_far, **work.inputs)
    return work.result


def _source(value: Any) -> str:
    """A setting as Python. Kernels are public; other groups pass as dictionaries."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_source, value))}]"
    if not isinstance(value, Settings):
        return repr(value)
    if not isinstance(value, Kernel):
        return repr(value.model_dump(exclude_defaults=True))
    return f"bs.{value!r}"


def as_python(project: Project) -> str:
    """A script that repeats the study on show, and leaves its answer in `result`."""
    study, given = inputs_of(project)
    usual = type(study)()
    changed = [(k, v) for k, v in study if v != getattr(usual, k) or k == "seed"]
    lines = ["import bamstudio as bs", ""]
    if given:
        if sum(len(side) * math.prod(side.shape) for side in given) > _MOST_BITS_IN_A_SCRIPT:
            raise InputError(
                f"A script holds up to {_MOST_BITS_IN_A_SCRIPT:,} cells. Export the patterns "
                "instead, and read them with bs.read_patterns"
            )
        lines = ["import numpy as np", *lines, "def patterns(shape, code):  # one bit a cell"]
        lines += [
            "    bits = np.unpackbits(np.frombuffer(bytes.fromhex(code), np.uint8))",
            "    return bits[: np.prod(shape)].reshape(shape)",
            "",
        ]
        for side, ink in zip("xy", _stacks(given), strict=True):
            lines.append(f'{side} = patterns({ink.shape}, "{np.packbits(ink).tobytes().hex()}")')
    lines += [f"study = bs.{type(study).__name__}("]
    lines += [f"    {name}={_source(value)}," for name, value in changed]
    lines += [
        ")",
        f"result = study.run({'given=(x, y)' if given else ''})  # also takes executor=...",
        "print(result.accuracy)",
    ]
    return "\n".join(lines) + "\n"
