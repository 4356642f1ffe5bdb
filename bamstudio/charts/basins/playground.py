"""The plane of two grey units: its energy, basins and flow, and one cue's way through them."""

from dataclasses import replace

import numpy as np

from bamstudio.charts.contours import contour_lines
from bamstudio.charts.data import (
    Backdrop,
    Bars,
    ChartGrid,
    Film,
    Label,
    Marker,
    Plot,
    Series,
    Table,
    named_ticks,
)
from bamstudio.charts.palette import HUES
from bamstudio.charts.recall.energy import EnergyAxis
from bamstudio.core.arrays import Array
from bamstudio.memories.basins.playground import (
    NAMES,
    PlaygroundMap,
    PlaygroundSettings,
    cell_points,
    step,
)
from bamstudio.memories.model import STEP_LIMIT
from bamstudio.memories.surfaces.attention import softmax
from bamstudio.memories.trace import energy_text

_TINTS = (62, 53, 45, 37, 30, 23, 17, 12)  # from the lowest band of energy to the highest
_TICKS = ((-1, "−1"), (0, "0"), (1, "1"))


def _relief(ground: PlaygroundMap, memories: Array) -> tuple[Backdrop, Series]:
    """A basin has the hue of the memory nearest to its well, in bands of equal energy."""
    heights = EnergyAxis.suiting(ground.signs, ground.logs).heights(ground.signs, ground.logs)
    heights = np.nan_to_num(heights)
    levels = heights.min() + np.ptp(heights) * (np.arange(1, len(_TINTS)) / len(_TINTS)) ** 2.5
    classes = []
    for index, well in enumerate(ground.wells):
        gaps = np.where(ground.homes == index, np.linalg.norm(memories - well, axis=1), np.inf)
        hue = HUES[gaps.argmin()] if index in ground.homes else "muted"
        classes += [("", f"{hue}/{tint}") for tint in _TINTS]
    values = ground.basins * len(_TINTS) + np.searchsorted(levels, heights)
    every = max(1, len(heights) // 160)
    places = (np.arange(0, len(heights), every) + 0.5) * 2 / len(heights) - 1
    lines = contour_lines(heights[::every, ::every], levels, places, places)
    return (
        Backdrop(values, (-1, 1, -1, 1), classes=tuple(classes)),
        Series("Equal energy", *lines, "text/40", width=0.8, data={}),
    )


def _flow(ground: PlaygroundMap) -> Series:
    """Arrows of one length, each the way of the next step."""
    points = cell_points(13)
    starts, moves = points @ (1, 1j), (step(ground.memory, points) - points) @ (1, 1j)
    ways = 0.035 * np.exp(1j * np.angle(moves))
    tips, barb, gap = starts + ways, 0.75 * np.exp(0.45j), np.full(len(ways), np.nan * (1 + 1j))
    strokes = np.c_[starts - ways, tips, gap, tips - ways * barb, tips, tips - ways * barb.conj()]
    strokes = np.c_[strokes, gap][np.abs(moves) > 0.03].ravel()
    return Series("Flow", strokes.real, strokes.imag, "text/70", width=1.1, data={})


def _listed(members: Array) -> str:
    *firsts, last = (NAMES[member] for member in members)
    return f"{', '.join(firsts)} and {last}" if firsts else last


def _note(ground: PlaygroundMap, settings: PlaygroundSettings) -> str:
    groups = [np.flatnonzero(ground.homes == well) for well in range(len(ground.wells))]
    shared = [f"{_listed(group)} share one well." for group in groups if len(group) > 1]
    said = shared or ["Each memory has a well of its own."]
    if stray := sum(not len(group) for group in groups):
        said.append(f"No memory rolls into the grey well{'s' * (stray > 1)}.")
    if fix := ground.fix:
        value = getattr(fix, fix.sharpness)
        change = f"{'γ' if fix.sharpness == 'gamma' else 'β'} = {value:g}"
        if fix.network != settings.network:
            change = f"the Euclidean similarity and {change}"
        said.append(f"With {change}, each has its own.")
    return " ".join([*said, "Stronger colour is lower energy."])


def _numbers(ground: PlaygroundMap) -> Table:
    size, every = len(ground.basins), np.s_[2::5, 2::5]
    points = cell_points(size).reshape(size, size, 2)[every].reshape(-1, 2)
    energies = ground.signs[every].ravel(), ground.logs[every].ravel()
    columns = np.c_[points, *energies, ground.wells[ground.basins[every].ravel()]]
    header = ("Unit 1", "Unit 2", "energy sign", "ln |energy|", "Well, unit 1", "Well, unit 2")
    return Table("", header, tuple(tuple(f"{value:.6g}" for value in row) for row in columns))


def playground_film(ground: PlaygroundMap, settings: PlaygroundSettings) -> Film:
    trace = ground.memory.run("x", settings.cue, "continuous", STEP_LIMIT, 0)
    memories, frames = np.array(settings.memories), trace.frames
    names = NAMES[: len(memories)]
    path = np.array([state["x"] for state in frames.states(range(len(frames)))])
    shares = 100 * softmax(ground.memory.layers["x"].weights(path)[1])
    backdrop, contours = _relief(ground, memories)

    gaps = np.linalg.norm(ground.wells[:, None] - memories, axis=2).min(axis=1)
    apart = ground.wells[gaps > 0.02]  # the others lie under their memories

    def marks(name: str, points: Array, colour: str, marker: Marker, size: float) -> Series:
        return Series(name, points[:, 0], points[:, 1], colour, "none", marker, size=size, data={})

    fixed = (
        contours,
        _flow(ground),
        marks("Memory", memories, "text", "diamond", 15),
        marks("", apart, "panel", "circle", 8),
        marks("Well", apart, "muted", "circle", 5),
        marks("", path[:1], "panel", "circle", 19),
        marks("Cue", path[:1], "red", "circle", 15),
    )
    labels = (
        Label(float(np.clip(x, -0.95, 0.95)), y + (0.11 if y < 0.8 else -0.11), name, boxed=True)
        for (x, y), name in zip(memories, names, strict=True)
    )
    plane = Plot(
        "",
        "Unit 1",
        "Unit 2",
        backdrop=backdrop,
        labels=tuple(labels),
        x_ticks=_TICKS,
        y_ticks=_TICKS,
        square=True,
        weight=2.6,
    )
    note = f"{ground.memory.title()}. {_note(ground, settings)}"

    def chart_grid(frame: int) -> ChartGrid:
        x, y = path[: frame + 1].T
        way = Series("Recall", x, y, "red", marker="circle", width=2.4, data={})
        bars = (Bars("", np.array([n]), shares[frame, [n]], HUES[n]) for n in range(len(names)))
        pulls = Plot(
            f"Pull, at E = {energy_text(frames.signs[frame], frames.logs[frame])}",
            "Memory",
            "Share of the pull, %",
            bars=tuple(bars),
            x_ticks=named_ticks(names),
            y_range=(0, 104),
        )
        charts = replace(plane, series=(*fixed, way)), pulls
        return ChartGrid((charts,), note, numbers=lambda: _numbers(ground))

    return Film(len(path), chart_grid)
