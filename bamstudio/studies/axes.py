"""The settings that a study can vary, by name, and the text that lists the values to try."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from pydantic.fields import FieldInfo

from bamstudio.core.errors import InputError
from bamstudio.core.parts import Part
from bamstudio.core.settings import Settings
from bamstudio.core.typed_parts import members_of, parse_part, typed_text

MAX_POINTS = 2_500
MAX_SCORES = 2_000_000  # series × points × repeats
VALUES_HINT = "a list (1, 2, 5), a range (0 to 1 by 0.1) or a logarithmic one (1 to 100 log 5)"
# A part's own values go on past a comma, as in polynomial:degree=3,offset=0 or polynomial:3,0.
_ITEM = re.compile(r"[^,\s:]+:[^,\s]*(?:,(?:[\w-]+=|[-.\d])[^,\s]*)*|[^,\s]+")
Axis = tuple[str, tuple[Any, ...]]  # a setting's name, and its values
_Part = TypeVar("_Part", bound=Settings)


def _inner(part: Settings, name: str) -> Any:
    """Return a setting's value, or the part that stands in for it while it is automatic."""
    return getattr(part, name, None) or getattr(part, "default_parts", {}).get(name)


def declared(part: Settings, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Yield a part's settings other than seeds, and nested ones under names like kernel__gamma."""
    for name, field in type(part).model_fields.items():
        if name not in {"kind", "function", "patterns"} and not name.endswith("seed"):
            yield prefix + name, field
            if isinstance(inner := _inner(part, name), Part):
                yield from declared(inner, f"{prefix}{name}__")


def holder_of(part: Any, name: str) -> tuple[Any, str]:
    """Return the innermost part that holds a nested setting, and the setting's own name."""
    *outer, own = name.split("__")
    return reduce(_inner, outer, part), own


def with_setting(part: _Part, name: str, value: object) -> _Part:
    """Return a copy in which one setting, which may be nested, has this value.

    A part may be typed as `rbf:0.1`. The bare kind of the part that is there keeps its settings.
    """
    outer, _, rest = name.partition("__")
    annotation = getattr(type(part).model_fields.get(outer), "annotation", None)
    if rest:
        if isinstance(inner := _inner(part, outer), str):  # a part that is held by its name
            inner = parse_part(annotation, inner)
        if not isinstance(inner, Settings):
            raise InputError(f"“{name}” cannot be set until {outer} is chosen")
        value = with_setting(inner, rest, value)
    elif isinstance(value, str):
        if getattr(getattr(part, name, None), "kind", None) == value:
            return part
        if ":" in value and members_of(annotation):
            value = parse_part(annotation, value)
    return part.replace(**{outer: value})


def value_text(value: object, field: FieldInfo | None = None) -> str:
    """Return a setting's value in words: short and by its field's labels, if that is given."""
    if isinstance(value, Part):
        return value.title()
    if isinstance(value, str | None) and field:
        hints: Any = field.json_schema_extra or {}
        labels: Any = {kind: it.label for kind, it in members_of(field.annotation).items()}
        return (labels | (hints.get("labels") or {})).get(value, str(value))
    return f"{value:.{4 if field else 12}g}" if isinstance(value, float) else str(value)


def stepped(first: float, last: float, step: float) -> tuple[Any, ...]:
    """Return the values from `first` up to `last` in equal steps."""
    if (count := math.floor((last - first) / step + 1e-9) + 1) > MAX_POINTS:
        raise InputError(f"{count:,} points is past the limit of {MAX_POINTS:,}")
    return tuple(round(first + at * step, 9) for at in range(count))


def parse_values(text: str, whole: bool = False) -> tuple[Any, ...]:
    """Return the values in a typed list or range. If `whole`, a range is rounded to integers."""
    words = text.replace("−", "-").split()
    try:
        items = tuple(map(_number_or_name, _ITEM.findall(" ".join(words))))
        if not are_finite(items):
            raise ValueError
        if len(words) != 5 or words[1] != "to" or words[3] not in {"by", "log"}:
            if not words or "to" in words:
                raise ValueError
            return items
        first, last, size = map(float, words[::2])
        values = list(stepped(first, last, size)) if words[3] == "by" else []
        if words[3] == "log" and min(first, last) > 0 and 1 <= int(words[4]) <= MAX_POINTS:
            values = [float(f"{it:.3g}") for it in np.geomspace(first, last, int(size))]
            values[-1], values[0] = last, first
        if not values:
            raise ValueError
        return tuple(dict.fromkeys(map(round, values) if whole else values))
    except (ValueError, ArithmeticError):
        raise InputError(f"Expected {VALUES_HINT}, of 1 to {MAX_POINTS:,} values") from None


def _number_or_name(word: str) -> object:
    try:
        return int(word) if word.lstrip("-").isdecimal() else float(word)
    except ValueError:
        return {"true": True, "false": False, "none": None}.get(word.lower(), word)


def are_finite(values: Sequence[object]) -> bool:
    return all(math.isfinite(value) for value in values if isinstance(value, float))


def are_numbers(values: Sequence[object]) -> bool:
    return all(type(value) in {int, float} for value in values)


def values_text(values: tuple[Any, ...]) -> str:
    """Return the values as a user would type them: as a range if they form one, or as a list."""
    if len(values) > 3 and are_numbers(values):
        ends, steps = f"{values[0]:.12g} to {values[-1]:.12g}", np.diff(values)
        if np.allclose(steps, steps[0], atol=0):
            return f"{ends} by {steps[0]:.9g}"
        if min(values) > 0:
            ratios = np.geomspace(values[0], values[-1], len(values)) / values
            if np.allclose(ratios, 1, atol=0.005):  # typed ranges are rounded to three digits
                return f"{ends} log {len(values)}"
    return ", ".join(typed_text(it) if isinstance(it, Part) else value_text(it) for it in values)
