"""Parts: the kernels, rules, dynamics, networks and presets that models are made of.

A part is one class, and defining it registers it under its `kind`. A class that derives straight
from `Part` starts a family, and a field typed `OneOf[Family]` holds any member of that family.
"""

import inspect
import pickle
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, get_args, get_origin

import numpy as np
from pydantic import ConfigDict, field_validator
from pydantic_core import core_schema

from bamstudio.core.arrays import Array
from bamstudio.core.errors import InputError, PartError, fault_text
from bamstudio.core.settings import Settings
from bamstudio.core.work import Cancelled

_Value = TypeVar("_Value")
_registry: dict[type, dict[str, Any]] = {}
_lock = threading.RLock()  # cloudpickle changes its module registry and classes in place
_unpickled = lru_cache(maxsize=64)(pickle.loads)


class Part(Settings):
    """`kind` names a part in flags and files. Unless the class sets it, it is its own name."""

    noun: ClassVar[str]  # what the family is called: "kernel"
    label: ClassVar[str]  # for menus; by default the class's name
    is_listed: ClassVar[bool] = True  # in menus, flags and files
    definitions: ClassVar[int] = 0  # counts the classes registered, so that views notice new ones
    kind: str = ""

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if Part in cls.__bases__:
            _registry[cls] = {}
        if inspect.isabstract(cls) or Part in cls.__bases__ or not cls.is_listed:
            return
        members, field = _registry[cls.family()], cls.model_fields["kind"]
        name = field.default if "kind" in inspect.get_annotations(cls) else cls.__name__.lower()
        if name in members and members[name].is_built_in() and not cls.is_built_in():
            name = f"own_{name}"  # or saved projects would change their meaning
        field.default, members[name] = name, cls
        Part.definitions += 1
        if "label" not in vars(cls):
            cls.label = cls.__name__

    @field_validator("kind")
    @classmethod
    def _own_kind(cls, kind: str) -> str:
        if kind != cls.model_fields["kind"].default:
            raise ValueError(f"{cls.__name__} is no {kind!r}")
        return kind

    @classmethod
    def family(cls) -> Any:
        return next(base for base in cls.__mro__ if base in _registry)

    @classmethod
    def members(cls) -> dict[str, type[Self]]:
        """Return the registered subclasses of this class, by kind."""
        every = _registry[cls.family()]
        if cls is cls.family():
            return dict(every)
        return {kind: member for kind, member in list(every.items()) if issubclass(member, cls)}

    @classmethod
    def member(cls, kind: str) -> type[Self] | None:
        """Return the class with this kind, loading installed plug-ins if need be, or None."""
        if kind not in cls.members():
            load_installed()
        return cls.members().get(kind)

    @classmethod
    def named(cls, part: Any) -> Self:
        """Return a part unchanged, or the part of that kind with default settings if given text."""
        if isinstance(part, cls):
            return part
        if not isinstance(part, str) or not cls.member(part):
            kinds = ", ".join(cls.members())
            raise InputError(f"There is no {cls.noun} {part!r}: choose from {kinds}")
        return _with_defaults(cls.members()[part])

    @classmethod
    def from_settings(cls, /, **settings: Any) -> Self:
        """Return the part that a file or a form describes."""
        return cls(**settings)

    def __reduce_ex__(self, protocol: Any) -> str | tuple[Any, ...]:
        if self.is_built_in():
            return super().__reduce_ex__(protocol)
        return _rebuilt, _portable_class(type(self)), self.__getstate__()

    @classmethod
    def tip(cls) -> str:
        """Return the first paragraph of the class's docstring."""
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())

    def title(self) -> str:
        """Return a name for legends: the label, followed by the settings."""
        return ", ".join([self.label, *(self.equation(name) for name, _ in self.__repr_args__())])

    def equation(self, name: str) -> str:
        """Return a setting as "α = 2", by the symbol that ends its title, or else by its title."""
        *words, last = (type(self).model_fields[name].title or "").split() or [name]
        symbol = last if len(last) == 1 else " ".join([*words, last])
        symbol = symbol[0].lower() + symbol[1:] if symbol[1:2].islower() else symbol
        value = getattr(self, name)
        return f"{symbol} = {value:g}" if isinstance(value, float) else f"{symbol} = {value}"

    def sharpened(self, way: int) -> Self:
        """Return a copy that separates patterns more sharply if `way` is +1, or less if −1."""
        return self

    def suggested_fixes(self) -> list[tuple[str, Self]]:
        """Return parts to try in place of this one when a recall fails, each with its advice."""
        return []

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Turn an error in a user's part into a message with its name and line."""
        try:
            yield
        except (InputError, Cancelled, MemoryError):
            raise
        except Exception as error:
            if self.is_built_in():
                raise
            methods = (item for base in type(self).__mro__ for item in vars(base).values())
            files = {
                item.__code__.co_filename
                for item in filter(inspect.isfunction, methods)
                if not item.__module__.startswith(("bamstudio.", "pyd"))
            }
            raise PartError(f"The {self.noun} {self.label} {fault_text(error, files)}") from error

    def overrides(self, method: str) -> bool:
        """Return whether this method is defined by a user's class and not by ours."""
        return not str(getattr(type(self), method).__module__).startswith("bamstudio.")

    def numbers(
        self, method: str, *given: Array, shape: tuple[int, ...] | None = None, **named: object
    ) -> Array:
        """Return a method's result, checked to be numbers of the right shape."""
        function = getattr(self, method)
        with self.locating_errors(), np.errstate(all="ignore"):
            copies = map(np.array, given)  # it may work in place
            result = function(*copies, **named)
            values = np.asarray(result, np.float64)
        if result is None:
            fault = "nothing"
        elif shape is not None and values.shape != shape:
            fault = f"an array of shape {values.shape}, not {shape},"
        elif np.isnan(values).any():
            fault = "NaN"
        elif method.startswith("log_") and (values == np.inf).any():
            fault = "infinity"
        else:
            return values
        function = inspect.unwrap(getattr(function, "pyfunc", function))  # np.vectorize's own
        code = getattr(function, "__code__", None) or type(self).numbers.__code__
        place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
        raise PartError(f"The {self.noun} {self.label} returned {fault} from {method} ({place})")


