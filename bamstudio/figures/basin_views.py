"""Each view of the Basins workspace, from the project to its pictures. Export shares them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bamstudio.bam.basins.line import survey_line
from bamstudio.bam.basins.plane import BasinMap
from bamstudio.bam.basins.radius import Reach
from bamstudio.core.work import Progress
from bamstudio.figures import basins
from bamstudio.figures.census import census_plate
from bamstudio.figures.charts import Film, Plate
from bamstudio.figures.exhibit import Exhibit
from bamstudio.project.basins import census_of, crosstalk_of, map_of, reach_of
from bamstudio.project.document import BasinView, Project
from bamstudio.project.recall import recall_of, stock_of

VIEWS: dict[BasinView, str] = {
    "map": "Basin map",
    "line": "One dimension",
    "radius": "Radius",
    "census": "Census",
    "crosstalk": "Crosstalk",
}
_MOST_ON_A_PAGE = {"column": 12, "page": 24, "slide": 16}


@dataclass(frozen=True, eq=False)
class Scene:
    """A view's pictures, with the result behind them, which the pointer asks about."""

    view: BasinView
    film: Film
    result: Any
    names: Sequence[str] = ()
    shape: tuple[int, ...] = ()  # of a cue


def scene_of(
    project: Project, progress: Progress, view: BasinView | None = None, most: int = 500
) -> Scene:
    """Scenes of what is known so far go to `progress`. A gallery holds `most` tiles."""
    view = view or project.basins.view
    if view == "line":
        line = survey_line(project.basins.line)
        return Scene(view, Film(len(line.path), partial(basins.line_plate, line)), line)
    side, memory = project.cue.side, stock_of(project, progress).memory
    names = memory.names
    if view == "crosstalk":
        crosstalk, kernel = crosstalk_of(project), project.model.kernels[side == "y"].title()
        film = Film(
            len(crosstalk.plain) if crosstalk.is_linear else 1,
            lambda frame: basins.crosstalk_plate(crosstalk, names, kernel, frame + 1),
        )
        return Scene(view, film, crosstalk)

    def still(result: Any) -> Scene:
        plate = draw(result)
        return Scene(view, Film(1, lambda _: plate), result, names, memory.layers[side].shape)

    def watch(done: float, partial: Any = None) -> None:
        progress(done, still(partial) if isinstance(partial, BasinMap | Reach) else None)

    draw: Callable[[Any], Plate]
    if view == "map":
        draw = partial(basins.map_plate, names=names, trace=recall_of(project, progress).trace)
        return still(map_of(project, watch))
    if view == "radius":
        draw = partial(basins.reach_plate, names=names, success=project.basins.radius.success)
        return still(reach_of(project, watch))
    draw = partial(census_plate, names=names, side=side, most=most)
    return still(census_of(project, progress))


def _exhibit(view: BasinView, label: str, moves: bool) -> Exhibit:
    def film(project: Project, progress: Progress) -> Film:
        return scene_of(project, progress, view, _MOST_ON_A_PAGE[project.export.size]).film

    def in_view(project: Project) -> bool:
        return project.basins.view == view

    if moves:
        return Exhibit.of_film(label, "basins", film, in_view)
    return Exhibit(label, "basins", lambda *given: film(*given).plate(0), in_view=in_view)


EXHIBITS = {
    "map": _exhibit("map", "Basin map", moves=False),
    "line": _exhibit("line", "Energy in one dimension", moves=True),
    "radius": _exhibit("radius", "Radius of attraction", moves=False),
    "census": _exhibit("census", "Attractor census", moves=False),
    "crosstalk": _exhibit("crosstalk", "Crosstalk", moves=True),
}
