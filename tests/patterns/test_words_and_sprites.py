"""Words, sprites, clip art, frames and blank scans arrive as they look, or are refused."""

import struct

import numpy as np
import pytest
from matplotlib import cbook, font_manager
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont, ImageOps

import bamstudio as bs
from tests.patterns.files import picture_bytes, read_pasted
from tests.patterns.test_cells_and_colours import A, cells, grid
from tests.photographs import photographs

pytestmark = pytest.mark.filterwarnings("ignore:The pictures were")
SPRITE = ["..aaaa..", ".aaaaaa.", ".abaaba.", ".aaaaaa.", ".acccca.", "..aaaa.."]


def light_text(text, size):
    picture = Image.new("L", (6 * size, 2 * size))
    ImageDraw.Draw(picture).text((5, 5), text, 255, ImageFont.load_default(size), stroke_width=1)
    return picture.crop(picture.getbbox())


@pytest.mark.parametrize("size", [30, 60])
@pytest.mark.parametrize("words", [("cat", "dog", "horse", "hen"), ("i", "j", "?", "k", "A")])
def test_trimmed_words_are_ink_whether_light_or_dark(tmp_path, words, size):
    for turn, ink in ((Image.Image.copy, "light"), (ImageOps.invert, "dark")):
        for word in words:
            turn(light_text(word, size)).save(tmp_path / f"{words.index(word)}.png")
        found, told = bs.read_patterns(tmp_path), bs.read_patterns(tmp_path, ink=ink)
        assert found.values.shape == told.values.shape
        assert np.mean((found.values > 0) == (told.values > 0)) > 0.99


@pytest.mark.parametrize("side", [16, 20])
def test_a_small_photograph_among_light_letters_is_no_negative(tmp_path, side):
    for letter in "ABCDEFGH":
        ImageOps.pad(ImageOps.expand(light_text(letter, 40), 6), (side, side)).save(
            tmp_path / f"{letter}.png"
        )
    portrait = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    (portrait := portrait.convert("L").resize((side, side))).save(tmp_path / "z.png")
    found = bs.read_patterns(tmp_path)
    assert found.values[0, 0, 0] == -1
    assert np.allclose(found.values[-1], 1 - np.asarray(portrait) / 127.5, atol=0.01)


@pytest.mark.parametrize("ground", ["black", "navy", "skyblue", "white"])
def test_a_sprite_keeps_its_tones_on_any_ground(tmp_path, ground):
    picture, colours = Image.new("RGB", (16, 16), ground), {"a": "gold", "b": "black", "c": "red"}
    for y, x in np.ndindex(12, 16):
        if colour := colours.get(SPRITE[y // 2][x // 2]):
            ImageDraw.Draw(picture).point((x, y + 2), colour)
    picture.save(tmp_path / "a.png")
    values = bs.read_patterns(tmp_path / "a.png").values[0]
    face, eye, mouth = values[4, 8], values[6, 4], values[10, 8]
    assert face < mouth < eye


def grainy_page(seed):
    shade = np.linspace(215, 235, 400) + np.random.default_rng(seed).normal(0, 4, (500, 400))
    return Image.fromarray(shade.astype(np.uint8))


def test_a_grainy_page_is_blank_unless_it_has_a_mark(tmp_path):
    (page := grainy_page(0)).save(tmp_path / "a.png")
    with pytest.raises(bs.InputError, match="it is blank"):
        bs.read_patterns(tmp_path / "a.png")
    ImageDraw.Draw(page).line([80, 100, 300, 400], 180, 3)
    page.save(tmp_path / "a.png")
    assert bs.read_patterns(tmp_path / "a.png").values.max() > 0


def test_an_even_photograph_among_others_is_kept(tmp_path):
    portrait = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    portrait.resize((400, 500)).save(tmp_path / "portrait.png")
    grainy_page(1).save(tmp_path / "wall.png")
    assert bs.read_patterns(tmp_path).names == ("portrait", "wall")


@pytest.mark.parametrize(
    ("ink", "ground"), [("white", "navy"), ("white", "red"), ("lime", "black")]
)
def test_bold_letters_in_jpeg_all_have_one_ink(tmp_path, ink, ground):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), 76)
    for letter in "ABKVWX":
        picture = Image.new("RGB", (96, 96), ground)
        ImageDraw.Draw(picture).text((48, 48), letter, ink, font, "mm")
        picture.save(tmp_path / f"{letter}.jpg")
    assert bs.read_patterns(tmp_path).values[:, 0, 0].max() < -0.9


def test_a_grey_cover_keeps_its_tone_beside_a_thin_stroke(tmp_path):
    levels = np.zeros((28, 28), np.uint8)
    levels[5:14, 15:17], levels[14:] = 255, 128
    Image.fromarray(levels).save(tmp_path / "a.png")
    assert abs(bs.read_patterns(tmp_path / "a.png").values[0, 14:]).max() < 0.05


