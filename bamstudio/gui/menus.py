"""The menu bar. Every command is here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from bamstudio.gui.appearance import Appearance
from bamstudio.gui.dialogs.help import show_about, show_manual, show_shortcuts
from bamstudio.gui.document import Document
from bamstudio.gui.files import ProjectFiles
from bamstudio.gui.keyboard import finish_typing
from bamstudio.gui.preferences import Preferences
from bamstudio.gui.transfers import Transfers
from bamstudio.gui.widgets.basics import command, fill_menu, tooltip
from bamstudio.gui.workspace import Workspace
from bamstudio.project.document import WORKSPACES, Project, examples

_WITH_MNEMONIC = {"Experiments": "Experime&nts"}  # Edit has the E


@dataclass(frozen=True)
class WindowCommands:
    """What the window itself offers to its menus."""

    paste: Callable[[], None]
    load_plugin: Callable[[], None]
    take_tour: Callable[[], None]
    bring_back: QAction
    cancel: QAction


def _empty(menu: QMenu) -> None:
    """PySide's `clear` would spoil the actions, which their workspace still needs."""
    for action in menu.actions():
        menu.removeAction(action)
        if action.isSeparator():
            action.deleteLater()


def _plain(text: str) -> str:
    return " ".join(text.replace("&", "&&").split())


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        preferences: Preferences,
        files: ProjectFiles,
        transfers: Transfers,
        looks: Appearance,
        own: WindowCommands,
    ) -> None:
        super().__init__(window)
        self._window, self._preferences, self._files = window, preferences, files
        self.workspace: Workspace | None = None
        do, bar = self._command, window.menuBar()
        self.export = do("&Export figure…", transfers.export_figure, keys="Ctrl+E")
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        self.undo = document.history.createUndoAction(window, "&Undo")
        self.redo = document.history.createRedoAction(window, "&Redo")
        self.undo.setShortcut("Ctrl+Z")
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])

        file = [
            do("&New", files.new, keys="Ctrl+N"),
            do("&Open…", files.open, keys="Ctrl+O"),
            self.recent,
            do("&Save", files.save, keys="Ctrl+S"),
            do("Save &as…", files.save_as, keys="Ctrl+Shift+S"),
            None,
            do("&Import patterns…", transfers.import_files, keys="Ctrl+I"),
            do("Import a &folder…", transfers.import_folder, keys="Ctrl+Shift+I"),
            do("Export &patterns…", transfers.export_patterns),
            None,
            self.export,
            None,
            do("&Load plug-in…", own.load_plugin, keys="Ctrl+Shift+L"),
            None,
            do("&Quit", window.close, keys="Ctrl+Q"),
        ]
        edit = [
            self.undo,
            self.redo,
            None,
            do("&Paste patterns…", own.paste, keys="Ctrl+V"),
            do("&Copy as Python", transfers.copy_script, keys="Ctrl+Shift+C"),
            own.bring_back,
            None,
            own.cancel,
        ]
        spaces = [
            do(label, partial(document.amend, workspace=name), keys=f"Ctrl+{number}")
            for number, (name, label) in enumerate(WORKSPACES.items(), 1)
        ]
        view = [looks.present, looks.large, looks.panels, looks.full, None, looks.dark, looks.reset]
        fill_menu(bar.addMenu("&File"), file)
        fill_menu(bar.addMenu("&Edit"), edit)
        fill_menu(bar.addMenu("&View"), [*spaces, None, *view])
        self._own, self._play = bar.addMenu("Workspace"), bar.addMenu("&Play")
        self.examples = QMenu("E&xamples", window, toolTipsVisible=True)
        self.examples.aboutToShow.connect(self._list_examples)
        fill_menu(
            self.examples,
            [
                do("Next example", partial(files.step_example, 1), keys="Ctrl+PgDown"),
                do("Previous example", partial(files.step_example, -1), keys="Ctrl+PgUp"),
            ],
        )
        bar.addMenu(self.examples)
        assistance = [
            do("Take the &tour", own.take_tour),
            do("&Manual", partial(show_manual, window, "getting-started.md"), keys="Shift+F1"),
            do("&Glossary", partial(show_manual, window, "glossary.md")),
            do("&Shortcuts", partial(show_shortcuts, window), keys="F1"),
            do("&About BAM Studio", partial(show_about, window)),
        ]
        fill_menu(bar.addMenu("&Help"), assistance)

    def _command(self, text: str, run: Callable[[], object], keys: str = "") -> QAction:
        def finish_and_run() -> None:
            finish_typing(self._window)
            run()

        return command(self._window, text, finish_and_run, keys=keys)

    def follow(self, label: str, workspace: Workspace) -> None:
        """Two menus belong to the workspace on show, so that only its shortcuts are live."""
        self.workspace = workspace
        playing = workspace.transport.commands if workspace.transport else []
        own = [entry for entry in workspace.commands if entry is None or entry not in playing]
        self._own.setTitle(_WITH_MNEMONIC.get(label, f"&{label}"))
        for menu, entries in ((self._own, own), (self._play, playing)):
            _empty(menu)
            fill_menu(menu, entries).menuAction().setVisible(any(entries))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._preferences.recent:
            self._add_opener(self.recent, str(path), path)
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def _list_examples(self) -> None:
        """Read on first use, which keeps start-up quick."""
        self.examples.aboutToShow.disconnect(self._list_examples)
        workspace = None
        for path in examples():
            project = Project.load(path)
            if workspace != (workspace := project.workspace):
                self.examples.addSeparator()
            self._add_opener(self.examples, project.title, path).setToolTip(tooltip(project.note))

    def _add_opener(self, menu: QMenu, text: str, path: Path) -> QAction:
        action = self._command(_plain(text), partial(self._files.open, path))
        action.setParent(menu)
        menu.addAction(action)
        return action
