"""The modern Hopfield network's step, s ← Xᵀ softmax(β sim(s, X)), and its energy."""

from typing import Literal

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress, silent
from bamstudio.memories.kernels.profiles import Signed, relative, signed
from bamstudio.memories.layers import KernelLayer
from bamstudio.memories.stored import Vectors
from bamstudio.memories.surfaces.base import Surface

Similarity = Literal["dot", "euclidean", "cosine", "manhattan"]


def from_dots(similarity: Similarity, dots: Array, own: Array, stored: Array) -> Array:
    """Return dot, Euclidean or cosine similarities, from dot products and squared lengths."""
    if similarity == "euclidean":
        return dots - (own + stored) / 2
    return dots / np.maximum(np.sqrt(own * stored), 1e-300) if similarity == "cosine" else dots


def similarities(similarity: Similarity, vectors: Vectors, states: Array) -> Array:
    """Return the similarity of each state to each stored vector, leaving out unknown units."""
    if similarity == "manhattan":
        found = np.empty((len(states), vectors.count))
        for place, values in vectors.stretches():
            for row, state in zip(found, states, strict=True):
                row[place] = -np.nansum(np.abs(values - state), axis=1)
        return found
    own = np.nansum(np.square(states, dtype=float), axis=1, keepdims=True)
    stored = vectors.norms if similarity == "dot" else vectors.known_norms(np.isnan(states))
    return from_dots(similarity, vectors.dots(states), own, stored)


def softmax(logs: Array) -> Array:
    shares = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


class AttentionLayer(KernelLayer, Surface):
    """A modern Hopfield network's layer, with the kernel exp(β sim), and its energy surface."""

    def __init__(self, patterns: Array, beta: float, similarity: Similarity) -> None:
        super().__init__("x", patterns)
        self.beta, self.similarity = beta, similarity
        self._latest: tuple[Array, Array] | None = None

    def _logs(self, states: Array) -> Array:
        """Return β times each state's similarity to each pattern, caching the last single state."""
        latest = self._latest
        if latest is None or not np.array_equal(latest[0], states):
            latest = states.copy(), self.beta * similarities(self.similarity, self.vectors, states)
            self._latest = latest if len(states) == 1 else None
        return latest[1]

    def kernels(self, states: Array, progress: Progress = silent) -> Signed:
        logs = self._logs(states)
        return np.ones(logs.shape), logs

    def means(self, states: Array) -> Array:
        return self.vectors.combined(softmax(self._logs(states)))

    def pushes(self, state: Array, unit: int) -> Array:
        return softmax(self._logs(state[None]))[0] * self.values[:, unit]

    def scores(self, states: Array) -> Array:
        if self.similarity not in {"dot", "euclidean"}:
            return np.full((len(states), 2), np.nan)
        terms, top = relative(*self.kernels(states))
        energies = -(top + np.log(terms.sum(axis=1))) / self.beta
        if self.similarity == "dot":
            energies += np.square(states, dtype=float).sum(axis=1) / 2
        energies[np.abs(energies) <= 1e-14 * self.units] = 0  # rounding error
        energies[np.isnan(states).any(axis=1)] = np.nan  # part of a state has no energy
        return np.stack(signed(-2 * energies), axis=1)
