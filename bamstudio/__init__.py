"""BAM Studio: a desktop lab for associative memories."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bamstudio.bam.classifier import Classifier
    from bamstudio.bam.kernels import RBF, Exponential, Linear, Polynomial, String
    from bamstudio.bam.learning import Hebbian, Learned, Pseudoinverse
    from bamstudio.bam.memory import BAM, Hopfield
    from bamstudio.core.errors import InputError, PatternWarning
    from bamstudio.experiments.association import AssociationStudy
    from bamstudio.experiments.capacity import CapacityStudy
    from bamstudio.experiments.classification import ClassificationStudy
    from bamstudio.experiments.generation import GenerationStudy
    from bamstudio.experiments.recognition import RecognitionStudy
    from bamstudio.figures.catalogue import export, figure
    from bamstudio.mal.network import MAL
    from bamstudio.patterns.reading import read_patterns
    from bamstudio.project.document import Project

__all__ = [
    "BAM",
    "MAL",
    "RBF",
    "AssociationStudy",
    "CapacityStudy",
    "ClassificationStudy",
    "Classifier",
    "Exponential",
    "GenerationStudy",
    "Hebbian",
    "Hopfield",
    "InputError",
    "Learned",
    "Linear",
    "PatternWarning",
    "Polynomial",
    "Project",
    "Pseudoinverse",
    "RecognitionStudy",
    "String",
    "export",
    "figure",
    "read_patterns",
]

# Each name loads on first use, so that the window and the commands start quickly.
_HOMES = {
    "bam.classifier": ("Classifier",),
    "bam.kernels": ("RBF", "Exponential", "Linear", "Polynomial", "String"),
    "bam.learning": ("Hebbian", "Learned", "Pseudoinverse"),
    "bam.memory": ("BAM", "Hopfield"),
    "core.errors": ("InputError", "PatternWarning"),
    "experiments.association": ("AssociationStudy",),
    "experiments.capacity": ("CapacityStudy",),
    "experiments.classification": ("ClassificationStudy",),
    "experiments.generation": ("GenerationStudy",),
    "experiments.recognition": ("RecognitionStudy",),
    "figures.catalogue": ("export", "figure"),
    "mal.network": ("MAL",),
    "patterns.reading": ("read_patterns",),
    "project.document": ("Project",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"bamstudio.{module}"), name)
    raise AttributeError(f"module 'bamstudio' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
