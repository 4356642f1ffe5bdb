"""The project that the tour starts from, and the edits that it can make for the user."""

import numpy as np

from bamstudio.memories.kernels import RBF
from bamstudio.memories.model import NAMED_MODELS
from bamstudio.project.cue import Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs

_LETTERS = {
    "E": "........ .######. .##..... .#####.. .##..... .##..... .######. ........",
    "F": "........ .######. .##..... .#####.. .##..... .##..... .##..... ........",
    "P": "........ .######. .##..##. .##..##. .######. .##..... .##..... ........",
}


def blank_lesson() -> Project:
    blank = np.full((3, 8, 8), -1)
    pairs = Pairs.of(blank, blank, ["First", "Second", "Third"])
    return Project(pairs=pairs, model=NAMED_MODELS["Hopfield"].model, cue=Cue(pair=0))


def draw_letters(project: Project) -> dict[str, object]:
    ink = np.array([[list(row) for row in letter.split()] for letter in _LETTERS.values()]) == "#"
    return {"pairs": Pairs.of(2 * ink - 1, 2 * ink - 1, list(_LETTERS))}


def break_a_letter(project: Project) -> dict[str, object]:
    return {"cue": Cue(pair=0, noise=0.1)}


def choose_rbf(project: Project) -> dict[str, object]:
    return {"model": project.model.replace(kernel=RBF()).runnable("kernel")}


def store_the_alphabet(project: Project) -> dict[str, object]:
    return {"mal": project.mal.storing("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "elastic")}
