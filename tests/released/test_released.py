"""What fb225fb offered must go on working. Nothing in `fb225fb/` is ever remade."""

import io
import json
import math
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import bamstudio as bs
from tests.released import calls

RECORD = Path(__file__).with_name("fb225fb")
RESULTS = json.loads((RECORD / "results.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_holds(now, then, place="result"):
    """All that was there is there still. A dictionary may have gained entries."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{place}.{key} is gone"
            assert_holds(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, value in enumerate(then):
            assert_holds(now[index], value, f"{place}[{index}]")
    elif isinstance(then, float):
        assert math.isclose(now, then, rel_tol=1e-6, abs_tol=1e-9) or str(now) == str(then), place
    else:
        assert now == then, place


def test_the_public_names_stay():
    assert set(calls.RELEASED_NAMES) <= set(bs.__all__)


@pytest.mark.parametrize("name", RESULTS["calls"])
def test_a_seeded_call_gives_its_result(name):
    assert_holds(calls.result_of(name), RESULTS["calls"][name])


@pytest.mark.parametrize("name", RESULTS["flags"])
def test_a_command_keeps_its_flags(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    offered = re.findall(r"--[a-z][a-z-]*", calls.command(f"{name} --help"))
    assert set(RESULTS["flags"][name]) <= set(offered)


@pytest.mark.filterwarnings("ignore::bamstudio.PatternWarning")
@pytest.mark.parametrize("path", sorted(RECORD.glob("manual/*")), ids=lambda path: path.stem)
def test_the_manuals_samples_run(path):
    exec(compile(path.read_text("utf-8"), path.name, "exec"), {})


@pytest.mark.parametrize("name", RESULTS["scripts"])
def test_a_copied_script_gives_its_result(name):
    source = (RECORD / "scripts" / f"{name}.txt").read_text("utf-8")
    assert_holds(calls.script_result(source), RESULTS["scripts"][name])


def contents(path):
    with zipfile.ZipFile(path) as archive:

        def with_arrays(entry):
            if set(entry) != {"array"}:
                return entry
            array = np.load(io.BytesIO(archive.read(entry["array"]))).astype("<f4")
            return f"{array.shape} {hash(array.tobytes())}"

        return json.loads(archive.read("project.json"), object_hook=with_arrays)["project"]


@pytest.mark.parametrize("path", sorted(RECORD.glob("projects/*")), ids=lambda path: path.stem)
def test_a_saved_project_opens_whole(path):
    bs.Project.load(path).save("again.bam")
    then = contents(path)
    if then["model"]["wiring"] == "one_layer":  # it never used these two
        del then["model"]["learning"], then["model"]["kernel_y"]
    assert_holds(contents("again.bam"), then)


@pytest.mark.parametrize("name", RESULTS["projects"])
def test_a_saved_project_gives_its_recall(name):
    Path("saved.bam").write_bytes((RECORD / "projects" / f"{name}.bam").read_bytes())
    assert_holds(calls.project_result("saved.bam"), RESULTS["projects"][name])
