"""BAM Studio: a desktop lab for associative memories."""

from bamstudio.bam.kernels import RBF, Exponential, Linear, Polynomial, String
from bamstudio.bam.learning import Hebbian, Pseudoinverse
from bamstudio.bam.memory import BAM, Hopfield
from bamstudio.core.errors import InputError, PatternWarning

__all__ = [
    "BAM",
    "RBF",
    "Exponential",
    "Hebbian",
    "Hopfield",
    "InputError",
    "Linear",
    "PatternWarning",
    "Polynomial",
    "Pseudoinverse",
    "String",
]
