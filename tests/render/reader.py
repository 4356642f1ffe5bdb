"""Reads a page of arithmetic as a student would: from its printed text alone."""

import re
import unicodedata
from fractions import Fraction
from functools import cache
from itertools import groupby

import numpy as np

from bamstudio.memories.networks.arithmetic.numbers import Numbers


@cache
def value(text):
    text = unicodedata.normalize("NFKC", text.replace("×10", "e")).replace("−", "-")
    return np.nan if text == "?" else float(Fraction(text))


def read(numbers):
    return np.vectorize(value, otypes=[float])(numbers.texts)


def rounding(numbers):
    """How far each printed decimal may be from the true number."""

    def half_a_digit(text):
        digits, times, power = text.partition("×")
        return value(re.sub(r"\d", "0", digits) + "5" + times + power)

    return np.vectorize(lambda it: half_a_digit(it) if "." in it else 0, otypes=[float])(
        numbers.texts
    )


def is_exact(numbers):
    return not any("." in text for text in numbers.texts.ravel())


def parts(terms, mark):
    return [list(part) for is_mark, part in groupby(terms, lambda it: it == mark) if not is_mark]


_PYTHON = {
    "−": "-",
    "−½": "-0.5 *",
    "⊙": "*",
    "·": "*",
    "½ ·": "0.5 *",
    "−2 ·": "-2 *",
    "1 + exp": "1 + exp",
    "− ln": "- log",
    "‖": "norm(",
    "‖²": ", 2)",
    "‖₁": ", 1)",
    "¼ Σ": "0.25 * total(",
    "½ Σ": "0.5 * total(",
}


def evaluate(side, names, over_rows, read=read):
    """One side of an equation. `names` gives the values of the letters that stand for matrices."""

    def times(a, b):
        return a * b if 1 in (a.size, b.size) else np.nan_to_num(a) @ np.nan_to_num(b)

    def norm(gaps, power):
        return np.nan_to_num(np.abs(gaps) ** power, nan=names["unknown"]).sum(1, keepdims=True)

    def cosine(patterns, state):
        patterns, state = patterns * ~np.isnan(state), np.nan_to_num(state)
        return (
            patterns @ state.T / np.linalg.norm(state) / np.linalg.norm(patterns, axis=1)[:, None]
        )

    scope = {"times": times, "norm": norm, "sim": cosine, "exp": np.exp, "log": np.log}
    scope |= {"total": lambda it: it.sum(0 if over_rows else 1, keepdims=True)}
    scope |= {"diag": lambda it: np.diag(np.diag(it)), **names}
    words = []
    if "·" in side and isinstance(side[-1], Numbers) and side[-1].shape[1] > 1:  # a dot product
        side = [*side[:-2], side[-1].T]
    for is_numbers, run in groupby(side, lambda it: isinstance(it, Numbers)):
        if not is_numbers:
            words += [
                _PYTHON.get(it) or it.replace("−", "-").replace("diag S", "diag(S)") for it in run
            ]
            continue
        matrices = [read(it) for it in run]
        scope[name := f"_{len(scope)}"] = times(*matrices) if len(matrices) == 2 else matrices[0]
        words.append(name)
    code = " ".join(words)
    return eval(code + ")" * len(re.findall(r"total\(", code)), scope)
