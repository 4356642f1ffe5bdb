"""The cue that starts a recall: a stored or drawn pattern, with noise and a mask applied."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field

from bamstudio.core.arrays import Array
from bamstudio.core.settings import seed_setting, setting
from bamstudio.memories.trace import Side, other
from bamstudio.patterns.noise import add_gaussian, by_pixel, flip_pixels
from bamstudio.patterns.text import encode_text
from bamstudio.project.pairs import Pairs
from bamstudio.project.records import Grid, Picture, Record

BLACKED_OUT, UNMASKED, UNKNOWN = -1, 0, 1


class Cue(Record):
    side: Side = "x"
    pair: int | None = Field(default=None, ge=0)  # the row that it comes from, and should recall
    drawn: Picture | None = None  # if set, it replaces that row's pattern
    mask: Grid | None = None  # one entry for each pixel
    clamp: Grid | None = None  # 1 for each pixel that is held fixed
    other: Picture | None = None  # where the other layer starts, if both are given
    noise: float = setting(
        0.0, "Noise", "The share of units flipped, or Gaussian σ.", low=0, high=1, slider=(0, 1)
    )
    noise_kind: Literal["flip", "gaussian"] = setting(
        "flip",
        "Kind of noise",
        "Flip whole units, or add Gaussian noise to every one.",
        labels={"flip": "Flips", "gaussian": "Gaussian"},
    )
    seed: int = seed_setting("Chooses where the noise falls.")

    def sigma(self, pairs: Pairs) -> float:
        """Return the size of Gaussian noise, which follows the size of real numbers."""
        return self.noise * pairs.spread(self.side)

    def unmasked(self, pairs: Pairs) -> Array:
        if self.drawn is not None:
            clean = self.drawn
        elif self.pair is None:
            clean = pairs.blank(self.side)
        else:
            clean = pairs.side(self.side)[self.pair]
        if not self.noise:
            return clean.copy()
        rng = np.random.default_rng(self.seed)
        if self.noise_kind == "gaussian" and self.side in pairs.real:
            rng = rng.spawn(1)[0]  # or it would repeat vectors that a user drew with this seed
            return clean + rng.normal(0, self.sigma(pairs), clean.shape).astype(np.float32)
        if self.noise_kind == "gaussian":
            return add_gaussian(clean, self.noise, rng)
        return flip_pixels(clean, self.noise, rng)

    def values(self, pairs: Pairs, unknown: float = 0) -> Array:
        """Return the cue's values after noise and masking, with this value for an unknown unit."""
        values = self.unmasked(pairs)
        if self.mask is not None:
            values[self.mask == BLACKED_OUT] = 0 if self.side in pairs.real else -1
            values[self.mask == UNKNOWN] = unknown
        return values

    def held(self, pairs: Pairs) -> Array | None:
        """Return a mask of the units that are held fixed, or None. An unknown unit never is."""
        if self.clamp is None:
            return None
        is_known = ~np.isnan(self.values(pairs, np.nan))
        held = is_known & by_pixel(self.clamp > 0, is_known)
        return held if held.any() else None

    def clamping(self, cells: Array, on: bool) -> Self:
        clamp = np.where(cells, int(on), 0 if self.clamp is None else self.clamp)
        return self.replace(clamp=clamp if clamp.any() else None)

    def swapped(self, pairs: Pairs) -> Self:
        """Return the cue on the other side. If both layers are given, each keeps its values."""
        cue = self.replace(side=other(self.side), drawn=self.other, mask=None, clamp=None)
        return cue if self.other is None else cue.replace(other=self.unmasked(pairs), noise=0.0)

    def painted(self, pairs: Pairs, cells: Array, value: float) -> Self:
        """Return the cue with `cells` at a share of full scale. Its noise joins the drawing."""
        drawn = self.unmasked(pairs)
        drawn[cells] = value * pairs.full_scale(self.side)
        return self.masked(cells, UNMASKED).replace(drawn=drawn, noise=0.0)

    def typed(self, pairs: Pairs, text: str) -> Self:
        """Return a cue that encodes `text` and is not linked to any stored pair."""
        return self.showing(self.side, encode_text(text, pairs.side(self.side).shape[0]))

    def mixing(self, pairs: Pairs, rows: Sequence[int]) -> Self:
        """Return a cue that mixes these rows by majority vote, or by their mean if grey."""
        patterns = pairs.side(self.side).take(rows).stack().astype(np.float32)
        mean = patterns.mean(axis=0)
        if self.side in pairs.real:
            return self.showing(self.side, mean)
        if (np.abs(patterns) == 1).all():
            tosses = np.random.default_rng(self.seed).choice([-1, 1], mean.shape)
            return self.showing(self.side, np.where(mean, np.sign(mean), tosses))
        return self.showing(self.side, np.where(mean, mean, 1e-3))  # 0 would read as unknown

    def masked(self, cells: Array, how: int) -> Self:
        mask = np.where(cells, how, UNMASKED if self.mask is None else self.mask)
        return self.replace(mask=mask if mask.any() else None)

    def showing(self, side: Side, values: Array, pair: int | None = None) -> Self:
        """Return a noiseless cue with exactly these values, where NaN marks an unknown unit."""
        fresh = self.replace(
            side=side, pair=pair, drawn=np.nan_to_num(values, nan=-1), mask=None, noise=0.0
        )
        return fresh.masked(np.isnan(np.atleast_3d(values).sum(axis=2)), UNKNOWN)

    def limited_to(self, sides: Sequence[Side]) -> Self:
        """Return the cue without whatever it has on a side from which recall cannot start."""
        if self.side not in sides:
            return self.replace(side="x", drawn=None, mask=None, clamp=None, other=None)
        return self if self.other is None or len(sides) == 2 else self.replace(other=None)

    def fitted(self, pairs: Pairs, rows: Sequence[int] | None = None) -> Self:
        """Return the cue without any row, drawing or mask that no longer fits `pairs`.

        After pairs are moved or deleted, `rows` gives the old index of each new row.
        """
        pair = self.pair
        if rows is not None and pair is not None:
            fallback = min(pair, len(rows) - 1) if self.drawn is None else None
            pair = rows.index(pair) if pair in rows else fallback
        if pair is not None and not 0 <= pair < len(pairs):
            pair = None
        shape = pairs.side(self.side).shape
        shapes = {"drawn": shape, "mask": shape[:2], "clamp": shape[:2]}
        shapes["other"] = pairs.side(other(self.side)).shape
        grids = {name: it for name, it in self if name in shapes and np.shape(it) == shapes[name]}
        if self.side not in pairs.real and np.abs(grids.get("drawn", 0)).max() > 1:
            del grids["drawn"]
        return self.replace(pair=pair, **dict.fromkeys(shapes) | grids)
