"""Editors for the settings that a plain form cannot show."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from bamstudio.core.parts import OneOf
from bamstudio.core.settings import Settings, setting
from bamstudio.gui.dialogs import asking
from bamstudio.gui.widgets.basics import Text, button, column, command, holder, row, tooltip
from bamstudio.gui.widgets.form import Form
from bamstudio.memories.kernels import RBF, Exponential, Linear, Polynomial, VectorKernel
from bamstudio.studies.capacity import MAX_KERNELS
from bamstudio.studies.study import SAMPLE_NAME

_SUGGESTED: tuple[VectorKernel, ...] = (
    RBF(),
    Exponential(),
    Linear(),
    *(Polynomial(degree=degree) for degree in (2, 3, 4)),
)


class _Slot(Settings):
    kernel: OneOf[VectorKernel] = setting(RBF(), "Kernel", "It is used on both sides.")


class KernelList(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._kernels: tuple[VectorKernel, ...] = ()
        self.add = command(self, "Add a kernel", self._add, "plus", tip="Compare one more kernel")
        self.forms = [Form(_Slot) for _ in range(MAX_KERNELS)]
        self.removers, self._rows = [], []
        for index, form in enumerate(self.forms):
            form.edited.connect(partial(self._change, index))
            remove = command(self, f"Remove kernel {index + 1}", partial(self._put, index), "close")
            self.removers.append(button(remove))
            line = row(form, self.removers[-1], spacing=2)
            line.setAlignment(self.removers[-1], Qt.AlignmentFlag.AlignTop)
            self._rows.append(holder(line))
        self.add_button = button(self.add, "Add a kernel")
        self.setLayout(column(*self._rows, row(self.add_button, None), spacing=9))

    def show_value(self, kernels: tuple[VectorKernel, ...]) -> None:
        self._kernels = kernels
        for form, kernel in zip(self.forms, kernels, strict=False):
            form.show_settings(_Slot(kernel=kernel))
        for index, line in enumerate(self._rows):
            line.setVisible(index < len(kernels))
        self.removers[0].defaultAction().setEnabled(len(kernels) > 1)
        self.add.setEnabled(len(kernels) < MAX_KERNELS)

    def _put(self, index: int, *kernels: VectorKernel) -> None:
        self.edited.emit((*self._kernels[:index], *kernels, *self._kernels[index + 1 :]))

    def _change(self, index: int, slot: _Slot, title: str) -> None:
        self._put(index, slot.kernel)

    def _add(self) -> None:
        self._put(len(self._kernels), next(it for it in _SUGGESTED if it not in self._kernels))


class FolderPicker(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._folder = ""
        self.name = Text(role="muted", wrap=True)
        tip = "MNIST's four files, USPS's two, or a sub-folder of images for each class"
        self.choose = command(self, "Choose a data folder…", self._choose, "folder-open", tip=tip)
        self.reset = command(self, "Use the bundled sample", lambda: self.edited.emit(""))
        self.buttons = button(self.choose, "Choose…"), button(self.reset, "Use the sample")
        self.setLayout(column(self.name, row(*self.buttons, None), spacing=4))

    def show_value(self, folder: str) -> None:
        self._folder = folder
        self.name.setText(Path(folder).name or folder or f"The bundled {SAMPLE_NAME}")
        self.name.setToolTip(tooltip(folder))
        self.reset.setEnabled(bool(folder))

    def _choose(self) -> None:
        for folder in asking.folder_to_open(self, "Labelled images", Path(self._folder).parent):
            self.edited.emit(str(folder))


class Numbers(QLineEdit):
    """Whole numbers on one line. The settings say what is wrong with anything else."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[int, ...] = ()
        self.editingFinished.connect(self._emit)

    def show_value(self, numbers: tuple[int, ...]) -> None:
        if numbers != self._shown or not self.isModified():  # leaves a half-typed line alone
            self._shown = numbers
            self.setText(", ".join(map(str, numbers)))

    def _emit(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.edited.emit(tuple(self.text().replace(",", " ").split()))
