"""Classes inside arrays, values beside bullets, and arrays that were drawn in a colour map."""

import struct

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imsave
from PIL import Image, ImageDraw
from scipy.io import savemat

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from tests.patterns.files import LETTERS, drawing

PICKED = np.random.default_rng(0).permutation(500)[:20]
DIGITS = digit_sample("test").values[PICKED]
LEVELS = ((DIGITS + 1) * 127.5).round().astype(np.uint8)
CLASSES = np.array(digit_sample("test").labels)[PICKED].astype(np.uint8)
SAVERS = {
    "a.npy": np.save,
    "a.npz": np.savez,
    "a.mat": lambda path, table: savemat(path, {"data": table}),
    "a.csv": lambda path, table: np.savetxt(path, table, "%g", ","),
}


@pytest.mark.parametrize(
    "text",
    [
        "– 1, 0, 1, 0\n– 0, 1, 0, 1",
        "A 1,-1,1,-1\nB 1,1,-1,-1",
        "A 1,–1,1,–1\nB –1,1,–1,–1",
    ],
)
def test_a_bullet_or_a_name_never_takes_the_first_unit(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    with pytest.raises(bs.InputError, match="mixes a value with other text"):
        bs.read_patterns(tmp_path / "a.txt")


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("at", [0, 784])
@pytest.mark.parametrize("values", [LEVELS, DIGITS])
def test_a_column_of_classes_is_no_unit(tmp_path, name, at, values):
    SAVERS[name](tmp_path / name, np.insert(values.reshape(20, -1), at, CLASSES, 1))
    with pytest.warns(bs.PatternWarning, match=f"column {at + 1} was taken"):
        found = bs.read_patterns(tmp_path / name)
    np.testing.assert_allclose(found.values, DIGITS, atol=1e-5)
    assert found.labels == tuple(map(str, CLASSES))


@pytest.mark.parametrize("size", [{}, {"rows": 8, "columns": 8}])
def test_classes_come_before_small_digits_with_ink_in_a_corner(tmp_path, size):
    small = (LEVELS[:, 2:26, 2:26].reshape(20, 8, 3, 8, 3).mean((2, 4)) * 16 / 255).round()
    small[3, -1, -1] = 16
    SAVERS["a.csv"](tmp_path / "a.csv", np.c_[CLASSES, small.reshape(20, -1)])
    with pytest.warns(bs.PatternWarning, match="column 1 was taken"):
        np.testing.assert_allclose(
            bs.read_patterns(tmp_path / "a.csv", **size).values, small / 8 - 1
        )


def test_one_picture_with_one_channel_is_not_split_into_rows(tmp_path):
    np.save(path := tmp_path / "a.npy", LEVELS[0][..., None])
    with pytest.raises(bs.InputError, match="one picture or a pattern a row"):
        bs.read_patterns(path)
    np.testing.assert_allclose(bs.read_patterns(path, layout="grid").values, DIGITS[:1], atol=1e-5)
    assert len(bs.read_patterns(path, layout="rows")) == 28


def test_a_frame_with_a_digit_in_each_column_is_asked_about(tmp_path):
    pd.DataFrame(LEVELS.reshape(20, -1).T).to_csv(path := tmp_path / "a.csv")
    with pytest.raises(bs.InputError, match="for 20 of 28×28, give layout='columns'"):
        bs.read_patterns(path)
    np.testing.assert_allclose(bs.read_patterns(path, layout="columns").values, DIGITS, atol=1e-5)


def test_records_of_many_fields_are_not_called_damaged(tmp_path):
    np.save(tmp_path / "a.npy", pd.DataFrame(LEVELS.reshape(20, -1)).to_records())
    with pytest.raises(bs.InputError, match="records with named fields"):
        bs.read_patterns(tmp_path / "a.npy")


def test_a_tiff_in_deep_grey_with_alpha_is_not_called_damaged(tmp_path):
    tags = {256: 1, 257: 1, 258: 16 | 16 << 16, 262: 1, 273: 8, 277: 2, 279: 4, 338: 2}
    fields = b"".join(struct.pack("<2H2I", at, 3, 1 + (at == 258), it) for at, it in tags.items())
    (tmp_path / "a.tif").write_bytes(b"II*\0" + struct.pack("<2IH", 12, 0, 8) + fields + bytes(4))
    with pytest.raises(bs.InputError, match=r"TIFF \(2 channels of 16 bits\) is not read"):
        bs.read_patterns(tmp_path / "a.tif")


@pytest.mark.parametrize(
    "colours", ["bwr", "coolwarm", "RdBu", "turbo", "Spectral", "jet", "viridis"]
)
def test_a_digit_in_a_colour_map_is_ink_on_paper(tmp_path, colours):
    imsave(tmp_path / "a.png", LEVELS[0], cmap=colours)
    values = bs.read_patterns(tmp_path / "a.png")[0]
    assert (values[DIGITS[0] > 0.5] > 0).mean() > 0.95 and (values[DIGITS[0] == -1] == -1).all()


@pytest.mark.parametrize("ground", ["white", (0, 0, 0, 0)])
def test_a_navy_disc_is_not_the_low_end_of_a_colour_map(tmp_path, ground):
    pen = ImageDraw.Draw(icon := Image.new("RGBA", (64, 64), ground))
    pen.ellipse((2, 2, 62, 62), "navy")
    pen.text((32, 32), "A", "white", font_size=40, anchor="mm", stroke_width=1)
    icon.save(tmp_path / "a.png")
    values = bs.read_patterns(tmp_path / "a.png")[0]
    assert values[0, 0] == -1
    assert values[32, 6] > 0.8


def test_drawings_in_markdown_fences_are_read(tmp_path):
    parts = (
        ["## " + name, "```", *drawing(it), "```\n"]
        for name, it in zip("AB", LETTERS[:2], strict=True)
    )
    (tmp_path / "a.md").write_text("\n".join(map("\n".join, parts)))
    found = bs.read_patterns(tmp_path / "a.md")
    np.testing.assert_array_equal(found.values, LETTERS[:2])
    assert found.names == ("A", "B")
