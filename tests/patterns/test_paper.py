"""Marks are found on any paper, whatever lies around it."""

import io

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.cbook import get_sample_data
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import binary_dilation
from sklearn.datasets import load_digits, load_sample_image

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from tests.patterns.files import LETTERS, F, pen_drawing, photographed, picture_bytes, read_pasted
from tests.photographs import photographs

PEN = np.pad(pen_drawing(100, 4) < 128, 30)
FIVE, ONE = load_digits().images[[5, 21]] / 16
NINE = (digit_sample().values[600] + 1) / 2


def page(desk, paper, pen):
    levels = np.pad(np.full((124, 112), paper), [(18,), (24,)], constant_values=desk)
    return np.where(PEN, pen, levels)


@pytest.mark.parametrize(
    ("desk", "paper", "pen"),
    [(255, 200, 30), (205, 250, 30), (110, 110, 15), (230, 70, 240)],
    ids=["lighter desk", "pale desk", "dark paper", "blackboard on a wall"],
)
def test_only_the_strokes_of_a_shaded_page_are_ink(desk, paper, pen):
    found = read_pasted(picture_bytes(photographed(page(desk, paper, pen)), "JPEG"))
    assert found.scale.kind == "marks"
    assert (found[0][PEN] > 0).mean() > 0.95 and found[0][~binary_dilation(PEN)].max() < 0


def test_a_square_letter_in_a_margin_is_no_page():
    for letter in np.pad(np.kron(LETTERS, np.ones((14, 14))), [(0,), (15,), (15,)]) > 0:
        assert np.array_equal(read_pasted(picture_bytes(255 * ~letter))[0] > 0, letter)


@pytest.mark.parametrize("cell", [1, 8])
@pytest.mark.parametrize("is_light", [False, True])
def test_small_letters_that_touch_the_edges_keep_their_tones(tmp_path, is_light, cell):
    letters = LETTERS.repeat(cell, 1).repeat(cell, 2)
    for index, letter in enumerate(letters):
        (tmp_path / f"{index}.png").write_bytes(picture_bytes(255 * ((letter > 0) == is_light)))
    assert np.array_equal(bs.read_patterns(tmp_path), -letters if is_light else letters)


def test_a_pen_that_presses_unevenly_is_no_photograph():
    is_pen = pen_drawing(200, 3) < 128
    levels = np.where(is_pen, 90 + 50 * np.sin(np.arange(200) / 12)[:, None], 240)
    values = read_pasted(picture_bytes(photographed(levels)))[0]
    assert (values[is_pen] > 0).mean() > 0.9 and values[~is_pen].max() < -0.5


def test_a_block_with_a_small_hole_is_no_plot():
    block = np.pad(np.pad(np.zeros((20, 20), bool), 45, constant_values=True), 25)
    assert np.array_equal(read_pasted(picture_bytes(255 * ~block))[0] > 0, block)


@pytest.mark.parametrize("letter", [F > 0, np.pad(np.zeros((3, 3)), 1, constant_values=1) > 0])
def test_strokes_along_the_edge_of_a_tinted_ground_are_ink(letter):
    levels = np.pad(np.kron(238 * ~letter, np.ones((20, 20))), 10, constant_values=255)
    assert np.array_equal(read_pasted(picture_bytes(levels))[0][20:-10:20, 20:-10:20] > 0, letter)


def plotted(grid, colours, axes="off", kind="png", **options):
    """Return the ink, from 0 to 1, that arrives for each cell of a small plot."""
    figure = Figure((3, 2.4), 50)
    plot = figure.subplots()
    plot.imshow(grid, cmap=colours)
    plot.axis(axes)
    box = figure.get_tightbbox().padded(0.1)
    figure.savefig(stream := io.BytesIO(), format=kind, bbox_inches=box, **options)
    values = read_pasted(stream.getvalue())[0]
    places = plot.transData.transform([it[::-1] for it in np.ndindex(grid.shape)]) / figure.dpi
    across, up = ((places - box.p0) / box.size * values.shape[::-1]).astype(int).T
    assert values[0, 0] < -0.9, "the margin is white"
    return (values[-1 - up, across].reshape(grid.shape) + 1) / 2


@pytest.mark.parametrize(("axes", "kind"), [("on", "jpg"), ("off", "jpg"), ("on", "png")])
@pytest.mark.parametrize(
    ("grid", "colours"),
    [(F > 0, "Reds"), (F > 0, "magma"), (ONE, "gray"), (FIVE, "hot"), (NINE, "viridis")],
)
def test_a_plot_keeps_its_tones(grid, colours, axes, kind):
    darkness = 1 - colormaps[colours](grid / grid.max())[..., :3] @ [0.299, 0.587, 0.114]
    assert abs(plotted(grid, colours, axes, kind) - darkness).mean() < 0.1


@pytest.mark.parametrize("options", [{"axes": "on"}, {"kind": "jpg"}, {"transparent": True}])
@pytest.mark.parametrize("colours", ["bwr", "coolwarm", "jet", "RdBu", "viridis"])
def test_the_two_levels_of_a_heat_map_stay_apart(colours, options):
    ink = plotted(F > 0, colours, **options)
    assert abs(ink[F > 0, None] - ink[F < 0]).min() > 0.2


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
@pytest.mark.parametrize(("paper", "pen"), [(232, 170), (213, 68), (20, 225)])
def test_strokes_along_the_edge_are_no_shadows(paper, pen, kind):
    font = ImageFont.truetype(findfont("DejaVu Sans:bold"), 90)
    for name in "BEHT":
        ImageDraw.Draw(mask := Image.new("L", (120, 120))).text((5, 5), name, 255, font)
        cover = np.asarray(mask.crop(mask.getbbox())) / 255
        ink = read_pasted(picture_bytes(paper + (pen - paper) * cover, kind))[0] > 0
        assert (ink == ((cover > 0.5) == (pen < paper))).mean() > 0.98


