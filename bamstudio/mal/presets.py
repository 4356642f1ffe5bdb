"""The constants of the two presets."""

from typing import Any, Literal

from bamstudio.core.errors import InputError
from bamstudio.core.settings import Settings, setting


def _max_sweeps() -> Any:
    tip = "A run stops here even if particles are still moving."
    return setting(200, "Sweep limit", tip, low=1, high=1000)


class Paper(Settings):
    """The network as Wang and Bell published it. They give no constants, so the values are ours."""

    alpha: float = setting(
        1.0, "Gravity α", "How hard the slopes pull.", low=0, high=100, slider=(0, 4)
    )
    beta: float = setting(
        3.0, "Binding strength β", "How hard bonds pull at first.", low=0, high=100, slider=(0, 10)
    )
    beta_decay: float = setting(
        0.9, "Decay of β", "β is multiplied by this each sweep.", low=0, high=1, slider=(0.5, 1)
    )
    gamma: float = setting(
        1.0, "Resistance γ", "The weight of the resistance.", low=0, high=100, slider=(0, 4)
    )
    kappa: float = setting(
        0.1, "Friction κ", "Resistance is κG, against gravity.", low=0, high=100, slider=(0, 2)
    )
    phi: float = setting(
        0.01, "Threshold φ", "A particle needs more force to move.", low=0, high=100, slider=(0, 1)
    )
    delta: int = setting(
        1, "Bond radius δ", "Particles that start this near are bonded.", low=0, high=4
    )
    beta_floor: float = setting(0.01, "Floor of β", "Below this, β becomes 0.", low=0, high=1)
    grouping: float = setting(
        0.5, "Plain grouping G", "Every cell's G when no letter is claimed.", low=0.01, high=1
    )
    claim_width: float = setting(
        2.0, "Width of a claim", "How far a claimed letter raises G, in cells.", low=0.1, high=64
    )
    claim_decay: float = setting(
        1.0, "Decay of a claim", "The share of pre-set G that each sweep keeps.", low=0, high=1
    )
    learning_steps: int = setting(
        1000, "Learning steps", "Steps of gradient descent on the slopes.", low=0, high=20_000
    )
    learning_rate: float = setting(
        0.5, "Learning rate", "At 1, one step levels a cell that all letters ink.", low=0, high=1
    )
    max_sweeps: int = _max_sweeps()
    kind: Literal["paper"] = "paper"


class Elastic(Settings):
    """Our extension for whole alphabets. It is not the paper's: nothing is learned."""

    stiffness: float = setting(
        4.0, "Stiffness", "What squashing and leaning cost.", low=0, high=1000, slider=(0, 20)
    )
    rounds: int = setting(
        10, "Binding rounds", "How often the shape is fitted to each letter.", low=0, high=50
    )
    ridge: float = setting(
        2.0, "Reluctance", "Holds each fit near a plain change of size.", low=0.001, high=1000
    )
    friction: float = setting(
        0.5, "Friction", "The force that resistance cancels on each axis.", low=0.5, high=4
    )
    reach: float = setting(
        3.0, "Reach", "How far a spare particle looks for a vacant cell.", low=0, high=8
    )
    speck: int = setting(
        2, "Speck size", "Separate marks of up to this many cells get no say.", low=0, high=20
    )
    thinning: bool = setting(True, "Centre lines", "Only the middle of a thick stroke gets a say.")
    poor_score: float = setting(
        2.0, "Poor score", "A score above this brings a warning.", low=0, high=1000
    )
    max_sweeps: int = _max_sweeps()
    kind: Literal["elastic"] = "elastic"


Preset = Paper | Elastic
PRESETS: dict[str, type[Preset]] = {"paper": Paper, "elastic": Elastic}


def as_preset(preset: str | Preset, **constants: Any) -> Preset:
    """A preset, by name or as it is, with some constants changed."""
    if isinstance(preset, Preset):
        return preset.replace(**constants)
    if not isinstance(preset, str) or preset not in PRESETS:
        raise InputError(f"preset: expected 'paper' or 'elastic', not {preset!r}")
    return PRESETS[preset](**constants)
