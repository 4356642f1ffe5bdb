"""The memories: BAM with two layers, and Hopfield with one."""

import warnings
from collections.abc import Sequence
from typing import Any, Self, cast, get_args

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, PatternWarning
from bamstudio.core.limits import check_size
from bamstudio.core.work import Progress, silent
from bamstudio.memories.kernels import RBF, KernelLike, Linear, Polynomial, VectorKernel, squared
from bamstudio.memories.layers import FunctionLayer, Layer, VectorLayer, store
from bamstudio.memories.learning import AnyLearning, Hebbian, LearningRule
from bamstudio.memories.lowest import sum_terms, trace_lowest
from bamstudio.memories.methods import check_run, refusal
from bamstudio.memories.runs import run_batch, score_states, trace_run
from bamstudio.memories.trace import Recalls, Side, Trace, energy_value, other, score_energies
from bamstudio.patterns.coding import as_bipolar

EMPTY = "The memory is empty: store at least one pattern first"


class Memory:
    """What both memories share. These methods take states that are already coded in [−1, 1]."""

    def __init__(self, kernels: tuple[KernelLike, ...], learning: LearningRule) -> None:
        for kernel in kernels:
            if isinstance(kernel, type) or not (
                isinstance(kernel, VectorKernel) or callable(kernel)
            ):
                raise InputError(
                    f"{kernel!r} is not a kernel: pass one such as RBF(), or a function k(a, b)"
                )
        self.kernels = kernels
        self.learning = learning
        self.names: Sequence[str] = ()
        self.notes: list[str] = []  # what a user should know of the stored patterns
        self._layers: dict[Side, Layer] = {}

    @property
    def layers(self) -> dict[Side, Layer]:
        if not self._layers:
            raise InputError(EMPTY)
        return self._layers

    @property
    def one_layer(self) -> bool:
        return len(self.kernels) == 1

    @property
    def vector_layers(self) -> dict[Side, VectorLayer]:
        if not all(isinstance(layer, VectorLayer) for layer in self.layers.values()):
            raise InputError(
                "This needs kernels on vectors: linear, polynomial, RBF or exponential"
            )
        return cast(dict[Side, VectorLayer], self.layers)

    def refusal(self, method: str) -> str | None:
        return refusal(method, self.kernels, self.learning, self.one_layer)

    def _check(self, method: str, max_steps: int, seed: int) -> None:
        if reason := self.refusal(method):
            raise InputError(reason)
        check_run(max_steps, seed)

    def run(
        self,
        side: Side,
        cue: Any,
        method: str,
        max_steps: int,
        seed: int,
        progress: Progress = silent,
    ) -> Trace:
        """Recall from one flat state."""
        self._check(method, max_steps, seed)
        if method == "lowest":
            return trace_lowest(self.layers, side, cue, max_steps, progress)
        return trace_run(self.vector_layers, side, cue, method, max_steps, int(seed), progress)

    def run_many(
        self,
        side: Side,
        cues: Any,
        method: str,
        max_steps: int,
        seed: int,
        progress: Progress = silent,
    ) -> Recalls:
        """Recall from each flat state, keeping no traces."""
        self._check(method, max_steps, seed)
        ends: dict[Side, Any] = {"y": None}
        if method == "lowest":
            traces = []
            for index, cue in enumerate(cues):
                progress(index / len(cues))
                traces.append(trace_lowest(self.layers, side, cue, max_steps, silent))
            ends = {name: [getattr(trace, name) for trace in traces] for name in self.layers}
            outcomes = np.array([trace.outcome for trace in traces], dtype="U10")
        else:
            ends[side], answers, outcomes = run_batch(
                self.vector_layers, side, cues, method, int(max_steps), int(seed), progress
            )
            if not self.one_layer:
                ends[other(side)] = answers
        for name, layer in self.layers.items():
            if layer.is_numeric:
                ends[name] = np.reshape(ends[name], (len(cues), *layer.shape))
        return Recalls(ends["x"], ends["y"], outcomes)

    def energy_logs(self, xs: Any, ys: Any, to: Side = "y") -> tuple[Array, Array]:
        """The signs and logs of the energies of flat states, as the step to `to` sees them."""
        if self.one_layer:
            scores = score_states(self.vector_layers, np.empty((len(xs), 0)), xs, "x")
            return score_energies(scores)
        givens, states = (xs, ys) if to == "y" else (ys, xs)
        if all(isinstance(kernel, VectorKernel) for kernel in self.kernels):
            return score_energies(score_states(self.vector_layers, givens, states, to))
        source, target = self.layers[other(to)], self.layers[to]
        pairs = zip(givens, states, strict=True)
        return score_energies(
            np.array([sum_terms(source.weights(a), target.kernel_row(b)) for a, b in pairs])
        )

    def _warn(self) -> None:
        for note in self.notes:
            warnings.warn(note, PatternWarning, stacklevel=3)


