"""One way to time, for us and for the peers alike."""

import statistics
import time


def seconds(work, most_runs=5, patience=8.0):
    """The median of several runs, or of fewer once they have taken `patience` seconds."""
    times = []
    while len(times) < most_runs and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def heading(*columns):
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def race(work, ours, peer, theirs):
    row(work, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{theirs / ours:.3g}")


def race_heading():
    heading("Work", "treewidget", "Peer", "Its time", "Ratio")
