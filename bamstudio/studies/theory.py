"""What Amit, Gutfreund and Sompolinsky (1985) predict for a large Hebbian Hopfield network."""

import math
from functools import cache

import numpy as np

from bamstudio.core.arrays import Array


@cache
def overlap_by_load() -> tuple[Array, Array]:
    """Return the theory's loads α and retrieval overlaps m at T = 0, up to α = 0.138.

    They solve √(2α) y = erf y − (2y/√π) exp(−y²), with m = erf y, on the branch of larger y.
    """
    y = np.geomspace(100, 1, 2000)
    overlaps = np.vectorize(math.erf)(y)
    loads = ((overlaps - 2 * y / math.sqrt(math.pi) * np.exp(-(y**2))) / y) ** 2 / 2
    branch = slice(int(loads.argmax()) % 20, int(loads.argmax()) + 1, 20)
    return loads[branch], overlaps[branch]


def overlap_by_temperature(temperatures: Array) -> Array:
    """Return the theory's overlap at each temperature for a load near 0: m = tanh(m/T)."""
    overlaps = np.linspace(1 - 1e-9, 1e-9, 4000)
    return np.interp(temperatures, overlaps / np.arctanh(overlaps), overlaps)


@cache
def retrieval_edge() -> tuple[Array, Array]:
    """Return the loads and temperatures along the theoretical boundary of the retrieval phase.

    With crosstalk σ and a standard normal z, m = ⟨tanh((m + σz)/T)⟩ and q = ⟨tanh²⟩. Then
    α = σ² (1 − (1 − q)/T)² / q, and the edge is its largest value over σ.
    """
    temperatures, z = np.linspace(0.1, 0.95, 18), np.linspace(-5, 5, 121)
    weights = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    heat, crosstalk = temperatures[:, None], np.linspace(0.01, 0.6, 60)
    overlaps = np.ones((len(heat), len(crosstalk)))
    for _ in range(12):  # Newton's method, from above
        states = np.tanh((overlaps[..., None] + crosstalk[:, None] * z) / heat[..., None])
        q = states**2 @ weights
        slack = 1 - (1 - q) / heat
        overlaps = overlaps - (overlaps - states @ weights) / slack
    loads = np.where(overlaps > 0.05, (crosstalk * slack) ** 2 / q, 0).max(axis=1)
    return np.r_[overlap_by_load()[0][-1], loads, 0], np.r_[0, temperatures, 1]
