"""The table of views that the Recall workspace offers as tabs."""

from collections.abc import Callable
from dataclasses import dataclass

from bamstudio.gui.recall.arithmetic_view import ArithmeticView
from bamstudio.gui.recall.layers_view import LayersView
from bamstudio.gui.recall.network_view import NetworkView
from bamstudio.memories.model import Model
from bamstudio.project.document import Project

LiveView = LayersView | ArithmeticView | NetworkView  # the widgets that follow the playback


@dataclass(frozen=True)
class View:
    """The description of one tab of the Recall workspace.

    A view with a `widget` follows the playback. One without shows a still figure.
    """

    label: str
    tip: str
    figure: str
    widget: type[LiveView] | None = None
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
    """Return the name of the project's Recall view, or "stage" if that does not suit its model."""
    name = project.recall.view
    return name if name in VIEWS and VIEWS[name].applies(project.model) else "stage"
