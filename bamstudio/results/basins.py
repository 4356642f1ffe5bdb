"""From a project to the terrain of its memory."""

from bamstudio.core.work import Progress, silent
from bamstudio.memories.basins.census import Census, CensusSettings, take_census
from bamstudio.memories.basins.crosstalk import Crosstalk, measure_crosstalk
from bamstudio.memories.basins.plane import BasinMap, PlaneSettings, map_basins
from bamstudio.memories.basins.radius import Reach, measure_reach
from bamstudio.memories.memory import Memory
from bamstudio.memories.model import Model
from bamstudio.memories.trace import Side
from bamstudio.project.document import Project
from bamstudio.project.pairs import Pairs
from bamstudio.results.memo import memo
from bamstudio.results.recall import fitted_memory_of

_Ground = tuple[Pairs, Model, Side]


def _ground(project: Project) -> _Ground:
    return project.pairs, project.model, project.cue.side


def map_of(project: Project, progress: Progress = silent) -> BasinMap:
    memory = fitted_memory_of(project, progress).memory
    return _map(_ground(project), project.basins.plane, memory=memory, progress=progress)


def reach_of(project: Project, progress: Progress = silent) -> Reach:
    memory = fitted_memory_of(project, progress).memory
    return _reach(_ground(project), project.basins.radius.trials, memory=memory, progress=progress)


def census_of(project: Project, progress: Progress = silent) -> Census:
    memory = fitted_memory_of(project, progress).memory
    return _census(_ground(project), project.basins.census, memory=memory, progress=progress)


def crosstalk_of(project: Project, progress: Progress = silent) -> Crosstalk:
    return measure_crosstalk(fitted_memory_of(project, progress).memory, project.cue.side)


@memo()
def _map(ground: _Ground, plane: PlaneSettings, *, memory: Memory, progress: Progress) -> BasinMap:
    return map_basins(memory, *ground[1:], plane, progress)


@memo()
def _reach(ground: _Ground, trials: int, *, memory: Memory, progress: Progress) -> Reach:
    return measure_reach(memory, *ground[1:], trials, progress)


@memo()
def _census(
    ground: _Ground, census: CensusSettings, *, memory: Memory, progress: Progress
) -> Census:
    return take_census(memory, *ground[1:], census, progress)
