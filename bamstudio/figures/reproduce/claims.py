"""A published claim, what was computed, and the test that compares them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bamstudio.core.settings import Settings
from bamstudio.figures.charts import Plate

Verdict = Literal["agrees", "partly", "differs", "untested"]
VERDICTS: dict[Verdict, str] = {
    "agrees": "✓ Agrees",
    "partly": "◐ In part",
    "differs": "✗ Differs",
    "untested": "– Not tested",
}


@dataclass(frozen=True)
class Claim:
    published: str  # in our words
    computed: str
    test: str
    checks: Sequence[Any]  # whether the test passed, in each case that the claim covers

    @property
    def verdict(self) -> Verdict:
        if not len(self.checks):
            return "untested"
        return "agrees" if all(self.checks) else "partly" if any(self.checks) else "differs"


@dataclass(frozen=True)
class Section:
    name: str  # of its files
    title: str
    plate: Plate
    claims: tuple[Claim, ...]
    settings: tuple[Settings, ...]


@dataclass(frozen=True)
class Chapter:
    title: str
    authors: str
    sections: tuple[Section, ...]


def listed(names: Iterable[Any], values: Iterable[Any], form: str = "{:.1%}") -> str:
    text = "; ".join(f"{name}: {form.format(v)}" for name, v in zip(names, values, strict=True))
    return text[0].upper() + text[1:]
