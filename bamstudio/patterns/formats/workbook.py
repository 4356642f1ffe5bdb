"""Spreadsheets. A sheet becomes lines of text, for the reader of tables."""

import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from zipfile import ZipFile

import numpy as np

from bamstudio.patterns.formats import sheet_xml, table
from bamstudio.patterns.formats.arrays import choose
from bamstudio.patterns.formats.source import Parsed, Source, quoted

_VECTOR = re.compile(r"[\[(]*(?:(?:[-+]?[\d.]+|True|False)(?:[\s,\[\]()]+|$)){3,}|[01]{3,}")
_WHOLE_LINE = re.compile(r"[-\w .]*([,;])[-\w.]+(\1[-\w.]+){2,}")  # a CSV that opened in one column


def read(source: Source) -> Parsed:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    data = source.read_bytes()
    is_ods = data[:2] == b"PK" and b"xl/workbook." not in data
    if b"\0" not in data[:512]:
        raise source.error(
            "this is not a spreadsheet file but text; if it is a table, end it in .csv"
        )
    with source.decoding("a spreadsheet"):
        archive = ZipFile(io.BytesIO(data)) if data[:2] == b"PK" else None
        faults = sheet_xml.faults(archive, source) if archive else {}
        ods = sheet_xml.ods_sheets(archive) if archive else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            it.name: book.get_sheet_by_name(it.name, load_merged_cells=not is_ods)
            for it in book.sheets_metadata
            if it.visible == SheetVisibleEnum.Visible or it.name == source.options.array
        }
        for name, sheet in sheets.items():
            size = math.prod(last + 1 for last in sheet.end or ())
            source.check_limit(size, sheet_xml.MOST_CELLS, "cells", f"sheet {quoted(name)}")
        cells = {name: sheet.to_python(skip_empty_area=False) for name, sheet in sheets.items()}
        for name, sheet in sheets.items():
            merged = sheet_xml.merged_cells(ods[name]) if name in ods else ()
            _repeat_index(cells[name], merged if is_ods else sheet.merged_cell_ranges)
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


def _repeat_index(rows: list[list[Any]], merged: Iterable[sheet_xml.Range]) -> None:
    """Copy each merged cell of an index, such as pandas writes, into all the rows that it spans."""
    for (top, left), (bottom, right) in merged:
        own = [row for row in rows[top : bottom + 1] if left == right < len(row)]
        # An inner level differs in every row, unlike the cells of a grid beside its name.
        inner = zip(*(row[left + 1 : left + 3] for row in own), strict=True)
        for row in own if any(len(set(it)) == len(own) for it in inner) else ():
            row[left] = own[0][left]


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
