"""Set BAMSTUDIO_KILLS for a longer run."""

import os
import subprocess
import sys

import pytest

# It runs in a process of its own, since one that has threads should not fork.
SCRIPT = """
import os, random, signal, sys, time
from pathlib import Path
import numpy as np
import bamstudio as bs
from bamstudio.project.pairs import Pairs

path, chance, found = Path(sys.argv[1]), random.Random(0), set()
X = np.random.default_rng(0).uniform(-1, 1, (2, 20, 16, 16))
projects = [bs.Project(title=str(n), pairs=Pairs.of(x, x, ["a"] * 20)) for n, x in enumerate(X)]
projects[0].save(path)
for _ in range(int(sys.argv[2])):
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writing, b"!")
        while True:
            for project in projects[::-1]:
                project.save(path)
    os.read(reading, 1)
    time.sleep(chance.uniform(0, 0.08))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(reading), os.close(writing)
    loaded = bs.Project.load(path)
    assert loaded == projects[int(loaded.title)]
    found |= {loaded.title, *("draft" for _ in path.parent.glob(".draft*"))}
    assert len([it for it in path.parent.glob(".draft*") if it.suffix == ".bam"]) <= 1
print(*sorted(found))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_killed_save_leaves_one_whole_project(tmp_path):
    command = [sys.executable, "-c", SCRIPT, tmp_path / "p.bam", os.getenv("BAMSTUDIO_KILLS", "40")]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    assert "draft" in done.stdout  # so some kills did fall within a save
