"""Rules that hold for any picture, tried on seeded random ones."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.image import imsave
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from scipy.ndimage import gaussian_filter
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from tests.patterns.files import F, pen_drawing, picture_bytes, read_pasted
from tests.photographs import photographs

seeded = pytest.mark.parametrize("seed", range(8))


def read_folder(folder, pictures):
    """Return the ink of each picture, from 0 to 1."""
    for index, picture in enumerate(pictures):
        (folder / f"{index}.png").write_bytes(picture_bytes(picture))
    return (bs.read_patterns(folder).values + 1) / 2


def darkness(picture):
    return 1 - np.asarray(picture.convert("L")) / 255


def photograph(index, side):
    return Image.fromarray(np.uint8((photographs(side).values[index] + 1) * 127.5))


def disc(side):
    ImageDraw.Draw(mask := Image.new("L", (side, side))).ellipse((2, 2, side - 3, side - 3), 255)
    return mask


@seeded
def test_a_photograph_keeps_its_tones_on_any_ground(seed):
    photo, colour = photograph(seed, 90), np.random.default_rng(seed).integers(0, 256, 3).tolist()
    pictures = [ImageOps.expand(photo, (0, 60)), photo.point(lambda level: level // 4)]
    for ground in (tuple(colour), "silver"):
        pictures.append(backdrop := Image.new("RGB", (200, 150), ground))
        backdrop.paste(photo, (55, 30), disc(90))
    for picture in pictures:
        ink = (read_pasted(picture_bytes(picture))[0] + 1) / 2
        assert abs(ink - darkness(picture)).max() < 0.01


@seeded
@pytest.mark.parametrize("paper", [0, 255])
def test_a_photograph_keeps_its_tones_among_letters(tmp_path, paper, seed):
    letters = [pen_drawing(64, 5, 255 - paper, paper, it) for it in "ALT"]
    *drawn, ink = read_folder(tmp_path, [*letters, photo := photograph(seed, 64)])
    assert np.array_equal(drawn, np.not_equal(letters, paper))
    assert abs(ink - darkness(photo)).max() < 0.01


@seeded
@pytest.mark.parametrize("paper", [0, 255])
def test_a_photograph_on_the_paper_of_letters_keeps_its_tones(tmp_path, paper, seed):
    letters = [pen_drawing(96, 5, 255 - paper, paper, it) for it in "ALT"]
    (mounted := Image.new("RGB", (96, 96), (paper,) * 3)).paste(photograph(seed, 60), (18, 18))
    assert abs(read_folder(tmp_path, [*letters, mounted])[-1] - darkness(mounted)).max() < 0.01


@seeded
def test_soft_patches_of_low_contrast_keep_their_tones(seed):
    rng = np.random.default_rng(seed)
    spots = np.zeros((64, 64))
    spots[*rng.integers(8, 56, (2, 2))] = 1
    patches = gaussian_filter(spots, 4)
    levels = np.linspace(110, 116, 64) + 35 * (-1) ** seed * patches / patches.max()
    ink = read_pasted(picture_bytes(levels.round()))[0]
    assert np.allclose(ink, 1 - levels.round() / 127.5, atol=1e-6)


@pytest.mark.parametrize("pen", [30, 150])
@pytest.mark.parametrize("width", [2, 6])
@pytest.mark.parametrize("sides", [1, 2, 4])
def test_a_letter_within_a_scanner_s_border_is_ink_on_clean_paper(sides, width, pen):
    is_pen = np.pad(pen_drawing(160, 3) < 128, 20)
    levels = np.where(is_pen, pen, 215) * np.linspace(1, 0.8, 200)
    for side in range(sides):
        np.rot90(levels, side)[:width] = 10
    ink = read_pasted(picture_bytes(np.random.default_rng(0).normal(levels, 2)))[0]
    assert np.array_equal(ink[10:-10, 10:-10] > 0, is_pen[10:-10, 10:-10])
    assert np.median(ink) == -1


@pytest.mark.parametrize("how", [Image.NEAREST, Image.BILINEAR])
def test_enlarged_grey_digits_are_no_photographs(tmp_path, how):
    digits = [Image.fromarray(np.uint8((it + 1) * 127.5)) for it in digit_sample().values[::50]]
    digits = [it.resize((84, 84), how) for it in digits]
    assert abs(read_folder(tmp_path, digits) - np.divide(digits, 255)).max() < 0.01


@seeded
def test_no_stroke_along_an_edge_is_paper(seed):
    rng = np.random.default_rng(seed)
    side, width = rng.integers(110, 250), rng.integers(4, 18)
    is_pen = np.zeros((side, side), bool)
    is_pen[:width] = is_pen[-width:, : rng.integers(side)] = True
    is_pen[:, (left := rng.choice([0, side // 2])) : left + width] = True
    is_pen = np.rot90(is_pen, seed)
    light = rng.uniform(190, 240) * np.linspace(1, rng.uniform(0.7, 0.9), side)
    levels = light * np.where(is_pen, rng.uniform(0.1, 0.5), 1) + rng.normal(0, 2, is_pen.shape)
    ink = read_pasted(picture_bytes(levels))[0]
    assert (ink[is_pen] > 0).mean() > 0.98 and (ink[~is_pen] < -0.6).mean() > 0.98


def test_a_desk_along_one_edge_is_no_stroke():
    is_pen = pen_drawing(200, 3) < 128
    levels = np.where(is_pen, 90, 220) * np.linspace(1, 0.8, 200)
    levels[:, :22] = 50
    assert np.array_equal(read_pasted(picture_bytes(levels))[0] > 0, is_pen)


@seeded
@pytest.mark.parametrize(("paper", "pen", "least"), [(255, 0, 150), (0, 255, 0), (128, 0, 190)])
def test_no_stroke_on_a_flat_ground_is_fainter_than_it_looks(paper, pen, least, seed):
    rng = np.random.default_rng(seed)
    second = rng.integers(least, least + 66, 3 if seed else 1) + 20 * (paper == 0)
    is_first, is_second = (pen_drawing(64, 6, strokes=it)[..., None] < 128 for it in "AT")
    levels = np.hstack(
        [np.where(is_first, [pen] * 3, paper), np.where(is_second, second, [paper] * 3)]
    )
    ink = (read_pasted(picture_bytes(levels))[0] + 1) / 2
    assert (ink > abs(levels @ [0.299, 0.587, 0.114] - paper) / 255 - 0.01).all()


@pytest.mark.parametrize("side", [64, 160])
@pytest.mark.parametrize("is_round", [False, True])
def test_a_white_letter_is_lighter_than_its_badge(tmp_path, side, is_round):
    is_letter, badges = np.pad(pen_drawing(side // 2, side // 12) < 128, side // 4), []
    square = np.pad(np.full((side - 16,) * 2, 255), 8)
    for colour in [*np.random.default_rng(side).integers(60, 230, (6, 3)), [200, 220, 240]]:
        badges.append(
            np.dstack(
                [np.where(is_letter[..., None], 255, colour), disc(side) if is_round else square]
            )
        )
    for ink in read_folder(tmp_path, badges):
        assert ink[is_letter].max() < ink[side // 2, side // 5] - 0.1


@seeded
def test_white_shapes_on_black_are_all_turned_or_all_kept(tmp_path, seed):
    rng = np.random.default_rng(seed)
    side, shapes = int(rng.choice([48, 128])), []
    for kind in rng.choice(["ellipse", "rectangle"], 4):
        margin, is_filled = int(rng.choice([0, 0.1, 0.3]) * side), rng.random() < 0.6
        draw = getattr(ImageDraw.Draw(shape := Image.new("L", (side, side))), kind)
        draw(
            (margin, margin, side - margin, side - margin - 1),
            255 * int(is_filled and margin > 0),
            255,
            side // 12,
        )
        shapes.append(shape.filter(ImageFilter.GaussianBlur(0.6 * (seed % 2))))
    is_turned = ((read_folder(tmp_path, shapes) > 0.5) == (np.array(shapes) > 127)).mean((1, 2))
    assert is_turned.min() > 0.95 or is_turned.max() < 0.05


def test_blurred_light_digits_take_the_ink_of_sharp_ones(tmp_path):
    digits = [Image.fromarray(np.uint8((it + 1) * 127.5)) for it in digit_sample().values[::40]]
    digits = [it.resize((84, 84)) for it in digits]
    blurred = [it.filter(ImageFilter.GaussianBlur(3)) for it in digits[::4]]
    inks = read_folder(tmp_path, digits + blurred)
    assert (np.median(inks, axis=(1, 2)) < 0.5).all()


def test_every_bold_scan_in_a_folder_loses_its_grey_paper(tmp_path, shared):
    letters = np.load(shared / "data/handwriting/capitals.npz")["store_images"].reshape(-1, 20, 16)
    grids = np.pad(letters > 0, [(0,), (4,), (6,)]).repeat(2, 1).repeat(2, 2)
    inks = gaussian_filter(1.0 * grids, (0, 1, 1))
    scans = np.random.default_rng(0).normal(np.linspace(205, 225, 56) * (1 - 0.75 * inks), 3)
    found = read_folder(tmp_path, [Image.fromarray(np.uint8(it)) for it in scans])
    assert np.median(found, axis=(1, 2)).max() < 0.1


@pytest.mark.parametrize("paper", [0, 255])
def test_a_fading_series_keeps_its_greys(tmp_path, paper):
    for at, ink in enumerate(inks := [255, 175, 95, 35]):
        letter = pen_drawing(64, 8, abs(paper - ink), paper)
        Image.fromarray(letter).save(tmp_path / f"{at}.png")
    peaks = bs.read_patterns(tmp_path).values.max(axis=(1, 2))
    assert peaks == pytest.approx(np.divide(inks, 127.5) - 1, abs=0.01)
    assert bs.read_patterns(tmp_path / "2.png").values.max() == peaks[2]


@pytest.mark.parametrize("ground", ["black", "#202020"])
@pytest.mark.parametrize("colour", ["red", "#1877f2", "#22aa44"])
def test_a_white_symbol_on_a_badge_keeps_its_tones_on_a_dark_ground(tmp_path, colour, ground):
    draw = ImageDraw.Draw(icon := Image.new("RGB", (96, 96), ground))
    draw.rounded_rectangle((3, 3, 92, 92), 24, colour)
    draw.rectangle((20, 42, 76, 54), "white")
    icon.save(tmp_path / "a.png")
    tones = 1 - np.asarray(icon.convert("L")) / 127.5
    assert np.allclose(bs.read_patterns(tmp_path / "a.png")[0], tones, atol=0.02)


def test_an_enlarged_light_stroke_is_ink(tmp_path):
    small = Image.fromarray(pen_drawing(280, 18, 255, 0)).resize((20, 20))
    small.resize((224, 224), Image.Resampling.BILINEAR).save(tmp_path / "a.png")
    assert np.median(bs.read_patterns(tmp_path / "a.png").values) == -1


def test_a_plain_shape_among_clip_art_keeps_its_tones(tmp_path):
    for at, (colour, symbol) in enumerate([("gold", "black"), ("red", "white"), ("blue", "white")]):
        draw = ImageDraw.Draw(icon := Image.new("RGB", (96, 96), "black"))
        draw.ellipse((8, 8, 88, 88), colour)
        draw.rectangle((24, 42, 72, 54), symbol)
        icon.save(tmp_path / f"{at}.png")
    assert (bs.read_patterns(tmp_path).values[:, 0, 0] == 1).all()


def test_small_digits_in_jet_share_one_ink(tmp_path):
    for at, digit in enumerate(digits := load_digits().images[:6]):
        imsave(tmp_path / f"{at}.png", digit, cmap="jet")
    for found, digit in zip(bs.read_patterns(tmp_path).values, digits, strict=True):
        assert np.corrcoef(found.ravel(), digit.ravel())[0, 1] > 0.99


def test_glare_on_yellow_paper_is_no_ink():
    paper = np.multiply.outer(pen_drawing(600, 12, 20, strokes="T") / 255, [250, 235, 110])
    glare = np.exp(-np.square(np.indices((600, 600)).T - [130, 400]).sum(axis=2) / 6000)[..., None]
    lit = (paper + 120 * glare) * np.linspace(1, 0.75, 600)[:, None]
    lit += np.random.default_rng(0).normal(0, 4, lit.shape)
    found = read_pasted(picture_bytes(lit.clip(0, 255), "JPEG")).values[0]
    assert found[38:48, 9:19].max() < -0.9 and found.max() > 0.5


def test_a_dim_shape_with_a_light_outline_keeps_its_tones():
    draw = ImageDraw.Draw(scan := Image.new("L", (200, 200)))
    draw.ellipse((30, 10, 170, 190), 50, 255, 4)
    draw.ellipse((60, 60, 90, 130), 0)
    assert np.allclose(read_pasted(picture_bytes(scan))[0], 1 - np.asarray(scan) / 127.5, atol=0.01)


def test_hatching_does_not_shrink_to_solid_ink():
    page = np.full((640, 640), 255)
    page[200:440:9, 200:440] = 0
    assert -0.8 < read_pasted(picture_bytes(page)).values[0, 26:38, 26:38].mean() < 0


def test_a_pale_shape_beside_a_yellow_one_stays():
    picture = Image.new("RGB", (128, 96), "white")
    picture.paste("gold", (10, 24, 58, 72))
    picture.paste("lightgray", (70, 24, 118, 72))
    found = read_pasted(picture_bytes(picture))[0]
    assert found[48, 30] == 1 and found[48, 90] == pytest.approx(1 - 211 / 127.5, abs=0.01)


def test_a_soft_shadow_beside_a_short_pencil_stroke_is_no_ink():
    page = Image.new("L", (800, 600), 230)
    ImageDraw.Draw(page).line((500, 100, 330, 480), 110, 9)
    shade = gaussian_filter(np.pad(np.ones((250, 400)), ((350, 0), (400, 0))), 20)
    found = read_pasted(picture_bytes(page * (1 - 0.45 * shade))).values[0]
    assert found[38:, 45:].max() < -0.8 and found.max() > 0.5


def test_a_plot_in_jet_keeps_the_core_of_its_stroke(tmp_path):
    axes = (figure := Figure((2.4, 2.4))).add_axes((0.2, 0.2, 0.6, 0.6))
    axes.imshow(digit := load_digits().images[1], cmap="jet")
    figure.savefig(tmp_path / "a.png", dpi=100)
    cells = bs.read_patterns(tmp_path / "a.png")[0][57:192:18, 57:192:18]
    assert np.corrcoef(cells.ravel(), digit.ravel())[0, 1] < -0.99


@pytest.mark.parametrize("colour", ["yellow", "lime", "skyblue"])
def test_text_on_a_highlighted_band_stays(colour):
    draw = ImageDraw.Draw(page := Image.new("RGB", (250, 200), "white"))
    draw.rectangle((30, 75, 220, 125), colour)
    for left in range(60, 200, 30):
        draw.rectangle((left, 85, left + 3, 115), "black")
    found = read_pasted(picture_bytes(page))[0]
    assert found[100, 61] > found[100, 75] + 1


def test_a_red_wall_on_white_is_no_paler_than_mid_grey():
    draw = ImageDraw.Draw(house := Image.new("RGB", (240, 160), "white"))
    draw.rectangle((60, 70, 150, 150), "red")
    draw.polygon((50, 70, 105, 15, 160, 70), "brown")
    draw.rectangle((95, 110, 115, 150), "blue")
    found = read_pasted(picture_bytes(house)).values[0]
    assert found[130, 105] > 0.8 > found[90, 75] > -0.15


def test_a_landscape_at_night_is_no_negative():
    draw = ImageDraw.Draw(scene := Image.new("RGB", (300, 200), "navy"))
    draw.rectangle((0, 160, 300, 200), "green")
    draw.ellipse((20, 30, 110, 70), "white")
    draw.ellipse((220, 20, 280, 80), "yellow")
    found = read_pasted(picture_bytes(scene)).values[0]
    assert found[50, 65] < -0.9 and found[110, 150] > 0.8


def test_a_picture_among_unrelated_ones_keeps_its_own_range(tmp_path):
    levels = np.linspace(0, 4095, 32 * 32).reshape(32, 32).astype(np.uint16)
    Image.fromarray(levels).save(path := tmp_path / "a.tif")
    alone = bs.read_patterns(path).values
    for side in range(32, 36):
        Image.fromarray(levels * 16).resize((side, side), 0).save(tmp_path / f"{side}.tif")
    assert np.array_equal(bs.read_patterns(path).values, alone)


@pytest.mark.parametrize("ground", ["#222233", "teal"])
def test_black_and_white_shapes_on_a_dark_ground_keep_their_tones(ground):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (128, 128), ground))
    draw.ellipse((8, 30, 80, 102), "white")
    draw.ellipse((92, 50, 120, 78), "black")
    found = read_pasted(picture_bytes(picture)).values[0]
    assert found[66, 44] < -0.9 and found[64, 106] > 0.9


def test_16_bit_colour_is_refused_only_if_it_would_be_black():
    def ppm(levels):
        return b"P6 32 32 65535 " + levels.astype(">u2").tobytes()

    levels = np.linspace(0, 4095, 32 * 32 * 3).round()
    assert np.ptp(read_pasted(ppm(16 * levels)).values) > 1.9
    with pytest.raises(bs.InputError, match="at most 12 of its 16 bits"):
        read_pasted(ppm(levels))


def test_ruled_lines_fade_beside_a_bold_pencil_letter():
    page = np.full((600, 800, 3), [235.0, 228, 210])
    page[np.arange(600) % 40 // 2 == 9] = 150, 180, 220
    page[100:500, 200:600][pen_drawing(400, 45) < 128] = 140
    page += np.random.default_rng(0).normal(0, 4, page.shape)
    found = read_pasted(picture_bytes(page.clip(0, 255), "JPEG")).values[0]
    assert found[:, :12].max() < 0 and found.max() > 0.8


def test_lamps_on_black_keep_their_order_of_brightness():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (64, 64), "black"))
    for at, colour in enumerate(["red", "lime", "yellow"]):
        draw.ellipse((24, 4 + 20 * at, 40, 20 + 20 * at), colour)
    found = read_pasted(picture_bytes(picture)).values[0]
    assert (np.diff([found[0, 0], *found[12::20, 32]]) < -0.3).all()


def test_the_slices_of_a_pie_stay_apart():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (240, 240), "white"))
    for at, colour in enumerate(["#1f77b4", "#2ca02c", "#ff7f0e"]):
        draw.pieslice((30, 30, 210, 210), 120 * at, 120 * at + 120, colour)
    found = read_pasted(picture_bytes(picture)).values[0]
    assert (np.diff(found[[170, 120, 70, 0], [150, 60, 150, 0]]) < -0.25).all()


@pytest.mark.parametrize(("tick", "radius"), [("red", 24), ("lime", 8)])
def test_a_dark_badge_that_reaches_the_edges_stays_dark(tick, radius):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (128, 128), "white"))
    draw.rounded_rectangle((0, 0, 127, 127), radius, "#222222")
    draw.line((30, 66, 54, 94, 100, 34), tick, 12)
    found = read_pasted(picture_bytes(picture)).values[0]
    assert found[0, 0] < -0.9 and found[20, 64] > max(0.6, found[64, 77] + 0.3)


def test_a_white_letter_beside_a_black_one_on_a_clear_ground_is_ink():
    is_ink = np.hstack([pen_drawing(64, 8, strokes=it) < 128 for it in "AT"])
    tones = np.tile(255 * (np.arange(128) < 64), (64, 1))
    found = read_pasted(picture_bytes(np.dstack([tones] * 3 + [255 * is_ink])))
    assert np.array_equal(found[0] > 0, is_ink)


def test_a_gold_letter_on_a_white_badge_is_ink():
    draw = ImageDraw.Draw(picture := Image.new("RGBA", (64, 64)))
    draw.ellipse((2, 2, 62, 62), "white")
    draw.line((20, 20, 44, 20, 32, 20, 32, 48), "gold", 6)
    found = read_pasted(picture_bytes(picture)).values[0]
    assert found[36, 32] > 0.5 and found[36, 14] < -0.9


@pytest.mark.parametrize("colour", [False, True])
def test_a_white_icon_among_photographs_is_not_blank(tmp_path, colour):
    for at in range(2):
        photograph(at, 64).save(tmp_path / f"{at}.png")
    is_ink = pen_drawing(64, 8) < 128
    (tmp_path / "2.png").write_bytes(picture_bytes(np.dstack([255 * is_ink] * 4)))
    found = bs.read_patterns(tmp_path, colour=colour)[2]
    assert np.array_equal(np.atleast_3d(found)[..., 0] > 0, is_ink)


def test_highlighted_print_stays_legible():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (240, 100), "white"))
    draw.rectangle((10, 25, 130, 75), "yellow")
    draw.text((15, 28), "cat dog", "black", ImageFont.truetype(findfont("DejaVu Sans"), 44))
    found = read_pasted(picture_bytes(picture)).values[0]
    assert np.corrcoef(found.ravel(), darkness(picture).ravel())[0, 1] > 0.9


def test_a_smoothed_hairline_stays_unbroken():
    depth = 0.75 * (1 - abs(np.arange(480)[:, None] - np.linspace(400, 396, 480))).clip(0)
    depth[40:300, [40, 440]] = 1
    found = read_pasted(picture_bytes(255 * (1 - depth))).values[0]
    assert (found[48:58].max(axis=0) > 0).all()


@pytest.mark.parametrize(("ground", "unlit"), [("black", "#330000"), ("white", "#dddddd")])
def test_the_unlit_lamps_of_a_dot_matrix_stay_off(ground, unlit):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (140, 180), ground))
    for (row, column), cell in np.ndenumerate(letter := np.r_[F, F[-1:]]):
        draw.circle((30 + 20 * column, 30 + 20 * row), 7, "red" if cell > 0 else unlit)
    found = read_pasted(picture_bytes(picture)).values[0]
    assert np.array_equal(found[30:160:20, 30:120:20] > 0.5, letter > 0)


def test_a_yellow_letter_on_cream_shows_beside_darker_ones():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (360, 140), "#ffffcc"))
    font = ImageFont.truetype(findfont("DejaVu Sans:bold"), 100)
    for at, colour in enumerate(["red", "yellow", "white", "black"]):
        draw.text((15 + 82 * at, 10), "ABCD"[at], colour, font)
    is_yellow = (np.asarray(picture) == (255, 255, 0)).all(axis=2)
    assert read_pasted(picture_bytes(picture)).values[0][is_yellow].min() > -0.7


def test_an_outlined_die_is_no_page_on_a_desk():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (128, 128), "skyblue"))
    draw.rounded_rectangle((14, 14, 114, 114), 12, "white", "black", 2)
    for at in (40, 64, 88):
        draw.circle((at, at), 9, "black")
    assert read_pasted(picture_bytes(picture)).values[0, 14, 64] > 0.9


@pytest.mark.parametrize("colours", [("blue", "white", "green"), ("white", "red", "navy")])
def test_an_outlined_letter_stays_apart_from_its_outline(colours):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (96, 96), colours[2]))
    font = ImageFont.truetype(findfont("DejaVu Sans:bold"), 76)
    draw.text((48, 48), "B", colours[0], font, "mm", stroke_width=4, stroke_fill=colours[1])
    found = read_pasted(picture_bytes(picture)).values[0]
    assert np.corrcoef(found.ravel(), darkness(picture).ravel())[0, 1] > 0.95
