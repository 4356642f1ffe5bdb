"""bamstudio export"""

from pathlib import Path
from typing import Annotated, Any

import typer

from bamstudio.charts.catalogue import CATALOGUE
from bamstudio.cli.flags import with_flags
from bamstudio.project.document import Project
from bamstudio.project.export import ExportSettings
from bamstudio.render import exporting

_STYLE = [name for name in ExportSettings.model_fields if name not in {"figure", "format"}]
_FIGURES = f"One of {', '.join(CATALOGUE)}."


@with_flags("style", ExportSettings, _STYLE)
def export(
    project: Annotated[Path, typer.Argument(help="A .bam file.")],
    out: Annotated[Path, typer.Option(help="Ends in .pdf, .svg, .png, .csv, .gif or .mp4.")],
    figure: Annotated[str, typer.Option(help=_FIGURES, show_default="as last exported")] = "",
    *,
    style: dict[str, Any],
) -> None:
    """Write a figure or an animation. What no flag sets is as the project last exported it."""
    loaded = Project.load(project)
    chosen = loaded.export.replace(figure=figure.lower() or loaded.export.figure, **style)
    exporting.export(loaded.replace(export=chosen), out)
