"""Flags made from what the settings classes declare."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from bamstudio.core.errors import InputError
from bamstudio.core.parts import alternatives
from bamstudio.core.settings import Settings
from bamstudio.memories.model import Model

_Command = Callable[..., None]
_WIRING = Model.model_fields["wiring"].annotation
_NAMED: dict[str, dict[str, Any]] = {
    "hopfield": {"wiring": "one_layer", "kernel": "linear"},
    "bam": {"wiring": "pairs"},
    "kosko": {"wiring": "pairs", "kernel": "linear"},
}


def _members(annotation: Any) -> dict[str, type[Settings]]:
    """The settings classes of a union, by the name that a user types."""
    kinds = [
        kind for kind in alternatives(annotation) if "kind" in getattr(kind, "model_fields", ())
    ]
    return {kind.model_fields["kind"].default: kind for kind in kinds}


def _member(annotation: Any, text: str) -> Settings:
    """`rbf`, `rbf:0.1` or `polynomial:degree=3,offset=0`."""
    name, _, values = text.partition(":")
    members, name = _members(annotation), name.strip().lower().replace("-", "_")
    if name not in members:
        raise InputError(f"there is no “{name}”: choose from {', '.join(members)}")
    kind = members[name]
    fields = [field for field in kind.model_fields if field != "kind"]
    parts = [part.rpartition("=") for part in values.split(",") if part]
    if len(parts) > len(fields):
        raise InputError(f"{name} takes {', '.join(fields) or 'no values'}")
    keys = [key or field for field, (key, _, _) in zip(fields, parts, strict=False)]
    if len(set(keys)) < len(keys):
        raise InputError(f"“{text}” sets one value twice: name each, from {', '.join(fields)}")
    return kind(
        **{
            key.strip().replace("-", "_"): value
            for key, (_, _, value) in zip(keys, parts, strict=True)
        }
    )


def _model(text: str) -> Model:
    """A network, then any other choices: `hopfield/learning=storkey/method=glauber:0.3`."""
    name, *others = text.split("/")
    choices = dict(_NAMED.get(name.strip().lower()) or {"wiring": _parse(_WIRING, name)})
    for choice in others:
        key, _, value = choice.partition("=")
        if (key := key.strip().replace("-", "_")) not in Model.model_fields:
            raise InputError(f"“{choice}” sets none of {', '.join(Model.model_fields)}")
        choices[key] = _parse(Model.model_fields[key].annotation, value or "true")
    model = Model(**choices)
    if reason := model.refusal():
        raise InputError(reason)
    return model


def _item(annotation: Any) -> Any:
    """The type of a tuple's items, or else the type itself."""
    return get_args(annotation)[0] if get_origin(annotation) is tuple else annotation


def _parse(annotation: Any, given: Any) -> Any:
    if annotation == tuple[Model, ...]:
        return tuple(map(_model, given))
    if get_origin(annotation) is tuple:
        item = _item(annotation)
        texts = given if _members(item) else [part for text in given for part in text.split(",")]
        return tuple(_parse(item, text) for text in texts)
    if _members(annotation):
        return _member(annotation, given)
    if get_origin(annotation) is Literal:
        typed = given.strip().lower().replace("-", "_")
        return next((value for value in get_args(annotation) if str(value) == typed), given)
    return given


def _typed(part: Any) -> str:
    """A part as a user would type it."""
    if not isinstance(part, Settings):
        return str(part)
    values = ",".join(f"{name}={value}" for name, value in part.__repr_args__())
    return f"{dict(part)['kind']}:{values}".rstrip(":")


def _parameter(kind: type[Settings], name: str) -> inspect.Parameter:
    field = kind.model_fields[name]
    item, text = _item(field.annotation), field.description or ""
    if members := _members(item):
        text += f" One of {', '.join(members)}; values follow a colon, as NAME:0.1 or NAME:KEY=0.1."
    elif item is Model:
        text += (
            f" One of {', '.join([*_NAMED, *_members(_WIRING)])}, then other choices after "
            "slashes: dense:4, or hopfield/learning=storkey/method=synchronous."
        )
    elif get_origin(item) is Literal:
        text += f" From {', '.join(str(it) for it in get_args(item) if it is not None)}."
    is_many = get_origin(field.annotation) is tuple
    plain = field.annotation if field.annotation in {bool, int, float} else str
    default = field.get_default(call_default_factory=True)
    shown = ", ".join(map(_typed if members else str, default if is_many else [default]))
    if default is None:
        hints: Any = field.json_schema_extra or {}
        shown = (hints.get("labels") or {}).get(None, "").lower()
    option = typer.Option(help=text + " Repeat it for more." * is_many, show_default=shown or False)
    annotation: Any = Annotated[(list[str] if is_many else plain) | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_flags(
    argument: str, kind: type[Settings], only: Iterable[str] | None = None
) -> Callable[[_Command], _Command]:
    """Give a command a flag for each titled field. Its `argument` gets those given, as a dict."""
    names = list(only or [name for name, field in kind.model_fields.items() if field.title])

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def parsing(**given: Any) -> None:
            changes = {}
            for name in names:
                if (value := given.pop(name)) is not None:
                    try:
                        changes[name] = _parse(kind.model_fields[name].annotation, value)
                    except InputError as error:
                        raise InputError(f"--{name.replace('_', '-')}: {error}") from None
            command(**given, **{argument: changes})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != argument]
        every = [*own, *(_parameter(kind, name) for name in names)]
        parsing.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        parsing.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return parsing

    return decorate
