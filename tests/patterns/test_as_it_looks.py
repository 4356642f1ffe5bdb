"""Tables and arrays arrive as they look, or give an error whose options work."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.cli import main
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.reading import ReadOptions, find_patterns
from tests.patterns.files import LETTERS, F, picture_bytes, read_pasted
from tests.patterns.test_layouts import workbook
from tests.patterns.test_literal import hinted
from tests.patterns.test_pairs import X, Y, flat, recall

TALL = np.array([F, F[::-1], F[:, ::-1], F[::-1, ::-1]]).astype(int)
NAMES = tuple("FLPJ")


def written(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    return [folder / f"{name}.csv" for name in texts]


def offered(path):
    """The patterns that each set of options in the file's error gives."""
    with pytest.raises(bs.InputError, match="ways") as refusal:
        bs.read_patterns(path)
    return [bs.read_patterns(path, **options) for options in hinted(refusal.value)]


@pytest.mark.parametrize(
    ("stored", "cue", "other", "pair"),
    [
        ("1,1,1,1,1,-1\n1,-1,-1,-1,-1,1", "1,1,0,0,0,0", "1,1,1,1,1,-1", "x 2"),
        ("200,255,180\n0,9,40", "1,1,1", "200,255,180", "x 2"),
        ("0.1,0,-0.1\n-1,-0.9,-1", "0,0,0", "0.5,0.5,0.5", "x 1"),
        ("1,0.9,1\n0,0.1,0", "1,1,1", "-1,-1,-1", "x 1"),
    ],
)
def test_other_cues_have_no_say(tmp_path, capsys, stored, cue, other, pair):
    x, y, *cues = written(tmp_path, x=stored, y="1,0\n0,1", alone=cue, both=f"{cue}\n{other}")
    alone, among = (recall(capsys, x, y, path)[0] | {"cue": ""} for path in cues)
    assert alone == among and alone["pair"].startswith(pair)


def test_a_vector_with_one_value_a_line(tmp_path, capsys):
    x, y = written(tmp_path, x="1,-1,1\n-1,1,1", y="1\n0")
    np.savetxt(path := tmp_path / "cue.txt", [-1, 1, 1])
    assert [it["x"] for it in recall(capsys, x, y, path)] == [[[-1, 1, 1]]]
    assert flat(offered(path)[0]) == [[-1, 1, 1]]


@pytest.mark.parametrize(
    "stack",
    [digit_sample().values[::80], np.pad(LETTERS, [(0,), (3,), (3,)], constant_values=-1)],
    ids=["digits", "thin letters"],
)
def test_the_count_may_be_at_either_end(tmp_path, stack):
    for name, array in {"first": stack, "last": stack.transpose(1, 2, 0)}.items():
        np.save(tmp_path / f"{name}.npy", array)
        savemat(tmp_path / f"{name}.mat", {"images": array})
    for path in tmp_path.iterdir():
        try:
            found = bs.read_patterns(path)
        except bs.InputError:
            assert path.name != "first.npy"
            found, literal = offered(path)
            assert len(literal) != len(stack)
        np.testing.assert_allclose(found.values, stack, atol=1e-6)


@pytest.mark.parametrize("count", [5, 8, 9, 10, 12])
def test_a_stack_of_small_digits_is_never_cut_along_the_wrong_axis(tmp_path, count):
    digits = load_digits().images[:count]
    for stack in (digits, digits.transpose(1, 2, 0)):
        savemat(tmp_path / "a.mat", {"P": stack})
        np.testing.assert_allclose(bs.read_patterns(tmp_path / "a.mat"), digits / 8 - 1)
    np.save(tmp_path / "a.npy", digits.transpose(1, 2, 0))
    np.testing.assert_allclose(offered(tmp_path / "a.npy")[0], digits / 8 - 1)


