"""Names and labels stay with their patterns, and no unit becomes one."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import bamstudio as bs
from bamstudio.core.errors import PatternWarning
from bamstudio.patterns.reading import ReadOptions, read_sides

NAMES, LABELS = ("cat", "dog", "owl"), ("0", "1", "0")
X = [[1, -1, 1, -1, 1, -1], [1, 1, 1, -1, -1, -1], [-1, 1, 1, -1, 1, 1]]
Y = [[1, 1, -1], [1, -1, 1], [-1, 1, 1]]
TRIPLES = list(zip(NAMES, X, Y, strict=True))
FRAME = pd.DataFrame(X).add_prefix("px").assign(name=NAMES, label=[0, 1, 0])


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def flat(patterns):
    return patterns.values.reshape(len(patterns), -1).tolist()


def lines(form, between=" "):
    rows = (between.join(map(str, it)) for it in X)
    return "".join(form.format(it, n=at + 1, name=NAMES[at]) + "\n" for at, it in enumerate(rows))


@pytest.mark.parametrize("header", ["", "u1 u2 u3 u4 u5 u6", "1 2 3 4 5 6", "a b c d e f"])
@pytest.mark.parametrize("between", [" ", ",", "\t", ", "])
@pytest.mark.parametrize("end", [";", " ;", ",", ";;"])
def test_a_mark_may_end_each_row(saved, header, between, end):
    text = header.replace(" ", between) + "\n" + lines("{}" + end, between)
    for own in (text, text.rstrip(end + "\n")):
        found = bs.read_patterns(saved(own))
        assert (flat(found), found.labels) == (X, None)


@pytest.mark.parametrize("header", ["u1,u2,u3,u4", "1,2,3,4", "r1c1,r1c2,r2c1,r2c2"])
@pytest.mark.parametrize("rows", ["1,0,1,O\n1,1,0,l\n0,1,1,l", "O,1,0,1\nl,1,1,0\n1,0,1,1"])
def test_typos_under_a_unit_title_are_refused(saved, header, rows):
    with pytest.raises(bs.InputError, match="“O” is not a number"):
        bs.read_patterns(saved(f"{header}\n{rows}\n"))


def test_titles_that_pandas_gives_every_column_may_stand_over_names(saved):
    frame = pd.DataFrame([[name, *x] for name, x, _ in TRIPLES])
    texts = {"a.csv": frame.to_csv(index=False), "a.json": frame.to_json(orient="records")}
    for name, text in texts.items():
        found = bs.read_patterns(saved(text, name))
        assert (flat(found), found.names) == (X, NAMES)


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(
    "form",
    [
        "X = {}\nY = {}\n",
        "inputs = {}\n\noutputs = {}\n",
        "import numpy as np\nX = np.array({})\nY = np.array({})\n",
        "X = np.array({}, dtype=int)\nY = np.array({}, dtype=int)\n",
        "A = torch.tensor({})\nB = torch.tensor({})\n",
        "X = {};\nY = {};\n",
        "X:\n{}\nY:\n{}\n",
        "X = {}; Y = {}\n",
    ],
)
def test_each_side_may_be_one_line(saved, form, count):
    xs, ys = bs.read_pairs(saved(form.format(X[:count], Y[:count])))
    assert (flat(xs), flat(ys)) == (X[:count], Y[:count])


@pytest.mark.parametrize(
    "text",
    ["X = [[1, 0, 1], [1, 0]]\nY = [[1, 0], [0, 1]]\n", f"P = {X}\nQ = {Y}\n", f"{X}\n{Y}\n"],
)
def test_reading_pairs_never_advises_reading_pairs(saved, text):
    with pytest.raises(bs.InputError) as raised:
        bs.read_pairs(saved(text))
    assert "read_pairs" not in str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        [{"name": name, "input": x, "output": y} for name, x, y in TRIPLES],
        {"pairs": [{"id": name, "x": x, "y": y} for name, x, y in TRIPLES]},
        {name: {"x": x, "y": y} for name, x, y in TRIPLES},
        {"names": NAMES, "inputs": X, "targets": Y},
        TRIPLES,
        {name: [x, y] for name, x, y in TRIPLES},
        {"x": dict(zip(NAMES, X, strict=True)), "y": dict(zip(NAMES[::-1], Y[::-1], strict=True))},
        [{"letter": name, "x": x, "y": y} for name, x, y in TRIPLES],
    ],
)
def test_pairs_in_json_keep_their_names(saved, content):
    xs, ys = bs.read_pairs(saved(json.dumps(content), "pairs.json"))
    assert (flat(xs), flat(ys), xs.names, ys.names) == (X, Y, NAMES, NAMES)


def test_pairs_in_arrays_and_tables_keep_their_names(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, Y=Y, names=NAMES)
    np.savez(tmp_path / "b.npz", X=X, Y=Y, x_names=NAMES, y_names=list("abc"))
    savemat(tmp_path / "c.mat", {"X": X, "Y": Y, "names": np.array(NAMES, object)})
    table = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(Y).add_prefix("y"))
    table.assign(name=NAMES).to_csv(tmp_path / "d.csv")
    for path in tmp_path.iterdir():
        xs, ys = bs.read_pairs(path)
        assert (flat(xs), flat(ys), xs.names) == (X, Y, NAMES)
        assert ys.names == (tuple("abc") if path.stem == "b" else NAMES)


def test_sheets_are_paired_by_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        pd.DataFrame(X, NAMES).to_excel(book, sheet_name="X")
        pd.DataFrame(Y, NAMES).iloc[[1, 2, 0]].to_excel(book, sheet_name="Y")
    with pytest.warns(PatternWarning, match="paired by name"):
        xs, ys = bs.read_pairs(tmp_path / "two.xlsx")
    assert (flat(xs), flat(ys), ys.names) == (X, Y, NAMES)


@pytest.mark.parametrize("layout", ["columns", "rows"])
def test_files_of_one_vector_are_named_by_file(tmp_path, layout):
    for name, x, _ in TRIPLES:
        pd.DataFrame(x if layout == "columns" else [x]).to_csv(tmp_path / f"{name}.csv")
    found = bs.read_patterns(tmp_path, layout=layout)
    assert (flat(found), found.names) == (X, NAMES)


@pytest.mark.parametrize("form", ["{},,\n{},,\n", "{},,\n,,\n{},,\n,,\n", "{},,\n{}"])
@pytest.mark.parametrize("above", ["", ",,\n"])
def test_spacer_rows_are_no_part_of_a_letter(saved, form, above):
    text = form.format(f"T,,\n{above}1,1,1\n,1,\n,1,\n", f"L,,\n{above}1,,\n1,,\n1,1,1\n")
    found = bs.read_patterns(saved(text, "letters.csv"))
    assert (found.values > 0).sum(axis=2).tolist() == [[3, 1, 1], [1, 1, 3]]


@pytest.mark.parametrize("levels", [["name", "label"], ["label", "name"]])
@pytest.mark.parametrize("way", ["text", "other titles", "split", "index", "columns"])
def test_an_index_of_two_levels_holds_names_and_labels(saved, levels, way):
    frame = FRAME.set_index(levels)
    if way == "other titles":
        frame = frame.rename_axis(index={"label": "kind"})
    is_text = way in ("text", "other titles")
    path = saved(frame.to_string()) if is_text else saved(frame.to_json(orient=way), "a.json")
    found = bs.read_patterns(path)
    assert (flat(found), found.names, found.labels) == (X, NAMES, LABELS)


def test_ids_and_unnamed_arrays_are_kept(saved, tmp_path):
    records = [
        {"id": n, "label": it, "pixels": x} for n, it, x in zip(NAMES, LABELS, X, strict=True)
    ]
    np.savez(tmp_path / "all.npz", X, NAMES, [0, 1, 0])
    for path in (saved(json.dumps(records), "a.json"), tmp_path / "all.npz"):
        found = bs.read_patterns(path)
        assert (flat(found), found.names, found.labels) == (X, NAMES, LABELS)
    np.savez(tmp_path / "two.npz", X, [0, 1, 0])
    assert bs.read_patterns(tmp_path / "two.npz").labels == LABELS
    np.savez(tmp_path / "odd.npz", images=X, kinds=[0, 1, 0])
    with pytest.warns(PatternWarning, match="“kinds” was left out"):
        bs.read_patterns(tmp_path / "odd.npz")


@pytest.mark.parametrize(
    "form",
    [
        "${name}\n[1] {}\n",
        "[[{n}]]\n[1] {}\n",
        "{n} - {}",
        "{name} - {}",
        "{name} – {};",
        "{name}: {};",
    ],
)
def test_lists_with_names_or_numbers(saved, form):
    found = bs.read_patterns(saved(lines(form)))
    assert (flat(found), found.labels) == (X, None)
    assert (found.names == NAMES) == ("name" in form)


@pytest.mark.parametrize("form", ["{n},{}", "{name},{}", "{},{n}"])
def test_floats_in_one_cell(saved, form):
    assert flat(bs.read_patterns(saved("one,two\n" + lines(form, ".0 ")))) == X


def test_pairs_on_one_line_and_beside_other_matrices(saved):
    xs, ys = bs.read_pairs(saved(f"pairs = {list(zip(X, Y, strict=True))}\n"))
    assert (flat(xs), flat(ys)) == (X, Y)
    with pytest.warns(PatternWarning, match="neither side"):
        xs, ys = bs.read_pairs(saved(f"X = {X}\nY = {Y}\nW = {Y}\n"))
    assert (flat(xs), flat(ys)) == (X, Y)
    with pytest.raises(bs.InputError, match="does not hold both sides"):
        bs.read_pairs(saved(f"P = {X}\nQ = {X}\n"))


def test_blocks_with_names_in_another_order_get_a_warning(saved):
    rows = lines("{name} {}").splitlines(keepends=True)
    with pytest.warns(PatternWarning, match="in order, not by name"):
        bs.read_pairs(saved("".join(["X\n", *rows, "Y\n", *rows[::-1]])))


def test_no_unit_becomes_a_label_and_no_label_a_unit(saved):
    with pytest.raises(bs.InputError, match="mixes a value with other text"):
        bs.read_patterns(saved("a b c d e f\n" + lines("{}]")))
    frame = FRAME.set_index(["name", "label"])
    assert flat(bs.read_patterns(saved(frame.rename_axis([None, None]).to_string()))) == X
    assert bs.read_patterns(saved(frame.droplevel(0).to_string())).labels == LABELS
    assert flat(bs.read_patterns(saved(lines("{}; % {name}")))) == X


@pytest.mark.parametrize(
    "text",
    [
        "T;;\nx;x;x\n;x;\n;x;\n;;\nL;;\nx;;\nx;;\nx;x;x\n;;\n;;\n",
        "T  \n###\n # \n # \n   \nL  \n#  \n#  \n###\n   \n",
    ],
)
def test_other_spacers(saved, text):
    found = bs.read_patterns(saved(text))
    assert (found.values > 0).sum(axis=2).tolist() == [[3, 1, 1], [1, 1, 3]]
    assert found.names == ("T", "L")


def test_files_with_names_in_another_order_get_a_warning(saved):
    rows = lines("{name} {}").splitlines(keepends=True)
    x, y = saved("".join(rows), "x.txt"), saved("".join(rows[::-1]), "y.txt")
    with pytest.warns(PatternWarning, match="in order, not by name"):
        assert flat(read_sides(x, y, ReadOptions())[1]) == X[::-1]


@pytest.mark.parametrize("titles", [["label", "name"], [None, None]])
def test_a_merged_index_cell_labels_each_of_its_rows(tmp_path, titles):
    index = pd.MultiIndex.from_arrays([["pet", "pet", "wild"], NAMES], names=titles)
    pd.DataFrame(X, index).to_excel(tmp_path / "data.xlsx")
    found = bs.read_patterns(tmp_path / "data.xlsx")
    assert (flat(found), found.names, found.labels) == (X, NAMES, ("pet", "pet", "wild"))


@pytest.mark.parametrize("form", ["names = {2}\nX = {0}\nY = {1}", "X = {0}\nY = {1}\nnames={2};"])
def test_a_list_of_names_names_the_pairs(saved, form):
    xs, ys = bs.read_pairs(saved(form.format(X, Y, list(NAMES))))
    assert (flat(xs), flat(ys), xs.names, ys.names) == (X, Y, NAMES, NAMES)
    with pytest.raises(bs.InputError, match="2 names for 3 patterns"):
        bs.read_pairs(saved(form.format(X, Y, list(NAMES[:2]))))


@pytest.mark.parametrize("field", [{"vector": X[0]}, {"grid": X}])
def test_a_lone_record_keeps_its_name(saved, field):
    found = bs.read_patterns(saved(json.dumps({"name": "A", "label": "v"} | field), "data.json"))
    assert (found.names, found.labels) == (("A",), ("v",))
    assert flat(found) == [np.ravel(*field.values()).tolist()]


def test_the_name_of_a_set_does_not_make_it_one_pattern(saved):
    assert flat(bs.read_patterns(saved(json.dumps({"name": "A", "patterns": X}), "a.json"))) == X


@pytest.mark.parametrize("form", ["{name} {} |", "{name} {} \\\\", "| {name} | {} |"])
def test_a_constant_mark_is_no_name_or_label(saved, form):
    found = bs.read_patterns(saved(lines(form)))
    assert (flat(found), found.names, found.labels) == (X, NAMES, None)


def test_a_mark_is_a_label_only_if_titled_or_varied(saved):
    assert bs.read_patterns(saved("cat - 1 0 1\n")).labels is None
    assert bs.read_patterns(saved("1,0,1,+\n0,1,1,-\n")).labels == ("+", "-")
    assert bs.read_patterns(saved("u1,u2,label\n1,0,+\n0,1,+\n")).labels == ("+", "+")


def test_a_zero_before_one_grey_digit_is_not_silently_a_unit(saved):
    ring = np.outer([6, 12, 16, 16, 16, 16, 12, 6], [0, 0.5, 1, 1, 1, 1, 0.5, 0]).astype(int)
    ring[2:6, 3:5] = 0
    path = saved(",".join(map(str, [0, *ring.ravel()])), "data.csv")
    with pytest.raises(bs.InputError, match="rows=8, columns=8"):
        bs.read_patterns(path)
    with pytest.warns(PatternWarning, match="column 1"):
        assert np.allclose(bs.read_patterns(path, rows=8, columns=8).values, ring / 8 - 1)
