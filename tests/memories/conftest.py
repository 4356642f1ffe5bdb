import pytest

from bamstudio.memories import twins


@pytest.fixture(params=["never", "always"], ids=["statement", "twin"])
def either_way(request, monkeypatch):
    """Runs a test through the NumPy statements, and again through their compiled twins."""
    monkeypatch.setattr(twins.choice, "mode", request.param)
