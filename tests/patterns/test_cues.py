"""A cue recalls its pattern whatever its scale and ink, in Python, the command and the dialog."""

from itertools import product

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, grey_dilation
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.charts.recall.pictures import pattern_tile
from bamstudio.charts.tiles import Tile
from bamstudio.patterns.coding import as_given
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.letters import templates
from bamstudio.patterns.reading import ReadOptions
from bamstudio.patterns.vectors import read_vector, vector_text
from bamstudio.project.pairs import Pairs
from bamstudio.results.importing import ImportPlan, prepare_import
from tests.cli.test_commands import status_of
from tests.patterns.test_mixed_sources import imported, save_pictures
from tests.patterns.test_pairs import recall
from tests.photographs import photographs

DIGITS = load_digits().images[:6] / 16
NOISY = (DIGITS + np.random.default_rng(0).normal(0, 0.15, DIGITS.shape)).clip(0, 1)
ORDER = list(range(6))


def saved(path, digits, form):
    if isinstance(form, str):
        save_pictures(path, 255 * (digits if form == "light" else 1 - digits))
        return path
    np.save(path, digits if form == 1 else np.rint(digits * form))
    return path.with_suffix(".npy")


@pytest.mark.parametrize(
    ("stored", "cues"),
    [("light", "dark"), ("dark", "light"), (16, "dark"), ("dark", 16), (255, 16), (16, 1)],
)
def test_noisy_small_digits(tmp_path, capsys, stored, cues):
    stored, cues = saved(tmp_path / "x", DIGITS, stored), saved(tmp_path / "cues", NOISY, cues)
    patterns = bs.read_patterns(stored)
    memory = bs.BAM().fit(patterns, np.eye(6))
    assert memory.recall_many(bs.read_patterns(cues)).nearest.tolist() == ORDER
    assert tuple(it["pair"] for it in recall(capsys, stored, stored, cues)) == patterns.names
    project = imported(bs.Project(), stored, keep=False)
    cue = imported(project, cues, target="cue", which=3).cue.drawn
    assert abs(cue - (2 * NOISY[2] - 1)).max() < 0.07


def test_bits_cue_signed_greys():
    digits = digit_sample().values[:1200:200]
    memory = bs.BAM().fit(digits, np.eye(6))
    for digit in digits:
        start = memory.recall((digit > 0) * 1).frames.state(0)["x"]
        assert np.array_equal(start, np.where(digit > 0, 1, -1))


def test_zero_stays_grey_where_the_stored_patterns_have_it():
    memory = bs.BAM().fit([[1, 1, 0, -0.5], [0.5, 1, -0.5, -1]], np.eye(2))
    assert memory.recall([1, 1, 0, 0]).frames.state(0)["x"].tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("form", ["grey", "colour"])
def test_the_dialog_s_colour_photographs_take_grey_and_colour_pictures(tmp_path, form):
    levels = (photographs(32).values + 1) * 127.5
    save_pictures(tmp_path / "x", levels)
    save_pictures(tmp_path / "cues", levels if form == "colour" else levels.mean(axis=3))
    project = imported(bs.Project(), tmp_path / "x", keep=False)
    for index in range(len(levels)):
        path = (tmp_path / "cues" / f"{index}.png").rename(tmp_path / f"cue {index}.png")
        try:
            cue = imported(project, path, target="cue").cue.drawn
        except bs.InputError as error:
            assert form == "grey" and "The cue is grey" in str(error)
            continue
        assert np.square(project.pairs.x.stack() - cue).sum(axis=(1, 2, 3)).argmin() == index


GREYS = np.array([[0.1, 0.2, 0, 0.1], [0.5, 0.6, 0.5, 0.5], [0.9, 1, 0.8, 0.9]])


def table(path, rows):
    lines = (f"p{at}," + ",".join(map(str, row)) for at, row in enumerate(rows))
    path.write_text("name,a,b,c,d\n" + "\n".join(lines))
    return path


