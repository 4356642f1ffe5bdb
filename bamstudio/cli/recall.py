"""The `bamstudio recall` command."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.console import Console
from rich.table import Table

from bamstudio.cli.flags import with_flags, with_model_flags
from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, shape_text
from bamstudio.core.work import silent
from bamstudio.memories.layers import Layer
from bamstudio.memories.model import Model
from bamstudio.memories.networks import Network
from bamstudio.memories.trace import Side, Trace, energy_text, other
from bamstudio.memories.verdict import verdict
from bamstudio.patterns import reading
from bamstudio.patterns.coding import Coding, check_bounded, encode_patterns, is_bipolar
from bamstudio.patterns.matrices import read_numbers
from bamstudio.patterns.pairing import pair_up
from bamstudio.patterns.reading import ReadOptions, ReadSet, find_patterns, read_sides

_MOST_UNITS_PRINTED = 32
_FILES = (
    "The x patterns and the y patterns in the same order, as files or folders, or "
    "one file that holds both. Then the cues, in which ? or NaN is an unknown unit. "
    "With --weights, only the cues."
)
_CLAMP = "The units of each cue that never change, such as 1,3, counting from 1; or “known”."
_OTHER_LAYER = "A table with a row for each cue: where the other layer starts. It moves first."


def _layers(memory: Network) -> dict[Side, Layer]:
    return {**memory.layers, "y": memory.value_layer} if memory.value_layer else {**memory.layers}


def _record(memory: Network, model: Model, name: str, trace: Trace) -> dict[str, Any]:
    result, energy, log = verdict(memory, model, trace), trace.energies[-1], trace.log_energies[-1]
    returned = memory.as_returned(trace, model.dynamics)
    states = {side: getattr(returned, side) for side in _layers(memory)}
    return {
        "cue": name,
        "verdict": result.text,
        "reason": result.hint,
        "ending": result.ending.name.lower(),
        "pair": memory.names[result.pair] if memory.names else None,
        "method": trace.method,
        "outcome": trace.outcome.value,
        "half_steps": len(trace.energies),
        "energy": energy if np.isfinite(energy) else None,
        "energy_sign": int(np.nan_to_num(trace.energy_signs[-1])),
        "log_energy": log if np.isfinite(log) else None,
        **{side: None if np.isnan(it).any() else it.tolist() for side, it in states.items()},
    }


def _state_text(state: list[float] | None, is_grey: bool, off: int) -> str:
    """Return a state as a run of 0 and 1, or as numbers if it is grey."""
    if state is None:
        return "none"
    values = np.ravel(state).round(3)
    if not is_grey and np.isin(values, (off, 1)).all():
        return "".join(np.where(values > 0, "1", "0"))
    return " ".join(f"{value:g}" for value in values)


def _print_table(memory: Network, model: Model, records: list[dict[str, Any]]) -> None:
    layers = _layers(memory)
    sides = [side for side, layer in layers.items() if layer.units <= _MOST_UNITS_PRINTED]
    result, steps = f"Result, by {model.dynamics.kind}", f"{memory.step_noun.capitalize()}s"
    table = Table("Cue", result, steps, "Energy", *sides, box=None, pad_edge=False)
    greys = [side for side in sides if model.dynamics.keeps_greys and layers[side].is_grey]
    off = 0 if memory.is_binary else -1
    for record in records:
        energy = energy_text(record["energy_sign"], record["log_energy"] or 0)
        energy = energy if memory.has_energy else "none"
        states = [_state_text(record[side], side in greys, off) for side in sides]
        table.add_row(record["cue"], record["verdict"], str(record["half_steps"]), energy, *states)
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def _coding(stored: ReadSet) -> Coding:
    """Return the coding of a file's own numbers. Greys from 0 to 1 come back on that scale."""
    scale, options = stored.scale, stored.options
    is_rescaled = scale.kind or scale.top or options.ink != "auto"
    is_signed = options.real or scale.is_signed or is_bipolar(stored.values)
    return Coding("signed" if is_rescaled or is_signed else "unit")


def _sides_and_cues(
    files: list[Path], options: ReadOptions, from_y: bool, as_they_are: bool
) -> tuple[ReadSet, ReadSet, ReadSet]:
    """Return x, y and the cues. With `as_they_are`, nothing is scaled unless pictures need it."""
    chosen = options.replace(real=True) if as_they_are else options
    xs, ys = read_sides(files[0], files[1] if len(files) == 3 else None, chosen)
    given = _read_cues(files[-1], ys if from_y else xs)
    if as_they_are and not (xs.has_layout and given.has_layout):
        return _sides_and_cues(files, options, from_y, False)
    return xs, ys, given


def _read_cues(path: Path, stored: ReadSet) -> ReadSet:
    """Return the cues, with the stored options, scale and ink. Pictures take the stored size."""
    like, size = stored.scale, stored.values.shape[1:3]
    if min(size) > 1 and not any(stored.options.stored_size):
        like = replace(like, size=size)
    cues = find_patterns((path,), stored.options, True, like=like)
    if cues.found_shape == (1,) and len(cues) == stored[0].size > 1:  # one value a line
        cues = find_patterns((path,), stored.options.replace(layout="columns"), True, like=like)
    return reading.warn_of_notes(cues)


