import pytest

from bamstudio.memories import compiled_loops


@pytest.fixture(params=["never", "always"], ids=["statement", "twin"])
def either_way(request, monkeypatch):
    """Runs a test through the NumPy statements, and again through their compiled twins."""
    monkeypatch.setattr(compiled_loops.choice, "mode", request.param)
