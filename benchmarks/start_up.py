"""What only a new process can show: compiling, loading from the cache, and peak memory."""

import os
import subprocess
import sys
import tempfile

from .timing import heading, row, seconds

_TABLE = """
import numpy as np, pandas as pd
frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 6)))
frame["y"] = frame[0] + frame[1] > frame.pop(5)
"""
_OURS = _TABLE + "from treewidget import TreeExplorer; TreeExplorer(frame, 'y')"
_THEIRS = (
    _TABLE
    + "from sklearn.tree import DecisionTreeClassifier as T; T().fit(frame.iloc[:, :5], frame['y'])"
)
_MEMORY = """
import pathlib, re
from benchmarks.tables import synthetic
from treewidget import TreeExplorer
def megabytes(field):
    status = pathlib.Path("/proc/self/status").read_text()
    return int(re.search(field + r":\\s+(\\d+)", status)[1]) / 1024
frame = synthetic({n_rows})
TreeExplorer(frame[:2000], "y").close()
pathlib.Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
before = megabytes("VmRSS")
TreeExplorer(frame, "y", {options})
print((megabytes("VmHWM") - before) / (frame.memory_usage().sum() / 2**20))
"""


def _python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, check=True
    ).stdout


def start_up():
    heading("A new process, with its imports", "Time")
    with tempfile.TemporaryDirectory() as cache:
        row(
            "The first tree after installing",
            f"{seconds(lambda: _python(_OURS, NUMBA_CACHE_DIR=cache), 1):.1f} s",
        )
        row(
            "A tree, from the cache",
            f"{seconds(lambda: _python(_OURS, NUMBA_CACHE_DIR=cache)):.2f} s",
        )
    row("A scikit-learn tree", f"{seconds(lambda: _python(_THEIRS)):.2f} s")


def memory():
    """Needs Linux."""
    heading("Rows, of 20 columns", "Peak above the frame, in frames: one tree", "The default call")
    for n in (100_000, 1_000_000, 5_000_000):
        programs = (_MEMORY.format(n_rows=n, options=each) for each in ("test=None, cv=None", ""))
        row(f"{n:,}", *(f"{float(_python(program)):.1f}" for program in programs))
