"""Turns imported files or pasted data into changes to the project."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_PATTERNS, InputError, NeedsSize, shape_text
from bamstudio.core.memo import forget, memo
from bamstudio.core.settings import Settings, setting
from bamstudio.core.work import Progress, silent
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import name_of
from bamstudio.memories.networks import BAM, ModernHopfield, Network
from bamstudio.memories.trace import Side
from bamstudio.patterns.coding import Coding, binarise
from bamstudio.patterns.folders import list_folder
from bamstudio.patterns.formats.sizing import scaled
from bamstudio.patterns.formats.source import Choice, ReadError, printable
from bamstudio.patterns.guessing import Reading, other_readings
from bamstudio.patterns.pairing import PAIRINGS, pair_up
from bamstudio.patterns.reading import Origin, ReadOptions, ReadSet, find_patterns, find_y_patterns
from bamstudio.patterns.regions import SMALLEST_DRAWING
from bamstudio.patterns.sets import PatternSet, Scale
from bamstudio.patterns.thinning import fit_to_grid
from bamstudio.project.cases import brought_back, own_work
from bamstudio.project.document import Project
from bamstudio.project.inherited import for_more_patterns, for_new_patterns
from bamstudio.project.mal_letters import MAX_LETTERS
from bamstudio.project.pairs import Pairs

MOST_READINGS = 4
_MAL_WORKING_SIDE = 256
_MOST_COMPARED = 1000
_PADDED = Scale(fit="pad")  # the dialog never stretches a letter
_Origins = tuple[Origin, Origin]  # of x and of y
_NO_READING = {"rows": 0, "columns": 0, "layout": "auto", "transpose": False, "array": ""}


class ImportPlan(Settings):
    target: Literal["pairs", "cue", "letters", "input"] = setting(
        "pairs",
        "Import as",
        "Where the patterns go.",
        labels={"cue": "The cue", "letters": "MAL letters", "input": "MAL input"},
    )
    pairing: Literal["two_sets", "next", "label", "itself", "columns"] = setting(
        "itself",
        "Pair x with y",
        "Where each y comes from.",
        labels={**PAIRINGS, "columns": "From the same file"},
    )
    keep: bool = setting(False, "Keep the pairs already stored", "Their shapes must agree.")
    most: int = setting(
        0, "How many", "Take only the first few.", low=0, high=MAX_PATTERNS, labels={0: "All"}
    )
    which: int = setting(1, "Pattern", "Which one to take.", low=1, high=MAX_PATTERNS)
    thin: bool = setting(True, "Thin and fit to the grid", "Keep only the strokes' centre lines.")
    photographs: bool = False  # white is +1, whereas in a drawing ink is +1

    @property
    def takes_one(self) -> bool:
        return self.target in {"cue", "input"}


@dataclass(frozen=True, eq=False)
class Suggestion:
    """The import dialog's initial settings, chosen by reading the data once."""

    plan: ImportPlan
    options: ReadOptions
    is_picture: bool = False
    readings: tuple[Reading, ...] = ()  # where there is more than one
    may_need_maximum: bool = False


@dataclass(frozen=True, eq=False)
class Imported:
    rows: dict[str, PatternSet]  # what to preview
    found: int
    changes: dict[str, object]  # fields of the project
    notes: tuple[str, ...] = ()
    photo: tuple[str, ...] = ()  # the rows in which +1 is white
    resized: ReadOptions | None = None  # the options, if a size had to be chosen
    limits: Mapping[str, float] = field(default_factory=dict)  # of each real row's colour scale


@memo()
def _read(
    origin: Origin,
    options: ReadOptions,
    like: Scale = _PADDED,
    side: int | None = None,
    is_cue: bool = False,
    *,
    progress: Progress,
) -> ReadSet:
    return find_patterns(origin, options, is_cue, progress, like=like, side=side)


def forget_files() -> None:
    """Clear the cache of files read, since they may change before the next import."""
    forget(_read)


def with_reading(options: ReadOptions, reading: Reading) -> ReadOptions:
    return options.replace(**{**_NO_READING, **reading.options})


