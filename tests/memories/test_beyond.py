"""Grey recall, and kernels on data that is not numbers."""

from contextlib import nullcontext
from itertools import combinations

import numpy as np
import pytest

import bamstudio as bs
from tests.benchmarks.beyond import grey_error, typo_rates

NAMES = ["Bakery", "Cinema", "Dentist", "Library", "Pharmacy"]


def test_noisy_grey_digits_come_back():
    assert grey_error(draws=3).max() < 0.02


def test_the_string_kernel_follows_its_formula():
    def features(text):
        marked = f"^{text.lower()}$"
        found = {letter: float(text.lower().count(letter)) for letter in text.lower()}
        found |= {("capital", text[0]): 1e-3} if text.istitle() else {}
        for first, second in combinations(range(len(marked)), 2):
            pair = marked[first] + marked[second]
            found[pair] = found.get(pair, 0) + 0.3 ** (second - first - 1)
        return found

    for one, other in combinations(["Bakery", "bakrey", "Cinema", "aaa", ""], 2):
        a, b = features(one), features(other)
        vectors = np.array([[f.get(key, 0) for key in {*a, *b}] for f in (a, b)])
        cosine = vectors[0] @ vectors[1] / np.prod(np.linalg.norm(vectors, axis=1))
        assert bs.String(0.3, 4)(one, other) == pytest.approx(np.exp(4 * (cosine - 1)))


def test_any_function_recalls_the_stored_answer_of_lowest_energy():
    def shared(a, b):
        return 0.1 + len(a & b)

    def near(a, b):
        return np.exp(-abs(a - b))

    xs, ys = [set("abc"), set("cde"), set("efg"), set("ag")], [1.0, 1.5, 4.0, 9.0]
    memory = bs.BAM(shared, near).fit(xs, ys)
    for cue in map(set, ("ab", "de", "g", "fg", "z")):
        energies = [
            -0.5 * sum(shared(cue, x) * near(answer, y) for x, y in zip(xs, ys, strict=True))
            for answer in ys
        ]
        with pytest.warns(bs.PatternWarning, match="tie") if cue == {"z"} else nullcontext():
            trace = memory.recall(x=cue, max_steps=1)
        assert trace.y == ys[np.argmin(energies)]
        assert trace.energies[0] == pytest.approx(min(energies))
    with pytest.raises(bs.InputError, match="no gradient"):
        memory.recall(x=set("a"), method="gradient")


def test_the_string_kernel_beats_ascii_bits_on_each_kind_of_typo():
    for bits, letters in typo_rates(NAMES).values():
        assert letters >= max(bits, 0.99)
    assert typo_rates(NAMES)["missing"][0] < 0.99


def test_similar_texts_do_not_outvote_an_exact_one():
    keys = [f"patient_2024_{number:04d}" for number in range(60)]
    answers = ["well" if number % 7 else "ill" for number in range(60)]
    memory = bs.BAM(bs.String()).fit(keys, answers)
    assert [memory.recall(key).y for key in keys] == answers
