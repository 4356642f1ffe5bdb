"""Reshapes and resizes patterns to the chosen size, within the size limits."""

import math
import re
from dataclasses import replace

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import MAX_UNITS, NeedsSize, check_size, shape_text
from bamstudio.patterns.formats.looks import smoothness
from bamstudio.patterns.formats.source import Parsed, Source
from bamstudio.patterns.regions import LUMINANCE

OFFERED_SIDE = 64
_PALEST = -0.36  # of a stroke; grid lines are usually paler


def regrouped(found: Parsed, source: Source) -> Parsed:
    """Return a table or a tall drawing cut into patterns of the chosen size, if it divides."""
    if found.values.ndim != 2 and not found.is_bare:
        return found
    table = found.values.reshape(-1, found.values.shape[-1])
    (lines, width), (rows, columns) = table.shape, source.options.stored_size
    layout, units = source.options.layout, rows * columns
    # Stacked grids may have a name on their first row, or the same one on every row.
    marks = found.names, found.labels
    texts = [it and _text_per_grid(it, rows or 1) for it in marks]
    # Their rows may also be numbered, afresh in each grid or straight through.
    cycles = [it for it in marks if it and it[rows:] and it == it[:rows] * (lines // (rows or 1))]
    cycles = [it for it in cycles if re.search(r"[01]\W*$", it[0]) and it[0] not in it[1:rows]]
    counts = [*cycles, found.names if found.other_layout and width > 1 else None]
    is_named = any(
        it and not own and it not in counts for it, own in zip(marks, texts, strict=True)
    )
    is_square = not (found.is_bare or cycles) and math.isqrt(width) ** 2 == width > 1
    is_square = is_square and "" not in (found.names or found.labels or ())
    if not units or layout not in ("auto", "grid") or is_named or is_square:
        is_cut = False
    elif 1 in table.shape and table.size % units == 0 and width != units:
        is_cut = layout == "grid" or lines > 1 or not _is_one_picture(table, (rows, columns))
    else:
        is_cut = width == columns and lines % rows == 0 and rows > 1
    if not is_cut:
        return replace(found, values=table[None], is_bare=False) if layout == "grid" else found
    grids = table.reshape(-1, rows, columns)
    names, labels = (it if it and len(it) == len(grids) else None for it in texts)
    return replace(found, values=grids, names=names, labels=labels, is_bare=False)


def _text_per_grid(texts: tuple[str, ...], height: int) -> tuple[str, ...] | None:
    """Return the one name in each group of `height` rows, or None if a group has several."""
    runs = [set(texts[at : at + height]) - {""} for at in range(0, len(texts), height)]
    return None if any(len(run) > 1 for run in runs) else tuple(min(it, default="") for it in runs)


def _is_one_picture(row: Array, size: tuple[int, int]) -> bool:
    """Return whether a long row is one square picture, rather than several of this size."""
    if (side := math.isqrt(row.size)) ** 2 != row.size:
        return False
    several = smoothness(row.reshape(-1, *size))
    return len(np.unique(row)) > 2 or smoothness(row.reshape(1, side, side)) > max(0.4, several)


def _grid_shape(shape: tuple[int, ...], source: Source) -> tuple[int, int]:
    """Return a pattern's rows and columns before resizing, choosing them for a flat vector."""
    rows, columns = source.options.stored_size
    if len(shape) >= 2 and not (shape[0] == 1 and rows * columns == shape[1]):
        return shape[0], shape[1]
    units = math.prod(shape[:2])
    if rows * columns == units or (bool(rows) != bool(columns) and units % (rows or columns) == 0):
        return rows or units // columns, columns or units // rows
    if (side := math.isqrt(units)) ** 2 == units:
        return side, side
    if rows or columns:
        size = source.options.rows, source.options.columns
        wanted = shape_text(size) if rows and columns else f"lines of {rows or columns}"
        raise source.error(f"a row of {units:,} values cannot be folded into {wanted}")
    return 1, units


def final_shape(count: int, shape: tuple[int, ...], source: Source) -> tuple[int, int]:
    """Return the patterns' size after resizing. Raise InputError if it is past the limits."""
    source.check_shape((count, *shape))
    options = source.options
    height, width = _grid_shape(shape, source)[:: -1 if options.transpose else 1]
    rows, columns, channels = options.rows, options.columns, 3 if options.colour else 1
    is_too_large = height * width * channels > MAX_UNITS
    if is_too_large and not (rows or columns) and min(height, width) > 1:
        size = scaled((height, width), OFFERED_SIDE / max(height, width))
        cause = f"{height}×{width} is past the limit of {MAX_UNITS:,} units a pattern"
        advice = f"choose a size in rows and columns, such as {shape_text(size)}"
        raise NeedsSize(str(source.error(f"{cause}; {advice}")), size)
    tall, wide = scaled((height, width), rows / height or columns / width or 1)
    check_size(count, (rows or tall) * (columns or wide) * channels, source.name)
    return rows or tall, columns or wide


def scaled(shape: tuple[int, ...], factor: float) -> tuple[int, int]:
    return max(1, round(shape[0] * factor)), max(1, round(shape[1] * factor))


def fit(found: Parsed, source: Source) -> Array:
    """Return the patterns reshaped, transposed, cropped or padded, and resized."""
    options, values = source.options, found.values
    rows, columns = size = final_shape(len(values), values.shape[1:], source)
    values = values.reshape(len(values), *_grid_shape(values.shape[1:], source), *values.shape[3:])
    if values.ndim == 4 and not options.colour:
        values = (values @ LUMINANCE).clip(values.min(), values.max())
    if options.transpose:
        values = values.swapaxes(1, 2)
    height, width = values.shape[1:3]
    how = "crop" if options.crop else source.scale.fit if found.coding == "picture" else "stretch"
    factor = min(rows / height, columns / width)
    if how == "crop":
        tall, wide = scaled(size, min(height / rows, width / columns))
        top, left = (height - tall) // 2, (width - wide) // 2
        values = values[:, top : top + tall, left : left + wide]
    elif how == "pad":  # growing by a few cells would only make strokes uneven
        size = scaled((height, width), 1 if 1 < factor < 1.2 else factor)
    small = _resampled(values, size)
    is_drawn = found.coding == "ink" or (found.coding == "picture" and source.scale.kind == "marks")
    if is_drawn and factor < 1 and values.ndim == 3:
        small = np.maximum(small, [_thin_strokes(grid, size) for grid in values])
    if size != (rows, columns):
        margins = [(spare // 2, spare - spare // 2) for spare in np.subtract((rows, columns), size)]
        paper = 1 if options.colour else -1
        small = np.pad(small, [(0, 0), *margins, (0, 0)][: small.ndim], constant_values=paper)
    return small[..., None].repeat(3, 3) if options.colour and small.ndim == 3 else small


def _resampled(values: Array, size: tuple[int, int]) -> Array:
    """Return grids shrunk by averaging cells, or enlarged by repeating them."""
    # The side that shrinks most goes first, so that no step is larger than both ends.
    for axis, new in sorted(enumerate(size, 1), key=lambda to: to[1] / values.shape[to[0]]):
        old = values.shape[axis]
        if new > old:
            values = values.take(((np.arange(new) + 0.5) * old / new).astype(int), axis)
        elif new < old:
            edges = (np.arange(new + 1) * old + new // 2) // new
            values = np.add.reduceat(values, edges[:-1], axis)
            values /= np.diff(edges).reshape(-1, *[1] * (values.ndim - axis - 1))
    return values


def _thin_strokes(grid: Array, size: tuple[int, int]) -> Array:
    """Return the grid shrunk with its thin strokes darkened, so that averaging keeps them."""
    from scipy.ndimage import binary_propagation, grey_opening, maximum_filter, uniform_filter

    cell = math.ceil(max(np.divide(grid.shape, size)))
    ink = _long_pieces(grid > 0, 2 * cell)
    ends = np.flatnonzero(np.diff(np.r_[False, ink.ravel(), False, ink.T.ravel(), False]))
    is_speckled = (grid > 0).mean() - ink.mean() > 0.02  # so that specks join up by chance
    is_sparse = 0 < ink.mean() < 0.2 and not is_speckled
    pen = np.percentile(np.diff(ends)[::2], 25) if is_sparse else np.inf
    if pen >= 1.4 * cell - 1:  # a slanting stroke is 1.4 times as wide along a row
        return np.full(size, -1, np.float32)
    # On bare paper, a smoothed hairline is pale wherever it lies between two pixels.
    if pen < 2 and (grid == -1).mean() > 0.9:
        ink = binary_propagation(grid > 0, np.ones((3, 3)), _long_pieces(grid > _PALEST, 2 * cell))
        ink = _long_pieces(ink, 2 * cell)
    ink &= ~grey_opening(ink, 3 * cell)  # wide shapes keep their tones
    # A paler stroke beside them is widened as they are, but keeps its tone.
    pale = _long_pieces((grid > _PALEST) & ~maximum_filter(grid > 0, 5), 2 * cell)
    dark, cover, tone = (
        _resampled(it[None].astype(np.float32), size)[0] for it in (ink, pale, pale * (grid + 1))
    )
    gain = np.full(size, 1.8 * cell / pen, np.float32)
    if max(size) >= OFFERED_SIDE:  # small print and hatching would run together as solid ink
        gain = np.minimum(gain, 0.3 / (uniform_filter(dark, 7) + 1e-6)).clip(1)
    return np.maximum(2 * np.minimum(dark * gain, 1), tone / np.maximum(cover, 1 / gain)) - 1


def _long_pieces(region: Array, fewest: int) -> Array:
    """Return a region without its specks, which have fewer pixels than this."""
    from scipy.ndimage import label

    pieces, _ = label(region, np.ones((3, 3)))
    return (np.bincount(pieces.ravel()) >= fewest)[pieces] & region
