"""Every figure by name, and the one path by which they all leave."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from bamstudio.bam.trace import Trace
from bamstudio.core.errors import InputError
from bamstudio.core.files import PathLike, replacing
from bamstudio.core.work import Progress, portion, silent
from bamstudio.figures import basin_views, experiment_exhibits, mal_exhibits, recall_exhibits
from bamstudio.figures.charts import Plate
from bamstudio.figures.energy import energy_plot
from bamstudio.figures.exhibit import Exhibit
from bamstudio.figures.numbers import write_numbers
from bamstudio.figures.recall import filmstrip
from bamstudio.project.archive import as_plain
from bamstudio.project.document import Project
from bamstudio.project.export import ANIMATED, ExportSettings, Format

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CATALOGUE: dict[str, Exhibit] = {
    **recall_exhibits.EXHIBITS,
    **basin_views.EXHIBITS,
    **mal_exhibits.EXHIBITS,
    **experiment_exhibits.EXHIBITS,
}
_SETTINGS_OF = {
    "recall": ("model", "cue"),
    "basins": ("model", "cue", "basins"),
    "mal": ("mal",),
    "experiments": ("experiments",),
}


def figure_in_view(project: Project) -> str:
    """The name of the figure that the project's workspace shows."""
    return next(
        name
        for name, exhibit in CATALOGUE.items()
        if exhibit.workspace == project.workspace and exhibit.in_view(project)
    )


def chosen_exhibit(project: Project) -> Exhibit:
    name = project.export.figure or figure_in_view(project)
    if name not in CATALOGUE:
        raise InputError(f"There is no figure {name!r}: choose from {', '.join(CATALOGUE)}")
    return CATALOGUE[name]


def settings_text(project: Project) -> str:
    """The settings and seeds behind the chosen figure, as JSON for its metadata."""
    parts = _SETTINGS_OF[chosen_exhibit(project).workspace]
    name = project.export.figure or figure_in_view(project)
    return json.dumps({"figure": name, **{p: as_plain(getattr(project, p), {}) for p in parts}})


def figure(subject: Project | Trace, name: str | None = None, **style: Any) -> "Figure":
    """A matplotlib figure of a project, or the "recall" or "energy" figure of one trace.

    `style` takes size, font, greyscale, title, caption and moment.
    """
    from bamstudio.figures.draw import draw

    if isinstance(subject, Project):
        chosen = subject.export.replace(figure=name or subject.export.figure, **style)
        project = subject.replace(export=chosen)
        return draw(chosen_exhibit(project).plate(project, silent), chosen)
    if not isinstance(subject, Trace) or name not in {None, "recall", "energy"}:
        raise InputError('Give a project, or a trace and the name "recall" or "energy"')
    energy = energy_plot(subject)
    plate = Plate(((energy,),)) if name == "energy" else filmstrip(subject, energy)
    return draw(plate, ExportSettings(**style))


def preview(project: Project, dpi: int, progress: Progress = silent) -> bytes:
    """The chosen figure as a PNG; of an animation, the last frame."""
    from bamstudio.figures.saving import still_bytes

    exhibit = chosen_exhibit(project)
    if exhibit.film and project.export.format in ANIMATED:
        film = exhibit.film(project, progress)
        plate = film.plate(film.frames - 1)
    else:
        plate = exhibit.plate(project, progress)
    return still_bytes(plate, project.export.replace(format="png", dpi=dpi))


def export(project: Project, path: PathLike, progress: Progress = silent) -> None:
    """Write the project's chosen figure, in the format that the path's ending names."""
    from bamstudio.figures import saving

    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in get_args(Format):
        endings = ", ".join(f".{name}" for name in get_args(Format))
        raise InputError(f"{path}: the name must end in one of {endings}")
    style, exhibit = project.export.replace(format=ending), chosen_exhibit(project)
    if ending in ANIMATED and exhibit.film is None:
        films = ", ".join(name for name, other in CATALOGUE.items() if other.film)
        raise InputError(f"“{exhibit.label}” is not an animation. These are: {films}")
    settings = settings_text(project)
    with replacing(path) as draft:
        if exhibit.film and ending in ANIMATED:
            write = saving.write_gif if ending == "gif" else saving.write_mp4
            film = exhibit.film(project, lambda done, partial=None: progress(0))
            write(film, style, settings, draft, progress)
        else:
            plate = exhibit.plate(project, portion(progress, 0, 2))
            if ending == "csv":
                write_numbers(plate, draft)
            else:
                draft.write_bytes(saving.still_bytes(plate, style, settings))
        progress(1)  # the last chance to cancel
