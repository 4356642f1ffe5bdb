"""`paper` and `elastic` from their formulas alone, sharing no arithmetic with the product."""

import numpy as np
from scipy.spatial.distance import cdist

from bamstudio.mal.landscape import to_nearest
from bamstudio.mal.shapes import centre_lines

STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
UNITS = STEPS / np.linalg.norm(STEPS, axis=1, keepdims=True)
TINY = 1e-9


def cells(image):
    return np.argwhere(image)[:, ::-1].copy()


def partners(start, delta):
    return [np.flatnonzero(np.abs(start - cell).max(axis=1) <= delta) for cell in start]


def gravity_field(slopes, grouping):
    size, padded = len(grouping), np.pad(grouping, 1)
    return sum(
        (slopes[..., way] * padded[1 + y :, 1 + x :][:size, :size])[..., None] * UNITS[way]
        for way, (x, y) in enumerate(STEPS)
    )


def paper_forces(paper, gravity, grouping, beta, cell, others):
    x, y = cell
    pull = paper.alpha * gravity[y, x]
    size = np.hypot(*pull)
    resistance = -pull / (size or 1) * min(paper.gamma * paper.kappa * grouping[y, x], size)
    gaps = others - cell
    weights = np.abs(np.abs(gaps).max(axis=1) - 1) / np.maximum(np.hypot(*gaps.T), 1)
    return np.array([pull, resistance, beta * weights @ gaps])


def paper_error(paper, slopes, letters):
    grouping = np.full(letters.shape[1:], paper.grouping)
    gravity, error = gravity_field(slopes, grouping), 0.0
    for start in map(cells, letters):
        for cell, near in zip(start, partners(start, paper.delta), strict=True):
            forces = paper_forces(paper, gravity, grouping, paper.beta, cell, start[near])
            error += np.square(forces.sum(axis=0)).sum() / 2
    return error


def paper_moves(paper, landscape, image):
    """Each move as (sweep, particle, step, forces). The landscape's G is the claim at sweep 0."""
    at, moves = cells(image), []
    bonded = [near[near != a] for a, near in enumerate(partners(at, paper.delta))]
    claimed = (landscape.grouping != paper.grouping).any()
    for sweep in range(paper.max_sweeps):
        beta, claim = paper.beta * paper.beta_decay**sweep, claimed * paper.claim_decay**sweep
        beta, claim = beta * (beta >= paper.beta_floor), claim * (claim >= 0.01)
        grouping = paper.grouping + claim * (landscape.grouping - paper.grouping)
        ground, before = (paper, gravity_field(landscape.slopes, grouping), grouping), len(moves)
        for a, near in enumerate(bonded):
            forces = paper_forces(*ground, beta, at[a], at[near])
            total = forces.sum(axis=0)
            if np.hypot(*total) <= paper.phi + TINY:
                continue
            way = np.argmax(UNITS @ total >= (UNITS @ total).max() - TINY)
            there = at[a] + STEPS[way]
            if there.min() < 0 or there.max() >= len(image):
                continue
            if (total + paper_forces(*ground, beta, there, at[near]).sum(0)) @ UNITS[way] > TINY:
                at[a] = there
                moves.append((sweep, a, STEPS[way], forces))
        if len(moves) == before and not beta and claim in (0, 1):
            break
    return moves


def first_least(gaps, axis):
    return (gaps <= gaps.min(axis=axis, keepdims=True) + TINY).argmax(axis=axis)


def elastic_fit(elastic, shape, letter):
    """The score, and each round's matrix and offset, on a grid of at most 32 cells."""
    zoom = np.sqrt((letter.var(axis=0).sum() + 1) / (shape.var(axis=0).sum() + 1))
    matrix, offset = zoom * np.eye(2), letter.mean(axis=0) - zoom * shape.mean(axis=0)
    maps, ridge = [(matrix, offset)], elastic.ridge * np.eye(2)
    for _ in range(elastic.rounds):
        gaps = cdist(shape @ matrix + offset, letter, "sqeuclidean")
        starts = np.concatenate([shape, shape[first_least(gaps, 0)]])
        goals = np.concatenate([letter[first_least(gaps, 1)], letter])
        arms = starts - starts.mean(axis=0)
        matrix = np.linalg.solve(
            arms.T @ arms / len(arms) + ridge, arms.T @ goals / len(arms) + zoom * ridge
        )
        offset = goals.mean(axis=0) - starts.mean(axis=0) @ matrix
        maps.append((matrix, offset))
    gaps = cdist(shape @ matrix + offset, letter, "sqeuclidean")
    distortion = np.square(matrix / max(np.trace(matrix) / 2, 0.1) - np.eye(2)).sum()
    return gaps.min(0).mean() + gaps.min(1).mean() + elastic.stiffness * distortion, maps


def elastic_shape(elastic, image):
    return cells(centre_lines(image, elastic.speck, elastic.thinning)).astype(float)


def elastic_settle(elastic, letters, shapes, image):
    """The scores and the settled positions, given each letter's `elastic_shape`."""
    shape, start = elastic_shape(elastic, image), cells(image)
    scores, maps = zip(*(elastic_fit(elastic, shape, other) for other in shapes), strict=True)
    letter, at = letters[np.argmin(scores)], start.copy()
    for matrix, offset in maps[np.argmin(scores)]:
        aims = np.clip(start @ matrix + offset, 0, len(image) - 1)
        while (far := np.abs(aims - at) > elastic.friction + 1e-6).any():
            at += far * np.sign(aims - at).astype(int)
    homes, downhill, moved = cells(letter), to_nearest(letter), True
    mass = np.zeros(image.shape, int)
    np.add.at(mass, (at[:, 1], at[:, 0]), 1)
    while moved:
        moved = False
        for a, (x, y) in enumerate(at):
            if letter[y, x] and mass[y, x] == 1:
                continue
            gaps = np.where(mass[letter], np.inf, np.square(homes - at[a]).sum(axis=1))
            near = gaps.min() <= elastic.reach**2
            pull = homes[gaps.argmin()] - at[a] if near else downhill[y, x]
            step = np.sign(pull) * (np.abs(pull) > elastic.friction)
            at[a] += step
            mass[y, x] -= 1
            mass[at[a, 1], at[a, 0]] += 1
            moved |= step.any()
    return np.array(scores), at
