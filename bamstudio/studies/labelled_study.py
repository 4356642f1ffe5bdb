"""The base of the studies that run on a set of labelled images."""

from abc import abstractmethod
from concurrent.futures import Executor
from typing import Any

from bamstudio.core.display import progress_bar
from bamstudio.core.work import Progress
from bamstudio.patterns.sets import LabelledData
from bamstudio.studies.study import Study, folder_setting, labelled_data


class LabelledStudy(Study):
    """Base class for studies of labelled images. Subclasses must define `_run` and `seed`."""

    folder: str = folder_setting()

    def run(
        self,
        progress: Progress | None = None,
        executor: Executor | None = None,
        *,
        so_far: Any = None,
        data: LabelledData | None = None,
    ) -> Any:
        """Run the study.

        Parameters
        ----------
        progress : callable, optional
            Called with the share done and the result so far. By default, long work shows a bar.
        executor : concurrent.futures.Executor, optional
            Where to run it. The default is this machine's cores, and the result is the same.
        so_far : result, optional
            A partial result to go on from.
        data : LabelledData, optional
            Labelled images to use in place of those in `folder`.

        Returns
        -------
        result
            It has `accuracy` and `to_frame()`, and `bamstudio.figure` draws it.
        """
        with progress_bar(self.label, progress) as watch:
            data = data or labelled_data(self.folder, dict(self)["seed"])
            return self._run(data, watch, executor, so_far)

    @abstractmethod
    def _run(
        self, data: LabelledData, progress: Progress, executor: Executor | None, so_far: Any
    ) -> Any: ...
