"""A drawing arrives as it looks, however it was made and saved."""

import io

import numpy as np
import pytest
from PIL import Image, ImageCms
from scipy.ndimage import binary_dilation, binary_fill_holes, label

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.reading import ReadOptions
from tests.patterns.files import F, pen_drawing, photographed, picture_bytes, read_pasted

pytestmark = pytest.mark.filterwarnings("ignore:The pictures were")


def assert_is_an_a(grid):
    ink = grid > 0
    pen = np.asarray(Image.fromarray(pen_drawing(640, 20)).resize(ink.shape[::-1], Image.BOX)) < 250
    assert label(ink, np.ones((3, 3)))[1] == 1, "the strokes are broken or missing"
    assert label(binary_fill_holes(ink) & ~ink)[1] == 1, "the triangle is not closed"
    assert not (ink & ~binary_dilation(pen)).any(), "there is ink on the paper"
    assert (binary_dilation(ink, iterations=2) >= pen).all(), "a stroke is short"


def saved(image, kind, **options):
    image.save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def deep(levels, top):
    return Image.fromarray((levels / 255 * top).astype(np.uint16))


def on_clear(colour, width=4):
    image = Image.new("RGBA", (400, 400), colour)
    image.putalpha(Image.fromarray(255 - pen_drawing(400, width)))
    return image


def as_lab(image):
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    return ImageCms.profileToProfile(image.convert("RGB"), *profiles, outputMode="LAB")


PAGE = Image.fromarray(pen_drawing(400, 4))
PICTURES = {
    "thin pen": lambda: picture_bytes(pen_drawing(800, 3)),
    "one pixel": lambda: picture_bytes(pen_drawing(1200, 1)),
    "marker": lambda: picture_bytes(pen_drawing(400, 14)),
    "pencil": lambda: picture_bytes(pen_drawing(64, 3, 170, 250), "JPEG"),
    "thin pencil": lambda: picture_bytes(pen_drawing(900, 3, 190, 245), "JPEG"),
    "yellow": lambda: picture_bytes(np.dstack([np.full((400, 400), 255)] * 2 + [PAGE]), "JPEG"),
    "phone": lambda: picture_bytes(photographed(pen_drawing(1400, 5, 50)), "JPEG"),
    "dim phone": lambda: picture_bytes(photographed(pen_drawing(900, 5, 50), 0, 0.5), "JPEG"),
    "phone pencil": lambda: picture_bytes(photographed(pen_drawing(900, 4, 170)), "JPEG"),
    "hard shadow": lambda: picture_bytes(photographed(PAGE * np.repeat([1, 0.6], [260, 140]))),
    "white on black": lambda: picture_bytes(pen_drawing(800, 2, 255, 0)),
    "chalk": lambda: picture_bytes(pen_drawing(600, 6, 220, 80), "JPEG"),
    "16 bits": lambda: saved(deep(pen_drawing(400, 4, 120, 240), 65535), "PNG"),
    "10 bits in 16": lambda: saved(deep(pen_drawing(400, 4), 1023), "TIFF"),
    "16-bit PGM": lambda: saved(deep(pen_drawing(400, 4), 65535), "PPM"),
    "floats": lambda: saved(Image.fromarray(pen_drawing(400, 4) / np.float32(255)), "TIFF"),
    "fax": lambda: saved(PAGE.convert("1"), "TIFF", compression="group4"),
    "palette": lambda: saved(PAGE.convert("RGB").convert("P"), "GIF"),
    "clear palette": lambda: saved(PAGE.convert("P"), "PNG", transparency=255),
    "white on clear": lambda: saved(on_clear("white"), "PNG"),
    "red on clear": lambda: saved(on_clear("red"), "WEBP", lossless=True),
    "CMYK": lambda: saved(PAGE.convert("CMYK"), "JPEG"),
    "Lab": lambda: saved(as_lab(PAGE), "TIFF"),
    "DIB": lambda: saved(PAGE, "DIB"),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_drawing_keeps_its_strokes(kind):
    data = PICTURES[kind]()
    assert_is_an_a(read_pasted(data).values[0])
    assert_is_an_a(read_pasted(data, ReadOptions(rows=24, columns=24, binarise=True)).values[0])


def test_a_bold_shape_on_grey_paper_stays_filled():
    levels = np.full((100, 100), 220)
    levels[25:75, 10:55] = 150
    ink = read_pasted(picture_bytes(photographed(levels))).values[0] > 0
    assert ink[levels == 150].mean() > 0.95 and not ink[levels > 150].any()


def test_a_blank_page_is_refused():
    with pytest.raises(bs.InputError, match="no ink"):
        read_pasted(picture_bytes(np.full((400, 400), 250)))


@pytest.mark.parametrize("is_light", [False, True])
def test_grey_digits_keep_every_level(tmp_path, is_light):
    digits = digit_sample().values[::100]
    for index, digit in enumerate(digits):
        levels = 127.5 * (1 + digit if is_light else 1 - digit)
        (tmp_path / f"{index}.png").write_bytes(picture_bytes(levels.round()))
    np.testing.assert_allclose(bs.read_patterns(tmp_path), digits, atol=1e-5)


def test_letters_of_different_shapes_are_padded(tmp_path):
    letters = {"f": np.kron(F, np.ones((4, 4))), "i": np.pad(np.ones((22, 3)), 1)}
    for name, letter in letters.items():
        (tmp_path / f"{name}.png").write_bytes(picture_bytes(np.where(letter > 0, 0, 255)))
    with pytest.warns(bs.PatternWarning, match="padded to 24×20"):
        wide, narrow = bs.read_patterns(tmp_path).values
    assert np.array_equal(wide, letters["f"]) and (narrow > 0).sum() == 66
    assert (bs.read_patterns(tmp_path, rows=24, columns=20).values[1] == narrow).all()


def test_a_sixteen_bit_folder_has_one_scale(tmp_path):
    for peak in (4000, 4200):
        levels = np.zeros((32, 32), np.uint16)
        levels[8:20, 8:12], levels[8, 8] = 3000, peak
        Image.fromarray(levels).save(tmp_path / f"{peak}.png")
    lower, higher = bs.read_patterns(tmp_path).values
    assert lower[10, 10] == higher[10, 10] > 0 and 0.8 < lower[8, 8] < higher[8, 8] == 1


def test_several_frames_are_read_whole_or_refused():
    frames = [Image.fromarray(np.uint8(np.roll(F, it, 0) < 0) * 255) for it in range(3)]
    for kind in ("GIF", "TIFF", "PNG"):
        data = saved(frames[0], kind, save_all=True, append_images=frames[1:])
        assert len(read_pasted(data)) == 3
        for end in range(20, len(data), 3):
            try:
                assert len(read_pasted(data[:end])) == 3, (kind, end)
            except bs.InputError as error:
                assert "damaged" in str(error)
    for data in (saved(frames[0], "PPM") * 2, b"P2 2 1 9\n0 9\n" * 2):
        with pytest.raises(bs.InputError, match="several pictures"):
            read_pasted(data)
