from xml.etree import ElementTree

import bamstudio as bs
from tests.gui.driving import choose, click, open_example, press, ready, type_into, wait_until


def comparing(window):
    open_example(window, "kosko")
    press(window, "Ctrl+E")
    choose(ready(window).figures, "Comparison")
    return ready(window)


def test_journal_choices_reach_the_file_and_the_project(window, files, tmp_path):
    dialog = comparing(window)
    editors = dialog.more.editors
    assert not editors["width"].isVisible()
    choose(dialog.form.editors["format"], "SVG")
    click(dialog.more_button)
    type_into(editors["width"], 100)
    choose(editors["panel"], "Energy")
    ready(window)
    type_into(editors["x_range"].high, "1,5")
    type_into(dialog.names.fields["Gradient"], "Baseline")
    click(dialog.names.ticks["Steepest"])
    assert ready(window).status.text().startswith("100 × ")
    files.append(tmp_path / "f.svg")
    click(dialog.go_button)
    wait_until(dialog.isHidden)
    texts = {it.text for it in ElementTree.parse(tmp_path / "f.svg").findall(".//{*}text")}
    assert texts & {"Baseline", "Gradient", "Steepest", "Where each method ends"} == {"Baseline"}

    window.document.project.save(tmp_path / "p.bam")
    saved = bs.Project.load(tmp_path / "p.bam")
    assert saved.export.x_range == (None, 1.5)
    bs.export(saved, tmp_path / "again.svg")
    assert (tmp_path / "again.svg").read_bytes() == (tmp_path / "f.svg").read_bytes()


def test_each_figure_keeps_its_own_names_and_shows_only_what_applies(window):
    dialog = comparing(window)
    click(dialog.more_button)
    click(dialog.names.ticks["Steepest"])
    choose(dialog.figures, "Stored pairs")
    assert not ready(window).form.settings.hide and not dialog.more.editors["x_range"].isVisible()
    choose(dialog.figures, "Comparison")
    assert not ready(window).names.ticks["Steepest"].isChecked()
    type_into(dialog.more.editors["height"], 20)
    assert "needs a height of" in ready(window).status.text() and dialog.isVisible()
