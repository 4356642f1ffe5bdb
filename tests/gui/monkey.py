"""Fires seeded random real events at whatever the window has on show."""

import random

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QWidget,
)

from bamstudio.gui.widgets.fields import TextField
from bamstudio.gui.widgets.grid_view import GridView
from bamstudio.project.document import examples
from tests.gui.driving import LEFT, activate, choose, click, drag, pause, press

KINDS = (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QSlider,
    QTabBar,
    GridView,
    TextField,
)
SPARED = {"Quit", "Full screen", "Open recent"}
WORDS = ["A", "Bakery", "=1+1", "$5 <b> & _x_", "é漢", "a long name " * 3]


class Monkey:
    """Modal questions get a random answer. Each action is followed by no wait, or a short one."""

    def __init__(self, window, seed):
        self.window, self.random, self.log = window, random.Random(seed), []
        self.answering = QTimer(interval=5)
        self.answering.timeout.connect(self._answer)
        self.answering.start()

    def act(self):
        dialog = QApplication.activeModalWidget()
        moves = [self._use_a_control, self._run_a_command, self._travel, self._undo]
        move = self.random.choices(moves, [60, 28, 6, 6])[0]
        if dialog and self.random.random() < 0.2:
            QTest.keyClick(dialog, Qt.Key.Key_Escape)
        elif dialog:
            self._use_a_control(dialog)
        else:
            move()
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible() and not dialog.isModal():
                dialog.close()
        pause(self.random.choice([0, 0, 0, 0.005, 0.04]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def stop(self):
        while dialog := QApplication.activeModalWidget():
            QTest.keyClick(dialog, Qt.Key.Key_Escape)
        self.answering.stop()

    def _answer(self):
        box = QApplication.activeModalWidget()
        if box and box is not self.window.transfers.dialog:
            buttons = [button for button in box.findChildren(QAbstractButton) if button.isVisible()]
            click(self.random.choice(buttons))

    def _place_in(self, widget):
        return QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))

    def _use_a_control(self, parent=None):
        controls = [
            widget
            for widget in (parent or self.window.centralWidget()).findChildren(QWidget)
            if isinstance(widget, KINDS) and widget.isVisible() and widget.isEnabled()
            if widget.width() > 1 and widget.height() > 1
        ]
        control = self.random.choice(controls)
        self.log.append(f"{type(control).__name__} {control.accessibleName()}")
        if isinstance(control, QAbstractButton):
            if not getattr(control, "menu", bool)():
                click(control)
        elif isinstance(control, QComboBox):
            if control.count():
                choose(control, control.itemText(self.random.randrange(control.count())))
        elif isinstance(control, QAbstractSpinBox):
            keys = [Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown]
            QTest.keyClick(control, self.random.choice(keys))
        elif isinstance(control, QLineEdit):
            control.selectAll()
            QApplication.clipboard().setText(self.random.choice(WORDS))
            QTest.keySequence(control, "Ctrl+V")
        else:
            places = [self._place_in(control) for _ in range(self.random.choice([1, 1, 3]))]
            if isinstance(control, QAbstractScrollArea) and hasattr(control, "selectionModel"):
                places = places[:1]  # a longer drag would start the system's drag and drop
            drag(control, places, self.random.choice([LEFT] * 5 + [Qt.MouseButton.RightButton]))

    def _run_a_command(self):
        actions = [
            action
            for menu in self.window.findChildren(QMenu)
            if menu.menuAction().associatedObjects() and menu.menuAction().isVisible()
            for action in menu.actions()
            if action.text() and action.isEnabled() and action.iconText() not in SPARED
        ]
        titles = {menu.menuAction() for menu in self.window.findChildren(QMenu)}
        action = self.random.choice([action for action in actions if action not in titles])
        self.log.append(action.iconText())
        if action.shortcut().isEmpty():
            action.trigger()
        else:
            self.window.setFocus()
            press(self.window, action.shortcut())

    def _travel(self):
        self.log.append("travel")
        if self.random.random() < 0.3:
            self.window.files.open(self.random.choice(examples()))
        else:
            press(self.window, f"Ctrl+{self.random.randint(1, 4)}")

    def _undo(self):
        self.log.append("undo")
        activate(self.window)
        self.window.setFocus()
        for _ in range(self.random.choice([1, 2, 20])):
            press(self.window, self.random.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"]))
