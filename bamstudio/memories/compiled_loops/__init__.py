"""Compiled versions of the NumPy recall code, and the choice of when to use them.

Both give the same results. Compiling takes seconds, so NumPy is used until its estimated total time
exceeds the time to compile, or to load the cache. Setting BAMSTUDIO_TWINS to "always" or "never"
overrides this. Under NUMBA_DISABLE_JIT=1 the NumPy code does all the work.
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
    """The process-wide choice of compiled or NumPy code. Races on it change no result."""

    def __init__(self) -> None:
        self.mode = os.environ.get("BAMSTUDIO_TWINS", "")
        self.loops: ModuleType | None = None
        self.spent, self.due = 0.0, _SECONDS_TO_LOAD
        self.compiler: subprocess.Popen[bytes] | None = None


choice = _Choice()


def if_worthwhile(seconds: float) -> ModuleType | None:
    """Return the module of compiled loops, or None if a job of `seconds` should use NumPy."""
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
    """Start a background process that compiles the loops, so that the window need not wait."""
    if choice.compiler is None and choice.loops is None and not choice.mode:
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", f"{__name__}.warm_up"]
        choice.compiler = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
        if sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, choice.compiler.pid, 19)  # the lowest priority


def stop_compiling() -> None:
    """Kill the background compilation. Loops that it has finished stay in the cache."""
    if choice.compiler is not None:
        choice.compiler.kill()
        choice.compiler.wait()


def is_wanted(is_faster: bool) -> bool:
    """Return whether to use a faster NumPy method, letting BAMSTUDIO_TWINS override the caller."""
    return choice.mode == "always" or (is_faster and not choice.mode)
