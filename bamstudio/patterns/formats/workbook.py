"""Spreadsheets. A sheet becomes lines of text, for the reader of tables."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from bamstudio.patterns.formats import table
from bamstudio.patterns.formats.arrays import choose
from bamstudio.patterns.formats.source import Parsed, Source, quoted

_CELL = re.compile(
    r'<(?:\w+:)?c ([^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.S
)
_VECTOR = re.compile(r"[\[(]*(?:(?:[-+]?[\d.]+|True|False)(?:[\s,\[\]()]+|$)){3,}|[01]{3,}")
_WHOLE_LINE = re.compile(r"[-\w .]*([,;])[-\w.]+(\1[-\w.]+){2,}")  # a CSV that opened in one column
_FORMULA = re.compile(r"<(\w+:)?f\b")
_MOST_SHEET_CELLS = 2**26
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_Range = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first and last cell


def read(source: Source) -> Parsed:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data = source.read_bytes()
    is_ods = data[:2] == b"PK" and b"xl/workbook." not in data
    with source.decoding("a spreadsheet"):
        faults = dict(_faults(ZipFile(io.BytesIO(data)), source)) if data[:2] == b"PK" else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            it.name: book.get_sheet_by_name(it.name, load_merged_cells=not is_ods)
            for it in book.sheets_metadata
            if it.visible == SheetVisibleEnum.Visible or it.name == source.options.array
        }
        for name, sheet in sheets.items():
            size = math.prod(last + 1 for last in sheet.end or ())
            source.check_limit(size, _MOST_SHEET_CELLS, "cells", f"sheet {quoted(name)}")
        cells = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
        for name, sheet in sheets.items():
            merged = _merged_in_ods(data, name) if is_ods else sheet.merged_cell_ranges
            _repeat_index(cells[name], merged)
            if all(len(row) == 1 and _WHOLE_LINE.fullmatch(str(row[0])) for row in cells[name]):
                cells[name] = [re.split("[,;]", str(row[0])) for row in cells[name]]
    shapes = {
        name: (sheets[name].height, sheets[name].width)
        for name, rows in cells.items()
        if name == source.options.array or _holds_cells(rows)
    }
    if not shapes and not faults and not source.options.array:
        raise source.error("it holds no sheet of patterns; cell fills are not read, so type 1 or x")
    chosen = choose(shapes or dict.fromkeys(faults, (2, 2)), source, "sheet")
    if len(chosen) > 1 and source.options.layout in ("rows", "columns"):
        raise source.error("it holds several sheets; choose one with the option “array”")
    if len(chosen) > 1:
        source = replace(source, options=source.options.replace(layout="grid"))
    if len(shapes) > 1 and not source.options.array:  # any side was chosen by its sheet
        source = replace(source, side=None)
    found = []
    for name in chosen:
        own = replace(source, name=f"{source.name}, sheet {quoted(name)}")
        if name in faults:
            raise own.error(*faults[name])
        found.append(table.read_lines(table.as_lines(cells[name]), own))
    if len(found) == 1:
        return found[0]
    if {part.values.shape for part in found} != {(1, *found[0].values.shape[1:])}:
        raise source.error("its sheets are not one grid each; choose one with the option “array”")
    grids = [part.values[0] for part in found]
    if np.min(grids) < 0:  # a sheet of 0 and 1 may lie beside a drawn one
        grids = [2 * it - 1 if np.isin(it, (0, 1)).all() else it for it in grids]
    return Parsed(np.stack(grids), tuple(chosen))


def _merged_in_ods(data: bytes, name: str) -> Iterator[_Range]:
    """Yield the merged cells of a sheet, which the library does not list for this format."""
    if b"rows-spanned" not in (content := ZipFile(io.BytesIO(data)).read("content.xml")):
        return
    sheets = {it.get(f"{_ODS}name"): it for it in ElementTree.XML(content).iter(f"{_ODS}table")}
    top = 0
    for row in sheets[name].iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            if span := cell.get(f"{_ODS}number-rows-spanned"):
                width = int(cell.get(f"{_ODS}number-columns-spanned", 1))
                yield (top, left), (top + int(span) - 1, left + width - 1)
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))


def _repeat_index(rows: list[list[Any]], merged: Iterable[_Range]) -> None:
    """Copy each merged cell of an index, such as pandas writes, into all the rows that it spans."""
    for (top, left), (bottom, right) in merged:
        own = [row for row in rows[top : bottom + 1] if left == right < len(row)]
        # An inner level differs in every row, unlike the cells of a grid beside its name.
        inner = zip(*(row[left + 1 : left + 3] for row in own), strict=True)
        for row in own if any(len(set(it)) == len(own) for it in inner) else ():
            row[left] = own[0][left]


def _faults(archive: ZipFile, source: Source) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield (sheet, (message, cell)) for errors and unsaved formulas, which read as empty."""
    source.check_bytes(sum(member.file_size for member in archive.infolist()))
    if "content.xml" in archive.namelist() and b'value-type="error"' in archive.read("content.xml"):
        raise source.error("a cell holds an error, such as #REF!")
    if "xl/workbook.xml" not in archive.namelist():
        return
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {it.get("Id"): "xl/" + it.get("Target", "").removeprefix("/xl/") for it in links}
    book = archive.read("xl/workbook.xml")
    for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
        path = next(paths[it] for key, it in sheet.items() if key.endswith("}id"))
        cells = _CELL.findall(archive.read(path).decode())
        # The library lays a sheet out in full, so one stray cell far away could fill the memory.
        height = max((int(it[2]) for it in cells), default=0)
        letters = max({it[1] for it in cells}, key=lambda it: (len(it), it), default="")
        width = sum((ord(it) - 64) * 26**power for power, it in enumerate(letters[::-1]))
        source.check_limit(height * width, _MOST_SHEET_CELLS, f"cells, up to {letters}{height}")
        # XlsxWriter saves 0 for every formula, and asks the spreadsheet to work them out.
        results = (it[3] for it in cells if _FORMULA.search(it[3]))
        is_stale = b'fullCalcOnLoad="1"' in book and all("v>0</" in it for it in results)
        for tag, column, row, body in reversed(cells):
            value = re.search(r"\bv>([^<]+)</", body)
            if 't="e"' in tag:
                cause = f"it holds the error {value[1] if value else ''}"
            elif (is_stale or not value) and 't="str"' not in tag and _FORMULA.search(body):
                cause = "its formula has no saved value; open the file in a spreadsheet and save it"
            else:
                continue
            yield sheet.get("name", ""), (cause, f"cell {column}{row}")


def _holds_cells(rows: Sequence[Sequence[object]]) -> bool:
    """Return whether a sheet has numbers or a drawing, not only notes. A list counts as three."""
    texts = [table.as_text(cell) for row in rows[:200] for cell in row if cell != ""]
    texts = [it for text in texts for it in (["0"] * 3 if _VECTOR.fullmatch(text) else [text])]
    answers = {it for it, count in Counter(texts).most_common(2) if count > 2}  # as yes and no
    cells = [
        it for it in texts if it in answers or len(set(it)) <= 2 or not it.strip("0123456789.-")
    ]
    if len(set(cells)) == len(cells) and all(len(it) == 1 and it.isalpha() for it in cells):
        cells = []  # they are only the names of letters
    return len(cells) * 3 > len(texts) or any(isinstance(it, bool) for it in rows[-1:] and rows[-1])
