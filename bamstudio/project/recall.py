"""The Recall workspace's saved choices of view and of what to compare."""

from typing import Literal

from bamstudio.core.settings import Settings, setting


class RecallState(Settings):
    view: str = "stage"
    compare: Literal["method", "learning", "network"] = setting(
        "method",
        "Compare",
        "What differs between the runs that stand side by side. The cue is the same for all.",
        labels={"method": "Update rules", "learning": "Learning rules", "network": "Networks"},
    )
