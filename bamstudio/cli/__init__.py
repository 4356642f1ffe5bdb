"""The command line. With no command, it opens the window."""

import sys
import warnings

from bamstudio.core.errors import InputError

_COMMANDS = ("recall", "export", "sweep", "classify", "reproduce")


def _run_command(arguments: list[str]) -> None:
    import typer

    from bamstudio.cli import export, recall, studies

    app = typer.Typer(
        help="A desktop lab for associative memories. `bamstudio [PROJECT]` opens the window.",
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in (
        recall.recall,
        export.export,
        studies.sweep,
        studies.classify,
        studies.reproduce,
    ):
        app.command()(command)
    try:
        status = app(arguments, prog_name="bamstudio", standalone_mode=False)
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        raise InputError(" ".join(error.format_message().split())) from None
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    warnings.formatwarning = lambda message, *_, **__: f"bamstudio: warning: {message}\n"
    first = arguments[0] if arguments else ""
    try:
        if len(arguments) > 1 or first in _COMMANDS or first.startswith("-"):
            _run_command(arguments)
        else:
            from bamstudio.cli.window import open_window

            sys.exit(open_window(first))
    except InputError as error:
        sys.exit(f"bamstudio: {error}")
