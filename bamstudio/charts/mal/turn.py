"""The force diagram of one particle's turn."""

from dataclasses import replace

import numpy as np

from bamstudio.charts.data import Label, Plot, Series
from bamstudio.charts.mal.ground import FORCES, arrow_paths, strokes
from bamstudio.mal.run import Turn

_LABEL_PLACES = (0.3, 0.5, 0.5, 0.62)  # along each arrow, so that GF and F keep apart


def force_diagram(turn: Turn) -> Plot:
    """GF, RF and BF head to tail, and their sum from the particle. Lengths are to scale."""
    corners = np.r_[np.zeros((1, 2)), np.cumsum(turn.forces, axis=0)]
    tails, vectors = np.r_[corners[:3], corners[:1]], np.r_[turn.forces, turn.total[None]]
    span, sizes = max(float(np.ptp(corners, axis=0).max()), 0.1), np.hypot(*vectors.T)
    length, breadth = np.linalg.svd(corners, compute_uv=False)
    if breadth < 0.08 * length:  # along one line they would hide each other, so they step aside
        across = vectors[:, ::-1] * (1, -1) / np.maximum(sizes, 1e-12)[:, None]
        tails[:3] += 0.08 * span * across[:3]
    series = [Series("", np.zeros(1), np.zeros(1), "ink", "none", "circle", size=11)]
    labels = []
    for index, (name, colour) in enumerate(FORCES.values()):
        symbol = name.split()[1]
        paths = arrow_paths(tails[[index]], vectors[[index]], 0.09 * span)
        series.append(strokes(f"{symbol} {sizes[index]:.2f}", paths, colour, 2.2))
        if sizes[index] > 0.35 * span:
            x, y = tails[index] + _LABEL_PLACES[index] * vectors[index]
            labels.append(Label(x, y, symbol, boxed=True))
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    x_range, y_range = ((place - 0.62 * span, place + 0.62 * span) for place in middle)
    plot = Plot(series=tuple(series), labels=tuple(labels), x_range=x_range, y_range=y_range)
    return replace(plot, axes=False, square=True, y_down=True)
