"""The `elastic` preset: the input is tried on each letter's own landscape."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.mal import elastic_loops as loops
from bamstudio.mal.baselines import hamming
from bamstudio.mal.landscape import Landscape, compass, masses, to_nearest, valley
from bamstudio.mal.presets import Elastic
from bamstudio.mal.run import Moves, Run, rank_scores
from bamstudio.patterns.strokes import DEFAULT_GRID, ink_cells, neighbour_pairs
from bamstudio.patterns.thinning import thin


def leading_cells(image: Array, preset: Elastic) -> Array:
    """The ink that has a say in the fit: centre lines, less specks unless they are most of it."""
    from scipy.ndimage import label

    lines = thin(image) if preset.thinning else image
    pieces = label(lines, np.ones((3, 3)))[0]
    large = lines & (np.bincount(pieces.ravel())[pieces] > preset.speck)
    return large if 2 * large.sum() >= lines.sum() else lines


class ElasticModel:
    """Stored letters to try inputs on. Images are bool grids of the right size."""

    def __init__(self, preset: Elastic, letters: Array, labels: tuple[Any, ...]) -> None:
        self.preset, self.letters, self.labels = preset, letters, labels
        self._shapes = [self._shape(letter) for letter in letters]
        self._landscapes: dict[int, Landscape] = {}
        offsets = _offsets_within(preset.reach)
        self._grounds = [
            loops.Ground(letter, to_nearest(letter), offsets, preset.friction) for letter in letters
        ]

    def landscape(self, claimed: Array | None = None) -> Landscape:
        """The first claimed letter's own landscape, or else the first stored one's."""
        letter = 0 if claimed is None else int(claimed[0])
        if letter not in self._landscapes:
            self._landscapes[letter] = valley(self.letters[letter])
        return self._landscapes[letter]

    def state(self, image: Array) -> Array:
        return self.run(image).state

    def winner(self, image: Array) -> int:
        return int(self._try_all(image)[0][0])

    def run(self, image: Array, claimed: Array | None = None) -> Run:
        """The trial of the best letter, or of the best among those claimed."""
        ranking, scores, maps = self._try_all(image)
        trial = int(ranking[0] if claimed is None else ranking[np.isin(ranking, claimed)][0])
        ground, start, limit = self._grounds[trial], ink_cells(image), self.preset.max_sweeps
        stages, totals = np.empty(limit, np.int64), np.empty(limit)
        record, mass = Moves.room_for(len(start) * limit), masses(start, len(image))
        sweeps, count, settled = loops.settle(
            ground, maps[trial], start, start.copy(), mass, stages, totals, record
        )
        stages = stages[:sweeps]
        bound = stages <= self.preset.rounds
        landscape = self.landscape(np.array([trial]))
        return Run(
            self.preset,
            self.letters,
            self.labels,
            image,
            neighbour_pairs(image),
            record.first(count),
            bound.astype(float),
            totals[:sweeps],
            tuple(np.select([stages == 0, bound], ["gather", "bind"], "release").tolist()),
            settled,
            _Physics(ground, maps[trial], stages, start, landscape),
            scores,
            trial,
        )

    def _shape(self, image: Array) -> Array:
        return np.ascontiguousarray(ink_cells(leading_cells(image, self.preset)).T, float)

    def _try_all(self, image: Array) -> tuple[Array, Array, Array]:
        """The ranking of the letters, their scores and their maps."""
        shape = self._shape(image)
        # Gaps grow with the grid, but on a small one they cannot shrink below a cell's rounding.
        area = max(len(image) / DEFAULT_GRID, 1) ** 2
        scores = np.full(len(self.letters), np.inf)
        maps = np.zeros((len(self.letters), self.preset.rounds + 1, 3, 2))
        pairs = np.zeros((2, image.size), np.int64)
        work = loops.Scratch(np.empty_like(shape), np.empty(image.size), *pairs)
        for index, letter in enumerate(self._shapes if shape.size else ()):
            ridge = self.preset.ridge * area
            gap, distortion = loops.fit_maps(shape, letter, ridge, maps[index], work)
            scores[index] = gap / area + self.preset.stiffness * distortion
        scores = np.abs(scores.round(9))  # so that equal shapes tie
        return rank_scores(scores, hamming(image, self.letters)[0]), scores, maps


def _offsets_within(reach: float) -> Array:
    """Nearest first, and in raster order among equals."""
    side = 2 * int(reach) + 1
    offsets = ink_cells(np.ones((side, side), bool)) - int(reach)
    lengths = np.square(offsets).sum(axis=1)
    return offsets[np.argsort(lengths, kind="stable")[: (lengths <= reach**2).sum()]]


@dataclass(frozen=True, eq=False)
class _Physics:
    ground: loops.Ground
    maps: Array
    stages: Array
    start: Array
    valley: Landscape

    def forces(self, positions: Array, sweep: int) -> Array:
        forces, mass = np.empty((len(positions), 3, 2)), masses(positions, len(self.ground.ink))
        stage = self.stages[sweep]
        loops.all_forces(self.ground, self.maps, stage, self.start, positions, mass, forces)
        return forces

    def landscape(self, sweep: int) -> Landscape:
        return self.valley

    def reason(self, particle: int, positions: Array, sweep: int) -> str:
        gravity, resistance, binding = self.forces(positions, sweep)[particle]
        step = np.array([loops.sign(force) for force in gravity + resistance + binding])
        stage, (x, y) = self.stages[sweep], positions[particle]
        mass = masses(positions, len(self.ground.ink))
        if stage == 0:
            goal = "its place once the shape has the letter's centre and size"
        elif stage < len(self.maps):
            goal = "its place in the shape as fitted to the letter"
        elif loops.vacancy(self.ground, mass, x, y) >= 0:
            goal = "a vacant cell of the letter"
        elif not self.ground.ink[y, x]:
            goal = "the nearest cell of the letter"
        elif mass[y, x] == 1:
            return "stays: it is alone on a cell of the letter"
        else:
            return "stays: it shares a cell of the letter, and no vacant one is within reach"
        away = f"{np.hypot(*(gravity + binding)):.1f} cells"
        if step.any():
            return f"moves {compass(step)}: it is {away} from {goal}"
        return f"stays: it is only {away} from {goal}, so resistance cancels the pull"
