"""Letters and pairs as Matplotlib, pandas, NumPy and textbooks write them."""

import csv
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imsave
from openpyxl import Workbook
from PIL import Image
from scipy.io import savemat
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.core.errors import InputError
from tests.patterns.files import LETTERS, pen_drawing
from tests.patterns.test_first_suggestion import imported

GRIDS, NAMES = LETTERS[:4], ("A", "B", "C", "D")
FLAT = GRIDS.reshape(4, -1)
X, Y = [[1, -1, 1, -1], [1, 1, 1, -1], [-1, 1, 1, 1]], [[1, 1, -1], [1, -1, 1], [-1, -1, 1]]


def flat(patterns):
    return np.reshape(patterns, (len(patterns), -1)).tolist()


def offers(path):
    """What each reading that the error offers gives. Its stated size must be the true one."""
    with pytest.raises(InputError, match="it can be read in") as raised:
        bs.read_patterns(path)
    found = []
    for *shape, flags in re.findall(r"for (\d+) of (\d+)×(\d+), .*?\((.*?)\)", str(raised.value)):
        pairs = re.findall(r"--(\w+) ?(\w*)", flags)
        options = {key: int(it) if it.isdigit() else it or True for key, it in pairs}
        found.append(bs.read_patterns(path, **options).values)
        assert found[-1].shape == tuple(map(int, shape))
    return [flat(it) for it in found]


def test_a_soft_red_letter_on_blue_is_ink(tmp_path):
    cover = 1 - np.asarray(Image.fromarray(pen_drawing(280, 22)).reduce(10)) / 255
    imsave(tmp_path / "a.png", cover, cmap="coolwarm")
    values = bs.read_patterns(tmp_path / "a.png")[0]
    assert values[cover > 0.5].min() > 0 and (values[cover == 0] == -1).all()


def write_sheet(path, ink, paper, top):
    book = Workbook()
    book.active["A1"] = "Homework 3"
    for index, name in enumerate(NAMES):
        book.active.cell(top, 1 + 6 * index, name)
        for (row, column), value in np.ndenumerate(GRIDS[index]):
            book.active.cell(top + 1 + row, 1 + 6 * index + column, ink if value > 0 else paper)
    book.save(path)
    return path


@pytest.mark.parametrize("top", [2, 3])
@pytest.mark.parametrize(("ink", "paper"), [("x", None), (1, None), (1, 0)])
def test_a_title_may_stand_above_grids_side_by_side(tmp_path, ink, paper, top):
    found = bs.read_patterns(write_sheet(tmp_path / "a.xlsx", ink, paper, top))
    assert found.names == NAMES and np.array_equal(found, GRIDS)


def test_a_sheet_of_only_a_title_and_names_says_that_fills_are_not_read(tmp_path):
    with pytest.raises(InputError, match="fills are not read"):
        bs.read_patterns(write_sheet(tmp_path / "a.xlsx", None, None, 3))


FLAT_LISTS = FLAT.tolist()


@pytest.mark.parametrize("cells", [FLAT_LISTS, list(FLAT * 1.0), GRIDS.tolist(), list(GRIDS)])
@pytest.mark.parametrize("options", [{}, {"index": False, "header": False}])
def test_a_list_in_each_cell_is_read_unless_csv_nests_or_wraps_it(tmp_path, options, cells):
    frame = pd.DataFrame({"name": NAMES, "pattern": cells})
    frame.to_json(tmp_path / "a.json")
    found = bs.read_patterns(tmp_path / "a.json")
    assert (found.names, found.labels, flat(found)) == (NAMES, None, FLAT.tolist())
    frame.to_csv(tmp_path / "a.csv", **options)
    if cells is FLAT_LISTS:
        found = bs.read_patterns(tmp_path / "a.csv")
        assert (found.names, found.labels, flat(found)) == (NAMES, None, FLAT_LISTS)
    else:
        with pytest.raises(InputError, match="a cell holds a grid or a wrapped list"):
            bs.read_patterns(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A, [1 -1 1]\nB, [1 1 -1]", ("A", "B")),
        ("[1 -1 1], # A\n[1 1 -1], # B", ("A", "B")),
        ("name,u1,u2,u3\n[a],1,0,1\n[b],1,1,0", ("[a]", "[b]")),
    ],
)
def test_brackets_beside_names_and_comments(tmp_path, text, names):
    (tmp_path / "a.txt").write_text(text)
    found = bs.read_patterns(tmp_path / "a.txt")
    assert (found.names, flat(found)) == (names, [[1, -1, 1], [1, 1, -1]])


