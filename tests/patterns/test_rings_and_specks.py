"""Rings, trimmed letters, flat colours, pale curves and specks arrive as they look."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import bamstudio as bs
from tests.patterns.files import picture_bytes, read_pasted
from tests.patterns.test_cells_and_colours import cells, grid, read

pytestmark = pytest.mark.filterwarnings("ignore:The pictures were")
RINGS = [
    "11111 10001 10101 10001 11111",
    "11111 11011 10101 11011 11111",
    "11111 10001 10001 10101 10001 10001 11111",
    "1111111 1000001 1011101 1011101 1011101 1000001 1111111",
]


@pytest.mark.parametrize("ending", ["png", "jpg"])
@pytest.mark.parametrize("side", [8, 37])
@pytest.mark.parametrize("rows", RINGS)
def test_a_ring_with_something_in_it_is_ink_alone(tmp_path, rows, side, ending):
    height, width = cells(rows).shape
    found = read(grid(rows, side=side), tmp_path / f"a.{ending}", rows=height, columns=width)
    assert np.array_equal(found > 0, cells(rows))


@pytest.mark.parametrize("is_light", [False, True])
@pytest.mark.parametrize("letters", ["BEMTL", "02347"])
def test_trimmed_letters_are_ink_and_their_padding_is_paper(tmp_path, letters, is_light):
    font = ImageFont.load_default(70)
    for letter in letters:
        picture = Image.new("L", (120, 120))
        ImageDraw.Draw(picture).text((20, 10), letter, 255, font, stroke_width=2)
        picture = picture.crop(picture.getbbox())
        (picture if is_light else ImageOps.invert(picture)).save(tmp_path / f"{letter}.png")
    found = bs.read_patterns(tmp_path)
    for name, values in zip(found.names, found.values, strict=True):
        levels = np.asarray(Image.open(tmp_path / f"{name}.png"))
        assert (values > 0).sum() == ((levels > 127) == is_light).sum()


def test_a_blank_picture_is_called_blank(tmp_path):
    with pytest.raises(bs.InputError, match="it is blank"):
        read_pasted(picture_bytes(np.full((400, 400), 255)))
    dot = Image.fromarray(~np.pad(np.ones((3, 3), bool), 200))
    with pytest.raises(bs.InputError, match="no ink is left"):
        read(dot, tmp_path / "a.png", rows=8)


@pytest.mark.parametrize("rows", [24, 48])
def test_a_pale_curve_beside_a_dark_one_survives_shrinking(tmp_path, rows):
    picture = Image.new("RGB", (640, 480), "white")
    for top, colour in ((100, "black"), (300, "#ff7f0e")):
        ImageDraw.Draw(picture).line([60, top, 580, top + 80], colour, 2)
    found = read(picture, tmp_path / "a.png", rows=rows)[:, rows // 4 : rows]
    assert found[: rows // 2].max(axis=0).min() > 0.5
    assert found[rows // 2 :].max(axis=0).min() > -0.4


@pytest.mark.parametrize("ground", ["white", "black"])
def test_a_red_shape_with_a_detail_is_ink(tmp_path, ground):
    picture = Image.new("RGB", (80, 80), ground)
    picture.paste("red", (10, 10, 70, 70))
    picture.paste("blue", (24, 24, 32, 32))
    found = read(picture, tmp_path / "a.png")
    assert found[50, 40] > max(0.4, found[28, 28] + 0.5) and found[2, 2] == -1


def test_red_between_black_and_gold_stays_dark(tmp_path):
    flag = np.repeat([[[0, 0, 0]], [[255, 0, 0]], [[255, 215, 0]]], 20, 0).repeat(90, 1)
    black, red, gold = read_pasted(picture_bytes(flag)).values[0, 10::20, 45]
    assert black > red > 0.3 > -0.5 > gold


def test_wide_shapes_of_several_tones_stay_apart(tmp_path):
    picture = Image.new("RGB", (200, 200), "white")
    for at, colour in enumerate(["#08306b", "#105ba4", "#105ba4", "#105ba4", "#3787c0"]):
        picture.paste(colour, (10 + 36 * at,) * 2 + (46 + 36 * at,) * 2)
    darkest, dark, *_, pale = read(picture, tmp_path / "a.png").diagonal()[28:180:36]
    assert darkest > dark + 0.2 > pale + 0.4
    framed = ImageOps.expand(ImageOps.expand(picture, 1, "black"), 49, "white")
    darkest, dark, *_, pale = read(framed, tmp_path / "a.png", rows=50).diagonal()[13:38:6]
    assert darkest > dark + 0.2 > pale + 0.4


@pytest.mark.parametrize("share", [0.1, 0.2, 0.3])
@pytest.mark.parametrize("rows", [24, 32, 48])
def test_shrinking_does_not_darken_specks(tmp_path, share, rows):
    bar = np.pad(np.ones((56, 16), bool), [(20,), (40,)])
    noisy = bar ^ (np.random.default_rng(0).random(bar.shape) < share)
    found = read(Image.fromarray(~noisy), tmp_path / "a.png", rows=rows)
    assert (found.mean() + 1) / 2 == pytest.approx(noisy.mean(), abs=0.01)
