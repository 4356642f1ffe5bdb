"""The record of one settling, which can be replayed at any frame."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.display import Displayed
from bamstudio.core.errors import InputError
from bamstudio.mal.baselines import hamming
from bamstudio.mal.constants import Constants
from bamstudio.mal.landscape import Landscape, masses
from bamstudio.mal.moves import Moves
from bamstudio.mal.shapes import unlikeness
from bamstudio.patterns.strokes import ink_cells

By = Literal["particle", "sweep"]
_UNLIKE = 0.16  # an input that looks this unlike every stored letter is no good fit


class Physics(Protocol):
    """A preset's laws, for one input."""

    @property
    def threshold(self) -> float:
        """The force that a particle must pass to move."""

    def forces(self, positions: Array, sweep: int) -> Array:
        """GF, RF and BF on every particle, (particles, 3, 2)."""

    def reason(self, particle: int, positions: Array, sweep: int) -> str:
        """What the particle does on its turn, and why: the end of a sentence that starts "it"."""

    def landscape(self, sweep: int) -> Landscape: ...


@dataclass(frozen=True, eq=False)
class Frame:
    """The network after `move` moves, with sweep `sweep` (from 0) under way."""

    move: int
    sweep: int
    stage: str
    beta: float
    mover: int | None  # the particle that moves next
    positions: Array  # (particles, 2)
    state: Array  # the mass on each cell
    piles: Array  # for each particle, the mass on its cell
    forces: Array  # (particles, 3, 2)
    total: Array  # their sum F, (particles, 2)
    stretch: Array  # each bond's length in king's moves, less 1
    distances: Array  # Hamming distance to each stored letter
    landscape: Landscape

    def __repr__(self) -> str:
        return f"<Frame: sweep {self.sweep + 1}, after {self.move:,} moves>"


@dataclass(frozen=True, eq=False)
class Turn:
    """One particle's turn in a sweep: where it stood, what it felt and what it did."""

    particle: int
    sweep: int
    position: Array
    forces: Array  # (3, 2)
    total: Array
    step: Array  # (0, 0) if it stayed
    sentence: str
    threshold: float = 0.0

    def __repr__(self) -> str:
        return f"<Turn of particle {self.particle}: {self.sentence}>"


