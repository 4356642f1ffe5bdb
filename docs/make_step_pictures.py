"""Remakes the pictures of the Arithmetic and Network views.

xvfb-run -s "-screen 0 1920x1080x24" python -m docs.make_step_pictures
"""

import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from docs.make_pictures import shoot
from tests.gui.driving import click_tab, open_window, settle, wait_until
from tests.render.test_working import HOPFIELD, KOSKO, model, named, project_of, random_run


def main(home: Path) -> None:
    window = open_window(home)
    recall = window.workspace
    x = [[1, -1, 1, -1, 1, -1], [1, 1, 1, -1, -1, -1]]
    kosko = project_of(model(KOSKO), x, [[1, 1, -1, -1], [1, -1, 1, -1]], x[0])
    for name, shown in (("arithmetic", kosko), ("network", random_run(model(HOPFIELD)))):
        window.document.edit("Show", pairs=shown.pairs, model=shown.model, cue=shown.cue)
        settle(window)
        click_tab(recall.stage.tabs, name.capitalize())
        settle(window).transport.go_to(1)
        view = recall.stage.views[name]
        wait_until(lambda view=view: view.settled)
        if name == "arithmetic":
            field = view.area.point_of(named(view.area.working, "h"), 0, 0)
            QTest.mouseMove(view.area.viewport(), field.toPoint())
        shoot(recall.stage, name)
    window.document.history.setClean()
    window.close()


if __name__ == "__main__":
    app = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
