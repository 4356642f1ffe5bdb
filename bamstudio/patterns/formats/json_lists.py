"""JSON lists, named grids and records, as named arrays."""

import json
import math
import re
from dataclasses import replace
from typing import Any, TypeGuard

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.patterns.formats import table
from bamstudio.patterns.formats.arrays import (
    GRID_KEYS,
    ID_KEYS,
    KIND,
    KIND_KEYS,
    LABEL_KEYS,
    NAME_KEYS,
    ROLE,
    read_named,
)
from bamstudio.patterns.formats.cells import TEXT, to_number
from bamstudio.patterns.formats.columns import KNOWN_TITLES, UNIT_TITLE
from bamstudio.patterns.formats.source import Parsed, Source, quoted
from bamstudio.patterns.vectors import sides_among

_SPACED_BITS = re.compile(r'"((?:-?[01][, ]+){2,}-?[01])"(?!\s*:)')
_UNIT_KEY = re.compile(r"(?i)[bcfuvx]_?\d+")
_TWO_LEVELS = re.compile(r"""[(\[]['"]?(.*?)['"]?, ?['"]?(.*?)['"]?[)\]]""")  # ('cat', 0)


def read(source: Source) -> Parsed:
    text = source.read_text()
    if re.match(r"\{.*\}\s*\n\{|\[.*\]\s*\n\[", text):  # a record or a list on each line
        text = "[" + re.sub(r"(?<=[\]}])(?=\s*\n[\[{])", ",", text) + "]"
    text = _SPACED_BITS.sub(lambda it: f"[{','.join(it[1].replace(',', ' ').split())}]", text)
    with source.decoding("a JSON"):
        try:
            content = json.loads(text)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise source.error(f"this is not valid JSON ({error.msg.lower()})", place) from None
        if source.side is not None:
            content = _as_pairs(content)
        elif source.options.layout in ("auto", "grid") and _is_one_record(content):
            content = [content]
        elif not source.options.array and _are_columns(content):
            rows = zip(*content.values(), strict=True)
            content = [dict(zip(content, row, strict=True)) for row in rows]
            if source.options.layout == "columns":  # it says only that the lists are columns
                source = replace(source, options=source.options.replace(layout="rows"))
        as_table = replace(source, name=f"{source.name}, as a table")  # which its messages count
        is_by_row = source.side is None and source.options.layout in ("auto", "rows")
        if is_by_row and (table_rows := _table_rows(content, source)):
            return table.read_lines(table.as_lines(table_rows), as_table)
        if found := _read_frame(content, as_table):
            return found
        members = {key: _as_array(key, value, source) for key, value in _members(content).items()}
    arrays = {key: it for key, it in members.items() if it is not None}
    found = read_named({key: it.shape for key, it in arrays.items()}, arrays.__getitem__, source)
    for key, it in content.items() if isinstance(content, dict) else ():
        if key in members.keys() - arrays and isinstance(it, list) and len(it) == len(found.values):
            source.note(f"{quoted(key)} was left out; to keep it, call it “labels” or “names”")
    return found


def _table_rows(content: Any, source: Source) -> list[list[Any]]:
    """Return a list of a table's rows, which may lie under a key if it has a header, or []."""
    parts = content.values() if isinstance(content, dict) and not source.options.array else []
    lists = [it for it in parts if isinstance(it, list | dict)]
    rows = lists[0] if len(lists) == 1 else content
    if not _are_lists(rows) or _are_labelled(rows):
        return []
    cells = [it for it in rows[-1] if not isinstance(it, list | dict | None)]
    is_headed = any(map(_is_word, rows[0])) and sum(not _is_word(it) for it in cells) > 1
    has_numbers = rows is content and not all(isinstance(it, str) for it in cells)
    return rows if has_numbers or (is_headed and not _is_drawing(rows)) else []


def _as_pairs(content: Any) -> Any:
    """Return [x, y] lists, named or not, and sides that are keyed by name, as records."""
    if isinstance(content, dict):
        parts = list(content.values())
        inner: Any
        inner, *others = [it for it in parts if isinstance(it, dict | list)] or [{}]
        is_uneven = _are_pairs(inner) and len(inner[0][0]) != len(inner[0][1])  # unlike two rows
        if "pairs" in content or (not others and (is_uneven or "pairs" in inner)):
            return _as_pairs(content.get("pairs", inner))
        if not (sides := sides_among(content)) and _are_pairs(parts):
            return [{"name": name, "x": x, "y": y} for name, (x, y) in content.items()]
        if sides and _are_records(parts) and len(set(map(frozenset, parts))) == 1:
            are_names = sides == [["a", "b"]] and sides_among(inner)  # a and b name the pairs
            if not are_names and all(map(_is_list, inner.values())):
                lists = {key: [it[name] for name in inner] for key, it in content.items()}
                return {"names": list(inner), **lists}
    if _are_lists(content) and set(map(len, content)) == {2}:
        return [{"x": x, "y": y} for x, y in content]
    if _are_lists(content) and all(list(map(type, it)) == [str, list, list] for it in content):
        return [{"name": name, "x": x, "y": y} for name, x, y in content]
    return content