def suggest(
    project: Project, plan: ImportPlan, origin: Origin, progress: Progress = silent
) -> Suggestion:
    """Return the likeliest settings for importing the data, and other ways to read it."""
    model = _model_after(project, plan)
    options = ReadOptions(binarise=not ("y" in model.sides or model.keeps_greys))
    if layout := _layout_of_pairs(origin, progress):
        return Suggestion(plan.replace(pairing="columns"), options.replace(layout=layout))
    try:
        found = _read(origin, ReadOptions(), progress=progress)
    except InputError as error:  # preparing the import will explain it
        if real := _as_real_numbers(origin, plan, progress):
            return real
        choices = error.choices if isinstance(error, ReadError) else ()
        readings = _try_choices(choices, origin, options, progress)
        return Suggestion(plan, options, readings=readings, may_need_maximum=not choices)
    if found.scale.kind:
        return _for_pictures(project, plan, options, found.scale.kind)
    is_embedding = model.known_network.has_real_states and found.is_flat and not found.scale.top
    if is_embedding and (real := _as_real_numbers(origin, plan, progress)):
        return real
    if found.is_exported or found.has_colour:
        options = ReadOptions(colour=found.has_colour)
        return Suggestion(plan.replace(photographs=found.is_photo or found.has_colour), options)
    others = other_readings(found)[: MOST_READINGS - 1]
    readings = (Reading({}, found.values), *others) if others else ()
    if others and others[0].is_likelier:
        plain = Reading({"layout": "rows"} if found.is_flat else {}, found.values)
        options, readings = with_reading(options, others[0]), (*others, plain)
    return Suggestion(plan, options, readings=readings, may_need_maximum=found.scale.top > 0)


def _as_real_numbers(origin: Origin, plan: ImportPlan, progress: Progress) -> Suggestion | None:
    """Suggest taking the numbers as they are, if most are fractions and some are negative."""
    with suppress(InputError):
        found = _read(origin, options := ReadOptions(real=True), progress=progress)
        if found.values.min() < 0 and np.mean(found.values[:_MOST_COMPARED] % 1 != 0) > 0.5:
            return Suggestion(plan, options, may_need_maximum=True)
    return None


def _layout_of_pairs(origin: Origin, progress: Progress) -> str | None:
    """Return the layout in which the data holds a y for each x, or None if there is none."""
    with suppress(InputError):
        for options in (ReadOptions(), ReadOptions(layout="columns")):
            xs, ys = (_read(origin, options, _PADDED, side, progress=progress) for side in (0, 1))
            # Two vectors or grids called a and b are more often two patterns than one pair.
            if len(xs) == len(ys):
                return None if len(xs) == 1 and xs[0].shape == ys[0].shape else options.layout
    return None


def _two_layers(network: Network) -> Network:
    """Return a BAM with as many of this network's settings as suit it."""
    shared = {name: it for name, it in network.parameters().items() if name in BAM.model_fields}
    kept = BAM.from_settings(**shared) if network.kernels else BAM()
    return kept.changed()


def _model_after(project: Project, plan: ImportPlan, photographs: bool = False) -> Model:
    """Return the model that will hold the imported patterns."""
    own = own_work(project)
    if plan.target != "pairs":
        return own.model
    if plan.keep and own.pairs:
        return for_more_patterns(own.model, own.inherited)
    model = own.model
    if "with_values" not in model.idle_settings():
        model = model.replace(with_values=plan.pairing != "itself")
    if plan.pairing == "columns" and "y" not in model.sides:
        model = model.changed(network=_two_layers(model.known_network), self_paired=False)
    return for_new_patterns(model, own.inherited, photographs)


def _for_pictures(
    project: Project, plan: ImportPlan, options: ReadOptions, kind: str
) -> Suggestion:
    stored = project.pairs.x
    if plan.keep and plan.target == "pairs" and stored.shape[0] > 1:
        options = options.replace(rows=stored.shape[0], columns=stored.shape[1])
    if plan.keep and project.pairs.is_photo("x"):
        kind = "colour" if stored.colour else "grey"
    if kind != "marks":
        options = options.replace(binarise=False, colour=kind == "colour", crop=True)
    return Suggestion(plan.replace(photographs=kind != "marks"), options, is_picture=True)


