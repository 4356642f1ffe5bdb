import pytest

from bamstudio.mal.network import MAL
from bamstudio.patterns.letters import ALPHABET, templates
from bamstudio.patterns.variations import named_variations, vary


@pytest.fixture(scope="module", params=["paper", "elastic", "guided"])
def network(request):
    """A to E, under each preset."""
    return MAL(request.param).fit(templates()[:5], ALPHABET[:5])


@pytest.fixture(scope="module")
def distorted_b():
    return vary(templates()[1], named_variations()["moderate"], 3)