@pytest.mark.parametrize(("off", "line"), [((0, 0, 255), "black"), ((0, 0, 0), "gray")])
def test_red_means_the_same_in_every_letter(tmp_path, off, line):
    letters = [A, "11111 10000 10000 11110 10000 10000 10000", "11111" + " 00100" * 6]
    for at, rows in enumerate(letters):
        colours = np.array(grid(rows, "red", line, 30))
        colours[colours.min(axis=2) == 255] = off
        Image.fromarray(colours).save(tmp_path / f"{at}.png")
    values = bs.read_patterns(tmp_path).values
    assert np.ptp(values[:, 15, 75]) < 0.2 and abs(values[0, 15, 75] - values[0, 45, 75]) > 0.5


@pytest.mark.parametrize(("letter", "line"), [("red", "blue"), ("blue", "red"), ("green", "blue")])
def test_a_letter_and_its_underline_in_another_colour_are_both_ink(tmp_path, letter, line):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), 80)
    draw = ImageDraw.Draw(picture := Image.new("RGB", (100, 100), "white"))
    draw.text((50, 45), "A", letter, font, "mm")
    draw.line([10, 88, 90, 88], line, 5)
    picture.save(tmp_path / "a.png")
    values = bs.read_patterns(tmp_path / "a.png").values[0]
    assert values[20, 50] > 0 and values[88, 50] > 0


def test_a_picture_from_0_to_1_keeps_its_range_beside_a_signed_one(tmp_path):
    levels = np.linspace(0, 1, 900, dtype=np.float32).reshape(30, 30)
    Image.fromarray(levels).save(tmp_path / "a.tif")
    Image.fromarray(2000 * levels - 1000).save(tmp_path / "b.tif")
    assert np.ptp(bs.read_patterns(tmp_path).values, axis=(1, 2)).min() > 1.9


def test_each_bold_letter_of_a_word_in_many_colours_is_ink(tmp_path):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), 70)
    draw = ImageDraw.Draw(picture := Image.new("RGB", (240, 80), "white"))
    for at, colour in enumerate(["red", "yellow", "blue", "lime"]):
        draw.text((30 + 60 * at, 40), "ABCD"[at], colour, font, "mm")
    picture.save(tmp_path / "a.png")
    values = bs.read_patterns(tmp_path / "a.png").values[0]
    assert min((it > 0).mean() for it in np.hsplit(values, 4)) > 0.1


@pytest.mark.parametrize("ground", ["white", "skyblue", "green"])
def test_an_outlined_letter_is_not_filled_in(tmp_path, ground):
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans:bold"), 90)
    draw = ImageDraw.Draw(picture := Image.new("RGB", (120, 120), ground))
    draw.text((60, 60), "R", "ivory", font, "mm", stroke_width=3, stroke_fill="black")
    picture.save(tmp_path / "a.png")
    is_fill = (np.asarray(picture) == (255, 255, 240)).all(axis=2)
    assert bs.read_patterns(tmp_path / "a.png").values[0][is_fill].max() < 0


def test_yellow_cells_between_pale_lines_are_ink_in_jpeg(tmp_path):
    grid(A, "yellow", "#d4d4d4", 24).save(tmp_path / "a.jpg")
    values = bs.read_patterns(tmp_path / "a.jpg").values[0]
    assert np.array_equal(values[12::24, 12::24] > 0, cells(A))


def test_a_tiff_of_signed_bytes_is_refused(tmp_path):
    Image.new("L", (8, 8), 200).save(tmp_path / "a.tif", tiffinfo={339: 2})
    with pytest.raises(bs.InputError, match="8 signed bits"):
        bs.read_patterns(tmp_path / "a.tif")


def test_standard_scores_keep_their_range_beside_whole_levels(tmp_path):
    levels = np.linspace(0, 1, 900, dtype=np.float32).reshape(30, 30)
    Image.fromarray((levels - levels.mean()) / levels.std()).save(tmp_path / "a.tif")
    Image.fromarray((65535 * levels).astype(np.uint16)).save(tmp_path / "b.tif")
    assert np.ptp(bs.read_patterns(tmp_path).values, axis=0).max() < 0.01


@pytest.mark.parametrize("width", [2, 5, 10])
def test_a_black_frame_round_a_clean_letter_is_ink(tmp_path, width):
    letter = ImageOps.pad(ImageOps.expand(light_text("R", 70), 20), (100, 100))
    (picture := ImageOps.expand(ImageOps.invert(letter), width)).save(tmp_path / "a.png")
    values = bs.read_patterns(tmp_path / "a.png").values[0]
    assert np.array_equal(values > 0, np.asarray(picture) < 128)


