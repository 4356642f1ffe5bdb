"""Classifying with a memory that pairs each pattern with the bits of its label."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from bamstudio.core.arrays import Array, frozen, label_array
from bamstudio.core.errors import InputError
from bamstudio.core.limits import check_size
from bamstudio.core.work import Progress, chunks, parallel_map, silent
from bamstudio.memories.blas import serial_blas
from bamstudio.memories.kernels import RBF, KernelLike, VectorKernel
from bamstudio.memories.layers import Layer
from bamstudio.memories.learning import Hebbian, LearningRule
from bamstudio.memories.memory import BAM, EMPTY, coded_patterns
from bamstudio.memories.methods import check_run
from bamstudio.memories.neighbours import FunctionNeighbours, Neighbours, VectorNeighbours
from bamstudio.memories.rules import RULES, LabelLayer, Rule, class_codes
from bamstudio.patterns.coding import as_bipolar

MAX_CLASSES = 2_000
_NO_MIXING = frozen(np.empty((0, 0)))


@dataclass(frozen=True, eq=False)
class Decisions:
    """What some rules made of a batch of queries."""

    part: slice  # where the batch stands among all the queries
    classes: Array  # (rules, queries): indices into the classifier's `classes`
    exact: Array  # (rules, queries): False where the bits recalled were no class's code
    nearest: Array  # (queries,): the nearest stored vector


class Classifier:
    """Stores each pattern with the bits that spell its label, and answers in one half-step.

    The rules: "nearest" takes the nearest stored pattern's label; "bam" and "stochastic" recall
    bits by the gradient and the stochastic method; "lebam" takes the label of lowest energy; and
    "caputo" the label whose own one-layer memory has the lowest energy. Where recalled bits spell
    no label, the answer is the label that is fewest bits away, and of those the lowest in energy.

    `kernel` may be any function k(a, b), and the patterns any objects. `kernel_y` compares labels;
    None means the same kernel, or RBF() beside a function. In a learned memory, "nearest" and
    "caputo" count each vector for the label that its partner is closest to.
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
        memory = BAM(kernel, learning=learning)
        self.kernel, self.learning = memory.kernels[0], memory.learning
        if kernel_y is None:
            kernel_y = self.kernel if isinstance(self.kernel, VectorKernel) else RBF()
        if not isinstance(kernel_y, VectorKernel):
            raise InputError("Labels need a linear, polynomial, RBF or exponential kernel")
        if not isinstance(self.kernel, VectorKernel) and not isinstance(self.learning, Hebbian):
            raise InputError("A kernel on text or objects works only with Hebbian learning")
        self.kernel_y = kernel_y
        self._neighbours: Neighbours | None = None

    def fit(self, images: Any, labels: Any) -> Self:
        """Store each image with its label. Labels may be any hashable values."""
        if isinstance(self.kernel, VectorKernel) and getattr(images, "ndim", 0) > 1 and images.size:
            check_size(len(images), images.size // len(images), "images")
            return self.store(as_bipolar(images, "images"), labels)  # it takes its own copy
        return self.store(coded_patterns(images, "images", self.kernel), labels)

    def store(self, x: Any, labels: Any, progress: Progress = silent) -> Self:
        """`fit` for patterns that are already coded."""
        classes, members = _classes(labels, len(x))
        codes = class_codes(classes.tolist())
        vectors, groups = codes, members
        neighbours: Neighbours
        with serial_blas():
            if isinstance(self.kernel, VectorKernel):
                values, mixing = np.ascontiguousarray(x, np.float32).reshape(len(x), -1), _NO_MIXING
                form = self.kernel.form()
                if not isinstance(self.learning, Hebbian):
                    y = codes[members].reshape(len(x), -1)
                    near, far = self.learning.learn(values, y, form, self.kernel_y.form(), progress)
                    values, mixing = near.values, near.mixing
                    if not np.array_equal(far.values, y):
                        vectors, groups = far.values, np.arange(len(values))
                neighbours = VectorNeighbours(values, form, groups, len(vectors), mixing, progress)
            else:
                assert callable(self.kernel)
                neighbours = FunctionNeighbours(x, self.kernel, groups, len(vectors))
            self._labels_layer = LabelLayer(codes, vectors, self.kernel_y.form())
        self.classes, self.codes, self._neighbours = frozen(classes), frozen(codes), neighbours
        self._layer = Layer("x", x[:1].copy() if isinstance(x, np.ndarray) else [])
        return self

    def predict(self, images: Any) -> Array:
        """The label of each image."""
        if self._neighbours is None:
            raise InputError(EMPTY)
        if not hasattr(images, "__len__"):
            raise InputError("images: expected a list or array of patterns")
        queries = self._layer.read(images, many=True) if len(images) else []
        chosen = np.zeros(len(queries), int)
        for batch in self.decide(queries, (self.rule,)):
            chosen[batch.part] = batch.classes[0]
        return self.classes[chosen]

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
            queries = cues = np.array(queries, np.float32, order="C")
        else:  # objects have no bits to seed their random starts, so all share the seed's
            cues = np.zeros((len(queries), 0), np.float32)
        with serial_blas():
            tally, groups = self._neighbours.tally(queries), self._neighbours.groups
            answers = [
                self._labels_layer.decide(rule, tally, groups, cues, self.seed) for rule in rules
            ]
        classes, exact = map(np.array, zip(*answers, strict=True))
        return Decisions(part, classes, exact, tally.nearest)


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
