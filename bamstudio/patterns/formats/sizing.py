"""Bringing patterns to the chosen size, within the limits."""

import math

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import NeedsSize, shape_text
from bamstudio.core.limits import MAX_CELLS, MAX_UNITS, check_size
from bamstudio.patterns.formats.source import Source


def _folded(shape: tuple[int, ...], source: Source) -> tuple[int, int]:
    """The grid that a pattern fills before any resampling."""
    rows, columns = source.options.rows, source.options.columns
    if len(shape) == 2 and not (shape[0] == 1 and rows * columns == shape[1]):
        return shape[0], shape[1]
    units = shape[-1]
    if rows * columns == units:
        return rows, columns
    if bool(rows) != bool(columns) and units % (rows or columns) == 0:
        return rows or units // columns, columns or units // rows
    side = math.isqrt(units)
    if side * side == units:
        return side, side
    if rows or columns:
        wanted = f"{rows}×{columns}" if rows and columns else f"lines of {rows or columns}"
        raise source.error(f"a row of {units:,} values cannot be folded into {wanted}")
    return 1, units


def final_shape(count: int, shape: tuple[int, ...], source: Source) -> tuple[int, int]:
    """The size that such patterns will have. Readers call this first, to refuse past a limit."""
    if count < 1 or min(shape) < 1:
        raise source.error("it holds no patterns")
    if count * math.prod(shape) > MAX_CELLS:
        cells = shape_text((count, *shape))
        raise source.error(f"{cells} cells in all is past the limit of {MAX_CELLS:,}")
    height, width = _folded(shape, source)
    rows, columns = source.options.rows, source.options.columns
    if not rows and not columns and len(shape) == 2 and height * width > MAX_UNITS:
        size = tuple(max(1, round(64 * side / max(height, width))) for side in (height, width))
        raise NeedsSize(
            f"{source.name}: {height}×{width} is past the limit of {MAX_UNITS:,} units a pattern; "
            f"choose a size in rows and columns, such as {shape_text(size)}",
            size,
        )
    scale = rows / height or columns / width or 1
    rows, columns = rows or max(1, round(height * scale)), columns or max(1, round(width * scale))
    check_size(count, rows * columns, source.name)
    return rows, columns


def fit(values: Array, source: Source) -> Array:
    """Fold flat patterns, then shrink by averaging or grow by repeating, so nothing dithers."""
    rows, columns = final_shape(len(values), values.shape[1:], source)
    values = values.reshape(len(values), *_folded(values.shape[1:], source))
    # The side that shrinks most goes first, so that no step is larger than both ends.
    for axis, new in sorted([(1, rows), (2, columns)], key=lambda to: to[1] / values.shape[to[0]]):
        old = values.shape[axis]
        if new > old:
            values = values.take(((np.arange(new) + 0.5) * old / new).astype(int), axis)
        elif new < old:
            edges = (np.arange(new + 1) * old + new // 2) // new
            values = np.add.reduceat(values, edges[:-1], axis)
            values /= np.diff(edges).reshape((-1, 1) if axis == 1 else -1)
    return values
