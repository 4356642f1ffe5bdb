"""The names of the four update rules in the kernel BAM paper."""

from typing import Literal

PaperMethod = Literal["gradient", "stochastic", "hill_climb", "steepest"]
PAPER_METHODS: tuple[PaperMethod, ...] = ("gradient", "stochastic", "hill_climb", "steepest")
