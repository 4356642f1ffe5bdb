"""Reproduces the kernel BAM paper's experiments on digits: Figs. 7 and 8, and Table 1."""

from collections.abc import Sequence

import numpy as np

from bamstudio.charts.data import ChartGrid, Table
from bamstudio.charts.studies.association import association_charts
from bamstudio.charts.studies.classification import protocol
from bamstudio.charts.studies.generation import generation_charts
from bamstudio.core.work import Progress, portion
from bamstudio.memories.class_rules import RULES
from bamstudio.patterns.sets import LabelledData
from bamstudio.project.experiments import Focus
from bamstudio.report.claims import Claim, Section, listed
from bamstudio.studies.association import AssociationStudy
from bamstudio.studies.classification import CODINGS, ClassificationResult
from bamstudio.studies.generation import GenerationStudy

# The paper's Table 1, binarised and then grey, in the order of RULES.
PUBLISHED = {
    "MNIST": ((96.14, 96.13, 96.16, 96.16, 96.16), (96.91, 96.95, 96.95, 96.96, 96.95)),
    "USPS": ((92.92, 93.07, 93.07, 93.07, 93.07), (94.37, 94.57, 94.57, 94.57, 94.52)),
}
_SIZES = {((60_000, 28, 28), 10_000): "MNIST", ((7_291, 16, 16), 2_007): "USPS"}


def known_as(data: LabelledData) -> str | None:
    """Return "MNIST" or "USPS" if the data has exactly that set's size, or else None."""
    return _SIZES.get((data.train.values.shape, len(data.test)))


def association(data: LabelledData, progress: Progress) -> Section:
    study = AssociationStudy()
    result = study.run(portion(progress, 0, 2), data=data)
    noisier = study.replace(noise=0.3).run(portion(progress, 1, 2), data=data).accuracy[0]

    def recalled(published: str, damage: int) -> Claim:
        return Claim(
            published,
            f"All ten are right in {result.perfect_draws[damage]} of {study.draws} draws, and "
            f"{result.accuracy[damage]:.1%} of all cues",
            "The paper shows one random draw, so more than half of the draws must be perfect",
            result.perfect_draws[damage] > study.draws / 2,
        )

    claims = (
        recalled("With 20% of the pixels flipped, all ten digits recall the next one exactly.", 0),
        Claim(
            "Past 20% noise, recall begins to suffer.",
            f"At 30% noise, {noisier:.1%} of the cues are right",
            "Under 99% at 30% noise",
            noisier < 0.99,
        ),
        recalled("With the top half blacked out, all ten are still recalled exactly.", 1),
    )
    chart_grid = association_charts(result, Focus())
    return Section(
        "bam-fig7", "Fig. 7: association and reconstruction", chart_grid, claims, (study,)
    )


def generation(data: LabelledData, progress: Progress) -> Section:
    study = GenerationStudy()
    result = study.run(progress, data=data)
    gradient, _, hill_climb = result.correct.sum(axis=1).astype(int)
    wrong = [drawing for drawing in result.drawings[1] if drawing and not drawing.correct]
    near = result.stored[0].size // 100
    copies = [it.distance <= near for it in wrong]
    caveat = "\nThis test can misread a blurred mean, so look at the figure too"
    claims = (
        Claim(
            "The gradient and hill-climbing methods draw every digit rightly.",
            listed(("Gradient", "Hill-climbing"), (gradient, hill_climb), "{} of 10")
            + (caveat if gradient < 10 else ""),
            "The nearest stored image has the label asked for, all ten times",
            gradient == hill_climb == 10,
        ),
        Claim(
            "The stochastic method draws the wrong digit 5 times in 10.",
            f"{len(wrong)} times in 10",
            "From 2 to 8, the usual range of ten even chances",
            2 <= len(wrong) <= 8,
        ),
        Claim(
            "A guess at why: it finds a stored image of the wrong class.",
            f"{sum(copies)} of its {len(wrong)} mistakes lie within {near} pixels of such an image",
            "Within 1% of the pixels, for each mistake",
            all(copies) if copies else None,
        ),
    )
    chart_grid = generation_charts(result, Focus())
    return Section("bam-fig8", "Fig. 8: generation from a label", chart_grid, claims, (study,))


def table_1(results: Sequence[ClassificationResult]) -> Section:
    rows, gaps = [], {}
    for result in results:
        name = known_as(result.data)
        for index, coding in enumerate(CODINGS):
            ours, title = 100 * result.accuracy[index], f"{name or result.data.name}, {coding}"
            rows.append((f"{title}: ours" if name else title, *(f"{v:.2f}" for v in ours)))
            if name:
                rows.append((f"{title}: the paper", *(f"{v:.2f}" for v in PUBLISHED[name][index])))
        if name:
            gaps[name] = np.abs(100 * result.accuracy - PUBLISHED[name]).ravel()
    claims = [
        Claim(
            f"Ten accuracies on {name}, from {np.min(cells):.2f}% to {np.max(cells):.2f}%.",
            f"The widest gap is {gaps[name].max():.2f} of a point"
            if name in gaps
            else f"This needs the whole of {name}, which --data gives",
            "Each within 0.1 of a point",
            gaps[name].max() <= 0.1 if name in gaps else None,
        )
        for name, cells in PUBLISHED.items()
    ]
    # Like the accuracies, the comparisons between rules speak of the paper's own sets.
    known = [result.accuracy for result in results if known_as(result.data)]
    accuracy = 100 * np.vstack(known or [result.accuracy for result in results])
    behind = accuracy.max(axis=1) - accuracy[:, list(RULES).index("lebam")]
    lead = accuracy[:, 1:] - accuracy[:, :1]
    claims += [
        Claim(
            "LeBAM does best, or equal best.",
            f"It is best in {(behind == 0).sum()} of {len(behind)} rows, and at most "
            f"{behind.max():.2f} of a point behind",
            "No rule beats it in any row",
            not behind.any() if known else None,
        ),
        Claim(
            "The kernel memories hold their own against the nearest neighbour.",
            f"They lead it by {lead.min():+.2f} to {lead.max():+.2f} of a point",
            "None is more than 0.1 of a point behind",
            lead.min() >= -0.1 if known else None,
        ),
    ]
    table = Table("Test accuracy, %", ("Images", *RULES.values()), tuple(rows))
    chart_grid = ChartGrid(((table,),), protocol(*results))
    return Section(
        "bam-table1", "Table 1: classification", chart_grid, tuple(claims), (results[0].study,)
    )
