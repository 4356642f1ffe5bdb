"""The paper's four methods in float32 NumPy over a whole batch, dropping the cues that finish.

This is what a practised user would write. It keeps no ties, and finds no cycles.
"""

import numpy as np

import bamstudio as bs

ONE = np.float32(1)


def values(kernel, dots, units):
    """k, up to a constant factor."""
    if isinstance(kernel, bs.Polynomial):
        dots = dots + ONE
        return np.square(dots, out=dots)
    return np.exp(np.float32(2 * kernel.gamma) * (dots - np.float32(units / 2)))


def weights(kernel, states, stored):
    dots = states @ stored.T
    if isinstance(kernel, bs.Polynomial):
        return values(kernel, dots, 0)
    dots -= dots.max(axis=1, keepdims=True)
    dots *= np.float32(2 * kernel.gamma)
    return np.exp(np.maximum(dots, -40, out=dots), out=dots)  # denormal numbers are slow


def signs(fields):
    return np.copysign(ONE, fields, out=fields)


def flip_prices(kernel, w, dots, units):
    """Flipping unit j gains base + stateⱼ (pulls @ stored)ⱼ."""
    if isinstance(kernel, bs.Polynomial):
        return 4 * w.sum(axis=1), -4 * w * (dots + ONE)
    terms, step = w * values(kernel, dots, units), 4 * kernel.gamma
    return np.float32(np.cosh(step) - 1) * terms.sum(axis=1), np.float32(-np.sinh(step)) * terms


def gradient(kernel, w, stored, rng):
    return signs(w @ stored)


def stochastic(kernel, w, stored, rng):
    best, units = signs(w @ stored), stored.shape[1]
    top = np.einsum("ij,ij->i", w, values(kernel, best @ stored.T, units))
    for _ in range(10):
        points = rng.random(best.shape, np.float32) * 2 - 1
        if isinstance(kernel, bs.Polynomial):
            tried = signs((w * (points @ stored.T + ONE)) @ stored)
        else:
            pulls = w * np.exp(np.float32(2 * kernel.gamma) * (points @ stored.T))
            tried = signs(pulls @ stored - pulls.sum(axis=1, keepdims=True) * points)
        scores = np.einsum("ij,ij->i", w, values(kernel, tried @ stored.T, units))
        wins = scores > top
        best[wins], top[wins] = tried[wins], scores[wins]
    return best


def _descend(kernel, w, stored, choose):
    states = signs(w @ stored)
    rows, state = np.arange(len(states)), states
    while len(rows):
        base, pulls = flip_prices(kernel, w, state @ stored.T, stored.shape[1])
        gains = state * (pulls @ stored) + base[:, None]
        units = choose(gains)
        going = gains[np.arange(len(rows)), units] > 1e-5 * np.abs(base)
        rows, w = rows[going], w[going]
        states[rows, units[going]] *= -1
        state = states[rows]
    return states


def steepest(kernel, w, stored, rng):
    return _descend(kernel, w, stored, lambda gains: gains.argmax(axis=1))


def hill_climb(kernel, w, stored, rng):
    """Each round flips a random unit among those that gain, which is far quicker than sweeps."""

    def any_that_gains(gains):
        return ((gains > 0) * (1 + rng.random(gains.shape[1], np.float32))).argmax(axis=1)

    return _descend(kernel, w, stored, any_that_gains)


def recall_many(kernel, X, Y, cues, method, rng, size=2000):
    """The final y of each cue. Batches that fit the cache are quicker than one large one."""
    half_step, ends = globals()[method], np.empty((len(cues), Y.shape[1]), np.float32)
    for first in range(0, len(cues), size):
        x = cues[first : first + size]
        rows = np.arange(first, first + len(x))
        for _ in range(10):  # any that are still moving by then are in a cycle
            ends[rows] = y = half_step(kernel, weights(kernel, x, X), Y, rng)
            after = half_step(kernel, weights(kernel, y, Y), X, rng)
            moving = (after != x).any(axis=1)
            rows, x = rows[moving], after[moving]
            if not len(rows):
                break
    return ends
