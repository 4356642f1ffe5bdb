"""Builds command-line flags from the fields of the settings classes."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args, get_origin

import typer

from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings
from bamstudio.core.typed_parts import members_of, parse_part, plain_name, typed_text
from bamstudio.memories.kernels import RBF, Linear
from bamstudio.memories.model import Model
from bamstudio.memories.networks import BAM, Hopfield, Network
from bamstudio.memories.networks.weighted import Thresholds
from bamstudio.memories.rules import Given
from bamstudio.patterns.matrices import read_matrix, read_numbers

_Command = Callable[..., None]
Decorator = Callable[[_Command], _Command]
_NETWORK = Model.model_fields["network"].annotation
# Short names for common models.
_SHORTHANDS: dict[str, Callable[[], Model]] = {
    "kosko": lambda: Model(network=BAM(kernel=Linear())),
    "pairs": Model,
    "itself": lambda: Model(self_paired=True),
    "one_layer": lambda: Model(network=Hopfield(kernel=RBF())),
}


def model_from(network: str, typed: Mapping[str, object], prefix: str = "") -> Model:
    """Return the model for a network such as `dense:4`, with the settings in `typed` applied.

    Other settings are adjusted to suit them. Errors put `prefix` before a setting's name.
    """
    build = _SHORTHANDS.get(plain_name(network))
    model = build() if build else Model(network=cast(Network, parse_part(_NETWORK, network)))
    own_fields = type(model.network).model_fields
    own: dict[str, object] = {}
    run: dict[str, object] = {}
    for name, text in typed.items():
        flag = prefix + name.replace("_", "-")
        field = Model.model_fields.get(name) or own_fields.get(name)
        if field is None or name in {"kind", "network"}:
            raise InputError(f"{flag} has no effect on {model.network.title()}")
        value = _parse_flag(flag, field.annotation, text)
        if name in Model.model_fields:
            run[name] = value
        if name in own_fields:  # a network may have a seed too
            own[name] = value
    model = model.changed(network=model.network.changed(**own), **run)
    if reason := model.network.refusal(model.method):
        raise InputError(reason)
    if idle := (model.idle_settings() & run.keys()) | (model.network.idle_settings() & own.keys()):
        flag = prefix + min(idle).replace("_", "-")
        raise InputError(f"{flag} has no effect on {model.network.title()}")
    return model


def _parse_model(text: str) -> Model:
    """Return the model for text such as `hopfield/learning=storkey/method=glauber:0.3`."""
    network, *others = text.split("/")
    choices = (choice.partition("=") for choice in others)
    typed = {key.strip().replace("-", "_"): it or "true" for key, _, it in choices}
    return model_from(network, typed)


def _item_type(annotation: object) -> object:
    """Return the type of a tuple's items, or the type itself if it is not a tuple."""
    return get_args(annotation)[0] if get_origin(annotation) is tuple else annotation


def _parse(annotation: object, given: Any) -> object:
    if isinstance(given, Settings):
        return given
    if annotation == tuple[Model, ...]:
        return tuple(map(_parse_model, given))
    if annotation == Thresholds:
        return read_numbers(given)
    if get_origin(annotation) is tuple:
        item = _item_type(annotation)
        texts = given if members_of(item) else [part for text in given for part in text.split(",")]
        return tuple(_parse(item, text) for text in texts)
    if members_of(annotation):
        return parse_part(annotation, given)
    if get_origin(annotation) is Literal:
        typed = plain_name(given)
        return next((value for value in get_args(annotation) if str(value) == typed), given)
    return given


def _parse_flag(flag: str, annotation: object, given: object) -> object:
    try:
        return _parse(annotation, given)
    except InputError as error:
        raise InputError(f"{flag}: {error}") from None


def new_flag(name: str, kind: Any, option: object) -> inspect.Parameter:
    hint = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)


