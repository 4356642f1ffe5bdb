"""Fast recall of many cues in a modern Hopfield network, in plain NumPy.

After one step a state is a weighted sum of the P stored patterns. So its dot products follow from
the Gram matrix, and each further step costs P² rather than P × N.
"""

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import chance_to_cancel
from bamstudio.memories.layers import SETTLED
from bamstudio.memories.runs import CONVERGED
from bamstudio.memories.surfaces.attention import AttentionLayer, from_dots, softmax


def run_attention(
    layer: AttentionLayer,
    gram: Array,
    cues: Array,
    max_steps: int,
    out: Array,
) -> Array:
    """Write each run's last state to `out`, and return the outcomes."""
    patterns, norms = layer.states, layer.vectors.norms
    known, stored = cues, norms
    own = np.einsum("ij,ij->i", cues, cues)[:, None]  # each state's squared norm
    if np.isnan(own).any():
        is_known = cues == cues
        known = np.where(is_known, cues, np.float32(0))
        own = np.einsum("ij,ij->i", known, known)[:, None]
        if layer.similarity != "dot":
            same_mask = (is_known == is_known[0]).all()  # one mask for all cues is the usual case
            stored = layer.vectors.known_norms(~is_known[: 1 if same_mask else None])
    dots = (known @ patterns.T).astype(float)
    shares = softmax(layer.beta * from_dots(layer.similarity, dots, own.astype(float), stored))
    outcomes, runs = np.zeros(len(cues), np.int64), np.arange(len(cues))
    # The first step converges only if it stays at the cue, so check just the short steps in full.
    distances = own[:, 0] + (shares * (shares @ gram - 2 * dots)).sum(axis=1)
    near = np.flatnonzero(distances <= 1e-3 * (own[:, 0] + 1))
    stayed = np.abs(_weighted_sums(shares[near], patterns) - cues[near]).max(axis=1) <= SETTLED
    outcomes[near[stayed]] = CONVERGED
    for _ in range(1, max_steps):
        chance_to_cancel()
        if not len(runs := runs[outcomes[runs] != CONVERGED]):
            break
        dots = shares[runs] @ gram
        own = (dots * shares[runs]).sum(axis=1, keepdims=True)
        change = softmax(layer.beta * from_dots(layer.similarity, dots, own, norms)) - shares[runs]
        shares[runs] += change
        converged = np.abs(change).sum(axis=1) <= SETTLED
        mean_square = ((change @ gram) * change).sum(axis=1) / layer.units
        unsure = ~converged & (mean_square <= SETTLED**2)
        converged[unsure] = np.abs(_weighted_sums(change[unsure], patterns)).max(axis=1) <= SETTLED
        outcomes[runs[converged]] = CONVERGED
    _weighted_sums(shares, patterns, out)
    return outcomes


def _weighted_sums(shares: Array, patterns: Array, out: Array | None = None) -> Array:
    if (shares.max(axis=1) > 1 - 1e-8).all():  # each state is a single stored pattern
        return patterns.take(shares.argmax(axis=1), axis=0, out=out, mode="clip")
    # Denormal numbers would slow the product.
    return np.matmul(np.where(np.abs(shares) < 1e-20, 0, shares).astype(np.float32), patterns, out)