def _storing(
    files: list[Path], model: Model, options: ReadOptions, from_y: bool
) -> tuple[Network, ReadSet]:
    """Return a memory that stores the files' patterns, and the cues in its coding."""
    if len(files) not in (2, 3):
        raise InputError("Give X Y CUES, or PAIRS CUES for a file that holds both sides")
    x, y, cues = files[0], files[-2], files[-1]
    is_scaled = options.binarise or options.maximum or options.ink != "auto"
    is_real = model.network.has_real_states
    xs, ys, given = _sides_and_cues(files, options, from_y, is_real and not is_scaled)
    like = ys if from_y else xs
    reading.refuse_unused(options, xs, ys, given)
    stored, cued = like.values[0], given.values[0]
    is_flattened = cued.size == stored.size and 1 in {len(cued), len(stored)}
    if cued.shape != stored.shape and not is_flattened:
        raise InputError(
            f"{cues}: its patterns are {shape_text(cued.shape)}, "
            f"but those of {y if from_y else x} are {shape_text(stored.shape)}"
        )
    codings = {"x": _coding(xs), "y": _coding(ys if "y" in model.sides else xs)}
    if is_real and xs.is_real and not options.real:  # as `fit` and `recall` take arrays
        keys, codings["x"] = encode_patterns(xs.values, str(x), real=True)
        xs, rows = replace(xs, values=keys), given.values.reshape(len(given), -1)
        matched = codings["x"].encode(rows, str(cues))
    elif like.is_real:
        check_bounded([] if is_real else [given.values], model.network.label)
        matched = given.values
    else:
        matched = Coding(reading=like.scale, stored=like.values).matched(given)
    given = replace(given, values=matched)
    if "y" in model.sides and model.network.has_weights:  # graded answers are never recoded
        graded, codings["y"] = codings["y"], Coding()
        ys = replace(ys, values=graded.decode(ys.values))
        given = replace(given, values=graded.decode(given.values)) if from_y else given
    memory = model.build(*pair_up(xs, "two_sets", ys))
    for name, layer in memory.layers.items():
        layer.coding = codings[name]
    return memory, given


def _states(path: Path, layer: Layer, options: ReadOptions) -> ReadSet:
    """Return the states that a file gives for a layer, in its coding."""
    found = find_patterns((path,), options.replace(real=True, layout="rows"), True)
    return replace(found, values=layer.read(found.values.reshape(len(found), -1), many=True))


def _clamp(units: str | None, cue: Array) -> Array | None:
    """Return a mask of the units that a flag names, counting from 1."""
    if units in {None, "known"}:
        return None if units is None else ~np.isnan(cue)
    numbers, every = read_numbers(str(units)), np.arange(1, cue.size + 1)
    if not np.isin(numbers, every).all():
        raise InputError(f"--clamp: expected “known”, or units from 1 to {cue.size:,}")
    return np.isin(every, numbers)


@with_model_flags("model")
@with_flags("read_as", ReadOptions)
def recall(
    files: Annotated[list[Path], typer.Argument(metavar="X Y CUES | PAIRS CUES", help=_FILES)],
    from_y: Annotated[bool, typer.Option("--from-y", help="The cues are y patterns.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with states.")] = False,
    clamp: Annotated[str | None, typer.Option(help=_CLAMP)] = None,
    other_layer: Annotated[Path | None, typer.Option(help=_OTHER_LAYER)] = None,
    *,
    model: Model,
    read_as: dict[str, Any],
) -> None:
    """Store pairs of patterns, or take given weights, and print what each cue recalls."""
    options = ReadOptions(**read_as)
    side: Side = "y" if from_y else "x"
    if (from_y or other_layer) and "y" not in model.cue_sides:
        raise InputError(f"{'--from-y' if from_y else '--other-layer'} needs a memory with x and y")
    if model.needs_patterns:
        memory, given = _storing(files, model, options, from_y)
    elif len(files) > 1 or read_as:
        raise InputError("With --weights, give only the CUES, and no options for reading patterns")
    else:
        memory = model.network.replace()
        given = _states(files[0], memory.layers[side], options)
    partners: Any = [None] * len(given)
    if other_layer:
        partners = _states(other_layer, memory.layers[other(side)], ReadOptions()).values
    if len(partners) != len(given):
        raise InputError(f"{other_layer}: expected a row for each of the {len(given):,} cues")
    model = model.resolved(memory)
    for note in memory.notes:
        typer.echo(f"bamstudio: warning: {note}", err=True)
    records, how = [], (model.method, model.max_steps, model.seed, silent)
    for name, cue, partner in zip(given.names, map(np.ravel, given.values), partners, strict=True):
        trace = memory.run(side, cue, *how, _clamp(clamp, cue), partner)
        records.append(_record(memory, model, name, memory.in_convention(trace, model.convention)))
    if as_json:
        typer.echo(json.dumps(records))
    else:
        _print_table(memory, model, records)
