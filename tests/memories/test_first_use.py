import subprocess
import sys


def test_a_small_recall_loads_no_compiler(monkeypatch):
    monkeypatch.delenv("BAMSTUDIO_TWINS", raising=False)
    code = """
import sys, bamstudio as bs
X = [[1, 0, 1, 0], [0, 1, 1, 0]]
assert bs.BAM().fit(X, X).recall(X[0], method="hill_climb").outcome == "converged"
assert bs.Hopfield().fit(X).recall_many(X).outcomes.tolist() == ["converged"] * 2
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_window_opens_without_heavy_modules_or_an_import_hook(tmp_path, monkeypatch):
    monkeypatch.setenv("BAMSTUDIO_HOME", str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    code = """
import builtins, os, sys
from bamstudio.cli import load_gui
plain_import = builtins.__import__
window = load_gui().open_window(None)
assert builtins.__import__ is plain_import
heavy = {"numba", "scipy", "matplotlib", "PIL", "bamstudio.gui.mal", "bamstudio.gui.experiments"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
