"""The kernel BAM paper's own methods."""

from typing import Literal

PaperMethod = Literal["gradient", "stochastic", "hill_climb", "steepest"]
PAPER_METHODS: tuple[PaperMethod, ...] = ("gradient", "stochastic", "hill_climb", "steepest")
