"""Grey recall, and the string kernel beside ASCII bits."""

import numpy as np

import bamstudio as bs
from bamstudio.patterns.digits import digit_sample
from bamstudio.patterns.noise import add_gaussian
from bamstudio.patterns.text import decode_text, encode_text
from tests.project.make_examples import PHONE_BOOK

MONTHS = "January February March April May June July August September October November December"


def grey_error(draws):
    """For each draw of ten digits: the mean absolute error of x and y, from noise of σ = 0.5."""
    rng, sample, errors = np.random.default_rng(0), digit_sample("test"), []
    labels = np.array(sample.labels, int)
    for _ in range(draws):
        x = sample.values[[rng.choice(np.flatnonzero(labels == digit)) for digit in range(10)]]
        y = np.roll(x, -1, axis=0)
        ends = bs.BAM().fit(x, y).recall_many(x=add_gaussian(x, 0.5, rng), method="continuous")
        errors.append(np.abs([ends.x - x, ends.y - y]).mean())
    return np.array(errors)


def typos(name):
    places = range(len(name))
    return {
        "missing": [name[:i] + name[i + 1 :] for i in places],
        "added": [name[:i] + c + name[i:] for i in range(len(name) + 1) for c in "etaoinshr"],
        "swapped": [name[:i] + name[i + 1] + name[i] + name[i + 2 :] for i in places[:-1]],
    }


def typo_rates(names):
    """For each kind of typo, the share of right numbers from ASCII bits and from letters."""
    numbers = [f"555-01{7 * index:02}" for index in range(len(names))]
    length = max(map(len, names)) + 1
    bits = bs.BAM(bs.RBF()).fit(
        [encode_text(n, length) for n in names], [encode_text(n, 8) for n in numbers]
    )
    letters = bs.BAM(bs.String()).fit(names, numbers)
    right = {}
    for name, number in zip(names, numbers, strict=True):
        for kind, cues in typos(name).items():
            right.setdefault(kind, []).extend(
                (
                    decode_text(bits.recall(encode_text(cue, length), None, "gradient").y)
                    == number,
                    letters.recall(x=cue).y == number,
                )
                for cue in cues
            )
    return {kind: np.mean(marks, axis=0) for kind, marks in right.items()}


if __name__ == "__main__":
    errors = grey_error(100)
    print(
        f"Grey digits, 100 draws: mean absolute error {errors.mean():.2g}, worst {errors.max():.2g}"
    )
    for title, names in {"Phone book": list(PHONE_BOOK), "Months": MONTHS.split()}.items():
        for kind, (bits, letters) in typo_rates(names).items():
            print(f"{title}, a letter {kind}: ASCII bits {bits:.1%}, string kernel {letters:.1%}")
