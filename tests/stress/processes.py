"""Runs work in child processes, so that a crash or a hang ends only its own."""

import faulthandler
import os
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

MOST_BYTES = 6 * 2**30


class Outcome(NamedTuple):
    name: object
    problem: str  # empty if the work passed
    lines: list[str]
    seconds: float  # of processor time
    megabytes: int


def folder_of(process):
    """All such names are equally wide on screen, so a message that quotes one moves no control."""
    return Path(tempfile.gettempdir(), f"bamstudio-stress-{process:010}")


def fail(message):
    """End this process at once, from any thread or depth of event handlers."""
    print(message, flush=True)
    os._exit(1)


def _child(work, is_quiet):
    try:
        # A run that was killed leaves its folder behind, and process numbers come round again.
        shutil.rmtree(folder := folder_of(os.getpid()), ignore_errors=True)
        folder.mkdir()
        os.chdir(folder)
        if is_quiet:
            log = os.open("log", os.O_WRONLY | os.O_CREAT)
            os.dup2(log, 1)
            os.dup2(log, 2)
        sys.stdout.reconfigure(line_buffering=True, encoding="utf-8")
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        faulthandler.enable()
        faulthandler.register(signal.SIGALRM, chain=True)  # shows where it hung, and then ends it
        work()
    except BaseException:
        fail(traceback.format_exc())
    os._exit(0)


def _next_outcome(running):
    process, status, usage = os.wait4(-1, 0)
    code, log = os.waitstatus_to_exitcode(status), folder_of(process) / "log"
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    shutil.rmtree(log.parent, ignore_errors=True)
    problem = {0: "", 1: "failed", -signal.SIGALRM: "hung"}.get(code, f"crashed with code {code}")
    seconds = usage.ru_utime + usage.ru_stime
    return Outcome(running.pop(process), problem, lines, seconds, usage.ru_maxrss // 1024)


def outcomes(jobs, at_once=1, is_quiet=True):
    """Run each of the named jobs in a scratch folder, and yield the outcomes as they come.

    A job that calls `signal.alarm` counts as hung when that alarm goes off.
    """
    running = {}
    for name, work in jobs.items():
        if len(running) == at_once:
            yield _next_outcome(running)
        sys.stdout.flush()
        running[os.fork() or _child(work, is_quiet)] = name
    while running:
        yield _next_outcome(running)