class BAM(Memory):
    """A bidirectional associative memory with energy −½ Σ k_y(y, yᵢ) k_x(x, xᵢ).

    `kernel_y=None` means the same kernel on both sides. A kernel may be any function k(a, b), and
    its patterns any objects; recall then takes the stored answer of lowest energy.
    """

    def __init__(
        self,
        kernel: KernelLike | None = None,
        kernel_y: KernelLike | None = None,
        learning: str | LearningRule = "hebbian",
    ) -> None:
        kernel = RBF() if kernel is None else kernel
        super().__init__((kernel, kernel if kernel_y is None else kernel_y), _rule(learning))

    def fit(self, X: Any, Y: Any) -> Self:
        """Store the pairs (X[i], Y[i])."""
        self.store(coded_patterns(X, "X", self.kernels[0]), coded_patterns(Y, "Y", self.kernels[1]))
        self._warn()
        return self

    def store(
        self, x: Any, y: Any, names: Sequence[str] | None = None, progress: Progress = silent
    ) -> Self:
        """`fit` for patterns that are already coded, with `notes` in place of warnings."""
        if len(x) != len(y):
            raise InputError(f"There are {len(x):,} x patterns but {len(y):,} y patterns")
        if len(x) == 0:
            raise InputError(EMPTY)
        kernel_x, kernel_y = self.kernels
        if isinstance(kernel_x, VectorKernel) and isinstance(kernel_y, VectorKernel):
            flat_x, flat_y = x.reshape(len(x), -1), y.reshape(len(y), -1)
            kept = self.learning.learn(flat_x, flat_y, kernel_x.form(), kernel_y.form(), progress)
            self._layers = {"x": VectorLayer("x", x, kept[0]), "y": VectorLayer("y", y, kept[1])}
        elif isinstance(self.learning, Hebbian):
            self._layers = {"x": _layer("x", x, kernel_x), "y": _layer("y", y, kernel_y)}
        else:
            raise InputError("A kernel on text or objects works only with Hebbian learning")
        self.names = names or [f"pair {index + 1}" for index in range(len(x))]
        self.notes = self._conflicts()
        if any(isinstance(k, Polynomial) and k.offset == 0 and k.degree > 1 for k in self.kernels):
            self.notes.append(
                "With offset c = 0 the gradient at 0 vanishes, so each half-step starts blind"
            )
        return self

    def _conflicts(self) -> list[str]:
        x_keys, y_keys = self.layers["x"].keys, self.layers["y"].keys
        first: dict[Any, int] = {}
        for index, key in enumerate(x_keys):
            earlier = first.setdefault(key, index)
            if y_keys[earlier] != y_keys[index]:
                return [
                    f"“{self.names[earlier]}” and “{self.names[index]}” have the same x but "
                    "different y, so that x cannot recall both"
                ]
        return []

    def _cue(self, x: Any, y: Any, many: bool) -> tuple[Side, Any]:
        if (x is None) == (y is None):
            raise InputError("Give one cue: x=… or y=…")
        side: Side = "x" if y is None else "y"
        return side, self.layers[side].read(x if y is None else y, many=many)

    def _method(self, method: str | None) -> str:
        return method or ("lowest" if self.refusal("gradient") else "gradient")

    def recall(
        self,
        x: Any = None,
        y: Any = None,
        method: str | None = None,
        max_steps: int = 100,
        seed: int = 0,
    ) -> Trace:
        """Recall from a cue on either side. `max_steps` counts half-steps.

        The default method is "gradient", or "lowest" for a kernel that has no gradient.
        """
        side, cues = self._cue(x, y, many=False)
        return self.run(side, cues[0], self._method(method), max_steps, seed)

    def recall_many(
        self,
        x: Any = None,
        y: Any = None,
        method: str | None = None,
        max_steps: int = 100,
        seed: int = 0,
    ) -> Recalls:
        """What `recall` gives for each cue, on all cores and without the traces."""
        side, cues = self._cue(x, y, many=True)
        return self.run_many(side, cues, self._method(method), max_steps, seed)

    def energy(self, x: Any, y: Any) -> float:
        """E(x, y). Under pseudoinverse learning it is the energy of the step from x to y."""
        xs, ys = self.layers["x"].read(x, many=False), self.layers["y"].read(y, many=False)
        return float(energy_value(*self.energy_logs(xs, ys))[0])


