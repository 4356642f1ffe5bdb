"""The kernel BAM paper's own methods."""

from typing import Any, Literal

from bamstudio.memories.dynamics import Dynamics

MethodName = str
PaperMethod = Literal["gradient", "stochastic", "hill_climb", "steepest"]
PAPER_METHODS: tuple[PaperMethod, ...] = ("gradient", "stochastic", "hill_climb", "steepest")


class _Methods(dict[str, Any]):
    def __missing__(self, method: Any) -> Any:
        return Dynamics.named(method)


METHODS = _Methods(Dynamics.members())
