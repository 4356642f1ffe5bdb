"""The main window, which shows one workspace at a time under a row of tabs."""

import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSizePolicy, QStackedWidget

from bamstudio.charts.data import shortened
from bamstudio.core.memo import forget_all
from bamstudio.gui.activity import Activity
from bamstudio.gui.appearance import Appearance
from bamstudio.gui.dialogs.asking import ask
from bamstudio.gui.dialogs.describing import Describing
from bamstudio.gui.dialogs.help import show_about, show_manual, show_shortcuts
from bamstudio.gui.document import Document
from bamstudio.gui.files import Courses, ProjectFiles
from bamstudio.gui.jobs import JobQueue
from bamstudio.gui.keyboard import InputWatch, KeyboardFocus, finish_typing
from bamstudio.gui.lesson import LessonBar
from bamstudio.gui.plugins import PluginBanner
from bamstudio.gui.preferences import Preferences
from bamstudio.gui.theme import icon, theme
from bamstudio.gui.tour import Tour
from bamstudio.gui.transfers import Transfers
from bamstudio.gui.widgets.basics import Banner, button, column, command, holder, row
from bamstudio.gui.widgets.menus import fill_menu, tab_bar
from bamstudio.gui.widgets.note import Note
from bamstudio.gui.workspace import Workspace
from bamstudio.project.cases import brought_back, letters_brought_back, own_work
from bamstudio.project.document import SUFFIX, WORKSPACES, WorkspaceName
from bamstudio.project.saved import holds_saved_memory

_Policy = QSizePolicy.Policy
_WITH_MNEMONIC = {"Experiments": "Experime&nts"}  # Edit has the E


class Menus(QObject):
    """The maker of the window's commands, and of the menus whose entries change."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.workspace: Workspace | None = None
        self.own, self.play = QMenu("Workspace", window), QMenu("&Play", window)

    def command(self, text: str, run: Callable[[], object], keys: str = "") -> QAction:
        """Return a command that first commits whatever is half typed."""

        def finish_and_run() -> None:
            finish_typing(self._window)
            run()

        return command(self._window, text, finish_and_run, keys=keys)

    def listing(
        self, title: str, items: Callable[[], Iterable[Any]], run: Callable[[Any], None]
    ) -> QMenu:
        """Return a menu that lists `items()` each time it opens, and runs the one chosen."""
        menu = QMenu(title, self._window)

        def fill() -> None:
            menu.clear()
            for item in items():
                text = " ".join(str(item).replace("&", "&&").split())
                action = self.command(text, partial(run, item))
                action.setParent(menu)
                menu.addAction(action)
            if menu.isEmpty():
                menu.addAction("Nothing yet").setEnabled(False)

        menu.aboutToShow.connect(fill)
        return menu

    def follow(self, label: str, workspace: Workspace) -> None:
        """Fill the workspace and Play menus with this workspace's commands and shortcuts."""
        self.workspace = workspace
        playing = workspace.transport.commands if workspace.transport else []
        self.own.setTitle(_WITH_MNEMONIC.get(label, f"&{label}"))
        for menu, entries in ((self.own, workspace.commands), (self.play, playing)):
            for action in menu.actions():  # PySide's `clear` would delete the commands
                menu.removeAction(action)
                if action.isSeparator():
                    action.deleteLater()
            fill_menu(menu, entries).menuAction().setVisible(any(entries))