def _are_pairs(items: object) -> bool:
    return _are_lists(items) and all(list(map(type, it)) == [list, list] for it in items)


def _are_labelled(items: object) -> TypeGuard[list[list[Any]]]:
    kinds = {tuple(map(type, it)) for it in items} if _are_lists(items) else set()
    return kinds in ({(list, str)}, {(list, int)})


def _is_one_record(content: Any) -> bool:
    """Return whether the content is one pattern with its name, rather than a set with a title."""
    fields = {key.lower(): it for key, it in content.items()} if isinstance(content, dict) else {}
    lists = [key for key, it in fields.items() if _is_list(it) and key not in ("shape", "size")]
    if len(lists) != 1 or not fields.keys() - set(lists) & {"name", "id", "label", *KIND_KEYS}:
        return False
    is_flat = set(map(type, fields[lists[0]])) <= {int, float, bool}
    return is_flat or lists[0] in GRID_KEYS


def _are_columns(content: Any) -> bool:
    """Return whether the content is a table's columns, with one of names or labels among them."""
    lists = list(content.values()) if isinstance(content, dict) else []
    if not _are_lists(lists) or len(set(map(len, lists))) > 1:
        return False
    roles = {key: KNOWN_TITLES.get(key.lower()) for key in content}
    # A list of bits called “no” or “file” is a pattern, since names do not repeat.
    units = [
        key
        for key, role in roles.items()
        if not role or (role in ("name", "index") and _has_repeated_numbers(content[key]))
    ]
    is_described = len(units) < len(lists) or [it for it in units if it.isalpha()] == ["y"]
    kinds = {type(value) for key in units if key != "y" for value in content[key]}
    is_flat = not any(isinstance(value, list | dict) for it in lists for value in it)
    return is_described and len(set(units) - {"y"}) > 1 and is_flat and kinds <= {int, float, bool}


def _has_repeated_numbers(items: list[Any]) -> bool:
    return set(map(type, items)) <= {int, float, bool} and len(set(items)) < len(items)


def _are_records(items: object) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(items, list) and set(map(type, items)) == {dict}


def _are_lists(items: object) -> TypeGuard[list[list[Any]]]:
    return isinstance(items, list) and set(map(type, items)) == {list}


def _read_frame(content: Any, source: Source) -> Parsed | None:
    """Return the patterns in a DataFrame that pandas wrote as JSON, or None if it is not one."""
    names: list[Any]
    keys, names = set(content) if isinstance(content, dict) else set(), []
    keys -= {"index", "index_names", "column_names"}
    head, body = keys & {"columns", "header", "headers", "fields"}, keys & {"data", "rows"}
    if len(head) == len(body) == len(keys) / 2 == 1 and _are_lists(rows := content[min(body)]):
        names = [it for it in content.get("index", ()) if isinstance(it, str | list)]
        content = [dict(zip(content[min(head)], row, strict=True)) for row in rows]
    content = content["data"] if keys == {"schema", "data"} else content
    records = list(content.values()) if isinstance(content, dict) else content
    if not _are_records(records) or any(it.keys().isdisjoint(records[0]) for it in records):
        return None
    records = list(map(_with_units_raised, records))
    has_grids = "0" not in records[0] and any(map(_is_list, records[0].values()))
    if has_grids or any(isinstance(it.get("0"), list) for it in records):
        return None
    is_open = False
    if isinstance(content, dict):
        names = list(content)
        if not _is_by_row(content, source):
            is_open, names = not _are_titles(names), list(records[0])
            if odd := [key for key, it in content.items() if it.keys() != records[0].keys()]:
                raise source.error(f"{quoted(odd[0])} has other keys than the first entry")
            records = [{key: it[row] for key, it in content.items()} for row in names]
    if len(names) == len(records):
        records = [own | it for own, it in zip(_index_fields(names), records, strict=True)]
    fields = list(dict.fromkeys(key for record in records for key in record))
    fields.sort(key=lambda key: not any(isinstance(it.get(key), str | dict) for it in records))
    words = [key for key in fields if all(_is_word(it.get(key)) for it in records)]
    titles = [("col" if it in words else "u") * str(it).isdigit() + str(it) for it in fields]
    rows = [list(map(it.get, fields)) for it in records]
    found = table.read_lines(table.as_lines([titles, *rows]), source)
    if not is_open or found.labels or not all(map(str.isdigit, names)):
        return found
    are_units = all(it.isdigit() or _UNIT_KEY.fullmatch(it) for it in content)
    return replace(found, other_layout="keys" if are_units else "named keys")


