"""Previews patterns, and lets the user say how to read and where to put them."""

from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from bamstudio.charts.data import ChartGrid, shortened
from bamstudio.charts.tiles import Sheet, Tile
from bamstudio.core.errors import shape_text
from bamstudio.gui.dialogs import asking
from bamstudio.gui.dialogs.preview import PreviewDialog
from bamstudio.gui.document import Document
from bamstudio.gui.preferences import Preferences
from bamstudio.gui.theme import theme
from bamstudio.gui.widgets.basics import ElidedLabel, Text, button, column, command, holder, row
from bamstudio.gui.widgets.chart_grid_view import ChartGridView
from bamstudio.gui.widgets.form import Form
from bamstudio.gui.widgets.painting import fitted, paint_tile
from bamstudio.patterns.folders import CONTAINERS, SUFFIXES, reader_for
from bamstudio.patterns.formats.source import printable
from bamstudio.patterns.guessing import Reading
from bamstudio.patterns.reading import Origin, ReadOptions
from bamstudio.results.importing import (
    MOST_READINGS,
    Imported,
    ImportPlan,
    Suggestion,
    forget_files,
    prepare_import,
    suggest,
    with_reading,
)

_MOST_SHOWN = 24


def choose_files(parent: QWidget, preferences: Preferences) -> list[Path]:
    kinds = f"Patterns ({' '.join(f'*{ending}' for ending in SUFFIXES)});;All files (*)"
    return asking.files_to_open(parent, "Import patterns", preferences.folder, kinds)


def _origin_name(origin: Origin) -> str:
    if not isinstance(origin, tuple):
        return "the pasted text" if isinstance(origin, str) else "the pasted picture"
    return printable(origin[0].name) if len(origin) == 1 else f"{len(origin):,} files"


