"""Classifying with a memory that pairs each pattern with the bits of its label."""

import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bamstudio.core.arrays import Array, frozen, label_array
from bamstudio.core.errors import InputError, PatternWarning
from bamstudio.core.estimator import Estimator
from bamstudio.core.limits import check_size
from bamstudio.core.work import Progress, chunks, parallel_map, silent
from bamstudio.memories.blas import serial_blas
from bamstudio.memories.class_rules import RULES, LabelLayer, Rule, class_codes
from bamstudio.memories.kernels import RBF, KernelLike, VectorKernel, on_vectors
from bamstudio.memories.layers import Layer
from bamstudio.memories.networks import BAM
from bamstudio.memories.networks.base import EMPTY, check_run, coded_patterns
from bamstudio.memories.rules import LearningRule
from bamstudio.memories.stored import NO_MIXING, Stored
from bamstudio.patterns.coding import as_bipolar

if TYPE_CHECKING:
    from bamstudio.memories.neighbours import Neighbours

MAX_CLASSES = 2_000


@dataclass(frozen=True, eq=False)
class Decisions:
    """What some rules made of a batch of queries."""

    part: slice  # where the batch stands among all the queries
    classes: Array  # (rules, queries): indices into the classifier's `classes`
    exact: Array  # (rules, queries): False where the bits recalled were no class's code
    nearest: Array  # (queries,): the nearest stored vector
    shares: Array  # (queries, classes): each label's share of the energy, under the first rule


