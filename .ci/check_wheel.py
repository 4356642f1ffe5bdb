"""Opens every workspace of the installed package, and leaves a project for the command line."""

import sys
import time

from PySide6.QtWidgets import QApplication

import bamstudio
from bamstudio.gui.app import open_window
from bamstudio.gui.dialogs.manual import Manual
from bamstudio.project.document import WORKSPACES

assert bamstudio.__file__.startswith(sys.prefix), "this is not the installed copy"
faults = []
sys.excepthook = lambda kind, error, trace: faults.append(error)
window = open_window(None)
window.document.project.save("example.bam")
for name in WORKSPACES:
    window.show_workspace(name)
    deadline = time.monotonic() + 300
    while not window.workspace.settled and time.monotonic() < deadline:
        QApplication.processEvents()
        time.sleep(0.01)
    if not window.workspace.settled:
        faults.append(f"{name} never settled")
manual = Manual(window)
manual.show_page("getting-started.md")
if "<img" not in manual.page.toHtml() or "bamstudio/assets" not in manual.page.toHtml():
    faults.append("the manual lacks its pictures")
recalled = window.workspaces["recall"].run.success
window.close()
sys.exit(0 if recalled and not faults else f"The installed package failed: {faults}")
