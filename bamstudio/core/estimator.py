"""The classifier interface of scikit-learn, which works without scikit-learn installed."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.core.parameters import HasParameters


def _kind_of(label: object) -> type:
    """Return the type within which labels can be equal. 1, 1.0 and True are all numbers."""
    if isinstance(label, Number | np.bool_):
        return Number
    return next((kind for kind in (str, bytes) if isinstance(label, kind)), type(label))


class Estimator(HasParameters, ABC):
    """Base class for classifiers. Subclasses must implement `predict`, and set `classes_`."""

    classes_: Array

    @abstractmethod
    def predict(self, images: ArrayLike) -> Array:
        """Return the predicted label of each image."""

    def score(
        self, X: ArrayLike, y: Collection[object], sample_weight: Array | None = None
    ) -> float:
        """Return the proportion of the images `X` whose predicted label is the one in `y`."""
        answers = self.predict(X)
        if len(answers) != len(y):
            raise InputError(f"There are {len(answers):,} images but {len(y):,} labels")
        kinds = set(map(_kind_of, self.classes_))
        if wrong_type := [label for label in y if _kind_of(label) not in kinds]:
            raise InputError(
                f"The label {wrong_type[0]!r} is not of the same type as the stored labels, "
                f"such as {self.classes_.tolist()[0]!r}"
            )
        right = [answer == label for answer, label in zip(answers, y, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(three_d_array=True),
        )
