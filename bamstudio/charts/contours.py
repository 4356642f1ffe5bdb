"""Contour lines of a grid of heights."""

import numpy as np

from bamstudio.core.arrays import Array


def contour_lines(heights: Array, levels: int | Array, xs: Array, ys: Array) -> tuple[Array, Array]:
    """Return the x and y of contour lines, split by NaN. `levels` is their heights or number."""
    from contourpy import LineType, contour_generator

    known = heights[np.isfinite(heights)]
    if not len(known) or np.ptp(known) <= 1e-9 * np.abs(known).max():
        return np.zeros(0), np.zeros(0)
    if isinstance(levels, int):
        levels = np.linspace(known.min(), known.max(), levels + 2)[1:-1]
    tracer = contour_generator(xs, ys, heights, line_type=LineType.Separate)
    gap = np.full((1, 2), np.nan)
    pieces = [np.r_[line, gap] for level in levels for line in tracer.lines(level)]
    x, y = np.concatenate([np.zeros((0, 2)), *pieces]).T
    return x, y
