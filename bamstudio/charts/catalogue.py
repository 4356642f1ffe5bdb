"""Every figure that a project can export, with the caption and metadata that say what it shows."""

import json
import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from bamstudio.charts.basins import figures as basin_figures
from bamstudio.charts.data import ChartGrid, Film, shortened
from bamstudio.charts.figure_kind import FigureKind
from bamstudio.charts.mal import figures as mal_figures
from bamstudio.charts.recall import figures as recall_figures
from bamstudio.charts.recall.pictures import is_binary, is_vector, noun
from bamstudio.charts.studies import figures as study_figures
from bamstudio.core.errors import InputError, plural
from bamstudio.core.work import Progress
from bamstudio.memories.model import Model
from bamstudio.patterns.noise import share_of
from bamstudio.patterns.vectors import vector_text
from bamstudio.project.archive import as_plain
from bamstudio.project.cue import BLACKED_OUT, UNKNOWN
from bamstudio.project.document import Project
from bamstudio.project.export import PAGE
from bamstudio.project.mal import MalState
from bamstudio.results.memories import fitted_memory_of
from bamstudio.results.studies import inputs_of

_LONGEST_NAME, _MOST_LETTERS = 40, 6
_OF_LETTERS_ALONE = {"slopes", "learning"}
_OF_RELEVANCE = {"representations", "distances", "inequality", "features"}


def _cue(project: Project) -> str:
    cue = project.cue
    source = "a blank" if cue.drawn is None else "a drawing"
    is_row = project.pairs.side(cue.side).shape[0] == 1 and is_vector(project.pairs, cue.side)
    if is_row and not project.model.needs_patterns:
        source = f"({vector_text(cue.values(project.pairs), is_binary(project.model))})"
    if cue.pair is not None:
        name = f"“{shortened(project.pairs.names[cue.pair], _LONGEST_NAME)}”"
        source = name if cue.drawn is None else f"a changed copy of {name}"
    damage = []
    if cue.noise and cue.noise_kind == "flip":
        cells = math.prod(project.pairs.side(cue.side).shape[:2])
        damage.append(f"{share_of(cue.noise, cells):,} of its {cells:,} cells flipped")
    elif cue.noise:
        damage.append(f"Gaussian noise of σ = {cue.noise:g}")
    for mark, what in ((UNKNOWN, "unknown"), (BLACKED_OUT, "blacked out")):
        if cue.mask is not None and (share := np.mean(cue.mask == mark)):
            damage.append(f"{100 * share:.3g}% {what}")
    if (held := cue.held(project.pairs)) is not None:
        damage.append(f"{plural(int(held.sum()), 'unit')} held fixed")
    if cue.other is not None:
        damage.append("the other layer given too")
    side = f" on {cue.side}" if len(project.model.sides) == 2 else ""
    return f"Cue{side}: {source}, with {' and '.join(damage) or 'no added noise'}."


def _memory_opening(project: Project, figure: str) -> str:
    if figure == "line":
        line = project.basins.line
        stored = plural(len(line.memories), "point")
        return f"An RBF memory of {stored}, γ = {line.gamma:g}. The ball starts at {line.ball:g}."
    if figure == "plane":  # its own note names its network
        return "Cue: the point ({:g}, {:g}).".format(*project.basins.playground.cue)
    # The stored pairs can be drawn even under a model that cannot store them.
    model = project.model
    if figure != "pairs":
        model = model.resolved(fitted_memory_of(project).memory)
    stored = plural(len(project.pairs.active()), noun(model))
    stored = f", storing {stored}" if model.needs_patterns else ""
    said = f"{model.summary() or model.network.title()}{stored}."
    if figure == "compare":
        said = f"The comparison starts from {said}"
    return f"{said} {_cue(project)}" if "cue" in CATALOGUE[figure].shows else said


def _mal_opening(project: Project, figure: str) -> str:
    state = project.mal
    names = list(dict.fromkeys(state.letters.names[row] for row in state.letters.active()))
    stored = ", ".join(shortened(name, _LONGEST_NAME) for name in names)
    if len(names) > _MOST_LETTERS:
        stored = plural(len(names), "letter")
    said = f"MAL, {state.preset} preset, storing {stored}."
    if figure in _OF_RELEVANCE:
        images = state.relevance
        return f"{said} Inputs: {images.each} variations of each, of the set “{images.variation}”."
    name = shortened(state.truth or "", _LONGEST_NAME)
    given = f"a distorted {name}" if state.drawn is None else f"a drawing {name and f'of {name}'}"
    return said if figure in _OF_LETTERS_ALONE else f"{said} Input: {given.strip()}."


