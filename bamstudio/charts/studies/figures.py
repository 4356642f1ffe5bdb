"""The figures that the Experiments workspace shows and exports."""

from collections.abc import Callable
from typing import Any

from bamstudio.charts.data import ChartGrid
from bamstudio.charts.figure_kind import FigureKind
from bamstudio.charts.studies import association, capacity, classification, generation, recognition
from bamstudio.charts.studies.clickable import ClickableGrid
from bamstudio.project.document import Project
from bamstudio.project.experiments import Focus, StudyName
from bamstudio.results.studies import result_of

CLICKABLES: dict[StudyName, Callable[[Any, Focus], ClickableGrid]] = {
    "capacity": capacity.capacity_clickable,
    "association": association.association_clickable,
    "generation": generation.generation_clickable,
    "classification": classification.classification_clickable,
    "recognition": recognition.recognition_clickable,
}


def _figure_kind(
    label: str, study: StudyName, chart_grid: Callable[[Any, Focus], ChartGrid]
) -> FigureKind:
    def is_on_show(project: Project) -> bool:
        return project.experiments.study == study

    return FigureKind(
        label,
        "experiments",
        lambda project, progress: chart_grid(
            result_of(project, progress, study), project.experiments.focus
        ),
        in_view=is_on_show,
        offered=is_on_show,
    )


FIGURES = {
    "capacity": _figure_kind("Capacity and noise", "capacity", capacity.capacity_charts),
    "capacity-means": _figure_kind("Capacity: mean accuracies", "capacity", capacity.means_charts),
    "association": _figure_kind("Association", "association", association.association_charts),
    "generation": _figure_kind("Generation", "generation", generation.generation_charts),
    "classification": _figure_kind("Classification", "classification", classification.table_charts),
    "confusion": _figure_kind(
        "Confusion matrix", "classification", classification.confusion_charts
    ),
    "mistakes": _figure_kind(
        "Gallery of mistakes", "classification", classification.mistakes_charts
    ),
    "recognition": _figure_kind("MAL recognition", "recognition", recognition.recognition_charts),
}
