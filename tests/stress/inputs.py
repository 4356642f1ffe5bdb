"""The text and the files that a run offers to the window, both good and bad."""

import shutil
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from bamstudio.project.course import lessons
from tests.gui.driving import image_folder
from tests.memories.test_parts import PLUGIN

WORDS = ["A", "Bakery", "=1+1", "$5 <b> & _x_", "$\\beta$", "é漢", "a long name " * 3, "", " "]
NUMBERS = [
    "0",
    "1",
    "2",
    "3",
    "5",
    "12",
    "-1",
    "0.5",
    "0.05",
    "-2/3",
    "1/0",
    "1e-9",
    "1e300",
    "nan",
]
VECTORS = ["1 -1 1", "+-+-", "1010", "1, 2, 3", "0.5 -2 7", "1 ? -1", "(1, −1)"]
LINES = ["1 -1 1 -> 1 -1\nSecond: 110 -> 01", "1 -1 1 -1\nSecond: 1100", "1 0\n1", "0.5 2\n3 -1"]
_PLUGIN = f"""{PLUGIN}
class Chebyshev(bs.Similarity):
    def scores(self, states, X):
        return np.array([-np.abs(X - state).max(axis=1) for state in states])
"""
_FILES = {
    "mine.py": _PLUGIN,
    "faulty.py": _PLUGIN.replace("Laplace", "Faulty").replace("self.width)", "self.missing)"),
    "unfinished.py": "class Half(",
    "ragged.csv": "1,0,1\n1,0\n",
    "table.csv": "a,1,0,1,0,1,0\nb,1,1,1,0,0,0\n",
    "real.csv": "0.5,2,-1\n3,0.25,7\n1,1,4\n",
    "drawn.txt": "#.#\n.#.\n#.#\n\n###\n#..\n###\n",
    "empty.txt": "",
    "damaged.bam": "PK",
}


def matrix(random):
    rows = random.choice([1, 2, 3, 3, 4, 9])
    columns = random.choice([rows, rows, rows, 2, 5])
    numbers = random.choice([NUMBERS[:10], NUMBERS[:10], ["0"], ["1", "-1"], NUMBERS])
    return "\n".join(" ".join(random.choices(numbers, k=columns)) for _ in range(rows))


def offer_files(random):
    """Fill the working folder, and have the system's file dialogs pick from it, or be cancelled."""
    for name, text in _FILES.items():
        Path(name).write_text(text, "utf-8")
    image_folder(Path("images"), 4)
    Path("course").mkdir()
    for lesson in random.sample(lessons(), 2):
        shutil.copy(lesson, "course")
    patterns = [name for name in _FILES if name.endswith((".csv", ".txt"))] + ["images/d1.png"]

    def pick(names):
        print(f"    picks {(name := random.choice([*names, *names, '']))!r}")
        return name and str(Path(name).absolute())

    def to_open(parent, title, folder, kinds):
        if "*.py" in kinds:
            return pick(["mine.py", "mine.py", "faulty.py", "unfinished.py"]), ""
        return pick(["saved.bam", "saved.bam", "damaged.bam", "table.csv"]), ""

    def to_save(parent, title, start, kinds):
        name = pick(["saved", "saved", "saved", "missing/saved"])
        return name, random.choice([kinds.split(";;")[0]] * 2 + kinds.split(";;")[:4])

    QFileDialog.getOpenFileName, QFileDialog.getSaveFileName = to_open, to_save
    QFileDialog.getOpenFileNames = lambda *_: ([it for it in [pick(patterns)] if it], "")
    QFileDialog.getExistingDirectory = lambda *_: pick(["images", "course"])
