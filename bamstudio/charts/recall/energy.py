"""Energy plots. Energies span hundreds of orders of magnitude, so the axis is chosen to suit."""

import math
from dataclasses import dataclass

import numpy as np

from bamstudio.charts.data import METHOD_STYLES, Plot, Series, Ticks, padded, whole_ticks
from bamstudio.charts.recall.time_axis import TimeAxis
from bamstudio.core.arrays import Array
from bamstudio.memories.trace import Event, Frames, Trace, energy_value, power_of_ten, rises

_LN10 = math.log(10)


@dataclass(frozen=True)
class EnergyAxis:
    """The scale of an energy axis: logarithmic, or linear in units of 10 ** `exponent`."""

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


def energy_columns(frames: Frames, shown: Array) -> dict[str, Array]:
    signs, logs = frames.signs[shown], frames.logs[shown]
    return {
        "frame": shown,
        "half-step": frames.steps[shown],
        "energy": energy_value(signs, logs),
        "energy sign": signs,
        "ln |energy|": logs,
    }


def energy_plot(trace: Trace, two_energies: bool = False) -> Plot:
    """Return a plot of the energy over a run. `two_energies` means one for each direction."""
    frames, time = trace.frames, TimeAxis(trace.frames)
    signs, logs = frames.signs[time.shown], frames.logs[time.shown]
    axis = EnergyAxis.suiting(signs, logs)
    places, heights = np.arange(len(signs)), axis.heights(signs, logs)
    colour, marker = METHOD_STYLES[trace.method]
    series = [Series("", places, heights, colour, data=energy_columns(frames, time.shown))]
    if not time.by_step:
        ends, rose = frames.step_ends, rises(signs, logs)
        series.append(Series("", ends, heights[ends], colour, "none", marker, size=8, data={}))
        if two_energies:  # each half-step has its own energy, so compare only within one
            rose &= frames.events > Event.START
        if rose.any():
            at = places[rose], heights[rose]
            series.append(Series("Energy rose", *at, "red", "none", "cross", size=11, data={}))
    title = "Energy, of each direction in turn" if two_energies else "Energy"
    return time.plot(title, y_label=axis.label, series=tuple(series), y_ticks=axis.ticks(heights))
