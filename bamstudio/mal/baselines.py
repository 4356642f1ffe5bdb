"""Three classifiers without particles, to judge the network by."""

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.mal.shapes import Pose, label_means, sketch, stroke_features, unit
from bamstudio.patterns.strokes import ink_cells

BLUR = 1.5
_CANVAS = 32
_SPREAD = 6.0  # the standard deviation of the ink's height, once scaled


def hamming(images: Array, others: Array) -> Array:
    """Return the Hamming distance from each boolean image to each of the other images."""
    first, second = (
        np.reshape(group, (-1, others[0].size)).astype(np.float32) for group in (images, others)
    )
    return (first.sum(1)[:, None] + second.sum(1) - 2 * first @ second.T).astype(np.int32)


def nearest_raw(images: Array, letters: Array) -> Array:
    """Return the index of the letter nearest to each image in Hamming distance."""
    return hamming(images, letters).argmin(axis=1)


def nearest_blurred(images: Array, letters: Array) -> Array:
    """Return each image's nearest letter's index, after deslanting, scaling and blurring all."""
    stored = np.array([_normalised(letter) for letter in letters])
    return np.array([(stored @ _normalised(image)).argmax() for image in images], int)


def nearest_by_direction(images: Array, letters: Array, classes: Array | None = None) -> Array:
    """Return a letter's index for each image, from the class nearest in stroke directions."""
    groups = np.arange(len(letters)) if classes is None else classes
    means = unit(label_means(np.array([_by_direction(letter) for letter in letters]), groups))
    return np.array([(means @ _by_direction(im)).argmax() if im.any() else 0 for im in images], int)


def _by_direction(image: Array) -> Array:
    points = ink_cells(image).astype(float)
    points = Pose.of(points, deslant=1)(points)
    return sketch(points, stroke_features(points))


def _normalised(image: Array) -> Array:
    y, x = (axis - axis.sum() / max(len(axis), 1) for axis in np.nonzero(image))
    if not len(y):
        return np.zeros(_CANVAS**2)
    x = x - y * (x @ y) / max(y @ y, 1e-9)
    tall = max(y.std(), 0.5)
    wide = max(x.std(), tall / 2)  # or an I would be stretched into a blot
    cells = np.arange(_CANVAS) - (_CANVAS - 1) / 2
    rows, columns = (
        np.exp(-((cells - axis[:, None] * _SPREAD) ** 2) / (2 * BLUR**2))
        for axis in (y / tall, 0.8 * x / wide)
    )
    blurred = (rows.T @ columns).ravel()
    return blurred / np.linalg.norm(blurred)
