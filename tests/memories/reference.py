"""Recall as plain NumPy formulas, for small memories whose kernels fit in a float."""

import numpy as np

import bamstudio as bs
from bamstudio.memories.streams import Streams


def kernel(k, state, stored):
    """k(state, storedᵢ) for each i; `state` may have leading axes."""
    dots = np.nan_to_num(state) @ stored.T
    match k:
        case bs.Linear():
            return dots
        case bs.Polynomial():
            return (dots + k.offset) ** k.degree
        case bs.Exponential():
            return k.base**dots
    return np.exp(-k.gamma * np.nan_to_num((state[..., None, :] - stored) ** 2, nan=1).sum(-1))


def gradients(k, point, stored):
    """∇k(point, storedᵢ), one row for each i."""
    match k:
        case bs.Linear():
            return stored
        case bs.Polynomial():
            return k.degree * ((stored @ point + k.offset) ** (k.degree - 1))[:, None] * stored
        case bs.Exponential():
            return np.log(k.base) * kernel(k, point, stored)[:, None] * stored
    return 2 * k.gamma * kernel(k, point, stored)[:, None] * (stored - point)


class EngineStream:
    """The random numbers that the engine draws for a cue."""

    def __init__(self, cue, seed):
        self.streams = Streams.of(np.array([cue], np.float32), seed)

    def uniform(self, low, high, size):
        return self.streams.uniform(size)[0]

    def permutation(self, size):
        return self.streams.order(size)


def descend(score, state, method, rng, sweeps=None):
    """Single flips that raise `score`, until none does or `sweeps` are done."""
    state = state.copy()
    flips = 1 - 2 * np.eye(len(state))
    current = score(state)
    while method == "steepest":
        scores = score(state * flips)
        least = 1e-10 * np.abs(scores).max()
        if scores.max() <= current + least:
            return state
        unit = np.flatnonzero(scores >= scores.max() - least)[0]
        state[unit], current = -state[unit], scores[unit]
    moved = True
    while moved and sweeps != 0:
        moved, sweeps = False, sweeps and sweeps - 1
        for unit in rng.permutation(len(state)):
            trial = score(state * flips[unit])
            if trial > current + 1e-10 * abs(current) + 1e-300:
                state[unit], current, moved = -state[unit], trial, True
    return state


def half_step(k, stored, weights, last, method, rng):
    def score(state):
        return kernel(k, state, stored) @ weights

    def g(point):
        slopes = gradients(k, point, stored)
        field = weights @ slopes
        tied = np.abs(field) <= 1e-12 * (np.abs(weights) @ np.abs(slopes))
        return np.where(np.where(tied, last, field) < 0, -1.0, 1.0)

    if method == "continuous":
        terms = weights * kernel(k, last, stored)
        return terms @ stored / terms.sum()
    if method == "lowest":
        return stored[np.argmax(score(stored))]
    state = g(np.zeros(len(last)))
    if method == "stochastic":
        tried = np.array([state] + [g(rng.uniform(-1, 1, len(last))) for _ in range(10)])
        scores = score(tried)
        return tried[np.flatnonzero(scores >= scores.max() - 1e-10 * abs(scores.max()))[0]]
    return state if method == "gradient" else descend(score, state, method, rng)


def recall(kernels, patterns, cue, method, rng, max_steps=100, ridge=None):
    """From the first of two layers. Returns both states, the energies and the outcome."""
    states = [np.array(cue, float), np.full(patterns[1].shape[1], np.nan)]
    energies, seen, quiet = [], set(), 0
    for step in range(max_steps):
        source, target = step % 2, 1 - step % 2
        weights = kernel(kernels[source], states[source], patterns[source])
        if ridge is not None:
            gram = kernel(kernels[source], patterns[source], patterns[source])
            gram += ridge * np.diag(gram).mean() * np.eye(len(gram))
            weights = np.linalg.pinv(gram, rcond=1e-11) @ weights
        new = half_step(kernels[target], patterns[target], weights, states[target], method, rng)
        quiet = quiet + 1 if np.abs(new - states[target]).max() <= 1e-4 else 0
        states[target] = new
        energies.append(-0.5 * kernel(kernels[target], new, patterns[target]) @ weights)
        if quiet == 2:
            return states, energies, "converged"
        key = (source, states[0].tobytes(), states[1].tobytes())
        if method in ("gradient", "steepest", "lowest") and key in seen:
            return states, energies, "cycle"
        seen.add(key)
    return states, energies, "step_limit"


def hopfield(stored, probe, rng):
    """Hopfield's asynchronous rule, with a zero diagonal."""
    weights = stored.T @ stored
    np.fill_diagonal(weights, 0)
    state, moved = np.array(probe, float), True
    while moved:
        moved = False
        for unit in rng.permutation(len(state)):
            if state[unit] * (weights[unit] @ state) < 0:
                state[unit], moved = -state[unit], True
    return state


def bipolar(rng, *shape):
    return rng.choice([-1.0, 1.0], shape)
