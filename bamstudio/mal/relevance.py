"""The paper's measures of whether settling gives a relevant representation."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array, frozen
from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings, seed_setting, setting
from bamstudio.core.work import Progress, chance_to_cancel, chunks, portion, silent
from bamstudio.mal.baselines import hamming, nearest_raw
from bamstudio.mal.network import MAL
from bamstudio.patterns.variations import SetName, named_variations, variation_set

MAX_IMAGES = 2000
_ROWS_AT_ONCE = 250


class RelevanceSettings(Settings):
    variation: SetName = setting("moderate", "Variation", "How much the inputs are distorted.")
    each: int = setting(6, "Images of each letter", "Variations to settle.", low=2, high=50)
    block: int = setting(4, "Feature size", "A feature is a square this wide.", low=1, high=32)
    seed: int = seed_setting()


@dataclass(frozen=True)
class Inequality:
    """The mean squared error of image distances from the ideal, before and after settling."""

    before: float
    after: float

    @property
    def holds(self) -> bool:
        return self.after < self.before


@dataclass(frozen=True, eq=False)
class Space:
    """A set of images, the distances between them, and how much each block of cells matters.

    A distance is Jaccard's: the cells that differ, over those inked in either image.
    `features` gives for each block the share of images whose decision changes if it is inverted;
    blocks at the right and bottom are cut short where the grid ends.
    """

    images: Array
    distances: Array
    decisions: Array  # the index of each image's nearest stored letter
    accuracy: float
    features: Array

    @property
    def relevance(self) -> float:
        """The mean relevance of the blocks of cells (the paper's Definition 2.2)."""
        return float(self.features.mean())


@dataclass(frozen=True, eq=False)
class RelevanceResult:
    """A comparison of how well distorted letters cluster `before` and `after` they settle.

    `printed` is inequality (2) as published, where d is the share of all cells that differ. The
    other two forms are ours. `jaccard` takes Jaccard's distance, and `balanced` also lets pairs of
    the same letter weigh as much in all as pairs of different letters.
    """

    settings: RelevanceSettings
    labels: tuple[Any, ...]
    sources: Array  # the index of the stored letter that each input varies
    before: Space
    after: Space
    printed: Inequality
    jaccard: Inequality
    balanced: Inequality
    letters: Array  # the stored ones

    @property
    def relevant(self) -> bool:
        """Whether settling raised the mean relevance of the features (Definition 2.3)."""
        return self.after.relevance > self.before.relevance

    @property
    def verdict(self) -> str:
        return (
            f"Space relevance is {self.before.relevance:.4f} for the inputs and "
            f"{self.after.relevance:.4f} once they settle, so by Definition 2.3 the representation "
            f"is {'relevant' if self.relevant else 'not relevant'}."
        )


def measure_relevance(
    network: MAL, settings: RelevanceSettings | None = None, progress: Progress = silent
) -> RelevanceResult:
    """Distort the stored letters, settle them, and measure their relevance before and after."""
    settings = settings or RelevanceSettings()
    letters, labels = network.letters, network.labels
    if (count := len(letters) * settings.each) > MAX_IMAGES:
        raise InputError(f"Relevance: {count:,} images is past the limit of {MAX_IMAGES:,}")
    variation = named_variations()[settings.variation]
    inputs, sources = variation_set(
        letters, variation, settings.each, settings.seed, portion(progress, 0, 4)
    )
    states = network.transform(inputs, lambda done, partial=None: progress(0.25 + done / 2))
    classes = np.array([labels.index(label) for label in labels])
    truths, spaces, errors = classes[sources], [], []
    for part, images in enumerate((inputs, states)):
        ink = images > 0
        decisions = nearest_raw(ink, letters)
        chance_to_cancel()
        accuracy = float((classes[decisions] == truths).mean())
        report = portion(progress, 6 + part, 8)
        features = feature_relevance(ink, letters, classes, settings.block, report)
        differ, inked = np.empty((count, count), np.int32), ink.sum(axis=(1, 2))
        for rows in chunks(count, _ROWS_AT_ONCE):
            chance_to_cancel()
            differ[rows] = hamming(ink[rows], ink)
        distances = frozen(2 * differ / np.maximum(inked[:, None] + inked + differ, 1))
        spaces.append(Space(frozen(images), distances, frozen(decisions), accuracy, features))
        as_printed = clustering_errors(differ / letters[0].size, truths)[0]
        errors.append((as_printed, *clustering_errors(distances, truths)))
    before, after = spaces
    printed, jaccard, balanced = map(Inequality, *errors)
    return RelevanceResult(
        settings, labels, frozen(sources), before, after, printed, jaccard, balanced, letters
    )


def clustering_errors(distances: Array, classes: Array) -> tuple[float, float]:
    """Return the plain and the balanced mean of (distance − ρ)², with ρ 1 between classes."""
    chance_to_cancel()
    pairs = ~np.tri(len(classes), dtype=bool)
    different = (classes[:, None] != classes)[pairs]
    errors = (distances[pairs] - different) ** 2
    kinds = [errors[kind].mean() for kind in (different, ~different) if kind.any()]
    return float(errors.mean()), float(np.mean(kinds))


def feature_relevance(
    images: Array, letters: Array, classes: Array, block: int, progress: Progress = silent
) -> Array:
    """Return, for each block of cells, the share of images that change class if it is inverted."""
    distances, edges = hamming(images, letters), chunks(letters.shape[1], block)
    answers, changed = classes[distances.argmin(axis=1)], np.zeros((len(edges), len(edges)))
    for done, (rows, columns) in enumerate(product(edges, edges)):
        own, stored = images[:, rows, columns], letters[:, rows, columns]
        # Inverting the block mends its differences, and makes its other cells differ.
        inverted = distances + own[0].size - 2 * hamming(own, stored)
        changed.flat[done] = np.mean(classes[inverted.argmin(axis=1)] != answers)
        progress((done + 1) / changed.size)
    return frozen(changed)
