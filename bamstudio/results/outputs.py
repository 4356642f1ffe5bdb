"""Collects a project's stored patterns for export."""

from bamstudio.core.errors import InputError
from bamstudio.patterns.sets import PatternSet
from bamstudio.project.document import Project
from bamstudio.results import mal as mal_runs


def pattern_sets(project: Project) -> dict[str, PatternSet]:
    """Return the stored patterns of the current workspace, as named sets for export."""
    if project.workspace == "mal":
        return {"The letters": mal_runs.stored_patterns(project)}
    if not project.pairs:
        raise InputError("There are no pairs to export")
    pairs = project.pairs
    return {
        f"The {side} patterns": PatternSet(
            pairs.side(side).stack(), pairs.names, is_photo=side in pairs.photo
        )
        for side in project.model.sides
    }
