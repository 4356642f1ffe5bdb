"""What leaves a project besides figures: its patterns, and a script that repeats its run."""

import base64
import textwrap
import zlib

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.patterns.sets import PatternSet
from bamstudio.project import experiment_results, mal_runs
from bamstudio.project.document import Project

MOST_CELLS_IN_A_SCRIPT = 10**6
_PREAMBLE = """\
import base64
import zlib

import numpy as np

import bamstudio as bs


def unpack(text, *shape):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<f4").reshape(shape)

"""


def pattern_sets(project: Project) -> dict[str, PatternSet]:
    """The stored patterns of the workspace on show, by name."""
    if project.workspace == "mal":
        return {"The letters": mal_runs.stored_patterns(project)}
    if not project.pairs:
        raise InputError("There are no pairs to export")
    return {
        f"The {side} patterns": PatternSet(project.pairs.side(side).stack(), project.pairs.names)
        for side in project.model.sides
    }


def as_python(project: Project) -> str:
    if project.workspace == "mal":
        return mal_runs.as_python(project)
    if project.workspace == "experiments":
        return experiment_results.as_python(project)
    return _recall_script(project)


def _packed(array: Array) -> str:
    text = base64.b64encode(zlib.compress(array.astype("<f4").tobytes(), 9)).decode()
    lines = "".join(f'    "{line}"\n' for line in textwrap.wrap(text, 92))
    return f"unpack(\n{lines}    , {', '.join(map(str, array.shape))})"


def _recall_script(project: Project) -> str:
    pairs, model, cue = project.pairs, project.model, project.cue
    x, y = (pairs.side(side).take(pairs.active()).stack() for side in ("x", "y"))
    if not len(x):
        raise InputError("The memory is empty, so there is no run to repeat")
    if x.size + y.size > MOST_CELLS_IN_A_SCRIPT:
        raise InputError(
            f"A script holds up to {MOST_CELLS_IN_A_SCRIPT:,} cells. "
            "Save the project instead, and read it with bs.Project.load"
        )
    data = [f"X = {_packed(x)}", *[f"Y = {_packed(y)}"] * (model.wiring == "pairs")]
    data += [
        f"cue = {_packed(cue.values(pairs))}",
        "cue = np.where(cue == 0, np.nan, cue)  # unknown",
    ]
    run = f'method="{model.method}", max_steps={model.max_steps}, seed={model.seed})'
    if model.one_layer:
        calls = [
            f"memory = bs.Hopfield(bs.{model.kernel!r}).fit(X)",
            f"trace = memory.recall(cue, {run}",
        ]
    else:
        kernels = ", ".join(f"bs.{kernel!r}" for kernel in dict.fromkeys(model.kernels))
        answers = "Y" if model.wiring == "pairs" else "X"
        calls = [
            f"memory = bs.BAM({kernels}, learning=bs.{model.learning!r}).fit(X, {answers})",
            f"trace = memory.recall({cue.side}=cue, {run}",
        ]
    return "\n".join([_PREAMBLE, *data, "", *calls, "print(trace.outcome, trace.energies)", ""])
