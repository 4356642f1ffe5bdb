"""The views of the Recall stage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bamstudio.gui.recall.arithmetic_view import ArithmeticView
from bamstudio.gui.recall.layers_view import LayersView
from bamstudio.gui.recall.network_view import NetworkView
from bamstudio.memories.model import Model
from bamstudio.project.document import Project


@dataclass(frozen=True)
class View:
    """A view with a `widget` follows the playhead. One without shows its figure, which is still.

    A widget has `applies(model)`, `show_run(run)`, `show_frame(frame)`, `pick_unit(side, unit)`
    and `commands`.
    """

    label: str
    tip: str
    figure: str
    widget: Any = None
    suits: Callable[[Model], bool] = lambda model: True
    is_wide: bool = False  # it takes the room of the plots too

    def applies(self, model: Model) -> bool:
        return self.widget.applies(model) if self.widget else self.suits(model)


VIEWS = {
    "stage": View("Stage", "Watch the recall, step by step.", "recall", LayersView),
    "arithmetic": View(
        "Arithmetic",
        "See the step at the playhead written out, as a book would.",
        "arithmetic",
        ArithmeticView,
        is_wide=True,
    ),
    "network": View(
        "Network", "See the units and their connections.", "network", NetworkView, is_wide=True
    ),
    "compare": View(
        "Compare", "Set update rules, learning rules or networks side by side.", "compare"
    ),
    "learning": View(
        "Learning", "Watch the memory learn its vectors.", "vectors", suits=lambda it: it.trains
    ),
}


def view_of(project: Project) -> str:
    """The project's view, or the stage while that does not apply."""
    name = project.recall.view
    return name if name in VIEWS and VIEWS[name].applies(project.model) else "stage"