class Hopfield(Memory):
    """One layer with energy −½ Σ k(s, xᵢ)², descended by single flips from the probe."""

    def __init__(self, kernel: VectorKernel | None = None) -> None:
        self.kernel = Linear() if kernel is None else kernel
        if not isinstance(self.kernel, VectorKernel):
            raise InputError("One layer needs a linear, polynomial, RBF or exponential kernel")
        super().__init__((self.kernel,), Hebbian())

    def fit(self, X: Any) -> Self:
        return self.store(coded_patterns(X, "X", self.kernel))

    def store(self, x: Array, names: Sequence[str] | None = None) -> Self:
        """`fit` for patterns that are already coded."""
        if len(x) == 0:
            raise InputError(EMPTY)
        kept = store(x.reshape(len(x), -1), squared(self.kernel.form()))
        self._layers = {"x": VectorLayer("x", x, kept)}
        self.names = names or [f"pattern {index + 1}" for index in range(len(x))]
        return self

    def recall(
        self, x: Any, method: str = "hill_climb", max_steps: int = 100, seed: int = 0
    ) -> Trace:
        """Descend from the probe `x`. `max_steps` counts sweeps."""
        return self.run("x", self.layers["x"].read(x, many=False)[0], method, max_steps, seed)

    def recall_many(
        self, x: Any, method: str = "hill_climb", max_steps: int = 100, seed: int = 0
    ) -> Recalls:
        return self.run_many("x", self.layers["x"].read(x, many=True), method, max_steps, seed)

    def energy(self, x: Any) -> float:
        return float(energy_value(*self.energy_logs(self.layers["x"].read(x, many=False), None))[0])


def _rule(learning: str | LearningRule) -> LearningRule:
    rules = {rule.model_fields["kind"].default: rule for rule in get_args(AnyLearning)}
    if isinstance(learning, LearningRule):
        return learning
    if learning not in rules:
        raise InputError(f"There is no learning rule {learning!r}: choose from {', '.join(rules)}")
    return rules[learning]()


def coded_patterns(given: Any, what: str, kernel: KernelLike) -> Any:
    """A user's patterns as a coded array of our own, or a list if a function compares them."""
    if isinstance(given, str) or not hasattr(given, "__len__"):
        raise InputError(f"{what}: expected a list or array of patterns")
    is_numeric = isinstance(given, np.ndarray) and given.dtype.kind in "biuf" and given.ndim > 1
    if not isinstance(kernel, VectorKernel) and not is_numeric:
        check_size(len(given), 1, what)
        return list(given)
    if len(given) == 0:
        raise InputError(EMPTY)
    if isinstance(given, np.ndarray):
        check_size(len(given), given[0].size, what)
    array = as_bipolar(given, what)
    if array.ndim < 2 or array.size == 0:
        raise InputError(
            f"{what}: the first axis counts patterns, and each needs at least one unit"
        )
    check_size(len(array), array[0].size, what)
    return array.copy()


def _layer(name: str, patterns: Any, kernel: KernelLike) -> Layer:
    if isinstance(kernel, VectorKernel):
        return VectorLayer(
            name, patterns, store(patterns.reshape(len(patterns), -1), kernel.form())
        )
    assert callable(kernel)
    return FunctionLayer(name, patterns, kernel)
