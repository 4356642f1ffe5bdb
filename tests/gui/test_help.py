import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument
from PySide6.QtTest import QTest

from bamstudio.core.files import manual_folder
from bamstudio.gui.dialogs.manual import Manual, page_html
from tests.gui.driving import activate, click, menu_command, named, pause

IMAGE = QTextDocument.ResourceType.ImageResource


@pytest.fixture
def manual(window):
    menu_command(window, "Glossary")
    manual = window.findChild(Manual)
    activate(manual)
    return manual


def click_link(page, address):
    cursor = QTextCursor(page.document())
    while not cursor.charFormat().anchorHref().endswith(address):
        assert cursor.movePosition(QTextCursor.MoveOperation.NextCharacter), address
    page.setTextCursor(cursor)
    click(page, page.cursorRect(cursor).center())
    pause(0.05)


def test_a_link_leads_to_its_heading_and_back_returns(manual):
    assert manual.contents.currentItem().text() == "Glossary"
    click_link(manual.page, "projects.md#the-file-format")
    assert manual.contents.currentItem().text() == "Projects"
    heading = manual.page.cursorRect(manual.page.document().find("The file format"))
    assert manual.page.verticalScrollBar().value() > 0
    assert manual.page.viewport().rect().contains(heading.center())
    click(named(manual, "Back"))
    assert manual.page.toPlainText().startswith("Glossary")


def test_every_page_shows_with_its_pictures(manual):
    pictures = 0
    for path in manual_folder().glob("*.md"):
        manual.show_page(path.name)
        assert manual.page.toPlainText().startswith(manual.contents.currentItem().text())
        sources = re.findall(r'<img [^>]*src="([^"]*)"', page_html(path))
        assert len(sources) == path.read_text("utf-8").count("![")
        for source in sources:
            assert not manual.page.document().resource(IMAGE, QUrl(source)).isNull()
        pictures += len(sources)
    assert pictures > 3


def test_a_search_finds_the_page_and_the_words(manual):
    QTest.keyClicks(manual.search, "bamstudio_home")
    QTest.keyClick(manual.search, Qt.Key.Key_Return)
    assert manual.isVisible() and manual.contents.isRowHidden(1)
    assert manual.page.textCursor().selectedText() == "BAMSTUDIO_HOME"


def test_nothing_loads_from_outside_the_package(manual, tmp_path):
    picture = QImage(4, 4, QImage.Format.Format_RGB32)
    assert picture.save(str(tmp_path / "mine.png"))
    page = tmp_path / "page.md"
    page.write_text('# A\n\n![a](mine.png) [b](page.md) <img src="mine.png">')
    assert not re.search(r"<(img|a) [^>]*(src|href)=", page_html(page))
    assert (
        manual.page.document()
        .resource(IMAGE, QUrl.fromLocalFile(page.with_name("mine.png")))
        .isNull()
    )
    manual.page.go_to(QUrl.fromLocalFile(page))
    assert manual.page.toPlainText().startswith("Glossary")
