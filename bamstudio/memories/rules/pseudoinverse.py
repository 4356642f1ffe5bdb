"""Pseudoinverse learning, which cancels the crosstalk between the stored patterns."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, chance_to_cancel, chunks, portion
from bamstudio.memories.kernels import KernelLike, Linear, on_vectors
from bamstudio.memories.rules.base import LearnedLayers, LearningRule
from bamstudio.memories.stored import StoredVectors

MAX_PAIRS = 5_000
_QUICK_ROWS = 700  # a larger matrix takes too long to wait for, if the user cancels
_RIDGE_TIP = (
    "Added to the Gram matrix, as a share of its diagonal. It steadies a near-singular memory."
)
_INVERT = (
    "import sys, numpy as np; cells = np.fromfile(sys.argv[1]); "
    "gram = cells.reshape(round(cells.size**0.5), -1); "
    "np.save(sys.argv[1], np.linalg.pinv(gram, rcond=float(sys.argv[2]), hermitian=True))"
)


class Pseudoinverse(LearningRule):
    """Cancels the crosstalk between the stored patterns, with weights (K + λI)⁺ k in place of k.

    Under linear kernels W = Y X⁺, or X⁺X for one layer. It takes up to 5,000 patterns.

    Parameters
    ----------
    ridge : float, default 0
        λ, as a share of the diagonal of the Gram matrix K. It steadies a near-singular memory.

    Examples
    --------
    >>> X = [[1, 1, 1, -1, -1], [1, -1, 1, -1, 1]]
    >>> round(float(bs.Hopfield(learning=bs.Pseudoinverse()).fit(X).weights[1, 4]), 3)
    -0.5
    """

    two_energies: ClassVar[bool] = True
    ridge: float = setting(0.0, "Ridge λ", _RIDGE_TIP, low=0, high=1e6, slider=(0, 1))

    def title(self) -> str:
        return f"{self.label}, λ = {self.ridge:g}" if self.ridge else self.label

    def refusal(self, kernels: Sequence[KernelLike]) -> str | None:
        if not all(map(on_vectors, kernels)):
            return "A kernel on text or objects works only with Hebbian learning"
        return self._needs_linear(kernels) if len(kernels) == 1 else None

    def learn_pairs(self, x: StoredVectors, y: StoredVectors, progress: Progress) -> LearnedLayers:
        x = self._with_inverse(x, portion(progress, 0, 2))
        return LearnedLayers(x, self._with_inverse(y, portion(progress, 1, 2)))

    def learn_weights(self, X: Array, progress: Progress) -> Array:
        stored = self._with_inverse(StoredVectors(X, Linear()), progress)
        matrix = np.zeros((X.shape[1],) * 2)
        for part in chunks(len(X), 128):
            chance_to_cancel()
            matrix += X[part].T @ (stored.mixing[part] @ X)
        return matrix * np.exp(stored.log_mixing)

    def _with_inverse(self, stored: StoredVectors, progress: Progress) -> StoredVectors:
        if stored.count > MAX_PAIRS:
            raise InputError(
                f"Pseudoinverse learning takes at most {MAX_PAIRS:,} pairs, not {stored.count:,}"
            )
        signs, gram = stored.gram(portion(progress, 0, 4))
        top = float(gram.max()) if signs.any() else 0.0
        for part in chunks(len(gram), 256):
            progress(0.25)
            gram[part] = signs[part] * np.exp(gram[part] - top)
        gram[np.diag_indices_from(gram)] += self.ridge * np.diag(gram).mean()
        return stored.mixed(_pseudoinverse(gram, progress), -top)

    def pair_formula(self) -> list[str]:
        return ["E = −½ Σ ky(y, yᵢ) wᵢ", "w = (K + λI)⁺ kx(x, ·)"]

    def weight_formula(self, one_layer: bool = True) -> str:
        if not one_layer:
            return "W = Y X⁺"
        return "W = Xᵀ(XXᵀ + λI)⁺X" if self.ridge else "W = X⁺X"


def _pseudoinverse(gram: Array, progress: Progress) -> Array:
    """Return a Gram matrix's pseudoinverse. A large one uses a subprocess, to allow cancelling."""
    smallest = 1e-13 * len(gram)
    if len(gram) <= _QUICK_ROWS:
        return np.linalg.pinv(gram, rcond=smallest, hermitian=True)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "gram.npy")).open("wb") as file:
            for part in chunks(len(gram), 256):
                progress(0.25)
                gram[part].tofile(file)
        with subprocess.Popen([sys.executable, "-Pc", _INVERT, path, str(smallest)]) as worker:
            try:
                while worker.poll() is None:
                    progress(0.5)
                    time.sleep(0.02)
            finally:
                worker.kill()
        if worker.returncode:
            raise InputError(f"The pseudoinverse of {len(gram):,} pairs failed: store fewer")
        return np.load(path)