@pytest.mark.parametrize("sky", ["skyblue", "#00a2e8", "navy"])
def test_no_shape_of_a_scene_is_lost(tmp_path, sky):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (240, 160), sky))
    draw.rectangle([0, 130, 240, 160], "green")
    draw.rectangle([80, 70, 160, 140], "white")
    draw.rectangle([100, 30, 140, 70], "black")
    picture.save(tmp_path / "a.png")
    values = bs.read_patterns(tmp_path / "a.png").values[0]
    assert values[100, 120] + 0.1 < values[10, 10] < values[50, 120]


def test_a_pale_plot_keeps_its_axes(tmp_path):
    axes = (figure := Figure((2.4, 2.4))).subplots()
    axes.imshow(np.pad(cells(A), 1), "YlOrRd")
    figure.savefig(tmp_path / "a.png", dpi=100)
    is_black = np.asarray(Image.open(tmp_path / "a.png").convert("RGB")).max(axis=2) < 60
    assert bs.read_patterns(tmp_path / "a.png").values[0][is_black].min() > 0


def test_black_is_ink_in_any_random_pattern():
    for bits in np.random.default_rng(0).random((200, 10, 10)) > 0.5:
        assert np.array_equal(read_pasted(picture_bytes(255 * bits))[0] < 0, bits)


def test_a_dark_letter_cut_close_stays_ink_among_light_ones(tmp_path):
    for letter in "BCDE":
        picture = light_text(letter, 40).resize((16, 20)).point(lambda it: 255 * (it > 150))
        (ImageOps.invert(picture) if letter == "B" else picture).save(tmp_path / f"{letter}.png")
    is_black = np.asarray(Image.open(tmp_path / "B.png")) == 0
    assert np.array_equal(bs.read_patterns(tmp_path / "B.png").values[0] > 0, is_black)


def test_a_trimmed_gif_has_no_canvas(tmp_path):
    data = picture_bytes(255 * ~cells(A), "GIF")
    (tmp_path / "a.gif").write_bytes(data[:6] + struct.pack("<HH", 30, 30) + data[10:])
    assert np.array_equal(bs.read_patterns(tmp_path / "a.gif").values[0] > 0, cells(A))


def test_a_photograph_in_a_wide_black_margin_is_no_negative():
    for photo in photographs(128).values.mean(axis=3):
        levels = np.pad((photo + 1) * 127.5, 30)
        assert read_pasted(picture_bytes(levels))[0, 0, 0] == 1


def test_pictures_of_other_sizes_do_not_sway_a_verdict(tmp_path):
    portrait = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    letter = grid(A, "yellow", "black", 20)
    for at, picture in enumerate([portrait.resize(letter.size), letter, letter]):
        picture.save(tmp_path / f"{at}.png")
    for at in range(3, 100):
        Image.new("L", (5, 5)).save(tmp_path / f"{at}.png")
    assert bs.read_patterns(tmp_path / "1.png").values[0, 10, 50] > 0.9


@pytest.mark.parametrize("letter", "ABQL")
@pytest.mark.parametrize(
    "surround", [lambda it: ImageOps.expand(it, 8), lambda it: it.rotate(30, expand=True)]
)
def test_a_dark_letter_on_a_sheet_with_black_round_it_is_ink(letter, surround):
    sheet = ImageOps.invert(ImageOps.pad(ImageOps.expand(light_text(letter, 50), 8), (60, 60)))
    levels = np.asarray(surround(sheet))
    assert read_pasted(picture_bytes(levels))[0][levels == 255].max() < -0.9


@pytest.mark.parametrize("letter", "ODB0Q8EMN")
def test_a_light_letter_with_a_hole_is_no_sheet(letter):
    levels = np.asarray(ImageOps.expand(light_text(letter, 50), 12))
    assert read_pasted(picture_bytes(levels))[0][levels == 255].min() > 0.9


@pytest.mark.parametrize("dtype", [np.float32, np.uint16])
def test_the_highest_of_few_deep_levels_is_white(tmp_path, dtype):
    Image.fromarray((np.indices((9, 9)).sum(axis=0)).astype(dtype)).save(tmp_path / "a.tif")
    assert np.ptp(bs.read_patterns(tmp_path / "a.tif").values) == 2


def test_a_yellow_letter_beside_a_photograph_is_ink(tmp_path):
    (letter := ImageOps.expand(grid(A, "yellow", side=10), 20, "white")).save(tmp_path / "a.png")
    portrait = Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    portrait.resize(letter.size).save(tmp_path / "b.png")
    assert bs.read_patterns(tmp_path).values[0, 25, 45] > 0.9
