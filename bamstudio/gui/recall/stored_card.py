"""A card that shows the first few stored patterns while a lecture hides the full list."""

from bamstudio.charts.recall.pictures import pattern_tile
from bamstudio.charts.tiles import Sheet
from bamstudio.gui.widgets.basics import Card, Text
from bamstudio.gui.widgets.sheet_view import TileArea
from bamstudio.project.document import Project

_MAX_SHOWN = 12


class StoredCard(Card):
    def __init__(self) -> None:
        self.title, self.tiles = Text(role="heading"), TileArea("Stored patterns")
        super().__init__("", self.title, self.tiles)
        self.tiles.setStyleSheet("font-size: 13px")  # the smallest tile is measured in lines
        self.body.setStretch(1, 1)
        self._project: Project | None = None

    def show_project(self, project: Project) -> None:
        self._project = project
        if self.isVisible():
            self._draw(project)

    def showEvent(self, event: object) -> None:
        if self._project:
            self._draw(self._project)

    def _draw(self, project: Project) -> None:
        pairs, side, active = project.pairs, project.cue.side, project.pairs.active()
        tiles = [pattern_tile(pairs, side, pairs.side(side)[row]) for row in active[:_MAX_SHOWN]]
        count = f": {_MAX_SHOWN} of {len(active):,}" if len(active) > _MAX_SHOWN else ""
        self.title.setText(f"Stored{count}")
        self.tiles.show_sheet(Sheet("", (("", tuple(tiles)),)))