def test_grids_side_by_side_with_every_cell_quoted(tmp_path):
    sheet = write_sheet(tmp_path / "a.xlsx", "x", None, 3)
    cells = pd.read_excel(sheet, header=None, engine="openpyxl")
    cells.to_csv(tmp_path / "a.csv", index=False, header=False, quoting=csv.QUOTE_ALL)
    assert np.array_equal(bs.read_patterns(tmp_path / "a.csv"), GRIDS)


@pytest.mark.parametrize(
    "line",
    ["s({0}) = {1}, t({0}) = {2}", "Pair {0}: x = {1}, y = {2}", "({1}, {2})"],
)
def test_pairs_with_a_comma_between_their_sides(tmp_path, line):
    pairs = enumerate(zip(X, Y, strict=True))
    lines = [line.format(at, tuple(x), tuple(y)) for at, (x, y) in pairs]
    (path := tmp_path / "a.txt").write_text("\n".join(lines))
    assert list(map(flat, bs.read_pairs(path))) == [X, Y]
    assert flat(imported(path).changes["pairs"].y.stack()) == Y
    with pytest.raises(InputError, match="pairs"):
        bs.read_patterns(path)


@pytest.mark.parametrize("array", [FLAT[..., None], FLAT[:, None], FLAT.T[:, None]])
def test_a_stack_of_vectors_in_a_matlab_file(tmp_path, array):
    savemat(tmp_path / "a.mat", {"P": array})
    assert flat(bs.read_patterns(tmp_path / "a.mat")) == FLAT.tolist()


def test_letters_in_untitled_columns_are_offered_first(tmp_path):
    np.savetxt(path := tmp_path / "a.txt", FLAT.T)
    assert offers(path)[0] == FLAT.tolist()
    assert np.array_equal(imported(path).changes["pairs"].x.stack(), GRIDS)


def test_columns_are_offered_where_no_reading_gives_letters(tmp_path):
    bold = FLAT.copy()
    bold[:, [6, 11]] = 1
    np.savetxt(path := tmp_path / "a.txt", bold.T)
    assert bold.tolist() in offers(path)


def test_the_dialog_finds_pairs_in_columns(tmp_path):
    savemat(tmp_path / "a.mat", {"X": np.transpose(X), "Y": np.transpose(Y)})
    pairs = imported(tmp_path / "a.mat").changes["pairs"]
    assert [flat(pairs.x.stack()), flat(pairs.y.stack())] == [X, Y]


@pytest.mark.parametrize(
    "printed", [GRIDS > 0, list(GRIDS), list(GRIDS.astype(np.int8)), [list(it) for it in FLAT]]
)
def test_what_python_prints(tmp_path, printed):
    (tmp_path / "a.txt").write_text(str(printed))
    assert flat(bs.read_patterns(tmp_path / "a.txt")) == FLAT.tolist()


def test_a_dictionary_or_an_archive_is_refused_by_name(tmp_path):
    letters = dict(zip(NAMES, GRIDS.tolist(), strict=True))
    (tmp_path / "a.txt").write_text(str(letters))
    np.save(tmp_path / "a.npy", letters)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "1,0\n0,1\n")
    for ending, cause in {"txt": "json.dump", "npy": "pickle.*np.savez", "zip": "unzip"}.items():
        with pytest.raises(InputError, match=cause):
            bs.read_patterns(tmp_path / f"a.{ending}")


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("title", ["", "inf"])
@pytest.mark.parametrize("column", [0, 7, 24])
def test_a_column_that_lost_its_title_is_never_dropped(tmp_path, column, title, index):
    pd.DataFrame(FLAT).rename(columns={column: title}).to_csv(tmp_path / "a.csv", index=index)
    with pytest.raises(InputError, match=r"line [12]"):
        bs.read_patterns(tmp_path / "a.csv")


@pytest.mark.filterwarnings("ignore:.*not for a unit")
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("values", [FLAT[0], FLAT[0].clip(0)])
def test_a_series_is_offered_without_its_header(tmp_path, values, index):
    pd.Series(values).to_csv(tmp_path / "a.csv", index=index)
    assert offers(tmp_path / "a.csv")[0] == [FLAT[0].tolist()]


