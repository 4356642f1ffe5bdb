"""Opens the window, or says why it cannot."""

import gc
import os
from pathlib import Path
from types import ModuleType

from bamstudio.core.errors import InputError


def load_gui() -> ModuleType:
    gc.disable()  # imports leave little garbage, and the window runs a collector of its own
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # avoids a scan of every package
    try:
        from bamstudio.gui import app
    except ImportError as error:
        raise InputError(
            f"Qt cannot load ({error}). Install the system libraries that the README lists"
        ) from None
    return app


def open_window(project: str) -> int:
    return load_gui().run(Path(project) if project else None)
