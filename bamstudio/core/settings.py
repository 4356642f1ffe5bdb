"""Declared settings. One declaration drives the form, the flags and the project file."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bamstudio.core.errors import InputError

MAX_SEED = 2**31 - 1


def setting(
    default: Any,
    title: str,
    tip: str,
    *,
    low: float | None = None,
    high: float | None = None,
    slider: tuple[float, float] | None = None,
    log: bool = False,
    labels: dict[Any, str] | None = None,
) -> Any:
    """Declare a field that forms show.

    `low` and `high` are the legal range. `slider` is the useful part of it, and asks for a slider,
    logarithmic if `log`. `labels` gives plain names to the values of a Literal.
    """
    hints: dict[str, Any] = {"slider": slider, "log": log, "labels": labels}
    return Field(default, title=title, description=tip, ge=low, le=high, json_schema_extra=hints)


def seed_setting(tip: str = "The same seed gives the same result.") -> Any:
    return setting(0, "Seed", tip, low=0, high=MAX_SEED)


def describe(error: ValidationError) -> str:
    """The first fault as one line: its path, then its cause."""
    fault = error.errors()[0]
    path = ".".join(str(part) for part in fault["loc"])
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] not in {"value_error", "missing"} and isinstance(fault["input"], float | int):
        cause += f", not {fault['input']}"
    return f"{path}: {cause}" if path else cause


class Settings(BaseModel):
    """An immutable, validated group of settings."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        arbitrary_types_allowed=True,
        defer_build=True,  # keeps start-up quick
    )

    def __init__(self, /, *in_order: Any, **named: Any) -> None:
        fields = [name for name in type(self).model_fields if name != "kind"]
        if len(in_order) > len(fields):
            raise TypeError(f"{type(self).__name__} takes at most {len(fields)} values")
        try:
            super().__init__(**dict(zip(fields, in_order, strict=False)), **named)
        except ValidationError as error:
            raise InputError(describe(error)) from None

    def replace(self, /, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return type(self)(**{**dict(self), **changes})

    def __repr_args__(self) -> Any:
        # Leaving out the tag makes the repr the call that a user would type.
        return [(name, value) for name, value in self if name != "kind"]
