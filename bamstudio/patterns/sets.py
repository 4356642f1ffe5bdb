"""A named set of patterns, as the readers return it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, plural, shape_text

Kind = Literal["marks", "grey", "colour"]  # a drawing, a grey photograph or a colour one


@dataclass(frozen=True)
class Scale:
    """How all the files of one import are scaled and sized. Cues reuse the stored set's."""

    top: float = 0  # the number that maps to +1, if the files hold numbers above 1
    is_signed: bool = False  # greys run from −1, even in a file with no negative one
    kind: Kind | None = None
    span: tuple[float, float] = (0, 1)  # black and white in pictures of more than 8 bits
    is_light: bool = False  # the ink is lighter than the background
    is_two_tone: bool = False
    is_clip_art: bool = False  # most pictures are, so the others keep their tones too
    keeps_faint: bool = False  # the drawings come in several greys, so a pale one is meant so
    mix: tuple[float, ...] = ()  # of red, green and blue, for colours about equally bright
    is_rgb_array: bool = False  # so its ink was chosen as a picture's is, and may be dark
    size: tuple[int, int] | None = None  # for pictures that are too large or differ in size
    fit: Literal["stretch", "pad", "crop"] = "stretch"
    titles: tuple[str, ...] = ()  # of a table's units, unless their numbers put them in order
    symbols: str = ""  # a text drawing's ink and paper, if only their counts told them apart

    @property
    def is_photo(self) -> bool:
        return self.kind in ("grey", "colour")


@dataclass(frozen=True, eq=False)
class Origins:
    """How some cues were read, which decides what else they may mean."""

    scale: Scale | None = None  # None if they came from no file
    # The number that became +1 in each: 0 if it was taken as it is, and NaN if that is settled.
    tops: Array | float = np.nan
    is_ink_chosen: bool = False  # by the user, or by the format
    reread: Callable[[Scale], Array] | None = None  # reads pictures again on another scale


def check_titles(own: Sequence[str], known: Sequence[str], what: str) -> None:
    """Raise InputError if a column's title is that of another column among the known titles."""
    for title, expected in zip(own, known, strict=False):
        if title != expected and title in known:
            raise InputError(
                f"{what}: its columns are in another order than those read before, with "
                f"“{title}” in the place of “{expected}”. Put them in the same order"
            )


@dataclass(frozen=True, eq=False, repr=False)
class PatternSet:
    """Named patterns. `values` is float32 (count, rows, columns) in [−1, 1], with ink as +1.

    Colour has a last axis of three, with white as +1. White is also +1 where `is_photo` is set.
    `labels` gives each pattern's class, where its source has classes. A set can stand
    wherever its `values` can, as in `fit(X, Y)`.
    """

    values: Array
    names: tuple[str, ...]
    labels: tuple[str, ...] | None = None
    is_photo: bool = False

    @property
    def is_real(self) -> bool:
        """Whether the values are a file's own numbers, which were not scaled to [−1, 1]."""
        return False

    @property
    def origins(self) -> Origins:
        return Origins()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __getitem__(self, index: int | slice) -> Array:
        return self.values[index]

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        size = shape_text(self.values.shape[1:3]) + (" in colour" if self.values.ndim == 4 else "")
        names = ", ".join(repr(name[:20]) for name in self.names[:3])
        more = ", …" if len(self) > 3 else ""
        kinds = len(set(self.labels or ()))
        classes = f", in {kinds:,} class{'es' * (kinds > 1)}" if kinds else ""
        count = plural(len(self), "pattern")
        return f"<PatternSet: {count} of {size}{classes}, named {names}{more}>"


@dataclass(frozen=True, eq=False)
class LabelledData:
    """A training set and a test set, both labelled, whose patterns have the same shape."""

    name: str
    train: PatternSet
    test: PatternSet
