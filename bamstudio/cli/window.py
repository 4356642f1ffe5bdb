"""Opens the window, or says why it cannot."""

from pathlib import Path

from bamstudio.core.errors import InputError


def open_window(project: str) -> int:
    try:
        from bamstudio.gui.app import run
    except ImportError as error:
        raise InputError(
            f"Qt cannot load ({error}). Install the system libraries that the README lists"
        ) from None
    return run(Path(project) if project else None)