@pytest.mark.parametrize("count", [3, 4, 5, 6])
@pytest.mark.parametrize("kind", ["grey digits", "bits", "narrow digits"])
def test_a_small_oblong_stack_is_read_right_or_offered(tmp_path, kind, count):
    narrow = ["111101101101111", "111001111100111", "111001111001111", "101101111001001"]
    narrow += ["111100111001111", "111001001001001"]
    digits = load_digits().images[:count, :, 1:7] / 16
    stack = {"grey digits": digits, "bits": 1.0 * (digits > 0.5)}.get(kind)
    if stack is None:
        stack = np.array(list(map(list, narrow[:count])), float).reshape(-1, 5, 3)
    for name, array in {"first": stack, "last": stack.transpose(1, 2, 0)}.items():
        np.save(tmp_path / f"{name}.npy", array)
        savemat(tmp_path / f"{name}.mat", {"P": array})
    for path in tmp_path.iterdir():
        try:
            readings = [bs.read_patterns(path)]
        except bs.InputError:
            readings = offered(path)
        assert any(np.array_equal(it, 2 * stack - 1) for it in readings), path.name


def test_random_stacks_count_first(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(100):
        shape = rng.choice([2, 5, 8, 20]), *rng.choice([5, 7, 8, 12], 2)
        np.save(tmp_path / "a.npy", stack := rng.random(shape) < rng.choice([0.1, 0.5]))
        assert np.array_equal(bs.read_patterns(tmp_path / "a.npy").values > 0, stack)


def test_sorted_measurements_stay_rows(tmp_path):
    pd.DataFrame(np.linspace([0, 1], [1, 0], 150), columns=["a", "b"]).to_csv(tmp_path / "a.csv")
    assert len(bs.read_patterns(tmp_path / "a.csv")) == 150


def test_a_pattern_under_each_title_is_offered(tmp_path):
    frame = pd.DataFrame(TALL.reshape(4, -1), NAMES)
    frame.to_json(tmp_path / "a.json", orient="index")
    frame.T.to_csv(tmp_path / "a.csv", index=False)
    for path in tmp_path.iterdir():
        by_column, by_row = offered(path)
        assert (flat(by_column), by_column.names, len(by_row)) == (frame.values.tolist(), NAMES, 30)


@pytest.mark.parametrize(("on", "off"), [(1, 0), (1, -1), ("x", None)])
def test_letters_laid_out_over_a_sheet(tmp_path, on, off):
    grids = np.where(TALL > 0, np.array(on, object), off).tolist()
    abreast = [[cell for grid in grids for cell in (*grid[at], None)] for at in range(6)]
    heading = [cell for name in NAMES for cell in (name, *[None] * 5)]
    at_left = []
    for name, (top, *rest) in zip(NAMES, grids, strict=True):
        at_left += [[name, *top], *([None, *row] for row in rest), []]
    for rows in ([heading, *abreast], at_left):
        found = bs.read_patterns(workbook(tmp_path / "a.xlsx", {"A": rows}, 1))
        assert np.array_equal(found, TALL) and found.names == NAMES


@pytest.mark.parametrize("rows", [[], [["F", None, "L"]]])
def test_a_sheet_without_values_says_that_fills_are_not_read(tmp_path, rows):
    with pytest.raises(bs.InputError, match="cell fills are not read"):
        bs.read_patterns(workbook(tmp_path / "a.xlsx", {"A": rows}))


def test_printouts():
    assert np.array_equal(read_pasted(str(TALL.tolist())), TALL)
    assert flat(read_pasted(str(TALL.reshape(4, -1) * 1.0))) == TALL.reshape(4, -1).tolist()
    assert flat(read_pasted("a = [1 0 1]\n# [1, 2, ..., 9]\nb = [0 1 1]")) == X
    assert flat(read_pasted("WAHR;FALSCH;WAHR\nFAUX;VRAI;VERDADERO")) == X


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((str(np.eye(*it, dtype=int)), "cut short") for it in [(5, 1024), (2000, 3), (40, 40)]),
        (repr(np.ones(2000)), "“...”"),
        ("letter,row,col,value\nF,0,0,1\nF,0,2,1", "one cell a line"),
        ("10%,20%\n30%,40%", "“10%” on line 1 is not a number"),
        ("Input,,,Output\n1,0,1,1,0\n0,1,1,0,0", "holds both sides"),
        ("X,,,,Y\n1,0,1,,1,0\n0,1,1,,0,0", "holds both sides"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(bs.InputError, match=cause):
        read_pasted(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", ",X,X,X,Y,Y\n,0,1,2,a,b\np,1,0,1,1,0\nq,0,1,1,0,0"),
        ("a.txt", "X\n1 0 1\n0 1 1\n\nY\n1 0\n0 0"),
        ("a.json", json.dumps(list(zip(X, Y, strict=True)))),
    ],
)
def test_more_ways_to_write_pairs(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(map(flat, bs.read_pairs(tmp_path / name))) == [X, Y]


def test_pairs_in_columns_name_the_layout(tmp_path):
    savemat(path := tmp_path / "a.mat", {"X": np.transpose(X), "Y": np.transpose(Y)})
    with pytest.raises(bs.InputError, match="layout='columns'"):
        bs.read_pairs(path)
    assert list(map(flat, bs.read_pairs(path, layout="columns"))) == [X, Y]


@pytest.mark.parametrize("option", [{"threshold": 0.5}, {"crop": True}, {"layout": "grid"}])
def test_an_option_with_no_effect_is_refused(tmp_path, option):
    (path := tmp_path / "a.png").write_bytes(picture_bytes(255 * (F < 0)))
    with pytest.raises(bs.InputError, match=f"“{min(option)}” has no effect"):
        bs.read_patterns(path, **option)
    assert np.array_equal(find_patterns((path,), ReadOptions(**option)), [F])  # as the dialog reads


def test_commands_refuse_an_idle_threshold(tmp_path):
    [path] = map(str, written(tmp_path, x="1,0,1\n0,1,1"))
    for command in (["recall", path, path, path], ["sweep", "--x", path], ["sweep"]):
        with pytest.raises(SystemExit) as stopped:
            main([*command, "--threshold", "0.5"])
        assert "has no effect" in stopped.value.code


def test_an_empty_middle_column_is_paper(tmp_path):
    rng = np.random.default_rng(0)
    for density in np.linspace(0.1, 1, 20):
        half = rng.integers(3, 6)
        ink = rng.random((rng.integers(4, 9), 2 * half + 1)) < density
        ink[:, 0], ink[-1], ink[:, half] = True, True, False
        path = workbook(tmp_path / "a.xlsx", {"A": np.where(ink, "x", None).tolist()})
        assert np.array_equal(bs.read_patterns(path).values > 0, [ink])


@pytest.mark.parametrize(("off", "count"), [(0, 2), (None, 4)])
def test_unnamed_grids_are_parted_beyond_chance(tmp_path, off, count):
    grids = np.where(LETTERS[:count] > 0, 1, off).tolist()
    rows = [[cell for grid in grids for cell in (*grid[at], None)] for at in range(5)]
    with pytest.warns(UserWarning, match="side by side"):
        found = bs.read_patterns(workbook(tmp_path / "a.xlsx", {"A": rows}))
    assert np.array_equal(found, LETTERS[:count])


@pytest.mark.parametrize("text", ["file,label\n0.png,0\n1.png,1", "0\n0\n1\n1"])
def test_labels_beside_class_folders_are_passed_over(tmp_path, text):
    for at, grid in enumerate(TALL):
        (folder := tmp_path / "ab"[at // 2]).mkdir(exist_ok=True)
        (folder / f"{at}.png").write_bytes(picture_bytes(255 * (grid < 0)))
    written(tmp_path, labels=text)
    with pytest.warns(UserWarning, match="passed over labels.csv"):
        found = bs.read_patterns(tmp_path)
    assert np.array_equal(found, TALL) and found.labels == tuple("aabb")
