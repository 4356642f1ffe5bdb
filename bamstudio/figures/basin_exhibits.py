"""The figures that the Basins workspace exports."""

from collections.abc import Callable, Sequence
from functools import partial

from bamstudio.bam.basins.line import survey_line
from bamstudio.core.work import Progress
from bamstudio.figures import basins
from bamstudio.figures.charts import Film, Plate
from bamstudio.figures.exhibit import Exhibit
from bamstudio.project.basins import census_of, crosstalk_of, map_of, reach_of
from bamstudio.project.document import BasinView, Project
from bamstudio.project.recall import recall_of, stock_of


def _names(project: Project, progress: Progress) -> Sequence[str]:
    return stock_of(project, progress).memory.names


def _map(project: Project, progress: Progress) -> Plate:
    run = recall_of(project, progress)
    return basins.map_plate(map_of(project, progress), run.memory.names, run.trace)


def _reach(project: Project, progress: Progress) -> Plate:
    names, success = _names(project, progress), project.basins.radius.success
    return basins.reach_plate(reach_of(project, progress), names, success, len(names))


def _census(project: Project, progress: Progress) -> Plate:
    names = _names(project, progress)
    return basins.census_plate(census_of(project, progress), names, project.cue.side)


def line_film(project: Project, progress: Progress) -> Film:
    line = survey_line(project.basins.line)
    return Film(len(line.path), partial(basins.line_plate, line))


def crosstalk_film(project: Project, progress: Progress) -> Film:
    crosstalk, names = crosstalk_of(project, progress), _names(project, progress)
    kernel = project.model.kernels[project.cue.side == "y"].title()
    return Film(
        len(crosstalk.plain) if crosstalk.is_linear else 1,
        lambda frame: basins.crosstalk_plate(crosstalk, names, kernel, frame + 1),
    )


def _viewing(view: BasinView) -> Callable[[Project], bool]:
    return lambda project: project.basins.view == view


EXHIBITS = {
    "map": Exhibit("Basin map", "basins", _map, in_view=_viewing("map")),
    "line": Exhibit.of_film("Energy in one dimension", "basins", line_film, _viewing("line")),
    "radius": Exhibit("Radius of attraction", "basins", _reach, in_view=_viewing("radius")),
    "census": Exhibit("Attractor census", "basins", _census, in_view=_viewing("census")),
    "crosstalk": Exhibit.of_film("Crosstalk", "basins", crosstalk_film, _viewing("crosstalk")),
}
