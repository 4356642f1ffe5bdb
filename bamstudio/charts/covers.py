"""The title, description and thumbnails that the gallery shows for a project file."""

from dataclasses import dataclass
from pathlib import Path

from bamstudio.charts.tiles import Tile
from bamstudio.core.errors import InputError
from bamstudio.project.document import Project, is_example

_MOST_STORED = 4


@dataclass(frozen=True, eq=False)
class Cover:
    path: Path
    title: str
    blurb: str
    tiles: tuple[Tile, ...] = ()  # the cue, and then some of what is stored
    picture: Path | None = None  # replaces the tiles, for a bundled example that is about a plot


def cover_tiles(project: Project) -> tuple[Tile, ...]:
    if project.workspace == "mal":
        letters = project.mal.letters
        stored = [letters.images[row] for row in letters.active()[:_MOST_STORED]]
        return tuple(map(Tile, (2.0 * project.mal.image() - 1, *stored)))
    pairs, side = project.pairs, project.cue.side
    if not project.model.needs_patterns:
        W = dict(project.model.network)["learning"].matrix
        return (Tile(W, limit=float(abs(W).max()) or 1),) if W.size else ()
    stored = [pairs.side(side)[row] for row in pairs.active()[:_MOST_STORED]]
    shown = (project.cue.values(pairs), *stored) if stored else ()
    return tuple(Tile(values.copy(), photo=pairs.is_photo(side), is_grey=True) for values in shown)


def cover_of(path: Path) -> Cover:
    try:
        project = Project.load(path)
    except InputError as error:
        return Cover(path, path.stem, f"This file {str(error).removeprefix(f'{path}: ')}")
    picture = path.with_suffix(".png")
    return Cover(
        path,
        project.title.strip() or path.stem,
        project.note or project.lesson.question,
        cover_tiles(project),
        picture if is_example(path) and picture.exists() else None,
    )
