"""The compiled loops of the `guided` preset: point matching, gravity and stroke features."""

import math
from typing import NamedTuple

import numpy as np

from bamstudio.core.arrays import Array, compiled

TIE = np.float32(1e-3)  # so that rounding decides no tie
_HUGE_COST = 1e9


class Matches(NamedTuple):
    """The nearest matches between particles and stored cells, with shapes on the last axis."""

    particle_costs: Array  # each particle's least cost
    cell_of: Array  # the cell that gives that cost
    cell_costs: Array
    particle_of: Array


@compiled
def _keep_cheaper(costs: Array, least: Array, found: Array, index: int) -> None:
    for shape in range(len(costs)):
        cheaper = costs[shape] < least[shape] - TIE
        least[shape] = costs[shape] if cheaper else least[shape]
        found[shape] = index if cheaper else found[shape]


@compiled
def _match(particles: Array, cells: Array, shares: Array, scratch: Array, out: Matches) -> None:
    """Write each particle's nearest cell, and each cell's nearest particle, to `out`."""
    # The shapes run innermost, in loops free of branches, so that they vectorise.
    for j in range(len(cells)):
        count = len(scratch)
        while not shares[j, count - 1]:  # the last shapes are too short to have this cell
            count -= 1
        costs = scratch[: (count + 31) // 32 * 32]  # whole vectors
        x, y, u = cells[j, 0], cells[j, 1], cells[j, 2]
        v, s, t = cells[j, 3], cells[j, 4], cells[j, 5]
        for a in range(len(particles)):
            px, py, pu = particles[a, 0], particles[a, 1], particles[a, 2]
            pv, ps, pt = particles[a, 3], particles[a, 4], particles[a, 5]
            for k in range(len(costs)):
                dx, dy, du = x[k] - px, y[k] - py, u[k] - pu
                dv, ds, dt = v[k] - pv, s[k] - ps, t[k] - pt
                costs[k] = dx * dx + dy * dy + du * du + dv * dv + ds * ds + dt * dt
            _keep_cheaper(costs, out.particle_costs[a], out.cell_of[a], j)
            _keep_cheaper(costs, out.cell_costs[j], out.particle_of[j], a)


def match(particles: Array, cells: Array, shares: Array) -> Matches:
    outward, inward = (len(particles), cells.shape[2]), shares.shape
    out = Matches(
        np.full(outward, _HUGE_COST, np.float32),
        np.zeros(outward, np.int32),
        np.full(inward, _HUGE_COST, np.float32),
        np.zeros(inward, np.int32),
    )
    _match(particles, cells, shares, np.empty(cells.shape[2], np.float32), out)
    return out


@compiled
def _gravity(found: Matches, cells: Array, shares: Array, belief: Array, out: Array) -> None:
    count = len(out)
    for k in range(len(belief)):
        if belief[k] < 1e-12:
            continue
        for a in range(count):
            j = found.cell_of[a, k]
            out[a, 0] += belief[k]
            out[a, 1] += belief[k] * cells[j, 0, k]
            out[a, 2] += belief[k] * cells[j, 1, k]
        for j in range(len(cells)):
            if not shares[j, k]:
                break
            a, weight = found.particle_of[j, k], belief[k] * shares[j, k] * count
            out[a, 0] += weight
            out[a, 1] += weight * cells[j, 0, k]
            out[a, 2] += weight * cells[j, 1, k]


def gravity(found: Matches, cells: Array, shares: Array, belief: Array) -> tuple[Array, Array]:
    out = np.zeros((len(found.cell_of), 3))
    _gravity(found, cells, shares, belief, out)
    return out[:, :1], out[:, 1:]


@compiled
def stroke_features(points: Array, near: float, out: Array) -> None:
    for a in range(len(points)):
        across = down = slant = x = y = total = 0.0
        for b in range(len(points)):
            dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
            if dx * dx + dy * dy < 45 * near:  # beyond that, the weight is lost in rounding
                w = math.exp(-(dx * dx + dy * dy) / near)
                across, down, slant = across + w * dx * dx, down + w * dy * dy, slant + w * dx * dy
                x, y, total = x + w * dx, y + w * dy, total + w
        spread = across + down + 1e-9
        out[a, 0], out[a, 1] = (across - down) / spread, 2 * slant / spread
        out[a, 2], out[a, 3] = x / total, y / total
