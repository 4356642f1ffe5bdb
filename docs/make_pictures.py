"""Remakes the pictures of the README and the manual.

xvfb-run -s "-screen 0 1920x1080x24" python -m docs.make_pictures
"""

import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from bamstudio.render.exporting import export
from tests.gui.driving import cell, click, open_window, pause, press, ready, settle

ASSETS = Path(__file__).resolve().parents[1] / "assets"


def shoot(widget: QWidget, name: str) -> None:
    pause(0.4)
    widget.grab().save(str(ASSETS / f"{name}.png"))


def main(home: Path) -> None:
    window = open_window(home)
    recall, project = window.workspace, window.document.project
    style = project.export.replace(seconds=4, font=9)
    export(project.replace(export=style), ASSETS / "recall.gif")

    recall.transport.go_to(14)
    click(recall.stage.layers["y"], cell(recall.stage.layers["y"], 2, 18))
    settle(window)
    shoot(window, "recall")
    press(window, "Ctrl+E")
    shoot(ready(window), "export")
    window.transfers.dialog.reject()

    window.show_workspace("basins")
    view = settle(window).chart_grid.views[0]
    QTest.mouseMove(view.canvas.viewport(), view.pixel_at(0.4, 0.2))
    shoot(window, "basins")
    window.show_workspace("experiments")
    settle(window)
    shoot(window, "experiments")
    window.appearance.dark.trigger()
    window.show_workspace("mal")
    settle(window).transport.go_to(2)
    shoot(window, "mal")
    window.close()


if __name__ == "__main__":
    app = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
