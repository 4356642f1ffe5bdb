"""Short scripts that repeat a project's run, using public names alone."""

import base64
import textwrap
import zlib
from typing import Any

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings
from bamstudio.memories.kernels import Kernel
from bamstudio.project.document import Project
from bamstudio.results.mal import stored_patterns
from bamstudio.results.studies import as_bits, inputs_of

MOST_CELLS = 10**6
_UNPACK = """\
import base64
import zlib

import numpy as np

import bamstudio as bs


def unpack(shape, text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<f4").reshape(shape)

"""
_Script = tuple[dict[str, Array], list[str]]  # the arrays that it needs, and its lines


def as_python(project: Project) -> str:
    """The script for the workspace on show."""
    arrays, lines = {"mal": _mal, "experiments": _study}.get(project.workspace, _recall)(project)
    if sum(array.size for array in arrays.values()) > MOST_CELLS:
        raise InputError(
            f"A script holds up to {MOST_CELLS:,} cells. "
            "Export the patterns instead, and read them with bs.read_patterns"
        )
    head = _UNPACK if arrays else "import bamstudio as bs"
    data = [f"{name} = {_packed(array)}" for name, array in arrays.items()]
    return "\n".join([head, *data, "", *lines, ""])


def _packed(array: Array) -> str:
    text = base64.b64encode(zlib.compress(array.astype("<f4").tobytes(), 9)).decode()
    lines = "".join(f'    "{line}"\n' for line in textwrap.wrap(text, 92))
    return f"unpack(\n    {array.shape},\n{lines})"


def _recall(project: Project) -> _Script:
    pairs, model, cue = project.pairs, project.model, project.cue
    if not pairs.active():
        raise InputError("The memory is empty, so there is no run to repeat")
    stored = {side.upper(): pairs.side(side).take(pairs.active()).stack() for side in model.sides}
    if model.one_layer:
        memory = f"bs.Hopfield(bs.{model.kernel!r}).fit(X)"
    else:
        kernels = ", ".join(f"bs.{kernel!r}" for kernel in dict.fromkeys(model.kernels))
        memory = f"bs.BAM({kernels}, learning=bs.{model.learning!r}).fit(X, {list(stored)[-1]})"
    how = f'method="{model.method}", max_steps={model.max_steps}, seed={model.seed}'
    return {**stored, "cue": cue.values(pairs)}, [
        "cue = np.where(cue == 0, np.nan, cue)  # unknown units",
        f"memory = {memory}",
        f"trace = memory.recall({cue.side}=cue, {how})",
        "print(trace.outcome, trace.energies)",
    ]


def _mal(project: Project) -> _Script:
    state, stored = project.mal, stored_patterns(project)
    changed = state.constants.model_dump(exclude_defaults=True)
    arguments = [f'preset="{state.preset}"', *(f"{k}={value!r}" for k, value in changed.items())]
    claim = state.claimed
    return {"letters": stored.values > 0, "image": state.image()}, [
        f"net = bs.MAL({', '.join(arguments)}).fit(letters, {list(stored.names)!r})",
        "run = net.settle(image)" if claim is None else f"run = net.verify(image, {claim!r}).run",
        "print(run.answer, run.distances_before, run.distances_after)",
    ]


def _source(value: Any) -> str:
    """A setting as Python. Kernels are public; other groups pass as dictionaries."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, Kernel):
        return f"bs.{value!r}"
    return repr(value.model_dump(exclude_defaults=True) if isinstance(value, Settings) else value)


def _study(project: Project) -> _Script:
    study, given = inputs_of(project)
    usual = type(study)()
    changed = [(k, value) for k, value in study if value != getattr(usual, k) or k == "seed"]
    return dict(zip("xy", as_bits(given), strict=True)) if given else {}, [
        f"study = bs.{type(study).__name__}(",
        *(f"    {name}={_source(value)}," for name, value in changed),
        ")",
        f"result = study.run({'given=(x, y)' if given else ''})  # also takes executor=...",
        "print(result.accuracy)",
    ]
