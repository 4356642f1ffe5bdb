"""Spreadsheets. A sheet becomes lines of text, for the reader of tables."""

import csv
import io
import math
import re
import zipfile
from dataclasses import replace
from typing import Any

import numpy as np

from bamstudio.patterns.formats import table
from bamstudio.patterns.formats.arrays import choose
from bamstudio.patterns.formats.source import Found, Source, quoted

_CELL_PLACE = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')
_MOST_SHEET_CELLS = 2**26


def read(source: Source) -> Found:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data = io.BytesIO(source.read_bytes())
    with source.decoding("a spreadsheet"):
        if data.getvalue().startswith(b"PK"):
            with zipfile.ZipFile(data) as archive:
                source.check_unzipped(archive)
                _check_extents(archive, source)
            data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        sheets = {
            it.name: book.get_sheet_by_name(it.name)
            for it in book.sheets_metadata
            if it.visible == SheetVisibleEnum.Visible or it.name == source.options.array
        }
        for name, sheet in sheets.items():
            if math.prod(last + 1 for last in sheet.end or ()) > _MOST_SHEET_CELLS:
                cause = f"it is past the limit of {_MOST_SHEET_CELLS:,} cells"
                raise source.error(cause, f"sheet {quoted(name)}")
        cells = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
    shapes = {
        name: (sheets[name].height, sheets[name].width)
        for name, rows in cells.items()
        if name == source.options.array or _holds_cells(rows)
    }
    chosen = choose(shapes, source, "sheet")
    options = source.options.replace(layout="grid") if len(chosen) > 1 else source.options
    if len(chosen) > 1 and source.options.layout in ("rows", "columns"):
        raise source.error("it holds several sheets; choose one with the option “array”")
    found = [
        table.read_lines(
            _as_lines(cells[name]),
            replace(source, name=f"{source.name}, sheet {quoted(name)}", options=options),
        )
        for name in chosen
    ]
    if len(found) == 1:
        return found[0]
    if {part.values.shape for part in found} != {(1, *found[0].values.shape[1:])}:
        raise source.error("its sheets are not one grid each; choose one with the option “array”")
    return Found(np.concatenate([part.values for part in found]), tuple(chosen))


def _check_extents(archive: zipfile.ZipFile, source: Source) -> None:
    """The library lays a sheet out in full, so one stray cell far away could fill the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            places = _CELL_PLACE.findall(archive.read(name))
            height = max((int(row) for _, row in places), default=0)
            letters = max(
                {column for column, _ in places}, key=lambda it: (len(it), it), default=b""
            )
            width = sum((code - 64) * 26**power for power, code in enumerate(letters[::-1]))
            if height * width > _MOST_SHEET_CELLS:
                far = f"{letters.decode()}{height}"
                raise source.error(f"a sheet reaches as far as {far}, which is past the limit")


def _holds_cells(rows: list[list[Any]]) -> bool:
    """Whether a sheet has numbers or a drawing, and not only notes."""
    texts = [_as_text(cell) for row in rows[:200] for cell in row if cell != ""]
    cells = [text for text in texts if len(set(text)) <= 2 or not text.strip("0123456789.-")]
    return len(cells) * 3 > len(texts) or any(isinstance(it, bool) for it in rows[-1:] and rows[-1])


def _as_text(cell: Any) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())


def _as_lines(rows: list[list[Any]]) -> list[str]:
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(map(_as_text, row) for row in rows)
    return text.getvalue().splitlines(keepends=True)
