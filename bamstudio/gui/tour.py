"""A first lesson, told in a bar above the workspace while the user does each step."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QPushButton

from bamstudio.gui.document import Document
from bamstudio.gui.files import ProjectFiles
from bamstudio.gui.widgets.basics import Banner, Text
from bamstudio.project import tour as lesson
from bamstudio.project.document import Project, WorkspaceName


@dataclass(frozen=True)
class Step:
    workspace: WorkspaceName
    text: str
    shortcut: Callable[[Project], dict[str, object]] | None = None  # does the step for the user


STEPS = (
    Step(
        "recall",
        "Here are three empty patterns in a Hopfield memory. Click each in Pairs, and draw a "
        "letter in the Editor. Choose letters that look alike, such as E, F and P.",
        lesson.draw_letters,
    ),
    Step(
        "recall",
        "Now break one: click it in Pairs, and drag Noise to about 10%. Space plays the recall, "
        "and the arrow keys step through it.",
        lesson.break_a_letter,
    ),
    Step(
        "recall",
        "Did it fail? “Pull of each pair” shows why: under the linear kernel all three letters "
        "pull hard. Click a crossed cell to see it outvoted. ⚠ marks an unstable pair.",
    ),
    Step(
        "recall",
        "Mend it: under Model, change the kernel to RBF. The nearest letter then takes all the "
        "pull, and the warnings go.",
        lesson.choose_rbf,
    ),
    Step(
        "basins",
        "Basins shows the whole terrain. Each point of the map is a cue, coloured by where it "
        "ends. Press K to try each kernel, and look at Crosstalk for the cause.",
    ),
    Step(
        "mal",
        "MAL treats ink as particles on a landscape that the stored letters shape. Watch a "
        "distorted letter settle, then click a particle to see the forces on it.",
    ),
    Step(
        "mal",
        "Switch to all 26 letters, draw one of your own, and see whether it is recognised. "
        "Ctrl+E exports whatever is on show, and F1 lists the shortcuts.",
        lesson.store_the_alphabet,
    ),
)


class Tour(Banner):
    def __init__(self, document: Document, files: ProjectFiles) -> None:
        super().__init__()
        self._document, self._files = document, files
        self.step = 0
        self.count = Text(role="heading")
        self.do_button, self.back_button = QPushButton("Do it for me"), QPushButton("Back")
        self.next_button = QPushButton("Next")
        self.parts.insertWidget(0, self.count)
        for made in (self.do_button, self.back_button, self.next_button):
            self.parts.insertWidget(self.parts.count() - 1, made)
        self.parts.setSpacing(10)
        self.do_button.clicked.connect(self._do)
        self.back_button.clicked.connect(lambda: self._go(self.step - 1))
        self.next_button.clicked.connect(lambda: self._go(self.step + 1))
        document.opened.connect(self.hide)

    def start(self) -> None:
        if self._files.may_discard():
            self._files.take(lesson.blank_lesson())
            self._go(0)

    def _go(self, step: int) -> None:
        if step == len(STEPS):
            self.hide()
            return
        self.step = step
        self._document.amend(workspace=STEPS[step].workspace)
        self.count.setText(f"Tour, {step + 1} of {len(STEPS)}")
        self.say(STEPS[step].text)
        self.do_button.setVisible(STEPS[step].shortcut is not None)
        self.back_button.setEnabled(step > 0)
        self.next_button.setText("Next" if step < len(STEPS) - 1 else "Finish")

    def _do(self) -> None:
        if shortcut := STEPS[self.step].shortcut:
            self._document.edit("Tour", **shortcut(self._document.project))
