"""Cards, plain text, commands and their buttons."""

import html
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bamstudio.gui.theme import icon

GAP = 6
ON_MAC = sys.platform == "darwin"
# There "Ctrl" is Cmd and "Meta" is Control. The system keeps F11 and Cmd+M for itself.
_MAC_KEYS = {"Del": ["Backspace", "Del"], "F11": ["Ctrl+Meta+F"], "Ctrl+M": ["Ctrl+Shift+M"]}
Part = QWidget | QLayout | None
_Align = Qt.AlignmentFlag
_Widget = TypeVar("_Widget", bound=QWidget)


def configured(widget: _Widget, **properties: Any) -> _Widget:
    """Set inherited Qt properties, which PySide's types leave out of its constructors."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def tooltip(text: str) -> str:
    """Text as a tooltip that wraps, and that Qt cannot mistake for markup."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def restyle(widget: QWidget, name: str, value: Any) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


class Text(QLabel):
    """Plain text. The roles are heading, muted, verdict and formula."""

    def __init__(self, text: str = "", role: str = "", wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)
        if wrap:
            self.setWordWrap(True)
            self.setMinimumWidth(40)  # one long word must not widen the window

    def say(self, text: str, tone: str = "") -> None:
        """The tones are good, bad and pending."""
        self.setText(text)
        restyle(self, "tone", tone)


class ElidedLabel(Text):
    """Text that changes often. It keeps its size, and shortens what does not fit."""

    def __init__(
        self, role: str = "", lines: int = 1, alignment: Qt.AlignmentFlag = _Align.AlignHCenter
    ) -> None:
        super().__init__(role=role, wrap=lines > 1)
        self.whole, self._lines = "", lines
        self.setAlignment(alignment | (_Align.AlignTop if lines > 1 else _Align.AlignVCenter))
        self.setSizePolicy(QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed))

    def sizeHint(self) -> QSize:
        self.ensurePolished()
        return QSize(40, self._lines * self.fontMetrics().lineSpacing() + 3)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def heightForWidth(self, width: int) -> int:
        return self.sizeHint().height()

    def say(self, text: str, tone: str = "") -> None:
        self.whole = " ".join(text.splitlines())
        room = self.width() * self._lines - 50 * (self._lines - 1)
        shown = self.fontMetrics().elidedText(self.whole, Qt.TextElideMode.ElideRight, room)
        self.setToolTip(tooltip(text) if shown != self.whole else "")
        super().say(shown, tone)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.say(self.whole, self.property("tone") or "")


def _fill(layout: QBoxLayout, parts: Sequence[Part], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, spacing: int = GAP) -> QHBoxLayout:
    """Side by side. None is a stretch."""
    _fill(layout := QHBoxLayout(), parts, spacing)
    return layout


def column(*parts: Part, spacing: int = GAP) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, spacing)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Scrolls up and down when the room runs out."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def splitter(
    name: str, way: Qt.Orientation, parts: Sequence[QWidget], sizes: Sequence[int]
) -> QSplitter:
    """The window remembers a splitter by its name, and resets it to `sizes`."""
    made = configured(QSplitter(way, handleWidth=GAP, childrenCollapsible=False), objectName=name)
    for part in parts:
        made.addWidget(part)
    made.setProperty("first_sizes", list(sizes))
    made.setSizes(list(sizes))
    return made


def stacked(name: str, parts: Sequence[QWidget], heights: Sequence[int]) -> QSplitter:
    return splitter(name, Qt.Orientation.Vertical, parts, heights)


def tab_bar(name: str, labels: Sequence[str]) -> QTabBar:
    bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    bar.setAccessibleName(name)
    for label in labels:
        bar.addTab(label)
    return bar


def next_tab(bar: QTabBar) -> QAction:
    """The command that goes round a workspace's views."""

    def step() -> None:
        shown = [index for index in range(bar.count()) if bar.isTabVisible(index)]
        bar.setCurrentIndex(shown[(shown.index(bar.currentIndex()) + 1) % len(shown)])

    return command(bar, "Next view", step, keys="V")


class Card(QFrame):
    """A panel. `tools` stand at the right of its heading."""

    def __init__(self, title: str, *parts: Part, tools: Sequence[Part] = ()) -> None:
        super().__init__()
        self.heading = Text(title, "heading")
        head = [row(self.heading, None, *tools, spacing=1)] if title else []
        self.body = column(*head, *parts)
        self.body.setContentsMargins(9, 7, 9, 7)
        self.setLayout(self.body)


class Banner(QFrame):
    """A message across the window, until the user closes it."""

    closed = Signal()

    def __init__(self, tone: str = "") -> None:
        super().__init__()
        self.setProperty("tone", tone)
        self.text = Text(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.close_button = button(command(self, "Close this message", self._close, "close"))
        self.close_button.setIconSize(QSize(13, 13))
        self.parts = row(self.text, self.close_button)
        self.parts.setStretch(0, 1)
        self.parts.setContentsMargins(10, 2, 4, 2)
        self.setLayout(self.parts)
        self.hide()

    def say(self, text: str) -> None:
        self.text.setText(text[:600])
        self.setVisible(bool(text))

    def _close(self) -> None:
        self.hide()
        self.closed.emit()


def command(
    owner: QWidget,
    text: str,
    run: Callable[[], object] | None = None,
    icon_name: str = "",
    keys: str = "",
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """One action serves as a menu entry, a button and a shortcut."""
    action = QAction(text, owner, checkable=checkable)
    if icon_name:
        action.setIcon(icon(icon_name))
        action.setIconVisibleInMenu(False)
    if keys:
        chords = _MAC_KEYS.get(keys, [keys]) if ON_MAC else [keys]
        action.setShortcuts([QKeySequence(chord) for chord in chords])
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(tooltip((tip or action.iconText()) + (f" ({shortcut})" if shortcut else "")))
    if run:
        action.triggered.connect(lambda: run())
    return action


def fill_menu(menu: QMenu, entries: Iterable[QAction | QMenu | None]) -> QMenu:
    """Add commands and submenus. None is a separator."""
    for entry in entries:
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            if entry.parent() is None:  # the list of shortcuts looks among the window's children
                entry.setParent(menu, entry.windowFlags())
            menu.addAction(entry.menuAction())
        else:
            menu.addAction(entry)
    return menu


def button(action: QAction, label: str = "") -> QToolButton:
    """A command's button: its icon alone, or framed with a label."""
    made = configured(QToolButton(), accessibleName=action.iconText())
    if label:
        action.setIconText(label)
        has_icon = not action.icon().isNull()
        styles = Qt.ToolButtonStyle
        made.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if has_icon else styles.ToolButtonTextOnly
        )
        made.setProperty("framed", True)
    made.setDefaultAction(action)
    made.setIconSize(QSize(*[15 if label else 17] * 2))
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made