class ReadingButton(QToolButton):
    """A button that offers one way to read a file, and draws the first patterns it gives."""

    def __init__(self) -> None:
        super().__init__()
        self.reading: Reading | None = None
        self.setCheckable(True)
        self.setProperty("framed", True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_reading(self, reading: Reading | None) -> None:
        self.reading = reading
        self.setVisible(reading is not None)
        self.setAccessibleName(reading.summary.replace("\n", ", ") if reading else "Reading")
        self.setFixedHeight(9 * self.fontMetrics().height())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.reading is None:
            return
        room = QRectF(self.rect()).adjusted(6, 6, -6, -4)
        shown = self.reading.values[:6]
        across = 1 if shown.shape[2] > 3 * shown.shape[1] else min(3, len(shown))
        width = room.width() / across
        height = (room.height() - 2.2 * self.fontMetrics().height()) / -(-len(shown) // across)
        with QPainter(self) as painter:
            for index, values in enumerate(shown):
                left, top = index % across * width, index // across * height
                place = QRectF(room.left() + left, room.top() + top, width, height)
                box = fitted(values.shape, place.adjusted(3, 3, -3, -3), self.devicePixelRatio())
                paint_tile(painter, Tile(values, is_grey=True), box)
            painter.setPen(theme.colour("text"))
            below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            painter.drawText(room, below, self.reading.summary)


class ImportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(parent, document, preferences)
        self._origin: Origin = ()
        self._second: Origin = ()
        self._ready: Imported | None = None
        self._suggestion = Suggestion(ImportPlan(), ReadOptions())
        self._target, self._offered_size = "pairs", (0, 0)
        self.plan, self.options = Form(ImportPlan), Form(ReadOptions)
        self.preview = ChartGridView("Preview")
        files = command(self, "Choose files for y", self._choose_files)
        folder = command(self, "Choose a folder for y", self._choose_folder)
        self._second_name = ElidedLabel("muted")
        self._second_row = holder(
            row(
                Text("y from"),
                self._second_name,
                button(files, "Files…"),
                button(folder, "Folder…"),
            )
        )
        self.readings = [ReadingButton() for _ in range(MOST_READINGS)]
        self.question = Text()
        self._readings_row = holder(column(self.question, row(*self.readings)))
        for each in self.readings:
            each.clicked.connect(partial(self._choose_reading, each))
        shown = column(self._readings_row, self.preview)
        shown.setStretch(1, 1)
        self.go_button.setText("Import")
        self.arrange(
            [self.plan, self._second_row, Text("Reading", "heading"), self.options], holder(shown)
        )
        self.plan.edited.connect(self._change_plan)
        self.options.edited.connect(self._prepare)
        self.queue.finished.connect(self._show_result)
        self.queue.failed.connect(self._show_problem)
        self.go_button.clicked.connect(self._apply)
        self.finished.connect(self._release)

    def start(self, origin: Origin) -> None:
        project, example = self.document.project, self.document.example
        self._origin, self._second = origin, ()
        if isinstance(origin, tuple):
            self.preferences.visit(origin[0])
        self.setWindowTitle(f"Import {_origin_name(origin)}")
        # Work of the user's own is added to; an example is replaced.
        keep = project.pairs.has_ink("x", "y") and not (example and example.pairs == project.pairs)
        plan = ImportPlan(target="letters" if project.workspace == "mal" else "pairs", keep=keep)
        self._show_suggestion(Suggestion(plan, ReadOptions()))
        self.preview.show_message("Reading…")
        self.status.say("")
        self.appear()
        self.choices.setEnabled(False)  # the suggestion would overwrite any edit
        self.queue.submit(partial(suggest, project, plan, origin))

    def _show_suggestion(self, suggestion: Suggestion) -> None:
        self._suggestion, self._target = suggestion, suggestion.plan.target
        self._offered_size = suggestion.options.stored_size if suggestion.is_picture else (0, 0)
        self.plan.show_settings(suggestion.plan)
        self.options.show_settings(suggestion.options)
        for each, reading in zip_longest(self.readings, suggestion.readings):
            each.show_reading(reading)
        self._readings_row.setVisible(bool(suggestion.readings))
        self.question.setText(
            "This can be read in more than one way. Click the one that looks right."
            if suggestion.readings[1:]
            else "Click this reading if it looks right."
        )
        self.choices.setEnabled(True)
        self._show_what_applies()

    def _change_plan(self) -> None:
        """Prepare the import again. A size that was offered for another target is dropped."""
        target, options, first = self.plan.settings.target, self.options.settings, self._suggestion
        if target != self._target and options.stored_size == self._offered_size:
            is_first = first.is_picture and target == first.plan.target
            rows, columns = self._offered_size = first.options.stored_size if is_first else (0, 0)
            self.options.show_settings(options.replace(rows=rows, columns=columns))
        self._target = target
        self._prepare()

    def _choose_reading(self, chosen: ReadingButton) -> None:
        if chosen.reading:
            self.options.show_settings(with_reading(self.options.settings, chosen.reading))
            self._prepare()

    def _show_what_applies(self) -> None:
        plan, options, project = self.plan.settings, self.options.settings, self.document.project
        is_pairs, is_picture = plan.target == "pairs", self._suggestion.is_picture
        for name, visible in {
            "pairing": is_pairs,
            "keep": is_pairs and bool(project.pairs),
            "most": not plan.takes_one,
            "which": plan.takes_one,
            "thin": plan.target in {"letters", "input"},
        }.items():
            self.plan.show_field(name, visible)
        paths = self._origin if isinstance(self._origin, tuple) else ()
        is_container = any(reader_for(path) in CONTAINERS for path in paths)
        for name, visible in {
            "binarise": not options.real,
            "threshold": options.binarise and not options.real,
            "ink": not (options.real or (is_pairs and options.colour)),
            "layout": not is_picture,
            "transpose": not is_picture,
            "array": is_container,
            "maximum": self._suggestion.may_need_maximum and not options.real,
            "real": not is_picture,
            "colour": is_pairs and (is_picture or is_container or plan.photographs),
            "crop": is_picture,
        }.items():
            self.options.show_field(name, visible)
        for each in self.readings:
            each.setChecked(bool(each.reading and with_reading(options, each.reading) == options))
        self._second_row.setVisible(is_pairs and plan.pairing == "two_sets")
        self._second_name.say(_origin_name(self._second) if self._second else "")
        self._ready = None
        self.go_button.setEnabled(False)

    def _prepare(self) -> None:
        self._show_what_applies()
        given = self.plan.settings, self.options.settings, self._origin, self._second
        self.queue.submit(partial(prepare_import, self.document.project, *given))

    def _choose_files(self) -> None:
        self._second = tuple(choose_files(self, self.preferences)) or self._second
        self._prepare()

    def _choose_folder(self) -> None:
        folder = asking.folder_to_open(self, "The folder of y", self.preferences.folder)
        self._second = tuple(folder) or self._second
        self._prepare()

    def _show_result(self, imported: Imported | Suggestion) -> None:
        if isinstance(imported, Suggestion):
            self._show_suggestion(imported)
            self._prepare()
            return
        self._ready = imported
        last = list(imported.rows.values())[-1]
        rows = tuple(
            (
                side,
                tuple(
                    Tile(
                        values,
                        shortened(name, 16) if patterns is last else "",
                        photo=side in imported.photo,
                        is_grey=True,
                        limit=imported.limits.get(side, 0),
                        name=side,
                    )
                    for values, name in zip(patterns.values, last.names[:_MOST_SHOWN], strict=False)
                ),
            )
            for side, patterns in imported.rows.items()
        )
        note = " ".join(f"{each}." for each in imported.notes[:3])
        title = f"The first {_MOST_SHOWN}" if len(last) > _MOST_SHOWN else ""
        self.preview.show_chart_grid(ChartGrid(((Sheet(title, rows),),), note=note))
        shapes = " → ".join(
            shape_text(part.values.shape[1:3]) + (" in colour" if part.values.ndim == 4 else "")
            for part in imported.rows.values()
        )
        why = ". Resampled to fit, so check the size" if imported.resized else ""
        self.status.say(f"{len(last):,} of {imported.found:,} patterns, {shapes}{why}")
        if imported.resized:
            self.options.show_settings(imported.resized)
            self._offered_size = imported.resized.stored_size
        self.go_button.setEnabled(True)

    def _show_problem(self, message: str) -> None:
        self.choices.setEnabled(True)
        self.preview.show_message(f"{message}.")
        self.status.say("Nothing can be imported yet. Your project is untouched.", "bad")

    def _apply(self) -> None:
        if imported := self._ready:
            self.accept()
            self.document.edit("Import", **imported.changes)
            self.succeeded.emit(f"Imported {_origin_name(self._origin)}")

    def _release(self) -> None:
        self._show_suggestion(Suggestion(self.plan.settings, self.options.settings))
        forget_files()
