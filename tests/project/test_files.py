import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bamstudio as bs
from bamstudio.patterns.text import decode_text
from bamstudio.project import archive
from bamstudio.project.document import examples
from bamstudio.project.pairs import Pairs
from bamstudio.results import recall
from bamstudio.results.memo import forget_all
from tests.project.projects import example

VERSION_1 = Path(__file__).with_name("version-1.bam")  # never remake this file


def rewritten(source, target, change=lambda manifest: None, **entries):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        manifest = json.loads(old.read("project.json"))
        change(manifest)
        contents = {name: old.read(name) for name in old.namelist()}
        for name, data in {**contents, "project.json": json.dumps(manifest), **entries}.items():
            new.writestr(name, data)
    return target


@pytest.mark.parametrize("path", examples(), ids=lambda path: path.stem)
def test_reopening_gives_the_same_project_bytes_and_run(path, tmp_path):
    project = bs.Project.load(path)
    before = recall.recall_of(project).trace
    project.save(tmp_path / "a.bam")
    forget_all()
    reopened = bs.Project.load(tmp_path / "a.bam")
    reopened.save(tmp_path / "b.bam")
    assert reopened == project
    assert (tmp_path / "a.bam").read_bytes() == (tmp_path / "b.bam").read_bytes()
    assert np.array_equal(recall.recall_of(reopened).trace.frames.units, before.frames.units)


@given(st.integers(0, 2**31), st.lists(st.text(max_size=8), max_size=4), st.booleans())
def test_any_pairs_come_back(tmp_path_factory, seed, names, grey):
    rng = np.random.default_rng(seed)
    x, y = (rng.uniform(-1, 1, (len(names), *rng.integers(1, 6, 2))) for _ in "xy")
    project = bs.Project(pairs=Pairs.of(x if grey else np.sign(x), y, names), note="=1 <b>")
    path = tmp_path_factory.mktemp("pairs") / "p.bam"
    project.save(path)
    assert bs.Project.load(path) == project


def test_a_version_1_file_opens_whole():
    project = bs.Project.load(VERSION_1)
    assert project.pairs.names == ("é $5", "b", "off") and project.pairs.enabled[2] is False
    assert project.pairs.x[0][0, 0] == 0.25 and decode_text(project.pairs.y[1]) == "b"
    assert project.model.kernel == bs.RBF(0.3) and project.model.learning.vectors == 2
    assert project.learned.v.shape == (2, 9) and project.cue.mask[0, 1] == 1
    assert project.basins.line.memories == (0.1, 0.9) and project.export.title == "Kept"
    assert project.mal.size == 16 and project.experiments.study == "generation"
    assert project.aside.pairs.names == ("First", "Second")
    assert recall.fitted_memory_of(project).learned is project.learned


def test_saved_vectors_spare_the_training(tmp_path):
    project = example("learned")
    trained = recall.recall_of(project)
    project.replace(learned=trained.fitted.learned).save(tmp_path / "p.bam")
    forget_all()
    reports = []
    reopened = bs.Project.load(tmp_path / "p.bam")
    recall.fitted_memory_of(reopened, lambda *report: reports.append(report))
    assert not reports
    assert np.array_equal(recall.recall_of(reopened).trace.x, trained.trace.x)


