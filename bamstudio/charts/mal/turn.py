"""A diagram of the forces on one MAL particle when it is updated."""

import numpy as np

from bamstudio.charts.data import Plot, Series
from bamstudio.charts.mal.ground import FORCES, arrow_paths, strokes
from bamstudio.mal.run import Run, Turn, decimals

_EARLY_SWEEPS = 16  # later on, most forces are weak


def clearest_turn(run: Run) -> tuple[int, int] | None:
    """Return the particle and sweep whose move best shows three distinct forces, or None."""
    moves = run.moves
    if not len(moves.particle):
        return None
    sizes = np.linalg.norm(moves.forces, axis=2)
    (gx, gy), (bx, by) = moves.forces[:, 0].T, moves.forces[:, 2].T
    apart = np.abs(gx * by - gy * bx) / (sizes[:, 0] * sizes[:, 2] + 1e-9)
    left = np.linalg.norm(moves.forces[:, 0] + moves.forces[:, 1], axis=1)
    evenness = np.sqrt(sizes[:, 1] * sizes[:, 2]) * np.minimum(sizes[:, 0], sizes[:, 2])
    evenness /= np.square(sizes.max(axis=1)) + 1e-9
    early = (moves.sweep < _EARLY_SWEEPS) * np.where(moves.sweep, 1, 0.5)
    best = np.argmax((evenness + 0.01) * (apart + 0.2) * (left > 0.3 * sizes[:, 0]) * early)
    return int(moves.particle[best]), int(moves.sweep[best])


def force_diagram(turn: Turn) -> Plot:
    """Return a scale diagram of a particle's three forces tip to tail, their sum and threshold."""
    threshold, corners = (
        turn.working.threshold,
        np.r_[np.zeros((1, 2)), np.cumsum(turn.forces, axis=0)],
    )
    tails, vectors = np.r_[corners[:3], corners[:1]], np.r_[turn.forces, turn.total[None]]
    outline = np.r_[corners, threshold * np.array([[1, 1], [-1, -1]])]
    span, sizes = max(float(np.ptp(outline, axis=0).max()), 0.1), np.hypot(*vectors.T)
    across = vectors[:, ::-1] * (1, -1) / np.maximum(sizes, 1e-12)[:, None]
    length, breadth = np.linalg.svd(corners, compute_uv=False)
    if breadth < 0.08 * length:  # collinear arrows would hide each other, so offset them
        tails[:3] += 0.06 * span * across[:3]
    elif sizes[1] and abs(across[0] @ across[1]) > 0.99:  # resistance doubles back on gravity
        tails[1] += 0.06 * span * across[0] * -np.sign(across[0] @ vectors[2])
    angles = np.linspace(0, 2 * np.pi, 49)
    x, y = threshold * np.array([np.cos(angles), np.sin(angles)])
    series = [Series(f"Threshold {threshold:g}", x, y, "text", "dashed", width=1.2, data={})]
    for index, (name, colour) in enumerate(FORCES.values()):
        text = f"{name.split()[0]} {decimals(sizes[index])}"
        paths = arrow_paths(tails[[index]], vectors[[index]], 0.07 * span)
        data = {"x part": vectors[[index], 0], "y part": vectors[[index], 1]}
        series.append(strokes(text, paths, colour, 3 if index < 3 else 1.8, data=data))
    series.append(Series("", np.zeros(1), np.zeros(1), "ink", "none", "circle", size=5, data={}))
    x, y = (outline.min(axis=0) + outline.max(axis=0)) / 2
    return Plot(
        series=tuple(series),
        x_range=(x - 0.6 * span, x + 0.6 * span),
        y_range=(y - 0.6 * span, y + 0.6 * span),
        axes=False,
        square=True,
        y_down=True,
    )
