"""Other systems, simulated."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


def piped(folder, encoding, *arguments):
    command = [sys.executable, "-m", "bamstudio", *arguments]
    environment = {**os.environ, "PYTHONIOENCODING": encoding}
    ran = subprocess.run(command, env=environment, cwd=folder, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.decode(encoding)


def test_a_windows_pipe_escapes_what_it_cannot_hold(tmp_path):
    (tmp_path / "x.csv").write_text("γé,1,0,1,0\nb,0,0,1,1\n", "utf-8")
    assert "\\u03b3é" in piped(tmp_path, "cp1252", "recall", *["x.csv"] * 3)
    assert "--kernels" in piped(tmp_path, "cp1252", "sweep", "--help")


@pytest.mark.parametrize(
    ("system", "machine", "capped"),
    [("darwin", "x86_64", True), ("darwin", "arm64", False), ("linux", "x86_64", False)],
)
def test_only_an_intel_mac_is_held_to_an_older_numba(system, machine, capped):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    here = {"sys_platform": system, "platform_machine": machine}
    needs = [need for need in map(Requirement, listed) if need.name == "numba"]
    ranges = [need.specifier for need in needs if not need.marker or need.marker.evaluate(here)]
    assert all("0.62.1" in allowed for allowed in ranges)
    assert all("0.63.0" in allowed for allowed in ranges) != capped
