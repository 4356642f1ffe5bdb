"""The one path by which every figure leaves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from bamstudio.charts.catalogue import CATALOGUE, chosen_figure_kind, settings_text
from bamstudio.charts.data import ChartGrid
from bamstudio.charts.recall.energy import energy_plot
from bamstudio.charts.recall.run import filmstrip
from bamstudio.core.errors import InputError
from bamstudio.core.files import PathLike, replacing
from bamstudio.core.work import Progress, portion, silent
from bamstudio.memories.trace import Trace
from bamstudio.project.document import Project
from bamstudio.project.export import ANIMATED, ExportSettings, Format
from bamstudio.render.numbers import write_numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure(subject: Project | Trace, name: str | None = None, **style: Any) -> "Figure":
    """A matplotlib figure of a project, or the "recall" or "energy" figure of one trace.

    `style` takes size, font, greyscale, title, caption and moment.
    """
    from bamstudio.render.draw import draw

    if isinstance(subject, Project):
        chosen = subject.export.replace(figure=name or subject.export.figure, **style)
        project = subject.replace(export=chosen)
        return draw(chosen_figure_kind(project).chart_grid(project, silent), chosen)
    if not isinstance(subject, Trace) or name not in {None, "recall", "energy"}:
        raise InputError('Give a project, or a trace and the name "recall" or "energy"')
    energy = energy_plot(subject)
    chart_grid = ChartGrid(((energy,),)) if name == "energy" else filmstrip(subject, energy)
    return draw(chart_grid, ExportSettings(**style))


def preview(project: Project, dpi: int, progress: Progress = silent) -> bytes:
    """The chosen figure as a PNG; of an animation, the last frame."""
    from bamstudio.render.saving import still_bytes

    figure_kind = chosen_figure_kind(project)
    if figure_kind.film and project.export.format in ANIMATED:
        film = figure_kind.film(project, progress)
        chart_grid = film.chart_grid(film.frames - 1)
    else:
        chart_grid = figure_kind.chart_grid(project, progress)
    return still_bytes(chart_grid, project.export.replace(format="png", dpi=dpi))


def export(project: Project, path: PathLike, progress: Progress = silent) -> None:
    """Write the project's chosen figure, in the format that the path's ending names."""
    from bamstudio.render import saving

    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in get_args(Format):
        endings = ", ".join(f".{name}" for name in get_args(Format))
        raise InputError(f"{path}: the name must end in one of {endings}")
    style, figure_kind = project.export.replace(format=ending), chosen_figure_kind(project)
    if ending in ANIMATED and figure_kind.film is None:
        films = ", ".join(name for name, other in CATALOGUE.items() if other.film)
        raise InputError(f"“{figure_kind.label}” is not an animation. These are: {films}")
    settings = settings_text(project)
    with replacing(path) as draft:
        if figure_kind.film and ending in ANIMATED:
            write = saving.write_gif if ending == "gif" else saving.write_mp4
            film = figure_kind.film(project, lambda done, partial=None: progress(0))
            write(film, style, settings, draft, progress)
        else:
            chart_grid = figure_kind.chart_grid(project, portion(progress, 0, 2))
            if ending == "csv":
                write_numbers(chart_grid, draft)
            else:
                draft.write_bytes(saving.still_bytes(chart_grid, style, settings))
        progress(1)  # the last chance to cancel
