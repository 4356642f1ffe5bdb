"""Fires seeded random real events at whatever the window has on show, and prints each action."""

from inspect import isfunction
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSplitterHandle,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from bamstudio.project.course import further_examples, lessons
from tests.gui.driving import LEFT, choose, click
from tests.stress import inputs, schedule

Key, NO_KEYS = Qt.Key, Qt.KeyboardModifier.NoModifier
KINDS = (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSplitterHandle,
    QTabBar,
)
KEYS = ["Up", "Down", "Left", "Right", "Home", "End", "Return", "Space", "Tab", "Del", "Esc"]
# How often a command is chosen, where most have 1. Restyling is slow, and has its own turns.
WEIGHTS = {
    **dict.fromkeys(["Quit", "Dark theme", "Large text", "Present", "About BAM Studio"], 0),
    **dict.fromkeys(["Manual", "Glossary", "Shortcuts", "Gallery", "Load plug-in"], 0.2),
    **dict.fromkeys(["Export figure", "New", "Next example", "Previous example"], 0.4),
}
# Each run favours one of these groups, so that it gets far into one part of the program.
INTERESTS = [
    ("Type weights", "Weights", "Keep symmetric"),
    ("lesson", "Do it for me", "answer", "Answer", "Title and note"),
    ("Save in project", "Saved figures", "saved figure", "Export figure"),
    ("Load plug-in", "Kernel", "Learning", "Method"),
    ("Import", "Paste", "Type patterns"),
    ("Conventions", "Network", "Model"),
    ("Sweep",),
    ("Save", "Open"),
    (),
]


def name_of(widget):
    label = widget.text().replace("&", "") if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or label


def controls_in(parent):
    for child in parent.children():
        if isinstance(child, QWidget) and child.isVisible() and not child.isWindow():
            is_control = isinstance(child, KINDS) or isfunction(type(child).mousePressEvent)
            if (
                is_control
                and type(child) is not QScrollArea
                and child.isEnabled()
                and not child.size().isEmpty()
            ):
                yield child
            if not isinstance(child, QAbstractSpinBox | QComboBox):
                yield from controls_in(child)


class Screen(QObject):
    """Holds back a window's repaints, as when several events come within one frame."""

    def __init__(self, window):
        super().__init__()
        self._window, self._is_held = window, True
        window.installEventFilter(self)

    def eventFilter(self, watched, event):
        return self._is_held and event.type() == QEvent.Type.UpdateRequest

    def paint(self):
        self._is_held = False
        QApplication.sendEvent(self._window, QEvent(QEvent.Type.UpdateRequest))
        self._is_held = True


