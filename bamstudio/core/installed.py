"""Loads the installed packages that offer parts."""

import warnings
from functools import cache

from bamstudio.core.errors import fault_text

ENTRY_POINTS = "bamstudio.plugins"


@cache
def load_installed() -> tuple[str, ...]:
    """Load the packages that name themselves as plug-ins. Returns, and warns of, what failed."""
    from importlib.metadata import entry_points

    faults = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            entry.load()
        except (Exception, SystemExit) as error:
            faults.append(f"The plug-in {entry.name} {fault_text(error, set())}")
            warnings.warn(faults[-1], RuntimeWarning, stacklevel=2)
    return tuple(faults)
