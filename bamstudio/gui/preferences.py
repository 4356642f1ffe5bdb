"""The user's preferences, which are saved between runs and belong to no project."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

_MOST_RECENT = 8


class Preferences(QSettings):
    def __init__(self, home: Path) -> None:
        super().__init__(str(home / "preferences.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Any) -> Any:
        return self.value(key, default, type=type(default))

    @property
    def folder(self) -> Path:
        """The folder in which file dialogs start."""
        return Path(self.get("folder", str(Path.cwd())))

    def visit(self, path: Path) -> None:
        self.setValue("folder", str(path.parent))

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in self.get("recent", [])]

    def add_recent(self, path: Path) -> None:
        self.visit(path)
        paths = dict.fromkeys([path, *self.recent])
        self.setValue("recent", [str(recent) for recent in paths][:_MOST_RECENT])