def test_a_dip_below_zero_does_not_change_the_scale(tmp_path, capsys):
    cue = [0.1, 0.2, -0.01, 0.1]
    stored, cues = table(tmp_path / "x.csv", GREYS), table(tmp_path / "one.csv", [cue])
    assert recall(capsys, stored, stored, cues)[0]["pair"] == "p0"
    patterns = bs.read_patterns(stored)
    memory = bs.BAM().fit(patterns, np.eye(3))
    assert memory.recall(cue).nearest == memory.recall(bs.read_patterns(cues)).nearest == 0
    assert bs.Classifier().fit(patterns, list("abc")).predict([cue]).tolist() == ["a"]
    from_arrays = bs.BAM().fit(GREYS.reshape(patterns.values.shape), np.eye(3))
    assert from_arrays.recall(bs.read_patterns(cues)).nearest == 0
    with pytest.raises(bs.InputError, match="from 0 to 1 or from −1 to 1"):
        memory.recall([0.15, 0.15, -0.1, 0.05])  # it may be on the scale of `patterns.values`
    project = imported(bs.Project(), stored, keep=False)
    found = prepare_import(project, ImportPlan(target="cue"), ReadOptions(), (cues,))
    assert np.allclose(found.changes["cue"].drawn, [2 * np.clip(cue, 0, 1) - 1])
    assert not found.resized


def test_a_trace_of_other_patterns_is_labelled_as_zero():
    labels = map(Tile(np.ones((1, 3)), numbers="bipolar").number_text, (1.61e-9, 0.02, 0))
    assert list(labels) == ["0", "0.02", "?"]


@pytest.mark.parametrize("form", [1, 16, 255, "dark"])
def test_unclipped_noise_on_either_scale(tmp_path, form):
    memory = bs.BAM().fit(bs.read_patterns(saved(tmp_path / "x", DIGITS, form)), np.eye(6))
    noise = np.random.default_rng(0).normal(0, 0.15, DIGITS.shape)
    for clean in (DIGITS, 2 * DIGITS - 1):
        cues = (clean + noise).clip(-1, 1)
        for given in (cues, bs.read_patterns(saved(tmp_path / "cues", cues, 1))):
            assert memory.recall_many(given).nearest.tolist() == ORDER
        start = memory.recall(cues[0]).frames.state(0)["x"]
        assert abs(start - (2 * DIGITS[0] - 1)).mean() < 0.25


def test_a_value_just_above_one_is_not_a_faint_byte(tmp_path, capsys):
    stored = saved(tmp_path / "x", DIGITS, 255)
    records = recall(capsys, stored, stored, saved(tmp_path / "cues", 1.1 * DIGITS, 1))
    assert tuple(it["pair"] for it in records) == bs.read_patterns(stored).names


LETTERS = ["XXXXY XYYYX XXXXY XYYYX XXXXY", "XXXXX XYYYY XXXXY XYYYY XXXXX", "XXXXX" + " YYXYY" * 4]


@pytest.mark.parametrize("index", range(3))
def test_a_neutral_symbol_is_the_same_ink_in_every_file(tmp_path, capsys, index):
    drawings = [it.replace(" ", "\n") for it in LETTERS]
    (stored := tmp_path / "x.txt").write_text("\n\n".join(drawings))
    (folder := tmp_path / "each").mkdir()
    for at, drawing in enumerate(drawings):
        (folder / f"{at}.txt").write_text(drawing)
    cue = folder / f"{index}.txt"
    for source in (stored, folder):
        patterns = bs.read_patterns(source)
        assert np.array_equal(patterns.values, bs.read_patterns(stored).values)
        assert recall(capsys, source, source, cue)[0]["pair"] == patterns.names[index]
        assert bs.BAM().fit(patterns, np.eye(3)).recall(bs.read_patterns(cue)).nearest == index
    project = imported(bs.Project(), stored, keep=False)
    assert np.array_equal(imported(project, cue, target="cue").cue.drawn, patterns[index])


def test_a_partial_cue_recalls_the_one_pattern_that_it_matches():
    X = load_digits().data[:200] / 16
    cues = np.where(np.arange(64) < 16, X, np.nan)
    memory = bs.BAM().fit(X, X)
    is_unique = (X[:, None, :16] == X[:, :16]).all(axis=2).sum(axis=1) == 1
    assert (memory.recall_many(cues).nearest == np.arange(200))[is_unique].all()
    assert memory.recall(cues[14]).nearest == 14
    assert bs.BAM(*memory.kernels).fit(X, X).recall(cues[14]).nearest != 14  # chosen, so obeyed
    X = [[0.5, 0, 0], [0.6, 1, 1], [0.6, 1, 0.5], [0.6, 0.5, 1]]
    assert np.allclose(bs.BAM().fit(X, X).recall([0.5, np.nan, np.nan]).y, X[0], atol=1e-3)