@lru_cache(maxsize=256)
def _with_defaults(kind: Any) -> Any:
    return kind()


class MissingPart(Settings):
    """Stands in for a part that a project names but that is not loaded, and keeps its settings."""

    model_config = ConfigDict(extra="allow")
    kind: str

    @property
    def label(self) -> str:
        return f"{self.kind} (missing)"

    def title(self) -> str:
        return self.label


class _Registered:
    def __init__(self, by_name: bool) -> None:
        self._by_name = by_name

    def __get_pydantic_core_schema__(self, family: type[Part], handler: Any) -> Any:
        family = get_args(family)[0] if self._by_name else family

        def resolve(value: Any) -> Any:
            if isinstance(value, dict) and isinstance(kind := value.get("kind"), str):
                member = family.member(kind)
                value = member.from_settings(**value) if member else MissingPart(**value)
            if isinstance(value, MissingPart):
                return value
            part = family.named(value)
            is_plain = part.is_built_in() and not part.__repr_args__()
            return part.kind if self._by_name and is_plain else part

        dump = core_schema.plain_serializer_function_ser_schema(
            lambda part: part if isinstance(part, str) else dict(part)
        )
        return core_schema.no_info_plain_validator_function(resolve, serialization=dump)


OneOf = Annotated[_Value, _Registered(by_name=False)]
# The same, but a built-in part that has no settings is held as just its kind.
NameOf = Annotated[_Value | str, _Registered(by_name=True)]


def alternatives(annotation: Any) -> list[Any]:
    """Return the types that a field accepts, expanding unions and registered subclasses."""
    if get_origin(annotation) is Annotated or get_args(annotation)[1:] == (str,):  # as in `NameOf`
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in {Literal, tuple} or not get_args(annotation):
        is_family = inspect.isabstract(annotation) and issubclass(annotation, Part)
        return list(annotation.members().values()) if is_family else [annotation]
    return [member for part in get_args(annotation) for member in alternatives(part)]


def _inner(value: Any) -> Iterable[Any]:
    """Return the settings objects, and the tuples of them, that are nested directly in `value`."""
    fields = getattr(type(value), "__pydantic_fields__", None)  # far quicker than `isinstance`
    items = grouped(value) if fields is None else map(vars(value).get, fields)
    return [it for it in items if (type(it) is tuple and it) or hasattr(it, "__pydantic_extra__")]


def missing_parts(value: Any) -> list[str]:
    """Return the kinds of the parts that some settings name, but that are not loaded."""
    if type(value) is MissingPart:
        return [value.kind]
    return list(dict.fromkeys(kind for item in _inner(value) for kind in missing_parts(item)))


def are_users_parts_loaded() -> bool:
    return not all(it.is_built_in() for family in _registry.values() for it in family.values())


def users_parts(value: object) -> list[type[Part]]:
    """Return the classes of the user's own parts within some settings."""
    found = [type(value)] if isinstance(value, Part) and not value.is_built_in() else []
    return list(dict.fromkeys(found + [kind for it in _inner(value) for kind in users_parts(it)]))


def missing_text(value: Any) -> str:
    """Return a message that names the missing parts of some settings, and says how to load them."""
    names = " and ".join(f"“{kind}”" for kind in missing_parts(value))
    return (
        f"This project uses {names}, which no loaded plug-in defines. "
        "Choose File ▸ Load plug-in, or start with --plugin FILE.py"
    )


def require_parts(value: Any) -> None:
    if missing_parts(value):
        raise InputError(missing_text(value))


def grouped(value: Any) -> tuple[Any, ...]:
    """Return `value` if it is a tuple of settings objects, or else an empty tuple."""
    return value if isinstance(value, tuple) and value and isinstance(value[0], Settings) else ()


@cache
def load_installed() -> tuple[str, ...]:
    """Import the installed plug-ins. Warn of each that fails, and return those messages."""
    from importlib.metadata import entry_points

    faults = []
    for entry in entry_points(group="bamstudio.plugins"):
        try:
            entry.load()
        except (Exception, SystemExit) as error:
            faults.append(f"The plug-in {entry.name} {fault_text(error, set())}")
            warnings.warn(faults[-1], RuntimeWarning, stacklevel=2)
    return tuple(faults)


@lru_cache(maxsize=64)
def _portable_class(kind: type) -> tuple[str, str, bytes]:
    """Return a class's module and name, and a copy for a process that cannot import it.

    That applies to a class defined in a notebook or a plug-in file, and to workers on a cluster.
    """
    import cloudpickle

    family = next(base for base in kind.__mro__ if base.__module__.startswith("bamstudio."))
    own = {base.__module__ for base in kind.__mro__ if base not in family.__mro__}
    copy = b""
    with _lock, ExitStack() as stack:
        for name in (own & set(sys.modules)) - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        with suppress(TypeError, pickle.PicklingError):  # it may still be importable by name
            copy = cloudpickle.dumps(kind)
    return kind.__module__, kind.__qualname__, copy


def _rebuilt(module: str, name: str, copy: bytes) -> object:
    """Return an empty instance of the class, for pickle to fill."""
    try:
        kind = getattr(import_module(module), name)
    except (ImportError, AttributeError):
        if not copy:
            raise
        with _lock:
            kind = _unpickled(copy)
    return kind.__new__(kind)
