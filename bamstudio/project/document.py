"""The project: every workspace's patterns, settings, cues and seeds, as one immutable value."""

import math
from collections import Counter
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from bamstudio.core.errors import InputError
from bamstudio.core.files import PathLike, dataset, real_path
from bamstudio.memories.model import Model
from bamstudio.project.archive import read_archive, write_archive
from bamstudio.project.cue import Cue
from bamstudio.project.experiments import ExperimentState, StashedWork
from bamstudio.project.export import ExportSettings
from bamstudio.project.inherited import Inherited, for_more_patterns, gains_greys, still_inherited
from bamstudio.project.lesson import Lesson
from bamstudio.project.mal import MalState
from bamstudio.project.pairs import Pairs
from bamstudio.project.records import Record, Vectors
from bamstudio.project.views import BasinState, RecallState
from bamstudio.project.weights import with_learning

SUFFIX = ".bam"
LONGEST_NAME = 200  # of a saved figure
WorkspaceName = Literal["recall", "basins", "mal", "experiments"]
WORKSPACES: dict[WorkspaceName, str] = {
    "recall": "Recall",
    "basins": "Basins",
    "mal": "MAL",
    "experiments": "Experiments",
}


class LearnedVectors(Record):
    """Trained vectors V and U, which are reused while `digest` matches the pairs and the model."""

    digest: str
    v: Vectors
    u: Vectors
    losses: tuple[float, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if not len(self.v) == len(self.u) > 0:
            raise InputError("v and u need the same number of vectors, and at least one")
        return self


class SavedFigure(Record):
    """A named figure. Its own project holds all that it needs; that of a page holds its panels."""

    name: str = Field(max_length=LONGEST_NAME)
    project: "Project"

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not name.strip():
            raise ValueError("a saved figure needs a name")
        return name


class Project(Record):
    """The immutable contents of a .bam file. `replace` returns an edited copy.

    Parameters
    ----------
    title, note : str
        What the window shows above the workspace.
    workspace : {"recall", "basins", "mal", "experiments"}
        The workspace that is shown.
    pairs, model, cue
        The stored patterns, the memory that stores them, and where recall starts.
    unstored
        The patterns that wait while the model's weights are given. `pairs` is then empty.
    inherited : tuple of {"kernel", "method"}
        The model's choices that came with an example. Importing other patterns resets them.
    lesson, recall, basins, mal, experiments, export
        The settings of the lesson, of each workspace and of exported figures.
    learned, aside, mal_aside
        Trained vectors, and your own work, set aside while a case or a saved figure is open.
    saved, earlier_exports
        The saved figures, and the settings with which other figures were last exported.

    Examples
    --------
    >>> import bamstudio as bs
    >>> bs.Project().replace(title="Homework 3").title
    'Homework 3'
    """

    title: str = ""
    note: str = ""  # what to notice
    workspace: WorkspaceName = "recall"
    pairs: Pairs = Field(default_factory=Pairs)
    unstored: Pairs | None = None
    model: Model = Field(default_factory=Model)
    inherited: Inherited = ()
    cue: Cue = Field(default_factory=Cue)
    learned: LearnedVectors | None = None
    lesson: Lesson = Field(default_factory=Lesson)
    recall: RecallState = Field(default_factory=RecallState)
    basins: BasinState = Field(default_factory=BasinState)
    mal: MalState = Field(default_factory=MalState)
    experiments: ExperimentState = Field(default_factory=ExperimentState)
    aside: StashedWork | None = None
    mal_aside: tuple[MalState, ...] = ()  # the user's own, latest last, while MAL shows a case
    export: ExportSettings = Field(default_factory=ExportSettings)
    earlier_exports: tuple[ExportSettings, ...] = ()  # at most one for each figure
    saved: tuple[SavedFigure, ...] = ()

    @field_validator("saved")
    @classmethod
    def _check_names(cls, figures: tuple[SavedFigure, ...]) -> tuple[SavedFigure, ...]:
        for name, count in Counter(figure.name for figure in figures).items():
            if count > 1:
                raise ValueError(f"two figures cannot both be named “{name}”")
        return figures

    @model_validator(mode="before")
    @classmethod
    def _fit_to_model(cls, fields: dict[str, object]) -> dict[str, object]:
        """Return the fields with the pairs adjusted to fit the model, and the cue to fit both."""
        pairs, model, cue = (
            value if isinstance(value := fields.get(name, {}), kind) else kind.model_validate(value)
            for name, kind in (("pairs", Pairs), ("model", Model), ("cue", Cue))
        )
        assert isinstance(pairs, Pairs) and isinstance(model, Model) and isinstance(cue, Cue)
        cue = cue.limited_to(model.cue_sides)
        pairs, unstored, cue = _set_aside(model, pairs, fields.get("unstored"), cue)
        cue = cue if (fitted := cue.fitted(pairs)) == cue else fitted
        return {**fields, "pairs": pairs, "unstored": unstored, "model": model, "cue": cue}

    @property
    def weight_scale(self) -> int:
        """The factor by which the chosen convention shows weights, fields and thresholds."""
        units = math.prod(self.pairs.x.shape)
        return self.model.known_network.weight_scale(self.model.convention, units)

    def replace(self, /, **changes: object) -> Self:
        """Return a copy with some fields changed. A changed kernel or rule leaves `inherited`."""
        changed = super().replace(**changes)
        if self.inherited and "model" in changes and "inherited" not in changes:
            kept = still_inherited(self.inherited, self.model, changed.model)
            return changed.model_copy(update={"inherited": kept})
        return changed

    def edited(self, /, **changes: object) -> Self:
        """Return `replace(**changes)`, with a model that can store any new pairs or greys.

        Given weights give way to Hebb's rule, and an inherited kernel width is reset.
        """
        model = changes.get("model", self.model)
        if changes.get("pairs") and isinstance(model, Model) and not model.needs_patterns:
            changes |= {"model": with_learning(model), "unstored": None}
        changed = self.replace(**changes)
        is_inherited = "kernel" in changed.inherited and "model" not in changes
        has_grown = len(changed.pairs) > len(self.pairs)
        if is_inherited and (has_grown or gains_greys(self.pairs, changed.pairs)):
            return changed.replace(model=for_more_patterns(changed.model, changed.inherited))
        return changed

    def style_for(self, figure: str) -> ExportSettings:
        """Return the last export's settings, with the text and axes that this figure last had."""
        earlier = next((it for it in self.earlier_exports if it.figure == figure), None)
        return self.export.for_figure(figure, earlier)

    def exported(self, style: ExportSettings) -> dict[str, object]:
        """Return the changes that record an export, and keep the settings of other figures."""
        styles = (*self.earlier_exports, self.export)
        others = {it.figure: it for it in styles if it.figure not in {"", style.figure}}
        return {"export": style, "earlier_exports": tuple(others.values())}

    def without_settings(self) -> Self:
        """Return a copy with only the user's work: patterns, text, studies and figures."""
        letters, relevance = self.mal.letters.only([0]), self.mal.relevance
        mal = MalState(letters=letters, source=0, drawn=self.mal.drawn, relevance=relevance)
        cue = Cue(side=self.cue.side, drawn=self.cue.drawn, mask=self.cue.mask)
        if cue.drawn is None and cue.mask is None:
            cue = Cue()
        kept: tuple[str, ...] = ("title", "note", "lesson", "pairs", "aside", "mal_aside", "saved")
        if not self.model.needs_patterns:
            kept += ("model", "unstored")
        return type(self)(
            **{name: getattr(self, name) for name in kept},
            cue=cue,
            mal=mal,
            basins=BasinState(radius=self.basins.radius, census=self.basins.census),
            experiments=self.experiments.replace(study="capacity", focus={}),
            export=self.export.replace(figure="", format="pdf", step=None, moment=None),
        )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        try:
            return cls(**read_archive(path))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(self, path: PathLike) -> None:
        """Save the project atomically, so that a failure leaves the old file intact."""
        if is_example(path):
            raise InputError(f"{Path(path).name} is a bundled example: save it somewhere else")
        write_archive(self, path)


def _set_aside(model: Model, pairs: Pairs, unstored: object, cue: Cue) -> tuple[Pairs, object, Cue]:
    """Return the pairs, `unstored` and the cue. Pairs wait in `unstored` while W is given."""
    if not model.needs_patterns and not model.refusal():
        if pairs:
            cue, unstored = cue.fitted(pairs), pairs
            cue = cue.replace(drawn=cue.unmasked(pairs), noise=0.0)
        return pairs.emptied(model.network.given_units), unstored, cue
    if unstored and not pairs:
        return Pairs.model_validate(unstored), None, cue.replace(pair=0, drawn=None)
    return pairs, unstored, cue


def examples() -> list[Path]:
    """Return the paths of the bundled Recall and Basins examples. The first opens at launch."""
    return sorted(dataset("examples").glob(f"[0-9]*{SUFFIX}"))


def is_example(path: PathLike) -> bool:
    return real_path(Path(path)).is_relative_to(real_path(dataset("examples")))
