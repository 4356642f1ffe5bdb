import gc
import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QTimer

import bamstudio as bs
from bamstudio.gui import show as showing
from bamstudio.patterns.letters import templates
from bamstudio.project.from_objects import project_of
from tests.gui.driving import example, settle


@pytest.fixture
def shown(qapp, tmp_path, monkeypatch):
    """Shows a thing as a script would, and returns what `look` sees before the window closes."""
    monkeypatch.setenv("BAMSTUDIO_HOME", str(tmp_path))

    def shown(thing, look):
        seen = []

        def visit():
            (window,) = showing._open.windows
            try:
                seen.append(look(settle(window)))
            finally:
                window.document.history.setClean()
                window.close()

        QTimer.singleShot(0, visit)
        showing.show(thing)
        assert not showing._open.windows
        return seen[0]

    return shown


def test_a_project_shows_and_the_script_goes_on_as_it_was(shown):
    gc.enable()
    hook, project = sys.excepthook, bs.Project.load(example("kosko"))
    assert shown(project, lambda recall: recall.run.verdict.text) == "Recalled “First”"
    assert gc.isenabled() and sys.excepthook is hook


def test_a_mal_shows_with_its_letters_and_constants(shown):
    net = bs.MAL("paper", kappa=0.2).fit(templates(16, "XO"), [7, 8])
    state = shown(net, lambda mal: mal.document.project.mal)
    assert state.letters.names == ("7", "8") and state.constants == net.preset
    assert np.array_equal(state.letters.images.stack() > 0, net.letters)


def test_a_guided_mal_keeps_its_preset_and_its_several_examples():
    net = bs.MAL("guided").fit(templates(16, "OQX"), "OOX")
    state = project_of(net).mal
    assert state.constants == net.preset and state.letters.names == ("O", "O", "X")


def test_a_result_shows_without_running_again(shown):
    x, y = np.random.default_rng(0).choice([-1, 1], (2, 6, 20))
    study = bs.CapacityStudy(patterns="given", kernels=[bs.RBF()], methods=["gradient"])
    result = study.run(given=(x, y))
    on_show, project = shown(result, lambda space: (space.result, space.document.project))
    assert on_show is result and np.array_equal(project.pairs.y.stack().reshape(6, 20), y)


def test_a_wrong_thing_or_no_display_is_an_error_and_no_crash(monkeypatch):
    with pytest.raises(bs.InputError, match=r"Expected a fitted memory.*not list"):
        showing.show([1])
    for unfitted in (bs.MAL(), bs.BAM()):
        with pytest.raises(bs.InputError, match=r"fit|store"):
            project_of(unfitted)
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(bs.InputError, match="no display"):
        showing.show(bs.Project())


def test_ipythons_qt_loop_keeps_the_prompt_free(tmp_path):
    pytest.importorskip("IPython")
    script = """
import bamstudio as bs
from bamstudio.gui.show import _open, show
show(bs.Project())
show(bs.Project())
print("open:", [window.isVisible() for window in _open.windows])
for window in list(_open.windows): window.close()
"""
    (tmp_path / "script.py").write_text(script)
    ran = subprocess.run(
        [sys.executable, "-m", "IPython", "--no-simple-prompt", "--gui=qt", "script.py"],
        env={**os.environ, "BAMSTUDIO_HOME": "home", "IPYTHONDIR": "ipython"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "open: [True, True]" in ran.stdout and ran.returncode == 0, ran.stdout + ran.stderr


PATTERNS = np.random.default_rng(0).choice([-1, 1], (3, 36))


@pytest.mark.parametrize(
    "make",
    [
        lambda: bs.Hopfield().fit(PATTERNS),
        lambda: bs.BAM(bs.RBF(0.2), bs.Linear()).fit(PATTERNS.reshape(3, 4, 9), PATTERNS[:, :5]),
        lambda: bs.BAM(bs.Linear(), learning=bs.Pseudoinverse()).fit(PATTERNS, PATTERNS[::-1]),
    ],
)
def test_the_window_holds_the_same_memory(shown, make):
    memory = make()
    rebuilt = shown(memory, lambda recall: recall.run.memory)
    states = [layer.states[:, ::-1] for layer in memory.layers.values()]
    for mine, theirs in zip(memory.layers.values(), rebuilt.layers.values(), strict=True):
        assert np.array_equal(mine.states, theirs.states)
    energies = [each.energy(*(side[0] for side in states)) for each in (memory, rebuilt)]
    assert energies[0] == pytest.approx(energies[1], rel=1e-6, abs=0)


def test_words_become_text_and_colour_stays_colour():
    words = bs.BAM(bs.String(), bs.String()).fit(["bakery", "inn"], ["12", "345"])
    pairs = project_of(words).pairs
    assert pairs.reading("x", pairs.x[1]) == "inn" and pairs.reading("y", pairs.y[1]) == "345"
    photos = np.random.default_rng(0).uniform(-1, 1, (2, 4, 5, 3))
    assert project_of(bs.BAM().fit(photos, photos)).pairs.x.shape == (4, 5, 3)


def test_a_kernel_that_is_a_bare_function_is_refused():
    with pytest.raises(bs.InputError):
        project_of(bs.BAM(lambda a, b: float(np.sum(a * b))).fit(PATTERNS, PATTERNS))