def nearest(cues, stored):
    rows, patterns = (np.reshape(it, (len(it), -1)) for it in (cues, stored))
    return np.square(rows[:, None] - patterns).sum(axis=2).argmin(axis=1)


@pytest.mark.parametrize("ink", ["light", "dark"])
@pytest.mark.parametrize("top", [1, 16])
def test_the_dialog_cues_small_pictures_from_a_table_with_either_ink(tmp_path, ink, top):
    plan, stored = ImportPlan(), saved(tmp_path / "x", DIGITS, "light")
    found = prepare_import(bs.Project(), plan, ReadOptions(ink=ink), (stored,))
    project = bs.Project(**found.changes)
    for at, digit in enumerate(DIGITS):
        np.savetxt(path := stored / f"{at}.csv", top * digit.reshape(1, -1), "%g", ",")
        cue = imported(project, path, target="cue").cue.drawn
        assert abs(cue - project.pairs.x[at]).max() < 0.15


@pytest.mark.parametrize("form", ["light", 1])
def test_small_photographs_under_heavy_noise(tmp_path, form):
    greys = (photographs(16).values.mean(axis=3) + 1) / 2
    noisy = (greys + np.random.default_rng(2).normal(0, 0.3, greys.shape)).clip(0, 1)
    memory = bs.BAM().fit(bs.read_patterns(saved(tmp_path / "x", greys, 255)), np.eye(8))
    cues = bs.read_patterns(saved(tmp_path / "cues", noisy, form))
    assert memory.recall_many(cues).nearest.tolist() == nearest(noisy, greys).tolist()


@pytest.mark.parametrize("form", ["dark", 1, 255])
def test_a_faint_signed_cue_stays_as_it_is(tmp_path, form):
    patterns = bs.read_patterns(saved(tmp_path / "x", DIGITS, form))
    memory = bs.BAM().fit(patterns, np.eye(6))
    for cue in 0.2 * patterns.values + np.random.default_rng(0).normal(0, 0.06, DIGITS.shape):
        assert np.allclose(memory.recall(cue).frames.state(0)["x"], cue)


def test_an_array_from_0_to_1_cues_signed_arrays():
    memory = bs.BAM().fit(2 * DIGITS - 1, np.eye(6))
    for digit in (*DIGITS, *NOISY):
        assert np.allclose(memory.recall(digit).frames.state(0)["x"], 2 * digit - 1, atol=1e-6)


@pytest.mark.parametrize("units", [2, 4, 13])
def test_new_points_with_no_negative_value_stay_on_a_signed_scale(units):
    rng = np.random.default_rng(0)
    layer = bs.BAM().fit(X := rng.uniform(-1, 1, (200, units)), X).layers["x"]
    points = rng.uniform(0, 1, (100, units))
    assert np.allclose(layer.read(points, many=True), points)


@pytest.mark.parametrize("turns", range(4))
def test_a_band_of_ink_does_not_invert_a_cue(tmp_path, turns):
    covered = np.where(np.rot90(np.indices((8, 8))[0] < 3, turns), 1, DIGITS)
    patterns = bs.read_patterns(stored := saved(tmp_path / "x", DIGITS, "dark"))
    layer = bs.BAM().fit(patterns, np.eye(6)).layers["x"]
    project = imported(bs.Project(), stored, keep=False)
    for form in ("dark", "light"):
        cues = saved(tmp_path / form, covered, form)
        rows = layer.read(bs.read_patterns(cues), many=True).reshape(covered.shape)
        shown = [imported(project, cues / f"{it}.png", target="cue").cue.drawn for it in ORDER]
        assert abs(np.array([rows, shown]) - (2 * covered - 1)).max() < 0.02


