"""MAL workspaces that are ready to show one thing."""

from bamstudio.mal.presets import Paper
from bamstudio.project.mal import MalState


def three_forces() -> MalState:
    """A and B under `paper`, with resistance and the threshold raised so that they show well."""
    return MalState(presets=(Paper(kappa=0.8, phi=0.2, beta=1.0),))


def write_and_it_reads() -> MalState:
    """The alphabet under `guided`, with an empty pad."""
    return MalState().ready_to_write()
