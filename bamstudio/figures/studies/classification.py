"""Each rule's accuracy, and one rule's confusion matrix and mistakes."""

from functools import partial

import numpy as np

from bamstudio.bam.rules import RULES
from bamstudio.experiments.classification import CODINGS, NO_CLASS, ClassificationResult
from bamstudio.experiments.study import counted
from bamstudio.figures.charts import (
    Label,
    Plate,
    Sheet,
    Table,
    Tile,
    heat_map,
    named_ticks,
    shortened,
)
from bamstudio.figures.studies.board import Board, Part, Spot, percent, plate_of
from bamstudio.project.experiments import Focus

_GALLERY, _PRINTED_GALLERY = 500, 24
_MOST_NUMBERED = 12  # classes in a matrix whose cells show their counts


def _chosen(result: ClassificationResult, focus: Focus) -> tuple[int, int]:
    codings, rules = result.study.codings, result.study.rules
    return (
        codings.index(focus.coding) if focus.coding in codings else 0,
        rules.index(focus.rule) if focus.rule in rules else 0,
    )


def _name(result: ClassificationResult, coding: int, rule: int) -> str:
    return f"{RULES[result.study.rules[rule]]}, {result.study.codings[coding]}"


def _answer(result: ClassificationResult, answer: int) -> str:
    return "none" if answer == NO_CLASS else result.classes[answer]


def _spot(result: ClassificationResult, coding: int, rule: int, image: int, lead: str = "") -> Spot:
    truth, answer = result.truth[image], result.answers[coding, rule, image]
    return Spot(
        f"{lead}Test image {image + 1:,} is “{result.classes[truth]}”, and was taken for "
        f"“{_answer(result, answer)}”. Click to open it in Recall.",
        partial(result.case, coding, rule, image),
    )


def accuracy_table(result: ClassificationResult) -> Part:
    study = result.study
    rows = tuple(
        (CODINGS[coding], *(percent(share, 2) for share in shares))
        for coding, shares in zip(study.codings, result.accuracy_so_far, strict=True)
    )
    title = f"Accuracy on {result.data.name}, %" + " (so far)" * bool(
        np.isnan(result.accuracy).any()
    )

    def spot(coding: int, column: int) -> Spot | None:
        if not column:
            return None
        wrong = counted(len(result.mistakes(coding, column - 1)), "mistake")
        return Spot(
            f"{_name(result, coding, column - 1)}: {wrong}. Click to show them below.",
            focus={"coding": study.codings[coding], "rule": study.rules[column - 1]},
        )

    return Part(Table(title, ("Images", *(RULES[rule] for rule in study.rules)), rows), spot)


def _confusion(result: ClassificationResult, coding: int, rule: int) -> Part:
    counts, size = result.confusion(coding, rule), len(result.classes)
    counts = counts if counts[:, -1].any() else counts[:, :-1]
    # Where cells show their counts, the scale suits the mistakes, not the diagonal.
    top = max(1, int(max(np.triu(counts, 1).max(), np.tril(counts, -1).max()))) * 2
    labels = tuple(
        Label(
            column,
            row,
            str(counts[row, column]),
            "panel" if counts[row, column] > top / 1.6 else "text",
        )
        for row, column in (np.argwhere(counts).tolist() if size <= _MOST_NUMBERED else ())
    )
    plot = heat_map(
        counts,
        "" if size <= _MOST_NUMBERED else "Images",
        (0, top if size <= _MOST_NUMBERED else max(1, int(counts.max()))),
        title=f"Confusion: {_name(result, coding, rule)}",
        x_label="Answer",
        y_label="True class",
        x_ticks=named_ticks([*result.classes, "none"][: counts.shape[1]]),
        y_ticks=named_ticks(result.classes),
        labels=labels,
    )

    def spot(truth: int, answer: int) -> Spot | None:
        given = result.answers[coding, rule] == (answer if answer < size else NO_CLASS)
        images = np.flatnonzero(given & (result.truth == truth))
        lead = f"{counted(len(images), 'image')} here. "
        return _spot(result, coding, rule, int(images[0]), lead) if len(images) else None

    return Part(plot, spot)


def _gallery(result: ClassificationResult, coding: int, rule: int, most: int) -> Part:
    mistakes, labels = result.mistakes(coding, rule), result.data.train.labels
    shown = mistakes[:most].tolist()
    assert labels is not None

    def tile(image: int) -> Tile:
        truth, answer = result.truth[image], result.answers[coding, rule, image]
        names = (shortened(name, 8) for name in (result.classes[truth], _answer(result, answer)))
        return Tile(result.image(coding, image), "→".join(names))

    nearest = tuple(
        Tile(
            result.nearest_image(coding, image), shortened(labels[result.nearest[coding, image]], 8)
        )
        for image in shown
    )
    title = f"{counted(len(mistakes), 'mistake')}: {_name(result, coding, rule)}"
    title += f" (the first {most})" * (len(mistakes) > most)
    rows = (("Test", tuple(map(tile, shown))), ("Nearest", nearest)) if shown else ()
    return Part(Sheet(title, rows, 1.15), lambda row, at: _spot(result, coding, rule, shown[at]))


def protocol(*results: ClassificationResult) -> str:
    """For one study, on one data set or several."""
    sizes = (
        f"{it.data.name}: {len(it.data.train):,} images stored and {len(it.data.test):,} tested. "
        for it in results
    )
    return (
        f"{''.join(sizes)}One shot, with RBF kernels of γ = {results[0].study.gamma:g}. BAM and "
        "stochastic BAM must return the label's exact bits."
    )


def table_plate(result: ClassificationResult, focus: Focus) -> Plate:
    return plate_of([[accuracy_table(result)]], protocol(result))


def confusion_plate(result: ClassificationResult, focus: Focus) -> Plate:
    return plate_of([[_confusion(result, *_chosen(result, focus))]], protocol(result))


def mistakes_plate(result: ClassificationResult, focus: Focus) -> Plate:
    note = "Each test image, as its class → the answer, over the stored image nearest to it."
    return plate_of([[_gallery(result, *_chosen(result, focus), _PRINTED_GALLERY)]], note)


def classification_board(result: ClassificationResult, focus: Focus) -> Board:
    chosen = _chosen(result, focus)
    gallery = _gallery(result, *chosen, _GALLERY)
    rows = (accuracy_table(result),), (_confusion(result, *chosen), gallery)
    first = gallery.spot(0, 0) if len(result.mistakes(*chosen)) else None
    return Board(rows, protocol(result), first, (0, 1))
