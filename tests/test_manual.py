import re
import runpy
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


def names_in_code(text):
    """Return the names that follow `bs.` in any code, or that are quoted alone or as a call."""
    code = [match[2] for match in re.finditer(r"(```|`)(.+?)\1", text, re.DOTALL)]
    qualified = {name for piece in code for name in re.findall(r"\bbs\.(\w+)", piece)}
    alone = {match[1] for piece in code if (match := re.fullmatch(r"(\w+)(\(.*\))?", piece))}
    return qualified | alone


@pytest.mark.parametrize("page", list(filter(samples, PAGES)), ids=lambda page: page.name)
def test_the_python_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # They run as a script, because a class can be pickled only if it has a module.
    script = tmp_path / "samples.py"
    script.write_text("\n".join(samples(page)), "utf-8")
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.is_file() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_every_public_name_loads_and_is_in_the_manual():
    names = set(bs.__all__) - {"__version__"}
    assert all(getattr(bs, name).__name__ == name for name in names)
    shown = set().union(*(names_in_code(page.read_text("utf-8")) for page in PAGES))
    assert set(bs.__all__) - shown == set()


@pytest.mark.parametrize(
    "text", ["`show`", "Call `bs.show(memory)`.", "`show(memory)`", "```python\nbs.show(x)\n```"]
)
def test_a_whole_name_in_code_counts_as_shown(text):
    assert "show" in names_in_code(text)


@pytest.mark.parametrize(
    "text",
    [
        "The views show it.",
        "`x` and `y` show `z`",
        "`show_page`, `bs.shown` and `slideshow`",
        "`plt.show()` and `--show` and `bamstudio show`",
        "```python\nx = 1  # show it\n```\nThey show `x`.",
    ],
)
def test_prose_and_other_names_do_not_count_as_shown(text):
    assert "show" not in names_in_code(text)


def test_every_built_in_kernel_is_public():
    names = {kind.__name__ for kind in Kernel.members().values() if kind.is_built_in()}
    assert len(names) == 5 and names <= set(bs.__all__)


def test_the_readmes_animation_is_small():
    assert (ROOT / "assets" / "recall.gif").stat().st_size < 2 * 10**6