class Window(QMainWindow):
    """The application's main window. `home` is the folder for preferences and autosaves.

    Closing gives cancelled work `patience` seconds to stop, or with None as long as it needs.
    """

    closed = Signal()

    def __init__(self, home: Path, patience: float | None = None) -> None:
        super().__init__()
        self._patience = patience
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.document = Document(self)
        self.preferences = Preferences(home)
        self.workspaces: dict[WorkspaceName, Workspace] = {}
        self.appearance = Appearance(self, self.preferences, self.workspaces)
        self.files = ProjectFiles(self, self.document, self.preferences, home / "autosave")
        self.transfers = Transfers(self, self.document, self.preferences, lambda: self.workspace)
        self.tour, self.courses = Tour(self.files), Courses(self, self.files)
        self.lesson = LessonBar(self, self.files, lambda: self.workspace)
        self.activity = Activity()
        self.tabs = tab_bar("Workspace", list(WORKSPACES.values()))
        self.note, self.problem = Note(), Banner("bad")
        self.bring_back = command(self, "&Bring back my work", self._bring_back)
        self._bring_back_button = button(self.bring_back, "Bring back my work")
        self._note_workspace = ""  # the workspace that the project's note describes
        self._last_note = ""
        self._stack = QStackedWidget()
        self._keyboard, self._input = KeyboardFocus(self), InputWatch(self)
        # Presses that queue up in a stall come before any timer, and would meet stale controls.
        self._input.pressing.connect(self._catch_up)
        self.plugins = PluginBanner(self.document, self.preferences)
        self.menus = Menus(self)
        export_figure = partial(self.lesson.unless_hidden, self.transfers.export_figure)
        export = self.menus.command("&Export figure…", export_figure, "Ctrl+E")
        export.setIcon(icon("export-variant", "white"))
        self._fill_menu_bar(export)

        self.export_button = button(export, "Export figure")
        self.export_button.setProperty("primary", True)
        self._beside_tabs = row(self.note, self.lesson.heading)
        buttons = self._bring_back_button, self.export_button
        self._header = row(self.tabs, (self._beside_tabs, 1), *buttons, spacing=12)
        self._header.insertStretch(2, 0)
        banners = self.lesson, self.tour, self.plugins, self.problem
        self._rows = column(self._header, *banners, (self._stack, 1), margins=(8, 2, 8, 8))
        self.setCentralWidget(holder(self._rows))
        if self.menuBar().isNativeMenuBar():  # as on macOS, where it has no corner
            self.statusBar().addWidget(self.activity, 1)
        else:
            self.menuBar().setCornerWidget(self.activity)

        self.tabs.currentChanged.connect(lambda at: self.show_workspace(list(WORKSPACES)[at]))
        self.document.changed.connect(self._follow_project)
        self.document.opened.connect(self._attach_note)
        self.note.closed.connect(self._dismiss_note)
        self.document.refused.connect(self.problem.say)
        history, saved = self.document.history, self.files.saved
        for changed in (history.cleanChanged, history.indexChanged, saved):
            changed.connect(self._show_title)
        for moved_on in (self.document.opened, history.indexChanged, saved):
            moved_on.connect(self.problem.hide)
        self.transfers.done.connect(self.activity.say)
        self.plugins.parts_changed.connect(self._rebuild_workspaces)
        self.plugins.loaded.connect(self.activity.say)
        self.appearance.present.toggled.connect(self._arrange_header)
        self.activity.nothing_to_cancel.connect(self.appearance.stop_presenting)
        self.appearance.restore_window()

    def _fill_menu_bar(self, export: QAction) -> None:
        do, listing, document = self.menus.command, self.menus.listing, self.document
        files, transfers, looks = self.files, self.transfers, self.appearance
        undo = document.history.createUndoAction(self, "&Undo")
        redo = document.history.createRedoAction(self, "&Redo")
        undo.setShortcut("Ctrl+Z")
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        # A half-typed field that an undo step hid would make its edit in the middle of that step.
        for action, move in ((undo, document.history.undo), (redo, document.history.redo)):
            action.triggered.disconnect()
            action.triggered.connect(lambda: finish_typing(self))
            action.triggered.connect(move)

        def saved_names() -> list[str]:
            return [figure.name for figure in document.project.saved]

        list_figures = partial(self.lesson.unless_hidden, transfers.list_figures)
        describe = partial(self.lesson.unless_hidden, lambda: Describing(self, document).open())
        file = [
            do("&New", files.new, "Ctrl+N"),
            do("&Open…", files.open, "Ctrl+O"),
            listing("Open &recent", lambda: self.preferences.recent, files.open),
            do("Open a folder as a &course…", self.courses.open_folder),
            do("&Save", files.save, "Ctrl+S"),
            do("Save &as…", files.save_as, "Ctrl+Shift+S"),
            do("&Title and note…", describe),
            None,
            do("&Import patterns…", transfers.import_files, "Ctrl+I"),
            do("Import a &folder…", transfers.import_folder, "Ctrl+Shift+I"),
            do("Export &patterns…", transfers.export_patterns),
            None,
            export,
            do("Sa&ved figures…", list_figures, "Ctrl+Shift+E"),
            listing("Open a saved fi&gure", saved_names, transfers.open_figure),
            None,
            do("&Load plug-in…", self.plugins.choose, "Ctrl+Shift+L"),
            None,
            do("&Quit", self.close, "Ctrl+Q"),
        ]
        paste = do("&Paste patterns…", self.paste, "Ctrl+V")
        copy = do("&Copy as Python", transfers.copy_script, "Ctrl+Shift+C")
        edit = [undo, redo, None, paste, copy, self.bring_back, None, self.activity.cancel]
        spaces = [
            do(label, partial(self.show_workspace, name), f"Ctrl+{number}")
            for number, (name, label) in enumerate(WORKSPACES.items(), 1)
        ]
        sizes = looks.present, looks.large, looks.panels, looks.full
        teaching = [
            do("&Gallery…", self.courses.show_gallery, "Ctrl+G"),
            None,
            do("Next example", partial(files.step_example, 1), "Ctrl+PgDown"),
            do("Previous example", partial(files.step_example, -1), "Ctrl+PgUp"),
            None,
            do("Next step of the lesson", self.lesson.step_on, "F8"),
            do("Show the note again", self._show_note_again),
        ]
        help_entries = [
            do("Take the &tour", self.tour.start),
            do("&Manual", partial(show_manual, self, "getting-started.md"), "Shift+F1"),
            do("&Glossary", partial(show_manual, self, "glossary.md")),
            do("&Shortcuts", partial(show_shortcuts, self), "F1"),
            do("&About BAM Studio", partial(show_about, self)),
        ]
        bar = self.menuBar()
        fill_menu(bar.addMenu("&File"), file)
        fill_menu(bar.addMenu("&Edit"), edit)
        fill_menu(bar.addMenu("&View"), [*spaces, None, *sizes, None, looks.dark, looks.reset])
        bar.addActions([self.menus.own.menuAction(), self.menus.play.menuAction()])
        fill_menu(bar.addMenu("E&xamples"), teaching)
        fill_menu(bar.addMenu("&Help"), help_entries)

    @property
    def workspace(self) -> Workspace:
        """The current workspace. Each is built on first use, which keeps start-up quick."""
        name = self.document.project.workspace
        if name not in self.workspaces:
            module = import_module(f"bamstudio.gui.{name}.workspace")
            workspace = getattr(module, f"{name.capitalize()}Workspace")(self.document)
            self.workspaces[name] = workspace
            workspace.import_requested.connect(self.transfers.import_files)
            workspace.activity_changed.connect(self.activity.refresh)
            self._stack.addWidget(workspace)
            self.appearance.adopt(name)
        return self.workspaces[name]

    def show_workspace(self, name: WorkspaceName) -> None:
        self.document.amend(workspace=name)

    def offer_last_project(self) -> None:
        """Show a button that reopens the last project, until the user edits or opens one."""
        for path in filter(os.path.isfile, self.preferences.recent[:1]):
            text = f"Reopen “{shortened(path.stem, 16)}”".replace("&", "&&")
            reopen = command(self, text, partial(self.files.open, path), "history", tip=str(path))
            self._header.insertWidget(3, offer := button(reopen, text))
            self.note.close_button.hide()  # the offer takes its place among the screen's controls
            changes = self.document.history.indexChanged, self.appearance.present.toggled
            for moved_on in (*changes, self.tabs.currentChanged, self.document.opened):
                moved_on.connect(offer.hide)
                moved_on.connect(self.note.close_button.show)

    def _follow_project(self) -> None:
        name, workspace = self.document.project.workspace, self.workspace
        if self.menus.workspace is not workspace:
            if not self.tabs.hasFocus():
                self.setFocus()
            # Hidden ones keep the sizes of an earlier font, so they must not keep the window large.
            for each in self.workspaces.values():
                policy = _Policy.Preferred if each is workspace else _Policy.Ignored
                each.setSizePolicy(policy, policy)
            self._stack.setCurrentWidget(workspace)
            self.menus.follow(WORKSPACES[name], workspace)
            self.activity.watch(workspace.queues)
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentIndex(list(WORKSPACES).index(name))
        project = self.document.project
        has_aside = bool(project.mal_aside if name == "mal" else project.aside)
        self.bring_back.setEnabled(has_aside)
        self._bring_back_button.setVisible(has_aside and name != "experiments")
        self._show_note()
        self._show_title()
        self.lesson.follow_project()

    def _rebuild_workspaces(self) -> None:
        """Rebuild the workspaces after a plug-in loads, so that their forms list its parts."""
        self.appearance.remember()
        self.lesson.curtain.cover(None)
        for workspace in self.workspaces.values():
            workspace.shut_down()
            self._stack.removeWidget(workspace)
            workspace.deleteLater()
        self.workspaces.clear()
        self.problem.hide()
        forget_all()
        self.document.restore({})

    def _bring_back(self) -> None:
        project = self.document.project
        question = "You have changed these pairs, and the ones kept aside will take their place."
        is_kept = own_work(project) is not project or holds_saved_memory(project)
        if project.workspace == "mal":
            self.document.edit("Bring back my letters", **letters_brought_back(project))
        elif is_kept or ask(self, question, "Replace them"):
            self.document.edit("Bring back my pairs", **brought_back(project))

    def _attach_note(self) -> None:
        self._note_workspace = self.document.project.workspace

    def _dismiss_note(self) -> None:
        self._note_workspace = ""
        self._show_note()

    def _arrange_header(self, presenting: bool) -> None:
        """Give the note its own row and hide the export button while presenting, or undo that."""
        self.export_button.setHidden(presenting)
        self._rows.setContentsMargins(8, 2, 8, 3 if presenting else 8)
        (self._rows if presenting else self._beside_tabs).insertWidget(int(presenting), self.note)
        self._show_note()

    def _show_note_again(self) -> None:
        self._attach_note()
        self.lesson.set_closed(False)
        self._show_note()

    def _show_note(self) -> None:
        project = self.document.project
        if project.note != self._last_note:
            self._last_note, self._note_workspace = project.note, project.workspace
        is_due = project.workspace == self._note_workspace and not project.lesson.steps()
        self.note.say(project.note if is_due else "")  # a lesson's bar shows the note itself
        presenting, in_course = self.appearance.present.isChecked(), self.files.place_in_course
        has_room = in_course is not None and not (is_due and project.note)
        self.lesson.title.setVisible(presenting or has_room or bool(project.lesson.steps()))

    def _show_title(self) -> None:
        name = " ".join(self.document.name.split())
        name = name.replace("[*]", "[*][*]")  # Qt's place for the modified mark
        self.setWindowTitle(f"{name}[*] – BAM Studio")
        if (modified := self.document.modified) != self.isWindowModified():  # setting it is slow
            self.setWindowModified(modified)

    def setVisible(self, visible: bool) -> None:
        theme.dress()
        super().setVisible(visible)
        if visible:
            self.windowHandle().installEventFilter(self._input)

    def _catch_up(self) -> None:
        self.workspace.refresh_if_stale()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        event.setAccepted(event.source() is None and (data.hasText() or data.hasImage()))

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.receive(event.mimeData())

    def paste(self) -> None:
        self.receive(QApplication.clipboard().mimeData())

    def receive(self, data: QMimeData | None) -> None:
        """Open a dropped or pasted project, or import anything else."""
        finish_typing(self)
        urls = data.urls() if data else []
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
            self.files.open(paths[0])
        elif len(paths) != 1 or not self.courses.take_dropped(paths[0]):
            self.transfers.import_data(paths, data)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing(self)
        if not self.files.may_discard():
            event.ignore()
            return
        self.appearance.remember()
        self.hide()
        self.document.history.blockSignals(True)  # it would signal as it is destroyed
        for workspace in self.workspaces.values():
            workspace.shut_down()
        self.files.autosave.shut_down()
        started, patience = time.monotonic(), self._patience
        for queue in self.findChildren(JobQueue):
            queue.close()
            queue.join(patience and max(patience - (time.monotonic() - started), 0))
        self.activity.shut_down()
        self.closed.emit()
