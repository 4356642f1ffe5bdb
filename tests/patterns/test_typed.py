import json
import zipfile

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat
from scipy.sparse import coo_array

from bamstudio.core.errors import InputError
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.formats import source
from bamstudio.patterns.reading import ReadOptions, read_patterns
from tests.patterns.files import LETTERS, F, drawing, read_pasted


@pytest.mark.filterwarnings("ignore:.*(one-hot labels|sums up the others)")
def test_files_as_courses_and_data_sets_keep_them(shared):
    folder = shared / "cases/typed"
    cases = json.loads((folder / "expected.json").read_text("utf-8"))
    assert len(cases) >= 17
    for name, case in cases.items():
        found = read_patterns(folder / name, **case.get("options", {}))
        assert ["/".join(drawing(grid)) for grid in found.values] == case["patterns"], name
        for kind in ("names", "labels"):
            assert kind not in case or list(getattr(found, kind)) == case[kind], name


def grids(text, **options):
    return ["/".join(drawing(it)) for it in read_pasted(text, ReadOptions(**options)).values]


@pytest.mark.parametrize(
    "text",
    [
        "1 -1 1 -1\n1 1 -1 -1",
        "[1, -1, 1, -1]\n[1, 1, -1, -1]",
        "(1, −1, 1, −1)ᵀ\n(1, 1, −1, −1)ᵀ",
        "+ - + -\n+ + - -",
        "+-+-\n++--",
        "1010\n1100",
        "a: + - + -\nb: + + - -",
        "x1 = [1 -1 1 -1]';\nx2 = [1 1 -1 -1]';",
        "a = [1; -1; 1; -1]\nb = [1; 1; -1; -1]",
        "```\n1 0 1 0\n1 1 0 0\n```",
        '{"patterns": [["1", "-1", "1", "-1"], ["1", "1", "-1", "-1"]]}',
        "X = [1 0 1 0; 1 1 0 0];",
        "[[ 1 -1  1 -1]\n [ 1  1 -1 -1]]",
        "X = np.array([[1, 0, 1, 0],\n              [1, 1, 0, 0]])",
        "[1, -1, 1, -1]\n1100",
        '{"a": [1, 0, 1, 0], "b": [1, 1, 0, 0]}',
    ],
)
def test_vectors_as_people_paste_them(text):
    assert grids(text, rows=1) == ["#.#.", "##.."]


@pytest.mark.parametrize(
    "text",
    [
        "#\n###\n#\n--\n   \n # \n# #\n",
        "#..\n###\n#\n\n...\n.#\n#.#\n",
        "a\n*\n***\n*\nb\n\n *\n* *\n",
        '"x__",\n"xxx",\n"x__",\n\n"___",\n"_x_",\n"x_x",\n',
        "⬛⬜⬜\n⬛⬛⬛\n⬛⬜⬜\n\n⬜⬜⬜\n⬜⬛⬜\n⬛⬜⬛\n",
        "x;;\nx;x;x\nx;;\nB;;\n;;\n;x;\nx;;x\n",
        "A    B\nx..  ...\nxxx  .x.\nx..  x.x\n",
        "# . .   . . .\n# # #   . # .\n# . .   # . #\n",
        "3x3\n1 0 0\n1 1 1\n1 0 0\n0 0 0\n0 1 0\n1 0 1\n",
        "Pattern 1\n1 0 0\n1 1 1\n1 0 0\nPattern 2\n0 0 0\n0 1 0\n1 0 1\n",
        "[[[1, 0, 0], [1, 1, 1], [1, 0, 0]],\n [[0, 0, 0], [0, 1, 0], [1, 0, 1]]]",
        "A = [1 0 0\n     1 1 1\n     1 0 0];\nB = [0 0 0\n     0 1 0\n     1 0 1];\n",
    ],
)
def test_a_blank_row_belongs_to_its_picture(text):
    assert grids(text) == ["#../###/#..", ".../.#./#.#"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("XXX\nX..\nXXX\n\nXXX\nXo.\nX..\n", "line 6: “Xo.” is not a row of X"),
        ("* *\n***\n* *\n\n*\n***\n", "line 5: this drawing has 2 rows"),
        ("A\nX.X\nXXX\nX.X\nB\n", "line 5: no drawing follows “B”"),
        ("+ - +\n+ + - -\n+ - - +\n", "line 1: 3 cells"),
        ('{"A": [[1, 0], [1]]}', "“A”: its lists differ in length"),
        ('{"A": [1, 0,]}', "line 1, column 1[23]: this is not valid JSON"),
    ],
)
def test_slips_are_refused_by_place(text, message):
    with pytest.raises(InputError, match=message):
        read_pasted(text)


def test_one_long_row_that_is_a_picture_still_shrinks():
    digit = np.sign(digit_sample().values[0]).astype(int)
    found = read_pasted(",".join(map(str, digit.ravel())), ReadOptions(rows=14, columns=14))
    np.testing.assert_allclose(found.values, [digit.reshape(14, 2, 14, 2).mean(axis=(1, 3))])


def test_stray_spaces_are_no_margin_unless_the_width_says_so():
    text = "**  \n*   \n*   \n**  \n"
    assert grids(text) == ["##/#./#./##"]
    assert grids(text, rows=4, columns=4) == ["##../#.../#.../##.."]


def test_letters_that_end_in_one_cell_are_not_one_hot():
    stems = ["#####/..#../..#../..#../..#../..#..", "####./#...#/####./#..../#..../#...."] * 4
    text = "\n".join(",".join(str(int(it == "#")) for it in stem if it != "/") for stem in stems)
    assert read_pasted(text).values.shape == (8, 1, 30)


def test_array_picks_one_and_its_labels(tmp_path):
    path = tmp_path / "set.npz"
    np.savez(path, x_train=LETTERS[:4], y_train=np.eye(4), x_test=LETTERS[4:], y_test=[7, 8])
    with pytest.raises(InputError, match=r"several arrays \(“x_train”.*option “array”"):
        read_patterns(path)
    assert read_patterns(path, array="x_train").labels == ("0", "1", "2", "3")
    assert read_patterns(path, array="x_test").labels == ("7", "8")
    with pytest.raises(InputError, match="no array called “fea”, only “x_train”"):
        read_patterns(path, array="fea")
    with pytest.raises(InputError, match="no arrays or sheets to choose from"):
        read_pasted("1,0,1", ReadOptions(array="fea"))


def test_an_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{''.join(map(cell, it))}</table:table-row>" for it in F)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="F">{rows}</table:table>')
    np.testing.assert_array_equal(read_patterns(tmp_path / "a.ods", layout="grid").values, [F])


def test_containers_are_measured_before_they_are_unpacked(tmp_path, monkeypatch):
    savemat(tmp_path / "a.mat", {"fea": coo_array((10**5, 10**4))})
    with pytest.raises(InputError, match=r"a\.mat: .*past the limit"):
        read_patterns(tmp_path / "a.mat")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match=r"far\.xlsx.*past the limit"):
        read_patterns(tmp_path / "far.xlsx")
    monkeypatch.setattr(source, "MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(2**21))
    with pytest.raises(InputError, match="past the limit of 1 MiB"):
        read_patterns(tmp_path / "a.xlsx")


@pytest.mark.parametrize("ending", [".xlsx", ".xls", ".ods", ".mat", ".json"])
def test_a_file_that_is_no_such_container_is_named(tmp_path, ending):
    (tmp_path / f"a{ending}").write_text("just some words " * 20)
    with pytest.raises(InputError, match=f"a{ending}.*this is not"):
        read_patterns(tmp_path / f"a{ending}")
