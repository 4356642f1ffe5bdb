import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.patterns.reading import ReadOptions, read_patterns
from tests.patterns.files import read_pasted

BITS = [[[1, -1, 1]], [[-1, 1, 1]]]
GREYS = [[[0.5, -1, 0.25]], [[1, -0.75, 1]]]


@pytest.mark.parametrize(
    "text",
    [
        "1,0,1\n0,1,1",
        "1;-1;1\r\n-1;1;1\r\n",
        "1\t0\t1\r0\t1\t1\r",
        "  1  -1   1\n -1   1   1\n",
        "1, −1, +1\n−1, 1, 1\n",
        "1 , 0 , 1\n0 , 1 , 1\n",
        "1,0,1,,\n,,,,\n0,1,1,,\n",
        ",1,0,1\n,0,1,1\n",
        "sep=;\n1;0;1\n0;1;1\n",
        "255,0,255\n0,255,255\n",
        "TRUE,FALSE,TRUE\nFALSE,TRUE,TRUE\n",
        "u1,u2,u3\n1,0,1\n0,1,1\n",
        "a,b,c\n1,0,1\n0,1,1\n",
        "0,1,2\n1,0,1\n0,1,1\n",
        "1,2,3\n1,0,1\n0,1,1\n",
        ",0,1,2\n0,1,0,1\n1,0,1,1\n",
        "0,1,-1,1\n1,-1,1,1\n",
        "1,1,0,1\n2,0,1,1\n",
        "# made in 2024\n1.0e+00 0.0e+00 1.0e+00\n# second\n0.0e+00 1.0e+00 1.0e+00\n",
        "Exported,2024\n\n1,0,1\n0,1,1\n",
        "101\n011\n",
        "My patterns\n1 0 1\n0 1 1\n",
        "x,x.1,x.2\n1,0,1\n0,1,1\n",
        "r1c3,r1c1,r1c2\n1,1,0\n1,0,1\n",
        "u3,u2,u1\n1,0,1\n1,1,0\n",
        "u10,u8,u9\n1,1,0\n1,0,1\n",
        '"V1" "V2" "V3"\n"1" 1 0 1\n"2" 0 1 1\n',
    ],
)
def test_ways_of_saving_bits(text):
    assert read_pasted(text).values.tolist() == BITS


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1,.25\n1,-0.75,1\n",
        "0,5;-1;0,25\n1;-0,75;1\n",
        "0,5\t-1\t0,25\n1\t-0,75\t1\n",
        "0,5 -1 0,25\n1 -0,75 1\n",
        '"0,5",-1,"0,25"\n1,"-0,75",1\n',
        "0.75,0,0.625\n1,0.125,1\n",
    ],
)
def test_ways_of_saving_greys(text):
    assert read_pasted(text).values.tolist() == GREYS


@pytest.mark.parametrize(
    ("text", "names", "labels"),
    [
        ("Zoë,1,0,1\nÅ b,0,1,1\n", ("Zoë", "Å b"), None),
        ('"a, b",1,0,1\n"c;d",0,1,1\n', ("a, b", "c;d"), None),
        ("name,a,b,c\n1,1,0,1\n0,0,1,1\n", ("1", "0"), None),
        ("name,1,2,3\n007,1,0,1\n1e3,0,1,1\n", ("007", "1e3"), None),
        ("Muster;U1;U2;U3\n1;1;0;1\n0;0;1;1\n", ("1", "0"), None),
        ("label,a,b,c\n7,1,0,1\n1,0,1,1\n", ("7", "1"), ("7", "1")),
        ("a,b,c,Class\n1,0,1,1\n0,1,1,0\n", ("1", "0"), ("1", "0")),
        ("1,0,1,cat\n0,1,1,dog\n", ("cat", "dog"), ("cat", "dog")),
        (",name,label,a,b,c\n0,p,x,1,0,1\n1,q,y,0,1,1\n", ("p", "q"), ("x", "y")),
        ("name,note,label,u1,u2,u3,by\np,n,x,1,0,1,me\nq,n,y,0,1,1,me", ("p", "q"), ("x", "y")),
        ("name,bits\np,101\nq,011\n", ("p", "q"), None),
        ("My set;;;\n\nName;U1;U2;U3\np;1;0;1\n;;;\nq;0;1;1\n", ("p", "q"), None),
    ],
)
def test_names_and_labels(text, names, labels):
    patterns = read_pasted(text)
    assert (patterns.values.tolist(), patterns.names, patterns.labels) == (BITS, names, labels)


