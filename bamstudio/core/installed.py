"""Loads the plug-ins that are installed as Python packages."""

import warnings
from functools import cache

from bamstudio.core.errors import fault_text

ENTRY_POINTS = "bamstudio.plugins"


@cache
def load_installed() -> tuple[str, ...]:
    """Import the installed plug-ins. Warn of each that fails, and return those messages."""
    from importlib.metadata import entry_points

    faults = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            entry.load()
        except (Exception, SystemExit) as error:
            faults.append(f"The plug-in {entry.name} {fault_text(error, set())}")
            warnings.warn(faults[-1], RuntimeWarning, stacklevel=2)
    return tuple(faults)
