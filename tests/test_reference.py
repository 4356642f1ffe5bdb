"""Every public name documents its parameters, and has an example that runs."""

import doctest
import inspect
import re

import numpy as np
import pytest

import bamstudio as bs

NAMES = sorted(set(bs.__all__) - {"__version__"})
CALLABLES = [name for name in NAMES if name not in {"InputError", "PatternWarning"}]


def documented(public):
    """Return the names that head the entries of a docstring's Parameters section."""
    section = inspect.getdoc(public).partition("Parameters\n----------\n")[2].split("\n\n")[0]
    heads = [line.partition(" : ")[0] for line in section.splitlines() if line[0] != " "]
    return {name for head in heads if head[0] != "*" for name in re.findall(r"\w+", head)}


@pytest.mark.parametrize("name", CALLABLES)
def test_a_docstring_lists_exactly_the_real_parameters(name):
    public = getattr(bs, name)
    parameters = inspect.signature(public).parameters.values()
    named = {it.name for it in parameters if it.kind != it.VAR_KEYWORD}
    assert not [it for it in parameters if it.kind == it.VAR_POSITIONAL]
    assert named <= documented(public)
    assert len(named) < len(parameters) or documented(public) <= named


@pytest.mark.parametrize("name", ["BAM", "RBF", "CapacityStudy", "ClassificationStudy"])
def test_the_defaults_that_help_shows_are_the_real_ones(name):
    kind = getattr(bs, name)
    before = inspect.signature(kind)
    shown = {it.name: it.default for it in before.parameters.values()}
    assert shown and kind(**shown) == kind()
    assert inspect.signature(kind) == before


@pytest.mark.parametrize("name", NAMES)
def test_a_docstrings_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(bs, name)
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(public), {"bs": bs, "np": np, name: public}, name, None, 0
    )
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