def _try_choices(
    choices: Sequence[Choice], origin: Origin, options: ReadOptions, progress: Progress
) -> tuple[Reading, ...]:
    readings = []
    for choice in choices[:MOST_READINGS]:
        with suppress(InputError):  # a reading that fails is not worth offering
            found = _read(origin, options.replace(**choice), progress=progress)
            readings.append(Reading(choice, found.values))
    return tuple(readings)


def prepare_import(
    project: Project,
    plan: ImportPlan,
    options: ReadOptions,
    origin: Origin,
    second: Origin = (),  # the source of y, if two sets are paired
    progress: Progress = silent,
) -> Imported:
    """Return a preview and the changes to the project. A size is chosen if one is needed."""

    def prepared(options: ReadOptions) -> Imported:
        if plan.target == "pairs":
            return _for_pairs(project, plan, options, (origin, second), progress)
        prepare = _for_cue if plan.target == "cue" else _for_mal
        return prepare(project, plan, options, origin, progress)

    try:
        return prepared(options)
    except NeedsSize as problem:
        is_cue = plan.target == "cue"
        rows, columns = project.pairs.side(project.cue.side).shape[:2] if is_cue else problem.size
        sized = options.replace(rows=rows, columns=columns)
        return replace(prepared(sized), resized=sized)


def _with_ink(options: ReadOptions, colour: bool, is_photo: bool) -> ReadOptions:
    """Return the options set for colour, for a grey photograph (white is +1), or for ink."""
    ink = "auto" if colour else "light" if is_photo and options.ink == "auto" else options.ink
    return options.replace(colour=colour, ink=ink)


def _part(found: ReadSet, plan: ImportPlan) -> PatternSet:
    """Return the patterns that the plan takes."""
    if plan.takes_one and plan.which > len(found):
        raise InputError(f"There is no pattern {plan.which:,}: the last is {len(found):,}")
    part = slice(plan.which - 1, plan.which) if plan.takes_one else slice(plan.most or None)
    names, labels = (tuple(map(printable, (it or ())[part])) for it in (found.names, found.labels))
    return PatternSet(found.values[part], names, labels or None)


def _stored_scale(
    project: Project, origin: Origin, options: ReadOptions, progress: Progress
) -> Scale | None:
    """Return the scale and titles of a table beside the cue that holds just the stored patterns."""
    stored, names = project.pairs.side(project.cue.side), "\n".join(project.pairs.names)
    for file in list_folder(origin[0].parent)[0] if isinstance(origin, tuple) else ():
        if f"{file.stem} 1" in names:  # its rows are numbered
            with suppress(InputError):
                found = _read((file,), options, progress=progress)
                if np.array_equal(found.values.ravel(), stored.stack().ravel()):
                    return found.scale
    return None


def _for_cue(
    project: Project, plan: ImportPlan, options: ReadOptions, origin: Origin, progress: Progress
) -> Imported:
    """Return the import of a cue, on the scale and with the ink of the side that it fits."""
    pairs, side, given = project.pairs, project.cue.side, options
    stored, is_photo = pairs.side(side), pairs.is_photo(side) and not isinstance(origin, str)
    options = options.replace(real=options.real or side in pairs.real)
    options = _with_ink(options, stored.colour, False)
    like = _stored_scale(project, origin, options, progress)
    found = _read(origin, options, like or _PADDED, None, True, progress=progress)
    for other in project.model.cue_sides:
        is_alike = not found.scale.kind or found.scale.is_photo == pairs.is_photo(other)
        if stored.shape[:2] != found[0].shape[:2] == pairs.side(other).shape[:2] and is_alike:
            turned = project.replace(cue=project.cue.showing(other, pairs.side(other)[0]))
            return _for_cue(turned, plan, given, origin, progress)
    notes = found.notes
    if found.scale.titles and not (like and like.titles):
        notes += ("Its columns are taken in order, so check that the stored ones had that order",)
    if found[0].size == math.prod(stored.shape):
        # A project records only whether it holds photographs. Other large patterns may be drawings.
        if not like and is_photo:
            like = replace(found.scale, kind="grey", is_light=True)
        elif not like and found.has_layout and min(stored.shape[:2]) >= SMALLEST_DRAWING:
            like = Scale(kind="marks")
        known = stored.take(range(min(len(pairs), _MOST_COMPARED))).stack()
        rows = Coding(reading=like, stored=known).matched(found)
        shape = stored.shape if found.is_flat else found[0].shape
        found = replace(found, values=rows.reshape(-1, *shape))
    cue = _part(found, plan)
    limits = {"": pairs.full_scale(side)} if options.real else {}
    photo = ("",) if is_photo else ()
    return Imported({"": cue}, len(found), _as_cue(project, cue), notes, photo, limits=limits)


