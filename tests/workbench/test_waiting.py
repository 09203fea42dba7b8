import _thread
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest

from tests.tables import credit
from treewidget import TreeExplorer
from treewidget.parallel import Cancelled, Job
from treewidget.workbench.waiting import with_progress_bar


def workers():
    return [each for each in threading.enumerate() if each.name.startswith("treewidget")]


def test_ctrl_c_stops_the_work_and_keeps_the_tree():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((200_000, 20))).assign(y=random.random(200_000) < 0.5)
    TreeExplorer(credit(), "Status")
    explorer = TreeExplorer(frame, "y", cv=200, grow=False)
    before = explorer.tree
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores Ctrl+C.
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        explorer.grow(0)
    for worker in workers():
        worker.join(10)
    assert not workers() and explorer._state.study.automatic is None
    assert explorer.tree == before and len(explorer.split(0)) == 2


def test_a_terminal_shows_a_bar_and_clears_it(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)

    def work(job):
        job.begin("Counting", 2)
        job.advance(1)
        time.sleep(0.9)

    with_progress_bar(work, Job())
    shown = capsys.readouterr().err
    assert "50% Counting" in shown and shown.endswith(" \r")


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_a_job_keeps_order_passes_on_errors_and_heeds_cancel(n_jobs):
    job = Job(n_jobs)
    assert job.map(lambda n: n * n, range(50)) == [n * n for n in range(50)]
    with pytest.raises(ZeroDivisionError):
        job.map(lambda n: 1 / n, range(5))
    with pytest.raises(Cancelled):
        job.map(lambda _: job.cancel(), range(5))
