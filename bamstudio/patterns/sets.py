"""A named set of patterns, as the readers return it."""

from dataclasses import dataclass

from bamstudio.core.arrays import Array


@dataclass(frozen=True, eq=False)
class PatternSet:
    """`values` is float32 (count, rows, columns) in [−1, 1], ink positive, with a name for each.

    `labels` gives each pattern's class, where its source has classes.
    """

    values: Array
    names: tuple[str, ...]
    labels: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, eq=False)
class LabelledData:
    """Two sets of one shape, both with labels."""

    name: str
    train: PatternSet
    test: PatternSet