def _captioned(name: str, kind: FigureKind) -> FigureKind:
    """Return a figure whose note, in every frame, opens by naming its model and its cue."""
    opening = _mal_opening if kind.workspace == "mal" else _memory_opening

    def opened(grid: ChartGrid, words: str) -> ChartGrid:
        return replace(grid, note=f"{words} {grid.note}".strip())

    def still(project: Project, progress: Progress) -> ChartGrid:
        return opened(kind.chart_grid(project, progress), opening(project, name))

    def film(project: Project, progress: Progress) -> Film:
        assert kind.film
        made, words = kind.film(project, progress), opening(project, name)
        return replace(made, chart_grid=lambda frame: opened(made.chart_grid(frame), words))

    return replace(kind, chart_grid=still, film=film if kind.film else None)


_OF_MODELS = recall_figures.FIGURES | basin_figures.FIGURES | mal_figures.FIGURES
CATALOGUE = {name: _captioned(name, kind) for name, kind in _OF_MODELS.items()}
CATALOGUE |= study_figures.FIGURES


def figure_in_view(project: Project) -> str:
    """Return the name of the figure that the project's current workspace shows."""
    own = [name for name, kind in CATALOGUE.items() if kind.workspace == project.workspace]
    return next((name for name in own if CATALOGUE[name].in_view(project)), own[0])


def chosen_figure_kind(project: Project) -> FigureKind:
    name = project.export.figure or figure_in_view(project)
    if name not in CATALOGUE:
        raise InputError(f"There is no figure {name!r}: choose from {', '.join(CATALOGUE)}")
    return CATALOGUE[name]


def metadata_text(name: str, settings: dict[str, object]) -> str:
    """Return a figure's name and settings as JSON, giving data folders by name without a path."""
    plain = as_plain(settings, {}, lambda folder: Path(os.path.realpath(folder)).name)
    return json.dumps({"figure": name, **plain}, default=repr)


def settings_text(project: Project) -> str:
    """Return the settings behind the project's chosen figure as JSON, for the file's metadata."""
    name = project.export.figure or figure_in_view(project)
    if name == PAGE:
        panels = [json.loads(settings_text(panel.project)) for panel in project.saved]
        return metadata_text(name, {"panels": panels})
    kind = chosen_figure_kind(project)
    if kind.workspace == "mal":
        return metadata_text(name, {"mal": _mal_settings(project.mal, name)})
    if kind.workspace == "experiments":
        shown, focus = study_figures.STUDY_FIGURES[name], dict(project.experiments.focus)
        study, _ = inputs_of(project, shown.study)
        return metadata_text(name, {"study": study, **{it: focus[it] for it in shown.focus}})
    known = {**dict(project.basins), **dict(project.recall), "cue": project.cue}
    known |= {"side": project.cue.side, "model": "model" in kind.shows and _model_in_force(project)}
    return metadata_text(name, {it: known[it] for it in kind.shows})


def _model_in_force(project: Project) -> Model:
    """Return the project's model, with its automatic kernel and rule resolved if possible."""
    model = project.model
    try:
        return model.resolved(None if model.trains else fitted_memory_of(project).memory)
    except InputError:
        return model


def _mal_settings(state: MalState, name: str) -> dict[str, object]:
    stored = [state.letters.names[row] for row in state.letters.active()]
    fields: dict[str, object] = {"letters": stored, "size": state.size, "preset": state.held}
    if name in _OF_LETTERS_ALONE:
        return fields
    if name in _OF_RELEVANCE:
        return {**fields, "relevance": state.relevance}
    fields["claim"] = state.claimed
    if state.drawn is None:
        fields |= {"source": state.truth, "variation": state.variation, "seed": state.seed}
    if name in {"landscape", "surface"}:
        fields |= {"camera": state.camera, "layers": state.layers, "by": state.by}
    return fields