def _with_units_raised(record: dict[str, Any]) -> dict[str, Any]:
    """Return a record with the fields of its one inner object of numbers as its own."""
    rest = {key: it for key, it in record.items() if not isinstance(it, dict)}
    inner = [it for it in record.values() if isinstance(it, dict) and len(it) > 1]
    inner = [it for it in inner if set(map(type, it.values())) <= {int, float, bool}]
    is_described = all(_is_word(it) or str(key).lower() in KNOWN_TITLES for key, it in rest.items())
    return rest | inner[0] if len(inner) == 1 and is_described else record


def _is_word(value: object) -> bool:
    return isinstance(value, str) and to_number(value) == TEXT


def _index_fields(index: list[Any]) -> list[dict[str, Any]]:
    """Return a name for each row, and a label if the index has a second, less varied level."""
    if all(isinstance(it, str) and _TWO_LEVELS.fullmatch(it) for it in index):
        index = [list(_TWO_LEVELS.findall(it)[0]) for it in index]
    rows = (it if isinstance(it, list) else [it] for it in index)
    levels = sorted(zip(*rows, strict=False), key=lambda it: -len(set(it)))
    return [dict(zip(("index", "label"), it, strict=False)) for it in zip(*levels, strict=True)]


def _is_by_row(content: dict[str, dict[str, Any]], source: Source) -> bool:
    """Return whether a table's outer keys are its rows. Without a sign, they are its columns."""
    outer, records, layout = list(content), list(content.values()), source.options.layout
    inner = list(records[0])
    is_mixed = all(0 < sum(isinstance(v, str) for v in it.values()) < len(it) for it in records)
    kinds = {tuple(map(type, it.values())) for it in records}  # a column has one type of number
    is_mixed |= len(kinds) == 1 < len(records) and {int, float} <= set(kinds.pop())
    if is_mixed or (_are_titles(inner) and not _are_titles(outer)):
        return True
    # Inner keys such as p1, p2 may be units or names. Rows are often shuffled, and columns seldom.
    are_coded = (
        inner[1:] and not inner[-1].isdigit() and all(it[-1:].isdigit() for it in inner[:-1])
    )
    is_shuffled = _count_up(inner) and not _count_up(outer)
    if layout == "auto" and (are_coded or is_shuffled) and all(map(str.isdigit, outer)):
        raise source.either("its outer keys could number rows or columns", "rows", "columns")
    are_words = not any(it[-1:].isdigit() for it in inner) and not _are_titles(outer)
    are_words = are_words and not (source.is_paired or _UNIT_KEY.fullmatch(outer[0]))
    if layout == "auto" and are_words:
        cause = f"outer keys such as {quoted(outer[0])} are its columns, and may name the patterns"
        # pandas writes no spaces, and its tables seldom have more patterns than units.
        if len(inner) > len(outer) or (outer[0].isalpha() and '": ' in source.read_text()[:999]):
            raise source.either(cause, "columns", "rows")
    if not are_coded:
        units = math.prod(source.options.stored_size)
        return layout == "auto" and len(inner) == units != len(outer)
    return not any(it[-1:].isdigit() for it in outer)


def _count_up(keys: list[str]) -> bool:
    return keys in [list(map(str, range(start, start + len(keys)))) for start in (0, 1)]


def _are_titles(keys: list[str]) -> bool:
    """Return whether keys such as pixel_0 or label show that they are a table's columns."""
    words = [key.lower() for key in keys if not key.isdigit()]
    is_labelled = words == ["y"] or any(KNOWN_TITLES.get(it) in ("name", "label") for it in words)
    return is_labelled or sum(bool(UNIT_TITLE.fullmatch(it)) for it in words) * 2 > len(keys)


