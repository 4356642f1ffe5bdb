"""What the MAL workspace keeps in the project."""

from bamstudio.project.records import Record


class MalState(Record):
    pass
