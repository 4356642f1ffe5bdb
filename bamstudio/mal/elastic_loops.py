"""The inner loops of the `elastic` preset.

A map is a 3×2 array that takes the row (x, y, 1) of a particle's start to its aim.
"""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, compiled
from bamstudio.mal.run import Moves

_TINY = 1e-9  # so that rounding decides no tie


class Ground(NamedTuple):
    """One letter: its ink, the vector from each cell to that, and the offsets within reach."""

    ink: Array
    downhill: Array
    offsets: Array
    friction: float


@compiled
def _moments(points: Array) -> tuple:
    """The centre, and the mean squared distance from it."""
    x = y = squares = 0.0
    for a in range(len(points)):
        x, y = x + points[a, 0], y + points[a, 1]
        squares += points[a, 0] ** 2 + points[a, 1] ** 2
    x, y = x / len(points), y / len(points)
    return x, y, squares / len(points) - x * x - y * y


@compiled
def _aim(affine: Array, x: float, y: float, axis: int) -> float:
    return x * affine[0, axis] + y * affine[1, axis] + affine[2, axis]


@compiled
def _match(shape: Array, letter: Array, affine: Array, pairs: Array, gaps: Array) -> float:
    """Pair each aim with its nearest letter cell, then each letter cell with its nearest aim.

    Fills `pairs` with (particle, cell), and returns the two mean squared gaps, added.
    """
    count, outward, inward = len(shape), 0.0, 0.0
    for cell in range(len(letter)):
        gaps[cell], pairs[count + cell, 1] = np.inf, cell
    for a in range(count):
        x, y = _aim(affine, shape[a, 0], shape[a, 1], 0), _aim(affine, shape[a, 0], shape[a, 1], 1)
        least, nearest = np.inf, 0
        for cell in range(len(letter)):
            gap = (letter[cell, 0] - x) ** 2 + (letter[cell, 1] - y) ** 2
            if gap < least:
                least, nearest = gap - _TINY, cell
            if gap < gaps[cell]:
                gaps[cell], pairs[count + cell, 0] = gap - _TINY, a
        pairs[a, 0], pairs[a, 1] = a, nearest
        outward += least + _TINY
    for cell in range(len(letter)):
        inward += gaps[cell] + _TINY
    return outward / count + inward / len(letter)


@compiled
def _regress(
    shape: Array, letter: Array, pairs: Array, ridge: float, zoom: float, affine: Array
) -> None:
    """The least-squares map for the pairs, held towards a plain zoom by the ridge."""
    count = len(shape) + len(letter)
    for axis in range(2):
        x = y = goal = xx = xy = yy = xg = yg = 0.0
        for pair in range(count):
            px, py = shape[pairs[pair, 0], 0], shape[pairs[pair, 0], 1]
            pg = letter[pairs[pair, 1], axis]
            x, y, goal = x + px, y + py, goal + pg
            xx, xy, yy, xg, yg = (
                xx + px * px,
                xy + px * py,
                yy + py * py,
                xg + px * pg,
                yg + py * pg,
            )
        x, y, goal = x / count, y / count, goal / count
        xx, xy, yy = xx / count - x * x + ridge, xy / count - x * y, yy / count - y * y + ridge
        xg = xg / count - x * goal + ridge * zoom * (axis == 0)
        yg = yg / count - y * goal + ridge * zoom * (axis == 1)
        determinant = xx * yy - xy * xy
        affine[0, axis] = (yy * xg - xy * yg) / determinant
        affine[1, axis] = (xx * yg - xy * xg) / determinant
        affine[2, axis] = goal - x * affine[0, axis] - y * affine[1, axis]


@compiled
def fit_maps(
    shape: Array, letter: Array, ridge: float, maps: Array, pairs: Array, gaps: Array
) -> tuple:
    """Fill `maps`: the first matches centre and size, and each other refits the one before.

    Returns the last map's mean squared gaps, and its distortion ‖M/s − I‖².
    """
    x, y, spread = _moments(shape)
    letter_x, letter_y, letter_spread = _moments(letter)
    zoom = math.sqrt((letter_spread + 1) / (spread + 1))
    maps[0, 0, 0], maps[0, 0, 1], maps[0, 1, 0], maps[0, 1, 1] = zoom, 0, 0, zoom
    maps[0, 2, 0], maps[0, 2, 1] = letter_x - zoom * x, letter_y - zoom * y
    for done in range(len(maps) - 1):
        _match(shape, letter, maps[done], pairs, gaps)
        _regress(shape, letter, pairs, ridge, zoom, maps[done + 1])
    last = maps[len(maps) - 1]
    scale = max((last[0, 0] + last[1, 1]) / 2, 0.1)
    squash = (last[0, 0] - scale) ** 2 + (last[1, 1] - scale) ** 2
    distortion = (squash + last[0, 1] ** 2 + last[1, 0] ** 2) / scale**2
    return _match(shape, letter, last, pairs, gaps), distortion


