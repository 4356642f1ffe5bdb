"""How much the stored patterns disturb each other."""

from dataclasses import dataclass

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.memories.kernels import Linear, VectorKernel
from bamstudio.memories.layers import gram_logs
from bamstudio.memories.memory import Memory
from bamstudio.memories.trace import Side

MAX_PAIRS = 200
MAX_UNITS = 1024


@dataclass(frozen=True, eq=False)
class Crosstalk:
    """Of the first `MAX_PAIRS` pairs; W covers the first `MAX_UNITS` units of each layer."""

    plain: Array  # the cosines between the patterns
    featured: Array  # the same in the kernel's feature space
    x: Array
    y: Array
    is_linear: bool
    one_layer: bool

    def weights(self, pairs: int) -> Array:
        """W = Σ y xᵀ over the first pairs. No unit of a single layer feeds itself."""
        matrix = self.y[:pairs].T @ self.x[:pairs]
        if self.one_layer:
            np.fill_diagonal(matrix, 0)
        return matrix


def _normalised(signs: Array, logs: Array) -> Array:
    own = np.nan_to_num(np.diag(logs), neginf=0)
    return signs * np.exp(logs - (own[:, None] + own) / 2)


def mean_overlap(gram: Array) -> float:
    """The mean size of the entries off the diagonal."""
    return float(np.abs(gram[~np.eye(len(gram), dtype=bool)]).mean()) if len(gram) > 1 else 0.0


def measure_crosstalk(memory: Memory, side: Side) -> Crosstalk:
    layer, kernel = memory.layers[side], memory.kernels[side == "y"]
    patterns = layer.states[:MAX_PAIRS]
    if isinstance(kernel, VectorKernel):
        signs, logs = gram_logs(patterns, kernel.form())
    else:
        rows = np.array([layer.kernel_row(state) for state in patterns])
        signs, logs = rows[:, :, :MAX_PAIRS].swapaxes(0, 1)
    x, y = memory.layers["x"], memory.layers.get("y", memory.layers["x"])
    return Crosstalk(
        _normalised(*gram_logs(patterns, Linear().form())),
        _normalised(signs, logs),
        x.states[:MAX_PAIRS, :MAX_UNITS],
        y.states[:MAX_PAIRS, :MAX_UNITS],
        all(isinstance(kernel, Linear) for kernel in memory.kernels),
        memory.one_layer,
    )