def _read_to_store(
    origin: Origin, plan: ImportPlan, options: ReadOptions, side: int | None, progress: Progress
) -> ReadSet:
    like = Scale() if plan.photographs else _PADDED
    found = _read(origin, options, like, side, progress=progress)
    if found.scale.kind and not options.colour and found.values.max() == -1:
        raise InputError("There is no ink in it. Check the picture, or choose another ink")
    size, is_thinned = found.scale.size, plan.target != "pairs" and plan.thin
    if is_thinned and size and max(found.found_shape) > _MAL_WORKING_SIDE:
        # A letter may fill only a small part of its page.
        rows, columns = scaled(size, _MAL_WORKING_SIDE / max(size))
        return _read(origin, options.replace(rows=rows, columns=columns), progress=progress)
    return found


def _for_mal(
    project: Project, plan: ImportPlan, options: ReadOptions, origin: Origin, progress: Progress
) -> Imported:
    if options.real:
        raise InputError("MAL's letters are ink and paper, so switch off “Real numbers”")
    found = _read_to_store(origin, plan, options.replace(colour=False), None, progress)
    xs, mal = _on_mal_grid(_part(found, plan), project.mal.size, plan.thin, progress), project.mal
    is_input = plan.target == "input"
    mal = mal.with_input(xs[0]) if is_input else mal.with_letters(xs.values, xs.names, xs.labels)
    return Imported({"": xs}, len(found), {"mal": mal, "workspace": "mal"}, found.notes)


def _for_pairs(
    project: Project, plan: ImportPlan, options: ReadOptions, origins: _Origins, progress: Progress
) -> Imported:
    origin, second = origins
    is_photo = plan.photographs and options.ink in ("auto", "light") and not options.binarise
    is_both, toned = plan.pairing == "columns", _with_ink(options, options.colour, is_photo)
    found = _read_to_store(origin, plan, toned, 0 if is_both else None, progress)
    xs, ys, notes = _part(found, plan), None, found.notes
    if found.is_flat and not options.colour and options == options.replace(**_NO_READING):
        xs = _as_vectors(xs, project, plan, "x", options.real)
    y_is_photo = is_photo and plan.pairing in ("itself", "next")
    y_is_real = options.real and plan.pairing != "label"
    if plan.pairing == "two_sets" and not second:
        raise InputError("Choose the files that hold y")
    if is_both or plan.pairing == "two_sets":
        if plan.keep and any(options.stored_size):
            rows, columns = project.pairs.y.shape[:2]
            options = options.replace(rows=rows, columns=columns)
        others = _read_ys(found, origin if is_both else second, options, is_both, is_photo)
        is_toned = others.scale.kind == "grey" or others.has_colour
        y_is_photo = others.is_photo or (is_toned and others.options.ink == "light")
        ys, notes = _part(others, plan), notes + others.notes
        y_is_real = y_is_real and others.has_layout
        if others.is_flat and not any(others.options.stored_size):
            ys = _as_vectors(ys, project, plan, "y", options.real)
    photo = _sides(is_photo and not options.colour, y_is_photo and (ys or xs).values.ndim == 3)
    x, y, names = pair_up(xs, "two_sets" if plan.pairing == "columns" else plan.pairing, ys)
    text, real = _sides(False, plan.pairing == "label"), _sides(options.real, y_is_real)
    pairs, ys = Pairs.of(x, y, names, text, photo, real), PatternSet(y, names)
    stored, changes = _storing(project, pairs, plan.keep, bool(photo), bool(real))
    before, model = own_work(project).model, _model_after(project, plan, is_photo)
    is_bounded = not options.real or max(np.abs(it.values).max() for it in (xs, ys)) <= 1
    if not (is_bounded or model.known_network.has_real_states):
        with_values = plan.pairing != "itself"
        model = Model(network=ModernHopfield(), with_values=with_values, seed=model.seed)
    if model != before:
        changes["model"] = model
    if name_of(model) != name_of(before):
        notes += (f"The model will change to {model.network.title()}",)
    shown = {"x": xs} if plan.pairing == "itself" else {"x": xs, "y": ys}
    limits: dict[str, float] = {side: stored.full_scale(side) for side in stored.real}
    return Imported(shown, len(found), changes, notes, photo, limits=limits)