@compiled
def vacancy(ground: Ground, mass: Array, x: int, y: int) -> int:
    """The offset that leads a spare particle at (x, y) to a vacant letter cell, or −1."""
    if not (ground.ink[y, x] and mass[y, x] == 1):
        for index in range(len(ground.offsets)):
            to_x, to_y = x + ground.offsets[index, 0], y + ground.offsets[index, 1]
            inside = 0 <= to_x < len(mass) and 0 <= to_y < len(mass)
            if inside and ground.ink[to_y, to_x] and mass[to_y, to_x] == 0:
                return index
    return -1


@compiled
def _forces(
    ground: Ground, maps: Array, stage: int, start: Array, at: Array, mass: Array, a: int
) -> tuple:
    """GF, RF and BF while following map `stage`; past the last map, the particles are released."""
    x, y = at[a, 0], at[a, 1]
    gx, gy, bx, by = float(ground.downhill[y, x, 0]), float(ground.downhill[y, x, 1]), 0.0, 0.0
    if stage < len(maps):
        edge = len(mass) - 1.0
        bx = min(max(_aim(maps[stage], start[a, 0], start[a, 1], 0), 0.0), edge) - x - gx
        by = min(max(_aim(maps[stage], start[a, 0], start[a, 1], 1), 0.0), edge) - y - gy
    else:
        index = vacancy(ground, mass, x, y)
        if index >= 0:
            gx, gy = float(ground.offsets[index, 0]), float(ground.offsets[index, 1])
    most = ground.friction + 1e-6  # a particle aimed between two cells must not swing
    return gx, gy, -min(max(gx + bx, -most), most), -min(max(gy + by, -most), most), bx, by


@compiled
def all_forces(
    ground: Ground, maps: Array, stage: int, start: Array, at: Array, mass: Array, out: Array
) -> None:
    for a in range(len(at)):
        forces = _forces(ground, maps, stage, start, at, mass, a)
        for part in range(6):
            out[a, part // 2, part % 2] = forces[part]


@compiled
def sign(force: float) -> int:
    return int(force > _TINY) - int(force < -_TINY)


@compiled
def settle(
    ground: Ground,
    maps: Array,
    start: Array,
    at: Array,
    mass: Array,
    stages: Array,
    totals: Array,
    record: Moves,
) -> tuple:
    """Follow each map until nothing moves, then release. Returns sweeps, moves and "settled".

    Idle sweeps do not count, bar the last. Moves are recorded while there is room.
    """
    count = sweep = stage = 0
    while sweep < len(totals):
        before, total = count, 0.0
        for a in range(len(at)):
            forces = _forces(ground, maps, stage, start, at, mass, a)
            fx, fy = forces[0] + forces[2] + forces[4], forces[1] + forces[3] + forces[5]
            dx, dy = sign(fx), sign(fy)
            if dx == 0 and dy == 0:
                continue
            if count < len(record.particle):
                record.particle[count], record.sweep[count] = a, sweep
                record.origin[count, 0], record.origin[count, 1] = at[a, 0], at[a, 1]
                record.step[count, 0], record.step[count, 1] = dx, dy
                for part in range(6):
                    record.forces[count, part // 2, part % 2] = forces[part]
            mass[at[a, 1], at[a, 0]] -= 1
            at[a, 0], at[a, 1] = at[a, 0] + dx, at[a, 1] + dy
            mass[at[a, 1], at[a, 0]] += 1
            count, total = count + 1, total + math.sqrt(fx * fx + fy * fy)
        stages[sweep], totals[sweep] = stage, total
        if count > before:
            sweep += 1
        elif stage < len(maps):
            stage += 1
        else:
            return sweep + 1, count, True
    return sweep, count, False
