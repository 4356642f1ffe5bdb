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


def test_the_window_starts_without_the_compiler():
    code = "import sys, bamstudio.gui.window; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
