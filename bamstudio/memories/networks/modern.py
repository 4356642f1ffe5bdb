"""The modern Hopfield network, whose step is a transformer's attention."""

from collections.abc import Collection
from typing import Any, ClassVar, Literal, Self

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, chance_to_cancel, chunks
from bamstudio.memories import compiled_loops
from bamstudio.memories.compiled_loops.attention import run_attention
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.kernels.profiles import Signed
from bamstudio.memories.networks.arithmetic.attention import AttentionLines
from bamstudio.memories.networks.arithmetic.lines import ExplainedNetwork, Lines
from bamstudio.memories.networks.base import Convention
from bamstudio.memories.runs import EndStates
from bamstudio.memories.surfaces.attention import AttentionLayer, Similarity
from bamstudio.memories.surfaces.base import Surface
from bamstudio.memories.trace import Side, score_energies

_SIMILARITIES = {
    "dot": ("s·x", "E = ½ s·s − (1/β) ln Σ exp(β sim)"),
    "euclidean": ("−½ ‖s − x‖²", "E = −(1/β) ln Σ exp(β sim)"),
    "cosine": ("s·x / (‖s‖ ‖x‖)", "It has no energy"),
    "manhattan": ("−‖s − x‖₁", "It has no energy"),
}
_MAX_BETA = 1e6


class ModernHopfield(ExplainedNetwork):
    """A modern Hopfield network: s ← Xᵀ softmax(β sim(s, X)), until no unit moves by 10⁻⁴.

    Parameters
    ----------
    beta : float, default 1
        The inverse temperature. A small β averages the patterns; a large β picks the most similar.
    similarity : {"dot", "euclidean", "cosine", "manhattan"}
        With "dot", a step is a transformer's attention, and a pattern of large norm can attract
        the cues of other patterns. Only the first two have an energy.

    Examples
    --------
    >>> net = bs.ModernHopfield(beta=50, similarity="euclidean").fit([[0.2, -0.4], [-0.9, 0.9]])
    >>> net.recall([np.nan, -0.3]).x
    array([ 0.2, -0.4], dtype=float32)
    """

    label: ClassVar[str] = "Modern Hopfield"
    values: ClassVar[Literal["bipolar", "real"]] = "real"
    kind: str = "modern"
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

    def store(self, X: Array) -> None:
        self._attention = AttentionLayer(self._shaped("x", X), self.beta, self.similarity)
        self._layers = {"x": self._attention}
        self._gram: Array | None = None

    def step(self, states: Array) -> Array:
        return self._attention.means(states)

    def surface(self, side: Side, givens: Array | None) -> Surface:
        return self._attention

    def _energy_logs(self, xs: Any, ys: Any, to: Side) -> Signed:
        return score_energies(self._attention.scores(self._attention.batch(xs)))

    def lines_class(self, dynamics: Dynamics) -> type[Lines]:
        return AttentionLines

    def sharpened(self, way: int) -> Self:
        return self.replace(beta=float(f"{self.beta * 1.5**way:.2g}"))

    def suggested_fixes(self) -> list[tuple[str, Self]]:
        betas = [float(f"{self.beta * times:.3g}") for times in (10, 1000)]
        sharper = [self.replace(beta=beta) for beta in betas if beta <= _MAX_BETA]
        euclidean = self.replace(similarity="euclidean")
        fixes = [(f"β = {it.beta:g}", it) for it in sharper]
        if self.similarity != "euclidean":
            fixes.insert(0, ("the Euclidean similarity", euclidean))
        return [*fixes, ("the Euclidean similarity at β = 1", euclidean.replace(beta=1))]

    def _run_batch(
        self, side: Side, cues: Array, dynamics: Dynamics, steps: int, seed: int, progress: Progress
    ) -> EndStates:
        count, units = self.layers["x"].values.shape
        is_faster = count <= min(units // 2, 4 * len(cues)) and len(cues) * count * units > 2**22
        can_use_gram = self.similarity != "manhattan" and dynamics.is_built_in()
        if not (can_use_gram and compiled_loops.is_wanted(is_faster)):
            return super()._run_batch(side, cues, dynamics, steps, seed, progress)
        layer, cues = self._attention, np.asarray(cues, np.float32)
        size = max(1, 2**31 // (count * units))
        if self._gram is None:
            gram = np.empty((count, count))
            for part in chunks(count, max(1, min(size // 2, 2**17 // units * 4))):
                chance_to_cancel()
                gram[part] = layer.vectors.dots(layer.states[part])
            self._gram = gram
        states, outcomes = np.empty(cues.shape, np.float32), np.empty(len(cues), np.int64)
        for part in chunks(len(cues), min(size, 2**24 // units)):
            progress(part.start / len(cues))
            outcomes[part] = run_attention(layer, self._gram, cues[part], steps, states[part])
        return {"x": states}, outcomes

    def flip_refusal(self) -> str | None:
        return "A modern network has grey units: use continuous"

    def lowest_refusal(self) -> str | None:
        return self.flip_refusal()

    def continuous_refusal(self) -> str | None:
        return None

    def method_for(self, grey_sides: Collection[Side]) -> str:
        return "continuous"

    @property
    def has_energy(self) -> bool:
        return self.similarity in {"dot", "euclidean"} or super().has_energy

    @property
    def is_norm_sensitive(self) -> bool:
        return self.similarity == "dot"

    def _built_in_title(self) -> str:
        return f"Modern Hopfield, {self.similarity}, β = {self.beta:g}"

    def formula(self, convention: Convention = None) -> list[str]:
        similarity, energy = _SIMILARITIES[self.similarity]
        return ["s ← Xᵀ softmax(β sim(s, X))", f"sim = {similarity}", energy]
