"""The modern Hopfield network, whose step is a transformer's attention."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, chunks, silent
from bamstudio.memories import twins
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.networks.base import Memory, Network, OneLayerMemory
from bamstudio.memories.runs import Ends
from bamstudio.memories.surfaces.attention import AttentionLayer, Similarity
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import Side
from bamstudio.memories.twins.attention import run_attention

_SIMILARITIES = {
    "dot": ("s·x", "E = ½ s·s − (1/β) ln Σ exp(β sim)"),
    "euclidean": ("−½ ‖s − x‖²", "E = −(1/β) ln Σ exp(β sim)"),
    "cosine": ("s·x / (‖s‖ ‖x‖)", "It has no energy"),
    "manhattan": ("−‖s − x‖₁", "It has no energy"),
}
_MAX_BETA = 1e6


class Modern(Network):
    """One grey layer that moves to a softmax mean of the patterns, as attention does."""

    beta: float = setting(
        1.0,
        "Sharpness β",
        "A small β blends all the patterns into one; a large β picks out the nearest.",
        low=1e-9,
        high=_MAX_BETA,
        slider=(1e-5, 100),
        log=True,
    )
    similarity: Similarity = setting(
        "dot",
        "Similarity",
        "How the state is compared with each pattern. The dot product favours bright, bold ones.",
        labels={"dot": "Dot product", "euclidean": "Euclidean", "cosine": "Cosine"},
    )

    def memory(self, model: Any) -> Memory:
        return ModernHopfield(self.beta, self.similarity)

    def sharpened(self, way: int) -> Self:
        return self.replace(beta=float(f"{self.beta * 1.5**way:.2g}"))

    def cures(self) -> list[tuple[str, Any]]:
        betas = [float(f"{self.beta * times:.3g}") for times in (10, 1000)]
        sharper = [self.replace(beta=beta) for beta in betas if beta <= _MAX_BETA]
        fairer = self.replace(similarity="euclidean")
        return [
            *[("the Euclidean similarity", fairer)] * (fairer != self),
            *((f"β = {it.beta:g}", it) for it in sharper),
            ("the Euclidean similarity at β = 1", fairer.replace(beta=1)),
        ]


class ModernHopfield(OneLayerMemory):
    """A modern Hopfield network: s ← Xᵀ softmax(β sim(s, X)), until no unit moves by 10⁻⁴.

    Parameters
    ----------
    beta : float, default 1
        A small one blends the patterns, and a large one picks out the most similar.
    similarity : {"dot", "euclidean", "cosine", "manhattan"}
        With "dot", a step is a transformer's attention, and a bold pattern can steal the cues of
        duller ones. Only the first two have an energy.

    Examples
    --------
    >>> net = bs.ModernHopfield(beta=50, similarity="euclidean").fit([[0.2, -0.4], [-0.9, 0.9]])
    >>> net.recall([np.nan, -0.3]).x
    array([ 0.2, -0.4], dtype=float32)
    """

    step_noun: ClassVar[str] = "step"
    has_real_states: ClassVar[bool] = True

    def __init__(self, beta: float = 1.0, similarity: Similarity = "dot") -> None:
        super().__init__()
        checked = Modern(beta=beta, similarity=similarity)
        self.beta, self.similarity = checked.beta, checked.similarity

    def store(
        self, x: Array, names: Sequence[str] | None = None, progress: Progress = silent
    ) -> Self:
        self._name(len(x), names)
        self._attention = AttentionLayer(x, self.beta, self.similarity)
        self._layers = {"x": self._attention}
        self._gram: Array | None = None
        return self

    def surface(self, side: Side, givens: Any, progress: Progress = silent) -> Surface:
        return self._attention

    def _run_batch(
        self,
        side: Side,
        cues: Any,
        dynamics: Dynamics,
        max_steps: int,
        seed: int,
        progress: Progress,
    ) -> Ends:
        count, units = self.layers["x"].values.shape
        pays = count <= min(units // 2, 4 * len(cues)) and len(cues) * count * units > 2**22
        has_twin = self.similarity != "manhattan" and dynamics.is_built_in()
        if not (has_twin and twins.is_wanted(pays)):
            return super()._run_batch(side, cues, dynamics, max_steps, seed, progress)
        layer, cues = self._attention, np.asarray(cues, np.float32)
        size = max(1, 2**31 // (count * units))
        if self._gram is None:
            gram = np.empty((count, count))
            for part in chunks(count, max(1, min(size // 2, 2**17 // units * 4))):
                progress(0)
                gram[part] = layer.vectors.dots(layer.states[part])
            self._gram = gram
        states, outcomes = np.empty(cues.shape, np.float32), np.empty(len(cues), np.int64)
        for part in chunks(len(cues), min(size, 2**24 // units)):
            check = partial(progress, part.start / len(cues))
            outcomes[part] = run_attention(
                layer, self._gram, cues[part], max_steps, check, states[part]
            )
        return {"x": states}, outcomes

    def lacks(self, ability: str) -> str | None:
        return None if ability == "means" else "A modern network has grey units: use continuous"

    def method_for(self, grey_sides: Collection[Side]) -> str:
        return "continuous"

    @property
    def has_energy(self) -> bool:
        return self.similarity in {"dot", "euclidean"}

    @property
    def favours_bold(self) -> bool:
        return self.similarity == "dot"

    def arguments(self) -> dict[str, Any]:
        return {"beta": self.beta, "similarity": self.similarity}

    def choices(self) -> dict[str, Any]:
        return {"wiring": Modern(**self.arguments())}

    def title(self) -> str:
        return f"Modern Hopfield, {self.similarity}, β = {self.beta:g}"

    def formula(self, convention: str | None = None) -> list[str]:
        similarity, energy = _SIMILARITIES[self.similarity]
        return ["s ← Xᵀ softmax(β sim(s, X))", f"sim = {similarity}", energy]
