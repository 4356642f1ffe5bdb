"""What the MAL workspace keeps in the project."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, shape_text
from bamstudio.core.settings import MAX_SEED, setting
from bamstudio.mal.presets import Elastic, Paper, Preset
from bamstudio.mal.relevance import RelevanceSettings
from bamstudio.mal.run import By
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.variations import Variation, named_variations, vary
from bamstudio.project.mal_letters import Letters, alphabet, redrawn
from bamstudio.project.records import Grid, Record
from bamstudio.studies.recognition import RecognitionCase

MalView = Literal["settling", "learning", "representations", "distances", "features"]
Overlay = Literal["slopes", "grouping", "particles", "bonds", "trails", "gf", "rf", "bf", "sum"]
_TELLING_SEED = 9  # gives a B that is nearer to A until it settles


class MalState(Record):
    """The default is the paper's own case: A and B stored, and a distorted B to settle."""

    letters: Letters = Field(default_factory=alphabet)
    preset: Literal["paper", "elastic"] = "paper"
    paper: Paper = Field(default_factory=Paper)
    elastic: Elastic = Field(default_factory=Elastic)
    source: int = Field(default=1, ge=0)  # the row of `letters` that the input varies
    variation: Variation = Field(default_factory=lambda: named_variations()["moderate"])
    seed: int = setting(_TELLING_SEED, "Seed", "Chooses the variation.", low=0, high=MAX_SEED)
    drawn: Grid | None = None  # stands in for the variation
    meant: str | None = None  # the right answer for `drawn`, if that is known
    claim: str | None = None  # counts only while a stored letter has this name
    view: MalView = "settling"
    by: By = "sweep"  # what one step of playback holds
    layers: tuple[Overlay, ...] = Field(
        default=("particles", "bonds", "trails", "sum"), max_length=9
    )
    relevance: RelevanceSettings = Field(default_factory=RelevanceSettings)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.source >= len(self.letters):
            raise InputError(f"source: there is no letter {self.source} among {len(self.letters)}")
        if self.drawn is not None and self.drawn.shape != self.letters.images.shape:
            raise InputError(
                f"The input is {shape_text(self.drawn.shape)}, "
                f"but the letters are {shape_text(self.letters.images.shape)}"
            )
        return self

    @property
    def size(self) -> int:
        """The grid's side."""
        return self.letters.size

    @property
    def constants(self) -> Preset:
        return self.paper if self.preset == "paper" else self.elastic

    @property
    def truth(self) -> str | None:
        """The right answer, if it is known."""
        return self.letters.names[self.source] if self.drawn is None else self.meant

    @property
    def claimed(self) -> str | None:
        stored = (self.letters.names[row] for row in self.letters.active())
        return self.claim if self.claim is not None and self.claim in stored else None

    def image(self) -> Array:
        """The input, as bools."""
        if self.drawn is not None:
            return self.drawn > 0
        return vary(self.letters.images[self.source], self.variation, self.seed)

    def varying(self, **changes: object) -> Self:
        """With a variation as the input, in place of any drawing."""
        return self.replace(drawn=None, meant=None, **changes)

    def with_input(self, image: Array) -> Self:
        """With this (size, size) image, whose ink is above 0, as the input."""
        return self.replace(drawn=binarise(image), meant=None)

    def with_letters(self, images: Array, names: Sequence[str]) -> Self:
        """With these (count, size, size) images stored too. They oust letters of the same names."""
        new, old = Letters.of(images, names), self.letters
        if new.size != old.size:
            raise InputError(f"The new letters are {new.size} cells a side, not {old.size}")
        kept = [row for row, name in enumerate(old.names) if name not in new.names]
        letters = old.take(kept).extended(new) if kept else new
        varied = old.names[self.source]
        source = kept.index(self.source) if self.source in kept else letters.names.index(varied)
        return self.replace(letters=letters, source=source)

    def with_blank_letter(self) -> Self:
        names = (f"New {number}" for number in range(1, len(self.letters) + 2))
        name = next(name for name in names if name not in self.letters.names)
        return self.with_letters(np.zeros((1, self.size, self.size)), [name])

    def without_letter(self, row: int) -> Self:
        letters = self.letters.take([other for other in range(len(self.letters)) if other != row])
        source = min(self.source - (row < self.source), len(letters) - 1)
        return self.replace(letters=letters, source=source)

    def storing(self, capitals: str, preset: str) -> Self:
        """With just these capitals stored, and an input that varies one of them."""
        letters = self.letters.storing(capitals)
        source = self.source if letters.enabled[self.source] else letters.enabled.index(True)
        return self.replace(letters=letters, preset=preset, source=source, claim=None)

    def resized(self, size: int) -> Self:
        letters = self.letters.resized(size)
        drawn = None if self.drawn is None else redrawn(self.drawn, size)
        return self.replace(letters=letters, drawn=drawn)

    def showing(self, case: RecognitionCase) -> Self:
        """One trial of the recognition study. Letters of the user's own stay, switched off."""
        size = len(case.image)
        mine = (self if size == self.size else self.resized(size)).letters
        standard = alphabet(size)
        own = [
            row
            for row, name in enumerate(mine.names)
            if name not in standard.names
            or not np.array_equal(mine.images[row], standard.images[standard.names.index(name)])
        ]
        letters = standard.extended(mine.take(own)) if own else standard
        return self.replace(
            **{"preset": case.preset.kind, case.preset.kind: case.preset},
            letters=letters.only([standard.names.index(label) for label in case.labels]),
            source=standard.names.index(case.truth),
            drawn=binarise(case.image),
            meant=case.truth,
            claim=None,
            view="settling",
        )