@dataclass(frozen=True, eq=False)
class Run(Displayed):
    """The moves of one input's particles, which are numbered in raster order.

    `betas`, `total_forces` (Σ|F|) and `stages` have one entry for each sweep. A preset that
    scores the letters gives `scores`, of which the lowest wins, and `trial`, the letter that this
    run ends on. One that holds a belief gives `beliefs`: a row a sweep, and a column a letter.
    """

    preset: Constants
    letters: Array
    labels: tuple[Any, ...]
    image: Array
    bonds: Array  # pairs of particles
    moves: Moves
    betas: Array
    total_forces: Array
    stages: tuple[str, ...]
    settled: bool  # False if the sweep limit stopped it
    physics: Physics
    scores: Array | None = None
    trial: int | None = None
    beliefs: Array | None = None
    poor: bool | None = None  # the input fits its letter badly; None leaves that to its looks
    poor_score: float | None = None  # where `scores` become poor, if they tell
    misfit: float = 0.0  # what `poor` goes by, if the scores do not tell

    def __repr__(self) -> str:
        fit = ", no good fit" * self.poor_fit
        counts = f"{len(self.start)} particles, {self.sweeps} sweeps, {self.last_frame():,} moves"
        return f"<MAL run under {self.preset.kind}: answer {self.answer!r}{fit}; {counts}>"

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                frozen(value)

    @property
    def sweeps(self) -> int:
        return len(self.betas)

    @cached_property
    def start(self) -> Array:
        return frozen(ink_cells(self.image))

    @cached_property
    def state(self) -> Array:
        """The mass on each cell at the end: the internal representation."""
        return frozen(masses(self._after(len(self.moves.particle)), len(self.image)))

    @cached_property
    def sweep_starts(self) -> Array:
        """The number of moves before each sweep, and then the total."""
        return frozen(np.searchsorted(self.moves.sweep, np.arange(self.sweeps + 1)))

    @cached_property
    def moves_per_sweep(self) -> Array:
        return frozen(np.diff(self.sweep_starts))

    @cached_property
    def distances_before(self) -> Array:
        return frozen(hamming(self.image, self.letters)[0])

    @cached_property
    def distances_after(self) -> Array:
        return frozen(hamming(self.state > 0, self.letters)[0])

    @cached_property
    def ranking(self) -> Array:
        """The stored letters' indices, best first: by Hamming distance after, or by score."""
        if self.scores is None:
            return frozen(np.argsort(self.distances_after, kind="stable"))
        return frozen(rank_scores(self.scores, self.distances_before))

    @property
    def winner(self) -> int:
        return int(self.ranking[0])

    @property
    def answer(self) -> Any:
        """The winner's label, or None for a blank input."""
        return self.labels[self.winner] if len(self.start) else None

    @cached_property
    def poor_fit(self) -> bool:
        """Whether the input is blank, or fits its letter too badly to trust the answer."""
        if not len(self.start):
            return True
        return unlikeness(self.image, self.letters) > _UNLIKE if self.poor is None else self.poor

    @property
    def warning(self) -> str:
        """A sentence on why the answer may mislead, or nothing."""
        if not len(self.start):
            return "The input is blank, so there is nothing to recognise."
        if self.poor_fit and self.trial not in (None, self.winner):
            return f"The input fits {self.labels[self.trial or 0]} poorly."
        if self.poor_fit:
            return f"There is no good fit: the input fits even the best, {self.answer}, poorly."
        return "" if self.settled else "The sweep limit came before the particles had settled."

    def last_frame(self, by: By = "particle") -> int:
        """Frames run from 0, the input, to this one, the settled state."""
        if by not in ("particle", "sweep"):
            raise InputError(f"by: expected 'particle' or 'sweep', not {by!r}")
        return self.sweeps if by == "sweep" else len(self.moves.particle)

    def positions(self, index: float, by: By = "particle") -> Array:
        """Each particle's (x, y). Between two frames, they glide."""
        whole, share = divmod(index, 1)
        here, there = (self._after(self._locate(int(whole) + ahead, by)[0]) for ahead in (0, 1))
        return here + share * (there - here)

    def frame(self, index: int, by: By = "particle") -> Frame:
        """All that there is to draw. An index out of range gives the first or last frame."""
        move, sweep = self._locate(index, by)
        positions = self._after(move)
        state, forces = masses(positions, len(self.image)), self.physics.forces(positions, sweep)
        lengths = np.abs(positions[self.bonds[:, 0]] - positions[self.bonds[:, 1]]).max(axis=1)
        return Frame(
            move=move,
            sweep=sweep,
            stage=self.stages[sweep],
            beta=float(self.betas[sweep]),
            mover=int(self.moves.particle[move]) if move < self.last_frame() else None,
            positions=positions,
            state=state,
            piles=state[positions[:, 1], positions[:, 0]],
            forces=forces,
            total=forces.sum(axis=1),
            stretch=lengths - 1,
            distances=hamming(state > 0, self.letters)[0],
            landscape=self.physics.landscape(sweep),
        )

    def explain(self, particle: int, index: int, by: By = "particle") -> Turn:
        """A particle's turn in the sweep under way at a frame."""
        if not 0 <= particle < len(self.start):
            raise InputError(f"There is no particle {particle} among {len(self.start)}")
        sweep = self._locate(index, by)[1]
        first, end = self.sweep_starts[sweep : sweep + 2]
        move = first + np.searchsorted(self.moves.particle[first:end], particle)
        moved = move < end and self.moves.particle[move] == particle
        positions = self._after(move)
        forces = self.physics.forces(positions, sweep)[particle]
        step = self.moves.step[move] if moved else np.zeros(2, np.int32)
        sentence = f"In sweep {sweep + 1} it {self.physics.reason(particle, positions, sweep)}."
        place, threshold = positions[particle], self.physics.threshold
        return Turn(particle, sweep, place, forces, forces.sum(0), step, sentence, threshold)

    def particles_near(self, x: float, y: float, index: float, by: By = "particle") -> Array:
        """The particles on the occupied cell nearest to a point, if one is within a cell of it."""
        gaps = np.hypot(*(self.positions(index, by) - (x, y)).T)
        return np.flatnonzero(gaps <= gaps.min(initial=1))

    def _locate(self, index: int, by: By) -> tuple[int, int]:
        """The moves done at a frame, and the sweep under way."""
        last = self.last_frame(by)
        index = min(max(index, 0), last)
        if index == last:
            return len(self.moves.particle), self.sweeps - 1
        if by == "sweep":
            return int(self.sweep_starts[index]), index
        return index, int(self.moves.sweep[index])

    def _after(self, moves: int) -> Array:
        movers, steps = self.moves.particle[:moves], self.moves.step[:moves]
        shifts = [np.bincount(movers, axis, len(self.start)) for axis in steps.T]
        return self.start + np.stack(shifts, axis=1).astype(np.int32)


def rank_scores(scores: Array, distances: Array) -> Array:
    """Letters by score. Those of one shape tie, and Hamming distance then decides."""
    return np.lexsort((distances, scores))
