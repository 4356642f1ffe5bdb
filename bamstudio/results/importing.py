"""From files or pasted data to a change in the project."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, NeedsSize, shape_text
from bamstudio.core.limits import MAX_PATTERNS
from bamstudio.core.settings import Settings, setting
from bamstudio.core.work import Progress, portion, silent
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.pairing import PAIRINGS, Pairing, pair_up
from bamstudio.patterns.reading import ReadOptions, read_image_bytes, read_many, read_text
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.thinning import fit_to_grid
from bamstudio.project.cases import brought_back, own_work
from bamstudio.project.document import Project
from bamstudio.project.mal_letters import MAX_LETTERS
from bamstudio.project.pairs import Pairs
from bamstudio.results.memo import forget, memo

Origin = tuple[Path, ...] | str | bytes  # files and folders, pasted text, or a pasted picture


class ImportPlan(Settings):
    target: Literal["pairs", "cue", "letters", "input"] = setting(
        "pairs",
        "Import as",
        "Where the patterns go.",
        labels={"cue": "The cue", "letters": "MAL letters", "input": "MAL input"},
    )
    pairing: Pairing = setting(
        "itself", "Pair x with y", "Where each y comes from.", labels=PAIRINGS
    )
    keep: bool = setting(False, "Keep the pairs already stored", "Their shapes must agree.")
    most: int = setting(
        0, "How many", "Take only the first few.", low=0, high=MAX_PATTERNS, labels={0: "All"}
    )
    which: int = setting(1, "Pattern", "Which one to take.", low=1, high=MAX_PATTERNS)
    thin: bool = setting(True, "Thin and fit to the grid", "Keep only the strokes' centre lines.")

    @property
    def takes_one(self) -> bool:
        return self.target in {"cue", "input"}


@dataclass(frozen=True, eq=False)
class Imported:
    rows: dict[str, PatternSet]  # what to preview
    found: int
    changes: dict[str, Any]  # fields of the project
    resized: ReadOptions | None = None  # the options, if a size had to be chosen


@memo()
def _read(origin: Origin, options: ReadOptions, unknown: bool, *, progress: Progress) -> PatternSet:
    if isinstance(origin, bytes):
        return read_image_bytes(origin, options)
    if isinstance(origin, str):
        return read_text(origin, options, allow_unknown=unknown)
    return read_many(origin, options, allow_unknown=unknown, progress=progress)


def forget_files() -> None:
    """Files may change between one import and the next."""
    forget(_read)


def _part(patterns: PatternSet, part: slice) -> PatternSet:
    labels = patterns.labels and patterns.labels[part]
    return PatternSet(patterns.values[part], patterns.names[part], labels)


def prepare_import(
    project: Project,
    plan: ImportPlan,
    options: ReadOptions,
    origin: Origin,
    second: Origin = (),
    progress: Progress = silent,
) -> Imported:
    """What the import would do. Pictures that need a size get one, for the user to check."""
    try:
        return _prepared(project, plan, options, origin, second, progress)
    except NeedsSize as problem:
        is_cue = plan.target == "cue"
        rows, columns = project.pairs.side(project.cue.side).shape if is_cue else problem.size
        sized = options.replace(rows=rows, columns=columns)
        return replace(_prepared(project, plan, sized, origin, second, progress), resized=sized)


def _prepared(
    project: Project,
    plan: ImportPlan,
    options: ReadOptions,
    origin: Origin,
    second: Origin,
    progress: Progress,
) -> Imported:
    """`second` holds y, for two sets in order."""
    found = _read(origin, options, plan.target == "cue", progress=progress)
    if plan.takes_one and plan.which > len(found):
        raise InputError(f"There is no pattern {plan.which:,}: the last is {len(found):,}")
    part = slice(plan.which - 1, plan.which) if plan.takes_one else slice(plan.most or None)
    xs = _part(found, part)
    if plan.target == "pairs":
        ys = None
        if plan.pairing == "two_sets":
            if not second:
                raise InputError("Choose the files that hold y")
            ys = _part(_read(second, options, False, progress=portion(progress, 1, 2)), part)
        ys, changes = _as_pairs(project, plan, xs, ys)
        return Imported({"x": xs, "y": ys}, len(found), changes)
    if plan.target == "cue":
        return Imported({"": xs}, len(found), _as_cue(project, xs))
    xs = _on_mal_grid(xs, project.mal.size, plan.thin, progress)
    if plan.target == "input":
        mal = project.mal.with_input(xs.values[0])
    else:
        mal = project.mal.with_letters(xs.values, xs.names)
    return Imported({"": xs}, len(found), {"mal": mal, "workspace": "mal"})


def _as_pairs(
    project: Project, plan: ImportPlan, xs: PatternSet, ys: PatternSet | None
) -> tuple[PatternSet, dict[str, Any]]:
    x, y, names = pair_up(xs, plan.pairing, ys)
    pairs = Pairs.of(x, y, names, ("y",) if plan.pairing == "label" else ())
    # While Recall shows a case out of a study, the import still belongs with the user's own work.
    changes = brought_back(project) if own_work(project) is not project else {}
    project = project.replace(**changes)
    changes["pairs"] = pairs
    if plan.keep:
        try:
            changes["pairs"] = project.pairs.extended(pairs)
        except InputError as error:
            raise InputError(f"{error}. Change the size, or do not keep the stored pairs") from None
    else:
        changes |= {"title": "", "note": ""}
    first = len(changes["pairs"]) - len(pairs)
    changes["cue"] = project.cue.replace(pair=first, drawn=None, mask=None)
    if project.workspace == "mal":
        changes["workspace"] = "recall"
    return PatternSet(y, names), changes


def _as_cue(project: Project, patterns: PatternSet) -> dict[str, Any]:
    values, cue = patterns.values[0], project.cue
    for side in sorted(project.model.sides, key=lambda side: side != cue.side):
        shape = project.pairs.side(side).shape
        if values.shape == shape or values.shape == (1, shape[0] * shape[1]):
            return {"cue": cue.showing(side, values.reshape(shape)), "workspace": "recall"}
    wanted = project.pairs.side(cue.side).shape
    shapes = f"{shape_text(values.shape)}, not {shape_text(wanted)}"
    raise NeedsSize(f"The cue must match the stored {cue.side} patterns: it is {shapes}", wanted)


def _on_mal_grid(patterns: PatternSet, size: int, thin: bool, progress: Progress) -> PatternSet:
    if len(patterns) > MAX_LETTERS:
        raise InputError(f"MAL stores up to {MAX_LETTERS} letters, not {len(patterns):,}")
    if not thin and patterns.values.shape[1:] != (size, size):
        raise InputError(
            f"These patterns are {shape_text(patterns.values.shape[1:])}, but the grid is "
            f"{size}×{size}. Thin and fit them, or set the rows and columns"
        )
    grids: list[Array] = []
    for values in patterns.values:
        progress(len(grids) / len(patterns))
        grids.append(fit_to_grid(values, size) if thin else values)
    return replace(patterns, values=binarise(np.array(grids)))
