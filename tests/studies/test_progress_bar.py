import io
import sys

import pytest

import bamstudio as bs
from bamstudio.core import display as shown


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "wait", "has_bar"),
    [(Terminal, 0, True), (Terminal, 600, False), (io.StringIO, 0, False)],
)
def test_only_long_work_on_a_terminal_shows_a_bar(stream, wait, has_bar, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr(shown, "_QUIET_SECONDS", wait)
    monkeypatch.setattr(sys, "stderr", errors := stream())
    bs.AssociationStudy(draws=1).run()
    assert ("Association" in errors.getvalue()) == bool(errors.getvalue()) == has_bar


def test_a_notebook_gets_a_bar_that_is_cleared(monkeypatch):
    display, updates = pytest.importorskip("IPython.display"), []
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setattr(shown, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(display, "display", lambda *_, **__: display.DisplayHandle())
    monkeypatch.setattr(display.DisplayHandle, "update", lambda _, html: updates.append(html.data))
    with shown.progress_bar("<b>") as progress:
        progress(0.25)
    assert updates == ['&lt;b&gt; <progress value="0.250"></progress>', ""]
