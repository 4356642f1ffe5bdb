"""The built-in presets. Importing a preset's module is what registers it."""

from typing import Any

from bamstudio.mal.elastic import Elastic
from bamstudio.mal.guided import Guided
from bamstudio.mal.paper import Paper
from bamstudio.mal.preset import Preset

__all__ = ["Elastic", "Guided", "Paper", "Preset", "as_preset", "presets"]


def presets() -> dict[str, type[Preset]]:
    """Every registered preset by name, with the published one first."""
    return dict(sorted(Preset.members().items(), key=lambda item: not item[1].published))


def as_preset(preset: str | Preset, /, **constants: Any) -> Preset:
    """A preset, by name or as it is, with some constants changed."""
    return Preset.named(preset).replace(**constants)
