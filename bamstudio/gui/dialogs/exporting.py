"""Previews a figure or an animation, and writes it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from bamstudio.charts.catalogue import CATALOGUE, figure_in_view
from bamstudio.core.work import Progress
from bamstudio.gui.dialogs import asking
from bamstudio.gui.dialogs.preview import PreviewDialog
from bamstudio.gui.document import Document
from bamstudio.gui.preferences import Preferences
from bamstudio.gui.theme import theme
from bamstudio.gui.widgets.basics import configured
from bamstudio.gui.widgets.fields import Choice
from bamstudio.gui.widgets.form import Form
from bamstudio.project.document import Project
from bamstudio.project.export import ANIMATED, ExportSettings
from bamstudio.render.exporting import export, preview

_HABITS = ("format", "size", "font", "greyscale", "dpi", "seconds")  # these outlive a project
_PREVIEW_DPI = {"column": 200, "page": 150, "slide": 110}


class Picture(QWidget):
    """An image, shrunk to fit."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Preview")
        self.image = QImage()

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        ratio = self.devicePixelRatio()
        room = (self.size().shrunkBy(self.contentsMargins()) * ratio).boundedTo(
            self.image.size() * ratio
        )
        smooth = Qt.TransformationMode.SmoothTransformation
        image = self.image.scaled(room * 0.99, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        box = QRectF(0, 0, image.width() / ratio, image.height() / ratio)
        box.moveTo((self.width() - box.width()) // 2, (self.height() - box.height()) // 2)
        with QPainter(self) as painter:
            painter.drawImage(box, image)
            painter.setPen(theme.colour("border"))
            painter.drawRect(box)


class ExportDialog(PreviewDialog):
    def __init__(self, parent: QWidget, document: Document, preferences: Preferences) -> None:
        super().__init__(parent, document, preferences)
        self.setWindowTitle("Export figure")
        self._writing = False
        self._chosen_for: dict[str, str] = {}  # the figure last chosen over each one in view
        self._in_view = ""
        self.figures, self.picture = Choice(), Picture()
        self.form = Form(ExportSettings, editors={"figure": self.figures})
        self.form.widen_editors()
        self.copy_button = configured(
            QPushButton("Copy", autoDefault=False), toolTip="Copy as a picture"
        )
        self.go_button.setText("Export…")
        self.arrange([self.form], self.picture, self.copy_button)
        self.form.edited.connect(self._preview)
        self.queue.finished.connect(lambda finish: finish())
        self.queue.failed.connect(self._show_problem)
        self.go_button.clicked.connect(self._write)
        self.copy_button.clicked.connect(self._copy)

    @property
    def _project(self) -> Project:
        return self.document.project.replace(export=self.form.settings)

    def start(self, choice: dict[str, Any]) -> None:
        project = self.document.project
        style = project.export
        if style == ExportSettings():
            habits = {
                name: self.preferences.get(f"export/{name}", getattr(style, name))
                for name in _HABITS
            }
            style = style.replace(**habits)
        self._in_view = choice["figure"] or figure_in_view(project)
        figure = self._chosen_for.get(self._in_view, self._in_view)
        self.figures.offer(
            (name, figure_kind.label)
            for name, figure_kind in CATALOGUE.items()
            if figure_kind.workspace == project.workspace
            and (figure_kind.offered(project) or name == figure)
        )
        self.form.show_settings(style.replace(**{**choice, "figure": figure}))
        self.picture.show_image(QImage())
        self.appear()
        self._preview()
        self.go_button.setFocus()

    def _set_writing(self, writing: bool) -> None:
        self._writing = writing
        for control in (self.form, self.go_button, self.copy_button):
            control.setEnabled(not writing)

    def _preview(self) -> None:
        style = self.form.settings
        figure_kind = CATALOGUE[style.figure]
        if style.format in ANIMATED and figure_kind.film is None:
            self.form.show_settings(style := style.replace(format="pdf"))
        for name in ANIMATED:
            reason = "" if figure_kind.film else "This figure does not move."
            self.form.editors["format"].describe(name, reason, not reason)
        moves, is_drawn = style.format in ANIMATED, style.format != "csv"
        for name in ("size", "font", "greyscale", "title", "caption"):
            self.form.show_field(name, is_drawn)
        self.form.show_field("dpi", style.format == "png")
        self.form.show_field("seconds", moves)
        self.form.show_field("moment", figure_kind.has_moment and not moves)
        self._set_writing(False)
        self.status.say("")
        self._draw(_PREVIEW_DPI[style.size], self._show_preview)

    def _draw(self, dpi: int, then: Any) -> None:
        project = self._project
        self.queue.submit(
            lambda progress: partial(then, QImage.fromData(preview(project, dpi, progress)))
        )

    def _show_preview(self, image: QImage) -> None:
        self.picture.show_image(image)
        style = self.form.settings
        width, height = (25.4 * side / _PREVIEW_DPI[style.size] for side in image.size().toTuple())
        self.status.say(
            "The file holds the numbers behind this figure."
            if style.format == "csv"
            else "The preview shows the last frame."
            if style.format in ANIMATED
            else f"{width:.0f} × {height:.0f} mm"
        )

    def _show_problem(self, message: str) -> None:
        if not self._writing:
            self.picture.show_image(QImage())
        self._set_writing(False)
        self.status.say(f"{message}.", "bad")

    def _copy(self) -> None:
        def finish(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._finish("Copied the figure")

        self._set_writing(True)
        self._draw(self.form.settings.dpi, finish)

    def _write(self) -> None:
        project, style = self._project, self.form.settings
        start = self.preferences.folder / f"{style.figure}.{style.format}"
        kinds = {f".{style.format}": f"{style.format.upper()} (*.{style.format})"}
        if path := asking.file_to_save(self, "Export figure", start, kinds):

            def job(progress: Progress) -> Any:
                export(project, path, progress)
                return partial(self._finish, f"Wrote {path.name}")

            self.preferences.visit(path)
            self._set_writing(True)
            self.status.say(f"Writing {path.name}…")
            self.queue.submit(job)

    def _finish(self, news: str) -> None:
        style = self.form.settings
        self._chosen_for[self._in_view] = style.figure
        for name in _HABITS:
            self.preferences.setValue(f"export/{name}", getattr(style, name))
        self.document.edit("Export settings", export=style)
        self.accept()
        self.succeeded.emit(news)

    def reject(self) -> None:
        if self._writing:
            self._preview()
            self.status.say("Cancelled.")
        else:
            super().reject()
