"""MAL recognition: accuracy against the number of stored letters and the amount of variation."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field, model_validator

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.display import Displayed, progress_bar
from bamstudio.core.errors import InputError
from bamstudio.core.settings import seed_setting, setting
from bamstudio.core.work import Progress, chunks, parallel_map, silent
from bamstudio.mal.baselines import nearest_blurred, nearest_by_direction, nearest_raw
from bamstudio.mal.network import MAL
from bamstudio.mal.presets import Elastic, Paper, Preset, presets
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.patterns.sets import LabelledData
from bamstudio.patterns.strokes import DEFAULT_GRID, MAX_GRID, MIN_GRID
from bamstudio.patterns.variations import SetName, named_variations, vary
from bamstudio.studies.handwriting import Handwriting
from bamstudio.studies.study import Reporter, Study, folder_setting, labelled_data

if TYPE_CHECKING:
    import pandas as pd

METHODS = {
    "hamming": "Raw Hamming",
    "blur": "Blur baseline",
    "paper": "MAL, paper",
    "elastic": "MAL, elastic (ours)",
}
_BASELINES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "hamming": lambda images, letters, classes: nearest_raw(images, letters),
    "blur": lambda images, letters, classes: nearest_blurred(images, letters),
    "direction": nearest_by_direction,
}
VARIATIONS = {name: name.capitalize() for name in get_args(SetName)} | {"anysize": "Any size"}
_TRIALS_PER_TASK = 13
_LetterCount = Annotated[int, Field(ge=1, le=len(ALPHABET))]


class RecognitionStudy(Study):
    """A study of how well MAL networks and simple baselines recognise the same distorted letters.

    Parameters
    ----------
    letter_counts, variations, trials, size, seed
        How many letters are stored, how the inputs vary, how many there are a point, and the grid.
    paper, elastic : Paper, Elastic
        Those presets' constants. Further presets run under their defaults.
    every_method : bool
        Add the direction baseline, `guided` and any other registered preset to the four `METHODS`.
    handwriting : bool
        Also store a few real examples of each class, and read others.
    folder : str
        The labelled folder that they come from, in place of the bundled digits.

    Examples
    --------
    >>> study = RecognitionStudy(letter_counts=[2], variations=["mild"], trials=2)
    >>> study.replace(every_method=True).run().accuracy.shape
    (6, 1, 1)
    """

    label: ClassVar[str] = "MAL recognition"
    question: ClassVar[str] = "Does settling on a landscape help to recognise distorted letters?"
    letter_counts: tuple[_LetterCount, ...] = setting(
        (2, 5, 10, 18, 26), "Letters stored", "Each number stores that many letters, from A on."
    )
    variations: tuple[SetName, ...] = setting(
        ("mild", "moderate", "strong", "warp", "anysize"),
        "Variations",
        "The distortions to try.",
        labels=VARIATIONS,
    )
    trials: int = setting(130, "Trials", "Inputs behind each point.", low=1, high=10_000)
    size: int = setting(DEFAULT_GRID, "Grid size", "Cells a side.", low=MIN_GRID, high=MAX_GRID)
    seed: int = seed_setting()
    paper: Paper = Field(default_factory=Paper, title="Constants of paper")
    elastic: Elastic = Field(default_factory=Elastic, title="Constants of elastic")
    every_method: bool = setting(
        False, "Further methods", "Also run the direction baseline, guided and any plug-in preset."
    )
    handwriting: bool = setting(
        False, "Handwriting", "Also store real examples from the data folder, and read others."
    )
    folder: str = folder_setting()
    kind: Literal["recognition"] = "recognition"

    @model_validator(mode="before")
    @classmethod
    def _folder_is_read(cls, fields: object) -> object:
        if isinstance(fields, dict) and fields.get("folder"):
            return {**fields, "handwriting": True}
        return fields

    def methods_run(self) -> dict[str, str]:
        """Return the label of each recognition method by name, in the order of a result's rows."""
        further = {"direction": "Direction baseline"} | {
            name: f"MAL, {name} (ours)" if kind.is_built_in() else f"MAL, {name}"
            for name, kind in presets().items()
            if name not in METHODS
        }
        return METHODS | further if self.every_method else METHODS

    def preset_of(self, method: str) -> Preset:
        """Return the MAL preset that a method uses, or the `paper` preset for a baseline."""
        kept = {"paper": self.paper, "elastic": self.elastic}
        return self.paper if method in _BASELINES else kept.get(method) or Preset.named(method)

    def run(
        self,
        progress: Progress | None = None,
        executor: Executor | None = None,
        *,
        so_far: "RecognitionResult | None" = None,
        data: LabelledData | None = None,
    ) -> "RecognitionResult":
        """Run the study and return its result. Any `data` is also tested, as handwriting."""
        with progress_bar(self.label, progress) as watch:
            return self._measure(watch, executor, so_far, data)

    def _measure(
        self,
        progress: Progress,
        executor: Executor | None,
        so_far: "RecognitionResult | None",
        data: LabelledData | None,
    ) -> "RecognitionResult":
        methods, shape = self.methods_run(), (len(self.variations), len(self.letter_counts))
        so_far = so_far if so_far and so_far.methods == methods else None
        answers = np.full(
            (len(methods), *shape, self.trials), so_far.answers if so_far else -1, np.int8
        )
        writing = so_far.handwriting if so_far else None
        if not writing and (self.handwriting or data):
            data = data or labelled_data(self.folder, self.seed)
            writing = Handwriting.of(data, self.size, self.trials, self.seed, progress)
        counts, images = (writing.counts, len(writing.images)) if writing else ((), 0)
        readings = np.full(
            (len(methods), len(counts), images), so_far.readings if so_far else -1, np.int8
        )
        tasks = [
            _Task(variation, count, trials)
            for variation, count in np.ndindex(shape)
            for trials in chunks(self.trials, _TRIALS_PER_TASK)
            if answers[0, variation, count, trials.start] < 0
        ] + [
            _Task(None, count, trials)
            for count in range(len(counts))
            for trials in chunks(images, _TRIALS_PER_TASK)
            if readings[0, count, trials.start] < 0
        ]

        def snapshot() -> RecognitionResult:
            done = frozen(answers.copy())
            return RecognitionResult(self, done, methods, writing, frozen(readings.copy()))

        report = Reporter(progress, snapshot)
        report(0.0)
        runners = [name if name in _BASELINES else self.preset_of(name) for name in methods]
        results = parallel_map(partial(_answer, self, runners, writing), tasks, executor)
        for done, (task, result) in enumerate(zip(tasks, results, strict=True), 1):
            target = readings if task.variation is None else answers[:, task.variation]
            target[:, task.stored, task.trials] = result
            report(done / len(tasks))
        return report.finish()

    def input(self, variation: SetName, letters: int, trial: int) -> Array:
        """Return the distorted letter that is shown in one trial, with this many letters stored."""
        number, letter = divmod(trial, letters)
        template = templates(self.size)[letter]
        return vary(template, named_variations()[variation], (self.seed, letter, number))


