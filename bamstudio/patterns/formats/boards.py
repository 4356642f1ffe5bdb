"""Grids laid out over a sheet: side by side, or with a name to the left of each."""

import csv
import re
from itertools import dropwhile

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats.cells import TEXT, to_number
from bamstudio.patterns.formats.columns import CHANCE
from bamstudio.patterns.formats.sizing import is_picture
from bamstudio.patterns.formats.source import Source

_MOST_CHARACTERS = 2**19  # no one lays out a larger sheet by hand


def stacked_grids(lines: list[str], source: Source) -> list[list[str]] | None:
    """Return a sheet's cells with its grids stacked vertically, or None if it has no grids."""
    text = "".join(lines).replace('"', "") if sum(map(len, lines)) < _MOST_CHARACTERS else ""
    separator = next((it for it in "\t;," if it in text), None)
    if not separator or not re.search(f"^{separator}|{separator} *{separator}", text, re.M):
        return None
    try:
        rows = [[it.strip() for it in row] for row in csv.reader(lines, delimiter=separator)]
    except csv.Error:  # `split_rows` will report it, with the line number
        return None
    rows = list(dropwhile(_is_title, rows))
    width = max(map(len, rows), default=0)
    if not 0 < width * len(rows) <= _MOST_CHARACTERS:
        return None
    sheet = np.array([row + [""] * (width - len(row)) for row in rows], object)
    bands = [sheet[run] for run in _runs((sheet != "").any(axis=1))]
    grids = _named_at_left(bands) or _side_by_side(bands, source)
    return [row for name, grid in grids for row in ([name], *grid.tolist(), [])] or None


def _is_title(row: list[str]) -> bool:
    """Return whether a row is empty, or holds only one cell of text."""
    cells = list(filter(None, row))
    return len(cells) <= 1 and all(len(it) > 2 and to_number(it) == TEXT for it in cells)


def _runs(is_filled: Array) -> list[slice]:
    ends = np.flatnonzero(np.diff(np.r_[False, is_filled, False]))
    return [slice(start, stop) for start, stop in ends.reshape(-1, 2)]


def _named_at_left(bands: list[Array]) -> list[tuple[str, Array]]:
    """Return (name, grid) for each group of rows, if the first column holds only the names."""
    if len(bands) < 2 or len(set(map(len, bands))) > 1:
        return []
    used = np.flatnonzero((np.concatenate(bands) != "").any(axis=0))
    names, grids = [], [band[:, used[0] + 1 :] for band in bands]
    for band, grid in zip(bands, grids, strict=True):
        own = list(filter(None, band[:, used[0]]))
        if len(own) != 1 or not any(grid[0]) or not is_picture(len(band), used[-1] - used[0]):
            return []
        names += own
    are_names = len(set(names)) > 1 and TEXT in map(to_number, names)
    return list(zip(names, grids, strict=True)) if are_names else []


def _grid_columns(is_filled: Array) -> list[slice]:
    """Return the columns that each grid spans, judged by evenly spaced names or by gaps."""
    used, starts = np.flatnonzero(is_filled.any(axis=0)), np.flatnonzero(is_filled[0])
    if len(pitches := set(np.diff(starts))) == 1:
        width = ((used - starts[0]) % min(pitches)).max() + 1
        if width < min(pitches) and starts[0] == used[0] and used[-1] < starts[-1] + width:
            return [slice(start, start + width) for start in starts]
    return _runs(is_filled.max(axis=0))


def _side_by_side(bands: list[Array], source: Source) -> list[tuple[str, Array]]:
    """Return (name, grid) for each grid between empty columns. Names are in the row above."""
    runs = _grid_columns(np.concatenate(bands) != "") if bands else []
    widths, grids = {run.stop - run.start for run in runs}, []
    if len(runs) < 2 or min(widths) < 3:
        return []
    for band in bands:
        parts = [band[:, run] for run in runs if (band[:, run] != "").any()]
        tops, below = [list(filter(None, it[0])) for it in parts], set(band[1:].flat)
        is_named = all(len(top) == 1 for top in tops) and any(top[0] not in below for top in tops)
        is_headed = not is_named and not set(band[0]) <= below | {""}
        if is_headed or not is_picture(len(band) - is_named, max(widths)):
            return []
        if is_named and len(widths) > 1:
            raise source.error("the grids that stand side by side differ in width")
        for top, part in zip(tops, parts, strict=True):
            grids.append((top[0], part[1:]) if is_named else ("", part))
    if len(widths) > 1:
        return []
    if not any(name for name, _ in grids):
        if not _are_apart([grid for _, grid in grids], len(runs)):
            return []
        source.note("its empty columns were taken to part grids that stand side by side")
    return grids


def _are_apart(grids: list[Array], across: int) -> bool:
    """Return whether empty columns separate several grids, rather than lie within one."""
    from scipy.ndimage import label

    cells = np.concatenate(grids)
    if len(set(cells.flat) - {""}) > 1 and (cells != "").all():  # no cell is left blank
        return True
    chance = (cells == "").mean() ** (len(cells) / across * (across - 1))
    are_letters = all(len(it) >= 5 and label(it != "", np.ones((3, 3)))[1] == 1 for it in grids)
    return len(grids) > 2 and (are_letters or chance < CHANCE)
