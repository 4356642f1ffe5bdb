"""The figures that the MAL workspace exports."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bamstudio.charts.data import ChartGrid, Film, Surface
from bamstudio.charts.figure_kind import FigureKind
from bamstudio.charts.mal import relevance as mal_relevance
from bamstudio.charts.mal import settling as mal_settling
from bamstudio.charts.mal.learning import error_plot, learning_charts, learning_text, stable_sheet
from bamstudio.charts.mal.scene import LandscapeScene
from bamstudio.core.work import Progress
from bamstudio.mal.relevance import RelevanceResult
from bamstudio.project.document import Project
from bamstudio.project.mal import MalView
from bamstudio.results.mal import learning_of, relevance_of, settling_of, stored_patterns

_FILM_FRAMES = 750  # enough for the longest film; a shorter one keeps fewer


def _cell(project: Project) -> float:
    """A cell's side in a chart's pixels. These grow with the type, while the map does not."""
    return 2900 / (project.mal.size * project.export.font)


def _landscape_at(
    project: Project, progress: Progress
) -> tuple[LandscapeScene, Callable[[float], ChartGrid]]:
    settling = settling_of(project, progress)
    run, scene = (
        settling.run,
        LandscapeScene(settling.run, project.mal.by, project.export.greyscale),
    )
    forces = replace(mal_settling.force_plot(run), weight=0.85)

    def chart_grid(position: float) -> ChartGrid:
        if position < scene.last:
            note = mal_settling.frame_text(run, scene.frame(int(position)))
        else:
            note = mal_settling.summary(settling)
        charts = (
            scene.plot(position, project.mal.layers, _cell(project)),
            mal_settling.at_sweep(forces, scene.sweeps_at(position)),
        )
        return ChartGrid((charts,), note + mal_settling.whose(run.preset))

    return scene, chart_grid


def _landscape(project: Project, progress: Progress) -> ChartGrid:
    scene, chart_grid = _landscape_at(project, progress)
    return chart_grid(project.export.frame(scene.last + 1))


def _settling_film(project: Project, progress: Progress) -> Film:
    """It keeps the pace of the window, and its particles glide."""
    scene, chart_grid = _landscape_at(project, progress)
    times = np.r_[0, np.cumsum(scene.seconds())]
    count = _FILM_FRAMES if scene.run.last_frame() else 1
    positions = np.interp(np.linspace(times[-1], 0, count)[::-1], times, np.arange(len(times)))
    return Film(count, lambda frame: chart_grid(float(positions[frame])))


def _surface(project: Project, progress: Progress) -> ChartGrid:
    run, by = settling_of(project, progress).run, project.mal.by
    frame = run.frame(project.export.frame(run.last_frame(by) + 1), by)
    depth, (x, y) = np.sqrt(2 * frame.landscape.heights), frame.positions.T
    note = "The ground is drawn at d, the distance to stored ink; its height in the model is d²/2."
    surface = Surface("", depth, "Distance d", np.c_[x, y, depth[y, x]])
    return ChartGrid(((surface,),), note + mal_settling.whose(run.preset))


def _forces(project: Project, progress: Progress) -> ChartGrid:
    run = settling_of(project, progress).run
    return ChartGrid(((replace(mal_settling.force_plot(run), title=""),),))


def _answer(project: Project, progress: Progress) -> ChartGrid:
    return mal_settling.answer_charts(settling_of(project, progress))


def _slopes(project: Project, progress: Progress) -> Film:
    learning, stored = learning_of(project, progress), stored_patterns(project)
    return Film(
        len(learning.steps), partial(learning_charts, learning, stored, cell=_cell(project))
    )


def _learning(project: Project, progress: Progress) -> ChartGrid:
    learning = learning_of(project, progress)
    rows = (error_plot(learning),), (stable_sheet(learning, stored_patterns(project), -1),)
    return ChartGrid(rows, learning_text(learning, -1))


def _learns(project: Project) -> bool:
    return project.mal.preset == "paper"


def _viewing(view: MalView | None) -> Callable[[Project], bool]:
    """With no slopes to learn, the learning view gives way to the landscape."""

    def in_view(project: Project) -> bool:
        empty = project.mal.view == "learning" and not _learns(project)
        return view == ("settling" if empty else project.mal.view)

    return in_view


def _of_relevance(
    label: str, chart_grid: Callable[[RelevanceResult], ChartGrid], view: MalView | None = None
) -> FigureKind:
    def measured(project: Project, progress: Progress) -> ChartGrid:
        made = chart_grid(relevance_of(project, progress))
        return replace(made, note=made.note + mal_settling.whose(project.mal.constants))

    return FigureKind(label, "mal", measured, in_view=_viewing(view))


_never = _viewing(None)
FIGURES = {
    "landscape": FigureKind(
        "Landscape and particles", "mal", _landscape, _settling_film, True, _viewing("settling")
    ),
    "surface": FigureKind("Landscape in 3-D", "mal", _surface, has_moment=True, in_view=_never),
    "forces": FigureKind("Force, β and moves", "mal", _forces, in_view=_never),
    "answer": FigureKind("The answer", "mal", _answer, in_view=_never),
    "slopes": replace(
        FigureKind.of_film("Slopes as they are learned", "mal", _slopes, _viewing("learning")),
        offered=_learns,
    ),
    "learning": FigureKind("Learning curve", "mal", _learning, in_view=_never, offered=_learns),
    "representations": _of_relevance(
        "Inputs and internal representations",
        mal_relevance.representations_charts,
        "representations",
    ),
    "distances": _of_relevance("Distance matrices", mal_relevance.distances_charts, "distances"),
    "inequality": _of_relevance("Inequality (2)", mal_relevance.inequality_charts),
    "features": _of_relevance("Feature relevance", mal_relevance.features_charts, "features"),
}
