"""What the Experiments workspace keeps in the project."""

from bamstudio.core.settings import Settings


class ExperimentState(Settings):
    pass
