"""Counting a column's cells must give the tree that its sorted list gives."""

import numpy as np
import pandas as pd
import pytest

from tests.tables import PREDICTORS, TINY, UNPRUNED, random_table
from treewidget import TreeExplorer


@pytest.fixture
def both_ways(monkeypatch):
    def compare(frame, **options):
        explorers = []
        for least_rows in (0, 10**9):
            monkeypatch.setattr("treewidget.search.cells.LEAST_ROWS", least_rows)
            explorers.append(TreeExplorer(frame, "y", **options))
            assert bool(len(explorers[-1]._state.study.problem.cells.entries)) != bool(least_rows)
        counted, listed = explorers
        assert counted.tree == listed.tree
        pd.testing.assert_frame_equal(counted.pruning_sequence(), listed.pruning_sequence())
        return counted

    return compare


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"missing": "branch"},
        {"criterion": "entropy", "priors": "equal"},
        {"criterion": "twoing", "costs": {"c0": 3}, "min_samples_leaf": 1},
        {"monotone": {"tied": 1}, "positive": "c1", "min_positives": 3},
        {"special": {"tied": [1, 4]}},
    ],
    ids=str,
)
def test_the_same_tree_under_any_options(n_classes, options, both_ways):
    for seed, (gaps, n_levels) in enumerate([(0, 5), (0.2, 12), (0.1, 40)]):
        frame = random_table(seed, 1500, n_classes, gaps, n_levels)
        both_ways(frame, features=PREDICTORS, cv=3, **options)


@pytest.mark.parametrize("entries_per_call", [1, 3000, 10**7])
def test_the_same_tree_however_threads_hand_nodes_on(entries_per_call, both_ways, monkeypatch):
    monkeypatch.setattr("treewidget.learn.growth._ENTRIES_PER_CALL", entries_per_call)
    frame = random_table(0, 25_000, gaps=0.05)
    both_ways(frame, **UNPRUNED, features=PREDICTORS, n_jobs=4, min_samples_leaf=25)


def test_a_tree_deeper_than_the_lines_of_counts(both_ways):
    runs = np.arange(120).repeat(3)
    explorer = both_ways(pd.DataFrame({"x": runs, "y": runs % 2}), **TINY | {"max_depth": None})
    assert explorer.nodes()["depth"].max() > 100