@pytest.mark.filterwarnings("ignore:.*not for a unit")
def test_a_column_of_bits_that_starts_with_0_is_offered_with_and_without_it(tmp_path):
    bits = np.random.default_rng(0).integers(2, size=22)
    pd.Series(bits).to_csv(tmp_path / "a.csv", index=False)
    signs = (2 * bits - 1).tolist()
    assert offers(tmp_path / "a.csv")[:2] == [[[-1, *signs]], [signs]]


@pytest.mark.filterwarnings("ignore:The pictures were")
def test_a_lone_picture_is_read_again_at_the_size_of_its_folder(tmp_path):
    for strokes, side in {"A": 40, "L": 60}.items():
        Image.fromarray(pen_drawing(side, strokes=strokes)).save(tmp_path / f"{strokes}.png")
    stored = bs.read_patterns(tmp_path)
    assert np.array_equal(bs.read_patterns(tmp_path / "A.png").reread(stored.scale), stored[:1])


def test_a_stated_shape_is_kept(tmp_path):
    np.savez(tmp_path / "flat.npz", letters=FLAT, names=NAMES, shape=GRIDS.shape[1:])
    assert np.array_equal(bs.read_patterns(tmp_path / "flat.npz"), GRIDS)


def test_two_lists_on_a_line_are_a_pair(tmp_path):
    (path := tmp_path / "p.txt").write_text(
        "".join(f"{x}, {y}\n" for x, y in zip(X, Y, strict=True))
    )
    assert [flat(side) for side in bs.read_pairs(path)] == [X, Y]


@pytest.mark.parametrize("form", ["ruled titles", "lists of strings"])
def test_typed_letters_keep_their_names(tmp_path, form):
    lines = []
    for name, grid in zip(NAMES, GRIDS > 0, strict=True):
        if form == "ruled titles":
            lines += [
                f"=== Letter {name} (7x5) ===",
                *(" ".join(map(str, it * 1)) for it in grid),
                "",
            ]
        else:
            lines += [
                f"{name} = [",
                *(f"    {''.join(np.where(it, '#', '.'))!r}," for it in grid),
                "]",
            ]
    (path := tmp_path / "letters.txt").write_text("\n".join(lines))
    read = bs.read_patterns(path)
    assert np.array_equal(read, GRIDS)
    assert all(name in found for name, found in zip(NAMES, read.names, strict=True))


def test_blanks_for_off_under_a_header_are_named(tmp_path):
    (path := tmp_path / "blank.csv").write_text("name,a,b,c,d\nA,1,,1,\nB,,1,,1\n")
    with pytest.raises(InputError, match="empty"):
        bs.read_patterns(path)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            pd.concat(dict(zip(NAMES, map(pd.DataFrame, GRIDS), strict=True))).to_csv(),
            "blocks of 5",
        ),
        (
            "".join(
                f"Row {at % 5 + 1}: {' '.join(map(str, row))}\n"
                for at, row in enumerate(GRIDS.reshape(-1, 5))
            ),
            "blocks of 5",
        ),
        (pd.DataFrame(FLAT).to_string(max_cols=10), "cut short"),
        (
            "".join(f"{name}\n{pd.DataFrame(it)}\n" for name, it in zip(NAMES, GRIDS, strict=True)),
            "delete any headers and row numbers",
        ),
    ],
    ids=["two indices", "numbered rows", "cut short", "printed frames"],
)
def test_numbered_rows_and_printouts_are_refused_by_name(tmp_path, text, named):
    (path := tmp_path / "letters.txt").write_text(text)
    with pytest.raises(InputError, match=named):
        bs.read_patterns(path)


def test_pasted_spaces_square_digits_and_numbered_json_pairs(tmp_path):
    (path := tmp_path / "web.txt").write_text(
        "\n".join("\xa0".join(map(str, x)) for x in X), "utf-8"
    )
    assert flat(bs.read_patterns(path)) == X
    savemat(tmp_path / "digits.mat", {"P": load_digits().images[:20]})
    assert bs.read_patterns(tmp_path / "digits.mat").values.shape == (20, 8, 8)
    pd.DataFrame({"input": X, "target": Y}).to_json(tmp_path / "pairs.json")
    assert [flat(side) for side in bs.read_pairs(tmp_path / "pairs.json")] == [X, Y]


def test_a_printed_frame_with_a_letter_in_each_column_is_offered_so(tmp_path):
    (path := tmp_path / "frame.txt").write_text(pd.DataFrame(FLAT.T, columns=NAMES).to_string())
    assert FLAT.tolist() in offers(path)
