"""Loads a user's networks, kernels and rules from a Python file. Opening a project never does."""

import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from operator import is_not
from pathlib import Path
from typing import Any

from bamstudio.core.errors import InputError, PartError, fault_text
from bamstudio.core.files import PathLike
from bamstudio.core.parts import MissingPart, Part, are_users_parts_loaded, grouped
from bamstudio.core.settings import Settings

MODULE_PREFIX = "bamstudio_plugin_"
loaded_files: set[str] = set()  # the paths of the files that `load_plugin` has run


def load_plugin(path: PathLike) -> list[type[Part]]:
    """Run a file, and return the `Part` classes that it defines. They replace any of that name."""
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the plug-in {path}: {error.strerror}") from None
    name, place = MODULE_PREFIX + Path(path).stem, str(Path(path).resolve())
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, place), origin=place))
    module.__file__ = place
    loaded_files.add(place)
    sys.modules[module.__name__] = module
    try:
        # Not an import: its cached bytecode would miss an edit made within the same second.
        exec(compile(source, module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        fault = fault_text(error, {module.__file__})
        raise PartError(f"The plug-in {Path(path).name} {fault}") from error
    classes = [item for item in vars(module).values() if isinstance(item, type)]
    own = [it for it in classes if issubclass(it, Part) and it.__module__ == module.__name__]
    parts = [part for part in own if part in part.members().values()]
    unfinished = [it for it in own if it.__abstractmethods__ and not it.__subclasses__()]
    if unfinished or not parts:
        gaps = [f"{it.__name__} lacks {' and '.join(it.__abstractmethods__)}" for it in unfinished]
        fault = "has an unfinished part" if parts else "defines no part"
        raise PartError(". ".join([f"The plug-in {Path(path).name} {fault}", *gaps]))
    return parts


def brought_up_to_date(value: Any) -> Any:
    """Return settings rebuilt with the reloaded plug-in classes, using defaults where invalid."""
    return _rebuilt(value) if are_users_parts_loaded() else value


def _rebuilt(value: Any) -> Any:
    if isinstance(value, MissingPart):
        return dict(value)  # the field that holds it looks for its class again
    if not isinstance(value, Settings):
        fresh = tuple(map(_rebuilt, grouped(value)))
        return fresh if any(map(is_not, fresh, grouped(value))) else value
    changes = {name: new for name, old in value if (new := _rebuilt(old)) is not old}
    known: Any = type(value)
    if isinstance(value, Part) and not value.is_built_in():
        known = value.family().members()[value.kind]
    if known is not type(value):
        kept = {name: changes.get(name, it) for name, it in value if name in known.model_fields}
        try:
            return known.from_settings(**kept)
        except InputError:
            return known()
    return value.replace(**changes) if changes else value
