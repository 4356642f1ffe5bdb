"""Rules for input: controls are up to date for it, and playback shares its keys with them."""

from typing import Any

from PySide6 import QtWidgets
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QAbstractSpinBox, QApplication, QLineEdit, QWidget

from bamstudio.gui.widgets.grid_view import GridView

_Key = Qt.Key
_KEYPAD = Qt.KeyboardModifier.KeypadModifier  # macOS sets it on every arrow key
_ARROWS = {_Key.Key_Left, _Key.Key_Right, _Key.Key_Up, _Key.Key_Down, _Key.Key_Home, _Key.Key_End}
_NEED_SPACE = QtWidgets.QAbstractButton, QtWidgets.QComboBox, QAbstractItemView
_NEED_ARROWS = QtWidgets.QSlider, QtWidgets.QTabBar, GridView, QAbstractItemView
_PRESSES = {QEvent.Type.MouseButtonPress, QEvent.Type.ShortcutOverride, QEvent.Type.Wheel}


def finish_typing(window: QWidget) -> None:
    """Commit a half-typed number or name by moving the keyboard focus out of its field."""
    if isinstance(window.focusWidget(), QAbstractSpinBox | QLineEdit):
        window.setFocus()


class InputWatch(QObject):
    """An event filter for a native window, which sees a press before Qt finds its control."""

    pressing = Signal()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _PRESSES:
            self.pressing.emit()
        return False


class KeyboardFocus(QObject):
    """An event filter that gives Space and the arrows to a control reached by Tab, not by click."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._by_keyboard = False
        window.installEventFilter(self)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow)

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        if new and new.window() is self._window:
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        # A control's first FocusIn comes before it is watched, but FocusOut has the same reason.
        if event.type() in {QEvent.Type.FocusIn, QEvent.Type.FocusOut}:
            reasons = Qt.FocusReason
            if event.reason() not in {reasons.PopupFocusReason, reasons.ActiveWindowFocusReason}:
                self._by_keyboard = event.reason() != reasons.MouseFocusReason
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._by_keyboard = False
        elif event.type() == QEvent.Type.ShortcutOverride and not event.modifiers() & ~_KEYPAD:
            is_space = event.key() == _Key.Key_Space
            if is_space and isinstance(watched, QAbstractSpinBox):
                return True  # unaccepted, so the shortcut fires
            controls = _NEED_SPACE if is_space else _NEED_ARROWS if event.key() in _ARROWS else ()
            if self._by_keyboard and isinstance(watched, controls):
                event.accept()
                return True
        return False
