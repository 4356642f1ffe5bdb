"""Reads from the XML of .xlsx and .ods files what the spreadsheet library does not report."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from bamstudio.patterns.formats.source import Source

Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell
Fault = tuple[str, str]  # its cause and its place
MOST_CELLS = 2**26
_CELL = re.compile(
    r'<(?:\w+:)?c ([^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.S
)
_FORMULA = re.compile(r"<(\w+:)?f\b")
_HIDDEN_LINE = re.compile(r'<(?:\w+:)?(?:row|col) [^>]*\bhidden="(?:1|true)"[^>]*')
_HIDDEN = (
    "it is hidden or filtered out, so it may not be meant; show its row and column, or delete it"
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def ods_sheets(archive: ZipFile) -> dict[str, Element]:
    """Return the sheets of an .ods file by name, or none if it has no merged or hidden cells."""
    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if not re.search(rb'rows-spanned|visibility="(collapse|filter)"', content):
        return {}
    return {it.get(f"{_ODS}name", ""): it for it in ElementTree.XML(content).iter(f"{_ODS}table")}


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_ODS}number-{what}-repeated", 1))


def _is_hidden(line: Element) -> bool:
    return line.get(f"{_ODS}visibility", "visible") != "visible"


def _ods_cells(sheet: Element) -> Iterator[tuple[int, int, Element, Element]]:
    """Yield (row index, column index, row, cell), once for each run of equal cells."""
    top = 0
    for row in sheet.iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            yield top, left, row, cell
            left += _repeats(cell, "columns")
        top += _repeats(row, "rows")


def merged_cells(sheet: Element) -> Iterator[Range]:
    for top, left, _, cell in _ods_cells(sheet):
        if span := cell.get(f"{_ODS}number-rows-spanned"):
            width = int(cell.get(f"{_ODS}number-columns-spanned", 1))
            yield (top, left), (top + int(span) - 1, left + width - 1)


def _column_number(letters: str) -> int:
    return sum((ord(it) - 64) * 26**power for power, it in enumerate(letters[::-1]))


def faults(archive: ZipFile, source: Source) -> dict[str, Fault]:
    """Return, by sheet, the first error, formula with no saved value, or hidden value."""
    source.check_bytes(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist() and b'value-type="error"' in archive.read("content.xml"):
        raise source.error("a cell holds an error, such as #REF!")
    if "xl/workbook.xml" in archive.namelist():
        return dict(_xlsx_faults(archive, source))
    return dict(_ods_faults(archive))


def _ods_faults(archive: ZipFile) -> Iterator[tuple[str, Fault]]:
    for name, sheet in ods_sheets(archive).items():
        lines = sheet.iter(f"{_ODS}table-column")
        columns = [
            _is_hidden(it) for it in lines for _ in range(min(_repeats(it, "columns"), 2**14))
        ]
        for top, left, row, cell in _ods_cells(sheet):
            is_number = cell.get(_VALUE_TYPE, "string") != "string"
            is_unit = is_number and any(columns[left : left + _repeats(cell, "columns")])
            if is_unit or (_is_hidden(row) and len(cell)):
                yield name, (_HIDDEN, f"row {top + 1}, column {left + 1}")
                break


def _xlsx_faults(archive: ZipFile, source: Source) -> Iterator[tuple[str, Fault]]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {it.get("Id"): "xl/" + it.get("Target", "").removeprefix("/xl/") for it in links}
    book = archive.read("xl/workbook.xml")
    for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
        path = next(paths[it] for key, it in sheet.items() if key.endswith("}id"))
        cells = _CELL.findall(text := archive.read(path).decode())
        # The library lays a sheet out in full, so one stray cell far away could fill the memory.
        height = max((int(it[2]) for it in cells), default=0)
        letters = max({it[1] for it in cells}, key=lambda it: (len(it), it), default="")
        source.check_limit(
            height * _column_number(letters), MOST_CELLS, f"cells, up to {letters}{height}"
        )
        # XlsxWriter saves 0 for every formula, and asks the spreadsheet to work them out.
        results = (it[3] for it in cells if _FORMULA.search(it[3]))
        is_stale = b'fullCalcOnLoad="1"' in book and all("v>0</" in it for it in results)
        hidden = [dict(re.findall(r'(\w+)="(\w*)"', it)) for it in _HIDDEN_LINE.findall(text)]
        rows = {it["r"] for it in hidden if "r" in it}
        spans = [range(int(it["min"]), int(it["max"]) + 1) for it in hidden if "min" in it]
        for tag, column, row, body in reversed(cells):
            value = re.search(r"\bv>([^<]+)</", body)
            is_number = value and 't="s"' not in tag
            if 't="e"' in tag:
                cause = f"it holds the error {value[1] if value else ''}"
            elif (is_stale or not value) and 't="str"' not in tag and _FORMULA.search(body):
                cause = "its formula has no saved value; open the file in a spreadsheet and save it"
            elif (body and row in rows) or (
                is_number and any(_column_number(column) in it for it in spans)
            ):
                cause = _HIDDEN
            else:
                continue
            yield sheet.get("name", ""), (cause, f"cell {column}{row}")
