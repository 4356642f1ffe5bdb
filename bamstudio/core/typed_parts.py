"""Parts as a user types them in a flag or in a list of values, such as `rbf:0.1`."""

import re

from bamstudio.core.errors import InputError
from bamstudio.core.parts import Part, alternatives
from bamstudio.core.settings import Settings


def members_of(annotation: object) -> dict[str, type[Part]]:
    """Return the classes that a field may hold, keyed by the name that a user types."""
    kinds = [it for it in alternatives(annotation) if "kind" in getattr(it, "model_fields", ())]
    return {kind.model_fields["kind"].default: kind for kind in kinds}


def parse_part(annotation: object, text: str) -> Part:
    """Return the part described by text such as `rbf:0.1` or `polynomial:degree=3,offset=0`."""
    name, _, values = text.partition(":")
    members, name = members_of(annotation), plain_name(name)
    if name not in members:
        raise InputError(f"there is no “{name}”: choose from {', '.join(members)}")
    kind = members[name]
    fields = [field for field in kind.model_fields if field != "kind"]
    is_unit_list = [kind.model_fields[it].annotation for it in fields] == [tuple[int, ...]]
    if is_unit_list and kind.is_built_in():
        return kind.from_settings(**{fields[0]: read_units(values.removeprefix(f"{fields[0]}="))})
    parts = [part.rpartition("=") for part in values.split(",") if part]
    if len(parts) > len(fields):
        raise InputError(f"{name} takes {', '.join(fields) or 'no values'}")
    keys = [key or field for field, (key, _, _) in zip(fields, parts, strict=False)]
    if len(set(keys)) < len(keys):
        raise InputError(f"“{text}” sets one value twice: name each, from {', '.join(fields)}")
    named = zip(keys, (value for _, _, value in parts), strict=True)
    return kind.from_settings(**{key.strip().replace("-", "_"): value for key, value in named})


def read_units(text: str) -> tuple[int | str, ...]:
    """Return the indices of units typed counting from 1. Other words stay, to be refused."""
    words = re.sub(r"->|[→,;()\[\]{}]", " ", text).split()
    return tuple(int(it) - 1 if re.fullmatch(r"-?\d{1,9}", it) else it for it in words)


def plain_name(name: str) -> str:
    return name.strip().lower().replace("-", "_")


def typed_text(part: object) -> str:
    """Return a setting's value as a user would type it."""
    if not isinstance(part, Settings):
        return str(part)
    values = ",".join(f"{name}={value}" for name, value in part.__repr_args__())
    return f"{dict(part)['kind']}:{values}".rstrip(":")
