"""The Moving Around Landscape network: landscapes, presets, runs and relevance."""

from typing import TYPE_CHECKING

import lazy_loader

# The compiled loops load on first use, since numba would slow the window's start.
if TYPE_CHECKING:
    from bamstudio.mal import course_loops, elastic_loops, guided_loops, paper_loops

__all__ = ["course_loops", "elastic_loops", "guided_loops", "paper_loops"]
__getattr__, _, _ = lazy_loader.attach(__name__, __all__)
