"""What the catalogue knows of one figure."""

from collections.abc import Callable
from dataclasses import dataclass

from bamstudio.core.work import Progress
from bamstudio.figures.charts import Film, Plate
from bamstudio.project.document import Project, WorkspaceName


@dataclass(frozen=True)
class Exhibit:
    label: str
    workspace: WorkspaceName
    plate: Callable[[Project, Progress], Plate]
    film: Callable[[Project, Progress], Film] | None = None
    has_moment: bool = False  # the plate shows the frame at `project.export.moment`
    in_view: Callable[[Project], bool] = lambda project: True  # the first in view is the default
    offered: Callable[[Project], bool] = lambda project: True  # in the export dialog

    @classmethod
    def of_film(
        cls,
        label: str,
        workspace: WorkspaceName,
        film: Callable[[Project, Progress], Film],
        in_view: Callable[[Project], bool] = lambda project: True,
    ) -> "Exhibit":
        """An animation whose still is its frame at the chosen moment."""

        def still(project: Project, progress: Progress) -> Plate:
            frames = film(project, progress)
            return frames.plate(project.export.frame(frames.frames))

        return cls(label, workspace, still, film, True, in_view)
