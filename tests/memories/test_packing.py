"""Packed bits, and their reuse after an edit."""

import numpy as np
import pytest

import bamstudio as bs
from bamstudio.memories.packing import Packing
from bamstudio.project.pairs import Pairs
from bamstudio.results.memories import fitted_memory_of

FORMS = "words", "column_words", "columns", "keys"


def signs(random, *shape):
    return random.choice(np.array([-1, 1], np.int8), shape)


@pytest.mark.parametrize(("count", "units"), [(1, 1), (63, 65), (64, 64), (131, 7)])
def test_replacing_rows_gives_what_packing_afresh_does(count, units):
    random = np.random.default_rng(count)
    before, rows = Packing(signs(random, count, units)), sorted({0, count // 2, count - 1})
    kept = {form: np.copy(getattr(before, form)) for form in FORMS}
    after = before.with_rows(rows, fresh := signs(random, len(rows), units))
    assert np.array_equal(after.values[rows], fresh)
    for form in FORMS:
        assert np.array_equal(getattr(after, form), getattr(Packing(after.values), form))
        assert np.array_equal(getattr(before, form), kept[form])
    bits = np.unpackbits(after.columns, axis=1, count=count, bitorder="little")
    assert np.array_equal(bits.T, after.values > 0)


def test_a_grey_can_come_and_go():
    before = Packing(signs(np.random.default_rng(0), 5, 3))
    grey = before.with_rows([1], np.full((1, 3), 0.5, np.float32))
    assert grey.values[1].tolist() == [0.5] * 3
    assert grey.with_rows([1], before.values[[1]]).values.dtype == np.int8


def test_an_array_that_its_owner_changes_is_packed_again():
    values = signs(np.random.default_rng(0), 5, 3)
    first = Packing.of(values)
    words = first.words
    values *= -1
    assert not np.array_equal(Packing.of(values).words, words)


def test_an_edit_of_one_pattern_packs_only_that_one(monkeypatch):
    random = np.random.default_rng(0)
    pairs = Pairs.of(signs(random, 200, 8, 8), signs(random, 200, 8, 8), [*map(str, range(200))])
    before = fitted_memory_of(project := bs.Project(pairs=pairs)).memory
    assert before.layers["y"].vectors.packing.words.size

    sizes, pack = [], np.packbits
    monkeypatch.setattr(np, "packbits", lambda on, *how: sizes.append(len(on)) or pack(on, *how))
    edited = pairs.replace(x=pairs.x.with_grid(7, -pairs.x[7]))
    after = fitted_memory_of(project.replace(pairs=edited)).memory
    assert sizes and max(sizes) < 200
    assert after.layers["y"].vectors.packing is before.layers["y"].vectors.packing
    assert np.array_equal(after.recall(x=-pairs.x[7]).y, pairs.y[7])
