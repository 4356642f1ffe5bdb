"""How far a measured share can be trusted."""

from typing import Any

import numpy as np


def wilson(share: Any, count: Any) -> tuple[Any, Any]:
    """Wilson's 95% confidence interval for a share of `count` independent trials."""
    pull = 1.96**2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)
