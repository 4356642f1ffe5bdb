"""The parameters of an estimator, as scikit-learn reads, changes and clones them."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings


class HasParameters:
    """Mixin for `get_params`, `set_params` and `clone`.

    By default, each named argument of the constructor must be an attribute.
    """

    # What a nested name such as `kernel__gamma` applies to, while that parameter is None.
    default_parts: ClassVar[Mapping[str, Settings]] = {}

    def parameters(self) -> dict[str, Any]:
        """Return the constructor's arguments for an unfitted copy of this estimator."""
        declared = inspect.signature(type(self)).parameters.values()
        return {it.name: getattr(self, it.name) for it in declared if it.kind != it.VAR_KEYWORD}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters. `deep` adds nested ones, under names such as `kernel__gamma`."""
        found = self.parameters()
        for name in list(found) if deep else ():
            if isinstance(part := getattr(self, name, None), Settings):
                found |= {f"{name}__{key}": value for key, value in part if key != "kind"}
            elif part is None and name in self.default_parts:
                keys = dict(self.default_parts[name]).keys() - {"kind"}
                found |= dict.fromkeys(f"{name}__{key}" for key in sorted(keys))
        return found

    def set_params(self, **changes: Any) -> Self:
        """Change some parameters. The estimator must then be fitted again."""
        chosen = self.parameters() | {k: value for k, value in changes.items() if "__" not in k}
        known = self.get_params()
        if unknown := [key for key in changes if "__" not in key and key not in known]:
            raise InputError(f"There is no parameter {unknown[0]!r}: choose from {list(known)}")
        fresh = type(self)(**chosen)
        for key in (key for key in changes if "__" in key):
            if key not in (known := fresh.get_params()):
                raise InputError(f"There is no parameter {key!r}: choose from {list(known)}")
            name, _, inner = key.partition("__")
            if changes[key] != known[key] or name not in self.default_parts:
                part = getattr(fresh, name) or self.default_parts[name]
                chosen[name] = part.replace(**{inner: changes[key]})
                fresh = type(self)(**chosen)
        if changes:
            self.become(fresh)
        return self

    def become(self, other: Self) -> None:
        """Take all the parameters and the fitted state of another."""
        self.__dict__ = other.__dict__

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.parameters())
