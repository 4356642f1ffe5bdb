"""The project that the guided tour starts from, and the edits that the tour can make."""

import numpy as np

from bamstudio.memories.named_models import NAMED_MODELS
from bamstudio.project.cue import Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs

_LETTERS = {
    "E": "........ .######. .##..... .#####.. .##..... .##..... .######. ........",
    "F": "........ .######. .##..... .#####.. .##..... .##..... .##..... ........",
    "P": "........ .######. .##..##. .##..##. .######. .##..... .##..... ........",
    "O": "..####.. .##..##. ##....## ##....## ##....## ##....## .##..##. ..####..",
    "X": "##....## .##..##. ..####.. ...##... ...##... ..####.. .##..##. ##....##",
}


def letters(names: str) -> Pairs:
    ink = np.array([[list(row) for row in _LETTERS[name].split()] for name in names]) == "#"
    return Pairs.of(2 * ink - 1, 2 * ink - 1, list(names))


def first_memory() -> Project:
    """Return the tour's first project: a Hopfield memory of E, O and X, with F and P off."""
    pairs = letters("EOXFP").switched([3, 4], False)
    model = NAMED_MODELS["Hopfield"].model
    return Project(title="The tour", pairs=pairs, model=model, cue=Cue(pair=0, noise=0.1))


def add_noise(project: Project) -> dict[str, object]:
    return {"cue": Cue(pair=0, noise=0.2)}


def store_lookalikes(project: Project) -> dict[str, object]:
    return {"pairs": project.pairs.switched(range(len(project.pairs)), True)}


def choose_rbf(project: Project) -> dict[str, object]:
    return {"model": NAMED_MODELS["Kernel Hopfield"].applied_to(project.model)}


def store_the_alphabet(project: Project) -> dict[str, object]:
    return {"mal": project.mal.storing("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "elastic")}
