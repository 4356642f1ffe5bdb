from PySide6.QtWidgets import QApplication

from tests.gui.driving import click_tab, pause, settle


def test_a_plot_that_comes_back_leaves_no_ghost(window):
    """`grab` would paint afresh, so this reads what is on the screen."""
    click_tab(window.tabs, "Basins")
    basins, shots = settle(window), []
    for view in ("Crosstalk", "One dimension", "Crosstalk"):
        click_tab(basins.tabs, view)
        settle(window, to_end=False)
        pause(0.3)
        charts = basins.chart_grid
        box = charts.rect().translated(charts.mapTo(window, charts.rect().topLeft()))
        shots.append(QApplication.primaryScreen().grabWindow(window.winId()).toImage().copy(box))
    assert shots[0] == shots[2] != shots[1]
