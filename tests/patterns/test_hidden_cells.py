"""Hidden rows and columns of a spreadsheet are neither read nor dropped in silence."""

from zipfile import ZipFile

import pytest
from openpyxl import Workbook

import bamstudio as bs

ROWS = [["name", "u1", "u2", "u3"], ["cat", 1, 0, 1], ["old", 0, 0, 1], ["dog", 0, 1, 1]]
_SPACES = " ".join(
    f'xmlns:{it}="urn:oasis:names:tc:opendocument:xmlns:{it}:1.0"'
    for it in ("office", "table", "text")
)


def xlsx(folder, row, column):
    book = Workbook()
    for cells in ROWS:
        book.active.append(cells)
    book.active.row_dimensions[row].hidden = True
    book.active.column_dimensions["ABCDEFGH"[column - 1]].hidden = True
    book.save(path := folder / "a.xlsx")
    return path


def ods(folder, row, column):
    def line(kind, is_hidden, body=""):
        state = ' table:visibility="collapse"' * is_hidden
        return f"<table:table-{kind}{state}>{body}</table:table-{kind}>"

    def cell(it):
        kind = '"string"' if isinstance(it, str) else f'"float" office:value="{it}"'
        return (
            f"<table:table-cell office:value-type={kind}><text:p>{it}</text:p></table:table-cell>"
        )

    body = "".join(line("column", at == column) for at in range(1, 9))
    for at, cells in enumerate([*ROWS, [], []], 1):
        body += line("row", at == row, "".join(map(cell, cells)) or "<table:table-cell/>")
    body = f'<office:spreadsheet><table:table table:name="A">{body}</table:table>'
    body = f"<office:body>{body}</office:spreadsheet></office:body>"
    with ZipFile(path := folder / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {_SPACES}>{body}</office:document-content>"
        )
    return path


@pytest.mark.parametrize("save", [xlsx, ods])
@pytest.mark.parametrize(("row", "column", "place"), [(3, 8, "A3|row 3"), (6, 3, "C2|column 3")])
def test_hidden_values_are_refused(tmp_path, save, row, column, place):
    with pytest.raises(bs.InputError, match=f"({place}).*hidden or filtered out"):
        bs.read_patterns(save(tmp_path, row, column))


@pytest.mark.parametrize("save", [xlsx, ods])
@pytest.mark.parametrize("column", [1, 8])
def test_hidden_names_and_empty_lines_do_not_matter(tmp_path, save, column):
    assert bs.read_patterns(save(tmp_path, 6, column)).names == ("cat", "old", "dog")
