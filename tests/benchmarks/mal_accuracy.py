"""The accuracy, verification and relevance figures of docs/mal-model.md.

python -m tests.benchmarks.mal_accuracy
"""

from collections import Counter

import numpy as np

from bamstudio.mal.baselines import nearest_blurred, nearest_raw
from bamstudio.mal.network import MAL, overlap
from bamstudio.mal.relevance import RelevanceSettings, measure_relevance
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.patterns.strokes import Strokes
from bamstudio.patterns.variations import named_variations, variation_set
from tests.patterns.glyphs import FONTS, SANS_FONTS, SERIF_FONTS, font_letters

SEED = 2026  # no constant was tuned on it
TUNING_FONTS = (*SANS_FONTS[:4], *SERIF_FONTS[:4], "cmtt10")
METHODS = ("raw Hamming", "`paper`", "blur baseline", "`elastic`")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def head(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def varied(name, letters, count):
    return variation_set(letters, named_variations()[name], count // len(letters), SEED)


def compare(title, letters, images, truths):
    answers = (
        nearest_raw(images, letters),
        MAL("paper").fit(letters).predict(images),
        nearest_blurred(images, letters),
        MAL("elastic").fit(letters).predict(images),
    )
    wrong = Counter(
        f"{ALPHABET[truth]}→{ALPHABET[answer]}"
        for truth, answer in zip(truths, answers[-1], strict=True)
        if truth != answer
    )
    mistakes = ", ".join(pair for pair, _ in wrong.most_common(3))
    row(title, *(f"{100 * (answer == truths).mean():.1f}" for answer in answers), mistakes)


def accuracy():
    columns = (*METHODS, "commonest mistakes of `elastic`")
    head("26 letters", *columns)
    for name in named_variations():
        compare(name, templates(), *varied(name, templates(), 2600))
    head("fewer letters, other grids", *columns)
    for name, count in [("mild", 2), ("moderate", 2), ("moderate", 5), ("moderate", 10)]:
        compare(
            f"{count} letters, {name}",
            templates()[:count],
            *varied(name, templates()[:count], 1000),
        )
    for size in (8, 16, 64):
        compare(
            f"{size}×{size}, moderate", templates(size), *varied("moderate", templates(size), 520)
        )
    head("fonts", *columns)
    for use, tuned in [("tuning", True), ("held-out", False)]:
        for style, family in [("sans", SANS_FONTS), ("serif", SERIF_FONTS)]:
            fonts = [font for font in family if (font in TUNING_FONTS) == tuned]
            compare(f"{len(fonts)} {use} {style}", templates(), *glyphs(fonts))
    compare(f"all {len(FONTS)}", templates(), *glyphs(FONTS))


def glyphs(fonts):
    images = np.concatenate([font_letters(font) for font in fonts])
    return images, np.arange(len(images)) % len(ALPHABET)


def equal_error(fits, truths):
    """The error at the threshold where true claims fail as often as false ones pass."""
    is_true = np.arange(fits.shape[1]) == truths[:, None]
    true, false = fits[is_true], fits[~is_true]
    return f"{100 * min(max((true < t).mean(), (false >= t).mean()) for t in true):.1f}"


def verification():
    head("letters", "`paper`, plain G", "`paper`, pre-set G", "`elastic`")
    for count in (2, 5, 26):
        letters = templates()[:count]
        images, truths = varied("moderate", letters, 520)
        paper, elastic = MAL("paper").fit(letters), MAL("elastic").fit(letters)
        states = paper.transform(images) > 0
        plain = [[overlap(state, letter[None]) for letter in letters] for state in states]
        preset = [[paper.verify(image, claim).fit for claim in range(count)] for image in images]
        trials = [1 / (1 + elastic.settle(image).scores) for image in images]
        row(count, *(equal_error(np.array(fits), truths) for fits in (plain, preset, trials)))


def poor_fits():
    net, rng = MAL("elastic").fit(templates()), np.random.default_rng(SEED)
    zigzags = [Strokes(rng.uniform(4, 28, (7, 2)), np.c_[0:6, 1:7]).draw(32) for _ in range(520)]
    sets = {name: varied(name, templates(), 520)[0] for name in ("moderate", "strong", "warp")}
    head("scribbles", *sets)
    shares = (np.mean([net.settle(x).poor_fit for x in xs]) for xs in (zigzags, *sets.values()))
    row(*(f"{share:.0%}" for share in shares))


def relevance():
    head("", "(2) as printed", "(2) balanced", "space relevance")
    for count in (2, 26):
        for preset in ("paper", "elastic"):
            net = MAL(preset).fit(templates()[:count])
            result = measure_relevance(net, RelevanceSettings(each=20, seed=SEED))
            pairs = [(form.before, form.after) for form in (result.printed, result.balanced)]
            pairs.append((result.before.relevance, result.after.relevance))
            row(f"{count} letters, `{preset}`", *(f"{a:.3f} → {b:.3f}" for a, b in pairs))


if __name__ == "__main__":
    accuracy()
    poor_fits()
    verification()
    relevance()
