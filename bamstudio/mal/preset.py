"""What a MAL preset owes: its constants, and a network that settles inputs under them."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.parts import Part
from bamstudio.core.settings import setting
from bamstudio.core.work import Progress, silent
from bamstudio.mal.constants import Constants
from bamstudio.mal.landscape import Landscape
from bamstudio.mal.learning import SlopeLearning
from bamstudio.mal.run import Run


def sweep_limit() -> Any:
    tip = "A run stops here even if particles are still moving."
    return setting(200, "Sweep limit", tip, low=1, high=1000)


def force_switches() -> Any:
    """The field `without`. A preset that declares it gets a switch for each force."""
    return setting((), "Forces switched off", "These forces do not act while an input settles.")


class Preset(Part, Constants):
    """A set of forces, and a way to the answer. Defining a subclass registers it.

    Its fields are its constants, and the first paragraph of its docstring shows in the window.
    """

    noun: ClassVar[str] = "preset"

    @abstractmethod
    def fit(
        self,
        letters: Array,
        labels: tuple[Any, ...],
        progress: Progress = silent,
        compiled: bool = True,
    ) -> "FittedPreset":
        """Store some bool images. Unless `compiled`, the network runs in plain NumPy."""


class FittedPreset(ABC):
    """Stored letters under one preset. Images are bool grids of the right size.

    `claimed` holds the indices of the stored letters that a run is to favour.
    """

    letters: Array
    labels: tuple[Any, ...]
    learning: SlopeLearning | None = None

    @abstractmethod
    def run(self, image: Array, claimed: Array | None = None) -> Run:
        """Let the image's particles move until they rest."""

    @abstractmethod
    def landscape(self, claimed: Array | None = None) -> Landscape:
        """The ground before any input."""

    def state(self, image: Array) -> Array:
        return self.run(image).state

    def costs(self, image: Array) -> Array:
        """How badly the image fits each stored letter."""
        run = self.run(image)
        return run.distances_after if run.scores is None else run.scores

    def winner(self, image: Array) -> int:
        return int(np.argmin(self.costs(image)))

    def fit_of(self, run: Run, claimed: Array) -> tuple[float, str]:
        """How well a claim's run fits it, from 0 to 1, and a clause on what that measures."""
        basis = "that share of the ink is common to the settled input and the letter"
        return overlap(run.state > 0, self.letters[claimed]), basis


def overlap(image: Array, letters: Array) -> float:
    """The cells inked in both over those inked in either, for the letter that does best."""
    return float(((letters & image).sum(axis=(1, 2)) / (letters | image).sum(axis=(1, 2))).max())
