import pytest

from bamstudio.core import parts
from bamstudio.memories import twins


@pytest.fixture(autouse=True)
def _forget_a_tests_own_parts():
    yield
    for members in parts._registry.values():
        for kind in [kind for kind, part in members.items() if not part.is_built_in()]:
            del members[kind]


@pytest.fixture(params=["never", "always"], ids=["statement", "twin"])
def either_way(request, monkeypatch):
    """Runs a test through the NumPy statements, and again through their compiled twins."""
    monkeypatch.setattr(twins.choice, "mode", request.param)