def test_a_stored_mid_grey_is_not_drawn_as_unknown():
    X = np.array([[[-1, 0, 1]], [[1, 1, -1]]], np.float32)
    pairs = Pairs.of(X, X, "ab")
    tile = pattern_tile(pairs, "x", X[0], bs.Project().model)
    assert not tile.unknown.any() and tile.number_text(0) == "0"
    assert pattern_tile(pairs, "x", np.array([[np.nan, 0, 1]])).unknown.tolist() == [[1, 0, 0]]
    assert np.array_equal(read_vector(vector_text(X[0], grey=True), grey=True), X[0])


def test_case_decides_between_texts_that_are_otherwise_the_same():
    words, answers = ["Polish", "polish", "POLISH", "Library"], ["land", "wax", "loud", "books"]
    memory = bs.BAM(bs.String()).fit(words, answers)
    assert [memory.recall(it).y for it in (*words, "LIBARY")] == [*answers, "books"]


@pytest.mark.parametrize("binarise", [False, True])
@pytest.mark.parametrize("shape", [(6, 8, 8), (6, 64)])
def test_pixels_cue_the_values_of_pictures_on_white(tmp_path, binarise, shape):
    values = bs.read_patterns(saved(tmp_path / "x", DIGITS, "dark"), binarise=binarise).values
    values, pixels = values.reshape(shape), (1 - DIGITS).reshape(shape)
    assert bs.BAM().fit(values, np.eye(6)).recall_many(pixels).nearest.tolist() == ORDER
    assert bs.Classifier().fit(values, ORDER).predict(pixels).tolist() == ORDER


def test_a_real_network_that_stores_pictures_refuses_their_raw_levels(tmp_path):
    patterns = bs.read_patterns(saved(tmp_path / "x", DIGITS, "dark"))
    memory = bs.ModernHopfield(similarity="euclidean").fit(patterns)
    with pytest.raises(bs.InputError, match="up to 255, but the stored files were scaled"):
        memory.recall(np.uint8(255 * (1 - DIGITS[3])))
    assert memory.recall(1 - DIGITS[3]).nearest == 3
    assert memory.recall(9 * patterns.values[3]).frames.state(0)["x"].min() == -9


@pytest.mark.filterwarnings("ignore:The pictures were shrunk")
@pytest.mark.parametrize(("stored", "factor"), list(product(["dark", 16], [2, 40])))
def test_the_command_brings_a_picture_to_the_stored_size(tmp_path, capsys, stored, factor):
    stored = saved(tmp_path / "x", DIGITS, stored)
    cues = saved(tmp_path / "cues", DIGITS.repeat(factor, 1).repeat(factor, 2), "dark")
    found = tuple(it["pair"] for it in recall(capsys, stored, stored, cues))
    assert found == bs.read_patterns(stored).names


def test_a_layout_that_suits_no_table_is_refused(tmp_path):
    pictures = saved(tmp_path / "x", DIGITS, "dark")
    np.savetxt(codes := tmp_path / "codes.txt", np.eye(6, 5), "%d")
    status = status_of(["recall", *map(str, (pictures, codes, pictures)), "--layout", "columns"])
    assert "y does not give a pattern for each x" in status


@pytest.mark.parametrize("seed", range(4))
def test_a_large_photograph_is_at_no_distance_from_itself(seed):
    pictures = np.random.default_rng(seed).integers(256, size=(4, 256, 256)) / 255
    memory = bs.BAM().fit(pictures, np.eye(4))
    assert memory.kernels[0].gamma == 0.5 and memory.recall(pictures[1]).energies[-1] == -0.5
    assert bs.Classifier().fit(pictures, range(4)).predict(pictures).tolist() == [0, 1, 2, 3]


def test_the_energy_of_a_far_cue_under_the_sharpest_kernel_can_be_drawn():
    pictures = np.random.default_rng(0).uniform(-1, 1, (2, 128, 128))
    trace = bs.BAM(bs.RBF(1e9)).fit(pictures, np.eye(2)).recall(-pictures[0])
    assert bs.figure(trace, "energy").axes


def test_the_command_refuses_to_crop_tables(tmp_path):
    table = str(saved(tmp_path / "x", DIGITS, 16))
    assert "“crop” has no effect" in status_of(["recall", table, table, table, "--crop"])


