"""The kernel BAM paper's way to choose a study's models: each kernel under each method."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from pydantic import field_validator

from bamstudio.core.parts import OneOf
from bamstudio.core.settings import Settings, setting
from bamstudio.memories.kernels import RBF, Polynomial, VectorKernel
from bamstudio.memories.methods import PAPER_METHODS, PaperMethod
from bamstudio.memories.model import Model
from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.memories.networks import BAM, Network
from bamstudio.studies.study import METHOD_LABELS, distinct

MAX_KERNELS = 6
KOSKO = NAMED_MODELS["Kosko's BAM"].model


class PaperGrid(Settings):
    is_keyword_only: ClassVar[bool] = True
    kernels: tuple[OneOf[VectorKernel], ...] = setting(
        (Polynomial(degree=2), Polynomial(degree=3), RBF()),
        "Kernels",
        "Each is used on both sides.",
    )
    methods: tuple[PaperMethod, ...] = setting(
        PAPER_METHODS, "Methods", "All see the same cues.", labels=METHOD_LABELS
    )
    kosko: bool = setting(True, "Kosko's BAM", "Also run linear kernels by the gradient method.")

    _check_methods = field_validator("methods")(distinct)

    @field_validator("kernels", mode="before")
    @classmethod
    def _only_kernels(cls, kernels: object) -> object:
        if not isinstance(kernels, list | tuple):
            return kernels
        if not 1 <= len(kernels) <= MAX_KERNELS:
            raise ValueError(f"Choose from 1 to {MAX_KERNELS} kernels")
        for kernel in kernels:
            if isinstance(kernel, Network):
                raise ValueError("expected kernels, such as bs.RBF(). Memories go in models=[…]")
            if callable(kernel) and not isinstance(kernel, VectorKernel):
                raise ValueError(
                    f"expected kernels on vectors, such as bs.RBF(), not "
                    f"{getattr(kernel, '__name__', kernel)}. For your own, derive a class "
                    "from bs.DistanceKernel or bs.DotKernel, and call it"
                )
        return kernels

    def models(self) -> tuple[Model, ...]:
        """Return a BAM for each kernel under each method, followed by Kosko's BAM if chosen."""
        networks = [BAM(kernel=kernel).as_setting() for kernel in self.kernels]
        grid = [Model(network=it, method=method) for it in networks for method in self.methods]
        return (*grid, KOSKO) if self.kosko else tuple(grid)

    @classmethod
    def of(cls, models: Sequence[Model]) -> Self:
        """Return the choice of kernels and methods that produces these models."""
        grid = [model for model in models if model != KOSKO]
        methods: Any = tuple(dict.fromkeys(model.method for model in grid))
        kernels: Any = tuple(dict(it.network).get("kernel") for it in grid[:: len(methods) or 1])
        return cls(kernels=kernels, methods=methods, kosko=len(grid) < len(models))
