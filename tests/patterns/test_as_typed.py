"""Vectors, tables and pictures that are easily mistaken for something else."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter
from sklearn.datasets import load_digits

import bamstudio as bs
from bamstudio.core.errors import InputError
from tests.patterns.files import LETTERS, pen_drawing, read_pasted

pytestmark = pytest.mark.filterwarnings("ignore:.*was taken for")
BITS = np.array([[1, 0, 1, 1, 0, 0], [0, 1, 1, 0, 1, 0], [1, 1, 0, 0, 0, 1], [0, 0, 1, 1, 1, 1]])
SIGNS = 2 * BITS - 1
FLAT = LETTERS.reshape(6, -1)
DIGITS = load_digits().images[:20] / 8 - 1
GREYS = ((DIGITS + 1) * 8).round().astype(int).reshape(len(DIGITS), -1)


def joined(row, between=" "):
    return between.join(map(str, row))


def written(folder, text, name="a.txt"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def typed(form, table, between=", "):
    lines = enumerate(zip("ABCD", table, strict=True), 1)
    return "\n".join(form.format(i=i, n=name, x=joined(row, between)) for i, (name, row) in lines)


def assert_holds(found, expected):
    assert len(found) == len(expected)
    np.testing.assert_allclose(found.values.reshape(expected.shape), expected, atol=0.01)


@pytest.mark.parametrize("table", [BITS, SIGNS])
@pytest.mark.parametrize("between", [", ", ",", " "])
@pytest.mark.parametrize(
    "form",
    [
        *("{i}. ({x})", "{i}) [{x}]", "({i}) ({x})", "- [{x}]", "Pattern {i} ({x})", "x{i}({x})"),
        *("x{i} <- c({x})", "x{i}=c({x})", "x{i} = <{x}>", "⟨{x}⟩", "{n}\t({x})", "{n} {{{x}}}"),
        *("x{i} = torch.tensor([{x}], dtype=torch.float32)", "tensor([{x}])", "{i}. {n} ({x})"),
        *("{i}. {x}", "{i}) {x}", "{n}: {x}", "{n} = {x}", "Pattern {i}: {x}"),
        *("const {n} = [{x}]; //c", "{n} -> ({x})", "x({i},:) = [{x}];"),
    ],
)
def test_typed_vectors_keep_every_unit(tmp_path, form, between, table):
    assert_holds(bs.read_patterns(written(tmp_path, typed(form, table, between))), SIGNS)


@pytest.mark.parametrize("table", [BITS, SIGNS])
def test_a_space_may_follow_the_name(tmp_path, table):
    assert_holds(bs.read_patterns(written(tmp_path, typed("{n} {x}", table, " "))), SIGNS)


@pytest.mark.parametrize("table", [BITS, SIGNS])
@pytest.mark.parametrize("form", ["{n} {x}", "P {i} is {x}"])
@pytest.mark.parametrize("between", [",", ", "])
def test_a_value_never_joins_a_name_or_a_class(tmp_path, form, between, table):
    with pytest.raises(InputError, match="mixes a value with other text"):
        bs.read_patterns(written(tmp_path, typed(form, table, between)))


@pytest.mark.parametrize("between", [" ", ",", ", ", "\t"])
def test_a_comment_after_the_values_is_left_out(between):
    text = typed("{x}  # {n} no. {i}", SIGNS, between)
    for found in map(read_pasted, (text, text.rpartition("#")[0])):
        assert_holds(found, SIGNS)
        assert found.labels is None


@pytest.mark.parametrize("form", ["{}:", "{} =", "% {}", "${}", "[{}]", "[:, :, {}] ="])
def test_a_grid_s_name_loses_its_punctuation(tmp_path, form):
    text = "".join(f"{form.format(it)}\n1 1 1\n1 0 0\n1 {at} 0\n\n" for at, it in enumerate("FL"))
    assert bs.read_patterns(written(tmp_path, text)).names == ("F", "L")


@pytest.mark.parametrize(
    "text",
    [
        "101 a\n011 b\n",
        "101,0\n011,1\n",
        "pattern,label\n101,a\n011,b\n",
        " 1-1 1\n-1 1 1\n",
        "1 - 1 1\n- 1 1 1\n",
        "x1 = [1 -1 1]; x2 = [-1 1 1];\n",
        "x1 = [1, -1, 1]  # cat\nx2 = np.array([-1, 1, 1])  # a dog\n",
        "x1 = [1 -1 1];\r\nx2 = [-1 1 1];  % second\r\n",
        "$x_1 = (1, -1, 1)$\n$x_2 = (-1, 1, 1)$\n",
        ",name,0,1,2,y\n0,a,1,0,1,0\n1,b,0,1,1,1\n",
        "x1 = [1 -1 1]'; % first\nx2 = [-1 1 1]'; % second\n",
        "Pattern 1\n1 -1 1\n\nPattern 2\n-1 1 1\n",
        "A:\n1 0 1\nB:\n0 1 1\n",
        "Pattern 0 1 0 1\nPattern 1 0 1 1\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*was taken for")
def test_three_units_however_they_are_typed(tmp_path, text):
    assert bs.read_patterns(written(tmp_path, text)).values.tolist() == [[[1, -1, 1]], [[-1, 1, 1]]]


@pytest.mark.parametrize("arrow", ["-->", "==>", "<-->", "<=>"])
def test_a_long_arrow_parts_a_pair(tmp_path, arrow):
    xs, ys = bs.read_pairs(written(tmp_path, f"101 {arrow} 10\n011 {arrow} 01\n"))
    assert xs.values.tolist() == [[[1, -1, 1]], [[-1, 1, 1]]]
    assert ys.values.tolist() == [[[1, -1]], [[-1, 1]]]


def test_a_pair_is_named_by_its_title(tmp_path):
    text = "Pair A\nx: 1 -1 1\ny: 1 -1\n\nPair B\nx: 1 1 -1\ny: -1 1\n"
    xs, ys = bs.read_pairs(written(tmp_path, text))
    assert xs.names == ys.names == ("Pair A", "Pair B")
    assert_holds(ys, np.array([[1, -1], [-1, 1]]))


@pytest.mark.parametrize(
    "text, cause",
    [
        (
            "F: 1 1 1\n   1 1 0\n   1 0 0\n\nL: 1 0 0\n   1 0 0\n   1 1 1\n",
            "“F: 1 1 1” has more text",
        ),
        ("letter,pixel,value\nF,0,1\nF,1,0\nL,0,1\nL,1,1\n", "one cell a line"),
    ],
)
def test_a_misplaced_name_or_list_is_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        bs.read_patterns(written(tmp_path, text))


@pytest.mark.parametrize("form", ["Pattern {i}, {x}", "noise=0.{i},{x}"])
def test_a_name_may_end_in_a_number(tmp_path, form):
    assert_holds(bs.read_patterns(written(tmp_path, typed(form, SIGNS, ","))), SIGNS)


def test_names_that_all_end_in_1_need_the_size(tmp_path):
    path = written(tmp_path, typed("{n} 1,{x}", SIGNS, ","))
    with pytest.raises(InputError, match="mixes a value with other text"):
        bs.read_patterns(path)
    assert_holds(bs.read_patterns(path, columns=6), SIGNS)


@pytest.mark.parametrize("units", [25, 36])
@pytest.mark.parametrize("show", [str, repr, "A {}".format])
def test_printed_rows_that_wrap(tmp_path, units, show):
    rows = np.tile(FLAT, 2)[:, :units] * 1.0
    assert_holds(bs.read_patterns(written(tmp_path, "\n".join(map(show, rows)))), rows)


def test_a_list_with_dashes(tmp_path):
    assert_holds(bs.read_patterns(written(tmp_path, typed("- {x}", SIGNS, " "))), SIGNS)


def test_a_decimal_comma_does_not_start_a_list(tmp_path):
    found = bs.read_patterns(written(tmp_path, "0,5 1 0 1\n0,25 1 1 0"))
    assert found.values[:, 0, 0].tolist() == [0, -0.5]


def test_a_printed_tensor(tmp_path):
    text = repr(SIGNS * 1.0).replace("array", "tensor")
    assert_holds(bs.read_patterns(written(tmp_path, text)), SIGNS)


@pytest.mark.parametrize("extra", [{}, {"Usage": "Training"}])
@pytest.mark.parametrize("title", ["label", "emotion"])
def test_pixels_in_one_cell(tmp_path, title, extra):
    labels = [str(at % 7) for at in range(len(GREYS))]
    frame = pd.DataFrame({title: labels, "pixels": list(map(joined, GREYS)), **extra})
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert_holds(found := bs.read_patterns(tmp_path / "a.csv"), DIGITS)
    assert found.labels == tuple(labels)


@pytest.mark.parametrize(
    ("head", "form", "between"),
    [
        ("", "Pair {}\nInput: {}\nTarget: {}\n", " "),
        ("", "Example {}:\nInput: {}\nOutput: {}", ", "),
        ("id,input,output\n", "{},{},{}", ""),
    ],
)
def test_pairs(tmp_path, head, form, between):
    lines = [
        form.format(i, *(joined(it, between) for it in (x, x[:3]))) for i, x in enumerate(BITS)
    ]
    xs, ys = bs.read_pairs(written(tmp_path, head + "\n".join(lines)))
    assert_holds(xs, SIGNS)
    assert_holds(ys, SIGNS[:, :3])


def test_bits_in_groups_are_refused(tmp_path):
    lines = [joined(joined(row, "") for row in (grid + 1) // 2) for grid in LETTERS]
    named = "\n".join(f"{name} {line}" for name, line in zip("ABCDEF", lines, strict=True))
    for text in (named, "\n".join(lines)):
        with pytest.raises(InputError, match="bits come in groups"):
            bs.read_patterns(written(tmp_path, text))


@pytest.mark.parametrize("orient", ["index", "columns"])
@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (pd.DataFrame(GREYS).add_prefix("pixel_"), DIGITS),
        (pd.DataFrame(GREYS).assign(target=3)[::-1], DIGITS[::-1]),
        (pd.DataFrame(FLAT).assign(y=1), LETTERS),
        (pd.DataFrame(FLAT).assign(glyph=list("ABCDEF")), LETTERS),
    ],
)
def test_json_keys_tell_which_level_holds_the_units(tmp_path, frame, expected, orient):
    frame.to_json(tmp_path / "a.json", orient=orient)
    assert_holds(bs.read_patterns(tmp_path / "a.json"), expected)


@pytest.mark.parametrize("labels", [[3, 0, 7, 1, 7, 2], list("abcabc")])
@pytest.mark.parametrize(("table", "meant"), [(GREYS[:6], DIGITS[:6]), (FLAT, LETTERS)])
def test_json_values_with_a_label_column(tmp_path, table, meant, labels):
    pd.DataFrame(table).assign(label=labels).to_json(tmp_path / "a.json", orient="values")
    assert_holds(found := bs.read_patterns(tmp_path / "a.json"), meant)
    assert found.labels == tuple(map(str, labels))


def test_json_with_only_numbers_for_keys(tmp_path):
    pd.DataFrame(FLAT).to_json(path := tmp_path / "a.json", orient="index")
    with pytest.raises(InputError, match="layout='columns', rows=5, columns=5"):
        bs.read_patterns(path)
    assert_holds(bs.read_patterns(path, layout="columns", rows=5, columns=5), LETTERS)
    assert_holds(bs.read_patterns(path, rows=5, columns=5), LETTERS)


def test_json_with_names_in_lists_or_a_shape(tmp_path):
    named = dict(zip("ABCD", SIGNS.tolist(), strict=True))
    for content in (list(named.items()), {"shape": [3, 2], **named}):
        assert_holds(
            found := bs.read_patterns(written(tmp_path, json.dumps(content), "a.json")), SIGNS
        )
        assert found.names == tuple(named)
    assert found.values.shape == (4, 3, 2)


def test_titles_that_name_patterns(tmp_path):
    pd.DataFrame(SIGNS.T).add_prefix("Pattern ").to_excel(path := tmp_path / "a.xlsx", index=False)
    with pytest.raises(InputError, match="a pattern in each column"):
        bs.read_patterns(path)
    assert_holds(bs.read_patterns(path, layout="columns"), SIGNS)
    assert_holds(bs.read_patterns(path, layout="rows"), SIGNS.T)


@pytest.mark.parametrize("step", [1, 7])
def test_a_shuffled_index(tmp_path, step):
    frame = pd.DataFrame(GREYS).add_prefix("p").assign(target=np.arange(len(GREYS)) % 10)
    frame.index = np.random.default_rng(0).permutation(len(GREYS)) * step
    for text in (frame.to_csv(header=False), frame.to_string()):
        assert_holds(bs.read_patterns(written(tmp_path, text)), DIGITS)


def test_one_grey_digit_asks_for_its_layout(tmp_path):
    for digit in GREYS.reshape(-1, 8, 8):
        np.save(tmp_path / "a.npy", digit.astype(np.uint8))
        with pytest.raises(InputError, match="layout='grid'"):
            bs.read_patterns(tmp_path / "a.npy", maximum=16)


@pytest.mark.parametrize("sign", [1, -1])
def test_small_digits_on_black_or_white(tmp_path, sign):
    for at, digit in enumerate(DIGITS):
        Image.fromarray(((1 + sign * digit) * 127.5).astype(np.uint8)).save(tmp_path / f"{at}.png")
    assert_holds(bs.read_patterns(tmp_path), DIGITS)


def soft_letter():
    return Image.fromarray(pen_drawing(48, 5, 255, 0)).filter(ImageFilter.BoxBlur(1))


def test_a_white_letter_pasted_on_nothing(tmp_path):
    page = Image.new("RGBA", (48, 48))
    Image.composite(Image.new("RGBA", page.size, "white"), page, soft_letter()).save(
        tmp_path / "a.png"
    )
    alpha = np.asarray(Image.open(tmp_path / "a.png"))[None, ..., 3]
    assert_holds(bs.read_patterns(tmp_path / "a.png"), alpha / 127.5 - 1)


@pytest.mark.parametrize("low", [-1, 0])
def test_a_float_picture_beside_larger_levels(tmp_path, low):
    levels = np.asarray(soft_letter(), np.float32)
    Image.fromarray(levels / 255 * (1 - low) + low).save(tmp_path / "a.tif")
    for name in "bc":
        Image.fromarray(255 - levels).save(tmp_path / f"{name}.tif")
    assert_holds(bs.read_patterns(tmp_path / "a.tif"), levels[None] / 127.5 - 1)
    assert_holds(bs.read_patterns(tmp_path), np.stack([levels] * 3) / 127.5 - 1)
