"""JSON lists, named grids and records, as named arrays."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError
from bamstudio.patterns.formats.arrays import LABEL_KEYS, NAME_KEYS, Entry, read_named
from bamstudio.patterns.formats.cells import TEXT, to_number
from bamstudio.patterns.formats.source import Found, Source, quoted


def read(source: Source) -> Found:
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
        if array.dtype.kind == "U" and array.ndim > 1 and array.dtype != "U1":
            numbers = np.vectorize(to_number, [float])(array)
            if TEXT not in numbers:
                return numbers
            raise source.error(f"{quoted(array[numbers == TEXT][0])} is not a number", quoted(key))
        return array.astype(float) if array.dtype == object else array  # null is unknown
    except InputError:
        raise
    except (ValueError, TypeError):
        raise source.error("its lists differ in length or hold no numbers", quoted(key)) from None
