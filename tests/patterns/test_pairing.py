import numpy as np
import pytest

from bamstudio.core.errors import InputError
from bamstudio.patterns.pairing import pair_up
from bamstudio.patterns.sets import PatternSet
from bamstudio.patterns.text import decode_text

VALUES = np.eye(3, dtype=np.float32)[:, None] * 2 - 1
XS = PatternSet(VALUES, ("a", "b", "c"))


def test_the_last_leads_back_to_the_first():
    _, y, names = pair_up(XS, "next")
    assert (y.tolist(), names) == (VALUES[[1, 2, 0]].tolist(), ("a → b", "b → c", "c → a"))


def test_itself_and_two_sets():
    assert pair_up(XS, "itself")[1].tolist() == VALUES.tolist()
    x, y, names = pair_up(XS, "two_sets", PatternSet(-VALUES, ("a", "q", "r")))
    assert (x.tolist(), names) == ((-y).tolist(), ("a", "b → q", "c → r"))


@pytest.mark.parametrize("labels", [None, ("cat", "ox", "cat")])
def test_labels_or_else_names_are_spelled(labels):
    y = pair_up(PatternSet(VALUES, XS.names, labels), "label")[1]
    assert tuple(map(decode_text, y)) == (labels or XS.names)


@pytest.mark.parametrize(
    ("ys", "message"), [(None, "second set"), (PatternSet(VALUES[:1], ("a",)), "3 for x, but 1")]
)
def test_mismatched_sets(ys, message):
    with pytest.raises(InputError, match=message):
        pair_up(XS, "two_sets", ys)
