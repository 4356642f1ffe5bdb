"""The compiled version of `elastic.fit_maps`, which fits a shape to a letter by affine maps."""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, compiled

TINY = 1e-9  # so that rounding decides no tie


class ElasticBuffers(NamedTuple):
    """The scratch arrays that are reused while one shape is fitted to each letter."""

    aims: Array
    gaps: Array
    cell_of: Array
    particle_of: Array


@compiled
def _moments(points: Array) -> tuple:
    """Return the points' mean x and y, and their mean squared distance from that centre."""
    count, x, y, squares = points.shape[1], 0.0, 0.0, 0.0
    for a in range(count):
        x, y = x + points[0, a], y + points[1, a]
        squares += points[0, a] ** 2 + points[1, a] ** 2
    x, y = x / count, y / count
    return x, y, squares / count - x * x - y * y


@compiled
def _aim(affine: Array, x: float, y: float, axis: int) -> float:
    return x * affine[0, axis] + y * affine[1, axis] + affine[2, axis]


@compiled
def _nearest(points: Array, others: Array, gaps: Array, found: Array) -> float:
    """Find the nearest of `others` to each point, and return the mean squared distance."""
    count, xs, ys = points.shape[1], points[0], points[1]
    for a in range(count):
        gaps[a] = np.inf
    for other in range(others.shape[1]):
        x, y = others[0, other], others[1, other]
        for a in range(count):  # innermost and free of branches, so that it vectorises
            gap = (xs[a] - x) ** 2 + (ys[a] - y) ** 2
            nearer = gap < gaps[a] - TINY
            gaps[a] = gap if nearer else gaps[a]
            found[a] = other if nearer else found[a]
    total = 0.0
    for a in range(count):
        total += gaps[a]
    return total / count


@compiled
def _match(shape: Array, letter: Array, affine: Array, work: ElasticBuffers) -> float:
    """Pair mapped points and letter cells by nearness, and return their chamfer distance."""
    for axis in range(2):
        for a in range(shape.shape[1]):
            work.aims[axis, a] = _aim(affine, shape[0, a], shape[1, a], axis)
    outward = _nearest(work.aims, letter, work.gaps, work.cell_of)
    return outward + _nearest(letter, work.aims, work.gaps, work.particle_of)


@compiled
def _regress(
    shape: Array, letter: Array, work: ElasticBuffers, ridge: float, zoom: float, affine: Array
) -> None:
    """Fit an affine map to the paired points by ridge regression, and write it to `affine`."""
    particles, count = shape.shape[1], shape.shape[1] + letter.shape[1]
    x = y = u = v = xx = xy = yy = xu = yu = xv = yv = 0.0
    for pair in range(count):
        a = pair if pair < particles else work.particle_of[pair - particles]
        cell = work.cell_of[pair] if pair < particles else pair - particles
        px, py, pu, pv = shape[0, a], shape[1, a], letter[0, cell], letter[1, cell]
        x, y, u, v = x + px, y + py, u + pu, v + pv
        xx, xy, yy = xx + px * px, xy + px * py, yy + py * py
        xu, yu, xv, yv = xu + px * pu, yu + py * pu, xv + px * pv, yv + py * pv
    x, y, u, v = x / count, y / count, u / count, v / count
    xx, xy, yy = xx / count - x * x + ridge, xy / count - x * y, yy / count - y * y + ridge
    xu, yu = xu / count - x * u + ridge * zoom, yu / count - y * u
    xv, yv = xv / count - x * v, yv / count - y * v + ridge * zoom
    determinant = xx * yy - xy * xy
    for axis, (goal, with_x, with_y) in enumerate(((u, xu, yu), (v, xv, yv))):
        affine[0, axis] = (yy * with_x - xy * with_y) / determinant
        affine[1, axis] = (xx * with_y - xy * with_x) / determinant
        affine[2, axis] = goal - x * affine[0, axis] - y * affine[1, axis]


@compiled
def fit_maps(shape: Array, letter: Array, ridge: float, maps: Array, work: ElasticBuffers) -> tuple:
    x, y, spread = _moments(shape)
    letter_x, letter_y, letter_spread = _moments(letter)
    zoom = math.sqrt((letter_spread + 1) / (spread + 1))
    maps[0, 0, 0], maps[0, 0, 1], maps[0, 1, 0], maps[0, 1, 1] = zoom, 0, 0, zoom
    maps[0, 2, 0], maps[0, 2, 1] = letter_x - zoom * x, letter_y - zoom * y
    for done in range(len(maps) - 1):
        _match(shape, letter, maps[done], work)
        _regress(shape, letter, work, ridge, zoom, maps[done + 1])
    last = maps[len(maps) - 1]
    scale = max((last[0, 0] + last[1, 1]) / 2, 0.1)
    squash = (last[0, 0] - scale) ** 2 + (last[1, 1] - scale) ** 2
    distortion = (squash + last[0, 1] ** 2 + last[1, 0] ** 2) / scale**2
    return _match(shape, letter, last, work), distortion