def test_blurred_or_grainy_pencil_recalls_its_letter(tmp_path, capsys):
    random, letters = np.random.default_rng(0), templates(48) > 0
    pencil = gaussian_filter(np.where(grey_dilation(letters, (1, 3, 3)), 140.0, 220), (0, 0.6, 0.6))
    scans = pencil * np.linspace(1, 0.92, 48) + random.normal(0, 3, pencil.shape)
    stored = save_pictures(tmp_path / "x", scans)
    memory, project = (
        bs.BAM().fit(stored, np.eye(26)),
        imported(bs.Project(), tmp_path / "x", keep=False),
    )
    damaged = {"blurred": gaussian_filter(scans, (0, 2, 2)), "grainy": random.normal(scans, 15)}
    for name, pictures in damaged.items():
        cues = save_pictures(tmp_path / name, pictures.clip(0, 255))
        assert memory.recall_many(cues).nearest.tolist() == list(range(26))
        found = recall(capsys, tmp_path / "x", tmp_path / "x", tmp_path / name)
        assert tuple(it["pair"] for it in found) == stored.names
        cue = imported(project, tmp_path / name / "22.png", target="cue").cue.drawn
        assert memory.recall(as_given(cue)).nearest == 22


def test_a_grainy_array_of_pencil_is_measured_against_its_shaded_paper(tmp_path):
    random, inks = np.random.default_rng(0), grey_dilation(templates(48)[:8] > 0, (1, 4, 4))
    pencil = gaussian_filter(np.where(inks, 150.0, 220), (0, 0.6, 0.6)) * np.linspace(1, 0.8, 48)
    stored = save_pictures(tmp_path / "x", scans := random.normal(pencil, 3))
    np.save(tmp_path / "cues.npy", random.normal(scans, 8).clip(0, 255) / 255)
    coding = bs.BAM().fit(stored, np.eye(8)).layers["x"].coding
    rows = coding.matched(bs.read_patterns(tmp_path / "cues.npy"))
    assert abs(rows - stored.values.reshape(8, -1)).mean() < 0.1


def test_adding_pairs_whose_y_differs_names_that_side(tmp_path):
    project = bs.Project(pairs=Pairs.of(2 * DIGITS - 1, np.ones((6, 2, 8)), "abcdef"))
    with pytest.raises(bs.InputError, match=r"8×8, but the stored ones are 2×8\. That is on the y"):
        imported(project, saved(tmp_path / "x", DIGITS, "dark"), keep=True)


def test_a_mildly_blurred_thin_digit_is_not_made_bolder(tmp_path):
    digits = digit_sample().values
    thin = 127.5 * (digits[digits.sum(axis=(1, 2)).argsort()[100:106]] + 1)
    stored = save_pictures(tmp_path / "x", thin)
    cues = save_pictures(tmp_path / "cues", blurred := gaussian_filter(thin, (0, 0.7, 0.7)))
    rows = bs.BAM().fit(stored, np.eye(6)).layers["x"].coding.matched(cues)
    assert abs(rows - (blurred.reshape(6, -1) / 127.5 - 1)).max() < 0.02


@pytest.mark.parametrize("kept", [0.4, 0.3, 0.2])
def test_a_faded_scan_of_another_size_is_no_blank(tmp_path, capsys, kept):
    random, inks = np.random.default_rng(0), grey_dilation(templates(48) > 0, (1, 5, 5))
    scans = random.normal(gaussian_filter(np.where(inks, 60.0, 220), (0, 1, 1)), 3)
    stored = save_pictures(tmp_path / "x", scans)
    faded = (kept * scans + 140).repeat(2, 1).repeat(2, 2)
    save_pictures(tmp_path / "cues", random.normal(faded, 3))
    found = recall(capsys, tmp_path / "x", tmp_path / "x", tmp_path / "cues")
    assert tuple(it["pair"] for it in found) == stored.names


def test_a_cue_is_imported_while_no_pattern_is_stored(tmp_path):
    path = saved(tmp_path / "cues", DIGITS, "dark") / "2.png"
    cue = imported(bs.Project(), path, target="cue").cue.drawn
    assert abs(cue - (2 * DIGITS[2] - 1)).max() < 0.01
