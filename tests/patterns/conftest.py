import pytest

import bamstudio as bs


@pytest.fixture
def read(tmp_path):
    """Save text as a file, and read it."""

    def read(text, name="a.txt", reader=bs.read_patterns, **options):
        (tmp_path / name).write_text(text, "utf-8")
        return reader(tmp_path / name, **options)

    return read
