"""Grids laid out over a sheet: side by side, or with a name to the left of each."""

import csv
import re
from itertools import dropwhile

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.cells import TEXT, to_number
from bamstudio.patterns.formats.looks import is_picture
from bamstudio.patterns.formats.source import Source

_MOST_CHARACTERS = 2**17  # no one lays out a larger sheet by hand


def stacked_grids(lines: list[str], source: Source) -> list[list[str]]:
    """Return a sheet's cells with its grids one below another, or none if it has no grids."""
    text = "".join(lines).replace('"', "") if sum(map(len, lines)) < _MOST_CHARACTERS else ""
    separator = next((it for it in "\t;," if it in text), None)
    if not separator or not re.search(f"^{separator}|{separator} *{separator}", text, re.M):
        return []
    cells = csv.reader(text.splitlines(), delimiter=separator)
    rows = list(dropwhile(_is_title, ([it.strip() for it in row] for row in cells)))
    width = max(map(len, rows), default=0)
    if not 0 < width * len(rows) <= _MOST_CHARACTERS:
        return []
    sheet = np.array([row + [""] * (width - len(row)) for row in rows], object)
    sheet = sheet[:, (sheet != "").any(axis=0).argmax() :]
    bands = [sheet[run] for run in _runs((sheet != "").any(axis=1))]
    names = [list(filter(None, band[:, 0])) for band in bands]
    are_names = set(map(len, names)) == {1} and names.count(names[0]) < len(names)
    are_grids = all(is_picture(len(it), it.shape[1] - 1) and any(it[0, 1:]) for it in bands)
    if are_names and are_grids and any(to_number(own[0]) == TEXT for own in names):
        grids = [(own, band[:, 1:]) for own, band in zip(names, bands, strict=True)]
    else:
        grids = _side_by_side(bands, source)
    return [row for name, grid in grids for row in (name, *grid.tolist(), [])]


def _is_title(row: list[str]) -> bool:
    return sum(map(bool, row)) <= 1 and len("".join(row)) not in (1, 2)


def _runs(is_filled: Array) -> list[slice]:
    ends = np.flatnonzero(np.diff(np.r_[False, is_filled, False]))
    return [slice(start, stop) for start, stop in ends.reshape(-1, 2)]


def _side_by_side(bands: list[Array], source: Source) -> list[tuple[list[str], Array]]:
    """Return (name, grid) for each grid between empty columns. Names are in the row above."""
    grids: list[tuple[list[str], Array]] = []
    is_filled = np.concatenate(bands) != ""
    runs, starts = _runs(is_filled.any(axis=0)), np.flatnonzero(is_filled[0])
    if len(pitches := set(np.diff(starts))) == 1 and not starts[0]:  # evenly spaced names
        width = (np.flatnonzero(is_filled.any(axis=0)) % min(pitches)).max() + 1
        runs = [slice(it, it + width) for it in starts] if width < min(pitches) else runs
    widths = {run.stop - run.start for run in runs}
    if len(runs) < 2 or min(widths) < 3:
        return []
    for band in bands:
        parts = [band[:, run] for run in runs if (band[:, run] != "").any()]
        tops, below = [list(filter(None, it[0])) for it in parts], set(band[1:].flat)
        is_named = all(len(top) == 1 for top in tops) and any(top[0] not in below for top in tops)
        is_headed = not is_named and not set(band[0]) <= below | {""}
        has_names = sum(to_number(it) == TEXT and len(it) > 1 for it in below) > 2
        if is_headed or has_names or not is_picture(len(band) - is_named, max(widths)):
            return []
        names = tops if is_named else [[]] * len(parts)
        grids += zip(names, (part[is_named:] for part in parts), strict=True)
    if any(name for name, _ in grids):
        if len(widths) > 1:
            raise source.error("the grids side by side differ in width; put one below another")
        return grids
    # Where paper is an empty cell, an empty column may lie within one picture.
    are_letters = len(runs) > 2 and all(len(it) >= 5 and (it != "").any(1).all() for _, it in grids)
    cells = set(np.concatenate([it for _, it in grids], axis=None))
    if len(widths) > 1 or not (are_letters or (len(cells) > 1 and "" not in cells)):
        return []
    source.note("its empty columns were taken to part grids that stand side by side")
    return grids
