"""The command line. With no command, it opens the window."""

import builtins
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from types import ModuleType

from bamstudio.core.errors import InputError

_COMMANDS = "recall", "export", "sweep", "classify", "reproduce", "add-to-menu", "remove-from-menu"


def load_gui() -> ModuleType:
    gc.disable()  # imports leave little garbage, and the window runs a collector of its own
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # avoids a scan of every package
    plain_import = builtins.__import__
    try:
        import PySide6.QtCore  # noqa: F401

        # PySide's own reads the source of every module, for `from __feature__`, which we never use.
        builtins.__import__ = plain_import
        from bamstudio.gui import app
    except ImportError as error:
        raise InputError(
            f"Qt cannot load ({error}). Install the system libraries that the README lists"
        ) from None
    return app


def _run_command(arguments: list[str]) -> None:
    import typer

    from bamstudio.core.parts import load_installed

    load_installed()

    from bamstudio.cli import desktop, export, recall, studies  # last, as flags list plug-ins

    app = typer.Typer(
        help="A desktop lab for associative memories. `bamstudio [PROJECT]` opens the window.\n\n"
        "--plugin FILE.py first loads the kernels, rules and other parts that a file defines. "
        "Repeat it for more.",
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    commands = recall.recall, export.export, studies.sweep, studies.classify, studies.reproduce
    for command in (*commands, desktop.add_to_menu, desktop.remove_from_menu):
        app.command()(command)
    try:
        status = app(arguments, prog_name="bamstudio", standalone_mode=False)
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        raise InputError(" ".join(error.format_message().split())) from None
    sys.exit(status)


def _load_plugins(arguments: list[str]) -> list[str]:
    """Load the file after each --plugin, and return the other arguments."""
    others, words = [], iter(arguments)
    for word in words:
        flag, _, path = word.partition("=")
        if flag == "--plugin":
            from bamstudio.core.parts import load_installed
            from bamstudio.core.plugins import load_plugin

            if not (path := path or next(words, "")):
                raise InputError("--plugin needs a Python file")
            load_installed()  # first, so that the file can override installed plug-ins
            load_plugin(path)
        else:
            others += [word, *words] if word == "--" else [word]
    return others


def _start(arguments: list[str]) -> None:
    warnings.formatwarning = lambda message, *_, **__: f"bamstudio: warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has no γ
    arguments = _load_plugins(arguments)
    first = arguments[0] if arguments else ""
    if len(arguments) > 1 or first in _COMMANDS or first.startswith("-"):
        _run_command(arguments)
    else:
        sys.exit(load_gui().run(Path(first) if first else None))


def main(arguments: list[str] | None = None) -> None:
    try:
        _start(sys.argv[1:] if arguments is None else arguments)
    except InputError as error:
        sys.exit(f"bamstudio: {error}")


def main_without_console() -> None:
    """Run `bamstudio-window`, showing errors in a dialog since Windows gives it no console."""
    try:
        _start(sys.argv[1:])
    except InputError as error:
        load_gui().tell(str(error))
        sys.exit(1)