class Classifier(Estimator):
    """Stores each pattern with the bits that spell its label, and answers in one half-step.

    It works in scikit-learn's pipelines and searches, with nested names such as `kernel__gamma`.

    Parameters
    ----------
    rule : {"lebam", "nearest", "bam", "stochastic", "caputo"}
        "lebam" takes the label of lowest energy, and "nearest" that of the nearest pattern. "bam"
        and "stochastic" recall bits by the gradient and the stochastic method; if those spell no
        label, the answer is the label fewest bits away, and of those the lowest in energy.
        "caputo" takes the label whose own one-layer memory has the lowest energy.
    kernel : kernel or function, default RBF()
        Compares the patterns. With a function k(a, b), they may be any objects.
    learning : str or rule, default "hebbian"
        In a learned memory, "nearest" and "caputo" count each vector for the label that its
        partner is closest to.
    seed : int, default 0
        For the stochastic rule.
    kernel_y : kernel, optional
        Compares the labels. By default it is `kernel`, or RBF() beside a function.

    Examples
    --------
    >>> classifier = bs.Classifier().fit([[1, 1, 0, 0], [0, 0, 1, 1]], ["left", "right"])
    >>> classifier.predict([[1, 0, 0, 0]]).tolist()
    ['left']
    """

    def __init__(
        self,
        rule: Rule = "lebam",
        kernel: KernelLike | None = None,
        learning: str | LearningRule = "hebbian",
        seed: int = 0,
        kernel_y: VectorKernel | None = None,
    ) -> None:
        if not isinstance(rule, str) or rule not in RULES:
            raise InputError(f"There is no rule {rule!r}: choose from {', '.join(RULES)}")
        check_run(1, seed)
        self.rule, self.seed = rule, int(seed)
        if kernel_y is not None and not on_vectors(kernel_y):
            raise InputError("Labels need a linear, polynomial, RBF or other kernel on vectors")
        memory = BAM(kernel, kernel_y, learning)
        self.kernel, self.learning = memory.kernels[0], memory.learning
        self.kernel_y = kernel_y or (self.kernel if on_vectors(self.kernel) else RBF())
        self._given_kernel_y = kernel_y
        self._neighbours: Neighbours | None = None

    def parameters(self) -> dict[str, Any]:
        return super().parameters() | {"kernel_y": self._given_kernel_y}

    def __repr__(self) -> str:
        learning = "" if self.learning.keeps_patterns else f", learning={self.learning!r}"
        return f"Classifier({self.rule!r}, {self.kernel!r}{learning})"

    def fit(self, images: Any, labels: Any) -> Self:
        """Store each image with its label. Labels may be any hashable values."""
        if on_vectors(self.kernel) and getattr(images, "ndim", 0) > 1 and images.size:
            check_size(len(images), images.size // len(images), "images")
            return self.store(as_bipolar(images, "images"), labels)  # it takes its own copy
        return self.store(coded_patterns(images, "images", self.kernel), labels)

    def store(self, x: Any, labels: Any, progress: Progress = silent) -> Self:
        """`fit` for patterns that are already coded."""
        from bamstudio.memories.neighbours import FunctionNeighbours, VectorNeighbours

        classes, members = _classes(labels, len(x))
        codes = class_codes(classes.tolist())
        vectors, groups = codes, members
        neighbours: Neighbours
        with serial_blas():
            if on_vectors(kernel := self.kernel):
                values, mixing = np.ascontiguousarray(x, np.float32).reshape(len(x), -1), NO_MIXING
                if (caution := kernel.caution(values.shape[1])) and not kernel.closed_form():
                    warnings.warn(caution, PatternWarning, stacklevel=3)
                if not self.learning.keeps_patterns:
                    y = Stored(codes[members].reshape(len(x), -1), self.kernel_y)
                    kept = self.learning.learn_pairs(Stored(values, kernel), y, progress)
                    values, mixing = kept.x.values.astype(np.float32, copy=False), kept.x.mixing
                    if kept.training:
                        vectors, groups = kept.y.values, np.arange(len(values))
                neighbours = VectorNeighbours(
                    values, kernel, groups, len(vectors), mixing, progress
                )
            else:
                neighbours = FunctionNeighbours(x, kernel, groups, len(vectors))
            self._labels_layer = LabelLayer(codes, vectors, self.kernel_y)
        self.classes, self.codes, self._neighbours = frozen(classes), frozen(codes), neighbours
        self._layer = Layer("x", x[:1].copy() if isinstance(x, np.ndarray) else [])
        self._sorted = np.arange(len(classes))
        with suppress(TypeError):  # labels of mixed kinds stay in the order in which they came
            self._sorted = np.argsort(classes)
        self.classes_, self.n_features_in_ = classes[self._sorted], self._layer.units
        return self

    def _answers(self, images: Any) -> Iterator[Decisions]:
        if self._neighbours is None:
            raise InputError(EMPTY)
        if not hasattr(images, "__len__"):
            raise InputError("images: expected a list or array of patterns")
        return self.decide(self._layer.read(images, many=True) if len(images) else [], (self.rule,))

    def predict(self, images: Any) -> Array:
        """The label of each image."""
        chosen = [batch.classes[0] for batch in self._answers(images)]
        return self.classes[np.concatenate([np.zeros(0, int), *chosen])]

    def decision_function(self, images: Any) -> Array:
        """A score for each of `classes_`: its share of the energy, plus 2 if the rule picks it.

        With two classes, it is the second's score less the first's, as scikit-learn expects.
        """
        batches = list(self._answers(images))
        picked = np.eye(len(self.classes))
        rows = [batch.shares + 2 * picked[batch.classes[0]] for batch in batches]
        scores = np.concatenate([picked[:0], *rows])[:, self._sorted]
        return scores[:, 1] - scores[:, 0] if len(self.classes) == 2 else scores

    def decide(
        self, queries: Any, rules: Sequence[Rule] = tuple(RULES), executor: Executor | None = None
    ) -> Iterator[Decisions]:
        """Several rules' answers from one pass over flat, coded queries, batch by batch."""
        if self._neighbours is None:
            raise InputError(EMPTY)
        room = 2**21 // (11 * max(self._neighbours.group_count, self.codes[0].size))
        size = min(self._neighbours.batch_size(queries), room) if len(queries) else 1
        batches = [(part, queries[part]) for part in chunks(len(queries), size)]
        return parallel_map(partial(self._decide_batch, tuple(rules)), batches, executor)

    def _decide_batch(self, rules: tuple[Rule, ...], batch: tuple[slice, Any]) -> Decisions:
        assert self._neighbours is not None
        part, queries = batch
        if self._layer.is_numeric:
            queries = cues = np.require(queries, np.float32, ["C", "W"])
        else:  # objects have no bits to seed their random starts, so all share the seed's
            cues = np.zeros((len(queries), 0), np.float32)
        with serial_blas():
            tally, groups = self._neighbours.tally(queries), self._neighbours.groups
            answers = [
                self._labels_layer.decide(rule, tally, groups, cues, self.seed) for rule in rules
            ]
        classes, exact = map(np.array, zip(*answers, strict=True))
        scores = self._labels_layer.scores(rules[0], tally)
        shares = scores / np.maximum(np.abs(scores).sum(axis=1, keepdims=True), 1e-300)
        return Decisions(part, classes, exact, tally.nearest, shares)


def _classes(labels: Any, count: int) -> tuple[Array, Array]:
    """The distinct labels in order of first appearance, and each pattern's place among them."""
    if not hasattr(labels, "__len__") or getattr(labels, "ndim", 1) != 1:
        raise InputError("labels: expected a list with one label for each pattern")
    if len(labels) != count:
        raise InputError(f"There are {count:,} patterns but {len(labels):,} labels")
    if count == 0:
        raise InputError(EMPTY)
    places: dict[Any, int] = {}
    given = labels.tolist() if isinstance(labels, np.ndarray) else labels
    try:
        members = np.array([places.setdefault(label, len(places)) for label in given])
    except TypeError:
        raise InputError("labels: each must be hashable, as numbers and strings are") from None
    if any(label != label for label in places):
        raise InputError("labels: NaN is not a label")
    if len(places) > MAX_CLASSES:
        raise InputError(f"labels: {len(places):,} classes is past the limit of {MAX_CLASSES:,}")
    if isinstance(labels, np.ndarray):
        return labels[np.unique(members, return_index=True)[1]], members
    return label_array(list(places)), members
