"""The table of every figure that a project can export, by name."""

from bamstudio.charts.basins import figures as basin_figures
from bamstudio.charts.figure_kind import FigureKind
from bamstudio.charts.mal import figures as mal_figures
from bamstudio.charts.recall import figures as recall_figures
from bamstudio.charts.studies import figures as study_figures
from bamstudio.core.errors import InputError
from bamstudio.project.document import Project

CATALOGUE: dict[str, FigureKind] = {
    **recall_figures.FIGURES,
    **basin_figures.FIGURES,
    **mal_figures.FIGURES,
    **study_figures.FIGURES,
}


def figure_in_view(project: Project) -> str:
    """Return the name of the figure that the project's current workspace shows."""
    return next(
        name
        for name, figure_kind in CATALOGUE.items()
        if figure_kind.workspace == project.workspace and figure_kind.in_view(project)
    )


def chosen_figure_kind(project: Project) -> FigureKind:
    name = project.export.figure or figure_in_view(project)
    if name not in CATALOGUE:
        raise InputError(f"There is no figure {name!r}: choose from {', '.join(CATALOGUE)}")
    return CATALOGUE[name]
