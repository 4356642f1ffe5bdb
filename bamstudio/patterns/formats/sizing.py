"""Bringing patterns to their shape and to the chosen size, within the limits."""

import math

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import NeedsSize, shape_text
from bamstudio.core.limits import MAX_CELLS, MAX_UNITS, check_size
from bamstudio.patterns.formats.source import Source

OFFERED_SIDE = 64
_LUMINANCE = np.array([0.299, 0.587, 0.114], np.float32)


def likeness(grids: Array) -> float:
    """How like pictures the first few grids are: the correlation of neighbouring cells."""
    grids = np.nan_to_num(grids[:64].astype(np.float32))
    grids = grids - grids.mean()
    if min(grids.shape[1:]) < 2 or not grids.any():
        return 0.0
    down, across = grids[:, 1:] * grids[:, :-1], grids[:, :, 1:] * grids[:, :, :-1]
    return float((down.mean() + across.mean()) / 2 / grids.var())


def grouped(shape: tuple[int, ...], source: Source, values: Array | None = None) -> tuple[int, ...]:
    """The count and shape of the patterns in a table that does not say where they part."""
    (lines, width), (rows, columns) = shape, source.options.stored_size
    layout, units, cells = source.options.layout, rows * columns, math.prod(shape)
    if units and layout in ("auto", "grid"):
        if width == columns and lines % rows == 0 and (rows > 1 or lines == 1):
            return lines // rows, rows, columns
        is_one_run = 1 in shape and cells % units == 0 and width != units
        if is_one_run and (layout == "grid" or lines > 1 or not _is_one_picture(values, source)):
            return cells // units, rows, columns
    return (1, *shape) if layout == "grid" else shape


def _is_one_picture(row: Array | None, source: Source) -> bool:
    """Whether a long row is a square picture to be shrunk, and not several of the chosen size."""
    if row is None or (side := math.isqrt(row.size)) ** 2 != row.size:
        return False
    several = likeness(row.reshape(-1, *source.options.stored_size))
    return len(np.unique(row)) > 2 or likeness(row.reshape(1, side, side)) > max(0.4, several)


def _folded(shape: tuple[int, ...], source: Source) -> tuple[int, int]:
    """The grid that a pattern fills in the file."""
    rows, columns = source.options.stored_size
    if len(shape) >= 2 and not (shape[0] == 1 and rows * columns == shape[1]):
        return shape[0], shape[1]
    units = math.prod(shape[:2])
    if rows * columns == units:
        return rows, columns
    if bool(rows) != bool(columns) and units % (rows or columns) == 0:
        return rows or units // columns, columns or units // rows
    side = math.isqrt(units)
    if side * side == units:
        return side, side
    if rows or columns:
        size = source.options.rows, source.options.columns
        wanted = shape_text(size) if rows and columns else f"lines of {rows or columns}"
        raise source.error(f"a row of {units:,} values cannot be folded into {wanted}")
    return 1, units


def final_shape(count: int, shape: tuple[int, ...], source: Source) -> tuple[int, int]:
    """The size that such patterns will have. Readers call this first, to refuse past a limit."""
    if count < 1 or min(shape) < 1:
        raise source.error("it holds no patterns")
    if count * math.prod(shape) > MAX_CELLS:
        cells = shape_text((count, *shape))
        raise source.error(f"{cells} cells in all is past the limit of {MAX_CELLS:,}")
    options = source.options
    height, width = _folded(shape, source)[:: -1 if options.transpose else 1]
    rows, columns, channels = options.rows, options.columns, 3 if options.colour else 1
    is_grid = len(shape) > 1 or min(height, width) > 1
    if not rows and not columns and is_grid and height * width * channels > MAX_UNITS:
        size = scaled((height, width), OFFERED_SIDE)
        cause = (
            f"{height}×{width}{' in colour' * options.colour} is past the limit of {MAX_UNITS:,} "
            f"units a pattern; choose a size in rows and columns, such as {shape_text(size)}"
        )
        raise NeedsSize(str(source.error(cause)), size)
    scale = rows / height or columns / width or 1
    rows, columns = rows or max(1, round(height * scale)), columns or max(1, round(width * scale))
    check_size(count, rows * columns * channels, source.name)
    return rows, columns


def scaled(shape: tuple[int, ...], longest: int) -> tuple[int, ...]:
    return tuple(max(1, round(longest * side / max(shape))) for side in shape)


def fit(values: Array, source: Source) -> Array:
    """Fold flat patterns, then shrink by averaging or grow by repeating, so nothing dithers."""
    options = source.options
    rows, columns = final_shape(len(values), values.shape[1:], source)
    values = values.reshape(len(values), *_folded(values.shape[1:], source), *values.shape[3:])
    if values.ndim == 4 and not options.colour:
        values = (values @ _LUMINANCE).clip(-1, 1)
    if options.transpose:
        values = values.swapaxes(1, 2)
    if options.crop:
        height, width = values.shape[1:3]
        scale = min(height / rows, width / columns)
        tall, wide = max(1, round(rows * scale)), max(1, round(columns * scale))
        top, left = (height - tall) // 2, (width - wide) // 2
        values = values[:, top : top + tall, left : left + wide]
    # The side that shrinks most goes first, so that no step is larger than both ends.
    for axis, new in sorted([(1, rows), (2, columns)], key=lambda to: to[1] / values.shape[to[0]]):
        old = values.shape[axis]
        if new > old:
            values = values.take(((np.arange(new) + 0.5) * old / new).astype(int), axis)
        elif new < old:
            edges = (np.arange(new + 1) * old + new // 2) // new
            values = np.add.reduceat(values, edges[:-1], axis)
            values /= np.diff(edges).reshape(-1, *[1] * (values.ndim - axis - 1))
    return values[..., None].repeat(3, 3) if options.colour and values.ndim == 3 else values
