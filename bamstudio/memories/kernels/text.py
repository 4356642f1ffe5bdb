"""A kernel that measures how alike two strings are."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.settings import setting
from bamstudio.memories.kernels.base import Kernel
from bamstudio.patterns.text import BITS, decode_text

_DECAY_TIP = "A pair of letters counts this much less for each letter between them."
_SHARPNESS_TIP = "How strongly the most similar text outweighs the rest."


class String(Kernel):
    """Compares texts by the letters, and the ordered pairs of letters, that they share.

    k = exp(sharpness × (c − 1)), with c the cosine of the two texts' counts. A letter that is
    missing, added or swapped moves only a few of them.

    Parameters
    ----------
    decay : float, default 0.5
        A pair of letters counts this much less for each letter between them.
    sharpness : float, default 300
        How strongly the most similar text outweighs the rest.

    Examples
    --------
    >>> bs.BAM(bs.String()).fit(["Bakery", "Library"], ["bread", "books"]).recall("Libary").y
    'books'
    """

    decay: float = setting(0.5, "Gap decay λ", _DECAY_TIP, low=0, high=1, slider=(0, 1))
    sharpness: float = setting(
        300.0, "Sharpness s", _SHARPNESS_TIP, low=0.01, high=500, slider=(1, 500), log=True
    )

    def __call__(self, first: object, second: object) -> float:
        one, other = self._features(first), self._features(second)
        cosine = sum(value * other.get(feature, 0.0) for feature, value in one.items())
        return math.exp(self.sharpness * (cosine - 1))

    def index(self, patterns: Iterable[object]) -> Callable[[object], Array] | None:
        """Return a function that compares a text with all of these, through an inverted index."""
        if self.author_of("__call__") is not String:
            return None
        found: dict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
        count = 0
        for count, pattern in enumerate(patterns, 1):
            for feature, value in self._features(pattern).items():
                holders, values = found[feature]
                holders.append(count - 1)
                values.append(value)
        lists = {feature: tuple(map(np.array, entry)) for feature, entry in found.items()}
        return partial(self._compare, lists, count)

    def _compare(self, lists: dict[str, tuple[Array, ...]], count: int, text: object) -> Array:
        cosines = np.zeros(count)
        for feature, value in self._features(text).items():
            if feature in lists:
                holders, values = lists[feature]
                cosines[holders] += value * values
        return np.exp(self.sharpness * (cosines - 1))

    def _features(self, item: object) -> dict[str, float]:
        text = _as_text(item)
        marked = f"\x02{text.casefold()}\x03"  # the ends count, which anchors the pairs
        # A capital counts so little that case decides only between texts otherwise the same.
        capitals = (f"^{text[at - 1 : at]:1}{it}" for at, it in enumerate(text) if it.isupper())
        counts: dict[str, float] = {**Counter(marked[1:-1]), **dict.fromkeys(capitals, 1e-3)}
        for start, first in enumerate(marked):
            for gap, second in enumerate(marked[start + 1 : start + 9]):
                counts[first + second] = counts.get(first + second, 0.0) + self.decay**gap
        length = math.hypot(*counts.values())
        return {feature: count / length for feature, count in counts.items()}

    def title(self) -> str:
        return self.label

    def formula(self) -> str:
        return f"exp({self.sharpness:.3g} (cos(r, t) − 1)), over shared letters and letter pairs"


def _as_text(item: object) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, np.ndarray) and item.ndim == 2 and item.shape[1] == BITS:
        return decode_text(item)
    raise InputError("The string kernel needs text: strings, or eight bits for each character")