@dataclass(frozen=True, eq=False)
class RecognitionCase:
    """One trial of the recognition study, with the letters, input and preset to run it again."""

    letters: Array
    labels: tuple[str, ...]
    image: Array
    preset: Preset
    truth: str
    answer: str


@dataclass(frozen=True, eq=False)
class RecognitionResult(Displayed):
    """The answer that each method gave in each trial of a letter recognition study.

    `answers[method, variation, letter count, trial]` is a letter's index, or −1 if not done.
    With handwriting, `readings[method, examples stored, image]` is likewise the index of a class.
    """

    study: RecognitionStudy
    answers: Array
    methods: dict[str, str] = field(default_factory=METHODS.copy)
    handwriting: Handwriting | None = None
    readings: Array = field(default_factory=lambda: np.zeros((len(METHODS), 0, 0), np.int8))

    def __repr__(self) -> str:
        return f"<RecognitionResult: {', '.join(self.methods)}; accuracy {self.accuracy.shape}>"

    def to_frame(self) -> "pd.DataFrame":
        """Return a table of accuracy by method, set of inputs and number of examples stored."""
        import pandas as pd

        sets = [(str(name), self.study.letter_counts) for name in self.study.variations]
        shares = list(self.accuracy.swapaxes(0, 1))
        if self.handwriting:
            sets.append(("handwriting", self.handwriting.counts))
            shares.append(self.handwriting_accuracy)
        rows = [
            (method, name, count, share)
            for (name, counts), by_method in zip(sets, shares, strict=True)
            for method, by_count in zip(self.methods, by_method, strict=True)
            for count, share in zip(counts, by_count, strict=True)
        ]
        return pd.DataFrame(rows, columns=["method", "set", "stored", "accuracy"])

    @property
    def handwriting_accuracy(self) -> Array:
        """The share of handwritten images recognised, by method and number of examples stored."""
        truths = self.handwriting.truths if self.handwriting else 0
        right, done = (self.readings == truths).sum(axis=-1), (self.readings >= 0).sum(axis=-1)
        return np.where(done, right / np.maximum(done, 1), np.nan)

    def handwriting_case(self, method: str, examples: int) -> RecognitionCase:
        """Return the first handwritten image that a method misread, or else its first image."""
        writing = self.handwriting
        if not writing or examples not in writing.counts or method not in self.methods:
            raise InputError(f"The study has no point for {method} with {examples} examples")
        read = self.readings[list(self.methods).index(method), writing.counts.index(examples)]
        trial = int(np.argmax((read >= 0) & (read != writing.truths)))
        if read[trial] < 0:
            raise InputError("That point has not been run yet")
        (letters, classes), names = writing.stored(examples), writing.classes
        return RecognitionCase(
            letters,
            tuple(names[index] for index in classes),
            writing.images[trial],
            self.study.preset_of(method),
            names[writing.truths[trial]],
            names[read[trial]],
        )

    @property
    def truths(self) -> Array:
        """The index of the correct letter in each trial, as (letter counts, trials)."""
        return np.arange(self.study.trials) % np.array(self.study.letter_counts)[:, None]

    @property
    def trials_done(self) -> Array:
        return (self.answers >= 0).sum(axis=-1)

    @property
    def accuracy(self) -> Array:
        """The share of letters recognised rightly, as (methods, variations, letter counts)."""
        right, done = (self.answers == self.truths).sum(axis=-1), self.trials_done
        return np.where(done, right / np.maximum(done, 1), np.nan)

    def mistakes(self, method: str, variation: SetName, letters: int) -> Array:
        """Return the indices of the trials that a method got wrong, at one point of the study."""
        answers = self._answers(method, variation, letters)
        return np.flatnonzero((answers >= 0) & (answers != np.arange(len(answers)) % letters))

    def case(
        self, method: str, variation: SetName, letters: int, trial: int | None = None
    ) -> RecognitionCase:
        """Return one trial, ready to run again: by default the first mistake, if there is one."""
        answers, study = self._answers(method, variation, letters), self.study
        if trial is None:
            trial = int(next(iter(self.mistakes(method, variation, letters)), 0))
        if not 0 <= trial < len(answers) or answers[trial] < 0:
            raise InputError(f"Trial {trial} of that point has not been run yet")
        return RecognitionCase(
            templates(study.size)[:letters],
            tuple(ALPHABET[:letters]),
            frozen(study.input(variation, letters, trial)),
            study.preset_of(method),
            ALPHABET[trial % letters],
            ALPHABET[answers[trial]],
        )

    def _answers(self, method: str, variation: SetName, letters: int) -> Array:
        try:
            return self.answers[
                list(self.methods).index(method),
                self.study.variations.index(variation),
                self.study.letter_counts.index(letters),
            ]
        except ValueError:
            point = f"{method} on {variation} with {letters} letters"
            raise InputError(f"The study has no point for {point}") from None


class _Task(NamedTuple):
    variation: int | None  # None for handwriting
    stored: int  # the index of the number of letters, or of examples
    trials: slice


@lru_cache(maxsize=12)
def _network(preset: Preset, letters: bytes, size: int, classes: tuple[int, ...]) -> MAL:
    return MAL(preset).fit(np.frombuffer(letters, bool).reshape(-1, size, size), classes, silent)


def _answer(
    study: RecognitionStudy, methods: list[str | Preset], writing: Handwriting | None, task: _Task
) -> Array:
    """Run one batch of trials, and return the class that each method gives to each image."""
    if task.variation is None:
        assert writing is not None
        images = writing.images[task.trials]
        letters, classes = writing.stored(writing.counts[task.stored])
    else:
        variation, count = study.variations[task.variation], study.letter_counts[task.stored]
        trials = range(study.trials)[task.trials]
        images = np.array([study.input(variation, count, trial) for trial in trials])
        letters, classes = templates(study.size)[:count], np.arange(count)
    stored = letters.tobytes(), study.size, tuple(classes.tolist())
    winners = [
        _BASELINES[method](images, letters, classes)
        if isinstance(method, str)
        else _network(method, *stored).winners(images, silent)
        for method in methods
    ]
    return classes[winners]
