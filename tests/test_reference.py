"""Every public name documents itself, with an example that runs."""

import doctest
import inspect

import numpy as np
import pytest

import bamstudio as bs

NAMES = sorted(set(bs.__all__) - {"__version__"})


@pytest.mark.parametrize("name", NAMES)
def test_a_docstring_lists_its_parameters_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(bs, name)
    text = inspect.getdoc(public)
    fields = set(getattr(public, "model_fields", ())) - {"kind"}
    takes_any = fields or not hasattr(public, "model_fields")
    assert "Parameters\n" in text or not takes_any
    example = doctest.DocTestParser().get_doctest(
        text, {"bs": bs, "np": np, name: public}, name, None, 0
    )
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
