"""Text that cannot be read, or has two readings, gets an error that names the cause."""

import pytest

import bamstudio as bs
from tests.patterns.test_any_header import PETS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A,111,101,111\nH,101,111,101\n", "bits come in groups"),
        ("111 111\n100 100\n111 111\n100 100\n111 100\n", "bits come in groups"),
        ("x1 = [1 -1 1]\nx2 = [-1 1 1]\nW = [0 -1 0; -1 0 0; 0 0 0]\n", "leave out any weights"),
        ("name,a,b,c\nP,1,1,1\nQ\nR,1,0,1\n", "fill them with 0"),
        ("1 0 1 → 1 0\n0 1 1 → 0 1\n", "read_pairs"),
        ("0,1,2,3\n1,2,1,2\n2,2,1,1\n", "give “maximum”"),
        (",0,1,2,3\n0,1,2,1,2\n1,2,2,1,1\n2,1,1,1,2\n", "give “maximum”"),
        ("1/2 1 0 1\n1/4 0 1 1\n", "“1/2” is not a plain number"),
        ("1,0,50%\n0,1,25%\n", "“50%” is not a plain number"),
        (",cat,dog\nu1,1,0\nu2,0,1\nu3,1,1\n", "a pattern in each column"),
        (",cat,dog\nx1,1,0\nx2,0,1\nx3,1,1\n", "a pattern in each column"),
        ("0,1,2\n50%,100%,0%\n25%,0%,100%\n", "“50%” on line 2 is not a number"),
        ("# Created by Octave\n# name: C\n# type: cell\n# rows: 1\n1 1 1\n", "no 2-D matrix"),
        ("name,fur,wings,tail\ncat,o,,o\nhen,,o,o\n", "“o” on line 2 is not a number"),
        ("A,,,,,B\ncat,1,0,1,,1,0,1\ndog,0,1,1,,1,1,0\nhen,1,1,0,,0,1,1\n", "if that is a gap"),
        ("ξ1,ξ2\n1,1\n1,0\n0,1\n", "a pattern in each column"),
        ("Training set\n1 0 1 1\n0 1 1 0\n\nTest set\n1 1 0 1\n0 0 1 1\n", "blocks of 2"),
        ("name,a,b,c\nP,1,0,1,,check\nQ,0,1,1\nR,1,1,0\n", "6: “check” stands to the right"),
        ("name,a,b,c\nP,1,0,1,,on,1\nQ,0,1,1,,off,0\nR,1,1,0\n", "line 2, column 7: “on 1” stands"),
        ("0 1 1 0,0\n0 1 0 0,1\n1 1 0 0,2\n", "it mixes spaces and commas"),
        ("cat 0.5,0.2,0.9\ndog 0.1,0.8,0.3\n", "“cat 0.5” mixes a value with other text"),
        ("cat-1011\ndog-0110\n", "each name is joined to its bits"),
        ("0,1\n1,-1\n-1,1\n1,1\n", "line 1: this row could be a header"),
        ("   a  b  c name label\n0  1  0  1  cat x\n1  0  1  1  dog y\n", "title it “id”"),
        ("<table>\n<tr><td>1</td><td>0</td></tr>\n</table>\n", "save the values as CSV"),
        ("structure(c(1, 0, 1, 1, 0, 0), dim = 2:3)\n", "save the values as CSV"),
        ("T: 111\n   010\n   010\nL: 100\n   100\n   111\n", "“T: 111” holds a name and a row"),
        ("T        L\n1 1 1    1 0 0\n0 1 0    1 0 0\n0 1 0    1 1 1\n", "side by side"),
        ("name,a,b,c\nA,1,0,\nB,0,1,1\n", "line 2, column 4: the cell is empty"),
        ("1,0 0 1\n0,1 1 0\n", "if its commas are decimal, use points"),
        ("# Created by Octave\n# name: S\n# type: sparse matrix\n# nnz: 1\n1 1 1\n", "-v7"),
        (PETS.stack().to_csv(), "only one unit; if it lists one cell a line"),
        (PETS.stack().to_csv(header=False), "one cell a line"),
        (PETS[0].to_csv(), "for one vector, set the layout to columns"),
        ("A,110\nB,101\nC,10\n", "line 3: “10” has fewer bits than “110”"),
        ("name,bits\nA,1\nB,1010\nC,110\n", "line 2: “1” has fewer bits"),
        ("Patterns\n1 -1 1\n-1 1 1\n\nWeights\n0 -2 0\n-2 0 0\n0 0 0\n0 0 0\n", "second block"),
        ("name,fur,wings,tail\ncat,v,,v\nhen,,v,v\n", "“v” on line 2 is not a number; give every"),
        ("cat - + - +\ndog - - + +\n", "the dash after each name could be a unit"),
        (",cat,dog\n0,1,0\n1,0,1\n2,1,0\n", "a pattern in each column"),
        ("+ 1 - 1 + 1\n- 1 + 1 + 1\n", "not a number|mixes"),
        ('[{"name": "A", "grid": [1, 0, 1]}]', "give it the ending .json"),
        (" A \nA A\nAAA\n\nTTT\n T \n T \n\nL  \nL  \nLLL\n", "in two symbols|is not a row"),
        ("cat,1,0,,0,1\ndog,0,1,,1,1\n", "delete its column if that is a gap"),
        ("1 0 1 1\n0 1 1 0\nNote: 1 = on, 0 = off\n", "put # before it"),
        ("T = 111\n    010\n    010\n", "holds a name and a row"),
        ("T: 111\n010\n010\n", "holds a name and a row"),
        ("Pattern 1 1 -1 1 -1\n", "“Pattern 1” could be the name, or a name and a unit"),
        ("cat,dog\n1,0\n0,1\n1,1\n0,0\n1,0\n", "a pattern in each column"),
        ("p1,p2\n1,-1\n-1,1\n1,1\n", "a pattern in each column"),
        ("name,x1,x2,x3,y1,y2\nA,1,0,1,1,0\nB,0,1,1,0,1\n", "read_pairs"),
        ("in1,in2,out1,out2\n1,0,1,1\n0,1,1,0\n", "read_pairs"),
        ("101 → 10\n011 → 01\n", "read_pairs"),
        ("0%,50%,100%\n100%,25%,0%\n", "0.5 for 50%"),
        (" V1 V2 V3\n1 1 0 1\n2 0 1 1\n3 1 1 1\n V4 V5\n1 1 0\n2 0 1\n3 1 1\n", "wrapped"),
        ("\1\0\1\1", "raw bytes"),
        ("GIF89a", "it is a picture"),
        ("cat-1,0,1,1\ndog-0,1,1,0\n", "mixes a value"),
        ("Patterns:\n1 -1 1 1\n-1 1 1 1\n\nCue:\n1 1 1 -1\n", "heads a second block"),
        ("1,0,1,1\n0,1,1,1\n1,,,\n1,1,0,1\n0,0,1,1\n", "fill them with 0"),
        ('T = ["###",\n     ".#.",\n     ".#."]\n', "it is code"),
        ("1 -1 1 1, 1 -1\n-1 1 1 1, -1 1\n", "another separator.*x -> y"),
        ("name,fur,tail,,limit\nA,1,0,,0\nB,0,1,,\n", "“limit” stands to the right"),
        ("name,u1,u2\nA,1,0\nB,0,1\n\nWeights\n0,1,1\n1,0,1\n", "unlike the first block's"),
        ("+ - + + - cat\n- + + - - dog\n", "the last dash could be a unit"),
        ("1.) +-++\n2.) -++-\n", "line 1: “1.\\) .*” is not a plain row"),
        (
            "Patterns\n1,0,1\n0,1,1\n\nWeights\n0,3,1\n3,0,1\n1,1,0\n1,1,0\n",
            "unlike the first block's",
        ),
        (
            "A\n1,2,3,4\n0,1,1,0\n1,0,0,1\n\nB\n1,2,3,4\n1,1,1,0\n1,0,0,1\n",
            "second grid has a header",
        ),
        ("cat-1 -1 1\ndog--1 1 1\n", "mixes a value"),
        ("1.1 -1 1 1\n2.-1 1 1 -1\n", "joined to its first value"),
        ("x1 = [1 -1 1]\ny1 = [1 -1]\nx2 = [1 1 -1]\ny2 = [-1 1]\n", "read it with read_pairs"),
        (",1,2,3,4\n1,,1,1,\n2,1,,,1\n3,1,1,1,1\n4,1,,,1\n", "fill it with 0"),
        ("↑ ↓ ↑ ↑\n↓ ↑ ↑ ↓\n↑ ↑ ↓ ↓\n", "one drawing or a pattern a row"),
        ("x1,x2,x3,t1,t2\n1,0,1,1,0\n0,1,1,0,1\n", "both sides of pairs"),
    ],
)
def test_the_error_names_the_cause(read, text, cause):
    with pytest.raises(bs.InputError, match=cause):
        read(text)


def test_a_place_in_y_is_said_to_be_there(read):
    with pytest.raises(bs.InputError, match="in y, line 2, column 2: “q”"):
        read("1 0 1 -> 1 0\n0 1 1 -> 0 q\n", reader=bs.read_pairs)


@pytest.mark.filterwarnings("ignore:.*taken for each row's name")
@pytest.mark.parametrize(
    ("text", "options", "shape"),
    [
        ("Pattern 1: 1 -1 1\n", {}, (1, 1, 3)),
        ("Pattern 1 1 -1 1\n", {"columns": 3}, (1, 1, 3)),
        ("Pattern 1 -1 1\n", {"columns": 3}, (1, 1, 3)),
        ("fur,wings\n1,0\n0,1\n1,1\n", {}, (3, 1, 2)),
        ("x1,y1,x2,y2,x3,y3\n1,0,1,1,0,1\n0,1,1,0,1,1\n", {}, (2, 1, 6)),
        ("x1,x2,x3,y1,y2\n1,0,1,1,0\n0,1,1,0,1\n", {"layout": "rows"}, (2, 1, 5)),
    ],
)
def test_a_clear_file_is_still_read(read, text, options, shape):
    assert read(text, **options).values.shape == shape
