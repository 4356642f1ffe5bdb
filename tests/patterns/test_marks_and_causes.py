"""Specks, flat colours and grey grounds in pictures, and the causes named for foreign tables."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageFont

import bamstudio as bs
from tests.patterns.files import LETTERS as SHAPES
from tests.photographs import photographs

LETTERS = "AHKLSTXZ"
GRIDS = np.random.default_rng(0).integers(0, 2, (4, 7, 5))


def drawn(letter, ground, pen, side=48, mode="L"):
    picture = Image.new(mode, (side, side), ground)
    font = ImageFont.load_default(0.8 * side)
    ImageDraw.Draw(picture).text((side / 2,) * 2, letter, pen, font, "mm", stroke_width=1)
    return picture


def saved(arrays, folder):
    folder.mkdir()
    for letter, pixels in zip(LETTERS, arrays, strict=True):
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{letter}.png")
    return bs.read_patterns(folder)


def scans(pen):
    clean = np.array([drawn(letter, 220, pen) for letter in LETTERS], float)
    return clean + np.random.default_rng(0).normal(0, 3, clean.shape)


def nearest(stored, cues):
    return bs.BAM().fit(stored, np.eye(8)).recall_many(cues).nearest.tolist()


@pytest.mark.parametrize("damage", ["speck", "salt and pepper"])
def test_dark_specks_do_not_fade_a_pencil_letter(tmp_path, damage):
    stored, dirty = saved(scans(160), tmp_path / "stored"), scans(160)
    if damage == "speck":
        dirty[:, 3:7, 3:7] = 0
    else:
        draws = np.random.default_rng(1).random(dirty.shape)
        dirty[draws < 0.015], dirty[draws > 0.985] = 0, 255
    cues = saved(dirty, tmp_path / "cues")
    assert np.median(cues.values[stored.values > 0.8]) > 0.5
    assert nearest(stored, cues) == list(range(8))


def test_scans_stored_as_an_array_are_recalled_from_their_pictures(tmp_path):
    light = np.linspace(0.85, 1.1, 8)[:, None, None] - np.linspace(0, 0.1, 48)
    pixels = (scans(60) * light).astype(np.uint8)
    assert nearest(pixels / 255, saved(pixels, tmp_path / "cues")) == list(range(8))


def test_a_flag_s_stripes_keep_their_tones(tmp_path):
    stripes = np.array([[(0, 85, 164), (255, 255, 255), (239, 65, 53)]], np.uint8)
    Image.fromarray(stripes.repeat(30, 0).repeat(15, 1)).save(tmp_path / "flag.png")
    blue, white, red = bs.read_patterns(tmp_path / "flag.png").values[0, 0, ::15]
    assert blue > red > 0 and white == -1


@pytest.mark.parametrize(
    ("ground", "pen", "ending"),
    [("#808080", "white", "png"), ("silver", "white", "jpg"), ("red", "green", "jpg")],
)
def test_a_letter_is_the_ink_on_a_grey_or_a_strong_ground(tmp_path, ground, pen, ending):
    drawn("R", ground, pen, 44, "RGB").save(path := tmp_path / f"R.{ending}")
    wanted = np.array(drawn("R", 0, 255, 44)) > 127
    assert ((bs.read_patterns(path).values[0] > 0) == wanted).mean() > 0.95


def blocks(head, row):
    lines = (
        [head(name), *(row(at, " ".join(map(str, it))) for at, it in enumerate(grid, 1)), ""]
        for name, grid in zip("ACET", GRIDS, strict=True)
    )
    return "\n".join(line for block in lines for line in block)


def test_octave_s_text_is_read(tmp_path):
    text = blocks(lambda name: f"# name: {name}\n# rows: 7\n# columns: 5", lambda _, row: row)
    (tmp_path / "a.txt").write_text(f"# Created by Octave 8\n{text}")
    assert np.array_equal(bs.read_patterns(tmp_path / "a.txt").values > 0, GRIDS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (blocks(lambda name: f"{name} 1 2 3 4 5", lambda at, row: f"{at} {row}"), "row numbers"),
        (
            blocks(lambda name: f"{name}:", lambda _, row: f"- {row}"),
            "“C:” heads a second block",
        ),
        ("1 .###.\n2 #...#\n3 #####\n4 #...#\n", "row numbers"),
        ("0 1:1 2:1 5:1\n1 0:1 3:1\n", "“0 1:1 2:1 5:1” is not a plain row"),
    ],
)
def test_a_foreign_table_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(bs.InputError, match=cause):
        bs.read_patterns(tmp_path / "a.txt")


@pytest.mark.parametrize("ending", ["bz2", "xz"])
def test_other_compression_is_named(tmp_path, ending):
    pd.DataFrame(GRIDS[0]).to_csv(path := tmp_path / f"a.csv.{ending}")
    with pytest.raises(bs.InputError, match="compressed"):
        bs.read_patterns(path)


@pytest.mark.parametrize(
    "header", ["char,b3,b2,b1,b0", "char,8,4,2,1", "char,3,2,1,0", "Number,a,b,c,d"]
)
def test_titled_bits_keep_the_order_in_which_they_are_written(tmp_path, header):
    first, second = "01" if header.startswith("Number") else "AC"
    (tmp_path / "a.csv").write_text(f"{header}\n{first},1,1,0,0\n{second},1,0,1,0\n")
    found = bs.read_patterns(tmp_path / "a.csv").values.reshape(2, -1)
    assert (found > 0).tolist() == [[1, 1, 0, 0], [1, 0, 1, 0]]


def assert_shows(pattern, letter, side):
    shape = np.asarray(drawn(letter, 0, 255, side))
    assert (pattern[shape > 200] > 0).mean() > 0.95 and (pattern[shape == 0] > 0).mean() < 0.02


def test_a_white_letter_cut_from_its_black_ground(tmp_path):
    grey = np.asarray(drawn("K", 0, 255, 96))
    Image.fromarray(np.dstack([grey, np.sign(grey) * 255])).save(tmp_path / "K.png")
    assert_shows(bs.read_patterns(tmp_path / "K.png").values[0], "K", 96)


@pytest.mark.parametrize("odd, others", [((128, 255), (255, 0)), ((150, 0), (0, 255))])
def test_a_letter_on_grey_keeps_its_ink_among_others(tmp_path, odd, others):
    tones = [odd, *[others] * 7]
    pictures = [np.asarray(drawn(it, *own)) for it, own in zip(LETTERS, tones, strict=True)]
    for pattern, letter in zip(saved(pictures, tmp_path / "a").values, LETTERS, strict=True):
        assert_shows(pattern, letter, 48)


@pytest.mark.parametrize("pen", [(235, 230, 60), (200, 200, 40), (90, 220, 90), (250, 120, 190)])
def test_a_marker_as_bright_as_its_dim_paper(tmp_path, pen):
    levels = np.asarray(drawn("K", (190, 180, 160), pen, 200, "RGB"))
    levels = levels * np.linspace(1, 0.75, 200)[:, None]
    levels += np.random.default_rng(0).normal(0, 3, levels.shape)
    Image.fromarray(levels.clip(0, 255).astype(np.uint8)).save(tmp_path / "K.jpg")
    assert_shows(bs.read_patterns(tmp_path / "K.jpg").values[0], "K", 200)


def test_matlab_s_ascii_form_and_the_index_of_a_split_frame(tmp_path):
    rows = GRIDS.reshape(4, -1)
    np.savetxt(tmp_path / "a.mat", rows, "%16.7e", "")
    pd.DataFrame(rows, index=list("ABCD")).to_json(tmp_path / "a.json", orient="split")
    for name in ("a.mat", "a.json"):
        found = bs.read_patterns(tmp_path / name)
        assert np.array_equal(found.values.reshape(4, -1), 2 * rows - 1)
    assert found.names == tuple("ABCD")


@pytest.mark.parametrize("options", [{}, {"ink": "light"}, {"colour": True}])
def test_the_erased_part_of_a_photograph_is_white(tmp_path, options):
    levels = np.dstack([(photographs(64).values[2] + 1) * 127.5, np.full((64, 64), 255)])
    levels[42:] = 0
    Image.fromarray(levels.astype(np.uint8)).save(tmp_path / "a.png")
    found = bs.read_patterns(tmp_path / "a.png", **options)
    assert found.scale.kind != "marks" and (found[0][42:] == (1 if options else -1)).all()


def test_the_erased_part_of_a_cue_is_unknown(tmp_path):
    greys = (photographs(64).values.mean(axis=3) + 1) * 127.5
    stored = saved(greys, tmp_path / "stored")
    erased = np.stack([greys, np.full_like(greys, 255)], axis=3)
    erased[:, 42:] = 0
    found = bs.BAM().fit(stored, np.eye(8)).recall_many(saved(erased, tmp_path / "cues"))
    assert found.nearest.tolist() == list(range(8))


def test_a_sheet_may_mix_small_and_capital_crosses(tmp_path):
    rows = []
    for name, grid, cross in zip("ABCD", SHAPES, "xXxX", strict=False):
        rows += [[name, *[None] * 4], *np.where(grid > 0, cross, None).tolist(), [None] * 5]
    rows[2][0] = "X"
    pd.DataFrame(rows).to_excel(tmp_path / "a.xlsx", index=False, header=False)
    found = bs.read_patterns(tmp_path / "a.xlsx")
    assert found.names == tuple("ABCD") and np.array_equal(found.values, SHAPES[:4])


@pytest.mark.parametrize("titles", ["12345", "ABCDE", ["V1", "V2", "V3", "V4", "V5"]])
def test_a_grid_with_axes_counted_from_one_is_not_taken_for_rows(tmp_path, titles):
    pd.DataFrame(SHAPES[5], range(1, 6), list(titles)).to_csv(tmp_path / "a.csv")
    with pytest.raises(bs.InputError, match="for 1 of 5×5, give layout='grid'"):
        bs.read_patterns(tmp_path / "a.csv")
    assert np.array_equal(bs.read_patterns(tmp_path / "a.csv", layout="grid")[0], SHAPES[5])


@pytest.mark.parametrize("cell", [1, 8])
def test_an_array_saved_in_matplotlib_s_colours(tmp_path, cell):
    from matplotlib.image import imsave

    imsave(tmp_path / "a.png", grid := SHAPES[1].repeat(cell, 0).repeat(cell, 1))
    assert np.array_equal(bs.read_patterns(tmp_path / "a.png")[0], -grid)  # purple is the darker


def test_bytes_in_a_32_bit_picture_beside_a_16_bit_one(tmp_path):
    levels = np.asarray(drawn("K", 255, 0))
    Image.fromarray(levels.astype("i4")).save(tmp_path / "a.tif")
    Image.fromarray(levels.astype("u2") * 257).save(tmp_path / "b.tif")
    assert np.allclose(*bs.read_patterns(tmp_path).values, atol=1e-5)


def test_dots_that_became_an_ellipsis_and_pairs_in_a_printed_list(tmp_path):
    (tmp_path / "a.txt").write_text("XXXX\nX…\nXX..\nX…\n", "utf-8")
    assert bs.read_patterns(tmp_path / "a.txt")[0][1].tolist() == [1, -1, -1, -1]
    (tmp_path / "b.txt").write_text("pairs = [([1, -1, 1], [1, 1]),\n ([1, 1, -1], [1, -1])]\n")
    xs, ys = bs.read_pairs(tmp_path / "b.txt")
    assert xs.values.tolist() == [[[1, -1, 1]], [[1, 1, -1]]]
    assert ys.values.tolist() == [[[1, 1]], [[1, -1]]]


def test_doubled_line_ends_keep_the_gaps_between_grids(tmp_path):
    text = b"1,1,1\n0,1,0\n0,1,0\n\n1,0,0\n1,0,0\n1,1,1\n"
    (tmp_path / "a.csv").write_bytes(text.replace(b"\n", b"\r\r\n"))
    assert bs.read_patterns(tmp_path / "a.csv").values.shape == (2, 3, 3)


def test_headings_that_span_the_columns_of_each_side(tmp_path):
    sides = {"X": pd.DataFrame(GRIDS[0, :3]), "Y": pd.DataFrame(GRIDS[1, :3, :3])}
    pd.concat(sides, axis=1).to_excel(tmp_path / "a.xlsx")
    for found, side in zip(bs.read_pairs(tmp_path / "a.xlsx"), sides.values(), strict=True):
        assert np.array_equal(found.values[:, 0], 2 * side - 1)


@pytest.mark.parametrize("mark", [np.s_[:9, :9], np.s_[-2:, 10:]])
def test_a_dark_mark_in_the_margin_leaves_pencil_as_ink(tmp_path, mark):
    marked = scans(140)
    marked[:, *mark] = 0
    for pattern, letter in zip(saved(marked, tmp_path / "a").values, LETTERS, strict=True):
        assert (pattern[np.asarray(drawn(letter, 0, 255)) > 200] > 0.5).mean() > 0.95


def test_a_pencil_scan_s_own_pixels_recall_it(tmp_path):
    memory = bs.BAM().fit(saved(scans(185), tmp_path / "a"), np.eye(8))
    np.save(tmp_path / "cues.npy", scans(185).astype(np.uint8))
    for cues in (scans(185) / 255, bs.read_patterns(tmp_path / "cues.npy")):
        assert memory.recall_many(cues).nearest.tolist() == list(range(8))


@pytest.mark.parametrize("frame", [1, 4])
def test_a_black_frame_does_not_swap_the_ink(tmp_path, frame):
    Image.fromarray(np.pad(drawn("K", 255, 0), frame)).save(tmp_path / "K.png")
    found = bs.read_patterns(tmp_path / "K.png")
    assert_shows(found[0][frame:-frame, frame:-frame], "K", 48)


def test_a_weight_matrix_beside_vectors_is_no_pattern(tmp_path):
    rows = 2 * GRIDS[0, :3] - 1
    np.savez(tmp_path / "a.npz", p1=rows[0], p2=rows[1], p3=rows[2], W=rows.T @ rows / 5)
    with pytest.warns(bs.PatternWarning, match="“W” was taken for a weight matrix"):
        assert np.array_equal(bs.read_patterns(tmp_path / "a.npz").values[:, 0], rows)
