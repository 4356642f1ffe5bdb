"""A picture's ink does not depend on its ground, its surround or the way it is chosen."""

import shutil

import numpy as np
import pytest
from PIL import Image

import bamstudio as bs
from bamstudio.patterns.reading import ReadOptions
from bamstudio.project.document import Project
from bamstudio.results.importing import ImportPlan, prepare_import
from tests.patterns.files import F, pen_drawing, picture_bytes, read_pasted
from tests.patterns.test_ink import assert_is_an_a
from tests.patterns.test_pairs import write_folder
from tests.photographs import photographs

pytestmark = pytest.mark.filterwarnings("ignore:The pictures were")
PEN = pen_drawing(400, 5) < 128


def coloured(pen, ground):
    return np.where(PEN[..., None], pen, ground)


def lit(levels):
    grain = np.random.default_rng(0).normal(0, 3, levels.shape)
    return (levels * np.linspace(0.85, 0.6, 400)[:, None] + grain).clip(0, 255)


def surrounded(colour):
    levels = np.full((400, 400, 3), colour)
    levels[12:-12, 30:-30] = coloured(0, [255] * 3)[12:-12, 30:-30]
    return levels


def squared():
    paper = np.full((400, 400, 3), 255)
    paper[::20] = paper[:, ::20] = 190, 210, 240
    return coloured([20, 20, 90], paper)


DRAWINGS = {
    "squared paper": lambda: lit(squared()),
    "chalk": lambda: lit(coloured([255] * 3, [40, 70, 50])),
    "dark desk": lambda: lit(surrounded([70, 45, 25])),
    "brown desk": lambda: surrounded([160, 125, 90]),
    "white lid": lambda: np.pad(
        np.where(PEN, 150, 215)[12:-12, 30:-30], [(12,), (30,)], constant_values=255
    ),
    "grey desk": lambda: surrounded([200] * 3),
    "dark window": lambda: surrounded([32] * 3),
    "two pens": lambda: coloured(np.repeat([[0, 0, 0], [255, 200, 0]], 200, 0), [255] * 3),
    "red on green": lambda: coloured([237, 28, 36], [0, 140, 40]),
}


@pytest.mark.parametrize("kind", DRAWINGS)
def test_only_the_strokes_are_ink(kind):
    found = read_pasted(picture_bytes(DRAWINGS[kind]()))
    assert found.scale.kind == "marks"
    assert_is_an_a(found.values[0])


def test_a_coloured_letter_saved_as_jpeg_is_no_photograph():
    pen = pen_drawing(200, 10)[..., None] < 128
    found = read_pasted(picture_bytes(np.where(pen, [255, 165, 0], [0, 0, 128]), "JPEG"))
    assert found.scale.kind == "marks" and ((found[0] > 0) == pen[..., 0]).mean() > 0.98


def test_a_cue_that_is_half_blacked_out_stays_so():
    levels = np.where(PEN, 0, 255)
    levels[250:] = 0
    assert read_pasted(picture_bytes(levels), ReadOptions()).values[0, 42:].min() == 1


def test_a_tiny_light_letter_is_ink():
    letter = np.pad(F, 1, constant_values=-1)
    assert np.array_equal(read_pasted(picture_bytes((letter > 0) * 255)).values[0], letter)


def test_one_drawing_on_black_among_drawings_on_white(tmp_path):
    for name, pen in {"a": 0, "b": 0, "c": 255}.items():
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(np.where(PEN, pen, 255 - pen)))
    dark, _, light = bs.read_patterns(tmp_path).values
    assert np.array_equal(dark, light)


def test_a_photograph_keeps_its_tones_in_a_margin_or_among_drawings(tmp_path):
    photos = photographs(128)
    cat = (photos.values[photos.names.index("cat")] + 1) * 127.5
    mounted = np.pad(cat, ((64, 64), (64, 64), (0, 0)), constant_values=255)
    assert read_pasted(picture_bytes(mounted, "JPEG")).scale.kind == "colour"
    for name, levels in {"a": cat, "b": pen_drawing(128, 4), "c": pen_drawing(128, 6)}.items():
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(levels))
    assert np.array_equal(bs.read_patterns(tmp_path)[0], read_pasted(picture_bytes(cat))[0])


def write_digits(folder):
    """Light bars, most of which touch the edges, as the digits of some data sets do."""
    folder.mkdir()
    bars = np.full((4, 16, 16), -1.0)
    bars[0, 2:14, 7:9] = bars[1, :, 3:9] = bars[2, :, 7:13] = bars[3, 5:11] = 1
    for index, bar in enumerate(bars):
        (folder / f"{index}.png").write_bytes(picture_bytes((bar > 0) * 255))
    return bars


def test_light_digits_read_alone_as_in_their_folder(tmp_path):
    bars = write_digits(folder := tmp_path / "x")
    assert np.array_equal(bs.read_patterns(folder).values, bars)
    (folder / "damaged.png").write_bytes(b"not a picture")
    for index, bar in enumerate(bars):
        assert np.array_equal(bs.read_patterns(folder / f"{index}.png")[0], bar)


@pytest.mark.parametrize("kind", ["scans", "photographs", "16 bits", "light ink"])
def test_a_stored_file_read_alone_at_the_stored_size(tmp_path, kind):
    stored = bs.read_patterns(folder := write_folder(tmp_path / "x", kind))
    size = dict(zip(("rows", "columns"), stored[0].shape, strict=True))
    for path, values in zip(sorted(folder.iterdir()), stored.values, strict=True):
        alone = bs.read_patterns(path, **size, crop=kind == "photographs")
        assert np.array_equal(alone[0], values)


def test_a_dark_photograph_is_not_read_as_light_ink():
    photos = photographs(128)
    levels = (photos.values[photos.names.index("galaxies")] + 1) * 127.5
    assert np.median(read_pasted(picture_bytes(levels)).values) > 0.5


def test_a_copy_elsewhere_is_the_same_cue(tmp_path):
    bars = write_digits(folder := tmp_path / "x")
    stored = prepare_import(Project(), ImportPlan(), ReadOptions(), (folder,))
    project, plan = Project().replace(**stored.changes), ImportPlan(target="cue")
    copy = shutil.copy(folder / "2.png", tmp_path / "copy.png")
    for ink, sign in {"auto": 1, "dark": -1}.items():
        cue = prepare_import(project, plan, ReadOptions(ink=ink), (copy,)).changes["cue"]
        assert np.array_equal(cue.drawn, sign * bars[2])


def test_labels_and_notes_beside_pictures_are_passed_over(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(np.where(F > 0, 0, 255)))
    (tmp_path / "d.txt").write_text("\n".join("".join(np.where(it > 0, "#", ".")) for it in F))
    (tmp_path / "labels.csv").write_text("file,label\na.png,0\nb.png,1\nc.png,1\n")
    (tmp_path / "notes.txt").write_text("Drawn on Monday with a pen.\n")
    with pytest.warns(bs.PatternWarning, match=r"passed over labels\.csv, notes\.txt"):
        assert bs.read_patterns(tmp_path).names == tuple("abcd")


@pytest.mark.parametrize("ending", ["pdf", "ico", "TGA"])
def test_other_kinds_of_picture_are_refused_by_name(tmp_path, ending):
    Image.new("RGB", (32, 32)).save(path := tmp_path / f"a.{ending}")
    with pytest.raises(bs.InputError, match="export it as JPEG or PNG"):
        bs.read_patterns(path)