def test_a_dark_letter_with_paper_down_one_side_is_ink():
    letter = np.pad(np.kron(LETTERS[4], np.ones((3, 3))), [(0, 0), (0, 1)], constant_values=-1)
    assert np.array_equal(read_pasted(picture_bytes(255 * (letter < 0)))[0], letter)


def test_a_folder_of_light_handwriting_is_light_ink(shared, tmp_path):
    letters = np.load(shared / "data/handwriting/capitals.npz")["store_images"].reshape(-1, 20, 16)
    for index, letter in enumerate(letters[::5]):
        (tmp_path / f"{index}.png").write_bytes(picture_bytes(255 * (letter > 0)))
    assert np.array_equal(bs.read_patterns(tmp_path).values > 0, letters[::5] > 0)


def test_a_dithered_photograph_is_no_negative():
    for photo in photographs(128).values:
        is_white = np.asarray(Image.fromarray(np.uint8((photo + 1) * 127.5)).convert("1"))
        assert np.array_equal(read_pasted(picture_bytes(255 * is_white))[0] < 0, is_white)


@pytest.mark.parametrize("side", [16, 20, 28, 32, 48])
def test_small_photographs_and_faces_keep_their_tones(side):
    pictures = [Image.fromarray(np.uint8((it + 1) * 127.5)) for it in photographs(128).values]
    portrait = Image.open(get_sample_data("grace_hopper.jpg", False))
    faces = [portrait, portrait.crop((130, 100, 390, 360)), pictures[0].crop((20, 0, 90, 70))]
    for picture in pictures + faces:
        levels = np.asarray(picture.resize((side, side)).convert("L"))
        assert np.allclose(read_pasted(picture_bytes(levels))[0], 1 - levels / 127.5, atol=1e-6)


@pytest.mark.parametrize(("paper", "pen", "grain"), [(255, 0, 0), (213, 60, 4)])
def test_a_letter_that_touches_a_black_band_is_no_page(tmp_path, paper, pen, grain):
    font, rng = ImageFont.truetype(findfont("DejaVu Sans:bold"), 36), np.random.default_rng(0)
    letters = {}
    for name in "ABPTV":
        picture = Image.new("L", (48, 48), paper)
        ImageDraw.Draw(picture).text((8, 2), name, font=font, fill=pen)
        letters[name] = picture + rng.normal(0, grain, (48, 48))
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(letters[name]))
    stored = bs.read_patterns(tmp_path)
    memory = bs.BAM().fit(stored, stored)
    for name, rows in [("V", 8), ("B", 12), ("P", 12)]:
        letters[name][:rows] = 0
        cue = read_pasted(picture_bytes(letters[name]))
        assert stored.names[memory.recall(x=cue).nearest] == name


@pytest.mark.parametrize("line", [0, 128, 212])
def test_letters_cropped_to_their_ruled_grid(tmp_path, line):
    for index, letter in enumerate(LETTERS):
        levels = np.pad(np.kron(255 * (letter < 0), np.ones((40, 40))), (0, 1))
        levels[::40] = levels[:, ::40] = line
        (tmp_path / f"{index}.png").write_bytes(data := picture_bytes(levels))
        assert np.array_equal(read_pasted(data)[0][20::40, 20::40] > 0, letter > 0)
    found = bs.read_patterns(tmp_path, rows=5, columns=5)
    assert np.array_equal(found.values > 0, LETTERS > 0)


@pytest.mark.parametrize("ground", ["skyblue", "black", "gray"])
@pytest.mark.parametrize(("disc", "pen"), [("red", "white"), ("white", "black"), ("gold", "navy")])
def test_a_letter_on_a_disc_stands_out_on_any_ground(ground, disc, pen):
    ImageDraw.Draw(badge := Image.new("RGB", (160, 160), ground)).ellipse((15, 15, 145, 145), disc)
    badge.paste(pen, mask=Image.fromarray(is_pen := np.pad(pen_drawing(80, 9) < 128, 40)))
    ink = read_pasted(picture_bytes(badge))[0]
    assert abs(ink[is_pen] - ink[80, 30]).min() > 0.25


def test_a_bold_yellow_letter_is_ink_in_a_jpeg():
    letter = Image.new("RGB", (64, 64), "white")
    font = ImageFont.truetype(findfont("DejaVu Sans:bold"), 51)
    ImageDraw.Draw(letter).text((32, 32), "F", "yellow", font, anchor="mm")
    ink = read_pasted(picture_bytes(letter, "JPEG"))[0] > 0
    assert (ink == (np.asarray(letter)[..., 2] < 128)).mean() > 0.97


def test_half_a_bright_flower_on_dark_leaves_is_a_photograph():
    assert read_pasted(picture_bytes(load_sample_image("flower.jpg")[:213], "JPEG")).scale.is_photo


@pytest.mark.parametrize("quality", [60, 75, 90])
def test_a_dark_coat_that_runs_off_the_picture_is_no_shadow(quality):
    levels = ((photographs(128).values[-1] + 1) * 127.5).round()
    assert read_pasted(picture_bytes(levels, "JPEG", quality=quality)).scale.is_photo


@pytest.mark.parametrize("name", ["a.avif", "a.jpg"])
def test_an_avif_under_any_ending_is_not_called_damaged(tmp_path, name):
    (tmp_path / name).write_bytes(b"\0\0\0\x1cftypavif" + bytes(64))
    with pytest.raises(bs.InputError, match=r"AVIF.*export it as JPEG or PNG"):
        bs.read_patterns(tmp_path / name)
