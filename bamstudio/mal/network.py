"""The Moving Around Landscape network of Wang and Bell."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bamstudio.core.arrays import Array, frozen, label_array
from bamstudio.core.errors import InputError, shape_text
from bamstudio.core.limits import check_size
from bamstudio.core.work import Progress, chunks, parallel_map, silent
from bamstudio.mal.elastic import ElasticModel
from bamstudio.mal.landscape import Landscape
from bamstudio.mal.learning import SlopeLearning
from bamstudio.mal.paper import PaperModel
from bamstudio.mal.presets import Paper, Preset, as_preset
from bamstudio.mal.run import Run
from bamstudio.patterns.coding import as_bipolar
from bamstudio.patterns.strokes import check_grid

MAX_LETTERS = 200
_INK_PER_CHUNK = 800


@dataclass(frozen=True, eq=False)
class Verification:
    """How well an input fits a claimed letter, from 0 to 1, with the run and a sentence."""

    claim: Any
    fit: float
    sentence: str
    run: Run


class MAL:
    """A network whose `preset` is "paper", "elastic" or their settings; keywords change constants.

    Images are square, 8 to 64 cells a side, and each value above 0 is a particle.
    """

    def __init__(self, preset: str | Preset = "paper", **constants: Any) -> None:
        self.preset = as_preset(preset, **constants)
        self._fitted: PaperModel | ElasticModel | None = None

    def __repr__(self) -> str:
        return f"MAL({self.preset!r})"

    def fit(
        self, images: ArrayLike, labels: Iterable[Any] | None = None, progress: Progress = silent
    ) -> Self:
        """Store the letters; several may share a label. `progress` gets the learning so far."""
        letters = as_bipolar(images, "Stored letters") > 0
        if letters.ndim != 3 or not len(letters) or letters.shape[1] != letters.shape[2]:
            raise InputError(
                f"Stored letters: expected count×size×size, not {shape_text(letters.shape)}"
            )
        check_grid(letters.shape[1])
        if len(letters) > MAX_LETTERS:
            raise InputError(f"Stored letters: {len(letters):,} is past the limit of {MAX_LETTERS}")
        if labels is not None and not isinstance(labels, Iterable):
            raise InputError("labels: expected a list with one label for each letter")
        listed = labels.tolist() if isinstance(labels, np.ndarray) else labels
        names = tuple(range(len(letters)) if listed is None else listed)
        if len(names) != len(letters):
            raise InputError(f"There are {len(letters)} stored letters but {len(names)} labels")
        for name, letter in zip(names, letters, strict=True):
            if not letter.any():
                raise InputError(f"Stored letters: {name} is blank")
        letters = frozen(np.ascontiguousarray(letters))
        if isinstance(self.preset, Paper):
            self._fitted = PaperModel(self.preset, letters, names, progress)
        else:
            self._fitted = ElasticModel(self.preset, letters, names)
        return self

    @property
    def letters(self) -> Array:
        return self._model.letters

    @property
    def labels(self) -> tuple[Any, ...]:
        return self._model.labels

    @property
    def learning(self) -> SlopeLearning | None:
        """How the slopes were learned; None under `elastic`, which learns nothing."""
        return self._model.learning if isinstance(self._model, PaperModel) else None

    def landscape(self, claim: Any = None) -> Landscape:
        """The learned landscape, with G pre-set by any claim; under `elastic`, one letter's own."""
        return self._model.landscape(None if claim is None else self._claimed(claim))

    def settle(self, image: ArrayLike) -> Run:
        """Let one image's particles move until they rest."""
        return self._model.run(self._ink(image, batch=False))

    def trial(self, image: ArrayLike, letter: int) -> Run:
        """The run that favours the stored letter with this index, as `verify` does a label."""
        if not 0 <= letter < len(self.letters):
            raise InputError(f"There is no stored letter {letter} among {len(self.letters)}")
        return self._model.run(self._ink(image, batch=False), np.array([letter]))

    def verify(self, image: ArrayLike, claim: Any) -> Verification:
        """Settle with a label claimed: G pre-set from it, or under `elastic` in its trial.

        The fit is the share of ink that settled state and letter have in common, or 1/(1 + score).
        """
        claimed = self._claimed(claim)
        run = self._model.run(self._ink(image, batch=False), claimed)
        if not len(run.start):
            return Verification(claim, 0.0, run.warning, run)
        if run.scores is None:
            fit = overlap(run.state > 0, self.letters[claimed])
            basis = "that share of the ink is common to the settled input and the letter"
        else:
            score = float(run.scores[run.trial])
            fit, basis = 1 / (1 + score), f"its trial scores {score:.2f}, where 0 is perfect"
        return Verification(claim, fit, f"The input fits {claim} by {fit:.0%}: {basis}.", run)

    def transform(self, images: ArrayLike, progress: Progress = silent) -> Array:
        """Each image's settled state: its internal representation."""
        ink = self._ink(images, batch=True)
        return _each(self._model.state, ink, np.empty(ink.shape, np.int32), progress)

    def winners(self, images: ArrayLike, progress: Progress = silent) -> Array:
        """The index of the stored letter that each image is taken for."""
        ink = self._ink(images, batch=True)
        return _each(self._model.winner, ink, np.empty(len(ink), int), progress)

    def predict(self, images: ArrayLike, progress: Progress = silent) -> Array:
        """Each image's label. A blank one gets that of the letter with least ink."""
        return label_array(self.labels)[self.winners(images, progress)]

    @property
    def _model(self) -> PaperModel | ElasticModel:
        if self._fitted is None:
            raise InputError("The network has no stored letters: call fit first")
        return self._fitted

    def _claimed(self, claim: Any) -> Array:
        claimed = np.flatnonzero([label == claim for label in self.labels])
        if not len(claimed):
            raise InputError(f"No stored letter has the label {claim!r}")
        return claimed

    def _ink(self, images: ArrayLike, *, batch: bool) -> Array:
        grid, what = self.letters.shape[1:], "Images" if batch else "Image"
        values = as_bipolar(images, what, allow_unknown=True)
        if values.shape[batch:] != grid:
            raise InputError(
                f"{what}: expected {'count×' * batch}{shape_text(grid)} to match the stored "
                f"letters, not {shape_text(values.shape)}"
            )
        check_size(len(values) if batch else 1, grid[0] ** 2, what)
        return values > 0


def overlap(image: Array, letters: Array) -> float:
    """The cells inked in both over those inked in either, for the letter that does best."""
    return float(((letters & image).sum(axis=(1, 2)) / (letters | image).sum(axis=(1, 2))).max())


def _each(function: Callable[[Array], Any], ink: Array, out: Array, progress: Progress) -> Array:
    heaviest = int(ink.sum(axis=(1, 2)).max(initial=1))
    parts = chunks(len(ink), max(1, _INK_PER_CHUNK // heaviest))
    results = parallel_map(lambda part: [function(image) for image in ink[part]], parts)
    for part, result in zip(parts, results, strict=True):
        out[part] = result
        progress(part.stop / len(ink))
    return out
