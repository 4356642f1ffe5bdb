import re
from pathlib import Path

import pytest

import bamstudio as bs
from bamstudio.memories.kernels import Kernel

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def samples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", list(filter(samples, PAGES)), ids=lambda page: page.name)
def test_the_python_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(samples(page)), page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_every_public_name_loads_and_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    for name in set(bs.__all__) - {"__version__"}:
        assert getattr(bs, name).__name__ == name and name in manual


def test_every_built_in_kernel_is_public():
    names = {kind.__name__ for kind in Kernel.members().values() if kind.is_built_in()}
    assert len(names) == 5 and names <= set(bs.__all__)


def test_the_readmes_animation_is_small():
    assert (ROOT / "assets" / "recall.gif").stat().st_size < 2 * 10**6
