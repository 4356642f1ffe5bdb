"""What the Recall workspace keeps in the project, beside the pairs, model and cue."""

from bamstudio.core.settings import Settings


class RecallState(Settings):
    view: str = "stage"