@pytest.mark.parametrize("text", ["1,0,1", "a,1,0,1", "u1,u2,u3\n1,0,1", "1 0 1\n"])
def test_a_single_row(text):
    assert read_pasted(text).values.tolist() == BITS[:1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("name,u1,u2\n", "no rows of numbers"),
        (";0;;1\n\n?", "line 3: .* but line 1 has 4"),
        ("1,0,1\n0,1\n1,1,1\n", "line 2: 2 cells, but line 1 has 3"),
        ("1,0\n0,1,1\n1,1,1\n", "line 1: 2 cells"),
        ("a,1\nb,0,1,1\nc,1,1,1\n", "line 1: 2 cells"),
        ("1\n0,1,1\n1,1,1\n", "line 1"),
        ("1,0,1\n0,1,1\n1\n", "line 3"),
        ("name,u1,u2,u3\na,1,0\nb,0,1\n", "line 2: 3 cells, but line 1 has 4"),
        ("1;0;1\n0,1,1\n1,1,1\n", "line 1"),
        ("1,x,1\n0,1,1\n", "line 1, column 2: “x” is not a number"),
        ("1,0,1\nO,1,1\n", "line 2, column 1: “O” is not a number"),
        ("1,0,1\n0,,1\n", "line 2, column 2: the cell is empty"),
        ("1,0,1\n0,11,1\n", "line 2, column 2: 11 is outside"),
        ("1,0,1\n0,101,1\n", "line 2, column 2: 101 is outside"),
        ("1,-1,1\n-1,3,1\n", "line 2, column 2: 3 is outside"),
        ("0,300,255\n", "column 2: 300 is outside"),
        ("70,1,0,1\n45,0,1,1\n", "line 1, column 1.*“name” or “label”"),
        ("u1,u2\n1,0,1\n0,1,1\n", "line 2: 3 cells, but line 1 has 2"),
        ("0,90,200,9\n1,90,200,9\n2,90,200,9\n", "column 1: this column could count"),
        ("1,2,3\n0,200,255\n", "line 1: this row could be a header"),
        ("1,0,1\n0,?,1\n", "line 2, column 2: an unknown unit"),
        ('"a,1,0\nb,0,1\n', "line 1: a quotation mark"),
        ("1,0,1\n0,1,1\nTotal\n", "line 3: “Total” has no values"),
        ("1 0\n0 1\n\n1 1\n0 0\n", "line 4.*set the layout"),
        ("##.\n#.\n", "line 2: 2 cells, but line 1 has 3"),
        ("#o#\n#..\n", "line 1: “#o#” is not a row"),
        ("##\n#.\n\n##\n", "line 4: this drawing has 1 rows"),
    ],
)
def test_doubtful_tables_name_the_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_pasted(text)


@pytest.mark.parametrize("text", ["1,?,0", "1,NaN,-1", "1?0", "#?."])
def test_cues_keep_unknown_units(text):
    cue = read_pasted(text, ReadOptions(binarise=True), allow_unknown=True)
    np.testing.assert_array_equal(cue.values, [[[1, np.nan, -1]]])


def test_grids():
    grids = [[[1, -1], [-1, 1]], [[1, 1], [-1, -1]]]
    plain = "1 0\n0 1\n\n1 1\n0 0\n"
    assert read_pasted(plain, ReadOptions(layout="grid")).values.tolist() == grids
    assert read_pasted(plain, ReadOptions(layout="rows")).values.shape == (4, 1, 2)
    for text in ("A\n1 0\n0 1\nB\n1 1\n0 0\n", "A:\n#.\n.#\n\n# B\n# #\n. .\n"):
        patterns = read_pasted(text)
        assert (patterns.values.tolist(), patterns.names) == (grids, ("A", "B"))
    assert read_pasted("0\n1 0\n0 1\n\n1\n1 1\n0 0\n").names == ("0", "1")


def test_flat_rows_are_folded():
    assert read_pasted("1,0,0,1").values.shape == (1, 2, 2)
    assert read_pasted("1,0,0,1", ReadOptions(rows=1)).values.shape == (1, 1, 4)
    folded = read_pasted("1,1,0,0,1,0", ReadOptions(rows=3, columns=2))
    assert folded.values.tolist() == [[[1, 1], [-1, -1], [1, -1]]]
    with pytest.raises(InputError, match="6 values cannot be folded into 2×2"):
        read_pasted("1,1,0,0,1,0", ReadOptions(rows=2, columns=2))


@pytest.mark.parametrize("line", ["{label},{greys}", "{greys},{label}"])
def test_bare_label_beside_a_square_picture(line):
    greys = ",".join(["0"] * 30 + ["255"] * 4 + ["0"] * 30)
    patterns = read_pasted("\n".join(line.format(label=n, greys=greys) for n in (5, 0, 4)))
    assert (patterns.values.shape, patterns.labels) == ((3, 8, 8), ("5", "0", "4"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_say_how_to_save(tmp_path, encoding):
    path = tmp_path / "set.csv"
    path.write_text("Zoë,1,0,1\n", encoding=encoding)
    with pytest.raises(InputError, match=r"set\.csv.*save it as UTF-8"):
        read_patterns(path)
