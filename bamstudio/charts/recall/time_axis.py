"""The time axis that a run's plots share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bamstudio.charts.data import Plot, ShadedRange, whole_ticks
from bamstudio.core.arrays import Array
from bamstudio.memories.trace import Frames

_MOST_SHADED_STEPS = 40


@dataclass(frozen=True)
class TimeAxis:
    """The time axis of a recall run. It counts frames, or whole steps if the run is long."""

    frames: Frames

    @property
    def by_step(self) -> bool:
        steps = int(self.frames.steps[-1])
        return steps >= _MOST_SHADED_STEPS and len(self.frames) > steps + 2

    @property
    def step_noun(self) -> str:
        return "sweep" if self.frames.shape_y == (0,) else "half-step"

    @property
    def shown(self) -> Array:
        """The numbers of the frames that are plotted at positions 0, 1, 2… of the axis."""
        return self.frames.step_ends if self.by_step else np.arange(len(self.frames))

    def place(self, frame: float) -> float:
        ends = self.frames.step_ends
        return np.interp(frame, ends, np.arange(len(ends))) if self.by_step else frame

    def frame(self, place: float) -> int:
        shown = self.shown
        return int(shown[np.clip(round(place), 0, len(shown) - 1)])

    def caption(self, frame: int) -> str:
        return f"{self.step_noun} {self.frames.steps[frame]}" if self.by_step else str(frame)

    def plot(self, title: str, **fields: Any) -> Plot:
        """Return a plot with this time axis. If it counts frames, alternate steps are shaded."""
        ends, last = self.frames.step_ends, len(self.shown) - 1
        shaded = range(1, 0 if self.by_step else min(len(ends), _MOST_SHADED_STEPS), 2)
        return Plot(
            title,
            self.step_noun.capitalize() if self.by_step else "Frame",
            spans=tuple(ShadedRange(ends[step - 1], ends[step], "field") for step in shaded),
            x_range=(-0.02 * last, 1.02 * last),
            x_ticks=whole_ticks(last),
            **fields,
        )

    def at(self, plot: Plot, frame: int, hide_rest: bool = False) -> Plot:
        """Return the plot with its time cursor at a frame. `hide_rest` hides the later data."""
        place = self.place(frame)
        if hide_rest:
            past = (replace(it, y=np.where(it.x <= place, it.y, np.nan)) for it in plot.series)
            plot = replace(plot, series=tuple(past), spans=(), y_range=plot.ranges()[1])
        return replace(plot, playhead=place)
