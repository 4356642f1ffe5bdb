"""Learning rules: what a memory keeps of its pairs."""

from typing import ClassVar, Literal

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.settings import MAX_SEED, Settings, setting
from bamstudio.core.work import Progress
from bamstudio.memories.layers import gram_logs, store
from bamstudio.memories.loops import KernelForm, Stored
from bamstudio.memories.losses import LossName
from bamstudio.memories.training import train

MAX_PSEUDOINVERSE_PAIRS = 5_000


class LearningRule(Settings):
    label: ClassVar[str]

    def learn(
        self, x: Array, y: Array, form_x: KernelForm, form_y: KernelForm, progress: Progress
    ) -> tuple[Stored, Stored]:
        """Both layers' vectors, from the (pairs, units) patterns."""
        raise NotImplementedError


class Hebbian(LearningRule):
    """Keep the pairs themselves."""

    label: ClassVar[str] = "Hebbian"
    kind: Literal["hebbian"] = "hebbian"

    def learn(
        self, x: Array, y: Array, form_x: KernelForm, form_y: KernelForm, progress: Progress
    ) -> tuple[Stored, Stored]:
        return store(x, form_x), store(y, form_y)


class Pseudoinverse(LearningRule):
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
        self, x: Array, y: Array, form_x: KernelForm, form_y: KernelForm, progress: Progress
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


class Learned(LearningRule):
    """Train a few vectors V and U in place of the pairs, so that each x prefers its own y."""

    label: ClassVar[str] = "Learned"
    vectors: int = setting(
        100,
        "Vectors l",
        "How many pairs of vectors to train. A memory never has more than it has pairs.",
        low=1,
        high=2_000,
    )
    loss: LossName = setting(
        "likelihood",
        "Loss",
        "Likelihood weighs every wrong answer; hinge only the best one, until it is well beaten.",
        labels={"likelihood": "Log-likelihood", "hinge": "Hinge"},
    )
    epochs: int = setting(30, "Epochs", "Passes through the pairs.", low=1, high=10_000)
    rate: float = setting(
        0.02,
        "Learning rate",
        "How far a unit moves in one of the first steps. It eases to 0 by the last.",
        low=1e-6,
        high=1,
        slider=(1e-3, 0.3),
        log=True,
    )
    seed: int = setting(
        0,
        "Training seed",
        "Chooses the starting pairs and the order of training.",
        low=0,
        high=MAX_SEED,
    )
    kind: Literal["learned"] = "learned"

    def learn(
        self, x: Array, y: Array, form_x: KernelForm, form_y: KernelForm, progress: Progress
    ) -> tuple[Stored, Stored]:
        options = self.model_dump(exclude={"kind"})
        trained = train(x, y, (form_x, form_y), progress=progress, **options)
        return store(trained.v, form_x), store(trained.u, form_y)


AnyLearning = Hebbian | Pseudoinverse | Learned
