"""The figures that the Recall workspace exports."""

from dataclasses import replace

import numpy as np

from bamstudio.core.errors import InputError
from bamstudio.core.work import Progress
from bamstudio.figures import recall
from bamstudio.figures.charts import Film, Plate
from bamstudio.figures.exhibit import Exhibit
from bamstudio.project.document import Project
from bamstudio.project.recall import Stock, comparison_of, recall_of, stock_of


def _filmstrip(project: Project, progress: Progress) -> Plate:
    return recall.recall_plate(recall_of(project, progress))


def _film(project: Project, progress: Progress) -> Film:
    return recall.recall_film(recall_of(project, progress))


def _pairs(project: Project, progress: Progress) -> Plate:
    return recall.pairs_plate(project.pairs, project.model.sides)


def _energy(project: Project, progress: Progress) -> Plate:
    plot = recall.run_energy_plot(recall_of(project, progress))
    return Plate(((replace(plot, title=plot.title * (plot.title != "Energy")),),))


def _weights(project: Project, progress: Progress) -> Plate:
    run = recall_of(project, progress)
    return Plate(((recall.weight_plot(run, project.export.frame(len(run.trace.frames))),),))


def _comparison(project: Project, progress: Progress) -> Plate:
    return recall.comparison_plate(comparison_of(project, progress))


def learned_plate(stock: Stock) -> Plate:
    learned = stock.learned
    if learned is None:
        raise InputError("This memory learns no vectors. Choose Learned under Learning")
    shapes = [layer.shape for layer in stock.memory.layers.values()]
    losses = np.array(learned.losses)
    return recall.training_plate(losses, len(losses), learned.v, learned.u, shapes)


def _learning(project: Project, progress: Progress) -> Plate:
    return learned_plate(stock_of(project, progress))


EXHIBITS = {
    "recall": Exhibit("Recall, with its energy", "recall", _filmstrip, _film),
    "pairs": Exhibit("Stored pairs", "recall", _pairs),
    "energy": Exhibit("Energy trace", "recall", _energy),
    "weights": Exhibit("Pull of each pair", "recall", _weights, has_moment=True),
    "compare": Exhibit("Comparison of methods", "recall", _comparison),
    "vectors": Exhibit(
        "Learned vectors and loss",
        "recall",
        _learning,
        offered=lambda project: project.model.trains,
    ),
}
