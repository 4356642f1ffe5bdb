"""Learning rules: what a memory keeps of its pairs."""

from typing import ClassVar, Literal

import numpy as np

from bamstudio.bam.layers import gram_logs, store
from bamstudio.bam.loops import Form, Stored
from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings, setting
from bamstudio.core.work import Progress

MAX_PSEUDOINVERSE_PAIRS = 5_000


class Learning(Settings):
    label: ClassVar[str]

    def learn(
        self, x: Array, y: Array, form_x: Form, form_y: Form, progress: Progress
    ) -> tuple[Stored, Stored]:
        """Both layers' vectors, from the (pairs, units) patterns."""
        raise NotImplementedError


class Hebbian(Learning):
    """Keep the pairs themselves."""

    label: ClassVar[str] = "Hebbian"
    kind: Literal["hebbian"] = "hebbian"

    def learn(
        self, x: Array, y: Array, form_x: Form, form_y: Form, progress: Progress
    ) -> tuple[Stored, Stored]:
        return store(x, form_x), store(y, form_y)


class Pseudoinverse(Learning):
    """Weights (K + λI)⁺ k in place of k, which cancels the crosstalk between stored patterns."""

    label: ClassVar[str] = "Pseudoinverse"
    ridge: float = setting(
        0.0,
        "Ridge λ",
        "Added to the Gram matrix, as a share of its diagonal. It steadies a near-singular memory.",
        low=0,
        high=1e6,
        slider=(0, 1),
    )
    kind: Literal["pseudoinverse"] = "pseudoinverse"

    def learn(
        self, x: Array, y: Array, form_x: Form, form_y: Form, progress: Progress
    ) -> tuple[Stored, Stored]:
        if len(x) > MAX_PSEUDOINVERSE_PAIRS:
            raise InputError(
                f"Pseudoinverse learning takes at most {MAX_PSEUDOINVERSE_PAIRS:,} pairs, "
                f"not {len(x):,}"
            )
        first = self._unmixed(store(x, form_x))
        progress(0.5)
        return first, self._unmixed(store(y, form_y))

    def _unmixed(self, stored: Stored) -> Stored:
        signs, logs = gram_logs(stored.values, stored.form)
        top = float(logs.max()) if signs.any() else 0.0
        gram = signs * np.exp(logs - top)
        gram[np.diag_indices_from(gram)] += self.ridge * np.diag(gram).mean()
        inverse = np.linalg.pinv(gram, rcond=1e-13 * len(gram), hermitian=True)
        return stored._replace(mixing=frozen(np.ascontiguousarray(inverse)), log_mixing=-top)


AnyLearning = Hebbian | Pseudoinverse
