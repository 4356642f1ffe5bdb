"""How the MAL workspace's cards change the project."""

from collections.abc import Callable
from typing import Any

from bamstudio.gui.document import Document
from bamstudio.project.mal import MalState


class Editing:
    """Each edit starts from the project as it stands, which a card may not yet show."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.wants_replay = False  # the last edit asked for its run to play from the start

    @property
    def state(self) -> MalState:
        return self._document.project.mal

    def apply(self, text: str, change: Callable[[MalState], MalState], play: bool = False) -> None:
        """One undo step. If the change is refused, the window says why."""
        with self._document.refusals():
            changed = change(self.state)
            self.wants_replay = play and changed != self.state
            self._document.edit(text, mal=changed)

    def set(self, text: str, play: bool = False, **fields: Any) -> None:
        self.apply(text, lambda state: state.replace(**fields), play)

    def look(self, **fields: Any) -> None:
        """Change what is saved but is no edit, such as the view."""
        if (changed := self.state.replace(**fields)) != self.state:
            self._document.amend(mal=changed)
