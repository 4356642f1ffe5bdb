"""Energy plots. Energies span hundreds of orders of magnitude, so the axis is chosen to suit."""

import math
from dataclasses import dataclass

import numpy as np

from bamstudio.charts.data import (
    METHOD_STYLES,
    Plot,
    Series,
    Span,
    Ticks,
    padded,
    whole_ticks,
)
from bamstudio.core.arrays import Array
from bamstudio.memories.dynamics import Dynamics
from bamstudio.memories.trace import Event, Frames, Trace, energy_value, power_of_ten, rises

_LN10 = math.log(10)


@dataclass(frozen=True)
class EnergyAxis:
    """Logarithmic, or else linear in units of 10 ** `exponent`."""

    is_log: bool
    exponent: int

    @classmethod
    def suiting(cls, signs: Array, logs: Array) -> "EnergyAxis":
        known = np.isfinite(logs)
        if not known.any():
            return cls(False, 0)
        is_log = np.ptp(logs[known]) > 2 * _LN10 and not (signs[known] > 0).any()
        exponent = math.floor(logs[known].max() / _LN10)
        return cls(bool(is_log), 0 if -3 < exponent < 5 else exponent)

    def heights(self, signs: Array, logs: Array) -> Array:
        if self.is_log:
            return np.where(np.isfinite(logs), -logs / _LN10, np.nan)
        return signs * np.exp(logs - self.exponent * _LN10)

    @property
    def label(self) -> str:
        if self.is_log:
            return "Energy (log)"
        return f"Energy, ×{power_of_ten(self.exponent)}" if self.exponent else "Energy"

    def ticks(self, heights: Array) -> Ticks | None:
        if not self.is_log:
            return None
        low, high = padded([heights], 0.07)
        places = [int(place) for place, _ in whole_ticks(math.floor(high), math.ceil(low), 5)]
        return tuple((n, f"−{power_of_ten(-n)}" if n else "−1") for n in places)


def _columns(frames: Frames) -> dict[str, Array]:
    return {
        "frame": np.arange(len(frames)),
        "half-step": frames.steps,
        "energy": energy_value(frames.signs, frames.logs),
        "energy sign": frames.signs,
        "ln |energy|": frames.logs,
    }


def energy_plot(trace: Trace, two_energies: bool = False) -> Plot:
    """The energy at each frame. Pseudoinverse learning has `two_energies`, one each way."""
    frames = trace.frames
    axis = EnergyAxis.suiting(frames.signs, frames.logs)
    places, heights = np.arange(len(frames)), axis.heights(frames.signs, frames.logs)
    colour, marker = METHOD_STYLES[trace.method]
    ends = frames.step_ends
    series = [
        Series("", places, heights, colour, data=_columns(frames)),
        Series("", ends, heights[ends], colour, "none", marker, size=8, data={}),
    ]
    rose = rises(frames.signs, frames.logs)
    if two_energies:  # only within a half-step are the two ends of a rise the same energy
        rose &= frames.events > Event.START
    if rose.any():
        marks = Series(
            "Energy rose", places[rose], heights[rose], "red", "none", "cross", size=11, data={}
        )
        series.append(marks)
    spans = tuple(
        Span(ends[step - 1], ends[step], "field") for step in range(1, min(len(ends), 40), 2)
    )
    last = len(frames) - 1
    return Plot(
        "Energy, of each direction in turn" if two_energies else "Energy",
        "Frame",
        axis.label,
        tuple(series),
        spans=spans,
        x_range=(-0.02 * last, 1.02 * last),
        x_ticks=whole_ticks(last),
        y_ticks=axis.ticks(heights),
    )


def overlaid_energies(traces: dict[str, Trace]) -> Plot:
    """Several runs against the half-step, with each one's flips spread evenly across it."""
    every = [trace.frames for trace in traces.values()]
    signs, logs = (np.concatenate([getattr(f, name) for f in every]) for name in ("signs", "logs"))
    axis = EnergyAxis.suiting(signs, logs)
    series = []
    for order, (method, frames) in enumerate(zip(traces, every, strict=True)):
        ends = frames.step_ends
        places = np.interp(np.arange(len(frames)), ends, np.arange(len(ends)))
        heights = axis.heights(frames.signs, frames.logs)
        colour, marker = METHOD_STYLES[method]
        label = Dynamics.members()[method].label
        # Later runs are drawn finer, so that those which coincide all stay visible.
        width, size = max(1.2, 4 - 0.9 * order), max(6, 14 - 2.5 * order)
        series += [
            Series("", places, heights, colour, width=width, data={}),
            Series(label, places[:0], heights[:0], colour, marker=marker, data=_columns(frames)),
            Series("", places[ends], heights[ends], colour, "none", marker, size=size, data={}),
        ]
    return Plot(
        "Energy",
        "Half-step" if every[0].shape_y != (0,) else "Sweep",
        axis.label,
        tuple(series),
        x_ticks=whole_ticks(max(int(frames.steps[-1]) for frames in every)),
        y_ticks=axis.ticks(axis.heights(signs, logs)),
    )
