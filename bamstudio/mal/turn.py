"""One particle's turn in a sweep: the forces that it meets, and the tests of its move."""

from dataclasses import dataclass
from typing import NamedTuple

from bamstudio.core.arrays import Array


class Term(NamedTuple):
    """One of the vectors that add up to a force, with words on where it comes from."""

    text: str
    vector: Array


class Check(NamedTuple):
    """One test of a move, as a question and as a comparison of numbers."""

    question: str
    numbers: str
    passed: bool


class PushBack(NamedTuple):
    """The forces that a particle would feel on the cell ahead, and how hard they oppose it."""

    forces: Array  # (3, 2)
    size: float  # negative if they would carry it on


@dataclass(frozen=True, eq=False)
class Working:
    """The arithmetic of a turn. `formulas` and `terms` are for gravity, resistance and binding."""

    formulas: tuple[str, str, str]
    terms: tuple[list[Term], list[Term], list[Term]]
    checks: list[Check]
    heading: Array | None = None  # the step to the cell that it would enter
    push_back: PushBack | None = None
    partners: Array | None = None  # the particles whose bonds can pull it


@dataclass(frozen=True, eq=False)
class Turn:
    """One particle's turn in a sweep: where it stood, what it felt and what it did."""

    particle: int
    sweep: int
    position: Array
    forces: Array  # (3, 2)
    total: Array
    step: Array  # (0, 0) if it stayed
    sentence: str
    threshold: float
    working: Working
    positions: Array  # of every particle, once those before it have had their turn

    def __repr__(self) -> str:
        return f"<Turn of particle {self.particle}: {self.sentence}>"


def decimals(value: float) -> str:
    """Return a number to three decimal places, as the size of a force is always written."""
    return f"{round(float(value), 3) + 0.0:.3f}".replace("-", "−")