def setting_flag(kind: type[Settings], name: str) -> inspect.Parameter:
    field = kind.model_fields[name]
    item, text = _item_type(field.annotation), field.description or ""
    if members := members_of(item):
        text += f" One of {', '.join(members)}; values follow a colon, as NAME:0.1 or NAME:KEY=0.1."
    elif item is Model:
        text += (
            f" One of {', '.join([*members_of(_NETWORK), 'kosko'])}, then other choices after "
            "slashes: dense:4, or hopfield/learning=storkey/method=synchronous."
        )
    elif get_origin(item) is Literal:
        text += f" From {', '.join(str(it) for it in get_args(item) if it is not None)}."
    is_many = get_origin(field.annotation) is tuple
    plain = field.annotation if field.annotation in {bool, int, float} else str
    default = field.get_default(call_default_factory=True)
    shown = ", ".join(map(typed_text if members else str, default if is_many else [default]))
    if item is Model:
        shown = ""
    if default is None:
        hints: Any = field.json_schema_extra or {}
        shown = (hints.get("labels") or {}).get(None, "").lower()
    flags = ["--network", "--wiring"] if field.annotation == _NETWORK else []
    if is_many:
        text += " Repeat it for more."
    option = typer.Option(*flags, help=text, show_default=shown or False)
    return new_flag(name, list[str] if is_many else plain, option)


def add_flags(
    argument: str, flags: list[inspect.Parameter], read: Callable[[dict[str, object]], object]
) -> Decorator:
    """Return a decorator that adds flags, and passes `read(those given)` as `argument`."""

    def decorate(command: _Command) -> _Command:
        own = [it for it in inspect.signature(command).parameters.values() if it.name != argument]
        added = [flag for flag in flags if flag.name not in {it.name for it in own}]

        @wraps(command)
        def parsing(**given: object) -> None:
            typed = {it.name: text for it in added if (text := given.pop(it.name)) is not None}
            command(**given, **{argument: read(typed)})

        parsing.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        parsing.__annotations__ = {it.name: it.annotation for it in (*own, *added)}
        return parsing

    return decorate


def _titled(kind: type[Settings]) -> list[str]:
    return [name for name, field in kind.model_fields.items() if field.title]


def parsed_flags(kind: type[Settings], typed: dict[str, object]) -> dict[str, object]:
    """Return the value of each setting whose flag was typed."""
    return {
        name: _parse_flag(f"--{name.replace('_', '-')}", kind.model_fields[name].annotation, text)
        for name, text in typed.items()
    }


def with_flags(argument: str, kind: type[Settings], only: Iterable[str] | None = None) -> Decorator:
    """Return a decorator that adds a flag per titled field, passed as the dict `argument`."""
    flags = [setting_flag(kind, name) for name in only or _titled(kind)]
    return add_flags(argument, flags, partial(parsed_flags, kind))


def _read_weights(path: Path) -> Given:
    try:
        return Given(weights=read_matrix(path.read_text("utf-8-sig", "replace")))
    except (InputError, OSError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None


def with_model_flags(argument: str) -> Decorator:
    """Return a decorator that adds every model flag, and passes the model as `argument`."""
    flags: dict[str, inspect.Parameter] = {}
    kinds: list[type[Settings]] = [Model, *Network.members().values()]
    for kind in kinds:
        for name in _titled(kind):
            flags.setdefault(name, setting_flag(kind, name))

    tip = "A text file of given weights W, with a row for each unit that receives. Implies "
    flags["weights"] = new_flag("weights", Path, typer.Option(help=f"{tip}--network hopfield."))

    def read(typed: dict[str, object]) -> Model:
        if isinstance(path := typed.pop("weights", None), Path):
            if "learning" in typed:
                raise InputError("--learning has no effect on given weights")
            typed = {"network": "hopfield", "learning": _read_weights(path)} | typed
        return model_from(str(typed.pop("network", "bam")), typed, "--")

    return add_flags(argument, list(flags.values()), read)
