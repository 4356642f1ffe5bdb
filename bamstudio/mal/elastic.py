"""The `elastic` preset: the input is tried on each letter's own landscape."""

from functools import cache
from typing import Any, ClassVar

import numpy as np

from bamstudio import mal
from bamstudio.core.arrays import Array
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, silent
from bamstudio.mal.baselines import hamming
from bamstudio.mal.constants import Force
from bamstudio.mal.course import friction_setting, reach_setting, walked
from bamstudio.mal.landscape import Landscape, valley
from bamstudio.mal.preset import FittedPreset, Preset, force_switches, sweep_limit
from bamstudio.mal.run import Run, rank_scores
from bamstudio.mal.shapes import centre_lines
from bamstudio.patterns.strokes import DEFAULT_GRID, ink_cells


class Elastic(Preset):
    """Ours, not the paper's: the input is tried on each letter's own landscape.

    Parameters
    ----------
    stiffness, rounds, ridge, friction, reach, speck, thinning, poor_score, max_sweeps, without
        The constants, each of which is described where it is declared below.

    Examples
    --------
    >>> Elastic(rounds=5).rounds
    5
    """

    label: ClassVar[str] = "elastic: ours, a trial each"
    main_settings: ClassVar[tuple[str, ...]] = ("stiffness", "friction")

    stiffness: float = setting(
        4.0, "Stiffness", "What squashing and leaning cost.", low=0, high=1000, slider=(0, 20)
    )
    rounds: int = setting(
        10, "Binding rounds", "How often the shape is fitted to each letter.", low=0, high=50
    )
    ridge: float = setting(
        2.0, "Reluctance", "Holds each fit near a plain change of size.", low=0.001, high=1000
    )
    friction: float = friction_setting()
    reach: float = reach_setting()
    speck: int = setting(
        2, "Speck size", "Separate marks of up to this many cells get no say.", low=0, high=20
    )
    thinning: bool = setting(True, "Centre lines", "Only the middle of a thick stroke gets a say.")
    poor_score: float = setting(
        2.0, "Poor score", "A score above this is no good fit.", low=0, high=1000
    )
    max_sweeps: int = sweep_limit()
    without: tuple[Force, ...] = force_switches()

    def fit(
        self,
        letters: Array,
        labels: tuple[Any, ...],
        progress: Progress = silent,
        compiled: bool = True,
    ) -> FittedPreset:
        return _Trials(self, letters, labels, compiled)


def fit_maps(
    shape: Array, letter: Array, ridge: float, maps: Array, work: object = None
) -> tuple[float, float]:
    """Fill `maps`: the first matches centre and size, and each other refits the one before.

    A shape is a row of x above a row of y, and a map takes the row (x, y, 1) to its aim.
    Returns the last map's mean squared gaps, and its distortion ‖M/s − I‖².
    """
    x, q, identity = shape.T, letter.T, np.eye(2)
    zoom = np.sqrt((q.var(axis=0).sum() + 1) / (x.var(axis=0).sum() + 1))
    matrix, offset = zoom * identity, q.mean(axis=0) - zoom * x.mean(axis=0)
    for done in range(len(maps)):
        maps[done, :2], maps[done, 2] = matrix, offset
        gaps = _squared_gaps(x @ matrix + offset, q)
        cell_of, particle_of = (
            (gaps <= gaps.min(axis, keepdims=True) + mal.elastic_loops.TINY).argmax(axis)
            for axis in (1, 0)
        )
        starts, goals = np.r_[x, x[particle_of]], np.r_[q[cell_of], q]
        arms = (starts - starts.mean(axis=0)).T / len(starts)
        matrix = np.linalg.solve(
            arms @ starts + ridge * identity, arms @ goals + ridge * zoom * identity
        )
        offset = goals.mean(axis=0) - starts.mean(axis=0) @ matrix
    last = maps[-1, :2]
    return _both_ways(gaps), np.square(last / max(np.trace(last) / 2, 0.1) - identity).sum()


def _squared_gaps(points: Array, others: Array) -> Array:
    return np.square(points[:, None] - others).sum(axis=2)


def _both_ways(gaps: Array) -> float:
    return gaps.min(axis=0).mean() + gaps.min(axis=1).mean()


class _Trials(FittedPreset):
    def __init__(
        self, preset: Elastic, letters: Array, labels: tuple[Any, ...], compiled: bool
    ) -> None:
        self.preset, self.letters, self.labels, self.compiled = preset, letters, labels, compiled
        self._shapes = [self._shape(letter) for letter in letters]
        self._fits = not {"gravity", "binding"} & set(preset.without)  # fitting takes both

    def landscape(self, claimed: Array | None = None) -> Landscape:
        """The first claimed letter's own landscape, or else the first stored one's."""
        return valley(self.letters[0 if claimed is None else claimed[0]])

    def costs(self, image: Array) -> Array:
        return self._try_all(image)[1]

    def winner(self, image: Array) -> int:
        return int(self._try_all(image)[0][0])

    def run(self, image: Array, claimed: Array | None = None) -> Run:
        """The trial of the best letter, or of the best among those claimed."""
        ranking, scores, maps = self._try_all(image)
        trial = int(ranking[0] if claimed is None else ranking[np.isin(ranking, claimed)][0])
        aims = ink_cells(image) @ maps[trial, :, :2] + maps[trial, :, 2:]
        ground = cache(lambda: valley(self.letters[trial]))
        limit = self.preset.poor_score
        verdict: dict[str, Any] = {"scores": scores, "poor_score": limit}
        verdict["poor"] = bool(scores[trial] > limit)
        return walked(self, image, trial, aims, None, lambda stage: ground(), **verdict)

    def fit_of(self, run: Run, claimed: Array) -> tuple[float, str]:
        assert run.scores is not None
        score = float(run.scores[run.trial])
        return 1 / (1 + score), f"its trial scores {score:.2f}, where 0 is perfect"

    def _shape(self, image: Array) -> Array:
        lines = centre_lines(image, self.preset.speck, self.preset.thinning)
        return np.ascontiguousarray(ink_cells(lines).T, float)

    def _try_all(self, image: Array) -> tuple[Array, Array, Array]:
        """The ranking of the letters, their scores and their maps."""
        shape, preset = self._shape(image), self.preset
        # Gaps grow with the grid, but on a small one they cannot shrink below a cell's rounding.
        area = max(len(image) / DEFAULT_GRID, 1) ** 2
        scores = np.full(len(self.letters), np.inf)
        maps = np.zeros((len(self.letters), (preset.rounds + 1) * self._fits, 3, 2))
        pairs = np.zeros((2, image.size), np.int64)
        work = mal.elastic_loops.ElasticBuffers(np.empty_like(shape), np.empty(image.size), *pairs)
        fit = mal.elastic_loops.fit_maps if self.compiled else fit_maps
        for index, letter in enumerate(self._shapes if shape.size else ()):
            if self._fits:
                gap, distortion = fit(shape, letter, preset.ridge * area, maps[index], work)
            else:
                gap, distortion = _both_ways(_squared_gaps(shape.T, letter.T)), 0
            scores[index] = gap / area + preset.stiffness * distortion
        scores = np.abs(scores.round(9))  # so that equal shapes tie
        return rank_scores(scores, hamming(image, self.letters)[0]), scores, maps
