"""The `paper` preset: particles on one learned landscape."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.work import Progress
from bamstudio.mal import paper_loops as loops
from bamstudio.mal.baselines import nearest_raw
from bamstudio.mal.landscape import STEPS, Landscape, compass, masses, valley
from bamstudio.mal.learning import learn
from bamstudio.mal.presets import Paper
from bamstudio.mal.run import Moves, Run
from bamstudio.patterns.strokes import ink_cells, neighbour_pairs

_CLAIM_FLOOR = 0.01


class PaperModel:
    """Stored letters and their learned slopes. Images are bool grids of the right size."""

    def __init__(
        self, preset: Paper, letters: Array, labels: tuple[Any, ...], progress: Progress
    ) -> None:
        self.preset, self.letters, self.labels = preset, letters, labels
        self.learning = learn(letters, preset, progress)
        self._plain = self.learning.landscapes[-1]
        self._plain_laws = self._laws_on(self._plain)

    def landscape(self, claimed: Array | None = None) -> Landscape:
        """With letters claimed, G is 1 on their cells and falls off as a Gaussian around them."""
        if claimed is None:
            return self._plain
        heights = valley(self.letters[claimed].max(axis=0)).heights
        return replace(self._plain, grouping=np.exp(-heights / self.preset.claim_width**2))

    def state(self, image: Array) -> Array:
        at = ink_cells(image)
        laws = _bonded(self._plain_laws, neighbour_pairs(image, self.preset.delta), len(at))
        loops.settle(laws, at, np.empty(self.preset.max_sweeps), Moves.room_for(0))
        return masses(at, len(image))

    def winner(self, image: Array) -> int:
        return int(nearest_raw(self.state(image) > 0, self.letters)[0])

    def run(self, image: Array, claimed: Array | None = None) -> Run:
        at, bonds = ink_cells(image), neighbour_pairs(image, self.preset.delta)
        landscape = self.landscape(claimed)
        laws = self._plain_laws if claimed is None else self._laws_on(landscape)
        laws = _bonded(laws, bonds, len(at))
        totals = np.empty(self.preset.max_sweeps)
        record = Moves.room_for(len(at) * len(totals))
        sweeps, count, settled = loops.settle(laws, at, totals, record)
        betas = laws.betas[:sweeps]
        return Run(
            self.preset,
            self.letters,
            self.labels,
            image,
            bonds,
            record.first(count),
            betas,
            totals[:sweeps],
            tuple("bind" if beta else "release" for beta in betas),
            settled,
            _Physics(laws, self._plain, landscape),
        )

    def _laws_on(self, landscape: Landscape) -> loops.Laws:
        """The laws, as yet without bonds."""
        paper, plain = self.preset, self._plain
        pull = np.stack([plain.downhill, landscape.downhill - plain.downhill])
        grouping = np.stack([plain.grouping, landscape.grouping - plain.grouping])
        sweeps = np.arange(paper.max_sweeps + 1)
        betas = paper.beta * paper.beta_decay**sweeps
        claims = (landscape is not plain) * paper.claim_decay**sweeps
        return loops.Laws(
            paper.alpha * pull,
            paper.gamma * paper.kappa * grouping,
            np.empty(0),
            np.empty(0),
            np.where(betas < paper.beta_floor, 0, betas),
            np.where(claims < _CLAIM_FLOOR, 0, claims),
            paper.phi,
        )


def _bonded(laws: loops.Laws, bonds: Array, particles: int) -> loops.Laws:
    first, partners = loops.partner_lists(bonds, particles)
    return laws._replace(first=first, partners=partners)


@dataclass(frozen=True, eq=False)
class _Physics:
    laws: loops.Laws
    plain: Landscape
    claimed: Landscape

    def forces(self, positions: Array, sweep: int) -> Array:
        forces = np.empty((len(positions), 3, 2))
        loops.all_forces(self.laws, positions, sweep, forces)
        return forces

    def landscape(self, sweep: int) -> Landscape:
        claim, plain = self.laws.claims[sweep], self.plain.grouping
        if claim in (0, 1):
            return self.claimed if claim else self.plain
        return replace(self.plain, grouping=plain + claim * (self.claimed.grouping - plain))

    def reason(self, particle: int, positions: Array, sweep: int) -> str:
        verdict, way, strength, push, back, parts = loops.decide(
            self.laws, positions, particle, sweep
        )
        gravity, resistance, binding = np.reshape(parts, (3, 2))
        if verdict == loops.TOO_WEAK:
            if np.allclose(parts, 0, atol=1e-6):
                return "stays: the ground is level here, and no bond pulls"
            if np.allclose([gravity + resistance, binding], 0):
                return "stays: resistance cancels gravity, and no bond pulls"
            return f"stays: the force of {strength:.3f} does not pass φ = {self.laws.phi:g}"
        heading = compass(STEPS[way])
        if verdict == loops.AT_EDGE:
            return f"stays: the force points {heading}, off the grid"
        if verdict == loops.PUSHED_BACK:
            return (
                f"stays: it is pushed {heading} with {push:.3f}, "
                f"but that cell would push it back with {back:.3f}"
            )
        bonds_lead = binding @ STEPS[way] > (gravity + resistance) @ STEPS[way]
        against = f"beats the push back of {back:.3f}" if back > 5e-4 else "meets no push back"
        return (
            f"moves {heading}, led by {'its bonds' if bonds_lead else 'gravity'}: "
            f"the push of {push:.3f} {against}"
        )
