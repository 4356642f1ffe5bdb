"""The MAL paper's Figs. 2 and 3, and its claims about relevance."""

from itertools import product

import numpy as np

from bamstudio.charts.mal.relevance import distances_charts, features_charts, representations_charts
from bamstudio.charts.studies.recognition import recognition_charts
from bamstudio.core.work import Progress, portion
from bamstudio.mal.network import MAL
from bamstudio.mal.relevance import RelevanceResult, RelevanceSettings, Space, measure_relevance
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.project.experiments import Focus
from bamstudio.report.claims import Claim, Section, listed
from bamstudio.studies.recognition import METHODS, RecognitionStudy

_STORED = ("A and B stored", "All 26")
_SEEDS = 5  # with 26 letters, space relevance moves less than it scatters between seeds
_SETTINGS = RelevanceSettings(each=20)


def _spread(result: RelevanceResult, space: Space) -> tuple[float, float]:
    """The mean distance between images of A and B that are of the same letter, and that are not."""
    first, second = np.triu_indices(2 * result.settings.each, 1)
    distances = space.distances[first, second]
    alike = result.sources[first] == result.sources[second]
    return float(distances[alike].mean()), float(distances[~alike].mean())


def relevance(progress: Progress) -> list[Section]:
    networks = [MAL("paper").fit(templates()[:count], ALPHABET[:count]) for count in (2, 26)]
    runs = [
        measure_relevance(network, _SETTINGS.replace(seed=seed), portion(progress, at, 2 * _SEEDS))
        for at, (seed, network) in enumerate(product(range(_SEEDS), networks))
    ]
    few, many = results = runs[:2]
    rises = [sum(it.relevant for it in runs[first::2]) for first in range(2)]
    letters = networks[-1].letters
    stable = ((networks[-1].transform(letters) > 0) == letters).all(axis=(1, 2))
    spreads = [(_spread(it, it.before)[0], *_spread(it, it.after)) for it in results]
    settings = networks[0].preset, _SETTINGS

    attractors = Claim(
        "Learning makes each stored letter an attractor.",
        f"{stable.sum()} of {len(stable)} stay exactly as they are",
        "Each stored letter is a fixed point",
        stable.tolist(),
    )
    raw = Claim(
        "Hamming distance cannot classify the varied images as they are.",
        listed(_STORED, (it.before.accuracy for it in results)),
        "Under 80% right",
        [it.before.accuracy < 0.8 for it in results],
    )
    settled = Claim(
        "On the internal representations, it recognises letters with reasonable accuracy.",
        listed(_STORED, (it.after.accuracy for it in results))
        + "\nThe paper stores 26, and gives no figure",
        "At least 80% right",
        [it.after.accuracy >= 0.8 for it in results],
    )
    clusters = Claim(
        "Once settled, the images of A lie close together and far from those of B.",
        "Mean distance within a letter, before → after:\n"
        + listed(_STORED, spreads, "{0[0]:.2f} → {0[1]:.2f}, and {0[2]:.2f} between letters"),
        "Within a letter, it falls to under three quarters of that between letters",
        [after < min(before, 0.75 * apart) for before, after, apart in spreads],
    )
    inequality = Claim(
        "Inequality (2) holds: settling brings distances nearer to the canonical metric.",
        listed(_STORED, (it.printed for it in results), "{0.before:.3f} → {0.after:.3f}")
        + f"\nBalanced (our form), all 26: {many.balanced.before:.3f} → {many.balanced.after:.3f}",
        "The mean of (d − ρ)² falls",
        [it.printed.holds for it in results],
    )
    relevant = Claim(
        "The internal representation is a relevant one, in the sense of Definition 2.3.",
        f"Space relevance, for the first of {_SEEDS} seeds:\n"
        + listed(
            _STORED,
            zip(results, rises, strict=True),
            "{0[0].before.relevance:.3f} → {0[0].after.relevance:.3f}; rises for {0[1]}",
        ),
        "It rises for every seed, on our reading of a feature as a block of cells",
        [count == _SEEDS for count in rises],
    )
    return [
        Section(
            "mal-fig2-3",
            "Figs. 2 and 3: internal representations, with A and B stored",
            representations_charts(few, most=20),
            (raw, clusters),
            settings,
        ),
        Section(
            "mal-fig2-3-alphabet",
            "The same with all 26 letters stored, as in the paper",
            representations_charts(many, most=26),
            (attractors, settled),
            settings,
        ),
        Section(
            "mal-inequality",
            "Inequality (2), drawn for A and B",
            distances_charts(few),
            (inequality,),
            settings,
        ),
        Section(
            "mal-features",
            "Definitions 2.2 and 2.3, drawn for A and B",
            features_charts(few),
            (relevant,),
            settings,
        ),
    ]


def recognition(progress: Progress) -> Section:
    study = RecognitionStudy()
    result = study.run(progress)
    shares = dict(zip(METHODS, result.accuracy, strict=True))
    better = (shares["paper"] > shares["hamming"]).ravel()
    claim = Claim(
        "Settling improves recognition.",
        f"The published network beats raw Hamming at {better.sum()} of {len(better)} points.\n"
        "Means over all points:\n" + listed(METHODS.values(), result.accuracy.mean(axis=(1, 2))),
        "It is higher at each point",
        better.tolist(),
    )
    chart_grid = recognition_charts(result, Focus())
    return Section("mal-recognition", "Recognition (our figure)", chart_grid, (claim,), (study,))