def test_a_kill_in_mid_save_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "p.bam"
    example("kosko").save(path)
    script = f"""
import time, zipfile, bamstudio as bs
write = zipfile.ZipFile.writestr
def stall(archive, *given, **named):
    write(archive, *given, **named)
    archive.fp.flush()
    print("writing", flush=True)
    time.sleep(60)
zipfile.ZipFile.writestr = stall
bs.Project(title="new").save({str(path)!r})
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"writing"
        process.kill()
    assert bs.Project.load(path) == example("kosko")


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(*given, **named):
        raise OSError(28, "No space left on device")

    example("kosko").save(path := tmp_path / "p.bam")
    monkeypatch.setattr(np, "save", full)
    with pytest.raises(bs.InputError, match=r"p\.bam: No space left"):
        example("next-digit").save(path)
    assert bs.Project.load(path) == example("kosko") and list(tmp_path.iterdir()) == [path]


def test_examples_cannot_be_saved_over():
    with pytest.raises(bs.InputError, match="bundled example"):
        bs.Project().save(examples()[0])


def test_a_newer_file_is_refused_by_name(tmp_path):
    path = rewritten(VERSION_1, tmp_path / "later.bam", lambda head: head.update(version=99))
    with pytest.raises(bs.InputError, match=r"later\.bam: has format version 99, from a newer"):
        bs.Project.load(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p: p["model"]["kernel"].update(gamma=-1), "gamma"),
        (lambda p: p["model"].update(kernel={"kind": "os.system"}), "kernel"),
        (lambda p: p["pairs"].update(names=["one"]), "differ in count"),
        (lambda p: p["learned"].update(losses=[]), "losses"),
        (lambda p: p.update(cue=7), "Cue"),
        (lambda p: p.update(surprise=1), "surprise"),
    ],
)
def test_a_wrong_field_is_named(tmp_path, change, message):
    path = rewritten(VERSION_1, tmp_path / "p.bam", lambda head: change(head["project"]))
    with pytest.raises(bs.InputError, match=message):
        bs.Project.load(path)


def test_a_pickled_array_is_refused(tmp_path):
    np.save(data := io.BytesIO(), np.array([{}]), allow_pickle=True)
    path = rewritten(VERSION_1, tmp_path / "p.bam", **{"pairs.x.npy": data.getvalue()})
    with pytest.raises(bs.InputError, match=r"pairs\.x\.npy"):
        bs.Project.load(path)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    with pytest.raises(bs.InputError, match="the limit is 1,000"):
        bs.Project.load(VERSION_1)


@pytest.mark.parametrize("seed", range(4))
def test_damaged_copies_are_refused_or_unharmed(tmp_path, seed):
    rng, whole, path = np.random.default_rng(seed), VERSION_1.read_bytes(), tmp_path / "p.bam"
    original = bs.Project.load(VERSION_1)
    for _ in range(100):
        data = bytearray(whole[: rng.integers(len(whole))] if seed == 0 else whole)
        for place in rng.integers(len(data), size=seed) if seed else ():
            data[place] = rng.integers(256)
        path.write_bytes(data)
        try:
            assert bs.Project.load(path) == original
        except bs.InputError as error:
            assert str(error).startswith(f"{path}: ")


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    example("kosko").save(path := tmp_path / "p.bam")
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anything
    with pytest.raises(bs.InputError, match="read-only"):
        bs.Project().save(path)
    assert bs.Project.load(path) == example("kosko")


@pytest.mark.parametrize(
    ("version", "wiring", "dropped"),
    [(1, "one_layer", True), (1, "pairs", False), (2, "one_layer", False)],
)
def test_version_1_loses_only_the_choices_that_it_ignored(tmp_path, version, wiring, dropped):
    stale = {"learning": {"kind": "pseudoinverse"}, "kernel_y": {"kind": "linear"}}

    def change(head):
        project, blank = head["project"], {"pairs": {}, "cue": {}, "note": "", "case_names": []}
        model = {"wiring": wiring, **stale}
        earlier = {**blank, "model": model, "earlier": {**blank, "model": model}}
        project["aside"].update(model=model, earlier=earlier)
        project["model"], head["version"] = model, version

    fields = archive.read_archive(rewritten(VERSION_1, tmp_path / "p.bam", change))
    aside = fields["aside"]
    wanted = {"learning": {"kind": "hebbian"}, "kernel_y": None} if dropped else stale
    for work in (fields, aside, aside["earlier"], aside["earlier"]["earlier"]):
        assert work["model"] == {"wiring": wiring, **wanted}


def test_a_saved_file_says_version_2(tmp_path):
    bs.Project.load(VERSION_1).save(tmp_path / "p.bam")
    with zipfile.ZipFile(tmp_path / "p.bam") as saved:
        assert json.loads(saved.read("project.json"))["version"] == 2