class Monkey:
    """`next_action` is called before each action, and returns False once the run is over."""

    def __init__(self, window, random, next_action):
        self.window, self.random, self._next_action = window, random, next_action
        self.interest, self.screen = random.choice(INTERESTS), Screen(window)
        self._patience = random.choice([20, 20, 20, 60, 200])

    def act(self):
        """Take one action and let some time pass. Return False if the run is over."""
        if not self._next_action():
            return False
        while True:  # an answer that arrives meanwhile may close the dialog
            self._activate((dialog := self._open_dialog()) or self.window)
            if dialog is self._open_dialog():
                break
        if dialog:
            moves = {self._use_a_control: 70, self._accept: 20, self._escape: 10}
        else:
            moves = {self._use_a_control: 72, self._run_a_command: 15, self._press_a_key: 4}
            moves |= {self._undo: 4, self._travel: 1.5, self._open_example: 0.7}
            moves |= {self._paste: 0.3, self._resize: 0.3}
        self.random.choices(list(moves), moves.values())[0](dialog or self.window)
        schedule.deliver()  # Qt handles what an input has posted before it takes the next
        self.idle()
        return True

    def answer(self, dialog):
        """Stand in for `QDialog.exec`, and go on acting until the dialog closes."""
        dialog.setModal(True)
        dialog.show()
        while dialog.isVisible():
            if not self.act():
                QApplication.activeModalWidget().reject()
        return dialog.result()

    def idle(self):
        """Let timers fire, jobs go on, answers arrive and the window paint, or some of that."""
        random = self.random
        for _ in range(random.choice([0, 0, 0, 1, 1, 2])):
            schedule.pass_time(random.choice([0, 0.02, 0.02, 0.1, 0.3]))
            schedule.deliver()
            for task in random.sample(schedule.tasks, len(schedule.tasks)):
                # A long job is slowed down, so that it is usually overtaken before it costs much.
                is_young = task.age < self._patience
                task.advance(random.choice([0, 1, 3, 8, 16] if is_young else [0, 0, 0, 1]))
            if random.random() < 0.7:  # or else the answers are still on their way
                schedule.deliver()
        if random.random() < 0.15:
            self.screen.paint()

    def _open_dialog(self):
        dialogs = self.window.findChildren(
            QDialog, options=Qt.FindChildOption.FindDirectChildrenOnly
        )
        shown = (dialog for dialog in dialogs if dialog.isVisible())
        return QApplication.activeModalWidget() or next(shown, None)

    def _activate(self, window):
        if popup := QApplication.activePopupWidget():  # a list that Space has opened
            popup.close()  # as a click anywhere else does, before any control can be reached
        if not window.isActiveWindow() or QApplication.activeWindow() is not window:
            window.activateWindow()
            schedule.deliver()
        # A user's press passes the native window before it is given to a control. QTest's does not.
        press = QKeyEvent(QEvent.Type.ShortcutOverride, Key.Key_Shift, NO_KEYS)
        QApplication.sendEvent(window.windowHandle(), press)

    def _pick(self, things, name):
        def weight(text):
            usual = WEIGHTS.get(text.rstrip("…"), 1)
            return usual * (8 if any(word in text for word in self.interest) else 1)

        return self.random.choices(things, [weight(name(thing)) for thing in things])[0]

    def _press(self, window, keys):
        focused, keys = window.focusWidget() or window, QKeySequence(keys)
        if keys == QKeySequence("Space") and (menu := getattr(focused, "menu", bool)()):
            self._run_from(menu)  # the real menu would wait for input in an event loop of its own
        else:
            QTest.keySequence(focused, keys)

    def _press_a_key(self, window):
        print("press", keys := self.random.choice(KEYS))
        self._press(window, keys)

    def _escape(self, dialog):
        print("escape from", dialog.windowTitle())
        QTest.keyClick(dialog, Key.Key_Escape)

    def _accept(self, dialog):
        print("accept", dialog.windowTitle())
        for button in dialog.findChildren(QPushButton):
            if button.isDefault() and button.isVisible() and button.isEnabled():
                click(button)
                return

    def _use_a_control(self, window):
        controls = list(controls_in(window))
        control = self._pick(controls, name_of)
        print(type(control).__name__, repr(name_of(control)), end=": ")
        if isinstance(control, QAbstractButton):
            if menu := getattr(control, "menu", bool)():
                self._run_from(menu)
            else:
                print("click")
                click(control)
        elif isinstance(control, QComboBox):
            option = control.itemText(self.random.randrange(control.count() or 1))
            print("choose", repr(option))
            if control.count():
                choose(control, option)
                control.hidePopup()
        elif isinstance(control, QAbstractSpinBox) and self.random.random() < 0.6:
            print("press", keys := self.random.choice(["Up", "Down", "Down", "PgUp", "PgDown"]))
            QTest.keySequence(control, QKeySequence(keys))
        elif isinstance(control, QAbstractSpinBox | QLineEdit | QPlainTextEdit):
            self._type(control)
        elif isinstance(control, QAbstractItemView) and self.random.random() < 0.5:
            self._edit_a_cell(control)
        else:
            self._use_the_mouse(control)

    def _type(self, field):
        random = self.random
        if isinstance(field, QPlainTextEdit):
            is_matrix = name_of(field) == "Weights"
            texts = [inputs.matrix(random)] if is_matrix else inputs.LINES * 3 + inputs.WORDS
        elif isinstance(field, QAbstractSpinBox):
            texts = inputs.NUMBERS
        else:
            texts = inputs.NUMBERS + inputs.VECTORS + inputs.WORDS
        text, end = random.choice(texts), random.choice(["Tab", "Tab", "Return", ""])
        print("type", repr(text), end)
        field.setFocus(Qt.FocusReason.MouseFocusReason)
        field.selectAll()
        QApplication.clipboard().setText(text)
        QTest.keySequence(field, QKeySequence("Ctrl+V" if text else "Backspace"))
        if end:
            QTest.keySequence(field, QKeySequence(end))

    def _edit_a_cell(self, view):
        place = self._place_in(view.viewport())
        print("double-click", place.toTuple())
        QTest.mouseClick(view.viewport(), LEFT, pos=place)
        QTest.mouseDClick(view.viewport(), LEFT, pos=place)
        QTest.mouseRelease(view.viewport(), LEFT, pos=place)
        editor = QApplication.focusWidget()
        if isinstance(editor, QLineEdit) and view.isAncestorOf(editor):
            self._type(editor)

    def _place_in(self, widget):
        width, height = max(widget.width(), 1), max(widget.height(), 1)
        return QPoint(self.random.randrange(width), self.random.randrange(height))

    def _use_the_mouse(self, control):
        random = self.random
        surface = control.viewport() if isinstance(control, QAbstractScrollArea) else control
        place = self._place_in(surface)
        way = random.choice(["click"] * 5 + ["drag"] * 3 + ["hover", "wheel"])
        button = random.choice([LEFT] * 5 + [Qt.MouseButton.RightButton])
        keys = random.choice([NO_KEYS] * 5 + [Qt.KeyboardModifier.ControlModifier])
        print(way, place.toTuple(), button.name, keys.name)
        at, none = (QPointF(place), QPointF(surface.mapToGlobal(place))), Qt.MouseButton.NoButton
        if way == "hover":
            event = QMouseEvent(QEvent.Type.MouseMove, *at, none, none, keys)
            QApplication.sendEvent(surface, event)
        elif way == "wheel":
            turn, phase = QPoint(0, random.choice([-360, -120, 120])), Qt.ScrollPhase.NoScrollPhase
            QApplication.sendEvent(
                surface, QWheelEvent(*at, QPoint(), turn, none, keys, phase, False)
            )
        else:
            QTest.mousePress(surface, button, keys, place)
            for _ in range(2 if way == "drag" else 0):
                if isValid(surface) and surface.isVisible():
                    QTest.mouseMove(surface, place := self._place_in(surface))
                    self.idle()
            QTest.mouseRelease(surface if isValid(surface) else self.window, button, keys, place)

    def _run_a_command(self, window):
        self._run_from(window.menuBar())

    def _run_from(self, menu):
        """Choose one of all the commands under a menu. A submenu counts as one, and then opens."""
        menus = {it.menuAction(): it for it in self.window.findChildren(QMenu)}
        if isinstance(menu, QMenu):
            menu.aboutToShow.emit()
            entries = menu.actions()
        else:
            entries = [
                it for top in menu.actions() if top.isVisible() for it in menus[top].actions()
            ]
        entries = [it for it in entries if it.text() and it.isEnabled() and it.isVisible()]
        if not entries:
            print("an empty menu")
            return
        action = self._pick(entries, lambda it: it.iconText())
        print("command", repr(action.iconText().replace(str(Path.cwd()), ".")))  # a recent file
        if action in menus:
            self._run_from(menus[action])
        elif action.shortcut().isEmpty() or self.random.random() < 0.5:
            action.trigger()
        else:
            self._press(self.window, action.shortcut())

    def restyle(self, keys):
        print("restyle", keys)
        self._activate(self.window)
        self._press(self.window, keys)

    def _travel(self, window):
        print("press", keys := f"Ctrl+{self.random.randint(1, 4)}")
        self._press(window, keys)

    def _open_example(self, window):
        path = self.random.choice([*lessons(), *further_examples()])
        print("open", path.name)
        window.files.open(path)

    def _paste(self, window):
        print("paste", repr(text := self.random.choice(inputs.LINES + inputs.VECTORS)))
        QApplication.clipboard().setText(text)
        window.paste()

    def _resize(self, window):
        print("resize", size := self.random.choice([(900, 600), (1280, 720), (1500, 880)]))
        window.resize(*size)

    def _undo(self, window):
        presses = self.random.choices(
            ["Ctrl+Z", "Ctrl+Y"], [2, 1], k=self.random.choice([1, 1, 2, 6])
        )
        print("press", *presses)
        for keys in presses:
            self._press(window, keys)