def _sides(x: bool, y: bool) -> tuple[Side, ...]:
    """Return the sides whose argument is true."""
    sides: dict[Side, bool] = {"x": x, "y": y}
    return tuple(filter(sides.__getitem__, sides))


def _read_ys(
    xs: ReadSet, origin: Origin, options: ReadOptions, is_both: bool, is_photo: bool
) -> ReadSet:
    """Return the y patterns, as photographs or as drawings according to their own content."""
    grey = _with_ink(options.replace(crop=options.crop and not is_photo), False, False)
    ys = find_y_patterns(xs, origin, grey, side=1 if is_both else None)
    if (ys.scale.is_photo or ys.is_photo or ys.has_colour) and not options.binarise:
        colour = ys.has_colour and (options.colour or not is_photo)
        toned = _with_ink(ys.options.replace(crop=options.crop or not is_photo), colour, True)
        return find_patterns(origin, toned, side=1 if is_both else None)
    if options.colour and not is_photo and ys.scale.kind:
        return find_patterns(origin, _with_ink(ys.options, True, False))
    return ys


def _as_vectors(
    flat: PatternSet, project: Project, plan: ImportPlan, side: Side, is_real: bool
) -> PatternSet:
    """Return flat patterns in the stored shape, or else square if they have over four units."""
    units, stored = flat[0].size, project.pairs.side(side).shape
    root = math.isqrt(units)
    shape = (root, root) if root**2 == units > 4 and not is_real else (1, units)
    is_kept = plan.keep and math.prod(stored) == units
    return replace(flat, values=flat.values.reshape(-1, *(stored if is_kept else shape)))


def _storing(
    project: Project, pairs: Pairs, keep: bool, is_photo: bool, is_real: bool
) -> tuple[Pairs, dict[str, object]]:
    """Return all the pairs to store, and the changes to the project."""
    # If Recall is showing a study's trial, restore the user's own pairs and import into those.
    changes = brought_back(project) if own_work(project) is not project else {}
    project = project.replace(**changes)
    stored = pairs
    if keep:
        try:
            stored = project.pairs.extended(pairs)
        except InputError as error:
            is_y = pairs.x.shape == project.pairs.x.shape
            advice = "That is on the y side, so pair them as before" if is_y else "Change the size"
            raise InputError(f"{error}. {advice}, or do not keep the stored pairs") from None
    else:
        changes |= {"title": "", "note": ""}
    cue = project.cue.replace(pair=len(stored) - len(pairs), drawn=None, mask=None)
    if is_photo or pairs.x.colour:  # the noise level for digits is too high for a photograph
        cue = cue.replace(noise=0.0)
    if is_real:
        cue = cue.replace(noise_kind="gaussian")
    changes |= {"pairs": stored, "cue": cue}
    if project.workspace == "mal":
        changes["workspace"] = "recall"
    return stored, changes


def _as_cue(project: Project, patterns: PatternSet) -> dict[str, object]:
    values, cue = patterns.values[0], project.cue
    for side in sorted(project.model.cue_sides, key=lambda side: side != cue.side):
        shape = project.pairs.side(side).shape
        if (values.shape == shape and side == cue.side) or values.shape == (1, math.prod(shape)):
            if side not in project.pairs.real and (np.abs(values) > 1).any():
                raise InputError("The stored patterns lie from −1 to 1, so the cue must too")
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
        if not (grids[-1] > 0).any():
            raise InputError(f"“{patterns.names[len(grids) - 1]}” has no ink, so it is no letter")
    return replace(patterns, values=binarise(np.array(grids)))
