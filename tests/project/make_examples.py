"""Remakes the bundled example projects: python -m tests.project.make_examples"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.ndimage import binary_dilation

from bamstudio.core.arrays import Array
from bamstudio.memories.basins.line import EVEN, UNEVEN, LineSettings
from bamstudio.memories.basins.plane import PlaneSettings
from bamstudio.memories.kernels import RBF, Linear, String
from bamstudio.memories.learning import Learned
from bamstudio.memories.model import NAMED_MODELS, Model
from bamstudio.patterns.coding import binarise
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.letters import templates
from bamstudio.patterns.noise import random_patterns
from bamstudio.patterns.text import encode_text
from bamstudio.project.archive import write_archive
from bamstudio.project.basins import BasinState
from bamstudio.project.cue import BLACKED_OUT, Cue
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs

FOLDER = Path(__file__).resolve().parents[2] / "datasets" / "examples"
LETTERS = "AETOX"
# Shops and services, with numbers from the range that is set aside for fiction.
PHONE_BOOK = {
    "Bakery": "555-0142",
    "Cinema": "555-0177",
    "Dentist": "555-0108",
    "Florist": "555-0163",
    "Garage": "555-0129",
    "Library": "555-0195",
    "Museum": "555-0131",
    "Pharmacy": "555-0186",
    "Station": "555-0150",
    "Theatre": "555-0114",
}


def bits(*rows: str) -> Array:
    return np.array([[[2 * int(bit) - 1 for bit in line] for line in row.split()] for row in rows])


def digits(each: int) -> tuple[Array, list[str]]:
    sample = digit_sample()
    labels = np.array(sample.labels)
    chosen = np.array(
        [np.flatnonzero(labels == str(digit))[:each] for digit in range(10)]
    ).T.ravel()
    return sample.values[chosen], labels[chosen].tolist()


def next_digit(images: Array) -> Pairs:
    names = [f"{digit} → {(digit + 1) % 10}" for digit in range(10)]
    return Pairs.of(images, np.roll(images, -1, axis=0), names)


def recall_examples() -> Iterator[tuple[str, Project]]:
    grey = digits(1)[0]
    first = Project(
        title="Next digit",
        note="Flips sharpen a blurred first guess into the next digit, and then the noisy cue "
        "snaps clean.",
        pairs=next_digit(binarise(grey, -1)),
        model=Model(kernel=RBF(gamma=0.007)),
        cue=Cue(pair=5, noise=0.3),
        basins=BasinState(plane=PlaneSettings(first=5, second=0, third=4)),
    )
    yield "next-digit", first
    top = np.indices((28, 28))[0] < 14
    yield (
        "top-half-hidden",
        first.replace(
            title="Top half hidden",
            note="Half a digit calls up its partner, which restores the hidden half.",
            model=Model(method="gradient"),
            cue=Cue(pair=5).masked(top, BLACKED_OUT),
        ),
    )
    yield (
        "kosko",
        Project(
            title="Kosko's example",
            note="Two pairs share one weight matrix. A cue with one wrong bit is mended, and the "
            "energy falls to −12.",
            pairs=Pairs.of(bits("101010", "111000"), bits("1100", "1010"), ["First", "Second"]),
            model=NAMED_MODELS["Kosko's BAM"].model.replace(convention="paper"),
            cue=Cue(pair=0, drawn=bits("101011")[0]),
        ),
    )
    yield (
        "unstable-pair",
        Project(
            title="An unstable pair",
            note="Under linear kernels “Second” is lost even from its own clean x. Choose the RBF "
            "kernel, and it holds.",
            pairs=Pairs.of(
                bits("000 111 001", "111 001 110", "110 110 101"),
                bits("010 000 111", "100 000 001", "101 001 010"),
                ["First", "Second", "Third"],
            ),
            model=NAMED_MODELS["Kosko's BAM"].model.replace(convention="paper"),
            cue=Cue(pair=1),
        ),
    )
    thick = [
        binary_dilation(image, np.ones((3, 3)))[5:27, 7:26] for image in templates(32, LETTERS)
    ]
    letters = binarise(np.array(thick))
    yield (
        "hopfield-letters",
        Project(
            title="Hopfield letters",
            note="One unit flips at a time and the energy only falls. The letters are thick, since "
            "thin ones overlap too much to be stable.",
            pairs=Pairs.of(letters, letters, list(LETTERS)),
            model=NAMED_MODELS["Hopfield"].model.replace(convention="paper"),
            cue=Cue(pair=0, noise=0.2),
        ),
    )
    names, numbers = (
        np.array([encode_text(text, 10 if column is PHONE_BOOK else 8) for text in column])
        for column in (PHONE_BOOK, PHONE_BOOK.values())
    )
    book = Project(
        title="Phone book",
        note="Each character is eight bits. A garbled name still finds its number, and is then "
        "spelled right.",
        pairs=Pairs.of(names, numbers, list(PHONE_BOOK), ("x", "y")),
        model=Model(method="gradient"),
        cue=Cue(pair=5, noise=0.12),
    )
    yield "phone-book", book
    yield (
        "typos",
        book.replace(
            title="Phone book with typos",
            note="A missing letter shifts every later bit, which defeats RBF. The string kernel "
            "compares letters, and finds the number.",
            model=Model(kernel=String(), method="lowest"),
            cue=Cue(pair=7, drawn=encode_text("harmacy", 10)),
        ),
    )
    yield (
        "grey-digits",
        first.replace(
            title="Grey digits",
            note="Greys come back without thresholding. Slide γ down to 0.002, and the memories "
            "blend into a prototype.",
            pairs=next_digit(grey),
            model=Model(kernel=RBF(gamma=0.015), method="continuous"),
            cue=Cue(pair=3, noise=0.5, noise_kind="gaussian"),
        ),
    )
    images, labels = digits(41)
    codes = np.array([encode_text(label, 1) for label in labels])
    yield (
        "learned",
        Project(
            title="Learned prototypes",
            note="Thirty vectors stand in for 400 digits, and name a 3 that they never saw. "
            "The Learning tab shows them.",
            pairs=Pairs.of(binarise(images[10:], -1), codes[10:], labels[10:], ("y",)),
            model=Model(
                kernel=RBF(gamma=0.01),
                kernel_y=RBF(),
                learning=Learned(vectors=30),
                method="hill_climb",
            ),
            cue=Cue(drawn=binarise(images[3], -1)),
        ),
    )


def basin_examples(first: Project) -> Iterator[tuple[str, Project]]:
    rng = np.random.default_rng(5)
    x, y = (random_patterns(6, (4, 4), rng) for _ in "xy")
    yield (
        "spurious-states",
        Project(
            title="Spurious states",
            note="Change the kernel: mixtures vanish at polynomial degree 2, inverses "
            "return at degree 3, and RBF removes both.",
            workspace="basins",
            pairs=Pairs.of(x, y, list("ABCDEF")),
            model=Model(kernel=Linear(), method="steepest"),
            cue=Cue(pair=0, noise=0.2),
            basins=BasinState(view="census"),
        ),
    )
    for name, title, memories, note in (
        (
            "even-wells",
            "Evenly spaced wells",
            EVEN,
            "Every memory has the same radius of attraction.",
        ),
        (
            "uneven-wells",
            "Unevenly spaced wells",
            UNEVEN,
            "The two close memories limit the radius.",
        ),
    ):
        line = BasinState(view="line", line=LineSettings(memories=memories))
        note += " Drag a memory, or click to drop the ball."
        yield name, first.replace(title=title, note=note, workspace="basins", basins=line)


def every_example() -> list[tuple[str, Project]]:
    projects = list(recall_examples())
    return [*projects, *basin_examples(projects[0][1])]


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.bam"):
        old.unlink()
    for number, (name, project) in enumerate(every_example(), 1):
        write_archive(project, FOLDER / f"{number:02}-{name}.bam")
