"""Compiled twins of the NumPy statements, and when they are worth having.

A twin gives the same result as its statement. Compiling takes seconds, so small jobs run the
statement until the time spent that way would have paid for the twin. BAMSTUDIO_TWINS may be
"always" or "never". Under NUMBA_DISABLE_JIT=1 the statements do all the work.
"""

import math
import os
import subprocess
import sys
from importlib import import_module
from types import ModuleType

from bamstudio.core.arrays import can_compile, is_cached
from bamstudio.core.errors import InputError

GRADIENT, STOCHASTIC, HILL_CLIMB, STEEPEST, IN_ORDER = range(5)
_SECONDS_TO_LOAD, _SECONDS_TO_COMPILE = 0.1, 5.0
_CALLS = f"{__name__}.calls"


class _Choice:
    """One for the process. A race between threads costs time, and changes no result."""

    def __init__(self) -> None:
        self.mode = os.environ.get("BAMSTUDIO_TWINS", "")
        self.loops: ModuleType | None = None
        self.spent, self.due = 0.0, _SECONDS_TO_LOAD
        self.compiler: subprocess.Popen[bytes] | None = None


choice = _Choice()


def if_worthwhile(seconds: float) -> ModuleType | None:
    """The twins, for a job whose statement would take about this long; or None."""
    if choice.mode not in {"", "always", "never"}:
        raise InputError(f"BAMSTUDIO_TWINS must be always or never, not “{choice.mode}”")
    if choice.mode == "never":
        return None
    if choice.loops is None:
        choice.spent += seconds
        is_compiling = choice.compiler is not None and choice.compiler.poll() is None
        if choice.mode == "always" or (choice.spent > choice.due and not is_compiling):
            if not can_compile():
                choice.due = math.inf
                return None
            loops = import_module(_CALLS)
            if choice.mode or choice.spent > _SECONDS_TO_COMPILE or is_cached(loops.run_bits):
                choice.loops = loops
            choice.due = _SECONDS_TO_COMPILE
    return choice.loops


def compile_meanwhile() -> None:
    """Fill the cache from another process, so that a window never waits for the compiler."""
    if choice.compiler is None and choice.loops is None and not choice.mode:
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", f"{__name__}.warm_up"]
        choice.compiler = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, choice.compiler.pid, 19)  # the window comes first


def stop_compiling() -> None:
    """What has been compiled so far is kept."""
    if choice.compiler is not None:
        choice.compiler.kill()
        choice.compiler.wait()


def is_wanted(worth_compiling: bool) -> bool:
    """Whether to use a twin that needs no compiler."""
    return choice.mode == "always" or (worth_compiling and not choice.mode)
