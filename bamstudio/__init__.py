"""BAM Studio: a desktop lab for associative memories."""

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
from bamstudio.figures.catalogue import figure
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
    "figure",
    "read_patterns",
]
