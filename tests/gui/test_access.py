"""What every workspace owes to a user of the keyboard or of a screen reader."""

from collections import Counter
from itertools import groupby

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QTextBrowser, QWidget

from bamstudio.project.document import WORKSPACES
from tests.gui.driving import press, wait_until

pytestmark = pytest.mark.parametrize("name", WORKSPACES)


@pytest.fixture
def shown(window, name):
    window.show_workspace(name)
    wait_until(lambda: window.workspace.queues[0].started)
    return window


def tab_stops(window):
    window.tabs.setFocus()
    stops = []
    while len(stops) < 200:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        if window.tabs.hasFocus():
            return stops
        stops.append(QApplication.focusWidget())
    raise AssertionError("Tab is trapped")


def test_tab_goes_round_named_controls_one_column_at_a_time(shown):
    stops = tab_stops(shown)
    for stop in stops:
        assert stop.accessibleName() or (isinstance(stop, QAbstractButton) and stop.text()), stop
    columns = shown.workspace.splitters()["columns"]
    parts = [*map(columns.widget, range(columns.count())), shown.workspace.transport or QWidget()]
    visits = [n for stop in stops for n, part in enumerate(parts) if part.isAncestorOf(stop)]
    assert len(visits) > 5 and len(list(groupby(visits))) == len(set(visits))


def test_no_two_commands_share_a_shortcut_and_help_lists_them(shown):
    def live(widget):
        for action in widget.actions():
            yield from live(menus[action]) if action in menus else [action]

    menus = {menu.menuAction(): menu for menu in shown.findChildren(QMenu)}
    actions = set(live(shown.menuBar())) | {
        action
        for action in shown.findChildren(QAction)
        if any(isinstance(w, QWidget) and w.isVisible() for w in action.associatedObjects())
    }
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert max(keys.values()) == 1, keys.most_common(1)
    press(shown, "F1")
    listed = shown.findChild(QTextBrowser).toPlainText().splitlines()
    assert {action.shortcut().toString() for action in actions} - {""} <= set(listed)
