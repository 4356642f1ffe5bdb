"""Stored greys and their cues, saved in different ways."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.core.files import dataset
from bamstudio.patterns.coding import as_given
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.reading import ReadOptions
from bamstudio.results.importing import ImportPlan, prepare_import, suggest
from bamstudio.results.recall import cue_state
from tests.cli.test_commands import status_of
from tests.photographs import photographs

CODES, ORDER = np.eye(8), list(range(8))
DIGITS = np.rint((digit_sample().values[:8] + 1) * 127.5).astype(np.uint8)


@pytest.fixture
def photos(tmp_path, monkeypatch):
    """Eight photographs as PNGs and as arrays, and eight digits on three scales."""
    monkeypatch.chdir(tmp_path)
    files = sorted(dataset("photographs").glob("*.png"))[:8]
    pixels = np.array([Image.open(it).convert("L").resize((32, 32)) for it in files])
    (tmp_path / "photos").mkdir()
    for index, photo in enumerate(pixels):
        Image.fromarray(photo).save(f"photos/{index}.png")
    np.save("photos.npy", pixels)
    for name, digits in {"bytes": DIGITS, "unit": DIGITS / 255, "bits": DIGITS > 127}.items():
        np.save(f"{name}.npy", digits * 1)
    np.savetxt("codes.csv", CODES, "%d", ",")
    return pixels


@pytest.fixture
def recall(capsys):
    def printed(*words):
        assert not status_of(["recall", *words])
        return capsys.readouterr().out

    return printed


def imported(project, path, **plan):
    offer = suggest(project, ImportPlan(**plan), (path,))
    return project.replace(**prepare_import(project, offer.plan, offer.options, (path,)).changes)


@pytest.mark.parametrize(
    ("stored", "cues"),
    [
        ("photos", "photos.npy"),
        ("photos.npy", "photos"),
        ("bytes.npy", "unit.npy"),
        ("bytes.npy", "bits.npy"),
    ],
)
def test_the_same_pixels_from_another_file_recall_their_own_pair(
    photos, stored, cues, tmp_path, recall
):
    memory = bs.BAM().fit(bs.read_patterns(stored), CODES)
    assert memory.recall_many(bs.read_patterns(cues)).y.argmax(axis=1).tolist() == ORDER
    records = json.loads(recall(stored, "codes.csv", cues, "--json"))
    assert [np.argmax(record["y"]) for record in records] == ORDER
    project = imported(bs.Project(), tmp_path / stored, keep=False, pairing="itself")
    for index, pattern in enumerate(project.pairs.x.stack()):
        cued = imported(project, tmp_path / cues, target="cue", which=index + 1)
        assert np.abs(cue_state(cued.cue, cued.pairs).ravel() - pattern.ravel()).mean() < 0.1


def test_pixels_over_255_match_patterns_from_files(photos):
    for name, pixels in {"photos": photos, "bytes.npy": DIGITS}.items():
        read = bs.read_patterns(name)
        assert bs.BAM().fit(read, CODES).recall_many(pixels / 255).y.argmax(1).tolist() == ORDER
        assert bs.BAM().fit(pixels / 255, CODES).recall_many(read).y.argmax(1).tolist() == ORDER
        assert bs.Classifier().fit(read, ORDER).predict(pixels / 255).tolist() == ORDER


def test_a_negative_that_the_user_makes_stays_a_negative(photos):
    read = bs.read_patterns("photos")
    memory = bs.BAM().fit(read, CODES)
    assert np.array_equal(memory.recall(as_given(-read[0])).frames.state(0)["x"], -read[0])
    with pytest.raises(bs.InputError, match="negative of a stored photograph"):
        memory.recall(photos[0] / 127.5 - 1)


def test_greys_that_would_all_round_to_blank_are_refused():
    dim = DIGITS / 1000
    for network in bs.Hopfield(), bs.DenseMemory():
        with pytest.raises(bs.InputError, match="every unit off in 8"):
            network.fit(dim).recall(dim[0])
    with pytest.raises(bs.InputError, match="every unit off in 8"):
        bs.CapacityStudy(models=[bs.Hopfield()]).run(given=dim)


def test_the_command_prints_a_blend_as_numbers(tmp_path, monkeypatch, recall):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "x.txt").write_text("1 0 1 0 1 0\n1 1 1 0 0 0\n")
    (tmp_path / "cue.txt").write_text("1 ? 1 0 ? 0\n")
    assert "1 0 1 -1 0 -1" in recall("x.txt", "x.txt", "cue.txt", "--network", "modern")


def save_pictures(folder, pixels):
    folder.mkdir()
    for index, picture in enumerate(pixels):
        Image.fromarray(picture.astype(np.uint8)).save(folder / f"{index}.png")
    return bs.read_patterns(folder)


@pytest.mark.parametrize("kind", ["speckled digits", "two-tone photographs"])
def test_heavy_noise_does_not_turn_a_cue_into_its_negative(photos, kind, tmp_path, recall):
    clean = DIGITS if kind == "speckled digits" else (photos > 127) * 255
    hit = np.random.default_rng(0).random(clean.shape) < 0.25
    stored = save_pictures(tmp_path / "clean", clean)
    cues = save_pictures(tmp_path / "noisy", np.where(hit, 255 - clean, clean))
    assert bs.BAM().fit(stored, CODES).recall_many(cues).y.argmax(1).tolist() == ORDER
    records = json.loads(recall("clean", "codes.csv", "noisy", "--json"))
    assert [np.argmax(record["y"]) for record in records] == ORDER
    project = imported(bs.Project(), tmp_path / "clean", keep=False, pairing="itself")
    for index, pattern in enumerate(project.pairs.x.stack()):
        cued = imported(project, tmp_path / "noisy" / f"{index}.png", target="cue")
        assert np.abs(cue_state(cued.cue, cued.pairs).ravel() - pattern.ravel()).mean() < 0.8


def test_black_letters_match_their_own_pixels(tmp_path):
    pixels = np.where(DIGITS > 127, 0, 255)
    read = save_pictures(tmp_path / "black", pixels)
    for stored, cues in [(read, pixels / 255), (read, pixels > 0), (pixels / 255, read)]:
        assert bs.BAM().fit(stored, CODES).recall_many(cues).y.argmax(1).tolist() == ORDER
        assert bs.Classifier().fit(stored, ORDER).score(cues, ORDER) == 1


def test_noisy_shifted_and_dim_pixels_are_still_read_as_pixels(photos, tmp_path):
    noisy = (photos / 255 + np.random.default_rng(0).normal(0, 0.2, photos.shape)).clip(0, 1)
    memory = bs.BAM().fit(bs.read_patterns("photos"), CODES)
    for cues in noisy, np.roll(photos, 1, axis=2) / 255:
        assert memory.recall_many(cues).y.argmax(1).tolist() == ORDER
    memory = bs.BAM().fit(save_pictures(tmp_path / "black", np.where(DIGITS > 127, 0, 255)), CODES)
    assert memory.recall_many(np.where(DIGITS > 127, 30, 130) / 255).y.argmax(1).tolist() == ORDER


def test_a_grey_cover_does_not_become_ink(photos, tmp_path, recall):
    covered = DIGITS.copy()
    covered[:, 14:] = 128
    stored = save_pictures(tmp_path / "clean", DIGITS)
    cues = save_pictures(tmp_path / "covered", covered)
    expected = bs.BAM().fit(DIGITS / 255, CODES).recall_many(covered / 255).y.argmax(1).tolist()
    assert bs.BAM().fit(stored, CODES).recall_many(cues).y.argmax(1).tolist() == expected
    records = json.loads(recall("clean", "codes.csv", "covered", "--json"))
    assert [np.argmax(record["y"]) for record in records] == expected


def test_a_real_network_takes_file_cues_on_its_own_scale(photos):
    network = bs.ModernHopfield(similarity="euclidean").fit(photos / 255)
    assert np.allclose(network.recall_many(bs.read_patterns("photos")).x, photos / 255, atol=0.02)


def test_patterns_in_the_place_of_progress_are_refused():
    with pytest.raises(bs.InputError, match="given="):
        bs.CapacityStudy().run(DIGITS / 255)


@pytest.mark.parametrize("is_light", [True, False])
def test_a_small_digit_from_another_folder_keeps_the_stored_ink(tmp_path, is_light):
    levels = load_digits().images[:30] * 255 / 16
    stored = save_pictures(tmp_path / "stored", levels if is_light else 255 - levels)
    project = imported(bs.Project(), tmp_path / "stored", keep=False)
    for index, pattern in enumerate(stored.values):
        (folder := tmp_path / f"cue {index}").mkdir()
        path = shutil.copy(tmp_path / "stored" / f"{index}.png", folder / "cue.png")
        cued = imported(project, path, target="cue")
        np.testing.assert_allclose(cued.cue.drawn, pattern, atol=1e-6)


def test_columns_in_another_order_are_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame([[1, 0, 0], [0, 1, 1]], columns=["Fur", "Wings", "Beak"])
    turned, cause = frame[["Wings", "Fur", "Beak"]], "“wings” in the place of “fur”"
    frame.to_csv("a.csv", index=False)
    turned.to_csv("b.csv", index=False)
    stored, cues = bs.read_patterns("a.csv"), bs.read_patterns("b.csv")
    assert np.array_equal(bs.BAM().fit(stored, stored).recall_many(frame).y, stored)
    for x, given in [(stored, cues), (stored, turned), (frame, cues)]:
        with pytest.raises(bs.InputError, match=cause):
            bs.BAM().fit(x, stored).recall_many(given)
    assert cause in status_of(["recall", "a.csv", "a.csv", "b.csv"])
    with pytest.raises(bs.InputError, match=cause):
        bs.read_patterns(tmp_path)
    project = imported(bs.Project(), tmp_path / "a.csv", keep=False)
    with pytest.raises(bs.InputError, match=cause):
        imported(project, tmp_path / "b.csv", target="cue")
    plan, pasted = ImportPlan(target="cue"), turned.to_csv(index=False)
    assert "taken in order" in prepare_import(project, plan, ReadOptions(), pasted).notes[0]


@pytest.mark.parametrize(
    "table",
    [
        [[-0.56, 0.24, -0.86, -0.92], [-0.22, -0.34, 0.18, 0.05], [0.22, 0.05, 0.38, 0.58]],
        [[90, 85, 40, 35, 60], [60, 62, 58, 65, 95], [12, 15, 10, 14, 8]],
    ],
)
def test_a_row_saved_alone_is_on_its_table_s_scale(tmp_path, table):
    for name, rows in (("stored.csv", table), ("cue.csv", table[2:])):
        np.savetxt(tmp_path / name, rows, "%g", ",")
    stored, cue = (bs.read_patterns(tmp_path / it) for it in ("stored.csv", "cue.csv"))
    for x in (stored, stored.values):
        assert bs.BAM().fit(x, np.eye(3)).recall(cue).nearest == 2


def test_an_array_that_fits_a_stored_table_on_either_scale_is_refused(tmp_path):
    np.savetxt(tmp_path / "a.csv", [[0.1, 0.1, 0.1], [0.55, 0.55, 0.55], [1, 0.9, 0]], "%g", ",")
    memory = bs.BAM().fit(stored := bs.read_patterns(tmp_path / "a.csv"), np.eye(3))
    assert memory.recall(stored[1]).nearest == 1 and memory.recall([1, 0.9, 0.02]).nearest == 2
    with pytest.raises(bs.InputError, match="could run from 0 to 1"):
        memory.recall([0.06, 0.13, 0.05])


def test_the_array_of_a_half_painted_photograph_is_no_negative(tmp_path):
    greys = np.round((photographs(32).values.mean(axis=3) + 1) * 127.5)
    for at, levels in enumerate(greys):
        Image.fromarray(levels.astype(np.uint8)).save(tmp_path / f"{at}.png")
    memory = bs.BAM().fit(bs.read_patterns(tmp_path), np.eye(8))
    cues = np.concatenate([np.where(it < 16, greys, 255) for it in np.indices((32, 32))])
    nearest = np.square(cues[:, None] - greys).sum(axis=(2, 3)).argmin(axis=1)
    assert memory.recall_many(cues / 255).nearest.tolist() == nearest.tolist()


@pytest.mark.parametrize("stored", ["rgb.npy", "grey.npy", "pictures"])
@pytest.mark.parametrize("cues", ["rgb.npy", "grey.npy", "unit.npy"])
def test_photographs_in_colour_and_grey_stacks(tmp_path, capsys, stored, cues):
    rgb = np.round((photographs(32).values + 1) * 127.5).astype(np.uint8)
    grey = np.array([Image.fromarray(it).convert("L") for it in rgb])
    for name, array in {"rgb": rgb, "grey": grey, "unit": grey / 255}.items():
        np.save(tmp_path / name, array)
    (tmp_path / "pictures").mkdir()
    for at, levels in enumerate(grey):
        Image.fromarray(levels).save(tmp_path / "pictures" / f"{at}.png")
    stored, cues = tmp_path / stored, tmp_path / cues
    memory = bs.BAM().fit(bs.read_patterns(stored), CODES)
    for given in (bs.read_patterns(cues), grey / 255):
        assert memory.recall_many(given).nearest.tolist() == ORDER
    assert not status_of(["recall", str(stored), str(stored), str(cues), "--json"])
    pairs = [it["pair"] for it in json.loads(capsys.readouterr().out)]
    assert pairs == list(bs.read_patterns(stored).names)
