"""The landscape with its particles, at any moment of a run."""

from collections.abc import Collection
from functools import lru_cache, partial

import numpy as np

from bamstudio.charts.data import Label, Plot, Series, shortened
from bamstudio.charts.mal.ground import (
    FORCES,
    arrow_paths,
    grouping_squares,
    slope_arrows,
    softened,
    strokes,
    terrain,
)
from bamstudio.core.arrays import Array
from bamstudio.mal.run import By, Frame, Run

_DASHES = {"rf": "dotted", "bf": "dashed"}  # so that colour alone need not tell the forces apart
_BONDS = (
    ("Bonds", "muted", 1.0),
    ("+1 cell", "purple/80", 1.7),
    ("+2 or more", "purple", 3.0),
)
_LEAST_NUMBERED = 0.75  # a pile's mass is written on it if a cell is this many times the text


class LandscapeScene:
    """A position is a frame, or lies between two, where particles glide."""

    def __init__(self, run: Run, by: By, pale: bool = False) -> None:
        self.run, self.by = run, by
        self.last = run.last_frame(by)
        self.frame = lru_cache(4)(partial(run.frame, by=by))
        self.terrain = terrain(self.frame(0).landscape.heights, pale)
        # A view leaves alone the series that it has seen, so these are kept.
        self._slopes, self._grouping = lru_cache(2)(slope_arrows), lru_cache(2)(grouping_squares)
        ends = np.stack([run.moves.origin, run.moves.origin + run.moves.step], axis=1)
        codes = np.ravel_multi_index(tuple(ends.reshape(-1, 4).T), (len(run.image),) * 4)
        self._first_trodden = np.sort(np.unique(codes, return_index=True)[1])
        self._trails = ends[self._first_trodden]

    def seconds(self) -> Array:
        """How long each frame takes to reach the next. Sweeps in which nothing moves fly by."""
        if self.by == "particle":
            return np.full(self.last, min(0.15, 15 / max(self.last, 1)))
        busy = self.run.moves_per_sweep > 0
        return np.where(busy, min(0.6, 9 / max(busy.sum(), 1)), min(0.05, 3 / self.last))

    def sweeps_at(self, position: float) -> float:
        """How many sweeps are done at a position."""
        if self.by == "sweep":
            return position
        if position >= self.last:
            return self.run.sweeps
        sweep = self.frame(int(position)).sweep
        return sweep + (position - self.run.sweep_starts[sweep]) / self.run.moves_per_sweep[sweep]

    def position_at(self, sweeps: float) -> float:
        if self.by == "sweep":
            return sweeps
        return float(np.interp(sweeps, np.arange(self.run.sweeps + 1), self.run.sweep_starts))

    def plot(
        self,
        position: float,
        layers: Collection[str],
        cell: float,
        text: float = 13,
        chosen: int | None = None,
    ) -> Plot:
        """`cell` and `text` are the sizes in pixels of a cell and of the type."""
        index, share = int(position), position % 1
        now = self.frame(index)
        then = self.frame(index + 1) if share else now
        places = now.positions + share * (then.positions - now.positions)
        forces = now.forces + share * (then.forces - now.forces)
        pen = float(np.clip(cell / 13, 0.6, 2))
        series: list[Series] = []
        labels: tuple[Label, ...] = ()
        if "grouping" in layers and self.run.scores is None:
            series.append(self._grouping(now.landscape, cell))
        if "slopes" in layers:
            series.append(self._slopes(now.landscape))
        if chosen is not None:
            rings = ("text", 1.7), ("yellow", 1.45)
            x, y = places[[chosen]].T
            series += [Series("", x, y, c, "none", "circle", size=s * cell) for c, s in rings]
        if "trails" in layers:
            trodden = self._trails[: np.searchsorted(self._first_trodden, now.move)]
            under_way = np.stack([now.positions, places], 1)[(places != now.positions).any(1)]
            series.append(strokes("Trails", np.r_[trodden, under_way], "sky", 2 * pen))
        if "bonds" in layers:
            stretch = np.clip((now if share < 0.5 else then).stretch, 0, len(_BONDS) - 1)
            for level, (name, colour, width) in enumerate(_BONDS):
                paths = places[self.run.bonds[stretch == level]]
                series.append(strokes(name, paths, colour, width * pen))
        parts = [*forces.swapaxes(0, 1), forces.sum(axis=1)]
        for layer, vectors in zip(FORCES, parts, strict=True):
            if layer in layers:
                width = pen * (1.7 if layer == "sum" else 1.2)
                series.append(_force_arrows(layer, places, vectors, width))
        if "particles" in layers:
            particles, labels = _particles(now, then, places, cell, text)
            series.append(particles)
        return self.terrain.plot(self._title(), series, labels=labels)

    def _title(self) -> str:
        if self.run.trial is None:
            return ""
        name = shortened(str(self.run.labels[self.run.trial]), 14)
        return f"Trial on {name}, under our elastic extension"


def _force_arrows(layer: str, places: Array, forces: Array, width: float) -> Series:
    """They start at the particle's rim, or a weak force would hide beneath it."""
    vectors = softened(forces, 0.8, 2.5)
    paths = arrow_paths(places + softened(vectors, 1e3, 0.3), vectors, 0.36)
    data = dict(zip(("Column", "Row", "x part", "y part"), (*places.T, *forces.T), strict=True))
    name, colour = FORCES[layer]
    return strokes(name, paths, colour, width, dash=_DASHES.get(layer, "solid"), data=data)


def _particles(
    now: Frame, then: Frame, places: Array, cell: float, text: float
) -> tuple[Series, tuple[Label, ...]]:
    """A dot for each, and for a pile a larger one with its mass. One under way is in no pile."""
    resting = (now.positions == then.positions).all(axis=1)
    cells = now.positions[:, 0] + len(now.state) * now.positions[:, 1]
    counts = np.bincount(cells[resting], minlength=now.state.size)
    mass = np.where(resting, counts[cells], 1)
    numbered = cell >= _LEAST_NUMBERED * text
    pile = np.maximum(cell * np.minimum(0.78 + 0.12 * mass, 1.5), 1.25 * text * numbered)
    sizes = np.round(np.where(mass > 1, pile, 0.6 * cell))
    x, y = places.T
    data = {"Column": x, "Row": y, "Mass on the cell": mass}
    dots = Series("Particles", x, y, "ink", "none", "circle", size=np.maximum(sizes, 2), data=data)
    piles = np.flatnonzero(counts > 1).tolist() if numbered else []
    return dots, tuple(_pile_label(at, len(now.state), int(counts[at])) for at in piles)


@lru_cache(maxsize=2048)
def _pile_label(cell: int, size: int, mass: int) -> Label:
    return Label(cell % size, cell // size, str(mass), "paper")
