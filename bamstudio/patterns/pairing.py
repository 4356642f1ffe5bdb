"""Making x and y pairs out of imported patterns."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError, check_size
from bamstudio.patterns.formats.sides import OUT_OF_ORDER
from bamstudio.patterns.formats.source import ReadSet
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.text import BITS, encode_text

Pairing = Literal["two_sets", "next", "label", "itself"]
PAIRINGS: dict[Pairing, str] = {
    "two_sets": "Two sets, in order",
    "next": "Each with the next",
    "label": "Each with its label",
    "itself": "Each with itself",
}


def pair_up(
    xs: PatternSet, how: Pairing, ys: PatternSet | None = None
) -> tuple[Array, Array, tuple[str, ...]]:
    """Return the pairs' x values, y values and names. "next" pairs the last with the first."""
    if how == "two_sets":
        if ys is None:
            raise InputError("Pairing two sets needs a second set, for y")
        if len(ys) != len(xs):
            raise InputError(f"The sets differ in count: {len(xs):,} for x, but {len(ys):,} for y")
        y_values, y_names = ys.values, ys.names
    elif how == "next":
        y_values, y_names = np.roll(xs.values, -1, axis=0), xs.names[1:] + xs.names[:1]
    elif how == "label":
        y_names = xs.labels or xs.names
        y_values = _label_bits(y_names)
    else:
        y_values, y_names = xs.values, xs.names
    names = (
        x if x == y and how != "next" else f"{x} → {y}"
        for x, y in zip(xs.names, y_names, strict=True)
    )
    return xs.values, y_values, tuple(names)


def in_order_of(xs: ReadSet, ys: ReadSet, *, is_one_file: bool, are_sheets: bool) -> ReadSet:
    """Return the y patterns in x's order, if one file's sheets name them or its lines number them.

    Two files that list the same names differently stay as they are, and get a note.
    """
    stems = [{re.sub(r"\d", "", name) for name in it.names} for it in (xs, ys)]
    by_number = is_one_file and len(stems[0]) == len(stems[1]) == 1 and stems[0] != stems[1]
    wanted, own = ([re.sub(r"\D", "", n) if by_number else n for n in it.names] for it in (xs, ys))
    places = {name: at for at, name in enumerate(own)}
    if wanted == own or sorted(wanted) != sorted(places) or len(places) < len(ys):
        return ys
    if not is_one_file:
        return replace(ys, notes=(*ys.notes, OUT_OF_ORDER))
    if not (by_number or are_sheets):
        return ys
    order = [places[name] for name in wanted]
    names = tuple(ys.names[at] for at in order)
    labels = ys.labels and tuple(ys.labels[at] for at in order)
    notes = (*ys.notes, "x and y are in different orders, so they were paired by name")
    return replace(ys, values=frozen(ys.values[order]), names=names, labels=labels, notes=notes)


def _label_bits(labels: tuple[str, ...]) -> Array:
    length = max(1, *map(len, labels))
    check_size(len(labels), length * BITS, "The labels")
    bits = {label: encode_text(label, length) for label in dict.fromkeys(labels)}
    return np.stack([bits[label] for label in labels])
