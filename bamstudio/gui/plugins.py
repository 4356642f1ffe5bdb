"""The Load plug-in command, and the banner that names the plug-in parts a project is missing."""

from pathlib import Path

from PySide6.QtCore import Signal

from bamstudio.core.parts import missing_parts
from bamstudio.core.plugins import load_plugin
from bamstudio.gui.dialogs import asking
from bamstudio.gui.document import Document
from bamstudio.gui.preferences import Preferences
from bamstudio.gui.widgets.basics import Banner


class PluginBanner(Banner):
    parts_changed = Signal()
    loaded = Signal(str)

    def __init__(self, document: Document, preferences: Preferences) -> None:
        super().__init__("bad")
        self._document, self._preferences = document, preferences
        self._missing: list[str] = []
        self._opened_whole = False  # then no edit can bring a missing part, so none is searched
        self._latest: Path | None = None
        self.load_button = self.add_button("Load plug-in…", self.choose)
        document.changed.connect(self._name_missing)
        document.opened.connect(self._forget)

    def choose(self) -> None:
        start = self._latest or self._preferences.folder
        if path := asking.file_to_open(self.window(), "Load plug-in", start, "Python files (*.py)"):
            self.load(path)

    def load(self, path: Path) -> None:
        self._latest = path
        with self._document.refusals():
            try:
                parts = load_plugin(path)  # on the GUI thread, since it may run any code
            finally:  # a file that fails half way has still replaced some parts
                self.parts_changed.emit()
            self.loaded.emit(f"Loaded {', '.join(part.label for part in parts)}")

    def _forget(self) -> None:
        self._missing, self._opened_whole = [], not missing_parts(self._document.project)
        self.hide()

    def _name_missing(self) -> None:
        kinds = [] if self._opened_whole else missing_parts(self._document.project)
        if kinds != self._missing:
            self._missing = kinds
            names = " and ".join(f"“{kind}”" for kind in kinds)
            text = f"This project uses {names}, which no loaded plug-in defines."
            self.say(f"{text} Its settings are kept when you save." if kinds else "")
