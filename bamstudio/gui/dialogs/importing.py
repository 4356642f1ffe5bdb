"""Previews patterns, and lets the user say how to read and where to put them."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QWidget

from bamstudio.charts.data import ChartGrid, shortened
from bamstudio.charts.tiles import Sheet, Tile
from bamstudio.core.errors import shape_text
from bamstudio.gui.dialogs import asking
from bamstudio.gui.dialogs.preview import PreviewDialog
from bamstudio.gui.document import Document
from bamstudio.gui.preferences import Preferences
from bamstudio.gui.widgets.basics import Line, Text, button, command, holder, row
from bamstudio.gui.widgets.chart_grid_view import ChartGridView
from bamstudio.gui.widgets.form import Form
from bamstudio.patterns.reading import SUFFIXES, ReadOptions
from bamstudio.project.document import is_an_examples
from bamstudio.results.importing import Imported, ImportPlan, Origin, forget_files, prepare_import

_MOST_SHOWN = 24


def choose_files(parent: QWidget, preferences: Preferences) -> list[Path]:
    kinds = f"Patterns ({' '.join(f'*{ending}' for ending in SUFFIXES)})"
    return asking.files_to_open(parent, "Import patterns", preferences.folder, kinds)


def _origin_name(origin: Origin) -> str:
    if not isinstance(origin, tuple):
        return "the pasted text" if isinstance(origin, str) else "the pasted picture"
    return origin[0].name if len(origin) == 1 else f"{len(origin):,} files"


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(parent, document, preferences)
        self._origin: Origin = ()
        self._second: Origin = ()
        self._ready: Imported | None = None
        self.plan, self.options = Form(ImportPlan), Form(ReadOptions)
        self.preview = ChartGridView("Preview")
        files = command(self, "Choose files for y", self._choose_files)
        folder = command(self, "Choose a folder for y", self._choose_folder)
        self._second_name = Line("muted")
        self._second_row = holder(
            row(
                Text("y from"),
                self._second_name,
                button(files, "Files…"),
                button(folder, "Folder…"),
            )
        )
        self.go_button.setText("Import")
        self.arrange(
            [self.plan, self._second_row, Text("Reading", "heading"), self.options], self.preview
        )
        self.plan.edited.connect(self._prepare)
        self.options.edited.connect(self._prepare)
        self.queue.finished.connect(self._show_result)
        self.queue.failed.connect(self._show_problem)
        self.go_button.clicked.connect(self._apply)
        self.finished.connect(self._release)

    def start(self, origin: Origin) -> None:
        project = self.document.project
        self._origin, self._second = origin, ()
        if isinstance(origin, tuple):
            self.preferences.visit(origin[0])
        self.setWindowTitle(f"Import {_origin_name(origin)}")
        # Work of the user's own is added to; an example is replaced.
        keep = project.pairs.has_ink("x", "y") and not is_an_examples(project.pairs)
        plan = ImportPlan(target="letters" if project.workspace == "mal" else "pairs", keep=keep)
        self.plan.show_settings(plan)
        self.options.show_settings(ReadOptions(binarise=project.model.method != "continuous"))
        self.preview.show_message("Reading…")
        self.appear()
        self._prepare()

    def _prepare(self) -> None:
        plan, project = self.plan.settings, self.document.project
        is_pairs = plan.target == "pairs"
        for name, visible in {
            "pairing": is_pairs,
            "keep": is_pairs and bool(project.pairs),
            "most": not plan.takes_one,
            "which": plan.takes_one,
            "thin": plan.target in {"letters", "input"},
        }.items():
            self.plan.show_field(name, visible)
        self.options.show_field("threshold", self.options.settings.binarise)
        self._second_row.setVisible(is_pairs and plan.pairing == "two_sets")
        self._second_name.say(_origin_name(self._second) if self._second else "")
        self._ready = None
        self.go_button.setEnabled(False)
        given = project, plan, self.options.settings, self._origin, self._second
        self.queue.submit(partial(prepare_import, *given))

    def _choose_files(self) -> None:
        self._second = tuple(choose_files(self, self.preferences)) or self._second
        self._prepare()

    def _choose_folder(self) -> None:
        folder = asking.folder_to_open(self, "The folder of y", self.preferences.folder)
        self._second = tuple(folder) or self._second
        self._prepare()

    def _show_result(self, imported: Imported) -> None:
        self._ready = imported
        last = list(imported.rows.values())[-1]
        rows = tuple(
            (
                side,
                tuple(
                    Tile(np.nan_to_num(values), shortened(name, 16) * (patterns is last))
                    for values, name in zip(patterns.values, last.names[:_MOST_SHOWN], strict=False)
                ),
            )
            for side, patterns in imported.rows.items()
        )
        title = f"The first {_MOST_SHOWN}" * (len(last) > _MOST_SHOWN)
        self.preview.show_chart_grid(ChartGrid(((Sheet(title, rows),),)))
        shapes = " → ".join(shape_text(part.values.shape[1:]) for part in imported.rows.values())
        why = ". Resampled to fit, so check the size" * bool(imported.resized)
        self.status.say(f"{len(last):,} of {imported.found:,} patterns, {shapes}{why}")
        if imported.resized:
            self.options.show_settings(imported.resized)
        self.go_button.setEnabled(True)

    def _show_problem(self, message: str) -> None:
        self.preview.show_message(f"{message}.")
        self.status.say("Nothing can be imported yet. Your project is untouched.", "bad")

    def _apply(self) -> None:
        if imported := self._ready:
            self.accept()
            self.document.edit("Import", **imported.changes)
            self.succeeded.emit(f"Imported {_origin_name(self._origin)}")

    def _release(self) -> None:
        self._ready = None
        forget_files()
