"""The step at the playhead as arithmetic and as a network, and their figures."""

from functools import partial

from bamstudio.charts.data import ChartGrid, Film, Table
from bamstudio.charts.drawing import Drawn
from bamstudio.charts.equations.numbers import Sight, Working
from bamstudio.charts.equations.transcripts import as_table
from bamstudio.charts.equations.typesetting import typeset
from bamstudio.charts.figure_kind import FigureKind
from bamstudio.charts.recall.attention_lines import AttentionLines
from bamstudio.charts.recall.diagram import KEYS, diagram_of, draw_diagram, edge_table
from bamstudio.charts.recall.kernel_lines import KernelLines
from bamstudio.charts.recall.lines import Lines
from bamstudio.charts.recall.step import Step
from bamstudio.charts.recall.weight_lines import WeightLines
from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress
from bamstudio.memories.model import Model
from bamstudio.memories.surfaces.base import Surface
from bamstudio.project.document import Project
from bamstudio.results.recall import RecallRun, recall_of

TABLE_SIGHT = Sight(zoom=None, whole=256, window=256)


def has_weights(model: Model) -> bool:
    return "cut" in model.settings_in_use() and not model.refusal()


def working_of(run: RecallRun, frame: int, sight: Sight | None = None) -> Working:
    """The arithmetic of one frame of a run.

    Parameters
    ----------
    run : RecallRun
    frame : int
        Frame 0 is the cue.
    sight : Sight, optional
        Which part of a large network to write out.

    Examples
    --------
    >>> from bamstudio.memories.model import NAMED_MODELS
    >>> from bamstudio.project.cue import Cue
    >>> from bamstudio.project.pairs import Pairs
    >>> pairs = Pairs.of(np.array([[[1.0, -1]]]), np.array([[[1.0, 1]]]), ["A"])
    >>> project = Project(pairs=pairs, model=NAMED_MODELS["Kosko's BAM"].model, cue=Cue(pair=0))
    >>> [line.label for line in working_of(recall_of(project), 1).lines]
    ['Weights', 'Fields', 'Signs', 'Energy']
    """
    step = Step(run, frame)
    kind: type[Lines] = KernelLines
    if run.memory.has_weights and not step.dynamics.picks_stored:
        kind = WeightLines
    elif isinstance(run.memory.layers["x"], Surface):
        kind = AttentionLines
    page = kind(step, sight or Sight())
    page.write()
    return Working(step.title, tuple(page.lines), page.at, page.first_of_step)


def _arithmetic(project: Project, progress: Progress) -> ChartGrid:
    run = recall_of(project, progress)
    frame = project.export.frame(len(run.trace.frames))
    working = working_of(run, frame)

    def numbers() -> Table:
        return as_table(working_of(run, frame, TABLE_SIGHT))

    return ChartGrid(((Drawn(working.title, partial(typeset, working)),),), numbers=numbers)


def _network(project: Project, progress: Progress) -> Film:
    run = recall_of(project, progress)
    if not run.memory.has_weights:
        raise InputError("This memory has no weights to draw. Choose the linear kernel")

    def chart_grid(frame: int) -> ChartGrid:
        diagram = diagram_of(run, frame)
        chart = Drawn(diagram.title, partial(draw_diagram, diagram))
        return ChartGrid(((chart,),), diagram.note, keys=KEYS, numbers=partial(edge_table, diagram))

    return Film(len(run.trace.frames), chart_grid)


def _network_still(project: Project, progress: Progress) -> ChartGrid:
    film = _network(project, progress)
    return film.chart_grid(project.export.frame(film.frames))


FIGURES = {
    "arithmetic": FigureKind("Arithmetic of a step", "recall", _arithmetic, has_moment=True),
    "network": FigureKind(
        "Network",
        "recall",
        _network_still,
        _network,
        has_moment=True,
        offered=lambda project: has_weights(project.model),
    ),
}
