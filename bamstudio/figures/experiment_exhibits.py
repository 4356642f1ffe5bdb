"""The figures that the Experiments workspace shows and exports."""

from collections.abc import Callable
from typing import Any

from bamstudio.figures.charts import Plate
from bamstudio.figures.exhibit import Exhibit
from bamstudio.figures.studies import association, capacity, classification, generation, recognition
from bamstudio.figures.studies.board import Board
from bamstudio.project.document import Project
from bamstudio.project.experiment_results import result_of
from bamstudio.project.experiments import Focus, StudyName

BOARDS: dict[StudyName, Callable[[Any, Focus], Board]] = {
    "capacity": capacity.capacity_board,
    "association": association.association_board,
    "generation": generation.generation_board,
    "classification": classification.classification_board,
    "recognition": recognition.recognition_board,
}


def _exhibit(label: str, study: StudyName, plate: Callable[[Any, Focus], Plate]) -> Exhibit:
    def is_on_show(project: Project) -> bool:
        return project.experiments.study == study

    return Exhibit(
        label,
        "experiments",
        lambda project, progress: plate(
            result_of(project, progress, study), project.experiments.focus
        ),
        in_view=is_on_show,
        offered=is_on_show,
    )


EXHIBITS = {
    "capacity": _exhibit("Capacity and noise", "capacity", capacity.capacity_plate),
    "capacity-means": _exhibit("Capacity: mean accuracies", "capacity", capacity.means_plate),
    "association": _exhibit("Association", "association", association.association_plate),
    "generation": _exhibit("Generation", "generation", generation.generation_plate),
    "classification": _exhibit("Classification", "classification", classification.table_plate),
    "confusion": _exhibit("Confusion matrix", "classification", classification.confusion_plate),
    "mistakes": _exhibit("Gallery of mistakes", "classification", classification.mistakes_plate),
    "recognition": _exhibit("MAL recognition", "recognition", recognition.recognition_plate),
}
