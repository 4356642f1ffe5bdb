"""The bundled sample of MNIST."""

from functools import cache
from typing import Literal

import numpy as np

from bamstudio.core.arrays import frozen
from bamstudio.core.files import dataset
from bamstudio.patterns.sets import PatternSet


@cache
def digit_sample(part: Literal["train", "test"] = "train") -> PatternSet:
    """Return grey MNIST digits: the first 200 training or 50 test images of each class."""
    with np.load(dataset("mnist-sample.npz")) as archive:
        values = archive[f"{part}_images"].astype(np.float32) / 127.5 - 1
        labels = tuple(str(label) for label in archive[f"{part}_labels"])
    return PatternSet(frozen(values), labels, labels)
