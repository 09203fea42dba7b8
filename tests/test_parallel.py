import threading
import time

import pytest

from treewidget.parallel import Cancelled, Job


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_results_keep_the_order_of_the_items(n_jobs):
    assert Job(n_jobs).map(str, range(500)) == [str(each) for each in range(500)]
    assert Job(n_jobs).map(str, []) == []


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize("error", [ZeroDivisionError, Cancelled])
def test_a_failure_or_a_cancel_leaves_the_other_items_undone(n_jobs, error):
    job, done = Job(n_jobs), []

    def work(item):
        if item == 5:
            job.cancel() if error is Cancelled else 1 / 0
        time.sleep(0.001)
        done.append(item)

    with pytest.raises(error):
        job.map(work, range(10_000))
    time.sleep(0.2)
    assert len(done) < 100


def test_the_first_item_to_fail_is_reported_however_late():
    def work(delay):
        time.sleep(delay)
        raise ValueError(delay)

    with pytest.raises(ValueError, match=r"0\.1"):
        Job(2).map(work, [0.1, 0])


def test_tasks_in_turns_overlap_only_in_kernels():
    both_in_kernels, in_python = threading.Barrier(2, timeout=10), []

    def task(job):
        with job.in_kernel():
            both_in_kernels.wait()
        in_python.append(1)
        time.sleep(0.02)
        return in_python.pop() + len(in_python)

    assert Job(2).in_turns([task] * 4) == [1] * 4