def _members(content: object) -> dict[str, object]:
    """Return JSON content as lists by name, with one list for each field of any records."""
    if _are_records(content) and set(map(len, content)) == {1} and content[0].keys() - content[-1]:
        content = [item for record in content for item in map(list, record.items())]
    if _are_records(content):
        return {key: [record.get(key) for record in content] for key in content[0]}
    if _are_lists(content) and all(list(map(type, it)) == [str, list] for it in content):
        return {"names": [it[0] for it in content], "patterns": [it[1] for it in content]}
    if _are_labelled(content):
        return {"patterns": [it[0] for it in content], "labels": [it[1] for it in content]}
    if not isinstance(content, dict):
        return {"patterns": content}
    if all(isinstance(it, dict) and "0" in it for it in content.values()):  # a table's columns
        return {key: list(column.values()) for key, column in content.items()}
    nested = [key for key, it in content.items() if isinstance(it, dict) or _are_records(it)]
    inner = {key: _members(content[key]) for key in nested}
    if len(inner) > 1 and all(ROLE.search(key.lower()) for key in inner):
        return {f"{key}.{field}": it for key in inner for field, it in inner[key].items()}
    records = list(content.values())
    if len(records) > 1 and _are_records(records) and len(set(map(tuple, records))) == 1:
        return {"names": list(content), **_members(records)}  # a record under each name
    plain = {key: it for key, it in content.items() if key not in inner}
    sizes = {key: it for key, it in plain.items() if isinstance(it, int)}
    return sizes | max(plain, *inner.values(), key=_count_values) if inner else plain


def _count_values(members: dict[str, object]) -> int:
    """Return about how many values these lists hold, without any that give a size."""
    lists = (it for key, it in members.items() if _is_list(it) and key not in ("shape", "size"))
    return sum(len(re.findall(r"\d+|[^\w\s,'\[\]]|\w+", str(it))) for it in lists)


def _is_list(value: object) -> bool:
    return isinstance(value, list) or _is_drawing(value)


def _is_drawing(value: object) -> bool:
    """Return whether a value is text, or nested lists of text, in at most two symbols."""
    text = "".join(dict.fromkeys(_leaves(value)))
    return len(text) > 3 and len(set(text) - set("?\r\n")) <= 2


def _leaves(value: object) -> list[str]:
    if isinstance(value, list) and value and not isinstance(value[0], int | float):
        return [leaf for item in value for leaf in _leaves(item)]
    return [value] if isinstance(value, str) else []


def _as_array(key: str, value: object, source: Source) -> Array | None:
    """Return a JSON value as an array, or None if it is metadata rather than patterns."""
    field = key.lower().split(".")[-1]
    is_text = field in {*NAME_KEYS, *LABEL_KEYS} - {"y"}
    if (field in ID_KEYS or re.fullmatch(KIND, field)) and isinstance(value, list):
        is_flat = all(isinstance(it, str | int) for it in value)
        is_text = is_flat and not any(map(_is_drawing, [value, *value]))  # or it holds the patterns
    if is_text and isinstance(value, list):
        return np.array(["" if it is None else it for it in value])
    words = [to_number(leaf) == TEXT for leaf in _leaves(value)]
    is_wordy = sum(words) * 2 > len(words) and key.lower() != "y" and not _is_drawing(value)
    if is_wordy or value is None or (isinstance(value, list) and dict in map(type, value)):
        return None
    if _is_drawing(value):
        width = max(len(line) for text in _leaves(value) for line in text.splitlines() or [""])

        def spelled(part: Any) -> object:
            if isinstance(part, str) and "\n" not in part:
                return list(part.ljust(width)) if width > 1 else part
            lines = part.strip("\n").splitlines() if isinstance(part, str) else part
            return list(map(spelled, lines))

        value = spelled(value)
    try:
        array = np.array(value)
        array = array.astype(float) if array.dtype == object else array  # null is unknown
    except (ValueError, TypeError):
        level: Any = [value]
        while _are_lists(level) and len(set(map(len, level))) == 1:
            level = [item for it in level for item in it]
        cause = "its lists differ in depth, or hold no numbers"
        if _are_lists(level):
            first, other, *_ = dict.fromkeys(map(len, level))
            cause = f"its lists differ in length, as one has {first:,} items and another {other:,}"
        raise source.or_pairs(cause, quoted(key)) from None
    if array.dtype.kind != "U" or array.ndim < 2 or array.dtype == "U1":
        return array
    if TEXT in (numbers := np.vectorize(to_number, [float])(array)):
        raise source.error(f"{quoted(array[numbers == TEXT][0])} is not a number", quoted(key))
    return numbers
