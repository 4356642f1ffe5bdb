"""Spreadsheets, MATLAB files and JSON. A library opens each, for the readers of text or arrays."""

import csv
import io
import json
import math
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import shape_text
from bamstudio.core.limits import MAX_CELLS
from bamstudio.patterns.formats import table
from bamstudio.patterns.formats.arrays import LABEL_KEYS, NAME_KEYS, Entry, choose, read_named
from bamstudio.patterns.formats.source import Found, Source, quoted

_CELL_PLACE = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')
_MOST_SHEET_CELLS = 2**26


def read_workbook(source: Source) -> Found:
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
            _check_cells(
                tuple(last + 1 for last in sheet.end or ()), f"sheet {quoted(name)}", source
            )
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


def _check_cells(shape: tuple[int, ...], place: str, source: Source) -> None:
    if math.prod(shape) > MAX_CELLS:
        raise source.error(f"{shape_text(shape)} cells is past the limit of {MAX_CELLS:,}", place)


def read_mat(source: Source) -> Found:
    from scipy.io import loadmat, whosmat

    data = source.read_bytes()
    if data.startswith(b"MATLAB 7.3"):
        raise source.error("MATLAB's version 7.3 is not read; save it again with '-v7'")
    if data.startswith(b"# Created by Octave"):
        raise source.error("Octave's own text format is not read; save it again with '-v7'")
    with source.decoding("a MATLAB"):
        listed = whosmat(io.BytesIO(data))
        total = 0
        for name, shape, _ in listed:
            total += math.prod(shape)
            _check_cells((total,), f"array {quoted(name)}", source)
        loaded = loadmat(io.BytesIO(data))
        arrays = dict(part for name, _, _ in listed for part in _unpacked(name, loaded[name]))
    # A cell array with a row for each class has one label a row.
    for _, shape, kind in listed:
        for key in arrays.keys() & set(LABEL_KEYS):
            if kind == "cell" and min(shape) > 1 and arrays[key].shape == shape[:1]:
                arrays[key] = Entry.of(arrays[key].load().repeat(shape[1]))
    return read_named(arrays, source)


def _unpacked(name: str, value: Any) -> Iterator[tuple[str, Entry]]:
    """The plain arrays in a MATLAB variable, which may be sparse, a struct or a cell array."""
    if hasattr(value, "toarray"):
        yield name, Entry.of(value.toarray(), may_count_last=True)
    elif value.dtype.names:
        for field in value.dtype.names:
            yield from _unpacked(field, value[field].item() if value.size == 1 else value[field])
    elif value.dtype.kind == "U":
        is_letters = value.size == 1 and name.lower() in NAME_KEYS + LABEL_KEYS
        yield name, Entry.of(np.array(list(value.item())) if is_letters else np.char.strip(value))
    elif value.dtype != object:
        yield name, Entry.of(value, may_count_last=True)
    elif len({np.shape(cell) for cell in value.flat}) == 1:
        yield name, Entry.of(np.stack([np.squeeze(cell) for cell in value.flat]))


def read_json(source: Source) -> Found:
    try:
        content = json.loads(source.read_text())
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise source.error(f"this is not valid JSON ({error.msg.lower()})", place) from None
    except RecursionError:
        raise source.error("its lists are nested too deeply") from None
    with source.decoding("a JSON"):
        arrays = {key: _as_array(key, value, source) for key, value in _members(content).items()}
    return read_named({key: Entry.of(array) for key, array in arrays.items()}, source)


def _members(content: Any) -> dict[str, Any]:
    """JSON as named lists: records give one for each field, and a wrapper gives its content."""
    if isinstance(content, list) and content and all(isinstance(it, dict) for it in content):
        return {key: [record.get(key) for record in content] for key in content[0]}
    if not isinstance(content, dict):
        return {"patterns": content}
    inner = [
        value
        for value in content.values()
        if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value))
    ]
    fields = {tuple(it) if isinstance(it, dict) else None for it in content.values()}
    if len(content) > 1 and len(fields) == 1 and None not in fields:  # a record under each name
        return {"names": list(content), **_members(inner)}
    lists = {
        key: it for key, it in content.items() if isinstance(it, list | str) and it not in inner
    }
    found = [members for members in map(_members, inner) if any(map(_is_list, members.values()))]
    return max(found, key=lambda it: len(str(it))) if found else lists


def _is_list(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, str) and _is_drawing(value))


def _is_drawing(value: Any) -> bool:
    """Whether this is text, or lists of it, in no more than two symbols."""
    text = "".join(dict.fromkeys(_leaves(value)))
    return len(text) > 3 and len(set(text) - set("?\r\n")) <= 2


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and value and isinstance(value[0], str | list):
        for item in value:
            yield from _leaves(item)


def _as_array(key: str, value: Any, source: Source) -> Array:
    if key.lower() not in {*NAME_KEYS, *LABEL_KEYS} - {"y"} and _is_drawing(value):
        width = max(len(line) for text in _leaves(value) for line in text.splitlines() or [""])

        def spelled(part: Any) -> Any:
            if isinstance(part, str) and "\n" not in part:
                return list(part.ljust(width)) if width > 1 else part
            return list(
                map(spelled, part.strip("\n").splitlines() if isinstance(part, str) else part)
            )

        value = spelled(value)
    try:
        array = np.array(value)
        return array.astype(float) if array.dtype == object else array  # null is unknown
    except (ValueError, TypeError):
        raise source.error("its lists differ in length or hold no numbers", quoted(key)) from None
