import pytest

from bamstudio.memories import compiled_loops


@pytest.fixture(params=["never", "always"], ids=["numpy", "compiled"])
def either_way(request, monkeypatch):
    """Runs a test through plain NumPy, and again through the compiled loops."""
    monkeypatch.setattr(compiled_loops.choice, "mode", request.param)
