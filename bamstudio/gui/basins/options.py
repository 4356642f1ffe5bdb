"""The settings of the view on show, with a word on how to read it."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from bamstudio.charts.basins.figures import VIEWS
from bamstudio.charts.tiles import Tile
from bamstudio.core.settings import Settings
from bamstudio.gui.document import Document
from bamstudio.gui.widgets.basics import Card, Line, Text, button, column, command, holder, row
from bamstudio.gui.widgets.fields import Choice
from bamstudio.gui.widgets.form import Form
from bamstudio.gui.widgets.grid_view import GridView
from bamstudio.memories.basins.census import EXACT_UNITS, CensusSettings
from bamstudio.memories.basins.line import EVEN, MAX_MEMORIES, UNEVEN, LineSettings
from bamstudio.memories.basins.plane import PlaneSettings, three_different
from bamstudio.memories.basins.radius import RadiusSettings
from bamstudio.project.document import Project

_CORNERS = ("first", "second", "third")
_MOST_LISTED = 500
_ADVICE = {
    "map": "Point at the map to see a cue. Click to watch its recall.",
    "line": "A memory with one real unit, apart from the project's own. Drag a memory along the "
    "line, or click elsewhere to drop the ball.",
    "radius": "Each pair is recalled from many cues, with more and more bits flipped. Its radius "
    "is the most flips that it survives at the chosen rate.",
    "census": "Every state in which recall ends, with the share of cues that end there. A mixture "
    "is the majority vote of a few stored patterns. Click one to watch a recall reach it.",
    "crosstalk": "Patterns that overlap disturb each other's recall. A sharp kernel makes them "
    "orthogonal. Under linear kernels, play to watch W build up.",
}


class BasinOptions(Card):
    def __init__(self, document: Document) -> None:
        super().__init__("Options")
        self._document = document
        self.corners = {name: Choice() for name in _CORNERS}
        self.forms = {
            "plane": Form(PlaneSettings, editors=self.corners),
            "line": Form(LineSettings),
            "radius": Form(RadiusSettings),
            "census": Form(CensusSettings),
        }
        for name, form in self.forms.items():
            form.edited.connect(partial(self.change, name))
        do = partial(command, self)
        self.commands: list[QAction] = [
            do("Space the memories evenly", partial(self._place, EVEN)),
            do("Space the memories unevenly", partial(self._place, UNEVEN)),
            do("Add a memory", self._add, "plus"),
            do("Remove a memory", self._remove, "minus"),
        ]
        even, uneven, add, remove = self.commands
        buttons = row(
            button(even, "Even"), button(uneven, "Uneven"), None, button(add), button(remove)
        )
        self.cue, self.outcome = GridView("Cue under the pointer"), Line("heading")
        self.advice = Text(role="muted", wrap=True)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pages: dict[str, QWidget] = {
            "map": self.forms["plane"],
            "line": holder(column(self.forms["line"], buttons)),
            "radius": self.forms["radius"],
            "census": self.forms["census"],
        }
        for part in (*self._pages.values(), self.advice):
            self.body.addWidget(part)
        self.body.addWidget(self.cue, 3)
        self.body.addWidget(self.outcome)
        self.body.addStretch(1)
        self.body.setSpacing(8)

    def show_options(self, project: Project) -> None:
        basins, pairs = project.basins, project.pairs
        self.heading.setText(VIEWS[basins.view])
        self.advice.setText(_ADVICE[basins.view])
        names = [pairs.names[index] for index in pairs.active()[:_MOST_LISTED]]
        for choice in self.corners.values():
            choice.offer(enumerate(names))
        for name, form in self.forms.items():
            form.show_settings(getattr(basins, name))
        if len(names) >= len(_CORNERS):
            used = dict(zip(_CORNERS, three_different(basins.plane, len(names)), strict=True))
            self.forms["plane"].show_settings(basins.plane.replace(**used))
        for view, page in self._pages.items():
            page.setVisible(view == basins.view)
        units = np.prod(pairs.side(project.cue.side).shape)
        self.forms["census"].show_field("samples", bool(units > EXACT_UNITS))
        count = len(basins.line.memories)
        usable = (True, True, count < MAX_MEMORIES, count > 1)
        for action, can in zip(self.commands, usable, strict=True):
            action.setEnabled(can and basins.view == "line")

    def show_cue(self, tile: Tile | None, outcome: str) -> None:
        self.cue.show_tile(tile)
        self.outcome.say(outcome)

    def change(self, name: str, settings: Settings, title: str) -> None:
        self._document.edit(title, basins=self._document.project.basins.replace(**{name: settings}))

    def _place(self, memories: tuple[float, ...]) -> None:
        line = self._document.project.basins.line
        self.change("line", line.replace(memories=memories[:MAX_MEMORIES]), "Place the memories")

    def _add(self) -> None:
        """In the middle of the widest gap."""
        memories = self._document.project.basins.line.memories
        edges = np.sort([0, *memories, 1])
        widest = np.diff(edges).argmax()
        self._place((*memories, round(float(edges[widest : widest + 2].mean()), 3)))

    def _remove(self) -> None:
        memories = self._document.project.basins.line.memories
        self._place(memories[:-1] or memories)
