"""Letters made of cells keep their ink, ruled lines fade, and bright colours stay light."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import bamstudio as bs
from tests.patterns.files import pen_drawing, picture_bytes, read_pasted
from tests.patterns.test_ink import assert_is_an_a

pytestmark = pytest.mark.filterwarnings("ignore:The pictures were")
DIGITS = [
    "111 101 101 101 111",
    "010 110 010 010 111",
    "111 001 111 100 111",
    "111 001 111 001 111",
    "101 101 111 001 001",
    "111 100 111 001 111",
    "111 100 111 101 111",
    "111 001 001 001 001",
    "111 101 111 101 111",
    "111 101 111 001 111",
]
RING = "11111 10001 10001 10001 10001 10001 11111"
M = "101 111 111 101 101"
A = "01110 10001 10001 11111 10001 10001 10001"


def cells(rows):
    return np.array([[it == "1" for it in row] for row in rows.split()])


def grid(rows, fill="black", line=None, side=40):
    height, width = cells(rows).shape
    picture = Image.new("RGB", (width * side + 1, height * side + 1))
    for (y, x), is_on in np.ndenumerate(cells(rows)):
        box = np.array([x, y, x + 1, y + 1]) * side
        ImageDraw.Draw(picture).rectangle(box.tolist(), fill if is_on else "white", line)
    return picture


def read(picture, path, **options):
    picture.save(path)
    return bs.read_patterns(path, **options).values[0]


@pytest.mark.parametrize("ending", ["png", "jpg"])
@pytest.mark.parametrize("side", [3, 8, 20])
def test_enlarged_digits_are_not_negatives(tmp_path, side, ending):
    for name, rows in enumerate(DIGITS):
        picture = Image.fromarray(~cells(rows).repeat(side, 0).repeat(side, 1))
        picture.convert("L").save(tmp_path / f"{name}.{ending}")
    found = bs.read_patterns(tmp_path, rows=5).values
    assert np.array_equal(found > 0, [cells(it) for it in DIGITS])


@pytest.mark.parametrize("ending", ["png", "jpg"])
@pytest.mark.parametrize("line", [None, "black"])
@pytest.mark.parametrize("rows", [RING, DIGITS[0], DIGITS[2], DIGITS[8], M])
def test_a_dark_letter_that_fills_its_edges_is_ink_alone(tmp_path, rows, line, ending):
    height, width = cells(rows).shape
    found = read(grid(rows, line=line), tmp_path / f"a.{ending}", rows=height, columns=width)
    assert np.array_equal(found > 0, cells(rows))


def test_a_dark_ring_with_thick_lines_is_ink_alone(tmp_path):
    picture = grid(RING, line="black", side=10).resize((153, 213), Image.Resampling.NEAREST)
    assert np.array_equal(read(picture, tmp_path / "a.jpg", rows=7, columns=5) > 0, cells(RING))


def test_a_light_bar_on_a_wide_dark_ground_is_still_ink():
    bar = np.pad(np.ones((60, 10), bool), [(20,), (45,)])
    assert np.array_equal(read_pasted(picture_bytes(bar * 255)).values[0] > 0, bar)


@pytest.mark.parametrize("ending", ["png", "jpg"])
@pytest.mark.parametrize("fill", ["yellow", "#92d050", "silver"])
def test_pale_cells_between_black_lines_are_ink(tmp_path, fill, ending):
    found = read(grid(A, fill, "black"), tmp_path / f"a.{ending}", rows=7, columns=5)
    assert np.array_equal(found > 0, cells(A))


def test_one_dark_cell_among_pale_ones_stays_darker(tmp_path):
    picture = grid(A, "yellow", "black")
    picture.paste("black", (0, 40, 40, 80))
    found = read(picture, tmp_path / "a.png", rows=7, columns=5)
    assert found[1, 0] > found[2, 0] + 0.5


def photographed(picture):
    levels = np.array(picture) * np.linspace(1, 0.75, picture.width)[:, None]
    levels = np.random.default_rng(0).normal(levels, 3).clip(0, 255).astype(np.uint8)
    return Image.fromarray(levels).filter(ImageFilter.GaussianBlur(0.8))


@pytest.mark.parametrize("angle", [0, 4])
@pytest.mark.parametrize("line", [(140, 160, 185), (165, 160, 150)])
def test_faint_pencil_on_squared_paper_is_ink(tmp_path, line, angle):
    paper = np.full((800, 800, 3), (205, 198, 185), np.uint8)
    paper[np.arange(800) % 30 < 2] = paper[:, np.arange(800) % 30 < 2] = line
    page = np.array(Image.fromarray(paper).rotate(angle, Image.Resampling.BICUBIC))
    page = page[100:-100, 100:-100]
    page[pen_drawing(600, 4) < 128] = 130
    assert_is_an_a(read(photographed(Image.fromarray(page)), tmp_path / "a.jpg"))


@pytest.mark.parametrize("fill", [(230, 200, 60), (250, 240, 90), (150, 230, 230)])
def test_a_bright_fill_in_a_photographed_drawing_is_grey(tmp_path, fill):
    picture = Image.new("RGB", (640, 640), (225, 220, 205))
    ImageDraw.Draw(picture).polygon([(220, 400), (320, 140), (420, 400)], fill, (30, 30, 90), 10)
    found = read(photographed(picture), tmp_path / "a.jpg")
    assert found[10, 10] == -1 and -0.7 < found[33, 32] < 0 and found[39, 32] > 0.5


@pytest.mark.parametrize("colour", ["gold", "yellow", "orange"])
def test_a_bright_face_on_a_blue_sky_stays_light(tmp_path, colour):
    picture = Image.new("RGB", (200, 200), "skyblue")
    ImageDraw.Draw(picture).ellipse((10, 10, 190, 190), colour)
    ImageDraw.Draw(picture).ellipse((58, 58, 80, 90), "black")
    found = read(picture, tmp_path / "a.png")
    assert found[130, 100] + 0.3 < found[2, 2] < found[74, 69] - 0.3


def test_the_bars_of_a_chart_keep_their_order_of_brightness(tmp_path):
    picture = Image.new("RGB", (240, 200), "white")
    for at, colour in enumerate(["#1f77b4", "#ff7f0e", "gold"]):
        picture.paste(colour, (20 + 70 * at, 30, 85 + 70 * at, 180))
    assert (np.diff(read(picture, tmp_path / "a.png")[100, [50, 120, 190, 5]]) < -0.3).all()


def test_a_pale_texture_among_light_letters_is_no_negative(tmp_path):
    for name in "abcd":
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(255 - pen_drawing(128, 6)))
    wall = np.random.default_rng(0).normal(198, 2, (128, 128))
    wall[np.arange(128) % 16 < 2] += 22
    wall[:, np.arange(128) % 32 < 2] = 220
    (tmp_path / "wall.png").write_bytes(picture_bytes(wall))
    assert np.allclose(bs.read_patterns(tmp_path).values[-1], 1 - wall / 127.5, atol=0.01)
