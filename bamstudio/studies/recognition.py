"""MAL recognition: accuracy against the number of stored letters and the amount of variation."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Annotated, ClassVar, Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.settings import seed_setting, setting
from bamstudio.core.work import Progress, chunks, parallel_map, silent
from bamstudio.mal.baselines import nearest_blurred, nearest_raw
from bamstudio.mal.network import MAL
from bamstudio.mal.presets import Elastic, Paper, Preset
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.patterns.strokes import DEFAULT_GRID, MAX_GRID, MIN_GRID
from bamstudio.patterns.variations import SetName, named_variations, vary
from bamstudio.studies.study import Reporter, Study

METHODS = {
    "hamming": "Raw Hamming",
    "blur": "Blur baseline",
    "paper": "MAL, paper",
    "elastic": "MAL, elastic (ours)",
}
VARIATIONS = {name: name.capitalize() for name in get_args(SetName)} | {"anysize": "Any size"}
_TRIALS_PER_TASK = 13
_LetterCount = Annotated[int, Field(ge=1, le=len(ALPHABET))]


class RecognitionStudy(Study):
    """Every method sees the same inputs, and those take the stored letters in turn."""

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
    kind: Literal["recognition"] = "recognition"

    def run(
        self,
        progress: Progress = silent,
        executor: Executor | None = None,
        *,
        so_far: "RecognitionResult | None" = None,
    ) -> "RecognitionResult":
        shape = (len(self.variations), len(self.letter_counts))
        answers = np.full(
            (len(METHODS), *shape, self.trials), so_far.answers if so_far else -1, np.int8
        )
        tasks = [
            _Task(variation, count, trials)
            for variation, count in np.ndindex(shape)
            for trials in chunks(self.trials, _TRIALS_PER_TASK)
            if answers[0, variation, count, trials.start] < 0
        ]
        report = Reporter(progress, lambda: RecognitionResult(self, frozen(answers.copy())))
        report(0.0)
        results = parallel_map(partial(_answer, self), tasks, executor)
        for done, (task, result) in enumerate(zip(tasks, results, strict=True), 1):
            answers[:, *task] = result
            report(done / len(tasks))
        return report.finish()

    def input(self, variation: SetName, letters: int, trial: int) -> Array:
        """The image of one trial with this many letters stored."""
        number, letter = divmod(trial, letters)
        template = templates(self.size)[letter]
        return vary(template, named_variations()[variation], (self.seed, letter, number))


@dataclass(frozen=True, eq=False)
class RecognitionCase:
    """One trial, ready to open. A baseline's case comes with the `paper` preset."""

    letters: Array
    labels: tuple[str, ...]
    image: Array
    preset: Preset
    truth: str
    answer: str


@dataclass(frozen=True, eq=False)
class RecognitionResult:
    """`answers[method, variation, letter count, trial]` is a letter's index, or −1 if not done."""

    study: RecognitionStudy
    answers: Array

    @property
    def truths(self) -> Array:
        """The right answers, (letter counts, trials)."""
        return np.arange(self.study.trials) % np.array(self.study.letter_counts)[:, None]

    @property
    def trials_done(self) -> Array:
        return (self.answers >= 0).sum(axis=-1)

    @property
    def accuracy(self) -> Array:
        """The share right, (methods, variations, letter counts), in the order of `METHODS`."""
        right, done = (self.answers == self.truths).sum(axis=-1), self.trials_done
        return np.where(done, right / np.maximum(done, 1), np.nan)

    def mistakes(self, method: str, variation: SetName, letters: int) -> Array:
        """The trials behind a point that went wrong."""
        answers = self._answers(method, variation, letters)
        return np.flatnonzero((answers >= 0) & (answers != np.arange(len(answers)) % letters))

    def case(
        self, method: str, variation: SetName, letters: int, trial: int | None = None
    ) -> RecognitionCase:
        """A trial behind a point: by default its first mistake, or else its first trial."""
        answers, study = self._answers(method, variation, letters), self.study
        if trial is None:
            trial = int(next(iter(self.mistakes(method, variation, letters)), 0))
        if not 0 <= trial < len(answers) or answers[trial] < 0:
            raise InputError(f"Trial {trial} of that point has not been run yet")
        return RecognitionCase(
            templates(study.size)[:letters],
            tuple(ALPHABET[:letters]),
            frozen(study.input(variation, letters, trial)),
            study.elastic if method == "elastic" else study.paper,
            ALPHABET[trial % letters],
            ALPHABET[answers[trial]],
        )

    def _answers(self, method: str, variation: SetName, letters: int) -> Array:
        try:
            return self.answers[
                list(METHODS).index(method),
                self.study.variations.index(variation),
                self.study.letter_counts.index(letters),
            ]
        except ValueError:
            point = f"{method} on {variation} with {letters} letters"
            raise InputError(f"The study has no point for {point}") from None


class _Task(NamedTuple):
    variation: int
    letter_count: int
    trials: slice


@lru_cache(maxsize=8)
def _network(preset: Preset, size: int, letters: int) -> MAL:
    return MAL(preset).fit(templates(size)[:letters])


def _answer(study: RecognitionStudy, task: _Task) -> Array:
    """Each method's answers to some trials of one point."""
    variation, count = study.variations[task.variation], study.letter_counts[task.letter_count]
    trials = range(study.trials)[task.trials]
    images = np.array([study.input(variation, count, trial) for trial in trials])
    letters = templates(study.size)[:count]
    networks = (_network(preset, study.size, count) for preset in (study.paper, study.elastic))
    return np.array(
        [nearest_raw(images, letters), nearest_blurred(images, letters)]
        + [network.winners(images) for network in networks]
    )
