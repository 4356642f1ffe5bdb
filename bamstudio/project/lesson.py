"""What makes a project a lesson, beside its title and note."""

from bamstudio.core.settings import Settings


class Lesson(Settings):
    paused: bool = False  # it opens at its start, with the answer hidden
