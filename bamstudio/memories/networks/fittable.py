"""Declared settings that also keep what `fit` has learned, as a scikit-learn estimator does."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from bamstudio.core.errors import InputError, PartError
from bamstudio.core.estimator import HasParameters
from bamstudio.core.memo import cached_property
from bamstudio.core.parts import Part, missing_parts
from bamstudio.core.settings import Settings

_MOST_MAIN_SETTINGS = 3
_SET_BY_FIT = "names", "notes", "training", "value_layer"
_SHARED_FLAGS = "network", "method", "one_shot", "self_paired", "with_values", "convention"


class Fittable(HasParameters, Settings):
    """Mixin for a part whose settings change only through `set_params`.

    Any other attribute may be set freely. Two of these are equal if neither is fitted and their
    settings are equal.
    """

    if not TYPE_CHECKING:  # an editor makes the constructor from the declared fields

        def __init__(self, /, *in_order: object, **named: object) -> None:
            """Make one from the settings that the class's own signature lists."""
            super().__init__(*in_order, **named)
            if reason := self.conflict():
                raise InputError(reason)

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if "__init__" in vars(cls):
            raise PartError(f"{cls.__name__} cannot have an __init__: use bs.setting instead")
        for name in cls.model_fields.keys() - {"kind"}:
            is_inherited = any(name in vars(base) for base in cls.__mro__[1:])
            if is_inherited or name in _SET_BY_FIT + _SHARED_FLAGS:
                raise PartError(f"{cls.__name__} cannot call a setting “{name}”: that is taken")
        super().__pydantic_init_subclass__(**options)

    @classmethod
    def from_settings(cls, /, **settings: Any) -> Self:
        """Return one with these settings, even if they conflict. A file or a form may hold such."""
        made = cls.__new__(cls)
        Settings.__init__(made, **settings)
        return made

    def replace(self, /, **changes: Any) -> Self:
        """Return an unfitted copy with some settings changed."""
        return self.from_settings(**{**dict(self), **changes})

    def changed(self, /, **changes: Any) -> Self:
        """Return `replace(**changes)`, with other settings changed too if they would conflict."""
        return self.replace(**changes)

    def conflict(self) -> str | None:
        """Return why its settings cannot go together, or None if they can."""
        return None

    def resolved(self) -> Self:
        """Return an unfitted copy in which each automatic setting is as `fit` has chosen it."""
        return self.replace()

    def for_new_patterns(self) -> Self:
        """Return a copy without the settings that were tuned to some particular patterns."""
        return self

    def seeded(self, seed: int) -> Self:
        """Return a copy in which this seed fixes whatever chance there is in `fit`."""
        return self

    @property
    def fit_seed(self) -> int:
        """The seed that `seeded` sets."""
        return 0

    def idle_settings(self) -> set[str]:
        """Return the settings that the others leave with no effect."""
        return set()

    def main_settings(self) -> set[str]:
        """Return the few settings that say most about it, and any that are not at their default."""
        names = list(self.parameters())
        return {*names[:_MOST_MAIN_SETTINGS], *dict(self.__repr_args__())}

    def as_setting(self) -> Self:
        """Return an unfitted copy that never changes, for a project or a study to hold."""
        if vars(self).get("_is_read_only"):
            return self
        if any(callable(it) and not isinstance(it, Part) for _, it in self):
            raise InputError(
                "A plain function cannot be kept in a project or a study: "
                "derive a class from bs.DistanceKernel or bs.DotKernel"
            )
        held = self.replace()
        held._is_read_only = True
        return held

    def become(self, other: Self) -> None:
        if vars(self).get("_is_read_only"):
            raise InputError("A project or a study holds this network. Change a copy: replace()")
        super().become(other)

    @property
    def is_fitted(self) -> bool:
        raise NotImplementedError

    @cached_property
    def is_loaded(self) -> bool:
        """Whether every part that it names is defined."""
        return not missing_parts(self)

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in self if name != "kind"}

    def __iter__(self) -> Iterator[tuple[str, Any]]:  # type: ignore[override]
        return ((name, getattr(self, name)) for name in type(self).model_fields)

    def __setattr__(self, name: str, value: object) -> None:
        if name in type(self).__pydantic_fields__:
            raise AttributeError(f"{name} is a setting: change it with set_params({name}=…)")
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        vars(self).pop(name, None)  # a search removes its own marks, which `fit` has dropped

    def __eq__(self, other: object) -> bool:
        if self is other or not isinstance(other, Fittable) or type(self) is not type(other):
            return self is other
        return not (self.is_fitted or other.is_fitted) and dict(self) == dict(other)

    def __hash__(self) -> int:
        return hash(type(self))  # `fit` and `set_params` must not change it

    def __repr_args__(self) -> list[tuple[str, Any]]:
        fields = type(self).model_fields
        return [it for it in self.parameters().items() if it[1] != fields[it[0]].default]

    def __str__(self) -> str:
        return repr(self)

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted

    def __sklearn_tags__(self) -> object:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))
